//! The waits that users feel, on real Ray.

mod floor;

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use ray_client::{Dashboard, JobStatus, Submission, Token};
use serde_json::{Value, json};
use tokio::net::TcpListener;

pub(super) use self::floor::measure as floor;
use super::measure::{Figures, Measure};
use super::objects::ray_object;
use super::redis;
use crate::contender::Contender;
use crate::site::{Site, path, text};

/// Its cluster, a head without CPUs and one worker, is that of every wait.
const EXAMPLE: &str = include_str!("../../../../examples/rayservice.yaml");
const NAMESPACE: &str = "default";
const TOKEN: &str = "benchmark";
const POLL: Duration = Duration::from_millis(100);
/// Ray looks the head's name up at most every 30 s. A worker that is younger would reconnect sooner than a real one.
const DNS_COOL_DOWN: Duration = Duration::from_secs(33);
/// This only bounds a failure.
const PATIENCE: Duration = Duration::from_mins(5);

/// Measures every wait, or with `is_brief` only that for a job in `HTTPMode`.
pub(super) async fn measure(site: &Site, contender: &Contender, is_brief: bool) -> Result<Figures> {
    let _operator = contender.start(site)?;
    let service = prepare(site).await?;
    let spec = &service["spec"]["rayClusterConfig"];
    let leases = path("coordination.k8s.io/v1", "Lease", Some(NAMESPACE));
    poll("the operator", async || Ok(!site.list(&leases).await?.is_empty())).await?;
    // Its caches fill meanwhile.
    tokio::time::sleep(Duration::from_secs(2)).await;

    let mut figures =
        Figures::from([(Measure::HttpJobSeconds, job(site, spec, "HTTPMode").await?)]);
    if is_brief {
        return Ok(figures);
    }
    figures.insert(Measure::SubmitterJobSeconds, job(site, spec, "K8sJobMode").await?);
    let began = Instant::now();
    site.create(NAMESPACE, &service).await?;
    first_answer(&format!("greeter-serve-svc.{NAMESPACE}.svc.cluster.local")).await?;
    figures.insert(Measure::ServiceSeconds, began.elapsed().as_secs_f64());
    clear(site, "RayService").await?;
    figures.extend(scale_up_and_lose_head(site, spec.clone()).await?);
    Ok(figures)
}

/// Creates Redis, the token and the application's code, and returns the RayService.
async fn prepare(site: &Site) -> Result<Value> {
    let [code, mut service]: [Value; 2] =
        serde_saphyr::from_multiple(EXAMPLE)?.try_into().ok().context("the example has changed")?;
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "token"}, "stringData": {"auth_token": TOKEN}});
    for object in [code, secret] {
        site.create(NAMESPACE, &object).await?;
    }
    redis::start(site).await?;
    service["spec"]["rayClusterConfig"]["authOptions"] =
        json!({"mode": "token", "secretName": "token"});
    Ok(service)
}

async fn job(site: &Site, cluster: &Value, mode: &str) -> Result<f64> {
    let spec = json!({"entrypoint": "true", "submissionMode": mode, "rayClusterSpec": cluster});
    let began = Instant::now();
    site.create(NAMESPACE, &ray_object("RayJob", "brief", &spec)).await?;
    reaches(site, "RayJob", "jobDeploymentStatus", "Complete").await?;
    let seconds = began.elapsed().as_secs_f64();
    clear(site, "RayJob").await?;
    Ok(seconds)
}

async fn scale_up_and_lose_head(site: &Site, mut spec: Value) -> Result<Figures> {
    spec["gcsFaultToleranceOptions"] = json!({"redisAddress": redis::ADDRESS});
    let groups = json!({"spec": {"workerGroupSpecs": spec["workerGroupSpecs"]}});
    spec["workerGroupSpecs"][0]["replicas"] = 0.into();
    let cluster = site.create(NAMESPACE, &ray_object("RayCluster", "durable", &spec)).await?;
    reaches(site, "RayCluster", "state", "ready").await?;
    let (host, tasks) =
        (format!("durable-head-svc.{NAMESPACE}.svc.cluster.local"), Tasks::new().await?);
    tasks.submit(&host, "first").await?;

    let began = Instant::now();
    site.patch(&cluster, &groups).await?;
    tasks.signal().await?;
    let scale_up = began.elapsed().as_secs_f64();
    succeeds(&host, "first").await?;

    tokio::time::sleep(DNS_COOL_DOWN.saturating_sub(began.elapsed())).await;
    let heads =
        format!("{}?labelSelector=ray.io/node-type=head", path("v1", "Pod", Some(NAMESPACE)));
    let head = async || anyhow::Ok(site.list(&heads).await?.pop().unwrap_or_default());
    let old = head().await?["metadata"]["uid"].take();
    let began = Instant::now();
    site.delete(&heads).await?;
    // The client does not wait for the new head's readiness, since a real one need not.
    poll("a new head", async || {
        let pod = head().await?;
        Ok(pod["metadata"]["uid"] != old && pod["status"]["podIP"].is_string())
    })
    .await?;
    tasks.submit(text(&head().await?["status"]["podIP"]), "second").await?;
    tasks.signal().await?;
    Ok(Figures::from([
        (Measure::ScaleUpSeconds, scale_up),
        (Measure::HeadLossSeconds, began.elapsed().as_secs_f64()),
    ]))
}

