//! Works through the queue of debts, and decides how long an exiting operator waits for them.

mod slots;
mod work;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use futures::FutureExt;
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, timeout};
use tracing::Instrument;

use self::slots::Slots;
use super::machine::NextStep;
use super::{Claim, Debt, Ledger, Payer, Standing};
use crate::dispatch::Limits;
use crate::{Cache, Kind, Next, Owed, StopReason, Uid};

const POLL: Duration = Duration::from_secs(1);
/// How long an exiting operator waits for owners to be deleted. An uninstall deletes the operator
/// and its objects together, in no certain order.
const LINGER: Duration = Duration::from_secs(2);
/// The same wait for a process that has lost its RBAC, and so cannot ask whether its namespace is
/// being deleted. Before Kubernetes 1.33 the owners there can go many seconds after its own pod.
const LINGER_IN_DOUBT: Duration = Duration::from_secs(20);
/// The most tries at a debt during exit. What is down then will likely stay down, and a terminating
/// namespace may be waiting for this pod.
const TRIES_ON_EXIT: u32 = 3;

struct Settler<K, P: Payer> {
    ledger: Ledger<P::Owed>,
    owners: Cache<K>,
    payer: Arc<P>,
    /// Owners of debts that an open watch has shown to be deleted.
    seen_deleted: Mutex<HashSet<Uid>>,
    slots: Slots,
    memos: Mutex<HashMap<String, Memo>>,
}

/// What this process remembers of a debt that is being worked on.
#[derive(Clone, Copy, Default)]
struct Memo {
    /// The end of our own latest claim, as stored and by our clock.
    claim: Option<(Timestamp, Claim)>,
    /// Whether our latest try at payment may have destroyed something.
    may_have_destroyed: bool,
    failures_on_exit: u32,
}

pub(super) async fn run<K: Kind, P: Payer>(ledger: Ledger<P::Owed>, owners: Cache<K>, payer: P) {
    let (seen_deleted, memos) = Default::default();
    let settler = Arc::new(Settler {
        ledger: ledger.clone(),
        owners,
        payer: Arc::new(payer),
        seen_deleted,
        slots: Slots::new(ledger.0.term.shared().config.concurrency.get()),
        memos,
    });
    let weak = Arc::downgrade(&settler);
    settler.owners.subscribe(move |change| {
        let (Some(settler), Some(owner)) =
            (weak.upgrade(), change.after.as_ref().or(change.before.as_ref()))
        else {
            return;
        };
        if change.is_witnessed_deletion && !settler.ledger.names_of(owner.uid()).is_empty() {
            settler.seen_deleted.lock().insert(owner.uid().clone());
        }
        if change.before.is_none() || change.after.as_ref().is_none_or(|owner| owner.is_deleting())
        {
            settler.ledger.wake(owner.uid());
        }
    });
    settler.owners.first_list_ended().await;

    let changed = Arc::new(Notify::new());
    let job = |name: &Uid| {
        let (settler, name, changed) = (settler.clone(), name.to_string(), changed.clone());
        let span = tracing::info_span!("debt", name);
        Some(
            async move { settler.turn(&name).inspect(|_| changed.notify_one()).await }
                .instrument(span),
        )
    };
    // `Slots` limits concurrency in the queue's place, and each call to the payer has its own deadline.
    let limits = Limits {
        concurrency: NonZeroUsize::MAX,
        deadline: Duration::from_hours(24),
        ..Limits::default()
    };
    let stopwatch = ledger.0.term.shared().metrics.follow_queue(P::Owed::LEDGER, &ledger.0.queue);
    let counting = async {
        loop {
            count(&ledger);
            sleep(POLL).await;
            changed.notified().await;
        }
    };
    tokio::select! {
        () = ledger.0.queue.clone().run(limits, stopwatch, job, settler.finish()) => {}
        () = counting => {}
    }
    for standing in Standing::ALL {
        ledger.0.term.shared().metrics.set_debts(P::Owed::LEDGER, standing.as_str(), 0);
    }
}

