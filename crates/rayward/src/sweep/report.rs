//! What a sweep found and did, as a table and as JSON.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use ray_client::redis::Marker;
use rayward_cleanup::rules::sweep::{Named, StorageUse, SweepVerdict};
use serde_json::{Value, json};

use crate::tool::{Table, safe};

pub(super) struct SweepReport(Vec<Row>);

pub(super) struct Row {
    pub(super) name: String,
    pub(super) finding: StorageUse,
    pub(super) action: Action,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Action {
    Leave,
    Remove,
    Removed,
    /// It was named or planned, but is not safe to remove.
    Spared,
}

impl SweepReport {
    pub(super) fn new(findings: BTreeMap<String, StorageUse>, named: &Named) -> Self {
        let row = |(name, finding): (String, StorageUse)| {
            // An installation's name stands only for its clusters' own UIDs.
            let is_vouched_for = |it: &Marker| {
                it.cluster_uid == name && named.installations.contains(&it.installation)
            };
            let is_named = named.storage_namespaces.contains(&name)
                || finding.markers.iter().any(is_vouched_for);
            let action = match (finding.may_go, is_named) {
                (true, _) => Action::Remove,
                (false, true) => Action::Spared,
                (false, false) => Action::Leave,
            };
            Row { name, finding, action }
        };
        Self(findings.into_iter().map(row).collect())
    }

    pub(super) fn count(&self, action: Action) -> usize {
        self.0.iter().filter(|row| row.action == action).count()
    }

    pub(super) fn planned(&mut self) -> impl Iterator<Item = &mut Row> {
        self.0.iter_mut().filter(|row| row.action == Action::Remove)
    }

    /// Warns of each name that matches nothing, which is likely a typo.
    pub(super) fn warn_of_unmatched(&self, named: &Named) {
        for name in &named.storage_namespaces {
            if !self.0.iter().any(|row| row.name == *name) {
                eprintln!("warning: this Redis has no storage namespace {}", safe(name));
            }
        }
        for id in &named.installations {
            if !self.0.iter().flat_map(|row| &row.finding.markers).any(|it| it.installation == *id)
            {
                eprintln!("warning: this Redis has no marker from the installation {}", safe(id));
            }
        }
    }

    pub(super) fn to_json(&self) -> Value {
        let marker = |marker: &Marker| {
            json!({
                "installation": marker.installation,
                "clusterUid": marker.cluster_uid,
                "namespace": marker.namespace,
                "name": marker.name,
                "kubernetes": marker.kubernetes,
                "keep": marker.keep,
            })
        };
        let item = |row: &Row| {
            json!({
                "storageNamespace": row.name,
                "keys": row.finding.keys,
                "verdict": row.verdict(),
                "action": row.action(),
                "markers": row.finding.markers.iter().map(marker).collect::<Value>(),
            })
        };
        json!({"items": self.0.iter().map(item).collect::<Value>()})
    }
}

impl fmt::Display for SweepReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return writeln!(f, "This Redis holds nothing of Ray's.");
        }
        let mut table = Table::new([
            "STORAGE NAMESPACE",
            "KEYS",
            "VERDICT",
            "ACTION",
            "CLUSTER",
            "INSTALLATION",
        ]);
        for row in &self.0 {
            let readable = row.finding.markers.iter().filter(|marker| !marker.name.is_empty());
            let clusters = list(readable.map(|it| format!("{}/{}", it.namespace, it.name)));
            let installations = list(row.finding.markers.iter().map(|it| it.installation.clone()));
            let keys = row.finding.keys.to_string();
            table.row([&row.name, &keys, row.verdict(), row.action(), &clusters, &installations]);
        }
        table.fmt(f)
    }
}

fn list(items: impl Iterator<Item = String>) -> String {
    Vec::from_iter(items.collect::<BTreeSet<_>>()).join(",")
}

impl Row {
    fn verdict(&self) -> &'static str {
        match self.finding.verdict {
            SweepVerdict::InUse => "in-use",
            SweepVerdict::Kept => "kept",
            SweepVerdict::Orphaned => "orphaned",
            SweepVerdict::Retained => "retained",
            SweepVerdict::Elsewhere => "elsewhere",
            SweepVerdict::Unmarked => "unmarked",
        }
    }

    fn action(&self) -> &'static str {
        match self.action {
            Action::Leave => "leave",
            Action::Remove => "remove",
            Action::Removed => "removed",
            Action::Spared => "spared",
        }
    }
}
