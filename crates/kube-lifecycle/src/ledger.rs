//! Cleanup without finalizers.
//!
//! What an object will leave behind is written down as a debt while it lives. Deletion then has
//! nothing to wait for, and the debt is paid afterwards, by whichever process next leads.

mod book;
mod debt;
mod groups;
pub mod machine;
mod payer;
mod settle;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use jiff::Timestamp;
use k8s_openapi::api::core::v1::Secret;
use kube::core::Status;
use parking_lot::Mutex;
use tokio::sync::OnceCell;

pub use self::book::{Book, Unreadable};
pub use self::debt::{Debt, Owed, Owner, Standing};
use self::groups::Groups;
use self::machine::State;
pub use self::payer::{Claim, Due, Fate, Payer, Payment, Review};
use crate::dispatch::Dispatcher;
use crate::queue::Lane;
use crate::store::Change;
use crate::{ApiError, Cache, Failure, Kind, Object, Scope, StopReason, Term, Uid, Watch};

/// The debts of one type, each a Secret in the operator's namespace with no owner and no finalizer.
///
/// [`Handlers::on_gone`](crate::Handlers::on_gone) covers the common case. Use this directly to
/// decide for yourself, through a [`Payer`], when a debt is due and whether it is safe to pay.
/// Clones share one ledger.
pub struct Ledger<T>(Arc<Inner<T>>);

struct Inner<T> {
    term: Term,
    book: Book<T>,
    secrets: Cache<Secret>,
    installation: OnceCell<String>,
    /// Debts that are newer here than in their Secrets, or have none. They count all the same.
    unsaved: Mutex<BTreeMap<String, Unsaved<T>>>,
    groups: Mutex<Groups>,
    /// The work queue, keyed by the debts' names.
    queue: Arc<Dispatcher>,
    /// The debts that are queued, or need more work soon. Exit waits for them.
    busy: Mutex<BTreeSet<String>>,
    /// The operator is exiting because its own namespace is being deleted.
    is_namespace_terminating: AtomicBool,
}

#[derive(Clone)]
struct Unsaved<T> {
    debt: Debt<T>,
    /// Whether someone else deleted its Secret: a person, or the namespace's own deletion.
    vanished: bool,
}

impl<T> Clone for Ledger<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Owed> Ledger<T> {
    /// Reads the ledger. Nothing is paid until [`settle`](Self::settle) runs.
    pub async fn open(term: &Term) -> Self {
        let shared = term.shared();
        // A compare-and-swap alone would not stop a former leader, whose watch gives it each new
        // `resourceVersion`.
        let leadership = term.clone();
        let client = shared.clients.fenced(move || leadership.may_settle());
        let book = Book::with_domain(client.clone(), shared.domain.clone(), &shared.namespace);
        let scope = Scope::Namespaces([shared.namespace.clone()].into());
        let secrets = Watch::all().labelled(book.owner_label()).start(client, &scope);
        let (installation, unsaved, groups, queue, busy, is_namespace_terminating) =
            Default::default();
        let ledger = Self(Arc::new(Inner {
            term: term.clone(),
            book,
            secrets,
            installation,
            unsaved,
            groups,
            queue,
            busy,
            is_namespace_terminating,
        }));
        let weak = Arc::downgrade(&ledger.0);
        ledger.0.secrets.subscribe(move |change| {
            weak.upgrade().map(Self).iter().for_each(|it| it.follow(change))
        });
        ledger.0.secrets.first_list_ended().await;
        ledger
    }

    /// Writes down what `owner` owes. Call it before making the thing that will need cleanup.
    ///
    /// An owner has one debt for each `key`. To record it again replaces `owed`, such as for new
    /// credentials, and writes nothing if that is the same. On an error the debt is kept in memory
    /// and written later, so it is lost only if the process ends first.
    pub async fn record<K: Kind<DynamicType = ()>>(
        &self,
        owner: &Object<K>,
        key: &str,
        owed: T,
    ) -> Result<(), ApiError> {
        self.record_for(Owner::of(owner), key, owed).await
    }

