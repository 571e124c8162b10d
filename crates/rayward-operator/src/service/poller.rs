//! Keeps Ray Serve on one cluster running what it should, and reports on it.

use std::sync::Arc;
use std::time::Duration;

use http::StatusCode;
use kube_lifecycle::{Cache, Recorder};
use ray_client::{Dashboard, Error, proxy_is_healthy};
use rayward_api::RayService;
use rayward_plan::Event;
use rayward_plan::service::{
    Deployer, HeadHealth, PollRequest, PollResult, ServeState, ServeSummary,
};
use tokio::time::Instant;

use crate::dialer::Dialer;
use crate::events;
use crate::pollers;

const POLL: Duration = Duration::from_secs(1);
/// The failed calls in a row after which a head counts as not answering. A busy head misses a call
/// now and then, and that must neither cost it its traffic nor cause a write.
const MISSES: u32 = 3;

const RECONSIDER: Duration = Duration::from_mins(1);

type PollerHandle = pollers::PollerHandle<PollRequest, PollResult>;

#[derive(Clone)]
pub(super) struct Dependencies {
    pub(super) dialer: Dialer,
    pub(super) services: Cache<RayService>,
    pub(super) recorder: Arc<Recorder>,
}

pub(super) async fn run(dependencies: Dependencies, handle: PollerHandle) {
    tokio::join!(
        follow_serve(&dependencies, handle.clone()),
        follow_head(&dependencies.dialer, handle)
    );
}

async fn follow_serve(dependencies: &Dependencies, mut handle: PollerHandle) {
    let (mut client, mut deployer, mut misses) =
        (dependencies.dialer.dashboard_client(), Deployer::default(), 0);
    let mut reconsidered = Instant::now();
    loop {
        if reconsidered.elapsed() > RECONSIDER {
            deployer.reconsider();
            reconsidered = Instant::now();
        }
        let poll = handle.poll();
        let Some(access) = &poll.dashboard else {
            handle.update_result(|polled| (polled.fulfilled, polled.error) = (None, None));
            misses = 0;
            handle.sleep(Duration::from_hours(1)).await;
            continue;
        };
        let visit = async { converge(client.dashboard(access).await?, &mut deployer, &poll).await };
        match visit.await {
            Ok((state, event)) => {
                misses = 0;
                handle.update_result(|polled| {
                    polled.rejected = deployer.rejected().cloned();
                    polled.fulfilled = polled.rejected.is_none().then_some(poll.desired);
                    (polled.applications, polled.error) = (Some(state.applications), None);
                });
                if let Some(service) = dependencies.services.get(&handle.owner) {
                    events::publish(&dependencies.recorder, &service, event.into_iter()).await;
                }
            }
            Err(error) => {
                client.note(&error);
                misses += 1;
                handle.update_result(|polled| {
                    polled.fulfilled = None;
                    polled.error = (misses >= MISSES).then(|| error.to_string());
                });
            }
        }
        handle.sleep(POLL).await;
    }
}

/// Sends Serve its config if needed. Returns Serve's state afterwards, and an event for any change.
async fn converge(
    dashboard: &Dashboard,
    deployer: &mut Deployer,
    poll: &PollRequest,
) -> Result<(ServeSummary, Option<Event>), Error> {
    let before = dashboard.serve_state().await?;
    let (config, before) = (deployer.next(poll, &before), before.summary());
    let Some(config) = config else { return Ok((before, None)) };
    match dashboard.deploy(config.to_json()).await {
        Ok(()) => deployer.accepted(config),
        Err(Error::Refused { code: StatusCode::BAD_REQUEST, text }) => {
            deployer.refused(poll.desired.clone(), text);
            return Ok((before, None));
        }
        Err(error) => {
            deployer.unconfirmed();
            return Err(error);
        }
    }
    let after = ServeState::summary(dashboard.serve_state().await?);
    let event = after.change_event(&before, &poll.cluster);
    Ok((after, event))
}

async fn follow_head(dialer: &Dialer, mut handle: PollerHandle) {
    let mut misses = 0;
    loop {
        if let Some((uid, endpoint)) = handle.poll().head {
            let answer =
                async { proxy_is_healthy(dialer.transport(&endpoint)?.as_ref()).await }.await;
            misses = if answer.is_ok() { 0 } else { misses + 1 };
            if let Some(is_serving) = answer.ok().or((misses >= MISSES).then_some(false)) {
                handle.update_result(|polled| polled.head = Some(HeadHealth { uid, is_serving }));
            }
        }
        handle.sleep(POLL).await;
    }
}
