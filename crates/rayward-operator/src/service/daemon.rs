//! Keeps Ray Serve on one cluster running what it should, and reports on it.

use std::sync::Arc;
use std::time::Duration;

use http::StatusCode;
use kube_lifecycle::{Cache, Recorder};
use ray_client::{Dashboard, Error, proxy_is_healthy};
use rayward_api::RayService;
use rayward_plan::Event;
use rayward_plan::service::{Deployer, Errand, HeadHealth, Report, ServeState, ServeSummary};
use tokio::time::Instant;

use crate::daemons;
use crate::dialer::Dialer;
use crate::events;

const POLL: Duration = Duration::from_secs(1);
/// A busy head misses a call now and then, and that must neither cost it its traffic nor cause a write.
const MISSES: u32 = 3;

const RECONSIDER: Duration = Duration::from_mins(1);

type Post = daemons::Post<Errand, Report>;

#[derive(Clone)]
pub(super) struct Tools {
    pub(super) dialer: Dialer,
    pub(super) services: Cache<RayService>,
    pub(super) recorder: Arc<Recorder>,
}

pub(super) async fn run(tools: Tools, post: Post) {
    tokio::join!(follow_serve(&tools, post.clone()), follow_head(&tools.dialer, post));
}

async fn follow_serve(tools: &Tools, mut post: Post) {
    let (mut line, mut deployer, mut misses) = (tools.dialer.line(), Deployer::default(), 0);
    let mut reconsidered = Instant::now();
    loop {
        if reconsidered.elapsed() > RECONSIDER {
            deployer.reconsider();
            reconsidered = Instant::now();
        }
        let errand = post.errand();
        let Some(access) = &errand.dashboard else {
            post.report(|report| (report.fulfilled, report.trouble) = (None, None));
            misses = 0;
            post.rest(Duration::from_hours(1)).await;
            continue;
        };
        let visit = async { converge(line.dashboard(access).await?, &mut deployer, &errand).await };
        match visit.await {
            Ok((state, news)) => {
                misses = 0;
                post.report(|report| {
                    report.rejected = deployer.rejected().cloned();
                    report.fulfilled = report.rejected.is_none().then_some(errand.order);
                    (report.applications, report.trouble) = (Some(state.applications), None);
                });
                if let Some(service) = tools.services.get(&post.owner) {
                    events::publish(&tools.recorder, &service, news.into_iter()).await;
                }
            }
            Err(error) => {
                line.note(&error);
                misses += 1;
                post.report(|report| {
                    report.fulfilled = None;
                    report.trouble = (misses >= MISSES).then(|| error.to_string());
                });
            }
        }
        post.rest(POLL).await;
    }
}

/// Gives Serve's state after it has been sent whatever it lacked.
async fn converge(
    dashboard: &Dashboard,
    deployer: &mut Deployer,
    errand: &Errand,
) -> Result<(ServeSummary, Option<Event>), Error> {
    let before = dashboard.serve_state().await?;
    let (config, before) = (deployer.next(errand, &before), before.summary());
    let Some(config) = config else { return Ok((before, None)) };
    match dashboard.deploy(config.to_json()).await {
        Ok(()) => deployer.accepted(config),
        Err(Error::Refused { code: StatusCode::BAD_REQUEST, text }) => {
            deployer.refused(errand.order.clone(), text);
            return Ok((before, None));
        }
        Err(error) => {
            deployer.doubt();
            return Err(error);
        }
    }
    let after = ServeState::summary(dashboard.serve_state().await?);
    let news = after.change_event(&before, &errand.cluster);
    Ok((after, news))
}

async fn follow_head(dialer: &Dialer, mut post: Post) {
    let mut misses = 0;
    loop {
        if let Some((uid, endpoint)) = post.errand().head {
            let answer =
                async { proxy_is_healthy(dialer.transport(&endpoint)?.as_ref()).await }.await;
            misses = if answer.is_ok() { 0 } else { misses + 1 };
            if let Some(is_serving) = answer.ok().or((misses >= MISSES).then_some(false)) {
                post.report(|report| report.head = Some(HeadHealth { uid, is_serving }));
            }
        }
        post.rest(POLL).await;
    }
}