    /// Like [`record`](Self::record), for an owner that is known only by its name and UID, such as
    /// one that is gone.
    pub async fn record_for(&self, owner: Owner, key: &str, owed: T) -> Result<(), ApiError> {
        let uid = Uid::from(owner.uid.as_str());
        let name = self.0.book.name(&uid, key);
        let known = self.get(&uid, &name);
        // A debt that has fallen due is not reopened by a late reconcile of its owner.
        if known.as_ref().is_some_and(|debt| !debt.record.state.is_open())
            || (known.is_none() && self.secret(&uid, &name).is_some())
        {
            return Ok(());
        }
        let mut debt =
            known.clone().unwrap_or_else(|| Debt::new(name.clone(), owner, key, owed.clone()));
        debt.set_owed(owed);
        let installation = self.installation().await;
        // The owner exists in this Kubernetes cluster, so the debt is this installation's, whoever
        // recorded it first.
        if let Ok(id) = &installation {
            debt.record.installation = Some(id.clone());
        }
        if known.as_ref() == Some(&debt) && !self.0.unsaved.lock().contains_key(&name) {
            return Ok(());
        }
        self.0.groups.lock().add(&debt);
        let written = async { self.write(&installation.map(|_| debt.clone())?).await }.await;
        let is_changed = known.as_ref() != Some(&debt);
        if written.is_err() && self.remember(known.as_ref(), debt) && is_changed {
            self.queue(&name);
        }
        written.map(drop)
    }

    /// Whether the ledger's Secrets have yet to be listed. Until then a debt may be missing.
    pub fn is_unread(&self) -> bool {
        self.0.secrets.is_unread()
    }

    /// Every debt that has yet to be paid or given up.
    pub fn debts(&self) -> Vec<Debt<T>> {
        let stored = self.0.secrets.all().into_iter().map(|secret| secret.name().to_owned());
        let names: BTreeSet<_> = stored.chain(self.unsaved_names(None)).collect();
        names
            .iter()
            .filter_map(|name| self.named(name))
            .filter(|debt| !debt.record.state.is_final())
            .collect()
    }

    /// Like [`debts`](Self::debts), for one owner.
    pub fn debts_of(&self, owner: &Uid) -> Vec<Debt<T>> {
        self.names_of(owner)
            .iter()
            .filter_map(|name| self.get(owner, name))
            .filter(|debt| !debt.record.state.is_final())
            .collect()
    }

    /// Like [`debts`](Self::debts), for one [`Owed::group`].
    pub fn debts_in(&self, group: &str) -> Vec<Debt<T>> {
        let names = self.0.groups.lock().members(group);
        let debts = names.iter().filter_map(|name| self.named(name));
        debts.filter(|debt| !debt.record.state.is_final()).collect()
    }

    /// Closes a debt unpaid, such as because what it names is in use again.
    ///
    /// Fails with a conflict if the debt has changed since it was read, or its payment has begun:
    /// that is always finished.
    pub async fn void(&self, debt: &Debt<T>, why: &str) -> Result<(), ApiError> {
        self.stop_before_payment(debt, State::Closed { at: Timestamp::now(), note: why.to_owned() })
            .await
    }

    /// Replaces what a debt owes, which unlike [`record`](Self::record) needs no owner. Fails with a
    /// conflict if the debt has changed since it was read.
    pub async fn amend(&self, debt: &Debt<T>, owed: T) -> Result<(), ApiError> {
        let mut amended = debt.clone();
        amended.set_owed(owed);
        self.swap(debt, amended).await.map(drop)
    }

    /// Holds a debt until a person decides. It fails as [`void`](Self::void) does.
    pub async fn hold(&self, debt: &Debt<T>, why: &str) -> Result<(), ApiError> {
        self.stop_before_payment(debt, debt.record.state.held(why.to_owned(), Timestamp::now()))
            .await
    }

