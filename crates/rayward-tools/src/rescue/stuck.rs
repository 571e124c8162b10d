//! An object that is being deleted and waits for finalizers, and their removal.

use std::fmt;

use anyhow::{Result, ensure};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kube::Client;
use kube::api::ListParams;
use kube_lifecycle::ApiError;
use serde::Deserialize;
use serde_json::{Value, json};

use super::finalizers::known;
use super::kinds::Kind;

/// The finalizer that the garbage collector removes once the children have lost their owner reference.
const ORPHAN: &str = "orphan";
/// The most conflicts before a patch is given up. A controller that is alive but stuck may keep
/// writing the status.
const MOST_CONFLICTS: usize = 5;

/// This says which finalizers to remove: the known ones, or those named.
#[derive(Clone, Debug)]
pub enum Wanted {
    Known,
    Named(Vec<String>),
}

/// A stuck object is being deleted, and waits for finalizers that are to be removed.
#[derive(Clone)]
pub struct Stuck {
    /// This is the object's kind.
    pub kind: Kind,
    /// This is the whole object, as it was read.
    pub object: Value,
    /// This is the object's metadata.
    pub meta: ObjectMeta,
    /// These are the finalizers to remove. There is at least one, and the object may have others.
    pub finalizers: Vec<String>,
}

impl Wanted {
    pub(crate) fn of(names: Vec<String>) -> Self {
        if names.is_empty() { Self::Known } else { Self::Named(names) }
    }

    /// The wanted finalizers that hold this object up. One that is not being deleted has none.
    fn on(&self, kind: &Kind, meta: &ObjectMeta) -> Vec<String> {
        let is_wanted = |name: &&String| match self {
            _ if meta.deletion_timestamp.is_none() => false,
            Self::Known => known(kind, name).is_some(),
            Self::Named(names) => names.contains(name),
        };
        meta.finalizers.iter().flatten().filter(is_wanted).cloned().collect()
    }
}

/// Says whether Kubernetes itself owns this finalizer. Such a finalizer guards data, as for a
/// volume in use.
pub fn is_kubernetes_own(finalizer: &str) -> bool {
    let domain = finalizer.split('/').next().unwrap_or_default();
    let is_under = |root: &str| domain == root || domain.ends_with(&format!(".{root}"));
    ["kubernetes", ORPHAN, "foregroundDeletion"].contains(&finalizer)
        || is_under("kubernetes.io")
        || is_under("k8s.io")
}

impl Stuck {
    /// Wraps an object, or gives `None` if no wanted finalizer holds it up.
    pub fn of(kind: &Kind, object: Value, wanted: &Wanted) -> Option<Self> {
        let meta = ObjectMeta::deserialize(&object["metadata"]).ok()?;
        let finalizers = wanted.on(kind, &meta);
        (!finalizers.is_empty()).then(|| Self { kind: kind.clone(), object, meta, finalizers })
    }

    /// Finds the stuck objects of a kind. Only the objects that are stuck are read whole.
    pub(crate) async fn find(
        client: &Client,
        kind: &Kind,
        namespace: Option<&str>,
        wanted: &Wanted,
    ) -> Result<Vec<Self>, ApiError> {
        let mut found = Vec::new();
        for meta in kind.objects(client, namespace).list_metadata(&ListParams::default()).await? {
            if !wanted.on(kind, &meta).is_empty() {
                let name = meta.name.as_deref().unwrap_or_default();
                let object = kind.objects(client, meta.namespace.as_deref()).get(name).await?;
                found.extend(object.and_then(|object| Self::of(kind, object, wanted)));
            }
        }
        Ok(found)
    }

    pub(crate) fn name(&self) -> &str {
        self.meta.name.as_deref().unwrap_or_default()
    }

    /// The object's namespace, or an empty string if it is cluster-scoped.
    pub(crate) fn namespace(&self) -> &str {
        self.meta.namespace.as_deref().unwrap_or_default()
    }

    pub(crate) fn uid(&self) -> &str {
        self.meta.uid.as_deref().unwrap_or_default()
    }

    /// Names the object as an ObjectReference.
    pub fn reference(&self) -> Value {
        json!({
            "apiVersion": self.kind.resource.api_version,
            "kind": self.kind.resource.kind,
            "namespace": self.meta.namespace,
            "name": self.name(),
            "uid": self.uid(),
        })
    }

