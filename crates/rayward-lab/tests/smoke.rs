//! Both commands, with Rayward as its own peer. No figure is judged.
#![allow(clippy::unwrap_used, reason = "helpers are test code too")]

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

const LAB: &str = env!("CARGO_BIN_EXE_rayward-lab");
const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");

/// `cargo test --workspace` builds the operator beside it.
fn lab(arguments: &[&str], folder: &Path) -> (Output, String) {
    let peer = Path::new(LAB).with_file_name("rayward");
    let output =
        Command::new(LAB).args(arguments).arg(folder).arg("--peer").arg(peer).output().unwrap();
    let printed = String::from_utf8([&output.stdout[..], &output.stderr].concat()).unwrap();
    (output, printed)
}

#[test]
fn a_comparison_finds_the_one_thing_that_the_peer_does_otherwise() {
    let folder = tempfile::tempdir().unwrap();
    for file in ["raycluster-autoscaler.yaml", "rayjob.yaml", "rayservice.yaml"] {
        std::fs::copy(Path::new(EXAMPLES).join(file), folder.path().join(file)).unwrap();
    }
    let (output, printed) =
        lab(&["compare", "--peer-flag=--feature-gates=RayMultiHostIndexing=false"], folder.path());
    let fields: Vec<_> =
        printed.lines().filter_map(|line| Some(line.split_once(" differs ")?.0)).collect();
    assert_eq!((output.status.code(), fields), (Some(1), vec!["Pod"]), "{printed}");
}

#[test]
fn the_benchmark_runs_at_a_tiny_size() {
    let folder = tempfile::tempdir().unwrap();
    let (output, printed) =
        lab(&["bench", "--tiny", "--runs=1", "--skip=redis", "--output"], folder.path());
    assert!(output.status.success() && !printed.contains("not measured"), "{printed}");
    let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
    let report: Value = serde_json::from_str(&read("performance.json")).unwrap();
    let writes =
        report["rows"].as_array().unwrap().iter().find(|row| row["measure"] == "writesEach");
    assert!(
        writes.unwrap()["medians"]["rayward"].as_f64().unwrap() >= 5.0,
        "a Service and four pods"
    );
    assert!(read("performance.svg").contains("peak memory"));
}
