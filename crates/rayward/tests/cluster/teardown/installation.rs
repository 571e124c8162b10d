//! The operator as a Deployment, with a ServiceAccount that has only the rights it needs.

use std::fs::File;

use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::{Pod, Secret};
use kube::ResourceExt;
use kube::api::{DeleteParams, ListParams, Patch, PatchParams};
use serde_json::{Value, json};

use super::axes::{Action, Fate, Row};
use crate::rig::{Rig, eventually};

pub(super) const LOGS: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/teardown");
const NAME: &str = "rayward";
const PODS: &str = "app=rayward";
const RBAC: &str = "rbac.authorization.k8s.io";
/// Turns the node's SIGTERM into SIGKILL, so that the operator dies unwarned and is not restarted.
const KILLER: &str = r#"rayward "$@" & trap 'kill -KILL $!' TERM; wait; wait"#;

pub(super) struct Installation<'a> {
    pub(super) home: Rig<'a>,
    pub(super) row: Row,
    pub(super) served: [String; 2],
    pub(super) grace_seconds: u32,
}

impl Installation<'_> {
    pub(super) async fn install(&self) {
        self.deploy(self.row.fate == Fate::Sigkill).await;
    }

    /// Brings back its rights and its pod. One that still runs is left alone.
    pub(super) async fn put_back(&self) {
        self.deploy(false).await;
    }

    /// The node signals its pod, and no other takes its place.
    pub(super) async fn scale_to_zero(&self) {
        let patch = Patch::Merge(json!({"spec": {"replicas": 0}}));
        self.home.api::<Deployment>().patch(NAME, &PatchParams::default(), &patch).await.unwrap();
    }

    pub(super) async fn delete_deployment(&self) {
        self.home.api::<Deployment>().delete(NAME, &DeleteParams::background()).await.unwrap();
    }

    pub(super) async fn has_exited(&self) -> bool {
        self.home.pods(PODS).await.is_empty()
    }

    pub(super) async fn exited(&self) {
        let probe = async || self.has_exited().await.then_some(());
        eventually("the operator to exit", probe).await;
    }

    pub(super) async fn revoke_rights(&self) {
        let rights = list(&self.rights());
        self.home.kubectl_with_input(&["delete", "-f", "-"], &rights).await.unwrap();
        let account = format!("--as=system:serviceaccount:{}:{NAME}", self.home.namespace);
        let probe = async || self.home.kubectl(&["get", "pods", &account]).await.err();
        eventually("its rights to be gone", probe).await;
    }

    /// The standing of the debt that the ledger has for a cluster, unless that is closed.
    pub(super) async fn debt(&self, uid: &str) -> Option<String> {
        let open =
            ListParams::default().labels("rayward.dev/redis-debt,rayward.dev/standing!=closed");
        let debts = self.home.api::<Secret>().list(&open).await.unwrap();
        let is_its = |debt: &Secret| {
            debt.data.iter().flatten().any(|(_, it)| String::from_utf8_lossy(&it.0).contains(uid))
        };
        debts.into_iter().find(is_its)?.labels().get("rayward.dev/standing").cloned()
    }

    /// Whether the running operator has seen that this cluster is gone, and decided not to pay yet.
    pub(super) async fn has_declined_to_pay(&self, uid: &str) -> bool {
        let log = self.home.kubectl(&["logs", &format!("deployment/{NAME}")]).await;
        let parts = [uid, "the debt is not due yet", "fate=Gone"];
        log.is_ok_and(|log| log.lines().any(|line| parts.iter().all(|part| line.contains(part))))
    }

    async fn deploy(&self, is_to_be_killed: bool) {
        let account =
            json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": NAME}});
        apply(
            &self.home,
            &[vec![account], self.rights(), vec![self.deployment(is_to_be_killed)]].concat(),
        )
        .await;
        self.follow_log().await;
    }

    /// A pod's log goes with the pod. The follower ends with the pod, or with the sandbox.
    async fn follow_log(&self) {
        let running = ListParams::default().labels(PODS).fields("status.phase=Running");
        let probe = async || {
            let pods = self.home.api::<Pod>().list(&running).await.unwrap();
            pods.into_iter().find(|pod| pod.metadata.deletion_timestamp.is_none())
        };
        let pod = eventually("the operator's pod", probe).await.name_any();
        std::fs::create_dir_all(LOGS).unwrap();
        let log = File::create(format!("{LOGS}/{}-{pod}.log", self.row)).unwrap();
        let mut kubectl = self.home.sandbox.kubectl();
        kubectl.args(["logs", "--follow", "--namespace", &self.home.namespace, &pod]);
        kubectl.stderr(log.try_clone().unwrap()).stdout(log).kill_on_drop(false).spawn().unwrap();
    }

    fn deployment(&self, is_to_be_killed: bool) -> Value {
        let command =
            if is_to_be_killed { json!(["sh", "-c", KILLER, "sh"]) } else { json!([NAME]) };
        let container = json!({
            "name": NAME,
            "image": NAME,
            "command": command,
            "args": [
                "run",
                format!("--watch-namespace={}", self.served.join(",")),
                format!("--finalizers={}", self.row.finalizers),
                "--finalizer-deadline=20s",
                "--redis-cleanup=direct",
                "--zap-log-level=debug",
                // With dozens of operators on one machine, renewals time out.
                "--enable-leader-election=false",
            ],
            "env": [{"name": "ENABLE_PROBES_INJECTION", "value": "false"}],
        });
        let pod = json!({"serviceAccountName": NAME, "terminationGracePeriodSeconds": self.grace_seconds, "containers": [container]});
        json!({
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "metadata": {"name": NAME},
            "spec": {
                "replicas": 1,
                "selector": {"matchLabels": {"app": NAME}},
                "template": {"metadata": {"labels": {"app": NAME}}, "spec": pod},
            },
        })
    }

    /// An operator that shares its clusters' namespace has only Roles, which go with the namespace.
    fn rights(&self) -> Vec<Value> {
        let home = &self.home.namespace;
        let mut rights = Vec::from(self.grant("Role", "ledger", Some(home), &ledger_rules()));
        if self.row.action == Action::OwnNamespace {
            for namespace in &self.served {
                rights.extend(self.grant("Role", NAME, Some(namespace), &cluster_rules()));
            }
        } else {
            rights.extend(self.grant("ClusterRole", home, None, &cluster_rules()));
        }
        rights
    }

    fn grant(&self, kind: &str, name: &str, namespace: Option<&str>, rules: &Value) -> [Value; 2] {
        let (version, metadata) =
            (format!("{RBAC}/v1"), json!({"name": name, "namespace": namespace}));
        [
            json!({"apiVersion": version, "kind": kind, "metadata": metadata, "rules": rules}),
            json!({
                "apiVersion": version,
                "kind": format!("{kind}Binding"),
                "metadata": metadata,
                "roleRef": {"apiGroup": RBAC, "kind": kind, "name": name},
                "subjects": [{"kind": "ServiceAccount", "name": NAME, "namespace": self.home.namespace}],
            }),
        ]
    }
}

