//! Ray Serve's API. An application runs at once, unless its import path is `broken:app`, and a
//! config with the path `refused:app` gets a 400.

use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

#[derive(Default)]
pub(crate) struct Serve {
    /// The last config that it took, or null.
    pub(crate) config: Value,
}

impl Serve {
    pub(super) fn health(&self) -> Response {
        if self.config.is_null() { StatusCode::SERVICE_UNAVAILABLE } else { StatusCode::OK }
            .into_response()
    }

    pub(super) fn answer(&mut self, method: &Method, body: &[u8]) -> Response {
        if method == Method::PUT {
            if String::from_utf8_lossy(body).contains("refused:app") {
                return (StatusCode::BAD_REQUEST, "1 validation error for ServeDeploySchema")
                    .into_response();
            }
            self.config = serde_json::from_slice(body).unwrap();
            return StatusCode::OK.into_response();
        }
        let describe = |config: &Value| {
            let status =
                if config["import_path"] == "broken:app" { "DEPLOY_FAILED" } else { "RUNNING" };
            let deployments = json!({"Model": {"status": "HEALTHY", "message": ""}});
            let message = (status != "RUNNING")
                .then_some("Traceback:\nModuleNotFoundError: No module named 'broken'\n");
            let state = json!({"status": status, "message": message, "deployed_app_config": config, "deployments": deployments});
            (config["name"].as_str().unwrap().to_owned(), state)
        };
        let applications: Value = self.config["applications"]
            .as_array()
            .into_iter()
            .flatten()
            .map(describe)
            .collect::<serde_json::Map<_, _>>()
            .into();
        json!({"applications": applications, "target_capacity": self.config["target_capacity"]})
            .to_string()
            .into_response()
    }
}
