//! Runs Rayward and a peer operator in turn, each on a fresh control plane, and compares them.

mod bench;
mod compare;
mod contender;
mod dashboards;
mod site;
mod trial;

use std::process::ExitCode;

use clap::Parser;

/// Compares Rayward with a peer operator that takes KubeRay's flags.
#[derive(Parser)]
enum Command {
    /// Compare the children and statuses that the two make of a folder of manifests
    Compare(compare::Args),
    /// Measure their speed, CPU time, memory and writes
    Bench(bench::Args),
    /// The half of a trial that runs inside the sandbox
    #[command(hide = true)]
    Trial,
}

fn main() -> ExitCode {
    // The image's program, which is the one measured, has no sandbox code. So the lab is its own helper.
    rayward_sandbox::run_helper_if_asked();
    run()
}

#[tokio::main]
async fn run() -> ExitCode {
    let result = match Command::parse() {
        Command::Compare(args) => compare::run(args).await,
        Command::Bench(args) => bench::run(args).await,
        Command::Trial => trial::serve().await,
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}
