//! A namespace, a Redis, a proxy and an operator for one run.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use kube::ResourceExt;
use kube::api::{DeleteParams, Patch, PatchParams, PostParams};
use serde_json::{Value, json};

use crate::proxy::{Call, Proxy};
use crate::rig::{RAYWARD, Rig, eventually};
use crate::specs::{object, setting};
use crate::teardown::redis::Redis;

pub(super) const SUBJECT: &str = "demo";
/// A fault-tolerant cluster that nothing is done to.
pub(super) const BYSTANDER: &str = "bystander";
/// A cluster whose spec is invalid.
pub(super) const BROKEN: &str = "broken";
/// Another controller's, which every object is created with.
const FOREIGN_FINALIZER: &str = "example.com/hold";
pub(super) const KUBERAYS_FINALIZER: &str = "ray.io/gcs-ft-redis-cleanup-finalizer";

pub(super) struct FaultFixture {
    pub(super) rig: Rig<'static>,
    pub(super) proxy: Arc<Proxy>,
    pub(super) redis: Arc<Redis>,
    flags: Vec<&'static str>,
    has_lost_a_finalizer: AtomicBool,
}

impl FaultFixture {
    pub(super) async fn set(flags: Vec<&'static str>) -> Self {
        let rig = Rig::idle().await;
        let redis = Arc::new(Redis::start(rig.sandbox).await);
        let proxy = Proxy::on_node(&rig, redis.clone()).await;
        let mut stage = Self { rig, proxy, redis, flags, has_lost_a_finalizer: false.into() };
        stage.start_operator();
        stage
    }

    pub(super) fn start_operator(&mut self) {
        let program = setting("FAULTS_OPERATOR").unwrap_or_else(|| PathBuf::from(RAYWARD));
        let command = self.rig.sandbox.on_node(program).unwrap();
        self.rig.launch(command, |operator| self.proxy.admit(operator.args(&self.flags)));
    }

    /// With SIGKILL. What the server has received, it finishes before the next one starts.
    pub(super) async fn restart_operator(&mut self) {
        self.rig.operator().kill().await.unwrap();
        let is_drained = async || (self.proxy.count(Call::is_under_way) == 0).then_some(());
        eventually("the last requests", is_drained).await;
        self.start_operator();
    }

    /// The subject, if it is a cluster, also has a finalizer for the operator to take off.
    pub(super) async fn create(&self, kind: &str, name: &str, spec: &Value) {
        let mut object = object(kind, name, spec);
        if (kind, name) == ("RayCluster", SUBJECT) {
            object.finalizers_mut().push(KUBERAYS_FINALIZER.to_owned());
        }
        object.finalizers_mut().push(FOREIGN_FINALIZER.to_owned());
        self.rig.api_of(kind).create(&PostParams::default(), &object).await.unwrap();
    }

    pub(super) async fn edit(&self, kind: &str, patch: &Value) {
        let api = self.rig.api_of(kind);
        api.patch(SUBJECT, &PatchParams::default(), &Patch::Merge(patch)).await.unwrap();
    }

    /// Plays the other controller too, which lets go of the object first.
    pub(super) async fn delete(&self, kind: &str, name: &str) {
        let api = self.rig.api_of(kind);
        let let_go = async || {
            let Some(mut object) = api.get_opt(name).await.unwrap() else { return Some(false) };
            if object.finalizers_mut().extract_if(.., |it| it == FOREIGN_FINALIZER).count() == 0 {
                self.has_lost_a_finalizer.store(true, Ordering::SeqCst);
            }
            let metadata = json!({"resourceVersion": object.resource_version(), "finalizers": object.finalizers()});
            let patch = Patch::Merge(json!({"metadata": metadata}));
            api.patch(name, &PatchParams::default(), &patch).await.ok().map(|_| true)
        };
        if eventually("the finalizer to come off", let_go).await {
            api.delete(name, &DeleteParams::background()).await.unwrap();
        }
    }

    pub(super) fn has_lost_a_finalizer(&self) -> bool {
        self.has_lost_a_finalizer.load(Ordering::SeqCst)
    }
}

impl Drop for FaultFixture {
    fn drop(&mut self) {
        self.proxy.close();
    }
}
