//! The machinery of a Kubernetes operator, built so that deletion always ends.
//!
//! An [`Operator`] runs your [`Handlers`]: daemons and timers that live as long as their object,
//! and functions for its creation, changes and deletion. This is a whole operator:
//!
//! ```no_run
//! use std::time::Duration;
//! use k8s_openapi::api::core::v1::ConfigMap;
//! use kube_lifecycle::{Args, Context, Failure, Handler, Handlers, Operator};
//!
//! async fn greet(context: Context<ConfigMap>) -> Result<(), Failure> {
//!     while context.sleep(Duration::from_secs(5)).await {
//!         println!("Hello, {:?}", context.object().metadata.name);
//!     }
//!     Ok(())
//! }
//!
//! #[tokio::main]
//! async fn main() -> Result<(), kube_lifecycle::Error> {
//!     let handlers = Handlers::new().daemon(Handler::new("greet", greet));
//!     let operator = Operator::connect("greeter.example.com", Args::from_command_line()).await?;
//!     operator.handle(handlers).run().await
//! }
//! ```
//!
//! The daemon holds a finalizer, so that it has stopped before its object goes. But finalizers here
//! let go: on exit, when a [`Filter`] stops matching, and always at a deadline. For cleanup that
//! should hold nothing up, and happen even if the object went while the operator was down, there
//! is [`Handlers::on_gone`], which rests on the [`Ledger`].
//!
//! `examples/notes` is a fuller operator to copy, with its manifests.
//!
//! Handlers are built from parts that you can also use directly, through [`Operator::lead`]:
//!
//! - A [`Cache`] follows one kind by UID, decodes each object on its own, and shows its own
//!   writes at once, so that nothing is done twice.
//! - A [`Controller`] feeds changed objects to a function, fairly, under a deadline and isolated
//!   from panics.
//! - [`Objects`] sends single requests for a kind that is not watched.
//! - A [`Recorder`] writes Kubernetes events.

mod api;
mod args;
mod backoff;
mod cache;
mod connect;
mod controller;
mod dispatch;
mod domain;
mod encoding;
mod error;
mod events;
mod failure;
mod finalizer;
mod handlers;
mod index;
mod isolated;
mod json;
mod lease;
mod ledger;
mod metrics;
mod object;
mod objects;
mod operator;
mod probes;
mod protobuf;
mod queue;
mod signals;
mod stop;
mod store;
mod task;
mod term;
mod throttle;
mod watch;

pub use args::{Args, ClusterArgs};
pub use cache::{Cache, Created, Presence, Scope, Watch};
pub use controller::{Controller, Next, Trigger};
pub use error::{ApiError, Error};
pub use events::{Event, Recorder};
pub use failure::Failure;
pub use finalizer::Finalizers;
pub use handlers::{Context, FieldChange, Filter, Handler, Handlers, Is, Schedule};
#[doc(hidden)]
pub use ledger::machine;
pub use ledger::{
    Book, Claim, Debt, Due, Fate, Ledger, Owed, Owner, Payer, Payment, Review, Standing, Unreadable,
};
pub use object::{Kind, Object, Uid, Undecodable};
pub use objects::Objects;
pub use operator::Operator;
pub use stop::StopReason;
pub use term::Term;
