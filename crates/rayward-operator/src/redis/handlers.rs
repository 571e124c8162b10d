//! What runs beside the RayCluster controller: a timer that keeps markers and credentials current,
//! and, when `--finalizers` asks for it, a delete handler that waits for the cleanup.

use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::api::core::v1::Pod as WholePod;
use kube::ResourceExt;
use kube_lifecycle::{
    Context, Debt, Failure, Filter, Finalizers, Handler, Handlers, Schedule, Standing, Uid,
};
use rayward_api::RayCluster;
use rayward_plan::Pod;
use rayward_plan::redis::{Heads, Mode, finalizer_deadline, is_kept};

use super::direct::Obstacle;
use super::{Redis, RedisKeys};
use crate::live::Live;

const UPKEEP: Duration = Duration::from_mins(5);
const POLL: Duration = Duration::from_millis(500);

pub(super) fn all(redis: &Arc<Redis>) -> Handlers<RayCluster, Redis> {
    let ledger = redis.ledger.clone();
    let has_debts =
        Filter::new().when(move |cluster: &RayCluster| !ledger.debts_of(&uid(cluster)).is_empty());
    let upkeep = Handler::new("redis-marker", keep_up)
        .optional()
        .backoff(Duration::from_secs(2), UPKEEP)
        .stopping(Duration::ZERO, POLL);
    let handlers = Handlers::with_state(redis.clone())
        .filter(has_debts)
        .timer(Schedule::every(UPKEEP), upkeep);
    if redis.term.finalizers() == Finalizers::None || redis.options.mode == Mode::Off {
        return handlers;
    }
    // The finalizer's deadline is its only limit.
    let cleanup = Handler::new("redis-cleanup", await_cleanup)
        .timeout(Duration::from_hours(24))
        .stopping(POLL, POLL);
    handlers.on_delete(cleanup).deadline(finalizer_deadline)
}

async fn keep_up(context: Context<RayCluster, Redis>) -> Result<(), Failure> {
    let redis = context.state();
    let Some(cluster) = redis.clusters.get(&uid(&context.object())) else { return Ok(()) };
    for head in redis.pods.group(cluster.namespace(), cluster.name()).await? {
        let is_its_head =
            |pod: &Pod| pod.is_head() && pod.controller_uid() == Some(cluster.uid().as_str());
        // The controller reports a failure here, in the cluster's status.
        if head.body().is_ok_and(is_its_head) && redis.refresh(&cluster, &head).await.is_err() {
            redis.trigger.wake(cluster.uid());
        }
    }
    if matches!(redis.options.mode, Mode::Job | Mode::Off) {
        return Ok(());
    }
    for debt in redis.ledger.debts_of(cluster.uid()) {
        let Some(RedisKeys(storage)) = debt.owed() else { continue };
        let is_quiet = redis.options.mode == Mode::Auto && context.failures() >= 8;
        match redis.mark(debt.owner(), storage).await {
            // A network that keeps the operator out is a choice, and a Job will pay.
            Err(Obstacle::NotFromHere(_)) if is_quiet => {}
            marked => marked.map_err(|why| {
                Failure::temporary(format_args!("cannot mark {storage}: {}", Failure::from(why)))
            })?,
        }
    }
    Ok(())
}

async fn await_cleanup(context: Context<RayCluster, Redis>) -> Result<(), Failure> {
    let redis = context.state();
    loop {
        let cluster = context.object();
        let debts = redis.ledger.debts_of(&uid(&cluster));
        // The garbage collector takes this one off once the pods have lost their owner.
        let is_orphaning = cluster.finalizers().iter().any(|name| name == "orphan");
        if is_orphaning || is_kept(&cluster.metadata) {
            return Ok(());
        }
        delete_heads(redis, &cluster).await?;
        let mut is_unsettled = false;
        for debt in &debts {
            is_unsettled |= is_worth_a_wait(redis, debt).await?;
        }
        if !is_unsettled {
            return Ok(());
        }
        if let Some(note) =
            debts.iter().find(|debt| debt.standing() == Standing::Failing).and_then(Debt::note)
        {
            return Err(Failure::temporary(note).retry_after(4 * POLL));
        }
        if !context.sleep(POLL).await {
            return Err(Failure::temporary("the cleanup had not finished"));
        }
    }
}

/// The garbage collector waits for the finalizer, and the finalizer for the head. Only a live list
/// will do: a cache may still show the owner of a head that has been orphaned.
async fn delete_heads(redis: &Redis, cluster: &RayCluster) -> Result<(), Failure> {
    let namespace = cluster.namespace().unwrap_or_default();
    for head in redis.live_heads(&namespace, &cluster.name_any()).await? {
        let mut owners = head["metadata"]["ownerReferences"].as_array().into_iter().flatten();
        if head["metadata"]["deletionTimestamp"].is_null()
            && owners.any(|owner| owner["uid"] == uid(cluster).as_str())
        {
            Live::of::<WholePod>(&redis.client, Some(&namespace)).delete(&head).await?;
        }
    }
    Ok(())
}

/// Not if it waits for a person, for an orphaned head, or for another cluster.
async fn is_worth_a_wait(redis: &Redis, debt: &Debt<RedisKeys>) -> Result<bool, Failure> {
    let Some(RedisKeys(storage)) = debt.owed() else { return Ok(false) };
    if debt.standing() != Standing::Pending {
        return Ok(debt.standing() != Standing::Held);
    }
    let view = redis.view(debt, storage);
    Ok(match redis.heads(&view).await? {
        Heads::Staying => false,
        Heads::Going => true,
        Heads::Gone => redis.gather(&storage.storage_namespace, None).scene().is_due(&view),
    })
}

fn uid(cluster: &RayCluster) -> Uid {
    cluster.metadata.uid.as_deref().unwrap_or_default().into()
}
