//! Diagnoses of made-up clusters, in which it is noon and the namespace is `ml`.

mod chains;
mod controllers;
mod ray;

use serde_json::{Value, json};

use super::finding::DoctorFinding;
use super::fixtures::{ago, deleted, diagnose, merged, object, snapshot};

/// Such as `web:Deleting(example.com/hold:ControllerMissing)`.
fn outline(findings: &[DoctorFinding]) -> String {
    let one = |it: &DoctorFinding| {
        let below = outline(&it.blockers);
        let below = if below.is_empty() { below } else { format!("({below})") };
        format!("{}:{:?}{below}", it.subject.name, it.cause)
    };
    findings.iter().map(one).collect::<Vec<_>>().join(" ")
}

fn outline_of(objects: &[Value]) -> String {
    outline(&diagnose(&snapshot(objects)))
}
