//! Deleting fault-tolerant clusters of real Ray, until nothing is left in Kubernetes or in Redis.

use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use super::measure::{Figures, Measure};
use super::objects::ray_object;
use super::tally::Tally;
use crate::contender::Contender;
use crate::site::{Site, path, until};

const REDIS: &str = include_str!("../../../../examples/redis.yaml");
pub(super) const ADDRESS: &str = "redis.default:6379";
const NAMESPACE: &str = "team";

pub(super) async fn delete(site: &Site, contender: &Contender, clusters: u32) -> Result<Figures> {
    let mut operator = contender.start(site)?;
    start(site).await?;
    site.namespace(NAMESPACE).await?;
    let container = json!({"name": "ray", "image": format!("rayproject/ray:{}", rayward_sandbox::Version::RAY)});
    let spec = json!({
        "rayVersion": rayward_sandbox::Version::RAY.to_string(),
        "authOptions": {"mode": "token"},
        "gcsFaultToleranceOptions": {"redisAddress": ADDRESS},
        "headGroupSpec": {"rayStartParams": {"num-cpus": "0"}, "template": {"spec": {"containers": [container]}}},
    });
    let ready = Tally::of_ready_clusters(site).await;
    for number in 1..=clusters {
        site.create(NAMESPACE, &ray_object("RayCluster", &format!("ray-{number}"), &spec)).await?;
        // More heads at once would keep each other from starting on a small machine.
        if number % 2 == 0 || number == clusters {
            ready.reaches(number, &mut operator).await?;
        }
    }
    ensure!(keys().await? >= clusters, "the clusters keep nothing in Redis");

    let began = Instant::now();
    site.delete(&path("ray.io/v1", "RayCluster", Some(NAMESPACE))).await?;
    let heads =
        format!("{}?labelSelector=ray.io/node-type=head", path("v1", "Pod", Some(NAMESPACE)));
    until("the heads", async || Ok(site.list(&heads).await?.is_empty())).await?;
    let heads_gone = Instant::now();
    for (api_version, kind) in [("ray.io/v1", "RayCluster"), ("v1", "Pod"), ("v1", "Service")] {
        let objects = path(api_version, kind, Some(NAMESPACE));
        until(kind, async || Ok(site.list(&objects).await?.is_empty())).await?;
    }
    until("Redis to be empty", async || Ok(keys().await? == 0)).await?;
    Ok(Figures::from([
        (Measure::DeletionSeconds, began.elapsed().as_secs_f64()),
        (Measure::AfterLastHeadSeconds, heads_gone.elapsed().as_secs_f64()),
    ]))
}

pub(super) async fn start(site: &Site) -> Result<()> {
    for object in serde_saphyr::from_multiple::<Value>(REDIS)? {
        site.create("default", &object).await?;
    }
    until("Redis", async || Ok(keys().await.is_ok())).await
}

async fn keys() -> Result<u32> {
    ask(ADDRESS, "DBSIZE").await
}

/// Sends Redis a command that is answered with a number.
pub(super) async fn ask(address: &str, command: &str) -> Result<u32> {
    let mut redis = BufReader::new(TcpStream::connect(address).await?);
    redis.write_all(format!("{command}\r\n").as_bytes()).await?;
    let mut answer = String::new();
    redis.read_line(&mut answer).await?;
    Ok(answer.trim_start_matches(':').trim_end().parse()?)
}
