//! The Serve config that a cluster last took, kept in an annotation on that cluster.
//!
//! During an upgrade the service's spec is for the new cluster. If the old one's head and the
//! operator restart together, this is the only copy of what the old one should run.

use rayward_api::service::ServeConfig;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::roles::Roles;
use super::{Member, Planner};
use crate::json::JsonExt;
use crate::parent::annotation;

pub(crate) const SERVE_CONFIG: &str = "rayward.dev/serve-config";
const FORMAT: u32 = 1;
/// The largest config that is stored, in bytes. All annotations of an object share 256 KiB.
const LARGEST: usize = 100 << 10;

/// The value of the annotation. This is a stored format.
#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    /// The text of `serveConfigV2`.
    config: String,
}

/// Edits a cluster's annotation, once Ray has taken the config in the service's spec.
pub(super) fn record(planner: &Planner, roles: &Roles, member: &Member, cluster: &mut Value) {
    let goal = roles.goal().filter(|it| it.ray_cluster_name.as_deref() == Some(member.name()));
    let is_taken = |goal| member.polled.is_some_and(|it| it.fulfils(&roles.desired(planner, goal)));
    if !goal.is_some_and(is_taken) || planner.config.is_err() {
        return;
    }
    let config = planner.service.spec.serve_config_v2.clone().filter(|_| planner.has_config());
    let text = config.map(|config| json!(Stored { version: FORMAT, config }).to_string());
    let path = ["metadata", "annotations", SERVE_CONFIG];
    match text.filter(|text| text.len() <= LARGEST) {
        Some(text) => cluster.set_at(&path, text),
        None => cluster.remove_at(&path),
    }
}

/// What a cluster with no applications should run. Without the annotation, the current config is
/// better than none.
pub(super) fn fallback(planner: &Planner, member: &Member) -> Option<ServeConfig> {
    let stored = annotation(member.metadata(), SERVE_CONFIG)
        .and_then(|text| serde_json::from_str::<Stored>(text).ok())
        .filter(|it| it.version == FORMAT)
        .filter(|it| Some(&it.config) != planner.service.spec.serve_config_v2.as_ref());
    match (&planner.config, stored) {
        (Ok(None), _) if planner.is_decoded => None,
        (_, Some(stored)) => ServeConfig::parse(&stored.config).ok().flatten(),
        (today, None) => today.clone().ok().flatten(),
    }
}
