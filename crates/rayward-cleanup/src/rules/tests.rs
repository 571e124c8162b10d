//! The rules, case by case. The model checks how they work together.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use kube_lifecycle::{Due, Owner, Review};
use ray_client::redis::Marker;
use rayward_plan::redis::{Address, CleanupReason, Location, Request, Storage};
use serde_json::{Value, json};

use super::admission::{Admission, LONGEST_WAIT};
use super::condition::{Contact, Obstacle};
use super::location::{NamespaceState, Route};
use super::markers::{Guards, Step};
use super::payment::{Circumstances, Deletion};
use super::*;
use crate::Survey;

const PINNED: Circumstances =
    Circumstances { mode: Mode::Auto, is_pinned: true, is_recovered: false };

fn owner(uid: &str) -> Owner {
    Owner::new("RayCluster", Some("ml"), &format!("cluster-{uid}"), uid)
}

fn storage(name: &str) -> Storage {
    let storage = json!({
        "address": Address::parse("redis:6379").unwrap().0, "storageNamespace": name, "namespace": "ml",
        "clusterDomain": "cluster.local", "extraSearch": [], "login": {}, "certificates": {}, "runner": {}, "keep": false,
    });
    serde_json::from_value(storage).unwrap()
}

/// The debt of a deleted cluster that asked for its keys to be erased.
fn debt(uid: &str, stage: DebtProgress) -> DebtFacts {
    DebtFacts {
        name: uid.to_owned(),
        owner: owner(uid),
        life: Life::Gone,
        stage,
        since: Timestamp::UNIX_EPOCH,
        policy: Policy::Erase,
        is_headless: false,
        is_approved: false,
        server: Server::Same,
    }
}

fn living(uid: &str) -> DebtFacts {
    DebtFacts { life: Life::Alive, ..debt(uid, DebtProgress::Pending) }
}

fn cluster(uid: &str) -> Cluster {
    Cluster { id: owner(uid), is_terminating: false, is_kept: false, is_newcomer: false }
}

fn head(uid: &str, state: Heads) -> Head {
    Head {
        namespace: "ml".to_owned(),
        name: "head".to_owned(),
        cluster: owner(uid).name,
        owner: Some(uid.to_owned()),
        state,
    }
}

fn with(clusters: &[Cluster], debts: &[DebtFacts]) -> Inventory {
    Inventory { clusters: clusters.to_vec(), heads: Vec::new(), debts: debts.to_vec() }
}

fn marker(uid: &str, name: &str) -> Marker {
    let ours = crate::marker_of(&owner(uid), &storage(name));
    Marker { installation: "ours".to_owned(), kubernetes: Some("here".to_owned()), ..ours }
}

fn word(review: &Review) -> String {
    format!("{review:?}").split('(').next().unwrap().to_owned()
}

#[test]
fn only_a_clusters_own_uid_is_erased_unasked() {
    use PinnedStorage::{Erase, Retain};
    let policy =
        |name, request, pinned| Policy::of(&storage(name).with_request(request), "uid", pinned);
    assert_eq!(policy("uid", Request::Nothing, Retain), Policy::Erase);
    assert_eq!(policy("uid", Request::Keep, Erase), Policy::Keep);
    assert_eq!(policy("prod", Request::Nothing, Retain), Policy::Retain);
    assert_eq!(policy("prod", Request::Nothing, Erase), Policy::Erase);
    assert_eq!(policy("prod", Request::Erase, Retain), Policy::Erase);
    assert_eq!(policy("prod", Request::Keep, Erase), Policy::Keep);
    assert_eq!(policy("default", Request::Erase, Erase), Policy::Retain);
    let headless = Storage { headless: true, ..storage("prod").with_request(Request::Erase) };
    assert_eq!(Policy::of(&headless, "uid", Erase), Policy::Retain);
}

