//! Both commands, with no peer but Rayward itself. No figure is judged.
#![allow(clippy::unwrap_used, reason = "helpers are test code too")]

use std::path::Path;
use std::process::Command;

use serde_json::Value;

const LAB: &str = env!("CARGO_BIN_EXE_rayward-lab");
const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");

/// Its exit code, and all that it printed.
fn lab(arguments: &[&str], folder: &Path) -> (Option<i32>, String) {
    let output = Command::new(LAB).args(arguments).arg(folder).output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn a_comparison_finds_the_one_thing_that_the_peer_does_otherwise() {
    let folder = tempfile::tempdir().unwrap();
    for file in ["raycluster-autoscaler.yaml", "rayjob.yaml", "rayservice.yaml"] {
        std::fs::copy(Path::new(EXAMPLES).join(file), folder.path().join(file)).unwrap();
    }
    let config = folder.path().join("config");
    let defaults = "{apiVersion: config.ray.io/v1alpha1, kind: Configuration, leaderElectionNamespace: default, defaultPodLabels: {odd: one}}";
    std::fs::write(&config, defaults).unwrap();
    // `cargo test --workspace` builds the operator beside the lab.
    let peer = format!("--peer={}", Path::new(LAB).with_file_name("rayward").display());
    let (code, printed) = lab(
        &["compare", &peer, &format!("--peer-flag=--config={}", config.display())],
        folder.path(),
    );
    let fields: Vec<_> =
        printed.lines().filter_map(|line| Some(line.split_once(" differs ")?.0)).collect();
    assert_eq!((code, fields), (Some(1), vec!["Pod.metadata.labels.odd"]), "{printed}");
}

#[test]
fn the_benchmark_runs_at_a_tiny_size() {
    let folder = tempfile::tempdir().unwrap();
    let (code, printed) = lab(&["bench", "--tiny", "--runs=1", "--output"], folder.path());
    assert_eq!(code, Some(0), "{printed}");
    let report = std::fs::read(folder.path().join("performance.json")).unwrap();
    let report: Value = serde_json::from_slice(&report).unwrap();
    let rows = report["rows"].as_array().unwrap();
    let writes = rows.iter().find(|row| row["measure"] == "writesEach").unwrap();
    assert!(writes["medians"]["rayward"].as_f64().unwrap() >= 5.0, "a Service and four pods");
    let left = rows.iter().find(|row| row["measure"] == "keysAfterExit").unwrap();
    assert_eq!(left["medians"]["rayward"], 0.0);
    assert_eq!(rows.len(), 24, "{printed}");
}
