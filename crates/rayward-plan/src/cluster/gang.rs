//! Manages the objects that a gang scheduler reads. No pod is created without them, but unwanted
//! pods are still deleted.

use super::suspension::Suspension;
use super::{Observed, Plan, Planner};
use crate::gang::plan::{BLOCKED, GangPlan, POLL};
use crate::gang::{self, Gang};
use crate::{Child, ChildKind};

pub(super) fn plan(planner: &Planner, gang_plan: &GangPlan, plan: &mut Plan) {
    if gang_plan.holds_pods {
        plan.wake_by(planner.now + POLL);
    }
    plan.writes.extend(gang_plan.write.clone());
}

/// The reason and the message for what keeps pods from being made.
pub(super) fn obstacle(planner: &Planner, observed: &Observed) -> Option<(String, String)> {
    Some((BLOCKED.to_owned(), gang_plan(planner, observed).obstacle?))
}

pub(super) fn gang_plan<'a>(planner: &Planner, observed: &Observed<'a>) -> GangPlan {
    let Some(scheduler) = gang::scheduler(planner.settings) else { return GangPlan::default() };
    let gang = Gang::of(planner.cluster);
    let of_gang = |(kind, child): &(ChildKind, &'a Child)| match kind {
        ChildKind::Gang(kind) => Some((*kind, *child)),
        _ => None,
    };
    let found: Vec<_> = observed.children.iter().filter_map(of_gang).collect();
    let reservation = scheduler.kinds().iter().find(|kind| kind.reserves_capacity());
    let mut owners = planner.cluster.metadata.owner_references.iter().flatten();
    let job = owners.find(|owner| owner.kind == "RayJob");
    match (Suspension::of(planner), reservation, job) {
        (Suspension::Off, Some(kind), Some(job)) => {
            GangPlan::awaiting(*kind, gang.owner, &job.uid, &found)
        }
        (Suspension::Off, ..) if planner.blueprint.is_ok() => {
            GangPlan::of(scheduler, &gang, &found)
        }
        (Suspension::Underway | Suspension::Complete, Some(_), _) => {
            GangPlan::release(gang.owner, &found)
        }
        _ => GangPlan::default(),
    }
}
