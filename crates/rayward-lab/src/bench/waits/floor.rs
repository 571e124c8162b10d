//! The same waits with no operator: `ray start` in two pods that are running already.

use std::process::Stdio;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Child;

use super::{
    NAMESPACE, TOKEN, Tasks, clear, dashboard, first_answer, poll, prepare, submit, succeeds,
};
use crate::bench::measure::{Figures, Measure};
use crate::bench::redis;
use crate::site::{Site, path, text};

const HEAD: &str = "ray start --head --num-cpus=0 --dashboard-host=0.0.0.0 --disable-usage-stats";

struct Pods<'a> {
    site: &'a Site,
    head_ip: String,
    /// The shells whose children Ray's processes are.
    shells: Vec<Child>,
}

pub(in crate::bench) async fn measure(site: &Site, is_brief: bool) -> Result<Figures> {
    let service = prepare(site).await?;
    let cluster = &service["spec"]["rayClusterConfig"];

    let mut pods = Pods::create(site, cluster).await?;
    let began = Instant::now();
    pods.run("head", HEAD).await?;
    pods.start_worker().await?;
    submit(&pods.head_ip, "brief", "true").await?;
    succeeds(&pods.head_ip, "brief").await?;
    let seconds = began.elapsed().as_secs_f64();
    let mut figures = Figures::from([(Measure::HttpJobSeconds, seconds)]);
    if is_brief {
        return Ok(figures);
    }
    figures.insert(Measure::SubmitterJobSeconds, seconds);

    let config: Value = serde_saphyr::from_str(text(&service["spec"]["serveConfigV2"]))?;
    let mut pods = Pods::create(site, cluster).await?;
    let began = Instant::now();
    pods.run("head", HEAD).await?;
    pods.start_worker().await?;
    dashboard(&pods.head_ip)?.deploy(config.to_string()).await?;
    first_answer(&pods.head_ip).await?;
    figures.insert(Measure::ServiceSeconds, began.elapsed().as_secs_f64());

    let (mut pods, tasks) = (Pods::create(site, cluster).await?, Tasks::new().await?);
    let durable = format!("RAY_REDIS_ADDRESS={} {HEAD}", redis::ADDRESS);
    pods.run("head", &durable).await?;
    tasks.submit(&pods.head_ip, "first").await?;
    let began = Instant::now();
    let head_ip = pods.head_ip.clone();
    let task = async { tasks.signal().await.map(|()| began.elapsed().as_secs_f64()) };
    figures.insert(Measure::ScaleUpSeconds, tokio::try_join!(task, pods.start_worker())?.0);
    succeeds(&head_ip, "first").await?;

    pods.run("head", "ray stop --force").await?;
    let began = Instant::now();
    pods.run("head", &durable).await?;
    tasks.submit(&head_ip, "second").await?;
    tasks.signal().await?;
    figures.insert(Measure::HeadLossSeconds, began.elapsed().as_secs_f64());
    Ok(figures)
}

impl<'a> Pods<'a> {
    /// Replaces any earlier pods with two that only sleep.
    async fn create(site: &'a Site, cluster: &Value) -> Result<Self> {
        clear(site, "RayCluster").await?;
        for name in ["head", "worker"] {
            let mut spec = cluster["headGroupSpec"]["template"]["spec"].clone();
            spec["containers"][0]["command"] = json!(["sleep", "infinity"]);
            site.create(NAMESPACE, &json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec})).await?;
        }
        let running = format!(
            "{}?labelSelector=app!=redis&fieldSelector=status.phase=Running",
            path("v1", "Pod", Some(NAMESPACE))
        );
        poll("the pods", async || Ok(site.list(&running).await?.len() == 2)).await?;
        let head_ip = text(&site.list(&running).await?[0]["status"]["podIP"]).to_owned();
        Ok(Self { site, head_ip, shells: Vec::new() })
    }

    async fn start_worker(&mut self) -> Result<()> {
        let address = &self.head_ip;
        let command = format!(
            "RAY_gcs_rpc_server_reconnect_timeout_s=600 ray start --num-cpus=1 --address={address}:6379"
        );
        self.run("worker", &command).await
    }

    /// Runs a command to its end, and keeps what it has started.
    async fn run(&mut self, pod: &str, command: &str) -> Result<()> {
        let script = format!(
            "export RAY_AUTH_MODE=token RAY_AUTH_TOKEN={TOKEN}; {command} &>/tmp/log && echo done && sleep infinity; tail /tmp/log >&2"
        );
        let mut shell =
            self.site.access.exec(NAMESPACE, pod, None, ["bash", "-c", &script]).await?;
        let mut shell = shell.stdin(Stdio::null()).stdout(Stdio::piped()).spawn()?;
        let line =
            BufReader::new(shell.stdout.take().context("no pipe")?).lines().next_line().await?;
        ensure!(line.is_some(), "`{command}` failed");
        self.shells.push(shell);
        Ok(())
    }
}
