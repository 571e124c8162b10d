//! What a process holds of the machine.

use std::{fmt, fs};

#[derive(Clone, Copy)]
pub(super) struct Footprint {
    /// Without the program's own pages, which the kernel drops and reloads as it likes.
    memory_kib: usize,
    open_files: usize,
}

impl Footprint {
    pub(super) fn of(process: u32) -> Self {
        let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap();
        let memory = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
        Self {
            memory_kib: memory.trim_end_matches("kB").trim().parse().unwrap(),
            open_files: fs::read_dir(format!("/proc/{process}/fd")).unwrap().count(),
        }
    }

    /// The medians of the second and the last quarter. The first is for warming up.
    pub(super) fn early_and_late(samples: &[Self]) -> (Self, Self) {
        let of_quarter = |index: usize| {
            let part = &samples[samples.len() * index / 4..samples.len() * (index + 1) / 4];
            let median = |field: fn(&Self) -> usize| {
                let mut values: Vec<_> = part.iter().map(field).collect();
                values.sort_unstable();
                values[values.len() / 2]
            };
            Self { memory_kib: median(|it| it.memory_kib), open_files: median(|it| it.open_files) }
        };
        (of_quarter(1), of_quarter(3))
    }

    /// Flat is a tenth more memory at most. Open files follow the pool of idle connections.
    pub(super) fn growth_since(self, early: Self) -> Option<String> {
        (self.memory_kib * 10 > early.memory_kib * 11 || self.open_files > early.open_files * 2)
            .then(|| format!("grew: from {early} to {self}"))
    }
}

impl fmt::Display for Footprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} KiB and {} open files", self.memory_kib, self.open_files)
    }
}
