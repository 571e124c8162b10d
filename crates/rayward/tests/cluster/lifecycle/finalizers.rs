//! When a finalizer is put on, and every way in which it comes off.

use serde_json::json;

use super::stage::{CLEANUP, DAEMONS, LifecycleFixture};

const THEIRS: &str = "other.example.com/hold";

#[tokio::test]
async fn exit_releases_what_the_mode_says_and_a_restart_puts_it_back() {
    let stage = LifecycleFixture::new().await;
    stage.script("a", json!({"metadata": {"finalizers": [THEIRS]}})).await;
    let modes: [(&[&str], _, &[&str]); 4] = [
        (&[], DAEMONS, &[THEIRS]),
        (&["--with=delete-handler", "--ephemeral-finalizers"], CLEANUP, &[THEIRS]),
        (&["--with=delete-handler"], CLEANUP, &[THEIRS, CLEANUP]),
        (&[], DAEMONS, &[THEIRS]),
    ];
    for (flags, held_by, left) in modes {
        let mut operator = stage.puppet(flags);
        operator.does("daemon a").await;
        assert_eq!(stage.finalizers("a").await, [THEIRS, held_by], "{flags:?}");
        operator.terminate().await;
        assert_eq!(stage.finalizers("a").await, left, "{flags:?}");
        assert_eq!([operator.count("stopped:Exiting a"), operator.count("delete a")], [1, 0]);
    }
}

#[tokio::test]
async fn a_daemon_that_is_slow_to_stop_does_not_use_up_the_exit() {
    let stage = LifecycleFixture::new().await;
    let mut operator = stage.puppet(&["--with=patience", "--shutdown-timeout=10s"]);
    stage.script("a", json!({"data": {"daemon": "hang"}})).await;
    operator.does("daemon a").await;
    operator.terminate().await;
    assert!(stage.finalizers("a").await.is_empty());
}

#[tokio::test]
async fn an_object_is_held_only_while_it_matches() {
    let stage = LifecycleFixture::new().await;
    let operator = stage.puppet(&["--with=delete-handler"]);
    stage.script("stranger", json!({"metadata": {"labels": null}})).await;
    stage.script("a", json!({})).await;
    operator.does("daemon a").await;

    stage.edit("a", json!({"metadata": {"labels": null}})).await;
    stage.is_held_by("a", &[]).await;
    assert_eq!(operator.count("stopped:Unmatched a"), 1);
    stage.edit("a", json!({"metadata": {"labels": {"puppet": ""}}})).await;
    stage.is_held_by("a", &[CLEANUP]).await;

    let stranger = stage.get("stranger").await.unwrap().metadata;
    assert_eq!((stranger.finalizers, stranger.annotations), (None, None));
}

#[tokio::test]
async fn deletion_waits_for_the_operator_and_leaves_other_finalizers_alone() {
    let stage = LifecycleFixture::new().await;
    let mut first = stage.puppet(&["--with=delete-handler"]);
    stage.script("a", json!({})).await;
    stage.stores("a", r#""created":true"#).await;
    first.kill().await;
    stage
        .edit("a", json!({"metadata": {"finalizers": [THEIRS, CLEANUP, "a.example.com/b"]}}))
        .await;
    stage.delete("a").await;

    let second = stage.puppet(&["--with=delete-handler"]);
    stage.is_held_by("a", &[THEIRS, "a.example.com/b"]).await;
    stage.stores("a", r#""delete":{"done":true}"#).await;
    assert_eq!(second.deeds(), ["startup operator", "delete a"]);
}

#[tokio::test]
async fn the_deadline_lets_go_of_a_hung_handler_and_says_so() {
    let stage = LifecycleFixture::new().await;
    let operator = stage.puppet(&["--with=delete-handler", "--finalizer-deadline=5s"]);
    // The puppet panics over a deadline that is no number.
    for (name, deadline) in [("own", "4"), ("garbled", "soon")] {
        let labels = json!({"deadline": deadline});
        stage
            .script(name, json!({"metadata": {"labels": labels}, "data": {"delete": "hang"}}))
            .await;
        operator.does(&format!("daemon {name}")).await;
        stage.delete(name).await;
    }
    stage.goes("own").await;
    stage.goes("garbled").await;
    let notes = stage.rig.events("CleanupSkipped").await;
    assert_eq!(notes[0], "Removed the finalizer without waiting for delete (still running)");
}

#[tokio::test]
async fn an_object_that_cannot_be_decoded_is_released_on_deletion_and_on_exit() {
    let stage = LifecycleFixture::new().await;
    let mut operator = stage.puppet(&["--with=delete-handler", "--ephemeral-finalizers"]);
    for name in ["deleted", "kept"] {
        stage.script(name, json!({})).await;
        stage.is_held_by(name, &[CLEANUP]).await;
        stage.edit(name, json!({"data": {"daemon": "nonsense"}})).await;
    }
    assert_eq!(
        stage.rig.events("Undecodable").await[0],
        "No handler can run until data.daemon is corrected"
    );
    stage.delete("deleted").await;
    stage.goes("deleted").await;
    assert!(
        stage.rig.events("CleanupSkipped").await[0]
            .contains("delete (the object cannot be decoded")
    );

    assert_eq!(stage.finalizers("kept").await, [CLEANUP]);
    operator.terminate().await;
    assert!(stage.finalizers("kept").await.is_empty());
}
