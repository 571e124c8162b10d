//! A storage namespace that a user named is erased only when asked, and never against a `keep`.

use serde_json::json;

use super::site::CleanupFixture;
use super::{asking, erasable, options, pinned};
use crate::rig::{eventually, merged};

#[tokio::test]
async fn it_is_retained_and_listed_until_it_is_used_again_or_a_person_says_otherwise() {
    let site = CleanupFixture::new(&[]).await;
    let named = |name| options(json!({"externalStorageNamespace": name}));
    for name in ["demo", "second", "third"] {
        site.run(name, named(name)).await;
    }
    site.await_cleanup_reason("demo", "Retained").await;
    site.kubectl(&["delete", "rayclusters", "--all"]).await.unwrap();
    let notes = site.await_debts(&["demo retained", "second retained", "third retained"]).await;
    assert!(notes.contains("pinned"));
    assert_eq!(site.debts_tool(&[]).await.0, 0, "a retained debt is no problem");

    let cluster = |name| format!("{}/{name}", site.namespace);
    assert_eq!(site.debts_tool(&["pay", &cluster("demo")]).await.0, 2, "it asks first");
    assert!(site.has_keys("demo").await);
    assert_eq!(site.debts_tool(&["pay", &cluster("demo"), "--yes"]).await.0, 0);
    let (code, printed) =
        site.debts_tool(&["forgive", &cluster("second"), "--yes", "-ojson"]).await;
    assert!(code == 0 && printed.contains(r#""debts": []"#), "{printed}");
    site.add("demo", named("third")).await;
    site.await_debts(&["demo pending"]).await;
    assert!(site.events("StartingFromRetainedData").await[0].contains("To start clean"));
    let left =
        [site.has_keys("demo").await, site.has_keys("second").await, site.has_keys("third").await];
    assert_eq!(left, [false, true, true]);
}

#[tokio::test]
async fn the_flag_erases_it_even_after_a_deletion_that_no_operator_saw() {
    let mut site = CleanupFixture::new(&[]).await;
    site.run("demo", pinned()).await;
    site.await_debts(&["demo pending"]).await;
    site.kill_operator().await;
    site.delete("demo").await;
    site.start_operator(&["--pinned-storage=erase"]).await;
    site.assert_cleaned().await;
}

#[tokio::test]
async fn a_cluster_that_never_had_a_head_erases_nothing() {
    let site = CleanupFixture::new(&["--pinned-storage=erase"]).await;
    site.run("demo", pinned()).await;
    site.add("later", merged(pinned(), json!({"spec": {"suspend": true}}))).await;
    site.await_debts(&["demo pending", "later pending"]).await;
    site.delete("demo").await;
    site.await_debts(&["later pending"]).await;
    site.delete("later").await;
    site.await_debts(&["later retained"]).await;
    assert!(site.has_keys("prod").await);
}

#[tokio::test]
async fn of_clusters_that_share_it_under_two_addresses_the_last_erases_it() {
    let site = CleanupFixture::new(&[]).await;
    site.run("demo", erasable()).await;
    let address = site
        .kubectl(&["get", "service", "redis", "-o", "jsonpath={.spec.clusterIP}:6379"])
        .await
        .unwrap();
    site.run("later", merged(erasable(), options(json!({"redisAddress": address})))).await;
    site.delete("demo").await;
    site.await_debts(&["later pending"]).await;
    assert!(site.has_keys("prod").await);
    site.delete("later").await;
    site.assert_cleaned().await;
}

#[tokio::test]
async fn the_keep_of_a_cluster_that_is_gone_outranks_an_erase() {
    let site = CleanupFixture::new(&[]).await;
    site.run("archive", merged(pinned(), asking("keep"))).await;
    site.run("demo", erasable()).await;
    site.delete("archive").await;
    site.await_debts(&["archive retained", "demo pending"]).await;
    site.delete("demo").await;
    site.await_debts(&["archive retained", "demo retained"]).await;
    assert!(site.has_keys("prod").await);
}

#[tokio::test]
async fn a_keep_that_was_added_and_deleted_while_no_operator_ran_is_honoured() {
    let mut site = CleanupFixture::new(&[]).await;
    let (kept, other) = (site.run("demo", json!({})).await, site.run("other", json!({})).await);
    site.kill_operator().await;
    site.edit(asking("keep")).await;
    site.kubectl(&["delete", "rayclusters", "--all"]).await.unwrap();
    site.start_operator(&[]).await;
    site.await_debts(&[]).await;
    assert!(site.has_keys(&kept).await && !site.has_keys(&other).await);
}

#[tokio::test]
async fn a_keep_on_a_running_job_reaches_its_cluster_even_if_the_job_is_deleted_at_once() {
    let mut site = CleanupFixture::new(&[]).await;
    let spec = CleanupFixture::cluster("job")["spec"].take();
    let spec = json!({"submissionMode": "InteractiveMode", "rayClusterSpec": spec});
    let metadata = json!({"name": "job", "annotations": CleanupFixture::cluster("job")["metadata"]["annotations"]});
    site.apply(
        &json!({"apiVersion": "ray.io/v1", "kind": "RayJob", "metadata": metadata, "spec": spec}),
    )
    .await
    .unwrap();
    let uid = eventually("a debt", async || {
        let uid = site
            .kubectl(&["get", "rayclusters", "-o=jsonpath={.items[0].metadata.uid}"])
            .await
            .ok()?;
        site.records().await.contains(&uid).then_some(uid)
    })
    .await;
    site.redis(&["HSET", &format!("RAY{uid}@KV"), "a", "b"]).await;
    site.kill_operator().await;
    site.kubectl(&["annotate", "rayjob/job", "rayward.dev/redis-cleanup=keep"]).await.unwrap();
    site.kubectl(&["delete", "rayjob/job"]).await.unwrap();
    site.start_operator(&[]).await;
    site.await_debts(&[]).await;
    assert!(site.has_keys(&uid).await);
}

#[tokio::test]
async fn a_suspended_cluster_of_another_installation_saves_it_in_a_redis_with_no_password() {
    let (ours, theirs) = (CleanupFixture::new(&[]).await, CleanupFixture::new(&[]).await);
    ours.set_rights(&["nopass"]).await;
    ours.run("demo", erasable()).await;
    let suspended = merged(ours.redis_from_outside(), json!({"spec": {"suspend": true}}));
    theirs.add("asleep", merged(pinned(), suspended)).await;
    ours.await_markers(2).await;
    ours.delete("demo").await;
    assert!(ours.await_debts(&["demo held"]).await.contains("another installation"));
    assert!(ours.has_keys("prod").await);
}

#[tokio::test]
async fn a_keep_that_comes_while_redis_is_away_is_honoured_and_reaches_the_marker() {
    let mut site =
        CleanupFixture::new(&["--redis-cleanup=direct", "--finalizers=persistent"]).await;
    let storage = site.run("demo", json!({})).await;
    site.await_markers(1).await;
    site.kubectl(&[
        "wait",
        "--for=jsonpath={.metadata.finalizers}",
        "raycluster/demo",
        "--timeout=2m",
    ])
    .await
    .unwrap();
    site.set_rights(&["off"]).await;
    site.kubectl(&["delete", "raycluster/demo", "--wait=false"]).await.unwrap();
    site.await_debts(&["demo failing"]).await;
    site.edit(asking("keep")).await;
    site.await_debts(&["demo retained"]).await;

    site.set_rights(&["on"]).await;
    site.start_operator(&[]).await;
    site.await_debts(&[]).await;
    assert!(site.has_keys(&storage).await);
    assert!(site.redis(&["HVALS", "RAYWARD:markers"]).await.contains(r#""keep":true"#));
}
