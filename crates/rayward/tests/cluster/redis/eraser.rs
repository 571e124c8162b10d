//! What the eraser leaves in Redis when it is stopped at each of its steps.

use std::sync::atomic::{AtomicUsize, Ordering};

use ray_client::redis::{Marker, Store};
use rayward_cleanup::rules::markers::Guards;
use rayward_cleanup::{Eraser, Outcome, find_keys};

use super::{filled, has_keys, marker};
use crate::redis_server::RedisServer;

/// Tries to erase `prod`, with the right to make this many writes.
async fn erase(
    redis: &RedisServer,
    writes: usize,
    find_user: impl Future<Output = Option<String>>,
) -> Outcome {
    let mut store = Store::connect(&redis.target()).await.unwrap();
    let (keys, asked) = (find_keys(&mut store, "prod").await.unwrap(), AtomicUsize::new(0));
    let guards =
        Guards { marker: &marker("prod"), is_obsolete: &|_| false, despite_markers: false };
    let may_go_on = &|| asked.fetch_add(1, Ordering::Relaxed) < writes;
    Eraser { store: &mut store, guards, may_go_on }.erase(&keys, find_user).await
}

#[tokio::test]
async fn it_announces_before_it_deletes_and_takes_the_announcement_down_last() {
    let redis = RedisServer::start("").await;
    let mut store = Store::connect(&redis.target()).await.unwrap();
    for (writes, is_announced, keys_stay) in
        [(0, false, true), (1, true, true), (2, true, false), (3, false, false)]
    {
        redis.run(&["FLUSHALL"]).await;
        redis.fill("prod").await;
        let outcome = erase(&redis, writes, async { None }).await;
        assert_eq!(outcome == Outcome::Erased, writes == 3, "{outcome:?}");
        let markers = store.markers().await.unwrap();
        assert_eq!(
            (markers.iter().any(|it| it.erasing), has_keys(&mut store, "prod").await),
            (is_announced, keys_stay)
        );
    }
}

#[tokio::test]
async fn it_gives_way_to_a_marker_or_a_user_that_kubernetes_shows_after_the_announcement() {
    let redis = RedisServer::start("").await;
    redis.fill("prod").await;
    let mut store = Store::connect(&redis.target()).await.unwrap();
    let find_user =
        async { store.markers().await.unwrap()[0].erasing.then(|| "a head".to_owned()) };
    assert_eq!(erase(&redis, usize::MAX, find_user).await, Outcome::InUse("a head".to_owned()));
    assert_eq!(redis.keys().await, filled(&["prod"]));

    let theirs =
        Marker { installation: "theirs".into(), cluster_uid: "other".into(), ..marker("prod") };
    store.mark(&theirs).await.unwrap();
    assert!(matches!(erase(&redis, usize::MAX, async { None }).await, Outcome::InUse(_)));
    assert!(has_keys(&mut store, "prod").await);
    assert_eq!(store.markers().await.unwrap(), [theirs]);
}
