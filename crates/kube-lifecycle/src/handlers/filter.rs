//! Which objects a handler is for.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use crate::{Kind, Object};

type Predicate<K> = Arc<dyn Fn(&K) -> bool + Send + Sync>;

/// Conditions that an object must all meet.
///
/// ```
/// use k8s_openapi::api::core::v1::ConfigMap;
/// use kube_lifecycle::{Filter, Is};
///
/// let filter = Filter::new()
///     .label("team", "vision")
///     .annotation("example.com/paused", Is::Absent)
///     .when(|map: &ConfigMap| map.data.is_some());
/// ```
#[must_use]
pub struct Filter<K> {
    labels: Vec<(String, Is)>,
    annotations: Vec<(String, Is)>,
    predicates: Vec<Predicate<K>>,
}

/// What a label or annotation must be. A string converts to [`Is::Equal`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Is {
    /// There, with any value, even an empty one.
    Present,
    /// Not there.
    Absent,
    /// There, with this value.
    Equal(String),
}

/// Whether an object meets a filter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Match {
    No,
    /// The metadata matches, but the object does not decode or a predicate panicked. Handlers and
    /// finalizers stay as they are.
    Unknown,
    Yes,
}

impl From<&str> for Is {
    fn from(value: &str) -> Self {
        Self::Equal(value.to_owned())
    }
}

impl<K> Filter<K> {
    /// A filter that every object meets.
    pub fn new() -> Self {
        Self { labels: Vec::new(), annotations: Vec::new(), predicates: Vec::new() }
    }

    /// Adds a condition on a label.
    pub fn label(mut self, key: &str, is: impl Into<Is>) -> Self {
        self.labels.push((key.to_owned(), is.into()));
        self
    }

    /// Adds a condition on an annotation.
    pub fn annotation(mut self, key: &str, is: impl Into<Is>) -> Self {
        self.annotations.push((key.to_owned(), is.into()));
        self
    }

    /// Adds any other condition. It is tested at each change, so it must be quick.
    pub fn when(mut self, predicate: impl Fn(&K) -> bool + Send + Sync + 'static) -> Self {
        self.predicates.push(Arc::new(predicate));
        self
    }
}

impl<K: Kind> Filter<K> {
    pub(super) fn test(&self, object: &Object<K>) -> Match {
        let meta = object.meta();
        if !all_hold(&self.labels, meta.labels.as_ref())
            || !all_hold(&self.annotations, meta.annotations.as_ref())
        {
            return Match::No;
        }
        let Ok(body) = object.body() else { return Match::Unknown };
        // A panic that reached the caller would keep the object's finalizer past its deadline.
        match catch_unwind(AssertUnwindSafe(|| self.predicates.iter().all(|holds| holds(body)))) {
            Ok(true) => Match::Yes,
            Ok(false) => Match::No,
            Err(_) => Match::Unknown,
        }
    }
}

impl<K> Default for Filter<K> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K> Clone for Filter<K> {
    fn clone(&self) -> Self {
        Self {
            labels: self.labels.clone(),
            annotations: self.annotations.clone(),
            predicates: self.predicates.clone(),
        }
    }
}

fn all_hold(conditions: &[(String, Is)], values: Option<&BTreeMap<String, String>>) -> bool {
    conditions.iter().all(|(key, is)| match (is, values.and_then(|values| values.get(key))) {
        (Is::Present, found) => found.is_some(),
        (Is::Absent, found) => found.is_none(),
        (Is::Equal(wanted), found) => found == Some(wanted),
    })
}
