//! Runs what `deploy/argocd` gives to Argo CD. `cluster_wide` feeds it statuses that the operator
//! wrote, and the cases here are those that are costly to bring about.

use std::fmt::Write;

use rayward_sandbox::Tool;
use serde_json::{Value, json};
use tokio::process::Command;

use super::run;

const SETTINGS: &str = include_str!("../../../../../deploy/argocd/argocd-cm.yaml");

fn setting(topic: &str, kind: &str) -> String {
    let settings: Value = serde_saphyr::from_str(SETTINGS).unwrap();
    let key = format!("resource.customizations.{topic}.ray.io_{kind}");
    settings["data"][key].as_str().unwrap().to_owned()
}

/// Argo CD gives a check no string library, and these get less still.
pub(super) async fn health(object: &Value) -> String {
    let check = setting("health", object["kind"].as_str().unwrap());
    let script = format!(
        "local function check()\n{check}\nend
        local health = setfenv(check, {{obj = {}, pairs = pairs, ipairs = ipairs}})()
        assert(health.message == nil or type(health.message) == 'string')
        io.write(health.status)",
        lua(object)
    );
    run(Command::new(Tool::Lua.program().await.unwrap()).args(["-e", &script])).await.unwrap().0
}

fn lua(value: &Value) -> String {
    let table = |entries: Vec<String>| format!("{{{}}}", entries.join(","));
    match value {
        Value::Null => "nil".to_owned(),
        Value::Bool(_) | Value::Number(_) => value.to_string(),
        Value::String(text) => {
            let mut escaped = String::new();
            text.bytes().for_each(|byte| write!(escaped, "\\{byte}").unwrap());
            format!("'{escaped}'")
        }
        Value::Array(items) => table(items.iter().map(lua).collect()),
        Value::Object(fields) => {
            let read = fields.iter().filter(|(key, _)| *key != "managedFields");
            table(read.map(|(key, it)| format!("[{}]={}", lua(&json!(key)), lua(it))).collect())
        }
    }
}

#[tokio::test]
async fn health_checks_cover_the_rarer_states() {
    let up = "Ready True NonZeroServeEndpoints";
    let lacking = json!({"desiredWorkerReplicas": 2});
    for (kind, conditions, rest, expected) in [
        ("RayCluster", "Ready True Running", json!({"observedGeneration": 1}), "Progressing"),
        ("RayCluster", "Ready False Provisioning", json!({}), "Progressing"),
        ("RayCluster", "Ready False Updating", json!({}), "Progressing"),
        (
            "RayCluster",
            "Ready False Degraded,HeadPodReady True Ready,WorkersUpToDate False RollingUpdateStalled",
            json!({"desiredWorkerReplicas": 2}),
            "Degraded",
        ),
        ("RayCluster", "Ready False Provisioning,ReplicaFailure True Quota", json!({}), "Degraded"),
        ("RayCluster", "Ready False Degraded,HeadPodReady True Up", lacking.clone(), "Progressing"),
        ("RayCluster", "Ready False Degraded,HeadPodReady False Down", lacking, "Degraded"),
        ("RayCluster", "Ready False Invalid", json!({}), "Degraded"),
        ("RayJob", "", json!({"jobDeploymentStatus": "Suspended"}), "Suspended"),
        ("RayJob", "", json!({"jobDeploymentStatus": "ValidationFailed"}), "Degraded"),
        (
            "RayJob",
            "",
            json!({"jobDeploymentStatus": "Complete", "jobStatus": "STOPPED"}),
            "Degraded",
        ),
        (
            "RayJob",
            "ChildFailure True Quota",
            json!({"jobDeploymentStatus": "Initializing"}),
            "Degraded",
        ),
        ("RayService", &format!("{up},UpgradeInProgress True Both"), json!({}), "Progressing"),
        (
            "RayService",
            &format!("{up},UpgradeInProgress False UpgradeTimeout"),
            json!({}),
            "Degraded",
        ),
        ("RayService", &format!("{up},InvalidServeConfig True Malformed"), json!({}), "Degraded"),
        ("RayService", "Ready False ZeroServeEndpoints", json!({}), "Degraded"),
        ("RayService", "Ready False InitializingTimeout", json!({}), "Degraded"),
        ("RayCronJob", "Ready True Scheduled,ChildFailure True Quota", json!({}), "Degraded"),
        ("RayCronJob", "", json!({"observedGeneration": null}), "Healthy"),
    ] {
        let condition = |text: &str| {
            ["type", "status", "reason"].into_iter().zip(text.split(' ')).collect::<Value>()
        };
        let conditions: Value = conditions.split_terminator(',').map(condition).collect();
        let status =
            crate::rig::merged(json!({"observedGeneration": 2, "conditions": conditions}), rest);
        let object =
            json!({"kind": kind, "metadata": {"generation": 2}, "spec": {}, "status": status});
        assert_eq!(health(&object).await, expected, "{object}");
    }
    for kind in ["RayCluster", "RayJob", "RayService"] {
        let new = json!({"kind": kind, "metadata": {"generation": 1}, "spec": {}});
        assert_eq!(health(&new).await, "Progressing", "{kind}");
    }
}

#[tokio::test]
async fn replicas_are_ignored_only_where_the_autoscaler_writes_them() {
    let rules: Value = serde_saphyr::from_str(&setting("ignoreDifferences", "RayCluster")).unwrap();
    // Argo CD wraps each expression in `del`, and compares what is left.
    let paths = rules["jqPathExpressions"].as_array().unwrap().iter();
    let filter: Vec<_> = paths.map(|path| format!("del({})", path.as_str().unwrap())).collect();
    let compared = async |spec: &Value| {
        let program = format!("{} | {}", json!({"spec": spec}), filter.join(" | "));
        let mut jq = Command::new(Tool::Jq.program().await.unwrap());
        let (out, _) = run(jq.args(["--null-input", &program])).await.unwrap();
        serde_json::from_str::<Value>(&out).unwrap()["spec"].take()
    };
    let groups =
        json!([{"maxReplicas": 9, "replicas": 3, "scaleStrategy": {"workersToDelete": ["a"]}}]);
    let scaled = json!({"enableInTreeAutoscaling": true, "workerGroupSpecs": groups});
    assert_eq!(compared(&scaled).await["workerGroupSpecs"], json!([{"maxReplicas": 9}]));
    for other in [json!({"workerGroupSpecs": groups}), json!({"enableInTreeAutoscaling": true})] {
        assert_eq!(compared(&other).await, other);
    }
}
