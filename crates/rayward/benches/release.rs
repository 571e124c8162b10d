//! How long an operator takes from SIGTERM to its exit with 5,000 finalizers to release, beside a
//! bare client that sends the same patches to the same server.
//!
//! `cargo bench --workspace --profile dev --bench release`

use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use kube::api::{ListParams, PostParams};
use kube::{Api, Client, ResourceExt};
use kube_derive::CustomResource;
use kube_lifecycle::{Args, Context, Handler, Handlers, Operator};
use rayward_sandbox::Sandbox;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;

const OBJECTS: usize = 5000;
/// As many as the library sends at a time.
const PARALLEL: usize = 32;
const GRACE_PERIOD: Duration = Duration::from_secs(30);
const FINALIZER: &str = "bench.example.com/daemons";
const CRD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../kube-lifecycle/examples/notes/crd.yaml");
/// Set for the copy of this program that is the operator.
const AS_OPERATOR: &str = "BENCH_AS_OPERATOR";

#[derive(Clone, Debug, CustomResource, Serialize, Deserialize)]
#[kube(group = "example.com", version = "v1", kind = "Note", namespaced, schema = "disabled")]
struct NoteSpec {
    text: String,
}

#[tokio::main]
async fn main() -> Result<()> {
    if std::env::var_os(AS_OPERATOR).is_some() {
        return operate().await;
    }
    let sandbox = Sandbox::builder(env!("CARGO_BIN_EXE_rayward")).crds(CRD).start().await?;
    let client = sandbox.client()?;
    let served = populate(&client, "default").await?;
    let operator = time_operator(&sandbox).await?;
    ensure_released(&served).await?;
    let control = populate(&client, "kube-public").await?;
    let bare = time_bare_client(&client, &control).await?;
    ensure_released(&control).await?;

    println!("{OBJECTS} finalizers");
    println!("SIGTERM to exit  {operator:.1?}, of a grace period of {GRACE_PERIOD:?}");
    println!("bare client      {bare:.1?}");
    println!("ratio            {:.2}", operator.div_duration_f64(bare));
    ensure!(operator < GRACE_PERIOD, "the release does not fit the grace period");
    Ok(())
}

/// Runs a daemon for each Note, and prints a line when all have started.
async fn operate() -> Result<()> {
    let daemon = Handler::new("idle", async |context: Context<Note, AtomicUsize>| {
        if context.state().fetch_add(1, Ordering::Relaxed) + 1 == OBJECTS {
            println!("started");
        }
        context.stopped().await;
        Ok(())
    });
    let operator = Operator::connect("bench.example.com", Args::from_command_line()).await?;
    Ok(operator.handle(Handlers::with_state(Arc::default()).daemon(daemon)).run().await?)
}

async fn populate(client: &Client, namespace: &str) -> Result<Api<Note>> {
    let notes = Api::namespaced(client.clone(), namespace);
    let create = async |serial| {
        let mut note = Note::new(&format!("note-{serial}"), NoteSpec { text: "Hello".to_owned() });
        note.finalizers_mut().push(FINALIZER.to_owned());
        notes.create(&PostParams::default(), &note).await.map(drop)
    };
    stream::iter(0..OBJECTS).map(create).buffer_unordered(PARALLEL).try_collect::<()>().await?;
    Ok(notes)
}

async fn time_operator(sandbox: &Sandbox) -> Result<Duration> {
    let mut operator = Command::new(std::env::current_exe()?)
        .args(["--watch-namespace=default", "--metrics-addr=0", "--health-probe-bind-address=0"])
        .env(AS_OPERATOR, "1")
        .env("KUBECONFIG", sandbox.kubeconfig())
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()?;
    let mut lines = BufReader::new(operator.stdout.take().context("no output")?).lines();
    lines.next_line().await?.context("the operator did not start its daemons")?;
    let began = Instant::now();
    rayward_sandbox::terminate(&operator)?;
    ensure!(operator.wait().await?.success(), "the operator failed");
    Ok(began.elapsed())
}

/// The list is not timed, and the answers are not decoded.
async fn time_bare_client(client: &Client, notes: &Api<Note>) -> Result<Duration> {
    let listed = notes.list_metadata(&ListParams::default()).await?;
    let release = async |note: kube::core::PartialObjectMeta<Note>| {
        let steps = json!([
            {"op": "test", "path": "/metadata/uid", "value": note.uid()},
            {"op": "test", "path": "/metadata/finalizers/0", "value": FINALIZER},
            {"op": "remove", "path": "/metadata/finalizers/0"},
        ]);
        let request =
            axum::http::Request::patch(format!("{}/{}", notes.resource_url(), note.name_any()))
                .header("content-type", "application/json-patch+json")
                .header("accept", "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1")
                .body(serde_json::to_vec(&steps)?)?;
        anyhow::Ok(client.request_text(request).await.map(drop)?)
    };
    let began = Instant::now();
    stream::iter(listed).map(release).buffer_unordered(PARALLEL).try_collect::<()>().await?;
    Ok(began.elapsed())
}

async fn ensure_released(notes: &Api<Note>) -> Result<()> {
    let listed = notes.list_metadata(&ListParams::default()).await?;
    let released = listed.iter().filter(|note| note.finalizers().is_empty()).count();
    ensure!(released == OBJECTS, "only {released} were released");
    Ok(())
}
