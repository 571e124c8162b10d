//! Answers a RayCluster's poll requests.

use std::time::Duration;

use jiff::Timestamp;
use ray_client::{Error, Usage, is_reachable};
use rayward_plan::cluster::{Activity, PollRequest, PollResult};
use rayward_plan::{DashboardAccess, Endpoint};
use tokio::time::timeout;

use crate::dialer::{DashboardClient, Dialer};
use crate::pollers::PollerHandle;

const PROBE_INTERVAL: Duration = Duration::from_secs(2);
/// Ray counts as not answering after this many failed requests in a row.
const MISSES: u32 = 3;
const ACTIVITY_INTERVAL: Duration = Duration::from_secs(5);
/// A scale-down waits no longer than this for Ray's advice.
const ACTIVITY_DEADLINE: Duration = Duration::from_secs(5);

pub(super) async fn run(dialer: Dialer, mut handle: PollerHandle<PollRequest, PollResult>) {
    let (mut client, mut misses) = (dialer.dashboard_client(), 0);
    loop {
        let interval = match handle.poll() {
            PollRequest::Probe(endpoint) => {
                misses = if answers(&dialer, &endpoint).await { 0 } else { misses + 1 };
                handle.update_result(|result| match misses {
                    0 => *result = PollResult::Reachable,
                    MISSES.. => *result = PollResult::Unreachable,
                    _ => {}
                });
                PROBE_INTERVAL
            }
            PollRequest::Activity(access) => {
                let answer = timeout(ACTIVITY_DEADLINE, activity(&mut client, &access)).await;
                tracing::debug!(?answer, "asked Ray what runs");
                let answer =
                    answer.ok().and_then(|it| it.inspect_err(|error| client.note(error)).ok());
                handle.update_result(|result| {
                    *result = answer.map_or(PollResult::Unreachable, PollResult::Activity)
                });
                ACTIVITY_INTERVAL
            }
            PollRequest::Usage(access, interval) => {
                let answer =
                    usage(&mut client, &access).await.inspect_err(|error| client.note(error));
                tracing::debug!(?answer, "asked Ray whether it is idle");
                misses = if answer.is_ok() { 0 } else { misses + 1 };
                handle.update_result(|result| match answer {
                    Ok(answer) => *result = answer,
                    Err(_) if misses >= MISSES => *result = PollResult::Unreachable,
                    Err(_) => {}
                });
                if (1..MISSES).contains(&misses) { interval.min(PROBE_INTERVAL) } else { interval }
            }
        };
        handle.sleep(interval).await;
    }
}

async fn answers(dialer: &Dialer, endpoint: &Endpoint) -> bool {
    let Ok(transport) = dialer.transport(endpoint) else { return false };
    is_reachable(transport.as_ref()).await
}

async fn activity(
    client: &mut DashboardClient,
    access: &DashboardAccess,
) -> Result<Activity, Error> {
    let dashboard = client.dashboard(access).await?;
    Ok(Activity {
        work_by_ip: dashboard.work_by_ip().await?,
        has_job: dashboard.has_active_job().await?,
    })
}

async fn usage(
    client: &mut DashboardClient,
    access: &DashboardAccess,
) -> Result<PollResult, Error> {
    let asked_at = Timestamp::now();
    Ok(match client.dashboard(access).await?.usage().await? {
        Usage::Busy(work) => PollResult::Busy(format!("{work:?}")),
        Usage::Idle { jobs, actors } => PollResult::Idle { asked_at, jobs, actors },
    })
}
