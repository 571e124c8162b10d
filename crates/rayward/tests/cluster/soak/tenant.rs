//! A namespace with an installation of its own, and what must hold in it.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use kube::api::{DeleteParams, ListParams, PostParams};
use rayward_sandbox::Sandbox;
use serde_json::Value;
use tokio::time::{Instant, sleep};

use crate::proxy::Proxy;
use crate::rig::{Rig, eventually};
use crate::specs::{RAY_KINDS, cluster_spec, is_settled, key, object, title};
use crate::teardown::redis::Redis;

/// The cluster that jobs share.
pub(super) const SHARED: &str = "shared";
const PATIENCE: Duration = Duration::from_mins(3);

pub(super) struct Tenant<'a> {
    pub(super) rig: Rig<'a>,
    pub(super) proxy: Arc<Proxy>,
    pub(super) redis: Arc<Redis>,
    pub(super) rng: Rng,
    /// How often each kind of step was taken.
    pub(super) tally: BTreeMap<&'static str, u32>,
    program: &'a Path,
}

impl<'a> Tenant<'a> {
    pub(super) async fn new(
        sandbox: &'a Sandbox,
        program: &'a Path,
        redis: &Arc<Redis>,
        rng: Rng,
    ) -> Self {
        let rig = Rig::on(sandbox).await;
        let shared = object("RayCluster", SHARED, &cluster_spec(0, None));
        rig.api_of("RayCluster").create(&PostParams::default(), &shared).await.unwrap();
        let proxy = Proxy::on_node(&rig, redis.clone()).await;
        let mut tenant =
            Self { rig, proxy, redis: redis.clone(), rng, tally: BTreeMap::new(), program };
        tenant.start_operator();
        let runs = async || tenant.rig.pods("").await.pop();
        eventually("the operator's first pod", runs).await;
        tenant
    }

    fn start_operator(&mut self) {
        let command = self.rig.sandbox.on_node(self.program).unwrap();
        self.rig.launch(command, |operator| self.proxy.admit(operator));
    }

    /// With SIGKILL. Another starts at once.
    pub(super) async fn kill_operator(&mut self) {
        self.rig.operator().kill().await.unwrap();
        self.start_operator();
        *self.tally.entry("kills").or_default() += 1;
    }

    pub(super) fn operator_id(&mut self) -> u32 {
        self.rig.operator_id_on_node()
    }

    /// Waits for everything to come to rest, and says what did not, and which keys in use are gone.
    pub(super) async fn check(&self) -> Vec<String> {
        let mut problems = self.wait_out("stuck", |it, all| !is_settled(it, all)).await;
        let mut erased = self.proxy.storage_namespaces();
        erased.retain(|it| !self.redis.has(&key(it)));
        // Read last, so that a cluster which is there now was there when its keys were not.
        let all = self.rig.everything().await;
        let lost = all.iter().filter(|it| erased.contains(it["metadata"]["uid"].as_str().unwrap()));
        problems.extend(lost.map(|it| format!("lost its keys: {}", title(it))));
        problems
    }

    /// Deletes everything, and says what stays.
    pub(super) async fn leave(&self) -> Vec<String> {
        let delete_all = async |kind| {
            let (how, which) = (DeleteParams::background(), ListParams::default());
            self.rig.api_of(kind).delete_collection(&how, &which).await.unwrap();
        };
        for kind in ["RayCronJob", "RayService", "RayJob"] {
            delete_all(kind).await;
        }
        let is_job_debt = |it: &Value, _: &[Value]| {
            it["metadata"]["labels"].get("rayward.dev/job-debt").is_some()
        };
        let mut problems = self.wait_out("leaked", is_job_debt).await;
        let states = self.proxy.ray.cluster(SHARED, |it| it.jobs.states.clone());
        let running = states.iter().filter(|(_, state)| **state == "RUNNING");
        problems.extend(running.map(|(id, _)| format!("leaked: the job {id} in Ray")));

        delete_all(RAY_KINDS[0]).await;
        let is_ours = |it: &Value, _: &[Value]| !title(it).ends_with("installation");
        problems.extend(self.wait_out("leaked", is_ours).await);
        if self.rig.operator_log().contains("panicked") {
            problems.push(format!("the operator of {} panicked", self.rig.namespace));
        }
        problems
    }

    /// Waits until no object is amiss, and otherwise describes those that are.
    async fn wait_out(
        &self,
        fault: &str,
        is_amiss: impl Fn(&Value, &[Value]) -> bool,
    ) -> Vec<String> {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let all = self.rig.everything().await;
            let describe = |it: &Value| {
                format!("{fault}: {} in {}: {}", title(it), self.rig.namespace, it["status"])
            };
            let amiss: Vec<_> = all.iter().filter(|it| is_amiss(it, &all)).map(describe).collect();
            if amiss.is_empty() || Instant::now() > deadline {
                return amiss;
            }
            sleep(Duration::from_secs(1)).await;
        }
    }

    pub(super) fn keep_log(&self, folder: &Path) {
        let path = folder.join(format!("{}.log", self.rig.namespace));
        std::fs::write(path, self.rig.operator_log()).unwrap();
    }
}

impl fmt::Display for Tenant<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let requests = &self.proxy.requests;
        let stores = self.proxy.storage_namespaces().len();
        write!(f, "{:?}; {stores} clusters with keys in Redis; {requests:?} requests", self.tally)
    }
}
