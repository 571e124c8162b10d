use std::future::pending;

use tokio::time::sleep;

use super::*;
use crate::metrics::Metrics;

/// Runs a dispatcher with one slot a lane on the paused clock, and returns each turn's object and
/// starting second. What a turn does depends on its object's UID.
async fn turns(objects: &[(&str, Lane)], stop_after: u64) -> Vec<(String, u64)> {
    let (dispatcher, began) = (Arc::new(Dispatcher::default()), Instant::now());
    for (uid, lane) in objects {
        dispatcher.add(&Uid::from(*uid), *lane);
    }
    let log = Mutex::new(Vec::new());
    let job = |uid: &Uid| {
        let uid = uid.to_string();
        log.lock().push((uid.clone(), began.elapsed().as_secs()));
        (uid != "gone").then_some(async move {
            match uid.as_str() {
                "hangs" => pending().await,
                "panics" => panic!("on purpose"),
                "polls" => Next::After(Duration::from_secs(10)),
                "slow" => {
                    sleep(Duration::from_secs(3)).await;
                    Next::Idle
                }
                _ => Next::Idle,
            }
        })
    };
    let limits = Limits { concurrency: NonZeroUsize::MIN, ..Limits::default() };
    let stopwatch = Metrics::default().follow_queue("test", &dispatcher);
    dispatcher.run(limits, stopwatch, job, sleep(Duration::from_secs(stop_after))).await;
    log.into_inner()
}

fn expected(turns: &[(&str, u64)]) -> Vec<(String, u64)> {
    turns.iter().map(|(uid, second)| ((*uid).to_owned(), *second)).collect()
}

#[tokio::test(start_paused = true)]
async fn a_panic_is_retried_and_harms_no_other_object() {
    let turns = turns(&[("panics", Lane::Ordinary), ("well", Lane::Ordinary)], 2).await;
    assert_eq!(
        turns,
        expected(&[("panics", 0), ("well", 0), ("panics", 0), ("panics", 0), ("panics", 1)])
    );
}

#[tokio::test(start_paused = true)]
async fn a_hung_turn_gives_up_its_slot_at_the_deadline() {
    let turns = turns(&[("hangs", Lane::Ordinary), ("well", Lane::Ordinary)], 121).await;
    assert_eq!(turns, expected(&[("hangs", 0), ("well", 120), ("hangs", 120)]));
}

#[tokio::test(start_paused = true)]
async fn deletions_run_while_all_ordinary_slots_hang() {
    let turns = turns(&[("hangs", Lane::Ordinary), ("polls", Lane::Deletion)], 15).await;
    assert_eq!(turns, expected(&[("polls", 0), ("hangs", 0), ("polls", 10)]));
}

#[tokio::test(start_paused = true)]
async fn an_idle_object_is_resynced_and_a_vanished_one_is_not() {
    let turns = turns(&[("gone", Lane::Ordinary), ("well", Lane::Ordinary)], 400).await;
    let [_, _, (uid, second)] = turns.as_slice() else { panic!("{turns:?}") };
    assert!(uid == "well" && (230..=300).contains(second), "{turns:?}");
}

#[test]
fn resyncs_are_spread_over_a_few_beats_and_none_is_late() {
    let (period, age) = (Duration::from_mins(5), Duration::from_millis(1234));
    let ends: std::collections::BTreeSet<_> =
        (0..1000).map(|_| age + until_resync(period, age)).collect();
    assert!((6..=7).contains(&ends.len()), "{ends:?}");
    assert!(ends.iter().all(|end| end.as_millis() % 10_000 == 0 && *end <= age + period));
}

#[tokio::test(start_paused = true)]
async fn exit_waits_for_running_turns_but_starts_none_and_is_bounded() {
    let began = Instant::now();
    assert_eq!(
        turns(&[("slow", Lane::Ordinary), ("well", Lane::Ordinary)], 1).await,
        expected(&[("slow", 0)])
    );
    assert_eq!(began.elapsed().as_secs(), 3);

    let began = Instant::now();
    turns(&[("hangs", Lane::Ordinary)], 1).await;
    assert_eq!(began.elapsed().as_secs(), 1 + 5);
}

#[tokio::test(start_paused = true)]
async fn the_metrics_show_who_waits_and_for_how_long() {
    let (dispatcher, metrics) = (Arc::new(Dispatcher::default()), Metrics::default());
    let mut registry = prometheus_client::registry::Registry::default();
    metrics.register(registry.sub_registry_with_prefix("x"));
    let shows = |line: &str| {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &registry).unwrap();
        assert!(text.lines().any(|it| it == line), "no {line} in {text}");
    };
    let stopwatch = metrics.follow_queue("Note", &dispatcher);
    for uid in ["a", "b"] {
        dispatcher.add(&Uid::from(uid), Lane::Ordinary);
    }
    shows(r#"x_queue_depth{queue="Note"} 2"#);

    let limits = Limits { concurrency: NonZeroUsize::MIN, ..Limits::default() };
    let job = |_: &Uid| {
        Some(async {
            sleep(Duration::from_secs(3)).await;
            Next::Idle
        })
    };
    dispatcher.clone().run(limits, stopwatch, job, sleep(Duration::from_secs(10))).await;
    shows(r#"x_queue_depth{queue="Note"} 0"#);
    shows(r#"x_queue_wait_seconds_sum{queue="Note"} 3.0"#);
    shows(r#"x_queue_work_seconds_sum{queue="Note"} 6.0"#);
}
