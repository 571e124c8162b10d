//! One row's world: an operator, a cluster in each state, a bystander, and their Redis.

use k8s_openapi::api::core::v1::{Namespace, Pod};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::{Patch, PatchParams};
use kube::{Api, ResourceExt};
use rayward_api::{RayCluster, RayClusterStatus, keys};
use rayward_sandbox::Sandbox;
use serde_json::{Value, json};
use tokio::sync::Semaphore;

use super::axes::{Action, Finalizers, Row, State};
use super::heads;
use super::installation::{Installation, apply};
use super::redis::Redis;
use super::trial::{PATIENCE, until};
use crate::rig::Rig;

pub(super) const CRD: &str = "rayclusters.ray.io";
pub(super) const FINALIZER: &str = "rayward.dev/cleanup";

pub(super) struct TeardownFixture<'a> {
    pub(super) row: Row,
    pub(super) operator: Installation<'a>,
    pub(super) subjects: Vec<Subject>,
    /// A cluster in another namespace, with the same operator and Redis.
    pub(super) bystander: Subject,
    pub(super) tenant: Rig<'a>,
    neighbour: Rig<'a>,
    steady: Redis,
    pub(super) flaky: Redis,
}

pub(super) struct Subject {
    pub(super) state: State,
    pub(super) uid: String,
    pub(super) had_finalizer: bool,
}

impl<'a> TeardownFixture<'a> {
    pub(super) async fn set(sandbox: &'a Sandbox, row: Row, states: &[State]) -> Self {
        // Starting is the costly part, and must not starve the rows that are under way.
        static STARTING: Semaphore = Semaphore::const_new(3);
        let _turn = STARTING.acquire().await.unwrap();
        let (mut home, tenant, neighbour) =
            tokio::join!(Rig::on(sandbox), Rig::on(sandbox), Rig::on(sandbox));
        if row.action == Action::OwnNamespace {
            home.namespace.clone_from(&tenant.namespace);
        }
        let served = [tenant.namespace.clone(), neighbour.namespace.clone()];
        // The namespace controller sleeps for half of this, and only a stuck head needs it all.
        let grace_seconds = if states.contains(&State::Stuck) { 120 } else { 30 };
        let operator = Installation { home, row, served, grace_seconds };
        let (steady, flaky, ()) =
            tokio::join!(Redis::start(sandbox), Redis::start(sandbox), operator.install());

        let redis = |state| if state == State::RedisDown { &flaky } else { &steady };
        let (subjects, mut bystanders) = tokio::join!(
            start(&tenant, row, states, redis),
            start(&neighbour, row, &[State::Healthy], redis)
        );
        let bystander = bystanders.remove(0);
        let stage = Self { row, operator, subjects, bystander, tenant, neighbour, steady, flaky };
        for subject in &stage.subjects {
            assert!(stage.operator.debt(&subject.uid).await.is_some(), "{row}: no debt is stored");
            stage.bring_about(subject.state).await;
        }
        stage
    }

    async fn bring_about(&self, state: State) {
        match state {
            State::Healthy | State::NeverStarted => {}
            State::Stuck => self.set_stuck_heads_finalizers(json!(["example.com/stuck"])).await,
            State::RedisDown => self.flaky.go_down(),
            State::Invalid => edit(&self.tenant, state, heads::invalid_patch(), "Invalid").await,
        }
    }

    pub(super) async fn set_stuck_heads_finalizers(&self, finalizers: Value) {
        let patch = Patch::Merge(json!({"metadata": {"finalizers": finalizers}}));
        let selector = format!("{}={}", keys::CLUSTER, State::Stuck.cluster_name());
        for pod in self.tenant.pods(&selector).await {
            self.tenant.api::<Pod>().patch(&pod, &PatchParams::default(), &patch).await.unwrap();
        }
    }

    /// Waits until the operator shows that it is at work, by answering an edit to the bystander.
    pub(super) async fn operator_answers(&self) {
        let patch = json!({"spec": {"headServiceAnnotations": {"example.com/poked": "true"}}});
        edit(&self.neighbour, State::Healthy, patch, "Running").await;
    }

    pub(super) fn redis(&self, subject: &Subject) -> &Redis {
        if subject.state == State::RedisDown { &self.flaky } else { &self.steady }
    }

    pub(super) fn has_keys(&self, subject: &Subject) -> bool {
        self.redis(subject).has(&heads::key(&subject.uid))
    }

