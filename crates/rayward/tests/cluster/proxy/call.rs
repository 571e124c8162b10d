//! What a request means.

use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use serde_json::Value;

#[derive(Clone, Debug)]
pub(crate) struct Call {
    /// Which process sent it, counted from 1.
    pub(crate) process: u32,
    /// As RBAC has them, and `rehearse` for what stores nothing. To Ray: `ask` and `tell`.
    pub(crate) verb: &'static str,
    /// Such as `pods`, `rayjobs.status` or `ray`.
    pub(crate) resource: String,
    /// The object's name, or the start of it.
    pub(crate) name: String,
    /// The UID or the version that a write is bound to, or the version that a read would settle for.
    pub(crate) condition: Option<String>,
    pub(crate) fate: Fate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fate {
    Withheld,
    UnderWay,
    /// By the server, whatever the operator was told.
    Answered(StatusCode),
}

impl Call {
    pub(super) fn of(process: u32, head: &Parts, body: &Value) -> Self {
        let (path, query) = (head.uri.path(), head.uri.query().unwrap_or_default());
        let parameter =
            |name| query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
        let parts: Vec<_> =
            path.split('/').skip(if path.starts_with("/apis") { 4 } else { 3 }).collect();
        let (resource, name) = match parts[..] {
            ["namespaces", _, _, name, "proxy", ..] => ("ray".to_owned(), Some(name)),
            ["namespaces", _, resource, name, part] => (format!("{resource}.{part}"), Some(name)),
            ["namespaces", _, resource, name] | [resource, name] => {
                (resource.to_owned(), Some(name))
            }
            ["namespaces", _, resource] | [resource] => (resource.to_owned(), None),
            _ => ("discovery".to_owned(), Some("")),
        };
        let verb = match head.method {
            Method::GET if resource == "ray" => "ask",
            _ if resource == "ray" => "tell",
            Method::GET if parameter("watch").is_some() => "watch",
            Method::GET if name.is_none() => "list",
            Method::GET => "get",
            _ if parameter("dryRun").is_some() || resource.ends_with("reviews") => "rehearse",
            Method::POST => "create",
            Method::PUT => "update",
            Method::PATCH => "patch",
            _ => "delete",
        };
        let metadata = &body["metadata"];
        let tested_uid = (body[0]["path"] == "/metadata/uid").then(|| &body[0]["value"]);
        let bounds = [&body["preconditions"]["uid"], &metadata["resourceVersion"]];
        let condition = bounds.into_iter().chain(tested_uid).find_map(Value::as_str);
        let name = name.or(metadata["name"].as_str()).or(metadata["generateName"].as_str());
        Self {
            process,
            verb,
            resource,
            name: name.unwrap_or_default().to_owned(),
            condition: condition.or(parameter("resourceVersion")).map(str::to_owned),
            fate: Fate::Withheld,
        }
    }

    /// Such as `create-pods`.
    pub(crate) fn label(&self) -> String {
        format!("{}-{}", self.verb, self.resource)
    }

    pub(crate) fn is_write(&self) -> bool {
        ["create", "update", "patch", "delete", "tell"].contains(&self.verb)
    }

    pub(crate) fn is_under_way(&self) -> bool {
        self.fate == Fate::UnderWay
    }

    pub(crate) fn has_succeeded(&self) -> bool {
        matches!(self.fate, Fate::Answered(code) if code.is_success())
    }
}
