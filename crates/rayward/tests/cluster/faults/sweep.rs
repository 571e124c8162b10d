//! A fault at every step. `docs/internals/testing-faults.md` has the method and the results.

use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;

use fastrand::Rng;
use futures::{FutureExt, StreamExt, stream};

use super::case::Case;
use super::run::{LOGS, Outcome, run};
use super::scenario::Scenario;
use crate::specs::setting;

/// Runs spend most of their time waiting.
const SIDE_BY_SIDE: usize = 12;

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_seeded_sample_breaks_no_oracle() {
    let seed = setting("FAULTS_SEED").unwrap_or(1);
    let scenarios = Rng::with_seed(seed).choose_multiple(Scenario::ALL, 4);
    let choose = |cases: Vec<Case>| cases.into_iter().filter(|it| !it.is_slow()).take(12).collect();
    sweep(seed, &scenarios, choose).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "takes many minutes; scripts/fault-sweep.sh runs it"]
async fn no_fault_breaks_an_oracle() {
    let only: String = setting("FAULTS_ONLY").unwrap_or_default();
    // Each is a scenario, a fault and a request, of which any may be empty or left out.
    let patterns: Vec<Vec<_>> = only.split(',').map(|it| it.split('/').collect()).collect();
    let is_chosen = |name: String| {
        let fits = |(wanted, part): (&&str, &str)| wanted.is_empty() || *wanted == part;
        patterns.iter().any(|pattern| pattern.iter().zip(name.split('/')).all(fits))
    };
    let scenarios: Vec<_> =
        Scenario::ALL.into_iter().filter(|it| is_chosen(format!("{it:?}"))).collect();
    let choose =
        |cases: Vec<Case>| cases.into_iter().filter(|it| is_chosen(it.to_string())).collect();
    sweep(setting("FAULTS_SEED").unwrap_or(1), &scenarios, choose).await;
}

/// `choose` gets the cases in a seeded order.
async fn sweep(seed: u64, scenarios: &[Scenario], choose: impl FnOnce(Vec<Case>) -> Vec<Case>) {
    let width = setting("FAULTS_SIDE_BY_SIDE").unwrap_or(SIDE_BY_SIDE);
    let plain: Vec<_> = scenarios.iter().map(|&scenario| Case { scenario, fault: None }).collect();
    let runs = stream::iter(&plain).map(|case| attempt(seed, case, None));
    let clean: Vec<_> = runs.buffered(width).collect().await;
    let mut failures: Vec<_> = clean.iter().filter_map(|it| it.as_ref().err().cloned()).collect();
    let clean: Vec<_> = scenarios
        .iter()
        .zip(clean)
        .filter_map(|(&scenario, it)| Some((scenario, it.ok()?)))
        .collect();

    let of_scenario = |(scenario, clean): &(_, Outcome)| Case::all(*scenario, &clean.calls, seed);
    let mut cases: Vec<_> = clean.iter().flat_map(of_scenario).collect();
    Rng::with_seed(seed).shuffle(&mut cases);
    let cases = choose(cases);
    println!("{} cases", cases.len());
    let runs = stream::iter(&cases).map(async |case| {
        let clean = clean.iter().find(|(scenario, _)| *scenario == case.scenario).map(|it| &it.1);
        (case, attempt(seed, case, clean).await)
    });
    let mut tally = BTreeMap::<_, [usize; 3]>::new();
    for (case, outcome) in runs.buffer_unordered(width).collect::<Vec<_>>().await {
        let column = outcome.as_ref().map_or(2, |it| usize::from(!it.met_its_fault));
        tally.entry(case.fault.as_ref().unwrap().family()).or_default()[column] += 1;
        failures.extend(outcome.err());
    }
    println!("\n| Fault | Passed | Never met | Failed |\n|---|---|---|---|");
    for (family, [passed, unmet, failed]) in &tally {
        println!("| `{family}` | {passed} | {unmet} | {failed} |");
    }
    assert!(failures.is_empty(), "{}\nLogs and journals are in {LOGS}", failures.join("\n"));
    assert!(tally.values().any(|[passed, ..]| *passed > 0), "no run met its fault");
}

/// A run that breaks down spares the others.
async fn attempt(seed: u64, case: &Case, clean: Option<&Outcome>) -> Result<Outcome, String> {
    let why = match AssertUnwindSafe(run(case, clean)).catch_unwind().await {
        Ok(outcome) if outcome.violations.is_empty() => {
            let is_unmet = case.fault.is_some() && !outcome.met_its_fault;
            println!("{} {case}", if is_unmet { "never met" } else { "passed" });
            return Ok(outcome);
        }
        Ok(outcome) => {
            outcome.violations.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
        }
        Err(_) => "the run broke down".to_owned(),
    };
    let again = format!("FAULTS_SEED={seed} FAULTS_ONLY={case} scripts/fault-sweep.sh");
    let failure = format!("FAILED {case}, {:?}\n{why}\nAgain: {again}", case.fault);
    println!("{failure}");
    Err(failure)
}
