//! The few fields of a pod that plans read. Nothing else is kept in memory.

mod protobuf;
mod wire;

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use rayward_api::keys;
use serde::Deserialize;

use self::wire::{PackedLabels, WirePod};

/// How long after its grace period a terminating pod counts as lost: its node is down, or someone's
/// finalizer blocks it. Nothing waits for it any longer.
const LOST_AFTER: SignedDuration = SignedDuration::from_secs(60);
/// The variable that marks the container which runs Ray.
pub(crate) const RAY_MARKER: &str = "KUBERAY_GEN_RAY_START_CMD";
/// Reasons for which a container waits in the ordinary course of starting.
const STARTING: [&str; 2] = ["ContainerCreating", "PodInitializing"];

/// A pod, as far as plans need to know it.
#[derive(Clone, Debug, Default, Deserialize, kube_derive::Resource)]
#[resource(inherit = k8s_openapi::api::core::v1::Pod, crates(kube_core = "::kube_core"))]
#[serde(from = "WirePod")]
pub struct Pod {
    /// Only its identity, times and owners.
    metadata: ObjectMeta,
    labels: PackedLabels,
    annotations: PackedLabels,
    /// The containers, with Ray's first, wherever a webhook has put it.
    containers: Box<[Declared]>,
    /// The ServiceAccount and the pull secrets, which are kept only for a head.
    identity: Option<Box<Identity>>,
    node: Box<str>,
    status: Status,
}

