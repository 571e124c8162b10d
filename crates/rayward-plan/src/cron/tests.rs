use rayward_api::job::RayCronJobStatus;
use rayward_api::keys;
use serde_json::{Value, json};

use super::*;
use crate::{Change, Effect, Written};

const NOW: &str = "2026-06-01T12:00:30Z";
const TICK: &str = "2026-06-01T12:00:00Z";

/// An hourly cron job that was made years ago, with these values at these dotted paths.
fn cron_job(edits: &[(&str, Value)]) -> RayCronJob {
    let template = json!({"entrypoint": "true", "clusterSelector": {keys::CLUSTER: "shared"}});
    let mut cron_job = json!({
        "metadata": {"name": "etl", "namespace": "n", "uid": "1", "generation": 3, "creationTimestamp": "2001-01-01T00:00:00Z"},
        "spec": {"schedule": "@hourly", "jobTemplate": template},
    });
    for (path, value) in edits {
        *path.split('.').fold(&mut cron_job, |value, key| &mut value[key]) = value.clone();
    }
    serde_json::from_value(cron_job).unwrap()
}

/// The run of this hour today, with its state in the operator and in Ray.
fn run(hour: u8, deployment: &str, job: &str) -> Run {
    let tick = format!("2026-06-01T{hour:02}:00:00Z");
    let owner = json!({"apiVersion": "ray.io/v1", "kind": "RayCronJob", "name": "etl", "uid": "1", "controller": true});
    serde_json::from_value(json!({
        "metadata": {"name": format!("etl-{hour}"), "creationTimestamp": tick, "ownerReferences": [owner], "annotations": {keys::CRON_JOB_TICK: tick}},
        "status": {"jobDeploymentStatus": deployment, "jobStatus": job, "endTime": tick},
    }))
    .unwrap()
}

fn reconcile(cron_job: &RayCronJob) -> Planner<'_> {
    Planner::new(cron_job, None, &FeatureGates::default(), &TimeZone::UTC, NOW.parse().unwrap())
}

fn plan(edits: &[(&str, Value)], runs: &[Run]) -> Plan {
    reconcile(&cron_job(edits)).plan(&Vec::from_iter(runs))
}

/// Each condition and event, as `type=reason` and `reason`.
fn said(planner: &Planner, runs: &[Run]) -> String {
    let runs = Vec::from_iter(runs);
    let plan = planner.plan(&runs);
    let (status, events) = planner.report(&RayCronJobStatus::default(), &runs, &plan, &[]);
    assert_eq!(planner.report(&status, &runs, &plan, &[]), (status.clone(), Vec::new()));
    let conditions = status.conditions.iter().map(|it| format!("{}={}", it.type_, it.reason));
    conditions.chain(events.into_iter().map(|it| it.reason)).collect::<Vec<_>>().join(" ")
}

fn names(writes: &[Write]) -> Vec<&str> {
    writes.iter().map(|write| write.name.as_str()).collect()
}

#[test]
fn years_of_missed_ticks_give_one_job_for_the_latest() {
    let labels =
        json!({"kueue.x-k8s.io/queue-name": "batch", "app.kubernetes.io/instance": "argo"});
    let plan = plan(&[("metadata.labels", labels)], &[]);
    assert_eq!(plan.wake_at, "2026-06-01T13:00:00Z".parse().ok());
    let start = plan.start.unwrap();
    let Change::Create(job) = start.job.change else { panic!("expected a creation") };
    let owner = json!({"apiVersion": "ray.io/v1", "kind": "RayCronJob", "name": "etl", "uid": "1", "controller": true, "blockOwnerDeletion": true});
    let metadata = json!({
        "name": "etl-29671920", "namespace": "n", "ownerReferences": [owner],
        "labels": {"ray.io/cronjob-name": "etl", "kueue.x-k8s.io/queue-name": "batch"},
        "annotations": {"ray.io/cronjob-scheduled-timestamp": TICK},
    });
    assert_eq!((&job["metadata"], &job["spec"]["entrypoint"]), (&metadata, &json!("true")));
}

#[test]
fn ticks_within_one_minute_get_names_of_their_own() {
    let start = plan(&[("spec.schedule", json!("@every 2s"))], &[]).start.unwrap();
    assert_eq!(start.job.name, "etl-1780315230");
}

#[test]
fn a_tick_is_used_up_by_the_status_or_by_its_job() {
    assert!(plan(&[("status.lastScheduleTime", json!(TICK))], &[]).start.is_none());
    assert!(plan(&[], &[run(12, "Running", "")]).start.is_none());
    assert!(plan(&[], &[run(11, "Running", ""), run(23, "Running", "")]).start.is_some());
}

#[test]
fn whatever_stops_a_run_is_named_once() {
    let invalid = "InvalidRayCronJobSpec";
    for (path, value, expected) in [
        ("spec.suspend", json!(true), "Ready=SuspendedRayCronJob SuspendedRayCronJob"),
        ("spec.schedule", json!("0 0 30 2 *"), "Ready=ScheduleNeverOccurs ScheduleNeverOccurs"),
        (
            "spec.schedule",
            json!("soon"),
            &format!("Ready={invalid} InvalidSpec={invalid} {invalid}"),
        ),
        (
            "spec.startingDeadlineSeconds",
            json!(29),
            "Ready=Scheduled Overdue=MissedSchedule MissedSchedule",
        ),
        (
            "spec.concurrencyPolicy",
            json!("Forbid"),
            "Ready=Scheduled Overdue=PreviousRunActive PreviousRunActive",
        ),
    ] {
        let (edits, runs) = ([(path, value)], [run(11, "Suspended", "")]);
        assert!(plan(&edits, &runs).start.is_none(), "{path}");
        assert_eq!(said(&reconcile(&cron_job(&edits)), &runs), expected);
    }
    assert!(plan(&[("spec.startingDeadlineSeconds", json!(30))], &[]).start.is_some());
    let forbid = [("spec.concurrencyPolicy", json!("Forbid"))];
    assert!(plan(&forbid, &[run(11, "Failed", "")]).start.is_some());
}