/// Applies objects, each in its own namespace or else in the rig's.
pub(super) async fn apply(rig: &Rig<'_>, objects: &[Value]) {
    let mut objects = objects.to_vec();
    for object in &mut objects {
        if object["metadata"].get("namespace").is_none() {
            object["metadata"]["namespace"] = json!(rig.namespace);
        }
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, list(&objects)).unwrap();
    let mut kubectl = rig.sandbox.kubectl();
    kubectl.args(["apply", "--server-side", "--force-conflicts", "--validate=false", "-f"]);
    let output = kubectl.arg(file.path()).output().await.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

fn list(objects: &[Value]) -> String {
    json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string()
}

fn rule(group: &str, resources: &[&str], verbs: &[&str]) -> Value {
    json!({"apiGroups": [group], "resources": resources, "verbs": verbs})
}

fn ledger_rules() -> Value {
    json!([rule("", &["secrets"], &["get", "list", "watch", "create", "update", "delete"]),])
}

fn cluster_rules() -> Value {
    let manage = ["get", "list", "watch", "create", "update", "patch", "delete"];
    json!([
        rule(
            "ray.io",
            &["rayclusters", "rayjobs", "rayservices"],
            &["get", "list", "watch", "patch"]
        ),
        rule("ray.io", &["rayclusters/status"], &["patch"]),
        rule("ray.io", &["rayclusters/finalizers"], &["update"]),
        rule("", &["pods", "services", "secrets", "serviceaccounts"], &manage),
        rule("", &["configmaps", "namespaces"], &["get"]),
        rule(RBAC, &["roles", "rolebindings"], &manage),
        rule("networking.k8s.io", &["ingresses"], &manage),
        rule("batch", &["jobs"], &manage),
        rule("events.k8s.io", &["events"], &["create", "patch"]),
    ])
}
