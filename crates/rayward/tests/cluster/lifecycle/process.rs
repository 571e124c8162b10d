//! The operator as a process: its Lease, its rights, its probes, its start and its end.

use std::pin::pin;

use futures::TryStreamExt;
use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::api::core::v1::ConfigMap;
use kube::api::{WatchEvent, WatchParams};
use kube::{Api, ResourceExt};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use super::programs::manifest;
use super::stage::{DAEMONS, LifecycleFixture};
use crate::rig::{Rig, eventually};

/// The first version after `since` at which the object passed the test. One etcd numbers all kinds.
async fn first_version<K>(api: Api<K>, name: &str, since: &str, test: fn(&K) -> bool) -> u64
where
    K: kube::Resource + Clone + std::fmt::Debug + serde::de::DeserializeOwned + 'static,
{
    let params = WatchParams::default().fields(&format!("metadata.name={name}")).timeout(60);
    let mut events = pin!(api.watch(&params, since).await.unwrap());
    loop {
        match events.try_next().await.unwrap().expect("it never did") {
            WatchEvent::Modified(it) if test(&it) => {
                return it.resource_version().unwrap().parse().unwrap();
            }
            _ => {}
        }
    }
}

#[tokio::test]
async fn the_release_ends_before_the_lease_passes_to_a_standby() {
    let stage = LifecycleFixture::new().await;
    let mut leader = stage.puppet(&["--enable-leader-election"]);
    // It delays the release for longer than a standby waits between looks at the Lease.
    stage.script("a", json!({"data": {"daemon": "hang"}})).await;
    leader.does("daemon a").await;
    let [mut bystander, standby] = [(); 2].map(|()| stage.puppet(&["--enable-leader-election"]));
    bystander.logs("waiting for Lease").await;
    standby.logs("waiting for Lease").await;
    bystander.terminate().await;
    assert_eq!(stage.finalizers("a").await, [DAEMONS], "a standby releases nothing");
    assert_eq!(standby.deeds(), ["startup operator"]);

    let since = stage.get("a").await.unwrap().resource_version().unwrap();
    leader.terminate().await;
    standby.does("daemon a").await;
    assert_eq!(stage.finalizers("a").await, [DAEMONS]);
    let is_released = |it: &ConfigMap| it.finalizers().is_empty();
    let is_vacant = |it: &Lease| it.spec.as_ref().unwrap().holder_identity.as_deref() == Some("");
    let released = first_version(stage.rig.api(), "a", &since, is_released).await;
    let vacated = first_version(stage.rig.api(), "puppet.example.com", &since, is_vacant).await;
    assert!(released < vacated);
}

#[tokio::test]
async fn a_leader_that_loses_its_lease_pauses_releases_nothing_and_leads_again() {
    let stage = LifecycleFixture::new().await;
    let operator = stage.puppet(&["--enable-leader-election"]);
    stage.script("a", json!({})).await;
    stage.stores("a", r#""created":true"#).await;
    let hand_to = async |holder: &str| {
        let patch =
            json!({"spec": {"holderIdentity": holder, "leaseDurationSeconds": 3600}}).to_string();
        stage.rig.kubectl(&["patch", "lease", "puppet.example.com", "-p", &patch]).await.unwrap();
    };
    hand_to("rival").await;
    operator.does("stopped:Paused a").await;
    operator.logs("rival holds it").await;
    assert_eq!(stage.finalizers("a").await, [DAEMONS]);
    hand_to("").await;
    operator.does("resume a").await;
}

#[tokio::test]
async fn a_forbidden_namespace_harms_no_other() {
    let (stage, forbidden) = (LifecycleFixture::new().await, Rig::idle().await);
    let rig = &stage.rig;
    rig.kubectl(&["apply", "-f", &manifest("rbac")]).await.unwrap();
    let config = rig.kubectl(&["config", "view", "--flatten", "-o=json"]).await.unwrap();
    let mut config: Value = serde_json::from_str(&config).unwrap();
    config["users"][0]["user"]["as"] =
        json!(format!("system:serviceaccount:{}:notes", rig.namespace));
    let path = stage.folder.path().join("kubeconfig");
    std::fs::write(&path, config.to_string()).unwrap();

    let mut operator = stage.notes(&[
        "--cleanup=daemon",
        &format!("--kubeconfig={}", path.display()),
        &format!("--watch-namespace={},{}", forbidden.namespace, rig.namespace),
    ]);
    stage.note().await;
    operator.logs("is forbidden").await;
    let finalizers = ["get", "note/hello", "-o=jsonpath={.metadata.finalizers[*]}"];
    assert_eq!(rig.kubectl(&finalizers).await.unwrap(), "notes.example.com/daemons");
    operator.terminate().await;
    assert_eq!(rig.kubectl(&finalizers).await.unwrap(), "");
}

#[tokio::test]
async fn probes_and_metrics_tell_how_it_stands() {
    let stage = LifecycleFixture::new().await;
    let address = TcpListener::bind("127.0.0.1:0").await.unwrap().local_addr().unwrap();
    let sick = stage.folder.path().join("sick");
    let operator = stage.puppet(&[
        "--with=ledger",
        &format!("--metrics-addr={address}"),
        &format!("--sick-file={}", sick.display()),
    ]);
    stage.script("a", json!({})).await;
    operator.does("create a").await;
    let shows = async |path: &str, text: &str| {
        let probe = async || {
            let (mut stream, mut answer) = (TcpStream::connect(address).await.ok()?, String::new());
            stream.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes()).await.ok()?;
            stream.read_to_string(&mut answer).await.ok()?;
            answer.find(text)
        };
        eventually(&format!("{text} at {path}"), probe).await;
    };
    shows("/metrics", "puppet_leader 1").await;
    shows("/metrics", r#"puppet_handler_runs_total{handler="create",outcome="succeeded"} 1"#).await;
    shows("/metrics", r#"puppet_debts{ledger="bill",state="pending"} 1"#).await;
    for path in ["/healthz", "/readyz"] {
        shows(path, "200 OK").await;
        std::fs::write(&sick, "").unwrap();
        shows(path, "503 Service Unavailable").await;
        shows(path, "pulse: as told").await;
        std::fs::remove_file(&sick).unwrap();
    }
}

#[tokio::test]
async fn a_failed_startup_touches_nothing_and_cleanup_handlers_run_last() {
    let stage = LifecycleFixture::new().await;
    stage.script("a", json!({})).await;
    let mut failed = stage.puppet(&["--with=failing-startup"]);
    assert_eq!(failed.exit().await.code(), Some(1));
    assert!(failed.log().contains("error: a startup handler failed: as told"));
    assert!(stage.finalizers("a").await.is_empty());

    let mut operator = stage.puppet(&[]);
    stage.stores("a", r#""created":true"#).await;
    operator.terminate().await;
    // The first of them panics.
    let last = ["stopped:Exiting a", "cleanup first", "cleanup second"].map(String::from);
    assert!(operator.deeds().ends_with(&last));
}
