//! What a cluster or pod says of its use of Redis.

use std::collections::BTreeSet;
use std::time::Duration;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use rayward_api::{RayCluster, RayClusterSpec, keys};
use serde_json::Value;

use crate::json::{JsonExt, is_true};
use crate::parent::annotation;

/// The longest finalizer deadline, so that no tenant can block a namespace's deletion for longer.
const LONGEST_DEADLINE: Duration = Duration::from_hours(1);
pub(super) const STORAGE_NAMESPACE_VARIABLE: &str = "RAY_external_storage_namespace";
pub(super) const GENERATED_COMMAND: &str = crate::pod::RAY_MARKER;
const SYSTEM_CONFIG_KEY: &str = "external_storage_namespace";

/// Every storage namespace that a RayCluster or a head pod may use. It reads JSON, so that one that
/// does not decode still protects its keys, and errs on the side of naming too many.
pub fn storage_namespaces_of(object: &Value) -> BTreeSet<String> {
    let (metadata, spec) = (&object["metadata"], &object["spec"]);
    let in_template = &spec["headGroupSpec"]["template"]["spec"]["containers"][0];
    let containers = [ray_container(spec), in_template];
    let variables = containers.into_iter().flat_map(|container| container["env"].items());
    let from_variables =
        variables.filter(|it| it["name"] == STORAGE_NAMESPACE_VARIABLE).map(|it| &it["value"]);
    let from_owners = metadata["ownerReferences"].items().iter().map(|owner| &owner["uid"]);
    let stated = [
        &metadata["uid"],
        &metadata["annotations"][keys::EXTERNAL_STORAGE_NAMESPACE],
        &spec["gcsFaultToleranceOptions"]["externalStorageNamespace"],
    ];
    let all = stated.into_iter().chain(from_variables).chain(from_owners);
    let all = all.filter_map(Value::as_str).map(str::to_owned);
    let in_params = &spec["headGroupSpec"]["rayStartParams"]["system-config"];
    let texts = containers.into_iter().flat_map(commands_of).chain([in_params]);
    all.chain(in_system_config(texts)).filter(|name| !name.is_empty()).collect()
}

/// Ray's container in a pod's spec. It is the template's first, but a webhook may have put a proxy
/// ahead of it, so it is known by the variables that the operator gave it.
pub(super) fn ray_container(spec: &Value) -> &Value {
    let containers = spec["containers"].items();
    let with = |variable| containers.iter().find(|it| it["env"].named(variable).is_some());
    let marked = with(GENERATED_COMMAND).or_else(|| with(STORAGE_NAMESPACE_VARIABLE));
    marked.unwrap_or(&spec["containers"][0])
}

/// A container's command and arguments, and the `ray start` command that was generated for it.
pub(super) fn commands_of(container: &Value) -> impl Iterator<Item = &Value> {
    let generated = container["env"].named(GENERATED_COMMAND).map(|it| &it["value"]);
    container["command"].items().iter().chain(container["args"].items()).chain(generated)
}

/// The storage namespaces in `--system-config`, which Ray prefers to the variable.
pub(super) fn in_system_config<'a>(texts: impl Iterator<Item = &'a Value>) -> Vec<String> {
    let texts = texts.filter_map(Value::as_str).filter(|it| it.contains(SYSTEM_CONFIG_KEY));
    let words = texts.flat_map(|it| shlex::split(it).into_iter().flatten().chain([it.to_owned()]));
    let named = |word: String| {
        let config: Value =
            serde_json::from_str(word.trim_start_matches("--system-config=")).ok()?;
        config[SYSTEM_CONFIG_KEY].as_str().map(str::to_owned)
    };
    words.filter_map(named).collect()
}

/// Whether a cluster's spec asks for its state to be kept outside its head.
pub fn is_fault_tolerant(cluster: &RayCluster) -> bool {
    is_true(annotation(&cluster.metadata, keys::FT_ENABLED))
        || cluster.spec.gcs_fault_tolerance_options.is_some()
}

/// The storage namespace that every cluster made from this spec, and with these annotations, would have.
pub(crate) fn pinned_storage_namespace(
    parent: &ObjectMeta,
    spec: &RayClusterSpec,
) -> Option<String> {
    let mut cluster = RayCluster::new("", spec.clone());
    cluster.metadata.annotations.clone_from(&parent.annotations);
    is_fault_tolerant(&cluster)
        .then(|| storage_namespaces_of(&serde_json::json!(cluster)).pop_first())?
}

/// The deadline that a cluster sets for our finalizer, in KubeRay's annotation.
pub fn finalizer_deadline(cluster: &ObjectMeta) -> Option<Duration> {
    let seconds = annotation(cluster, keys::GCS_FT_DELETION_TIMEOUT)?
        .trim()
        .parse()
        .ok()
        .filter(|it| *it > 0)?;
    Some(Duration::from_secs(seconds).min(LONGEST_DEADLINE))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_clusters_own_deadline_is_positive_and_bounded() {
        let deadline = |text: &str| {
            let annotations =
                Some([(keys::GCS_FT_DELETION_TIMEOUT.to_owned(), text.to_owned())].into());
            finalizer_deadline(&ObjectMeta { annotations, ..ObjectMeta::default() })
                .map(|it| it.as_secs())
        };
        assert_eq!(
            ["30", "999999999", "0", "-1", "soon"].map(deadline),
            [Some(30), Some(3600), None, None, None]
        );
    }

    #[test]
    fn every_way_to_name_a_storage_namespace_counts() {
        let containers =
            json!({"containers": [{"env": [{"name": STORAGE_NAMESPACE_VARIABLE, "value": "c"}]}]});
        let cluster = json!({
            "metadata": {"uid": "a", "annotations": {keys::EXTERNAL_STORAGE_NAMESPACE: "b"}},
            "spec": {"headGroupSpec": {"template": {"spec": containers}}, "gcsFaultToleranceOptions": {"externalStorageNamespace": "d"}},
        });
        let pod = json!({"metadata": {"ownerReferences": [{"uid": "a"}]}, "spec": containers});
        let names = |object| Vec::from_iter(storage_namespaces_of(object)).concat();
        assert_eq!([names(&cluster), names(&pod), names(&json!({"spec": 7}))], ["abcd", "ac", ""]);
    }

    #[test]
    fn a_storage_namespace_in_the_system_config_counts() {
        let config = r#"{"external_storage_namespace": "a"}"#;
        let params = json!({"system-config": format!("'{config}'")});
        let pod = |args: Value| json!({"spec": {"containers": [{"args": args}]}});
        for object in [
            json!({"spec": {"headGroupSpec": {"rayStartParams": params}}}),
            pod(json!([format!(
                "ulimit -n 9; ray start --head --system-config='{config}' --block"
            )])),
            pod(json!(["start", "--head", "--system-config", config])),
        ] {
            assert_eq!(Vec::from_iter(storage_namespaces_of(&object)), ["a"], "{object}");
        }
    }
}
