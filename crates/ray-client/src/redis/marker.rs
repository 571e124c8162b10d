//! The hash in which installations list the clusters that use a Redis.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// The key of the markers' hash. An ACL that grants `RAY*` covers it, and with no `@` it is nobody's table.
pub(super) const KEY: &[u8] = b"RAYWARD:markers";
const VERSION: u32 = 1;

/// A record in Redis that a cluster uses a storage namespace.
///
/// An entry that is damaged, or of a later version, is read with only the first three fields, and
/// with `keep` set, since it may have asked for that.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Marker {
    /// The id of the installation that runs the cluster.
    pub installation: String,
    /// The RayCluster's UID.
    pub cluster_uid: String,
    /// Ray's storage namespace.
    pub storage_namespace: String,
    /// The RayCluster's namespace.
    pub namespace: String,
    /// The RayCluster's name.
    pub name: String,
    /// The UID of `kube-system`, where the operator may read it.
    pub kubernetes: Option<String>,
    /// The user asked to keep the data.
    pub keep: bool,
    /// The installation is about to erase the keys, or has begun to.
    pub erasing: bool,
}

#[derive(Default, Deserialize, Serialize)]
struct Details {
    version: u32,
    namespace: String,
    name: String,
    kubernetes: Option<String>,
    keep: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    erasing: bool,
}

impl Marker {
    /// Encodes the name of the hash field that holds this marker.
    pub fn field(&self) -> String {
        json!([self.installation, self.cluster_uid, self.storage_namespace]).to_string()
    }

    /// Encodes the value of that field.
    pub fn value(&self) -> String {
        let Self { namespace, name, kubernetes, keep, erasing, .. } = self.clone();
        json!(Details { version: VERSION, namespace, name, kubernetes, keep, erasing }).to_string()
    }

    /// Decodes a marker, and gives `None` only if the field names no storage namespace.
    pub fn read(field: &[u8], value: &[u8]) -> Option<Self> {
        let parts: Vec<Value> = serde_json::from_slice(field).ok()?;
        let part = |index: usize| Some(parts.get(index)?.as_str()?.to_owned());
        let details = serde_json::from_slice::<Details>(value).ok();
        let Details { namespace, name, kubernetes, keep, erasing, .. } = details
            .filter(|details| details.version == VERSION)
            .unwrap_or(Details { keep: true, ..Details::default() });
        Some(Self {
            installation: part(0).unwrap_or_default(),
            cluster_uid: part(1).unwrap_or_default(),
            storage_namespace: part(2)?,
            namespace,
            name,
            kubernetes,
            keep,
            erasing,
        })
    }
}
