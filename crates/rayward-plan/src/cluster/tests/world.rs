//! Just enough of an API server and a node to carry plans out, on a clock that the test moves.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use rayward_api::{RayCluster, RayClusterStatus, keys};
use serde_json::{Value, json};

use crate::cluster::fixtures::{self, merged};
use crate::cluster::{ExtraStatusFields, Observed, ObservedPod, Planner, PollResult, status_patch};
use crate::{
    Change, Child, ChildKind, Effect, Event, Part, Pod, Settings, Write, Written, conditions,
    events_of,
};

const GRACE: SignedDuration = SignedDuration::from_secs(30);

pub(super) struct World {
    pub(super) cluster: RayCluster,
    pub(super) settings: Settings,
    pub(super) pods: Vec<Value>,
    pub(super) children: Vec<(ChildKind, Value)>,
    pub(super) now: Timestamp,
    pub(super) wake_at: Option<Timestamp>,
    pub(super) events: Vec<Event>,
    /// Objects for which this holds are refused.
    pub(super) refuses: fn(&World, &Value) -> bool,
    /// Whether the workers answer a probe.
    pub(super) workers_answer: bool,
    /// The result of every other poll.
    pub(super) answer: PollResult,
    pub(super) draining_nodes: Option<crate::DrainingNodes>,
    pub(super) namespace_labels: Option<BTreeMap<String, String>>,
    pub(super) finished_job: Option<crate::cluster::FinishedJob>,
    pub(super) workloads: crate::cluster::Workloads,
    pub(super) polls: BTreeMap<String, PollResult>,
    serial: u32,
}

impl World {
    pub(super) fn new(patch: Value) -> Self {
        Self {
            cluster: fixtures::cluster(patch),
            settings: Settings::default(),
            pods: Vec::new(),
            children: Vec::new(),
            now: "2026-01-01T00:00:00Z".parse().unwrap(),
            wake_at: None,
            events: Vec::new(),
            refuses: |_, _| false,
            workers_answer: true,
            answer: PollResult::Unreachable,
            draining_nodes: Some(BTreeMap::new()),
            namespace_labels: None,
            finished_job: None,
            workloads: Ok(Vec::new()),
            polls: BTreeMap::new(),
            serial: 0,
        }
    }

    /// A cluster that has been up for an hour.
    pub(super) fn running(patch: Value) -> Self {
        let mut world = Self::new(patch);
        world.converge();
        world.wait(3600);
        world.events.clear();
        world
    }

    pub(super) fn edit(&mut self, patch: Value) {
        self.cluster = serde_json::from_value(merged(json!(self.cluster), patch)).unwrap();
        self.cluster.metadata.generation =
            self.cluster.metadata.generation.map(|generation| generation + 1);
    }

    pub(super) fn wait(&mut self, seconds: i64) {
        self.now += SignedDuration::from_secs(seconds);
    }

    /// One pass. Returns whether it wrote anything.
    pub(super) fn reconcile(&mut self) -> bool {
        let (acted, status) = self.reconcile_without_status();
        let patch = status_patch(self.cluster.status.as_ref(), &status, ExtraStatusFields::Kept);
        if let Some(patch) = &patch {
            self.cluster.status =
                serde_json::from_value(merged(json!(self.cluster.status), patch.clone())).unwrap();
            assert_eq!(self.status(), &status, "the patch must produce the status");
        }
        acted || patch.is_some()
    }

    /// A pass in which the operator dies before it writes the status.
    pub(super) fn reconcile_without_status(&mut self) -> (bool, RayClusterStatus) {
        let (cluster, settings) = (self.cluster.clone(), self.settings.clone());
        let planner = Planner::new(&cluster, None, &settings, self.now);
        let plan = self.observe(|observed| planner.plan(observed));
        let (mut writes, mut written) = (plan.writes, Vec::new());
        writes.sort_by_key(Write::wave);
        for write in writes {
            if write.may_follow(&written) {
                written.push(self.apply(write));
            }
        }
        self.wake_at = plan.wake_at;
        self.events.extend(plan.warnings.into_iter().chain(events_of(&written)));
        let answer = |uid: &str| {
            let is_worker = |pod: &Value| {
                pod["metadata"]["uid"] == uid
                    && pod["metadata"]["labels"][keys::NODE_TYPE] == "worker"
            };
            let answers = self.workers_answer && self.pods.iter().any(is_worker);
            if answers { PollResult::Reachable } else { self.answer.clone() }
        };
        let polls = plan.polls.into_keys().map(|key| (key.clone(), answer(&key))).collect();
        let has_news = std::mem::replace(&mut self.polls, polls) != self.polls;
        let acted = written.iter().any(|it| it.effect == Effect::Done || !it.created.is_empty());
        // As in the operator, the next reconcile writes the status of a cluster that this one has changed.
        if written.iter().any(|it| it.write.part == Part::Cluster) {
            return (true, cluster.status.clone().unwrap_or_default());
        }
        let status = self.observe(|observed| planner.status(observed, &written));
        self.events.extend(planner.expiry_warnings(&status));
        (acted || has_news, status)
    }

