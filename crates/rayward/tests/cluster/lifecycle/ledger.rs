//! Debts: paid once their owner is gone, and never before.

use std::path::PathBuf;

use k8s_openapi::api::core::v1::Secret;
use kube::api::{ListParams, PostParams};
use kube_lifecycle::{Book, Debt, Owed, Standing};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::stage::{LifecycleFixture, holds};
use crate::rig::eventually;

/// What the example owes, as a tool of its own would read it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct File {
    path: PathBuf,
}

impl Owed for File {
    const LEDGER: &str = "file";

    fn summary(&self) -> String {
        self.path.display().to_string()
    }
}

fn book(stage: &LifecycleFixture) -> Book<File> {
    Book::new(stage.rig.client.clone(), "notes.example.com", &stage.rig.namespace).unwrap()
}

async fn debts_stand(stage: &LifecycleFixture, standings: &[Standing]) -> Vec<Debt<File>> {
    let probe = async || {
        let debts: Vec<_> =
            book(stage).list().await.unwrap().into_iter().map(Result::unwrap).collect();
        debts.iter().map(Debt::standing).eq(standings.iter().copied()).then_some(debts)
    };
    eventually(&format!("debts that are {standings:?}"), probe).await
}

async fn puppets_debt(stage: &LifecycleFixture, standing: &str) -> Secret {
    let params = ListParams::default().labels(&format!("puppet.example.com/standing={standing}"));
    eventually(standing, async || stage.rig.api().list(&params).await.unwrap().items.pop()).await
}

#[tokio::test]
async fn a_deletion_while_the_operator_is_down_waits_for_nothing_and_is_paid_later() {
    let stage = LifecycleFixture::new().await;
    let mut first = stage.notes(&[]);
    let old = stage.note().await;
    first.kill().await;
    stage.rig.kubectl(&["delete", "note", "hello"]).await.unwrap();
    assert!(old.exists());

    // A successor with the same name neither hides the debt nor pays for it.
    let (new, _second) = tokio::join!(stage.note(), async {
        eventually("the successor", async || stage.rig.kubectl(&["get", "note/hello"]).await.ok())
            .await;
        stage.notes(&[])
    });
    holds(&old, None).await;
    let debts = debts_stand(&stage, &[Standing::Pending]).await;
    assert_eq!(debts[0].owed().unwrap().path, new.canonicalize().unwrap());
}

#[tokio::test]
async fn an_ordinary_exit_pays_nothing_and_one_with_the_namespace_pays_all() {
    let stage = LifecycleFixture::new().await;
    let mut first = stage.notes(&[]);
    let file = stage.note().await;
    first.terminate().await;
    assert!(file.exists());

    // Kubernetes deletes nothing else while a pod is left, and this one stands for the operator's.
    let pod = json!({
        "apiVersion": "v1", "kind": "Pod",
        "metadata": {"name": "operator", "finalizers": ["example.com/still-running"]},
        "spec": {"containers": [{"name": "notes", "image": "notes"}]},
    });
    stage.rig.apply(&pod).await.unwrap();
    std::fs::remove_file(&file).unwrap();
    let mut second = stage.notes(&[]);
    holds(&file, Some("Hello")).await;
    stage
        .rig
        .kubectl(&["delete", "namespace", &stage.rig.namespace, "--wait=false"])
        .await
        .unwrap();
    let probe = ["create", "configmap", "probe", "--dry-run=server"];
    eventually("the namespace to close", async || stage.rig.kubectl(&probe).await.err()).await;
    second.terminate().await;
    assert!(!file.exists());
    stage.rig.kubectl(&["get", "note", "hello"]).await.expect("the Note outlives its operator");
}

#[tokio::test]
async fn a_restored_ledger_is_held_until_a_person_approves_or_forgives() {
    let stage = LifecycleFixture::new().await;
    for _ in 0..2 {
        let mut operator = stage.notes(&[]);
        stage.note().await;
        operator.kill().await;
        // A restore gives every object a new UID.
        stage.rig.kubectl(&["delete", "note/hello", "secret/notes-installation"]).await.unwrap();
    }
    let _operator = stage.notes(&[]);
    let debts = debts_stand(&stage, &[Standing::Held; 2]).await;
    assert!(debts[0].note().unwrap().contains("restore from backup"));
    let exist = || debts.iter().map(|debt| debt.owed().unwrap().path.exists()).collect::<Vec<_>>();
    assert_eq!(exist(), [true, true]);

    book(&stage).approve(&debts[0]).await.unwrap();
    book(&stage).forgive(&debts[1]).await.unwrap();
    debts_stand(&stage, &[]).await;
    assert_eq!(exist(), [false, true]);
}

#[tokio::test]
async fn kinds_that_share_a_ledger_pay_only_their_own_debts_and_once() {
    let stage = LifecycleFixture::new().await;
    let mut operator = stage.puppet(&["--with=ledger"]);
    for name in ["lives", "goes"] {
        stage.script(name, json!({})).await;
        operator.does(&format!("create {name}")).await;
    }
    stage.delete("goes").await;
    operator.does("pay goes").await;
    operator.terminate().await;
    assert_eq!([operator.count("pay lives"), operator.count("pay goes")], [0, 1]);
}

#[tokio::test]
async fn a_kind_that_is_not_served_is_no_proof_that_the_owner_is_gone() {
    let stage = LifecycleFixture::new().await;
    let mut first = stage.puppet(&["--with=ledger"]);
    stage.script("a", json!({})).await;
    let mut secret = puppets_debt(&stage, "pending").await;
    first.kill().await;
    stage.edit("a", json!({"metadata": {"labels": null}})).await;
    let stored = &mut secret.data.as_mut().unwrap().get_mut("debt").unwrap().0;
    let mut record: Value = serde_json::from_slice(stored).unwrap();
    record["owner"]["kind"] = json!("Ghost");
    *stored = record.to_string().into_bytes();
    let name = secret.metadata.name.clone().unwrap();
    stage.rig.api().replace(&name, &PostParams::default(), &secret).await.unwrap();

    let second = stage.puppet(&["--with=ledger"]);
    puppets_debt(&stage, "failing").await;
    second.logs("cannot tell whether Ghost").await;
    assert_eq!(second.count("pay a"), 0);
}

#[tokio::test]
async fn a_payment_that_is_put_off_does_not_hold_up_the_exit() {
    let stage = LifecycleFixture::new().await;
    let mut operator = stage.puppet(&["--with=ledger"]);
    stage.script("a", json!({"data": {"pay": "postpone"}})).await;
    operator.does("create a").await;
    stage.delete("a").await;
    puppets_debt(&stage, "failing").await;
    operator.terminate().await;
    puppets_debt(&stage, "failing").await;
}

#[tokio::test]
async fn a_debt_that_cannot_be_paid_is_given_up_with_a_note() {
    let stage = LifecycleFixture::new().await;
    let operator = stage.puppet(&["--with=ledger", "--cleanup-retention=1s"]);
    stage.script("a", json!({"data": {"pay": "panic"}})).await;
    operator.does("create a").await;
    stage.delete("a").await;
    let secret = puppets_debt(&stage, "abandoned").await;
    let record: Value = serde_json::from_slice(&secret.data.unwrap()["debt"].0).unwrap();
    assert_eq!(record["state"]["note"], "the payer panicked: as told");
    assert_eq!((&record["summary"], &record["owed"]), (&json!("a"), &Value::Null));
}
