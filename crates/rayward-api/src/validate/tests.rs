use serde_json::{Value, json};

use crate::{FeatureGates, Problem, RayCluster, validate_cluster};

const SECRET: &str = "hunter2";

/// A valid cluster, with each value put at its path. `H` and `W` stand for the head group and the worker group, and
/// `P` for a pod's spec.
fn cluster(edits: &Value) -> RayCluster {
    let template = json!({ "spec": { "containers": [{ "name": "ray" }] } });
    let mut cluster = json!({
        "metadata": { "name": "demo" },
        "spec": {
            "headGroupSpec": { "template": template },
            "workerGroupSpecs": [
                { "groupName": "cpu", "replicas": 1, "template": template },
                { "groupName": "gpu", "template": template },
            ],
        },
    });
    for (path, value) in edits.as_object().unwrap() {
        let path = expand(path).replace('[', ".").replace(']', "");
        let place = path.split('.').fold(&mut cluster, |place, step| match step.parse::<usize>() {
            Ok(index) => &mut place[index],
            Err(_) => &mut place[step],
        });
        *place = value.clone();
    }
    serde_json::from_value(cluster).unwrap()
}

fn expand(path: &str) -> String {
    path.replace("H.", "spec.headGroupSpec.")
        .replace("W.", "spec.workerGroupSpecs[0].")
        .replace("P.", "template.spec.")
}

fn problems(edits: &Value, gates: &str) -> Vec<Problem> {
    validate_cluster(&cluster(edits), &gates.parse::<FeatureGates>().unwrap())
}

/// Each row is the edits, then the fields that must be reported.
fn check_with_gates(gates: &str, table: &Value) {
    for row in table.as_array().unwrap() {
        let (edits, expected) = row.as_array().unwrap().split_first().unwrap();
        let expected: Vec<_> =
            expected.iter().map(|field| expand(field.as_str().unwrap())).collect();
        let problems = problems(edits, gates);
        assert_eq!(
            problems.iter().map(|problem| problem.field.clone()).collect::<Vec<_>>(),
            expected,
            "{edits}"
        );
        assert!(!format!("{problems:?}").contains(SECRET), "{problems:?}");
    }
}

fn check(table: &Value) {
    check_with_gates("", table);
}

fn env(name: &str, value: &str) -> Value {
    json!([{ "name": "OTHER" }, { "name": name, "value": value }])
}

#[test]
fn cluster_names() {
    check(&json!([
        [{}],
        [{ "metadata.name": "a".repeat(53) }],
        [{ "metadata.name": "a".repeat(54) }, "metadata.name"],
        [{ "metadata.name": "1st" }, "metadata.name"],
        [{ "metadata.name": "a.b" }, "metadata.name"],
        [{ "metadata": {} }, "metadata.name"],
        [{ "metadata": { "generateName": "demo-" } }],
        [{ "metadata": { "generateName": "a".repeat(49) } }, "metadata.name"],
    ]));
}

#[test]
fn only_the_name_counts_as_metadata() {
    let edits = json!({
        "metadata": { "name": "1st", "annotations": { "ray.io/ft-enabled": "true" } },
        "spec.gcsFaultToleranceOptions": {},
        "W.minReplicas": -1,
    });
    assert_eq!(
        problems(&edits, "").iter().map(Problem::is_in_metadata).collect::<Vec<_>>(),
        [true, false, false]
    );
}

