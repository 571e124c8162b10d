//! Generates docs/api.md from the CRDs, and from the comments on the keys in `rayward_api::keys`.

use std::fmt::Write;

use serde_json::{Value, json};

const KEYS: &str = include_str!("../../../../rayward-api/src/keys.rs");
const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/api.md");
const INTRODUCTION: &str = "<!-- Generated from the rayward-api crate by `UPDATE_DOCS=1 scripts/test.sh docs::`. Do not edit. -->

# API

These are the fields of `ray.io/v1`, and the annotations that Rayward adds. Pod templates, Services and conditions have Kubernetes' own fields.

## Annotations

A duration is written as `90s`, `1h30m` or `7d`.

| Key | On | Meaning |
|---|---|---|
";
/// The fields that repeat another kind's, each with the heading under which those stand.
const REPEATS: [(&str, &str); 4] = [
    ("rayClusterSpec", "RayCluster"),
    ("rayClusterConfig", "RayCluster"),
    ("rayClusterStatus", "RayCluster"),
    ("jobTemplate", "RayJob"),
];

fn annotations(page: &mut String) {
    for item in KEYS.split(";\n") {
        let Some((comment, key)) = item.split_once("\npub const") else { continue };
        let comment = comment.replace("///", "").split_whitespace().collect::<Vec<_>>().join(" ");
        let key = key.split('"').nth(1).unwrap();
        if key.starts_with("rayward.dev/") && comment.starts_with("Annotation") {
            let (place, meaning) =
                comment.strip_prefix("Annotation on ").unwrap().split_once(": ").unwrap();
            writeln!(page, "| `{key}` | {place} | {meaning} |").unwrap();
        }
    }
}

/// The schema of a list's items or a map's values, and what that adds to a path.
fn element(schema: &Value) -> (&Value, &str) {
    match (&schema["items"], &schema["additionalProperties"]) {
        (items, _) if items.is_object() => (items, "[]"),
        (_, values) if values.is_object() => (values, ".*"),
        _ => (schema, ""),
    }
}

fn type_of(schema: &Value) -> String {
    match (element(schema), schema["enum"].as_array()) {
        (_, Some(values)) => {
            let words = values.iter().filter_map(Value::as_str).filter(|it| !it.is_empty());
            words.map(|it| format!("`{it}`")).collect::<Vec<_>>().join(", ")
        }
        ((items, "[]"), _) => format!("list of {}", type_of(items)),
        ((values, ".*"), _) => format!("map of {}", type_of(values)),
        _ => schema["type"].as_str().unwrap_or("number or string").to_owned(),
    }
}

/// Writes a row for each field that has a description, which Kubernetes' own fields lack.
fn fields(page: &mut String, prefix: &str, schema: &Value) {
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        let Some(description) = field["description"].as_str() else { continue };
        let mut meaning = description.replace('|', "\\|").replace('<', "&lt;");
        if schema["required"].as_array().is_some_and(|all| all.contains(&json!(name))) {
            meaning += " Required.";
        }
        if !field["default"].is_null() {
            write!(meaning, " The default is `{}`.", field["default"]).unwrap();
        }
        let repeated = REPEATS.iter().find(|(field, _)| field == name);
        let kind = repeated.map_or_else(
            || type_of(field),
            |(_, kind)| format!("as in [{kind}](#{})", kind.to_lowercase()),
        );
        writeln!(page, "| `{prefix}{name}` | {kind} | {meaning} |").unwrap();
        if repeated.is_none() {
            let (inner, step) = element(field);
            fields(page, &format!("{prefix}{name}{step}."), inner);
        }
    }
}

#[test]
fn the_api_reference_is_current() {
    let mut page = INTRODUCTION.to_owned();
    annotations(&mut page);
    for crd in rayward_api::crds() {
        let v1 = crd.spec.versions.iter().find(|it| it.name == "v1").unwrap();
        let (kind, root) = (&crd.spec.names.kind, json!(v1.schema)["openAPIV3Schema"].take());
        writeln!(
            page,
            "\n## {kind}\n\n[The page on {kind}]({}.md) says how it behaves.",
            kind.to_lowercase()
        )
        .unwrap();
        for part in ["spec", "status"] {
            writeln!(page, "\n| Field of `{part}` | Type | Meaning |\n|---|---|---|").unwrap();
            fields(&mut page, "", &root["properties"][part]);
        }
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(PAGE, &page).unwrap();
    }
    assert!(
        std::fs::read_to_string(PAGE).unwrap() == page,
        "docs/api.md is stale: run `UPDATE_DOCS=1 scripts/test.sh docs::`"
    );
}
