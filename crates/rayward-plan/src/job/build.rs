//! A job's cluster and its submitter.

use rayward_api::job::SubmissionMode;
use rayward_api::{Gate, RayCluster, keys};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Planner;
use super::submission::{self, Script};
use crate::Pod;
use crate::cluster::{Blueprint, Container, env};
use crate::gang::{self, Gang};
use crate::json::JsonExt;

pub(super) const CONTAINER: &str = "ray-job-submitter";
/// How often a submitter that fails is started again, unless the spec says.
pub(super) const RETRIES: i32 = 2;

pub(super) fn cluster(planner: &Planner, name: &str) -> Option<Value> {
    let spec = &planner.job.spec;
    let mut cluster = planner.parent().cluster(name, spec.ray_cluster_spec.as_ref()?);
    cluster
        .set_at(&["metadata", "labels", keys::JOB_SUBMISSION_MODE], spec.submission_mode.as_str());
    if spec.submission_mode == SubmissionMode::Sidecar {
        let sidecar = sidecar(planner, &RayCluster::deserialize(&cluster).ok()?);
        cluster
            .set_at(&["metadata", "annotations", keys::DISABLE_PROVISIONED_HEAD_RESTART], "true");
        let head = cluster.pointer_mut("/spec/headGroupSpec/template/spec")?;
        head.set_at(&["restartPolicy"], "Never");
        sidecar.add_to(head, "containers");
    }
    if let Some(scheduler) = gang::scheduler(planner.settings) {
        let built = RayCluster::deserialize(&cluster).ok()?;
        let has_submitter = spec.submission_mode == SubmissionMode::K8sJob;
        let submitter = has_submitter.then(|| submitter_template(planner, &built));
        scheduler.brief(&Gang { submitter: submitter.as_ref(), ..Gang::of(&built) }, &mut cluster);
    }
    Some(cluster)
}

/// The submitter's pod, before it is told of the job.
pub(super) fn submitter_template(planner: &Planner, cluster: &RayCluster) -> Value {
    if let Some(template) = &planner.job.spec.submitter_pod_template {
        return template.to_value();
    }
    let blueprint = Blueprint::new(cluster, planner.settings);
    let mut template = json!({"spec": {"containers": [default_container(&blueprint).0]}});
    // It runs the head's image, in a namespace whose Pod Security Standard the head meets.
    for field in ["imagePullSecrets", "securityContext"] {
        if let Some(value) = blueprint.head_pod_spec().get(field) {
            template.set_at(&["spec", field], value.clone());
        }
    }
    // The head's node may allow sysctls that the submitter's does not.
    template.remove_at(&["spec", "securityContext", "sysctls"]);
    template
}

/// Builds the submitter's Job. `address` is the dashboard's, and `session` is the only Ray session
/// that may get the job.
pub(super) fn submitter_job(
    planner: &Planner,
    cluster: &RayCluster,
    head: Option<&Pod>,
    address: &str,
    session: Option<&str>,
) -> Value {
    let (spec, parent) = (&planner.job.spec, planner.parent());
    let blueprint = Blueprint::new(cluster, planner.settings);
    let mut template = submitter_template(planner, cluster);
    // The head may have its pull secrets from its ServiceAccount.
    let secrets = head.map_or(&[][..], Pod::pull_secrets);
    if spec.submitter_pod_template.is_none() && !secrets.is_empty() {
        let secrets: Value = secrets.iter().map(|name| json!({"name": name})).collect();
        template.set_at(&["spec", "imagePullSecrets"], secrets);
    }
    if let Some(scheduler) = gang::scheduler(planner.settings) {
        let gang = super::observed::is_own(planner, cluster).then(|| Gang::of(cluster));
        scheduler.place_submitter(parent.metadata, gang.as_ref(), &mut template);
    }
    template.default_at(&["spec", "restartPolicy"], "Never");
    if let Some(first) = template.pointer_mut("/spec/containers/0") {
        let mut container = Container(first.take());
        add_env(planner, &blueprint, address, &mut container);
        if spec.is_submitted_from_spec() {
            let script = Script { address, session, exits_with_job: false };
            submission::run_in(&mut container, planner, &script);
        }
        *first = container.0;
    }
    let mark = |object: &mut Value| {
        parent.mark(object);
        object.set_at(&["metadata", "labels", keys::CREATED_BY], "kuberay-operator");
    };
    mark(&mut template);
    let retries = spec.submitter_config.as_ref().and_then(|it| it.backoff_limit).unwrap_or(RETRIES);
    let mut job = json!({
        "metadata": {"name": parent.name()},
        "spec": {"backoffLimit": retries, "template": template},
    });
    mark(&mut job);
    parent.child("batch/v1", "Job", job)
}

fn sidecar(planner: &Planner, cluster: &RayCluster) -> Container {
    let blueprint = Blueprint::new(cluster, planner.settings);
    let mut container = default_container(&blueprint);
    let is_restarted = planner.settings.gates.is_enabled(Gate::SidecarSubmitterRestart);
    if is_restarted {
        container.0.set_at(&["restartPolicy"], "OnFailure");
    }
    add_env(planner, &blueprint, "", &mut container);
    let address = &format!("127.0.0.1:{}", blueprint.dashboard_port_in_pod());
    let script = Script { address, session: None, exits_with_job: !is_restarted };
    submission::run_in(&mut container, planner, &script);
    container
}

/// Builds the default submitter container. Kueue has its own copy of these resource amounts.
fn default_container(blueprint: &Blueprint) -> Container {
    let mut container = Container(json!({
        "name": CONTAINER,
        "resources": {
            "requests": {"cpu": "500m", "memory": "200Mi"},
            "limits": {"cpu": "1", "memory": "1Gi"},
        },
    }));
    let ray = blueprint.head_ray_container();
    container.inherit(&ray, &["image", "imagePullPolicy"]);
    container.confine_like(&ray);
    container
}

fn add_env(planner: &Planner, blueprint: &Blueprint, address: &str, container: &mut Container) {
    let id = submission::literal(planner.stored.job_id.as_deref().unwrap_or_default());
    container.force_env(env("PYTHONUNBUFFERED", "1"));
    container.force_env(env("RAY_DASHBOARD_ADDRESS", address));
    container.force_env(env("RAY_JOB_SUBMISSION_ID", &id));
    for variable in blueprint.client_env() {
        container.default_env(variable);
    }
}
