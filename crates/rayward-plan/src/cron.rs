//! Decides when a RayCronJob creates a RayJob, and which of its RayJobs are deleted.

mod run;
mod status;
#[cfg(test)]
mod tests;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use rayward_api::job::{ConcurrencyPolicy, Schedule};
use rayward_api::{FeatureGates, Gate, Problem, RayCronJob, validate_cron_job};

pub use self::run::Run;
use self::run::RunState;
pub use self::status::{CLUSTERS_PILE_UP, has_stored_tick, status_patch};
use crate::child::Ownership;
use crate::parent::Parent;
use crate::{Part, Write};

/// Decides one reconcile of one RayCronJob.
pub struct Planner<'a> {
    cron_job: &'a RayCronJob,
    schedule: Result<Schedule, Halt>,
    now: Timestamp,
}

/// Why nothing is made or deleted.
enum Halt {
    GateOff,
    Paused,
    Invalid(Vec<Problem>),
}

/// The next steps for one RayCronJob.
#[derive(Debug, Default)]
pub struct Plan {
    /// The RayJob that is due.
    pub start: Option<Start>,
    /// Deletions of RayJobs beyond the history limits. They wait until the status has been stored.
    pub pruning: Vec<Write>,
    /// The next tick, or scheduled time.
    pub wake_at: Option<Timestamp>,
    overdue: Option<Overdue>,
}

/// The RayJob for one tick.
///
/// Its name comes from the tick, so making it again is harmless. The tick is stored afterwards, and
/// the job does not start until then; see [`has_stored_tick`]. So no crash loses a run or doubles one.
#[derive(Debug)]
pub struct Start {
    /// Deletions that must succeed first.
    pub replacing: Vec<Write>,
    /// The creation.
    pub job: Write,
}

/// Why the latest tick has no RayJob.
#[derive(Debug)]
enum Overdue {
    Waiting { tick: Timestamp, behind: String },
    Missed { tick: Timestamp },
}

impl<'a> Planner<'a> {
    /// Validates the RayCronJob. `unreadable` is the field that did not decode, if any. `local` is
    /// the operator's time zone.
    pub fn new(
        cron_job: &'a RayCronJob,
        unreadable: Option<Problem>,
        gates: &FeatureGates,
        local: &TimeZone,
        now: Timestamp,
    ) -> Self {
        let problems = unreadable.map_or_else(|| validate_cron_job(cron_job, gates), |it| vec![it]);
        let schedule = if !gates.is_enabled(Gate::RayCronJob) {
            Err(Halt::GateOff)
        } else if crate::pause::is_paused(&cron_job.metadata) {
            Err(Halt::Paused)
        } else if problems.is_empty() {
            cron_job.spec.ticks(local).map_err(|problem| Halt::Invalid(vec![problem]))
        } else {
            Err(Halt::Invalid(problems))
        };
        Self { cron_job, schedule, now }
    }

    /// Plans the next run and the pruning. `labelled` are the RayJobs that carry the cron job's
    /// name.
    pub fn plan(&self, labelled: &[&Run]) -> Plan {
        let (Ok(schedule), None) = (&self.schedule, &self.cron_job.metadata.deletion_timestamp)
        else {
            return Plan::default();
        };
        let (spec, runs) = (&self.cron_job.spec, self.own(labelled));
        let mut plan = Plan { pruning: self.pruning(&runs), ..Plan::default() };
        if spec.suspend {
            return plan;
        }
        let created = self.cron_job.metadata.creation_timestamp.as_ref().map(|it| it.0);
        let previous = self.last_tick(&runs).or(created).unwrap_or(self.now);
        let due = schedule.latest(previous, self.now);
        plan.wake_at = schedule.next(due.unwrap_or(previous));
        let Some(tick) = due else { return plan };

        let delay = self.now.as_second() - tick.as_second();
        let mut active = runs.iter().filter(|run| run.state() == RunState::Active).peekable();
        let replacing = match (&spec.concurrency_policy, active.peek()) {
            _ if spec.starting_deadline_seconds.is_some_and(|it| delay > it.into()) => {
                return Plan { overdue: Some(Overdue::Missed { tick }), ..plan };
            }
            (Some(ConcurrencyPolicy::Forbid), Some(run)) => {
                let behind = run.name().to_owned();
                return Plan { overdue: Some(Overdue::Waiting { tick, behind }), ..plan };
            }
            (Some(ConcurrencyPolicy::Replace), _) => {
                active.filter_map(|run| run.deletion("the next run replaces it")).collect()
            }
            _ => Vec::new(),
        };
        let job = run::build(self.parent(), &spec.job_template, schedule, tick);
        Plan { start: Some(Start { replacing, job: Write::create(Part::RayJob, job) }), ..plan }
    }

    fn pruning(&self, runs: &[&Run]) -> Vec<Write> {
        let spec = &self.cron_job.spec;
        let surplus = |state, limit: Option<i32>, field| {
            let kept = limit.and_then(|it| it.try_into().ok()).unwrap_or(usize::MAX);
            let newest_first = runs.iter().rev().filter(|run| run.state() == state);
            let why = format!("the history exceeds {field}");
            newest_first.filter_map(|run| run.deletion(&why)).skip(kept).collect::<Vec<_>>()
        };
        [
            surplus(
                RunState::Succeeded,
                spec.successful_jobs_history_limit,
                "successfulJobsHistoryLimit",
            ),
            surplus(RunState::Failed, spec.failed_jobs_history_limit, "failedJobsHistoryLimit"),
        ]
        .concat()
    }

    /// The latest tick that has had a RayJob. One is made before its tick is stored.
    fn last_tick(&self, runs: &[&Run]) -> Option<Timestamp> {
        let stored = self.cron_job.status.as_ref().and_then(|it| it.last_schedule_time.as_ref());
        let shown = runs.iter().filter_map(|run| run.tick()).filter(|tick| *tick <= self.now);
        shown.chain(stored.map(|it| it.0)).max()
    }

    /// Returns the RayJobs that this RayCronJob owns, oldest first. Orphans are not adopted:
    /// someone chose to keep them.
    fn own<'r>(&self, labelled: &[&'r Run]) -> Vec<&'r Run> {
        let is_own = |run: &&Run| self.parent().ownership(&run.metadata) == Ownership::Ours;
        let mut runs: Vec<_> = labelled.iter().copied().filter(is_own).collect();
        runs.sort_by_key(|run| (run.metadata.creation_timestamp.clone(), run.name()));
        runs
    }

    fn parent(&self) -> Parent<'a> {
        Parent { kind: "RayCronJob", metadata: &self.cron_job.metadata }
    }
}
