//! Stops the job that a deleted RayJob left on a shared cluster.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use kube::Client;
use kube_lifecycle::{Claim, Debt, Due, Failure, Fate, Owed, Payer, Payment};
use rayward_api::RayCluster;
use rayward_plan::Settings;
use rayward_plan::cluster::has_expired;
use rayward_plan::job::SharedJob;
use serde::{Deserialize, Serialize};

use super::debts::Debts;
use crate::dialer::Dialer;
use kube_lifecycle::Objects;

/// How long a submitter may still submit the job after its RayJob is deleted. It lives on for its
/// grace period.
const LATE_SUBMISSION: SignedDuration = SignedDuration::from_secs(40);

/// What a RayJob on a shared cluster owes.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct RunningJob(pub SharedJob);

/// How far a job is from being stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stopping {
    /// Ray has been asked. Try again until it has ended.
    Underway,
    /// The job has ended, in whatever way.
    Ended,
    /// Ray has no such job.
    Unknown,
    /// The cluster is gone, terminating or suspended, which ends the job too.
    NoCluster,
}

impl Owed for RunningJob {
    const LEDGER: &str = "job";

    fn summary(&self) -> String {
        self.0.to_string()
    }
}

impl RunningJob {
    /// Tries once to stop the job, through the API server's proxy and with no operator. The caller
    /// must see to it that no other RayJob [claims](SharedJob::is_claimed_by) it.
    pub async fn stop(&self, client: &Client) -> Result<Stopping, Failure> {
        let settings = Settings::default();
        let dialer = Dialer::new(client.clone(), None, settings.cluster_domain.clone());
        self.stop_with(client, &dialer, &settings).await
    }

    async fn stop_with(
        &self,
        client: &Client,
        dialer: &Dialer,
        settings: &Settings,
    ) -> Result<Stopping, Failure> {
        let Self(job) = self;
        // The cluster is read from the API server, since its address may now belong to a new
        // cluster with the same name.
        let cluster =
            Objects::of::<RayCluster>(client, Some(&job.namespace)).get(&job.cluster).await?;
        // The decoder's error may quote a password.
        let cluster = cluster.map(RayCluster::deserialize).transpose();
        let cluster =
            cluster.map_err(|_| Failure::temporary("the cluster's spec cannot be read"))?;
        let has_pods = |it: &RayCluster| !it.spec.is_suspended() && !has_expired(&it.metadata);
        let Some(cluster) = cluster.filter(|it| job.runs_on(it) && has_pods(it)) else {
            return Ok(Stopping::NoCluster);
        };
        let access = SharedJob::access(&cluster, settings)
            .ok_or_else(|| Failure::temporary("the cluster's head has no address"))?;
        let mut client = dialer.dashboard_client();
        let dashboard = client.dashboard(&access).await?;
        Ok(match dashboard.find_job(&job.job_id).await? {
            None => Stopping::Unknown,
            Some(found) if found.status.is_final() => Stopping::Ended,
            Some(_) => dashboard.stop_job(&job.job_id).await.map(|()| Stopping::Underway)?,
        })
    }
}

pub(super) struct JobPayer(pub(super) Arc<Debts>);

impl Payer for JobPayer {
    type Owed = RunningJob;

    /// Says whether to stop the job now. A deletion cannot be undone, so this need not wait for it
    /// to finish.
    async fn is_due(
        &self,
        _: &RunningJob,
        _: &Debt<RunningJob>,
        fate: Fate,
    ) -> Result<Due, Failure> {
        Ok(match fate {
            // Its cluster is in the same namespace, and is deleted too.
            Fate::Doomed => Due::No,
            _ => Due::Yes,
        })
    }

    async fn pay(
        &self,
        job: &RunningJob,
        debt: &Debt<RunningJob>,
        _: &Claim,
    ) -> Result<Payment, Failure> {
        let Debts { client, dialer, settings, .. } = &*self.0;
        if let Some(name) = self.0.find_job(|it| job.0.is_followed_by(it)) {
            return Ok(Payment::Moot(format!("RayJob {name} has taken the job over")));
        }
        // A new RayJob with the job's ID has yet to find out whether it runs the same command.
        if self.0.find_job(|it| job.0.is_claimed_by(it)).is_some() {
            return Ok(Payment::Underway);
        }
        let is_recent = Timestamp::now().duration_since(debt.since()) < LATE_SUBMISSION;
        Ok(match job.stop_with(client, dialer, settings).await {
            Ok(Stopping::Underway) => Payment::Underway,
            Ok(Stopping::Unknown) if is_recent => Payment::Underway,
            Ok(Stopping::Unknown) => Payment::Moot("Ray has no such job".to_owned()),
            Ok(Stopping::NoCluster) => {
                Payment::Moot("the job's cluster was deleted or suspended".to_owned())
            }
            Ok(Stopping::Ended) => Payment::Done,
            Err(failure) => Payment::Untouched(failure),
        })
    }
}
