//! What validation reports.

use std::fmt;

/// Something wrong with an object, and how to put it right. It never quotes a value that could be a secret.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// The path to the field, such as `spec.workerGroupSpecs[0].minReplicas`.
    pub field: String,
    /// What is wrong with it.
    pub cause: String,
    /// What to do about it.
    pub remedy: String,
}

impl Problem {
    /// A problem with `field`. The cause and the remedy are lowercase clauses with no full stop.
    pub fn new(
        field: impl Into<String>,
        cause: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Self {
        Self { field: field.into(), cause: cause.into(), remedy: remedy.into() }
    }

    /// Whether the fault is in the object's own metadata, which gives the reason `InvalidRayClusterMetadata`.
    ///
    /// Annotations do not count: they are settings, and are at fault only together with the spec.
    pub fn is_in_metadata(&self) -> bool {
        self.field.starts_with("metadata.") && !self.field.starts_with("metadata.annotations")
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}; {}", self.field, self.cause, self.remedy)
    }
}
