//! An example's RayService on the process node, and a client that must never be let down.

use std::collections::BTreeMap;
use std::time::Duration;

use kube::ResourceExt;
use kube::api::ListParams;
use rayward_api::service::RayServiceStatus;
use rayward_api::{RayCluster, RayService};
use rayward_sandbox::{Forward, Node, Sandbox, Target};
use serde_json::{Value, json};
use tokio::sync::MutexGuard;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep};

use super::client::{self, Answer, Client};
use crate::rig::{CRDS, RAYWARD, Rig, merged, turn_for_real_ray};

pub(super) const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");
/// One wait may cover the start of a whole cluster, on a busy machine.
const PATIENCE: Duration = Duration::from_mins(5);

pub(super) async fn sandbox() -> (MutexGuard<'static, ()>, Sandbox) {
    let turn = turn_for_real_ray().await;
    (turn, Sandbox::builder(RAYWARD).node(Node::Process).crds(CRDS).start().await.unwrap())
}

pub(super) struct ServeFixture<'a> {
    pub(super) rig: Rig<'a>,
    /// The RayService as its user has it on file.
    pub(super) manifest: Value,
    client: Client,
    forward: Option<Forward>,
    /// How many answers have been reported.
    reported: usize,
    began: Instant,
}

impl<'a> ServeFixture<'a> {
    /// Applies the example's ConfigMap, but not yet its RayService.
    pub(super) async fn new(sandbox: &'a Sandbox, example: &str) -> Self {
        let rig = Rig::on(sandbox).await;
        let text = std::fs::read_to_string(format!("{EXAMPLES}/{example}")).unwrap();
        let [application, manifest]: [Value; 2] =
            serde_saphyr::from_multiple(&text).unwrap().try_into().unwrap();
        rig.apply(&application).await.unwrap();
        Self {
            rig,
            manifest: merged(manifest, json!({"spec": {"rayClusterDeletionDelaySeconds": 10}})),
            client: Client::default(),
            forward: None,
            reported: 0,
            began: Instant::now(),
        }
    }

    /// Merges a patch into the spec on file, and applies the file.
    pub(super) async fn apply(&mut self, patch: Value) {
        self.manifest["spec"] = merged(self.manifest["spec"].take(), patch);
        self.rig.apply(&self.manifest).await.unwrap();
    }

    /// Gives every Ray container this `RELEASE` and image tag, and applies the file.
    pub(super) async fn release(&mut self, release: &str, tag: &str) {
        let config = &mut self.manifest["spec"]["rayClusterConfig"];
        for group in ["/headGroupSpec", "/workerGroupSpecs/0"] {
            if let Some(ray) = config.pointer_mut(&format!("{group}/template/spec/containers/0")) {
                ray["image"] = format!("rayproject/ray:{tag}").into();
                ray["env"][0] = json!({"name": "RELEASE", "value": release});
            }
        }
        self.apply(json!({})).await;
    }

    /// Waits for a first answer. From then on, no request may fail.
    pub(super) async fn start_client(&mut self, target: &Target) {
        self.status_where("Running", |status| status.service_status.is_some()).await;
        let address =
            self.forward.insert(self.rig.sandbox.forward(target, None).unwrap()).address();
        let probe = async || spawn_blocking(move || client::request(address)).await.unwrap().ok();
        self.until("a first answer", probe).await;
        self.client.start(address);
    }

