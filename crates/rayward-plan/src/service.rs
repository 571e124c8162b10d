//! Decisions for a RayService.
//!
//! The status is the state: it names the active and the pending cluster, and their shares of
//! capacity and traffic. A [`Planner`] decides what it should be next, and what to write so that
//! the children follow it. Calls to Ray are left to a poller for each cluster, which gets a
//! [`PollRequest`] and gives a [`PollResult`].

mod admission;
mod clusters;
mod deployer;
mod gateway;
mod last_config;
mod network;
mod observed;
mod poll;
mod retirement;
mod roles;
mod serve_state;
mod shares;
mod source;
mod status;
mod suspension;
#[cfg(test)]
mod tests;
mod wait;

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use rayward_api::service::{RayServiceStatus, ServeConfig, ServiceUpgradeType};
use rayward_api::{Gate, Problem, RayService, validate_service};

pub use self::deployer::{Config, Deployer};
pub use self::gateway::GatewayNames;
pub(crate) use self::last_config::SERVE_CONFIG;
pub use self::observed::{Lookup, Member, Observed};
pub use self::poll::{DesiredServe, HeadHealth, PollRequest, PollResult};
use self::roles::Roles;
pub use self::serve_state::{ServeState, ServeSummary};
pub use self::status::status_patch;
use self::suspension::Suspension;
use crate::parent::Parent;
use crate::redis::inherit_request;
use crate::{Event, Settings, Write, Written, conditions, events_of, pause, time};

/// How often an object that is not watched is read while something waits for it.
const POLL: Duration = Duration::from_secs(2);

/// Decides one reconcile of one RayService.
pub struct Planner<'a> {
    service: &'a RayService,
    settings: &'a Settings,
    stored: RayServiceStatus,
    /// Whether the spec was decoded. If not, it holds only `suspend`.
    is_decoded: bool,
    problems: Vec<Problem>,
    config: Result<Option<ServeConfig>, Problem>,
    now: Timestamp,
}

/// The next steps for one service.
#[derive(Debug, Default)]
pub struct Plan {
    /// The writes, which are independent of one another. They must be tried before the status is
    /// written.
    pub writes: Vec<Write>,
    /// The poll requests, by the cluster's UID.
    pub polls: BTreeMap<String, PollRequest>,
    /// When to reconcile again even if nothing changes.
    pub wake_at: Option<Timestamp>,
    roles: Roles,
    suspension: Option<Suspension>,
    /// Why a Service cannot be updated to match the spec.
    outdated_service: Option<String>,
}

/// How a change to the cluster's spec is rolled out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Strategy {
    None,
    NewCluster,
    Incremental,
}

impl<'a> Planner<'a> {
    /// Validates the service. `unreadable` names a field that could not be decoded; `service` then
    /// holds only what could.
    pub fn new(
        service: &'a RayService,
        unreadable: Option<Problem>,
        settings: &'a Settings,
        now: Timestamp,
    ) -> Self {
        let is_decoded = unreadable.is_none();
        let problems =
            unreadable.map_or_else(|| validate_service(service, &settings.gates), |it| vec![it]);
        let stored = service.status.clone().unwrap_or_default();
        Self {
            service,
            settings,
            stored,
            is_decoded,
            problems,
            config: service.spec.serve_config(),
            now,
        }
    }

    /// The Gateway and route to read, if there may be any.
    pub fn gateway_names(&self) -> Option<GatewayNames> {
        let may_exist = self.was_routed()
            || if self.service.spec.suspend {
                !conditions::is_true(&self.stored.conditions, status::SUSPENDED)
            } else {
                self.strategy() == Strategy::Incremental
            };
        may_exist.then(|| GatewayNames::of(self.parent()))
    }

    /// Plans the next writes and polls. A new cluster's name ends in `random`.
    pub fn plan(&self, observed: &Observed, random: &str) -> Plan {
        let mut plan = Plan::default();
        let seen = observed.claimed_by(self.parent());
        if pause::is_paused(&self.service.metadata) {
            plan.roles = roles::as_stored(self);
            // A deletion would depend on this.
            let requests = seen
                .live_clusters()
                .filter_map(|it| inherit_request(&self.service.metadata, it.metadata()));
            plan.writes.extend(requests);
            return plan;
        }
        if self.service.spec.suspend {
            plan.suspension = Some(suspension::plan(self, &seen, &mut plan));
            return plan;
        }
        let mut roles = roles::assign(self, &seen, random, &mut plan);
        clusters::plan(self, &seen, &mut roles, &mut plan);
        network::plan(self, &seen, &roles, &mut plan);
        gateway::plan(self, &seen, &mut roles, &mut plan);
        poll::plan(self, &seen, &roles, &mut plan);
        retirement::plan(self, &seen, &roles, &mut plan);
        // Last, so that Ray and the route follow only shares that have been stored.
        shares::step(self, &seen, &mut roles, &mut plan);
        plan.roles = roles;
        plan
    }

    /// Computes the status and the events from the results of the plan's writes, and the children
    /// as they now are.
    pub fn report(
        &self,
        observed: &Observed,
        plan: &Plan,
        written: &[Written],
    ) -> (RayServiceStatus, Vec<Event>) {
        let status = status::compute(self, &observed.claimed_by(self.parent()), plan, written);
        let events = status::new_warnings(self, &status);
        (status, [events_of(written), events].concat())
    }

    fn parent(&self) -> Parent<'a> {
        Parent { kind: "RayService", metadata: &self.service.metadata }
    }

    fn is_valid(&self) -> bool {
        self.problems.is_empty()
    }

    fn has_config(&self) -> bool {
        matches!(self.config, Ok(Some(_)))
    }

    fn strategy(&self) -> Strategy {
        let has_gate = self.settings.gates.is_enabled(Gate::RayServiceIncrementalUpgrade);
        match self.service.spec.upgrade_strategy.as_ref().and_then(|it| it.type_.as_ref()) {
            Some(ServiceUpgradeType::Incremental) if has_gate => Strategy::Incremental,
            Some(ServiceUpgradeType::NewCluster) => Strategy::NewCluster,
            None if self.settings.zero_downtime => Strategy::NewCluster,
            _ => Strategy::None,
        }
    }

    /// Whether the stored status has traffic going through a Gateway.
    fn was_routed(&self) -> bool {
        self.stored.active_service_status.traffic_routed_percent.is_some()
    }

    fn condition(&self, kind: &str) -> Option<&Condition> {
        conditions::find(&self.stored.conditions, kind)
    }

    fn second(&self) -> Time {
        time::whole_second(self.now)
    }

    /// Whether `length` has passed since `start`. If not, the service is reconciled again when it
    /// has.
    fn has_passed(&self, start: Timestamp, length: Duration, plan: &mut Plan) -> bool {
        time::has_passed(self.now, start, length, &mut plan.wake_at)
    }

    fn poll(&self, plan: &mut Plan) {
        self.has_passed(self.now, POLL, plan);
    }
}
