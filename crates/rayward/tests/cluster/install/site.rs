//! A namespace on the process node, with a Redis and the release `rayward`.

use std::ops::Deref;

use k8s_openapi::api::core::v1::{Pod, Secret};
use kube::Api;
use kube::ResourceExt;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, ListParams};
use rayward_sandbox::{Sandbox, Tool};
use serde_json::{Value, json};

use super::{CHART, helm, run};
use crate::rig::{Rig, eventually};
use crate::teardown::redis::Redis;

pub(crate) const OPERATOR_PODS: &str = "app.kubernetes.io/name=rayward";
const KINDS: [&str; 4] = ["RayCronJob", "RayService", "RayJob", "RayCluster"];

pub(crate) struct InstallFixture<'a> {
    pub(crate) rig: Rig<'a>,
    pub(crate) redis: Redis,
}

impl<'a> Deref for InstallFixture<'a> {
    type Target = Rig<'a>;

    fn deref(&self) -> &Rig<'a> {
        &self.rig
    }
}

impl<'a> InstallFixture<'a> {
    pub(crate) async fn on(sandbox: &'a Sandbox) -> Self {
        let (rig, redis) = tokio::join!(Rig::on(sandbox), Redis::start(sandbox));
        Self { rig, redis }
    }

    /// Gives all that Helm printed.
    pub(crate) async fn helm(&self, version: Tool, args: &[&str]) -> String {
        let mut helm = helm(version).await;
        helm.env("KUBECONFIG", self.sandbox.kubeconfig()).args(["--namespace", &self.namespace]);
        let (out, err) = run(helm.args(args)).await.unwrap_or_else(|why| panic!("{args:?}: {why}"));
        out + &err
    }

    /// Installs or upgrades, waits for the operator, and gives the notes.
    pub(crate) async fn install(&self, version: Tool, values: &str) -> String {
        // Whoever installs into one namespace leaves the CRDs to the cluster's administrator.
        let crds = format!("--skip-crds={}", values.contains("singleNamespaceInstall=true"));
        let args = ["upgrade", "--install", "rayward", CHART, &crds, "--set", values];
        let notes = self.helm(version, &args).await;
        self.rolled_out().await;
        notes
    }

    pub(crate) async fn rolled_out(&self) {
        self.kubectl(&["rollout", "status", "deployment/rayward"]).await.unwrap();
    }

    /// Gives what the hook said.
    pub(crate) async fn uninstall(&self, version: Tool) -> String {
        let said = self.helm(version, &["uninstall", "rayward"]).await;
        let own = ["get", "deployments,jobs,serviceaccounts,roles", "--output=name", "--selector"];
        let left =
            self.kubectl(&[&own[..], &["app.kubernetes.io/instance=rayward"]].concat()).await;
        assert_eq!(left.unwrap(), "", "{said}");
        said
    }

    pub(crate) fn ray(&self, kind: &str) -> Api<DynamicObject> {
        let resource = ApiResource::from_gvk(&GroupVersionKind::gvk("ray.io", "v1", kind));
        Api::namespaced_with(self.client.clone(), &self.namespace, &resource)
    }

    pub(crate) async fn add(&self, objects: &[Value]) {
        self.apply(&json!({"apiVersion": "v1", "kind": "List", "items": objects})).await.unwrap();
    }

    /// Waits until the object has this text at a JSON pointer, and gives it.
    pub(crate) async fn shows(&self, kind: &str, name: &str, pointer: &str, text: &str) -> Value {
        let probe = async || {
            let object = json!(self.ray(kind).get_opt(name).await.unwrap()?);
            (object.pointer(pointer)? == text).then_some(object)
        };
        eventually(&format!("{pointer} of {name} in {} to be {text}", self.namespace), probe).await
    }

    /// Waits for a cluster to run, and gives the key that its head wrote.
    pub(crate) async fn running(&self, cluster: &str) -> String {
        let cluster = self.shows("RayCluster", cluster, "/status/phase", "Running").await;
        let key = format!("RAY{}@KV", cluster["metadata"]["uid"].as_str().unwrap());
        assert!(self.redis.has(&key));
        key
    }

    /// The names of the Ray objects, parents first.
    pub(crate) async fn ray_objects(&self) -> Vec<String> {
        let mut names = Vec::new();
        for kind in KINDS {
            let found = self.ray(kind).list_metadata(&ListParams::default()).await.unwrap();
            names.extend(found.iter().map(ResourceExt::name_any));
        }
        names
    }

    /// What would differ had any pod of a cluster been replaced, restarted or deleted.
    pub(crate) async fn ray_pods(&self, cluster: &str) -> Vec<Value> {
        let params = ListParams::default().labels(&format!("ray.io/cluster={cluster}"));
        let pods = self.api::<Pod>().list(&params).await.unwrap();
        let describe = |pod: Pod| {
            let restarts = pod.status?.container_statuses?[0].restart_count;
            Some(json!([pod.metadata.uid, pod.metadata.deletion_timestamp, restarts]))
        };
        pods.into_iter().filter_map(describe).collect()
    }

    pub(crate) async fn installation_id(&self) -> String {
        self.api::<Secret>().get("rayward-installation").await.unwrap().uid().unwrap()
    }

    /// Shows that some operator is at work, since it answers an edit.
    pub(crate) async fn poke(&self, cluster: &str, mark: &str) {
        let patch = json!({"spec": {"headServiceAnnotations": {"example.com/poked": mark}}});
        let args = ["patch", "raycluster", cluster, "--type=merge", "-p", &patch.to_string()];
        self.kubectl(&args).await.unwrap();
        let probe = async || {
            let it = self.ray("RayCluster").get(cluster).await.unwrap();
            (it.data["status"]["observedGeneration"] == it.metadata.generation?).then_some(())
        };
        eventually("the operator to answer", probe).await;
    }

    pub(crate) async fn is_cleaned(&self, key: &str) {
        eventually("the key to be erased", async || (!self.redis.has(key)).then_some(())).await;
    }
}
