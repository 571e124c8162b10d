//! The questions that a RayCluster's plan has for Ray. Pollers ask them, so no reconcile waits.

use crate::Endpoint;

/// A question that a poller keeps asking.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PollRequest {
    /// Whether anything answers HTTP requests at this endpoint.
    Probe(Endpoint),
}

/// The latest answer to a [`PollRequest`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum PollResult {
    /// The poller has no answer yet.
    #[default]
    Pending,
    /// The endpoint answers.
    Reachable,
    /// The endpoint has missed several requests in a row.
    Unreachable,
}
