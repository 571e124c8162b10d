//! Daemons and timers on the paused clock. Their API server never answers, which must not matter.

use std::convert::Infallible;

use k8s_openapi::api::core::v1::ConfigMap;
use kube::client::Body;
use parking_lot::Mutex;
use tokio::sync::watch;

use super::*;
use crate::handlers::context::Latest;
use crate::task::{Task, TaskState};
use crate::{Handler, Object, StopReason, Term, Watch};

type Log = Mutex<Vec<Instant>>;
type Step = fn(usize) -> (u64, Result<(), Failure>);

fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

fn term() -> Term {
    let silent = tower::service_fn(|_: http::Request<Body>| {
        pending::<Result<http::Response<Body>, Infallible>>()
    });
    Term::for_test(kube::Client::new(silent, "n"), crate::Scope::All)
}

/// A handler whose `n`th run takes the seconds, and gives the result, that `step(n)` says.
fn scripted(step: Step) -> Handler<ConfigMap, Log> {
    Handler::new("scripted", move |context: Context<ConfigMap, Log>| async move {
        let (duration, result) = step(context.state().lock().len());
        context.state().lock().push(Instant::now());
        context.sleep(seconds(duration)).await;
        result
    })
}

/// Runs for 100 s with edits at the given seconds, and returns when each run began and how it all ended.
async fn play(
    role: Role,
    handler: Handler<ConfigMap, Log>,
    edits: &[u64],
) -> (Vec<u64>, TaskState) {
    let (term, state, began) = (term(), Arc::<Log>::default(), Instant::now());
    let object = Arc::new(
        Object::<ConfigMap>::decode(r#"{"metadata": {"name": "a", "uid": "1"}}"#).unwrap(),
    );
    let (editor, latest) =
        watch::channel(Latest { body: object.shared_body().unwrap(), object, changed: began });
    let work = |supervisor: Supervisor| {
        let (objects, stop) = (term.watch(Watch::all()), supervisor.stop.clone());
        let context = Context {
            latest,
            objects,
            state: state.clone(),
            term: term.clone(),
            stop,
            failures: 0,
            field: None,
            old: None,
        };
        run(Arc::new(Registered { role, handler }), context, supervisor)
    };
    let task = Task::spawn(work, |_| {});
    for edit in edits {
        sleep_until(began + seconds(*edit)).await;
        editor.send_modify(|latest| latest.changed = Instant::now());
    }
    sleep_until(began + Duration::from_millis(99_500)).await;
    task.stop(StopReason::Exiting);
    task.quiet().await;
    assert_eq!(began.elapsed().as_secs(), 99, "stopping is prompt");
    let starts = state.lock().iter().map(|start| (*start - began).as_secs()).collect();
    (starts, task.state())
}

async fn ticks(schedule: Schedule, step: Step, edits: &[u64]) -> Vec<u64> {
    play(Role::Timer(schedule), scripted(step), edits).await.0
}

#[tokio::test(start_paused = true)]
async fn an_interval_counts_from_the_end_of_a_run() {
    assert_eq!(ticks(Schedule::every(seconds(30)), |_| (5, Ok(())), &[]).await, [0, 35, 70]);
}

#[tokio::test(start_paused = true)]
async fn a_sharp_timer_keeps_its_grid_and_skips_the_ticks_that_it_misses() {
    let step: Step = |run| (if run == 1 { 45 } else { 5 }, Ok(()));
    assert_eq!(ticks(Schedule::every(seconds(20)).sharp(), step, &[]).await, [0, 20, 80]);
}

#[tokio::test(start_paused = true)]
async fn an_idle_timer_waits_for_edits_to_end() {
    assert_eq!(
        ticks(Schedule::when_idle(seconds(10)), |_| (0, Ok(())), &[5, 50, 55]).await,
        [15, 65]
    );
    assert_eq!(
        ticks(Schedule::every(seconds(20)).idle(seconds(10)), |_| (0, Ok(())), &[45]).await,
        [10, 30, 55, 75, 95]
    );
}

#[tokio::test(start_paused = true)]
async fn a_failed_tick_is_retried_in_place_of_the_interval() {
    let step: Step = |run| {
        (0, if run == 1 { Err(Failure::temporary("x").retry_after(seconds(7))) } else { Ok(()) })
    };
    assert_eq!(ticks(Schedule::every(seconds(40)), step, &[]).await, [0, 40, 47, 87]);
}

#[tokio::test(start_paused = true)]
async fn a_hung_tick_times_out() {
    assert_eq!(ticks(Schedule::every(seconds(5)), |_| (1000, Ok(())), &[]).await, [0, 61]);
}

#[tokio::test(start_paused = true)]
async fn a_daemon_that_fails_is_restarted_with_backoff() {
    let handler = scripted(|_| (0, Err(Failure::temporary("x"))))
        .initial_delay(seconds(3))
        .backoff(seconds(2), seconds(30));
    assert_eq!(
        play(Role::Daemon, handler, &[]).await,
        (vec![3, 5, 9, 17, 33, 63, 93], TaskState::Ended(Ending::Stopped))
    );
}

#[tokio::test(start_paused = true)]
async fn a_daemon_ends_for_good_by_returning_by_a_permanent_failure_or_by_running_out_of_attempts()
{
    for (handler, starts, ending) in [
        (scripted(|_| (1, Ok(()))), vec![0], Ending::Succeeded),
        (
            scripted(|_| (1, Err(Failure::permanent("x")))),
            vec![0],
            Ending::Failed(Failure::permanent("x")),
        ),
        (
            scripted(|_| (1, Err(Failure::temporary("x")))).attempts(2),
            vec![0, 2],
            Ending::Failed(Failure::temporary("x")),
        ),
        // To return when asked is not to end for good.
        (scripted(|_| (1000, Ok(()))), vec![0], Ending::Stopped),
    ] {
        assert_eq!(play(Role::Daemon, handler, &[]).await, (starts, TaskState::Ended(ending)));
    }
}
