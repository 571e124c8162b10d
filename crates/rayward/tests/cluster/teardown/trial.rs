//! One row's story: delete, watch with nothing repaired, put things back, and watch again.

use std::time::Duration;

use k8s_openapi::api::core::v1::{Namespace, Pod};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::Api;
use kube::api::{DeleteParams, ListParams};
use rayward_api::RayCluster;
use serde_json::Value;
use tokio::time::{Instant, sleep};

use super::axes::{Action, Fate, State};
use super::outcome::{Cell, Deletion, Keys};
use super::stage::{CRD, Subject, TeardownFixture};
use super::{heads, holdup};
use crate::rig::CRDS;

/// Generous, because it only bounds a failure.
pub(super) const PATIENCE: Duration = Duration::from_mins(3);
/// A head's grace period, and a wide margin.
const STUCK_FOR: Duration = Duration::from_secs(45);
/// How long the operator gets to erase keys before the story moves on.
const CHANCE: Duration = Duration::from_secs(10);

pub(super) async fn run(stage: &TeardownFixture<'_>) -> Vec<Cell> {
    let action = stage.row.action;
    disrupt(stage).await;
    let clean_while_stuck =
        if action == Action::Orphan { false } else { outlast_stuck_head(stage).await };
    let stranded = holdup::stranded(stage).await;
    let is_clean = async |it: &Subject| it.state == State::RedisDown || stage.is_clean(it).await;
    until(CHANCE, async || all(stage, &is_clean).await).await;
    let was_clean =
        stage
            .each(async |it| {
                if it.state == State::Stuck { clean_while_stuck } else { stage.is_clean(it).await }
            })
            .await;

    put_back(stage).await;
    let mut lost = vec![false; stranded.len()];
    if action == Action::Orphan {
        lost = end_orphans(stage).await;
    }
    let is_settled = async |it: &Subject| stage.operator.debt(&it.uid).await.is_none();
    until(PATIENCE, async || all(stage, is_settled).await).await;

    let healthy = stage.subjects.iter().find(|it| it.state == State::Healthy).unwrap();
    let has_looked = async || heads::last_look(stage.redis(healthy), &healthy.uid).is_some();
    assert!(until(PATIENCE, has_looked).await, "{}: the head never looked for its key", stage.row);
    let saw_loss = |it: &Subject| heads::last_look(stage.redis(it), &it.uid) == Some(false);
    let bystander = &stage.bystander;
    let bystander_lost =
        saw_loss(bystander) || (action != Action::Crd && !stage.has_keys(bystander));
    let mut cells = Vec::new();
    for (index, subject) in stage.subjects.iter().enumerate() {
        let deletion = match (stranded[index], subject.had_finalizer) {
            (false, false) => Deletion::Unaided,
            (false, true) => Deletion::Released,
            (true, _) if stage.is_gone(subject).await => Deletion::Waited,
            (true, _) => Deletion::Wedged,
        };
        cells.push(Cell {
            state: subject.state,
            deletion,
            keys: keys(stage, subject, was_clean[index]).await,
            lost_keys_in_use: lost[index] || saw_loss(subject) || bystander_lost,
        });
    }
    cells
}

/// SIGKILL comes before the deletion, which it must not see. SIGTERM comes in the midst of it.
async fn disrupt(stage: &TeardownFixture<'_>) {
    let (operator, action, fate) = (&stage.operator, stage.row.action, stage.row.fate);
    match action {
        Action::RbacFirst => operator.revoke_rights().await,
        Action::DeploymentFirst => operator.delete_deployment().await,
        _ => {}
    }
    let is_uninstalled = action == Action::DeploymentFirst;
    if fate == Fate::Sigkill && !is_uninstalled {
        operator.scale_to_zero().await;
    }
    // Deleting the Deployment is itself a SIGTERM, so there "running" means "still exiting".
    if fate == Fate::Sigkill || (fate == Fate::Sigterm && is_uninstalled) {
        operator.exited().await;
    }
    delete(stage).await;
    if fate == Fate::Sigterm && !is_uninstalled {
        operator.scale_to_zero().await;
    }
}

