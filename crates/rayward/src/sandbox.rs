//! `rayward sandbox`.

mod dashboards;
mod exec;

use std::future::pending;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{Subcommand, ValueEnum};
use rayward_sandbox::{Node, Sandbox, Tool, Version};

use crate::progress::Progress;
use crate::stack::{self, Operator};

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// What stands in for the kubelet
    #[arg(long, value_enum, default_value_t = NodeChoice::Process)]
    node: NodeChoice,
    /// The Kubernetes release to run, such as 1.32.3
    #[arg(long, value_name = "VERSION", default_value_t = Version::KUBERNETES)]
    kubernetes_version: Version,
    /// The Ray releases to offer as rayproject/ray images, separated by commas
    #[arg(long, value_name = "VERSION", value_delimiter = ',', default_values_t = [Version::RAY])]
    ray_version: Vec<Version>,
    /// Let a program of this machine stand for an image, such as curl=/usr/bin/curl. May be repeated
    #[arg(long, value_name = "NAME=PROGRAM", value_parser = stand_in)]
    image: Vec<(String, PathBuf)>,
    /// Apply the CRDs, but start no operator
    #[arg(long)]
    no_operator: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Run a command in a pod of a running sandbox
    #[command(after_help = "Example:\n  rayward sandbox exec my-head-pod -- ray status")]
    Exec(exec::Args),
    /// Print the path of a program from the sandbox's cache, after installing it if need be
    Which { program: Program },
}

#[derive(Clone, Copy, ValueEnum)]
enum Program {
    Kubectl,
    Helm,
    CargoDeny,
}

#[derive(Clone, Copy, ValueEnum)]
enum NodeChoice {
    /// Run each pod's real commands
    Process,
    /// Only report pod states
    Simulated,
}

impl From<NodeChoice> for Node {
    fn from(choice: NodeChoice) -> Self {
        match choice {
            NodeChoice::Process => Self::Process,
            NodeChoice::Simulated => Self::Simulated,
        }
    }
}

fn stand_in(text: &str) -> Result<(String, PathBuf)> {
    let (name, program) = text.split_once('=').context("write NAME=PROGRAM")?;
    ensure!(
        !name.is_empty() && !name.contains(['/', ':', '@']),
        "NAME is the last part of the image's name, with no registry, owner or tag"
    );
    Ok((name.to_owned(), program.into()))
}

pub(crate) async fn run(args: Args) -> Result<ExitCode> {
    match args.command {
        Some(Command::Exec(exec)) => return exec::run(exec).await,
        Some(Command::Which { program }) => return which(program).await,
        None => {}
    }
    // Leaving the other branch drops the sandbox, which returns once nothing is left of it.
    tokio::select! {
        biased;
        interrupt = stack::interrupted() => interrupt.map(|()| ExitCode::SUCCESS),
        failure = keep_up(args) => Err(failure?),
    }
}

async fn which(program: Program) -> Result<ExitCode> {
    let path = match program {
        Program::Kubectl => rayward_sandbox::kubectl_program().await?,
        Program::Helm => Tool::Helm3.program().await?,
        Program::CargoDeny => Tool::CargoDeny.program().await?,
    };
    crate::tool::print(format_args!("{}\n", path.display())).map(|()| ExitCode::SUCCESS)
}

/// Starts the sandbox and serves it until something in it fails.
async fn keep_up(args: Args) -> Result<anyhow::Error> {
    let (node, progress) = (Node::from(args.node), Progress::default());
    let builder = Sandbox::builder(stack::this_program()?).node(node);
    let builder =
        args.image.iter().fold(builder, |builder, (name, path)| builder.image(name, path));
    let sandbox = stack::start_sandbox(
        builder.kubernetes(args.kubernetes_version).ray(args.ray_version),
        &progress,
    )
    .await?;
    let mut operator = (!args.no_operator).then(|| Operator::start(&sandbox)).transpose()?;
    progress.finish();
    print_instructions(&sandbox, node, operator.as_ref());

    let operator_failure = async {
        match &mut operator {
            Some(operator) => operator.failed().await,
            None => pending().await,
        }
    };
    Ok(tokio::select! {
        biased;
        failure = sandbox.failed() => failure,
        failure = operator_failure => failure,
        Err(failure) = dashboards::forward(&sandbox), if node == Node::Process => failure,
    })
}

fn print_instructions(sandbox: &Sandbox, node: Node, operator: Option<&Operator>) {
    println!("\nThe sandbox is up until you press Ctrl-C. In another terminal:\n");
    println!("  export KUBECONFIG={}", quoted(&sandbox.kubeconfig()));
    println!("  alias kubectl={}", quoted(Path::new(&quoted(sandbox.kubectl_path()))));
    println!("  kubectl get rayclusters");
    if node == Node::Process {
        println!("  kubectl logs POD");
        println!("  kubectl exec POD -- ray status");
    }
    println!();
    if let Some(operator) = operator {
        println!("The operator logs to {}", operator.log.display());
    }
}

/// A path as one word of a shell command.
fn quoted(path: &Path) -> String {
    let text = path.to_string_lossy();
    if text.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c)) {
        text.into_owned()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_image_is_named_by_its_last_part() {
        assert_eq!(stand_in("curl=/a=b").unwrap(), ("curl".into(), "/a=b".into()));
        for text in ["curl", "=/bin/curl", "owner/curl=/bin/curl", "curl:8=/bin/curl"] {
            assert!(stand_in(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_path_is_quoted_only_where_a_shell_would_change_it() {
        assert_eq!(quoted(Path::new("/tmp/a-1.2/kubeconfig")), "/tmp/a-1.2/kubeconfig");
        assert_eq!(quoted(Path::new("/it's $HOME")), r"'/it'\''s $HOME'");
    }
}
