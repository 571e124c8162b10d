//! Histories of one stored object: whatever its CRD lets it hold, no plan panics, and the plans
//! come to rest, so that planning again on the result changes nothing.

mod cluster;
mod cron;
mod job;
mod schema;
mod server;
mod service;
mod words;

use jiff::SignedDuration;
use rayward_api::Gate;
use rayward_plan::{BatchScheduler, DashboardExposure, Settings};
use serde_json::Value;

pub(crate) use self::cluster::Cluster;
pub(crate) use self::cron::CronJob;
pub(crate) use self::job::Job;
use self::schema::Shape;
use self::server::Server;
pub(crate) use self::service::Service;
use crate::Dice;

/// The number of reconciles without outside changes that counts as an endless loop.
const MOST_RECONCILES: usize = 25;

/// A stand-in for one kind's controller, and for what acts on its children.
pub(crate) trait Controller: Default {
    fn shape() -> &'static Shape;

    /// Reconciles once, and returns whether the object was valid.
    fn reconcile(&mut self, server: &mut Server, settings: &Settings) -> bool;

    /// Simulates an action of a node, of Ray or of another controller.
    fn stir(&mut self, server: &mut Server, dice: &mut Dice);
}

/// Plays one history, and returns whether the object was still valid at the end.
pub(crate) fn history<C: Controller>(input: &[u8]) -> bool {
    let (dice, shape, mut controller) = (&mut Dice::new(input), C::shape(), C::default());
    let (settings, mut server) = (settings(dice), Server::new(shape.example(dice)));
    let mut is_valid = false;
    for round in 0..=dice.below(6) {
        if round == 0 || dice.one_in(3) {
            (0..dice.below(5)).for_each(|_| shape.edit(&mut server.object, dice));
            server.object["metadata"]["generation"] = (round + 1).into();
        }
        if dice.one_in(4) {
            server.damage_a_child(dice);
        }
        controller.stir(&mut server, dice);
        server.now += SignedDuration::from_secs(dice.pick(&[1, 10, 100, 1000, 100_000]));
        let is_at_rest = (0..MOST_RECONCILES).any(|_| {
            server.writes.clear();
            is_valid = controller.reconcile(&mut server, &settings);
            server.writes.is_empty() || server.object == Value::Null
        });
        assert!(is_at_rest, "it goes on with {:?}, for {}", server.writes, server.object);
        if server.object == Value::Null {
            break;
        }
    }
    is_valid
}

fn settings(dice: &mut Dice) -> Settings {
    let mut settings = Settings {
        batch_scheduler: BatchScheduler::ALL.get(dice.below(8)).copied(),
        dashboard_exposure: dice.pick(&[DashboardExposure::Ingress, DashboardExposure::Route]),
        deterministic_head_pod_name: dice.one_in(4),
        random_pod_delete: dice.one_in(4),
        delete_finished_jobs: dice.one_in(4),
        zero_downtime: !dice.one_in(4),
        ..Settings::default()
    };
    for gate in [
        Gate::RayClusterStatusConditions,
        Gate::RayJobDeletionPolicy,
        Gate::RayMultiHostIndexing,
        Gate::RayServiceIncrementalUpgrade,
        Gate::RayCronJob,
        Gate::SidecarSubmitterRestart,
        Gate::RayClusterNetworkPolicy,
        Gate::GcsFaultToleranceEmbeddedStorage,
        Gate::RayClusterMtls,
        Gate::RayClusterHistoryServer,
    ] {
        settings.gates.set(gate, true);
    }
    settings.gates.set(Gate::KubernetesWas, settings.batch_scheduler.is_none() && dice.one_in(2));
    settings
}
