//! Many small clusters: made, left at rest, and taken up by a restarted operator.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rayward_plan::cluster::{Observed, Planner};
use rayward_plan::{Change, Settings};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::sleep;

use super::measure::{Figures, Measure};
use super::objects::small_cluster;
use super::tally::Tally;
use crate::contender::{Contender, Running};
use crate::site::{Site, for_each, path, text, until};

/// Holds the one cluster that shows that the operator is at work.
const PROBE: &str = "probe";
const MOST_NAMESPACES: u32 = 100;
/// Longer than KubeRay waits before it looks at a cluster again.
const QUIET: Duration = Duration::from_secs(3);

const SCRAPE_INTERVAL: Duration = Duration::from_secs(30);

/// Starts the operator, and waits until it has made a first cluster.
pub(super) async fn warmed_up(site: &Site, contender: &Contender) -> Result<Running> {
    let mut operator = contender.start(site)?;
    site.namespace(PROBE).await?;
    let ready = Tally::of_ready_clusters(site).await;
    site.create(PROBE, &small_cluster(PROBE)).await?;
    ready.reaches(1, &mut operator).await?;
    Ok(operator)
}

/// What a new process took to replace a pod.
pub(super) struct Restart {
    time: Duration,
    cpu: Duration,
}

/// Stops the operator, deletes a pod, and starts the next.
pub(super) async fn restarted(
    site: &Site,
    contender: &Contender,
    operator: Running,
) -> Result<(Running, Restart)> {
    operator.stop().await?;
    // The wait for a Lease that was not given up is not what is measured.
    site.delete(&format!(
        "{}/ray-operator-leader",
        path("coordination.k8s.io/v1", "Lease", Some("default"))
    ))
    .await?;
    let pods = path("v1", "Pod", Some(PROBE));
    let worker = site
        .list(&format!("{pods}?labelSelector=ray.io/node-type=worker"))
        .await?
        .pop()
        .context("no worker")?;
    site.delete(&format!("{pods}/{}?gracePeriodSeconds=0", text(&worker["metadata"]["name"])))
        .await?;
    let (existing, began) = (Tally::of_pods(site, PROBE).await, Instant::now());
    let mut operator = contender.start(site)?;
    let acted = existing.reaches(4, &mut operator).await?;
    let restart = Restart { time: acted - began, cpu: operator.cpu()? };
    come_to_rest(site, &operator).await?;
    Ok((operator, restart))
}

pub(super) fn namespace(number: u32) -> String {
    format!("team-{}", number % MOST_NAMESPACES)
}

pub(super) async fn make_namespaces(site: &Site, objects: u32) -> Result<()> {
    for_each(0..objects.min(MOST_NAMESPACES), async |number| {
        site.namespace(&namespace(number)).await
    })
    .await
}

/// Waits until the operator has stopped writing and hardly works, and counts its writes outside the probe.
pub(super) async fn come_to_rest(site: &Site, operator: &Running) -> Result<u32> {
    let mut last = None;
    loop {
        let (writes, cpu) = (writes(site)?, operator.cpu()?);
        if last.is_some_and(|(earlier_writes, earlier_cpu)| {
            writes == earlier_writes && cpu < earlier_cpu + QUIET / 50
        }) {
            return Ok(writes);
        }
        last = Some((writes, cpu));
        sleep(QUIET).await;
    }
}

fn writes(site: &Site) -> Result<u32> {
    Ok(site.writes()?.iter().filter(|it| it.starts_with("team-")).count().try_into()?)
}

struct Fleet {
    operator: Running,
    until_ready: Duration,
    cpu_milliseconds_each: f64,
    server_milliseconds_each: f64,
    writes: u32,
}

async fn make(site: &Site, contender: &Contender, clusters: u32) -> Result<Fleet> {
    make_namespaces(site, clusters).await?;
    let mut operator = warmed_up(site, contender).await?;
    let ready = Tally::of_ready_clusters(site).await;
    let (server_cpu, cpu, began) = (site.server_cpu().await?, operator.cpu()?, Instant::now());
    for_each(0..clusters, async |number| {
        site.create(&namespace(number), &small_cluster(&format!("ray-{number}"))).await.map(drop)
    })
    .await?;
    let until_ready = ready.reaches(clusters + 1, &mut operator).await? - began;
    let server_milliseconds_each = each(server_cpu, site.server_cpu().await?, clusters);
    let writes = come_to_rest(site, &operator).await?;
    let cpu_milliseconds_each = each(cpu, operator.cpu()?, clusters);
    Ok(Fleet { operator, until_ready, cpu_milliseconds_each, server_milliseconds_each, writes })
}

