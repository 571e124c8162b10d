//! Gathers one screen about one Ray object. It only reads.

use std::time::Duration;

use jiff::Timestamp;
use k8s_openapi::api::core::v1::Event;
use kube::Client;
use kube::api::ListParams;
use kube_lifecycle::Objects;
use rayward_api::{RayCluster, keys};
use rayward_operator::dashboard_by_proxy;
use rayward_plan::cluster::{EXPIRED, NOTICES};
use rayward_plan::cron::CLUSTERS_PILE_UP;
use rayward_plan::output::last_error_line;
use rayward_plan::{Pod, PodProblem};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::health::{Health, Verdict};
use crate::ray_object::{dashboard_access, items, text, time};

const RAY_DEADLINE: Duration = Duration::from_secs(5);
const EVENTS_SHOWN: usize = 5;

/// All that `rayward status` shows of an object.
#[derive(Serialize)]
#[expect(missing_docs, reason = "the fields explain themselves")]
pub struct Overview {
    pub kind: String,
    pub namespace: String,
    pub name: String,
    pub health: Health,
    /// The messages of the conditions about expiry, and about clusters that pile up.
    pub notices: Vec<String>,
    pub groups: Vec<GroupRow>,
    /// The pods, those with a problem first.
    pub pods: Vec<PodRow>,
    pub applications: Vec<ApplicationRow>,
    /// What Ray has been asked for and has no node for.
    pub demands: Vec<String>,
    /// `status.attempts`, as it is stored.
    pub attempts: Vec<Value>,
    /// The latest events, oldest first.
    pub events: Vec<EventRow>,
    /// What could not be read, and why.
    pub unread: Vec<String>,
}

/// A worker group of one cluster.
#[derive(Serialize)]
#[expect(missing_docs, reason = "the fields explain themselves")]
pub struct GroupRow {
    pub cluster: String,
    pub name: String,
    pub ready: usize,
    pub wanted: i32,
}

/// A pod of a cluster, or of a submitter.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
#[expect(missing_docs, reason = "the fields explain themselves")]
pub struct PodRow {
    pub name: String,
    pub state: String,
    pub restarts: i32,
    pub node: String,
    pub problem: Option<String>,
    #[serde(skip)]
    has_started: bool,
}

/// A Serve application, as Ray last reported it.
#[derive(Serialize)]
#[expect(missing_docs, reason = "the fields explain themselves")]
pub struct ApplicationRow {
    pub cluster: String,
    pub name: String,
    pub state: String,
    pub message: Option<String>,
}

/// An event about the object or one of its clusters.
#[derive(Serialize)]
#[expect(missing_docs, reason = "the fields explain themselves")]
pub struct EventRow {
    pub time: Option<Timestamp>,
    pub reason: String,
    pub message: String,
}

impl Overview {
    /// Reads what belongs to the object. Whatever cannot be read is noted, and left out.
    pub async fn gather(client: &Client, object: &Value) -> Self {
        let (metadata, status) = (&object["metadata"], &object["status"]);
        let blocks = [&status["activeServiceStatus"], &status["pendingServiceStatus"]];
        let mut overview = Self {
            kind: text(&object["kind"]).to_owned(),
            namespace: text(&metadata["namespace"]).to_owned(),
            name: text(&metadata["name"]).to_owned(),
            health: Health::of(object),
            notices: notices(status).collect(),
            groups: Vec::new(),
            pods: Vec::new(),
            applications: blocks.into_iter().flat_map(applications).collect(),
            demands: Vec::new(),
            attempts: items(&status["attempts"]).to_vec(),
            events: Vec::new(),
            unread: Vec::new(),
        };
        if overview.kind == "RayCluster" {
            overview.add_cluster(client, object).await;
        } else {
            overview.add_events(client, object).await;
        }
        let clusters = Objects::of::<RayCluster>(client, Some(&overview.namespace));
        let names =
            blocks.into_iter().chain([status]).filter_map(|it| it["rayClusterName"].as_str());
        for name in names {
            match clusters.get(name).await {
                Ok(Some(cluster)) => overview.add_cluster(client, &cluster).await,
                Ok(None) => {}
                Err(error) => overview.unread.push(format!("RayCluster {name}: {error}")),
            }
        }
        if overview.kind == "RayJob" {
            overview.add_pods(client, &format!("job-name={}", overview.name)).await;
        }
        overview.pods.sort_by_key(|pod| (pod.problem.is_none(), pod.state == "Ready"));
        if overview.health.verdict == Verdict::Waiting {
            overview.explain_wait(client).await;
        }
        overview.events.sort_by_key(|event| event.time);
        overview.events.drain(..overview.events.len().saturating_sub(EVENTS_SHOWN));
        overview
    }

