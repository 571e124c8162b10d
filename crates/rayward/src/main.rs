//! The `rayward` command.

mod check;
mod completions;
mod convert;
mod crds;
mod debts;
#[cfg(feature = "sandbox")]
mod demo;
mod doctor;
mod drain;
mod invocation;
mod janitor;
mod logs;
mod progress;
mod report;
mod run;
#[cfg(feature = "sandbox")]
mod sandbox;
#[cfg(feature = "sandbox")]
mod stack;
mod status;
mod sweep;
mod tool;
mod unstick;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use tokio::runtime::Builder;

use crate::invocation::Invocation;

/// jemalloc, since caches are mostly short strings, which glibc's allocator pads and scatters.
#[cfg(target_arch = "x86_64")]
#[global_allocator]
static ALLOCATOR: tikv_jemallocator::Jemalloc = tikv_jemallocator::Jemalloc;

/// The exit code of a command that could not do its job. 1 is for problems that it found.
const COULD_NOT_RUN: u8 = 2;

/// A Kubernetes operator for Ray: what you delete goes away.
#[derive(Parser)]
#[command(version = rayward_operator::VERSION, bin_name = "rayward", args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten, next_help_heading = "Options of `run`, which is the default command")]
    run: run::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Run the operator
    Run(Box<run::Args>),
    /// Validate manifests offline, by the rules of the CRDs and the operator
    Check(check::Args),
    /// Turn the legacy Ray operator's cluster.ray.io clusters into ray.io ones
    Convert(convert::Args),
    /// Print a script that completes these commands in a shell
    Completions(completions::Args),
    /// Print the CRDs
    #[command(after_help = "Example:\n  rayward crds | kubectl apply -f -")]
    Crds,
    /// List, pay or forgive what deleted clusters have left in Redis
    Debts(debts::Args),
    /// Show Ray clusters come up, recover and go away, on a throwaway local cluster
    #[cfg(feature = "sandbox")]
    Demo,
    /// Say why a namespace or an object will not go or does not work, and what mends it
    Doctor(doctor::Args),
    /// Delete Ray objects, all or by label, and wait for them and their debts
    Drain(drain::Args),
    /// Free namespaces that are terminating past a deadline, unattended
    Janitor(Box<janitor::Args>),
    /// Print a RayJob's log, also after its cluster has gone
    Logs(logs::Args),
    /// Write a support bundle with no secret in it
    Report(report::Args),
    /// Keep a throwaway Kubernetes cluster up, with the operator in it
    #[cfg(feature = "sandbox")]
    Sandbox(sandbox::Args),
    /// List the clusters, or show whether one Ray object works, why not, and what to do
    Status(status::Args),
    /// Find and remove keys in a Redis whose clusters are gone
    Sweep(sweep::Args),
    /// Do the cleanup that a finalizer stood for, then remove that finalizer
    Unstick(Box<unstick::Args>),
}

fn main() -> ExitCode {
    #[cfg(feature = "sandbox")]
    rayward_sandbox::run_helper_if_asked();
    let invocation = Invocation::current();
    let result = if invocation == Invocation::PluginCompletion {
        completions::answer_kubectl(invocation.plugin(Cli::command()))
    } else {
        let cli: Cli = invocation.parse(run::with_two_dashes(std::env::args_os()));
        execute(cli.command.unwrap_or(Command::Run(Box::new(cli.run))))
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {}", invocation.reword(&format!("{error:#}")));
        ExitCode::from(COULD_NOT_RUN)
    })
}

fn execute(command: Command) -> anyhow::Result<ExitCode> {
    // One thread keeps up with any API server. More only wake each other, however many cores the node has.
    let needs_one =
        matches!(command, Command::Run(_)) && std::env::var_os("TOKIO_WORKER_THREADS").is_none();
    let mut runtime =
        if needs_one { Builder::new_current_thread() } else { Builder::new_multi_thread() };
    let runtime = runtime.enable_all().build()?;
    let result = runtime.block_on(async {
        match command {
            Command::Run(args) => run::run(*args).await,
            Command::Check(args) => check::run(args).await,
            Command::Convert(args) => convert::run(args).await,
            Command::Completions(args) => completions::print(&args, Cli::command()),
            Command::Crds => crds::print(),
            Command::Debts(args) => debts::run(args).await,
            #[cfg(feature = "sandbox")]
            Command::Demo => demo::run().await,
            Command::Doctor(args) => doctor::run(args).await,
            Command::Drain(args) => drain::run(args).await,
            Command::Janitor(args) => janitor::run(*args).await,
            #[cfg(feature = "sandbox")]
            Command::Sandbox(args) => sandbox::run(args).await,
            Command::Logs(args) => logs::run(args).await,
            Command::Report(args) => report::run(args).await,
            Command::Status(args) => status::run(args).await,
            Command::Sweep(args) => sweep::run(args).await,
            Command::Unstick(args) => unstick::run(*args).await,
        }
    });
    // Dropping the runtime would wait for ever on a task that blocks its thread.
    runtime.shutdown_background();
    result
}
