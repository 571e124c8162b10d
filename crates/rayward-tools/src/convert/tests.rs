use rayward_api::FeatureGates;
use serde_json::{Value, json};

use super::cluster::convert;
use super::commands::Start;
use super::notes::Notes;
use crate::check::Rules;
use crate::manifests::{Manifest, parse};

/// The example after one replacement in its text: the result, and all that is said of it.
fn converted(from: &str, to: &str) -> (Value, String) {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/legacy-cluster.yaml");
    let text = std::fs::read_to_string(path).unwrap();
    assert!(text.contains(from), "{from}");
    let (cluster, notes) = convert(&parse(text.replace(from, to).as_bytes()).manifests[0].object);
    let refused = Rules::new(FeatureGates::default()).check(&Manifest::live(cluster.clone()));
    let errors = notes
        .errors
        .iter()
        .cloned()
        .chain(refused.iter().flatten().map(|it| notes.in_the_original(it)));
    let warnings = notes.warnings.iter().map(|it| format!("warning {it}"));
    (cluster, warnings.chain(errors.map(|it| format!("error {it}"))).collect::<Vec<_>>().join("\n"))
}

#[test]
fn the_example_converts_whole() {
    let (cluster, said) = converted("heirloom", "heirloom");
    assert!(!said.contains("error") && said.lines().count() == 2, "{said}");
    let container = json!({"name": "ray", "image": "rayproject/ray:2.61.0", "resources": {"limits": {"cpu": 1, "memory": "3Gi"}}});
    let mut worker = container.clone();
    worker["args"] = json!(["echo prepared > /tmp/state"]);
    let ports = [("client", 10001), ("dashboard", 8265), ("serve", 8000), ("gcs-server", 6380)]
        .map(|(name, port)| json!({"name": name, "port": port, "targetPort": port}));
    let expected = json!({
        "rayVersion": "2.61.0",
        "enableInTreeAutoscaling": true,
        "autoscalerOptions": {"idleTimeoutSeconds": 120, "upscalingMode": "Conservative"},
        "headGroupSpec": {
            "headService": {"metadata": {"name": "heirloom-ray-head"}, "spec": {"ports": ports}},
            "rayStartParams": {"dashboard-host": "0.0.0.0", "num-cpus": "0", "port": "6380"},
            "template": {"spec": {"containers": [container]}},
        },
        "workerGroupSpecs": [{
            "groupName": "cpu-worker", "replicas": 1, "minReplicas": 1, "maxReplicas": 3,
            "rayStartParams": {"resources": "'{\"licence\":2}'"},
            "template": {"spec": {"containers": [worker]}},
        }],
    });
    assert_eq!(cluster["spec"], expected);
    assert_eq!(converted("maxWorkers: 3", "maxWorkers: '3'").0, cluster);
    let stored = "name: heirloom\n  uid: u\n  finalizers: [kopf.zalando.org/KopfFinalizerMarker]\n  annotations: {kopf.zalando.org/last-handled-configuration: x}";
    assert_eq!(converted("name: heirloom", stored).0, cluster);
}

#[test]
fn whatever_is_lost_or_wrong_is_named_in_the_original() {
    for (from, to, expected) in [
        ("idleTimeoutMinutes: 2", "upscalingSpeed: 5", "warning spec.upscalingSpeed"),
        (
            "idleTimeoutMinutes: 2",
            "headSetupCommands: [a]",
            "warning spec.headSetupCommands: it has no counterpart",
        ),
        ("rayResources: { CPU: 0 }", "maxWorkers: 9", "can now reach 6 workers, not 3"),
        ("2.61.0", "1.12.1-py38", "Ray 1.12.1 is likely too old"),
        ("[sleep, infinity]", "[sh, -c, 'mount-data; sleep infinity']", "own command is left out"),
        ("--no-monitor", "--redis-password hunter2", "--redis-password is left out"),
        (
            "echo prepared",
            "ping $RAY_HEAD_IP",
            "warning spec.podTypes[1].setupCommands[0]: RAY_HEAD_IP",
        ),
        ("headPodType: headNode", "headPodType: other", "error spec.headPodType"),
        ("minWorkers: 1", "minWorkers: few", "error spec.podTypes[1].minWorkers"),
        ("licence", "\"it's\"", "error spec.podTypes[1].rayResources.it's"),
        ("heirloom", &"a".repeat(54), "error metadata.name: it has 54 characters"),
        (
            "name: ray\n",
            "name: ray\n              env: [{name: A, value: 1.10}]\n",
            "error spec.podTypes[1].podConfig.spec.containers[0].env[0].value: it must be text",
        ),
    ] {
        let (cluster, said) = converted(from, to);
        assert!(said.contains(expected), "{said}\n{expected}");
        assert!(!format!("{cluster}{said}").contains("hunter2"));
    }
}

#[test]
fn other_commands_keep_their_meaning_and_a_tangled_start_is_refused() {
    let read = |lines: Value| {
        let (mut start, mut notes) = (Start::default(), Notes::default());
        start.read("lines", &lines, &mut notes);
        (start, notes.warnings.len(), notes.errors.len())
    };
    let lines = json!([
        "# note",
        "false || echo 'a; b' # why",
        "ray stop || true; cd / && A='x y' ray start --x \"$A\" --y",
        "echo $A $PWD"
    ]);
    let (start, warnings, errors) = read(lines);
    assert_eq!(
        (json!(start.params), warnings, errors),
        (json!({"x": "\"$A\"", "y": "true"}), 1, 0)
    );
    let script = format!("{} && echo then ray", start.script().unwrap());
    let output = std::process::Command::new("bash").args(["-c", &script]).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "a; b\nx y /\nthen ray\n");

    for line in [
        "if true; then ray start; fi",
        "ray start || exit",
        "bash -c 'ray start'",
        "ray start 'open",
        "ray start; ray start",
    ] {
        assert_eq!(read(json!([line])).2, 1, "{line}");
    }
}
