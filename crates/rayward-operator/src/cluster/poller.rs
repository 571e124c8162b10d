//! Asks a cluster's Ray what its plan wants to know.

use std::time::Duration;

use ray_client::is_reachable;
use rayward_plan::cluster::{PollRequest, PollResult};

use crate::dialer::Dialer;
use crate::pollers::PollerHandle;

const PROBE_INTERVAL: Duration = Duration::from_secs(2);
/// A head counts as stopped after this many missed probes in a row.
const MISSES: u32 = 3;

pub(super) async fn run(dialer: Dialer, mut handle: PollerHandle<PollRequest, PollResult>) {
    let mut misses = 0;
    loop {
        let PollRequest::Probe(endpoint) = handle.poll();
        let answers = match dialer.transport(&endpoint) {
            Ok(transport) => is_reachable(transport.as_ref()).await,
            Err(_) => false,
        };
        misses = if answers { 0 } else { misses + 1 };
        handle.update_result(|result| match misses {
            0 => *result = PollResult::Reachable,
            MISSES.. => *result = PollResult::Unreachable,
            _ => {}
        });
        handle.sleep(PROBE_INTERVAL).await;
    }
}
