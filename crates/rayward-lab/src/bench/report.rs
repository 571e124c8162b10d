//! The medians of the benchmark's runs.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use serde::Serialize;

use super::Load;
use super::measure::{Figures, Measure};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Entrant {
    Rayward,
    Peer,
    TunedPeer,
    /// No operator, but a bare client that creates the same objects or starts Ray by hand.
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
pub(super) struct Results {
    machine: String,
    pub(super) rows: Vec<Row>,
    samples: Vec<Sample>,
}

#[derive(Serialize)]
pub(super) struct Row {
    pub(super) measure: Measure,
    pub(super) medians: BTreeMap<Entrant, f64>,
}

impl Results {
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
            Row { measure, medians }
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
        let mut table = "| Measure | Rayward | Peer | Peer, tuned | Floor | Rayward ÷ the better peer |\n|---|--:|--:|--:|--:|--:|\n".to_owned();
        for row @ Row { measure, medians } in &self.rows {
            let entrants = [Entrant::Rayward, Entrant::Peer, Entrant::TunedPeer, Entrant::Floor];
            let cells =
                entrants.map(|it| medians.get(&it).copied().map(rounded).unwrap_or_default());
            let pair = medians.get(&Entrant::Rayward).zip(row.better_peer().filter(|it| *it > 0.0));
            let ratio = pair.map(|(ours, peer)| rounded(ours / peer)).unwrap_or_default();
            let _ = writeln!(table, "| {} | {} | {ratio} |", measure.title(), cells.join(" | "));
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
    fn medians_are_compared_with_the_better_peer() {
        let sample = |(entrant, seconds)| Sample {
            run: 1,
            entrant,
            load: Load::Fleet { clusters: 1 },
            figures: [(Measure::ReadySeconds, seconds)].into(),
        };
        let ours = [1.0, 50.0, 12.0].map(|it| (Entrant::Rayward, it));
        let peers = [(Entrant::Peer, 90.0), (Entrant::TunedPeer, 10.0), (Entrant::TunedPeer, 12.0)];
        let table = Results::new(ours.into_iter().chain(peers).map(sample).collect()).table();
        let row = "| 12.0 | 90.0 | 11.0 |  | 1.09 |\n";
        assert!(table.ends_with(row), "{table}");
    }
}
