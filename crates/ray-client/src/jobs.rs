//! Ray's Jobs API.

use http::Method;
use serde::{Deserialize, Serialize};

use crate::dashboard::escaped;
use crate::{Dashboard, Error};

/// A job to run.
#[derive(Debug, Serialize)]
pub struct Submission<'a> {
    /// A name that no other job in the cluster has.
    #[serde(rename = "submission_id")]
    pub id: &'a str,
    /// A shell command.
    pub entrypoint: &'a str,
}

/// What Ray knows of a job.
#[derive(Debug, Deserialize)]
pub struct Job {
    /// How far it has come.
    pub status: JobStatus,
    /// Ray's explanation of the status.
    pub message: Option<String>,
}

/// The stages of a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
#[expect(missing_docs, reason = "these are Ray's own words")]
pub enum JobStatus {
    Pending,
    Running,
    Stopped,
    Succeeded,
    Failed,
}

impl Dashboard {
    /// Starts a job.
    pub async fn submit_job(&self, job: &Submission<'_>) -> Result<(), Error> {
        // Ray needs the final slash.
        self.write(Method::POST, "/api/jobs/", job).await.map(drop)
    }

    /// Asks after a job.
    pub async fn job(&self, id: &str) -> Result<Job, Error> {
        self.get(&format!("/api/jobs/{}", escaped(id))).await
    }

    /// What a job has printed so far.
    pub async fn job_logs(&self, id: &str) -> Result<String, Error> {
        #[derive(Deserialize)]
        struct Logs {
            logs: String,
        }
        Ok(self.get::<Logs>(&format!("/api/jobs/{}/logs", escaped(id))).await?.logs)
    }
}
