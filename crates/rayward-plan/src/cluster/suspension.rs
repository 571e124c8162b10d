//! Suspending deletes every pod and keeps everything else.
//!
//! The intent is stored in a condition before the first pod goes, and then holds to the end even
//! if `suspend` is taken back. So a cluster never resumes with half of its old pods.

use super::members::Members;
use super::status::{SUSPENDED, SUSPENDING};
use super::{Plan, Planner, expiry, has_expired};
use crate::{Part, conditions};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Suspension {
    Off,
    /// Asked for by the spec or by an expiry, and not yet stored in the status.
    Requested,
    Underway,
    Complete,
}

impl Suspension {
    pub(super) fn of(planner: &Planner) -> Self {
        let stored = |kind| conditions::is_true(planner.conditions(), kind);
        match planner.cluster.spec.is_suspended() || has_expired(&planner.cluster.metadata) {
            _ if stored(SUSPENDING) => Self::Underway,
            true if stored(SUSPENDED) => Self::Complete,
            true => Self::Requested,
            false => Self::Off,
        }
    }

    /// Says what suspends the cluster. `spec.suspend` comes last, since Kueue sets it in answer to the others.
    pub(super) fn why(planner: &Planner) -> String {
        match expiry::why_suspended(&planner.cluster.metadata) {
            Some(why) => why,
            None if planner.cluster.spec.idle_suspend => {
                "the cluster was idle; set spec.idleSuspend to false to resume".to_owned()
            }
            None => "spec.suspend is true".to_owned(),
        }
    }

    pub(super) fn plan(self, members: &Members, plan: &mut Plan) {
        if matches!(self, Self::Underway | Self::Complete) {
            let live =
                members.all().filter(super::members::Member::is_live).map(|member| member.pod);
            plan.delete(Part::AllPods, "the cluster is suspended", live);
        }
    }

    /// The stage to store, given the pods that are left.
    pub(super) fn next(self, members: &Members) -> Self {
        match self {
            Self::Requested | Self::Underway if members.all().all(|member| member.is_lost()) => {
                Self::Complete
            }
            Self::Requested => Self::Underway,
            settled => settled,
        }
    }
}