/// The CPU time between two readings, in milliseconds for each cluster.
pub(super) fn each(before: Duration, after: Duration, clusters: u32) -> f64 {
    after.saturating_sub(before).as_secs_f64() * 1000.0 / f64::from(clusters)
}

pub(super) async fn make_and_restart(
    site: &Site,
    contender: &Contender,
    clusters: u32,
) -> Result<Figures> {
    let fleet = make(site, contender, clusters).await?;
    let peak = fleet.operator.peak_memory()?;
    let (_operator, restart) = restarted(site, contender, fleet.operator).await?;
    Ok(Figures::from([
        (Measure::ReadySeconds, fleet.until_ready.as_secs_f64()),
        (Measure::CpuMillisecondsEach, fleet.cpu_milliseconds_each),
        (Measure::ServerCpuMillisecondsEach, fleet.server_milliseconds_each),
        (Measure::PeakMib, peak),
        (Measure::WritesEach, f64::from(fleet.writes) / f64::from(clusters)),
        (Measure::RestartSeconds, restart.time.as_secs_f64()),
        (Measure::RestartCpuSeconds, restart.cpu.as_secs_f64()),
        (Measure::RestartWrites, f64::from(writes(site)? - fleet.writes)),
    ]))
}

pub(super) async fn rest(
    site: &Site,
    contender: &Contender,
    clusters: u32,
    period: Duration,
) -> Result<Figures> {
    let Fleet { operator, .. } = make(site, contender, clusters).await?;
    let (cpu, before) = (operator.cpu()?, site.writes()?.len());
    sleep(period).await;
    Ok(Figures::from([
        (Measure::RestWrites, u32::try_from(site.writes()?.len() - before)?.into()),
        (
            Measure::RestCpuPercent,
            100.0 * operator.cpu()?.saturating_sub(cpu).div_duration_f64(period),
        ),
    ]))
}

pub(super) async fn large(site: &Site, contender: &Contender, clusters: u32) -> Result<Figures> {
    let fleet = tokio::select! {
        fleet = make(site, contender, clusters) => fleet?,
        failure = scrape_every(SCRAPE_INTERVAL) => return Err(failure),
    };
    scrape().await?;
    Ok(Figures::from([
        (Measure::LargePeakMib, fleet.operator.peak_memory()?),
        (Measure::LargeCpuMillisecondsEach, fleet.cpu_milliseconds_each),
    ]))
}

/// Reads the operator's metrics at this interval, until that fails.
async fn scrape_every(interval: Duration) -> anyhow::Error {
    loop {
        sleep(interval).await;
        if let Err(error) = scrape().await {
            return error;
        }
    }
}

async fn scrape() -> Result<()> {
    let (mut stream, mut text) = (TcpStream::connect("127.0.0.1:8080").await?, String::new());
    stream.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").await?;
    stream.read_to_string(&mut text).await?;
    ensure!(text.contains("rayward_object_ready{"), "the metrics show no cluster");
    Ok(())
}

/// Creates each cluster and the children that Rayward would give it, with no status, event or read.
pub(super) async fn floor(site: &Site, clusters: u32) -> Result<Figures> {
    make_namespaces(site, clusters).await?;
    // The server prepares a kind on its first use.
    site.create("default", &small_cluster(PROBE)).await?;
    let server_cpu = site.server_cpu().await?;
    let (settings, began) = (Settings::default(), Instant::now());
    for_each(0..clusters, async |number| {
        let namespace = namespace(number);
        let cluster = serde_json::from_value(
            site.create(&namespace, &small_cluster(&format!("ray-{number}"))).await?,
        )?;
        for write in Planner::new(&cluster, None, &settings, jiff::Timestamp::now())
            .plan(&Observed::default())
            .writes
        {
            let children = match write.change {
                Change::Create(object) => vec![object],
                Change::CreatePods(batch) => batch.pods().collect(),
                _ => Vec::new(),
            };
            for child in &children {
                site.create(&namespace, child).await?;
            }
        }
        Ok(())
    })
    .await?;
    // On the simulated node a pod is ready as soon as it runs.
    let waiting = format!(
        "{}?fieldSelector=status.phase!=Running&resourceVersion=0",
        path("v1", "Pod", None)
    );
    until("all pods to run", async || Ok(site.list(&waiting).await?.is_empty())).await?;
    Ok(Figures::from([
        (Measure::ReadySeconds, began.elapsed().as_secs_f64()),
        (Measure::ServerCpuMillisecondsEach, each(server_cpu, site.server_cpu().await?, clusters)),
    ]))
}