/// The account and the pull secrets that a pod has after admission.
#[derive(Clone, Debug)]
struct Identity {
    service_account: String,
    pull_secrets: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    containers: Box<[Declared]>,
    restart_policy: RestartPolicy,
    service_account_name: String,
    node_name: String,
    image_pull_secrets: Vec<Named>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct Named {
    name: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Declared {
    name: String,
    /// Whether it has the variable that Rayward and KubeRay give to Ray's container.
    #[serde(rename = "env", deserialize_with = "wire::has_ray_marker")]
    runs_ray: bool,
    /// The container's own policy, or the pod's once decoding has finished.
    restart_policy: Option<RestartPolicy>,
    /// Rules that name exit codes after which the container restarts, whatever its policy.
    restart_policy_rules: Box<[RestartRule]>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RestartRule {
    exit_codes: ExitCodes,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct ExitCodes {
    operator: String,
    values: Vec<i32>,
}

impl ExitCodes {
    fn cover(&self, code: i32) -> bool {
        self.values.contains(&code) == (self.operator == "In")
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
enum RestartPolicy {
    Never,
    #[default]
    #[serde(other)]
    Restarting,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    phase: Phase,
    #[serde(skip)]
    has_ready_condition: bool,
    /// Whether Kubernetes has marked it unready while its kubelet last said that its containers are ready.
    #[serde(skip)]
    has_silent_kubelet: bool,
    reason: Option<Box<str>>,
    message: Option<Box<str>>,
    #[serde(rename = "podIP")]
    pod_ip: Option<Box<str>>,
    /// The conditions that say that something is wrong.
    conditions: Box<[PodCondition]>,
    init_container_statuses: Box<[Container]>,
    container_statuses: Box<[Container]>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
enum Phase {
    Running,
    Succeeded,
    Failed,
    #[default]
    #[serde(other)]
    Pending,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct PodCondition {
    #[serde(rename = "type")]
    kind: ConditionKind,
    status: Truth,
    pub(crate) reason: Option<String>,
    pub(crate) message: Option<String>,
    #[serde(rename = "lastTransitionTime")]
    pub(crate) since: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
enum ConditionKind {
    Ready,
    PodScheduled,
    ContainersReady,
    DisruptionTarget,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
enum Truth {
    True,
    #[default]
    #[serde(other)]
    NotTrue,
}

/// The status of one container.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Container {
    pub(crate) name: String,
    pub(crate) restart_count: i32,
    state: State,
    last_state: State,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct State {
    waiting: Option<Box<Waiting>>,
    terminated: Option<Box<Exit>>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Waiting {
    pub(crate) reason: String,
    pub(crate) message: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Exit {
    #[serde(rename = "exitCode")]
    pub(crate) code: i32,
    pub(crate) reason: Option<String>,
    /// The termination message. It may be the end of the container's log and hold secrets, so
    /// quote it only through [`crate::output`].
    pub(crate) message: String,
    pub(crate) finished_at: Option<Timestamp>,
}

impl Container {
    pub(crate) fn waiting(&self) -> Option<&Waiting> {
        self.state.waiting.as_deref()
    }

    /// Why the container cannot start, when that is more than a matter of time.
    pub(crate) fn obstacle(&self) -> Option<&Waiting> {
        self.waiting().filter(|waiting| {
            !waiting.reason.is_empty() && !STARTING.contains(&waiting.reason.as_str())
        })
    }

    pub(crate) fn exit(&self) -> Option<&Exit> {
        self.state.terminated.as_deref()
    }

    pub(crate) fn latest_exit(&self) -> Option<&Exit> {
        self.exit().or(self.last_state.terminated.as_deref())
    }

    /// Whether it has exited with an error, or cannot start.
    pub(crate) fn has_failed(&self) -> bool {
        self.obstacle().is_some() || self.exit().is_some_and(|exit| exit.code != 0)
    }

    /// Whether it has stopped, or cannot start.
    pub(crate) fn is_down(&self) -> bool {
        self.obstacle().is_some() || self.exit().is_some()
    }
}

impl Pod {
    /// Whether it is labelled as a head.
    pub fn is_head(&self) -> bool {
        self.label(keys::NODE_TYPE) == Some("head")
    }

    /// Whether it is a head that keeps its state outside itself.
    pub fn is_fault_tolerant(&self) -> bool {
        crate::json::is_true(self.annotation(keys::FT_ENABLED))
    }

    /// The UID of the object that controls it.
    pub fn controller_uid(&self) -> Option<&str> {
        let mut owners = self.metadata.owner_references.iter().flatten();
        owners.find(|owner| owner.controller == Some(true)).map(|owner| owner.uid.as_str())
    }

    /// How often Ray's container has restarted.
    pub fn restarts(&self) -> i32 {
        self.ray_container().map_or(0, |ray| ray.restart_count)
    }

    /// When a deleted pod stops being waited for.
    pub(crate) fn lost_at(&self) -> Option<Timestamp> {
        self.due_to_go().map(|due| due.checked_add(LOST_AFTER).unwrap_or(Timestamp::MAX))
    }

    /// Whether it is still there a minute after its grace period.
    pub fn is_lost(&self, now: Timestamp) -> bool {
        self.lost_at().is_some_and(|lost_at| lost_at <= now)
    }

    /// Whether it is deleted and its kubelet has stopped every container, so that only its record is left.
    pub fn has_shut_down(&self) -> bool {
        self.due_to_go().is_some() && matches!(self.status.phase, Phase::Failed | Phase::Succeeded)
    }

    /// Its identity, times and owners.
    pub fn metadata(&self) -> &ObjectMeta {
        &self.metadata
    }

    /// Its name.
    pub fn name(&self) -> &str {
        self.metadata.name.as_deref().unwrap_or_default()
    }

    pub(crate) fn uid(&self) -> &str {
        self.metadata.uid.as_deref().unwrap_or_default()
    }

    /// A label under `ray.io/` or `rayward.dev/`. No other is kept.
    pub fn label(&self, key: &str) -> Option<&str> {
        self.labels.get(key)
    }

    /// An annotation under `ray.io/` or `rayward.dev/`. No other is kept.
    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.annotations.get(key)
    }

    pub(crate) fn created(&self) -> Timestamp {
        self.metadata.creation_timestamp.as_ref().map_or(Timestamp::UNIX_EPOCH, |time| time.0)
    }

    /// When the grace period of a deleted pod ends.
    pub fn due_to_go(&self) -> Option<Timestamp> {
        self.metadata.deletion_timestamp.as_ref().map(|time| time.0)
    }

    /// The ServiceAccount of a head.
    pub(crate) fn service_account(&self) -> Option<&str> {
        self.identity.as_ref().map(|it| it.service_account.as_str())
    }

    /// The image pull secrets of a head, with those that its ServiceAccount added.
    pub(crate) fn pull_secrets(&self) -> &[String] {
        self.identity.as_ref().map_or(&[], |it| &it.pull_secrets)
    }

    /// The name of its node, which is empty until it is scheduled.
    pub fn node(&self) -> &str {
        &self.node
    }

    /// Its address, which it gets once its volumes are mounted.
    pub fn ip(&self) -> Option<&str> {
        self.status.pod_ip.as_deref()
    }

    /// Why the pod as a whole was stopped, such as `Evicted`.
    pub(crate) fn stop_reason(&self) -> Option<&str> {
        self.status.reason.as_deref().filter(|reason| !reason.is_empty())
    }

    /// The kubelet's explanation of [`Self::stop_reason`].
    pub(crate) fn stop_message(&self) -> Option<&str> {
        self.status.message.as_deref()
    }

    /// Whether its node has stopped reporting.
    pub(crate) fn has_silent_kubelet(&self) -> bool {
        self.status.has_silent_kubelet
    }

    /// The `DisruptionTarget` condition, once the pod has been evicted or preempted.
    pub(crate) fn disruption(&self) -> Option<&PodCondition> {
        self.status.conditions.iter().find(|it| it.kind == ConditionKind::DisruptionTarget)
    }

    pub(crate) fn is_running(&self) -> bool {
        self.status.phase == Phase::Running
    }

    /// Whether it runs and passes its readiness probe.
    pub fn is_ready(&self) -> bool {
        self.is_running() && self.status.has_ready_condition
    }

    /// Whether Ray has ended here and nothing will start it again.
    pub(crate) fn has_ended(&self) -> bool {
        match self.status.phase {
            Phase::Failed | Phase::Succeeded => true,
            // A pod is pending while any container has yet to start, even if Ray's has run.
            Phase::Running | Phase::Pending => self.has_ray_exited_for_good(),
        }
    }

    fn has_ray_exited_for_good(&self) -> bool {
        let exit = self.ray_container().and_then(Container::exit);
        self.containers.first().zip(exit).is_some_and(|(ray, exit)| {
            ray.restart_policy == Some(RestartPolicy::Never)
                && !ray.restart_policy_rules.iter().any(|rule| rule.exit_codes.cover(exit.code))
        })
    }

    /// Whether Ray is not running here, and waiting is unlikely to change that.
    pub(crate) fn cannot_start(&self) -> bool {
        let fits_nowhere =
            self.unscheduled().is_some_and(|it| it.reason.as_deref() == Some("Unschedulable"));
        // A sidecar is listed among the init containers, and may fail while Ray runs on.
        let is_held_up = self.ray_container().is_none_or(|ray| ray.waiting().is_some());
        let ahead_of_ray = self.init_containers().filter(|_| is_held_up);
        fits_nowhere || ahead_of_ray.chain(self.ray_container()).any(Container::has_failed)
    }

    /// The `Ready` condition, while the pod is not ready.
    pub(crate) fn unreadiness(&self) -> Option<&PodCondition> {
        self.status.conditions.iter().find(|condition| condition.kind == ConditionKind::Ready)
    }

    /// The `PodScheduled` condition, while the scheduler finds no node.
    pub(crate) fn unscheduled(&self) -> Option<&PodCondition> {
        let mut conditions = self.status.conditions.iter();
        conditions.find(|it| it.kind == ConditionKind::PodScheduled)
    }

    /// The status of the container that runs Ray.
    pub(crate) fn ray_container(&self) -> Option<&Container> {
        self.container(&self.containers.first()?.name)
    }

    pub(crate) fn container(&self, name: &str) -> Option<&Container> {
        self.status.container_statuses.iter().find(|container| container.name == name)
    }

    /// The containers' statuses, with Ray's first.
    pub(crate) fn containers(&self) -> impl Iterator<Item = &Container> {
        self.containers.iter().filter_map(|container| self.container(&container.name))
    }

    pub(crate) fn init_containers(&self) -> impl Iterator<Item = &Container> {
        self.status.init_container_statuses.iter()
    }
}

#[cfg(test)]
mod tests;