#[test]
fn group_names() {
    check(&json!([
        [{ "W.groupName": "Small.Group-1" }],
        [{ "W.groupName": "" }],
        [{ "W.groupName": "gpu" }, "spec.workerGroupSpecs[1].groupName"],
        [{ "W.groupName": "headgroup", "W.replicas": 0 }, "W.groupName"],
        [{ "W.groupName": "a_b" }, "W.groupName"],
        [{ "W.groupName": "a_b", "W.replicas": 0 }],
        [{ "W.groupName": "a_b", "metadata.name": "a".repeat(48) }],
        [{ "W.groupName": "a_b", "metadata.name": "a".repeat(47) }, "W.groupName"],
        [{ "W.groupName": "a..b" }, "W.groupName"],
        [{ "W.groupName": "a-" }, "W.groupName"],
        [{ "W.groupName": "é".repeat(30) }, "W.groupName"],
        [{ "W.groupName": "a".repeat(63) }],
        [{ "W.groupName": "a".repeat(64) }, "W.groupName"],
        [{ "W.groupName": "a".repeat(57), "W.numOfHosts": 2 }],
        [{ "W.groupName": "a".repeat(58), "W.numOfHosts": 2 }, "W.groupName"],
    ]));
}

#[test]
fn containers_and_counts() {
    check(&json!([
        [{ "H.P.containers": [] }, "H.P.containers"],
        [{ "W.template": { "spec": 7 } }, "W.P.containers"],
        [{ "W.minReplicas": -1 }, "W.minReplicas"],
        [{ "W.maxReplicas": -1 }, "W.maxReplicas"],
        [{ "W.minReplicas": 3, "W.maxReplicas": 2 }, "W.minReplicas"],
        [{ "W.minReplicas": 2, "W.maxReplicas": 2, "W.replicas": 9 }],
        [{ "W.replicas": -1 }],
        [{ "W.numOfHosts": 0 }],
        [{ "W.numOfHosts": -1 }, "W.numOfHosts"],
        [{ "W.numOfHosts": 4096 }],
        [{ "W.numOfHosts": 4097 }, "W.numOfHosts"],
    ]));
}

#[test]
fn resources_and_labels() {
    check(&json!([
        [{ "H.resources.CPU": "1", "H.rayStartParams.num-gpus": "1" }, "H.rayStartParams[num-gpus]"],
        [{ "W.resources.CPU": "1", "W.rayStartParams.memory": "1" }, "W.rayStartParams[memory]"],
        [{ "W.resources.CPU": "many", "W.rayStartParams.num-cpus": "" }],
        [{ "W.rayStartParams.num-cpus": "1" }],
        [{ "H.rayStartParams.labels": "" }, "H.rayStartParams[labels]"],
        [{ "W.labels": { "ray.io/zone": "us_West-1.a", "empty": "" } }],
        [{ "W.labels": { "a/b/c": "", "Ray.io/x": "", "x/": "" } }, "W.labels[Ray.io/x]", "W.labels[a/b/c]", "W.labels[x/]"],
        [{ "H.labels.key": format!("{SECRET}!") }, "H.labels[key]"],
        [{ "H.labels": { "k".repeat(9999): "" } }, format!("H.labels[{}]", "k".repeat(80))],
    ]));
}

#[test]
fn suspended_groups() {
    check(
        &json!([[{ "W.suspend": true }], [{ "W.suspend": true, "spec.enableInTreeAutoscaling": true }, "W.suspend"]]),
    );
    check_with_gates(
        "RayJobDeletionPolicy=false",
        &json!([[{ "W.suspend": true }, "W.suspend"], [{}]]),
    );
}

