//! The operator's guards against a loss, each in a situation where it alone saves the keys.

use k8s_openapi::api::core::v1::Pod;
use rayward_api::{RayCluster, keys};
use serde_json::json;

use super::site::{CleanupFixture, sleeper};
use super::{erasable, options};
use crate::rig::{eventually, merged, template};

const MARKERS: &str = "RAYWARD:markers";

impl CleanupFixture {
    /// Deletes `demo` while its marker says that an earlier try has begun, and Redis refuses to go on.
    async fn interrupt_payment(&self) {
        self.await_markers(1).await;
        let (field, value) =
            (self.redis(&["HKEYS", MARKERS]).await, self.redis(&["HVALS", MARKERS]).await);
        self.redis(&["HSET", MARKERS, &field, &value.replace('}', r#","erasing":true}"#)]).await;
        self.set_rights(&["-unlink"]).await;
        self.delete("demo").await;
    }

    async fn await_interrupted_payment(&self) {
        eventually("a payment that has begun", async || {
            self.records().await.contains(r#""touched":true"#).then_some(())
        })
        .await;
    }

    /// Waits until the debt of `demo` is closed or is listed with these words. True if it is listed.
    async fn debt_comes_to(&self, words: &str) -> bool {
        eventually(words, async || {
            let listed = self.debts_tool(&["-o", "json"]).await.1;
            let has_debt = listed.contains(r#""demo""#);
            (!has_debt || listed.contains(words)).then_some(has_debt)
        })
        .await
    }

    /// Waits until a cluster either has a head or says that it waits for an erasure.
    async fn holds_back_head(&self, name: &str) -> bool {
        eventually("a head or a wait", async || {
            let status = json!(self.api::<RayCluster>().get(name).await.unwrap().status);
            let has_head = !self.pods(&format!("{}={name}", keys::CLUSTER)).await.is_empty();
            (has_head || status.to_string().contains("waiting for")).then_some(!has_head)
        })
        .await
    }

    /// Replaces the operator with one that has rights to Secrets, ServiceAccounts and one kind more.
    async fn start_operator_that_sees(&mut self, resource: &str) {
        let resources = format!("--resource=secrets,configmaps,serviceaccounts,{resource}");
        self.kubectl(&["create", "role", "few", "--verb=*", &resources]).await.unwrap();
        self.kubectl(&["create", "rolebinding", "few", "--role=few", "--user=few"]).await.unwrap();
        eventually("the rights", async || {
            self.kubectl(&["auth", "can-i", "list", "secrets", "--as=few"]).await.ok()
        })
        .await;
        let path = self.kubeconfig_as("few").await;
        self.start_operator(&["--kubeconfig", path.to_str().unwrap()]).await;
    }
}

#[tokio::test]
async fn a_head_that_records_no_debt_waits_for_a_payment_that_is_due_or_has_begun() {
    let mut site = CleanupFixture::new(&["--redis-cleanup=direct"]).await;
    site.run("demo", erasable()).await;
    site.set_rights(&["off"]).await;
    site.interrupt_payment().await;
    site.await_debts(&["demo failing"]).await;
    site.add("unreadable", merged(erasable(), options(json!({"redisAddress": "redis:port"}))))
        .await;
    assert!(site.holds_back_head("unreadable").await, "a head started on keys that are due");

    site.set_rights(&["on"]).await;
    site.await_interrupted_payment().await;
    site.start_operator(&["--redis-cleanup=off"]).await;
    site.add("unrecorded", erasable()).await;
    assert!(site.holds_back_head("unrecorded").await, "a head started on half its tables");

    site.set_rights(&["+unlink"]).await;
    for name in ["unreadable", "unrecorded"] {
        site.await_condition(name, "Ready").await;
        assert!(!site.has_keys("prod").await);
    }
}

#[tokio::test]
async fn a_restart_does_not_make_a_suspended_cluster_look_newer_than_a_deletion() {
    let mut site = CleanupFixture::new(&[]).await;
    site.run("demo", merged(erasable(), json!({"metadata": {"finalizers": ["example.com/slow"]}})))
        .await;
    site.kill_operator().await;
    site.add("asleep", merged(erasable(), json!({"spec": {"suspend": true}}))).await;
    site.kubectl(&["delete", "raycluster", "demo", "--wait=false"]).await.unwrap();
    site.start_operator(&[]).await;
    site.await_condition("asleep", "RayClusterSuspended").await;
    site.edit(json!({"metadata": {"finalizers": null}})).await;
    assert!(!site.debt_comes_to("held").await);
    assert!(site.has_keys("prod").await, "a suspended cluster lost its keys");
    site.await_debts(&["asleep pending"]).await;
}

#[tokio::test]
async fn a_403_is_no_proof_that_a_head_is_gone() {
    let mut site = CleanupFixture::new(&[]).await;
    let storage = site.run("demo", json!({})).await;
    site.kill_operator().await;
    site.kubectl(&["delete", "raycluster", "demo", "--cascade=orphan"]).await.unwrap();
    site.start_operator_that_sees("rayclusters.ray.io").await;
    let is_owed = site.debt_comes_to("cannot tell whether the head is gone").await;
    assert!(site.has_keys(&storage).await && is_owed, "a running head lost its keys");

    site.start_operator(&[]).await;
    site.kubectl(&["delete", "pod", &site.head().await]).await.unwrap();
    site.assert_cleaned().await;
}

#[tokio::test]
async fn a_403_is_no_proof_that_a_cluster_is_gone() {
    let mut site = CleanupFixture::new(&[]).await;
    let storage = site.run("demo", json!({})).await;
    site.edit(json!({"spec": {"suspend": true}})).await;
    site.await_condition("demo", "RayClusterSuspended").await;
    site.start_operator_that_sees("pods").await;
    let is_owed = site.debt_comes_to("still exists").await;
    assert!(site.has_keys(&storage).await && is_owed, "a suspended cluster lost its keys");
}

#[tokio::test]
async fn a_payment_stops_for_a_head_that_something_else_has_started() {
    let site = CleanupFixture::new(&["--redis-cleanup=direct"]).await;
    site.run("demo", erasable()).await;
    let head = site.api::<Pod>().get(&site.head().await).await.unwrap().metadata;
    site.interrupt_payment().await;
    site.await_interrupted_payment().await;

    let labels = merged(json!(head.labels), json!({keys::CLUSTER: "foreign"}));
    let metadata = json!({"name": "foreign", "labels": labels, "annotations": head.annotations});
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata});
    site.apply(&merged(pod, template(sleeper()))).await.unwrap();
    site.kubectl(&["wait", "--for=condition=Ready", "pod/foreign", "--timeout=2m"]).await.unwrap();
    site.set_rights(&["+unlink"]).await;
    let is_owed = site.debt_comes_to("a head has started").await;
    assert!(site.has_keys("prod").await && is_owed, "a running head lost its keys");
    site.await_debts(&["demo held"]).await;
}

#[tokio::test]
async fn markers_that_cannot_be_read_hold_pinned_keys_and_no_others() {
    let site = CleanupFixture::new(&["--redis-cleanup=direct"]).await;
    let own = site.run("other", json!({})).await;
    site.run("demo", erasable()).await;
    site.set_rights(&["resetkeys", "~RAY*@*", "~prod", &format!("~{own}")]).await;
    site.kubectl(&["delete", "rayclusters", "--all"]).await.unwrap();
    let is_owed = site.debt_comes_to("cannot tell who else uses it").await;
    assert!(site.has_keys("prod").await && is_owed, "keys went that may be another's");
    site.await_debts(&["demo held"]).await;
    assert!(!site.has_keys(&own).await);
}

#[tokio::test]
async fn no_head_starts_on_a_payment_that_broke_off_even_if_its_debt_is_forgiven() {
    let site = CleanupFixture::new(&["--redis-cleanup=direct"]).await;
    site.run("demo", erasable()).await;
    site.interrupt_payment().await;
    site.await_interrupted_payment().await;
    assert_eq!(
        site.debts_tool(&["forgive", &format!("{}/demo", site.namespace), "--yes"]).await.0,
        0
    );
    site.add("next", erasable()).await;
    site.await_cleanup_reason("next", "StorageMarkedAsErasing").await;
    assert!(site.pods(keys::CLUSTER).await.is_empty());
}

#[tokio::test]
async fn a_try_that_deleted_nothing_leaves_no_announcement() {
    let site = CleanupFixture::new(&["--redis-cleanup=direct"]).await;
    site.run("demo", erasable()).await;
    site.set_rights(&["-unlink"]).await;
    site.delete("demo").await;
    assert!(site.debt_comes_to("UNLINK").await);
    eventually("the announcement to be taken back", async || {
        (!site.redis(&["HVALS", MARKERS]).await.contains("erasing")).then_some(())
    })
    .await;
    assert!(!site.records().await.contains(r#""touched":true"#));
    site.set_rights(&["+unlink"]).await;
    site.assert_cleaned().await;
}
