//! Each of these guards a rule that prevents the loss of data.

use serde_json::{Value, json};

use super::*;
use crate::cluster::fixtures::merged;
use crate::redis::storage::tests::storage;

const NOW: Timestamp = Timestamp::constant(1_000_000, 0);
const WITNESSED: Stage = Stage::Due { since: NOW, witnessed: true, approved: false };
const UNSEEN: Stage = Stage::Due { since: NOW, witnessed: false, approved: false };
const APPROVED: Stage = Stage::Due { since: NOW, witnessed: false, approved: true };

fn ago(seconds: i64) -> Timestamp {
    NOW - SignedDuration::from_secs(seconds)
}

/// A cluster's name is its UID.
fn debt(uid: &str, address: &str, stage: Stage) -> DebtView {
    DebtView {
        uid: uid.into(),
        name: uid.into(),
        storage: storage("ml", address, "prod"),
        stage,
        deleted: None,
        asked: None,
        head_deleted: None,
    }
}

/// The debt of the cluster `old`, which we saw deleted ten seconds ago.
fn old(stage: Stage) -> DebtView {
    DebtView { deleted: Some(ago(10)), ..debt("old", "redis:1", stage) }
}

fn cluster(uid: &str, age: i64) -> ClusterView {
    ClusterView {
        uid: uid.into(),
        name: uid.into(),
        storage_namespaces: ["prod".into()].into(),
        created: ago(age),
        appeared: ago(age),
        is_going: false,
    }
}

fn head(cluster: &str, metadata: Value) -> Pod {
    let owner = json!({"apiVersion": "ray.io/v1", "kind": "RayCluster", "name": cluster, "uid": cluster, "controller": true});
    let plain = json!({"name": "h", "namespace": "ml", "labels": {keys::CLUSTER: cluster, keys::NODE_TYPE: "head"}, "ownerReferences": [owner]});
    serde_json::from_value(json!({"metadata": merged(plain, metadata)})).unwrap()
}

fn scene<'a>(clusters: &[ClusterView], debts: &[DebtView]) -> Scene<'a> {
    Scene { clusters: clusters.to_vec(), debts: debts.to_vec(), heads: Vec::new(), now: NOW }
}

fn is_held(verdict: &Verdict) -> bool {
    matches!(verdict, Verdict::Hold(_))
}

fn admission(scene: &Scene) -> Admission {
    scene.admit("new", &storage("ml", "redis:1", "prod"))
}

#[test]
fn a_head_counts_until_it_is_gone_or_long_overdue() {
    for (pod, expected) in [
        (head("old", json!({})), Heads::Going),
        (head("old", json!({"ownerReferences": null})), Heads::Staying),
        (head("old", json!({"deletionTimestamp": ago(59)})), Heads::Going),
        (head("old", json!({"deletionTimestamp": ago(60)})), Heads::Gone),
        (head("old", json!({"namespace": "elsewhere"})), Heads::Gone),
        (head("old", json!({"labels": {keys::NODE_TYPE: "worker"}})), Heads::Gone),
    ] {
        assert_eq!(old(Stage::Pending).heads([&pod], NOW), expected, "{pod:?}");
    }
}

#[test]
fn a_storage_namespace_that_is_the_uid_is_paid_however_late() {
    let mut debt = debt(
        "old",
        "redis:1",
        Stage::Due { since: ago(500_000), witnessed: false, approved: false },
    );
    debt.storage.storage_namespace = "old".into();
    assert_eq!(scene(&[], &[]).review(&debt, Mode::Auto), Verdict::Pay);
}

#[test]
fn a_pinned_one_is_paid_only_just_after_a_deletion_that_we_saw_or_on_a_persons_word() {
    let review = |stage| scene(&[], &[]).review(&old(stage), Mode::Auto);
    assert_eq!([review(WITNESSED), review(APPROVED)], [Verdict::Pay, Verdict::Pay]);
    assert!(is_held(&review(UNSEEN)));
    assert!(is_held(&review(Stage::Due { since: ago(301), witnessed: true, approved: false })));

    let seen = |deleted: Option<i64>| {
        DebtView { deleted: deleted.map(ago), ..old(Stage::Pending) }.is_witnessed(NOW)
    };
    assert_eq!([seen(Some(300)), seen(Some(301)), seen(None)], [true, false, false]);
}

#[test]
fn keys_stay_while_any_cluster_has_the_storage_namespace_even_against_a_persons_word() {
    let scene = scene(&[cluster("suspended", 3600)], &[]);
    assert!(!scene.is_due(&old(Stage::Pending)));
    assert!(is_held(&scene.review(&old(APPROVED), Mode::Auto)));
    assert_eq!(scene.silent_users(&old(Stage::Pending)).count(), 1);
}

#[test]
fn keys_stay_for_a_cluster_whose_spec_no_longer_names_them_however_it_spells_the_address() {
    let edited = ClusterView { storage_namespaces: BTreeSet::new(), ..cluster("other", 3600) };
    let scene = scene(&[edited], &[debt("other", "10.0.0.7:1", Stage::Pending)]);
    assert!(
        !scene.is_due(&old(Stage::Pending)) && is_held(&scene.review(&old(WITNESSED), Mode::Auto))
    );
}

#[test]
fn keys_stay_for_another_clusters_head_that_outlives_it() {
    let orphan = head("other", json!({"ownerReferences": null}));
    let annotated =
        head("unknown", json!({"annotations": {keys::EXTERNAL_STORAGE_NAMESPACE: "prod"}}));
    let by_debt =
        Scene { heads: vec![&orphan], ..scene(&[], &[debt("other", "redis:1", Stage::Pending)]) };
    let by_annotation = Scene { heads: vec![&annotated], ..scene(&[], &[]) };
    assert!(!by_debt.is_due(&old(Stage::Pending)) && !by_annotation.is_due(&old(Stage::Pending)));
}

