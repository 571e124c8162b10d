//! Reads Kubernetes manifests as people keep them, remembering the line of each field.

mod node;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use serde_saphyr::{Budget, DuplicateKeyPolicy, Options, Spanned, UserMessageFormatter};

use self::node::{Lines, Node};

const LARGEST_MIB: u64 = 16;
const DEEPEST: usize = 64;
/// The most keys and values in one document.
const MOST_VALUES: usize = 1_000_000;
/// The most bytes of text in one document, once aliases are expanded.
const LARGEST_TEXT: usize = 32 << 20;
/// The most values that aliases may add to a document.
const MOST_ALIASED: usize = 100_000;

/// A manifest is one object from a file, with the line of each of its fields.
pub struct Manifest {
    /// This is the object as JSON.
    pub object: Value,
    lines: Lines,
}

/// The contents of a file are its objects, up to any place where it stops being YAML.
#[derive(Default)]
pub struct Contents {
    /// These are the objects that could be read.
    pub manifests: Vec<Manifest>,
    /// Each fault is the line and the cause of something that could not be read.
    pub faults: Vec<(u64, String)>,
}

impl Manifest {
    /// Wraps an object that did not come from a file.
    pub fn live(object: Value) -> Self {
        Self { object, lines: Lines::default() }
    }

    /// Gives the line of a field such as `spec.groups[0].name`, or of the nearest thing around one that is missing.
    pub fn line_of(&self, field: &str) -> Option<u64> {
        Some(self.lines.of(field)).filter(|line| *line > 0)
    }

    /// Gives the API group, version and kind.
    pub fn kind(&self) -> (&str, &str, &str) {
        let api_version = self.object["apiVersion"].as_str().unwrap_or_default();
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        (group, version, self.object["kind"].as_str().unwrap_or_default())
    }

    /// Names the object as `Kind/name`.
    pub fn title(&self) -> String {
        let metadata = &self.object["metadata"];
        let name = metadata["name"].as_str().or(metadata["generateName"].as_str());
        format!("{}/{}", self.kind().2, name.unwrap_or("?"))
    }
}

/// Gives the name that messages use for a file.
pub fn name_of(path: &Path) -> String {
    if path == "-" { "(standard input)".to_owned() } else { path.display().to_string() }
}

/// Reads a file of manifests, or standard input for `-`.
pub fn read(path: &Path) -> Result<Contents> {
    let name = crate::text::safe(&name_of(path));
    if path.is_dir() {
        bail!("{name} is a folder; name the files in it");
    }
    let source: Box<dyn Read> = if path == "-" {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path).with_context(|| format!("cannot open {name}"))?)
    };
    let mut bytes = Vec::new();
    let mut limited = source.take((LARGEST_MIB << 20) + 1);
    limited.read_to_end(&mut bytes).with_context(|| format!("cannot read {name}"))?;
    ensure!(limited.limit() > 0, "{name} is larger than {LARGEST_MIB} MiB; split it");
    Ok(parse(&bytes))
}

/// Reads as kubectl does: `yes` is true, `0755` is octal, and the last of two equal keys wins.
pub(crate) fn parse(mut bytes: &[u8]) -> Contents {
    let mut budget = Budget::default();
    (budget.max_depth, budget.max_documents) = (DEEPEST, usize::MAX);
    (budget.max_nodes, budget.max_events) = (MOST_VALUES, usize::MAX);
    budget.max_total_scalar_bytes = LARGEST_TEXT;
    let mut options = Options::default();
    options.budget = Some(budget);
    options.alias_limits.max_total_replayed_events = MOST_ALIASED;
    options.duplicate_keys = DuplicateKeyPolicy::LastWins;
    options.legacy_octal_numbers = true;
    // A snippet could show a Secret.
    options.with_snippet = false;

    let mut contents = Contents::default();
    for document in serde_saphyr::read_with_options::<_, Spanned<Node>>(&mut bytes, options) {
        match document {
            Ok(document) => {
                let Node { value: object, parts } = document.value;
                let lines = Lines { line: document.referenced.line(), parts };
                contents.add(Manifest { object, lines });
            }
            Err(error) => {
                let cause = error.without_snippet().render_with_formatter(&UserMessageFormatter);
                let line = error.location().map_or(1, |location| location.line());
                contents.faults.push((line, format!("cannot be read as YAML or JSON: {cause}")));
                break;
            }
        }
    }
    contents
}

