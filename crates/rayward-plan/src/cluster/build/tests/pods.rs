use rayward_api::Gate;
use serde_json::{Value, json};

use super::*;
use crate::cluster::build::{EARLIER_RESTARTS, HostSlot};
use crate::cluster::fixtures::merged;

fn from_ray_service() -> Value {
    json!({"metadata": {"labels": {"ray.io/originated-from-crd": "RayService"}}})
}

#[test]
fn names() {
    let named = json!({"template": {"metadata": {"name": "mine", "namespace": "other"}}});
    let deterministic = Settings { deterministic_head_pod_name: true, ..Settings::default() };
    for (pod, name, prefix) in [
        (head(json!({})), None, Some("demo-head-")),
        (head(head_group(named.clone())), Some("mine"), None),
        (
            built_with(&deterministic, head_group(named.clone()), |it| it.head_pod(0)),
            Some("demo-head"),
            None,
        ),
        (worker(worker_group(named)), None, Some("demo-small-worker-")),
        (worker(worker_group(json!({"groupName": "GPU_Big"}))), None, Some("demo-gpu-big-worker-")),
    ] {
        let metadata = &pod["metadata"];
        assert_eq!((metadata["name"].as_str(), metadata["generateName"].as_str()), (name, prefix));
        assert_eq!(metadata["namespace"], "ml");
    }
}

#[test]
fn users_override_only_some_labels() {
    let pod = worker(worker_group(json!({
        "labels": {"zone": "group", "ray.io/group": "x"},
        "template": {"metadata": {"labels": {
            "zone": "template", "ray.io/cluster": "x", "ray.io/node-type": "x", "ray.io/is-ray-node": "no",
        }}},
    })));
    let keys = ["zone", "ray.io/group", "ray.io/cluster", "ray.io/node-type", "ray.io/is-ray-node"];
    assert_eq!(
        keys.map(|key| &pod["metadata"]["labels"][key]),
        ["group", "small", "demo", "worker", "no"]
    );
}

#[test]
fn each_worker_is_labelled_with_its_slot() {
    let slots = [
        WorkerSlot {
            replica_index: 3,
            host: Some(HostSlot { replica_name: "small-abcde".into(), index: 1 }),
        },
        WorkerSlot { replica_index: 4, host: None },
    ];
    let labels = |settings: &Settings| {
        let keys = [
            "ray.io/worker-group-replica-index",
            "ray.io/worker-group-replica-name",
            "ray.io/replica-host-index",
        ];
        let pods = built_with(settings, json!({}), |it| super::workers(it, &slots));
        pods.iter()
            .map(|pod| json!(keys.map(|key| &pod["metadata"]["labels"][key])))
            .collect::<Value>()
    };
    let mut settings = Settings::default();
    assert_eq!(labels(&settings), json!([["3", "small-abcde", "1"], ["4", null, null]]));
    settings.gates.set(Gate::RayMultiHostIndexing, false);
    assert_eq!(labels(&settings), json!([[null, null, null], [null, null, null]]));
}

#[test]
fn a_replacement_head_carries_the_restart_count() {
    let annotation = |restarts| {
        built(json!({}), |it| it.head_pod(restarts))["metadata"]["annotations"][EARLIER_RESTARTS]
            .take()
    };
    assert_eq!([0, 3].map(annotation), [json!(null), json!("3")]);
}

#[test]
fn a_users_variables_come_first_and_only_some_win() {
    let env =
        json!([{"name": "RAY_ADDRESS", "value": "mine"}, {"name": "RAY_IP", "value": "mine"}]);
    let pod = worker(worker_group(json!({"template": template(json!({"env": env}))})));
    assert_eq!(env_of(ray(&pod), "RAY_ADDRESS"), ["RAY_ADDRESS=mine"]);
    assert_eq!(env_of(ray(&pod), "RAY_IP"), ["RAY_IP=mine", "RAY_IP=demo-head-svc"]);
}

#[test]
fn a_users_probes_port_and_termination_policy_are_kept() {
    let own = json!({
        "livenessProbe": {"tcpSocket": {"port": 1}}, "readinessProbe": {"tcpSocket": {"port": 2}},
        "ports": [{"name": "metrics", "containerPort": 9090}], "terminationMessagePolicy": "File",
    });
    let pod = head(head_container(own.clone()));
    for (field, value) in own.as_object().unwrap() {
        assert_eq!(&ray(&pod)[field], value, "{field}");
    }
}

