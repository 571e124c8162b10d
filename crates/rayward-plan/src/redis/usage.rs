//! Which storage namespaces an object lays claim to.

use std::collections::BTreeSet;

use rayward_api::keys;
use serde_json::Value;

use crate::json::JsonExt;

pub(super) const STORAGE_NAMESPACE_VARIABLE: &str = "RAY_external_storage_namespace";

/// Every storage namespace that a RayCluster or a head pod may use. It reads JSON, so that one that
/// does not decode still protects its keys, and errs on the side of naming too many.
pub fn storage_namespaces_of(object: &Value) -> BTreeSet<String> {
    let (metadata, spec) = (&object["metadata"], &object["spec"]);
    let containers =
        [&spec["containers"], &spec["headGroupSpec"]["template"]["spec"]["containers"]];
    let variables = containers.into_iter().flat_map(|containers| containers[0]["env"].items());
    let from_variables =
        variables.filter(|it| it["name"] == STORAGE_NAMESPACE_VARIABLE).map(|it| &it["value"]);
    let from_owners = metadata["ownerReferences"].items().iter().map(|owner| &owner["uid"]);
    let stated = [
        &metadata["uid"],
        &metadata["annotations"][keys::EXTERNAL_STORAGE_NAMESPACE],
        &spec["gcsFaultToleranceOptions"]["externalStorageNamespace"],
    ];
    let all = stated.into_iter().chain(from_variables).chain(from_owners);
    all.filter_map(Value::as_str).filter(|name| !name.is_empty()).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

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
}