fn count<T: Owed>(ledger: &Ledger<T>) {
    let label = ledger.0.book.standing_label();
    let stored = ledger.0.secrets.all();
    let mut standings: BTreeMap<&str, &str> = BTreeMap::new();
    standings.extend(
        stored
            .iter()
            .filter_map(|it| Some((it.name(), it.meta().labels.as_ref()?.get(&label)?.as_str()))),
    );
    let unsaved: Vec<_> = ledger
        .0
        .unsaved
        .lock()
        .values()
        .map(|it| (it.debt.name.clone(), it.debt.standing()))
        .collect();
    standings.extend(unsaved.iter().map(|(name, standing)| (name.as_str(), standing.as_str())));
    for standing in Standing::ALL.map(Standing::as_str) {
        ledger.0.term.shared().metrics.set_debts(
            T::LEDGER,
            standing,
            standings.values().filter(|it| **it == standing).count(),
        );
    }
}

impl<K: Kind, P: Payer> Settler<K, P> {
    /// Resolves when the term has ended and nothing is left that only this process can do.
    async fn finish(&self) {
        let ledger = &self.ledger.0;
        if ledger.term.stopped().await != StopReason::Exiting {
            return;
        }
        let began = Instant::now();
        let unsettled = || {
            self.ledger
                .debts()
                .into_iter()
                .filter(|debt| debt.record.state.stage() != NextStep::Resting)
        };
        unsettled()
            .filter(|debt| debt.standing() != Standing::Pending)
            .for_each(|debt| self.ledger.queue(debt.name()));
        let is_at_home = |debt: Debt<_>| {
            debt.owner().namespace.as_ref() == Some(&ledger.term.shared().namespace)
        };
        let mut linger = LINGER;
        while unsettled().next().is_some() && began.elapsed() < linger {
            if !ledger.is_namespace_terminating.load(Ordering::Relaxed) {
                let is_terminating = timeout(LINGER, ledger.book.is_terminating()).await;
                let is_denied = matches!(&is_terminating, Ok(Err(error)) if error.is_denial());
                linger =
                    if is_denied && unsettled().any(is_at_home) { LINGER_IN_DOUBT } else { LINGER };
                if matches!(is_terminating, Ok(Ok(true))) {
                    tracing::info!(
                        "the operator's own namespace is being deleted, so its debts fall due now"
                    );
                    ledger.is_namespace_terminating.store(true, Ordering::Relaxed);
                    unsettled().for_each(|debt| self.ledger.queue(debt.name()));
                }
            }
            sleep(LINGER / 4).await;
        }
        while !ledger.busy.lock().is_empty() {
            sleep(Duration::from_millis(50)).await;
        }
    }

    async fn turn(&self, name: &str) -> Next {
        let ledger = &self.ledger.0;
        let namespace = self.ledger.named(name).and_then(|debt| debt.owner().namespace.clone());
        let mut next =
            self.slots.run(namespace, || self.work(name)).await.unwrap_or_else(|error| {
                if !error.is_conflict() {
                    tracing::warn!(%error, "cannot write a debt's Secret; retrying");
                }
                Next::Retry { within: None }
            });
        if let (Next::Retry { .. }, Some(StopReason::Exiting)) = (next, ledger.term.stop_reason()) {
            let failures = self.memo(name, |memo| {
                memo.failures_on_exit += 1;
                memo.failures_on_exit
            });
            next = if failures < TRIES_ON_EXIT {
                Next::Retry { within: Some(POLL) }
            } else {
                Next::Idle
            };
        }
        let key = Uid::from(name);
        let mut busy = ledger.busy.lock();
        if next != Next::Idle {
            busy.insert(name.to_owned());
        } else if !ledger.queue.has_changed(&key) {
            busy.remove(name);
            if self.ledger.named(name).is_none() {
                ledger.queue.forget(&key);
                ledger.groups.lock().remove(name);
                self.memos.lock().remove(name);
            }
        }
        next
    }

    fn memo<A>(&self, name: &str, access: impl FnOnce(&mut Memo) -> A) -> A {
        access(self.memos.lock().entry(name.to_owned()).or_default())
    }
}
