use k8s_openapi::api::core::v1::ConfigMap;
use serde_json::json;

use super::*;

fn owned(uid: &str, version: u32, owner: &str) -> Object<ConfigMap> {
    let metadata = json!({
        "name": "same-name", "namespace": "n", "uid": uid,
        "resourceVersion": version.to_string(), "labels": {"owner": owner},
    });
    Object::decode(&json!({"metadata": metadata}).to_string()).unwrap()
}

fn object(uid: &str, version: u32) -> Object<ConfigMap> {
    owned(uid, version, "x")
}

fn at(version: u32) -> Version {
    Version::parse(&version.to_string())
}

fn by_owner() -> Grouping<ConfigMap> {
    Grouping::Label("owner".into(), |_, _| None)
}

fn store(listed: Vec<Object<ConfigMap>>, version: u32) -> Store<ConfigMap> {
    let mut store = Store::new();
    store.index(&by_owner());
    store.replace(listed, at(version));
    store
}

fn show(object: &Object<ConfigMap>) -> String {
    format!("{}@{}", object.uid(), object.meta().resource_version.as_ref().unwrap())
}

fn members(store: &Store<ConfigMap>, owner: &str) -> Vec<String> {
    store
        .group(&by_owner(), &GroupKey::new(Some("n"), owner))
        .iter()
        .map(|object| show(object))
        .collect()
}

fn summary(changes: &[Change<ConfigMap>]) -> Vec<String> {
    let side =
        |side: &Option<Arc<Object<ConfigMap>>>| side.as_deref().map(show).unwrap_or_default();
    changes
        .iter()
        .map(|change| format!("{}>{}", side(&change.before), side(&change.after)))
        .collect()
}

#[test]
fn a_write_is_visible_however_far_the_watch_lags() {
    let mut store = store(vec![], 10);
    store.record(&Arc::new(object("a", 20)));
    store.advance(at(19));
    assert_eq!(members(&store, "x"), ["a@20"]);
    store.apply(object("a", 20));
    store.advance(at(30));
    assert_eq!(members(&store, "x"), ["a@20"]);
}

#[test]
fn an_older_event_does_not_undo_a_write() {
    let mut store = store(vec![object("a", 5)], 10);
    store.record(&Arc::new(object("a", 20)));
    store.record(&Arc::new(object("a", 30)));
    store.apply(object("a", 15));
    store.apply(object("a", 20));
    assert_eq!(members(&store, "x"), ["a@30"]);
}

#[test]
fn a_late_answer_does_not_bring_back_a_deleted_object() {
    let mut store = store(vec![], 10);
    store.apply(object("a", 11));
    store.delete(&object("a", 12));
    store.record(&Arc::new(object("a", 11)));
    assert!(members(&store, "x").is_empty());
}

#[test]
fn a_write_that_the_watch_passes_by_is_forgotten() {
    let mut store = store(vec![], 10);
    store.record(&Arc::new(object("a", 11)));
    assert_eq!(summary(&store.advance(at(11))), ["a@11>"]);
    assert!(store.indexes[0].is_empty() && store.ahead.is_empty());
}

#[test]
fn a_relist_reports_what_happened_in_the_gap_by_uid() {
    let mut store = store(vec![object("changed", 1), object("old", 2), object("same", 3)], 10);
    let changes =
        store.replace(vec![object("changed", 11), object("new", 12), object("same", 3)], at(20));
    assert_eq!(summary(&changes), ["old@2>", "changed@1>changed@11", ">new@12"]);
}

#[test]
fn a_relist_announces_the_writes_that_the_watch_never_did() {
    let mut store = store(vec![], 10);
    store.record(&Arc::new(object("a", 11)));
    assert_eq!(summary(&store.replace(vec![object("a", 11)], at(20))), ["a@11>a@11"]);
}

#[test]
fn a_relist_keeps_only_the_writes_that_are_newer_than_it() {
    let mut store = store(vec![object("edited", 1)], 10);
    store.record(&Arc::new(object("gone", 15)));
    store.record(&Arc::new(object("edited", 21)));
    store.record(&Arc::new(object("made", 22)));
    store.replace(vec![object("edited", 1)], at(20));
    assert_eq!(members(&store, "x"), ["edited@21", "made@22"]);
}

#[test]
fn a_server_restored_from_backup_is_believed() {
    let mut store = store(vec![object("a", 90)], 100);
    store.record(&Arc::new(object("b", 101)));
    store.replace(vec![object("a", 40)], at(50));
    assert_eq!(members(&store, "x"), ["a@40"]);
}

#[test]
fn a_deletion_is_remembered_until_the_object_is_gone() {
    let mut store = store(vec![object("a", 1)], 10);
    store.record_deletion(&"a".into());
    store.apply(object("a", 11));
    assert!(store.was_deleted(&"a".into()));
    store.delete(&object("a", 12));
    store.record_deletion(&"a".into());
    assert!(store.deleted.is_empty());
}

#[test]
fn a_second_index_takes_in_what_is_there_and_follows_what_comes() {
    let mut store = store(vec![owned("a", 1, "x"), owned("b", 2, "y")], 10);
    store.index(&Grouping::Name);
    store.apply(owned("c", 11, "y"));
    store.delete(&owned("b", 12, "y"));
    let named = store.group(&Grouping::Name, &GroupKey::new(Some("n"), "same-name"));
    assert_eq!(named.iter().map(|it| show(it)).collect::<Vec<_>>(), ["a@1", "c@11"]);
    assert_eq!(members(&store, "y"), ["c@11"]);
}

#[test]
fn a_relabelled_object_changes_group() {
    let mut store = store(vec![object("a", 1)], 10);
    store.apply(owned("a", 11, "y"));
    assert!(members(&store, "x").is_empty());
    assert_eq!(members(&store, "y"), ["a@11"]);
}

#[test]
fn the_group_that_an_answer_took_an_object_from_is_announced_once() {
    let moved = || {
        let mut store = store(vec![object("a", 1)], 10);
        store.record(&Arc::new(owned("a", 11, "y")));
        store
    };
    let mut watched = moved();
    assert_eq!(summary(&watched.apply(owned("a", 11, "y"))), ["a@1>a@11", "a@11>a@11"]);
    assert!(watched.advance(at(12)).is_empty());
    assert_eq!(summary(&moved().delete(&object("a", 11))), ["a@1>a@11", "a@11>"]);
    assert_eq!(summary(&moved().replace(vec![], at(20))), ["a@1>a@11", "a@11>"]);
}
