//! Frees one object: saves a copy, does the finalizer's work, saves a record, and only then removes
//! the finalizer.

use std::time::Duration;

use anyhow::{Context, Result};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Namespace;
use kube::Client;
use kube_lifecycle::Objects;
use serde_json::json;

use super::finalizers::{Work, known};
use super::stuck::Stuck;
use super::task::{Cleanup, CleanupTask};
use super::{job, redis};

const RECORD_VERSION: u32 = 1;
pub(super) const POLL: Duration = Duration::from_millis(500);

/// A rescuer does the work that a stuck object's finalizers stood for, and then removes them.
pub struct Rescuer {
    /// This client makes every request to Kubernetes.
    pub client: Client,
    /// These options say how a cluster's Redis is reached.
    pub redis: redis::Options,
    /// This is how long to wait for a head to go, or a job to stop.
    pub patience: Duration,
}

/// An archive is a lasting place for copies and records. Each method says where it has put the text.
pub trait Archive {
    /// Saves a copy of the object, and never replaces one.
    fn save_copy(&self, stuck: &Stuck) -> impl Future<Output = Result<String>>;

    /// Saves a record of what was done for the object.
    fn save_record(&self, stuck: &Stuck, cleanup: &Cleanup)
    -> impl Future<Output = Result<String>>;
}

/// This tells what was done for an object whose finalizers were removed.
pub struct Freed {
    /// This is what became of the finalizers' work.
    pub cleanup: Cleanup,
    /// This says where the object's copy was saved.
    pub copy: String,
    /// This says where the record was saved.
    pub record: String,
}

impl Rescuer {
    /// Works out what must be done for an object, and changes nothing.
    pub async fn plan(&self, stuck: &Stuck) -> CleanupTask {
        let works: Vec<_> =
            stuck.finalizers.iter().map(|name| Some(known(&stuck.kind, name)?.work)).collect();
        if works.contains(&Some(Work::CleanRedis)) {
            redis::plan(self, stuck).await
        } else if works.contains(&Some(Work::StopJob)) {
            job::plan(self, stuck).await
        } else if works.contains(&None) {
            CleanupTask::Unknown
        } else {
            CleanupTask::nothing("what it owns is deleted after it, and may get stuck in its turn")
        }
    }

    /// Carries out a task and removes the finalizers.
    /// Gives `None` if the object had gone by itself. After a failure the finalizers are still on.
    pub async fn free(
        &self,
        stuck: &Stuck,
        task: &CleanupTask,
        archive: &impl Archive,
    ) -> Result<Option<Freed>> {
        if stuck.confirm(&self.client).await?.is_none() {
            return Ok(None);
        }
        let copy = archive.save_copy(stuck).await.context("cannot save a copy")?;
        let cleanup = match task {
            CleanupTask::Nothing(why) => Cleanup::Needless(why.clone()),
            CleanupTask::Unknown => Cleanup::Unknown,
            CleanupTask::Erase(erasure) => Cleanup::Done(erasure.carry_out(self, stuck).await?),
            CleanupTask::Stop(stop) => Cleanup::Done(stop.carry_out(self).await?),
            CleanupTask::Leave(leak) => Cleanup::Leaked(leak.clone()),
        };
        let record = archive.save_record(stuck, &cleanup).await.context("cannot save a record")?;
        stuck.release(&self.client).await.context("cannot remove the finalizer")?;
        Ok(Some(Freed { cleanup, copy, record }))
    }

    /// Whether a namespace is terminating. `false` if it cannot be read.
    pub(super) async fn is_terminating(&self, namespace: &str) -> bool {
        let read = Objects::of::<Namespace>(&self.client, None).get(namespace).await;
        read.ok().flatten().is_some_and(|it| it["metadata"]["deletionTimestamp"].is_string())
    }
}

/// The text of a record. It holds no credentials.
pub(crate) fn record(stuck: &Stuck, cleanup: &Cleanup) -> String {
    let record = json!({
        "version": RECORD_VERSION,
        "time": format!("{:.0}", Timestamp::now()),
        "object": stuck.reference(),
        "finalizers": stuck.finalizers,
        "cleanup": cleanup.to_json(),
    });
    format!("{record:#}\n")
}
