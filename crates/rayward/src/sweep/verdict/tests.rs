use serde_json::json;

use super::Verdict::{Elsewhere, InUse, Kept, Orphaned, Uncertain, Unmarked};
use super::*;

fn ours() -> Marker {
    Marker {
        installation: "ours".into(),
        cluster_uid: "gone".into(),
        storage_namespace: "prod".into(),
        namespace: "team".into(),
        name: "demo".into(),
        kubernetes: Some("here".into()),
        keep: false,
        erasing: false,
    }
}

fn theirs(installation: &str) -> Marker {
    Marker { installation: installation.into(), kubernetes: Some("there".into()), ..ours() }
}

fn here(objects: &[Value]) -> Live {
    let mut live = Live { kubernetes: Some("here".into()), ..Live::default() };
    for object in objects {
        live.add(object);
    }
    live
}

/// The verdict on `prod`, and whether it may go: unasked, with `--installation=theirs`, and with
/// `--storage-namespace=prod`.
fn outcome(markers: &[Marker], live: &Live) -> (Verdict, [bool; 3]) {
    let keys = BTreeMap::from([("prod".to_owned(), 1)]);
    let findings = [
        Named::default(),
        Named { installations: vec!["theirs".into()], ..Named::default() },
        Named { storage_namespaces: vec!["prod".into()], ..Named::default() },
    ]
    .map(|named| judge(&keys, markers.to_vec(), live, &named).remove("prod").unwrap());
    (findings[0].verdict, findings.map(|finding| finding.may_go))
}

#[test]
fn only_the_orphaned_go_unasked() {
    let by_name_only = [false, false, true];
    for (markers, expected) in [
        (vec![ours()], (Orphaned, [true; 3])),
        (vec![], (Unmarked, by_name_only)),
        (vec![ours(), Marker { keep: true, ..ours() }], (Kept, by_name_only)),
        (vec![Marker { keep: true, ..theirs("theirs") }], (Kept, by_name_only)),
        (vec![Marker { kubernetes: None, ..ours() }], (Elsewhere, by_name_only)),
        (vec![ours(), theirs("theirs")], (Elsewhere, [false, true, true])),
        (vec![theirs("theirs"), theirs("third")], (Elsewhere, by_name_only)),
    ] {
        assert_eq!(outcome(&markers, &here(&[])), expected, "{markers:?}");
    }
}

#[test]
fn what_is_in_use_never_goes() {
    let options = json!({"externalStorageNamespace": "prod"});
    let by_name = json!({"spec": {"suspend": true, "gcsFaultToleranceOptions": options}});
    let by_uid = json!({"metadata": {"uid": "gone"}});
    for object in [by_name, by_uid] {
        let live = here(&[object]);
        for marker in [ours(), theirs("theirs")] {
            assert_eq!(outcome(&[marker], &live), (InUse, [false; 3]));
        }
    }
}

#[test]
fn two_unknown_kubernetes_are_not_the_same_one() {
    let marker = Marker { kubernetes: None, ..ours() };
    assert_eq!(outcome(&[marker], &Live::default()).0, Elsewhere);
}

#[test]
fn a_cluster_that_hides_its_storage_namespace_may_have_any_pinned_one() {
    let variable = json!({"name": "RAY_external_storage_namespace", "valueFrom": {}});
    let owned = json!({"ownerReferences": [{"uid": "live"}]});
    let live = here(&[json!({"metadata": owned, "spec": {"containers": [{"env": [variable]}]}})]);
    assert_eq!(outcome(&[ours()], &live), (Uncertain, [false, false, true]));
    assert_eq!(outcome(&[theirs("theirs")], &live), (Elsewhere, [false, false, true]));

    let not_pinned = Marker { cluster_uid: "prod".into(), ..ours() };
    assert_eq!(outcome(&[not_pinned], &live).0, Orphaned);
    let tells = Marker { cluster_uid: "live".into(), storage_namespace: "other".into(), ..ours() };
    assert_eq!(outcome(&[ours(), tells], &live).0, Orphaned);
}