#[test]
fn autoscaler() {
    let (on, version, vars) =
        ("spec.enableInTreeAutoscaling", "spec.autoscalerOptions.version", "H.P.containers[0].env");
    let switch = |value| env("RAY_enable_autoscaler_v2", value);
    let command = env("KUBERAY_GEN_AUTOSCALER_START_CMD", "");
    check(&json!([
        [{ vars: switch("1") }, "H.P.containers[0].env[1]"],
        [{ vars: switch("0"), version: "v1" }],
        [{ on: true, vars: switch("true"), "W.P.restartPolicy": "Always" }],
        [{ on: true, vars: switch("0"), version: "v1" }, "H.P.containers[0].env[1]"],
        [{ on: true, version: "v2", "H.P.restartPolicy": "Never", "W.P.restartPolicy": "" }],
        [{ on: true, version: "v2", "H.P.restartPolicy": "Always" }, "H.P.restartPolicy"],
        [{ on: true, version: "v2", "W.P.restartPolicy": "OnFailure" }, "W.P.restartPolicy"],
        [{ on: true, version: "v1", "W.P.restartPolicy": "Always" }],
        [{ version: "v2", "W.P.restartPolicy": "Always" }],
        [{ "spec.autoscalerOptions.idleTimeoutSeconds": -1 }, "spec.autoscalerOptions.idleTimeoutSeconds"],
        [{ "spec.autoscalerOptions.env": command }, "spec.autoscalerOptions.env[1]"],
        [{ on: true, "W.idleTimeoutSeconds": 0 }, "W.idleTimeoutSeconds"],
        [{ on: true, vars: switch("1"), "W.idleTimeoutSeconds": 0 }],
        [{ version: "v2", "W.idleTimeoutSeconds": -1 }, "W.idleTimeoutSeconds"],
        [{ "W.priority": 1, "spec.rayVersion": "2.56.0" }, "W.priority"],
        [{ "W.priority": -1, "spec.rayVersion": "2.56.0", version: "v2" }],
        [{ "W.priority": 1, "spec.rayVersion": "2.55.9", version: "v2" }, "spec.rayVersion"],
    ]));
}

#[test]
fn fault_tolerance() {
    let (options, notes, vars) =
        ("spec.gcsFaultToleranceOptions", "metadata.annotations", "H.P.containers[0].env");
    let var = "H.P.containers[0].env[1]";
    let pinned = "ray.io/external-storage-namespace";
    check(&json!([
        [{ options: {} }],
        [{ options: {}, notes: { "ray.io/ft-enabled": "" } }],
        [{ options: {}, notes: { "ray.io/ft-enabled": "false" } }, "metadata.annotations[ray.io/ft-enabled]"],
        [{ options: {}, notes: { pinned: "prod" } }, format!("{notes}[{pinned}]")],
        [{ options: {}, "H.rayStartParams.redis-password": SECRET }, "H.rayStartParams[redis-password]"],
        [{ options: {}, vars: env("REDIS_PASSWORD", SECRET) }, var],
        [{ options: {}, vars: env("RAY_REDIS_ADDRESS", SECRET) }, var],
        [{ options: { "storage": {} } }, "spec.gcsFaultToleranceOptions.storage"],
        [{ vars: env("RAY_REDIS_ADDRESS", SECRET) }, var],
        [{ vars: env("RAY_REDIS_ADDRESS", SECRET), notes: { "ray.io/ft-enabled": "True", pinned: "prod" } }],
        [{ vars: env("REDIS_PASSWORD", SECRET), "H.rayStartParams.redis-password": SECRET }],
        [{ vars: env("REDIS_USERNAME", SECRET) }, var],
        [{ "H.rayStartParams.redis-username": SECRET }, "H.rayStartParams[redis-username]"],
    ]));
}

#[test]
fn authentication() {
    let (auth, ray) = ("spec.authOptions", "spec.rayVersion");
    let kubernetes =
        |secret| json!({ "mode": "token", "enableK8sTokenAuth": true, "secretName": secret });
    check(&json!([
        [{ auth: {} }],
        [{ auth: { "mode": "disabled" }, ray: "nightly" }],
        [{ auth: { "mode": "token" }, ray: "2.52.0" }],
        [{ auth: { "mode": "token" }, ray: "2.51.9" }, ray],
        [{ auth: { "mode": "token" }, ray: "nightly" }, ray],
        [{ auth: { "mode": "token" } }, ray],
        [{ auth: { "enableK8sTokenAuth": true }, ray: "2.61.0" }, "spec.authOptions.enableK8sTokenAuth"],
        [{ auth: kubernetes(""), ray: "2.55.0" }],
        [{ auth: kubernetes(""), ray: "2.54.0" }, ray],
        [{ auth: kubernetes("mine"), ray: "2.55.0" }, "spec.authOptions.secretName"],
    ]));
}

