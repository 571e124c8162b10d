//! One run: set the stage, play the scenario under its fault, judge the end, and delete everything.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::process::{Child, Command};
use tokio::time::{Instant, sleep};

use super::case::{Case, Fault};
use super::oracles::{self, Oracle, Violation, is_at_rest};
use super::scenario::Scenario;
use super::stage::{BROKEN, BYSTANDER, FaultFixture, SUBJECT};
use crate::proxy::{Call, Mischief};
use crate::rig::{merged, template};
use crate::specs::{cluster_spec, title};

/// Half the operator's period of resync, which must not be what saves it.
const PATIENCE: Duration = Duration::from_secs(150);
/// Longer than the pause between two polls of Ray, or two passes over an object that keeps changing.
const QUIET: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(400);
pub(super) const LOGS: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/faults");

#[derive(Default)]
pub(super) struct Outcome {
    /// From the user's action to the rest that follows it.
    pub(super) calls: Vec<Call>,
    shape: Vec<String>,
    counts: BTreeMap<String, usize>,
    /// Runs differ in how often they write a status, so a late request may never come.
    pub(super) met_its_fault: bool,
    pub(super) violations: Vec<Violation>,
}

struct Run<'a> {
    case: &'a Case,
    stage: FaultFixture,
    /// The fault, while the run still has a part to play in it, and when it was laid.
    pending: Option<(&'a Fault, Instant)>,
    /// A leader that is frozen, and its process ID.
    frozen: Option<(Child, u32)>,
}

pub(super) async fn run(case: &Case, clean: Option<&Outcome>) -> Outcome {
    let mut flags = case.scenario.flags().to_vec();
    if matches!(case.fault, Some(Fault::Freeze(_))) {
        flags.push("--enable-leader-election=true");
    }
    let mut run = Run { case, stage: FaultFixture::set(flags).await, pending: None, frozen: None };
    let mut outcome = run.play(clean).await;
    outcome.violations.extend(run.wake_the_frozen().await);
    outcome.violations.extend(run.delete_everything().await);
    if !outcome.violations.is_empty() {
        let journal = run.stage.proxy.journal();
        let calls: Vec<_> = journal.iter().map(|call| format!("{call:?}")).collect();
        let path = format!("{LOGS}/{}.log", case.to_string().replace('/', "_"));
        std::fs::create_dir_all(LOGS).unwrap();
        std::fs::write(path, run.stage.rig.operator_log() + &calls.join("\n")).unwrap();
    }
    outcome
}

