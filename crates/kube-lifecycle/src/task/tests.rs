use std::sync::mpsc;

use futures::FutureExt;
use tokio::time::{Instant, advance};

use super::*;

const SECOND: Duration = Duration::from_secs(1);

fn start<Fut>(limit: Option<Duration>, work: impl FnOnce(Stop) -> Fut + Send + 'static) -> Task
where
    Fut: Future<Output = Result<(), Failure>> + Send + 'static,
{
    let run = async move |supervisor: Supervisor| {
        supervisor.attempt(work(supervisor.stop.clone()).boxed(), limit, Stopping::default()).await
    };
    Task::spawn(run, |_| {})
}

/// How the task ends, and after how many seconds.
async fn end_of(task: &Task) -> (TaskState, u64) {
    let began = Instant::now();
    task.quiet().await;
    (task.state(), began.elapsed().as_secs())
}

#[tokio::test(start_paused = true)]
async fn work_that_heeds_the_signal_learns_the_first_reason_and_ends_in_its_own_time() {
    let task = start(None, async |stop| {
        let reason = stop.requested().await;
        sleep(SECOND).await;
        Err(Failure::permanent(reason))
    });
    task.stop(StopReason::Deleted);
    task.stop(StopReason::Exiting);
    assert_eq!(
        end_of(&task).await,
        (TaskState::Ended(Ending::Failed(Failure::permanent(StopReason::Deleted))), 1)
    );
}

#[tokio::test(start_paused = true)]
async fn work_that_ignores_the_signal_is_cancelled() {
    let (held, dropped) = tokio::sync::oneshot::channel::<()>();
    let task = start(None, async move |_| {
        let _held = held;
        pending().await
    });
    sleep(Duration::from_hours(1)).await;
    task.stop(StopReason::Unmatched);
    assert_eq!(end_of(&task).await, (TaskState::Ended(Ending::Stopped), 3));
    assert!(dropped.await.is_err());
}

/// This runtime has one thread, which would be gone if the work had blocked it.
#[tokio::test(start_paused = true)]
async fn work_that_blocks_its_thread_is_abandoned_and_holds_up_nothing() {
    let ((unblock, blocked), (entered, has_entered)) =
        (mpsc::channel::<()>(), tokio::sync::oneshot::channel());
    let task = start(None, async move |_| {
        entered.send(()).unwrap();
        blocked.recv().ok();
        pending().await
    });
    has_entered.await.unwrap();
    task.stop(StopReason::Deleted);
    // The paused clock does not run by itself while a thread is blocked.
    let mut stages = Vec::new();
    for _ in 0..6 {
        for _ in 0..10 {
            tokio::task::yield_now().await;
        }
        stages.push(task.state() == TaskState::Abandoned);
        advance(SECOND).await;
    }
    assert_eq!(stages, [false, false, false, false, false, true]);

    drop(unblock);
    task.state.clone().wait_for(|state| *state == TaskState::Ended(Ending::Stopped)).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_panic_and_an_overrun_are_temporary_failures() {
    let failed = |message| TaskState::Ended(Ending::Failed(Failure::temporary(message)));
    assert_eq!(
        end_of(&start(None, async |_| panic!("oh no"))).await,
        (failed("it panicked: oh no"), 0)
    );
    assert_eq!(
        end_of(&start(Some(9 * SECOND), |_| pending())).await,
        (failed("it did not finish within 9s"), 9)
    );
}
