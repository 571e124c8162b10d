use rayward_api::keys::{EXPIRY, IDLE_TIMEOUT, MAX_AGE, ON_EXPIRY, PAUSED};
use serde_json::{Value, json};

use super::world::{World, ready};
use crate::cluster::{ExtraStatusFields, FinishedJob, PollResult, status_patch};

const HOUR: i64 = 3600;

/// A running cluster of age zero, with these annotations and policies.
fn world(annotations: &Value, policies: Value) -> World {
    let metadata = json!({"annotations": annotations, "creationTimestamp": "2026-01-01T00:00:00Z"});
    let mut world = World::new(json!({"metadata": metadata}));
    world.settings.expiry_policies = serde_json::from_value(policies).unwrap();
    world.converge();
    world
}

impl World {
    fn annotate(&mut self, key: &str, value: impl Into<Value>) {
        self.edit(json!({"metadata": {"annotations": {key: value.into()}}}));
        self.converge();
    }

    /// Lets time pass, and then has Ray answer that it is idle after this many jobs.
    fn idles(&mut self, seconds: i64, jobs: u64) {
        self.wait(seconds);
        self.answer = PollResult::Idle { asked_at: self.now, jobs, actors: 0 };
        self.converge();
    }

    fn after(&mut self, seconds: i64) -> &str {
        self.wait(seconds);
        self.converge();
        self.phase()
    }

    fn seconds_left(&self) -> Option<i64> {
        Some(self.status().expiry_time.as_ref()?.0.duration_since(self.now).as_secs())
    }

    fn count(&self, reason: &str) -> usize {
        self.reasons().iter().filter(|it| **it == reason).count()
    }
}

#[test]
fn a_cluster_with_no_limit_is_neither_polled_nor_written() {
    let mut world = world(&json!({}), json!([]));
    world.wait(1000 * HOUR);
    assert!(!world.reconcile() && world.polls.is_empty() && world.wake_at.is_none());
}

#[test]
fn an_old_cluster_is_warned_then_suspended_and_resumes_when_its_age_is_raised() {
    let mut world = world(&json!({MAX_AGE: "7d"}), json!([]));
    let spec = world.cluster.spec.clone();
    assert_eq!((world.seconds_left(), world.holds("Expiring")), (Some(168 * HOUR), false));
    assert_eq!(world.wake_at, Some("2026-01-07T00:00:00Z".parse().unwrap()));
    assert_eq!(world.after(144 * HOUR), "Running");
    assert_eq!(
        world.condition("Expiring").message,
        "the cluster will be suspended at 2026-01-08T00:00:00Z: its maximum age is 168h; \
         to keep it, raise the annotation rayward.dev/max-age"
    );
    assert_eq!(world.after(24 * HOUR - 1), "Running");
    assert_eq!(world.after(1), "Suspended");
    assert_eq!((world.pods.len(), world.count("Expiring"), world.count("Expired")), (0, 1, 1));
    assert_eq!((&world.cluster.spec, world.seconds_left()), (&spec, None));

    world.wait(48 * HOUR);
    for (age, phase) in [("8d", "Suspended"), ("soon", "Suspended"), ("2w", "Running")] {
        world.annotate(MAX_AGE, age);
        assert_eq!(world.phase(), phase, "{age}");
    }
    assert!(!world.cluster.metadata.annotations.as_ref().unwrap().contains_key(EXPIRY));
}

#[test]
fn a_new_policy_or_action_gives_the_whole_warning_time_and_removing_it_resumes_nothing() {
    let mut world = world(&json!({}), json!([]));
    world.wait(1000 * HOUR);
    let policy = json!([{"maxAge": {"default": "1d"}, "warningTime": "3h"}]);
    world.settings.expiry_policies = serde_json::from_value(policy).unwrap();
    assert_eq!(world.after(0), "Running");
    assert_eq!(world.seconds_left(), Some(3 * HOUR));
    assert_eq!(world.after(3 * HOUR), "Suspended");

    let policies = std::mem::take(&mut world.settings.expiry_policies);
    assert_eq!(world.after(HOUR), "Suspended");
    world.settings.expiry_policies = policies;
    world.annotate(ON_EXPIRY, "Delete");
    assert_eq!(world.after(3 * HOUR - 1), "Suspended");
    assert_eq!(world.after(1), "Terminating");
}

