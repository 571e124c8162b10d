//! A namespace and an operator for one test, on a real API server that the tests share.

use std::path::PathBuf;
use std::process::Stdio;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use k8s_openapi::api::core::v1::{Namespace, Pod, ServiceAccount};
use k8s_openapi::api::events::v1::Event;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::api::{ListParams, Patch, PatchParams, PostParams};
use kube::core::NamespaceResourceScope;
use kube::{Api, Client, Resource, ResourceExt};
use rayward_api::{RayCluster, RayClusterStatus, keys};
use rayward_sandbox::{Sandbox, Simulate, simulate};
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, Command};
use tokio::sync::OnceCell;
use tokio::time::{Instant, sleep};

pub(crate) const RAYWARD: &str = env!("CARGO_BIN_EXE_rayward");
pub(crate) const CRDS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../deploy/crds");
/// Generous, because it only bounds a failure. No test measures speed.
const PATIENCE: Duration = Duration::from_mins(2);
/// This is longer than any `--timeout` that a test gives to kubectl.
const KUBECTL_PATIENCE: Duration = Duration::from_mins(6);

pub(crate) struct Rig<'a> {
    pub(crate) sandbox: &'a Sandbox,
    pub(crate) client: Client,
    pub(crate) namespace: String,
    operator: Option<Child>,
}

impl Rig<'static> {
    /// A fresh namespace on the simulated node, with no operator yet.
    pub(crate) async fn idle() -> Self {
        Self::on(simulated_node().await).await
    }

    /// The same, with an operator that serves the namespace.
    pub(crate) async fn new() -> Self {
        let mut rig = Self::idle().await;
        rig.start_operator();
        rig
    }

    /// The same, with the cluster `demo` up and running.
    pub(crate) async fn running(patch: Value) -> Self {
        let rig = Self::new().await;
        rig.create(patch).await;
        rig.reaches("Running").await;
        rig
    }
}

impl<'a> Rig<'a> {
    pub(crate) async fn on(sandbox: &'a Sandbox) -> Self {
        static SERIAL: AtomicU32 = AtomicU32::new(0);
        Self::named(sandbox, format!("test-{}", SERIAL.fetch_add(1, Ordering::Relaxed))).await
    }

    pub(crate) async fn named(sandbox: &'a Sandbox, namespace: String) -> Self {
        let rig = Self { sandbox, client: sandbox.client().unwrap(), namespace, operator: None };
        let object = serde_json::from_value(json!({"metadata": {"name": rig.namespace}})).unwrap();
        let namespaces = Api::<Namespace>::all(rig.client.clone());
        namespaces.create(&PostParams::default(), &object).await.unwrap();
        eventually("the default ServiceAccount", async || {
            rig.api::<ServiceAccount>().get_opt("default").await.unwrap()
        })
        .await;
        rig
    }

    pub(crate) fn start_operator(&mut self) {
        self.start_operator_with(|_| {});
    }

    pub(crate) fn start_operator_with(&mut self, adjust: impl FnOnce(&mut Command)) {
        self.launch(Command::new(RAYWARD), adjust);
    }

    /// Starts the operator where it can reach the pods and Services of the process node.
    pub(crate) fn start_operator_on_node(&mut self, flags: &[&str]) {
        self.launch(self.sandbox.on_node(RAYWARD).unwrap(), |command| {
            command.arg("--use-kubernetes-proxy=false").args(flags);
        });
    }

    pub(crate) fn launch(&mut self, mut command: Command, adjust: impl FnOnce(&mut Command)) {
        let log = std::fs::File::options().create(true).append(true).open(self.log_path()).unwrap();
        command
            .args(["run", "--watch-namespace", &self.namespace])
            .env("KUBECONFIG", self.sandbox.kubeconfig());
        // Many operators share this host, and one that is killed must not hold up the next.
        command.args([
            "--metrics-addr=0",
            "--health-probe-bind-address=0",
            "--enable-leader-election=false",
            "--zap-log-level=debug",
        ]);
        command.args(["--operator-namespace", &self.namespace]);
        adjust(command.stderr(log.try_clone().unwrap()).stdout(log).kill_on_drop(true));
        self.operator = Some(command.spawn().unwrap());
    }

