//! Lists clusters with what they hold, and for how long they have been idle. It only reads.

use std::time::Duration;

use futures::{StreamExt, stream};
use jiff::Timestamp;
use kube::Client;
use kube::api::ListParams;
use kube_lifecycle::{ApiError, Objects};
use ray_client::Usage;
use rayward_api::{RayCluster, keys};
use rayward_operator::dashboard_by_proxy;
use rayward_plan::DashboardAccess;
use rayward_plan::cluster::{IDLE, RAY_NOT_ANSWERING};
use serde::Serialize;
use serde_json::Value;
use tokio::time::{Instant, timeout_at};

use crate::health::Health;
use crate::ray_object::{condition, dashboard_access, text, time, true_condition};

const PARALLEL_QUESTIONS: usize = 32;
const RAY_DEADLINE: Duration = Duration::from_secs(5);
/// The time for all questions to Ray together.
const FLEET_DEADLINE: Duration = Duration::from_secs(30);

/// One cluster of a list.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
#[expect(missing_docs, reason = "the fields explain themselves")]
pub struct ClusterRow {
    pub namespace: String,
    pub name: String,
    /// The kind of the object that the cluster was made for.
    pub owner: Option<String>,
    pub health: Health,
    /// The CPUs that its pods ask for. A suspended cluster has none.
    pub cpus: String,
    pub gpus: String,
    pub creation_time: Option<Timestamp>,
    pub usage: Use,
    pub expiry_time: Option<Timestamp>,
    /// How to ask Ray, with the time since which the head has been ready.
    #[serde(skip)]
    question: Option<(DashboardAccess, Timestamp)>,
}

/// Whether a cluster is in use.
#[derive(Serialize)]
#[serde(rename_all = "camelCase", tag = "state")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Use {
    NotRunning,
    Busy,
    Idle {
        since: Timestamp,
    },
    /// No job has run since then. Ray does not say when a Serve application or an actor last did.
    IdleAtMost {
        since: Timestamp,
    },
    Unknown {
        why: String,
    },
}

/// Lists the clusters of one namespace or of all. Ray is asked about those that the operator does not poll.
pub async fn list(
    client: &Client,
    namespace: Option<&str>,
    selector: Option<&str>,
) -> Result<Vec<ClusterRow>, ApiError> {
    let params = ListParams::default().labels(selector.unwrap_or_default());
    let mut rows = Objects::of::<RayCluster>(client, namespace)
        .list_with(&params, |it| ClusterRow::of(&it))
        .await?;
    let end = Instant::now() + FLEET_DEADLINE;
    let questions =
        stream::iter(&mut rows).for_each_concurrent(PARALLEL_QUESTIONS, |row| async move {
            let Some((access, ready_since)) = &row.question else { return };
            row.usage = match timeout_at(
                end.min(Instant::now() + RAY_DEADLINE),
                ask(client, access, *ready_since),
            )
            .await
            {
                Ok(answer) => {
                    answer.unwrap_or_else(|error| Use::Unknown { why: error.to_string() })
                }
                Err(_) => Use::Unknown { why: "Ray did not answer in time".to_owned() },
            };
        });
    questions.await;
    Ok(rows)
}

async fn ask(
    client: &Client,
    access: &DashboardAccess,
    ready_since: Timestamp,
) -> Result<Use, ray_client::Error> {
    let dashboard = dashboard_by_proxy(client, access).await?;
    if let Usage::Busy(_) = dashboard.usage().await? {
        return Ok(Use::Busy);
    }
    let last_job =
        dashboard.last_job_end().await?.and_then(|it| Timestamp::from_millisecond(it).ok());
    Ok(Use::IdleAtMost { since: last_job.map_or(ready_since, |end| end.max(ready_since)) })
}

impl ClusterRow {
    fn of(cluster: &Value) -> Self {
        let (metadata, status) = (&cluster["metadata"], &cluster["status"]);
        let true_since = |kind| time(&true_condition(status, kind)?["lastTransitionTime"]);
        let amount = |field: &str| match &status[field] {
            _ if true_since("RayClusterSuspended").is_some() => "0".to_owned(),
            Value::Number(number) => number.to_string(),
            quantity => quantity.as_str().unwrap_or("0").to_owned(),
        };
        let (usage, question) =
            match (true_since(IDLE), condition(status, IDLE), true_since("HeadPodReady")) {
                (Some(since), ..) => (Use::Idle { since }, None),
                (None, Some(idle), _) if idle["reason"] != RAY_NOT_ANSWERING => (Use::Busy, None),
                (None, _, Some(ready_since)) => {
                    let why = "its spec cannot be read".to_owned();
                    (Use::Unknown { why }, dashboard_access(cluster).map(|it| (it, ready_since)))
                }
                (None, _, None) => (Use::NotRunning, None),
            };
        Self {
            namespace: text(&metadata["namespace"]).to_owned(),
            name: text(&metadata["name"]).to_owned(),
            owner: metadata["labels"][keys::ORIGINATED_FROM_CRD].as_str().map(str::to_owned),
            health: Health::of(cluster),
            cpus: amount("desiredCPU"),
            gpus: amount("desiredGPU"),
            creation_time: time(&metadata["creationTimestamp"]),
            usage,
            expiry_time: time(&status["expiryTime"]),
            question,
        }
    }
}