    /// For how many seconds the status of a reconcile that has just acted may go unwritten.
    pub(super) fn deferral(&mut self) -> Option<i64> {
        let (_, status) = self.reconcile_without_status();
        let planner = Planner::new(&self.cluster, None, &self.settings, self.now);
        let until = planner.defers(&status)?;
        Some(until.duration_since(self.now).as_secs())
    }

    /// Reconciles until a reconcile writes nothing. The node does nothing meanwhile.
    pub(super) fn settle(&mut self) {
        assert!((0..50).any(|_| !self.reconcile()), "the plans never come to rest");
    }

    /// Settles, with a node that readies new pods and ends deleted ones.
    pub(super) fn converge(&mut self) {
        let at_rest = (0..50).any(|_| {
            self.settle();
            let before = self.pods.clone();
            self.finish_deletions();
            self.pods
                .iter_mut()
                .filter(|pod| pod["status"].is_null())
                .for_each(|pod| pod["status"] = ready(0));
            before == self.pods
        });
        assert!(at_rest, "pods are replaced without end");
    }

    pub(super) fn finish_deletions(&mut self) {
        self.pods.retain(|pod| !is_terminating(pod) || !pod["metadata"]["finalizers"].is_null());
    }

    pub(super) fn delete(&mut self, name: &str) {
        let due = self.now + GRACE;
        self.pod(name)["metadata"]["deletionTimestamp"] = json!(due);
    }

    pub(super) fn pod(&mut self, name: &str) -> &mut Value {
        self.pods.iter_mut().find(|pod| pod["metadata"]["name"] == name).expect(name)
    }

    /// The pods of a group that have not been deleted, oldest first.
    pub(super) fn names(&self, group: &str) -> Vec<String> {
        self.live(group).map(|pod| pod["metadata"]["name"].as_str().unwrap().to_owned()).collect()
    }

    pub(super) fn labels(&self, group: &str, key: &str) -> Vec<String> {
        self.live(group)
            .map(|pod| pod["metadata"]["labels"][key].as_str().unwrap().to_owned())
            .collect()
    }

    pub(super) fn heads(&self) -> Vec<String> {
        self.names(keys::HEAD_GROUP_NAME)
    }

    pub(super) fn set_head_status(&mut self, status: Value) {
        let name = self.heads().remove(0);
        self.pod(&name)["status"] = status;
    }

    pub(super) fn status(&self) -> &RayClusterStatus {
        self.cluster.status.as_ref().unwrap()
    }

    pub(super) fn phase(&self) -> &str {
        self.status().phase.as_deref().unwrap()
    }

    pub(super) fn condition(&self, kind: &str) -> &Condition {
        conditions::find(&self.status().conditions, kind).expect(kind)
    }

    pub(super) fn holds(&self, kind: &str) -> bool {
        conditions::is_true(&self.status().conditions, kind)
    }

    pub(super) fn reasons(&self) -> Vec<&str> {
        self.events.iter().map(|event| event.reason.as_str()).collect()
    }

    fn live(&self, group: &str) -> impl Iterator<Item = &Value> {
        self.pods.iter().filter(move |pod| {
            pod["metadata"]["labels"][keys::GROUP] == group && !is_terminating(pod)
        })
    }

    fn observe<T>(&self, read: impl FnOnce(&Observed) -> T) -> T {
        let pods: Vec<Pod> = serde_json::from_value(json!(self.pods)).unwrap();
        let decode = |child: &Value| serde_json::from_value::<Child>(child.clone()).unwrap();
        let children: Vec<_> =
            self.children.iter().map(|(kind, child)| (*kind, decode(child))).collect();
        read(&Observed {
            pods: pods.iter().map(|pod| ObservedPod { pod, deleted: false }).collect(),
            children: children.iter().map(|(kind, child)| (*kind, child)).collect(),
            cleanup: None,
            polls: self.polls.clone(),
            draining_nodes: self.draining_nodes.as_ref(),
            namespace_labels: self.namespace_labels.as_ref(),
            finished_job: self.finished_job,
            workloads: Planner::new(&self.cluster, None, &self.settings, self.now)
                .needs_workloads()
                .then_some(&self.workloads),
        })
    }

