//! Erases a stuck RayCluster's keys with no operator and no ledger, through the shared eraser.

mod heads;
mod job;
mod route;

use std::fmt;

use anyhow::{Context, Result, anyhow, bail};
use jiff::Timestamp;
use kube_lifecycle::{Objects, Owner};
use ray_client::redis::{Marker, Store, Target};
use rayward_api::{RayCluster, RayJob, RayService};
use rayward_cleanup::rules::markers::Guards;
use rayward_cleanup::rules::rescue::{self, Name};
use rayward_cleanup::{
    Eraser, Outcome, Survey, deadline_for_tools, find_keys, marker_of, storage_of_head,
};
use rayward_plan::Settings;
use rayward_plan::cluster::Planner;
use rayward_plan::redis::{Location, Parent, Request, Storage, is_fault_tolerant};
use serde::Deserialize;
use serde_json::Value;

pub use self::route::{Given, Options, Serves};
use super::free::Rescuer;
use super::stuck::Stuck;
use super::task::{CleanupTask, Leak};
use crate::text::quote;

const SERVICE_GONE: &str = "its Redis's Service was deleted with the namespace, and where that led is not known; \
    if Redis ran in this namespace, nothing is left";

/// An erasure is the plan to erase a stuck cluster's keys from Redis.
pub struct Erasure {
    keys: Keys,
    look: Look,
    method: EraseMethod,
}

/// A stuck cluster and its keys.
struct Keys {
    cluster: Owner,
    storage: Storage,
}

/// What a look at Kubernetes found, apart from reasons not to erase.
#[derive(Clone, Copy)]
struct Look {
    /// The cluster has a head, which must go first.
    has_head: bool,
    /// The other namespaces could not be looked at.
    is_partial: bool,
}

enum EraseMethod {
    /// Over our own connection. `answered_at` is shown, since here a name may resolve differently
    /// than in the cluster.
    Direct {
        target: Box<Target>,
        answered_at: String,
        has_keys: bool,
    },
    Job,
}

pub(super) async fn plan(rescuer: &Rescuer, stuck: &Stuck) -> CleanupTask {
    if Request::of(&stuck.meta) == Request::Keep {
        return CleanupTask::nothing(
            "its keys are kept, as the annotation rayward.dev/redis-cleanup asks",
        );
    }
    let storage = match storage(rescuer, stuck).await {
        Ok(Some(storage)) => storage,
        Ok(None) => return CleanupTask::nothing("it uses no Redis that outlives its head"),
        Err(error) => {
            let remedy = "`rayward sweep ADDRESS` lists what a Redis holds".to_owned();
            let what = "whatever it has in Redis".to_owned();
            return CleanupTask::Leave(Leak {
                what,
                why: format!("{error:#}"),
                remedy,
                may_pass: true,
            });
        }
    };
    match is_kept_by_parent(rescuer, stuck).await {
        Ok(false) => {}
        Ok(true) => {
            return CleanupTask::nothing(
                "its keys are kept, as its owner's annotation rayward.dev/redis-cleanup asks",
            );
        }
        Err(error) => return CleanupTask::Leave(leak(&storage, &format!("{error:#}")).passing()),
    }
    let is_beside = storage.own_service().is_some() && !rescuer.redis.is_redirected();
    let loses_service = is_beside && rescuer.is_terminating(stuck.namespace()).await;
    if loses_service && storage.location == Some(Location::Pods) {
        return CleanupTask::Nothing(format!(
            "the Redis goes with the namespace; on a retained volume, {storage} is still there"
        ));
    }
    let in_doubt =
        (loses_service && storage.location.is_none()).then(|| leak(&storage, SERVICE_GONE));
    let cluster = Owner::new("RayCluster", Some(stuck.namespace()), stuck.name(), stuck.uid());
    match examine(rescuer, stuck, Keys { cluster, storage }).await {
        Ok(erasure) => CleanupTask::Erase(Box::new(erasure)),
        Err(leak) => CleanupTask::Leave(in_doubt.filter(|_| leak.may_pass).unwrap_or(leak)),
    }
}

