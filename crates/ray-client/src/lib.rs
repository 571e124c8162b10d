//! A client for the REST APIs that Ray's dashboard serves, and for what Ray stores in Redis.
//!
//! This crate is part of the `rayward` program, not a library: its items change with every release.
#![doc(hidden)]

mod dashboard;
mod jobs;
pub mod redis;

pub use dashboard::{Dashboard, Error, Token};
pub use jobs::{Job, JobStatus, Submission};
