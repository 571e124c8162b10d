//! Ties each deliberate difference to its row in docs/differences.md.

use anyhow::Result;
use serde::Deserialize;

use super::Difference;

/// In every pattern, `*` stands for any text.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Known {
    /// The row's first cell.
    pub(super) row: String,
    fields: Vec<String>,
    /// Patterns for the two values, as JSON, and for the file and object.
    peer: Option<String>,
    rayward: Option<String>,
    place: Option<String>,
}

impl Known {
    pub(super) fn all() -> Result<Vec<Self>> {
        Ok(serde_saphyr::from_str(include_str!("known.yaml"))?)
    }

    pub(super) fn explains(&self, Difference { place, field, peers, ours }: &Difference) -> bool {
        let allows =
            |pattern: &Option<String>, text| pattern.as_ref().is_none_or(|it| matches(it, text));
        self.fields.iter().any(|pattern| matches(pattern, field))
            && allows(&self.peer, peers)
            && allows(&self.rayward, ours)
            && allows(&self.place, place)
    }
}

/// Glob crates give `[`, `{` and `/` a meaning, and fields and JSON are full of them.
fn matches(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    text.strip_prefix(start).is_some_and(|text| {
        rest.is_empty() || text.char_indices().any(|(at, _)| matches(rest, &text[at..]))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_is_a_row_of_the_table() {
        let table = include_str!("../../../../docs/differences.md");
        for Known { row, .. } in Known::all().unwrap() {
            assert!(table.contains(&format!("\n| {row} |")), "{row}");
        }
    }

    #[test]
    fn a_pattern_matches_the_whole_text() {
        assert!(matches("Pod.*.args[]", "Pod.spec.a.args[]") && matches("a*", "a"));
        assert!(!matches("Pod.*.args", "Pod.spec.a.args[]") && !matches("spec*", "Pod.spec"));
    }
}
