//! Spaces requests out. tower's limiter has no burst apart from its rate, and no waiting order.

use std::num::NonZeroU32;
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until};

/// The cap on the limiter's durations, which keeps arithmetic on instants in range whatever the flags say.
const LONGEST: Duration = Duration::from_hours(24);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Rate {
    /// The time between two requests, once the burst is spent.
    pub(crate) interval: Duration,
    pub(crate) burst: NonZeroU32,
}

pub(crate) struct Throttle {
    interval: Duration,
    /// How far requests may run ahead of the rate.
    lead: Duration,
    /// When the next request is due at the steady rate. The lock is first come, first served.
    due: Mutex<Instant>,
}

impl Throttle {
    pub(crate) fn new(rate: Rate) -> Self {
        let interval = rate.interval.min(LONGEST);
        let lead = interval.saturating_mul(rate.burst.get() - 1).min(LONGEST);
        Self { interval, lead, due: Mutex::new(Instant::now()) }
    }

    /// Waits until a request may be sent. A caller that gives up waiting uses none of the rate.
    pub(crate) async fn admit(&self) {
        let mut due = self.due.lock().await;
        let now = Instant::now();
        let wait = due.saturating_duration_since(now).saturating_sub(self.lead);
        if !wait.is_zero() {
            sleep_until(now + wait).await;
        }
        *due = (*due).max(now) + self.interval;
    }
}

/// Whether a request skips the rate limit. Watches and proxied requests do, since they cost the API
/// server little.
pub(crate) fn is_exempt(uri: &http::Uri) -> bool {
    // As in /api/v1/namespaces/NAMESPACE/pods/NAME/proxy.
    let is_proxied =
        uri.path().split('/').nth(7) == Some("proxy") && uri.path().starts_with("/api/");
    is_proxied || uri.query().is_some_and(|query| query.split('&').any(|it| it == "watch=true"))
}

#[cfg(test)]
mod tests {
    use tokio::time::{sleep, timeout};

    use super::*;

    fn one_a_second(burst: u32) -> Throttle {
        Throttle::new(Rate { interval: Duration::from_secs(1), burst: burst.try_into().unwrap() })
    }

    async fn seconds(throttle: &Throttle, count: usize) -> Vec<u64> {
        let began = Instant::now();
        let one = async || {
            throttle.admit().await;
            began.elapsed().as_secs()
        };
        futures::future::join_all((0..count).map(|_| one())).await
    }

    #[tokio::test(start_paused = true)]
    async fn a_burst_goes_at_once_and_idleness_earns_no_more_than_a_burst() {
        let throttle = one_a_second(3);
        assert_eq!(seconds(&throttle, 5).await, [0, 0, 0, 1, 2]);
        sleep(Duration::from_mins(1)).await;
        assert_eq!(seconds(&throttle, 5).await, [0, 0, 0, 1, 2]);
    }

    #[tokio::test(start_paused = true)]
    async fn requests_that_time_out_delay_no_other() {
        let throttle = one_a_second(1);
        throttle.admit().await;
        for _ in 0..5 {
            assert!(timeout(Duration::from_millis(100), throttle.admit()).await.is_err());
        }
        assert_eq!(seconds(&throttle, 2).await, [0, 1]);
    }

    #[test]
    fn only_watches_and_proxied_calls_are_exempt() {
        let exempt = |uri: &str| is_exempt(&uri.parse().unwrap());
        assert!(exempt("/api/v1/pods?&watch=true&timeoutSeconds=290"));
        assert!(exempt("/api/v1/namespaces/a/services/b:8265/proxy/api/jobs/"));
        assert!(!exempt("/api/v1/namespaces/proxy/pods/proxy"));
        assert!(!exempt("/apis/ray.io/v1/namespaces/a/rayjobs/proxy"));
    }
}