    /// The operator's own namespace, once it is exiting because that is being deleted.
    pub fn doomed_namespace(&self) -> Option<&str> {
        self.0
            .is_namespace_terminating
            .load(Ordering::Relaxed)
            .then_some(&self.0.term.shared().namespace)
    }

    /// Queues an owner's debts to be checked again now, because something that the payer depends on
    /// changed.
    pub fn wake(&self, owner: &Uid) {
        self.names_of(owner).iter().for_each(|name| self.queue(name));
    }

    /// The id that tells this ledger from a copy of it: the UID of a Secret beside it, which a
    /// restore from backup does not keep.
    pub async fn installation(&self) -> Result<String, ApiError> {
        self.0.installation.get_or_try_init(|| self.0.book.installation()).await.cloned()
    }

    /// Pays debts as they fall due, until the term ends. On exit it stays for those that are about
    /// to. `owners` must follow [`Watch::all`], since an object that leaves it is taken to be gone.
    pub async fn settle<K: Kind>(self, owners: Cache<K>, payer: impl Payer<Owed = T>) {
        settle::run(self, owners, payer).await;
    }

    /// Like [`settle`](Self::settle), with a function that cleans up once the owner is gone.
    pub async fn settle_with<K: Kind, Fut>(
        self,
        owners: Cache<K>,
        pay: impl Fn(T) -> Fut + Send + Sync + 'static,
    ) where
        Fut: Future<Output = Result<(), Failure>> + Send,
    {
        self.settle(owners, payer::Function(pay, std::marker::PhantomData)).await;
    }

    async fn stop_before_payment(&self, debt: &Debt<T>, state: State) -> Result<(), ApiError> {
        if debt.has_begun() {
            return Err(conflict("its payment has begun"));
        }
        self.commit(debt, state).await?;
        self.queue(debt.name());
        Ok(())
    }

    fn follow(&self, change: &Change<Secret>) {
        let book = &self.0.book;
        let debt = change.after.as_ref().and_then(|secret| book.decode(secret).ok());
        if let Some(debt) = &debt {
            self.0.groups.lock().add(debt);
        }
        let is_retry = |before| {
            let states = book.decode(before).ok().zip(debt.as_ref());
            states
                .is_some_and(|(before, after)| after.record.state.is_retry_of(&before.record.state))
        };
        match (&change.before, &change.after) {
            (Some(before), Some(_)) if is_retry(before) => {}
            (_, Some(secret)) => self.queue(secret.name()),
            (Some(gone), None) => {
                if let Some(debt) =
                    book.decode(gone).ok().filter(|debt| !debt.record.state.is_final())
                {
                    self.0
                        .unsaved
                        .lock()
                        .entry(debt.name.clone())
                        .or_insert(Unsaved { debt, vanished: true })
                        .vanished = true;
                }
                self.queue(gone.name());
            }
            (None, None) => {}
        }
    }

    fn queue(&self, name: &str) {
        // Both changes are made under one lock, so that work which is just ending sees both or neither.
        let mut busy = self.0.busy.lock();
        busy.insert(name.to_owned());
        self.0.queue.add(&name.into(), Lane::Ordinary);
    }

    fn unsaved_names(&self, owner: Option<&Uid>) -> Vec<String> {
        let unsaved = self.0.unsaved.lock();
        unsaved
            .values()
            .filter(|it| owner.is_none_or(|uid| it.debt.owner().uid == uid.as_str()))
            .map(|it| it.debt.name.clone())
            .collect()
    }

    fn secrets_of(&self, owner: &Uid) -> Vec<Arc<Object<Secret>>> {
        self.0.secrets.cached_group(Some(&self.0.term.shared().namespace), owner.as_str())
    }

