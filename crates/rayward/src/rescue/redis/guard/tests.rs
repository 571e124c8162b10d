use serde_json::json;

use super::*;

const NOW: &str = "2030-01-01T00:10:00Z";

pub(in crate::rescue::redis) fn storage(name: &str) -> Storage {
    let storage = json!({
        "address": {"host": "redis.example", "port": 6379, "tls": true},
        "storageNamespace": name, "namespace": "ml", "clusterDomain": "cluster.local",
        "extraSearch": [], "login": {}, "certificates": {}, "runner": {}, "keep": false,
    });
    serde_json::from_value(storage).unwrap()
}

fn head(cluster: &str, owner: Option<&str>, deleted: Option<&str>) -> Value {
    let owners = owner.map(|uid| json!([{"apiVersion": "ray.io/v1", "kind": "RayCluster", "name": cluster, "uid": uid, "controller": true}]));
    json!({"metadata": {
        "namespace": "ml", "name": "head", "ownerReferences": owners, "deletionTimestamp": deleted,
        "labels": {keys::CLUSTER: cluster, keys::NODE_TYPE: "head"},
        "annotations": {keys::EXTERNAL_STORAGE_NAMESPACE: "prod"},
    }})
}

fn survey(clusters: Vec<Value>, heads: Vec<Value>) -> Survey {
    Survey { clusters, heads, is_partial: false, now: NOW.parse().unwrap() }
}

fn check(survey: &Survey) -> String {
    Claim::new("uid", "demo", storage("prod"))
        .check(survey, &["prod".to_owned()])
        .err()
        .unwrap_or_default()
}

#[test]
fn another_cluster_keeps_the_keys_until_it_and_its_head_are_going() {
    let other = |deleted: Option<&str>| {
        let annotations = json!({keys::EXTERNAL_STORAGE_NAMESPACE: "prod"});
        json!({"metadata": {"uid": "other", "namespace": "b", "name": "c", "annotations": annotations, "deletionTimestamp": deleted}})
    };
    assert!(check(&survey(vec![other(None)], vec![])).contains("RayCluster b/c"));
    assert_eq!(check(&survey(vec![other(Some(NOW))], vec![])), "");
    let mut kept = other(Some(NOW));
    kept["metadata"]["annotations"]["rayward.dev/redis-cleanup"] = json!("keep");
    assert!(check(&survey(vec![kept], vec![])).contains("RayCluster b/c"));
    for name in ["c", "demo"] {
        let heads = vec![head(name, Some("other"), Some(NOW))];
        assert!(check(&survey(vec![other(Some(NOW))], heads)).contains("ml/head uses it"));
    }
}

#[test]
fn its_own_head_is_waited_for_unless_it_is_orphaned_or_long_lost() {
    let claim = Claim::new("uid", "demo", storage("prod"));
    for (deleted, count) in [(None, 1), (Some(NOW), 1), (Some("2030-01-01T00:00:00Z"), 0)] {
        let survey = survey(vec![], vec![head("demo", Some("uid"), deleted)]);
        assert_eq!((check(&survey), claim.count_heads(&survey)), (String::new(), count));
    }
    assert!(check(&survey(vec![], vec![head("demo", None, None)])).contains("lives on"));
}

#[test]
fn a_pinned_name_needs_a_persons_word_and_a_view_of_every_namespace() {
    let partial = Survey { is_partial: true, ..survey(vec![], vec![]) };
    assert!(check(&partial).contains("other namespaces"));
    assert!(
        Claim::new("uid", "demo", storage("prod")).check(&survey(vec![], vec![]), &[]).is_err()
    );
    assert_eq!(Claim::new("uid", "demo", storage("uid")).check(&partial, &[]), Ok(()));
}

#[test]
fn only_its_own_markers_let_the_keys_go() {
    let allows = |uid: &str, keep| {
        let marker = Marker {
            erasing: false,
            installation: "any".to_owned(),
            cluster_uid: uid.to_owned(),
            storage_namespace: "prod".to_owned(),
            namespace: String::new(),
            name: String::new(),
            kubernetes: None,
            keep,
        };
        Claim::new("uid", "demo", storage("prod")).check_markers(&[marker]).is_ok()
    };
    assert_eq!(
        [allows("uid", false), allows("uid", true), allows("other", false)],
        [true, false, false]
    );
}
