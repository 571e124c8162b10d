//! Erases a stuck RayCluster's keys with no operator and no ledger, by the operator's rules.

mod guard;
mod heads;
mod job;
mod route;

use std::fmt;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use jiff::Timestamp;
use ray_client::redis::{Marker, Store, Target};
use rayward_api::RayCluster;
use rayward_operator::RedisKeys;
use rayward_plan::Settings;
use rayward_plan::cluster::Pass;
use rayward_plan::redis::{Storage, is_fault_tolerant, is_kept};
use serde::Deserialize;
use serde_json::Value;
use tokio::time::Instant;

use self::guard::{Claim, Survey};
pub(crate) use self::route::{Given, Options, Serves};
use super::free::Rescuer;
use super::stuck::Stuck;
use super::task::{Leak, Task};
use crate::doctor::quote;

/// No delete is sent on a look that is older, as it can be after a slow scan.
const STALE_AFTER: Duration = Duration::from_mins(1);

pub(crate) struct Erasure {
    claim: Claim,
    /// How many of the cluster's heads must go first.
    heads: usize,
    means: Means,
    /// The other namespaces could not be looked at.
    is_partial: bool,
}

enum Means {
    /// The address is shown, since here a name may lead elsewhere than in the cluster.
    Direct {
        target: Box<Target>,
        answered_at: String,
        has_keys: bool,
    },
    Job,
}

pub(super) async fn plan(rescuer: &Rescuer, stuck: &Stuck) -> Task {
    if is_kept(&stuck.meta) {
        return Task::nothing(
            "its keys are kept, as the annotation rayward.dev/redis-cleanup asks",
        );
    }
    let claim = match storage(rescuer, stuck).await {
        Ok(Some(storage)) => Claim::new(stuck.uid(), stuck.name(), storage),
        Ok(None) => return Task::nothing("it uses no Redis that outlives its head"),
        Err(error) => {
            let remedy = "`rayward sweep ADDRESS` lists what a Redis holds".to_owned();
            let what = "whatever it has in Redis".to_owned();
            return Task::Leave(Leak { what, why: format!("{error:#}"), remedy, may_pass: true });
        }
    };
    let storage = claim.storage();
    if storage.is_beside_cluster()
        && !rescuer.redis.is_redirected()
        && rescuer.is_terminating(stuck.namespace()).await
    {
        return Task::Nothing(format!(
            "the Redis goes with the namespace; on a retained volume, {storage} is still there"
        ));
    }
    examine(rescuer, stuck, claim).await.map_or_else(Task::Leave, |it| Task::Erase(Box::new(it)))
}

/// What its head uses or, if there is none, what a head made from its spec would.
pub(crate) async fn storage(rescuer: &Rescuer, stuck: &Stuck) -> Result<Option<Storage>> {
    let head = heads::list(rescuer, stuck).await.unwrap_or_default().pop();
    let Some(head) = head.map_or_else(|| unbuilt_head(stuck), |head| Ok(Some(head)))? else {
        return Ok(None);
    };
    let found = RedisKeys::of_head(&rescuer.client, &head, &rescuer.redis.cluster_domain).await;
    found.map_err(|why| anyhow!(why))
}

fn unbuilt_head(stuck: &Stuck) -> Result<Option<Value>> {
    // The decoder's own words may quote a password.
    let cluster =
        RayCluster::deserialize(&stuck.object).map_err(|_| anyhow!("its spec cannot be read"))?;
    let settings = Settings::default();
    let build = || Pass::new(&cluster, None, &settings, Timestamp::now()).unbuilt_head();
    Ok(is_fault_tolerant(&cluster).then(build))
}

