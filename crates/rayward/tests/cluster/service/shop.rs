//! The RayService `shop` on the simulated node, with a fake in Ray's place.

use std::ops::Deref;
use std::sync::Arc;

use k8s_openapi::api::core::v1::Service;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::ResourceExt;
use kube::api::{ListParams, Patch, PatchParams};
use rayward_api::service::RayServiceStatus;
use rayward_api::{RayCluster, RayService, keys};
use serde_json::{Value, json};

use crate::proxy::Proxy;
use crate::rig::{Rig, cluster, eventually, merged, template};

pub(super) struct ServiceFixture {
    rig: Rig<'static>,
    pub(super) proxy: Arc<Proxy>,
}

impl Deref for ServiceFixture {
    type Target = Rig<'static>;

    fn deref(&self) -> &Self::Target {
        &self.rig
    }
}

impl ServiceFixture {
    /// Applies [`service`].
    pub(super) async fn open(patch: Value) -> Self {
        let mut rig = Rig::idle().await;
        let proxy = Proxy::start_operator(&mut rig).await;
        rig.apply(&service(patch)).await.unwrap();
        Self { rig, proxy }
    }

    /// The same, once it serves, with the name of its cluster.
    pub(super) async fn serving(patch: Value) -> (Self, String) {
        let shop = Self::open(patch).await;
        let active = shop.settled().await;
        (shop, active)
    }

    /// Replaces the operator, with SIGKILL.
    pub(super) fn restart_operator(&mut self, flags: &[&str]) {
        self.proxy.restart_operator(&mut self.rig, flags);
    }

    pub(super) async fn kill_operator(&mut self) {
        self.rig.operator().kill().await.unwrap();
    }

    pub(super) async fn change(&self, patch: Value) {
        let api = self.api::<RayService>();
        api.patch("shop", &PatchParams::default(), &Patch::Merge(patch)).await.unwrap();
    }

    /// Waits for a status that is about the current spec and in which the probe finds something.
    pub(super) async fn until<T>(
        &self,
        what: &str,
        probe: impl Fn(RayServiceStatus) -> Option<T>,
    ) -> T {
        eventually(what, async || {
            let service = self.api::<RayService>().get("shop").await.unwrap();
            probe(
                service
                    .status
                    .filter(|it| it.observed_generation == service.metadata.generation)?,
            )
        })
        .await
    }

    /// Waits for a condition whose status, reason and message hold this text.
    pub(super) async fn says(&self, kind: &str, text: &str) -> RayServiceStatus {
        let says_it = |it: &Condition| {
            it.type_ == kind
                && format!("{}/{}: {}", it.status, it.reason, it.message).contains(text)
        };
        self.until(text, |status| status.conditions.iter().any(says_it).then_some(status)).await
    }

    /// Waits until it is ready with no upgrade under way, and names the active cluster.
    pub(super) async fn settled(&self) -> String {
        self.says("UpgradeInProgress", "False/NoPendingCluster").await;
        self.says("Ready", "True/").await.active_service_status.ray_cluster_name.unwrap()
    }

    /// The clusters that are not being deleted.
    pub(super) async fn clusters(&self) -> Vec<String> {
        let all = self.api::<RayCluster>().list_metadata(&ListParams::default()).await.unwrap();
        all.iter()
            .filter(|it| it.metadata.deletion_timestamp.is_none())
            .map(ResourceExt::name_any)
            .collect()
    }

    pub(super) async fn is_left_with(&self, names: &[&str]) {
        eventually("the other clusters to go", async || {
            (self.clusters().await == names).then_some(())
        })
        .await;
    }

    pub(super) async fn selected_by(&self, service: &str) -> String {
        let service = self.api::<Service>().get(service).await.unwrap();
        service.spec.unwrap().selector.unwrap().remove(keys::CLUSTER).unwrap()
    }

    /// The import path of the application that a cluster was last given.
    pub(super) fn runs(&self, cluster: &str) -> Value {
        self.proxy
            .ray
            .cluster(cluster, |it| it.serve.config["applications"][0]["import_path"].clone())
    }
}

/// The service `shop`, after a JSON merge patch.
pub(super) fn service(patch: Value) -> Value {
    let spec = json!({"rayClusterConfig": cluster(json!({}))["spec"], "rayClusterDeletionDelaySeconds": 1});
    let minimal = json!({"apiVersion": "ray.io/v1", "kind": "RayService", "metadata": {"name": "shop"}, "spec": spec});
    merged(merged(minimal, app("v1:app")), patch)
}

pub(super) fn app(import_path: &str) -> Value {
    json!({"spec": {"serveConfigV2": format!("applications:\n- name: till\n  import_path: {import_path}\n")}})
}

pub(super) fn image(tag: &str) -> Value {
    let head = template(json!({"image": format!("rayproject/ray:{tag}")}));
    json!({"spec": {"rayClusterConfig": {"headGroupSpec": {"template": head}}}})
}
