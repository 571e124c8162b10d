//! Keeps the objects that a gang scheduler reads, and makes no pod without them. Pods that are no
//! longer wanted go all the same.

use super::suspension::Suspension;
use super::{Action, Observed, Pass, Plan, Task};
use crate::gang::upkeep::{BLOCKED, Edit, POLL, Upkeep};
use crate::gang::{self, Gang};
use crate::{Child, ChildKind};

/// Comes after all that plans pods, since it may take those actions back.
pub(super) fn plan(pass: &Pass, upkeep: Upkeep, plan: &mut Plan) {
    if upkeep.holds_pods {
        plan.actions.retain(|action| !matches!(action.task(), Task::CreatePods(_)));
        plan.wake_by(pass.now + POLL);
    }
    let uid = |child: &Child| child.metadata.uid.clone().unwrap_or_default();
    plan.actions.extend(upkeep.edit.map(|(kind, edit)| {
        let kind = ChildKind::Gang(kind);
        match edit {
            Edit::Create(object) => Action::CreateChild { kind, object },
            Edit::Patch(child, patch) => Action::PatchChild { kind, uid: uid(child), patch },
            Edit::Delete(child) => Action::DeleteChild { kind, uid: uid(child) },
        }
    }));
}

/// The reason and the message for what keeps pods from being made.
pub(super) fn obstacle(pass: &Pass, observed: &Observed) -> Option<(String, String)> {
    Some((BLOCKED.to_owned(), upkeep(pass, observed).obstacle?))
}

pub(super) fn upkeep<'a>(pass: &Pass, observed: &Observed<'a>) -> Upkeep<'a> {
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