/// Whether the cluster's RayJob or RayService says `keep`. With no operator running, nothing copies
/// that annotation to the cluster.
async fn is_kept_by_parent(rescuer: &Rescuer, stuck: &Stuck) -> Result<bool> {
    let Some(parent) = Parent::of(&stuck.meta) else { return Ok(false) };
    let namespace = Some(stuck.namespace());
    let objects = match parent.kind.as_str() {
        "RayJob" => Objects::of::<RayJob>(&rescuer.client, namespace),
        "RayService" => Objects::of::<RayService>(&rescuer.client, namespace),
        _ => return Ok(false),
    };
    let read = objects.get(&parent.name).await;
    let read = read.with_context(|| {
        format!("its {}, which may ask to keep it, cannot be read", parent.kind)
    })?;
    let Some(object) = read.filter(|it| it["metadata"]["uid"] == parent.uid) else {
        return Ok(false);
    };
    Ok(Request::of(&Deserialize::deserialize(&object["metadata"])?) == Request::Keep)
}

/// The Redis storage that a cluster's head uses or, if it has none, that a head built from its spec would.
pub(crate) async fn storage(rescuer: &Rescuer, stuck: &Stuck) -> Result<Option<Storage>> {
    let head = heads::list(rescuer, stuck).await.unwrap_or_default().pop();
    let Some(head) = head.map_or_else(|| head_from_spec(stuck), |head| Ok(Some(head)))? else {
        return Ok(None);
    };
    let found = storage_of_head(&rescuer.client, &head, &rescuer.redis.cluster_domain).await;
    found.map_err(|why| anyhow!(why))
}

fn head_from_spec(stuck: &Stuck) -> Result<Option<Value>> {
    // The decoder's error may quote a password.
    let cluster =
        RayCluster::deserialize(&stuck.object).map_err(|_| anyhow!("its spec cannot be read"))?;
    let settings = Settings::default();
    let build = || Planner::new(&cluster, None, &settings, Timestamp::now()).head_from_spec();
    Ok(is_fault_tolerant(&cluster).then(build))
}

async fn examine(rescuer: &Rescuer, stuck: &Stuck, keys: Keys) -> Result<Erasure, Leak> {
    let barred = |why: String| leak(&keys.storage, &why);
    let failed = |error: anyhow::Error| barred(format!("{error:#}")).passing();
    if stuck.is_orphaning() {
        return Err(barred(
            "it was deleted with --cascade=orphan, so its head lives on".to_owned(),
        ));
    }
    let look = keys.look(rescuer).await.map_err(failed)?.map_err(barred)?;
    let target = rescuer.redis.target(&keys.storage);
    let method = match Store::connect(&target).await {
        Ok(mut store) => {
            keys.check_markers(&mut store).await.map_err(failed)?.map_err(barred)?;
            let search = find_keys(&mut store, &keys.storage.storage_namespace).await;
            let has_keys = search.map_err(|error| failed(error.into()))?.count() > 0;
            let primaries: Vec<_> = store.primaries().iter().map(ToString::to_string).collect();
            EraseMethod::Direct {
                target: Box::new(target),
                answered_at: primaries.join(", "),
                has_keys,
            }
        }
        Err(error) if job::might_do_better(rescuer, &keys, error) => {
            let no_job = |why| failed(anyhow!("{error}. A Job cannot do it instead: {why}"));
            job::driver(rescuer, &keys)
                .dry_run()
                .await
                .map(|()| EraseMethod::Job)
                .map_err(no_job)?
        }
        Err(error) => return Err(failed(error.into())),
    };
    Ok(Erasure { keys, look, method })
}

impl Keys {
    fn is_pinned(&self) -> bool {
        self.storage.is_pinned(&self.cluster.uid)
    }

