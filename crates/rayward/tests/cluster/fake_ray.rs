//! Answers for Ray on the simulated node, where nothing runs, and misbehaves on request. An operator
//! reaches it with `--use-kubernetes-proxy`, through a [`Proxy`](crate::proxy::Proxy).

mod jobs;
mod serve;

use std::collections::HashMap;
use std::sync::Mutex;

use axum::http::request::Parts;
use axum::response::Response;

use self::jobs::Jobs;
use self::serve::Serve;

#[derive(Default)]
pub(crate) struct FakeRay {
    clusters: Mutex<HashMap<String, Cluster>>,
}

/// What one cluster's head holds.
#[derive(Default)]
pub(crate) struct Cluster {
    /// Its dashboard takes requests, and never answers.
    pub(crate) hangs: bool,
    /// The token in the last request to its dashboard.
    pub(crate) token: Option<String>,
    pub(crate) serve: Serve,
    pub(crate) jobs: Jobs,
}

impl FakeRay {
    /// Reads or changes a cluster, whether or not the operator has called it yet.
    pub(crate) fn cluster<T>(&self, name: &str, visit: impl FnOnce(&mut Cluster) -> T) -> T {
        visit(self.clusters.lock().unwrap().entry(name.to_owned()).or_default())
    }

    pub(crate) fn jobs_started(&self) -> usize {
        self.clusters.lock().unwrap().values().map(|it| it.jobs.started.len()).sum()
    }

    /// Nothing for a request that is the API server's own.
    pub(crate) async fn answer(&self, request: &Parts, body: &[u8]) -> Option<Response> {
        let (target, path) = request.uri.path().split_once("/proxy/")?;
        let (name, _) = target.rsplit('/').next()?.rsplit_once("-head")?;
        if path == "-/healthz" {
            return Some(self.cluster(name, |cluster| cluster.serve.health()));
        }
        if self.cluster(name, |cluster| cluster.hangs) {
            std::future::pending::<()>().await;
        }
        Some(self.cluster(name, |cluster| {
            let header = request.headers.get("x-ray-authorization");
            cluster.token = header.map(|it| it.to_str().unwrap().replace("Bearer ", ""));
            match path {
                "api/serve/applications/" => cluster.serve.answer(&request.method, body),
                path => cluster.jobs.answer(path, body),
            }
        }))
    }
}
