//! `rayward demo`: the lives of two Ray clusters, on a throwaway Kubernetes.

mod basics;
mod cluster;
mod eviction;
mod job;
mod recovery;

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, anyhow};
use rayward_sandbox::{Node, Sandbox};

use self::cluster::DemoCluster;
use crate::progress::Progress;
use crate::stack::{self, Operator};

const NAMESPACE: &str = "demo";
/// The timeout for each wait. It only bounds a failure, so it allows for a very slow machine.
const PATIENCE: Duration = Duration::from_mins(5);

pub(crate) async fn run() -> Result<ExitCode> {
    let progress = Progress::default();
    tokio::select! {
        biased;
        signal = stack::interrupted() => signal.and(Err(anyhow!("interrupted; the sandbox is gone"))),
        result = Box::pin(play(&progress)) => result.map(|()| ExitCode::SUCCESS),
    }
}

async fn play(progress: &Progress) -> Result<()> {
    let builder = Sandbox::builder(stack::this_program()?).node(Node::Process);
    let sandbox = stack::start_sandbox(builder, progress).await?;
    progress.step("Starting the operator");
    let mut operator = Operator::start(&sandbox)?;
    let demo = DemoCluster { sandbox: &sandbox, progress };
    let acts = async {
        tokio::select! {
            result = basics::play(&demo) => result?,
            failure = operator.failed() => return Err(failure),
        }
        recovery::play(&demo, &mut operator).await
    };
    tokio::select! {
        result = acts => result?,
        failure = sandbox.failed() => return Err(failure),
    }
    progress.step("Stopping the sandbox");
    drop(operator);
    sandbox.stop().await;
    progress.finish();
    println!("To keep such a cluster and try things yourself, run `rayward sandbox`.");
    Ok(())
}
