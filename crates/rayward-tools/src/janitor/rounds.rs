//! The janitor's rounds. With no namespace overdue, a round reads no object of the listed kinds.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Namespace;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::api::ListParams;
use kube_lifecycle::{Objects, Term};
use tokio::time::sleep;

use super::Janitor;
use super::records::Records;
use crate::rescue::free::Rescuer;
use crate::rescue::kinds::Kinds;
use crate::rescue::stuck::{Stuck, Wanted};
use crate::rescue::task::CleanupTask;
use crate::text::safe;

/// After this many rounds in which an object's cleanup failed, it is given up as a leak.
const MOST_TRIES: u32 = 5;

struct Rounds {
    janitor: Arc<Janitor>,
    term: Term,
    rescuer: Rescuer,
    records: Records,
    /// The failures so far, by UID, of the objects that the last round could not free.
    failed_attempts: HashMap<String, FailedAttempts>,
}

#[derive(Default)]
struct FailedAttempts {
    tries: u32,
    why: String,
}

/// Runs rounds until the term ends. That may interrupt the work on an object, but its finalizer is
/// removed last, so the next leader starts it over.
pub(super) async fn lead(janitor: Arc<Janitor>, term: Term) {
    let rounds = Rounds {
        // Nothing is waited for, so that one object holds up no other. The next round looks again.
        rescuer: Rescuer {
            client: term.client(),
            redis: janitor.redis.clone(),
            patience: Duration::ZERO,
        },
        records: Records { client: term.client(), namespace: term.namespace().to_owned() },
        janitor: janitor.clone(),
        term: term.clone(),
        failed_attempts: HashMap::new(),
    };
    tokio::select! {
        _ = term.stopped() => janitor.metrics.overdue.set(0),
        never = rounds.repeat() => match never {},
    };
}

impl Rounds {
    async fn repeat(mut self) -> Infallible {
        loop {
            match self.find().await {
                Ok(found) => self.free_all(found).await,
                Err(error) => self.complain("cannot look for stuck objects", &error),
            }
            if let Err(error) = self.records.prune(self.janitor.rules.keep_records).await {
                self.complain("cannot delete old records", &error.into());
            }
            sleep(self.janitor.rules.interval).await;
        }
    }

    async fn find(&self) -> Result<Vec<Stuck>> {
        let (client, rules) = (&self.rescuer.client, &self.janitor.rules);
        let (namespaces, mut found) = (self.overdue_namespaces().await?, Vec::new());
        if namespaces.is_empty() {
            return Ok(found);
        }
        let (kinds, wanted) = (Kinds::discover(client).await?, Wanted::of(rules.listed.clone()));
        for name in &rules.kinds {
            // Match only the full name, as in the janitor's RBAC: a short name may come to mean
            // another kind.
            let Some(kind) =
                kinds.all.iter().find(|it| it.is_namespaced && it.to_string() == *name)
            else {
                tracing::warn!(
                    "the server has no namespaced kind {}; write it as PLURAL.GROUP",
                    safe(name)
                );
                continue;
            };
            for namespace in &namespaces {
                match Stuck::find(client, kind, Some(namespace), &wanted).await {
                    Ok(stuck) => found.extend(stuck),
                    Err(error) => {
                        self.complain(&format!("cannot list {kind} in {namespace}"), &error.into())
                    }
                }
            }
        }
        Ok(found)
    }

    async fn overdue_namespaces(&self) -> Result<Vec<String>> {
        let rules = &self.janitor.rules;
        let mut params = ListParams::default().fields("status.phase=Terminating");
        params.label_selector.clone_from(&rules.selector);
        let all = Objects::of::<Namespace>(&self.rescuer.client, None).list_metadata(&params).await;
        let all = all.context("cannot list namespaces")?.into_iter();
        let overdue = all.filter(|it| is_older(it.deletion_timestamp.as_ref(), rules.after));
        let names: Vec<_> =
            overdue.filter_map(|it| it.name).filter(|it| self.term.serves(it)).collect();
        self.janitor.metrics.overdue.set(names.len().try_into().unwrap_or(i64::MAX));
        Ok(names)
    }

    async fn free_all(&mut self, found: Vec<Stuck>) {
        let mut earlier = std::mem::take(&mut self.failed_attempts);
        for stuck in found {
            let attempts = earlier.remove(stuck.uid()).unwrap_or_default();
            if let Err(error) = self.free(&stuck, &attempts).await {
                self.complain(&format!("cannot free {stuck} yet"), &error);
                let (tries, why) = (attempts.tries.saturating_add(1), format!("{error:#}"));
                self.failed_attempts.insert(stuck.uid().to_owned(), FailedAttempts { tries, why });
            }
        }
    }

    async fn free(&self, stuck: &Stuck, attempts: &FailedAttempts) -> Result<()> {
        let task = match self.rescuer.plan(stuck).await {
            task if attempts.tries >= MOST_TRIES => task.given_up(&attempts.why),
            CleanupTask::Leave(leak) if leak.may_pass => bail!("{}", leak.why),
            task => task,
        };
        if let Some(freed) = self.rescuer.free(stuck, &task, &self.records).await? {
            self.janitor.metrics.count_release(stuck, &freed.cleanup);
            self.records.announce(stuck, &freed).await;
        }
        Ok(())
    }

    fn complain(&self, what: &str, error: &anyhow::Error) {
        self.janitor.metrics.failures.inc();
        tracing::warn!("{}", safe(&format!("{what}: {error:#}")));
    }
}

pub(super) fn is_older(time: Option<&Time>, age: Duration) -> bool {
    time.is_some_and(|time| time.0.checked_add(age).is_ok_and(|due| due <= Timestamp::now()))
}
