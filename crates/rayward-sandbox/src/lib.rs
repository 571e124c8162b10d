//! A throwaway Kubernetes cluster for Rayward's demo and tests.
//!
//! This crate is a part of the `rayward` program, not a stable library: its API changes without notice.
//!
//! A real etcd, API server and controller manager run as plain processes in private namespaces,
//! and one of two small [`Node`]s stands in for the kubelet. The processes form one tree:
//!
//! ```text
//! caller              holds a `Sandbox`, and with it the writing end of a pipe: the lifeline
//! └ keeper            removes the state directory once everything below it is gone
//!   └ init            PID 1; exits when the lifeline closes, whereupon the kernel kills the rest
//!     └ supervisor    starts the control plane, plays the node, and relays connections
//!       └ etcd, kube-apiserver, containers, ...
//! ```
//!
//! The three helpers are the calling program itself, so its `main` begins with [`run_helper_if_asked`].
//!
//! ```no_run
//! use rayward_sandbox::{Node, Sandbox};
//!
//! # async fn example() -> anyhow::Result<()> {
//! let sandbox = Sandbox::builder("target/debug/rayward").node(Node::Simulated).crds("deploy/crds").start().await?;
//! sandbox.kubectl().args(["get", "rayclusters"]).status().await?;
//! sandbox.stop().await;
//! # Ok(())
//! # }
//! ```

mod access;
mod builder;
mod forward;
mod helper;
mod namespaces;
mod node;
mod prerequisites;
mod programs;
mod sandbox;
pub mod simulate;
mod state;
mod supervisor;
mod version;

pub use access::{Access, terminate};
pub use builder::{Builder, Node, Step};
pub use forward::{Forward, Target};
pub use helper::run_helper_if_asked;
pub use programs::{Tool, kopf_program, kubectl_program, redis_programs, traefik_program};
pub use sandbox::Sandbox;
pub use simulate::Simulate;
pub use version::Version;
