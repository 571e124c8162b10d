//! What a drain is about to do, and what came of it.

use std::fmt;

use anyhow::Result;
use kube_lifecycle::Standing;
use serde_json::{Value, json};

use super::choice::{Choice, Item};
use super::debts::Owing;
use crate::tool::{self, Format, Table, safe};

#[derive(Default)]
pub(super) struct Report {
    pub(super) deleted: Vec<Item>,
    /// Each with the reason.
    pub(super) spared: Vec<(Item, String)>,
    /// The objects with no owner that `--keep-objects` leaves running.
    pub(super) staying: Vec<Item>,
    pub(super) left: Vec<(Item, String)>,
    /// Those that are unpaid, held or retained.
    pub(super) debts: Vec<Owing>,
    /// Rayward's finalizers were taken off these.
    pub(super) released: Vec<Item>,
    /// How many debts have lost their credentials.
    pub(super) credentials_erased: usize,
    pub(super) problems: Vec<String>,
}

pub(super) fn preview(choice: &Choice) -> String {
    let doomed = choice.doomed.iter().map(|item| (item, "delete".to_owned()));
    let spared = choice.spared.iter().map(|(item, why)| (item, format!("keep: {why}")));
    table("PLAN", doomed.chain(spared))
}

impl Report {
    pub(super) fn wants_attention(&self) -> bool {
        let are_settled = self.debts.iter().all(|debt| debt.standing == Standing::Retained);
        !(self.left.is_empty() && are_settled && self.problems.is_empty())
    }

    pub(super) fn print(&self, format: Format) -> Result<()> {
        match format {
            Format::Json => tool::print_json(&self.to_json()),
            Format::Table => tool::print(self),
        }
    }

    fn to_json(&self) -> Value {
        let reference = |item: &Item| json!({"kind": item.kind.name(), "namespace": item.namespace(), "name": item.name(), "uid": item.uid()});
        let explained = |(item, reason): &(Item, String)| {
            let mut item = reference(item);
            item["reason"] = reason.as_str().into();
            item
        };
        let debt = |debt: &Owing| {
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
            "deleted": self.deleted.iter().map(reference).collect::<Value>(),
            "spared": self.spared.iter().map(explained).collect::<Value>(),
            "staying": self.staying.iter().map(reference).collect::<Value>(),
            "credentialsErased": self.credentials_erased,
            "left": self.left.iter().map(explained).collect::<Value>(),
            "debts": self.debts.iter().map(debt).collect::<Value>(),
            "released": self.released.iter().map(reference).collect::<Value>(),
            "problems": self.problems,
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Objects deleted: {}.", self.deleted.len())?;
        if !self.released.is_empty() {
            writeln!(f, "Objects freed of Rayward's finalizers: {}.", self.released.len())?;
        }
        if self.credentials_erased > 0 {
            let count = self.credentials_erased;
            writeln!(
                f,
                "Debts whose Redis credentials were erased, until a reinstall reads them again: {count}."
            )?;
        }
        if !self.staying.is_empty() {
            f.write_str(&table(
                "STAYS",
                self.staying.iter().map(|item| (item, "with its children".to_owned())),
            ))?;
            writeln!(
                f,
                "To delete these and clean up after them, run `rayward drain` while Rayward is installed."
            )?;
            writeln!(
                f,
                "`kubectl delete` works too, and leaves their keys in Redis for a reinstall or `rayward sweep`."
            )?;
        }
        let objects = self.left.iter().map(|(item, why)| (item, why.clone()));
        let debts = self.debts.iter().map(|debt| {
            let note = debt.note.as_ref().map(|note| format!(": {note}")).unwrap_or_default();
            (
                &debt.owner,
                format!("its debt for {} is {}{note}", debt.summary, debt.standing.as_str()),
            )
        });
        f.write_str(&table("LEFT", objects.chain(debts)))?;
        if !self.debts.is_empty() {
            writeln!(
                f,
                "The debts stay in the ledger, for an operator or a person to settle; see `rayward debts -A`."
            )?;
        }
        self.problems.iter().try_for_each(|problem| writeln!(f, "warning: {}", safe(problem)))
    }
}

/// Empty without rows.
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
