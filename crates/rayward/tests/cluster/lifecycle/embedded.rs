//! The library inside this process, on a client of the test's own.

use std::sync::{Arc, Mutex};

use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use kube::api::{DeleteParams, Patch, PatchParams};
use kube_lifecycle::{
    Context, Failure, Filter, Handler, Handlers, Ledger, Operator, Owed, Owner, Term, Watch,
};
use serde_json::json;

use crate::rig::{Rig, eventually};

type Log = Mutex<Vec<String>>;

fn term(rig: &Rig<'_>) -> Term {
    let client = rig.api::<ConfigMap>().into_client();
    let builder = Operator::builder("embedded.example.com", client).namespace(&rig.namespace);
    builder.watch_namespaces([&rig.namespace]).standalone().unwrap()
}

async fn write_map(rig: &Rig<'_>, text: &str) -> ConfigMap {
    let map = json!({
        "apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "parent", "labels": {"copy": "yes"}}, "data": {"text": text},
    });
    rig.api().patch("parent", &PatchParams::apply("test"), &Patch::Apply(map)).await.unwrap()
}

async fn copy(context: Context<ConfigMap, Log>) -> Result<(), Failure> {
    let mut secret = Secret { string_data: context.object().data.clone(), ..Secret::default() };
    secret.metadata.name = Some("child".to_owned());
    context.apply(&secret).await?;
    Ok(context.set_annotation("copied", Some("yes")).await?)
}

async fn note_edit(context: Context<ConfigMap, Log>) -> Result<(), Failure> {
    let (old, new) = (context.old().unwrap().data.unwrap(), context.object().data.clone().unwrap());
    context.state().lock().unwrap().push(format!("{} to {}", old["text"], new["text"]));
    Ok(())
}

#[tokio::test]
async fn a_handlers_child_is_adopted_put_back_updated_and_deleted_with_its_parent() {
    let rig = Rig::idle().await;
    rig.kubectl(&["create", "secret", "generic", "child"]).await.unwrap();
    let (term, log, secrets) = (term(&rig), Arc::<Log>::default(), rig.api::<Secret>());
    let handlers = Handlers::with_state(log.clone())
        .filter(Filter::new().label("copy", "yes"))
        .owns::<Secret>()
        .on_reconcile(Handler::new("copy", copy))
        .on_update(Handler::new("edit", note_edit).keep_old());
    let serving = tokio::spawn(term.handle(term.watch(Watch::all()), handlers));
    let holds = async |text: &str| {
        let has_text = async || {
            let data = secrets.get_opt("child").await.unwrap()?.data?;
            (data.get("text")?.0 == text.as_bytes()).then_some(())
        };
        eventually(text, has_text).await;
    };

    write_map(&rig, "one").await;
    holds("one").await;
    secrets.delete("child", &DeleteParams::default()).await.unwrap();
    holds("one").await;
    let parent = write_map(&rig, "two").await;
    assert_eq!(parent.metadata.annotations.unwrap()["copied"], "yes");
    holds("two").await;
    eventually("the old value", async || {
        log.lock().unwrap().contains(&"one to two".to_owned()).then_some(())
    })
    .await;

    rig.kubectl(&["delete", "configmap", "parent"]).await.unwrap();
    eventually("the child to go", async || {
        secrets.get_opt("child").await.unwrap().is_none().then_some(())
    })
    .await;
    term.shut_down();
    serving.await.unwrap();
}

#[derive(Clone, PartialEq, serde::Serialize, serde::Deserialize)]
struct Bucket(String);

impl Owed for Bucket {
    const LEDGER: &str = "bucket";

    fn summary(&self) -> String {
        self.0.clone()
    }
}

#[tokio::test]
async fn the_ledger_alone_pays_for_an_object_that_went_while_nothing_ran() {
    let rig = Rig::idle().await;
    let owner = Owner::from_resource(&write_map(&rig, "one").await).unwrap();
    let ledger = Ledger::open(&term(&rig)).await;
    ledger.record_for(owner, "bucket", Bucket("photos".to_owned())).await.unwrap();
    drop(ledger);
    rig.kubectl(&["delete", "configmap", "parent"]).await.unwrap();

    let (term, (paid, mut payments)) = (term(&rig), tokio::sync::mpsc::unbounded_channel());
    let pay = move |Bucket(name)| std::future::ready(paid.send(name).map_err(Failure::from));
    let owners = term.watch(Watch::<ConfigMap>::all());
    let paying = tokio::spawn(Ledger::open(&term).await.settle_with(owners, pay));
    let payment = tokio::time::timeout(std::time::Duration::from_mins(1), payments.recv());
    assert_eq!(payment.await.unwrap().unwrap(), "photos");
    term.shut_down();
    paying.await.unwrap();
}