    fn names_of(&self, owner: &Uid) -> BTreeSet<String> {
        self.secrets_of(owner)
            .iter()
            .map(|secret| secret.name().to_owned())
            .chain(self.unsaved_names(Some(owner)))
            .collect()
    }

    fn secret(&self, owner: &Uid, name: &str) -> Option<Arc<Object<Secret>>> {
        self.secrets_of(owner).into_iter().find(|secret| secret.name() == name)
    }

    fn named(&self, name: &str) -> Option<Debt<T>> {
        self.get(&self.0.book.owner_in(name)?, name)
    }

    /// The debt as it stands, in memory or in its Secret.
    fn get(&self, owner: &Uid, name: &str) -> Option<Debt<T>> {
        let secret = self.secret(owner, name);
        let stored = secret.as_ref().map(|secret| self.0.book.decode(secret));
        let mut unsaved = self.0.unsaved.lock();
        match (stored, unsaved.get(name)) {
            // What a person or a later release has stored overrides what this process remembers.
            (Some(Err(_)), _) => None,
            (Some(Ok(stored)), Some(ours))
                if !stored.record.state.yields_to(&ours.debt.record.state) =>
            {
                unsaved.remove(name);
                Some(stored)
            }
            (_, Some(Unsaved { debt, .. })) => Some(Debt {
                resource_version: secret.and_then(|it| it.meta().resource_version.clone()),
                ..debt.clone()
            }),
            (stored, None) => stored?.ok(),
        }
    }

    /// Moves a debt to a new state, provided that it has not changed since it was read.
    async fn commit(&self, read: &Debt<T>, state: State) -> Result<Debt<T>, ApiError> {
        self.swap(read, read.clone().into_state(state)).await
    }

    async fn swap(&self, read: &Debt<T>, debt: Debt<T>) -> Result<Debt<T>, ApiError> {
        if self.named(read.name()).as_ref() != Some(read) {
            return Err(conflict("it has changed"));
        }
        match self.write(&debt).await {
            Err(error) if self.may_do_without_storage(read, &error) => {
                if self.remember(Some(read), debt.clone()) {
                    Ok(debt)
                } else {
                    Err(conflict("it has changed"))
                }
            }
            written => written,
        }
    }

    /// Whether a debt may change state in memory alone. It may if the API server has denied the
    /// write, and either no other process can know of the debt or this one is exiting.
    fn may_do_without_storage(&self, debt: &Debt<T>, error: &ApiError) -> bool {
        error.is_denial()
            && (debt.resource_version.is_none()
                || self.0.term.stop_reason() == Some(StopReason::Exiting))
    }

    async fn write(&self, debt: &Debt<T>) -> Result<Debt<T>, ApiError> {
        let mut debt = debt.clone();
        if debt.record.installation.is_none() {
            debt.record.installation = Some(self.installation().await?);
        }
        let secret = self.0.book.encode(&debt)?;
        let stored = match debt.resource_version {
            Some(_) => self.0.secrets.replace(&secret).await?,
            None => self.0.secrets.create(&secret).await?.object,
        };
        self.0.unsaved.lock().remove(debt.name());
        Ok(Debt { resource_version: stored.meta().resource_version.clone(), ..debt })
    }

    /// The compare-and-swap for a debt that cannot be stored.
    fn remember(&self, read: Option<&Debt<T>>, debt: Debt<T>) -> bool {
        let mut unsaved = self.0.unsaved.lock();
        let current = unsaved.get(debt.name());
        let is_unchanged = current
            .is_none_or(|current| Some(&current.debt.record) == read.map(|read| &read.record));
        if is_unchanged {
            let vanished = current.is_some_and(|current| current.vanished);
            unsaved.insert(debt.name.clone(), Unsaved { debt, vanished });
        }
        is_unchanged
    }
}

fn conflict(why: &str) -> ApiError {
    ApiError::Refused(
        Status::failure(&format!("the debt cannot be changed: {why}"), "Conflict")
            .with_code(409)
            .boxed(),
    )
}
