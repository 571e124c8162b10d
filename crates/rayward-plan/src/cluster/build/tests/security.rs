//! TLS, network policies and the collector.

use super::*;

fn names(containers: &Value) -> Vec<&str> {
    containers.items().iter().map(|it| it["name"].as_str().unwrap()).collect()
}

#[test]
fn certificates() {
    let pki = built(spec(json!({"tlsOptions": {"enabled": true}})), |blueprint| {
        blueprint.pki(&["10.0.0.1"], &["10.0.0.3", "10.0.0.2"]).unwrap()
    });
    let objects = pki.issuers.into_iter().chain([pki.authority, pki.head, pki.workers]);
    let brief = |mut object: Value| {
        object.remove_at(&["metadata", "ownerReferences"]);
        object
    };
    insta::assert_json_snapshot!(objects.map(brief).collect::<Value>());
}

#[test]
fn whatever_calls_the_gcs_has_the_certificate_and_the_collector_has_the_token() {
    let patch = spec(json!({
        "tlsOptions": {"enabled": true},
        "authOptions": {"mode": "token", "enableK8sTokenAuth": true},
        "enableInTreeAutoscaling": true,
        "historyServerOptions": {"collectorOptions": {"image": "collector"}},
    }));
    let (head, worker) = (head(patch.clone()), worker(patch));
    let (containers, inits) = (&head["spec"]["containers"], &worker["spec"]["initContainers"]);
    assert_eq!(names(containers), ["ray", "autoscaler", "ray-history-collector"]);
    assert_eq!(names(inits), ["wait-for-tls-ip-san", "wait-gcs-ready"]);
    for container in [&containers[0], &containers[1], &inits[1], ray(&worker)] {
        assert_eq!(env_of(container, "RAY_USE_TLS"), ["RAY_USE_TLS=1"]);
        assert!(names(&container["volumeMounts"]).contains(&"ray-tls"));
    }
    assert_eq!(names(&containers[2]["volumeMounts"]), ["ray-token", "ray-logs"]);
    for (pod, secret) in [(&head, "ray-head-secret-demo"), (&worker, "ray-worker-secret-demo")] {
        assert_eq!(
            pod["spec"]["volumes"].named("ray-tls").unwrap()["secret"]["secretName"],
            secret
        );
    }
    assert_eq!(script(&inits[0]).matches('\'').count(), 2);
}

#[test]
fn the_collector_reads_rays_own_logs_and_knows_its_dashboard() {
    let mounts = json!([{"name": "mine", "mountPath": "/tmp/ray"}]);
    let env = json!([{"name": "STORAGE_BACKEND", "value": "GCS"}]);
    let head = head(json!({
        "metadata": {"labels": {"ray.io/originated-from-crd": "RayJob", "ray.io/originated-from-cr-name": "train"}},
        "spec": {
            "historyServerOptions": {"collectorOptions": {"image": "collector", "env": env}},
            "headGroupSpec": {"rayStartParams": {"dashboard-port": "9000"}, "template": template(json!({"volumeMounts": mounts}))},
        },
    }));
    let collector = &head["spec"]["containers"][1];
    assert_eq!(collector["volumeMounts"], mounts);
    assert_eq!(
        env_of(collector, "")[1..].join(" "),
        "RAY_CLUSTER_NAME=demo RAY_CLUSTER_NAMESPACE=ml RAY_ROLE=Head EVENTS_PORT=8084 \
         FQ_RAY_IP=demo-head-svc.ml.svc.cluster.local OWNER_KIND=RayJob OWNER_NAME=train \
         STORAGE_BACKEND=GCS RAY_DASHBOARD_ADDRESS=http://localhost:9000"
    );
    assert_eq!(env_of(ray(&head), "RAY_DASHBOARD_AGGREGATOR_AGENT_").len(), 3);
}

#[test]
fn only_the_head_admits_its_jobs_submitter() {
    let owner = json!({"apiVersion": "ray.io/v1", "kind": "RayJob", "name": "train", "uid": "j", "controller": true});
    let policies = |mode: &str| {
        let metadata = json!({"ownerReferences": [owner], "labels": {rayward_api::keys::JOB_SUBMISSION_MODE: mode}});
        built(json!({"metadata": metadata, "spec": {"networkPolicy": {}}}), |it| {
            it.network_policies()
        })
    };
    let [head, workers] = &policies("K8sJobMode")[..] else { panic!() };
    let labels =
        json!({"ray.io/originated-from-cr-name": "train", "ray.io/originated-from-crd": "RayJob"});
    assert_eq!(
        head["spec"]["ingress"][1],
        json!({"from": [{"podSelector": {"matchLabels": labels}}], "ports": [{"port": 8265, "protocol": "TCP"}]})
    );
    let cluster = json!([{"podSelector": {"matchLabels": {"ray.io/cluster": "demo"}}}]);
    let group =
        json!({"ray.io/cluster": "demo", "ray.io/node-type": "worker", "ray.io/group": "small"});
    assert_eq!(
        workers["spec"],
        json!({
            "podSelector": {"matchLabels": group},
            "policyTypes": ["Ingress", "Egress"],
            "ingress": [{"from": cluster}],
            "egress": [{"to": cluster}],
        })
    );
    assert_eq!(policies("HTTPMode")[0]["spec"]["ingress"], workers["spec"]["ingress"]);
}
