//! A client for the REST APIs that Ray's dashboard serves, and for what Ray stores in Redis.
//!
//! This crate is part of the `rayward` binary, not a library: its items change with every release.
#![doc(hidden)]

mod dashboard;
mod error;
mod jobs;
pub mod redis;
mod serve;
mod state;
mod transport;
mod usage;

pub use dashboard::{Dashboard, Token};
pub use error::Error;
pub use jobs::{Job, JobStatus, Submission};
pub use serve::{is_reachable, proxy_is_healthy};
pub use transport::{Answer, Budget, Network, Sending, Transport};
pub use usage::{Usage, Work};
