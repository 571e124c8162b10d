//! Deleting many fault-tolerant clusters, whose heads are simulated and whose Redis is real.

use std::process::Stdio;
use std::time::Instant;

use anyhow::Result;
use serde_json::json;
use tokio::process::{Child, Command};

use super::fleet::{come_to_rest, each, warmed_up};
use super::measure::{Figures, Measure};
use super::objects::{cluster_spec, ray_object};
use super::redis::ask;
use super::tally::Tally;
use crate::contender::{Contender, Running};
use crate::site::{Site, for_each, path, text, until};

/// The node as pods see it, since the operator never dials loopback.
const HOST: &str = "10.244.0.1";
const ADDRESS: &str = "10.244.0.1:6379";
/// One namespace is the worst case for whatever lists a namespace's objects.
const NAMESPACE: &str = "team-0";

/// Clusters that run, each with a key and a marker in Redis.
struct Debtors {
    operator: Running,
    redis: Child,
}

impl Debtors {
    async fn make(site: &Site, contender: &Contender, clusters: u32) -> Result<Self> {
        let mut redis = Command::new(rayward_sandbox::redis_programs().await?.join("redis-server"));
        redis.args(["--bind", HOST, "--protected-mode", "no", "--save", ""]);
        let redis = redis.stdout(Stdio::null()).kill_on_drop(true).spawn()?;
        until("Redis", async || Ok(ask(ADDRESS, "DBSIZE").await.is_ok())).await?;
        site.namespace(NAMESPACE).await?;
        let mut operator = warmed_up(site, contender).await?;
        let ready = Tally::of_ready_clusters(site).await;
        let mut spec = cluster_spec(0);
        spec["gcsFaultToleranceOptions"] = json!({"redisAddress": ADDRESS});
        for_each(0..clusters, async |number| {
            let cluster = site
                .create(NAMESPACE, &ray_object("RayCluster", &format!("ray-{number}"), &spec))
                .await?;
            ask(ADDRESS, &format!("HSET RAY{}@KV field value", text(&cluster["metadata"]["uid"])))
                .await
                .map(drop)
        })
        .await?;
        ready.reaches(clusters + 1, &mut operator).await?;
        until("the markers", async || Ok(ask(ADDRESS, "HLEN RAYWARD:markers").await? == clusters))
            .await?;
        come_to_rest(site, &operator).await?;
        Ok(Self { operator, redis })
    }
}

/// Gives the operator's and the API server's CPU for each cluster as these two measures.
pub(super) async fn pay(
    site: &Site,
    contender: &Contender,
    clusters: u32,
    measures: [Measure; 2],
) -> Result<Figures> {
    let Debtors { operator, redis: _redis } = Debtors::make(site, contender, clusters).await?;
    let (server_cpu, cpu) = (site.server_cpu().await?, operator.cpu()?);
    site.delete(&path("ray.io/v1", "RayCluster", Some(NAMESPACE))).await?;
    until("Redis to be empty", async || Ok(ask(ADDRESS, "DBSIZE").await? == 0)).await?;
    come_to_rest(site, &operator).await?;
    let figures = [
        each(cpu, operator.cpu()?, clusters),
        each(server_cpu, site.server_cpu().await?, clusters),
    ];
    Ok(measures.into_iter().zip(figures).collect())
}

/// Sends SIGTERM as soon as the clusters are deleted.
pub(super) async fn exit(site: &Site, contender: &Contender, clusters: u32) -> Result<Figures> {
    let Debtors { operator, redis: _redis } = Debtors::make(site, contender, clusters).await?;
    site.delete(&path("ray.io/v1", "RayCluster", Some(NAMESPACE))).await?;
    let began = Instant::now();
    operator.stop().await?;
    Ok(Figures::from([
        (Measure::ExitSeconds, began.elapsed().as_secs_f64()),
        (Measure::KeysAfterExit, ask(ADDRESS, "DBSIZE").await?.into()),
    ]))
}
