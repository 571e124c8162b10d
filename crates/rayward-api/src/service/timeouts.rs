//! The time limits that a RayService's annotations set.

use std::time::Duration;

use jiff::SignedDuration;

use super::RayService;
use crate::{Problem, keys};

impl RayService {
    /// How long the service may take to first become ready.
    pub fn initializing_timeout(&self) -> Result<Option<Duration>, Problem> {
        self.timeout(keys::INITIALIZING_TIMEOUT)
    }

    /// How long an upgrade may take before it is given up.
    pub fn upgrade_timeout(&self) -> Result<Option<Duration>, Problem> {
        self.timeout(keys::UPGRADE_TIMEOUT)
    }

    fn timeout(&self, key: &str) -> Result<Option<Duration>, Problem> {
        let text = self.metadata.annotations.as_ref().and_then(|all| all.get(key));
        let Some(text) = text.map(|text| text.trim()).filter(|text| !text.is_empty()) else {
            return Ok(None);
        };
        let length = text.parse().map(SignedDuration::from_secs).or_else(|_| text.parse());
        match length {
            Ok(length) if length.is_positive() => Ok(Some(length.unsigned_abs())),
            _ => Err(Problem::new(
                format!("metadata.annotations[{key}]"),
                "it is not a positive length of time",
                "write one such as 90s or 1h30m, or a number of seconds",
            )),
        }
    }
}
