//! GCS fault tolerance: where the head keeps the cluster's state.

use std::fmt;

use k8s_openapi::apimachinery::pkg::api::resource::Quantity as QuantityText;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Embedded;
use crate::lenient::{self, is_default};
use crate::schema::shapes;

/// Where Ray's control plane (GCS) keeps its state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct GcsFaultToleranceOptions {
    /// The store: `redis`, the default, or `rocksdb`, which needs the operator's feature gate
    /// GCSFaultToleranceEmbeddedStorage. It cannot be changed.
    #[schemars(extend("x-kubernetes-validations" = [shapes::immutable("gcsFaultToleranceOptions.backend")]))]
    #[serde(skip_serializing_if = "is_default")]
    pub backend: Option<GcsBackend>,
    /// The address of Redis as the head pod sees it: `host:port`, or `rediss://host:port` for TLS.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "lenient::non_empty")]
    pub redis_address: Option<String>,
    /// The user name for Redis.
    #[serde(skip_serializing_if = "is_default")]
    pub redis_username: Option<RedisCredential>,
    /// The password for Redis.
    #[serde(skip_serializing_if = "is_default")]
    pub redis_password: Option<RedisCredential>,
    /// The name under which Ray keeps its keys in Redis. The default is the RayCluster's UID. Clusters that run at the
    /// same time must not share one.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "lenient::non_empty")]
    pub external_storage_namespace: Option<String>,
    /// The volume for the `rocksdb` backend.
    #[serde(skip_serializing_if = "is_default")]
    pub storage: Option<GcsStorage>,
}

/// The stores that GCS can use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
#[serde(rename_all = "lowercase")]
pub enum GcsBackend {
    /// A Redis server.
    Redis,
    /// A database on a persistent volume of the head pod.
    RocksDb,
}

/// A user name or password, given directly or by reference. `Debug` leaves the value out.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct RedisCredential {
    /// The value itself. Anyone who can read this object can read it, so prefer `valueFrom`.
    #[serde(skip_serializing_if = "is_default")]
    pub value: Option<String>,
    /// Where to read the value, as for an environment variable: usually a `secretKeyRef`.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "shapes::env_source")]
    pub value_from: Option<Embedded>,
}

impl fmt::Debug for RedisCredential {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RedisCredential").finish_non_exhaustive()
    }
}

/// The volume that holds an embedded store.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct GcsStorage {
    /// An existing PersistentVolumeClaim to use as it is. When unset, `<cluster>-gcs-pvc` is created, or adopted if it
    /// exists.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "lenient::non_empty")]
    pub claim_name: Option<String>,
    /// The size of the created claim. The default is 1Gi. A later edit does not resize the claim.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "shapes::quantity")]
    pub size: Option<QuantityText>,
    /// The storage class of the created claim.
    #[serde(skip_serializing_if = "is_default")]
    pub storage_class_name: Option<String>,
    /// The access modes of the created claim. The default is `ReadWriteOnce`.
    #[serde(skip_serializing_if = "is_default")]
    pub access_modes: Vec<String>,
    /// The directory within the volume to use.
    #[serde(skip_serializing_if = "is_default")]
    pub sub_path: Option<String>,
    /// Whether the created claim goes with the cluster (`DeleteWithCluster`, the default) or stays (`Retain`). It can be
    /// changed, but an edit counts only once the operator has seen it: before you delete the cluster, check that the
    /// claim has lost its owner reference.
    #[serde(skip_serializing_if = "is_default")]
    pub deletion_policy: Option<StorageDeletionPolicy>,
}

impl GcsStorage {
    /// The name of the volume in the head pod.
    pub const VOLUME: &str = "gcs-storage";
    /// Where the head's Ray container mounts it.
    pub const MOUNT_PATH: &str = "/data/gcs";

    /// Whether a created claim is to outlive its cluster.
    pub fn is_retained(&self) -> bool {
        self.deletion_policy == Some(StorageDeletionPolicy::Retain)
    }
}

/// What becomes of a created claim when its cluster is deleted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum StorageDeletionPolicy {
    /// It is deleted.
    DeleteWithCluster,
    /// It stays.
    Retain,
}
