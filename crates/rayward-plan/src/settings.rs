//! Choices that hold for every object that the operator manages.

use rayward_api::FeatureGates;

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
    /// What `enableIngress` creates.
    pub dashboard_exposure: DashboardExposure,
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
            dashboard_exposure: DashboardExposure::default(),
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
