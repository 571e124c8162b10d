//! An operator that keeps a file for each Note, and removes the file when the Note is deleted.
//!
//! ```sh
//! kubectl apply -f crd.yaml
//! cargo run --example notes -- --folder /tmp/notes --cleanup ledger &
//! kubectl apply -f note.yaml
//! ```
//!
//! `rbac.yaml` and `deployment.yaml` run it in the namespace that it serves.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::Duration;

use clap::Parser;
use kube_derive::CustomResource;
use kube_lifecycle::{Failure, Handler, Handlers, Operator, Owed, Schedule, StopReason};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::fs;

#[derive(Parser)]
struct Cli {
    #[command(flatten)]
    lifecycle: kube_lifecycle::Args,
    /// Where to keep the files
    #[arg(long, default_value = "notes")]
    folder: PathBuf,
    /// What removes a deleted Note's file
    #[arg(long, default_value = "ledger")]
    cleanup: Cleanup,
    /// Take this operator's finalizers off every Note, and exit
    #[arg(long)]
    release_finalizers: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Cleanup {
    /// Its daemon. A Note that is deleted while the operator is down leaves its file behind
    Daemon,
    /// A delete handler. A Note that is deleted while the operator is down waits for it
    Handler,
    /// A debt in the ledger. No Note waits, and its file goes once the operator runs
    Ledger,
}

#[derive(Clone, Debug, CustomResource, Serialize, Deserialize)]
#[kube(group = "example.com", version = "v1", kind = "Note", namespaced, schema = "disabled")]
struct NoteSpec {
    text: String,
}

/// A Note's file. The ledger stores this, since the Note will be gone.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct File {
    path: PathBuf,
}

impl Owed for File {
    const LEDGER: &str = "file";

    fn summary(&self) -> String {
        format!("the file {}", self.path.display())
    }
}

impl File {
    /// Named by UID, so that cleanup which comes late cannot hit a new Note with the same name.
    fn of(note: &Note, settings: &Settings) -> Self {
        Self { path: settings.folder.join(note.metadata.uid.as_deref().unwrap_or_default()) }
    }

    async fn remove(self) -> Result<(), Failure> {
        match fs::remove_file(&self.path).await {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
            _ => Ok(()),
        }
    }
}

/// What all handlers share.
struct Settings {
    folder: PathBuf,
    cleanup: Cleanup,
}

type Context = kube_lifecycle::Context<Note, Settings>;

fn file(context: &Context) -> File {
    File::of(&context.object(), context.state())
}

/// A change handler: writes the text.
async fn write(context: Context) -> Result<(), Failure> {
    Ok(fs::write(file(&context).path, &context.object().spec.text).await?)
}

/// A daemon: brings the file back if someone removes it.
async fn guard(context: Context) -> Result<(), Failure> {
    while context.sleep(Duration::from_secs(1)).await {
        if !fs::try_exists(file(&context).path).await? {
            write(context.clone()).await?;
        }
    }
    let is_deleted = context.stop_reason() == Some(StopReason::Deleted);
    if is_deleted && context.state().cleanup == Cleanup::Daemon {
        file(&context).remove().await?;
    }
    Ok(())
}

/// A timer: reports the file's size.
async fn measure(context: Context) -> Result<(), Failure> {
    let bytes = fs::metadata(file(&context).path).await?.len();
    Ok(context.patch_status(json!({"bytes": bytes})).await?)
}

async fn run(cli: Cli) -> Result<(), Box<dyn std::error::Error>> {
    let Cli { lifecycle, folder, cleanup, release_finalizers } = cli;
    let operator = Operator::connect("notes.example.com", lifecycle).await?;
    if release_finalizers {
        println!("Notes released: {}", operator.release_finalizers::<Note>().await?);
        return Ok(());
    }

    let prepare = async |_client| {
        fs::create_dir_all(&folder).await?;
        Ok(Settings { folder: fs::canonicalize(&folder).await?, cleanup })
    };
    let settings = operator.on_startup(prepare).await?;

    let (mut guard, mut measure) = (Handler::new("guard", guard), Handler::new("measure", measure));
    if cleanup == Cleanup::Ledger {
        // With no finalizer at all, not even SIGKILL can leave a Note stuck.
        (guard, measure) = (guard.optional(), measure.optional());
    }
    let second = Duration::from_secs(1);
    let handlers = Handlers::with_state(settings.clone())
        .on_create(Handler::new("write", write))
        .on_field("/spec/text", Handler::new("rewrite", write))
        .daemon(guard)
        .timer(Schedule::every(5 * second).idle(second), measure);
    let handlers = match cleanup {
        Cleanup::Daemon => handlers,
        Cleanup::Handler => {
            handlers.on_delete(Handler::new("remove", |context| file(&context).remove()))
        }
        Cleanup::Ledger => {
            handlers.on_gone(move |note| Some(File::of(note, &settings)), |file, _| file.remove())
        }
    };
    Ok(operator.handle(handlers).run().await?)
}

#[tokio::main]
async fn main() {
    tracing_subscriber::fmt().with_writer(std::io::stderr).init();
    let result = run(Cli::parse()).await.inspect_err(|error| eprintln!("error: {error}"));
    // To return would wait for any handler that still blocks its thread.
    std::process::exit(result.is_err().into());
}
