//! From what a node knows of a pod's containers to the status that a kubelet would write, and back.

use std::{collections::BTreeMap, net::Ipv4Addr, sync::LazyLock};

use anyhow::{Context, Result};
use jiff::Timestamp;
use k8s_openapi::{
    api::core::v1::{
        Container, ContainerState, ContainerStateRunning, ContainerStateTerminated,
        ContainerStateWaiting, ContainerStatus, Pod, PodCondition, PodSpec, PodStatus,
    },
    apimachinery::pkg::apis::meta::v1::Time,
};
use kube::ResourceExt;

use crate::{
    state::{RunDir, StateDir},
    supervisor::network::NODE_IP,
};

/// The exit code after SIGKILL.
pub(super) const KILLED: i32 = 137;

/// By name, init containers included. One that is not listed has not had its turn yet.
pub(super) type Containers = BTreeMap<String, Record>;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Record {
    pub(super) state: State,
    pub(super) last_exit: Option<Exit>,
    pub(super) restarts: i32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum State {
    #[default]
    NotStarted,
    Waiting(Wait, String),
    Running(Timestamp, Health),
    /// For good. A container that will be restarted is `Waiting`.
    Ended(Exit),
}

/// The variants are spelt as Kubernetes spells these reasons.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Wait {
    ContainerCreating,
    CrashLoopBackOff,
    CreateContainerConfigError,
    ImagePullBackOff,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Health {
    Starting,
    Unready,
    Ready,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Exit {
    /// The restart count when this run began.
    pub(super) run: i32,
    pub(super) code: i32,
    pub(super) message: Option<String>,
    /// `None` if the command could not be started.
    pub(super) started: Option<Timestamp>,
    pub(super) finished: Timestamp,
}

pub(super) fn spec(pod: &Pod) -> &PodSpec {
    static EMPTY: LazyLock<PodSpec> = LazyLock::new(PodSpec::default);
    pod.spec.as_ref().unwrap_or(&EMPTY)
}

pub(super) fn init_containers(pod: &Pod) -> &[Container] {
    spec(pod).init_containers.as_deref().unwrap_or_default()
}

pub(super) fn all_containers(pod: &Pod) -> impl Iterator<Item = &Container> {
    init_containers(pod).iter().chain(&spec(pod).containers)
}

/// Whether an init container keeps running beside the pod's own.
pub(super) fn is_sidecar(init_container: &Container) -> bool {
    init_container.restart_policy.as_deref() == Some("Always")
}

pub(super) fn pod_status(
    pod: &Pod,
    address: Ipv4Addr,
    containers: &Containers,
    previous: &PodStatus,
    now: Timestamp,
) -> PodStatus {
    let view = View { pod, containers };
    let mut conditions = view.conditions();
    for condition in &mut conditions {
        let same = |old: &&PodCondition| {
            (&old.type_, &old.status) == (&condition.type_, &condition.status)
        };
        let since = previous
            .conditions
            .iter()
            .flatten()
            .find(same)
            .and_then(|old| old.last_transition_time.clone());
        condition.last_transition_time.get_or_insert(since.unwrap_or(Time(now)));
    }
    let init_statuses: Vec<_> =
        init_containers(pod).iter().map(|init| view.status(init, !is_sidecar(init))).collect();
    PodStatus {
        phase: Some(view.phase().into()),
        conditions: Some(conditions),
        host_ip: Some(NODE_IP.to_string()),
        pod_ip: Some(address.to_string()),
        start_time: previous.start_time.clone().or(Some(Time(now))),
        init_container_statuses: Some(init_statuses).filter(|statuses| !statuses.is_empty()),
        container_statuses: Some(
            spec(pod).containers.iter().map(|container| view.status(container, false)).collect(),
        ),
        ..PodStatus::default()
    }
}

pub(super) fn unschedulable(message: &str, now: Timestamp) -> PodCondition {
    PodCondition {
        last_transition_time: Some(Time(now)),
        ..condition("PodScheduled", Some(("Unschedulable", Some(message.to_owned()))))
    }
}

/// A condition that is true unless there is a `fault`: a reason, and perhaps a message.
fn condition(kind: &str, fault: Option<(&str, Option<String>)>) -> PodCondition {
    PodCondition {
        type_: kind.into(),
        status: if fault.is_some() { "False" } else { "True" }.into(),
        reason: fault.as_ref().map(|(reason, _)| (*reason).into()),
        message: fault.and_then(|(_, message)| message),
        ..PodCondition::default()
    }
}

struct View<'a> {
    pod: &'a Pod,
    containers: &'a Containers,
}

impl View<'_> {
    fn record(&self, container: &Container) -> &Record {
        static NOT_STARTED: Record =
            Record { state: State::NotStarted, last_exit: None, restarts: 0 };
        self.containers.get(&container.name).unwrap_or(&NOT_STARTED)
    }

    fn exit_code(&self, container: &Container) -> Option<i32> {
        if let State::Ended(exit) = &self.record(container).state { Some(exit.code) } else { None }
    }

    fn has_run(&self, container: &Container) -> bool {
        let record = self.record(container);
        record.last_exit.is_some() || matches!(record.state, State::Running(..) | State::Ended(_))
    }

    fn is_initialized(&self) -> bool {
        spec(self.pod).containers.iter().any(|container| self.has_run(container))
            || init_containers(self.pod).iter().all(|init| match &self.record(init).state {
                State::Running(_, health) => is_sidecar(init) && *health != Health::Starting,
                state => matches!(state, State::Ended(Exit { code: 0, .. })),
            })
    }

    fn phase(&self) -> &'static str {
        let containers = &spec(self.pod).containers;
        let failed = |container| self.exit_code(container).is_some_and(|code| code != 0);
        if init_containers(self.pod).iter().any(|init| !is_sidecar(init) && failed(init)) {
            "Failed"
        } else if containers.iter().all(|container| self.exit_code(container).is_some()) {
            if containers.iter().any(failed) { "Failed" } else { "Succeeded" }
        } else if containers.iter().all(|container| self.has_run(container)) {
            "Running"
        } else {
            "Pending"
        }
    }

    fn conditions(&self) -> Vec<PodCondition> {
        let sidecars = init_containers(self.pod).iter().filter(|init| is_sidecar(init));
        let unready: Vec<&str> = (sidecars.chain(&spec(self.pod).containers))
            .filter(|container| {
                !matches!(self.record(container).state, State::Running(_, Health::Ready))
            })
            .map(|container| container.name.as_str())
            .collect();
        let containers_fault = match self.phase() {
            "Succeeded" => Some(("PodCompleted", None)),
            "Failed" => Some(("PodFailed", None)),
            _ if unready.is_empty() => None,
            _ => Some((
                "ContainersNotReady",
                Some(format!("containers with unready status: [{}]", unready.join(" "))),
            )),
        };

        let present = self.pod.status.iter().flat_map(|status| status.conditions.iter().flatten());
        let is_open =
            |gate: &str| present.clone().any(|found| found.type_ == gate && found.status == "True");
        let gates_open = spec(self.pod)
            .readiness_gates
            .iter()
            .flatten()
            .all(|gate| is_open(&gate.condition_type));
        let gates_fault = (!gates_open).then_some(("ReadinessGatesNotReady", None));

        let mut conditions = vec![
            condition("PodReadyToStartContainers", None),
            condition(
                "Initialized",
                (!self.is_initialized()).then_some(("ContainersNotInitialized", None)),
            ),
            condition("Ready", containers_fault.clone().or(gates_fault)),
            condition("ContainersReady", containers_fault),
            condition("PodScheduled", None),
        ];
        let is_foreign =
            |found: &&PodCondition| conditions.iter().all(|ours| ours.type_ != found.type_);
        let foreign: Vec<_> = present.filter(is_foreign).cloned().collect();
        conditions.extend(foreign);
        conditions
    }

    fn status(&self, container: &Container, ready_when_done: bool) -> ContainerStatus {
        let record = self.record(container);
        let waiting = |reason: String, message: Option<String>| ContainerState {
            waiting: Some(ContainerStateWaiting { reason: Some(reason), message }),
            ..ContainerState::default()
        };
        let (state, run) = match &record.state {
            State::NotStarted if init_containers(self.pod).is_empty() => {
                (waiting("ContainerCreating".into(), None), None)
            }
            State::NotStarted => (waiting("PodInitializing".into(), None), None),
            State::Waiting(reason, message) => (
                waiting(format!("{reason:?}"), Some(message.clone())),
                record.last_exit.as_ref().map(|exit| exit.run),
            ),
            State::Running(since, _) => {
                let running = Some(ContainerStateRunning { started_at: Some(Time(*since)) });
                (ContainerState { running, ..ContainerState::default() }, Some(record.restarts))
            }
            State::Ended(exit) => (self.terminated(container, exit), Some(exit.run)),
        };
        ContainerStatus {
            name: container.name.clone(),
            image: container.image.clone().unwrap_or_default(),
            container_id: run.map(|run| self.container_id(container, run)),
            ready: if ready_when_done {
                self.exit_code(container) == Some(0)
            } else {
                matches!(record.state, State::Running(_, Health::Ready))
            },
            started: Some(matches!(
                record.state,
                State::Running(_, Health::Ready | Health::Unready)
            )),
            restart_count: record.restarts,
            // The API server allows a resize only where the node reports these.
            resources: container.resources.clone(),
            state: Some(state),
            last_state: record.last_exit.as_ref().map(|exit| self.terminated(container, exit)),
            ..ContainerStatus::default()
        }
    }

    fn terminated(&self, container: &Container, exit: &Exit) -> ContainerState {
        let reason = match exit {
            Exit { started: None, .. } => "StartError",
            Exit { code: 0, .. } => "Completed",
            Exit { .. } => "Error",
        };
        let terminated = ContainerStateTerminated {
            container_id: Some(self.container_id(container, exit.run)),
            exit_code: exit.code,
            reason: Some(reason.into()),
            message: exit.message.clone(),
            started_at: exit.started.map(Time),
            finished_at: Some(Time(exit.finished)),
            signal: None,
        };
        ContainerState { terminated: Some(terminated), ..ContainerState::default() }
    }

    /// It ends in the number of the run, for [`run_dir`] to read back.
    fn container_id(&self, container: &Container, run: i32) -> String {
        format!("sandbox://{}-{}-{run}", super::uid(self.pod), container.name)
    }
}

