//! Whether anyone uses a cluster.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::state::MOST_ROWS;
use crate::{Dashboard, Error};

/// The states of an actor that is not dead. An actor moves only forward through them as it starts.
const LIVING: [&str; 4] = ["DEPENDENCIES_UNREADY", "PENDING_CREATION", "RESTARTING", "ALIVE"];
/// Ray Data, Train and LLM leave detached actors in these Ray namespaces when a job has ended.
const LIBRARY_NAMESPACES: [&str; 9] = [
    "_dataset_stats_actor",
    "_dataset_stats_summary_actor",
    "_train_state_actor",
    "ActorLocationTracker",
    "AutoscalingCoordinator",
    "AutoscalingRequester",
    "DataUsageCollectionActor",
    "llm_batch_telemetry",
    "llm_serve_telemetry",
];
/// Serve's own actors, which stay when its last application has been deleted.
const SERVE_CLASSES: [&str; 3] = ["ServeController", "ProxyActor", "HAProxyManager"];

/// What a cluster is used for at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    /// Something runs, or waits to run.
    Busy(Work),
    /// Nothing runs. While the counts stay the same, nothing has run in between either.
    Idle {
        /// The jobs and drivers that Ray remembers.
        jobs: u64,
        /// The actors that Ray remembers, living or dead.
        actors: u64,
    },
}

/// What keeps a cluster busy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    /// A driver is connected, or a job is pending or running.
    Job,
    /// Serve has an application, even one with no replica.
    ServeApplication,
    /// An actor lives on without a driver.
    DetachedActor,
}

#[derive(Deserialize)]
struct Actor {
    class_name: Option<String>,
    ray_namespace: Option<String>,
}

impl Actor {
    fn is_serves(&self) -> bool {
        self.ray_namespace.as_deref() == Some("serve")
            && self.class_name.as_deref().is_some_and(|it| SERVE_CLASSES.contains(&it))
    }

    fn is_users(&self) -> bool {
        !self.is_serves()
            && !self.ray_namespace.as_deref().is_some_and(|it| LIBRARY_NAMESPACES.contains(&it))
    }
}

impl Dashboard {
    /// Asks what the cluster is used for.
    pub async fn usage(&self) -> Result<Usage, Error> {
        // Jobs come first, since one may leave an actor behind as it ends.
        let Some(jobs) = self.count_ended_jobs().await? else { return Ok(Usage::Busy(Work::Job)) };
        let (mut actors, mut has_serve, mut has_actor) = (0, false, false);
        for state in LIVING {
            let rows = self.list::<Actor>("actors", "state", state, MOST_ROWS).await?;
            let is_cut = rows.num_after_truncation < rows.total || rows.result.len() == MOST_ROWS;
            has_actor |= is_cut || rows.result.iter().any(Actor::is_users);
            has_serve |= rows.result.iter().any(Actor::is_serves);
            actors = rows.total;
        }
        Ok(if has_serve && self.has_serve_application().await? {
            Usage::Busy(Work::ServeApplication)
        } else if has_actor {
            Usage::Busy(Work::DetachedActor)
        } else {
            Usage::Idle { jobs, actors }
        })
    }

    /// When the latest job or driver ended, in milliseconds since 1970.
    pub async fn last_job_end(&self) -> Result<Option<i64>, Error> {
        #[derive(Deserialize)]
        struct Job {
            end_time: Option<i64>,
        }
        let jobs: Vec<Job> = self.get("/api/jobs/").await?;
        Ok(jobs.iter().filter_map(|job| job.end_time).max())
    }

    async fn has_serve_application(&self) -> Result<bool, Error> {
        #[derive(Deserialize)]
        struct Serve {
            applications: BTreeMap<String, Option<IgnoredAny>>,
        }
        Ok(!self.get::<Serve>("/api/serve/applications/").await?.applications.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_rays_own_actors_are_overlooked() {
        let is_users = |namespace: &str, class: &str| {
            Actor { class_name: Some(class.into()), ray_namespace: Some(namespace.into()) }
                .is_users()
        };
        assert!(
            !is_users("_dataset_stats_actor", "_StatsActor") && !is_users("serve", "ProxyActor")
        );
        assert!(is_users("serve", "Cache") && is_users("mine", "ProxyActor"));
    }
}