impl Run<'_> {
    async fn play(&mut self, clean: Option<&Outcome>) -> Outcome {
        let (case, stage) = (self.case, &self.stage);
        let invalid = json!({"workerGroupSpecs": [{"groupName": "a", "minReplicas": 2, "maxReplicas": 1, "template": template(json!({}))}]});
        stage.create("RayCluster", BROKEN, &merged(cluster_spec(0, None), invalid)).await;
        stage.create("RayCluster", BYSTANDER, &cluster_spec(0, Some(&stage.redis))).await;
        case.scenario.prepare(stage).await;
        if let Err(all) = self.come_to_rest(Call::is_write, |_, all| is_at_rest(all)).await {
            let why = format!("before any fault: {:#?}", oracles::shape(&self.stage, &all));
            return Outcome {
                violations: vec![Violation(Oracle::Convergence, why)],
                ..Outcome::default()
            };
        }

        let start = self.stage.proxy.count(|_| true);
        self.lay_fault();
        case.scenario.play(&mut self.stage).await;
        let is_the_end = |stage: &FaultFixture, all: &[Value]| {
            let is_as_clean = clean.is_none_or(|clean| oracles::shape(stage, all) == clean.shape);
            let has_started = case.scenario != Scenario::Restart
                || stage.proxy.count(|it| it.process > 1 && it.label() == "list-pods") > 0;
            let has_happened = has_started && case.scenario.has_happened(all) && is_as_clean;
            is_at_rest(all) && has_happened
        };
        let end = self.come_to_rest(Call::is_write, is_the_end).await;

        let (stage, proxy) = (&self.stage, &self.stage.proxy);
        proxy.trap.clear();
        proxy.watches.resume();
        self.pending = None;
        let (Ok(all) | Err(all)) = &end;
        let calls = proxy.journal().split_off(start);
        let (shape, counts) = (oracles::shape(stage, all), oracles::counts(stage, &calls));
        let mut violations = oracles::trespasses(stage, &calls, all);
        if end.is_err() {
            let why = oracles::difference(&shape, clean.map_or(&[], |it| &it.shape));
            violations.push(Violation(Oracle::Convergence, format!("no rest: {why}")));
        }
        if let Some(clean) = clean.filter(|clean| clean.counts != counts) {
            let why = format!("{counts:?} in place of {:?}", clean.counts);
            violations.push(Violation(Oracle::Counts, why));
        }
        let met_its_fault = proxy.trap.has_sprung() || proxy.watches.has_met_an_event();
        Outcome { calls, shape, counts, met_its_fault, violations }
    }

    fn lay_fault(&mut self) {
        let (Some(fault), proxy) = (&self.case.fault, &self.stage.proxy) else { return };
        match fault {
            Fault::At(target, mischief) => proxy.trap.set(target.clone(), *mischief),
            Fault::Freeze(target) => proxy.trap.set(target.clone(), Mischief::Hold),
            Fault::Lag(resource, _) | Fault::Expire(resource) => proxy.watches.stall(resource),
            Fault::Break(resource) => proxy.watches.make_brittle(resource),
        }
        self.pending = Some((fault, Instant::now()));
    }

    /// Plays the run's part in the fault, and the kubelet's for an operator that exits as it starts.
    async fn tend(&mut self, quiet: Duration) {
        let proxy = self.stage.proxy.clone();
        if self.case.scenario == Scenario::Restart
            && self.stage.rig.operator().try_wait().unwrap().is_some()
        {
            self.stage.start_operator();
        }
        let Some((fault, since)) = self.pending else { return };
        let has_sprung = proxy.trap.has_sprung();
        let is_starved = proxy.watches.has_met_an_event() && quiet >= QUIET;
        match fault {
            Fault::At(_, Mischief::CrashBefore | Mischief::CrashAfter) if has_sprung => {
                self.stage.restart_operator().await;
            }
            Fault::Freeze(_) if has_sprung && quiet >= POLL => {
                let id = self.stage.rig.operator_id_on_node();
                signal(id, "STOP").await;
                self.frozen = Some((self.stage.rig.take_operator(), id));
                proxy.trap.clear();
                self.stage.start_operator();
            }
            Fault::Lag(_, least) if is_starved && since.elapsed() >= *least => {
                proxy.watches.resume()
            }
            Fault::Expire(resource) if is_starved => proxy.watches.expire(resource),
            _ => return,
        }
        self.pending = None;
    }

    /// Waits until the goal holds and no request that matters has come for a while. Gives all objects.
    async fn come_to_rest(
        &mut self,
        matters: impl Fn(&Call) -> bool,
        goal: impl Fn(&FaultFixture, &[Value]) -> bool,
    ) -> Result<Vec<Value>, Vec<Value>> {
        let deadline = Instant::now() + PATIENCE;
        let (mut count, mut since) = (0, Instant::now());
        while Instant::now() < deadline {
            sleep(POLL).await;
            let latest = self.stage.proxy.count(&matters);
            if latest != count || self.stage.proxy.count(|it| matters(it) && it.is_under_way()) > 0
            {
                (count, since) = (latest, Instant::now());
            }
            let was_pending = self.pending.is_some();
            self.tend(since.elapsed()).await;
            if was_pending && self.pending.is_none() {
                since = Instant::now();
            }
            let lags = matches!(self.pending, Some((Fault::Lag(..), _)))
                && self.stage.proxy.watches.has_met_an_event();
            if since.elapsed() < QUIET || lags {
                continue;
            }
            let all = self.stage.rig.everything().await;
            if goal(&self.stage, &all) && self.stage.proxy.count(&matters) == count {
                return Ok(all);
            }
            self.play_ray(&all);
            sleep(QUIET / 2).await;
        }
        Err(self.stage.rig.everything().await)
    }

    /// The job of [`Scenario::Job`] succeeds once it is seen to run.
    fn play_ray(&self, all: &[Value]) {
        let running = all.iter().map(|it| &it["status"]).find(|it| it["jobStatus"] == "RUNNING");
        if let Some(status) = running.filter(|_| self.case.scenario == Scenario::Job) {
            let [cluster, id] =
                ["rayClusterName", "jobId"].map(|key| status[key].as_str().unwrap());
            self.stage.proxy.ray.cluster(cluster, |it| it.jobs.set(id, "SUCCEEDED"));
        }
    }

    async fn wake_the_frozen(&mut self) -> Option<Violation> {
        let id = self.frozen.as_ref()?.1;
        // Frozen at its last write, it leaves no work that would show the handover.
        let is_replaced = |stage: &FaultFixture, _: &[Value]| {
            stage.rig.operator_log().matches("has started to lead").count() > 1
        };
        if self.come_to_rest(Call::is_write, is_replaced).await.is_err() {
            return Some(Violation(Oracle::Convergence, "no successor leads".to_owned()));
        }
        let by_the_old = |call: &Call| call.process == 1 && call.is_write();
        let before = self.stage.proxy.count(by_the_old);
        signal(id, "CONT").await;
        let stands_by = |stage: &FaultFixture, _: &[Value]| {
            let log = stage.rig.operator_log();
            log.matches("holds it").count() > 1
        };
        let has_stood_by = self.come_to_rest(Call::is_write, stands_by).await.is_ok();
        let writes = self.stage.proxy.count(by_the_old) - before;
        (writes > 0 || !has_stood_by).then(|| {
            let why = format!("the old leader wrote {writes} times; stands by: {has_stood_by}");
            Violation(Oracle::Isolation, why)
        })
    }

    async fn delete_everything(&mut self) -> Vec<Violation> {
        self.stage.delete(self.case.scenario.kind(), SUBJECT).await;
        for name in [BYSTANDER, BROKEN] {
            self.stage.delete("RayCluster", name).await;
        }
        let left = |stage: &FaultFixture, all: &[Value]| {
            let objects = all.iter().map(title).filter(|it| !it.ends_with("installation"));
            let keys = Some(stage.redis.count_keys()).filter(|count| *count > 0);
            objects.chain(keys.map(|count| format!("{count} keys"))).collect::<Vec<_>>()
        };
        let end = self.come_to_rest(|_| true, |stage, all| left(stage, all).is_empty()).await;
        let mut violations =
            Vec::from_iter(end.err().map(|all| match &left(&self.stage, &all)[..] {
                [] => Violation(Oracle::Isolation, "requests go on with no object left".to_owned()),
                left => Violation(Oracle::Deletion, format!("left: {left:?}")),
            }));
        if self.stage.has_lost_a_finalizer() {
            violations
                .push(Violation(Oracle::Deletion, "another's finalizer was taken off".into()));
        }
        violations
    }
}

async fn signal(process: u32, name: &str) {
    let kill = Command::new("sh").args(["-c", &format!("kill -{name} {process}")]).status().await;
    assert!(kill.unwrap().success());
}
