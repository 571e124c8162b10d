//! Reads the YAML that users keep in a string field.

use serde::de::DeserializeOwned;
use serde_saphyr::{Budget, DuplicateKeyPolicy, Options, UserMessageFormatter};

use crate::Problem;
use crate::limits::{LARGEST_YAML, MOST_YAML_NODES};

/// Reads as Kubernetes' own YAML library does: `yes` is true, `010` is eight, and the last of two
/// equal keys wins. The problem gives the line and the cause, but not the text, which may hold secrets.
pub(crate) fn parse<T: DeserializeOwned>(field: &str, text: &str) -> Result<T, Problem> {
    let mut budget = Budget::default();
    budget.max_nodes = MOST_YAML_NODES;
    budget.max_total_scalar_bytes = LARGEST_YAML;
    let mut options = Options::default();
    options.budget = Some(budget);
    options.alias_limits.max_total_replayed_events = MOST_YAML_NODES;
    options.duplicate_keys = DuplicateKeyPolicy::LastWins;
    options.legacy_octal_numbers = true;
    options.with_snippet = false;
    serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        let cause = error.without_snippet().render_with_formatter(&UserMessageFormatter);
        Problem::new(field, cause, "correct the YAML there, counting lines from the field's first")
    })
}
