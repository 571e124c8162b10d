//! `rayward sandbox exec`.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use rayward_sandbox::Access;

use crate::stack;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The pod to run it in
    pod: String,
    /// The pod's namespace
    #[arg(short, long, default_value = "default")]
    namespace: String,
    /// The container to run it in [default: the pod's first]
    #[arg(short, long)]
    container: Option<String>,
    /// The kubeconfig that `rayward sandbox` printed
    #[arg(long, env = "KUBECONFIG", value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The command and its arguments
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

/// Becomes the command, so that it has the caller's terminal, signals and exit code. Returns only if it cannot.
pub(super) async fn run(args: Args) -> Result<ExitCode> {
    let kubeconfig = args
        .kubeconfig
        .context("no sandbox is named: export the KUBECONFIG that `rayward sandbox` printed")?;
    let sandbox = Access::open(stack::this_program()?, &kubeconfig).await?;
    let command =
        sandbox.exec(&args.namespace, &args.pod, args.container.as_deref(), &args.command).await?;
    Err(command.into_std().exec()).context("cannot enter the sandbox")
}
