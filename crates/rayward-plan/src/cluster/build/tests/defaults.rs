use super::*;
use crate::PodDefaults;

fn settings() -> Settings {
    let pairs = |pairs: &[(&str, &str)]| {
        pairs.iter().map(|(key, value)| ((*key).to_owned(), (*value).to_owned())).collect()
    };
    let pod_defaults = PodDefaults {
        head_sidecars: vec![json!({"name": "logs", "image": "shipper"})],
        worker_sidecars: vec![json!({"name": "gpu-stats", "image": "exporter"})],
        env: vec![json!({"name": "SITE", "value": "oslo"})],
        labels: pairs(&[("team", "ml"), ("ray.io/cluster", "another")]),
        annotations: pairs(&[("cost", "shared")]),
    };
    Settings { pod_defaults, ..Settings::default() }
}

fn images(pod: &Value) -> Vec<&str> {
    pod["spec"]["containers"].items().iter().map(|it| it["image"].as_str().unwrap()).collect()
}

#[test]
fn every_pod_gets_the_defaults_and_its_own_sidecars_and_keeps_its_hash() {
    let head_pod = built_with(&settings(), json!({}), |blueprint| blueprint.head_pod(0));
    let worker_pod = built_with(&settings(), json!({}), first_worker);
    let plain = head(json!({}));
    for (pod, sidecar) in [(head_pod, "shipper"), (worker_pod, "exporter")] {
        let (labels, annotations) = (&pod["metadata"]["labels"], &pod["metadata"]["annotations"]);
        assert_eq!(images(&pod)[1..], [sidecar]);
        assert_eq!(env_of(ray(&pod), "SITE"), ["SITE=oslo"]);
        assert_eq!([&labels["team"], &annotations["cost"]], ["ml", "shared"]);
        assert_eq!(labels["ray.io/cluster"], plain["metadata"]["labels"]["ray.io/cluster"]);
        let hash = crate::cluster::build::SPEC_HASH;
        assert_eq!(annotations[hash], plain["metadata"]["annotations"][hash]);
    }
}

#[test]
fn the_template_wins_over_each_default() {
    let own = head_group(json!({"template": {
        "metadata": {"labels": {"team": "web"}, "annotations": {"cost": "own"}},
        "spec": {"containers": [
            {"name": "ray", "image": "ray", "env": [{"name": "SITE", "value": "lima"}]},
            {"name": "logs", "image": "mine"},
        ]},
    }}));
    let pod = built_with(&settings(), own, |blueprint| blueprint.head_pod(0));
    assert_eq!(images(&pod), ["ray", "mine"]);
    assert_eq!(env_of(ray(&pod), "SITE"), ["SITE=lima"]);
    let metadata = &pod["metadata"];
    assert_eq!([&metadata["labels"]["team"], &metadata["annotations"]["cost"]], ["web", "own"]);
}