    /// Looks for a cause that is in no status. A volume that cannot be mounted shows only in a pod's events.
    async fn explain_wait(&mut self, client: &Client) {
        let Some(pod) = self.pods.first().filter(|pod| pod.state != "Ready") else { return };
        if let Some(problem) = &pod.problem {
            self.health = Health::new(Verdict::Broken, &pod.state, problem, self.health.since);
            return;
        }
        let about = ListParams::default()
            .fields(&format!("involvedObject.name={},reason=FailedMount", pod.name));
        let events = Objects::of::<Event>(client, Some(&self.namespace)).list(&about).await;
        if let Some(event) = events.unwrap_or_default().last().filter(|_| !pod.has_started) {
            let message = format!("pod {}: {}", pod.name, text(&event["message"]));
            self.health = Health::new(Verdict::Broken, "FailedMount", &message, self.health.since);
        }
    }

    async fn add_cluster(&mut self, client: &Client, object: &Value) {
        let name = text(&object["metadata"]["name"]);
        let pods = self.add_pods(client, &format!("{}={name}", keys::CLUSTER)).await;
        self.add_events(client, object).await;
        for group in
            RayCluster::deserialize(object).iter().flat_map(|it| &it.spec.worker_group_specs)
        {
            let is_ready = |pod: &&Pod| {
                pod.label(keys::GROUP) == Some(&group.group_name)
                    && pod.is_ready()
                    && pod.due_to_go().is_none()
            };
            self.groups.push(GroupRow {
                cluster: name.to_owned(),
                name: group.group_name.clone(),
                ready: pods.iter().filter(is_ready).count(),
                wanted: group.wanted_replicas().saturating_mul(group.hosts()),
            });
        }
        let has_head = pods.iter().any(|pod| pod.is_head() && pod.is_ready());
        let Some(access) = dashboard_access(object).filter(|_| has_head) else { return };
        let ask = async { dashboard_by_proxy(client, &access).await?.pending_demands().await };
        match tokio::time::timeout(RAY_DEADLINE, ask).await {
            Ok(Ok(demands)) => self.demands.extend(demands),
            Ok(Err(error)) => self.unread.push(format!("Ray on {name}: {error}")),
            Err(_) => self.unread.push(format!("Ray on {name}: no answer within {RAY_DEADLINE:?}")),
        }
    }

    async fn add_pods(&mut self, client: &Client, selector: &str) -> Vec<Pod> {
        let pods = Objects::of::<Pod>(client, Some(&self.namespace));
        let pods = pods
            .list_with(&ListParams::default().labels(selector), |it| Pod::deserialize(it).ok())
            .await;
        let pods = pods.inspect_err(|error| self.unread.push(format!("pods: {error}")));
        let pods: Vec<_> = pods.into_iter().flatten().flatten().collect();
        self.pods.extend(pods.iter().map(|pod| {
            let problem = PodProblem::any(pod, Timestamp::now());
            let state = match &problem {
                Some(problem) => &problem.reason,
                None if pod.due_to_go().is_some() => "Terminating",
                None if pod.is_ready() => "Ready",
                None => "NotReady",
            };
            PodRow {
                name: pod.name().to_owned(),
                state: state.to_owned(),
                restarts: pod.restarts(),
                has_started: pod.ip().is_some(),
                node: pod.node().to_owned(),
                problem: problem.filter(|it| it.reason != "Completed").map(|it| it.message),
            }
        }));
        pods
    }

    async fn add_events(&mut self, client: &Client, object: &Value) {
        let about = format!("involvedObject.uid={}", text(&object["metadata"]["uid"]));
        let row = |event: Value| EventRow {
            time: time(&event["eventTime"]).or(time(&event["lastTimestamp"])),
            reason: text(&event["reason"]).to_owned(),
            message: text(&event["message"]).to_owned(),
        };
        let events = Objects::of::<Event>(client, Some(&self.namespace));
        match events.list_with(&ListParams::default().fields(&about), row).await {
            Ok(rows) => self.events.extend(rows),
            Err(error) => self.unread.push(format!("events: {error}")),
        }
    }
}

fn notices(status: &Value) -> impl Iterator<Item = String> {
    let is_notice = |it: &&Value| {
        let kind = text(&it["type"]);
        // The message of `Expired` is that of `Ready`.
        (NOTICES.contains(&kind) && kind != EXPIRED) || kind == CLUSTERS_PILE_UP
    };
    let own =
        [status, &status["rayClusterStatus"]].into_iter().flat_map(|it| items(&it["conditions"]));
    own.filter(is_notice).map(|it| text(&it["message"]).to_owned())
}

fn applications(block: &Value) -> impl Iterator<Item = ApplicationRow> {
    block["applicationStatuses"].as_object().into_iter().flatten().map(|(name, it)| {
        ApplicationRow {
            cluster: text(&block["rayClusterName"]).to_owned(),
            name: name.clone(),
            state: text(&it["status"]).to_owned(),
            message: last_error_line(text(&it["message"])),
        }
    })
}