    /// Polls until the probe finds something, and fails as soon as a request does.
    pub(super) async fn until<T>(&self, what: &str, probe: impl AsyncFn() -> Option<T>) -> T {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let found = probe().await;
            let fault = match self.client.read(|record| record.failures.first().cloned()) {
                Some(failure) => format!("a request failed ({failure})"),
                None if let Some(found) = found => return found,
                None if Instant::now() > deadline => "time ran out".into(),
                None => {
                    sleep(Duration::from_millis(200)).await;
                    continue;
                }
            };
            let status = serde_json::to_string(&self.service().await.status).unwrap();
            let pods = self.rig.kubectl(&["get", "pods,endpointslices"]).await.unwrap();
            panic!("{fault} while waiting for {what}\n{status}\n{pods}");
        }
    }

    /// Waits for a status that is about the current spec and passes the test.
    pub(super) async fn status_where(
        &self,
        what: &str,
        test: impl Fn(&RayServiceStatus) -> bool,
    ) -> RayServiceStatus {
        let probe = async || {
            let RayService { metadata, status, .. } = self.service().await;
            status.filter(|it| it.observed_generation == metadata.generation && test(it))
        };
        self.until(what, probe).await
    }

    /// The next `count` answers.
    pub(super) async fn sample(&self, count: usize) -> Vec<Answer> {
        let start = self.client.read(|record| record.answers.len());
        let probe = async || {
            self.client.read(|record| record.answers.get(start..start + count).map(<[_]>::to_vec))
        };
        self.until("answers", probe).await
    }

    /// Waits until all of a run of answers pass the test.
    pub(super) async fn serves(&self, what: &str, test: impl Fn(&Answer) -> bool) {
        self.until(what, async || self.sample(20).await.iter().all(&test).then_some(())).await;
    }

    /// Waits until no upgrade is under way and only the active cluster is left, and gives that.
    pub(super) async fn settled(&self) -> RayCluster {
        let no_pending =
            |it: &RayServiceStatus| it.pending_service_status.ray_cluster_name.is_none();
        let active =
            self.status_where("the end of the upgrade", no_pending).await.active_service_status;
        let probe = async || {
            let clusters = self.rig.api::<RayCluster>().list(&ListParams::default()).await.unwrap();
            let [only] = clusters.items.try_into().ok()?;
            let others = format!("ray.io/cluster,ray.io/cluster!={}", only.name_any());
            self.rig.pods(&others).await.is_empty().then_some(only)
        };
        let only: RayCluster = self.until("the other clusters to go", probe).await;
        assert_eq!(only.metadata.name, active.ray_cluster_name);
        assert_eq!(self.cluster_counts().last(), Some(&1));
        only
    }

    pub(super) async fn kill_operator(&mut self) {
        self.rig.operator().kill().await.unwrap();
    }

    /// Prints what became of the requests since the last report, and gives the releases that answered them.
    pub(super) fn report(&mut self, what: &str) -> Vec<String> {
        let mut releases = BTreeMap::<String, usize>::new();
        let (failures, slowest) = self.client.read(|record| {
            for answer in &record.answers[self.reported..] {
                *releases.entry(answer.release.clone()).or_default() += 1;
            }
            (record.failures.clone(), std::mem::take(&mut record.slowest))
        });
        let answered: usize = releases.values().sum();
        self.reported += answered;
        let most = self.cluster_counts().into_iter().max().unwrap();
        println!(
            "{:>4} s  {what}: {} sent, {} failed, by release {releases:?}, slowest {slowest:.1?}; at most {most} clusters so far",
            self.began.elapsed().as_secs(),
            answered + failures.len(),
            failures.len(),
        );
        assert_eq!(failures, [""; 0]);
        assert!(most <= 3, "there were {most} clusters at once");
        releases.into_keys().collect()
    }

    /// The entries of the API server's audit log whose path has this part, and that succeeded.
    pub(super) fn accepted_writes(&self, part: &str) -> Vec<Value> {
        let log = std::fs::read_to_string(self.rig.sandbox.audit_log()).unwrap();
        let lines = log.lines().filter(|line| line.contains(part));
        let entries = lines.filter_map(|line| serde_json::from_str::<Value>(line).ok());
        entries
            .filter(|it| matches!(it["responseStatus"]["code"].as_u64(), Some(200..300)))
            .collect()
    }

    /// How many clusters there were after each write to one. A poll could miss a peak.
    fn cluster_counts(&self) -> Vec<i32> {
        let count = |count: &mut i32, write: &Value| {
            *count += i32::from(write["verb"] == "create") - i32::from(write["verb"] == "delete");
            Some(*count)
        };
        self.accepted_writes("/rayclusters").iter().scan(0, count).collect()
    }

    async fn service(&self) -> RayService {
        self.rig.api().get(self.manifest["metadata"]["name"].as_str().unwrap()).await.unwrap()
    }
}
