//! Validates manifests or stored objects, by the rules of the CRDs and of the operator.

mod rules;
mod schema;
mod start_params;

use anyhow::{Context, Result};
use kube::Client;
use kube::api::ListParams;
use kube_lifecycle::Objects;
use rayward_api::Problem;
use serde::Serialize;

pub use self::rules::Rules;
use crate::manifests::{Contents, Manifest};

/// A check report counts the objects that were seen, and lists their problems.
#[derive(Default, Serialize)]
pub struct CheckReport {
    /// This many Ray objects were checked.
    pub checked: usize,
    /// This many objects were skipped, since they are not Ray's.
    pub skipped: usize,
    /// These problems were found.
    pub problems: Vec<ManifestProblem>,
    /// These may be mistakes, and stop nothing from being applied.
    pub warnings: Vec<ManifestProblem>,
}

/// A manifest problem is one mistake, with the place where it was made.
#[derive(Serialize)]
pub struct ManifestProblem {
    /// This is the file's name or, for a stored object, its namespace.
    pub file: String,
    /// This is the line in the file, which a stored object lacks.
    pub line: Option<u64>,
    /// This is the object as `Kind/name`, or `None` where the file cannot be read.
    pub object: Option<String>,
    /// This is the path of the field, or `None` where the file cannot be read.
    pub field: Option<String>,
    /// This gives the cause and the remedy.
    pub message: String,
}

impl CheckReport {
    /// Checks the objects of one file, and adds their problems in the order of their lines.
    pub fn add(&mut self, file: &str, contents: Contents, rules: &Rules) {
        let mut found = Vec::new();
        for manifest in &contents.manifests {
            let Some(problems) = rules.check(manifest) else {
                self.skipped += 1;
                continue;
            };
            self.checked += 1;
            let located = |problem: Problem| ManifestProblem {
                file: file.to_owned(),
                line: manifest.line_of(&problem.field),
                object: Some(manifest.title()),
                message: format!("{}; {}", problem.cause, problem.remedy),
                field: Some(problem.field),
            };
            found.extend(problems.into_iter().map(located));
            self.warnings.extend(start_params::unknown(&manifest.object).into_iter().map(located));
        }
        let unread = |(line, message)| ManifestProblem {
            file: file.to_owned(),
            line: Some(line),
            object: None,
            field: None,
            message,
        };
        found.extend(contents.faults.into_iter().map(unread));
        found.sort_by_key(|finding| finding.line);
        self.problems.extend(found);
    }

    /// Checks the Ray objects that are stored in a namespace, or in all of them for `None`.
    pub async fn add_live(
        &mut self,
        client: &Client,
        namespace: Option<&str>,
        params: &ListParams,
        rules: &Rules,
    ) -> Result<()> {
        for kind in crate::ray_object::kinds() {
            let objects = Objects::new(client, kind.clone(), namespace);
            // Each object is checked as it is read, so only the findings are kept.
            let check = |object: serde_json::Value| {
                let namespace =
                    object["metadata"]["namespace"].as_str().unwrap_or_default().to_owned();
                let contents =
                    Contents { manifests: vec![Manifest::live(object)], faults: Vec::new() };
                let mut own = Self::default();
                own.add(&namespace, contents, rules);
                own
            };
            let findings = match objects.list_with(params, check).await {
                Err(error) if error.is_not_found() => continue,
                listed => listed.with_context(|| format!("cannot list {}", kind.plural))?,
            };
            self.checked += findings.len();
            for own in findings {
                self.problems.extend(own.problems);
                self.warnings.extend(own.warnings);
            }
        }
        Ok(())
    }
}
