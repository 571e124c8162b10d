//! Daemons, timers and change handlers for the objects of one kind.

mod children;
mod context;
mod engine;
mod entry;
mod filter;
mod guard;
mod handler;
mod plan;
mod progress;
mod run;
mod schedule;
mod testing;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use kube::core::ObjectMeta;
use serde::Serialize;

pub use self::context::{Context, FieldChange};
pub(crate) use self::engine::serve;
pub use self::filter::{Filter, Is};
pub use self::handler::Handler;
pub use self::schedule::Schedule;
pub use self::testing::HandlerTest;
use crate::{Failure, Kind, Owed, Trigger};

type Deadline = Arc<dyn Fn(&ObjectMeta) -> Option<Duration> + Send + Sync>;

/// What an operator does for each object of the kind `K`. `S` is state that all handlers share.
///
/// Objects are served in parallel. For one object, daemons and timers run side by side, and the
/// other handlers one at a time. Each runs at least once, so make it safe to repeat.
///
/// ```
/// use std::time::Duration;
/// use k8s_openapi::api::core::v1::ConfigMap;
/// use kube_lifecycle::{Context, Failure, Filter, Handler, Handlers, Schedule};
///
/// async fn announce(context: Context<ConfigMap>) -> Result<(), Failure> {
///     println!("{:?}", context.object().data);
///     Ok(())
/// }
///
/// let handlers = Handlers::new()
///     .filter(Filter::new().label("announce", "yes"))
///     .on_create(Handler::new("created", announce).attempts(3))
///     .on_field("/data/text", Handler::new("edited", announce))
///     .timer(Schedule::every(Duration::from_mins(1)), Handler::new("reminder", announce))
///     .on_delete(Handler::new("deleted", announce));
/// ```
///
/// # Panics
///
/// The methods that add a handler panic if another has its name, since progress is stored by name.
#[must_use]
pub struct Handlers<K, S = ()> {
    state: Arc<S>,
    filter: Filter<K>,
    registered: Vec<Arc<Registered<K, S>>>,
    guards: Vec<guard::Starter<K>>,
    children: Vec<children::Starter>,
    deadline: Option<Deadline>,
    trigger: Arc<OnceLock<Trigger>>,
}

struct Registered<K, S> {
    role: Role,
    handler: Handler<K, S>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Role {
    Create,
    Update,
    /// A field handler, with the field's JSON pointer.
    Field(String),
    Resume,
    Reconcile,
    Delete,
    Daemon,
    Timer(Schedule),
}

impl Role {
    /// Whether it runs beside the object's other handlers, for as long as the object matches.
    fn is_background(&self) -> bool {
        matches!(self, Self::Daemon | Self::Timer(_))
    }
}

impl<K> Handlers<K> {
    /// Makes an empty set of handlers, with no shared state.
    pub fn new() -> Self {
        Self::with_state(Arc::new(()))
    }
}

impl<K> Default for Handlers<K> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K, S> Clone for Handlers<K, S> {
    fn clone(&self) -> Self {
        let Self { state, filter, registered, guards, children, deadline, trigger } = self;
        Self {
            state: state.clone(),
            filter: filter.clone(),
            registered: registered.clone(),
            guards: guards.clone(),
            children: children.clone(),
            deadline: deadline.clone(),
            trigger: trigger.clone(),
        }
    }
}

impl<K, S> Handlers<K, S> {
    /// Makes an empty set of handlers. Each will reach `state` through [`Context::state`].
    pub fn with_state(state: Arc<S>) -> Self {
        Self {
            state,
            filter: Filter::new(),
            registered: Vec::new(),
            guards: Vec::new(),
            children: Vec::new(),
            deadline: None,
            trigger: Arc::default(),
        }
    }

    /// Serves only the objects that match. Others get no finalizer and no annotation.
    pub fn filter(self, filter: Filter<K>) -> Self {
        Self { filter, ..self }
    }

    /// Shares a trigger, for a filter that depends on more than the object. Once these handlers
    /// start to run, `cell` holds a trigger that tests one object against the filter again.
    pub fn share_trigger(self, cell: Arc<OnceLock<Trigger>>) -> Self {
        Self { trigger: cell, ..self }
    }

    /// Runs for as long as the object exists and matches, and holds a finalizer until it has stopped.
    ///
    /// After a temporary failure or a panic it is started again. If it returns by itself, or fails
    /// permanently, it is not, until the operator restarts.
    pub fn daemon(self, handler: Handler<K, S>) -> Self {
        self.add(Role::Daemon, handler)
    }

    /// Runs on a schedule, never twice at a time. In all else it is a daemon.
    pub fn timer(self, schedule: Schedule, handler: Handler<K, S>) -> Self {
        self.add(Role::Timer(schedule), handler)
    }

    /// Runs once in an object's life, when it is first served. Other changes wait for it.
    pub fn on_create(self, handler: Handler<K, S>) -> Self {
        self.add(Role::Create, handler)
    }

