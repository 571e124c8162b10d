use super::*;
use crate::doctor::finding::Severity;
use crate::doctor::snapshot::Snapshot;

#[test]
fn a_cluster_is_stray_only_once_its_deletion_delay_has_passed() {
    let labels = json!({"ray.io/originated-from-crd": "RayService", "ray.io/originated-from-cr-name": "shop"});
    let cluster =
        |id, metadata| object(id, json!({"metadata": merged(json!({"labels": labels}), metadata)}));
    let old = |metadata| cluster("ray.io/RayCluster/old", metadata);
    let retired = |age| old(json!({"annotations": {"rayward.dev/retired-at": ago(age)}}));
    let new = |age| cluster("ray.io/RayCluster/new", json!({"creationTimestamp": ago(age)}));
    let status = json!({"activeServiceStatus": {"rayClusterName": "new"}});
    let spec = json!({"rayClusterDeletionDelaySeconds": 600});
    let shop = || object("ray.io/RayService/shop", json!({"spec": spec, "status": status}));
    let leads_to_old = object(
        "Service/serve",
        json!({"metadata": {"ownerReferences": [{"kind": "RayService"}]}, "spec": {"selector": {"ray.io/cluster": "old"}}}),
    );

    assert_eq!(outline_of(&[shop(), new(900), retired(700)]), "old:StrayCluster");
    assert_eq!(outline_of(&[shop(), new(900), retired(500)]), "");
    assert_eq!(outline_of(&[shop(), new(900), old(json!({}))]), "old:StrayCluster");
    assert_eq!(outline_of(&[shop(), new(500), old(json!({}))]), "");
    assert_eq!(outline_of(&[shop(), new(900), old(json!({})), leads_to_old]), "");
    assert_eq!(outline_of(&[old(json!({}))]), "old:StrayCluster");

    let mut seen = snapshot(&[old(json!({}))]);
    seen.complete.remove("RayService");
    assert!(diagnose(&seen).is_empty());
}

#[test]
fn a_crd_is_outdated_by_the_fields_that_it_lacks() {
    let without = |part: &str, field: &str| {
        let mut crd = json!(rayward_api::crds()[0]);
        let schema = &mut crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"];
        schema["properties"][part]["properties"].as_object_mut().unwrap().remove(field);
        let crds = [("rayclusters.ray.io".to_owned(), crd)].into();
        let finding = diagnose(&Snapshot { crds, ..snapshot(&[]) }).pop()?;
        Some((finding.severity, finding.evidence.concat()))
    };
    assert_eq!(without("spec", "nothing"), None);
    assert_eq!(
        without("status", "phase"),
        Some((Severity::Note, "rayclusters.ray.io lacks status.phase".into()))
    );
    assert_eq!(
        without("spec", "suspend"),
        Some((Severity::Problem, "rayclusters.ray.io lacks spec.suspend".into()))
    );
}
