//! `rayward check`: validates manifests offline, by the rules of the CRDs and of the operator.

mod rules;
mod schema;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use rayward_api::FeatureGates;
use serde::Serialize;
use serde_json::json;

pub(crate) use self::rules::Rules;
use crate::manifests::{self, Contents};
use crate::tool::{self, Format, Output, safe};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  rayward check manifests/*.yaml\n  helm template ./chart | rayward check -\n\n\
    Objects of other API groups are skipped. Exits with 1 if there is a problem."
)]
pub(crate) struct Args {
    /// YAML or JSON files, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The operator's feature gates, such as GCSFaultToleranceEmbeddedStorage=true
    #[arg(long, value_name = "GATES")]
    feature_gates: Option<FeatureGates>,
    #[command(flatten)]
    output: Output,
}

#[derive(Default, Serialize)]
struct Report {
    checked: usize,
    skipped: usize,
    problems: Vec<Finding>,
}

#[derive(Serialize)]
struct Finding {
    file: String,
    line: u64,
    /// Neither is known where the file cannot be read.
    object: Option<String>,
    field: Option<String>,
    message: String,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let rules = Rules::new(args.feature_gates.unwrap_or_default());
    let (mut report, mut could_not_read) = (Report::default(), false);
    for path in &args.files {
        match manifests::read(path) {
            Ok(contents) => report.add(&manifests::name_of(path), contents, &rules),
            Err(error) => {
                eprintln!("error: {error:#}");
                could_not_read = true;
            }
        }
    }
    match args.output.format {
        Format::Json => tool::print_json(&json!(report))?,
        Format::Table => tool::print(&report)?,
    }
    Ok(if could_not_read {
        crate::COULD_NOT_RUN.into()
    } else {
        tool::exit_code(!report.problems.is_empty())
    })
}

impl Report {
    fn add(&mut self, file: &str, contents: Contents, rules: &Rules) {
        let mut found = Vec::new();
        for manifest in &contents.manifests {
            let Some(problems) = rules.check(manifest) else {
                self.skipped += 1;
                continue;
            };
            self.checked += 1;
            found.extend(problems.into_iter().map(|problem| Finding {
                file: file.to_owned(),
                line: manifest.line_of(&problem.field).unwrap_or(1),
                object: Some(manifest.title()),
                message: format!("{}; {}", problem.cause, problem.remedy),
                field: Some(problem.field),
            }));
        }
        let unread = |(line, message)| Finding {
            file: file.to_owned(),
            line,
            object: None,
            field: None,
            message,
        };
        found.extend(contents.faults.into_iter().map(unread));
        found.sort_by_key(|finding| finding.line);
        self.problems.extend(found);
    }
}

impl std::fmt::Display for Report {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        for Finding { file, line, object, field, message } in &self.problems {
            let parts: Vec<_> =
                object.iter().chain(field).chain([message]).map(|it| safe(it)).collect();
            writeln!(f, "{}:{line}: {}", safe(file), parts.join(": "))?;
        }
        let Self { checked, skipped, problems } = self;
        writeln!(
            f,
            "Ray objects checked: {checked}. Others skipped: {skipped}. Problems: {}.",
            problems.len()
        )
    }
}
