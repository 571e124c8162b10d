//! The list of clusters, with what each holds and when it expires.

use std::process::ExitCode;

use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};
use kube::Client;
use rayward_tools::doctor::brief;
use rayward_tools::fleet::{self, ClusterRow, Use};
use serde_json::json;

use super::{ago, is_wrong};
use crate::tool::{self, Format, Table, paragraph};

pub(super) async fn run(
    client: &Client,
    namespace: Option<&str>,
    selector: Option<&str>,
    format: Format,
) -> Result<ExitCode> {
    let rows = fleet::list(client, namespace, selector).await.context("cannot list RayClusters")?;
    match format {
        Format::Json => tool::print_json(&json!({"clusters": rows}))?,
        Format::Table if rows.is_empty() => tool::print("There is no RayCluster.\n")?,
        Format::Table => print_table(&rows)?,
    }
    Ok(tool::exit_code(rows.iter().any(|row| is_wrong(&row.health))))
}

fn print_table(rows: &[ClusterRow]) -> Result<()> {
    let mut table = Table::new([
        "NAMESPACE",
        "NAME",
        "STATUS",
        "CPUS",
        "GPUS",
        "AGE",
        "IDLE",
        "EXPIRES",
        "OWNER",
    ]);
    let mut unknown = None;
    for row in rows {
        let idle = match &row.usage {
            Use::NotRunning => String::new(),
            Use::Busy => "busy".to_owned(),
            Use::Idle { since } => ago(Some(*since)),
            Use::IdleAtMost { since } => format!("<={}", ago(Some(*since))),
            Use::Unknown { why } => {
                unknown.get_or_insert(format!(
                    "Ray on {}/{} could not be asked: {why}",
                    row.namespace, row.name
                ));
                "unknown".to_owned()
            }
        };
        let left = row
            .expiry_time
            .map(|end| end.duration_since(Timestamp::now()).max(SignedDuration::ZERO));
        table.row([
            &row.namespace,
            &row.name,
            &row.health.reason,
            &row.cpus,
            &row.gpus,
            &ago(row.creation_time),
            &idle,
            &left.map(|left| format!("in {}", brief(left))).unwrap_or_default(),
            row.owner.as_deref().unwrap_or_default(),
        ]);
    }
    tool::print(table)?;
    unknown.map_or(Ok(()), |why| tool::print(format_args!("\n{}\n", paragraph(&why, ""))))
}