#[test]
fn gated_features_need_their_gates() {
    check(&json!([
        [{ "spec.tlsOptions": {} }, "spec.tlsOptions"],
        [{ "spec.networkPolicy": {} }, "spec.networkPolicy"],
        [{ "spec.historyServerOptions": {} }, "spec.historyServerOptions"],
    ]));
}

#[test]
fn tls() {
    let (on, own) = ("spec.tlsOptions.enabled", env("RAY_TLS_SERVER_KEY", SECRET));
    let mounts = json!([{ "name": "mine", "mountPath": "/etc/ray/tls/" }]);
    let table = json!([
        [{ on: true }],
        [{ on: false, "H.P.containers[0].env": own }],
        [{ on: true, "W.P.containers[0].env": own }, "W.P.containers[0].env[1]"],
        [{ on: true, "spec.autoscalerOptions.env": own }, "spec.autoscalerOptions.env[1]"],
        [{ on: true, "H.P.containers[0].volumeMounts": mounts }, "H.P.containers[0].volumeMounts[0]"],
    ]);
    check_with_gates("RayClusterMTLS=true", &table);
}

#[test]
fn network_policies() {
    let at = |field: &str| format!("spec.networkPolicy.{field}");
    let (mode, ingress, egress) = (at("mode"), at("head.ingressRules"), at("worker.egressRules"));
    let rules = json!([{ "ports": [{ "port": 53 }] }]);
    let typo = json!([{ "to": [{ "podSelector": { "matchLabel": { "a": "b" } } }] }]);
    let table = json!([
        [{ &ingress: rules, &egress: rules, at("workerGroups"): [{ "groupName": "gpu" }] }],
        [{ &mode: "DenyAllEgress", &ingress: rules, &egress: rules }, ingress],
        [{ &mode: "DenyAllIngress", &ingress: rules, &egress: rules }, egress],
        [{ &egress: typo }, format!("{egress}[0].to[0].podSelector.matchLabel")],
        [{ at("workerGroups"): [{ "groupName": "tpu" }] }, at("workerGroups[0].groupName")],
        [{ &mode: "DenyAll", "W.groupName": "Big" }, "W.groupName"],
    ]);
    check_with_gates("RayClusterNetworkPolicy=true", &table);
}

#[test]
fn collectors() {
    let options = "spec.historyServerOptions.collectorOptions";
    let with = |backend: &str, names: &[&str]| {
        let others = names.iter().map(|name| json!({ "name": name, "value": SECRET }));
        let backend = json!({ "name": "STORAGE_BACKEND", "value": backend });
        json!({ "image": "collector", "env": others.chain([backend]).collect::<Value>() })
    };
    let env = format!("{options}.env");
    let table = json!([
        [{ options: with("s3", &["S3_REGION", "RAY_DASHBOARD_ADDRESS"]) }],
        [{ options: with("AZUREBLOB", &["AZURE_STORAGE_ACCOUNT_URL"]) }],
        [{ "spec.historyServerOptions": {} }, options],
        [{ options: {} }, format!("{options}.image"), env],
        [{ options: with("GCS", &["RAY_ROLE"]) }, format!("{env}[0]"), env],
        [{ options: with("ALIYUNOSS", &["OSS_BUCKET"]) }, env, env],
        [{ options: with("other", &[]), "W.P.containers[0].name": "ray-history-collector" }, "W.P.containers[0].name"],
    ]);
    check_with_gates("RayClusterHistoryServer=true", &table);
}

