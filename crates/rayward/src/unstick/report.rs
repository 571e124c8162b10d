//! What `unstick` will do and has done, as text and as JSON.

use std::fmt;
use std::time::Duration;

use jiff::Timestamp;
use rayward_tools::budgets::Budget;
use rayward_tools::rescue::finalizers::known;
use rayward_tools::rescue::free::Freed;
use rayward_tools::rescue::stuck::{Stuck, finalizers_of};
use rayward_tools::rescue::task::CleanupTask;
use serde_json::{Value, json};

use crate::tool::safe;

pub(super) struct UnstickReport {
    pub(super) items: Vec<Item>,
    /// The PodDisruptionBudgets that no operator will remove, each with whether it has been deleted.
    pub(super) budgets: Vec<(Budget, bool)>,
    /// The objects that are left alone, each with the field manager that is at work on it.
    pub(super) active: Vec<(Stuck, String)>,
    pub(super) unread: Vec<String>,
}

pub(super) struct Item {
    pub(super) stuck: Stuck,
    pub(super) task: CleanupTask,
    pub(super) outcome: UnstickOutcome,
}

pub(super) enum UnstickOutcome {
    Planned,
    Freed(Freed),
    /// It went by itself, after it was shown.
    Gone,
    Failed(String),
}

impl UnstickReport {
    pub(super) fn needs_attention(&self) -> bool {
        let is_settled = |item: &Item| match &item.outcome {
            UnstickOutcome::Freed(freed) => freed.cleanup.leak().is_none(),
            UnstickOutcome::Gone => true,
            UnstickOutcome::Planned | UnstickOutcome::Failed(_) => false,
        };
        self.budgets.iter().any(|(_, is_deleted)| !is_deleted)
            || !self.unread.is_empty()
            || !self.active.is_empty()
            || !self.items.iter().all(is_settled)
    }

    pub(super) fn to_json(&self) -> Value {
        let item = |Item { stuck, task, outcome }: &Item| {
            let mut json = match outcome {
                UnstickOutcome::Planned => json!({"result": "planned"}),
                UnstickOutcome::Gone => json!({"result": "gone"}),
                UnstickOutcome::Failed(error) => json!({"result": "failed", "error": error}),
                UnstickOutcome::Freed(Freed { cleanup, copy, record }) => {
                    json!({"result": "freed", "cleanup": cleanup.to_json(), "copy": copy, "record": record})
                }
            };
            json["object"] = stuck.reference();
            json["deletionTimestamp"] = json!(stuck.meta.deletion_timestamp);
            json["finalizers"] = json!(stuck.finalizers);
            json["plan"] = task.to_json();
            json
        };
        let active = |(stuck, manager): &(Stuck, String)| json!({"object": stuck.reference(), "manager": manager});
        let active: Value = self.active.iter().map(active).collect();
        let budget =
            |(it, is_deleted): &(Budget, bool)| json!({"object": it, "deleted": is_deleted});
        let budgets: Value = self.budgets.iter().map(budget).collect();
        json!({"items": self.items.iter().map(item).collect::<Value>(), "budgets": budgets, "active": active, "unread": self.unread})
    }
}

impl fmt::Display for UnstickReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (stuck, manager) in &self.active {
            writeln!(f, "{} is not stuck, and is left alone", safe(&stuck.to_string()))?;
            line(
                f,
                "why",
                format_args!("{manager} has just changed it, so its controller is still at work"),
            )?;
            line(
                f,
                "next",
                "wait for that; if it never ends, stop that controller or add --quiet-period=0s",
            )?;
        }
        for (budget, _) in &self.budgets {
            writeln!(
                f,
                "{} blocks node drains, and no running operator will end that",
                safe(&budget.to_string())
            )?;
            line(f, "work", "delete it")?;
        }
        if self.items.is_empty() && self.active.is_empty() && self.budgets.is_empty() {
            return writeln!(
                f,
                "No finalizer was found to remove. `rayward doctor` says what else a deletion waits for."
            );
        }
        self.items.iter().try_for_each(|item| writeln!(f, "{item}"))
    }
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { stuck, task, .. } = self;
        let deleted = stuck.meta.deletion_timestamp.as_ref();
        let age = deleted.map_or(0, |it| Timestamp::now().duration_since(it.0).as_secs());
        let age = humantime::format_duration(Duration::from_secs(age.try_into().unwrap_or(0)));
        writeln!(f, "{}, deleted {age} ago", safe(&stuck.to_string()))?;
        line(f, "work", task)?;
        if let CleanupTask::Leave(leak) = task {
            // Quoting has made it printable, and to escape it again would change it.
            writeln!(f, "  remedy {}", leak.remedy)?;
        }
        for name in finalizers_of(&stuck.object) {
            let is_removed = stuck.finalizers.iter().any(|it| it == name);
            let owner = known(&stuck.kind, name).map(|it| format!(", of {}", it.owner.name()));
            let label = if is_removed { "remove" } else { "keep" };
            line(f, label, format_args!("{name}{}", owner.unwrap_or_default()))?;
        }
        Ok(())
    }
}

impl fmt::Display for UnstickOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Planned => Ok(()),
            Self::Gone => line(f, "gone", "it went by itself, and nothing was done"),
            Self::Freed(Freed { cleanup, copy, record }) => {
                line(f, "freed", cleanup)?;
                line(f, "copy", copy)?;
                line(f, "record", record)
            }
            Self::Failed(error) => {
                line(f, "failed", error)?;
                line(f, "next", "run this again; if the work cannot be done, add --skip-cleanup")
            }
        }
    }
}

fn line(f: &mut fmt::Formatter<'_>, label: &str, text: impl fmt::Display) -> fmt::Result {
    writeln!(f, "  {label:7}{}", safe(&text.to_string()))
}

#[cfg(test)]
mod tests {
    use rayward_api::RayJob;
    use rayward_tools::rescue::kinds::Kind;
    use rayward_tools::rescue::stuck::Wanted;
    use rayward_tools::rescue::task::Leak;
    use rayward_tools::text::quote;

    use super::*;

    #[test]
    fn a_remedy_is_shown_as_it_was_quoted() {
        let metadata = json!({"deletionTimestamp": Timestamp::UNIX_EPOCH, "finalizers": ["ray.io/rayjob-finalizer"]});
        let stuck = Stuck::of(&Kind::of::<RayJob>(), json!({"metadata": metadata}), &Wanted::Known);
        let id = "it's\x1b[2J";
        let remedy = format!("ray job stop -- {}", quote(id));
        let leak =
            Leak { what: id.into(), why: id.into(), remedy: remedy.clone(), may_pass: false };
        let item = Item {
            stuck: stuck.unwrap(),
            task: CleanupTask::Leave(leak),
            outcome: UnstickOutcome::Planned,
        };
        let shown = item.to_string();
        assert!(shown.contains(&remedy) && !shown.contains('\x1b'), "{shown:?}");
    }
}
