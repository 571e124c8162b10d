//! Keeps the autoscaler's Role and RoleBinding in step with the spec.

use serde_json::{Value, json};

use crate::Child;
use crate::cluster::build::MAY_DELETE;
use crate::cluster::members::Members;
use crate::json::JsonExt;
use crate::parent::annotation;

/// Annotation on a RoleBinding: the ServiceAccount that stays bound only for the running head.
const OUTGOING_ACCOUNT: &str = "rayward.dev/outgoing-account";

pub(super) fn role_drift(role: &Child, wanted: &Value) -> Option<Value> {
    let mark = &wanted["metadata"]["annotations"][MAY_DELETE];
    (annotation(&role.metadata, MAY_DELETE) != mark.as_str())
        .then(|| json!({"metadata": {"annotations": {MAY_DELETE: mark}}, "rules": wanted["rules"]}))
}

/// Binds the ServiceAccount in the spec. The running head keeps its permissions until it is
/// replaced.
pub(super) fn binding_drift(binding: &Child, wanted: &Value, members: &Members) -> Option<Value> {
    let (subject, stored) = (&wanted["subjects"][0], binding.subjects());
    let running = members.head().and_then(|head| head.pod.service_account());
    let outgoing = running.filter(|name| subject["name"] != *name && stored.named(name).is_some());
    let is_bound = stored.named(subject["name"].as_str()?).is_some();
    let marked = annotation(&binding.metadata, OUTGOING_ACCOUNT);
    // Subjects that someone added stay for as long as the account does not change.
    if is_bound && (marked.is_none() || marked == outgoing) {
        return None;
    }
    let subjects: Vec<_> = [Some(subject), outgoing.and_then(|name| stored.named(name))]
        .into_iter()
        .flatten()
        .collect();
    Some(json!({"metadata": {"annotations": {OUTGOING_ACCOUNT: outgoing}}, "subjects": subjects}))
}
