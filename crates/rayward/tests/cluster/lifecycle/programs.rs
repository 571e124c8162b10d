//! Current builds of the operators under test. `cargo test --test cluster` does not build examples.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

pub(super) fn program(name: &str) -> &'static Path {
    static BUILT: LazyLock<HashMap<String, PathBuf>> = LazyLock::new(build);
    &BUILT[name]
}

/// A file beside the example.
pub(super) fn manifest(name: &str) -> String {
    format!("{}/../kube-lifecycle/examples/notes/{name}.yaml", env!("CARGO_MANIFEST_DIR"))
}

fn build() -> HashMap<String, PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    // With the whole workspace's features, this reuses what `cargo test --workspace` has built.
    cargo.args(["build", "--workspace", "--examples", "--message-format=json-render-diagnostics"]);
    // Build scripts that watch these would run again.
    for (name, _) in std::env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|it| name.to_string_lossy().starts_with(it))
        {
            cargo.env_remove(name);
        }
    }
    let output = cargo.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
    messages
        .flatten()
        .filter_map(|it| {
            Some((it["target"]["name"].as_str()?.into(), it["executable"].as_str()?.into()))
        })
        .collect()
}