    /// Pods and children have their names for UIDs.
    fn apply(&mut self, write: Write) -> Written {
        let mut written = Written::new(write.clone(), Effect::Done);
        match (write.part, write.change) {
            (Part::Cluster, Change::Patch { patch, .. }) => {
                self.cluster = serde_json::from_value(merged(json!(self.cluster), patch)).unwrap();
            }
            (Part::Cluster, _) => {
                self.cluster.metadata.deletion_timestamp =
                    Some(crate::time::whole_second(self.now));
            }
            (Part::Child(kind), Change::Create(object)) => {
                let stored = self.admit(object, &mut written);
                self.children.extend(stored.map(|child| (kind, child)));
            }
            (Part::Child(kind), Change::Delete { uid }) => {
                self.children.retain(|(its, it)| *its != kind || it["metadata"]["uid"] != uid);
            }
            (Part::Child(kind), Change::Patch { uid, patch, .. }) => {
                let mut all = self.children.iter_mut();
                let found = all.find(|(its, it)| *its == kind && it["metadata"]["uid"] == uid);
                let (_, child) = found.unwrap();
                *child = merged(child.take(), patch);
            }
            (Part::Workload, Change::Replace(workload)) => {
                let mut all = self.workloads.iter_mut().flatten();
                let stored = all.find(|it| it["metadata"]["name"] == write.name).unwrap();
                *stored = workload;
            }
            (_, Change::Create(pod)) => {
                let stored = self.admit(pod, &mut written);
                self.pods.extend(stored);
            }
            (_, Change::CreatePods(batch)) => {
                for pod in batch.pods() {
                    let Some(pod) = self.admit(pod, &mut written) else { break };
                    self.pods.push(pod);
                }
            }
            (_, Change::Delete { uid } | Change::Evict { uid }) => {
                assert!(!is_terminating(self.pod(&uid)), "{uid} is deleted twice");
                self.delete(&uid);
            }
            (_, Change::Patch { uid, patch, .. }) => {
                *self.pod(&uid) = merged(self.pod(&uid).clone(), patch);
            }
            (_, Change::Replace(_)) => panic!("a cluster's children are patched"),
        }
        written
    }

    fn admit(&mut self, object: Value, written: &mut Written) -> Option<Value> {
        if (self.refuses)(self, &object) {
            written.effect = Effect::Failed("exceeded quota".to_owned());
            return None;
        }
        self.serial += 1;
        let metadata = &object["metadata"];
        let generated =
            || format!("{}{:03}", metadata["generateName"].as_str().unwrap(), self.serial);
        let name = metadata["name"].as_str().map_or_else(generated, str::to_owned);
        written.created.push(name.clone());
        Some(merged(
            object,
            json!({"metadata": {"name": name, "uid": name, "creationTimestamp": self.now}}),
        ))
    }
}

/// A patch that gives the cluster these worker groups, each a patch to the fixture's.
pub(super) fn groups<const N: usize>(groups: [Value; N]) -> Value {
    json!({"spec": {"workerGroupSpecs": groups.map(fixtures::group).as_slice()}})
}

pub(super) fn is_terminating(pod: &Value) -> bool {
    !pod["metadata"]["deletionTimestamp"].is_null()
}

pub(super) fn ready(restarts: i32) -> Value {
    json!({
        "phase": "Running",
        "podIP": "10.0.0.1",
        "conditions": [{"type": "Ready", "status": "True"}],
        "containerStatuses": [{"name": "ray", "restartCount": restarts, "state": {"running": {}}}],
    })
}

/// A status in which the pod is not ready and Ray's container is as given.
pub(super) fn unready(phase: &str, container: Value) -> Value {
    json!({
        "phase": phase,
        "conditions": [{"type": "Ready", "status": "False", "reason": "ContainersNotReady"}],
        "containerStatuses": [merged(json!({"name": "ray"}), container)],
    })
}

pub(super) fn waiting(reason: &str) -> Value {
    unready(
        "Pending",
        json!({"state": {"waiting": {"reason": reason, "message": "no such image"}}}),
    )
}

pub(super) fn crash_looping(message: &str) -> Value {
    let last = json!({"terminated": {"exitCode": 1, "reason": "Error", "message": message}});
    unready(
        "Running",
        json!({"restartCount": 3, "state": {"waiting": {"reason": "CrashLoopBackOff"}}, "lastState": last}),
    )
}

pub(super) fn ended(phase: &str, at: Timestamp) -> Value {
    unready(
        phase,
        json!({"state": {"terminated": {"exitCode": 1, "reason": "Error", "finishedAt": at}}}),
    )
}
