//! A client that sends requests at a fixed rate, whatever became of the earlier ones, and never retries.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::task::JoinSet;

const INTERVAL: Duration = Duration::from_millis(100);
const TIMEOUT: Duration = Duration::from_secs(30);

/// The body of each answer, or the reason why there was none.
type Outcomes = Vec<Result<String, String>>;

/// Sends until it is dropped.
pub(super) struct SteadyClient {
    outcomes: Arc<Mutex<Outcomes>>,
    _sender: JoinSet<()>,
}

impl SteadyClient {
    pub(super) fn start(address: SocketAddr, keeps_connections: bool) -> Self {
        let idle_connections = if keeps_connections { usize::MAX } else { 0 };
        let builder = reqwest::Client::builder().no_proxy().retry(reqwest::retry::never());
        let client =
            builder.timeout(TIMEOUT).pool_max_idle_per_host(idle_connections).build().unwrap();
        let (outcomes, mut sender) = (Arc::<Mutex<Outcomes>>::default(), JoinSet::new());
        let record = outcomes.clone();
        sender.spawn(async move {
            let mut ticks = tokio::time::interval(INTERVAL);
            loop {
                ticks.tick().await;
                let (request, record) =
                    (client.get(format!("http://{address}/")).send(), record.clone());
                tokio::spawn(async move {
                    let outcome = async { request.await?.error_for_status()?.text().await }.await;
                    record.lock().unwrap().push(outcome.map_err(|error| format!("{error:?}")));
                });
            }
        });
        Self { outcomes, _sender: sender }
    }

    /// Whether the last 20 requests were all answered, with bodies that pass the test.
    pub(super) fn is_served(&self, test: impl Fn(&str) -> bool) -> bool {
        let outcomes = self.outcomes.lock().unwrap();
        outcomes
            .last_chunk::<20>()
            .is_some_and(|last| last.iter().all(|it| it.as_deref().is_ok_and(&test)))
    }

    /// Prints what became of the requests since the last call, and returns the failures.
    pub(super) fn take_failures(&self, event: &str) -> Vec<String> {
        let outcomes = std::mem::take(&mut *self.outcomes.lock().unwrap());
        let (sent, failures) =
            (outcomes.len(), outcomes.into_iter().filter_map(Result::err).collect::<Vec<_>>());
        println!("{event}: {} of {sent} requests failed", failures.len());
        failures
    }
}
