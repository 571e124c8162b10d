//! Limits how many debts are worked on at once, so that no namespace's debts delay another's.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio::time::sleep;

/// The time after which work on a debt counts as slow: it is waiting for something external, which
/// may hang.
const SLOW: Duration = Duration::from_millis(500);

/// The concurrency limits for debts. Work on a debt takes a slot of its owner's namespace, and then
/// one of those that all share. Slow work gives the shared one back.
pub(super) struct Slots {
    count: usize,
    shared: Semaphore,
    by_namespace: Mutex<HashMap<Option<String>, Weak<Semaphore>>>,
}

impl Slots {
    pub(super) fn new(count: usize) -> Self {
        let count = count.min(Semaphore::MAX_PERMITS);
        Self { count, shared: Semaphore::new(count), by_namespace: Mutex::default() }
    }

    /// Runs `turn` once it has its slots. It is not called earlier, so that waiting work costs
    /// little memory.
    pub(super) async fn run<F: Future>(
        &self,
        namespace: Option<String>,
        turn: impl FnOnce() -> F,
    ) -> F::Output {
        let own = self.of(namespace);
        let _own = own.acquire().await;
        let shared = self.shared.acquire().await;
        let mut turn = Box::pin(turn());
        tokio::select! {
            output = &mut turn => return output,
            () = sleep(SLOW) => drop(shared),
        }
        turn.await
    }

    fn of(&self, namespace: Option<String>) -> Arc<Semaphore> {
        let mut all = self.by_namespace.lock();
        all.get(&namespace).and_then(Weak::upgrade).unwrap_or_else(|| {
            if all.len() == all.capacity() {
                all.retain(|_, slots| slots.strong_count() > 0);
            }
            let slots = Arc::new(Semaphore::new(self.count));
            all.insert(namespace, Arc::downgrade(&slots));
            slots
        })
    }
}

#[cfg(test)]
mod tests {
    use std::future::{pending, ready};
    use std::sync::atomic::{AtomicUsize, Ordering};

    use futures::future::join_all;
    use tokio::time::Instant;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn turns_that_hang_use_up_only_their_own_namespaces_slots() {
        let (slots, started, began) = (Slots::new(2), AtomicUsize::new(0), Instant::now());
        let hang = || {
            started.fetch_add(1, Ordering::Relaxed);
            pending::<()>()
        };
        tokio::select! {
            biased;
            _ = join_all((0..20).map(|_| slots.run(Some("a".to_owned()), hang))) => unreachable!(),
            () = slots.run(Some("b".to_owned()), || ready(())) => {}
        }
        assert_eq!((started.into_inner(), began.elapsed()), (2, SLOW));
    }
}
