//! Which cluster is active and which is pending, and when that changes.

use rayward_api::service::ServingClusterStatus;
use rayward_api::{RayClusterStatus, keys};

use super::source::{Fit, Source};
use super::wait::{self, Wait};
use super::{
    DesiredServe, Lookup, Member, Observed, Plan, Planner, Strategy, admission, gateway, shares,
    status,
};
use crate::parent::annotation;
use crate::{Part, Write};

/// The two blocks of the status as they should be next, and what follows from them.
#[derive(Clone, Debug, Default)]
pub(super) struct Roles {
    pub(super) active: ServingClusterStatus,
    pub(super) pending: ServingClusterStatus,
    pub(super) upgrade_state: UpgradeState,
    /// Whether traffic goes through a Gateway.
    pub(super) is_routed: bool,
    /// The clusters that this reconcile deletes because they serve no traffic.
    pub(super) dropped: Vec<String>,
    pub(super) wait: Option<Wait>,
    /// Why the Gateway cannot be relied on.
    pub(super) gateway_problem: Option<String>,
}

/// Where the service is heading.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum UpgradeState {
    /// The active cluster matches the spec.
    #[default]
    Steady,
    /// The active cluster does not match the spec, and the strategy forbids a new one.
    Outdated,
    /// The service is moving to the pending cluster.
    Forward,
    /// The service is rolling back to the active cluster, which matches the spec or else will be
    /// replaced again.
    Back { active_fits: bool },
    /// Nothing moves, since the spec is invalid or the service is paused.
    Held,
    /// Nothing moves, since the upgrade to this spec took too long.
    UpgradeTimedOut,
    /// Nothing moves, since the first deployment took too long.
    InitializingTimedOut,
}

impl Roles {
    /// Whether capacity and traffic move between the two clusters in steps.
    pub(super) fn is_stepwise(&self) -> bool {
        self.active.ray_cluster_name.is_some() && self.pending.target_capacity.is_some()
    }

    /// The block of the cluster that the current spec is for.
    pub(super) fn goal(&self) -> Option<&ServingClusterStatus> {
        match self.upgrade_state {
            UpgradeState::Forward => Some(&self.pending),
            UpgradeState::Steady
            | UpgradeState::Outdated
            | UpgradeState::Back { active_fits: true } => Some(&self.active),
            _ => None,
        }
    }

    /// What the cluster in this block should run. The current config may need the current image, so
    /// only the goal gets it.
    pub(super) fn desired(&self, planner: &Planner, block: &ServingClusterStatus) -> DesiredServe {
        let is_goal =
            self.goal().is_some_and(|goal| goal.ray_cluster_name == block.ray_cluster_name);
        let config = planner.config.clone().ok().flatten().filter(|_| is_goal);
        DesiredServe {
            config,
            capacity: block.target_capacity,
            is_by_hand: matches!(planner.config, Ok(None)),
        }
    }

    pub(super) fn is_named(&self, member: &Member) -> bool {
        [&self.active, &self.pending]
            .iter()
            .any(|it| it.ray_cluster_name.as_deref() == Some(member.name()))
    }

    fn promote(&mut self) {
        self.active = std::mem::take(&mut self.pending);
        self.wait = None;
    }
}

pub(super) fn assign(planner: &Planner, seen: &Observed, random: &str, plan: &mut Plan) -> Roles {
    if has_timed_out_initializing(planner, plan) {
        return Roles { upgrade_state: UpgradeState::InitializingTimedOut, ..Roles::default() };
    }
    let mut roles = stored_roles(planner, seen);
    if planner.is_valid() {
        choose_pending(planner, seen, &mut roles, random, plan);
    } else {
        (roles.upgrade_state, roles.wait) = (UpgradeState::Held, Some(Wait::ValidSpec));
    }
    shares::normalise(&mut roles);
    if roles.upgrade_state == UpgradeState::Forward && is_time_to_promote(planner, seen, &mut roles)
    {
        roles.promote();
        roles.upgrade_state = UpgradeState::Steady;
        shares::normalise(&mut roles);
    }
    roles
}

/// The roles of a paused service.
pub(super) fn as_stored(planner: &Planner) -> Roles {
    let has_timed_out = planner
        .condition(status::READY)
        .is_some_and(|it| it.reason == status::INITIALIZING_TIMEOUT);
    Roles {
        active: planner.stored.active_service_status.clone(),
        pending: planner.stored.pending_service_status.clone(),
        upgrade_state: if has_timed_out {
            UpgradeState::InitializingTimedOut
        } else {
            UpgradeState::Held
        },
        is_routed: planner.was_routed(),
        ..Roles::default()
    }
}