/// Runs tasks that need a worker's CPU. Each driver, and then its task, connects to this listener.
struct Tasks(TcpListener);

impl Tasks {
    async fn new() -> Result<Self> {
        let node = tokio::net::UdpSocket::bind("0.0.0.0:0").await?;
        node.connect("kubernetes.default.svc.cluster.local:443").await?;
        Ok(Self(TcpListener::bind((node.local_addr()?.ip(), 0)).await?))
    }

    /// Submits a job, and returns once its driver is about to ask for the task.
    async fn submit(&self, host: &str, id: &str) -> Result<()> {
        let (ip, port) = (self.0.local_addr()?.ip(), self.0.local_addr()?.port());
        let script = format!(
            "import ray, socket; ray.init(); signal = lambda: socket.create_connection(('{ip}', {port})).close(); \
             signal(); ray.get(ray.remote(signal).remote())"
        );
        submit(host, id, &format!("python -c \"{script}\"")).await?;
        self.signal().await
    }

    async fn signal(&self) -> Result<()> {
        Ok(tokio::time::timeout(PATIENCE, self.0.accept())
            .await
            .context("no task ran")?
            .map(drop)?)
    }
}

fn dashboard(host: &str) -> Result<Dashboard> {
    Ok(Dashboard::new(&format!("{host}:8265"), Some(Token::new(TOKEN.as_bytes())?))?)
}

async fn submit(host: &str, id: &str, entrypoint: &str) -> Result<()> {
    let ray = dashboard(host)?;
    poll("a submission", async || Ok(ray.submit_job(&Submission { id, entrypoint }).await.is_ok()))
        .await
}

async fn succeeds(host: &str, id: &str) -> Result<()> {
    let ray = dashboard(host)?;
    poll("a job", async || Ok(ray.job(id).await?.status == JobStatus::Succeeded)).await
}

async fn first_answer(host: &str) -> Result<()> {
    // kube-proxy drops a connection that it has no rule for yet.
    let client = reqwest::Client::builder().no_proxy().connect_timeout(POLL).build()?;
    let ask = async || client.get(format!("http://{host}:8000")).send().await?.error_for_status();
    poll("an answer", async || Ok(ask().await.is_ok())).await
}

async fn reaches(site: &Site, kind: &str, field: &str, value: &str) -> Result<()> {
    let objects = path("ray.io/v1", kind, Some(NAMESPACE));
    poll(value, async || {
        Ok(site.list(&objects).await?.iter().any(|it| text(&it["status"][field]) == value))
    })
    .await
}

/// Deletes the objects of a kind, and then every pod but Redis's, so that the next wait has the machine.
async fn clear(site: &Site, kind: &str) -> Result<()> {
    let objects = path("ray.io/v1", kind, Some(NAMESPACE));
    site.delete(&objects).await?;
    let pods = format!(
        "{}?labelSelector=app!=redis&gracePeriodSeconds=1",
        path("v1", "Pod", Some(NAMESPACE))
    );
    poll("the pods to go", async || {
        site.delete(&pods).await?;
        Ok(site.list(&objects).await?.is_empty() && site.list(&pods).await?.is_empty())
    })
    .await
}

/// Polls at a steady pace, so that a longer wait is measured no less exactly.
async fn poll(what: &str, probe: impl AsyncFn() -> Result<bool>) -> Result<()> {
    let began = Instant::now();
    while !probe().await? {
        ensure!(began.elapsed() < PATIENCE, "gave up waiting for {what}");
        tokio::time::sleep(POLL).await;
    }
    Ok(())
}