pub(crate) fn container_status<'a>(pod: &'a Pod, name: &str) -> Option<&'a ContainerStatus> {
    let status = pod.status.as_ref()?;
    status
        .init_container_statuses
        .iter()
        .chain(&status.container_statuses)
        .flatten()
        .find(|status| status.name == name)
}

/// Checks the name of a container, or supplies the first one's.
pub(crate) fn container_name<'a>(pod: &'a Pod, wanted: Option<&str>) -> Result<&'a str> {
    let names: Vec<&str> =
        spec(pod).containers.iter().chain(init_containers(pod)).map(|c| c.name.as_str()).collect();
    let found = names.iter().find(|name| wanted.is_none_or(|wanted| wanted == **name));
    found.copied().with_context(|| {
        format!("pod {} has no such container, only {}", pod.name_any(), names.join(", "))
    })
}

#[derive(Clone, Copy)]
pub(crate) enum Run {
    Latest,
    Previous,
}

/// Where the process node keeps a run of a container, if there has been one.
pub(crate) fn run_dir(state: &StateDir, pod: &Pod, container: &str, run: Run) -> Option<RunDir> {
    let status = container_status(pod, container)?;
    let id = match run {
        Run::Latest => status.container_id.as_ref()?,
        Run::Previous => status.last_state.as_ref()?.terminated.as_ref()?.container_id.as_ref()?,
    };
    Some(state.run(&super::uid(pod), container, id.rsplit('-').next()?.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const THEN: Timestamp = Timestamp::UNIX_EPOCH;
    const READY: State = State::Running(THEN, Health::Ready);

    fn pod() -> Pod {
        let spec = json!({"initContainers": [{"name": "init"}], "containers": [{"name": "ray"}, {"name": "logs"}]});
        serde_json::from_value(json!({"metadata": {"uid": "u"}, "spec": spec})).unwrap()
    }

    fn exit(code: i32) -> Exit {
        Exit { run: 0, code, message: None, started: Some(THEN), finished: THEN }
    }

    fn containers(states: [State; 3]) -> Containers {
        let records = states.map(|state| Record { state, ..Record::default() });
        ["init", "ray", "logs"].map(String::from).into_iter().zip(records).collect()
    }

    fn status(pod: &Pod, containers: &Containers) -> PodStatus {
        pod_status(pod, Ipv4Addr::LOCALHOST, containers, &PodStatus::default(), THEN)
    }

    fn find<'a>(status: &'a PodStatus, kind: &str) -> &'a PodCondition {
        status.conditions.iter().flatten().find(|condition| condition.type_ == kind).unwrap()
    }

    #[test]
    fn phase_and_conditions_follow_the_containers() {
        use State::{Ended, NotStarted};
        let done = || Ended(exit(0));
        for (states, expected) in [
            ([READY, NotStarted, NotStarted], ["Pending", "False", "False"]),
            ([Ended(exit(1)), NotStarted, NotStarted], ["Failed", "False", "False"]),
            (
                [done(), State::Waiting(Wait::ImagePullBackOff, String::new()), READY],
                ["Pending", "True", "False"],
            ),
            ([done(), State::Running(THEN, Health::Unready), READY], ["Running", "True", "False"]),
            ([done(), READY, READY], ["Running", "True", "True"]),
            ([done(), Ended(exit(1)), READY], ["Running", "True", "False"]),
            ([done(), Ended(exit(1)), done()], ["Failed", "True", "False"]),
            ([done(), done(), done()], ["Succeeded", "True", "False"]),
        ] {
            let status = status(&pod(), &containers(states.clone()));
            let phase = status.phase.as_deref().unwrap();
            assert_eq!(
                [phase, &find(&status, "Initialized").status, &find(&status, "Ready").status],
                expected,
                "{states:?}"
            );
        }
    }

    #[test]
    fn a_crash_looping_pod_is_running_and_its_logs_are_the_last_runs() {
        let mut containers = containers([State::Ended(exit(0)), READY, READY]);
        let state = State::Waiting(Wait::CrashLoopBackOff, String::new());
        containers.insert(
            "ray".into(),
            Record { state, last_exit: Some(Exit { run: 3, ..exit(1) }), restarts: 3 },
        );
        let pod = Pod { status: Some(status(&pod(), &containers)), ..pod() };

        assert_eq!(json!(pod)["status"]["phase"], "Running");
        assert_eq!(
            json!(pod)["status"]["containerStatuses"][0]["state"]["waiting"]["reason"],
            "CrashLoopBackOff"
        );
        let state = StateDir("/state".into());
        for run in [Run::Latest, Run::Previous] {
            assert_eq!(
                run_dir(&state, &pod, "ray", run).unwrap().path(),
                state.run("u", "ray", 3).path()
            );
        }
        assert!(run_dir(&state, &pod, "logs", Run::Previous).is_none());
    }

    #[test]
    fn the_passing_of_time_changes_nothing() {
        let containers = containers([State::Ended(exit(0)), READY, READY]);
        let first = status(&pod(), &containers);
        assert_eq!(
            pod_status(&pod(), Ipv4Addr::LOCALHOST, &containers, &first, Timestamp::MAX),
            first
        );
    }

    #[test]
    fn a_readiness_gate_holds_the_pod_until_its_owner_opens_it() {
        let containers = containers([State::Ended(exit(0)), READY, READY]);
        let mut pod = json!(pod());
        pod["spec"]["readinessGates"] = json!([{"conditionType": "gate"}]);
        for open in ["False", "True"] {
            pod["status"] = json!({"conditions": [{"type": "gate", "status": open}]});
            let status = status(&serde_json::from_value(pod.clone()).unwrap(), &containers);
            assert_eq!(
                [&find(&status, "Ready").status, &find(&status, "gate").status],
                [open, open]
            );
        }
    }
}
