//! Change handlers and daemons, across restarts and in bad company.

use serde_json::json;

use super::stage::{DAEMONS, LifecycleFixture, holds};
use crate::rig::eventually;

#[tokio::test]
async fn the_example_keeps_its_file_and_removes_it_in_each_way() {
    let stage = LifecycleFixture::new().await;
    for cleanup in ["--cleanup=daemon", "--cleanup=handler", "--cleanup=ledger"] {
        let _operator = stage.notes(&[cleanup]);
        let file = stage.note().await;
        let edit = ["patch", "note", "hello", "--type=merge", r#"-p={"spec":{"text":"Goodbye"}}"#];
        stage.rig.kubectl(&edit).await.unwrap();
        holds(&file, Some("Goodbye")).await;
        std::fs::remove_file(&file).unwrap();
        holds(&file, Some("Goodbye")).await;
        let measured = ["wait", "note/hello", "--for=jsonpath={.status.bytes}=7", "--timeout=2m"];
        stage.rig.kubectl(&measured).await.unwrap();

        stage.rig.kubectl(&["delete", "note", "hello"]).await.unwrap();
        holds(&file, None).await;
    }
}

#[tokio::test]
async fn progress_survives_a_kill() {
    let stage = LifecycleFixture::new().await;
    let mut first = stage.puppet(&[]);
    stage.script("a", json!({"data": {"create": "fail"}})).await;
    stage.stores("a", r#""error":"as told""#).await;
    assert_eq!(
        stage.rig.events("HandlerFailed").await,
        ["create failed, and will try again: as told"]
    );
    first.kill().await;

    stage.edit("a", json!({"data": {"create": null}})).await;
    let second = stage.puppet(&[]);
    second.does("update a").await;
    assert_eq!([first.count("prepare a"), second.count("prepare a")], [1, 0]);
    assert_eq!([second.count("create a"), second.count("resume a")], [1, 0]);
}

#[tokio::test]
async fn a_restart_resumes_and_finds_what_changed_meanwhile() {
    let stage = LifecycleFixture::new().await;
    let mut first = stage.puppet(&[]);
    for name in ["same", "edited"] {
        stage.script(name, json!({"data": {"size": "1"}})).await;
        stage.stores(name, r#""created":true"#).await;
    }
    first.terminate().await;
    stage.edit("edited", json!({"data": {"size": "2"}})).await;
    stage.edit("edited", json!({"data": {"size": "3"}})).await;

    let second = stage.puppet(&[]);
    for deed in ["resume same", "resume edited", "daemon same", "daemon edited"] {
        second.does(deed).await;
    }
    let mut deeds = second.deeds();
    deeds.retain(|deed| !deed.starts_with("daemon"));
    deeds.sort();
    let expected =
        ["resize:1:3 edited", "resume edited", "resume same", "startup operator", "update edited"];
    assert_eq!(deeds, expected);
}

#[tokio::test]
async fn daemons_that_panic_or_block_harm_no_other_and_hold_nothing_up() {
    let stage = LifecycleFixture::new().await;
    let mut operator = stage.puppet(&[]);
    // More than the runtime has threads.
    for serial in 0..=std::thread::available_parallelism().unwrap().get() {
        stage.script(&format!("block-{serial}"), json!({"data": {"daemon": "block"}})).await;
        operator.does(&format!("daemon block-{serial}")).await;
    }
    stage.script("panic", json!({"data": {"daemon": "panic"}})).await;
    eventually("a restart", async || (operator.count("daemon panic") > 1).then_some(())).await;
    stage.script("sound", json!({})).await;
    operator.does("daemon sound").await;
    stage.is_held_by("sound", &[DAEMONS]).await;

    for name in ["block-0", "panic", "sound"] {
        stage.delete(name).await;
    }
    for name in ["block-0", "panic", "sound"] {
        stage.goes(name).await;
    }
    assert_eq!(operator.count("stopped:Deleted sound"), 1);
    assert_eq!(
        stage.rig.events("CleanupSkipped").await,
        ["Removed the finalizer without waiting for daemon (abandoned)"]
    );
    operator.terminate().await;
    assert!(stage.finalizers("block-1").await.is_empty());
}

#[tokio::test]
async fn an_object_that_vanishes_stops_its_daemon() {
    let stage = LifecycleFixture::new().await;
    let operator = stage.puppet(&["--finalizers=none", "--with=delete-handler"]);
    stage.script("a", json!({})).await;
    operator.does("daemon a").await;
    stage.delete("a").await;
    assert!(stage.get("a").await.is_none());
    operator.does("stopped:Deleted a").await;
}
