//! The gauges that say whether each object works. They are written straight from the caches, so that
//! a scrape of a large fleet needs no memory but its text.

use std::fmt;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube_lifecycle::{Cache, Kind, Object};
use prometheus_client::encoding::{DescriptorEncoder, MetricEncoder};
use prometheus_client::metrics::MetricType;
use rayward_api::job::JobDeploymentStatus as State;
use rayward_api::{RayCluster, RayClusterStatus, RayCronJob, RayJob, RayService};
use rayward_plan::cluster::EXPIRING;

use super::Shown;
use crate::reconcile::decode_partial;

/// Ray's states. Any other text would be a tenant's, and could make series without bound.
const APPLICATION_STATES: [&str; 6] =
    ["NOT_STARTED", "DEPLOYING", "DEPLOY_FAILED", "RUNNING", "UNHEALTHY", "DELETING"];

type Count = fn(&RayClusterStatus) -> i32;
const COUNTS: [(&str, &str, Count); 3] = [
    ("rayward_cluster_restarts", "Restarts and replacements of a cluster's head.", |it| {
        it.restarts.unwrap_or(0)
    }),
    ("rayward_cluster_workers_wanted", "The worker pods that a cluster should have.", |it| {
        it.desired_worker_replicas
    }),
    ("rayward_cluster_workers_ready", "The worker pods of a cluster that are ready.", |it| {
        it.ready_worker_replicas
    }),
];

trait Health: Kind<DynamicType = ()> + Clone + Default {
    /// Whether the object works, and its state in one word.
    fn health(&self) -> Option<(bool, &str)>;
    /// What is shown until the status says that. With `None` the object has no series.
    const UNKNOWN: Option<(bool, &str)> = Some((false, "New"));
}

impl Health for RayCluster {
    fn health(&self) -> Option<(bool, &str)> {
        readiness(&self.status.as_ref()?.conditions)
    }
}

impl Health for RayCronJob {
    // KubeRay's CRD drops its conditions.
    const UNKNOWN: Option<(bool, &str)> = None;

    fn health(&self) -> Option<(bool, &str)> {
        readiness(&self.status.as_ref()?.conditions)
    }
}

impl Health for RayService {
    fn health(&self) -> Option<(bool, &str)> {
        readiness(&self.status.as_ref()?.conditions)
    }
}

impl Health for RayJob {
    fn health(&self) -> Option<(bool, &str)> {
        let state = self.status.as_ref()?.job_deployment_status.as_ref()?;
        Some((matches!(state, State::Running | State::Complete), state.as_str()))
    }
}

fn readiness(conditions: &[Condition]) -> Option<(bool, &str)> {
    let ready = conditions.iter().find(|it| it.type_ == "Ready")?;
    Some((ready.status == "True", &ready.reason))
}

#[derive(Clone, Copy)]
enum Gauge {
    Ready,
    Phase,
}

pub(super) fn encode(shown: &Shown, encoder: &mut DescriptorEncoder) -> fmt::Result {
    for (name, help, gauge) in [
        ("rayward_object_ready", "Whether a Ray object works.", Gauge::Ready),
        ("rayward_object_phase", "A Ray object's state.", Gauge::Phase),
    ] {
        let family = &mut encoder.encode_descriptor(name, help, None, MetricType::Gauge)?;
        encode_health(&shown.clusters, gauge, family)?;
        encode_health(&shown.jobs, gauge, family)?;
        encode_health(&shown.services, gauge, family)?;
        encode_health(&shown.cron_jobs, gauge, family)?;
    }
    for (name, help, count) in COUNTS {
        let mut family = encoder.encode_descriptor(name, help, None, MetricType::Gauge)?;
        for cluster in shown.clusters.all() {
            let count = decode_partial(&cluster).0.status.as_ref().map_or(0, count);
            family.encode_family(&labels_of(&cluster))?.encode_gauge(&i64::from(count))?;
        }
    }
    encode_expiry(&shown.clusters, encoder)?;
    let (name, help) = ("rayward_service_application_status", "The state of a Serve application.");
    encode_applications(
        &shown.services,
        &mut encoder.encode_descriptor(name, help, None, MetricType::Gauge)?,
    )
}

/// Encodes the gauges that only a cluster with a limit has.
fn encode_expiry(clusters: &Cache<RayCluster>, encoder: &mut DescriptorEncoder) -> fmt::Result {
    type Read = fn(&RayClusterStatus) -> Option<i64>;
    let gauges: [(&str, &str, Read); 2] = [
        (
            "rayward_cluster_expiry_timestamp_seconds",
            "When a cluster will be suspended or deleted.",
            |it| Some(it.expiry_time.as_ref()?.0.as_second()),
        ),
        ("rayward_cluster_expiring", "Whether a cluster has been warned of its expiry.", |it| {
            Some((it.conditions.iter().find(|it| it.type_ == EXPIRING)?.status == "True").into())
        }),
    ];
    for (name, help, read) in gauges {
        let mut family = encoder.encode_descriptor(name, help, None, MetricType::Gauge)?;
        for cluster in clusters.all() {
            if let Some(value) = decode_partial(&cluster).0.status.as_ref().and_then(read) {
                family.encode_family(&labels_of(&cluster))?.encode_gauge(&value)?;
            }
        }
    }
    Ok(())
}

fn labels_of(cluster: &Object<RayCluster>) -> [(&str, &str); 2] {
    [("namespace", cluster.namespace().unwrap_or_default()), ("name", cluster.name())]
}

fn encode_health<K: Health>(
    objects: &Cache<K>,
    gauge: Gauge,
    family: &mut MetricEncoder,
) -> fmt::Result {
    let kind = K::kind(&());
    for object in objects.all() {
        let body = decode_partial(&object).0;
        let Some((is_ready, phase)) = body.health().or(K::UNKNOWN) else { continue };
        let namespace = object.namespace().unwrap_or_default();
        let labels =
            [("kind", &*kind), ("namespace", namespace), ("name", object.name()), ("phase", phase)];
        match gauge {
            Gauge::Ready => {
                family.encode_family(&&labels[..3])?.encode_gauge(&i64::from(is_ready))?
            }
            Gauge::Phase => family.encode_family(&labels)?.encode_gauge(&1_i64)?,
        }
    }
    Ok(())
}

fn encode_applications(services: &Cache<RayService>, family: &mut MetricEncoder) -> fmt::Result {
    for service in services.all() {
        let body = decode_partial(&service).0;
        let Some(status) = &body.status else { continue };
        for (role, block) in
            [("active", &status.active_service_status), ("pending", &status.pending_service_status)]
        {
            for (name, application) in &block.application_statuses {
                let state =
                    application.status.as_deref().filter(|it| APPLICATION_STATES.contains(it));
                let labels = [
                    ("namespace", service.namespace().unwrap_or_default()),
                    ("name", service.name()),
                    ("role", role),
                    ("application", name),
                    ("status", state.unwrap_or("UNKNOWN")),
                ];
                family.encode_family(&labels)?.encode_gauge(&1_i64)?;
            }
        }
    }
    Ok(())
}
