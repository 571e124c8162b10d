//! Where the operator's log goes, and in what form.

mod json;
mod rotation;

use std::io::IsTerminal;
use std::sync::Mutex;

use anyhow::{Context, Result};
use tracing::Level;
use tracing_subscriber::fmt::MakeWriter;
use tracing_subscriber::fmt::format::JsonFields;
use tracing_subscriber::prelude::*;
use tracing_subscriber::{EnvFilter, Layer, Registry};

use self::rotation::{Limits, RotatingFile};
use super::flags::Switch;

#[derive(clap::Args)]
pub(crate) struct Logs {
    /// The form of the log on standard output [default: console]
    #[arg(long, value_name = "FORM")]
    log_stdout_encoder: Option<Encoder>,
    /// Also log to this file, which is rotated at 500 MB
    #[arg(long, value_name = "FILE")]
    log_file_path: Option<String>,
    /// The form of the log in that file
    #[arg(long, value_name = "FORM", default_value = "json")]
    log_file_encoder: Encoder,
    /// debug, info, warn or error. RUST_LOG overrides it [default: info]
    #[arg(long, value_name = "LEVEL", value_parser = level)]
    zap_log_level: Option<Level>,
    #[arg(long, hide = true, switch())]
    zap_devel: bool,
    #[arg(long, hide = true, ignore_case = true)]
    zap_encoder: Option<Encoder>,
    #[arg(long = "zap-stacktrace-level", hide = true)]
    _stacktrace_level: Option<String>,
    #[arg(long = "zap-time-encoding", hide = true)]
    _time_encoding: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Encoder {
    Console,
    Json,
}

impl Logs {
    pub(crate) fn start(&self) -> Result<()> {
        let path = self.log_file_path.as_deref().filter(|path| !path.is_empty());
        // A span's fields are formatted once for all text outputs, so colour would reach the file.
        let colour = path.is_none()
            && std::io::stdout().is_terminal()
            && std::env::var_os("NO_COLOR").is_none();
        let mut outputs = vec![output(self.stdout_encoder(), std::io::stdout, colour)];
        if let Some(path) = path {
            let file = RotatingFile::open(path.into(), Limits::default()).with_context(|| {
                format!("cannot write the log file {path}; choose a folder that is writable")
            })?;
            outputs.push(output(self.log_file_encoder, Mutex::new(file), false));
        }
        let filter =
            EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new(self.filter()));
        Ok(tracing_subscriber::registry().with(outputs).with(filter).try_init()?)
    }

    pub(super) fn stdout_encoder(&self) -> Encoder {
        self.log_stdout_encoder.or(self.zap_encoder).unwrap_or(Encoder::Console)
    }

    /// Builds the log filter. kube logs each failed request, which we report once and with its
    /// context. Other libraries' debug lines are about frames and handshakes.
    pub(super) fn filter(&self) -> String {
        let ours =
            self.zap_log_level.unwrap_or(if self.zap_devel { Level::DEBUG } else { Level::INFO });
        let others = ours.min(Level::INFO);
        format!("{others},kube_client=off,kube_lifecycle={ours},ray_client={ours},rayward={ours}")
    }
}

fn output(
    encoder: Encoder,
    writer: impl for<'a> MakeWriter<'a> + Send + Sync + 'static,
    colour: bool,
) -> Box<dyn Layer<Registry> + Send + Sync> {
    let layer = tracing_subscriber::fmt::layer().with_writer(writer).with_ansi(colour);
    match encoder {
        Encoder::Console => layer.with_target(false).boxed(),
        Encoder::Json => layer.fmt_fields(JsonFields::new()).event_format(json::Lines).boxed(),
    }
}

/// Parses `--zap-log-level`. As in zap, a positive number is a debug level.
fn level(text: &str) -> Result<Level, &'static str> {
    match text.to_ascii_lowercase().as_str() {
        "debug" => Ok(Level::DEBUG),
        "info" => Ok(Level::INFO),
        "warn" => Ok(Level::WARN),
        "error" | "panic" => Ok(Level::ERROR),
        number if number.parse::<u32>().is_ok_and(|it| it > 0) => Ok(Level::DEBUG),
        _ => Err("give debug, info, warn or error"),
    }
}
