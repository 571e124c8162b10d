//! Ways to build the specs in code. Set any further field on the result.

use k8s_openapi::api::core::v1::{Container, PodSpec, PodTemplateSpec};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::job::{RayCronJobSpec, RayJobSpec};
use crate::service::RayServiceSpec;
use crate::{Embedded, HeadGroupSpec, PodTemplate, RayClusterSpec, WorkerGroupSpec};

impl Embedded {
    /// Embeds a typed object, such as one of k8s-openapi's. It fails past 100 levels of nesting.
    pub fn encode(object: &impl Serialize) -> Result<Self, serde_json::Error> {
        serde_json::from_value(serde_json::to_value(object)?)
    }

    /// Reads the object as a typed one, which drops the fields that the type lacks.
    pub fn decode<T: DeserializeOwned>(&self) -> Result<T, serde_json::Error> {
        serde_json::from_value(self.to_value())
    }
}

impl PodTemplate {
    /// A template with one container, `ray`, that runs this image.
    pub fn with_image(image: impl Into<String>) -> Self {
        let ray =
            Container { name: "ray".into(), image: Some(image.into()), ..Container::default() };
        let spec = PodSpec { containers: vec![ray], ..PodSpec::default() };
        PodTemplateSpec { metadata: None, spec: Some(spec) }.into()
    }
}

impl From<PodTemplateSpec> for PodTemplate {
    fn from(mut template: PodTemplateSpec) -> Self {
        // Without these, which mean nothing in a template, the type cannot nest too deeply.
        template.metadata.iter_mut().for_each(|meta| meta.managed_fields = None);
        Self(Embedded::encode(&template).unwrap_or_default())
    }
}

impl TryFrom<&PodTemplate> for PodTemplateSpec {
    type Error = serde_json::Error;

    fn try_from(template: &PodTemplate) -> Result<Self, Self::Error> {
        template.0.decode()
    }
}

impl HeadGroupSpec {
    /// A head with this pod.
    pub fn new(template: impl Into<PodTemplate>) -> Self {
        Self { template: template.into(), ..Self::default() }
    }
}

impl WorkerGroupSpec {
    /// A group of `replicas` workers with this pod, and no bounds on scaling.
    pub fn new(name: impl Into<String>, template: impl Into<PodTemplate>, replicas: i32) -> Self {
        Self { group_name: name.into(), template: template.into(), replicas, ..Self::default() }
    }
}

impl RayClusterSpec {
    /// A cluster of this head and these worker groups.
    pub fn new(head: HeadGroupSpec, workers: impl IntoIterator<Item = WorkerGroupSpec>) -> Self {
        Self {
            head_group_spec: head,
            worker_group_specs: workers.into_iter().collect(),
            ..Self::default()
        }
    }
}

impl RayJobSpec {
    /// A job that runs a shell command on a cluster of its own.
    pub fn new(entrypoint: impl Into<String>, cluster: RayClusterSpec) -> Self {
        Self {
            entrypoint: Some(entrypoint.into()),
            ray_cluster_spec: Some(cluster),
            ..Self::default()
        }
    }
}

impl RayCronJobSpec {
    /// A job that runs on a cron schedule.
    pub fn new(schedule: impl Into<String>, job: RayJobSpec) -> Self {
        Self { schedule: schedule.into(), job_template: job, ..Self::default() }
    }
}

impl RayServiceSpec {
    /// A service that runs a Serve config, given as YAML, on this cluster.
    pub fn new(serve_config: impl Into<String>, cluster: RayClusterSpec) -> Self {
        Self {
            serve_config_v2: Some(serve_config.into()),
            ray_cluster_config: cluster,
            ..Self::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{FeatureGates, RayCronJob, RayService, validate_cron_job, validate_service};

    #[test]
    fn what_the_constructors_build_is_valid() {
        let (pod, gates) = (PodTemplate::with_image("rayproject/ray"), FeatureGates::default());
        assert_eq!(PodTemplate::from(PodTemplateSpec::try_from(&pod).unwrap()), pod);
        let workers = WorkerGroupSpec::new("cpu", pod.clone(), 2);
        let cluster = RayClusterSpec::new(HeadGroupSpec::new(pod), [workers]);
        let job = RayJobSpec::new("true", cluster.clone());
        let cron_job = RayCronJob::new("nightly", RayCronJobSpec::new("@daily", job));
        assert_eq!(validate_cron_job(&cron_job, &gates), []);
        let service = RayService::new("shop", RayServiceSpec::new("applications: []", cluster));
        assert_eq!(validate_service(&service, &gates), []);
    }
}
