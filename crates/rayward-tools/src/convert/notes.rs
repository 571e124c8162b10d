//! A conversion's warnings and errors, and the readers of legacy fields that add them.

use rayward_api::Problem;
use serde_json::Value;

/// The warnings and errors of a conversion. Each problem names a field of the legacy cluster.
#[derive(Default)]
pub struct Notes {
    /// Each warning tells of something that was lost or changed.
    pub warnings: Vec<Problem>,
    /// Each error makes the result unusable.
    pub errors: Vec<Problem>,
    /// The start of a path in the result, and where that part came from.
    origins: Vec<(String, String)>,
}

impl Notes {
    pub(super) fn warn(
        &mut self,
        field: &str,
        cause: impl Into<String>,
        remedy: impl Into<String>,
    ) {
        let warning = Problem::new(field, cause, remedy);
        // The start commands are read once for each group.
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    pub(super) fn fail(
        &mut self,
        field: &str,
        cause: impl Into<String>,
        remedy: impl Into<String>,
    ) {
        self.errors.push(Problem::new(field, cause, remedy));
    }

    pub(super) fn trace(&mut self, result: String, original: String) {
        self.origins.push((result, original));
    }

    /// Moves a problem with the result to the legacy field where the user can fix it.
    pub fn in_the_original(&self, problem: &Problem) -> Problem {
        let moved = |(result, original): &(String, String)| {
            Some(format!("{original}{}", problem.field.strip_prefix(result.as_str())?))
        };
        let field = self.origins.iter().find_map(moved).unwrap_or_else(|| problem.field.clone());
        Problem::new(field, &problem.cause, &problem.remedy)
    }

    /// A number that is not negative, with or without quotes.
    pub(super) fn number(&mut self, field: &str, value: &Value) -> Option<f64> {
        let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
        let number = number.filter(|number| number.is_finite() && *number >= 0.0);
        if number.is_none() && !value.is_null() {
            self.fail(field, "it is not a number of 0 or more", "write one");
        }
        number
    }

    pub(super) fn count(&mut self, field: &str, value: &Value) -> Option<i32> {
        let count = self.number(field, value)?.to_string().parse().ok();
        if count.is_none() {
            self.fail(field, "it is not a whole number below 2147483648", "write one");
        }
        count
    }

    pub(super) fn list<'a>(&mut self, field: &str, value: &'a Value) -> &'a [Value] {
        if !value.is_array() && !value.is_null() {
            self.fail(field, "it must be a list", "start each entry with a dash");
        }
        value.as_array().map_or(&[], Vec::as_slice)
    }

    /// Warns of each field that the legacy operator's CRD did not have either.
    pub(super) fn ignore_others(&mut self, path: &str, object: &Value, known: &[&str]) {
        for key in object.as_object().into_iter().flat_map(|fields| fields.keys()) {
            if !known.contains(&key.as_str()) {
                let remedy = if key.to_lowercase().ends_with("setupcommands") {
                    "if they are needed, put them in the start commands or the image"
                } else {
                    "check its spelling"
                };
                self.warn(
                    &format!("{path}.{key}"),
                    "it has no counterpart, and is left out",
                    remedy,
                );
            }
        }
    }
}

/// A name, which YAML may have read as a number.
pub(super) fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned).or_else(|| value.as_i64().map(|number| number.to_string()))
}
