//! What happens on one Redis holds up nothing on another.

use serde_json::json;

use super::erasable;
use super::site::CleanupFixture;
use crate::rig::merged;

#[tokio::test]
async fn the_same_name_on_another_redis_neither_waits_for_a_failing_debt_nor_saves_its_keys() {
    let (site, other) =
        (CleanupFixture::new(&["--redis-cleanup=direct"]).await, CleanupFixture::new(&[]).await);
    other.redis(&["HSET", "RAYprod@KV", "a", "b"]).await;
    site.add("far", merged(erasable(), other.redis_from_outside())).await;
    site.await_condition("far", "Ready").await;
    other.set_rights(&["-unlink"]).await;
    site.delete("far").await;
    site.await_debts(&["far failing"]).await;

    site.run("demo", erasable()).await;
    other.set_rights(&["+unlink"]).await;
    site.await_debts(&["demo pending"]).await;
    assert!(site.has_keys("prod").await && !other.has_keys("prod").await);
}

#[tokio::test]
async fn a_redis_that_hangs_holds_up_no_head_and_no_other_cleanup() {
    let (site, hung) =
        (CleanupFixture::new(&["--redis-cleanup=direct"]).await, CleanupFixture::new(&[]).await);
    site.add("far", hung.redis_from_outside()).await;
    hung.await_markers(1).await;
    hung.redis(&["CLIENT", "PAUSE", "600000", "ALL"]).await;
    site.delete("far").await;
    site.add("pinned", merged(erasable(), hung.redis_from_outside())).await;

    let storage = site.run("demo", json!({})).await;
    site.delete("demo").await;
    site.await_condition("pinned", "Ready").await;
    site.await_debts(&["far failing", "pinned pending"]).await;
    assert!(!site.has_keys(&storage).await);
}
