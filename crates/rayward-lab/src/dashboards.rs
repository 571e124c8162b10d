//! Answers for every Ray dashboard and Serve proxy on the simulated node.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use axum::body::Bytes;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use http::{HeaderMap, Method, StatusCode, Uri, header};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::site::text;

const PORTS: [u16; 2] = [8265, 8000];

#[derive(Clone, Default)]
pub(crate) struct Dashboards(Arc<Mutex<Ray>>);

#[derive(Default)]
struct Ray {
    /// By ID, whatever their cluster.
    jobs: HashMap<String, Job>,
    /// The Serve config of each head Service.
    configs: HashMap<String, Value>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Job {
    Running,
    Succeeded,
    /// A request about it is never answered.
    Hung,
}

impl Dashboards {
    /// The sandbox's network has no other users, so these listen on all of its addresses.
    pub(crate) async fn start() -> Result<Self> {
        let dashboards = Self::default();
        for port in PORTS {
            let router = axum::Router::new().fallback(answer).with_state(dashboards.clone());
            tokio::spawn(
                axum::serve(TcpListener::bind(("0.0.0.0", port)).await?, router).into_future(),
            );
        }
        Ok(dashboards)
    }

    pub(crate) fn set(&self, id: &str, job: Job) {
        self.0.lock().jobs.insert(id.to_owned(), job);
    }

    pub(crate) fn has(&self, id: &str) -> bool {
        self.0.lock().jobs.contains_key(id)
    }
}

async fn answer(
    State(dashboards): State<Dashboards>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let host = headers.get(header::HOST).and_then(|it| it.to_str().ok()).unwrap_or_default();
    let body = serde_json::from_slice(&body).unwrap_or_default();
    let reply = dashboards.0.lock().reply(&method, host, uri.path(), body);
    match reply {
        Reply::Json(value) => value.to_string().into_response(),
        Reply::NotFound => StatusCode::NOT_FOUND.into_response(),
        Reply::Never => std::future::pending().await,
    }
}

enum Reply {
    Json(Value),
    NotFound,
    Never,
}

impl Ray {
    fn reply(&mut self, method: &Method, host: &str, path: &str, body: Value) -> Reply {
        let now = jiff::Timestamp::now().as_millisecond();
        Reply::Json(match path.trim_matches('/').split('/').collect::<Vec<_>>()[..] {
            ["-", "healthz"] => json!("success"),
            ["api", "version"] => json!({"session_name": "session"}),
            ["api", "jobs"] => {
                let id = text(&body["submission_id"]);
                self.jobs.insert(id.to_owned(), Job::Running);
                json!({"job_id": id, "submission_id": id})
            }
            ["api", "jobs", _, "stop"] => json!({"stopped": true}),
            ["api", "jobs", id] => match self.jobs.get(id) {
                None => return Reply::NotFound,
                Some(Job::Hung) => return Reply::Never,
                Some(Job::Running) => {
                    json!({"status": "RUNNING", "message": "It runs.", "start_time": 1_000})
                }
                Some(Job::Succeeded) => {
                    json!({"status": "SUCCEEDED", "message": "It is done.", "start_time": 1_000, "end_time": now})
                }
            },
            ["api", "serve", "applications"] if method == Method::PUT => {
                self.configs.insert(host.to_owned(), body);
                json!({})
            }
            ["api", "serve", "applications"] => {
                serving(self.configs.get(host).unwrap_or(&Value::Null))
            }
            _ => return Reply::NotFound,
        })
    }
}

/// Ray Serve's state once all of a config runs.
fn serving(config: &Value) -> Value {
    let running = |application: &Value| {
        let deployments = json!({"Model": {"status": "HEALTHY", "message": ""}});
        let state = json!({"status": "RUNNING", "deployed_app_config": application, "deployments": deployments});
        (application["name"].as_str().unwrap_or("default").to_owned(), state)
    };
    let applications: serde_json::Map<_, _> =
        config["applications"].as_array().into_iter().flatten().map(running).collect();
    json!({"applications": applications, "target_capacity": config["target_capacity"]})
}
