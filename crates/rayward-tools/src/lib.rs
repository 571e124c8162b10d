//! What the `rayward` tools do, without their flags, prompts and tables.
//!
//! - [`manifests`] reads files, which [`check`] validates and [`convert`] brings up to date.
//! - [`doctor`] explains a deletion that is stuck.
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
pub mod janitor;
pub mod ledgers;
pub mod manifests;
pub mod rescue;
pub mod text;
pub mod unstick;
