//! A namespace with a real Redis pod, and an operator on the node. Heads only sleep, and the test
//! writes their keys.

use std::ops::Deref;

use kube::ResourceExt;
use rayward_api::{RayCluster, keys};
use rayward_sandbox::{Node, Sandbox};
use serde_json::{Value, json};
use tokio::process::{Child, Command};
use tokio::sync::OnceCell;

use crate::rig::{CRDS, RAYWARD, Rig, cluster, eventually, groups, merged, template};

pub(crate) const PASSWORD: &str = "hunter2-$(HOME)";

pub(crate) struct CleanupFixture {
    rig: Rig<'static>,
    operator: Option<Child>,
}

impl Deref for CleanupFixture {
    type Target = Rig<'static>;

    fn deref(&self) -> &Self::Target {
        &self.rig
    }
}

impl CleanupFixture {
    pub(crate) async fn new(flags: &[&str]) -> Self {
        static SHARED: OnceCell<Sandbox> = OnceCell::const_new();
        let start = || async {
            Sandbox::builder(RAYWARD).node(Node::Process).crds(CRDS).start().await.unwrap()
        };
        let mut site = Self { rig: Rig::on(SHARED.get_or_init(start).await).await, operator: None };
        site.set_secret(PASSWORD).await;
        let password = json!({"secretKeyRef": {"name": "redis", "key": "password"}});
        let container = json!({
            "name": "redis", "image": "redis", "args": ["--save", "", "--protected-mode", "no", "--requirepass", "$(PASSWORD)", "--user", "test", "on", "nopass", "~*", "+@all"],
            "env": [{"name": "PASSWORD", "valueFrom": password}],
            "readinessProbe": {"tcpSocket": {"port": 6379}, "periodSeconds": 1},
        });
        let metadata = json!({"name": "redis", "labels": {"app": "redis"}});
        let service = json!({"selector": {"app": "redis"}, "ports": [{"port": 6379}]});
        let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"containers": [container]}});
        let service =
            json!({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": service});
        site.apply(&json!({"apiVersion": "v1", "kind": "List", "items": [pod, service]}))
            .await
            .unwrap();
        site.kubectl(&["wait", "--for=condition=Ready", "pod/redis", "--timeout=2m"])
            .await
            .unwrap();
        site.start_operator(flags).await;
        site
    }

    /// Replaces the operator, with SIGKILL.
    pub(crate) async fn start_operator(&mut self, flags: &[&str]) {
        self.kill_operator().await;
        let path = self.sandbox.log_folder().join(format!("operator-{}.log", self.namespace));
        let log = std::fs::File::options().create(true).append(true).open(path).unwrap();
        let mut command = self.sandbox.on_node(RAYWARD).unwrap();
        command.args([
            "run",
            "--watch-namespace",
            &self.namespace,
            "--operator-namespace",
            &self.namespace,
        ]);
        command.args([
            "--metrics-addr=0",
            "--health-probe-bind-address=0",
            "--enable-leader-election=false",
            "--zap-log-level=debug",
        ]);
        self.operator =
            Some(command.args(flags).stderr(log.try_clone().unwrap()).stdout(log).spawn().unwrap());
    }

    pub(crate) async fn kill_operator(&mut self) {
        if let Some(mut operator) = self.operator.take() {
            operator.kill().await.unwrap();
        }
    }

    pub(crate) async fn set_secret(&self, password: &str) {
        let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "redis"}, "stringData": {"password": password}});
        self.apply(&secret).await.unwrap();
    }

    /// A fault-tolerant cluster on the namespace's Redis.
    pub(crate) fn cluster(name: &str) -> Value {
        let password = json!({"valueFrom": {"secretKeyRef": {"name": "redis", "key": "password"}}});
        let plain = json!({
            "metadata": {"name": name, "annotations": {keys::OVERWRITE_CONTAINER_CMD: "true"}},
            "spec": {
                "headGroupSpec": {"template": template(sleeper())},
                "gcsFaultToleranceOptions": {"redisAddress": "redis:6379", "redisPassword": password},
            },
        });
        merged(cluster(groups([])), plain)
    }

    /// Creates such a cluster, with a merge patch, and gives its storage namespace.
    pub(crate) async fn add(&self, name: &str, patch: Value) -> String {
        self.apply(&merged(Self::cluster(name), patch)).await.unwrap();
        let stored = self.api::<RayCluster>().get(name).await.unwrap();
        let uid = stored.uid().unwrap();
        stored
            .spec
            .gcs_fault_tolerance_options
            .and_then(|it| it.external_storage_namespace)
            .unwrap_or(uid)
    }

    /// The same, but waits until it runs, and writes keys for it.
    pub(crate) async fn run(&self, name: &str, patch: Value) -> String {
        let storage_namespace = self.add(name, patch).await;
        self.await_condition(name, "Ready").await;
        self.redis(&["HSET", &format!("RAY{storage_namespace}@KV"), "written-by", name]).await;
        storage_namespace
    }

    pub(crate) async fn await_condition(&self, name: &str, condition: &str) {
        self.kubectl(&[
            "wait",
            &format!("--for=condition={condition}"),
            "raycluster",
            name,
            "--timeout=2m",
        ])
        .await
        .unwrap();
    }

    /// Waits for a reason of the condition `RedisCleanup`.
    pub(crate) async fn await_cleanup_reason(&self, name: &str, reason: &str) {
        let path = format!(
            r#"--for=jsonpath={{.status.conditions[?(@.type=="RedisCleanup")].reason}}={reason}"#
        );
        self.kubectl(&["wait", &path, "raycluster", name, "--timeout=2m"]).await.unwrap();
    }

    /// Changes what Redis lets the clusters' own user do.
    pub(crate) async fn set_rights(&self, rules: &[&str]) {
        assert_eq!(self.redis(&[&["ACL", "SETUSER", "default"], rules].concat()).await, "OK");
    }

    /// Has a cluster of another namespace use this one's Redis.
    pub(crate) fn redis_from_outside(&self) -> Value {
        super::options(json!({"redisAddress": format!("redis.{}:6379", self.namespace)}))
    }

    pub(crate) async fn delete(&self, name: &str) {
        self.kubectl(&["delete", "raycluster", name]).await.unwrap();
    }

    pub(crate) async fn redis(&self, command: &[&str]) -> String {
        self.redis_in("redis", command).await
    }

    pub(crate) async fn redis_in(&self, pod: &str, command: &[&str]) -> String {
        let argv = ["redis-cli", "--user", "test", "--pass", "any", "--no-auth-warning", "--raw"]
            .iter()
            .chain(command);
        let output = self
            .sandbox
            .exec(&self.namespace, pod, None, argv)
            .await
            .unwrap()
            .output()
            .await
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    pub(crate) async fn has_keys(&self, storage_namespace: &str) -> bool {
        self.redis(&["EXISTS", &format!("RAY{storage_namespace}@KV")]).await == "1"
    }

    pub(crate) async fn await_markers(&self, count: usize) {
        let has_them = async || {
            (self.redis(&["HLEN", "RAYWARD:markers"]).await == count.to_string()).then_some(())
        };
        eventually("the markers", has_them).await;
    }

    /// The ledger as it is stored.
    pub(crate) async fn records(&self) -> String {
        let template = "go-template={{range .items}}{{.data.debt | base64decode}}{{end}}";
        self.kubectl(&["get", "secrets", "-l", "rayward.dev/redis-debt", "-o", template])
            .await
            .unwrap()
    }

    /// Runs `rayward debts`, and gives its exit code and all that it printed.
    pub(crate) async fn debts_tool(&self, args: &[&str]) -> (i32, String) {
        let mut command = Command::new(RAYWARD);
        command
            .args(["debts", "-n", &self.namespace])
            .args(args)
            .env("KUBECONFIG", self.sandbox.kubeconfig());
        let output = command.stdin(std::process::Stdio::null()).output().await.unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(!printed.contains("hunter2"), "{printed}");
        (output.status.code().unwrap(), printed)
    }

    /// Waits until the ledger holds just these, each as `cluster standing`, and gives their notes.
    pub(crate) async fn await_debts(&self, expected: &[&str]) -> String {
        let probe = async || {
            let listed: Value =
                serde_json::from_str(&self.debts_tool(&["-o", "json"]).await.1).unwrap();
            let debts = listed["debts"].as_array().unwrap();
            let line = |debt: &Value| {
                format!("{} {}", debt["cluster"]["name"], debt["standing"]).replace('"', "")
            };
            debts
                .iter()
                .map(line)
                .eq(expected.iter().copied())
                .then(|| debts.iter().filter_map(|it| it["note"].as_str()).collect())
        };
        eventually(&format!("the debts {expected:?}"), probe).await
    }

    /// Waits until nothing is owed, and checks that Redis is empty and no password was shown.
    pub(crate) async fn assert_cleaned(&self) {
        self.await_debts(&[]).await;
        assert_eq!(self.redis(&["KEYS", "*"]).await, "");
        let events = self.kubectl(&["get", "events", "-o", "json"]).await.unwrap();
        assert!(!(events + &self.operator_log()).contains("hunter2"));
    }
}

/// A head's container that runs no Ray.
pub(crate) fn sleeper() -> Value {
    let probe = json!({"exec": {"command": ["true"]}, "periodSeconds": 600});
    json!({
        "image": "rayproject/ray:2.61.0", "command": ["bash", "-c", "trap exit TERM; sleep 3600 & wait"],
        "readinessProbe": probe, "livenessProbe": probe,
    })
}
