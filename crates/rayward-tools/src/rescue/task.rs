//! What is to be done for an object before its finalizers are removed, and what came of it.

use std::fmt;

use serde::Serialize;
use serde_json::{Value, json};

use super::job::Stop;
use super::redis::Erasure;

/// A cleanup task is what must be done for an object before its finalizers are removed.
pub enum CleanupTask {
    /// Nothing is owed, for this reason.
    Nothing(String),
    /// There is no telling what the finalizer stood for.
    Unknown,
    Erase(Box<Erasure>),
    Stop(Stop),
    Leave(Leak),
}

/// A leak is something that stays behind when an object is freed.
#[derive(Clone, Debug, Serialize)]
pub struct Leak {
    /// This names what stays behind.
    pub what: String,
    /// This says why it stays.
    pub why: String,
    /// This says how a person can remove it.
    /// Any name in it is quoted for a shell.
    pub remedy: String,
    /// This is set if its cause is a failure and not a rule, so that a later try may do better.
    #[serde(skip)]
    pub may_pass: bool,
}

/// A cleanup is what became of a task.
pub enum Cleanup {
    Done(String),
    Needless(String),
    Unknown,
    Leaked(Leak),
}

impl CleanupTask {
    pub(super) fn nothing(why: &str) -> Self {
        Self::Nothing(why.to_owned())
    }

    /// Turns the task into a leak, with the reason why it is left undone.
    #[must_use]
    pub fn given_up(self, why: &str) -> Self {
        match self {
            Self::Erase(erasure) => Self::Leave(erasure.leak(why)),
            Self::Stop(stop) => Self::Leave(stop.leak(why)),
            other => other,
        }
    }

    /// Describes the task as JSON.
    pub fn to_json(&self) -> Value {
        let (action, leak) = match self {
            Self::Nothing(_) => ("none", None),
            Self::Unknown => ("unknown", None),
            Self::Erase(_) => ("erase", None),
            Self::Stop(_) => ("stop", None),
            Self::Leave(leak) => ("leak", Some(leak)),
        };
        json!({"action": action, "note": self.to_string(), "leak": leak})
    }
}

impl fmt::Display for CleanupTask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nothing(why) => write!(f, "nothing: {why}"),
            Self::Unknown => {
                f.write_str("none is done, since what this finalizer stands for is not known")
            }
            Self::Erase(erasure) => erasure.fmt(f),
            Self::Stop(stop) => stop.fmt(f),
            Self::Leave(Leak { what, why, .. }) => write!(f, "LEAVE {what}, because {why}"),
        }
    }
}

impl Leak {
    pub(super) fn passing(self) -> Self {
        Self { may_pass: true, ..self }
    }
}

impl Cleanup {
    pub(crate) fn word(&self) -> &'static str {
        match self {
            Self::Done(_) => "done",
            Self::Needless(_) => "needless",
            Self::Unknown => "unknown",
            Self::Leaked(_) => "leaked",
        }
    }

    /// Gives what stayed behind, if anything did.
    pub fn leak(&self) -> Option<&Leak> {
        if let Self::Leaked(leak) = self { Some(leak) } else { None }
    }

    /// Describes the cleanup as JSON.
    pub fn to_json(&self) -> Value {
        json!({"outcome": self.word(), "note": self.to_string(), "leak": self.leak()})
    }
}

impl fmt::Display for Cleanup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Done(note) | Self::Needless(note) => f.write_str(note),
            Self::Unknown => f.write_str("whatever the finalizer stood for was not done"),
            Self::Leaked(Leak { what, why, .. }) => write!(f, "left {what}, because {why}"),
        }
    }
}
