//! The delete handler that makes a deletion wait for its cleanup, when `--finalizers` asks for that.

use std::time::Duration;

use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use kube_lifecycle::{
    Context, Debt, Due, Failure, Finalizers, Handler, Handlers, Objects, Owner, Standing,
};
use rayward_api::RayCluster;
use rayward_plan::redis::{Request, finalizer_deadline};

use super::RedisCleanup;
use super::facts::Servers;
use super::refresh::uid;
use crate::RedisKeys;
use crate::rules::payment::{self, Deletion};
use crate::rules::{Mode, Policy};

const POLL: Duration = Duration::from_millis(500);
/// The timeout for deleting the heads. A list could otherwise take a minute, which may be the
/// finalizer's whole deadline.
const HEADS_DEADLINE: Duration = Duration::from_secs(20);

pub(super) fn add(
    cleanup: &RedisCleanup,
    handlers: Handlers<RayCluster, RedisCleanup>,
) -> Handlers<RayCluster, RedisCleanup> {
    if cleanup.term.finalizers() == Finalizers::None || cleanup.options.mode == Mode::Off {
        return handlers;
    }
    // The finalizer's deadline is its only limit.
    let handler = Handler::new("redis-cleanup", await_cleanup)
        .timeout(Duration::from_hours(24))
        .stopping(POLL, POLL);
    handlers.on_delete(handler).deadline(finalizer_deadline)
}

async fn await_cleanup(context: Context<RayCluster, RedisCleanup>) -> Result<(), Failure> {
    let cleanup = context.state();
    loop {
        let cluster = context.object();
        let (uid, request) = (uid(&cluster), Request::of(&cluster.metadata));
        let mut debts = cleanup.ledger.debts_of(&uid);
        let policy = |keys: &RedisKeys| {
            Policy::of(&keys.0.clone().with_request(request), uid.as_str(), cleanup.options.pinned)
        };
        debts.retain(|debt| debt.owed().is_some_and(|keys| policy(keys) == Policy::Erase));
        // The garbage collector removes this finalizer once the pods have lost their owner.
        let is_orphaning = cluster.finalizers().iter().any(|name| name == "orphan");
        let Some(first) = debts.first().filter(|_| !is_orphaning) else { return Ok(()) };
        let deleting = tokio::time::timeout(HEADS_DEADLINE, cleanup.delete_heads(first.owner()));
        deleting.await.map_err(|_| {
            Failure::temporary("the API server did not answer about the head pod")
        })??;
        let mut is_unsettled = false;
        for debt in &debts {
            is_unsettled |= cleanup.is_worth_a_wait(debt).await?;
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

impl RedisCleanup {
    /// Deletes a cluster's heads. Otherwise the garbage collector would wait for the finalizer, and
    /// the finalizer for the heads. Only a live list will do, since a cache may still show the
    /// owner of an orphaned head.
    async fn delete_heads(&self, cluster: &Owner) -> Result<(), Failure> {
        let is_left = |head: &rayward_plan::Pod| {
            head.is_head()
                && head.controller_uid() == Some(&cluster.uid)
                && head.due_to_go().is_none()
        };
        let cached = self.pods.group(cluster.namespace.as_deref(), &cluster.name).await?;
        if !cached.iter().any(|pod| pod.body().is_ok_and(is_left)) {
            return Ok(());
        }
        let pods = Objects::of::<Pod>(&self.client, cluster.namespace.as_deref());
        for head in self.list_heads(cluster).await?.iter().filter(|head| is_left(head)) {
            pods.delete(head.name(), head.metadata().uid.as_deref().unwrap_or_default()).await?;
        }
        Ok(())
    }

    /// Whether a debt will soon be paid. One that waits for a person, for a head that stays or for
    /// another cluster will not.
    async fn is_worth_a_wait(&self, debt: &Debt<RedisKeys>) -> Result<bool, Failure> {
        let Some(RedisKeys(storage)) = debt.owed() else { return Ok(false) };
        if debt.standing() != Standing::Pending {
            return Ok(!matches!(debt.standing(), Standing::Held | Standing::Retained));
        }
        let (heads, inventory) =
            (self.heads(debt.owner()).await?, self.inventory(storage, &Servers::new()));
        Ok(payment::falls_due(&self.facts(debt, storage), Deletion::Done, heads, &inventory)
            != Due::No)
    }
}
