//! Pays through a Job in the cluster's namespace.

use jiff::Timestamp;
use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::{Pod, Secret, ServiceAccount};
use kube::api::ListParams;
use kube_lifecycle::{Debt, Failure, Payment};
use ray_client::redis::job::{Exit, ORDER_VARIABLE, Order, SCRIPT};
use rayward_plan::redis::{CleanupJob, JobProgress, Mode, Storage};
use serde_json::Value;

use super::direct::target;
use super::turns::IN_USE_ELSEWHERE;
use super::{Redis, RedisKeys};
use crate::live::Live;

/// A Job that exists.
pub(super) enum Found {
    Underway(Value),
    Finished(Value, Payment),
    /// It stays for a while, and no other is made until it has gone.
    Failed(Result<Payment, Failure>),
}

impl Redis {
    pub(super) async fn find_job(
        &self,
        debt: &Debt<RedisKeys>,
        storage: &Storage,
    ) -> Result<Option<Found>, Failure> {
        if self.options.mode == Mode::Direct {
            return Ok(None);
        }
        let (plan, namespace) = (
            CleanupJob::new(storage, &debt.owner().name, debt.name()),
            Some(storage.namespace.as_str()),
        );
        let jobs = Live::of::<Job>(&self.client, namespace);
        let job = jobs
            .get(&plan.name)
            .await
            .or_else(|error| if error.is_denial() { Ok(None) } else { Err(error) })?;
        let Some(job) = job else { return Ok(None) };
        let pods = Live::of::<Pod>(&self.client, namespace)
            .list(&ListParams::default().labels(&plan.selector()))
            .await?;
        let failure = |why: &str| {
            Failure::temporary(format_args!(
                "Job {}/{} failed: {why}",
                storage.namespace, plan.name
            ))
        };
        let broken = || Found::Failed(Err(failure("see its pod's log")));
        Ok(Some(match CleanupJob::progress(&job, &pods, Timestamp::now()) {
            JobProgress::Underway => Found::Underway(job),
            JobProgress::Stalled(patch) => {
                jobs.patch(&plan.name, &patch).await.map(|()| Found::Underway(job))?
            }
            JobProgress::NeverStarted => {
                Found::Failed(Ok(Payment::Untouched(failure("its pod did not start"))))
            }
            JobProgress::Lost => broken(),
            JobProgress::Exited(code) => match Exit::from_code(code) {
                Exit::Erased => Found::Finished(job, Payment::Done),
                Exit::InUseElsewhere => {
                    Found::Finished(job, Payment::Hold(IN_USE_ELSEWHERE.to_owned()))
                }
                Exit::Untouched(why) => Found::Failed(Ok(Payment::Untouched(failure(why)))),
                Exit::Unknown => broken(),
            },
        }))
    }

    /// Fails unless a Job is allowed, and would be made in the namespace that the debt came from.
    pub(super) async fn check_job_is_possible(
        &self,
        storage: &Storage,
        why_not_direct: &str,
    ) -> Result<(), Failure> {
        if self.options.mode == Mode::Direct {
            return Err(Failure::temporary(why_not_direct));
        }
        let no_job = |why: &dyn std::fmt::Display| {
            Failure::temporary(format_args!("{why_not_direct}. A Job cannot do it instead: {why}"))
        };
        match self.has_lost_namespace(storage).await {
            Ok(false) => Ok(()),
            Ok(true) => Err(no_job(&"the cluster's namespace is gone")),
            Err(failure) => Err(no_job(&failure)),
        }
    }

    pub(super) async fn start_job(
        &self,
        debt: &Debt<RedisKeys>,
        storage: &Storage,
    ) -> Result<Payment, Failure> {
        let (plan, namespace) = (
            CleanupJob::new(storage, &debt.owner().name, debt.name()),
            Some(storage.namespace.as_str()),
        );
        let mut account = storage.runner.service_account.as_deref();
        if let Some(name) = account {
            // One that the operator made for the autoscaler goes with the cluster.
            let found = Live::of::<ServiceAccount>(&self.client, namespace).get(name).await?;
            account = account.filter(|_| {
                found.is_some_and(|it| {
                    it["metadata"]["ownerReferences"][0]["uid"] != debt.owner().uid
                })
            });
        }
        match Live::of::<Job>(&self.client, namespace)
            .create(&plan.job(SCRIPT, ORDER_VARIABLE, account))
            .await
        {
            Ok(job) => self.give_order(&job, debt, storage).await,
            // Without its Secret, even a Job that was made after all does nothing.
            Err(error) => Ok(Payment::Untouched(Failure::temporary(format_args!(
                "cannot create a cleanup Job: {error}"
            )))),
        }
    }

    /// The Secret comes second, so that it is owned by the Job from the start and cannot be left behind.
    pub(super) async fn give_order(
        &self,
        job: &Value,
        debt: &Debt<RedisKeys>,
        storage: &Storage,
    ) -> Result<Payment, Failure> {
        let plan = CleanupJob::new(storage, &debt.owner().name, debt.name());
        let secrets = Live::of::<Secret>(&self.client, Some(&storage.namespace));
        if secrets.get(&plan.name).await?.is_none() {
            // The namespace may be another's by now, with a Job of this name as bait.
            self.check_job_is_possible(storage, "the operator does not erase the keys itself")
                .await?;
            let rotated = self.with_current_password(storage).await;
            let order = Order {
                target: &target(rotated.as_ref().unwrap_or(storage)),
                marker: &self.marker(debt.owner(), storage).await?,
                not_after: CleanupJob::not_after(job).as_second(),
                despite_markers: debt.is_approved(),
                ca_file: storage.certificates.ca_file.as_deref(),
            };
            secrets.create(&plan.secret(job, &order.to_json())).await?;
        }
        Ok(Payment::Underway)
    }

    pub(super) async fn remove_job(&self, job: &Value) {
        let namespace = job["metadata"]["namespace"].as_str();
        if let Err(error) = Live::of::<Job>(&self.client, namespace).delete(job).await {
            tracing::info!(%error, "cannot delete a finished cleanup Job; it will expire");
        }
    }
}
