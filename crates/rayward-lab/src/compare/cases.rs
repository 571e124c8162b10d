//! Reads a folder of manifests, and makes each file fit to run in a namespace of its own.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use serde_saphyr::{DuplicateKeyPolicy, Options};

use crate::site::text;

/// What an operator may read. Other kinds, such as a Redis's Deployment, would do nothing here.
const SUPPORTING: [&str; 5] =
    ["ConfigMap", "Secret", "ServiceAccount", "PersistentVolumeClaim", "Service"];

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Case {
    pub(super) file: String,
    /// In the order to create them in.
    pub(super) objects: Vec<Value>,
}

pub(super) fn read(folder: &Path) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for entry in std::fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|it| it == "yaml" || it == "yml") {
            let file = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let case = std::fs::read_to_string(&path)
                .map_err(Into::into)
                .and_then(|yaml| Case::of(file, &yaml));
            cases.extend(case.with_context(|| {
                format!("cannot read {}; mend it or move it away", path.display())
            })?);
        }
    }
    ensure!(!cases.is_empty(), "no YAML file in {} has a ray.io object", folder.display());
    cases.sort_by(|one, other| one.file.cmp(&other.file));
    Ok(cases)
}

impl Case {
    fn of(file: String, yaml: &str) -> Result<Option<Self>> {
        // As kubectl reads it.
        let mut options = Options::default();
        options.duplicate_keys = DuplicateKeyPolicy::LastWins;
        options.legacy_octal_numbers = true;
        options.with_snippet = false;
        let documents: Vec<Value> = serde_saphyr::from_multiple_with_options(yaml, options)?;
        let (mut ray, mut objects): (Vec<_>, Vec<_>) =
            documents.into_iter().partition(|it| text(&it["apiVersion"]).starts_with("ray.io/"));
        if ray.is_empty() {
            return Ok(None);
        }
        objects.retain(|it| it["apiVersion"] == "v1" && SUPPORTING.contains(&text(&it["kind"])));
        let mut accounts = BTreeSet::new();
        for object in &mut ray {
            take_out_clocks(&mut object["spec"], &mut accounts);
        }
        let is_missing = |name: &String| {
            name != "default"
                && !objects
                    .iter()
                    .any(|it| it["kind"] == "ServiceAccount" && it["metadata"]["name"] == *name)
        };
        accounts.retain(is_missing);
        let account = |name| json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": name}});
        objects.extend(accounts.into_iter().map(account).chain(ray));
        for metadata in objects.iter_mut().filter_map(|it| it["metadata"].as_object_mut()) {
            metadata.remove("namespace");
            if let Some(stem) = metadata.remove("generateName") {
                metadata.entry("name").or_insert(format!("{}xxxxx", text(&stem)).into());
            }
        }
        Ok(Some(Self { file, objects }))
    }
}

/// Otherwise the result would depend on how fast an operator is. Also notes the ServiceAccounts that pods need.
fn take_out_clocks(value: &mut Value, accounts: &mut BTreeSet<String>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| take_out_clocks(item, accounts)),
        Value::Object(fields) => fields.retain(|name, value| {
            match name.as_str() {
                "activeDeadlineSeconds" | "preRunningDeadlineSeconds" => return false,
                "ttlSeconds" | "ttlSecondsAfterFinished" => *value = 0.into(),
                "schedule" if value.is_string() => *value = "* * * * *".into(),
                "serviceAccountName" => {
                    accounts.extend(value.as_str().filter(|it| !it.is_empty()).map(str::to_owned))
                }
                _ => take_out_clocks(value, accounts),
            }
            true
        }),
        _ => {}
    }
}
