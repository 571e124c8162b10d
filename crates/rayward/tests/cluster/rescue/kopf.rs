//! Real kopf wedges namespaces. The legacy CRD makes `raycluster` ambiguous, so this has a sandbox of its own.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use rayward_sandbox::{Sandbox, kopf_program, terminate};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::process::Command;

use crate::doctor::finds;
use crate::rig::{CRDS, RAYWARD, Rig, eventually};

const MARKER: &str = "kopf.zalando.org/KopfFinalizerMarker";
const DAEMON: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cluster/rescue/daemon.py");
const KINDS: [(&str, &str, &str); 2] =
    [("cluster.ray.io", "rayclusters", "RayCluster"), ("example.com", "widgets", "Widget")];
const LEGACY: &str = "rayclusters.cluster.ray.io/demo";

#[tokio::test]
async fn namespaces_that_kopf_has_wedged_are_freed() {
    let sandbox = Sandbox::builder(RAYWARD).crds(CRDS).start().await.unwrap();
    let on = || Rig::on(&sandbox);
    let (home, by_hand, unattended) = tokio::join!(on(), on(), on());
    for (group, plural, kind) in KINDS {
        let schema = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
        let version = json!({"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}});
        let crd = json!({
            "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": format!("{plural}.{group}")},
            "spec": {"group": group, "scope": "Namespaced", "names": {"plural": plural, "kind": kind}, "versions": [version]},
        });
        home.apply(&crd).await.unwrap();
        let object = json!({"apiVersion": format!("{group}/v1"), "kind": kind, "metadata": {"name": "demo"}, "spec": {"size": 3}});
        for rig in [&home, &by_hand, &unattended] {
            eventually("the CRD", async || rig.apply(&object).await.ok()).await;
        }
    }
    run_kopf_for_a_while(&[&home, &by_hand, &unattended]).await;
    home.kubectl(&["delete", "widget/demo", "--wait=false"]).await.unwrap();
    tokio::join!(by_hand.wedge_namespace(), unattended.wedge_namespace());

    tokio::join!(unstick_frees(&by_hand), janitor_frees(&home, &unattended));
    assert!(home.still_has("widget/demo").await, "its namespace is not terminating");
}

/// As when an operator's Deployment is deleted before its objects are.
async fn run_kopf_for_a_while(rigs: &[&Rig<'_>]) {
    let mut kopf = Command::new(kopf_program().await.unwrap());
    kopf.args(["run", "--standalone", "--quiet", "--all-namespaces", DAEMON]);
    kopf.env("KUBECONFIG", rigs[0].sandbox.kubeconfig()).env("PYTHONDONTWRITEBYTECODE", "1");
    let mut kopf = kopf.stdin(Stdio::null()).kill_on_drop(true).spawn().unwrap();
    for rig in rigs {
        for object in [LEGACY, "widget/demo"] {
            let is_held = async || {
                (rig.field(object, ".metadata.finalizers[0]").await == MARKER).then_some(())
            };
            eventually("kopf's finalizer", is_held).await;
        }
    }
    terminate(&kopf).unwrap();
    kopf.wait().await.unwrap();
}

async fn unstick_frees(rig: &Rig<'_>) {
    let (path, finding) = finds(rig, &[], "controllerMissing").await;
    assert!(path.starts_with("Namespace > ") && path.ends_with(" > Finalizer"), "{path}");
    assert!(finding.to_string().contains(MARKER), "{finding:#}");
    assert!(finding["fixes"].to_string().contains("rayward unstick"), "{finding:#}");

    let refused = rig.unstick_and(rig.on_host(), &[], async {}, "n\n").await;
    assert!(refused.code == 1 && refused.stderr.contains(MARKER), "{}", refused.stderr);
    assert!(rig.still_has(LEGACY).await && !rig.rescued_folder().exists());
    let emptied = rig
        .unstick(rig.on_host(), &[&format!("ns/{}", rig.namespace), "--finalizer=kubernetes"])
        .await;
    assert!(emptied.code == 2 && emptied.stderr.contains("never removed"), "{}", emptied.stderr);

    // The marker is known on the legacy kind alone.
    let legacy = rig.unstick(rig.on_host(), &["--yes"]).await;
    legacy.freed("needless");
    let copy = legacy.items[0]["copy"].as_str().unwrap();
    assert_eq!(std::fs::metadata(copy).unwrap().permissions().mode() & 0o777, 0o600);
    let copy: Value = serde_json::from_slice(&std::fs::read(copy).unwrap()).unwrap();
    assert_eq!(
        [&copy["spec"]["size"], &copy["metadata"]["finalizers"]],
        [&json!(3), &json!([MARKER])]
    );
    let unknown = rig.unstick(rig.on_host(), &["widget/demo"]).await;
    assert!(unknown.code == 2 && unknown.stderr.contains("--finalizer"), "{}", unknown.stderr);

    rig.unstick(rig.on_host(), &["--finalizer", MARKER]).await.freed("unknown");
    rig.loses_its_namespace().await;
}

async fn janitor_frees(home: &Rig<'_>, rig: &Rig<'_>) {
    let port =
        std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let served = format!("{},{}", home.namespace, rig.namespace);
    let start = |more: &[&str]| {
        let common = ["--finalizer", MARKER, "--watch-namespace", &served, "--metrics-addr", &port];
        home.start_janitor(&[&common, more].concat())
    };
    let both = "--kind=widgets.example.com,rayclusters.cluster.ray.io";

    let early = start(&[both, "--after=1h", "--enable-leader-election=false"]);
    // A round that finds nothing makes two requests, so this is the end of the third.
    metric_reaches(&port, r#"rayward_api_requests_total{method="GET",code="200"}"#, 6).await;
    assert!(rig.still_has("widget/demo").await, "the deadline has not passed");
    drop(early);
    port_is_free(&port).await;

    let janitor =
        start(&["--kind=widgets.example.com", "--after=1s", "--enable-leader-election=false"]);
    let releases = format!(
        r#"rayward_janitor_releases_total{{kind="widgets.example.com",finalizer="{MARKER}",cleanup="unknown"}}"#
    );
    metric_reaches(&port, &releases, 1).await;
    assert!(home.events("Freed").await[0].contains("widgets.example.com/demo"));
    assert!(rig.still_has(LEGACY).await, "its kind is not listed");
    let record = home.rescue_records("copy", 1).await.remove(0);
    let copy = format!("secret/rescued-{}", record["object"]["uid"].as_str().unwrap());
    assert!(home.still_has(&copy).await);
    drop(janitor);
    port_is_free(&port).await;

    let _janitor = start(&[both, "--after=1s", "--keep-records=1s"]);
    rig.loses_its_namespace().await;
    assert!(home.still_has("lease/rayward-janitor").await);
    eventually("the old copy to go", async || (!home.still_has(&copy).await).then_some(())).await;
}

async fn port_is_free(address: &str) {
    eventually("the janitor to end", async || TcpStream::connect(address).await.err()).await;
}

async fn metric_reaches(address: &str, series: &str, least: u64) {
    let probe = async || {
        let (mut stream, mut text) = (TcpStream::connect(address).await.ok()?, String::new());
        stream.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").await.ok()?;
        stream.read_to_string(&mut text).await.ok()?;
        let value = text.lines().find_map(|line| line.strip_prefix(series))?;
        value.trim().parse::<u64>().ok().filter(|value| *value >= least)
    };
    eventually(series, probe).await;
}
