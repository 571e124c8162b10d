//! Rayward's decisions, as pure functions: what was observed and the time go in; actions, status
//! and the next deadline come out.
//!
//! This crate is part of the `rayward` program, not a library: its items change with every release.
#![doc(hidden)]

pub mod cluster;
pub mod cron;
pub mod job;
pub mod output;
pub mod redis;
pub mod service;

mod access;
mod built_from;
mod child;
mod conditions;
mod event;
mod expiry_policy;
mod gang;
mod json;
mod merge_patch;
mod migration;
mod node;
mod parent;
mod pause;
mod pod;
mod pod_problem;
mod settings;
mod time;
mod write;

pub use access::{DashboardAccess, Endpoint, Host, TokenSource};
pub use child::{Child, ChildKind};
pub use event::{Event, Severity};
pub use expiry_policy::ExpiryPolicy;
pub use gang::GangKind;
pub use merge_patch::merged;
pub use node::{DrainingNodes, Node};
pub use pod::Pod;
pub use pod_problem::{POD_PROBLEM, PodProblem};
pub use settings::{BatchScheduler, DashboardExposure, PodDefaults, Settings};
pub use write::{Change, Effect, Part, PodBatch, Write, Written, events_of};