#[test]
fn the_first_policy_that_fits_gives_defaults_and_caps() {
    let policies = json!([
        {"namespaceSelector": {"matchLabels": {"tier": "prod"}}},
        {"maxAge": {"default": "2h", "cap": "9h"}},
    ]);
    for (tier, age, hours, is_invalid) in [
        (Some("prod"), "", None, false),
        (Some("prod"), "20h", Some(20), false),
        (Some("prod"), "soon", None, true),
        (Some("dev"), "", Some(2), false),
        (Some("dev"), "5h", Some(5), false),
        (Some("dev"), "never", Some(9), false),
        (Some("dev"), "soon", Some(9), true),
        (Some("prod"), "30", None, true),
        (Some("prod"), "7000000d", None, false),
        (None, "", None, true),
    ] {
        let mut world = world(&json!({MAX_AGE: age}), policies.clone());
        world.namespace_labels = tier.map(|tier| [("tier".to_owned(), tier.to_owned())].into());
        world.converge();
        let found = (world.seconds_left().map(|it| it / HOUR), world.holds("InvalidExpiry"));
        assert_eq!(found, (hours, is_invalid), "{tier:?} {age}");
    }
}

#[test]
fn an_action_that_cannot_be_read_expires_nothing() {
    let mut world = world(&json!({MAX_AGE: "1h", ON_EXPIRY: "keep"}), json!([]));
    assert_eq!(world.after(9 * HOUR), "Running");
    assert!(world.condition("InvalidExpiry").message.contains("write suspend or delete"));
    assert_eq!((world.seconds_left(), world.count("InvalidExpiry")), (None, 1));
}

#[test]
fn a_dry_run_only_reports_and_annotations_still_count() {
    let policy = json!([{"maxAge": {"cap": "1h"}, "onExpiry": "delete", "dryRun": true}]);
    let mut world = world(&json!({MAX_AGE: "10h"}), policy);
    assert_eq!(world.after(5 * HOUR), "Running");
    assert!(
        world.condition("WouldExpire").message.contains("would be deleted at 2026-01-01T01:00:00Z")
    );
    assert_eq!(world.after(5 * HOUR), "Suspended");
    assert_eq!(world.count("WouldExpire"), 1);
}

#[test]
fn an_idle_cluster_ends_only_on_a_fresh_answer_and_resumes_on_an_edit() {
    for (key, value) in [(IDLE_TIMEOUT, json!("3h")), (EXPIRY, Value::Null)] {
        let mut world = world(&json!({IDLE_TIMEOUT: "2h"}), json!([]));
        assert_eq!(world.condition("Idle").reason, "RayNotAnswering");
        world.idles(HOUR, 0);
        world.idles(HOUR, 0);
        assert!(world.holds("Idle") && world.holds("Expiring"));
        assert_eq!(world.after(HOUR), "Running");
        world.idles(0, 0);
        assert_eq!(world.after(100 * HOUR), "Suspended");
        assert!(world.polls.is_empty());

        world.annotate(key, value);
        assert_eq!(world.phase(), "Running");
        assert!(world.seconds_left() >= Some(2 * HOUR));
    }
}

#[test]
fn whatever_may_have_been_work_starts_the_wait_again() {
    type Interrupt = fn(&mut World);
    let breaks: [(Interrupt, i64); 6] = [
        (|world| world.polls.clear(), 1),
        (|world| world.idles(0, 1), 4),
        (|world| world.answer = PollResult::Busy("Job".into()), 4),
        (|world| world.answer = PollResult::Unreachable, 4),
        (|world| world.set_head_status(ready(1)), 4),
        (|world| world.pods.clear(), 4),
    ];
    for (index, (interrupt, hours)) in breaks.into_iter().enumerate() {
        let mut world = world(&json!({IDLE_TIMEOUT: "4h"}), json!([]));
        world.idles(0, 0);
        world.idles(2 * HOUR, 0);
        world.idles(HOUR, 0);
        interrupt(&mut world);
        world.converge();
        world.idles(0, (index == 1).into());
        assert_eq!(world.seconds_left(), Some(hours * HOUR), "{index}");
    }
}