#[test]
fn a_startup_probe_comes_only_with_our_other_probes_and_kills_no_sooner() {
    let pod = head(json!({}));
    let patience = |probe: &str| {
        let number = |field: &str| ray(&pod)[probe][field].as_i64().unwrap_or(0);
        number("initialDelaySeconds") + number("periodSeconds") * (number("failureThreshold") - 1)
    };
    assert!(patience("startupProbe") >= patience("livenessProbe"));
    let durable = head(json!({"spec": {"gcsFaultToleranceOptions": {"redisAddress": "r"}}}));
    assert_eq!(ray(&durable)["startupProbe"]["initialDelaySeconds"], 10);
    for own in ["livenessProbe", "readinessProbe"] {
        let pod = head(head_container(json!({own: {"tcpSocket": {"port": 1}}})));
        assert_eq!(ray(&pod)["startupProbe"], Value::Null);
    }
}

#[test]
fn init_containers_learn_the_heads_address_and_ours_goes_last() {
    let own = json!({"image": "mine", "envFrom": [{"secretRef": {"name": "s"}}], "securityContext": {"runAsUser": 0}});
    let template =
        merged(template(own.clone()), json!({"spec": {"initContainers": [{"name": "fetch"}]}}));
    let pod = worker(worker_group(json!({"template": template})));
    let [users, ours] = pod["spec"]["initContainers"].items() else {
        panic!("expected two init containers")
    };
    assert_eq!([&users["name"], &ours["name"]], ["fetch", "wait-gcs-ready"]);
    for container in [users, ours] {
        assert_eq!(
            env_of(container, ""),
            ["FQ_RAY_IP=demo-head-svc.ml.svc.cluster.local", "RAY_IP=demo-head-svc"]
        );
    }
    for (field, value) in own.as_object().unwrap() {
        assert_eq!(&ours[field], value, "{field}");
    }
}

#[test]
fn settings_shape_the_pod() {
    let settings =
        Settings { login_shell: true, cluster_domain: "corp".into(), ..Settings::default() };
    let pod = built_with(&settings, json!({}), first_worker);
    assert_eq!(
        [&ray(&pod)["command"][1], &pod["spec"]["initContainers"][0]["command"][1]],
        ["-cl", "-cl"]
    );
    assert_eq!(env_of(ray(&pod), "RAY_ADDRESS"), ["RAY_ADDRESS=demo-head-svc.ml.svc.corp:6379"]);

    let settings = Settings {
        init_container_injection: false,
        probes_injection: false,
        ..Settings::default()
    };
    let pod = built_with(&settings, json!({}), first_worker);
    let injected =
        [&pod["spec"]["initContainers"], &ray(&pod)["livenessProbe"], &ray(&pod)["readinessProbe"]];
    assert_eq!(injected, [&Value::Null; 3]);
}

#[test]
fn shared_memory_follows_the_containers_memory() {
    let sized = |size: &str| json!({"medium": "Memory", "sizeLimit": size});
    for (patch, expected) in [
        (json!({}), json!({"medium": "Memory"})),
        (
            head_container(
                json!({"resources": {"limits": {"memory": "2G"}, "requests": {"memory": "1G"}}}),
            ),
            sized("2G"),
        ),
        (head_container(json!({"resources": {"requests": {"memory": "1G"}}})), sized("1G")),
        (
            head_container(json!({"volumeMounts": [{"name": "mine", "mountPath": "/dev/shm"}]})),
            json!(null),
        ),
        (head_group(json!({"rayStartParams": {"plasma-directory": "/data"}})), json!(null)),
    ] {
        assert_eq!(head(patch)["spec"]["volumes"][0]["emptyDir"], expected);
    }
}

#[test]
fn probes_follow_the_version_and_the_ports() {
    let probe = |version: &str| {
        let params = json!({"dashboard-agent-listen-port": "1000", "dashboard-port": "2000"});
        ray(&head(spec(
            json!({"rayVersion": version, "headGroupSpec": {"rayStartParams": params}}),
        )))["livenessProbe"]
            .clone()
    };
    assert_eq!(probe("2.53.0")["httpGet"], json!({"path": "/api/healthz", "port": 1000}));
    for version in ["2.52.1", "", "nightly"] {
        let checks = "wget --tries 1 -T 2 -q -O- http://localhost:1000/api/local_raylet_healthz | grep success && \
                      wget --tries 1 -T 10 -q -O- http://localhost:2000/api/gcs_healthz | grep success";
        assert_eq!(probe(version)["exec"]["command"], json!(["bash", "-c", checks]), "{version}");
    }
}

