//! Ray's Jobs API. A job runs until a test ends it, and one with the entrypoint `refused` gets a 400.

use std::collections::HashMap;

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

#[derive(Default)]
pub(crate) struct Jobs {
    /// Each job's status, by its ID.
    pub(crate) states: HashMap<String, &'static str>,
    /// The request for every job that it has started, in any session.
    pub(crate) started: Vec<Value>,
    /// A job is started, but the answer is a timeout and so is every later one.
    pub(crate) loses_answers: bool,
    session: u32,
}

impl Jobs {
    pub(crate) fn set(&mut self, id: &str, state: &'static str) {
        self.states.insert(id.to_owned(), state);
    }

    /// The head starts afresh.
    pub(crate) fn forget(&mut self) {
        self.states.clear();
        self.session += 1;
    }

    pub(super) fn answer(&mut self, path: &str, body: &[u8]) -> Response {
        let answer = match path.split('/').collect::<Vec<_>>()[..] {
            ["api", "version"] => {
                Some(json!({"session_name": format!("session_{}", self.session)}))
            }
            ["api", "v0", "logs", "file"] => return "first words\nlast words\n".into_response(),
            ["api", "jobs", ""] => {
                let request: Value = serde_json::from_slice(body).unwrap();
                let id = request["submission_id"].as_str().unwrap();
                if request["entrypoint"] == "refused" {
                    return (StatusCode::BAD_REQUEST, "TypeError: no such field").into_response();
                } else if self.states.contains_key(id) {
                    return StatusCode::INTERNAL_SERVER_ERROR.into_response();
                }
                self.set(id, "RUNNING");
                self.started.push(request);
                Some(json!({}))
            }
            ["api", "jobs", id] => self.states.get(id).map(|state| {
                let request = self.started.iter().rfind(|it| it["submission_id"] == id);
                json!({"status": state, "driver_node_id": "0a", "entrypoint": request.map(|it| &it["entrypoint"])})
            }),
            ["api", "jobs", id, "stop"] => self.states.get_mut(id).map(|state| {
                *state = if *state == "RUNNING" { "STOPPED" } else { *state };
                json!({"stopped": true})
            }),
            _ => None,
        };
        match answer {
            _ if self.loses_answers && !self.started.is_empty() => {
                StatusCode::GATEWAY_TIMEOUT.into_response()
            }
            Some(answer) => answer.to_string().into_response(),
            None => StatusCode::NOT_FOUND.into_response(),
        }
    }
}