#[test]
fn a_debt_falls_due_only_when_its_heads_and_the_other_users_have_gone() {
    let (ours, nobody) = (debt("a", DebtProgress::Pending), Inventory::default());
    let due = |deletion, heads, inventory: &Inventory| {
        payment::falls_due(&ours, deletion, heads, inventory)
    };
    assert_eq!(due(Deletion::Done, Heads::Gone, &nobody), Due::Yes);
    assert_eq!(due(Deletion::Done, Heads::Going, &nobody), Due::Soon);
    assert_eq!(due(Deletion::Done, Heads::Staying, &nobody), Due::No);
    assert_eq!(due(Deletion::AboutToEnd, Heads::Gone, &nobody), Due::Soon);
    assert_eq!(due(Deletion::HeldUp, Heads::Gone, &nobody), Due::No);

    let beside = |clusters: &[Cluster], debts: &[DebtFacts]| {
        due(Deletion::Done, Heads::Gone, &with(clusters, debts))
    };
    assert_eq!(beside(&[cluster("b")], &[]), Due::No);
    assert_eq!(beside(&[Cluster { is_newcomer: true, ..cluster("b") }], &[]), Due::Yes);
    assert_eq!(beside(&[Cluster { is_terminating: true, ..cluster("b") }], &[]), Due::Yes);
    assert_eq!(
        beside(&[Cluster { is_terminating: true, is_kept: true, ..cluster("b") }], &[]),
        Due::No
    );
    assert_eq!(
        beside(&[cluster("b")], &[DebtFacts { server: Server::Unknown, ..living("b") }]),
        Due::No
    );
    assert_eq!(
        beside(&[cluster("b")], &[DebtFacts { server: Server::Different, ..living("b") }]),
        Due::Yes
    );
    assert_eq!(beside(&[], &[DebtFacts { life: Life::Unknown, ..living("b") }]), Due::No);
}

#[test]
fn only_its_kubelets_word_shows_that_a_terminating_head_has_stopped() {
    let state = |phase: &str, seconds_late| {
        let metadata = json!({"labels": {"ray.io/node-type": "head"}, "deletionTimestamp": Timestamp::UNIX_EPOCH});
        let pod = serde_json::from_value(json!({"metadata": metadata, "status": {"phase": phase}}))
            .unwrap();
        Head::of(&pod, Timestamp::from_second(seconds_late).unwrap()).map(|head| head.state)
    };
    assert_eq!(state("Running", 0), Some(Heads::Going));
    assert_eq!(state("Running", 86_400), Some(Heads::Staying));
    assert_eq!([state("Succeeded", 0), state("Failed", 86_400)], [None, None]);
}

#[test]
fn a_debt_is_handed_on_only_to_a_living_cluster_on_the_very_same_redis() {
    let review = |server| {
        let inventory = with(&[cluster("b")], &[DebtFacts { server, ..living("b") }]);
        word(&payment::review(&debt("a", DebtProgress::Due), &inventory, PINNED))
    };
    assert_eq!(
        [Server::Same, Server::Unknown, Server::Different].map(review),
        ["Void", "Hold", "Pay"]
    );
}

#[test]
fn a_keep_outranks_an_erase_until_a_person_says_otherwise() {
    let kept = DebtFacts { policy: Policy::Keep, ..debt("k", DebtProgress::Kept) };
    let review = |ours: &DebtFacts, others: &[DebtFacts]| {
        word(&payment::review(ours, &with(&[], others), PINNED))
    };
    let (ours, others) = (debt("a", DebtProgress::Due), [kept.clone()]);
    assert_eq!(review(&ours, &others), "Retain");
    assert_eq!(review(&DebtFacts { is_approved: true, ..ours.clone() }, &others), "Pay");
    assert_eq!(review(&DebtFacts { is_approved: true, ..ours.clone() }, &[living("b")]), "Hold");
    assert_eq!(review(&kept, &[living("b")]), "Retain");
    assert_eq!(
        payment::spent_for_job(
            &ours,
            &with(&[], &[kept, debt("b", DebtProgress::Due), living("c")])
        ),
        ["b"]
    );

    let retained = |is_headless| DebtFacts {
        policy: Policy::Retain,
        is_headless,
        ..debt("r", DebtProgress::Kept)
    };
    assert_eq!(review(&ours, &[retained(false)]), "Retain");
    assert_eq!(review(&ours, &[retained(true)]), "Pay");
}

