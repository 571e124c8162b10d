//! Whatever a template holds, the builders finish and pass on what they do not own.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;
use crate::cluster::fixtures::merged;

/// Places that the builders read or edit, as JSON pointers into [`full_template`].
const READ_OR_EDITED: &[&str] = &[
    "/metadata",
    "/metadata/labels",
    "/metadata/annotations",
    "/spec",
    "/spec/volumes",
    "/spec/serviceAccountName",
    "/spec/initContainers",
    "/spec/initContainers/0",
    "/spec/containers",
    "/spec/containers/0",
    "/spec/containers/0/image",
    "/spec/containers/0/args",
    "/spec/containers/0/env",
    "/spec/containers/0/env/0",
    "/spec/containers/0/ports",
    "/spec/containers/0/ports/0",
    "/spec/containers/0/volumeMounts",
    "/spec/containers/0/volumeMounts/0",
    "/spec/containers/0/resources",
    "/spec/containers/0/resources/limits",
    "/spec/containers/0/resources/limits/cpu",
    "/spec/containers/0/resources/limits/google.com~1tpu",
];

/// Objects in [`full_template`] to which a later Kubernetes may add fields.
const OBJECTS: &[&str] = &[
    "/spec",
    "/spec/volumes/0",
    "/spec/initContainers/0",
    "/spec/containers/0",
    "/spec/containers/0/env/0",
    "/spec/containers/0/ports/0",
    "/spec/containers/0/volumeMounts/0",
    "/spec/containers/0/resources",
];

fn full_template() -> Value {
    let container = json!({
        "args": ["true"], "env": [{"name": "A"}], "ports": [{"name": "serve", "containerPort": 1}],
        "volumeMounts": [{"name": "v", "mountPath": "/tmp/ray"}],
        "resources": {"limits": {"cpu": 1, "google.com/tpu": 1}},
    });
    let rest = json!({
        "metadata": {"labels": {}, "annotations": {}},
        "spec": {"volumes": [{"name": "v"}], "initContainers": [{"name": "i"}], "serviceAccountName": ""},
    });
    merged(template(container), rest)
}

fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<i32>().prop_map(|eighths| Value::from(f64::from(eighths) / 8.0)),
        any::<String>().prop_map(Value::from),
        select(&["", "-1", "9e99", "1e-99", "8Ei", ":", "@", "ray:2.61", "/tmp/ray"][..])
            .prop_map(Value::from),
    ];
    let key = || {
        select(
            &[
                "name",
                "env",
                "mountPath",
                "subPathExpr",
                "containerPort",
                "limits",
                "cpu",
                "memory",
            ][..],
        )
    };
    leaf.prop_recursive(3, 16, 4, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((key(), inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

/// Builds every object that reads a template, and returns the head and a worker.
fn pods(template: &Value, group_name: &str) -> [Value; 2] {
    let mut manifest = serde_json::to_value(cluster(json!({
        "metadata": {
            "labels": {"ray.io/originated-from-crd": "RayService"},
            "annotations": {"ray.io/enable-serve-service": "true", "ray.io/ft-enabled": "true"},
        },
        "spec": {
            "enableInTreeAutoscaling": true,
            "authOptions": {"mode": "token", "enableK8sTokenAuth": true},
            "headGroupSpec": {"enableIngress": true},
            "workerGroupSpecs": [group(json!({"groupName": group_name}))],
        },
    })))
    .unwrap();
    // Not by merge patch, which would drop the nulls.
    manifest["spec"]["headGroupSpec"]["template"] = template.clone();
    manifest["spec"]["workerGroupSpecs"][0]["template"] = template.clone();
    let (cluster, settings) = (serde_json::from_value(manifest).unwrap(), Settings::default());
    let blueprint = Blueprint::new(&cluster, &settings);
    drop((
        blueprint.head_service(),
        blueprint.serve_service(),
        blueprint.ingress(),
        blueprint.role_binding(),
    ));
    [blueprint.head_pod(0), first_worker(&blueprint)]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_template_builds(damage in prop::collection::vec((select(READ_OR_EDITED), any_json()), 1..4), name: String) {
        let mut template = full_template();
        for (pointer, value) in damage {
            if let Some(slot) = template.pointer_mut(pointer) {
                *slot = value;
            }
        }
        for pod in pods(&template, &name) {
            prop_assert_eq!(&pod["kind"], "Pod");
        }
    }

    #[test]
    fn unknown_fields_reach_the_pod(pointer in select(OBJECTS), value in any_json()) {
        let mut template = full_template();
        template.pointer_mut(pointer).unwrap()["fromTheFuture"] = value.clone();
        for pod in pods(&template, "small") {
            prop_assert_eq!(pod.pointer(&format!("{pointer}/fromTheFuture")), Some(&value));
        }
    }

    #[test]
    fn a_malformed_list_reaches_the_pod(field in select(&["args", "env", "ports", "volumeMounts"][..]), text: String) {
        let mut template = full_template();
        template["spec"]["containers"][0][field] = text.as_str().into();
        for pod in pods(&template, "small") {
            prop_assert_eq!(&ray(&pod)[field], &text);
        }
    }
}