    /// Runs when the object's labels, annotations or any field outside its metadata and status have
    /// changed, even while the operator was down. See [`Handler::keep_old`] for the old value.
    pub fn on_update(self, handler: Handler<K, S>) -> Self {
        self.add(Role::Update, handler)
    }

    /// Runs when one field has changed, with the old and new values in [`Context::field`].
    ///
    /// `pointer` is a JSON pointer, such as `/spec/size`, and may lead into the status. The value is
    /// stored in an annotation, so do not point it at a secret.
    ///
    /// # Panics
    ///
    /// If `pointer` does not start with a slash.
    pub fn on_field(self, pointer: &str, handler: Handler<K, S>) -> Self {
        assert!(
            pointer.starts_with('/'),
            "{pointer:?} is no JSON pointer: write it like /spec/size"
        );
        self.add(Role::Field(pointer.to_owned()), handler)
    }

    /// Runs once for each object that an earlier process or leader has served.
    pub fn on_resume(self, handler: Handler<K, S>) -> Self {
        self.add(Role::Resume, handler)
    }

    /// Runs when the object is first served, after each restart, when it is edited, and when a child
    /// that [`owns`](Self::owns) watches appears, changes or goes. It also runs about every five minutes.
    /// This is the place for [`Context::apply`].
    pub fn on_reconcile(self, handler: Handler<K, S>) -> Self {
        self.add(Role::Reconcile, handler)
    }

    /// Watches the children of the kind `C` that [`Context::apply`] wrote. A change to one runs its
    /// parent's [`on_reconcile`](Self::on_reconcile) handlers.
    pub fn owns<C: Kind<DynamicType = ()>>(mut self) -> Self {
        self.children.push(children::watch::<C>);
        self
    }

    /// Runs when the object is being deleted and its daemons have stopped, and holds a finalizer
    /// until it has finished or the deadline has passed. See [`on_gone`](Self::on_gone) for cleanup
    /// that holds nothing up.
    pub fn on_delete(self, handler: Handler<K, S>) -> Self {
        self.add(Role::Delete, handler)
    }

    /// Lets an object choose its own deadline in place of `--finalizer-deadline`, which still
    /// applies where `of` returns `None` or panics.
    pub fn deadline(
        self,
        of: impl Fn(&ObjectMeta) -> Option<Duration> + Send + Sync + 'static,
    ) -> Self {
        Self { deadline: Some(Arc::new(of)), ..self }
    }

    fn add(mut self, role: Role, handler: Handler<K, S>) -> Self {
        let name = &handler.name;
        assert!(
            self.registered.iter().all(|other| other.handler.name != *name),
            "two handlers are named {name:?}"
        );
        self.registered.push(Arc::new(Registered { role, handler }));
        self
    }
}

impl<K: Kind<DynamicType = ()> + Serialize, S: Send + Sync + 'static> Handlers<K, S> {
    /// A delete handler that is guarded by a debt in the [`Ledger`](crate::Ledger), not by a finalizer.
    ///
    /// `owed` says what must be cleaned up for an object, with all that this takes, since the object
    /// will be gone. Each distinct answer is recorded before the object's other handlers run. `pay`
    /// gets it once the object is gone, even if the operator was down at the time, and is retried for
    /// `--cleanup-retention`. Deletion never waits for it.
    ///
    /// ```
    /// use k8s_openapi::api::core::v1::ConfigMap;
    /// use kube_lifecycle::{Handlers, Owed};
    ///
    /// #[derive(Clone, PartialEq, serde::Serialize, serde::Deserialize)]
    /// struct Scratch {
    ///     file: String,
    /// }
    ///
    /// impl Owed for Scratch {
    ///     const LEDGER: &str = "scratch";
    ///
    ///     fn summary(&self) -> String {
    ///         format!("the file {}", self.file)
    ///     }
    /// }
    ///
    /// let handlers = Handlers::<ConfigMap>::new().on_gone(
    ///     |map| Some(Scratch { file: format!("/scratch/{}", map.metadata.uid.as_ref()?) }),
    ///     |scratch, _state| async {
    ///         // A payment may be repeated, so a file that is gone already counts as success.
    ///         match tokio::fs::remove_file(scratch.file).await {
    ///             Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(error.into()),
    ///             _ => Ok(()),
    ///         }
    ///     },
    /// );
    /// ```
    pub fn on_gone<T, Fut>(
        mut self,
        owed: impl Fn(&K) -> Option<T> + Send + Sync + 'static,
        pay: impl Fn(T, Arc<S>) -> Fut + Send + Sync + 'static,
    ) -> Self
    where
        T: Owed,
        Fut: Future<Output = Result<(), Failure>> + Send + 'static,
    {
        let state = self.state.clone();
        self.guards.push(guard::starter(owed, move |owed| pay(owed, state.clone())));
        self
    }
}
