//! What is erased, and what never is.

use std::time::Duration;

use ray_client::redis::job::{self, Exit, Order};
use ray_client::redis::{DeleteError, Error, KeySearch, Marker, Store};

use super::{MARKERS, PASSWORD, PAYERS, filled, has_keys, marker, order, run_script, with_login};
use crate::redis_server::RedisServer;

#[tokio::test]
async fn a_storage_namespace_takes_nothing_of_its_neighbours() {
    let names =
        ["prod", "prod@eu", "prod2", "pro", "*", "pro?", "[p]rod", r"pr\od", "a\r\u{e9} \"$(b)"];
    let redis = RedisServer::start("").await;
    for name in names {
        redis.fill(name).await;
    }
    for payer in PAYERS {
        for name in names {
            payer.erase(&redis.target(), name).await.unwrap();
            let others: Vec<_> = names.into_iter().filter(|other| *other != name).collect();
            assert_eq!(redis.keys().await, filled(&others), "{payer:?} erased {name}");
            redis.fill(name).await;
        }
    }
}

#[tokio::test]
async fn the_bare_key_goes_only_if_it_is_a_hash_of_rays_fields() {
    let many = "for i = 1, 5000 do redis.call('HSET', 'prod', 'prod@KV:' .. i, 'v') end";
    let one_stranger = format!("{many} redis.call('HSET', 'prod', 'email', 'v')");
    let redis = RedisServer::start("").await;
    for (write, is_rays) in [
        (
            &["HSET", "prod", "prod@KV:a", "v", "prod@NODE:@", "v", "prod@:JobCounter", "1"][..],
            true,
        ),
        (&["EVAL", many, "0"], true),
        (&["EVAL", &one_stranger, "0"], false),
        (&["SET", "prod", "prod@KV:a"], false),
        (&["SADD", "prod", "prod@KV:a"], false),
        (&["HSET", "prod", "prod@example.com", "v"], false),
        (&["HSET", "prod", "prod@eu@KV:a", "v"], false),
        (&["HSET", "prod", "test@KV:a", "v"], false),
    ] {
        for payer in PAYERS {
            redis.run(&["FLUSHALL"]).await;
            redis.run(write).await;
            let mut store = Store::connect(&redis.target()).await.unwrap();
            assert_eq!(has_keys(&mut store, "prod").await, is_rays, "{write:?}");
            assert_eq!(store.storage_namespaces().await.unwrap().len(), usize::from(is_rays));
            payer.erase(&redis.target(), "prod").await.unwrap();
            assert_eq!(redis.keys().await.is_empty(), is_rays, "{payer:?} {write:?}");
        }
    }
}

#[tokio::test]
async fn no_keys_is_success_and_no_storage_namespace_is_refused() {
    let redis = RedisServer::start("").await;
    redis.fill("").await;
    for payer in PAYERS {
        payer.erase(&redis.target(), "never-started").await.unwrap();
        let cause = payer.erase(&redis.target(), "").await.unwrap_err();
        assert!(cause.contains("storage namespace"), "{cause}");
        assert_eq!(redis.keys().await, filled(&[""]));
    }
}

#[tokio::test]
async fn keys_are_found_among_many_pages_and_unlinked_in_one_command() {
    let write = "for i = 1, 20000 do redis.call('SET', 'other' .. i, 'v') end \
        for i = 1, 100 do redis.call('SET', 'RAYprod@' .. i, 'v') end";
    let redis = RedisServer::start("").await;
    for payer in PAYERS {
        redis.run(&["EVAL", write, "0"]).await;
        redis.run(&["CONFIG", "RESETSTAT"]).await;
        payer.erase(&redis.target(), "prod").await.unwrap();
        assert_eq!(redis.run(&["DBSIZE"]).await, "20000");
        let commands = redis.run(&["INFO", "commandstats"]).await;
        assert!(commands.contains("cmdstat_unlink:calls=1,"), "{payer:?} {commands}");
    }
}

