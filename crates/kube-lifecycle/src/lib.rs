#![doc = include_str!("../README.md")]
#![doc = include_str!("../REFERENCE.md")]

mod api;
#[cfg(feature = "clap")]
mod args;
mod backoff;
mod builder;
mod cache;
mod clients;
mod config;
#[cfg(feature = "clap")]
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

#[cfg(feature = "clap")]
pub use args::{Args, ClusterArgs};
pub use builder::Builder;
pub use cache::{Cache, Created, Presence, Scope, Watch};
pub use controller::{Controller, Next, Trigger};
pub use error::{ApiError, Error};
pub use events::{Event, Recorder};
pub use failure::Failure;
pub use finalizer::Finalizers;
pub use handlers::{Context, FieldChange, Filter, Handler, HandlerTest, Handlers, Is, Schedule};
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
