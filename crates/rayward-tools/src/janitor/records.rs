//! What the janitor leaves in its own namespace, since a terminating one takes nothing new.
//!
//! A record is a ConfigMap. The copy is a Secret that the record owns, so the janitor needs no RBAC
//! to read or delete Secrets.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use k8s_openapi::api::events::v1::Event;
use kube::Client;
use kube::api::ListParams;
use kube_lifecycle::ApiError;
use kube_lifecycle::Objects;
use serde_json::{Value, json};

use crate::rescue::free::{Archive, Freed, record};
use crate::rescue::stuck::Stuck;
use crate::rescue::task::Cleanup;

/// The label on the janitor's records. Its value is `leak` on the record of a leak, and otherwise `copy`.
const LABEL: &str = "rayward.dev/rescue";
const CONTROLLER: &str = "rayward.dev/janitor";
/// The longest event note, in bytes, that the API server accepts.
const LONGEST_NOTE: usize = 1024;

pub(super) struct Records {
    pub(super) client: Client,
    pub(super) namespace: String,
}

impl Records {
    /// Logs that an object was freed, and writes an event about it.
    pub(super) async fn announce(&self, stuck: &Stuck, freed: &Freed) {
        let (removed, Freed { cleanup, record, .. }) = (stuck.finalizers.join(", "), freed);
        let note = format!("Removed {removed} from {stuck}. See {record}: {cleanup}");
        tracing::info!(cleanup = cleanup.word(), "{}", crate::text::safe(&note));
        let (severity, reason) = if cleanup.leak().is_some() {
            ("Warning", "FreedWithLeak")
        } else {
            ("Normal", "Freed")
        };
        let event = json!({
            "metadata": {"generateName": "rayward-janitor-"},
            "eventTime": format!("{:.6}", Timestamp::now()),
            "type": severity,
            "action": "LiftFinalizer",
            "reason": reason,
            "note": note[..note.floor_char_boundary(LONGEST_NOTE)],
            "reportingController": CONTROLLER,
            "reportingInstance": CONTROLLER,
            "regarding": stuck.reference(),
        });
        if let Err(error) = self.live::<Event>().create(&event).await {
            tracing::warn!(%error, "cannot write an event");
        }
    }

    /// Deletes the old records that tell of no leak.
    pub(super) async fn prune(&self, kept_for: Duration) -> Result<(), ApiError> {
        let params = ListParams::default().labels(&format!("{LABEL}=copy"));
        for meta in self.live::<ConfigMap>().list_metadata(&params).await? {
            if super::rounds::is_older(meta.creation_timestamp.as_ref(), kept_for) {
                let (name, uid) = (meta.name.unwrap_or_default(), meta.uid.unwrap_or_default());
                self.live::<ConfigMap>().delete(&name, &uid).await?;
            }
        }
        Ok(())
    }

    fn live<K: kube::Resource<DynamicType = ()>>(&self) -> Objects {
        Objects::of::<K>(&self.client, Some(&self.namespace))
    }
}

impl Archive for Records {
    /// Saves the copy in a Secret. On a retry, the first copy is kept.
    async fn save_copy(&self, stuck: &Stuck) -> Result<String> {
        let name = name(stuck);
        let mut metadata = json!({"name": name, "labels": {LABEL: "copy"}});
        let record = match self.live::<ConfigMap>().get(&name).await? {
            Some(record) => record,
            None => self.live::<ConfigMap>().create(&json!({"metadata": metadata})).await?,
        };
        let uid = &record["metadata"]["uid"];
        metadata["ownerReferences"] =
            json!([{"apiVersion": "v1", "kind": "ConfigMap", "name": name, "uid": uid}]);
        let copy: Value = json!({"metadata": metadata, "immutable": true, "stringData": {"copy.json": stuck.copy()}});
        match self.live::<Secret>().create(&copy).await {
            Err(error) if !error.is_conflict() => Err(error.into()),
            _ => Ok(format!("Secret {}/{name}", self.namespace)),
        }
    }

    async fn save_record(&self, stuck: &Stuck, cleanup: &Cleanup) -> Result<String> {
        let (name, label) = (name(stuck), if cleanup.leak().is_some() { "leak" } else { "copy" });
        let patch = json!({"metadata": {"labels": {LABEL: label}}, "data": {"record.json": record(stuck, cleanup)}});
        self.live::<ConfigMap>().patch(&name, &patch).await?;
        Ok(format!("ConfigMap {}/{name}", self.namespace))
    }
}

fn name(stuck: &Stuck) -> String {
    format!("rescued-{}", stuck.uid())
}
