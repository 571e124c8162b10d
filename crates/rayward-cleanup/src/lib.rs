//! Cleans up what fault-tolerant Ray clusters leave in Redis. A leak is better than a loss.
//!
//! - [`rules`] decides, with no I/O: who uses a storage namespace, when its keys may be erased, and
//!   when a head may start on them.
//! - [`Eraser`] and [`JobDriver`] do the erasing, for the operator and for every tool.
//! - [`RedisCleanup`] is the operator's part: it records debts, admits heads and pays.
//! - [`Survey`] is the tools' view of who uses what.
//!
//! This crate is part of the `rayward` binary, not a library: its items change with every release.
#![doc(hidden)]

mod debt;
mod eraser;
mod job;
#[cfg(test)]
mod model;
mod operator;
mod resolve;
pub mod rules;
mod survey;

pub use self::debt::{RedisKeys, marker_of, target_of};
pub use self::eraser::{Eraser, Outcome, deadline_for_tools, find_keys};
pub use self::job::{JobDriver, JobState};
pub use self::operator::{Caches, Options, RedisCleanup, StartingHead};
pub use self::resolve::storage_of_head;
pub use self::survey::Survey;
