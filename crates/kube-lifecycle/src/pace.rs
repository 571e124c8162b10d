//! Takes a slow server's answers in batches.
//!
//! A thread that is woken for each packet spends more on waking, and on filling the processor's
//! caches again, than on the packet.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

/// Fewer requests than this are one object's, whose next step would only be delayed.
const CROWD: usize = 6;
/// No answer waits longer than this share of what the server usually takes.
const SHARE: u32 = 10;
const SHORTEST: Duration = Duration::from_millis(1);
const LONGEST: Duration = Duration::from_millis(5);

/// Of the whole process, since a runtime and its hooks are made before any client.
static LOAD: Mutex<Load> = Mutex::new(Load::IDLE);

/// Saves CPU when given to `on_thread_park` of a one-threaded Tokio runtime.
///
/// While many of an operator's requests wait for a slow API server, this sleeps for a tenth of the
/// time that one takes, and 5 ms at most, so that the next wake-up finds several answers. Otherwise
/// it returns at once.
pub fn gather_answers() {
    let pause = LOAD.lock().pause();
    if let Some(pause) = pause {
        std::thread::sleep(pause);
    }
}

/// Counts as a request that is under way, until it is dropped.
pub(crate) struct Waiting(Instant);

impl Waiting {
    pub(crate) fn begin() -> Self {
        LOAD.lock().begin();
        Self(Instant::now())
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        LOAD.lock().end(self.0.elapsed());
    }
}

struct Load {
    waiting: usize,
    /// A moving average of the time that a request takes.
    usual: Duration,
}

impl Load {
    const IDLE: Self = Self { waiting: 0, usual: Duration::ZERO };

    fn begin(&mut self) {
        self.waiting += 1;
    }

    fn end(&mut self, took: Duration) {
        self.waiting -= 1;
        // Capped, so that one request which hung is soon forgotten.
        self.usual = (self.usual * 7 + took.min(LONGEST * SHARE * 2)) / 8;
    }

    fn pause(&self) -> Option<Duration> {
        let pause = (self.usual / SHARE).min(LONGEST);
        (self.waiting >= CROWD && pause >= SHORTEST).then_some(pause)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// In milliseconds, after requests that took so many.
    fn pause(waiting: usize, history: &[u64]) -> Option<u128> {
        let mut load = Load::IDLE;
        (0..waiting + history.len()).for_each(|_| load.begin());
        for took in history {
            load.end(Duration::from_millis(*took));
        }
        load.pause().map(|it| it.as_millis())
    }

    #[test]
    fn only_a_crowd_at_a_slow_server_pauses() {
        assert_eq!(pause(CROWD, &[25; 50]), Some(2));
        assert_eq!(pause(CROWD, &[9_000; 50]), Some(5));
        assert_eq!(pause(CROWD - 1, &[9_000; 50]), None);
        assert_eq!(pause(100, &[8; 50]), None);
    }

    #[test]
    fn a_request_that_hung_is_soon_forgotten() {
        assert_eq!(pause(CROWD, &[20_000, 3, 3, 3, 3]), None);
    }
}
