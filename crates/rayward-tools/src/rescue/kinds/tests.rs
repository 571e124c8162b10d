use super::*;

fn kinds() -> Kinds {
    let mut kinds = Kinds { all: Vec::new(), dead: Vec::new() };
    for (api_version, plural, kind, short) in [
        ("v1", "pods", "Pod", "po"),
        ("v1", "pods/log", "PodLog", ""),
        ("cluster.ray.io/v1", "rayclusters", "RayCluster", ""),
        ("ray.io/v1", "rayclusters", "RayCluster", ""),
        ("ray.io/v1alpha1", "rayclusters", "RayCluster", ""),
    ] {
        let resource = APIResource {
            name: plural.to_owned(),
            kind: kind.to_owned(),
            short_names: (!short.is_empty()).then(|| vec![short.to_owned()]),
            verbs: vec!["list".to_owned()],
            ..APIResource::default()
        };
        kinds.add(api_version, resource);
    }
    kinds
}

#[test]
fn a_kind_is_named_as_in_kubectl() {
    let kinds = kinds();
    for (text, expected) in [
        ("po", "pods"),
        ("Pod", "pods"),
        ("pods.v1.", "pods"),
        ("raycluster", "rayclusters.cluster.ray.io rayclusters.ray.io"),
        ("rayclusters.ray.io", "rayclusters.ray.io"),
        ("RayCluster.v1.ray.io", "rayclusters.ray.io"),
        ("raycluster.cluster", "rayclusters.cluster.ray.io"),
        ("podlog", ""),
        ("pods.apps", ""),
    ] {
        let found = kinds.resolve(text).unwrap_or_default();
        assert_eq!(found.iter().map(ToString::to_string).collect::<Vec<_>>().join(" "), expected);
    }
    assert_eq!(kinds.get("ray.io", "RayCluster").unwrap().resource.version, "v1");
}

#[test]
fn a_reference_names_one_object() {
    assert_eq!("clusterrole/system:a".parse::<Reference>().unwrap().name, "system:a");
    for text in ["pods", "pods/", "/a", "pods/a/log", "pods/..", "pods/a?watch=1", "pods/a b"] {
        assert!(text.parse::<Reference>().is_err(), "{text}");
    }
}
