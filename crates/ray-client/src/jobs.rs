//! Ray's Jobs API.

use http::{Method, Request, StatusCode};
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
    /// The entrypoint's exit code, once it has one.
    pub driver_exit_code: Option<i32>,
    /// The node that runs the entrypoint and has its log, once it has started.
    pub driver_node_id: Option<String>,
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

    /// The last lines that a job has printed. Unlike [`job_logs`](Self::job_logs), this does not make
    /// the head read the whole file.
    pub async fn job_log_tail(&self, id: &str, node: &str, lines: u32) -> Result<Vec<u8>, Error> {
        self.read(&log_path("file", id, node, lines)).await
    }

    /// The request whose answer is a job's last lines and then, without end, all that it prints.
    pub fn job_log_stream(
        &self,
        id: &str,
        node: &str,
        lines: u32,
    ) -> Result<Request<Vec<u8>>, Error> {
        self.request(Method::GET, &log_path("stream", id, node, lines), Vec::new())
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

/// Without `format=text`, Ray 2.34 to 2.44 puts a digit before each 64 KiB. Earlier releases always do.
fn log_path(media: &str, id: &str, node: &str, lines: u32) -> String {
    let (id, node) = (escaped(id), escaped(node));
    format!("/api/v0/logs/{media}?format=text&lines={lines}&submission_id={id}&node_id={node}")
}

fn unless_missing<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(Error::Refused { code: StatusCode::NOT_FOUND, .. }) => Ok(None),
        result => result.map(Some),
    }
}
