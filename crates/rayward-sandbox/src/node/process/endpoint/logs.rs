//! `kubectl logs`.

use std::{io, time::Duration};

use anyhow::{Context, Result};
use axum::{
    body::Body,
    extract::{Path, Query, State},
};
use futures::{StreamExt, stream};
use serde::Deserialize;
use tokio::{fs::File, io::AsyncReadExt, time::sleep};

use super::{Refusal, local_pod};
use crate::{
    node::status::{self, Run},
    state::RunDir,
    supervisor::{Cluster, daemons::last_lines},
};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Options {
    follow: bool,
    previous: bool,
    tail_lines: Option<usize>,
}

pub(super) async fn serve(
    State(cluster): State<Cluster>,
    Path((namespace, pod, container)): Path<(String, String, String)>,
    Query(options): Query<Options>,
) -> Result<Body, Refusal> {
    let object = local_pod(&cluster, &namespace, &pod).await?;
    let (run, absence) = if options.previous {
        (Run::Previous, "has no previous run")
    } else {
        (Run::Latest, "is waiting to start")
    };
    let run = status::run_dir(&cluster.state, &object, &container, run)
        .with_context(|| format!("container {container:?} in pod {pod:?} {absence}"))?;
    Ok(read(run, &options).await?)
}

async fn read(run: RunDir, options: &Options) -> Result<Body> {
    let mut file = File::open(run.log()).await.context("the container left no log")?;
    let mut past = Vec::new();
    file.read_to_end(&mut past).await?;
    let past = last_lines(&past, options.tail_lines.unwrap_or(usize::MAX)).to_vec();
    if !options.follow {
        return Ok(past.into());
    }
    let future = stream::try_unfold((file, run), async |(mut file, run)| -> io::Result<_> {
        loop {
            // Asked before reading, so that a container's last words are not missed.
            let is_running = run.process().exists();
            let mut chunk = Vec::new();
            match file.read_to_end(&mut chunk).await? {
                0 if is_running => sleep(Duration::from_millis(100)).await,
                0 => return Ok(None),
                _ => return Ok(Some((chunk, (file, run)))),
            }
        }
    });
    Ok(Body::from_stream(stream::iter([Ok(past)]).chain(future)))
}
