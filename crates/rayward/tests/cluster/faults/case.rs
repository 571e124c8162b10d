//! The faults that a clean run of a scenario gives room for.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use fastrand::Rng;

use super::scenario::Scenario;
use crate::proxy::{Call, Loss, Mischief, Target};

/// Longer than the 30 s for which other operators trust their own writes over their cache.
const LONG_LAG: Duration = Duration::from_secs(35);

#[derive(Clone, Debug)]
pub(super) struct Case {
    pub(super) scenario: Scenario,
    /// None for the clean run.
    pub(super) fault: Option<Fault>,
}

#[derive(Clone, Debug)]
pub(super) enum Fault {
    At(Target, Mischief),
    /// The leader freezes at this write, and wakes once a successor has finished its work.
    Freeze(Target),
    /// A resource's events wait until the operator has nothing left to do, and this long at least.
    Lag(&'static str, Duration),
    Break(&'static str),
    /// The same as a lag, but the events are then lost.
    Expire(&'static str),
}

impl Case {
    /// The seed chooses among the ways to refuse a request and to lose its answer.
    pub(super) fn all(scenario: Scenario, clean: &[Call], seed: u64) -> Vec<Self> {
        let (mut faults, mut tally) = (Vec::new(), BTreeMap::<_, usize>::new());
        for call in clean {
            let nth = *tally.entry(call.label()).and_modify(|it| *it += 1).or_insert(1);
            // Polls and events are many, and all alike.
            let most = match (call.verb, &*call.resource) {
                (_, "events") | ("rehearse", _) => 1,
                ("ask", _) => 3,
                _ => usize::MAX,
            };
            if nth <= most {
                faults.extend(at(call, &Target { label: call.label(), nth }, (seed, scenario)));
            }
        }
        for &resource in scenario.watched() {
            let lag = if resource == "pods" { LONG_LAG } else { Duration::ZERO };
            faults.extend([
                Fault::Lag(resource, lag),
                Fault::Break(resource),
                Fault::Expire(resource),
            ]);
        }
        faults.into_iter().map(|fault| Self { scenario, fault: Some(fault) }).collect()
    }

    /// Whether it waits out a timeout, a Lease or a long lag.
    pub(super) fn is_slow(&self) -> bool {
        matches!(
            self.fault,
            Some(Fault::At(_, Mischief::Hang) | Fault::Freeze(_) | Fault::Lag(_, LONG_LAG))
        )
    }
}

fn at(call: &Call, target: &Target, seed: impl Hash) -> Vec<Fault> {
    // So that a choice does not depend on which other requests the clean run made.
    let mut hasher = DefaultHasher::new();
    (seed, target).hash(&mut hasher);
    let mut rng = Rng::with_seed(hasher.finish());
    let loss = Mischief::Lose(rng.choice([Loss::Timeout, Loss::Reset, Loss::Garbage]).unwrap());
    let refusal = Mischief::Refuse(rng.choice([422, 429, 500, 503]).unwrap());
    let mut mischiefs = vec![refusal, Mischief::Hang];
    if call.is_write() {
        mischiefs.extend([
            Mischief::CrashBefore,
            Mischief::CrashAfter,
            loss,
            Mischief::Refuse(409),
        ]);
    } else if call.verb == "ask" {
        mischiefs.push(Mischief::Lose(Loss::Garbage));
    }
    let freezes = ["create", "delete", "tell"].contains(&call.verb)
        && target.nth == 1
        && call.resource != "events";
    let faults = mischiefs.into_iter().map(|mischief| Fault::At(target.clone(), mischief));
    faults.chain(freezes.then(|| Fault::Freeze(target.clone()))).collect()
}

impl Fault {
    pub(super) fn family(&self) -> &'static str {
        match self {
            Self::At(_, Mischief::CrashBefore) => "crash-before",
            Self::At(_, Mischief::CrashAfter) => "crash-after",
            Self::At(_, Mischief::Lose(_)) => "lose",
            Self::At(_, Mischief::Refuse(409)) => "conflict",
            Self::At(_, Mischief::Refuse(_)) => "refuse",
            Self::At(_, Mischief::Hang | Mischief::Hold) => "hang",
            Self::Freeze(_) => "freeze",
            Self::Lag(..) => "lag",
            Self::Break(_) => "break",
            Self::Expire(_) => "expire",
        }
    }
}

/// Such as `Grow/crash-after/create-pods-2`.
impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(fault) = &self.fault else { return write!(f, "{:?}/clean", self.scenario) };
        write!(f, "{:?}/{}/", self.scenario, fault.family())?;
        match fault {
            Fault::At(target, _) | Fault::Freeze(target) => write!(f, "{target}"),
            Fault::Lag(it, _) | Fault::Break(it) | Fault::Expire(it) => f.write_str(it),
        }
    }
}