    /// The text of its copy.
    pub(crate) fn copy(&self) -> String {
        format!("{:#}\n", without(&self.object, &["managedFields"]))
    }

    pub(super) fn is_orphaning(&self) -> bool {
        finalizers_of(&self.object).any(|name| name == ORPHAN)
    }

    /// The object as it is now, unless it is gone. Fails if it is no longer what was shown.
    pub(super) async fn confirm(&self, client: &Client) -> Result<Option<Value>> {
        let current =
            self.kind.objects(client, self.meta.namespace.as_deref()).get(self.name()).await?;
        let current = current.filter(|it| it["metadata"]["uid"] == self.uid());
        ensure!(
            current.as_ref().is_none_or(|it| confirmed_parts(it) == confirmed_parts(&self.object)),
            "the object has changed since it was shown"
        );
        Ok(current)
    }

    /// Removes the finalizers. The patch names the confirmed UID and `resourceVersion`, and changes
    /// only metadata.
    pub(super) async fn release(&self, client: &Client) -> Result<()> {
        let objects = self.kind.objects(client, self.meta.namespace.as_deref());
        let mut conflicts = 0;
        while let Some(current) = self.confirm(client).await? {
            let metadata = ObjectMeta::deserialize(&current["metadata"])?;
            match objects
                .remove_finalizers(&metadata, |name| self.finalizers.iter().any(|it| it == name))
                .await
            {
                Err(error) if error.is_conflict() && conflicts < MOST_CONFLICTS => conflicts += 1,
                Err(error) if !error.is_not_found() => return Err(error.into()),
                // In a namespace that was force-deleted, the 404 is for the namespace.
                Err(_) => {
                    let namespace = self.meta.namespace.as_deref().unwrap_or_default();
                    ensure!(
                        self.confirm(client).await?.is_none(),
                        "its namespace is gone, so it cannot be changed; create namespace {namespace} again, and retry"
                    );
                }
                Ok(()) => break,
            }
        }
        Ok(())
    }
}

impl fmt::Display for Stuck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.kind, self.name())?;
        self.meta.namespace.as_ref().map_or(Ok(()), |namespace| write!(f, " in {namespace}"))
    }
}

/// Lists all of an object's finalizers.
pub fn finalizers_of(object: &Value) -> impl Iterator<Item = &str> {
    object["metadata"]["finalizers"].as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// The parts of an object that must not change after the user has confirmed. Other controllers may
/// still write the status, and remove their own finalizers.
fn confirmed_parts(object: &Value) -> (Value, bool) {
    let mut rest = without(object, &["managedFields", "resourceVersion", "finalizers"]);
    rest["status"] = Value::Null;
    (rest, finalizers_of(object).any(|name| name == ORPHAN))
}

fn without(object: &Value, metadata_keys: &[&str]) -> Value {
    let mut object = object.clone();
    if let Some(metadata) = object["metadata"].as_object_mut() {
        metadata.retain(|key, _| !metadata_keys.contains(&key.as_str()));
    }
    object
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_confirmation_outlasts_reports_but_not_edits() {
        let with = |metadata: Value, status: u8| {
            confirmed_parts(&json!({"metadata": metadata, "status": status}))
        };
        let shown = with(json!({"resourceVersion": "1", "finalizers": ["a", "b"]}), 0);
        assert_eq!(shown, with(json!({"resourceVersion": "2", "finalizers": ["a"]}), 1));
        assert_ne!(shown, with(json!({"finalizers": ["a", "b", ORPHAN]}), 0));
        assert_ne!(shown, with(json!({"annotations": {"rayward.dev/redis-cleanup": "keep"}}), 0));
    }

    #[test]
    fn kubernetes_own_finalizers_are_told_by_their_domain() {
        let own = [
            "orphan",
            "kubernetes.io/pvc-protection",
            "customresourcecleanup.apiextensions.k8s.io",
        ];
        assert!(own.into_iter().all(is_kubernetes_own));
        assert!(
            !["ray.io/rayjob-finalizer", "kueue.x-k8s.io/managed"]
                .into_iter()
                .any(is_kubernetes_own)
        );
    }
}
