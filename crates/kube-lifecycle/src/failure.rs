//! How a handler says that it did not succeed.

use std::error::Error;
use std::fmt;
use std::time::Duration;

use crate::ApiError;

/// The error of a handler, daemon or timer.
///
/// `?` turns any error into a temporary failure, which is retried with backoff. The message is
/// logged, shown in an event and stored on the object, so keep secrets out of it.
///
/// ```
/// use std::time::Duration;
/// use kube_lifecycle::Failure;
///
/// fn reserve(size: &str) -> Result<(), Failure> {
///     match size.parse::<u32>().map_err(Failure::permanent)? {
///         0..=100 => Ok(()),
///         _ => Err(Failure::temporary("no room today").retry_after(Duration::from_hours(1))),
///     }
/// }
///
/// assert_eq!(reserve("500").unwrap_err().to_string(), "no room today");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    message: String,
    pub(crate) retry: Retry,
    /// The object was changed or deleted since it was read, which is not worth a warning.
    pub(crate) is_stale_read: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Retry {
    WithBackoff,
    After(Duration),
    Never,
}

impl Failure {
    /// A transient failure. The work is tried again.
    pub fn temporary(message: impl fmt::Display) -> Self {
        Self { message: message.to_string(), retry: Retry::WithBackoff, is_stale_read: false }
    }

    /// A failure that trying again cannot fix. The work counts as finished.
    pub fn permanent(message: impl fmt::Display) -> Self {
        Self { retry: Retry::Never, ..Self::temporary(message) }
    }

    /// Tries again after this pause, in place of the backoff.
    #[must_use]
    pub fn retry_after(self, pause: Duration) -> Self {
        Self { retry: Retry::After(pause), ..self }
    }

    /// The message, short enough to store.
    pub(crate) fn brief(&self) -> String {
        self.message[..self.message.floor_char_boundary(500)].to_owned()
    }
}

impl<E: Into<Box<dyn Error + Send + Sync>>> From<E> for Failure {
    fn from(error: E) -> Self {
        let error: Box<dyn Error> = error.into();
        let chain = std::iter::successors(Some(error.as_ref()), |&error| error.source());
        let message = chain.map(ToString::to_string).collect::<Vec<_>>().join(": ");
        let is_stale_read =
            error.downcast_ref().is_some_and(|it: &ApiError| it.is_conflict() || it.is_not_found());
        Self { is_stale_read, ..Self::temporary(message) }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
