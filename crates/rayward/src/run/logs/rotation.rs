//! A log file of bounded size. tracing-appender rotates only by time.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

/// The time format in an old file's name. It is KubeRay's, so that KubeRay's files are pruned too.
const STAMP: &str = "%Y-%m-%dT%H-%M-%S%.3f";

#[derive(Clone, Copy)]
pub(super) struct Limits {
    bytes: u64,
    old_files: usize,
    age: SignedDuration,
}

impl Default for Limits {
    fn default() -> Self {
        Self { bytes: 500 << 20, old_files: 10, age: SignedDuration::from_hours(30 * 24) }
    }
}

/// A log file that is rotated by size. When `a.log` is full it becomes `a-TIME.log`. One write is
/// never split between files.
pub(super) struct RotatingFile {
    path: PathBuf,
    limits: Limits,
    file: File,
    size: u64,
}

impl RotatingFile {
    pub(super) fn open(path: PathBuf, limits: Limits) -> io::Result<Self> {
        let path = std::path::absolute(path)?;
        fs::create_dir_all(folder(&path))?;
        let file = File::options().create(true).append(true).open(&path)?;
        let log = Self { size: file.metadata()?.len(), path, limits, file };
        log.prune();
        Ok(log)
    }

    fn rotate(&mut self) -> io::Result<()> {
        let (prefix, suffix) = self.affixes();
        let name = format!("{prefix}{}{suffix}", Timestamp::now().strftime(STAMP));
        match fs::rename(&self.path, self.path.with_file_name(name)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => *self = Self::open(self.path.clone(), self.limits)?,
        }
        Ok(())
    }

    /// Removes old log files. One that cannot be removed is no reason to stop logging.
    fn prune(&self) {
        let (prefix, suffix) = self.affixes();
        let dated = |entry: fs::DirEntry| {
            let name = entry.file_name();
            let stamp = name.to_str()?.strip_prefix(&prefix)?.strip_suffix(&suffix)?;
            let time = TimeZone::UTC.to_timestamp(DateTime::strptime(STAMP, stamp).ok()?).ok()?;
            Some((Timestamp::now().duration_since(time), entry.path()))
        };
        let entries = fs::read_dir(folder(&self.path)).into_iter().flatten().flatten();
        let mut old: Vec<_> = entries.filter_map(dated).collect();
        old.sort_by(|(_, a), (_, b)| b.cmp(a));
        for (newer, (age, path)) in old.into_iter().enumerate() {
            if newer >= self.limits.old_files || age > self.limits.age {
                let _ = fs::remove_file(path);
            }
        }
    }

    /// What stands before and after the time in an old file's name.
    fn affixes(&self) -> (String, String) {
        let extension = self.path.extension().map(|it| format!(".{}", it.display()));
        (
            format!("{}-", self.path.file_stem().unwrap_or_default().display()),
            extension.unwrap_or_default(),
        )
    }
}

impl Write for RotatingFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // A device or a pipe, such as /dev/stderr, must keep its name.
        if self.size > 0
            && self.size + bytes.len() as u64 > self.limits.bytes
            && self.file.metadata()?.is_file()
        {
            self.rotate()?;
        }
        self.file.write_all(bytes)?;
        self.size += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

fn folder(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_file_is_set_aside_and_only_our_oldest_go() {
        let folder = tempfile::tempdir().unwrap();
        let days_old = |days: i64| {
            format!(
                "a-{}.log",
                (Timestamp::now() - SignedDuration::from_hours(24 * days)).strftime(STAMP)
            )
        };
        let files = [(days_old(31), "expired"), (days_old(2), "older"), (days_old(1), "old")];
        for (name, text) in
            files.into_iter().chain([("a-notes.log".into(), "notes"), ("a.log".into(), "1234")])
        {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let contents = || {
            let mut paths: Vec<_> =
                fs::read_dir(&folder).unwrap().map(|it| it.unwrap().path()).collect();
            paths.sort();
            paths.iter().map(|path| fs::read_to_string(path).unwrap()).collect::<Vec<_>>()
        };

        let limits = Limits { bytes: 8, old_files: 3, ..Limits::default() };
        let mut log = RotatingFile::open(folder.path().join("a.log"), limits).unwrap();
        log.write_all(b"5678").unwrap();
        assert_eq!(contents(), ["older", "old", "notes", "12345678"]);
        log.limits.old_files = 2;
        log.write_all(b"9").unwrap();
        assert_eq!(contents(), ["old", "12345678", "notes", "9"]);
    }
}
