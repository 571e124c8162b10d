//! Sums a cluster up in one word, and says what it waits for.

use jiff::Timestamp;

use crate::cluster::members::{self, Leftover, Member, Members};
use crate::cluster::rolling::Progress;
use crate::cluster::status::{HEAD_READY, PROVISIONED};
use crate::cluster::suspension::Suspension;
use crate::cluster::{Planner, backoff, children, describe_problems, head};
use crate::pod::Pod;
use crate::pod_problem::{CRASH_LOOP, POD_PROBLEM, PodProblem, waiting_for};
use crate::redis::{Cleanup, CleanupReason};
use crate::{Written, conditions};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Phase {
    Provisioning,
    Running,
    Updating,
    Degraded,
    Suspending,
    Suspended,
    Invalid,
    Terminating,
    /// The head has stopped or cannot start, for this reason.
    HeadDown(String),
}

impl Phase {
    pub(super) fn name(&self) -> &str {
        match self {
            Self::Provisioning => "Provisioning",
            Self::Running => "Running",
            Self::Updating => "Updating",
            Self::Degraded => "Degraded",
            Self::Suspending => "Suspending",
            Self::Suspended => "Suspended",
            Self::Invalid => "Invalid",
            Self::Terminating => "Terminating",
            Self::HeadDown(reason) => reason,
        }
    }
}

pub(super) struct Summary {
    pub(super) phase: Phase,
    pub(super) message: String,
}

impl Summary {
    pub(super) fn new(phase: Phase, message: impl Into<String>) -> Self {
        Self { phase, message: message.into() }
    }
}

pub(super) struct Health<'a> {
    planner: &'a Planner<'a>,
    members: &'a Members<'a>,
    cleanup: Option<&'a Cleanup>,
    pub(super) suspension: Suspension,
    pub(super) update: Option<Progress>,
    pub(super) updating_groups: Vec<String>,
    /// The reason and the message of a failed write to a pod.
    pub(super) pod_failure: Option<(String, String)>,
    pub(super) child_failure: Option<(String, String)>,
}

impl<'a> Health<'a> {
    pub(super) fn new(
        planner: &'a Planner,
        members: &'a Members,
        written: &[Written],
        cleanup: Option<&'a Cleanup>,
    ) -> Self {
        let failure = |for_pods| {
            written
                .iter()
                .filter(|it| it.write.part.is_pod() == for_pods)
                .find_map(Written::problem)
        };
        let unbuildable = planner.blueprint.as_ref().ok().and_then(children::unbuildable);
        let (suspension, pod_failure) = (Suspension::of(planner).next(members), failure(true));
        let create_error = pod_failure.as_ref().map(|(_, message)| message.as_str());
        let update =
            Progress::of(planner, members, create_error).filter(|_| suspension == Suspension::Off);
        let (update, updating_groups) = update.unzip();
        Self {
            planner,
            members,
            cleanup,
            suspension,
            update,
            updating_groups: updating_groups.unwrap_or_default(),
            pod_failure,
            child_failure: failure(false)
                .or(unbuildable.map(|why| (children::CANNOT_BUILD_SERVICE.to_owned(), why))),
        }
    }

    pub(super) fn running_workers(&self) -> i32 {
        count(self.members.live_workers().filter(|pod| pod.is_running()))
    }

    pub(super) fn ready_workers(&self) -> i32 {
        count(self.members.live_workers().filter(|pod| pod.is_ready()))
    }