/// The stored roles, corrected by what has happened to the clusters since.
fn stored_roles(planner: &Planner, seen: &Observed) -> Roles {
    let stored = &planner.stored;
    let mut roles = Roles {
        active: stored.active_service_status.clone(),
        pending: stored.pending_service_status.clone(),
        // Clients may still use the Gateway after the strategy has changed.
        is_routed: match planner.strategy() {
            Strategy::Incremental => planner.is_valid() || planner.was_routed(),
            _ => planner.was_routed() && !matches!(seen.route, Lookup::Absent),
        },
        ..Roles::default()
    };
    let was_stepwise = roles.is_stepwise() && roles.is_routed;
    let pending = seen.live(&roles.pending);
    // A name with no cluster is one that has yet to be created, unless it has existed.
    let has_existed = seen.named(&roles.pending).is_some()
        || took_traffic(&roles.pending)
        || roles.pending.ray_cluster_status != RayClusterStatus::default();
    if pending.is_none() && has_existed {
        roles.pending = ServingClusterStatus::default();
    }
    if planner.is_valid()
        && planner.strategy() != Strategy::Incremental
        && !took_traffic(&roles.pending)
    {
        // Changing the strategy is the way out when no Gateway works.
        roles.pending.target_capacity = None;
    }
    if seen.live(&roles.active).is_none() {
        roles.active = ServingClusterStatus::default();
    }
    let is_alone = roles.active.ray_cluster_name.is_none();
    match pending {
        Some(_) if is_alone && took_traffic(&roles.pending) => roles.promote(),
        // The Services were switched, and then the status could not be written.
        Some(pending) if seen.selects(pending) && !was_stepwise => roles.promote(),
        // A backup restores no status, but the Services still know who serves.
        _ if is_alone => {
            let serving = seen.live_clusters().find(|it| seen.selects(it) && !roles.is_named(it));
            roles.active.ray_cluster_name = serving.map(|member| member.name().to_owned());
        }
        _ => {}
    }
    roles
}

/// Gives up a pending cluster that is no longer wanted, and names one that is.
fn choose_pending(
    planner: &Planner,
    seen: &Observed,
    roles: &mut Roles,
    random: &str,
    plan: &mut Plan,
) {
    if let Some(evicted) =
        seen.live(&roles.active).filter(|it| admission::is_displaced(planner, it))
    {
        let why = "it is suspended, and Kueue has admitted the service with a different pod spec";
        plan.writes.push(Write::delete(Part::Cluster, evicted.metadata(), why));
        roles.dropped.push(evicted.name().to_owned());
        roles.active = ServingClusterStatus::default();
    }
    let wanted = &planner.service.spec.ray_cluster_config;
    let fits = |member| Source::behind(planner, member).fit(wanted) != Fit::Different;
    let (active, pending) = (seen.live(&roles.active), seen.live(&roles.pending));
    let timed_out =
        active.is_some() && has_timed_out_upgrading(planner, pending.filter(|it| fits(it)), plan);
    let upgrade_state = match active {
        Some(active) if fits(active) && !must_move(planner, active, pending.is_some_and(fits)) => {
            UpgradeState::Steady
        }
        Some(_) if timed_out => UpgradeState::UpgradeTimedOut,
        // An upgrade that has begun is finished, whatever the strategy has become.
        Some(_) if planner.strategy() == Strategy::None && !pending.is_some_and(fits) => {
            UpgradeState::Outdated
        }
        _ => UpgradeState::Forward,
    };
    roles.upgrade_state = upgrade_state;

    if upgrade_state != UpgradeState::Forward || pending.is_some_and(|it| !fits(it)) {
        if took_traffic(&roles.pending) && roles.is_stepwise() && roles.is_routed {
            let serves = |member: Option<&Member>| member.is_some_and(|it| it.endpoints() > 0);
            if upgrade_state != UpgradeState::Steady && !serves(active) && serves(pending) {
                // There is nothing to go back to.
                roles.promote();
                return choose_pending(planner, seen, roles, random, plan);
            }
            if !shares::is_complete(seen, &roles.active, &roles.pending) {
                roles.upgrade_state =
                    UpgradeState::Back { active_fits: upgrade_state == UpgradeState::Steady };
                return;
            }
        } else if let Some(pending) = pending.filter(|_| !took_traffic(&roles.pending)) {
            let why = "it is no longer wanted, and never took traffic";
            plan.writes.push(Write::delete(Part::Cluster, pending.metadata(), why));
            roles.dropped.push(pending.name().to_owned());
        }
        roles.pending = ServingClusterStatus::default();
    }
    if upgrade_state == UpgradeState::Forward && roles.pending.ray_cluster_name.is_none() {
        roles.pending.ray_cluster_name = Some(format!("{}-{random}", planner.parent().name()));
        roles.pending.target_capacity = (planner.strategy() == Strategy::Incremental).then_some(0);
    }
}

