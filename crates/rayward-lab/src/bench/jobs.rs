//! How soon a job's end reaches its status, while other jobs' dashboards hang.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::json;
use tokio::time::sleep;

use super::fleet::{make_namespaces, namespace, warmed_up};
use super::measure::{Figures, Measure};
use super::objects::{cluster_spec, ray_object};
use super::tally::Tally;
use crate::contender::Contender;
use crate::dashboards::{Dashboards, Job};
use crate::site::{Site, for_each};

/// Between two ends. Five hundred jobs end in a minute.
const PACE: Duration = Duration::from_millis(120);

pub(super) async fn finish(site: &Site, contender: &Contender, jobs: u32) -> Result<Figures> {
    let dashboards = Dashboards::start().await?;
    make_namespaces(site, jobs).await?;
    let mut operator = warmed_up(site, contender).await?;
    let name = |number| format!("job-{number}");
    let running = Tally::of_ray(site, "RayJob", |status| status["jobStatus"] == "RUNNING").await;
    for_each(0..jobs, async |number| {
        let spec = json!({"submissionMode": "HTTPMode", "entrypoint": "true", "jobId": name(number), "rayClusterSpec": cluster_spec(0)});
        site.create(&namespace(number), &ray_object("RayJob", &name(number), &spec)).await.map(drop)
    })
    .await?;
    running.reaches(jobs, &mut operator).await?;
    drop(running);

    let succeeded =
        Tally::of_ray(site, "RayJob", |status| status["jobStatus"] == "SUCCEEDED").await;
    let (hung, sound): (Vec<_>, Vec<_>) = (0..jobs).partition(|number| number % 10 == 0);
    for number in hung {
        dashboards.set(&name(number), Job::Hung);
    }
    let mut ends = Vec::new();
    for number in sound {
        sleep(PACE).await;
        dashboards.set(&name(number), Job::Succeeded);
        ends.push((name(number), Instant::now()));
    }
    succeeded.reaches(ends.len().try_into()?, &mut operator).await?;
    let mut lags: Vec<_> =
        ends.iter().filter_map(|(name, end)| Some(succeeded.time_of(name)? - *end)).collect();
    lags.sort();
    let p99 =
        lags.get((lags.len() * 99).div_ceil(100).saturating_sub(1)).context("no job ended")?;
    Ok(Figures::from([(Measure::JobLagSeconds, p99.as_secs_f64())]))
}