async fn examine(rescuer: &Rescuer, stuck: &Stuck, claim: Claim) -> Result<Erasure, Leak> {
    let barred = |why: String| leak(claim.storage(), &why);
    let failed = |error: anyhow::Error| barred(format!("{error:#}")).passing();
    if stuck.is_orphaning() {
        return Err(barred(
            "it was deleted with --cascade=orphan, so its head lives on".to_owned(),
        ));
    }
    let survey = Survey::take(rescuer, &claim).await.map_err(failed)?;
    claim.check(&survey, &rescuer.redis.pinned).map_err(barred)?;

    let target = rescuer.redis.target(claim.storage());
    let means = match Store::connect(&target).await {
        Ok(mut store) => {
            claim
                .check_markers(&markers(&mut store, &claim).await.map_err(failed)?)
                .map_err(barred)?;
            let has_keys = store.has_keys(&claim.storage().storage_namespace).await;
            let has_keys = has_keys.map_err(|error| failed(error.into()))?;
            let primaries: Vec<_> = store.primaries().iter().map(ToString::to_string).collect();
            Means::Direct { target: Box::new(target), answered_at: primaries.join(", "), has_keys }
        }
        Err(error) if job::might_do_better(rescuer, &claim, error) => {
            job::rehearse(rescuer, &claim).await.map(|()| Means::Job).map_err(|no_job| {
                failed(anyhow!("{error}. A Job cannot do it instead: {no_job:#}"))
            })?
        }
        Err(error) => return Err(failed(error.into())),
    };
    let (heads, is_partial) = (claim.count_heads(&survey), survey.is_partial);
    Ok(Erasure { claim, heads, means, is_partial })
}

impl Erasure {
    /// Every guard is checked again once the heads are gone, since that may take minutes.
    pub(super) async fn carry_out(&self, rescuer: &Rescuer, stuck: &Stuck) -> Result<String> {
        let (claim, storage) = (&self.claim, self.claim.storage());
        heads::remove(rescuer, stuck, claim).await?;
        let look = async || {
            stuck.confirm(&rescuer.client).await?;
            let survey = Survey::take(rescuer, claim).await?;
            claim.check(&survey, &rescuer.redis.pinned).map_err(|why| anyhow!(why))?;
            if claim.count_heads(&survey) > 0 {
                bail!("it has a head again");
            }
            Ok(Instant::now())
        };
        let Means::Direct { target, .. } = &self.means else {
            look().await?;
            job::run(rescuer, claim).await?;
            return Ok(format!("a Job erased {storage}"));
        };
        let mut store = Store::connect(target).await?;
        let markers = markers(&mut store, claim).await?;
        claim.check_markers(&markers).map_err(|why| anyhow!(why))?;
        let looked = look().await?;
        let erasing = store.erase(&storage.storage_namespace, || looked.elapsed() < STALE_AFTER);
        let erased = erasing.await.with_context(|| format!("cannot erase {storage}"))?;
        for marker in &markers {
            // One that stays behind loses nothing.
            let _ = store.unmark(marker).await;
        }
        Ok(format!("erased {erased} key(s) of {storage}"))
    }

    pub(super) fn leak(&self, why: &str) -> Leak {
        leak(self.claim.storage(), why)
    }
}

impl fmt::Display for Erasure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.heads > 0 {
            f.write_str("delete its head pod, wait for that to go, and ")?;
        }
        write!(f, "erase {}", self.claim.storage())?;
        match &self.means {
            Means::Job => {
                f.write_str(", by a Job, since that Redis cannot be reached from here")?
            }
            Means::Direct { answered_at, has_keys, .. } => {
                let keys = if *has_keys { "has" } else { "has none of" };
                write!(f, " ({answered_at} answered, and {keys} its keys)")?;
            }
        }
        f.write_str(if self.is_partial { "; other namespaces could not be read" } else { "" })
    }
}

/// The markers of the claim's storage namespace. A UID is safe to erase without them.
async fn markers(store: &mut Store, claim: &Claim) -> Result<Vec<Marker>> {
    let mut markers = match store.markers().await {
        Err(error) if error.is_denied() && !claim.is_pinned() => Vec::new(),
        read => read.context("the markers, which tell who else uses it, cannot be read")?,
    };
    markers.retain(|marker| marker.storage_namespace == claim.storage().storage_namespace);
    Ok(markers)
}

fn leak(storage: &Storage, why: &str) -> Leak {
    let (address, name) = (storage.address.to_string(), &storage.storage_namespace);
    let remedy = format!(
        "once nothing uses it, from where that Redis can be reached: rayward sweep {} --storage-namespace={}",
        quote(&address),
        quote(name)
    );
    Leak { what: storage.to_string(), why: why.to_owned(), remedy, may_pass: false }
}
