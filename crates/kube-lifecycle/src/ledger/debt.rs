//! One debt, and the format in which it is stored.

use std::fmt;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::machine::State;
use crate::{Kind, Object};

pub(super) const VERSION: u32 = 1;

/// What a debt is for. It holds all that paying takes, credentials included, since the owner and
/// its Secrets may go first.
///
/// It is stored as JSON, and must go on decoding what earlier releases of your operator stored. A
/// debt that does not decode is never paid and never deleted.
pub trait Owed: Serialize + DeserializeOwned + Clone + PartialEq + Send + Sync + 'static {
    /// Names this type's ledger, in labels and metrics: one lower-case word, such as `bucket`.
    const LEDGER: &str;

    /// What is owed, for people, with no secret in it. It is all that stays of a debt that is given up.
    fn summary(&self) -> String;

    /// Names what several debts may have in common, so that [`Ledger::debts_in`](crate::Ledger::debts_in)
    /// finds them without reading every debt. It must not change for a debt. The default is `None`.
    fn group(&self) -> Option<&str> {
        None
    }
}

/// The object whose deletion makes a debt fall due.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Owner {
    /// Its kind.
    pub kind: String,
    /// Its namespace, unless the kind is cluster-wide.
    pub namespace: Option<String>,
    /// Its name.
    pub name: String,
    /// Its UID.
    pub uid: String,
}

/// Something that must be cleaned up once its owner is gone.
#[derive(Clone, PartialEq)]
pub struct Debt<T> {
    pub(super) name: String,
    /// The `resourceVersion` of its Secret, if it has one.
    pub(super) resource_version: Option<String>,
    pub(super) record: Record<T>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Record<T> {
    version: u32,
    /// The id of the installation that recorded it. `None` only while it has never been stored.
    pub(super) installation: Option<String>,
    owner: Owner,
    key: String,
    recorded_at: Timestamp,
    summary: String,
    pub(super) state: State,
    /// What is owed. It is erased when the debt ends.
    owed: Option<T>,
}

/// The status of a debt, as users see it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Standing {
    /// Not due: its owner lives.
    Pending,
    /// It is about to be paid.
    Due,
    /// Its payment has begun.
    Paying,
    /// The last try failed, and there will be another.
    Failing,
    /// Paying might destroy something in use, so the debt waits for a person.
    Held,
    /// What is owed is meant to stay. That is no problem, and it is paid only if a person says so.
    Retained,
    /// It was given up, and only a note of what leaked is kept.
    Abandoned,
    /// It was paid, voided or forgiven, and its record is about to go.
    Closed,
}

impl Standing {
    pub(super) const ALL: [Self; 8] = [
        Self::Pending,
        Self::Due,
        Self::Paying,
        Self::Failing,
        Self::Held,
        Self::Retained,
        Self::Abandoned,
        Self::Closed,
    ];

    /// The lower-case word for it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Due => "due",
            Self::Paying => "paying",
            Self::Failing => "failing",
            Self::Held => "held",
            Self::Retained => "retained",
            Self::Abandoned => "abandoned",
            Self::Closed => "closed",
        }
    }
}

impl Owner {
    /// The owner for an object that was read with kube's own API, or `None` if it has no UID yet.
    pub fn from_resource<K: kube::Resource<DynamicType = ()>>(object: &K) -> Option<Self> {
        let meta = object.meta();
        Some(Self {
            kind: K::kind(&()).into_owned(),
            namespace: meta.namespace.clone(),
            name: meta.name.clone()?,
            uid: meta.uid.clone()?,
        })
    }

    /// Names an object that is not at hand.
    pub fn new(kind: &str, namespace: Option<&str>, name: &str, uid: &str) -> Self {
        let namespace = namespace.map(str::to_owned);
        Self { kind: kind.to_owned(), namespace, name: name.to_owned(), uid: uid.to_owned() }
    }

    /// Names an object as its debts do.
    pub fn of<K: Kind<DynamicType = ()>>(object: &Object<K>) -> Self {
        Self::new(&K::kind(&()), object.namespace(), object.name(), object.uid().as_str())
    }
}

impl fmt::Display for Owner {
    /// Writes `Kind namespace/name`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{} {namespace}/{}", self.kind, self.name),
            None => write!(f, "{} {}", self.kind, self.name),
        }
    }
}

impl<T: Owed> Debt<T> {
    pub(super) fn new(name: String, owner: Owner, key: &str, owed: T) -> Self {
        let record = Record {
            version: VERSION,
            installation: None,
            owner,
            key: key.to_owned(),
            recorded_at: Timestamp::now(),
            summary: owed.summary(),
            state: State::Open,
            owed: Some(owed),
        };
        Self { name, resource_version: None, record }
    }

    /// The name of its Secret.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The object whose deletion makes it fall due.
    pub fn owner(&self) -> &Owner {
        &self.record.owner
    }

    /// What is owed. It is erased once the debt is abandoned or closed.
    pub fn owed(&self) -> Option<&T> {
        self.record.owed.as_ref()
    }

    /// What is owed, for people.
    pub fn summary(&self) -> &str {
        &self.record.summary
    }

    /// Its status.
    pub fn standing(&self) -> Standing {
        self.record.state.standing()
    }

    /// Why it is failing, held, retained, abandoned or closed.
    pub fn note(&self) -> Option<&str> {
        self.record.state.note()
    }

    /// Since when it has been pending, due, held, retained or ended. Tries at payment do not move this.
    pub fn since(&self) -> Timestamp {
        self.record.state.since().unwrap_or(self.record.recorded_at)
    }

    /// Whether a person has said to pay it.
    pub fn is_approved(&self) -> bool {
        self.record.state.approval().approved
    }

    /// Whether a person has said to pay it while it was held, and so despite the reason for that.
    pub fn is_hold_overruled(&self) -> bool {
        self.record.state.approval().despite_hold
    }

    /// Whether it has fallen due, and its payment has yet to begin.
    pub fn is_due(&self) -> bool {
        matches!(self.record.state, State::Due { .. })
    }

    /// Whether it has a Secret. If not, it lasts only as long as this process.
    pub fn is_stored(&self) -> bool {
        self.resource_version.is_some()
    }

    /// Whether any of it may have been paid. Such a debt cannot be voided.
    pub fn has_begun(&self) -> bool {
        self.record.state.has_begun()
    }

    /// The id of the installation that recorded it.
    pub fn installation(&self) -> Option<&str> {
        self.record.installation.as_deref()
    }

    pub(super) fn set_owed(&mut self, owed: T) {
        self.record.summary = owed.summary();
        self.record.owed = Some(owed);
    }

    pub(super) fn into_state(mut self, state: State) -> Self {
        self.record.owed = self.record.owed.filter(|_| !state.is_final());
        self.record.state = state;
        self
    }
}

impl<T> fmt::Debug for Debt<T> {
    /// Leaves out what is owed, which may hold credentials.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Record { owner, summary, state, .. } = &self.record;
        f.debug_struct("Debt")
            .field("owner", owner)
            .field("summary", summary)
            .field("state", state)
            .finish_non_exhaustive()
    }
}
