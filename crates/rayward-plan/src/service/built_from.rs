//! Records on a Service how it was last wanted, so that only a change to that is written, and edits by
//! others stay.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::json::JsonExt;
use crate::parent::annotation;
use crate::{Child, Part, Write};

const BUILT_FROM: &str = "rayward.dev/built-from";
const FORMAT: u32 = 1;

/// This is a stored format.
#[derive(PartialEq, Serialize, Deserialize)]
struct BuiltFrom {
    version: u32,
    digest: String,
    /// The keys that were set, so that one which leaves the template is taken off.
    labels: Vec<String>,
    annotations: Vec<String>,
    spec: Vec<String>,
}

impl BuiltFrom {
    fn of(model: &Value) -> Self {
        let mut editable = editable(model);
        editable.sort_all_objects();
        let digest = Sha256::digest(editable.to_string());
        let start = digest.iter().take(8).fold(0, |bits, byte| bits << 8 | u64::from(*byte));
        let keys = |part: &Value| part.fields().map(|(key, _)| key.clone()).collect();
        Self {
            version: FORMAT,
            digest: format!("{start:016x}"),
            labels: keys(&editable["metadata"]["labels"]),
            annotations: keys(&editable["metadata"]["annotations"]),
            spec: keys(&editable["spec"]),
        }
    }

    fn stamp(&self, service: &mut Value) {
        service.set_at(&["metadata", "annotations", BUILT_FROM], json!(self).to_string());
    }
}

pub(super) fn stamped(model: &Value) -> Value {
    let mut service = model.clone();
    BuiltFrom::of(model).stamp(&mut service);
    service
}

pub(super) fn refresh(service: &Child, model: &Value) -> Option<Write> {
    let (metadata, today) = (&service.metadata, BuiltFrom::of(model));
    let stored = annotation(metadata, BUILT_FROM).and_then(|text| serde_json::from_str(text).ok());
    let mut patch = json!({});
    let Some(stored) = stored.filter(|it: &BuiltFrom| it.version == FORMAT) else {
        // Another operator made it, and taking over changes nothing.
        today.stamp(&mut patch);
        return Some(Write::patch(Part::Service, metadata, patch));
    };
    if stored.digest == today.digest {
        return None;
    }
    patch = editable(model);
    for (part, keys) in [("labels", &stored.labels), ("annotations", &stored.annotations)] {
        for key in keys {
            patch.default_at(&["metadata", part, key], Value::Null);
        }
    }
    for key in &stored.spec {
        patch.default_at(&["spec", key], Value::Null);
    }
    today.stamp(&mut patch);
    Some(Write::patch(Part::Service, metadata, patch).because("its template changed"))
}

/// An address cannot be changed, and the selector is switched on its own.
fn editable(model: &Value) -> Value {
    let mut service = model.clone();
    service.remove_at(&["metadata", "ownerReferences"]);
    for field in ["selector", "clusterIP", "clusterIPs"] {
        service.remove_at(&["spec", field]);
    }
    service
}
