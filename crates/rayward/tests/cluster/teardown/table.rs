//! The results, as Markdown.

use std::collections::{BTreeMap, BTreeSet};

use super::axes::{Action, State};
use super::outcome::{Cell, Deletion, Keys, Measured};

/// Each cell of one finalizer mode.
pub(super) fn markdown(measured: &[Measured]) -> String {
    let mut rows = BTreeMap::<_, Vec<_>>::new();
    for it in measured {
        rows.entry((it.row.action, it.row.fate)).or_default().push(it);
    }
    let mut lines = vec![
        format!("| Deleted | Operator | {} |", State::ALL.map(State::title).join(" | ")),
        format!("|---|---|{}", "---|".repeat(State::ALL.len())),
    ];
    for ((action, fate), versions) in rows {
        let cells = State::ALL.map(|state| cell(&versions, state)).join(" | ");
        lines.push(format!("| {} | {} | {cells} |", action.title(), fate.title()));
    }
    lines.join("\n")
}

/// The modes side by side, with a count of the cells in which something went wrong.
pub(super) fn summary(measured: &[Measured]) -> String {
    let modes: BTreeSet<_> = measured.iter().map(|it| it.row.finalizers).collect();
    let line = |title: &str, actions: &[Action]| {
        let columns = modes.iter().map(|&mode| {
            let is_in =
                |it: &&Measured| it.row.finalizers == mode && actions.contains(&it.row.action);
            tally(&measured.iter().filter(is_in).collect::<Vec<_>>())
        });
        format!("| {title} | {} |", columns.collect::<Vec<_>>().join(" | "))
    };
    let titles: Vec<_> = modes.iter().map(|mode| format!("`{mode}`")).collect();
    let mut lines = vec![
        format!("| Deleted | {} |", titles.join(" | ")),
        format!("|---|{}", "---|".repeat(modes.len())),
    ];
    lines.extend(Action::ALL.map(|action| line(action.title(), &[action])));
    lines.push(line("All", &Action::ALL));
    lines.join("\n")
}

fn tally(rows: &[&Measured]) -> String {
    let cells = || rows.iter().flat_map(|it| it.cells.iter().flatten());
    let count = |test: fn(&Cell) -> bool| cells().filter(|cell| test(cell)).count();
    let counts = [
        (count(|it| matches!(it.deletion, Deletion::Unaided | Deletion::Released)), "go"),
        (count(|it| it.deletion == Deletion::Waited), "**wait**"),
        (count(|it| it.deletion == Deletion::Wedged), "**wedge**"),
        (count(|it| matches!(it.keys, Keys::Leaked(_))), "leak"),
        (count(|it| matches!(it.keys, Keys::Owed(_))), "stay owed"),
        (count(|it| it.lost_keys_in_use), "**LOSE KEYS**"),
        (rows.len() * State::ALL.len() - cells().count(), "not measured"),
    ];
    let found = counts.iter().filter(|(count, _)| *count > 0);
    found.map(|(count, what)| format!("{count} {what}")).collect::<Vec<_>>().join(", ")
}

/// Names the Kubernetes versions only where they differ.
fn cell(versions: &[&Measured], state: State) -> String {
    let text = |measured: &Measured| {
        let cell = measured.cells.iter().flatten().find(|cell| cell.state == state);
        cell.map_or_else(|| "not measured".to_owned(), ToString::to_string)
    };
    if versions.iter().all(|it| text(it) == text(versions[0])) {
        return text(versions[0]);
    }
    let each = versions.iter().map(|it| format!("{}: {}", it.row.kubernetes, text(it)));
    each.collect::<Vec<_>>().join("<br>")
}
