//! Today's build takes over what a release stored: no pod is replaced, no job runs again, and every
//! debt is honoured. `freeze.rs` shows what was going on when each snapshot was taken.

mod fixture;
mod freeze;
mod snapshot;

use rayward_api::keys;
use rayward_sandbox::Simulate;
use serde_json::json;

use self::fixture::{Scenario, UpgradeFixture};
use crate::rig::{RAYWARD, eventually};
use crate::specs::key;

const RELEASE: &str = "0.1.0";
/// The running jobs. Each one's ID in Ray is its name, and `guest` is on the cluster `shared`.
const JOBS: [(&str, &str); 5] = [
    ("guest", "HTTPMode"),
    ("http", "HTTPMode"),
    ("interactive", "InteractiveMode"),
    ("k8s", "K8sJobMode"),
    ("sidecar", "SidecarMode"),
];

impl UpgradeFixture {
    async fn restored(scenario: Scenario) -> Self {
        let fixture = Self::new(scenario).await;
        snapshot::restore(RELEASE, &fixture, &fixture.redis).await;
        fixture
    }

    /// Starts today's operator, has it reconcile everything of these kinds twice, and checks that it
    /// made nothing anew.
    async fn take_over(&mut self, kinds: &str) {
        let uids = self.read("pods", ".items[*].metadata.uid").await;
        self.start_operator(RAYWARD);
        self.reconcile_all(kinds).await;
        self.reconcile_all(kinds).await;
        assert_eq!(self.read("pods", ".items[*].metadata.uid").await, uids);
        self.assert_nothing_was_made_anew();
        assert_eq!(self.count_writes("delete pods"), 0);
    }

    fn assert_nothing_was_made_anew(&self) {
        let kinds = ["pods", "services", "jobs", "rayclusters", "rayjobs", "secrets"];
        let created = kinds.map(|kind| self.count_writes(&format!("create {kind}")));
        assert_eq!(created, [0; 6], "{:?}", self.writes());
    }