#[test]
fn the_last_one_pays() {
    let shared =
        scene(&[cluster("other", 3600)], &[debt("other", "redis.ml.svc:1", Stage::Pending)]);
    assert!(shared.is_due(&old(Stage::Pending)));
    assert!(matches!(shared.review(&old(WITNESSED), Mode::Auto), Verdict::Void(_)));

    let going = ClusterView { is_going: true, ..cluster("other", 3600) };
    assert_eq!(
        Scene { clusters: vec![going], ..shared }.review(&old(WITNESSED), Mode::Auto),
        Verdict::Pay
    );
    let paying = scene(&[], &[debt("other", "10.0.0.7:1", Stage::Paying)]);
    assert_eq!(paying.review(&old(UNSEEN), Mode::Auto), Verdict::Defer);
}

#[test]
fn data_that_is_to_be_kept_is_not_paid() {
    let mut kept = old(APPROVED);
    kept.storage.keep = true;
    assert!(matches!(scene(&[], &[]).review(&kept, Mode::Auto), Verdict::Void(_)));
    assert!(is_held(&scene(&[], &[]).review(&old(WITNESSED), Mode::Off)));
}

#[test]
fn a_new_cluster_waits_for_the_payment_and_does_not_prevent_it() {
    for stage in [Stage::Pending, WITNESSED] {
        let scene = scene(&[cluster("new", 5)], &[old(stage)]);
        assert!(matches!(admission(&scene), Admission::Wait(_)) && scene.is_due(&old(stage)));
    }
    assert_eq!(scene(&[cluster("new", 5)], &[]).review(&old(WITNESSED), Mode::Auto), Verdict::Pay);

    let annotations = json!({keys::EXTERNAL_STORAGE_NAMESPACE: "prod"});
    let leaving = head("old", json!({"annotations": annotations, "deletionTimestamp": NOW}));
    let orphaned = head("old", json!({"annotations": annotations, "ownerReferences": null}));
    for (pod, waits) in [(leaving, true), (orphaned, false)] {
        let scene =
            Scene { heads: vec![&pod], ..scene(&[cluster("new", 5)], &[old(Stage::Pending)]) };
        assert_eq!(matches!(admission(&scene), Admission::Wait(_)), waits);
    }
}

#[test]
fn a_cluster_is_not_new_for_being_seen_late() {
    let debt = DebtView { asked: Some(ago(10)), ..old(Stage::Pending) };
    let is_due = |age| {
        let seen_late = ClusterView { appeared: NOW, ..cluster("other", age) };
        scene(&[seen_late], &[]).is_due(&debt)
    };
    assert_eq!([3600, 11, 10, 9].map(is_due), [false, false, false, true]);
}

#[test]
fn a_new_cluster_that_has_recorded_its_debt_or_has_a_head_is_a_user() {
    let recorded = scene(&[cluster("new", 5)], &[debt("new", "10.0.0.7:1", Stage::Pending)]);
    let pod = head("new", json!({}));
    let running = Scene { heads: vec![&pod], ..scene(&[cluster("new", 5)], &[]) };
    assert!(
        [recorded, running].iter().all(|scene| is_held(&scene.review(&old(WITNESSED), Mode::Auto)))
    );
}

#[test]
fn the_wait_is_bounded_and_reuse_stops_a_debt_from_being_paid() {
    let debts = [
        old(WITNESSED),
        debt("a", "redis.ml:1", Stage::Held),
        debt("b", "10.0.0.7:1", UNSEEN),
        debt("c", "10.0.0.7:1", Stage::Held),
    ];
    assert_eq!(
        admission(&scene(&[cluster("new", 180)], &debts)),
        Admission::After { void: vec![0, 1], hold: vec![2] }
    );
}

#[test]
fn no_head_starts_on_a_payment_that_has_begun_however_long_it_takes() {
    let paying = debt("old", "10.0.0.7:1", Stage::Paying);
    assert!(matches!(admission(&scene(&[cluster("new", 500_000)], &[paying])), Admission::Wait(_)));

    let elsewhere =
        DebtView { storage: storage("other-team", "redis:1", "prod"), ..old(Stage::Paying) };
    assert!(matches!(
        admission(&scene(&[cluster("new", 5)], &[elsewhere])),
        Admission::After { .. }
    ));
}

#[test]
fn a_cluster_made_between_two_deletions_keeps_the_keys() {
    let later =
        |age| DebtView { deleted: Some(ago(age)), ..debt("later", "10.0.0.1:1", Stage::Pending) };
    let is_due =
        |age| scene(&[cluster("suspended", 5)], &[later(age)]).is_due(&old(Stage::Pending));
    assert_eq!([is_due(2), is_due(8)], [false, true]);
}

#[test]
fn rays_own_default_storage_namespace_is_paid_only_on_a_persons_word() {
    let review = |stage| {
        let debt = DebtView { storage: storage("ml", "redis:1", "default"), ..old(stage) };
        scene(&[], &[]).review(&debt, Mode::Auto)
    };
    assert!(is_held(&review(WITNESSED)));
    assert_eq!(review(APPROVED), Verdict::Pay);
}

#[test]
fn a_cluster_that_has_gone_voids_nothing() {
    assert!(matches!(admission(&scene(&[], &[old(Stage::Held)])), Admission::Wait(_)));
}
