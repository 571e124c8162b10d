//! `kubectl exec`, and so `kubectl cp`.

use std::{collections::HashMap, path::PathBuf, process::Stdio};

use anyhow::{Context, Result, anyhow};
use axum::{
    extract::{Path, Query, Request, State},
    response::Response,
};
use serde_json::{Value, json};
use tokio::{
    io::{self, AsyncRead, AsyncWrite, AsyncWriteExt, DuplexStream},
    process::Command,
};

use super::{
    Refusal, local_pod, process_file,
    spdy::{self, Streams},
};
use crate::{
    helper::{Role, enter::Place},
    namespaces,
    supervisor::Cluster,
};

pub(super) async fn serve(
    State(cluster): State<Cluster>,
    Path((namespace, pod, container)): Path<(String, String, String)>,
    Query(query): Query<Vec<(String, String)>>,
    request: Request,
) -> Result<Response, Refusal> {
    let values = |name| query.iter().filter(move |(key, _)| key == name).map(|(_, value)| value);
    let is_set = |name| values(name).any(|value| value == "1");
    if is_set("tty") {
        return Err(
            anyhow!("the node has no terminals: drop -t, or use `rayward sandbox exec`").into()
        );
    }
    let process = process_file(&cluster, &local_pod(&cluster, &namespace, &pod).await?, &container)
        .with_context(|| format!("container {container:?} in pod {pod:?} is not running"))?;
    let argv = values("command").cloned().collect();
    // One more stream carries the outcome.
    let count = 1 + ["input", "output", "error"].into_iter().filter(|name| is_set(name)).count();
    Ok(spdy::upgrade(request, "v4.channel.k8s.io", move |streams| {
        session(streams, count, process, argv)
    })?)
}

async fn session(
    mut streams: Streams,
    count: usize,
    process: PathBuf,
    argv: Vec<String>,
) -> Result<()> {
    let mut by_type = HashMap::new();
    for _ in 0..count {
        let stream = streams.recv().await.context("the client left")?;
        by_type.insert(stream.header("streamtype").to_owned(), stream.data);
    }
    let mut outcome = by_type.remove("error").context("the client opened no error stream")?;
    let status = status(run(process, &argv, by_type).await);
    Ok(outcome.write_all(status.to_string().as_bytes()).await?)
}

async fn run(
    process: PathBuf,
    argv: &[String],
    mut streams: HashMap<String, DuplexStream>,
) -> Result<i32> {
    let [stdin, stdout, stderr] = ["stdin", "stdout", "stderr"].map(|name| streams.remove(name));
    let pipe = |stream: &Option<_>| stream.as_ref().map_or_else(Stdio::null, |_| Stdio::piped());
    let mut child =
        Command::from(Role::Enter(None, Place::Container(process)).command_from_helper()?)
            .args(argv)
            .stdin(pipe(&stdin))
            .stdout(pipe(&stdout))
            .stderr(pipe(&stderr))
            .kill_on_drop(true)
            .spawn()?;
    // The command may end without reading all of its input.
    let input = tokio::spawn(carry(stdin, child.stdin.take()));
    let (output, errors) = (carry(child.stdout.take(), stdout), carry(child.stderr.take(), stderr));
    let (exit, (), ()) = tokio::join!(child.wait(), output, errors);
    input.abort();
    Ok(namespaces::exit_code(exit?))
}

async fn carry(from: Option<impl AsyncRead + Unpin>, to: Option<impl AsyncWrite + Unpin>) {
    if let (Some(mut from), Some(mut to)) = (from, to) {
        let _ = io::copy(&mut from, &mut to).await;
    }
}

fn status(exit: Result<i32>) -> Value {
    match exit {
        Ok(0) => json!({"status": "Success"}),
        Ok(code) => json!({
            "status": "Failure",
            "reason": "NonZeroExitCode",
            "details": {"causes": [{"reason": "ExitCode", "message": code.to_string()}]},
        }),
        Err(error) => json!({"status": "Failure", "message": format!("{error:#}")}),
    }
}
