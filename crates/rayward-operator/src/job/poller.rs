//! Asks Ray about one job, and submits or stops it when told to.

use std::time::Duration;

use http::StatusCode;
use jiff::Timestamp;
use ray_client::{Dashboard, Error, Job};
use rayward_api::job::JobStatus;
use rayward_plan::job::{
    Answer, Command, IfMissing, JobInfo, LONGEST_LOG, Log, PollRequest, PollResult, SubmitOnce,
};
use tokio::time::Instant;

use crate::dialer::DashboardClient;
use crate::pollers::PollerHandle;

const POLL: Duration = Duration::from_millis(750);
const SLOWEST_POLL: Duration = Duration::from_secs(5);
/// The pause between polls, as a multiple of the last poll's duration. A slow head, such as one
/// that many jobs share, is thus asked less often.
const RESTS_PER_CALL: u32 = 4;
/// The failed calls in a row after which Ray counts as not answering. A busy head misses a call now
/// and then, and that must not cause a write.
const MISSES: u32 = 3;
const SECOND_TRY: Duration = Duration::from_millis(250);
/// The bytes kept of a text from Ray. A job's message ends with its last lines of output.
const LONGEST_TEXT: usize = 32 << 10;

const LOG_LINES: u32 = 2000;
/// The longest that a failure is held back for its log.
const LOG_DEADLINE: Duration = Duration::from_secs(5);

/// What this poller has seen of the job.
#[derive(Default)]
struct History {
    submission: SubmitOnce,
    /// The job's start time, and the session that Ray had when the poller first saw that.
    run: Option<(Option<i64>, Option<String>)>,
}

pub(super) async fn run(
    mut client: DashboardClient,
    mut handle: PollerHandle<PollRequest, PollResult>,
) {
    let (mut history, mut misses, mut failing_since) = (History::default(), 0, None);
    let mut has_ended = false;
    loop {
        let (poll, began) = (handle.poll(), Instant::now());
        // An end is final, even if Ray forgets it before it has been stored.
        if has_ended || poll.command == Command::Idle {
            handle.sleep(Duration::from_hours(1)).await;
            continue;
        }
        let visit = async {
            let no_address = || Error::Unreachable("the head has no address".to_owned());
            let dashboard =
                client.dashboard(poll.dashboard.as_ref().ok_or_else(no_address)?).await?;
            history.visit(dashboard, &poll).await
        };
        let answer = match visit.await.inspect_err(|error| client.note(error)) {
            Ok(answer) => {
                (misses, failing_since) = (0, None);
                has_ended = matches!(&answer, Answer::Known(job) if job.status.is_final());
                Some(answer)
            }
            Err(error) => {
                misses += 1;
                // The first error is kept, since each new text would cost a status write.
                let (since, why) = failing_since
                    .get_or_insert_with(|| (Timestamp::now(), error.to_string()))
                    .clone();
                (misses >= MISSES).then_some(Answer::Silent { since, why })
            }
        };
        if answer.is_none() {
            handle.sleep(SECOND_TRY).await;
            continue;
        }
        let confirms =
            if let Command::Confirm(reason) = poll.command { Some(reason) } else { None };
        handle.update_result(|polled| *polled = PollResult { answer, confirms });
        handle.sleep((began.elapsed() * RESTS_PER_CALL).clamp(POLL, SLOWEST_POLL)).await;
    }
}

impl History {
    async fn visit(&mut self, dashboard: &Dashboard, poll: &PollRequest) -> Result<Answer, Error> {
        if let Some(job) = dashboard.find_job(&poll.id).await? {
            if poll.command == Command::Stop && !job.status.is_final() {
                dashboard.stop_job(&poll.id).await?;
            }
            return self.found(dashboard, poll, job).await;
        }
        match self.submission.if_missing(&poll.command) {
            IfMissing::Report(answer) => return Ok(answer),
            IfMissing::CountFailure => {
                return Err(Error::Unreachable(
                    "requests to submit the job keep failing".to_owned(),
                ));
            }
            IfMissing::AskForSession => {}
        }
        let session = dashboard.session().await?.map(shortened);
        let Some(request) = SubmitOnce::request(&poll.command, session.as_deref()) else {
            return Ok(Answer::Unknown { session });
        };
        match dashboard.submit_job(request).await {
            Ok(()) => {
                self.submission = SubmitOnce::Seen;
                self.found(dashboard, poll, dashboard.job(&poll.id).await?).await
            }
            Err(Error::Refused { code: StatusCode::BAD_REQUEST, text }) => {
                self.submission = SubmitOnce::Rejected(text.clone());
                Ok(Answer::Refused(text))
            }
            Err(error) => {
                self.submission = SubmitOnce::Unsent;
                Err(error)
            }
        }
    }

    async fn found(
        &mut self,
        dashboard: &Dashboard,
        poll: &PollRequest,
        job: Job,
    ) -> Result<Answer, Error> {
        self.submission = SubmitOnce::Seen;
        // The job is cut down before the next call, which may take a while.
        let node = job.driver_node_id.clone().map(shortened);
        let (start_time, info) = (job.start_time, describe(job));
        let session = match self.run.take().filter(|(start, _)| *start == start_time) {
            Some((_, session)) => session,
            None => dashboard.session().await?.map(shortened),
        };
        self.run = Some((start_time, session.clone()));
        let is_failing =
            info.status == JobStatus::Failed || matches!(poll.command, Command::Confirm(_));
        let log = match node.filter(|_| is_failing) {
            Some(node) => log_tail(dashboard, &poll.id, &node).await,
            None => None,
        };
        Ok(Answer::Known(JobInfo { session, log, ..info }))
    }
}

/// Fetches the end of a job's log, unless that fails or takes long.
async fn log_tail(dashboard: &Dashboard, id: &str, node: &str) -> Option<Log> {
    let fetch = async {
        match dashboard.job_log_tail(id, node, LOG_LINES).await {
            Err(Error::TooLarge) => dashboard.job_log_tail(id, node, LOG_LINES / 100).await,
            result => result,
        }
    };
    let log = tokio::time::timeout(LOG_DEADLINE, fetch).await.ok()?.ok()?;
    Some(Log(log[log.len().saturating_sub(LONGEST_LOG)..].into()))
}

fn shortened(mut text: String) -> String {
    text.truncate(text.floor_char_boundary(LONGEST_TEXT));
    text.shrink_to_fit();
    text
}

fn describe(job: Job) -> JobInfo {
    let time = |millis: Option<i64>| Timestamp::from_millisecond(millis.filter(|it| *it > 0)?).ok();
    let status = match job.status {
        ray_client::JobStatus::Pending => JobStatus::Pending,
        ray_client::JobStatus::Running => JobStatus::Running,
        ray_client::JobStatus::Stopped => JobStatus::Stopped,
        ray_client::JobStatus::Succeeded => JobStatus::Succeeded,
        ray_client::JobStatus::Failed => JobStatus::Failed,
    };
    JobInfo {
        status,
        message: job.message.map(shortened),
        entrypoint: job.entrypoint.map(shortened),
        session: None,
        exit_code: job.driver_exit_code,
        log: None,
        start: time(job.start_time),
        end: time(job.end_time),
    }
}
