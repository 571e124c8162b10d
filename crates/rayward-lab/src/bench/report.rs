//! Medians, and whether they meet their targets.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use serde::Serialize;

use super::Load;
use super::measure::{Figures, Limit, Measure};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Entrant {
    Rayward,
    Peer,
    TunedPeer,
    /// No operator, but a bare client that creates the same objects.
    Floor,
}

#[derive(Serialize)]
pub(super) struct Sample {
    pub(super) run: usize,
    pub(super) entrant: Entrant,
    pub(super) load: Load,
    pub(super) figures: Figures,
}

#[derive(Serialize)]
pub(super) struct Report {
    machine: String,
    pub(super) rows: Vec<Row>,
    samples: Vec<Sample>,
}

#[derive(Serialize)]
pub(super) struct Row {
    pub(super) measure: Measure,
    pub(super) medians: BTreeMap<Entrant, f64>,
    targets: Vec<Target>,
}

#[derive(Serialize)]
struct Target {
    words: String,
    /// Nothing where a figure that it needs was not measured.
    met: Option<bool>,
}

impl Report {
    pub(super) fn new(samples: Vec<Sample>) -> Self {
        let median = |measure, entrant| {
            let of_entrant = samples.iter().filter(|it| it.entrant == entrant);
            let mut all: Vec<_> =
                of_entrant.filter_map(|it| it.figures.get(&measure).copied()).collect();
            all.sort_by(f64::total_cmp);
            Some(all.get(all.len() / 2)?.midpoint(all[(all.len() - 1) / 2]))
        };
        let row = |measure: Measure| {
            let entrants = samples.iter().map(|it| it.entrant);
            let medians = entrants.filter_map(|it| Some((it, median(measure, it)?))).collect();
            let mut row = Row { measure, medians, targets: Vec::new() };
            let own = |other| median(other, Entrant::Rayward);
            row.targets = measure.limits().iter().map(|limit| row.judge(*limit, own)).collect();
            row
        };
        let measures: BTreeSet<_> =
            samples.iter().flat_map(|it| it.figures.keys().copied()).collect();
        Self { machine: machine(), rows: measures.into_iter().map(row).collect(), samples }
    }

    pub(super) fn with(mut self, sample: Sample) -> Self {
        self.samples.push(sample);
        Self::new(self.samples)
    }

    pub(super) fn table(&self) -> String {
        let mut table = "| Measure | Rayward | Peer | Peer, tuned | Floor | Target: at most |\n|---|--:|--:|--:|--:|---|\n".to_owned();
        for Row { measure, medians, targets } in &self.rows {
            let entrants = [Entrant::Rayward, Entrant::Peer, Entrant::TunedPeer, Entrant::Floor];
            let cells =
                entrants.map(|it| medians.get(&it).copied().map(rounded).unwrap_or_default());
            let verdicts = targets.iter().map(|Target { words, met }| match met {
                Some(true) => format!("{words}: met"),
                Some(false) => format!("{words}: **missed**"),
                None => format!("{words}: not measured"),
            });
            let verdicts = verdicts.collect::<Vec<_>>().join("; ");
            let _ = writeln!(table, "| {} | {} | {verdicts} |", measure.title(), cells.join(" | "));
        }
        table
    }
}

impl Row {
    pub(super) fn better_peer(&self) -> Option<f64> {
        [Entrant::Peer, Entrant::TunedPeer]
            .iter()
            .filter_map(|it| self.medians.get(it).copied())
            .reduce(f64::min)
    }

    fn judge(&self, limit: Limit, own: impl Fn(Measure) -> Option<f64>) -> Target {
        let (factor, base, name) = match limit {
            Limit::Absolute(most) => (most, Some(1.0), ""),
            Limit::OfPeer(factor) => (factor, self.better_peer(), " × peer"),
            Limit::OfFloor(factor) => {
                (factor, self.medians.get(&Entrant::Floor).copied(), " × floor")
            }
            Limit::OfOwn(factor, other) => (factor, own(other), " × the smaller size's"),
        };
        let met = own(self.measure).zip(base).map(|(ours, base)| ours <= factor * base);
        Target { words: format!("{factor}{name}"), met }
    }
}

/// To about three figures.
pub(super) fn rounded(figure: f64) -> String {
    let decimals = match figure.abs() {
        0.0 | 100.0.. => 0,
        10.0.. => 1,
        _ => 2,
    };
    format!("{figure:.decimals$}")
}

fn machine() -> String {
    let fact = |file, name| {
        let text = std::fs::read_to_string(file).unwrap_or_default();
        let line = text.lines().find(|line| line.starts_with(name));
        line.and_then(|line| line.split_once(':'))
            .map(|(_, it)| it.trim().to_owned())
            .unwrap_or_default()
    };
    let cores = std::thread::available_parallelism().map_or(0, usize::from);
    format!(
        "{cores} cores of {}, {}",
        fact("/proc/cpuinfo", "model name"),
        fact("/proc/meminfo", "MemTotal")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn medians_are_judged_against_the_better_peer() {
        let sample = |(entrant, seconds)| Sample {
            run: 1,
            entrant,
            load: Load::Fleet { clusters: 1 },
            figures: [(Measure::ReadySeconds, seconds)].into(),
        };
        let ours = [1.0, 50.0, 12.0].map(|it| (Entrant::Rayward, it));
        let peers = [(Entrant::Peer, 90.0), (Entrant::TunedPeer, 10.0), (Entrant::TunedPeer, 12.0)];
        let table = Report::new(ours.into_iter().chain(peers).map(sample).collect()).table();
        let row = "| 12.0 | 90.0 | 11.0 |  | 1.25 × floor: not measured; 1 × peer: **missed** |\n";
        assert!(table.ends_with(row), "{table}");
    }
}
