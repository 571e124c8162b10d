//! The operator's Redis cleanup, with a real API server, Redis and cluster DNS.

mod guards;
mod isolation;
mod leaks;
mod pinned;
mod secured;
pub(crate) mod site;

use serde_json::{Value, json};

use self::site::{CleanupFixture, PASSWORD, sleeper};
use crate::rig::{Rig, eventually, groups, merged, template};

const KUBERAYS_FINALIZER: &str = "ray.io/gcs-ft-redis-cleanup-finalizer";

fn options(options: Value) -> Value {
    json!({"spec": Value::from_iter([("gcsFaultToleranceOptions", options)])})
}

fn asking(request: &str) -> Value {
    json!({"metadata": {"annotations": {"rayward.dev/redis-cleanup": request}}})
}

fn pinned() -> Value {
    options(json!({"externalStorageNamespace": "prod"}))
}

/// A pinned storage namespace that is to be erased.
fn erasable() -> Value {
    merged(pinned(), asking("erase"))
}

#[tokio::test]
async fn keys_go_after_a_deletion_that_neither_operator_nor_secret_nor_valid_spec_was_there_for() {
    let mut site = CleanupFixture::new(&[]).await;
    let (gone, bystander) = (site.run("demo", json!({})).await, site.run("other", json!({})).await);
    site.await_markers(2).await;
    assert_eq!(site.condition("RedisCleanup", "True").await.reason, "Recorded");
    site.edit(merged(
        groups([json!({"minReplicas": 2, "maxReplicas": 1})]),
        json!({"spec": {"gcsFaultToleranceOptions": null}}),
    ))
    .await;
    site.reaches("Invalid").await;

    site.kill_operator().await;
    site.kubectl(&["delete", "secret/redis", "raycluster/demo"]).await.unwrap();
    site.start_operator(&[]).await;
    site.await_debts(&["other pending"]).await;
    assert!(!site.has_keys(&gone).await && site.has_keys(&bystander).await);
    site.delete("other").await;
    site.assert_cleaned().await;
}

#[tokio::test]
async fn an_orphaned_head_keeps_its_keys_until_it_goes() {
    let site = CleanupFixture::new(&["--finalizers=persistent"]).await;
    let storage = site.run("demo", json!({})).await;
    site.kubectl(&["delete", "raycluster", "demo", "--cascade=orphan"]).await.unwrap();
    site.declines_to_pay("demo").await;
    site.await_debts(&["demo pending"]).await;
    assert!(site.has_keys(&storage).await);
    site.kubectl(&["delete", "pod", &site.head().await]).await.unwrap();
    site.assert_cleaned().await;
}

#[tokio::test]
async fn a_cluster_made_again_at_once_starts_clean() {
    let site = CleanupFixture::new(&[]).await;
    let slow_to_stop =
        template(merged(sleeper(), json!({"command": ["bash", "-c", "trap '' TERM; sleep 3600"]})));
    let slow_to_stop =
        merged(slow_to_stop, json!({"spec": {"terminationGracePeriodSeconds": 600}}));
    site.run(
        "demo",
        merged(erasable(), json!({"spec": {"headGroupSpec": {"template": slow_to_stop}}})),
    )
    .await;
    let head = site.head().await;
    site.delete("demo").await;
    site.add("again", erasable()).await;
    site.await_cleanup_reason("again", "WaitingForEarlierCleanup").await;
    assert!(site.has_keys("prod").await && site.pods("ray.io/cluster=again").await.is_empty());
    site.kubectl(&["delete", "pod", &head, "--force"]).await.unwrap();
    site.await_condition("again", "Ready").await;
    assert!(!site.has_keys("prod").await);
}