    /// Lists who uses the storage namespace. The inner error is a reason not to erase it.
    async fn look(&self, rescuer: &Rescuer) -> Result<Result<Look, String>> {
        let (survey, is_partial) = match Survey::take(&rescuer.client, None).await {
            Err(error) if error.is_denial() => {
                (Survey::take(&rescuer.client, Some(&self.storage.namespace)).await, true)
            }
            survey => (survey, false),
        };
        let survey = survey.context("the clusters and heads that may use it cannot be listed")?;
        let storage_namespace = &self.storage.storage_namespace;
        let name = match (self.is_pinned(), rescuer.redis.pinned.contains(storage_namespace)) {
            (false, _) => Name::Own,
            (true, false) => Name::Pinned,
            (true, true) => Name::Named,
        };
        // A head whose name comes from a Secret is listed only under its cluster's UID.
        let mut inventory = survey.inventory(storage_namespace);
        inventory.heads.extend(survey.inventory(&self.cluster.uid).heads);
        let look = Look { has_head: !inventory.heads.is_empty(), is_partial };
        Ok(rescue::check(&self.cluster, name, &inventory, is_partial).map(|()| look))
    }

    /// Reads the storage namespace's markers. The inner error is a reason not to erase it.
    async fn check_markers(&self, store: &mut Store) -> Result<Result<(), String>> {
        let markers = match store.markers_of(&self.storage.storage_namespace).await {
            // A cluster's own UID is safe to erase without them.
            Err(error) if error.is_denied() && !self.is_pinned() => Vec::new(),
            read => read.context("the markers, which tell who else uses it, cannot be read")?,
        };
        Ok(rescue::check_markers(&self.cluster, &markers))
    }
}

impl Erasure {
    /// Deletes the heads and erases the keys. Every check is repeated once the heads are gone,
    /// since that may take minutes.
    pub(super) async fn carry_out(&self, rescuer: &Rescuer, stuck: &Stuck) -> Result<String> {
        let Keys { cluster, storage } = &self.keys;
        heads::remove(rescuer, stuck).await?;
        let look_again = async {
            stuck.confirm(&rescuer.client).await?;
            if is_kept_by_parent(rescuer, stuck).await? {
                bail!("its owner now asks to keep it");
            }
            if self.keys.look(rescuer).await?.map_err(|why| anyhow!(why))?.has_head {
                bail!("it has a head again");
            }
            Ok(())
        };
        let (outcome, done) = if let EraseMethod::Direct { target, .. } = &self.method {
            let mut store = Store::connect(target).await?;
            let search = find_keys(&mut store, &storage.storage_namespace).await?;
            self.keys.check_markers(&mut store).await?.map_err(|why| anyhow!(why))?;
            let marker = marker_of(cluster, storage);
            let guards = Guards {
                marker: &marker,
                is_obsolete: &|_: &Marker| false,
                despite_markers: false,
            };
            let eraser = Eraser { store: &mut store, guards, may_go_on: &deadline_for_tools() };
            let find_user = async { look_again.await.err().map(|error| format!("{error:#}")) };
            (
                Box::pin(eraser.erase(&search, find_user)).await,
                format!("erased {} key(s) of {storage}", search.count()),
            )
        } else {
            look_again.await?;
            let outcome = job::run(rescuer, &self.keys).await.context("the cleanup Job failed")?;
            (outcome, format!("a Job erased {storage}"))
        };
        match outcome {
            Outcome::Erased => Ok(done),
            Outcome::InUse(why) | Outcome::Untouched(why) => bail!("cannot erase {storage}: {why}"),
            Outcome::Interrupted(why) => {
                bail!("cannot erase {storage}, and some keys may be gone: {why}")
            }
        }
    }

    pub(super) fn leak(&self, why: &str) -> Leak {
        leak(&self.keys.storage, why)
    }
}

impl fmt::Display for Erasure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.look.has_head {
            f.write_str("delete its head pod, wait for that to go, and ")?;
        }
        write!(f, "erase {}", self.keys.storage)?;
        match &self.method {
            EraseMethod::Job => {
                f.write_str(", by a Job, since that Redis cannot be reached from here")?
            }
            EraseMethod::Direct { answered_at, has_keys, .. } => {
                let keys = if *has_keys { "has" } else { "has none of" };
                write!(f, " ({answered_at} answered, and {keys} its keys)")?;
            }
        }
        f.write_str(if self.look.is_partial { "; other namespaces could not be read" } else { "" })
    }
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
