//! One function, with its name and its limits.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;

use super::{Context, Filter};
use crate::Failure;
use crate::backoff::Backoff;
use crate::failure::Retry;
use crate::task::Stopping;

type Function<K, S> =
    Arc<dyn Fn(Context<K, S>) -> BoxFuture<'static, Result<(), Failure>> + Send + Sync>;

/// A function to register with [`Handlers`](crate::Handlers), as a daemon, a timer or a change handler.
///
/// It is isolated: one that panics, hangs or blocks its thread affects nothing else.
#[must_use]
pub struct Handler<K, S = ()> {
    pub(super) name: String,
    function: Function<K, S>,
    pub(super) filter: Filter<K>,
    pub(super) timeout: Option<Duration>,
    pub(super) initial_delay: Duration,
    pub(super) stopping: Stopping,
    pub(super) holds_finalizer: bool,
    pub(super) keeps_old: bool,
    attempts: u32,
    backoff: Backoff,
}

impl<K, S> Handler<K, S> {
    /// Makes a handler. Progress is stored under `name`, and events use it, so keep it when the
    /// code changes.
    pub fn new<Fut>(
        name: &str,
        function: impl Fn(Context<K, S>) -> Fut + Send + Sync + 'static,
    ) -> Self
    where
        Fut: Future<Output = Result<(), Failure>> + Send + 'static,
    {
        Self {
            name: name.to_owned(),
            function: Arc::new(move |context| function(context).boxed()),
            filter: Filter::new(),
            timeout: None,
            initial_delay: Duration::ZERO,
            stopping: Stopping::default(),
            holds_finalizer: true,
            keeps_old: false,
            attempts: u32::MAX,
            backoff: Backoff { first: Duration::from_secs(1), longest: Duration::from_mins(1) },
        }
    }

    /// Runs only for the objects that match.
    pub fn filter(self, filter: Filter<K>) -> Self {
        Self { filter, ..self }
    }

    /// Cancels a run that takes longer, which counts as a temporary failure. The default is a
    /// minute, and none for a daemon.
    pub fn timeout(self, limit: Duration) -> Self {
        Self { timeout: Some(limit), ..self }
    }

    /// Gives up after this many failures in a row. By default it never does.
    pub fn attempts(self, most: u32) -> Self {
        Self { attempts: most, ..self }
    }

    /// Sets the pause after a temporary failure, which doubles from `first` to `longest`. The
    /// defaults are a second and a minute.
    pub fn backoff(self, first: Duration, longest: Duration) -> Self {
        Self { backoff: Backoff { first, longest }, ..self }
    }

    /// Sets how long a daemon or timer waits before it starts.
    pub fn initial_delay(self, delay: Duration) -> Self {
        Self { initial_delay: delay, ..self }
    }

    /// Sets the timeouts for stopping. The function is signalled through its [`Context`]. After
    /// `signal` (3 s by default) its future is dropped. If it blocks its thread, so that this is
    /// not possible within `cancel` (2 s), it is abandoned with a warning.
    pub fn stopping(self, signal: Duration, cancel: Duration) -> Self {
        Self { stopping: Stopping { signal, cancel }, ..self }
    }

    /// Holds no finalizer. A daemon is then stopped only after its object has gone, and a delete
    /// handler runs only if something else holds the object.
    pub fn optional(self) -> Self {
        Self { holds_finalizer: false, ..self }
    }

    /// Gives an update handler the old object, in [`Context::old`].
    ///
    /// The object is then copied into an annotation, so do not use this for a kind that holds secrets.
    pub fn keep_old(self) -> Self {
        Self { keeps_old: true, ..self }
    }

    /// The pause before the next attempt, unless there is to be none. `failures` includes this one.
    pub(super) fn pause_after(&self, failure: &Failure, failures: u32) -> Option<Duration> {
        match failure.retry {
            _ if failures >= self.attempts => None,
            Retry::Never => None,
            Retry::After(pause) => Some(pause),
            Retry::WithBackoff => Some(self.backoff.after(failures)),
        }
    }
}

impl<K: Send + Sync + 'static, S: Send + Sync + 'static> Handler<K, S> {
    /// Makes the future for one run. The function is called on the first poll, so that what it does
    /// before its first `await` is isolated too.
    pub(super) fn call(&self, context: Context<K, S>) -> BoxFuture<'static, Result<(), Failure>> {
        let function = self.function.clone();
        tracing::Instrument::in_current_span(async move { function(context).await }).boxed()
    }
}
