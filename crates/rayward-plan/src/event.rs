//! What a plan wants users to be told.

/// A Kubernetes event, yet to be written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    /// Whether it reports a problem.
    pub severity: Severity,
    /// What was being done, such as `Create`.
    pub action: &'static str,
    /// The event's reason, in one word.
    pub reason: String,
    /// The event's message.
    pub note: String,
}

/// An event's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// Routine.
    Normal,
    /// A problem.
    Warning,
}

impl Event {
    /// An event that reports nothing wrong.
    pub fn normal(
        action: &'static str,
        reason: impl Into<String>,
        note: impl Into<String>,
    ) -> Self {
        Self { severity: Severity::Normal, action, reason: reason.into(), note: note.into() }
    }

    pub(crate) fn warning(
        action: &'static str,
        reason: impl Into<String>,
        note: impl Into<String>,
    ) -> Self {
        Self { severity: Severity::Warning, ..Self::normal(action, reason, note) }
    }
}