    /// Does what the operator never may.
    pub(super) fn erase_keys(&self, subject: &Subject) {
        self.redis(subject).erase(&heads::key(&subject.uid));
    }

    /// Its keys are gone or, if it never had any, its debt is.
    pub(super) async fn is_clean(&self, subject: &Subject) -> bool {
        match subject.state {
            State::NeverStarted => self.operator.debt(&subject.uid).await.is_none(),
            _ => !self.has_keys(subject),
        }
    }

    pub(super) async fn is_gone(&self, subject: &Subject) -> bool {
        let found =
            self.tenant.api::<RayCluster>().get_metadata(&subject.state.cluster_name()).await;
        matches!(found, Err(kube::Error::Api(status)) if status.code == 404)
    }

    /// Every cluster is gone, and so is the namespace or CRD, if that is what was deleted.
    pub(super) async fn is_deletion_over(&self) -> bool {
        let client = self.tenant.client.clone();
        match self.row.action {
            Action::Namespace | Action::OwnNamespace => {
                let namespaces = Api::<Namespace>::all(client);
                namespaces.get_opt(&self.tenant.namespace).await.unwrap().is_none()
            }
            Action::Crd => {
                let crds = Api::<CustomResourceDefinition>::all(client);
                crds.get_metadata_opt(CRD).await.unwrap().is_none()
            }
            _ => self.each(async |it| self.is_gone(it).await).await.iter().all(|&it| it),
        }
    }

    pub(super) async fn each<T>(&self, probe: impl AsyncFn(&Subject) -> T) -> Vec<T> {
        let mut found = Vec::new();
        for subject in &self.subjects {
            found.push(probe(subject).await);
        }
        found
    }
}

/// Creates clusters, and waits until each has its debt, any finalizer and, if it can start, its key.
async fn start<'a>(
    rig: &Rig<'_>,
    row: Row,
    states: &[State],
    redis: impl Fn(State) -> &'a Redis,
) -> Vec<Subject> {
    let clusters = states.iter().map(|&state| heads::cluster(state, redis(state)));
    apply(rig, &[vec![heads::password_secret()], clusters.collect()].concat()).await;
    let mut subjects = Vec::new();
    for &state in states {
        let phase = if state == State::NeverStarted { "ImagePullBackOff" } else { "Running" };
        let is_ready = |status: &RayClusterStatus| {
            status.phase.as_deref() == Some(phase)
                && status
                    .conditions
                    .iter()
                    .any(|it| it.type_ == "RedisCleanup" && it.status == "True")
        };
        let cluster = reaches(rig, state, is_ready).await;
        let uid = cluster.uid().unwrap();
        let has_written =
            async || state == State::NeverStarted || redis(state).has(&heads::key(&uid));
        assert!(until(PATIENCE, has_written).await, "the head of {state:?} wrote no key");
        let finalizers = async || {
            let cluster = rig.api::<RayCluster>().get_metadata(&state.cluster_name()).await;
            cluster.unwrap().metadata.finalizers.unwrap_or_default()
        };
        if row.finalizers != Finalizers::None {
            let is_held = until(PATIENCE, async || finalizers().await == [FINALIZER]).await;
            assert!(is_held, "{row}: {state:?} got no finalizer");
        }
        subjects.push(Subject { state, uid, had_finalizer: !finalizers().await.is_empty() });
    }
    subjects
}

async fn edit(rig: &Rig<'_>, state: State, patch: Value, phase: &str) {
    let (name, patch) = (state.cluster_name(), Patch::Merge(patch));
    rig.api::<RayCluster>().patch(&name, &PatchParams::default(), &patch).await.unwrap();
    reaches(rig, state, |status| status.phase.as_deref() == Some(phase)).await;
}

async fn reaches(
    rig: &Rig<'_>,
    state: State,
    test: impl Fn(&RayClusterStatus) -> bool,
) -> RayCluster {
    let read = async || rig.api::<RayCluster>().get(&state.cluster_name()).await.unwrap();
    let has_reached = async || {
        let RayCluster { metadata, status, .. } = read().await;
        status.is_some_and(|it| it.observed_generation == metadata.generation && test(&it))
    };
    let is_there = until(PATIENCE, has_reached).await;
    let cluster = read().await;
    assert!(is_there, "{state:?} in {} stays at {:?}", rig.namespace, cluster.status);
    cluster
}