#[test]
fn idle_periods_do_not_put_off_the_maximum_age() {
    let mut world = world(&json!({MAX_AGE: "10h", IDLE_TIMEOUT: "2h"}), json!([]));
    for jobs in 0..5 {
        assert_eq!(world.phase(), "Running");
        world.idles(0, jobs);
        world.idles(HOUR, jobs);
        world.idles(HOUR, jobs + 1);
    }
    assert_eq!(world.condition("Expired").reason, "MaxAge");
}

#[test]
fn nothing_expires_while_it_is_paused_or_waits_for_kueue() {
    let queued = |is: bool| json!({"metadata": {"labels": {"kueue.x-k8s.io/queue-name": "q"}}, "spec": {"suspend": is}});
    let paused = |is: bool| json!({"metadata": {"annotations": {PAUSED: is.to_string()}}});
    for (edit, reason) in [(queued as fn(bool) -> Value, "Suspended"), (paused, "Paused")] {
        let mut world = world(&json!({MAX_AGE: "2h", ON_EXPIRY: "delete"}), json!([]));
        world.after(HOUR);
        world.edit(edit(true));
        assert_ne!(world.after(9 * HOUR), "Terminating");
        assert_eq!(world.condition("Expiring").reason, reason);
        world.edit(edit(false));
        assert_eq!(world.after(0), "Running");
        assert_eq!(world.seconds_left(), Some(5 * HOUR));
    }
}

#[test]
fn a_jobs_cluster_is_left_to_it_until_it_has_finished() {
    let policy =
        json!([{"maxAge": {"cap": "1h"}, "finishedJobTTL": {"default": "2h", "cap": "6h"}}]);
    for (has_own_rule, hours) in [(false, 2), (true, 6)] {
        let mut world = world(&json!({MAX_AGE: "1h"}), policy.clone());
        let owner = json!({"apiVersion": "ray.io/v1", "kind": "RayJob", "name": "a", "uid": "a"});
        world.edit(json!({"metadata": {"ownerReferences": [owner]}}));
        assert_eq!(world.after(9 * HOUR), "Running");
        assert_eq!(world.condition("Expiring").reason, "LeftToOwner");

        let status = json!({"jobDeploymentStatus": "Failed", "endTime": world.now});
        let job = json!({"metadata": {}, "spec": {"shutdownAfterJobFinishes": has_own_rule}, "status": status});
        world.finished_job = FinishedJob::of(&serde_json::from_value(job).unwrap());
        assert_eq!(world.after(hours * HOUR / 2), "Running");
        assert_eq!(world.after(hours * HOUR / 2), "Terminating");
    }
}

#[test]
fn a_record_of_version_1_counts_only_on_its_own_cluster() {
    let mut world = world(&json!({}), json!([]));
    for (uid, phase) in
        [(json!("another"), "Running"), (json!(world.cluster.metadata.uid), "Suspended")]
    {
        let suspended = r#"{"cause":"IdleTimeout","annotation":null}"#;
        world.annotate(EXPIRY, format!(r#"{{"version":1,"uid":{uid},"suspended":{suspended}}}"#));
        assert_eq!(world.phase(), phase);
    }
}

#[test]
fn a_crd_that_prunes_the_time_of_expiry_causes_no_writes() {
    let world = world(&json!({MAX_AGE: "7d"}), json!([]));
    let mut pruned = world.status().clone();
    assert!(pruned.expiry_time.take().is_some());
    assert_eq!(status_patch(Some(&pruned), world.status(), ExtraStatusFields::Kept), None);
}

#[test]
fn a_warning_that_was_stored_but_never_shown_starts_again() {
    let mut world = world(&json!({MAX_AGE: "2h", ON_EXPIRY: "delete"}), json!([]));
    world.wait(HOUR);
    world.reconcile();
    assert_eq!(world.after(9 * HOUR), "Running");
    assert_eq!((world.seconds_left(), world.count("Expiring")), (Some(5 * HOUR), 1));
}

#[test]
fn lifting_a_cap_resumes_no_cluster_whose_owner_once_asked_for_more() {
    let mut world = world(&json!({}), json!([{"maxAge": {"cap": "2h"}}]));
    world.after(HOUR);
    world.after(HOUR);
    world.annotate(MAX_AGE, "30d");
    world.settings.expiry_policies.clear();
    assert_eq!(world.after(HOUR), "Suspended");
}
