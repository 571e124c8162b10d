//! What a drain is about to do, and what came of it.

use std::fmt;

use anyhow::Result;
use rayward_tools::drain::{Choice, DrainReport, Item, OpenDebt};
use serde_json::{Value, json};

use crate::tool::{self, Format, Table, safe};

pub(super) fn preview(choice: &Choice) -> String {
    let terminating = choice.terminating.iter().map(|item| (item, "delete".to_owned()));
    let spared = choice.spared.iter().map(|(item, why)| (item, format!("keep: {why}")));
    table("PLAN", terminating.chain(spared))
}

pub(super) fn print(report: &DrainReport, format: Format) -> Result<()> {
    match format {
        Format::Json => tool::print_json(&to_json(report)),
        Format::Table => tool::print(Text(report)),
    }
}

fn to_json(report: &DrainReport) -> Value {
    let reference = |item: &Item| json!({"kind": item.kind.name(), "namespace": item.namespace(), "name": item.name(), "uid": item.uid()});
    let explained = |(item, reason): &(Item, String)| {
        let mut item = reference(item);
        item["reason"] = reason.as_str().into();
        item
    };
    let debt = |debt: &OpenDebt| {
        json!({
            "name": debt.name,
            "ledger": debt.ledger,
            "owner": reference(&debt.owner),
            "standing": debt.standing,
            "summary": debt.summary,
            "note": debt.note,
        })
    };
    json!({
        "deleted": report.deleted.iter().map(reference).collect::<Value>(),
        "spared": report.spared.iter().map(explained).collect::<Value>(),
        "staying": report.staying.iter().map(reference).collect::<Value>(),
        "credentialsErased": report.credentials_erased,
        "left": report.left.iter().map(explained).collect::<Value>(),
        "debts": report.debts.iter().map(debt).collect::<Value>(),
        "released": report.released.iter().map(reference).collect::<Value>(),
        "problems": report.problems,
    })
}

/// A report as lines and tables.
struct Text<'a>(&'a DrainReport);

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(report) = self;
        writeln!(f, "Objects deleted: {}.", report.deleted.len())?;
        if !report.released.is_empty() {
            writeln!(f, "Objects freed of Rayward's finalizers: {}.", report.released.len())?;
        }
        if report.credentials_erased > 0 {
            let count = report.credentials_erased;
            writeln!(
                f,
                "Debts whose Redis credentials were erased, until a reinstall reads them again: {count}."
            )?;
        }
        if !report.staying.is_empty() {
            f.write_str(&table(
                "STAYS",
                report.staying.iter().map(|item| (item, "with its children".to_owned())),
            ))?;
            writeln!(
                f,
                "To delete these and clean up after them, install Rayward again and run `rayward drain`."
            )?;
            writeln!(
                f,
                "`kubectl delete` works too, and leaves their keys in Redis for a reinstall or `rayward sweep`."
            )?;
        }
        let objects = report.left.iter().map(|(item, why)| (item, why.clone()));
        let debts = report.debts.iter().map(|debt| {
            let note = debt.note.as_ref().map(|note| format!(": {note}")).unwrap_or_default();
            (
                &debt.owner,
                format!("its debt for {} is {}{note}", debt.summary, debt.standing.as_str()),
            )
        });
        f.write_str(&table("LEFT", objects.chain(debts)))?;
        if !report.debts.is_empty() {
            writeln!(
                f,
                "The debts stay in the ledger, for an operator or a person to settle; see `rayward debts -A`."
            )?;
        }
        report.problems.iter().try_for_each(|problem| writeln!(f, "warning: {}", safe(problem)))
    }
}

/// Formats a table of objects, or an empty string if there are none.
fn table<'a>(heading: &str, rows: impl Iterator<Item = (&'a Item, String)>) -> String {
    let mut rows = rows.peekable();
    if rows.peek().is_none() {
        return String::new();
    }
    let mut table = Table::new(["NAMESPACE", "KIND", "NAME", heading]);
    for (item, text) in rows {
        table.row([item.namespace(), item.kind.name(), item.name(), &text]);
    }
    table.to_string()
}