async fn delete(stage: &TeardownFixture<'_>) {
    let client = stage.tenant.client.clone();
    let params = match stage.row.action {
        Action::Foreground => DeleteParams::foreground(),
        Action::Orphan => DeleteParams::orphan(),
        _ => DeleteParams::background(),
    };
    match stage.row.action {
        Action::Namespace | Action::OwnNamespace => {
            Api::<Namespace>::all(client).delete(&stage.tenant.namespace, &params).await.unwrap();
        }
        Action::Crd => {
            Api::<CustomResourceDefinition>::all(client).delete(CRD, &params).await.unwrap();
        }
        _ => {
            for subject in &stage.subjects {
                let name = subject.state.cluster_name();
                stage.tenant.api::<RayCluster>().delete(&name, &params).await.unwrap();
            }
        }
    }
}

/// Removes the finalizer that the test planted, and says whether the head's keys went before that.
async fn outlast_stuck_head(stage: &TeardownFixture<'_>) -> bool {
    let Some(stuck) = stage.subjects.iter().find(|it| it.state == State::Stuck) else {
        return false;
    };
    let is_clean = until(STUCK_FOR, async || !stage.has_keys(stuck)).await;
    stage.set_stuck_heads_finalizers(Value::Null).await;
    is_clean
}

async fn put_back(stage: &TeardownFixture<'_>) {
    let action = stage.row.action;
    stage.flaky.come_back();
    // The ledger went with the namespace, so a new operator would know nothing.
    if action == Action::OwnNamespace {
        return;
    }
    stage.operator.put_back().await;
    let is_over = until(PATIENCE, async || stage.is_deletion_over().await).await;
    assert!(is_over, "{}: the deletion did not finish with everything put back", stage.row);
    if action == Action::Crd {
        stage.tenant.kubectl(&["apply", "--server-side", "-f", CRDS]).await.unwrap();
    }
}

/// Says which orphaned heads lost their keys to a working operator, and deletes them all.
async fn end_orphans(stage: &TeardownFixture<'_>) -> Vec<bool> {
    stage.operator_answers().await;
    let has_declined = async |it: &Subject| stage.operator.has_declined_to_pay(&it.uid).await;
    let has_decided = until(PATIENCE, async || all(stage, &has_declined).await).await;
    assert!(has_decided, "{}: the operator did not look at the orphans' debts", stage.row);
    let lost = stage.each(async |it| it.state != State::NeverStarted && !stage.has_keys(it)).await;
    let pods = stage.tenant.api::<Pod>();
    assert_eq!(stage.tenant.pods("").await.len(), lost.len(), "each head is left as an orphan");
    pods.delete_collection(&DeleteParams::default(), &ListParams::default()).await.unwrap();
    outlast_stuck_head(stage).await;
    lost
}

async fn keys(stage: &TeardownFixture<'_>, subject: &Subject, was_clean: bool) -> Keys {
    if let Some(standing) = stage.operator.debt(&subject.uid).await {
        Keys::Owed(standing)
    } else if stage.has_keys(subject) {
        Keys::Leaked(stage.redis(subject).sweep_finds(stage.tenant.sandbox, &subject.uid).await)
    } else if was_clean {
        Keys::Clean
    } else {
        Keys::CleanLater
    }
}

async fn all(stage: &TeardownFixture<'_>, test: impl AsyncFn(&Subject) -> bool) -> bool {
    stage.each(test).await.into_iter().all(|it| it)
}

/// Whether the test came true in time. It polls slowly, since dozens of rows share the machine.
pub(super) async fn until(patience: Duration, test: impl AsyncFn() -> bool) -> bool {
    let deadline = Instant::now() + patience;
    while !test().await {
        if Instant::now() > deadline {
            return false;
        }
        sleep(Duration::from_secs(1)).await;
    }
    true
}
