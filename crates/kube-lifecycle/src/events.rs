//! Kubernetes events: what `kubectl describe` shows under an object.
//!
//! kube's recorder writes again for each repeat, has no deadline, and merges events whose notes differ.

use std::collections::{HashSet, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use jiff::Timestamp;
use kube::Client;
use kube::api::PostParams;
use kube::core::Request;
use parking_lot::Mutex;
use serde_json::json;
use tokio::time::Instant;

use crate::{ApiError, Kind, Object, api};

/// The longest event note, in bytes, that the API server accepts.
const LONGEST_NOTE: usize = 1024;
/// A warning that still holds is repeated this often, since the server keeps events for an hour.
const WARNING_REPEAT: Duration = Duration::from_mins(30);

/// Something that happened to an object.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Event {
    severity: Severity,
    action: String,
    reason: String,
    note: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
enum Severity {
    Normal,
    Warning,
}

impl Event {
    /// A routine event. `action` and `reason` are single words, such as `Create` and `CreatedPod`.
    pub fn normal(
        action: impl Into<String>,
        reason: impl Into<String>,
        note: impl Into<String>,
    ) -> Self {
        Self {
            severity: Severity::Normal,
            action: action.into(),
            reason: reason.into(),
            note: note.into(),
        }
    }

    /// A problem. The same warning for the same object is written once in half an hour at most.
    pub fn warning(
        action: impl Into<String>,
        reason: impl Into<String>,
        note: impl Into<String>,
    ) -> Self {
        Self { severity: Severity::Warning, ..Self::normal(action, reason, note) }
    }
}

/// Writes events to `events.k8s.io`.
pub struct Recorder {
    client: Client,
    controller: String,
    instance: String,
    warned: Mutex<Recent>,
}

impl Recorder {
    /// Makes a recorder. `controller` is shown as the events' source.
    pub fn new(client: Client, controller: impl Into<String>) -> Self {
        let controller = controller.into();
        let instance =
            std::env::var("HOSTNAME").ok().filter(|name| (1..=128).contains(&name.len()));
        Self {
            client,
            instance: instance.unwrap_or_else(|| controller.clone()),
            controller,
            warned: Mutex::default(),
        }
    }

    /// Logs the event and writes it. A failure is only logged: no work should depend on an event.
    pub async fn publish<K: Kind<DynamicType = ()>>(&self, object: &Object<K>, event: &Event) {
        let Event { reason, note, .. } = event;
        match event.severity {
            Severity::Normal => tracing::info!(reason, "{note}"),
            Severity::Warning
                if self.warned.lock().admit((object.uid(), event), Instant::now()) =>
            {
                tracing::warn!(reason, "{note}");
            }
            Severity::Warning => return,
        }
        match self.write(object, event).await {
            Err(error) if !error.is_namespace_terminating() => {
                tracing::warn!(%error, "cannot write an event")
            }
            _ => {}
        }
    }

    async fn write<K: Kind<DynamicType = ()>>(
        &self,
        object: &Object<K>,
        event: &Event,
    ) -> Result<(), ApiError> {
        let (name, now) = (object.name(), Timestamp::now());
        let stem = name[..name.floor_char_boundary(200)].trim_end_matches(['-', '.']);
        let body = json!({
            "metadata": {"name": format!("{stem}.{:x}", now.as_nanosecond())},
            "eventTime": format!("{now:.6}"),
            "type": event.severity,
            "action": event.action,
            "reason": event.reason,
            "note": event.note[..event.note.floor_char_boundary(LONGEST_NOTE)],
            "reportingController": self.controller,
            "reportingInstance": self.instance,
            "regarding": {
                "apiVersion": K::api_version(&()),
                "kind": K::kind(&()),
                "namespace": object.namespace(),
                "name": name,
                "uid": object.uid().as_str(),
            },
        });
        let path = format!(
            "/apis/events.k8s.io/v1/namespaces/{}/events",
            object.namespace().unwrap_or("default")
        );
        let request =
            Request::new(path).create(&PostParams::default(), serde_json::to_vec(&body)?)?;
        api::call(&self.client, request).await.map(drop)
    }
}

/// Hashes of the warnings that were published recently.
#[derive(Default)]
struct Recent {
    hasher: RandomState,
    said: HashSet<u64>,
    order: VecDeque<(Instant, u64)>,
}

impl Recent {
    fn admit(&mut self, what: impl std::hash::Hash, now: Instant) -> bool {
        while let Some((_, expired)) =
            self.order.pop_front_if(|(at, _)| now - *at >= WARNING_REPEAT)
        {
            self.said.remove(&expired);
        }
        let hash = self.hasher.hash_one(what);
        let fresh = self.said.insert(hash);
        if fresh {
            self.order.push_back((now, hash));
        }
        fresh
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_warning_is_repeated_only_after_a_while() {
        let (mut recent, now) = (Recent::default(), Instant::now());
        assert!(recent.admit("quota", now));
        assert!(recent.admit("policy", now));
        assert!(!recent.admit("quota", now + WARNING_REPEAT / 2));
        assert!(recent.admit("quota", now + WARNING_REPEAT));
        assert_eq!(recent.said.len(), 1);
    }
}
