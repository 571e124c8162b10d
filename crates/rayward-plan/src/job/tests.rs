//! One job, stepped by hand.

mod children;
mod decisions;
mod gang;
mod inherited;
mod truth;

use jiff::SignedDuration;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::*;
use crate::cluster::fixtures::{self, merged};
use crate::{Change, Child, Effect, GangKind, Part, Pod};

const SESSION: &str = "session_1";

struct JobFixture {
    job: Value,
    cluster: Option<Value>,
    submitter: Option<Value>,
    service: Option<Value>,
    pod_group: Option<Value>,
    head: Option<Value>,
    /// What Ray says whenever it is asked.
    answer: Option<Answer>,
    debts: Vec<SharedJob>,
    settings: Settings,
    now: Timestamp,
    /// The last poll request's.
    command: Option<Command>,
    /// Every write but those to the status, such as `delete Cluster`.
    writes: Vec<String>,
    /// The reasons of the Warning events.
    warnings: Vec<String>,
    rival: Option<String>,
}

fn decode<T: DeserializeOwned>(json: &Value) -> T {
    T::deserialize(json).unwrap()
}

fn known(status: JobStatus) -> Answer {
    Answer::Known(JobInfo {
        status,
        message: None,
        start: None,
        end: None,
        entrypoint: Some("true".to_owned()),
        session: None,
        exit_code: None,
        log: None,
    })
}

fn unknown(session: &str) -> Answer {
    Answer::Unknown { session: Some(session.to_owned()) }
}

impl JobFixture {
    /// A job with this patch to its spec, once nothing more happens by itself.
    fn new(spec: Value) -> Self {
        let own =
            json!({"entrypoint": "true", "rayClusterSpec": fixtures::cluster(json!({})).spec});
        let metadata =
            json!({"name": "train", "namespace": "ml", "uid": "train-uid", "generation": 1});
        let mut fixture = Self {
            job: json!({"metadata": metadata, "spec": merged(own, spec)}),
            cluster: None,
            submitter: None,
            service: None,
            pod_group: None,
            head: None,
            answer: Some(unknown(SESSION)),
            debts: Vec::new(),
            settings: Settings::default(),
            now: "2026-01-01T00:00:00Z".parse().unwrap(),
            command: None,
            writes: Vec::new(),
            warnings: Vec::new(),
            rival: None,
        };
        fixture.settle();
        fixture
    }

    /// The same, on a cluster that is ready.
    fn ready(spec: Value) -> Self {
        let mut fixture = Self::new(spec);
        fixture.start_cluster();
        fixture
    }

    fn start_cluster(&mut self) {
        let cluster = self.cluster.get_or_insert_with(|| json!(fixtures::cluster(json!({}))));
        cluster["status"] =
            json!({"state": "ready", "head": {"serviceName": "head", "serviceIP": "10.0.0.1"}});
        self.head = Some(json!({"metadata": {"labels": {"ray.io/node-type": "head"}}}));
        self.settle();
    }

    fn hears(&mut self, answer: Answer) -> String {
        self.answer = Some(answer);
        self.settle()
    }

    fn waits(&mut self, seconds: i64) -> String {
        self.now += SignedDuration::from_secs(seconds);
        self.settle()
    }

    fn edits(&mut self, patch: Value) -> String {
        self.job = merged(self.job.take(), patch);
        self.settle()
    }

    fn goes_silent(&mut self) -> String {
        self.hears(Answer::Silent { since: self.now, why: "refused".to_owned() })
    }

    /// Gives the deployment status, the job status and the reason.
    fn settle(&mut self) -> String {
        assert!((0..20).any(|_| !self.step()), "it never stops writing: {:?}", self.writes);
        let word = |key| self.job["status"][key].as_str().unwrap_or_default();
        ["jobDeploymentStatus", "jobStatus", "reason"].map(word).join("/")
    }

    /// Says whether anything changed.
    fn step(&mut self) -> bool {
        let job: RayJob = decode(&self.job);
        let cluster: Option<RayCluster> = self.cluster.as_ref().map(decode);
        let submitter: Option<Submitter> = self.submitter.as_ref().map(decode);
        let service: Option<Child> = self.service.as_ref().map(decode);
        let pod_group: Option<Child> = self.pod_group.as_ref().map(decode);
        let head: Option<Pod> = self.head.as_ref().map(decode);
        let confirms =
            if let Some(Command::Confirm(reason)) = self.command { Some(reason) } else { None };
        let polled =
            PollResult { answer: self.answer.clone().filter(|_| self.command.is_some()), confirms };
        let key =
            cluster.as_ref().and_then(|cluster| SharedJob::of(&job, cluster)).map(|it| it.key());
        let seen = Observed {
            cluster: cluster.as_ref(),
            pods: head.iter().collect(),
            submitters: submitter.iter().collect(),
            services: service.iter().collect(),
            gang: pod_group.iter().map(|it| (GangKind::VolcanoGroup, it)).collect(),
            poll_results: key.map(|key| (key, polled)).into_iter().collect(),
            debts: self.debts.clone(),
            rival: self.rival.clone(),
            ..Observed::default()
        };
        let settings = self.settings.clone();
        let planner = Planner::new(&job, None, &settings, self.now);
        let random = &match planner.stored.failed {
            0 => "abcde".to_owned(),
            1 => "fghij".to_owned(),
            later => format!("try{later}"),
        };
        let mut plan = planner.plan(&seen, random);
        self.debts.extend(plan.debt.take().filter(|debt| !seen.debts.contains(debt)));
        self.debts.retain(|_| !plan.can_close_debts);
        let command = plan.polls.values().next().map(|poll| poll.command.clone());
        let is_new_order = std::mem::replace(&mut self.command, command) != self.command;
        let written: Vec<_> = plan.writes.drain(..).map(|write| self.apply(write)).collect();
        let (status, events) = planner.report(&seen, plan, &written, None);
        let warnings = events.into_iter().filter(|it| it.severity == crate::Severity::Warning);
        self.warnings.extend(warnings.map(|it| it.reason));
        let patch = status_patch(job.status.as_ref(), &status);
        let has_changed = is_new_order || patch.is_some() || !written.is_empty();
        if let Some(patch) = patch {
            // As under KubeRay's CRD, so that nothing can come to depend on a condition.
            let stored = merged(self.job.take(), json!({"status": patch}));
            self.job = merged(stored, json!({"status": {"conditions": null}}));
        }
        has_changed
    }

    fn apply(&mut self, write: Write) -> Written {
        let mut job = Some(self.job.clone());
        let slot = match write.part {
            Part::Cluster => &mut self.cluster,
            Part::Submitter => &mut self.submitter,
            Part::RayJob => &mut job,
            Part::Child(_) => &mut self.pod_group,
            Part::AllPods => &mut self.head,
            _ => &mut self.service,
        };
        let stamp = json!({"metadata": {"uid": self.writes.len().to_string(), "creationTimestamp": self.now}});
        let (verb, object) = match &write.change {
            Change::Create(object) => ("create", Some(merged(object.clone(), stamp))),
            Change::Patch { patch, .. } => {
                ("patch", slot.take().map(|it| merged(it, patch.clone())))
            }
            _ => ("delete", None),
        };
        *slot = object;
        let deleted =
            || merged(self.job.clone(), json!({"status": {"jobDeploymentStatus": "Gone"}}));
        self.job = job.unwrap_or_else(deleted);
        self.writes.push(match write.part {
            Part::Child(_) => format!("{verb} PodGroup"),
            part => format!("{verb} {part:?}"),
        });
        Written::new(write, Effect::Done)
    }
}