    /// Writes a kubeconfig that has only this user's rights.
    pub(crate) async fn kubeconfig_as(&self, user: &str) -> PathBuf {
        let config = self.kubectl(&["config", "view", "--flatten", "--minify", "-o", "json"]).await;
        let mut config: Value = serde_json::from_str(&config.unwrap()).unwrap();
        config["users"][0]["user"]["as"] = user.into();
        let path = self.sandbox.log_folder().join(format!("kubeconfig-{}", self.namespace));
        std::fs::write(&path, config.to_string()).unwrap();
        path
    }

    pub(crate) fn operator(&mut self) -> &mut Child {
        self.operator.as_mut().unwrap()
    }

    /// Lets it live on beside the next one that is started.
    pub(crate) fn take_operator(&mut self) -> Child {
        self.operator.take().unwrap()
    }

    /// The ID of an operator on the node, for which [`Self::operator`] only stands in.
    pub(crate) fn operator_id_on_node(&mut self) -> u32 {
        let id = self.operator().id().unwrap();
        let children = std::fs::read_to_string(format!("/proc/{id}/task/{id}/children")).unwrap();
        children.trim().parse().expect("the operator is running")
    }

    pub(crate) fn operator_log(&self) -> String {
        std::fs::read_to_string(self.log_path()).unwrap_or_default()
    }

    /// Waits until a line of the operator's log holds all of these.
    pub(crate) async fn logs(&self, parts: &[&str]) {
        let has_all = |line: &str| parts.iter().all(|part| line.contains(part));
        let probe = async || self.operator_log().lines().any(has_all).then_some(());
        eventually(&format!("a log line with {parts:?}"), probe).await;
    }

    /// Waits until the operator has seen this owner of a debt go, and decided not to pay yet.
    pub(crate) async fn declines_to_pay(&self, owner: &str) {
        self.logs(&["the debt is not due yet", &format!("/{owner} "), "fate=Gone"]).await;
    }

    /// Changes an annotation of every object of these kinds, and waits until the operator has
    /// reconciled each since. Whatever it would do about them has then been done.
    pub(crate) async fn reconcile_all(&self, kinds: &str) {
        let nudge = format!("nudge={}", jiff::Timestamp::now().as_nanosecond());
        let output = r#"jsonpath={.kind} {.metadata.name} {.metadata.resourceVersion}{"\n"}"#;
        let args = ["annotate", "--overwrite", "--all", kinds, &nudge, "-o", output];
        let nudged = self.kubectl(&args).await.unwrap();
        assert!(!nudged.is_empty(), "there are no {kinds}");
        for line in nudged.lines() {
            let [kind, name, version] = line.split(' ').collect::<Vec<_>>()[..] else {
                panic!("kubectl printed {line:?}");
            };
            let (object, version) = (
                format!("kind={kind:?} object={}/{name}}}: reconciled", self.namespace),
                version.parse::<u64>().unwrap(),
            );
            let is_it = |line: &str| {
                let seen = line.split_once(&object)?.1.split('"').nth(1)?;
                (seen.parse::<u64>().ok()? >= version).then_some(())
            };
            eventually(&object, async || self.operator_log().lines().find_map(is_it)).await;
        }
    }

    /// Checks that a reconcile of each object of these kinds writes nothing.
    pub(crate) async fn assert_at_rest(&self, kinds: &str) {
        self.reconcile_all(kinds).await;
        let writes = self.writes();
        self.reconcile_all(kinds).await;
        assert_eq!(self.writes(), writes);
    }

    /// Runs kubectl in the namespace, and gives its output or its complaint.
    pub(crate) async fn kubectl(&self, args: &[&str]) -> Result<String, String> {
        self.kubectl_with_input(args, "").await
    }