#[test]
fn a_ray_services_worker_is_ready_only_while_it_serves() {
    let serving =
        json!({"template": template(json!({"ports": [{"name": "serve", "containerPort": 9000}]}))});
    let pod = worker(merged(
        from_ray_service(),
        spec(json!({"rayVersion": "2.56.0", "workerGroupSpecs": [group(serving)]})),
    ));
    let checks = "wget --tries 1 -T 2 -q -O- http://localhost:52365/api/local_raylet_healthz | grep success && \
                  wget --tries 1 -T 10 -q -O- http://localhost:9000/-/healthz | grep success";
    assert_eq!(ray(&pod)["readinessProbe"]["exec"]["command"][2], checks);
    assert_eq!(ray(&pod)["readinessProbe"]["failureThreshold"], 1);
    assert_eq!(ray(&pod)["livenessProbe"]["httpGet"]["path"], "/api/healthz");
    assert_eq!(pod["metadata"]["labels"]["ray.io/serve"], "true");
}

#[test]
fn a_ray_services_head_starts_out_of_service() {
    let pod = head(from_ray_service());
    assert_eq!(pod["metadata"]["labels"]["ray.io/serve"], "false");
    assert_eq!(ray(&pod)["readinessProbe"]["failureThreshold"], 10);
    let env = env_of(ray(&pod), "");
    let from_port: Vec<_> =
        env.iter().skip_while(|variable| !variable.starts_with("RAY_PORT=")).collect();
    let expected = [
        "RAY_PORT=6379",
        "RAY_timeout_ms_task_wait_for_death_info=0",
        "RAY_gcs_server_request_timeout_seconds=5",
        "RAY_SERVE_KV_TIMEOUT_S=5",
        "RAY_ADDRESS=127.0.0.1:6379",
        "RAY_USAGE_STATS_KUBERAY_IN_USE=1",
        "RAY_USAGE_STATS_EXTRA_TAGS=kuberay_version=v1.7.0;kuberay_crd=RayService",
        "RAY_DASHBOARD_ENABLE_K8S_DISK_USAGE=1",
    ];
    assert_eq!(from_port, expected);
}

#[test]
fn fault_tolerance_picks_a_storage_namespace() {
    let annotated =
        |annotations: Value| json!({"metadata": Value::from_iter([("annotations", annotations)])});
    let by_options = spec(json!({"gcsFaultToleranceOptions": {"redisAddress": "redis:6379"}}));
    let own_variable = head_container(
        json!({"env": [{"name": "RAY_external_storage_namespace", "value": "own"}]}),
    );
    for (patch, annotation, variable) in [
        (by_options.clone(), "demo-uid", "demo-uid"),
        (
            spec(json!({"gcsFaultToleranceOptions": {"externalStorageNamespace": "pinned"}})),
            "pinned",
            "pinned",
        ),
        (annotated(json!({"ray.io/ft-enabled": "True"})), "demo-uid", "demo-uid"),
        (
            annotated(
                json!({"ray.io/ft-enabled": "true", "ray.io/external-storage-namespace": "old"}),
            ),
            "old",
            "old",
        ),
        (merged(by_options, own_variable), "demo-uid", "own"),
    ] {
        let pod = head(patch.clone());
        let annotations = &pod["metadata"]["annotations"];
        assert_eq!(
            [&annotations["ray.io/ft-enabled"], &annotations["ray.io/external-storage-namespace"]],
            ["true", annotation]
        );
        assert_eq!(
            env_of(ray(&pod), "RAY_external"),
            [format!("RAY_external_storage_namespace={variable}")]
        );
        assert_eq!(
            env_of(ray(&worker(patch)), "RAY_gcs"),
            ["RAY_gcs_rpc_server_reconnect_timeout_s=600"]
        );
    }
}

#[test]
fn a_redis_password_param_is_copied_unless_it_names_the_variable() {
    for (param, expected) in
        [("example", vec!["REDIS_PASSWORD=example"]), ("$REDIS_PASSWORD", vec![])]
    {
        let legacy = json!({"metadata": {"annotations": {"ray.io/ft-enabled": "true"}}});
        let pod =
            head(merged(legacy, head_group(json!({"rayStartParams": {"redis-password": param}}))));
        assert_eq!(env_of(ray(&pod), "REDIS_"), expected);
    }
}
