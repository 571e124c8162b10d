//! The results of one finalizer mode, as Markdown.

use std::collections::BTreeMap;

use super::axes::State;
use super::outcome::Measured;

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