    pub(crate) async fn kubectl_with_input(
        &self,
        args: &[&str],
        input: &str,
    ) -> Result<String, String> {
        let mut command = self.sandbox.kubectl();
        command.args(["--namespace", &self.namespace, "--request-timeout=2m"]).args(args);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).await.unwrap();
        let output = tokio::time::timeout(KUBECTL_PATIENCE, child.wait_with_output())
            .await
            .expect("kubectl hangs")
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    }

    /// Runs one of Rayward's tools in the namespace, and gives its exit code and all that it printed.
    pub(crate) async fn tool(&self, args: &[&str]) -> (i32, String) {
        let mut command = Command::new(RAYWARD);
        command
            .args(args)
            .args(["-n", &self.namespace])
            .env("KUBECONFIG", self.sandbox.kubeconfig());
        let output = command.output().await.unwrap();
        (
            output.status.code().unwrap(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    }

    pub(crate) async fn apply(&self, object: &Value) -> Result<String, String> {
        self.kubectl_with_input(&["apply", "-f", "-"], &object.to_string()).await
    }

    /// Applies [`cluster`].
    pub(crate) async fn create(&self, patch: Value) {
        self.apply(&cluster(patch)).await.unwrap();
    }

    pub(crate) async fn edit(&self, patch: Value) {
        self.api::<RayCluster>()
            .patch("demo", &PatchParams::default(), &Patch::Merge(patch))
            .await
            .unwrap();
    }

    pub(crate) fn api<K: Resource<DynamicType = (), Scope = NamespaceResourceScope>>(
        &self,
    ) -> Api<K> {
        Api::namespaced(self.client.clone(), &self.namespace)
    }

    /// Waits for a status of `demo` that is about its current spec and passes the test.
    pub(crate) async fn status_where(
        &self,
        what: &str,
        test: impl Fn(&RayClusterStatus) -> bool,
    ) -> RayClusterStatus {
        let probe = async || {
            let cluster = self.api::<RayCluster>().get("demo").await.unwrap();
            cluster.status.filter(|status| {
                status.observed_generation == cluster.metadata.generation && test(status)
            })
        };
        eventually(what, probe).await
    }

    pub(crate) async fn reaches(&self, phase: &str) -> RayClusterStatus {
        self.status_where(phase, |status| status.phase.as_deref() == Some(phase)).await
    }

    pub(crate) async fn condition(&self, kind: &str, status: &str) -> Condition {
        let is_it = |condition: &&Condition| condition.type_ == kind && condition.status == status;
        let found =
            self.status_where(kind, |status| status.conditions.iter().any(|it| is_it(&it))).await;
        found.conditions.iter().find(is_it).unwrap().clone()
    }

    /// The names of the pods that match a label selector, in order.
    pub(crate) async fn pods(&self, selector: &str) -> Vec<String> {
        let pods =
            self.api::<Pod>().list_metadata(&ListParams::default().labels(selector)).await.unwrap();
        pods.iter().map(ResourceExt::name_any).collect()
    }

    pub(crate) async fn head(&self) -> String {
        eventually("a head pod", async || {
            self.pods(&format!("{}=head", keys::NODE_TYPE)).await.pop()
        })
        .await
    }

    pub(crate) async fn workers(&self) -> Vec<String> {
        self.pods(&format!("{}=worker", keys::NODE_TYPE)).await
    }

    pub(crate) async fn simulate(&self, pod: &str, state: &Simulate) {
        simulate::set(&self.api(), pod, state).await.unwrap();
    }

    /// Waits for an event, and gives the notes of all that have its reason.
    pub(crate) async fn events(&self, reason: &str) -> Vec<String> {
        let probe = async || {
            let params = ListParams::default().fields(&format!("reason={reason}"));
            let events = self.api::<Event>().list(&params).await.unwrap();
            Some(events.into_iter().filter_map(|event| event.note).collect::<Vec<_>>())
                .filter(|notes| !notes.is_empty())
        };
        eventually(reason, probe).await
    }

    /// Every write that an operator has tried in the namespace, such as `create pods`.
    pub(crate) fn writes(&self) -> Vec<String> {
        let log = std::fs::read_to_string(self.sandbox.audit_log()).unwrap();
        let lines = log.lines().filter(|line| line.contains("\"rayward/"));
        let entries = lines.filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let ours = entries.filter(|entry| entry["objectRef"]["namespace"] == self.namespace);
        ours.map(|entry| {
            let is_eviction = entry["objectRef"]["subresource"] == "eviction";
            let verb = if is_eviction { "evict" } else { entry["verb"].as_str().unwrap() };
            format!("{verb} {}", entry["objectRef"]["resource"].as_str().unwrap())
        })
        .collect()
    }

    pub(crate) fn count_writes(&self, what: &str) -> usize {
        self.writes().iter().filter(|write| *write == what).count()
    }

    /// Removes the namespace from under an object that a finalizer holds.
    pub(crate) async fn force_namespace_away(&self, held: &str) {
        let namespace = format!("namespace/{}", self.namespace);
        self.kubectl(&["delete", held, &namespace, "--wait=false"]).await.unwrap();
        let bare =
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": self.namespace}});
        let finalize = format!("/api/v1/namespaces/{}/finalize", self.namespace);
        self.kubectl_with_input(&["replace", "--raw", &finalize, "-f", "-"], &bare.to_string())
            .await
            .unwrap();
        eventually("writes to be refused", async || {
            let refusal = self.kubectl(&["annotate", "--overwrite", held, "a=b"]).await.err()?;
            refusal.contains("namespaces").then_some(())
        })
        .await;
    }

    pub(crate) fn log_path(&self) -> PathBuf {
        self.sandbox.log_folder().join(format!("operator-{}.log", self.namespace))
    }
}

impl Drop for Rig<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("the operator's log:\n{}", self.operator_log());
        }
    }
}

