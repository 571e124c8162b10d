//! A debt never closes on a guess, and one that was lost is found again.

use serde_json::{Value, json};

use super::options;
use super::site::CleanupFixture;

impl CleanupFixture {
    /// Runs `demo` on a Service `alias` that these objects define, and deletes both at once.
    async fn erases_behind_alias(&mut self, items: &[Value]) {
        self.apply(&json!({"apiVersion": "v1", "kind": "List", "items": items})).await.unwrap();
        self.run("demo", options(json!({"redisAddress": "alias:6379"}))).await;
        self.await_markers(1).await;
        self.kill_operator().await;
        self.kubectl(&["delete", "raycluster/demo", "service/alias"]).await.unwrap();
        self.start_operator(&["--redis-cleanup=direct"]).await;
        self.assert_cleaned().await;
    }
}

fn alias(spec: Value) -> Value {
    let mut service = json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "alias"}});
    service["spec"] = spec;
    service
}

#[tokio::test]
async fn a_redis_that_outlives_the_service_that_led_to_it_is_cleaned() {
    let mut site = CleanupFixture::new(&[]).await;
    let name = format!("redis.{}.svc.cluster.local", site.namespace);
    site.erases_behind_alias(&[alias(json!({"type": "ExternalName", "externalName": name}))]).await;

    let address = site.kubectl(&["get", "pod/redis", "-o=jsonpath={.status.podIP}"]).await.unwrap();
    let slice = json!({
        "apiVersion": "discovery.k8s.io/v1", "kind": "EndpointSlice", "addressType": "IPv4",
        "metadata": {"name": "alias", "labels": {"kubernetes.io/service-name": "alias"}},
        "endpoints": [{"addresses": [address]}], "ports": [{"name": "", "port": 6379}],
    });
    site.erases_behind_alias(&[slice, alias(json!({"ports": [{"port": 6379}]}))]).await;
}

#[tokio::test]
async fn a_new_default_service_account_is_no_new_namespace() {
    let mut site = CleanupFixture::new(&[]).await;
    site.run("demo", json!({})).await;
    site.kill_operator().await;
    site.kubectl(&["delete", "raycluster/demo", "serviceaccount/default"]).await.unwrap();
    site.start_operator(&[]).await;
    site.assert_cleaned().await;
}

#[tokio::test]
async fn the_markers_of_a_ledger_that_was_lost_become_debts_that_a_person_can_pay() {
    let mut site = CleanupFixture::new(&[]).await;
    let lost = site.run("lost", json!({})).await;
    site.run("demo", json!({})).await;
    site.await_markers(2).await;
    site.kill_operator().await;
    site.delete("lost").await;
    site.kubectl(&["delete", "secrets", "--field-selector=metadata.name!=redis"]).await.unwrap();
    site.start_operator(&[]).await;
    assert!(site.await_debts(&["demo pending", "lost held"]).await.contains("marker"));
    assert!(site.has_keys(&lost).await);
    assert_eq!(site.debts_tool(&["pay", &format!("{}/lost", site.namespace), "--yes"]).await.0, 0);
    site.delete("demo").await;
    site.assert_cleaned().await;
}

#[tokio::test]
async fn the_condition_says_when_redis_would_refuse_the_cleanup() {
    let site = CleanupFixture::new(&[]).await;
    site.set_secret("wrong").await;
    site.add("demo", json!({})).await;
    site.await_cleanup_reason("demo", "CannotErase").await;
    site.set_secret(super::site::PASSWORD).await;
    site.await_cleanup_reason("demo", "Recorded").await;
}
