//! Reads a RayJob's log: from Ray while its cluster is there, and otherwise from the Secret that keeps it.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use http_body_util::BodyExt;
use k8s_openapi::api::core::v1::Secret;
use kube::Client;
use kube::core::ObjectMeta;
use kube_lifecycle::Objects;
use ray_client::Dashboard;
use rayward_api::RayCluster;
use rayward_operator::dashboard_by_proxy;
use rayward_plan::job::{log_secret_name, read_kept_log};
use serde::Deserialize;
use serde_json::Value;

use crate::ray_object::{dashboard_access, items, text};
use crate::text::safe;

const POLL: Duration = Duration::from_secs(1);
/// How long after a job's end its last lines may take to arrive.
const LAST_LINES: Duration = Duration::from_secs(3);

/// Which part of which log to read.
pub struct LogQuery {
    /// The attempt's number, or `None` for the latest.
    pub attempt: Option<i32>,
    /// The most lines to begin with.
    pub lines: u32,
    /// Whether to go on until the job has ended.
    pub follow: bool,
}

/// Passes the log to `print`, in whole lines. That returns whether to go on.
pub async fn read(
    client: &Client,
    job: &Value,
    query: &LogQuery,
    print: &mut dyn FnMut(&[u8]) -> bool,
) -> Result<()> {
    ensure!(
        job["kind"] == "RayJob",
        "only a RayJob has a log of its own; for a pod's, use `kubectl logs`"
    );
    let status = &job["status"];
    let failed = i32::deserialize(&status["failed"]).unwrap_or(0);
    let has_ended = matches!(text(&status["jobDeploymentStatus"]), "Failed" | "Retrying");
    let latest = failed.saturating_add((!has_ended).into());
    let attempt = query.attempt.unwrap_or(latest);
    ensure!(
        (1..=latest).contains(&attempt),
        "the job has had {latest} attempts; give a number from 1 to {latest}"
    );

    let mut why_not_live = None;
    if attempt == latest {
        match read_live(client, job, query, print).await {
            Ok(()) => return Ok(()),
            Err(error) => why_not_live = Some(error),
        }
    }
    let metadata = ObjectMeta::deserialize(&job["metadata"])?;
    let name = log_secret_name(&metadata, attempt);
    let secret = Objects::of::<Secret>(client, metadata.namespace.as_deref()).get(&name).await;
    let Some(secret) = secret
        .with_context(|| format!("cannot read the Secret {name}, which would keep the log"))?
    else {
        let record = items(&status["attempts"]).iter().find(|it| it["number"] == attempt);
        let why = match (record.map(|it| text(&it["message"])), why_not_live) {
            (Some(""), _) => {
                "its cluster is gone, and only a failed attempt's log is kept".to_owned()
            }
            (Some(message), _) => {
                format!("none was kept. The attempt's record says: {}", safe(message))
            }
            (None, Some(error)) => format!("{error:#}"),
            (None, None) => "none was kept".to_owned(),
        };
        bail!("attempt {attempt} has no log to show: {why}");
    };
    let log = read_kept_log(&secret).with_context(|| {
        format!("the Secret {name} is in a format that this release cannot read")
    })?;
    let lines: Vec<_> = log.split_inclusive(|byte| *byte == b'\n').collect();
    print(&lines[lines.len().saturating_sub(query.lines as usize)..].concat());
    Ok(())
}

async fn read_live(
    client: &Client,
    job: &Value,
    query: &LogQuery,
    print: &mut dyn FnMut(&[u8]) -> bool,
) -> Result<()> {
    let status = &job["status"];
    let id = status["jobId"].as_str().filter(|_| status["jobStatus"].is_string());
    let (id, name) =
        id.zip(status["rayClusterName"].as_str()).context("the job has not started")?;
    let cluster = Objects::of::<RayCluster>(client, Some(text(&job["metadata"]["namespace"])))
        .get(name)
        .await?;
    let access = cluster.as_ref().and_then(dashboard_access).context("its cluster has no head")?;
    let dashboard = dashboard_by_proxy(client, &access).await?;
    let in_ray = dashboard.job(id).await?;
    let node = in_ray.driver_node_id.context("Ray has not started the job")?;
    if !query.follow || in_ray.status.is_final() {
        print(&dashboard.job_log_tail(id, &node, query.lines).await?);
        return Ok(());
    }
    let (mut head, body) = dashboard.job_log_stream(id, &node, query.lines)?.into_parts();
    head.uri = format!("{}{}", access.endpoint.proxy_path(), head.uri).parse()?;
    let mut partial_line = Vec::new();
    let stream = async {
        let response = client.send(http::Request::from_parts(head, body.into())).await?;
        ensure!(response.status().is_success(), "Ray answers {}", response.status());
        let mut body = response.into_body();
        // The stream breaks off when the cluster is deleted, which is no failure.
        while let Some(Ok(frame)) = body.frame().await {
            partial_line.extend(frame.into_data().unwrap_or_default());
            let whole = partial_line
                .iter()
                .rposition(|byte| matches!(byte, b'\n' | b'\r'))
                .map_or(0, |at| at + 1);
            if !print(partial_line.drain(..whole).as_slice()) {
                break;
            }
        }
        Ok(())
    };
    tokio::select! {
        result = stream => result?,
        () = end_of(&dashboard, id) => {}
    }
    print(&partial_line);
    Ok(())
}

async fn end_of(dashboard: &Dashboard, id: &str) {
    while !dashboard.job(id).await.is_ok_and(|job| job.status.is_final()) {
        tokio::time::sleep(POLL).await;
    }
    tokio::time::sleep(LAST_LINES).await;
}
