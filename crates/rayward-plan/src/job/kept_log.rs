//! Keeps the end of a failed attempt's log in a Secret that the RayJob owns.
//!
//! The poller fetches the log along with the failure, so nothing waits for it. Its size is bounded
//! without ever deleting one: a retried attempt gets little room, and only the first few get any.

use std::io::{self, Read};

use flate2::Compression;
use flate2::read::{GzDecoder, GzEncoder};
use k8s_openapi::ByteString;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use rayward_api::job::JobDeploymentStatus as State;
use serde_json::{Value, json};

use super::Step;
use super::ending::{Failure, Reason};
use crate::{Part, Write};

/// The Secret's type, which ends in the version of its format.
const TYPE: &str = "rayward.dev/job-log-v1";
const KEY: &str = "log.gz";
/// The most compressed bytes for a job's last attempt, and for one that is retried.
const LAST_ATTEMPT_BYTES: usize = 16 << 10;
const RETRIED_ATTEMPT_BYTES: usize = 4 << 10;
const RETRIED_ATTEMPTS_KEPT: i32 = 4;
/// The most bytes of a log before compression.
pub const LONGEST_LOG: usize = 256 << 10;

/// The name of the Secret for one attempt's log. The UID keeps a later job of this name apart.
pub fn log_secret_name(job: &ObjectMeta, attempt: i32) -> String {
    let (name, uid) =
        (job.name.as_deref().unwrap_or_default(), job.uid.as_deref().unwrap_or_default());
    format!("{name}-log-{attempt}-{uid:.5}")
}

/// Reads the log from its Secret, or returns `None` if that is not of this format.
pub fn read_kept_log(secret: &Value) -> Option<Vec<u8>> {
    let ByteString(packed) = serde_json::from_value(secret["data"][KEY].clone()).ok()?;
    let mut log = Vec::new();
    GzDecoder::new(&packed[..]).take(LONGEST_LOG as u64).read_to_end(&mut log).ok()?;
    (secret["type"] == TYPE).then_some(log)
}

/// Compresses as much of the log's end as fits.
fn pack(mut log: &[u8], room: usize) -> io::Result<Vec<u8>> {
    loop {
        let mut packed = Vec::new();
        GzEncoder::new(log, Compression::default()).read_to_end(&mut packed)?;
        if packed.len() <= room {
            return Ok(packed);
        }
        log = &log[log.len() - log.len() * (room * 9 / 10) / packed.len()..];
    }
}

impl Step<'_> {
    /// Creates the Secret for the attempt that has just been seen to fail.
    pub(super) fn keep_log(&mut self, log: &[u8]) {
        let (planner, parent) = (self.planner, self.planner.parent());
        let attempt = planner.stored.failed.saturating_add(1);
        let is_retried = match self.plan.status.job_deployment_status {
            // The submitter has yet to exit.
            Some(State::Running) => self.retry_after(&Failure::new(Reason::AppFailed, "")).0,
            ref state => *state == Some(State::Retrying),
        };
        if is_retried && attempt > RETRIED_ATTEMPTS_KEPT {
            return;
        }
        let Ok(packed) =
            pack(log, if is_retried { RETRIED_ATTEMPT_BYTES } else { LAST_ATTEMPT_BYTES })
        else {
            return;
        };
        let mut secret = json!({
            "metadata": {"name": log_secret_name(parent.metadata, attempt)},
            "type": TYPE, "immutable": true, "data": {KEY: ByteString(packed)},
        });
        parent.mark(&mut secret);
        let write = Write::create(Part::JobLog, parent.child("v1", "Secret", secret));
        self.plan
            .writes
            .push(write.because(format!("`rayward logs rayjob/{}` prints it", parent.name())));
    }
}

#[cfg(test)]
mod tests {
    use sha2::{Digest, Sha256};

    use super::*;

    #[test]
    fn a_log_that_does_not_compress_is_cut_to_its_end() {
        let noise = (0..8000_u32).flat_map(|it| Sha256::digest(it.to_le_bytes()));
        let log: Vec<u8> = noise.chain(*b"the end").collect();
        let packed = pack(&log, LAST_ATTEMPT_BYTES).unwrap();
        assert!(packed.len() <= LAST_ATTEMPT_BYTES);
        let kept =
            read_kept_log(&json!({"type": TYPE, "data": {KEY: ByteString(packed)}})).unwrap();
        assert!(kept.len() > LAST_ATTEMPT_BYTES / 2 && log.ends_with(&kept));
    }
}