    pub(super) fn report(&self) -> Summary {
        let failure = self
            .pod_failure
            .as_ref()
            .or(self.child_failure.as_ref())
            .map(|(_, message)| message.clone());
        match (self.suspension, &self.planner.blueprint) {
            (Suspension::Complete, _) => {
                return Summary::new(Phase::Suspended, Suspension::why(self.planner));
            }
            (Suspension::Requested | Suspension::Underway, _) => {
                let left = self.members.all().filter(|member| !member.is_lost()).count();
                return Summary::new(
                    Phase::Suspending,
                    failure.unwrap_or(format!("waiting for pods to terminate: {left} left")),
                );
            }
            (Suspension::Off, Err(problems)) => {
                return Summary::new(Phase::Invalid, describe_problems(problems).1);
            }
            (Suspension::Off, Ok(_)) => {}
        }
        if let Some(problem) = self.head_problem_and_remedy() {
            return Summary::new(Phase::HeadDown(problem.reason), problem.message);
        }
        match (&self.update, &failure) {
            (Some(Progress::Underway(tally, _)), None) => {
                return Summary::new(Phase::Updating, tally);
            }
            (Some(Progress::Stalled(why)), _) => return Summary::new(Phase::Degraded, why),
            _ => {}
        }
        match failure.or_else(|| self.lacks()) {
            None => Summary::new(Phase::Running, "the head and all workers are ready"),
            Some(why) if conditions::is_true(self.planner.conditions(), PROVISIONED) => {
                Summary::new(Phase::Degraded, why)
            }
            Some(why) => Summary::new(Phase::Provisioning, why),
        }
    }

    /// Describes the first pod that is missing or not ready.
    pub(super) fn lacks(&self) -> Option<String> {
        let (head_is_ready, _, why) = self.head_readiness();
        if !head_is_ready {
            return Some(why);
        }
        if self.planner.blueprint.is_err() {
            return Some("the spec is invalid".to_owned());
        }
        self.planner.cluster.spec.worker_group_specs.iter().find_map(|group| {
            let name = &group.group_name;
            let own: Vec<Member> =
                self.members.workers.iter().filter(|it| it.group() == name).copied().collect();
            let wanted = group.wanted_replicas().saturating_mul(group.hosts());
            let ready = count(members::live(&own).filter(|pod| pod.is_ready()));
            (ready < wanted).then(|| {
                format!(
                    "{ready} of {wanted} workers of group {name} are ready{}",
                    blocking_pod_note(&own)
                )
            })
        })
    }

    /// The status, reason and message of `HeadPodReady`.
    pub(super) fn head_readiness(&self) -> (bool, String, String) {
        let Some(head) = self.members.head() else {
            let reason =
                if head::is_final(self.planner) { head::NOT_REPLACED } else { "HeadPodNotFound" };
            return (false, reason.to_owned(), self.why_no_head());
        };
        let pod = head.pod;
        if !head.is_live() {
            return (false, "Terminating".to_owned(), why_terminating(pod));
        }
        if pod.is_ready() && !pod.has_ended() {
            return (true, "HeadPodRunningAndReady".to_owned(), String::new());
        }
        if let Some(problem) = self.head_problem_and_remedy() {
            return (false, problem.reason, problem.message);
        }
        let starting =
            pod.containers().find_map(|container| Some(container.waiting()?.reason.clone()));
        let own = pod.unreadiness().and_then(|ready| ready.reason.clone());
        (false, starting.or(own).unwrap_or_else(|| "Unknown".to_owned()), waiting_for(pod))
    }

    fn head_problem(&self) -> Option<PodProblem> {
        let head = self.members.head().filter(Member::is_live)?.pod;
        if head.is_ready() && !head.has_ended() {
            return None;
        }
        let Some(problem) = PodProblem::of(head) else {
            // The successor of a head that kept exiting is no better until it is ready.
            let stored = conditions::find(self.planner.conditions(), POD_PROBLEM)?;
            let is_same_spec =
                stored.observed_generation == self.planner.cluster.metadata.generation;
            let was_heads =
                conditions::find(self.planner.conditions(), HEAD_READY)?.reason == CRASH_LOOP;
            let has_started = head.unscheduled().is_none();
            return PodProblem::stored_in(self.planner.conditions())
                .filter(|_| is_same_spec && was_heads && has_started);
        };
        let reason =
            if self.head_replaced_at().is_some() { CRASH_LOOP.to_owned() } else { problem.reason };
        // Ray dies of a Redis that refuses it with a stack trace, which pushes the cause out of the message.
        let has_exited = head.ray_container().is_some_and(|ray| ray.latest_exit().is_some());
        let redis = self.cleanup.filter(|it| has_exited && it.reason == CleanupReason::CannotErase);
        let redis = redis.map(|it| format!(". Its Redis may be the cause, since {}", it.message));
        Some(PodProblem { reason, message: problem.message + &redis.unwrap_or_default() })
    }

