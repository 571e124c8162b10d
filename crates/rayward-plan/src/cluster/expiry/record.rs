//! The annotation `rayward.dev/expiry`, which holds all that must survive a restart of the operator.
//! It is not in the status, since KubeRay's CRD would prune it.

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use rayward_api::keys;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::limits::Cause;
use crate::expiry_policy::OnExpiry;
use crate::parent::annotation;
use crate::{Part, Write};

const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Record {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) idle: Option<Idle>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) warnings: Vec<Warning>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) suspended: Option<Suspended>,
}

/// An idle period. It lasts for as long as the head and Ray's counts stay the same.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Idle {
    pub(super) since: Timestamp,
    /// The head pod's UID, and the restarts of its containers.
    pub(super) head: (String, i32),
    pub(super) jobs: u64,
    pub(super) actors: u64,
}

/// An announced expiry. It is void once its cause, its due time or its action no longer holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Warning {
    pub(super) cause: Cause,
    pub(super) action: OnExpiry,
    pub(super) due: Timestamp,
    /// When the cluster expires. This is after `due` if the warning came late.
    pub(super) end: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Suspended {
    pub(super) cause: Cause,
    /// The value that the cause's annotation was last seen with.
    pub(super) annotation: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    /// The cluster's UID, by which a record that was copied along with a manifest is known.
    uid: Option<String>,
    #[serde(flatten)]
    record: Record,
}

impl Record {
    pub(super) fn stored_on(cluster: &ObjectMeta) -> Self {
        let stored = annotation(cluster, keys::EXPIRY)
            .and_then(|it| serde_json::from_str::<Stored>(it).ok());
        let own = stored.filter(|it| it.version == VERSION && it.uid == cluster.uid);
        own.map(|it| it.record).unwrap_or_default()
    }

    pub(super) fn store_on(self, cluster: &ObjectMeta) -> Write {
        let text = (self != Self::default()).then(|| {
            json!(Stored { version: VERSION, uid: cluster.uid.clone(), record: self }).to_string()
        });
        Write::patch(
            Part::Cluster,
            cluster,
            json!({"metadata": {"annotations": {keys::EXPIRY: text}}}),
        )
    }
}
