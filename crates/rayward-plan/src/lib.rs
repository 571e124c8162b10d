//! Rayward's decisions, as pure functions.

mod cluster;
mod json;
mod settings;

pub use cluster::TOKEN_KEY;
pub use settings::{DashboardExposure, Settings};
