//! Ray's Jobs API.

use http::{Method, StatusCode};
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
    /// The command that it runs.
    pub entrypoint: Option<String>,
    /// When it began, in milliseconds since 1970.
    pub start_time: Option<i64>,
    /// When it ended, likewise.
    pub end_time: Option<i64>,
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

impl JobStatus {
    /// Whether the job has ended.
    pub fn is_final(self) -> bool {
        !matches!(self, Self::Pending | Self::Running)
    }
}

impl Dashboard {
    /// Starts a job, from a [`Submission`] or a fuller request. Ray refuses an id that it knows.
    pub async fn submit_job(&self, job: &(impl Serialize + Sync)) -> Result<(), Error> {
        // Ray needs the final slash.
        self.write(Method::POST, "/api/jobs/", job).await.map(drop)
    }

    /// Reads a job's status.
    pub async fn job(&self, id: &str) -> Result<Job, Error> {
        self.get(&format!("/api/jobs/{}", escaped(id))).await
    }

    /// Like [`job`](Self::job), but returns `None` for a job that Ray does not know.
    pub async fn find_job(&self, id: &str) -> Result<Option<Job>, Error> {
        unless_missing(self.job(id).await)
    }

    /// Asks for a job to be stopped. That takes a moment, and one that is still pending may ignore
    /// it, so repeat this until the job has ended.
    pub async fn stop_job(&self, id: &str) -> Result<(), Error> {
        let path = format!("/api/jobs/{}/stop", escaped(id));
        unless_missing(self.write(Method::POST, &path, &serde_json::Map::new()).await).map(drop)
    }

    /// Reads Ray's session name, which lasts as long as Ray keeps its jobs. `None` for old
    /// releases, which do not report it.
    pub async fn session(&self) -> Result<Option<String>, Error> {
        #[derive(Deserialize)]
        struct Version {
            session_name: Option<String>,
        }
        Ok(unless_missing(self.get::<Version>("/api/version").await)?
            .and_then(|it| it.session_name))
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

fn unless_missing<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(Error::Refused { code: StatusCode::NOT_FOUND, .. }) => Ok(None),
        result => result.map(Some),
    }
}
