//! What `doctor`, `unstick` and `janitor` share.

pub mod finalizers;
pub mod free;
mod job;
pub mod kinds;
pub mod redis;
pub mod stuck;
pub mod task;
