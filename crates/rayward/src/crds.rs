//! `rayward crds`.

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use rayward_api::crd_files;

pub(crate) fn print() -> Result<ExitCode> {
    let mut output = io::stdout().lock();
    match crd_files().iter().try_for_each(|file| output.write_all(file.yaml.as_bytes())) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(error).context("cannot print the CRDs")
        }
        _ => Ok(ExitCode::SUCCESS),
    }
}
