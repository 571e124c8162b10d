//! One pod's dealings with the API server: scheduling, status and the last step of deletion.

use std::{net::Ipv4Addr, time::Duration};

use jiff::Timestamp;
use k8s_openapi::api::core::v1::{Pod, PodStatus};
use kube::{
    Api, Client, ResourceExt,
    api::{DeleteParams, Patch, PatchParams, PostParams, Preconditions},
};
use serde_json::{Value, json};
use tokio::sync::watch;

use super::{
    NODE_NAME,
    status::{self, Containers},
};

pub(super) struct PodHandle {
    pub(super) address: Ipv4Addr,
    api: Api<Pod>,
    name: String,
    uid: String,
    changes: watch::Receiver<Pod>,
    /// The Node that new pods go to.
    schedulable: watch::Receiver<Option<&'static str>>,
    reported: PodStatus,
}

/// The pod's object has been removed.
pub(super) struct Gone;

impl PodHandle {
    pub(super) fn new(
        client: Client,
        changes: watch::Receiver<Pod>,
        address: Ipv4Addr,
        schedulable: watch::Receiver<Option<&'static str>>,
    ) -> Self {
        let pod = changes.borrow().clone();
        Self {
            address,
            api: Api::namespaced(client, &pod.namespace().unwrap_or_default()),
            name: pod.name_any(),
            uid: super::uid(&pod),
            changes,
            schedulable,
            reported: PodStatus::default(),
        }
    }

    pub(super) fn latest(&self) -> Pod {
        self.changes.borrow().clone()
    }

    pub(super) async fn changed(&mut self) -> Result<(), Gone> {
        self.changes.changed().await.map_err(|_| Gone)
    }

    /// Plays the scheduler until the pod is on this node. `obstacle` gives the reason why it does not fit, if any.
    pub(super) async fn schedule(
        &mut self,
        obstacle: impl Fn(&Pod) -> Option<String>,
    ) -> Result<(), Gone> {
        let mut explained = None;
        loop {
            let pod = self.latest();
            let spec = status::spec(&pod);
            let is_gated = spec.scheduling_gates.as_ref().is_some_and(|gates| !gates.is_empty());
            let node = self.schedulable.borrow_and_update().ok_or("every node is cordoned");
            match spec.node_name.as_deref() {
                Some(name) if name.starts_with(NODE_NAME) => return Ok(()),
                None if !is_gated => {
                    match obstacle(&pod).map_or(node.map_err(str::to_owned), Err) {
                        Ok(node) => self.bind(node).await,
                        Err(reason) if explained.as_ref() != Some(&reason) => {
                            self.patch_status(json!({"conditions": [status::unschedulable(&reason, Timestamp::now())]})).await;
                            explained = Some(reason);
                        }
                        Err(_) => {}
                    }
                }
                _ => {}
            }
            tokio::select! {
                change = self.changes.changed() => change.map_err(|_| Gone)?,
                Ok(()) = self.schedulable.changed() => {}
            }
        }
    }

    async fn bind(&self, node: &str) {
        let binding = json!({
            "apiVersion": "v1",
            "kind": "Binding",
            "metadata": {"name": self.name, "uid": self.uid},
            "target": {"kind": "Node", "name": node},
        });
        let params = PostParams::default();
        self.insist("bind", || {
            self.api.create_subresource::<_, Value>("binding", &self.name, &params, &binding)
        })
        .await;
    }

    /// Writes the status that follows from `containers`, unless it is the one written last.
    pub(super) async fn report(&mut self, containers: &Containers) {
        let status = status::pod_status(
            &self.latest(),
            self.address,
            containers,
            &self.reported,
            Timestamp::now(),
        );
        if status != self.reported {
            self.patch_status(json!(status)).await;
            self.reported = status;
        }
    }

    async fn patch_status(&self, status: Value) {
        // The UID keeps this off a new pod of the same name.
        let patch = Patch::Merge(json!({"metadata": {"uid": self.uid}, "status": status}));
        let params = PatchParams::default();
        self.insist("report on", || self.api.patch_status(&self.name, &params, &patch)).await;
    }

    /// Tells the API server that nothing of the pod is left on the node.
    pub(super) async fn finish_deletion(&self) {
        let params = DeleteParams::default()
            .grace_period(0)
            .preconditions(Preconditions { uid: Some(self.uid.clone()), resource_version: None });
        self.insist("delete", || self.api.delete(&self.name, &params)).await;
    }

    /// Repeats a request until it is answered. A refusal means that the pod has moved on, as the watch will show.
    async fn insist<T, F: Future<Output = kube::Result<T>>>(
        &self,
        verb: &str,
        request: impl Fn() -> F,
    ) {
        loop {
            let Err(error) = request().await else { return };
            match &error {
                kube::Error::Api(refusal) if matches!(refusal.code, 404 | 409) => return,
                kube::Error::Api(refusal) if refusal.code < 500 && refusal.code != 429 => {
                    return tracing::warn!("could not {verb} pod {}: {error}", self.name);
                }
                _ => tracing::warn!("could not {verb} pod {}, will retry: {error}", self.name),
            }
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
    }
}