impl Contents {
    fn add(&mut self, mut manifest: Manifest) {
        let items = match &mut manifest.object {
            Value::Array(items) => std::mem::take(items),
            list if list["items"].is_array()
                && list["kind"].as_str().is_some_and(|it| it.ends_with("List")) =>
            {
                let Value::Array(items) = list["items"].take() else { return };
                items
            }
            object if object["apiVersion"].is_string() && object["kind"].is_string() => {
                return self.manifests.push(manifest);
            }
            _ => {
                let cause = "this is not a Kubernetes object; give it an apiVersion and a kind";
                return self.faults.push((manifest.line_of("").unwrap_or(1), cause.to_owned()));
            }
        };
        for (object, lines) in items.into_iter().zip(manifest.lines.into_items()) {
            self.add(Manifest { object, lines });
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const CLEAN: &str = "apiVersion: v1\nkind: A\nspec:\n  size: 1\n";

    fn objects(bytes: impl AsRef<[u8]>) -> Vec<Value> {
        let contents = parse(bytes.as_ref());
        assert_eq!(contents.faults, []);
        contents.manifests.into_iter().map(|it| it.object).collect()
    }

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        let object = json!({"apiVersion": "v1", "kind": "A", "spec": {"size": 1}});
        let utf16: Vec<_> =
            format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [
            CLEAN.into(),
            utf16,
            format!("\u{feff}# ours\n---\n{CLEAN}---\n# nothing\n").replace('\n', "\r\n").into(),
            "apiVersion: v1\nkind: A\nspec: {<<: &base {size: 2}, size: 3, size: 1}".into(),
            format!("{object:#}").replace("  ", "\t").into(),
            json!([object]).to_string().into(),
            json!({"apiVersion": "v1", "kind": "List", "items": [object]}).to_string().into(),
        ] {
            assert_eq!(
                objects(&bytes),
                std::slice::from_ref(&object),
                "{}",
                String::from_utf8_lossy(&bytes)
            );
        }
    }

    #[test]
    fn a_field_is_found_in_its_document_and_list_and_a_missing_one_nearby() {
        let text = format!(
            "{CLEAN}---\nkind: List\nitems:\n- apiVersion: v1\n  kind: B\n  spec:\n    groups:\n    - a: 1\n      b: 2\n"
        );
        let manifest = &parse(text.as_bytes()).manifests[1];
        let lines =
            ["spec.groups[0].b", "spec.groups[0].c", "status"].map(|it| manifest.line_of(it));
        assert_eq!(lines, [Some(13), Some(12), Some(8)]);
    }

    #[test]
    fn a_long_key_above_a_long_list_is_kept_once() {
        let key = "k.".repeat(50_000);
        let text = format!("{CLEAN}  ? {key}x\n  : [{}]\n", "0,".repeat(50_000));
        let manifest = &parse(text.as_bytes()).manifests[0];
        assert_eq!(manifest.line_of(&format!("spec.{key}x[49999]")), Some(6));
    }

    #[test]
    fn broken_deep_and_explosive_input_is_refused_without_being_quoted() {
        let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9));
        let bomb = format!("a0: &a0 [hunter2]\n{}", (1..12).map(level).collect::<String>());
        for text in ["a: hunter2: b".to_owned(), "hunter2".to_owned(), "[".repeat(10_000), bomb] {
            let contents = parse(format!("{CLEAN}---\n{text}").as_bytes());
            let [(line, cause)] = contents.faults.try_into().unwrap();
            assert!(
                line > 5 && !cause.contains("hunter2") && contents.manifests.len() == 1,
                "{line}: {cause}"
            );
        }
    }
}