#[test]
fn nothing_is_made_or_pruned_with_the_gate_off_or_during_a_deletion() {
    let (limit, runs) = (("spec.failedJobsHistoryLimit", json!(0)), [run(1, "Failed", "")]);
    let is_idle = |plan: Plan| plan.start.is_none() && plan.pruning.is_empty();
    assert!(is_idle(plan(&[limit.clone(), ("metadata.deletionTimestamp", json!(NOW))], &runs)));
    let (cron_job, gates) = (cron_job(&[limit]), "RayCronJob=false".parse().unwrap());
    let planner = Planner::new(&cron_job, None, &gates, &TimeZone::UTC, NOW.parse().unwrap());
    assert!(is_idle(planner.plan(&[&runs[0]])));
    assert_eq!(said(&planner, &runs), "Ready=FeatureGateOff FeatureGateOff");
}

#[test]
fn only_its_own_jobs_are_deleted_and_only_when_asked() {
    let (mut orphan, mut namesakes) = (run(0, "Failed", ""), run(0, "Running", ""));
    orphan.metadata.owner_references = None;
    namesakes.metadata.owner_references.as_mut().unwrap()[0].uid = "earlier".into();
    let runs = [
        run(10, "Complete", "SUCCEEDED"),
        run(1, "Running", "RUNNING"),
        run(2, "Complete", "SUCCEEDED"),
        run(3, "Complete", "STOPPED"),
        run(4, "Failed", "FAILED"),
        run(5, "Retrying", "FAILED"),
        orphan,
        namesakes,
    ];
    let by_default = plan(&[], &runs);
    assert!(by_default.pruning.is_empty() && by_default.start.unwrap().replacing.is_empty());

    let edits = [
        ("spec.successfulJobsHistoryLimit", json!(1)),
        ("spec.failedJobsHistoryLimit", json!(0)),
        ("spec.concurrencyPolicy", json!("Replace")),
    ];
    let asked = plan(&edits, &runs);
    assert_eq!(names(&asked.pruning), ["etl-2", "etl-4", "etl-3"]);
    assert_eq!(names(&asked.start.unwrap().replacing), ["etl-1", "etl-5"]);
}

#[test]
fn the_status_lists_active_jobs_names_a_refusal_and_outlasts_history() {
    let (cron_job, runs) = (cron_job(&[]), [run(9, "Complete", "SUCCEEDED"), run(10, "", "")]);
    let (planner, runs) = (reconcile(&cron_job), Vec::from_iter(&runs));
    let mut plan = planner.plan(&runs);
    let write = plan.start.take().unwrap().job;
    let refused = [Written::new(write, Effect::Failed("over quota".into()))];
    let (status, _) = planner.report(&RayCronJobStatus::default(), &runs, &plan, &refused);
    let shown = json!(status);
    assert_eq!((&shown["active"][0]["name"], status.active.len()), (&json!("etl-10"), 1));
    assert_eq!(shown["conditions"][1]["reason"], "FailedToCreateRayJob");
    assert_eq!(status.observed_generation, Some(3));

    let later = json!(planner.report(&status, &[], &plan, &[]).0);
    assert_eq!(later["lastSuccessfulTime"], "2026-06-01T09:00:00Z");
    assert_eq!(later["lastScheduleTime"], "2026-06-01T10:00:00Z");
    assert_eq!((&later["active"], &later["conditions"][1]), (&Value::Null, &Value::Null));
}

#[test]
fn a_run_waits_until_its_tick_is_stored_and_is_not_made_twice_meanwhile() {
    let (run, unstored) = (run(12, "", ""), cron_job(&[]));
    assert!(!has_stored_tick(&unstored, &run.metadata));
    let plan = reconcile(&unstored).plan(&[&run]);
    assert!(plan.start.is_none());
    let (status, _) =
        reconcile(&unstored).report(&RayCronJobStatus::default(), &[&run], &plan, &[]);
    assert!(has_stored_tick(&cron_job(&[("status", json!(status))]), &run.metadata));
}

#[test]
fn clusters_that_nothing_will_delete_are_reported() {
    let finished = |hour, cluster: Value| {
        let metadata = run(hour, "Complete", "SUCCEEDED").metadata;
        let status = json!({"jobDeploymentStatus": "Complete", "jobStatus": "SUCCEEDED", "rayClusterStatus": cluster});
        serde_json::from_value::<Run>(json!({"metadata": metadata, "status": status})).unwrap()
    };
    let ready = || json!({"state": "ready"});
    let own = ("spec.jobTemplate.clusterSelector", json!({}));
    for (edit, second, is_reported) in [
        (("spec.suspend", json!(false)), ready(), true),
        (("spec.suspend", json!(false)), Value::Null, false),
        (("spec.suspend", json!(false)), json!({"state": "ready", "expiryTime": NOW}), false),
        (("spec.successfulJobsHistoryLimit", json!(5)), ready(), false),
        (("spec.jobTemplate.shutdownAfterJobFinishes", json!(true)), ready(), false),
    ] {
        let cron_job = cron_job(&[own.clone(), edit]);
        let said = said(&reconcile(&cron_job), &[finished(11, ready()), finished(12, second)]);
        assert_eq!(said.ends_with(" ClustersPileUp"), is_reported, "{said}");
    }
}