#[tokio::test]
async fn a_search_that_is_cut_short_goes_on_over_another_connection() {
    let write = "for i = 1, 50000 do redis.call('SET', 'other' .. i, 'v') end \
        for i = 1, 100 do redis.call('SET', 'RAYprod@' .. i, 'v') end";
    let redis = RedisServer::start("").await;
    redis.run(&["EVAL", write, "0"]).await;
    let (mut search, mut tries) = (KeySearch::new("prod"), 1);
    let connect = async || Store::connect(&redis.target()).await.unwrap();
    while !connect().await.search(&mut search, Duration::ZERO).await.unwrap() {
        let early = connect().await.delete(&search, || true).await;
        assert_eq!(early, Err(DeleteError { cause: Error::Unsettled, may_have_deleted: false }));
        tries += 1;
    }
    assert!(tries > 1);
    assert_eq!(connect().await.delete(&search, || true).await, Ok(100));
    assert_eq!(redis.run(&["DBSIZE"]).await, "50000");
}

#[tokio::test]
async fn a_late_script_touches_nothing() {
    let redis = RedisServer::start("").await;
    let (target, ours) = (redis.target(), marker("prod"));
    Store::connect(&target).await.unwrap().mark(&ours).await.unwrap();
    let late = Order { not_after: 1, ..order(&target, &ours) };
    // With no keys to erase, it is the marker that has to stay.
    for _ in 0..2 {
        let before = redis.keys().await;
        let exit = run_script(&late).await;
        assert!(matches!(exit, Exit::Untouched(cause) if cause.contains("time")), "{exit:?}");
        assert_eq!(redis.keys().await, before);
        redis.fill("prod").await;
    }
}

#[tokio::test]
async fn a_script_whose_delete_is_refused_has_touched_nothing_and_leaves_no_head_waiting() {
    let acl = format!("user ray on >{PASSWORD} ~RAYWARD:* ~RAYprod@KV +@all");
    let redis = RedisServer::start(&acl).await;
    redis.fill("prod").await;
    let target = with_login(redis.target(), Some("ray"), PASSWORD);
    let exit = run_script(&order(&target, &marker("prod"))).await;
    assert!(matches!(exit, Exit::Untouched(cause) if cause.contains("ACL")), "{exit:?}");
    assert!(redis.keys().await.is_superset(&filled(&["prod"])));
    assert_eq!(Store::connect(&target).await.unwrap().markers().await.unwrap(), [marker("prod")]);
}

#[tokio::test]
async fn a_script_that_may_not_remove_its_marker_leaves_no_head_waiting() {
    let redis = RedisServer::start(&format!("user ray on >{PASSWORD} ~* +@all -hdel")).await;
    redis.fill("prod").await;
    let target = with_login(redis.target(), Some("ray"), PASSWORD);
    assert_eq!(run_script(&order(&target, &marker("prod"))).await, Exit::Erased);
    assert_eq!(Store::connect(&target).await.unwrap().markers().await.unwrap(), [marker("prod")]);
}

