//! What the head needs for the GCS to keep its state in RocksDB: a mounted PVC.

use rayward_api::cluster::{GcsBackend, GcsStorage};
use rayward_api::{RayCluster, keys};
use serde_json::{Value, json};

use super::container::env;
use super::draft::Draft;
use super::{Blueprint, non_empty};
use crate::json::JsonExt;

const DEFAULT_SIZE: &str = "1Gi";
const DEFAULT_ACCESS_MODE: &str = "ReadWriteOnce";

/// Where a cluster with the RocksDB backend keeps its store.
pub struct Store {
    /// The name of the PVC that the head mounts, whether the user or the operator creates it.
    pub claim_name: String,
    pub(crate) storage: GcsStorage,
}

impl Store {
    /// Returns the cluster's store, or `None` for any other backend. The spec need not be valid.
    pub fn of(cluster: &RayCluster) -> Option<Self> {
        let options = cluster.spec.gcs_fault_tolerance_options.as_ref();
        let options = options.filter(|it| it.backend == Some(GcsBackend::RocksDb))?;
        let storage = options.storage.clone().unwrap_or_default();
        let generated =
            || format!("{}-gcs-pvc", cluster.metadata.name.as_deref().unwrap_or_default());
        Some(Self { claim_name: storage.claim_name.clone().unwrap_or_else(generated), storage })
    }

    /// Whether the user provides the claim.
    pub(crate) fn is_provided(&self) -> bool {
        self.storage.claim_name.is_some()
    }

    pub(super) fn mount(&self, head: &mut Draft) {
        head.ray.force_env(env("RAY_gcs_storage", "rocksdb"));
        head.ray.force_env(env("RAY_gcs_storage_path", GcsStorage::MOUNT_PATH));
        let source = json!({"persistentVolumeClaim": {"claimName": self.claim_name}});
        head.default_volume(GcsStorage::VOLUME, source);
        let mut mount = json!({"name": GcsStorage::VOLUME, "mountPath": GcsStorage::MOUNT_PATH});
        if let Some(folder) = non_empty(self.storage.sub_path.as_deref()) {
            mount.set_at(&["subPath"], folder);
        }
        head.ray.mount(mount);
    }
}

impl Blueprint<'_> {
    /// The claim to create for a store whose user provides none.
    pub(crate) fn claim(&self, Store { claim_name, storage }: &Store) -> Value {
        let size = storage.size.as_ref().map_or(DEFAULT_SIZE, |size| &size.0);
        let mut spec = json!({"accessModes": [DEFAULT_ACCESS_MODE], "resources": {"requests": {"storage": size}}});
        if !storage.access_modes.is_empty() {
            spec.set_at(&["accessModes"], storage.access_modes.clone());
        }
        // An empty name is not the default class: it asks for a volume that has no class.
        if let Some(class) = storage.storage_class_name.as_deref() {
            spec.set_at(&["storageClassName"], class);
        }
        let metadata = json!({"name": claim_name, "labels": {keys::CLUSTER: self.name}});
        let mut claim =
            self.child("v1", "PersistentVolumeClaim", json!({"metadata": metadata, "spec": spec}));
        if storage.is_retained() {
            claim.remove_at(&["metadata", "ownerReferences"]);
        }
        claim
    }
}
