//! The steps by which capacity and traffic move from one cluster to the other, in an incremental
//! upgrade and in its rollback alike. A cluster never gets more traffic than it has capacity.

use std::time::Duration;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use rayward_api::service::ServingClusterStatus;

use super::roles::{Roles, UpgradeState, wait_to_serve};
use super::wait::{self, Wait};
use super::{Member, Observed, Plan, Planner, Strategy, gateway};

const ALL: i32 = 100;
/// How long to allow for a Gateway that reports a route as accepted before it follows it.
const ROUTE_LAG: Duration = Duration::from_secs(5);

struct Pace {
    surge: i32,
    step: i32,
    interval: Duration,
}

impl Pace {
    fn of(planner: &Planner) -> Self {
        let strategy = planner.service.spec.upgrade_strategy.as_ref();
        match strategy.and_then(|it| it.cluster_upgrade_options.as_ref()) {
            Some(options) if planner.strategy() == Strategy::Incremental => Self {
                surge: options.max_surge_percent,
                step: options.step_size_percent,
                interval: Duration::from_secs(options.interval_seconds.unsigned_abs().into()),
            },
            // The strategy was changed midway, and the rest is done in one go.
            _ => Self { surge: ALL, step: ALL, interval: Duration::ZERO },
        }
    }
}

/// Gives each block the shares that its role implies, and brings stored ones into range.
pub(super) fn normalise(roles: &mut Roles) {
    let is_stepwise = roles.is_routed && roles.is_stepwise();
    let whole = roles.is_routed.then_some(ALL);
    let Roles { active, pending, .. } = roles;
    if is_stepwise {
        let moved = traffic(pending);
        set(pending, capacity(pending).max(moved), moved);
        set(active, active.target_capacity.unwrap_or(ALL).clamp(ALL - moved, ALL), ALL - moved);
        return;
    }
    let has_active = active.ray_cluster_name.is_some();
    active.target_capacity = whole.filter(|_| has_active);
    active.traffic_routed_percent = active.target_capacity;
    pending.target_capacity = whole.filter(|_| !has_active && pending.ray_cluster_name.is_some());
    pending.traffic_routed_percent = None;
}

/// Whether all has moved to the one cluster, and the route sends nothing to the other.
pub(super) fn is_complete(
    seen: &Observed,
    gaining: &ServingClusterStatus,
    losing: &ServingClusterStatus,
) -> bool {
    traffic(gaining) == ALL
        && capacity(losing) == 0
        && seen.named(losing).is_none_or(|member| !gateway::routes_to(seen, member))
}

/// Restarts the step's interval if the route is written late. Traffic moves only then, which an
/// outage can put long after its share was stored.
pub(super) fn note_late_move(planner: &Planner, roles: &mut Roles) {
    let is_late = |it: &Time| planner.now.duration_since(it.0).as_secs() > 1;
    if roles.pending.last_traffic_migrated_time.as_ref().is_some_and(is_late) {
        roles.pending.last_traffic_migrated_time = Some(planner.second());
    }
}

/// Takes one step, or notes what it waits for.
pub(super) fn step(planner: &Planner, seen: &Observed, roles: &mut Roles, plan: &mut Plan) {
    let is_forward = roles.upgrade_state == UpgradeState::Forward;
    if !roles.is_stepwise()
        || !(is_forward || matches!(roles.upgrade_state, UpgradeState::Back { .. }))
    {
        return;
    }
    let (mut gaining, mut losing) = (roles.pending.clone(), roles.active.clone());
    if !is_forward {
        std::mem::swap(&mut gaining, &mut losing);
    }
    let (Some(to), Some(from)) = (seen.live(&gaining), seen.live(&losing)) else { return };
    let pace = Pace::of(planner);
    let last_move =
        gaining.last_traffic_migrated_time.clone().max(losing.last_traffic_migrated_time.clone());
    let mut after = |length| {
        let has_passed = last_move.as_ref().is_none_or(|it| planner.has_passed(it.0, length, plan));
        (!has_passed).then_some(Wait::NextStep)
    };
    let route = roles.gateway_problem.clone().map(Wait::Gateway);
    let (room, share, rest) = (capacity(&gaining), traffic(&gaining), capacity(&losing));

    let (wait, room, share, rest) = if !is_forward && from.endpoints() == 0 && share < ALL {
        // Requests sent to the abandoned cluster are being lost, so there is nothing to be gentle about.
        (None, ALL, ALL, 0)
    } else if share < room {
        let wait = wait_to_serve(planner, seen, roles, to, &gaining)
            // A route that is broken by the abandoned cluster must not keep traffic on it.
            .or(route.filter(|_| is_forward))
            .or_else(|| after(pace.interval));
        (wait, room, (share + pace.step).min(room), rest)
    } else if room + rest > ALL {
        let wait = route.or_else(|| after(ROUTE_LAG));
        (wait, room, share, (rest - pace.surge).max(ALL - share))
    } else {
        let wait = route
            .or_else(|| wait_to_shrink(planner, roles, from, &losing))
            .or_else(|| wait::for_head(to));
        (wait, (room + pace.surge).min(ALL), share, rest)
    };

    if wait.is_some() {
        roles.wait = wait;
        return;
    }
    roles.wait = Some(Wait::NextStep);
    if share != traffic(&gaining) {
        gaining.last_traffic_migrated_time = Some(planner.second());
        losing.last_traffic_migrated_time = Some(planner.second());
    }
    set(&mut gaining, room, share);
    set(&mut losing, rest, ALL - share);
    (roles.pending, roles.active) = if is_forward { (gaining, losing) } else { (losing, gaining) };
}

/// Waits for a cluster to lower its capacity, which keeps the surge within its bound. A cluster
/// that cannot be told to is not waited for.
fn wait_to_shrink(
    planner: &Planner,
    roles: &Roles,
    member: &Member,
    block: &ServingClusterStatus,
) -> Option<Wait> {
    let desired = roles.desired(planner, block);
    let is_settled = member.polled.is_some_and(|polled| {
        polled.fulfils(&desired)
            || polled.error.is_some()
            || polled.rejection_of(&desired).is_some()
    });
    (member.has_ready_head() && !is_settled)
        .then(|| Wait::Shrinking { cluster: member.name().to_owned() })
}

pub(super) fn traffic(block: &ServingClusterStatus) -> i32 {
    block.traffic_routed_percent.unwrap_or_default().clamp(0, ALL)
}

fn capacity(block: &ServingClusterStatus) -> i32 {
    block.target_capacity.unwrap_or_default().clamp(0, ALL)
}

fn set(block: &mut ServingClusterStatus, capacity: i32, traffic: i32) {
    (block.target_capacity, block.traffic_routed_percent) = (Some(capacity), Some(traffic));
}
