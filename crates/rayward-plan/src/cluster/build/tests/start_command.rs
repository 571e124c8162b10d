use serde_json::{Value, json};

use super::*;
use crate::cluster::fixtures::merged;

const NO_DRAIN: &str =
    "export RAY_GRACEFUL_SHUTDOWN_DRAIN_TIMEOUT_S=${RAY_GRACEFUL_SHUTDOWN_DRAIN_TIMEOUT_S:-0}";
const ULIMIT: &str = "ulimit -n ${RAY_START_ULIMIT_OPEN_FILES:-65536}";
const HEAD_START: &str = "ray start --head  --block  --dashboard-agent-listen-port=52365  \
    --dashboard-host=0.0.0.0  --metrics-export-port=8080 ";

/// A worker's flags, without those that every worker has.
fn flags(group: Value, resources: Value) -> String {
    let container = Value::from_iter([("resources", resources)]);
    let pod = worker(worker_group(merged(json!({"template": template(container)}), group)));
    let usual = [
        "--address=demo-head-svc.ml.svc.cluster.local:6379",
        "--block",
        "--dashboard-agent-listen-port=52365",
        "--metrics-export-port=8080",
    ];
    let all = script(ray(&pod)).split_once("ray start").unwrap().1.trim().split("  ");
    all.filter(|flag| !usual.contains(flag)).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_command_is_exact() {
    let pod = head(json!({}));
    assert_eq!(ray(&pod)["command"], json!(["/bin/bash", "-c", "--"]));
    assert_eq!(ray(&pod)["args"], json!([format!("{ULIMIT}; {NO_DRAIN}; {HEAD_START}")]));
    assert_eq!(
        script(ray(&worker(head_group(json!({"rayStartParams": {"port": "7000"}}))))),
        format!(
            "{ULIMIT}; {NO_DRAIN}; ray start  --address=demo-head-svc.ml.svc.cluster.local:7000  --block  \
             --dashboard-agent-listen-port=52365  --metrics-export-port=8080 "
        )
    );
}

#[test]
fn a_users_command_runs_first() {
    let pod = head(head_container(json!({"command": ["pip", "install"], "args": ["$EXTRA"]})));
    assert_eq!(
        script(ray(&pod)),
        format!(" pip  install  $EXTRA  && {ULIMIT}; {NO_DRAIN}; {HEAD_START}")
    );
}

#[test]
fn a_command_is_left_alone_when_it_starts_ray_or_is_annotated() {
    let overwrite =
        json!({"metadata": {"annotations": {"ray.io/overwrite-container-cmd": "True"}}});
    for (args, patch) in [
        (json!(["ray start --head --block"]), json!({})),
        (json!(["./run"]), overwrite.clone()),
        (json!(["./run"]), head_group(json!({"template": overwrite}))),
    ] {
        let pod =
            head(merged(head_container(json!({"command": ["sh", "-c"], "args": args})), patch));
        assert_eq!((&ray(&pod)["command"], &ray(&pod)["args"]), (&json!(["sh", "-c"]), &args));
        assert_eq!(
            env_of(ray(&pod), "KUBERAY_GEN"),
            [format!("KUBERAY_GEN_RAY_START_CMD={HEAD_START}")]
        );
    }
}

#[test]
fn start_params_become_flags() {
    for (params, expected) in [
        (json!({"verbose": "TRUE", "disable-usage-stats": "False"}), "--verbose"),
        (
            json!({"log-color": "false", "include-dashboard": "true"}),
            "--include-dashboard=true --log-color=false",
        ),
        (json!({"include-log-monitor": "False"}), "--include-log-monitor=False"),
        (json!({"block": "false"}), ""),
        (json!({"node-ip-address": "$MY_POD_IP"}), "--node-ip-address=$MY_POD_IP"),
        (
            json!({"address": "gcs:1", "metrics-export-port": "2"}),
            "--address=gcs:1 --metrics-export-port=2",
        ),
    ] {
        assert_eq!(flags(json!({"rayStartParams": params}), json!({})), expected);
    }
}

#[test]
fn container_resources_become_flags() {
    for (resources, expected) in [
        (json!({"limits": {"cpu": "500m", "memory": "1Gi"}}), "--memory=1073741824 --num-cpus=1"),
        (json!({"limits": {"cpu": 4}, "requests": {"cpu": 1}}), "--num-cpus=4"),
        (json!({"limits": {"cpu": 0}, "requests": {"cpu": "2.1", "memory": "1G"}}), "--num-cpus=3"),
        (json!({"limits": {"cpu": "0", "memory": "lots"}}), ""),
        (
            json!({"limits": {"amd.com/gpu": 0, "b.com/gpu": "2", "nvidia.com/gpu": 8}}),
            "--num-gpus=2",
        ),
        (json!({"limits": {"nvidia.com/mig-1g.10gb": 3}}), "--num-gpus=3"),
        (
            json!({"limits": {"nvidia.com/mig-g.gb": 3, "a.com/gpu-memory": 1}, "requests": {"a.com/gpu": 1}}),
            "",
        ),
        (json!({"limits": {"google.com/tpu": 4}}), r#"--resources='{"TPU":4}'"#),
        (
            json!({"limits": {"google.com/tpu": 4, "aws.amazon.com/neuroncore": 2}}),
            r#"--resources='{"neuron_cores":2}'"#,
        ),
    ] {
        assert_eq!(flags(json!({}), resources), expected);
    }
}

#[test]
fn start_params_beat_container_resources() {
    let params = json!({"rayStartParams": {"num-cpus": "0", "memory": "5", "num-gpus": "1"}});
    let limits = json!({"limits": {"cpu": 4, "memory": "1Gi", "nvidia.com/gpu": 8}});
    assert_eq!(flags(params, limits), "--memory=5 --num-cpus=0 --num-gpus=1");
}

#[test]
fn accelerators_join_the_users_resources() {
    for (given, expected) in [
        (r#"'{"disk": 0.5}'"#, r#"'{"TPU":4,"disk":0.5}'"#),
        (r#""{\"disk\": 2}""#, r#"'{"TPU":4,"disk":2}'"#),
        (r#"'{"TPU": 1}'"#, r#"'{"TPU": 1}'"#),
        (r#"'{"neuron_cores": 1}'"#, r#"'{"neuron_cores": 1}'"#),
        (r#""{\"$NODE\": 1}""#, r#""{\"$NODE\": 1}""#),
        ("$RESOURCES", "$RESOURCES"),
    ] {
        let limits = json!({"limits": {"google.com/tpu": 4, "nvidia.com/gpu": 1}});
        let flags = flags(json!({"rayStartParams": {"resources": given}}), limits);
        assert_eq!(flags, format!("--num-gpus=1 --resources={expected}"));
    }
}

#[test]
fn group_resources_and_labels_become_flags() {
    for (group, expected) in [
        (
            json!({"resources": {"CPU": "1500m", "Memory": "1Ki", "GPU": "0"}}),
            "--memory=1024 --num-cpus=2 --num-gpus=0",
        ),
        (
            json!({"resources": {"b": "500m", "a": "2", "c": "many"}}),
            r#"--num-cpus=8 --resources='{"a":2,"b":0.5}'"#,
        ),
        (
            json!({"labels": {"zone": "a", "ray.io/market-type": "spot"}}),
            "--labels=ray.io/market-type=spot,zone=a --num-cpus=8",
        ),
        (
            json!({"resources": {"it's $(A)": "1"}}),
            r#"--num-cpus=8 --resources='{"it\u0027s \u0024(A)":1}'"#,
        ),
        (json!({"labels": {"a": "it's; $(A)"}}), r"--labels='a=it'\''s; $''(A)' --num-cpus=8"),
    ] {
        assert_eq!(flags(group, json!({"limits": {"cpu": 8}})), expected);
    }
}

#[test]
fn a_users_own_drain_setting_or_hook_wins() {
    let with = |container| {
        let template = crate::cluster::fixtures::template(container);
        let group = crate::cluster::fixtures::group(json!({"template": template}));
        worker(json!({"spec": {"workerGroupSpecs": [group]}}))
    };
    let timeout = json!({"name": "RAY_GRACEFUL_SHUTDOWN_DRAIN_TIMEOUT_S", "value": "7"});
    assert!(ray(&with(json!({"env": [timeout]})))["lifecycle"].is_null());
    let lifecycle = json!({"preStop": {"sleep": {"seconds": 1}}});
    let pod = with(json!({"lifecycle": lifecycle}));
    assert!(ray(&pod)["lifecycle"] == lifecycle && script(ray(&pod)).contains("TIMEOUT_S:-28}"));
}
