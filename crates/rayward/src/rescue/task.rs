//! What is to be done for an object before its finalizers are lifted, and what came of it.

use std::fmt;

use serde::Serialize;
use serde_json::{Value, json};

use super::job::Stop;
use super::redis::Erasure;

pub(crate) enum Task {
    /// Nothing is owed, for this reason.
    Nothing(String),
    /// There is no telling what the finalizer stood for.
    Unknown,
    Erase(Box<Erasure>),
    Stop(Stop),
    Leave(Leak),
}

/// Something that stays behind.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Leak {
    pub(crate) what: String,
    pub(crate) why: String,
    /// Any name in it is quoted for a shell.
    pub(crate) remedy: String,
    /// Its cause is a failure and not a rule, so a later try may do better.
    #[serde(skip)]
    pub(crate) may_pass: bool,
}

/// What became of a task.
pub(crate) enum Cleanup {
    Done(String),
    Needless(String),
    Unknown,
    Leaked(Leak),
}

impl Task {
    pub(super) fn nothing(why: &str) -> Self {
        Self::Nothing(why.to_owned())
    }

    /// The same task, left undone.
    pub(crate) fn given_up(self, why: &str) -> Self {
        match self {
            Self::Erase(erasure) => Self::Leave(erasure.leak(why)),
            Self::Stop(stop) => Self::Leave(stop.leak(why)),
            other => other,
        }
    }

    pub(crate) fn to_json(&self) -> Value {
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

impl fmt::Display for Task {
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

    pub(crate) fn leak(&self) -> Option<&Leak> {
        if let Self::Leaked(leak) = self { Some(leak) } else { None }
    }

    pub(crate) fn to_json(&self) -> Value {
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
