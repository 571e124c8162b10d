//! One stored object, whether or not it fits its Rust type.

mod managed_fields;

use std::fmt;
use std::sync::Arc;

use kube::Resource;
use kube::core::ObjectMeta;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// The largest undecodable object that is kept whole. As a `Value`, it can take 80 times the memory
/// of its JSON.
const LARGEST_KEPT: usize = 128 << 10;

/// A Rust type that objects of one Kubernetes kind are decoded into. It may hold only some of
/// their fields.
pub trait Kind: Resource + DeserializeOwned + Send + Sync + 'static {}

impl<K: Resource + DeserializeOwned + Send + Sync + 'static> Kind for K {}

/// An object's identity. Unlike a name, it is never used again.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Uid(Arc<str>);

impl Uid {
    /// The UID as Kubernetes spells it.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<&str> for Uid {
    fn from(uid: &str) -> Self {
        Self(uid.into())
    }
}

impl fmt::Display for Uid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A `resourceVersion`. Within one kind, Kubernetes orders them as numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Version(u128);

impl Version {
    /// Parses a `resourceVersion`. An aggregated API may use text that is no number. That counts as
    /// the oldest, so the cache then simply follows its watch.
    pub(crate) fn parse(text: &str) -> Self {
        Self(text.parse().unwrap_or_default())
    }
}

/// A stored object. Its metadata can always be read, even when the rest does not fit `K`.
#[derive(Debug)]
pub struct Object<K> {
    uid: Uid,
    body: Result<Arc<K>, Box<Undecodable>>,
}

/// An object that does not fit its Rust type.
#[derive(Debug, thiserror::Error)]
#[error("{path}: {cause}")]
pub struct Undecodable {
    meta: ObjectMeta,
    json: Value,
    path: String,
    cause: String,
}

impl Undecodable {
    /// The object as it is stored, from which the sound parts can still be read. Of one over
    /// 128 KiB, the spec keeps only its scalar fields.
    pub fn json(&self) -> &Value {
        &self.json
    }

    /// The field that does not fit, such as `spec.replicas`.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Why it does not fit. This may quote the field's value.
    pub fn cause(&self) -> &str {
        &self.cause
    }
}

impl<K: Kind> Object<K> {
    /// Decodes an object. Fails only when not even the metadata can be read.
    pub(crate) fn decode(json: &str) -> Result<Self, serde_json::Error> {
        let body = match serde_json::from_str::<K>(&managed_fields::without(json)) {
            Ok(body) => Ok(body),
            Err(error) => Err(Box::new(Self::diagnose(json, &error)?)),
        };
        Self::new(body).ok_or_else(|| serde::de::Error::missing_field("uid"))
    }

    /// Wraps a decoded object, or returns `None` if it has no UID.
    pub(crate) fn new(mut body: Result<K, Box<Undecodable>>) -> Option<Self> {
        let meta = match &mut body {
            Ok(body) => body.meta_mut(),
            Err(undecodable) => &mut undecodable.meta,
        };
        meta.managed_fields = None;
        meta.owner_references.iter_mut().for_each(Vec::shrink_to_fit);
        Some(Self { uid: meta.uid.as_deref()?.into(), body: body.map(Arc::new) })
    }

    /// Finds the field that does not decode. Tracking the path is slow, so it is done only after a failure.
    fn diagnose(json: &str, error: &serde_json::Error) -> Result<Undecodable, serde_json::Error> {
        let (is_large, mut json) = (json.len() > LARGEST_KEPT, crate::json::parse(json)?);
        let (path, cause) = match serde_path_to_error::deserialize::<_, K>(&json) {
            Err(error) => (error.path().to_string(), error.inner().to_string()),
            Ok(_) => (".".to_owned(), error.to_string()),
        };
        if is_large && let Some(spec) = json.get_mut("spec").and_then(Value::as_object_mut) {
            spec.retain(|_, field| !field.is_object() && !field.is_array());
        }
        Ok(Undecodable { meta: ObjectMeta::deserialize(&json["metadata"])?, json, path, cause })
    }

    /// The decoded object.
    pub fn body(&self) -> Result<&K, &Undecodable> {
        self.body.as_deref().map_err(Box::as_ref)
    }

    pub(crate) fn shared_body(&self) -> Option<Arc<K>> {
        self.body.as_ref().ok().cloned()
    }

    /// The metadata, without `managedFields`.
    pub fn meta(&self) -> &ObjectMeta {
        self.body().map_or_else(|undecodable| &undecodable.meta, K::meta)
    }

    /// The object's identity.
    pub fn uid(&self) -> &Uid {
        &self.uid
    }

    /// The object's name.
    pub fn name(&self) -> &str {
        self.meta().name.as_deref().unwrap_or_default()
    }

    /// The object's namespace, unless its kind is cluster-wide.
    pub fn namespace(&self) -> Option<&str> {
        self.meta().namespace.as_deref()
    }

    /// Whether someone has asked for the object to be deleted.
    pub fn is_deleting(&self) -> bool {
        self.meta().deletion_timestamp.is_some()
    }

    pub(crate) fn version(&self) -> Version {
        Version::parse(self.meta().resource_version.as_deref().unwrap_or_default())
    }
}

impl<K: Kind> fmt::Display for Object<K> {
    /// Writes `namespace/name`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.namespace() {
            Some(namespace) => write!(f, "{namespace}/{}", self.name()),
            None => f.write_str(self.name()),
        }
    }
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::Pod;
    use serde_json::json;

    use super::*;

    fn decode(json: &Value) -> Result<Object<Pod>, serde_json::Error> {
        Object::decode(&json.to_string())
    }

    #[test]
    fn an_object_that_does_not_fit_keeps_its_metadata_and_names_the_field() {
        let json = json!({
            "metadata": {"name": "a", "namespace": "n", "uid": "1", "finalizers": ["x"]},
            "spec": {"containers": [{"name": "c", "ports": [{"containerPort": "http"}]}]},
        });
        let object = decode(&json).unwrap();
        assert_eq!(object.to_string(), "n/a");
        assert_eq!(object.meta().finalizers, Some(vec!["x".to_owned()]));
        let undecodable = object.body().unwrap_err();
        assert_eq!(undecodable.path(), "spec.containers[0].ports[0].containerPort");
        assert_eq!(undecodable.json(), &json);
    }

    #[test]
    fn managed_fields_are_not_kept() {
        let object = decode(&json!({"metadata": {"uid": "1", "managedFields": [{}]}})).unwrap();
        assert_eq!(object.meta().managed_fields, None);
    }

    #[test]
    fn an_object_without_identity_is_an_error() {
        assert!(decode(&json!({"metadata": {"name": "a"}})).is_err());
        assert!(decode(&json!({"metadata": 7})).is_err());
    }

    #[test]
    fn versions_compare_as_numbers() {
        assert!(Version::parse("9") < Version::parse("10"));
    }
}
