//! What the API server calls out to: webhooks, aggregated APIs, and the Services behind them.

use std::collections::BTreeMap;
use std::fmt;

use k8s_openapi::jiff::Timestamp;
use rayward_api::keys;
use serde_json::Value;

use super::Object;
use super::json::{condition, items, maybe, text, texts, time};
use super::rbac::Rule;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    pub(crate) namespace: String,
    pub(crate) name: String,
}

pub(crate) struct Service {
    /// Whether its type is ExternalName, which has no endpoints to judge by.
    pub(crate) is_external: bool,
    /// The RayCluster that it leads to, if it is a RayService's.
    pub(crate) serves: Option<String>,
}

/// An admission webhook that fails closed.
pub(crate) struct Webhook {
    pub(crate) name: String,
    /// Its webhook configuration, as `KIND/NAME`.
    pub(crate) configuration: String,
    pub(crate) service: Option<Place>,
    /// The names of its `matchConditions`.
    pub(crate) conditions: Vec<String>,
    rules: Vec<WebhookRule>,
    namespace_selector: Value,
    object_selector: Value,
}

struct WebhookRule {
    objects: Rule,
    operations: Vec<String>,
    scope: String,
}

/// An aggregated API that is not available.
pub(crate) struct ApiService {
    pub(crate) service: Option<Place>,
    pub(crate) complaint: String,
    pub(crate) since: Option<Timestamp>,
}

impl Place {
    /// Reads metadata, or a reference to a Service.
    pub(crate) fn read(at: &Value) -> Self {
        Self { namespace: text(&at["namespace"]), name: text(&at["name"]) }
    }

    pub(crate) fn of_service(client: &Value) -> Option<Self> {
        Some(&client["service"]).filter(|it| it.is_object()).map(Self::read)
    }

    pub(super) fn served_by(slice: &Value) -> Option<Self> {
        let metadata = &slice["metadata"];
        let name = maybe(&metadata["labels"]["kubernetes.io/service-name"])?;
        let is_ready = items(&slice["endpoints"]).any(|it| it["conditions"]["ready"] != false);
        is_ready.then(|| Self { name, ..Self::read(metadata) })
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.namespace, self.name)
    }
}

impl Service {
    pub(super) fn read(service: &Value) -> Self {
        let mut owners = items(&service["metadata"]["ownerReferences"]);
        let is_ray_services = owners.any(|owner| owner["kind"] == "RayService");
        Self {
            is_external: service["spec"]["type"] == "ExternalName",
            serves: maybe(&service["spec"]["selector"][keys::CLUSTER]).filter(|_| is_ray_services),
        }
    }
}

impl Webhook {
    pub(super) fn read_all(kind: &str, object: &Value) -> impl Iterator<Item = Self> {
        let configuration =
            format!("{}/{}", kind.to_lowercase(), text(&object["metadata"]["name"]));
        let rule = |rule: &Value| WebhookRule {
            objects: Rule::read(rule),
            operations: texts(&rule["operations"]),
            scope: text(&rule["scope"]),
        };
        items(&object["webhooks"]).filter(|it| it["failurePolicy"] != "Ignore").map(move |it| {
            Self {
                name: text(&it["name"]),
                configuration: configuration.clone(),
                service: Place::of_service(&it["clientConfig"]),
                conditions: items(&it["matchConditions"]).map(|it| text(&it["name"])).collect(),
                rules: items(&it["rules"]).map(rule).collect(),
                namespace_selector: it["namespaceSelector"].clone(),
                object_selector: it["objectSelector"].clone(),
            }
        })
    }

    /// Whether its rules and selectors take this request. A namespace that is unknown may match.
    pub(crate) fn takes(
        &self,
        operation: &str,
        object: &Object,
        namespace: Option<&Object>,
    ) -> bool {
        let other_scope = if object.namespace.is_some() { "Cluster" } else { "Namespaced" };
        let fits = |rule: &WebhookRule| {
            rule.objects.covers(object)
                && rule.scope != other_scope
                && rule.operations.iter().any(|it| it == operation || it == "*")
        };
        // The API server spares these, so that a webhook can always be removed.
        object.resource.group != "admissionregistration.k8s.io"
            && self.rules.iter().any(fits)
            && selects(&self.object_selector, &object.labels)
            && namespace.is_none_or(|it| selects(&self.namespace_selector, &it.labels))
    }
}

fn selects(selector: &Value, labels: &BTreeMap<String, String>) -> bool {
    let holds = |expression: &Value| {
        let label = labels.get(&text(&expression["key"]));
        let is_listed = label.is_some_and(|it| texts(&expression["values"]).contains(it));
        match expression["operator"].as_str() {
            Some("In") => is_listed,
            Some("NotIn") => !is_listed,
            Some("Exists") => label.is_some(),
            _ => label.is_none(),
        }
    };
    let mut wanted = selector["matchLabels"].as_object().into_iter().flatten();
    wanted.all(|(key, value)| labels.get(key) == Some(&text(value)))
        && items(&selector["matchExpressions"]).all(holds)
}

impl ApiService {
    pub(super) fn read_dead(object: &Value) -> Option<Self> {
        let available = condition(object, "Available");
        (available["status"] == "False").then(|| Self {
            service: Place::of_service(&object["spec"]),
            complaint: format!("{}: {}", text(&available["reason"]), text(&available["message"])),
            since: time(&available["lastTransitionTime"]),
        })
    }
}
