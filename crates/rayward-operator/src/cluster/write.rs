//! What is particular about writing a RayCluster's children.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use k8s_openapi::api::core::v1::ServiceAccount;
use kube::core::ApiResource;
use kube_lifecycle::{ApiError, Object, Objects};
use rayward_plan::cluster::TOKEN_KEY;
use rayward_plan::{Change, Child, ChildKind, Effect, Part, Write, Written, merged};
use serde_json::{Value, json};

use super::kueue;
use super::observe::Children;
use crate::apply;

impl Children {
    /// Applies one write to a child. `is_new` says that the cluster has never had a status.
    pub(super) async fn write(
        &self,
        mut write: Write,
        namespace: Option<&str>,
        is_new: bool,
    ) -> Written {
        let kind = match write.part {
            Part::Child(kind) => kind,
            Part::Workload => return kueue::write(&self.client, namespace, write).await,
            _ => return apply::to_watched(&self.pods, write).await,
        };
        let cache = &self.others[&kind];
        let effect = match &mut write.change {
            Change::Create(object) => {
                // Users make some children themselves. Asking first keeps each reconcile from writing.
                let is_likely_free = kind == ChildKind::HeadService && is_new;
                let holder =
                    if is_likely_free { None } else { apply::holder_of_name(cache, object).await };
                match holder {
                    Some(effect) => Some(effect),
                    None => self.complete(kind, object).await.err().map(Effect::Failed),
                }
            }
            Change::Patch { uid, version, patch } if kind.is_updated_whole() => {
                Some(match apply::as_planned(cache, uid, version) {
                    Some(child) => {
                        let result = self.update(kind, &child, patch.clone()).await;
                        apply::effect_of_edit(cache, &child, result).await
                    }
                    None => Effect::Stale,
                })
            }
            // A PVC without the cluster's label is in no cache.
            Change::Patch { version, patch, .. } if kind == ChildKind::Claim => {
                Some(match cache.read(namespace, &write.name).await {
                    Ok(Some(claim)) if claim.meta().resource_version.as_ref() == Some(version) => {
                        apply::patch(cache, &claim, patch).await
                    }
                    Ok(_) => Effect::Stale,
                    Err(error) => Effect::Failed(error.to_string()),
                })
            }
            _ => None,
        };
        match effect {
            Some(effect) => Written::new(write, effect),
            None => apply::to_watched(cache, write).await,
        }
    }

    /// Adds to a new child what a plan cannot know.
    async fn complete(&self, kind: ChildKind, object: &mut Value) -> Result<(), String> {
        match kind {
            ChildKind::TokenSecret => {
                let mut token = [0; 32];
                aws_lc_rs::rand::fill(&mut token)
                    .map_err(|_| "the system gave no random bytes for a token".to_owned())?;
                object["stringData"] = json!({TOKEN_KEY: BASE64.encode(token)});
            }
            // Without the autoscaler the head would run as `default`, and get that account's pull secrets.
            ChildKind::ServiceAccount if object["imagePullSecrets"].is_null() => {
                let namespace = object["metadata"]["namespace"].as_str();
                let accounts = Objects::of::<ServiceAccount>(&self.client, namespace);
                let default = accounts.get("default").await.map_err(|error| error.to_string())?;
                object["imagePullSecrets"] = default.unwrap_or_default()["imagePullSecrets"].take();
            }
            _ => {}
        }
        Ok(())
    }

    /// Applies a merge patch by `update`, for the kinds on which KubeRay's RBAC gives no `patch`.
    /// Returns whether that changed the child.
    async fn update(
        &self,
        kind: ChildKind,
        child: &Object<Child>,
        patch: Value,
    ) -> Result<bool, ApiError> {
        let (namespace, name) = (child.namespace(), child.name());
        let objects = Objects::new(&self.client, ApiResource::from_gvk(&kind.gvk()), namespace);
        let version = child.meta().resource_version.as_deref();
        // The cache may hold only the child's metadata.
        let whole = objects.get(name).await?;
        let Some(whole) = whole.filter(|it| it["metadata"]["resourceVersion"].as_str() == version)
        else {
            return Ok(false);
        };
        objects.replace(name, &merged(whole, patch)).await?;
        // This also shows the write in the cache, ahead of the watch.
        let updated = self.others[&kind].read(namespace, name).await?;
        Ok(updated.is_some_and(|it| it.meta().resource_version.as_deref() != version))
    }
}
