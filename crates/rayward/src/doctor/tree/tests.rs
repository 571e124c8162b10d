use rayward_tools::doctor::fixtures::{ago, deleted, findings, merged, object};
use serde_json::{Value, json};

use super::Tree;

const ODD: &str = "é's $HOME\x1b[2J\u{9b}\u{202e}\n7";

fn tree(objects: &[Value], has_colour: bool) -> String {
    let findings = &findings(objects);
    Tree { findings, unread: &[], place: "namespace ml", has_colour }.to_string()
}

#[test]
fn the_clusters_text_controls_no_terminal() {
    let event = json!({"involvedObject": {"uid": ODD}, "reason": ODD, "message": ODD, "lastTimestamp": ago(1)});
    let objects = [deleted(&format!("Role/{ODD}"), 900, &[ODD]), object("Event/e", event)];
    let plain = tree(&objects, false);
    assert!(!plain.contains(['\x1b', '\u{9b}', '\u{202e}']) && !plain.contains("\n7"), "{plain}");
    let coloured = tree(&objects, true);
    assert!(coloured.contains("\x1b[31m") && !coloured.contains("\x1b[2J"), "{coloured:?}");
}

#[test]
fn the_tree_in_the_manual_is_the_real_one() {
    let head = json!({
        "metadata": {"deletionGracePeriodSeconds": 30, "ownerReferences": [{"uid": "training"}]},
        "spec": {"nodeName": "gpu-7"},
    });
    let lost = json!([{"type": "Ready", "status": "Unknown", "lastTransitionTime": ago(11_000)}]);
    let objects = [
        deleted("Namespace/ml", 2500, &[]),
        deleted("ray.io/RayCluster/training", 2500, &["ray.io/gcs-ft-redis-cleanup-finalizer"]),
        merged(deleted("Pod/training-head", 2470, &[]), head),
        object("Node/gpu-7", json!({"status": {"conditions": lost}})),
    ];
    let tree = tree(&objects, false);
    assert!(include_str!("../../../../../docs/doctor.md").contains(&tree), "{tree}");
}
