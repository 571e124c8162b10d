//! Copies and records as files that only their owner can read: an object may hold a password.

use std::fs::{DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::rescue::free::{Archive, record};
use crate::rescue::stuck::Stuck;
use crate::rescue::task::Cleanup;

/// The longest start of a file name. It leaves room for the rest within the limit of 255 bytes.
const LONGEST_STEM: usize = 200;

/// A folder is an archive on the local disk.
pub struct Folder(PathBuf);

impl Folder {
    /// Chooses the given folder, or the default one.
    /// It is made only when there is something to save.
    pub fn new(given: Option<PathBuf>) -> Result<Self> {
        let state =
            std::env::var_os("XDG_STATE_HOME").filter(|it| !it.is_empty()).map(PathBuf::from);
        let state = state.or_else(|| Some(std::env::home_dir()?.join(".local/state")));
        let folder = given.or_else(|| Some(state?.join("rayward/rescued")));
        folder.map(Self).context("there is no home folder to keep copies in; pass --save-to")
    }

    fn save(&self, stuck: &Stuck, suffix: &str, text: &str) -> Result<String> {
        let stem = format!("{}_{}_{}", stuck.namespace(), stuck.kind, stuck.name());
        let plain =
            |it: char| if it.is_ascii_alphanumeric() || "-_.".contains(it) { it } else { '_' };
        let stem: String = stem.chars().take(LONGEST_STEM).map(plain).chain(['_']).collect();
        let write = || -> io::Result<PathBuf> {
            DirBuilder::new().recursive(true).mode(0o700).create(&self.0)?;
            // This takes a name that is free, and gives the file the mode 0600.
            let mut file =
                tempfile::Builder::new().prefix(&stem).suffix(suffix).tempfile_in(&self.0)?;
            file.write_all(text.as_bytes())?;
            file.as_file().sync_all()?;
            File::open(&self.0)?.sync_all()?;
            Ok(file.keep()?.1)
        };
        let context =
            || format!("cannot write in {}; choose a folder with --save-to", self.0.display());
        Ok(write().with_context(context)?.display().to_string())
    }
}

impl Archive for Folder {
    async fn save_copy(&self, stuck: &Stuck) -> Result<String> {
        self.save(stuck, ".copy.json", &stuck.copy())
    }

    async fn save_record(&self, stuck: &Stuck, cleanup: &Cleanup) -> Result<String> {
        let suffix = if cleanup.leak().is_some() { ".leak.json" } else { ".record.json" };
        self.save(stuck, suffix, &record(stuck, cleanup))
    }
}