/// Whether a protected cluster's head is on a draining node, so that a new cluster has to take over.
///
/// A move that has begun is finished, since the old head may be evicted before the new one serves.
fn must_move(planner: &Planner, member: &Member, has_successor: bool) -> bool {
    let is_protected = annotation(member.metadata(), keys::PROTECT_FOR).is_some();
    let is_held = member.head().is_some_and(|head| head.annotation(keys::HELD_SINCE).is_some());
    planner.strategy() != Strategy::None && (is_held || (is_protected && has_successor))
}

fn is_time_to_promote(planner: &Planner, seen: &Observed, roles: &mut Roles) -> bool {
    let Some(pending) = seen.live(&roles.pending) else {
        roles.wait = Some(Wait::Creation);
        return false;
    };
    if roles.is_stepwise() {
        return shares::is_complete(seen, &roles.pending, &roles.active)
            && gateway::error(planner, seen, roles).is_none();
    }
    roles.wait = wait_to_serve(planner, seen, roles, pending, &roles.pending);
    roles.wait.is_none()
}

/// What keeps a cluster from being given traffic that another one has.
pub(super) fn wait_to_serve(
    planner: &Planner,
    seen: &Observed,
    roles: &Roles,
    member: &Member,
    block: &ServingClusterStatus,
) -> Option<Wait> {
    if planner.config.is_err() && roles.upgrade_state == UpgradeState::Forward {
        return Some(Wait::ValidConfig);
    }
    // The old cluster's failing applications may be the reason for the upgrade, and must not block
    // a move to a third spec.
    let counts =
        |wait: &Wait| roles.upgrade_state == UpgradeState::Forward || !wait.is_for_failure();
    if let Some(wait) =
        wait::for_applications(member, &roles.desired(planner, block)).filter(counts)
    {
        return Some(wait);
    }
    let cluster = member.name().to_owned();
    let is_empty = member.polled.is_none_or(|it| it.applications.iter().flatten().next().is_none());
    if is_empty {
        // Someone deploys by hand, and has yet to do so here.
        let would_lose =
            matches!(planner.config, Ok(None)) && !roles.active.application_statuses.is_empty();
        let is_in_use = seen.live(&roles.active).is_some_and(|active| active.endpoints() > 0);
        return (would_lose || (is_in_use && member.endpoints() == 0))
            .then_some(Wait::AnyApplication { cluster });
    }
    seen.live(&roles.active)?;
    if roles.is_routed && member.own_service().is_none() {
        return Some(Wait::Endpoint { cluster });
    }
    wait::for_endpoint(member)
}

pub(super) fn took_traffic(block: &ServingClusterStatus) -> bool {
    block.traffic_routed_percent > Some(0) || block.last_traffic_migrated_time.is_some()
}

/// Whether the first deployment has timed out. Once it has, only suspending or recreating the
/// service starts it again.
fn has_timed_out_initializing(planner: &Planner, plan: &mut Plan) -> bool {
    let Some(ready) = planner.condition(status::READY) else { return false };
    let timeout = planner.service.initializing_timeout().ok().flatten();
    ready.reason == status::INITIALIZING_TIMEOUT
        || (ready.reason == status::INITIALIZING
            && timeout.is_some_and(|it| planner.has_passed(ready.last_transition_time.0, it, plan)))
}

/// Whether the upgrade has timed out. Once it has, the same spec is not tried again.
fn has_timed_out_upgrading(planner: &Planner, pending: Option<&Member>, plan: &mut Plan) -> bool {
    let Ok(Some(timeout)) = planner.service.upgrade_timeout() else { return false };
    let start = pending.and_then(|it| it.metadata().creation_timestamp.as_ref());
    start.is_some_and(|start| planner.has_passed(start.0, timeout, plan))
        || planner.condition(status::UPGRADE).is_some_and(|it| {
            it.reason == status::UPGRADE_TIMEOUT
                && it.observed_generation == planner.service.metadata.generation
        })
}
