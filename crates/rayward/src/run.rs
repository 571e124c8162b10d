//! `rayward run`: the operator.

mod command_line;
mod config;
mod flags;
mod logs;
#[cfg(test)]
mod tests;

use std::process::ExitCode;

use anyhow::Result;

pub(crate) use self::command_line::with_two_dashes;
use self::config::Config;
pub(crate) use self::flags::Args;
pub(crate) use self::logs::Logs;

pub(crate) async fn run(args: Args) -> Result<ExitCode> {
    let (args, config) = match args.config() {
        Some(path) => {
            let mut config = Config::read(path)?;
            (config.overrule(&with_two_dashes(std::env::args_os()))?, config)
        }
        None => (args, Config::default()),
    };
    args.logs.start()?;
    for warning in &config.warnings {
        tracing::warn!("{warning}");
    }

    let (lifecycle, options) = args.into_options(config)?;
    match rayward_operator::run(lifecycle, options).await {
        Ok(()) | Err(kube_lifecycle::Error::Interrupted) => Ok(ExitCode::SUCCESS),
        Err(error) => Err(error.into()),
    }
}
