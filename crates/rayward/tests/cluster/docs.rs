//! Checks of the manual that need no cluster.

mod api;

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

fn pages_in(folder: &str) -> Vec<PathBuf> {
    let entries = Path::new(ROOT).join(folder).read_dir().unwrap().map(|it| it.unwrap().path());
    entries.filter(|path| path.extension().is_some_and(|it| it == "md")).collect()
}

/// A page without its blocks of code.
fn prose(page: &Path) -> String {
    fs::read_to_string(page).unwrap().split("```").step_by(2).collect()
}

/// The anchors that GitHub gives a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let anchor = |heading: &str| {
        let text = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        text.replace(|it: char| !it.is_alphanumeric() && it != '-' && it != '_', "")
    };
    prose(page).lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let link = Regex::new(r"\]\(([^)#:]*)(?:#([^)]*))?\)").unwrap();
    let folders = [".", "docs", "docs/internals", "crates/kube-lifecycle", "crates/rayward-api"];
    let (mut count, mut broken) = (0, Vec::new());
    for page in folders.into_iter().flat_map(pages_in) {
        for found in link.captures_iter(&prose(&page)) {
            let target =
                if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
            let has =
                |anchor: regex::Match| anchors(&target).iter().any(|it| it == anchor.as_str());
            if !target.exists() || !found.get(2).is_none_or(has) {
                broken.push(format!(
                    "{}: {}",
                    page.strip_prefix(ROOT).unwrap().display(),
                    &found[0]
                ));
            }
            count += 1;
        }
    }
    assert!(count > 100 && broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_index_has_every_page() {
    let docs = Path::new(ROOT).join("docs");
    let index = prose(&docs.join("README.md"));
    for page in ["docs", "docs/internals"].into_iter().flat_map(pages_in) {
        let name = page.strip_prefix(&docs).unwrap().to_str().unwrap();
        assert!(
            name == "README.md" || index.contains(&format!("]({name})")),
            "docs/README.md lacks {name}"
        );
    }
}