    fn head_problem_and_remedy(&self) -> Option<PodProblem> {
        let PodProblem { reason, message } = self.head_problem()?;
        let next =
            self.head_replaced_at().map(|time| format!(". The head will be replaced at {time}"));
        Some(PodProblem { reason, message: message + &next.unwrap_or_default() })
    }

    /// When a head that keeps exiting is replaced.
    fn head_replaced_at(&self) -> Option<Timestamp> {
        let head = self.members.head().filter(|it| it.is_live() && it.pod.has_ended())?.pod;
        backoff::head_pause_end(self.planner, head).and(backoff::held_until(self.planner, head))
    }

    /// The problem that matters most: the head's, or else that of the oldest worker that has one.
    pub(super) fn pod_problem(&self) -> Option<PodProblem> {
        let pods = self.members.heads.iter().chain(&self.members.workers);
        // An eviction that replaces a worker in a rolling update is no problem.
        let is_rolling = matches!(self.update, Some(Progress::Underway(..)));
        let mut pods = pods.filter(|it| !is_rolling || it.is_live() || it.is_lost());
        let found = self
            .head_problem()
            .or_else(|| pods.find_map(|it| PodProblem::any(it.pod, self.planner.now)));
        // A job's sidecar exits with 0 when its work is done.
        let found = found.filter(|it| it.reason != "Completed");
        // The successor of a worker that kept exiting is no better until it is ready.
        let is_looping =
            backoff::are_workers_failing(self.planner, self.members) && self.lacks().is_some();
        found.or_else(|| {
            PodProblem::stored_in(self.planner.conditions())
                .filter(|_| is_looping && self.suspension == Suspension::Off)
        })
    }

    fn why_no_head(&self) -> String {
        if let Some(cleanup) = self.cleanup.filter(|it| it.reason.holds_head()) {
            return cleanup.message.clone();
        }
        if let Some(pod) = self.members.serving_lost_head {
            return format!(
                "head pod {} is stuck terminating and Ray may still run in it, so no new head starts \
                 until it stops answering; repair or shut down its node",
                pod.name()
            );
        }
        let leftover = |kind, name| {
            format!(
                "waiting for {kind} {name}, left by an earlier cluster of this name, to be deleted"
            )
        };
        match self.members.leftover {
            Some(Leftover::Head(head)) => leftover("pod", head.pod.name()),
            Some(Leftover::Token(secret)) => {
                leftover("Secret", secret.metadata.name.as_deref().unwrap_or_default())
            }
            None if head::is_final(self.planner) => format!(
                "the head pod is gone, and the annotation {} forbids a new one",
                rayward_api::keys::DISABLE_PROVISIONED_HEAD_RESTART
            ),
            None => self.members.unfit_claim.clone().unwrap_or_else(|| {
                format!("there is no head pod{}", blocking_pod_note(&self.members.heads))
            }),
        }
    }
}

/// Names the pod that most needs a look, as the tail of a sentence. Pods that are merely starting
/// are not named, since each new name would cost a status write.
fn blocking_pod_note(members: &[Member]) -> String {
    let is_hindered = |pod: &&Pod| {
        !pod.is_ready() && (PodProblem::of(pod).is_some() || pod.unscheduled().is_some())
    };
    if let Some(pod) = members::live(members).find(is_hindered) {
        return format!("; {}", waiting_for(pod));
    }
    match members.iter().filter(|member| !member.is_live()).max_by_key(|member| member.is_lost()) {
        Some(stuck) if stuck.is_lost() => {
            format!(
                "; pod {} is stuck terminating, on a lost node or held by a finalizer",
                stuck.pod.name()
            )
        }
        Some(leaving) => format!("; {}", why_terminating(leaving.pod)),
        None => String::new(),
    }
}

fn why_terminating(pod: &Pod) -> String {
    let waiting = || format!("waiting for pod {} to terminate", pod.name());
    PodProblem::of_disruption(pod).map_or_else(waiting, |problem| problem.message)
}

fn count<T>(items: impl Iterator<Item = T>) -> i32 {
    i32::try_from(items.count()).unwrap_or(i32::MAX)
}
