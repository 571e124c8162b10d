//! What the `rayward` tools do, without their flags, prompts and tables.
//!
//! - [`manifests`] reads files, which [`check`] validates and [`convert`] brings up to date.
//! - [`health`] says what is wrong with a Ray object, for [`status`] and [`doctor`].
//! - [`doctor`] also explains a deletion that is stuck.
//! - [`logs`] reads a job's log, and [`report`] collects a support bundle.
//! - [`rescue`] frees a stuck object, for [`unstick`] and [`janitor`].
//! - [`drain`] deletes Ray objects, and waits for their debts in the [`ledgers`].
//!
//! This crate is part of the `rayward` binary, not a library: its items change with every release.
#![doc(hidden)]

pub mod budgets;
pub mod check;
pub mod convert;
pub mod doctor;
pub mod drain;
pub mod fleet;
pub mod health;
pub mod janitor;
mod leader;
pub mod ledgers;
pub mod logs;
pub mod manifests;
pub mod ray_object;
pub mod report;
pub mod rescue;
pub mod status;
pub mod text;
pub mod unstick;
