use super::Lane::{Deletion, Ordinary};
use super::*;

const HOUR: Duration = Duration::from_hours(1);
const DONE: Turn = Turn::Succeeded { again_in: HOUR };
const FAILED: Turn = Turn::Failed { again_in: HOUR };

fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// A queue in which `a` is having its turn.
fn running() -> (Queue, Uid, Instant) {
    let (mut queue, uid, now) = (Queue::default(), Uid::from("a"), Instant::now());
    queue.add(&uid, Ordinary, now);
    assert_eq!(queue.start(Ordinary, now), Some(uid.clone()));
    (queue, uid, now)
}

#[test]
fn changes_during_a_turn_give_one_more_turn_after_it() {
    let (mut queue, uid, now) = running();
    queue.add(&uid, Ordinary, now);
    queue.add(&uid, Ordinary, now);
    assert_eq!(queue.start(Ordinary, now), None);
    queue.finish(&uid, DONE, now);
    assert_eq!(queue.start(Ordinary, now), Some(uid.clone()));
    queue.finish(&uid, DONE, now);
    assert_eq!(queue.next_due(Ordinary), Some(now + HOUR));
}

#[test]
fn a_busy_object_goes_behind_one_that_waits() {
    let (mut queue, busy, now) = running();
    let quiet = Uid::from("z");
    queue.add(&busy, Ordinary, now);
    queue.add(&quiet, Ordinary, now + millis(1));
    queue.finish(&busy, DONE, now + millis(2));
    queue.add(&quiet, Ordinary, now + millis(3));
    assert_eq!(queue.start(Ordinary, now + millis(4)), Some(quiet));
}

#[test]
fn failures_back_off_until_a_success() {
    let (mut queue, uid, mut now) = running();
    let mut pauses = Vec::new();
    for turn in [FAILED, FAILED, FAILED, DONE, FAILED] {
        queue.finish(&uid, turn, now);
        let due = queue.next_due(Ordinary).unwrap();
        pauses.push(due - now);
        now = due;
        queue.start(Ordinary, now).unwrap();
    }
    assert_eq!(pauses, [millis(250), millis(500), millis(1000), HOUR, millis(250)]);
}

/// A queue in which `a` has failed often enough to reach the longest backoff, and is running again.
fn failing() -> (Queue, Uid, Instant) {
    let (mut queue, uid, mut now) = running();
    for _ in 0..20 {
        queue.finish(&uid, FAILED, now);
        now += HOUR;
        queue.start(Ordinary, now).unwrap();
    }
    (queue, uid, now)
}

#[test]
fn a_change_shortens_backoff_but_cannot_make_a_hot_loop() {
    let (mut queue, uid, now) = failing();
    queue.finish(&uid, FAILED, now);
    assert_eq!(queue.next_due(Ordinary), Some(now + RETRY.longest));
    queue.add(&uid, Ordinary, now);
    assert_eq!(queue.next_due(Ordinary), Some(now + FAILING_PAUSE));
}

#[test]
fn backoff_does_not_outlast_a_deadline() {
    let (mut queue, uid, now) = failing();
    queue.finish(&uid, Turn::Failed { again_in: millis(5000) }, now);
    assert_eq!(queue.next_due(Ordinary), Some(now + millis(5000)));
}

#[test]
fn an_object_moves_to_the_deletion_lane() {
    let (mut queue, uid, now) = running();
    queue.finish(&uid, DONE, now);
    queue.add(&uid, Deletion, now);
    assert_eq!(queue.next_due(Ordinary), None);
    assert_eq!(queue.start(Deletion, now), Some(uid));
}

#[test]
fn nothing_is_kept_for_an_object_that_goes_during_its_turn() {
    let (mut queue, uid, now) = running();
    queue.forget(&uid);
    queue.finish(&uid, FAILED, now);
    assert!(queue.entries.is_empty() && queue.ordinary.is_empty());
}

#[test]
fn only_a_change_that_may_start_a_turn_sooner_is_news() {
    let (mut queue, uid, now) = (Queue::default(), Uid::from("a"), Instant::now());
    assert!(queue.add(&uid, Lane::Ordinary, now));
    assert!(!queue.add(&uid, Lane::Ordinary, now));
    assert!(queue.add(&uid, Lane::Deletion, now));
    queue.start(Lane::Deletion, now);
    assert!(!queue.add(&uid, Lane::Deletion, now));
    assert!(queue.has_changed(&uid));
    queue.finish(&uid, Turn::Succeeded { again_in: Duration::from_mins(5) }, now);
    queue.start(Lane::Deletion, now);
    queue.finish(&uid, Turn::Succeeded { again_in: Duration::from_mins(5) }, now);
    assert!(queue.add(&uid, Lane::Deletion, now));
}