#[test]
fn a_debt_that_was_found_by_its_marker_or_may_not_be_paid_is_held() {
    for circumstances in [
        Circumstances { is_recovered: true, ..PINNED },
        Circumstances { mode: Mode::Off, ..PINNED },
    ] {
        assert_eq!(
            word(&payment::review(
                &debt("a", DebtProgress::Due),
                &Inventory::default(),
                circumstances
            )),
            "Hold"
        );
    }
}

#[test]
fn a_listing_is_superseded_only_by_one_that_protects_as_much() {
    let older = |uid, policy| DebtFacts { policy, ..debt(uid, DebtProgress::Kept) };
    let inventory = with(&[], &[older("kept", Policy::Keep), older("retained", Policy::Retain)]);
    let by = |policy| {
        let newer = DebtFacts { policy, since: Timestamp::MAX, ..debt("a", DebtProgress::Kept) };
        payment::superseded(&newer, &inventory)
            .map(|it| it.name.clone())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(
        [Policy::Keep, Policy::Retain, Policy::Erase].map(by),
        ["kept retained", "retained", ""]
    );
    assert_eq!(payment::superseded(&older("as-old", Policy::Keep), &inventory).count(), 0);
}

#[test]
fn a_head_waits_for_a_payment_that_has_begun_and_only_a_while_for_one_that_has_not() {
    let newcomer = [Cluster { is_newcomer: true, ..cluster("new") }];
    let admit = |earlier: DebtFacts, waited| {
        admission::admit("new", &with(&newcomer, &[earlier]), &[], waited)
    };
    let reason = |admission| match admission {
        Admission::Wait(cleanup) => {
            assert!(!cleanup.message.contains("cluster-a"), "the status names another cluster");
            Some(cleanup.reason)
        }
        Admission::After { .. } => None,
    };
    let (due, at_once) = (debt("a", DebtProgress::Due), SignedDuration::ZERO);
    assert_eq!(
        reason(admit(debt("a", DebtProgress::Paying), LONGEST_WAIT)),
        Some(CleanupReason::StorageBeingErased)
    );
    assert_eq!(reason(admit(due.clone(), at_once)), Some(CleanupReason::WaitingForEarlierCleanup));
    assert_eq!(
        admit(due.clone(), LONGEST_WAIT),
        Admission::After { void: vec!["a".to_owned()], hold: vec![] }
    );
    let elsewhere = DebtFacts { server: Server::Unknown, ..due.clone() };
    assert_eq!(
        admit(elsewhere, at_once),
        Admission::After { void: vec![], hold: vec!["a".to_owned()] }
    );
    let free = Admission::After { void: vec![], hold: vec![] };
    assert_eq!(admit(DebtFacts { policy: Policy::Retain, ..due }, at_once), free);
    assert_eq!(
        admit(DebtFacts { server: Server::Different, ..debt("a", DebtProgress::Paying) }, at_once),
        free
    );

    let announced = [Marker { erasing: true, ..marker("a", "prod") }];
    let admission = admission::admit("new", &Inventory::default(), &announced, LONGEST_WAIT);
    assert_eq!(reason(admission), Some(CleanupReason::StorageMarkedAsErasing));
}

#[test]
fn a_cluster_that_pins_its_predecessors_uid_is_no_newcomer() {
    let earlier = [debt("a", DebtProgress::Pending)];
    let is_newcomer =
        |arrival: Arrival, name| arrival.makes_newcomer(&owner("new"), name, false, &earlier);
    assert!(is_newcomer(Arrival::Alone, "prod") && !is_newcomer(Arrival::Alone, "a"));
    assert!(!is_newcomer(Arrival::Shared, "prod") && !is_newcomer(Arrival::Unseen, "prod"));
}

#[test]
fn markers_tell_whose_debts_are_on_a_redis_unless_a_person_may_overrule_them() {
    let doubtful = |uid| DebtFacts { server: Server::Unknown, ..debt(uid, DebtProgress::Due) };
    let mut inventory = with(
        &[],
        &[doubtful("a"), doubtful("b"), DebtFacts { is_approved: true, ..doubtful("c") }],
    );
    admission::place_by_markers(&mut inventory, &[marker("a", "prod")]);
    let servers: Vec<_> = inventory.debts.iter().map(|it| it.server).collect();
    assert_eq!(servers, [Server::Same, Server::Different, Server::Unknown]);
}

#[test]
fn an_eraser_announces_itself_and_gives_way_to_every_marker_that_is_not_spent() {
    let (ours, other) = (marker("a", "prod"), marker("b", "prod"));
    let is_obsolete = |marker: &Marker| markers::is_obsolete(marker, &["ours"], true, false);
    let guards = Guards { marker: &ours, is_obsolete: &is_obsolete, despite_markers: false };
    assert_eq!(guards.step(&[ours.clone(), other.clone()], false), Step::Announce);
    assert_eq!(guards.step(&[Marker { erasing: true, ..ours.clone() }], false), Step::Delete);
    for guard in [
        Marker { keep: true, ..other.clone() },
        Marker { installation: "theirs".to_owned(), ..other.clone() },
    ] {
        let found = [guard];
        assert_eq!(guards.step(&found, true), Step::GiveWay(&found[0]));
        assert_eq!(Guards { despite_markers: true, ..guards }.step(&found, true), Step::Delete);
        assert!(!guards.is_removed(&found[0]));
    }
    assert!(guards.is_removed(&other) && !guards.is_removed(&Marker { erasing: true, ..other }));
}

#[test]
fn only_a_well_formed_marker_of_this_kubernetes_stands_for_a_lost_debt() {
    let ours = marker("a", "a");
    let lost = Marker { installation: "earlier".to_owned(), ..marker("b", "b") };
    assert!(markers::is_of_lost_ledger(&lost, &ours));
    assert!(!markers::is_of_lost_ledger(
        &Marker { kubernetes: None, ..lost.clone() },
        &Marker { kubernetes: None, ..ours.clone() }
    ));
    for other in [
        marker("b", "b"),
        Marker { kubernetes: Some("there".to_owned()), ..lost.clone() },
        Marker { keep: true, ..lost.clone() },
        Marker { name: "\u{1b}[2J".to_owned(), ..lost.clone() },
    ] {
        assert!(!markers::is_of_lost_ledger(&other, &ours), "{other:?}");
    }
}

#[test]
fn redis_has_gone_with_its_namespace_only_if_its_service_selected_pods() {
    let alias = |host: &str, port| Some(Location::Alias { host: host.to_owned(), port });
    let of = |spec: Value| location::of_service(&json!({"spec": spec}), 6379);
    assert_eq!(of(json!({"selector": {"app": "redis"}})), Some(Location::Pods));
    assert_eq!(
        of(json!({"type": "ExternalName", "externalName": "db.example.", "selector": {"a": "b"}})),
        alias("db.example", 6379)
    );
    assert_eq!(of(json!({"selector": {}})), None);
    let service = json!({"spec": {"ports": [{"name": "tcp", "port": 6379}]}});
    let slice = json!({"endpoints": [{"addresses": ["10.1.2.3"]}], "ports": [{"name": "tcp", "port": 7000}]});
    assert_eq!(location::of_endpoints(&service, &[slice], 6379), alias("10.1.2.3", 7000));

    let places = [Some(Location::Pods), alias("db", 1), None];
    let routes = |state| places.each_ref().map(|it| location::route(it.as_ref(), state));
    assert_eq!(routes(NamespaceState::Same), [Route::Address; 3]);
    assert_eq!(routes(NamespaceState::Gone), [Route::Gone, Route::Alias, Route::Doubtful]);
    assert_eq!(routes(NamespaceState::Doubtful), [Route::Doubtful, Route::Alias, Route::Doubtful]);
}

#[test]
fn the_condition_promises_only_what_will_happen() {
    let (far, refused) = (
        Obstacle::NotFromHere("no route".to_owned()),
        Obstacle::Refused("wrong password".to_owned()),
    );
    let reason = |storage: Storage, mode, contact| {
        condition::describe("uid", &[&storage], (mode, PinnedStorage::Retain), contact)
            .unwrap()
            .reason
    };
    assert_eq!(reason(storage("uid"), Mode::Auto, Contact::Works), CleanupReason::Recorded);
    assert_eq!(
        reason(storage("uid"), Mode::Auto, Contact::Fails(&far)),
        CleanupReason::RecordedForJob
    );
    assert_eq!(
        reason(storage("uid"), Mode::Direct, Contact::Fails(&far)),
        CleanupReason::CannotErase
    );
    assert_eq!(
        reason(storage("uid"), Mode::Auto, Contact::Fails(&refused)),
        CleanupReason::CannotErase
    );
    assert_eq!(reason(storage("prod"), Mode::Auto, Contact::Works), CleanupReason::Retained);
    assert_eq!(
        reason(storage("uid").with_request(Request::Keep), Mode::Auto, Contact::Works),
        CleanupReason::Kept
    );
}

#[test]
fn a_rescue_erases_nothing_that_is_pinned_shared_or_still_written_to() {
    use rescue::Name;
    let ours = owner("a");
    let with_head = |head| Inventory { heads: vec![head], ..with(&[cluster("a")], &[]) };
    let alone = with_head(head("a", Heads::Going));
    assert_eq!(rescue::check(&ours, Name::Own, &alone, true), Ok(()));
    assert_eq!(rescue::check(&ours, Name::Named, &alone, false), Ok(()));
    for (name, inventory, is_partial, why) in [
        (Name::Pinned, alone.clone(), false, "--storage-namespace"),
        (Name::Named, alone, true, "other namespaces"),
        (Name::Own, with_head(head("a", Heads::Staying)), false, "stuck terminating"),
        (Name::Named, with_head(head("b", Heads::Going)), false, "the same storage namespace"),
        (Name::Named, with(&[cluster("b")], &[]), false, "cluster-b"),
    ] {
        assert!(
            rescue::check(&ours, name, &inventory, is_partial).unwrap_err().contains(why),
            "{why}"
        );
    }
    assert_eq!(rescue::check_markers(&ours, &[marker("a", "a")]), Ok(()));
    assert!(rescue::check_markers(&ours, &[Marker { keep: true, ..marker("a", "a") }]).is_err());
    assert!(rescue::check_markers(&ours, &[marker("b", "a")]).is_err());
}

#[test]
fn a_sweep_removes_unasked_only_the_uid_of_a_cluster_that_is_gone_from_here() {
    use sweep::{Named, SweepVerdict};
    let live = json!({"metadata": {"name": "live", "namespace": "ml", "uid": "live"}, "spec": {}});
    let survey = Survey::of(&[live], &[], Timestamp::UNIX_EPOCH).unwrap();
    let theirs = |marker| Marker {
        installation: "theirs".to_owned(),
        kubernetes: Some("there".to_owned()),
        ..marker
    };
    let markers = [
        marker("live", "live"),
        marker("gone", "gone"),
        marker("gone", "pinned"),
        Marker { keep: true, ..marker("kept", "kept") },
        theirs(marker("far", "far")),
        theirs(marker("far", "far-pinned")),
    ];
    let keys = BTreeMap::from([("unmarked".to_owned(), 3)]);
    let judge =
        |named: &Named| sweep::judge(&keys, markers.to_vec(), (&survey, Some("here")), named);
    let going = |named| {
        judge(&named)
            .into_iter()
            .filter(|(_, it)| it.may_go)
            .map(|(name, _)| name)
            .collect::<Vec<_>>()
    };

    let verdicts: Vec<_> = judge(&Named::default()).into_values().map(|it| it.verdict).collect();
    let [far, gone, kept, live] =
        [SweepVerdict::Elsewhere, SweepVerdict::Orphaned, SweepVerdict::Kept, SweepVerdict::InUse];
    assert_eq!(
        verdicts,
        [far, far, gone, kept, live, SweepVerdict::Retained, SweepVerdict::Unmarked]
    );
    assert_eq!(going(Named::default()), ["gone"]);
    assert_eq!(
        going(Named { installations: vec!["theirs".to_owned()], ..Named::default() }),
        ["far", "gone"]
    );
    let storage_namespaces = ["live", "pinned", "unmarked"].map(str::to_owned).to_vec();
    assert_eq!(
        going(Named { storage_namespaces, ..Named::default() }),
        ["gone", "pinned", "unmarked"]
    );
}
