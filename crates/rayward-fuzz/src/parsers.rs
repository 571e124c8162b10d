//! Targets for what Rayward parses itself.

pub(crate) mod legacy;
pub(crate) mod ray;
pub(crate) mod redis;
pub(crate) mod stored;
pub(crate) mod text;

use tokio::runtime::{Builder, Runtime};

fn block_on<T>(work: impl Future<Output = T>) -> T {
    thread_local!(static RUNTIME: Runtime = Builder::new_current_thread().enable_time().build().unwrap());
    RUNTIME.with(|runtime| runtime.block_on(work))
}
