//! Functions that take any bytes, feed them to a parser or a plan, and panic if an invariant is
//! broken.
//!
//! The tests run them on seeded mutations of a few samples, and `scripts/fuzz.sh` under libFuzzer.
#![doc(hidden)]
#![expect(clippy::unwrap_used, reason = "a panic is how a target fails")]

mod dice;
mod parsers;
mod plans;
#[cfg(test)]
mod properties;

use std::sync::LazyLock;
use std::{env, fs, panic};

use self::dice::Dice;
use self::parsers::{legacy, ray, redis, stored, text};

/// A fuzz target.
#[derive(Clone, Copy, Debug, serde::Deserialize)]
#[expect(missing_docs, reason = "docs/internals/testing-models.md lists them")]
pub enum Target {
    Quantity,
    Duration,
    Schedule,
    Address,
    Resp,
    Legacy,
    RayAnswer,
    ServeConfig,
    Stored,
    Cluster,
    Job,
    Service,
    CronJob,
}

/// Runs a target on one input, and returns whether the input passed the first validation.
type Probe = fn(&[u8]) -> bool;

impl Target {
    /// Returns the target's probe and samples. A target without samples reads its input as dice.
    fn probe(self) -> (Probe, &'static [&'static str]) {
        match self {
            Self::Quantity => (text::quantity, text::QUANTITIES),
            Self::Duration => (text::duration, text::DURATIONS),
            Self::Schedule => (text::schedule, text::SCHEDULES),
            Self::Address => (redis::address, redis::ADDRESSES),
            Self::Resp => (redis::reply, redis::REPLIES),
            Self::Legacy => (legacy::commands, legacy::COMMANDS),
            Self::RayAnswer => (ray::answer, ray::ANSWERS),
            Self::ServeConfig => (ray::serve_config, ray::CONFIGS),
            Self::Stored => (stored::record, stored::RECORDS),
            Self::Cluster => (plans::history::<plans::Cluster>, &[]),
            Self::Job => (plans::history::<plans::Job>, &[]),
            Self::Service => (plans::history::<plans::Service>, &[]),
            Self::CronJob => (plans::history::<plans::CronJob>, &[]),
        }
    }

    fn input(self, seed: u64) -> Vec<u8> {
        let mut random = fastrand::Rng::with_seed(seed);
        let bytes = std::iter::repeat_with(|| random.u8(..)).take(600).collect::<Vec<_>>();
        match self.probe().1 {
            [] => bytes,
            samples => {
                let mut dice = Dice::new(&bytes);
                let sample = dice.pick(samples);
                dice.mutate(sample, samples)
            }
        }
    }

    /// Tries the seeds below `cases`, or those in `SEEDS`, such as `7..8`.
    pub fn check(self, cases: u64) {
        let seeds = env::var("SEEDS").map_or(0..cases, |range| {
            let (first, end) = range.split_once("..").expect("SEEDS is a range such as 0..1000");
            first.parse().unwrap()..end.parse().unwrap()
        });
        let (mut accepted, mut failed) = (0, Vec::new());
        for seed in seeds.clone() {
            match panic::catch_unwind(|| self.probe().0(&self.input(seed))) {
                Ok(is_accepted) => accepted += u64::from(is_accepted),
                Err(_) => failed.push(format!("SEEDS={seed}..{}", seed + 1)),
            }
        }
        assert!(failed.is_empty(), "{self:?} fails; repeat it with one of {}", failed.join(" "));
        let tried = seeds.end - seeds.start;
        println!("{self:?}: {accepted} of {tried} inputs were accepted");
        assert!(accepted >= tried / 20, "too few inputs get far enough to show anything");
    }
}

static CHOSEN: LazyLock<Target> = LazyLock::new(|| {
    serde_json::from_value(env::var("TARGET").expect("TARGET is set").into()).unwrap()
});

/// Gives the fuzzer something to start from, in the folder that `CORPUS` names.
pub fn sow() {
    let Ok(folder) = env::var("CORPUS") else { return };
    let samples = CHOSEN.probe().1.iter().map(|sample| sample.as_bytes().to_vec());
    for (number, input) in samples.chain((0..10).map(|seed| CHOSEN.input(seed))).enumerate() {
        fs::write(format!("{folder}/sample-{number}"), input).unwrap();
    }
}

/// Runs the target that `TARGET` names.
pub fn run(input: &[u8]) {
    CHOSEN.probe().0(input);
}
