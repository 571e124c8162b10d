//! Reconciles of a RayJob.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use jiff::Timestamp;
use rayward_api::job::JobStatus;
use rayward_api::{RayCluster, RayJob, validate_job};
use rayward_plan::job::{
    Answer, Command, JobInfo, Observed, Planner, PollResult, SharedJob, Submitter, status_patch,
};
use rayward_plan::{Child, Pod, Settings};
use serde_json::json;

use super::cluster::bring_up;
use super::{Controller, Server, Shape};
use crate::Dice;

#[derive(Default)]
pub(crate) struct Job {
    /// Ray's answer to every poll.
    answer: Option<Answer>,
    poll_results: BTreeMap<String, PollResult>,
    debts: Vec<SharedJob>,
}

impl Controller for Job {
    fn shape() -> &'static Shape {
        static SHAPE: LazyLock<Shape> = LazyLock::new(|| {
            let own = include_str!("../../../../examples/rayjob.yaml");
            Shape::new(
                "RayJob",
                &[own, own, include_str!("../../../../examples/rayjob-shared.yaml")],
            )
        });
        &SHAPE
    }

    fn reconcile(&mut self, server: &mut Server, settings: &Settings) -> bool {
        let (job, unreadable) = server.read::<RayJob>();
        let was_read = unreadable.is_none();
        let planner = Planner::new(&job, unreadable, settings, server.now);
        let (clusters, pods): (Vec<RayCluster>, Vec<Pod>) =
            (server.all("RayCluster"), server.all("Pod"));
        let (submitters, services): (Vec<Submitter>, Vec<Child>) =
            (server.all("Job"), server.all("Service"));
        let seen = Observed {
            cluster: clusters
                .iter()
                .find(|it| it.metadata.name.as_deref() == planner.cluster_name()),
            pods: pods.iter().collect(),
            submitters: submitters.iter().collect(),
            services: services.iter().collect(),
            poll_results: self.poll_results.clone(),
            debts: self.debts.clone(),
            ..Observed::default()
        };
        drop(planner.inherited_debt(&seen));
        let mut plan = planner.plan(&seen, &server.suffix());
        self.debts.extend(plan.debt.take().filter(|debt| !seen.debts.contains(debt)));
        self.debts.retain(|_| !plan.can_close_debts);
        let polled = |command: &Command| {
            let confirms =
                if let Command::Confirm(reason) = command { Some(*reason) } else { None };
            PollResult { answer: self.answer.clone(), confirms }
        };
        self.poll_results =
            plan.polls.iter().map(|(key, it)| (key.clone(), polled(&it.command))).collect();
        server.writes.extend(
            (self.poll_results != seen.poll_results).then(|| "a new poll request".to_owned()),
        );
        let written = server.write_all(std::mem::take(&mut plan.writes));
        let (status, _) = planner.report(&seen, plan, &written, None);
        server.patch_status(status_patch(job.status.as_ref(), &status), was_read);
        was_read && validate_job(&job, &settings.gates).is_empty()
    }

    fn stir(&mut self, server: &mut Server, dice: &mut Dice) {
        if let Some(name) = server.object["spec"]["clusterSelector"]["ray.io/cluster"].as_str() {
            let spec = json!({"headGroupSpec": {"template": {}}});
            server.create(json!({"kind": "RayCluster", "metadata": {"name": name, "namespace": "ml"}, "spec": spec}));
        }
        bring_up(server, dice);
        for submitter in server.all_mut("Job") {
            let condition =
                json!({"type": dice.pick(&["Suspended", "Complete", "Failed"]), "status": "True"});
            submitter["status"] = json!({"conditions": [condition]});
        }
        let times = [None, Some(server.now), Some(Timestamp::UNIX_EPOCH), Some(Timestamp::MAX)];
        let (start, end) = (dice.pick(&times), dice.pick(&times));
        let known = |status| {
            Answer::Known(JobInfo {
                status,
                message: Some("é".into()),
                start,
                end,
                entrypoint: None,
                session: None,
                exit_code: None,
                log: None,
            })
        };
        self.answer = Some(match dice.below(9) {
            0 | 1 => Answer::Unknown {
                session: dice.pick(&[Some("a"), Some("b"), None]).map(str::to_owned),
            },
            2 | 3 => known(JobStatus::Running),
            4 => known(JobStatus::Succeeded),
            5 => known(JobStatus::Failed),
            6 => Answer::Forgotten,
            7 => Answer::Refused("no".to_owned()),
            _ => Answer::Silent { since: server.now, why: "refused".to_owned() },
        });
    }
}