    /// The storage namespace of a cluster, by the marker that the release wrote.
    fn storage_namespace_of(&self, cluster: &str) -> String {
        let markers = self.redis.hashes().remove("RAYWARD:markers").unwrap();
        let name = format!(r#""name":"{cluster}""#);
        let (field, _) = markers.into_iter().find(|(_, value)| value.contains(&name)).unwrap();
        serde_json::from_str::<Vec<String>>(&field).unwrap().remove(2)
    }
}

#[tokio::test]
async fn clusters_keep_their_pods_a_rolling_update_goes_on_and_debts_are_honoured() {
    let mut fixture = UpgradeFixture::restored(Scenario::Clusters).await;
    let [steady, deleted, kept] =
        ["steady", "deleted", "kept"].map(|name| key(&fixture.storage_namespace_of(name)));
    fixture.take_over("rayclusters").await;
    fixture
        .owes(&[
            "pinned pending",
            "pinned-deleted retained",
            "pinned-held retained",
            "steady pending",
        ])
        .await;
    let staying = [steady.clone(), kept, key("pinned"), key("pinned-deleted"), key("pinned-held")];
    assert!(staying.iter().all(|key| fixture.redis.has(key)) && !fixture.redis.has(&deleted));

    // One of the three workers had been replaced, and was not ready yet.
    let workers = format!("{}=rolling,{}=worker", keys::CLUSTER, keys::NODE_TYPE);
    let progress = r#".status.conditions[?(@.type=="WorkersUpToDate")].status"#;
    eventually("the rolling update to end", async || {
        let ready = [
            "annotate",
            "--overwrite",
            "pods",
            "-l",
            &workers,
            "sandbox.rayward.dev/simulate=ready",
        ];
        drop(fixture.kubectl(&ready).await); // A worker may go meanwhile.
        (fixture.read("raycluster/rolling", progress).await == "True").then_some(())
    })
    .await;
    assert_eq!(["create pods", "evict pods"].map(|write| fixture.count_writes(write)), [2, 2]);

    fixture.kubectl(&["delete", "raycluster/steady"]).await.unwrap();
    eventually("the keys to go", async || (!fixture.redis.has(&steady)).then_some(())).await;
}

#[tokio::test]
async fn jobs_run_to_their_end_once_and_a_cluster_that_lost_its_sidecar_gets_no_head() {
    let mut fixture = UpgradeFixture::restored(Scenario::Jobs).await;
    let ray_says = async |fixture: &UpgradeFixture, state| {
        for (name, _) in JOBS {
            let cluster = fixture.cluster_of(name).await;
            fixture.proxy.ray.cluster(&cluster, |ray| ray.jobs.set(name, state));
        }
    };
    ray_says(&fixture, "RUNNING").await;
    fixture.proxy.ray.cluster("shared", |ray| ray.jobs.set("deleted", "RUNNING"));
    fixture.take_over("rayclusters,rayjobs,raycronjobs").await;
    fixture.owes(&["guest pending"]).await;
    let states = fixture.proxy.ray.cluster("shared", |ray| ray.jobs.states.clone());
    assert_eq!((states["deleted"], states["guest"]), ("STOPPED", "RUNNING"));

    ray_says(&fixture, "SUCCEEDED").await;
    let sidecar = format!("{}={}", keys::CLUSTER, fixture.cluster_of("sidecar").await);
    fixture.becomes("rayjob/sidecar", ".status.jobStatus", "SUCCEEDED").await;
    for submitter in ["job-name=k8s", &sidecar] {
        fixture.simulate(&fixture.pods(submitter).await[0], &Simulate::Exited(0)).await;
    }
    for (name, _) in JOBS {
        fixture.becomes(&format!("rayjob/{name}"), ".status.jobDeploymentStatus", "Complete").await;
    }
    fixture.owes(&[]).await;
    assert_eq!(fixture.proxy.ray.jobs_started(), 0);
    fixture.assert_nothing_was_made_anew();
}

#[tokio::test]
async fn a_services_upgrade_is_finished_with_the_same_two_clusters() {
    let mut fixture = UpgradeFixture::restored(Scenario::Service).await;
    let old = fixture.read("rayservice/shop", ".status.activeServiceStatus.rayClusterName").await;
    let new = fixture.read("rayservice/shop", ".status.pendingServiceStatus.rayClusterName").await;
    let running = json!({"applications": [{"name": "till", "import_path": "v1:app"}]});
    fixture.proxy.ray.cluster(&old, |ray| ray.serve.config = running.clone());
    fixture.proxy.ray.cluster(&new, |ray| ray.hangs = true);
    let [old_key, new_key] = [&old, &new].map(|name| key(&fixture.storage_namespace_of(name)));
    fixture.take_over("rayclusters,rayservices").await;
    let selected = r".spec.selector.ray\.io/cluster";
    assert_eq!(fixture.read("service/shop-serve-svc", selected).await, old);

    fixture.proxy.ray.cluster(&new, |ray| ray.hangs = false);
    fixture.becomes("service/shop-serve-svc", selected, &new).await;
    fixture.owes(&[&format!("{new} pending")]).await;
    assert!(fixture.redis.has(&new_key) && !fixture.redis.has(&old_key));
    assert_eq!(fixture.proxy.ray.cluster(&old, |ray| ray.serve.config.clone()), running);
    fixture.assert_nothing_was_made_anew();
}

#[tokio::test]
async fn a_deletion_that_waited_for_a_failing_cleanup_ends_with_the_keys_erased() {
    let mut fixture = UpgradeFixture::restored(Scenario::Finalizer).await;
    assert_eq!(fixture.redis.count_keys(), 2, "the cluster's key, and the markers");
    fixture.start_operator(RAYWARD);
    fixture.becomes("rayclusters", ".items[*].metadata.name", "").await;
    assert_eq!(fixture.redis.count_keys(), 0);
    fixture.owes(&[]).await;
}