/// The sandbox with the simulated node that the tests share.
pub(crate) async fn simulated_node() -> &'static Sandbox {
    static SHARED: OnceCell<Sandbox> = OnceCell::const_new();
    let start = async || Sandbox::builder(RAYWARD).crds(CRDS).start().await.unwrap();
    SHARED.get_or_init(start).await
}

/// Waits until no other test that holds a turn runs Ray: on two cores, they would keep each other from
/// starting. `scripts/test.sh` runs these tests after the rest, and knows them by `real_ray` in their names.
pub(crate) async fn turn_for_real_ray() -> tokio::sync::MutexGuard<'static, ()> {
    static TURN: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());
    let test = std::thread::current();
    assert!(
        test.name().is_some_and(|name| name.contains("real_ray")),
        "{test:?} needs `real_ray` in its name"
    );
    TURN.lock().await
}

/// Polls until the probe finds something.
pub(crate) async fn eventually<T>(what: &str, probe: impl AsyncFn() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(found) = probe().await {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        sleep(Duration::from_millis(100)).await;
    }
}

/// The cluster `demo`, with two workers in the group `small`, after a JSON merge patch.
pub(crate) fn cluster(patch: Value) -> Value {
    let spec = json!({"headGroupSpec": {"template": template(json!({}))}, "workerGroupSpecs": [group(json!({}))]});
    merged(
        json!({"apiVersion": "ray.io/v1", "kind": "RayCluster", "metadata": {"name": "demo"}, "spec": spec}),
        patch,
    )
}

/// A patch that gives a cluster these worker groups, each a patch to `small`.
pub(crate) fn groups<const N: usize>(groups: [Value; N]) -> Value {
    json!({"spec": {"workerGroupSpecs": groups.map(group).as_slice()}})
}

/// A pod template with one container, to which the patch applies.
pub(crate) fn template(patch: Value) -> Value {
    json!({"spec": {"containers": [merged(json!({"name": "ray", "image": "rayproject/ray:2.56.0"}), patch)]}})
}

fn group(patch: Value) -> Value {
    merged(json!({"groupName": "small", "replicas": 2, "template": template(json!({}))}), patch)
}

#[expect(clippy::needless_pass_by_value, reason = "callers pass literals")]
pub(crate) fn merged(mut target: Value, patch: Value) -> Value {
    json_patch::merge(&mut target, &patch);
    target
}
