//! `rayward status`: one screen about one Ray object, or a list of clusters. It only reads.

mod list;

use std::fmt;
use std::process::ExitCode;

use anyhow::Result;
use jiff::Timestamp;
use kube_lifecycle::ClusterArgs;
use rayward_tools::doctor::brief;
use rayward_tools::health::{Health, Verdict};
use rayward_tools::ray_object;
use rayward_tools::rescue::kinds::Reference;
use rayward_tools::status::Overview;
use serde_json::{Value, json};

use crate::invocation::Invocation;
use crate::tool::{self, Format, Output, Table, paragraph};

/// The most rows of each table. `-o json` has them all.
const MOST_ROWS: usize = 6;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  rayward status -A
  rayward status -n ml rayjob/train
  rayward status raycluster/hello -o json

Exits with 1 if something is wrong with the object, or with a cluster of the list.")]
pub(crate) struct Args {
    /// The object, such as rayjob/train [default: list the clusters]
    #[arg(value_name = "KIND/NAME")]
    reference: Option<Reference>,
    /// The namespace [default: the kubeconfig's]
    #[arg(short, long, value_name = "NAME", value_parser = tool::name)]
    namespace: Option<String>,
    /// List the clusters of every namespace
    #[arg(short = 'A', long, conflicts_with_all = ["reference", "namespace"])]
    all_namespaces: bool,
    /// List only the clusters with these labels
    #[arg(short = 'l', long, value_name = "LABELS", value_parser = tool::selector, conflicts_with = "reference")]
    selector: Option<String>,
    #[command(flatten)]
    cluster: ClusterArgs,
    #[command(flatten)]
    output: Output,
}

pub(crate) async fn run(args: Args) -> Result<ExitCode> {
    let client = tool::connect(&args.cluster).await?;
    let namespace = args.namespace.as_deref().unwrap_or(client.default_namespace());
    let Some(reference) = &args.reference else {
        let namespace = (!args.all_namespaces).then_some(namespace);
        return list::run(&client, namespace, args.selector.as_deref(), args.output.format).await;
    };
    let object = ray_object::get(&client, namespace, reference).await?;
    let overview = Overview::gather(&client, &object).await;
    match args.output.format {
        Format::Json => tool::print_json(&json!(overview))?,
        Format::Table => tool::print(Screen(&overview))?,
    }
    Ok(tool::exit_code(is_wrong(&overview.health)))
}

fn is_wrong(health: &Health) -> bool {
    matches!(health.verdict, Verdict::Broken | Verdict::Unobserved)
}

struct Screen<'a>(&'a Overview);

impl fmt::Display for Screen<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Overview {
            kind,
            namespace,
            name,
            health,
            notices,
            groups,
            pods,
            applications,
            demands,
            attempts,
            events,
            unread,
        } = self.0;
        let is_cause = attempts.last().is_some_and(|it| it["cause"] == health.reason);
        let age = match health.since {
            Some(end) if is_cause => format!(" failure, {} ago", ago(Some(end))),
            Some(since) => format!(" for {}", ago(Some(since))),
            None => String::new(),
        };
        writeln!(
            f,
            "{}",
            paragraph(&format!("{kind} {namespace}/{name}: {}{age}", health.reason), "")
        )?;
        if !health.message.is_empty() {
            writeln!(f, "{}", paragraph(&health.message, "  "))?;
        }
        for notice in notices {
            writeln!(f, "{}", paragraph(notice, "  "))?;
        }
        table(f, ["CLUSTER", "GROUP", "READY"], groups, |it| {
            [it.cluster.clone(), it.name.clone(), format!("{}/{}", it.ready, it.wanted)]
        })?;
        table(f, ["POD", "STATE", "RESTARTS", "NODE"], pods, |it| {
            [it.name.clone(), it.state.clone(), it.restarts.to_string(), it.node.clone()]
        })?;
        table(f, ["APPLICATION", "CLUSTER", "STATE", "MESSAGE"], applications, |it| {
            [
                it.name.clone(),
                it.cluster.clone(),
                it.state.clone(),
                it.message.clone().unwrap_or_default(),
            ]
        })?;
        table(f, ["DEMAND THAT RAY CANNOT MEET YET"], demands, |it| [it.clone()])?;
        let recent = &attempts[attempts.len().saturating_sub(MOST_ROWS)..];
        table(f, ["ATTEMPT", "AGE", "EXIT", "CAUSE", "MESSAGE"], recent, |it| {
            let ended = ago(it["endTime"].as_str().and_then(|text| text.parse().ok()));
            [
                cell(&it["number"]),
                ended,
                cell(&it["exitCode"]),
                cell(&it["cause"]),
                cell(&it["message"]),
            ]
        })?;
        table(f, ["AGE", "EVENT", "MESSAGE"], events, |it| {
            [ago(it.time), it.reason.clone(), it.message.clone()]
        })?;
        for what in unread {
            writeln!(f, "\n{}", paragraph(&format!("Could not read {what}"), ""))?;
        }
        if let Some(step) = health.next_step {
            let pod = pods.first().map_or("POD", |pod| &pod.name);
            let step = step
                .replace("NAME`", &format!("{name} -n {namespace}`"))
                .replace("POD`", &format!("{pod} -n {namespace}`"));
            writeln!(
                f,
                "\n{}",
                paragraph(&format!("Next: {}", Invocation::current().reword(&step)), "")
            )?;
        }
        Ok(())
    }
}

/// Writes a table of the first rows, unless there are none.
fn table<T, const COLUMNS: usize>(
    f: &mut fmt::Formatter<'_>,
    headings: [&str; COLUMNS],
    rows: &[T],
    cells: impl Fn(&T) -> [String; COLUMNS],
) -> fmt::Result {
    let mut table = Table::new(headings);
    for row in rows.iter().take(MOST_ROWS) {
        table.row(cells(row).each_ref().map(String::as_str));
    }
    match rows.len() {
        0 => Ok(()),
        1..=MOST_ROWS => write!(f, "\n{table}"),
        count => writeln!(f, "\n{table}and {} more, which -o json lists", count - MOST_ROWS),
    }
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn ago(time: Option<Timestamp>) -> String {
    time.map(|time| brief(Timestamp::now().duration_since(time))).unwrap_or_default()
}
