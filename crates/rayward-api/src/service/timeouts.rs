//! The time limits that a RayService's annotations set.

use std::time::Duration;

use super::RayService;
use crate::{Problem, duration_annotation, keys};

impl RayService {
    /// How long the service may take to first become ready.
    pub fn initializing_timeout(&self) -> Result<Option<Duration>, Problem> {
        duration_annotation(&self.metadata, keys::INITIALIZING_TIMEOUT)
    }

    /// How long an upgrade may take before it is given up.
    pub fn upgrade_timeout(&self) -> Result<Option<Duration>, Problem> {
        duration_annotation(&self.metadata, keys::UPGRADE_TIMEOUT)
    }
}