#[test]
fn rocksdb() {
    let options = "spec.gcsFaultToleranceOptions";
    let at = |field: &str| format!("{options}.{field}");
    let on = json!({ "backend": "rocksdb" });
    let [problem] = &problems(&json!({ options: on }), "")[..] else { panic!("not one problem") };
    assert_eq!(problem.field, at("backend"));
    assert!(problem.to_string().contains("--feature-gates=GCSFaultToleranceEmbeddedStorage=true"));

    let (variables, mounts) = ("H.P.containers[0].env", "H.P.containers[0].volumeMounts");
    let (variable, first_mount) = (format!("{variables}[1]"), format!("{mounts}[0]"));
    let mount = |name, path| json!([{ "name": name, "mountPath": path }]);
    let storage = |storage| json!({ "backend": "rocksdb", "storage": storage });
    let made =
        json!({ "size": "2Gi", "storageClassName": "fast", "accessModes": ["ReadWriteOnce"] });
    let mut both = made.clone();
    both["claimName"] = "mine".into();
    let redis = json!({
        "backend": "rocksdb", "redisAddress": "redis:6379", "redisUsername": {}, "redisPassword": { "value": SECRET },
        "externalStorageNamespace": "a",
    });
    let table = json!([
        [{ options: on }],
        [{ options: storage(made) }],
        [{ options: storage(json!({ "claimName": "mine", "subPath": "a", "deletionPolicy": "Retain" })) }],
        [{ options: storage(both) }, at("storage.size"), at("storage.storageClassName"), at("storage.accessModes")],
        [{ options: redis }, at("redisAddress"), at("redisUsername"), at("redisPassword"), at("externalStorageNamespace")],
        [{ options: on, variables: env("RAY_gcs_storage", "rocksdb") }, variable],
        [{ options: on, variables: env("RAY_gcs_storage_path", "/a") }, variable],
        [{ options: on, "H.P.volumes": [{ "name": "a" }, { "name": "gcs-storage" }] }, "H.P.volumes[1]"],
        [{ options: on, mounts: mount("gcs-storage", "/a") }, first_mount],
        [{ options: on, mounts: mount("a", "/data/gcs/") }, first_mount],
        [{ options: on, mounts: mount("a", "/data") }],
        [{ mounts: mount("gcs-storage", "/data/gcs") }],
    ]);
    check_with_gates("GCSFaultToleranceEmbeddedStorage=true", &table);
}

#[test]
fn upgrade_strategy() {
    let field = "spec.upgradeStrategy.type";
    let made_by = |kind| json!({ "ray.io/originated-from-crd": kind });
    check(&json!([
        [{ field: "Recreate" }],
        [{ field: "Recreate", "metadata.labels": made_by("RayCluster") }],
        [{ field: "None", "metadata.labels": made_by("RayJob") }, field],
        [{ field: "Recreate", "metadata.labels": made_by("RayService") }, field],
        [{ "spec.upgradeStrategy": {}, "metadata.labels": made_by("RayService") }],
    ]));
}

#[test]
fn idle_termination() {
    let (on, options) = ("spec.enableInTreeAutoscaling", "spec.idleTerminationOptions");
    let minute = json!({"timeoutSeconds": 60});
    check(&json!([
        [{ on: true, options: minute }],
        [{ on: true, options: minute, "spec.rayVersion": "2.61.0" }],
        [{ on: true, options: minute, "spec.rayVersion": "2.60.1" }, "spec.rayVersion"],
        [{ options: minute }, options],
        [{ on: true, options: minute, "spec.autoscalerOptions.version": "v1" }, options],
        [{ on: true, options: minute, "H.P.containers[0].env": env("RAY_enable_autoscaler_v2", "0") }, options],
        [{ on: true, options: { "timeoutSeconds": 0 } }, "spec.idleTerminationOptions.timeoutSeconds"],
    ]));
}

#[test]
fn max_unavailable() {
    let (kind, max) = ("spec.upgradeStrategy.type", "spec.upgradeStrategy.maxUnavailable");
    check(
        &json!([[{ kind: "RollingUpdate" }], [{ max: 1 }, max], [{ kind: "Recreate", max: 1 }, max]]),
    );
    for good in [json!(1), json!("1%"), json!("100%")] {
        check(&json!([[{ kind: "RollingUpdate", max: good }]]));
    }
    for bad in [json!(0), json!(-1), json!("2"), json!("0%"), json!("101%"), json!("half")] {
        check(&json!([[{ kind: "RollingUpdate", max: bad }, max]]));
    }
}
