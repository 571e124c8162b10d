//! The builders, tested from a manifest to the objects that it becomes.

#![expect(
    clippy::redundant_closure_for_method_calls,
    reason = "a path to a method fixes the lifetime of the blueprint, which `built` must choose"
)]

mod additions;
mod auth;
mod autoscaler;
mod defaults;
mod network;
mod pods;
mod properties;
mod security;
mod snapshots;
mod spec_hash;
mod start_command;

use serde_json::{Value, json};

use super::{Blueprint, WorkerSlot};
use crate::cluster::fixtures::{cluster, group, template};
use crate::json::JsonExt;
use crate::settings::Settings;

/// What `build` makes of the patched fixture under `settings`.
fn built_with<T>(settings: &Settings, patch: Value, build: impl FnOnce(&Blueprint) -> T) -> T {
    build(&Blueprint::new(&cluster(patch), settings))
}

fn built<T>(patch: Value, build: impl FnOnce(&Blueprint) -> T) -> T {
    built_with(&Settings::default(), patch, build)
}

fn head(patch: Value) -> Value {
    built(patch, |blueprint| blueprint.head_pod(0))
}

fn worker(patch: Value) -> Value {
    built(patch, first_worker)
}

fn first_worker(blueprint: &Blueprint) -> Value {
    let slot = WorkerSlot { replica_index: 0, host: None };
    workers(blueprint, &[slot]).remove(0)
}

fn workers(blueprint: &Blueprint, slots: &[WorkerSlot]) -> Vec<Value> {
    let write = blueprint.create_workers(&blueprint.cluster.spec.worker_group_specs[0], slots);
    let crate::Change::CreatePods(batch) = write.change else { panic!("{write:?}") };
    batch.pods().collect()
}

fn spec(patch: Value) -> Value {
    Value::from_iter([("spec", patch)])
}

fn head_group(patch: Value) -> Value {
    spec(Value::from_iter([("headGroupSpec", patch)]))
}

fn head_container(patch: Value) -> Value {
    head_group(json!({"template": template(patch)}))
}

fn worker_group(patch: Value) -> Value {
    spec(json!({"workerGroupSpecs": [group(patch)]}))
}

fn ray(pod: &Value) -> &Value {
    &pod["spec"]["containers"][0]
}

/// The variables whose names start with `prefix`, in order, as `NAME=value` or `NAME=<source>`.
fn env_of(container: &Value, prefix: &str) -> Vec<String> {
    let show = |variable: &Value| {
        let value = variable["value"]
            .as_str()
            .map_or_else(|| variable["valueFrom"].to_string(), str::to_owned);
        format!("{}={value}", variable["name"].as_str().unwrap())
    };
    container["env"].items().iter().map(show).filter(|shown| shown.starts_with(prefix)).collect()
}

fn script(container: &Value) -> &str {
    container["args"][0].as_str().unwrap()
}
