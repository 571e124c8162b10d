//! The machinery of a Kubernetes operator, built so that one bad object, one slow call or one
//! stale read cannot spoil the rest.
//!
//! - A [`Cache`] follows one kind by UID, decodes each object on its own, and shows its own
//!   writes at once, so that nothing is done twice.
//! - A [`Controller`] feeds changed objects to a function, fairly, under a deadline and isolated
//!   from panics, and stops within a bounded time.
//! - A [`Recorder`] writes Kubernetes events.

mod api;
mod backoff;
mod cache;
mod controller;
mod dispatch;
mod error;
mod events;
mod object;
mod queue;
mod signals;
mod store;
mod watch;

pub use cache::{Cache, Created, Scope, Watch};
pub use controller::{Controller, Next};
pub use error::ApiError;
pub use events::{Event, Recorder};
pub use object::{Kind, Object, Uid, Undecodable};
pub use signals::exit_signal;
