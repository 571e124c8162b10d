//! `rayward completions`, and the answers that kubectl wants when it completes `kubectl rayward`.

use std::process::ExitCode;

use anyhow::Result;
use clap::Command;
use clap_complete::Shell;

use crate::tool;

/// The last line of an answer to kubectl: whether its shell should offer file names.
const WITH_FILES: &str = ":0";
const WITHOUT_FILES: &str = ":4";

#[derive(clap::Args)]
#[command(after_help = "Examples:
  source <(rayward completions bash)
  rayward completions zsh > ~/.zfunc/_rayward
  rayward completions fish > ~/.config/fish/completions/rayward.fish

For kubectl to complete its plugin, link this binary into PATH as kubectl_complete-rayward.")]
pub(crate) struct Args {
    /// The shell that will read the script
    shell: Shell,
}

pub(crate) fn print(args: &Args, mut command: Command) -> Result<ExitCode> {
    // Given standard output itself, the generator panics when the reader leaves.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "rayward", &mut script);
    tool::print(String::from_utf8_lossy(&script))?;
    Ok(ExitCode::SUCCESS)
}

/// Prints the commands or flags that begin with the last argument.
pub(crate) fn answer_kubectl(mut root: Command) -> Result<ExitCode> {
    root.build();
    let mut words: Vec<_> =
        std::env::args_os().skip(1).map(|it| it.to_string_lossy().into_owned()).collect();
    let start = words.pop().unwrap_or_default();
    let command = words.iter().fold(&root, |at, word| at.find_subcommand(word).unwrap_or(at));
    let mut lines: Vec<String> = if start.starts_with('-') {
        let flags = command.get_arguments().filter(|flag| !flag.is_hide_set());
        flags.filter_map(|flag| Some(format!("--{}", flag.get_long()?))).collect()
    } else {
        let inner = command.get_subcommands().filter(|inner| !inner.is_hide_set());
        inner.map(|inner| inner.get_name().to_owned()).collect()
    };
    lines.retain(|line| line.starts_with(&start));
    lines.push(if lines.is_empty() { WITH_FILES } else { WITHOUT_FILES }.to_owned());
    tool::print(lines.join("\n") + "\n")?;
    Ok(ExitCode::SUCCESS)
}
