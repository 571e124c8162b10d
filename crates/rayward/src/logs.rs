//! `rayward logs`: a RayJob's log, live or kept.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::Result;
use rayward_plan::output::without_colours;
use rayward_tools::logs::{self, LogQuery};

use crate::tool::Target;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  rayward logs -n ml rayjob/train -f         follow it until the job ends
  rayward logs rayjob/train --attempt 1      what was kept of the first attempt")]
pub(crate) struct Args {
    #[command(flatten)]
    target: Target,
    /// Go on until the job has ended
    #[arg(short, long)]
    follow: bool,
    /// The attempt, from 1 [default: the latest]
    #[arg(long, value_name = "NUMBER")]
    attempt: Option<i32>,
    /// How many of the last lines to print
    #[arg(long, value_name = "LINES", default_value_t = 2000)]
    tail: u32,
}

pub(crate) async fn run(Args { target, follow, attempt, tail }: Args) -> Result<ExitCode> {
    let (client, job) = target.read().await?;
    let mut output = io::stdout();
    let mut print = |bytes: &[u8]| {
        let written = if output.is_terminal() {
            output.write_all(for_terminal(bytes).as_bytes())
        } else {
            output.write_all(bytes)
        };
        written.and_then(|()| output.flush()).is_ok()
    };
    logs::read(&client, &job, &LogQuery { attempt, lines: tail, follow }, &mut print).await?;
    Ok(ExitCode::SUCCESS)
}

/// Removes from a job's output whatever would control a terminal.
fn for_terminal(bytes: &[u8]) -> String {
    let is_code = |it: char| it.is_control() && !matches!(it, '\n' | '\t');
    without_colours(&String::from_utf8_lossy(bytes))
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace(is_code, "\u{fffd}")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_log_cannot_control_a_terminal() {
        assert_eq!(
            super::for_terminal(b"\x1b[31mred\x1b]0;x\x07\r\n"),
            "red\u{fffd}]0;x\u{fffd}\n"
        );
    }
}
