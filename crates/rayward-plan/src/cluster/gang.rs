//! Keeps the objects that a gang scheduler reads, and makes no pod without them. Pods that are no
//! longer wanted go all the same.

use super::suspension::Suspension;
use super::{Observed, Pass, Plan};
use crate::gang::upkeep::{BLOCKED, POLL, Upkeep};
use crate::gang::{self, Gang};
use crate::{Child, ChildKind};

pub(super) fn plan(pass: &Pass, upkeep: &Upkeep, plan: &mut Plan) {
    if upkeep.holds_pods {
        plan.wake_by(pass.now + POLL);
    }
    plan.writes.extend(upkeep.write.clone());
}

/// The reason and the message for what keeps pods from being made.
pub(super) fn obstacle(pass: &Pass, observed: &Observed) -> Option<(String, String)> {
    Some((BLOCKED.to_owned(), upkeep(pass, observed).obstacle?))
}

pub(super) fn upkeep<'a>(pass: &Pass, observed: &Observed<'a>) -> Upkeep {
    let Some(scheduler) = gang::scheduler(pass.settings) else { return Upkeep::default() };
    let gang = Gang::of(pass.cluster);
    let of_gang = |(kind, child): &(ChildKind, &'a Child)| match kind {
        ChildKind::Gang(kind) => Some((*kind, *child)),
        _ => None,
    };
    let found: Vec<_> = observed.children.iter().filter_map(of_gang).collect();
    let reservation = scheduler.kinds().iter().find(|kind| kind.reserves_capacity());
    let mut owners = pass.cluster.metadata.owner_references.iter().flatten();
    let job = owners.find(|owner| owner.kind == "RayJob");
    match (Suspension::of(pass), reservation, job) {
        (Suspension::Off, Some(kind), Some(job)) => {
            Upkeep::awaiting(*kind, gang.owner, &job.uid, &found)
        }
        (Suspension::Off, ..) if pass.blueprint.is_ok() => Upkeep::of(scheduler, &gang, &found),
        (Suspension::Underway | Suspension::Complete, Some(_), _) => {
            Upkeep::release(gang.owner, &found)
        }
        _ => Upkeep::default(),
    }
}