#[tokio::test]
async fn another_installations_marker_holds_the_debt_whoever_pays() {
    let mut site = CleanupFixture::new(&[]).await;
    site.redis(&["HSET", "RAYWARD:markers", r#"["theirs","uid","prod"]"#, "{}"]).await;
    for (name, mode, expected) in [
        ("a", "--redis-cleanup=direct", &["a held"][..]),
        ("b", "--redis-cleanup=job", &["b held"]),
    ] {
        site.start_operator(&[mode]).await;
        site.run(name, erasable()).await;
        site.delete(name).await;
        assert!(site.await_debts(expected).await.contains("another installation"));
        assert!(site.has_keys("prod").await);
    }
}

#[tokio::test]
async fn a_first_head_waits_while_another_installation_erases_its_keys() {
    let site = CleanupFixture::new(&[]).await;
    let theirs = r#"["theirs","uid","prod"]"#;
    let erasing = r#"{"version":1,"namespace":"a","name":"b","keep":false,"erasing":true}"#;
    site.redis(&["HSET", "RAYWARD:markers", theirs, erasing]).await;
    site.add("demo", erasable()).await;
    site.await_cleanup_reason("demo", "StorageMarkedAsErasing").await;
    assert!(site.pods("ray.io/cluster").await.is_empty());
    assert_eq!(site.redis(&["HKEYS", "RAYWARD:markers"]).await, theirs);
    site.redis(&["HDEL", "RAYWARD:markers", theirs]).await;
    site.await_condition("demo", "Ready").await;
}

#[tokio::test]
async fn the_annotation_and_the_switch_keep_data_that_is_already_owed() {
    let mut site = CleanupFixture::new(&[]).await;
    let (annotated, switched_off) =
        (site.run("demo", json!({})).await, site.run("other", json!({})).await);
    site.edit(json!({"metadata": {"annotations": {"rayward.dev/redis-cleanup": "keep"}}})).await;
    site.delete("demo").await;
    site.await_debts(&["other pending"]).await;
    site.start_operator(&["--redis-cleanup=off"]).await;
    site.delete("other").await;
    site.await_debts(&["other held"]).await;
    assert!(site.has_keys(&annotated).await && site.has_keys(&switched_off).await);
}

#[tokio::test]
async fn a_wish_to_keep_data_that_was_seen_only_at_the_deletion_outlives_the_operator() {
    let mut site = CleanupFixture::new(&[]).await;
    let storage = site.run("demo", json!({})).await;
    // The controller now ignores the cluster, so only its deletion shows the annotation.
    let annotations = json!({"rayward.dev/redis-cleanup": "keep"});
    site.edit(json!({"metadata": {"annotations": annotations}, "spec": {"managedBy": "kueue.x-k8s.io/multikueue"}})).await;
    site.kubectl(&["delete", "raycluster", "demo", "--cascade=orphan"]).await.unwrap();
    eventually("the wish to be stored", async || {
        site.records().await.contains(r#""keep":true"#).then_some(())
    })
    .await;
    site.start_operator(&[]).await;
    site.kubectl(&["delete", "pod", &site.head().await]).await.unwrap();
    site.await_debts(&[]).await;
    assert!(site.has_keys(&storage).await);
}

#[tokio::test]
async fn a_bad_password_is_named_and_loses_nothing_and_a_rotated_one_is_picked_up() {
    let site = CleanupFixture::new(&[]).await;
    site.set_secret("wrong").await;
    let storage = site.run("demo", json!({})).await;
    assert!(site.events("HandlerFailed").await.iter().any(|note| note.contains("password")));
    site.delete("demo").await;
    assert!(site.await_debts(&["demo failing"]).await.contains("password"));
    assert!(site.has_keys(&storage).await);
    site.set_secret(PASSWORD).await;
    site.assert_cleaned().await;
}

#[tokio::test]
async fn a_debt_that_cannot_be_paid_ends_as_a_note_without_credentials() {
    let site = CleanupFixture::new(&["--redis-cleanup=direct", "--cleanup-retention=2s"]).await;
    site.run("demo", options(json!({"redisAddress": "misspelt:6379"}))).await;
    site.delete("demo").await;
    site.await_debts(&["demo abandoned"]).await;
    let record = site.records().await;
    assert!(record.contains("misspelt:6379") && !record.contains("hunter2"), "{record}");
}

#[tokio::test]
async fn a_job_pays_where_the_operator_may_not_and_leaves_nothing() {
    let (mut site, theirs) =
        (CleanupFixture::new(&["--redis-cleanup=direct"]).await, CleanupFixture::new(&[]).await);
    theirs.redis(&["ACL", "SETUSER", "default", "nopass"]).await;
    theirs.redis(&["HSET", "RAYprod@KV", "a", "b"]).await;
    site.add(
        "demo",
        merged(
            erasable(),
            options(json!({"redisAddress": format!("redis.{}:6379", theirs.namespace)})),
        ),
    )
    .await;
    site.await_condition("demo", "Ready").await;
    site.delete("demo").await;
    eventually("the refusal", async || {
        site.await_debts(&["demo failing"]).await.contains("--redis-allow=redis.").then_some(())
    })
    .await;
    assert!(theirs.has_keys("prod").await);

    site.start_operator(&[]).await;
    site.await_debts(&[]).await;
    assert!(!theirs.has_keys("prod").await && site.count_writes("create jobs") == 1);
    let leftovers =
        async || site.kubectl(&["get", "jobs,pods,secrets", "-o", "name"]).await.unwrap();
    eventually("the Job to go", async || {
        (!leftovers().await.contains("redis-cleanup")).then_some(())
    })
    .await;
}

#[tokio::test]
async fn with_finalizers_delete_returns_after_the_cleanup_or_at_the_clusters_deadline() {
    let site = CleanupFixture::new(&["--finalizers=persistent", "--redis-cleanup=direct"]).await;
    let storage = site.run("demo", json!({})).await;
    let deadline = json!({"metadata": {"annotations": {"ray.io/gcs-ft-deletion-timeout": "3"}}});
    site.run("down", merged(options(json!({"redisAddress": "redis:1"})), deadline)).await;
    let held = "--for=jsonpath={.metadata.finalizers[0]}=rayward.dev/cleanup";
    site.kubectl(&["wait", held, "rayclusters", "--all", "--timeout=2m"]).await.unwrap();
    site.delete("demo").await;
    assert!(!site.has_keys(&storage).await);
    site.delete("down").await;
    assert!(site.events("CleanupSkipped").await[0].contains("redis-cleanup"));
    site.await_debts(&["down failing"]).await;
}

#[tokio::test]
async fn kuberays_finalizer_is_traded_for_a_debt_even_on_a_cluster_that_is_stuck() {
    let mut site = CleanupFixture::new(&[]).await;
    site.kill_operator().await;
    let inherited = json!({"metadata": {"finalizers": [KUBERAYS_FINALIZER]}});
    let stuck = site
        .add(
            "stuck",
            merged(inherited.clone(), groups([json!({"minReplicas": 2, "maxReplicas": 1})])),
        )
        .await;
    site.redis(&["HSET", &format!("RAY{stuck}@KV"), "a", "b"]).await;
    site.kubectl(&["delete", "raycluster", "stuck", "--wait=false"]).await.unwrap();
    site.add("demo", inherited).await;
    site.start_operator(&[]).await;
    site.await_condition("demo", "Ready").await;
    site.await_debts(&["demo pending"]).await;
    let left = site
        .kubectl(&[
            "get",
            "rayclusters",
            "-o",
            "jsonpath={.items[*].metadata['name','finalizers']}",
        ])
        .await
        .unwrap();
    assert!(left == "demo" && !site.has_keys(&stuck).await, "{left}");
}

#[tokio::test]
async fn kuberays_other_finalizers_come_off_and_a_cluster_starts_without_a_ledger() {
    let mut rig = Rig::idle().await;
    let spec = crate::rig::cluster(json!({}))["spec"].take();
    for (kind, field, finalizer) in [
        ("RayJob", "rayClusterSpec", "ray.io/rayjob-finalizer"),
        ("RayService", "rayClusterConfig", "ray.io/rayservice-finalizer"),
    ] {
        let metadata = json!({"name": "old", "finalizers": [finalizer, "example.com/theirs"]});
        rig.apply(&json!({"apiVersion": "ray.io/v1", "kind": kind, "metadata": metadata, "spec": {field: spec}})).await.unwrap();
    }
    // A quota of no Secrets keeps the ledger from being written.
    rig.kubectl(&["create", "quota", "none", "--hard=secrets=0"]).await.unwrap();
    // A quota is not enforced until its controller has counted.
    rig.kubectl(&["wait", "--for=jsonpath={.status.used.secrets}=0", "quota/none", "--timeout=2m"])
        .await
        .unwrap();
    rig.start_operator_with(|operator| {
        operator.arg("--redis-cleanup=job");
    });
    rig.create(options(json!({"redisAddress": "redis:6379"}))).await;
    rig.reaches("Running").await;
    assert_eq!(rig.condition("RedisCleanup", "False").await.reason, "NotRecorded");
    rig.kubectl(&["delete", "quota", "none"]).await.unwrap();
    rig.condition("RedisCleanup", "True").await;
    let finalizers = rig
        .kubectl(&[
            "get",
            "rayjobs,rayservices",
            "-o",
            "jsonpath={.items[*].metadata.finalizers[*]}",
        ])
        .await
        .unwrap();
    assert_eq!(finalizers, "example.com/theirs example.com/theirs");
}
