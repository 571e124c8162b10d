//! Frees one object: a copy, the finalizer's work, a record, and only then the lifting.

use std::time::Duration;

use anyhow::{Context, Result};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Namespace;
use kube::Client;
use kube_lifecycle::Objects;
use serde_json::json;

use super::finalizers::{Work, known};
use super::stuck::Stuck;
use super::task::{Cleanup, Task};
use super::{job, redis};

const RECORD_VERSION: u32 = 1;
pub(super) const POLL: Duration = Duration::from_millis(500);

pub(crate) struct Rescuer {
    pub(crate) client: Client,
    pub(crate) redis: redis::Options,
    /// How long to wait for a head to go, or a job to stop.
    pub(crate) patience: Duration,
}

/// A lasting place for copies and records. Each method says where it has put the text.
pub(crate) trait Archive {
    /// Never replaces a copy.
    async fn save_copy(&self, stuck: &Stuck) -> Result<String>;

    async fn save_record(&self, stuck: &Stuck, cleanup: &Cleanup) -> Result<String>;
}

pub(crate) struct Freed {
    pub(crate) cleanup: Cleanup,
    pub(crate) copy: String,
    pub(crate) record: String,
}

impl Rescuer {
    /// Changes nothing.
    pub(crate) async fn plan(&self, stuck: &Stuck) -> Task {
        let works: Vec<_> =
            stuck.finalizers.iter().map(|name| Some(known(&stuck.kind, name)?.work)).collect();
        if works.contains(&Some(Work::CleanRedis)) {
            redis::plan(self, stuck).await
        } else if works.contains(&Some(Work::StopJob)) {
            job::plan(self, stuck).await
        } else if works.contains(&None) {
            Task::Unknown
        } else {
            Task::nothing("what it owns is deleted after it, and may get stuck in its turn")
        }
    }

    /// Gives nothing if the object had gone by itself. After a failure the finalizers are still on.
    pub(crate) async fn free(
        &self,
        stuck: &Stuck,
        task: &Task,
        archive: &impl Archive,
    ) -> Result<Option<Freed>> {
        if stuck.confirm(&self.client).await?.is_none() {
            return Ok(None);
        }
        let copy = archive.save_copy(stuck).await.context("cannot save a copy")?;
        let cleanup = match task {
            Task::Nothing(why) => Cleanup::Needless(why.clone()),
            Task::Unknown => Cleanup::Unknown,
            Task::Erase(erasure) => Cleanup::Done(erasure.carry_out(self, stuck).await?),
            Task::Stop(stop) => Cleanup::Done(stop.carry_out(self).await?),
            Task::Leave(leak) => Cleanup::Leaked(leak.clone()),
        };
        let record = archive.save_record(stuck, &cleanup).await.context("cannot save a record")?;
        stuck.lift(&self.client).await.context("cannot lift the finalizer")?;
        Ok(Some(Freed { cleanup, copy, record }))
    }

    /// No, where the namespace may not be read.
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
