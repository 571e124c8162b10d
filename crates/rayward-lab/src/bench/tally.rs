//! Notes the moment at which each object first passes a test.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use kube::core::{ApiResource, DynamicObject, GroupVersionKind};
use kube_lifecycle::{Cache, Scope, Watch};
use parking_lot::Mutex;
use serde_json::Value;

use crate::contender::Running;
use crate::site::{Site, until};

pub(super) struct Tally {
    /// By name.
    passed: Arc<Mutex<HashMap<String, Instant>>>,
    _watch: Cache<DynamicObject>,
}

impl Tally {
    /// Of a Ray kind, by its status.
    pub(super) async fn of_ray(site: &Site, kind: &str, test: fn(&Value) -> bool) -> Self {
        Self::start(site, &GroupVersionKind::gvk("ray.io", "v1", kind), &Scope::All, test).await
    }

    pub(super) async fn of_ready_clusters(site: &Site) -> Self {
        Self::of_ray(site, "RayCluster", |status| status["state"] == "ready").await
    }

    /// Of the pods that come to exist in a namespace.
    pub(super) async fn of_pods(site: &Site, namespace: &str) -> Self {
        let scope = Scope::Namespaces([namespace.to_owned()].into());
        Self::start(site, &GroupVersionKind::gvk("", "v1", "Pod"), &scope, |_| true).await
    }

    async fn start(
        site: &Site,
        kind: &GroupVersionKind,
        scope: &Scope,
        test: fn(&Value) -> bool,
    ) -> Self {
        let watch = Watch::<DynamicObject>::of(ApiResource::from_gvk(kind))
            .start(site.client.clone(), scope);
        let passed = Arc::<Mutex<HashMap<_, _>>>::default();
        let noted = passed.clone();
        watch.on_change(move |object, _| {
            if object.body().is_ok_and(|it| test(&it.data["status"])) {
                noted.lock().entry(object.name().to_owned()).or_insert_with(Instant::now);
            }
        });
        watch.started().await;
        Self { passed, _watch: watch }
    }

    /// Waits until this many have passed, and says when the last one did.
    pub(super) async fn reaches(&self, count: u32, operator: &mut Running) -> Result<Instant> {
        let wanted = usize::try_from(count)?;
        until(&format!("{count} objects"), async || {
            operator.check().map(|()| self.passed.lock().len() >= wanted)
        })
        .await?;
        self.passed.lock().values().max().copied().context("there was nothing to wait for")
    }

    pub(super) fn time_of(&self, name: &str) -> Option<Instant> {
        self.passed.lock().get(name).copied()
    }
}
