//! What `doctor`, `unstick` and `janitor` share.

pub(crate) mod finalizers;
pub(crate) mod free;
mod job;
pub(crate) mod kinds;
pub(crate) mod redis;
pub(crate) mod stuck;
pub(crate) mod task;
