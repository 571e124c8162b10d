//! Choices that hold for every object that the operator manages.

use std::collections::BTreeMap;
use std::time::Duration;

use rayward_api::FeatureGates;
use serde_json::Value;

use crate::ExpiryPolicy;

/// Operator-wide choices. The defaults are KubeRay's.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(clippy::struct_excessive_bools, reason = "each is an independent switch")]
pub struct Settings {
    /// The Kubernetes cluster's DNS suffix.
    pub cluster_domain: String,
    /// The features that are on.
    pub gates: FeatureGates,
    /// Workers wait for the GCS in an init container.
    pub init_container_injection: bool,
    /// A Ray container gets the probes that its template lacks.
    pub probes_injection: bool,
    /// Generated commands run in a login shell.
    pub login_shell: bool,
    /// The head Service gets a cluster IP instead of being headless.
    pub head_cluster_ip_service: bool,
    /// The head pod's name has no random suffix.
    pub deterministic_head_pod_name: bool,
    /// The operator deletes surplus workers even where Ray's autoscaler would choose them.
    pub random_pod_delete: bool,
    /// A RayService that names no upgrade strategy gets a new cluster for a new spec.
    pub zero_downtime: bool,
    /// `shutdownAfterJobFinishes` deletes the RayJob, and not only its cluster.
    pub delete_finished_jobs: bool,
    /// How long Ray may fail to answer before a job fails.
    pub job_status_timeout: Duration,
    /// How long a submitter may run on after its job has ended.
    pub job_grace_period: Duration,
    /// What `enableIngress` creates.
    pub dashboard_exposure: DashboardExposure,
    /// What every Ray pod gets.
    pub pod_defaults: PodDefaults,
    /// The scheduler that places a cluster's pods together.
    pub batch_scheduler: Option<BatchScheduler>,
    /// The defaults and caps for how long clusters live.
    pub expiry_policies: Vec<ExpiryPolicy>,
    /// RBAC lets the operator evict pods. Otherwise it deletes them.
    pub may_evict: bool,
    /// RBAC lets the operator watch Nodes and keep PodDisruptionBudgets.
    pub may_protect: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            cluster_domain: "cluster.local".to_owned(),
            gates: FeatureGates::default(),
            init_container_injection: true,
            probes_injection: true,
            login_shell: false,
            head_cluster_ip_service: false,
            deterministic_head_pod_name: false,
            random_pod_delete: false,
            zero_downtime: true,
            delete_finished_jobs: false,
            job_status_timeout: Duration::from_mins(5),
            job_grace_period: Duration::from_mins(5),
            dashboard_exposure: DashboardExposure::default(),
            pod_defaults: PodDefaults::default(),
            batch_scheduler: None,
            expiry_policies: Vec::new(),
            may_evict: true,
            may_protect: true,
        }
    }
}

/// The kind of object that brings outside traffic to Ray's dashboard.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DashboardExposure {
    /// A Kubernetes Ingress.
    #[default]
    Ingress,
    /// An OpenShift Route.
    Route,
}

/// Additions to every Ray pod. An entry of the same name in the template wins, and none is in the
/// spec hash, so a change reaches new pods only.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PodDefaults {
    /// Containers for each head.
    pub head_sidecars: Vec<Value>,
    /// Containers for each worker.
    pub worker_sidecars: Vec<Value>,
    /// Variables for the Ray container.
    pub env: Vec<Value>,
    /// Labels for the pod.
    pub labels: BTreeMap<String, String>,
    /// Annotations for the pod.
    pub annotations: BTreeMap<String, String>,
}

/// A gang scheduler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BatchScheduler {
    /// Volcano.
    Volcano,
    /// Apache YuniKorn.
    YuniKorn,
    /// NVIDIA's KAI Scheduler.
    Kai,
    /// The coscheduling plugin of Kubernetes' scheduler-plugins.
    SchedulerPlugins,
}

impl BatchScheduler {
    /// Every supported scheduler.
    pub const ALL: [Self; 4] = [Self::Volcano, Self::YuniKorn, Self::Kai, Self::SchedulerPlugins];

    /// The name in `--batch-scheduler`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Volcano => "volcano",
            Self::YuniKorn => "yunikorn",
            Self::Kai => "kai-scheduler",
            Self::SchedulerPlugins => "scheduler-plugins",
        }
    }
}
