//! Ray's state API: what runs on a cluster, and where.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::{Dashboard, Error};

/// The most rows that are asked for. Ray's default is 100.
pub(crate) const MOST_ROWS: usize = 5000;

#[derive(Deserialize)]
struct Reply<T> {
    data: Data<T>,
}

#[derive(Deserialize)]
struct Data<T> {
    result: Rows<T>,
}

#[derive(Deserialize)]
pub(crate) struct Rows<T> {
    pub(crate) result: Vec<T>,
    /// The number of rows before any filter or limit.
    #[serde(default)]
    pub(crate) total: u64,
    /// How many of those the dashboard has looked at.
    #[serde(default)]
    pub(crate) num_after_truncation: u64,
}

#[derive(Deserialize)]
struct Work {
    node_id: Option<String>,
}

#[derive(Deserialize)]
struct Node {
    node_id: String,
    node_ip: String,
}

impl Dashboard {
    /// The number of running tasks and living actors on each node that has any, by its IP address.
    pub async fn work_by_ip(&self) -> Result<BTreeMap<String, usize>, Error> {
        let nodes = self.list::<Node>("nodes", "state", "ALIVE", MOST_ROWS).await?.result;
        let ips: BTreeMap<_, _> = nodes.into_iter().map(|it| (it.node_id, it.node_ip)).collect();
        let mut counts = BTreeMap::new();
        for (kind, state) in [("tasks", "RUNNING"), ("actors", "ALIVE")] {
            let rows = self.list::<Work>(kind, "state", state, MOST_ROWS).await?.result;
            let places = rows.iter().filter_map(|work| ips.get(work.node_id.as_ref()?));
            for ip in places.filter(|ip| ip.parse::<std::net::IpAddr>().is_ok()) {
                *counts.entry(ip.clone()).or_default() += 1;
            }
        }
        Ok(counts)
    }

    /// Whether a job is pending or running. A connected driver counts as a running job.
    pub async fn has_active_job(&self) -> Result<bool, Error> {
        Ok(self.count_ended_jobs().await?.is_none())
    }

    /// The number of jobs that Ray remembers, or `None` while one of them is pending or running.
    pub(crate) async fn count_ended_jobs(&self) -> Result<Option<u64>, Error> {
        let mut total = 0;
        // In this order, a job that starts between the two requests is not missed.
        for status in ["PENDING", "RUNNING"] {
            let rows = self.list::<IgnoredAny>("jobs", "status", status, 1).await?;
            if !rows.result.is_empty() {
                return Ok(None);
            }
            total = rows.total;
        }
        Ok(Some(total))
    }

    /// The resource demands that wait for a node, one line each, as `ray status` prints them.
    pub async fn pending_demands(&self) -> Result<Vec<String>, Error> {
        let reply: serde_json::Value = self.get("/api/cluster_status?format=1").await?;
        let lines = reply["data"]["clusterStatus"].as_str().unwrap_or_default().lines();
        Ok(lines
            .filter(|line| line.contains("+ pending"))
            .map(|line| line.trim().to_owned())
            .collect())
    }

    /// The first rows of one kind in which a field has this value.
    pub(crate) async fn list<T: DeserializeOwned>(
        &self,
        kind: &str,
        field: &str,
        value: &str,
        limit: usize,
    ) -> Result<Rows<T>, Error> {
        let filter = format!("filter_keys={field}&filter_predicates=%3D&filter_values={value}");
        let reply: Reply<T> = self.get(&format!("/api/v0/{kind}?limit={limit}&{filter}")).await?;
        let mut rows = reply.data.result;
        rows.result.truncate(limit);
        Ok(rows)
    }
}