#[tokio::test]
async fn the_markers_format_is_pinned() {
    let redis = RedisServer::start("").await;
    let mut store = Store::connect(&redis.target()).await.unwrap();
    store.mark(&Marker { keep: true, ..marker("prod") }).await.unwrap();
    store.mark(&marker("prod")).await.unwrap();
    let stored = redis.run(&["HGETALL", MARKERS]).await;
    let (field, value) = stored.split_once('\n').unwrap();
    assert_eq!(field, r#"["ours","uid","prod"]"#);
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(value).unwrap(),
        serde_json::json!({"version": 1, "namespace": "team", "name": "demo", "kubernetes": "here", "keep": false})
    );
    assert_eq!(store.markers().await.unwrap(), [marker("prod")]);
    store.mark(&Marker { erasing: true, ..marker("prod") }).await.unwrap();
    assert!(redis.run(&["HVALS", MARKERS]).await.contains(r#""erasing":true"#));
    store.unmark(&marker("prod")).await.unwrap();
    assert!(redis.keys().await.is_empty());
}

#[tokio::test]
async fn another_installations_marker_holds_the_keys_even_if_it_cannot_be_read() {
    let later = r#"{"version":2,"namespace":"a","name":"b","kubernetes":"here","keep":false}"#;
    let redis = RedisServer::start("").await;
    let (target, ours) = (redis.target(), marker("prod"));
    let mut store = Store::connect(&target).await.unwrap();
    let unread = Marker {
        installation: "theirs".into(),
        cluster_uid: "other".into(),
        namespace: String::new(),
        name: String::new(),
        kubernetes: None,
        keep: true,
        ..marker("prod")
    };
    for (field, value) in [
        (r#"["theirs","other","prod"]"#, "damaged"),
        (r#"["theirs","other","prod"]"#, later),
        (r#"["theirs","other","prod",{"more":1}]"#, later),
    ] {
        redis.run(&["FLUSHALL"]).await;
        redis.fill("prod").await;
        redis.run(&["HSET", MARKERS, "junk", "junk", field, value]).await;
        store.mark(&ours).await.unwrap();
        assert_eq!(run_script(&order(&target, &ours)).await, Exit::InUseElsewhere);
        assert!(redis.keys().await.is_superset(&filled(&["prod"])));
        assert_eq!(store.markers().await.unwrap(), std::slice::from_ref(&unread));
    }
    let insisting = Order { despite_markers: true, ..order(&target, &ours) };
    assert_eq!(run_script(&insisting).await, Exit::Erased);
    assert!(!has_keys(&mut store, "prod").await);
}

#[tokio::test]
async fn the_script_removes_only_its_own_marker() {
    let redis = RedisServer::start("").await;
    let mut store = Store::connect(&redis.target()).await.unwrap();
    let others = [
        Marker { cluster_uid: "earlier".into(), ..marker("prod") },
        Marker { installation: "theirs".into(), ..marker("test") },
    ];
    for marker in others.iter().chain([&marker("prod")]) {
        store.mark(marker).await.unwrap();
    }
    let (target, ours, gone) = (redis.target(), marker("prod"), ["earlier".to_owned()]);
    assert_eq!(run_script(&Order { gone: &gone, ..order(&target, &ours) }).await, Exit::Erased);
    assert_eq!(store.markers().await.unwrap(), others);
}

#[tokio::test]
async fn hidden_markers_hold_a_pinned_storage_namespace() {
    let acl = format!("user ray on >{PASSWORD} ~RAYprod@* ~RAYuid@* +@all");
    let redis = RedisServer::start(&acl).await;
    redis.fill("prod").await;
    redis.fill("uid").await;
    let target = with_login(redis.target(), Some("ray"), PASSWORD);
    assert!(Store::connect(&target).await.unwrap().markers().await.unwrap_err().is_denied());
    let exit = run_script(&order(&target, &marker("prod"))).await;
    assert!(matches!(exit, Exit::Untouched(cause) if cause.contains(MARKERS)), "{exit:?}");
    assert_eq!(run_script(&order(&target, &marker("uid"))).await, Exit::Erased);
    assert_eq!(redis.keys().await, filled(&["prod"]));
}

#[tokio::test]
async fn too_many_markers_are_an_error_and_not_a_shorter_list() {
    let redis = RedisServer::start("").await;
    let write = "for i = 1, 300 do redis.call('HSET', KEYS[1], i, string.rep('x', 60000)) end";
    redis.run(&["EVAL", write, "1", MARKERS]).await;
    let mut store = Store::connect(&redis.target()).await.unwrap();
    assert_eq!(store.markers().await, Err(Error::TooLarge));
}

#[tokio::test]
async fn kubernetes_finds_nothing_to_expand_in_the_job() {
    let target = with_login(RedisServer::start("").await.target(), None, PASSWORD);
    assert!(!order(&target, &marker("$$")).to_json().contains('$'));
    assert!(!job::SCRIPT.contains('$'));
}
