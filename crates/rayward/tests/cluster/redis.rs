//! Erasing from real Redis: by the client, by the Job's script, and by `rayward sweep`.

pub(crate) mod certificates;
mod eraser;
mod failures;
mod guard;
mod real_ray;
mod rules;
mod servers;
mod sweep;

use std::collections::BTreeSet;

use ray_client::redis::job::{self, Exit, Order};
use ray_client::redis::{Error, Marker, Store, Target};
use rayward_cleanup::find_keys;
use tokio::process::Command;

/// The one password that the servers of these tests take.
const PASSWORD: &str = "hunter2$(HOME)";
const MARKERS: &str = "RAYWARD:markers";

/// The two ways to pay a debt, which have to agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Payer {
    Client,
    Script,
}

const PAYERS: [Payer; 2] = [Payer::Client, Payer::Script];

impl Payer {
    /// Gives the cause of a failure.
    async fn erase(self, target: &Target, storage_namespace: &str) -> Result<(), String> {
        match self {
            Self::Client => delete_keys(target, storage_namespace)
                .await
                .map(drop)
                .map_err(|error| error.to_string()),
            Self::Script => match run_script(&order(target, &marker(storage_namespace))).await {
                Exit::Erased => Ok(()),
                Exit::Untouched(cause) => Err(cause.to_owned()),
                other => Err(format!("{other:?}")),
            },
        }
    }
}

/// Deletes with none of the eraser's guards, and gives the number of keys.
async fn delete_keys(target: &Target, storage_namespace: &str) -> Result<usize, Error> {
    let mut store = Store::connect(target).await?;
    let keys = find_keys(&mut store, storage_namespace).await?;
    store.delete(&keys, || true).await.map_err(|error| error.cause)
}

async fn has_keys(store: &mut Store, storage_namespace: &str) -> bool {
    find_keys(store, storage_namespace).await.unwrap().count() > 0
}

fn marker(storage_namespace: &str) -> Marker {
    Marker {
        installation: "ours".into(),
        cluster_uid: "uid".into(),
        storage_namespace: storage_namespace.into(),
        namespace: "team".into(),
        name: "demo".into(),
        kubernetes: Some("here".into()),
        keep: false,
        erasing: false,
    }
}

fn order<'a>(target: &'a Target, marker: &'a Marker) -> Order<'a> {
    Order {
        target,
        marker,
        gone: &[],
        connect_attempts: 1,
        not_after: i64::MAX,
        despite_markers: false,
        ca_file: None,
    }
}

fn script(order: &Order<'_>) -> Command {
    let mut python = Command::new("python3");
    python.args(["-c", job::SCRIPT]).env(job::ORDER_VARIABLE, order.to_json()).kill_on_drop(true);
    python
}

async fn run_script(order: &Order<'_>) -> Exit {
    exit_of(&mut script(order)).await
}

async fn exit_of(script: &mut Command) -> Exit {
    let output = script.output().await.unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(printed.lines().count() == 1 && !printed.contains("hunter2"), "{printed}");
    Exit::from_code(output.status.code().unwrap())
}

fn with_login(target: Target, username: Option<&str>, password: &str) -> Target {
    Target { username: username.map(Into::into), password: Some(password.into()), ..target }
}

/// The keys that `RedisServer::fill` writes for these storage namespaces.
fn filled(storage_namespaces: &[&str]) -> BTreeSet<String> {
    let keys = |name| ["KV", "JobCounter"].map(|table| format!("RAY{name}@{table}"));
    storage_namespaces.iter().flat_map(keys).collect()
}
