//! The checks that the API server makes against a CRD's schema. A JSON Schema crate would know neither
//! Kubernetes' extensions nor its defaults, and would quote values, which may be secrets.

use rayward_api::{Problem, Quantity};
use serde_json::{Map, Value};

/// The one validation rule of the CRDs that the operator's own rules do not repeat.
const MANAGERS: [&str; 2] = ["ray.io/kuberay-operator", "kueue.x-k8s.io/multikueue"];

pub(super) fn check(schema: &Value, object: &Value) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (key, value) in object.as_object().into_iter().flatten() {
        match key.as_str() {
            "apiVersion" | "kind" | "metadata" => {}
            _ => visit_field(schema, key, value, key, &mut problems),
        }
    }
    problems
}

fn visit(schema: &Value, value: &Value, path: &str, problems: &mut Vec<Problem>) {
    if let Some((cause, remedy)) =
        wrong_type(schema, value).or_else(|| wrong_value(schema, value, path))
    {
        return problems.push(Problem::new(path, cause, remedy));
    }
    match value {
        Value::Object(fields) => visit_object(schema, fields, path, problems),
        Value::Array(items) => visit_list(schema, items, path, problems),
        _ => {}
    }
}

fn visit_object(
    schema: &Value,
    fields: &Map<String, Value>,
    path: &str,
    problems: &mut Vec<Problem>,
) {
    for (key, value) in fields {
        visit_field(schema, key, value, &format!("{path}.{key}"), problems);
    }
    for key in texts(&schema["required"]) {
        if !fields.contains_key(key) && schema["properties"][key]["default"].is_null() {
            problems.push(Problem::new(format!("{path}.{key}"), "it is missing", "add it"));
        }
    }
}

fn visit_field(parent: &Value, key: &str, value: &Value, path: &str, problems: &mut Vec<Problem>) {
    let schema = parent["properties"].get(key).or(parent.get("additionalProperties"));
    match schema {
        Some(schema) => visit(schema, value, path, problems),
        None if parent["x-kubernetes-preserve-unknown-fields"] == true => {}
        None => {
            let known = parent["properties"].as_object().into_iter().flat_map(Map::keys);
            let nearest = known.map(|name| (strsim::osa_distance(name, key), name)).min();
            let remedy = match nearest {
                Some((..=2, name)) => format!("did you mean {name}?"),
                _ => "check its indentation, or remove it".to_owned(),
            };
            problems.push(Problem::new(path, "there is no such field", remedy));
        }
    }
}

fn visit_list(schema: &Value, items: &[Value], path: &str, problems: &mut Vec<Problem>) {
    let keys = texts(&schema["x-kubernetes-list-map-keys"]);
    let mut identities = std::collections::HashSet::new();
    for (index, item) in items.iter().enumerate() {
        let path = format!("{path}[{index}]");
        if let Some(schema) = schema.get("items") {
            visit(schema, item, &path, problems);
        }
        let part = |key: &&str| {
            item.get(key).unwrap_or(&schema["items"]["properties"][key]["default"]).to_string()
        };
        if !keys.is_empty() && !identities.insert(keys.iter().map(part).collect::<Vec<_>>()) {
            let cause = format!("it has the same {} as an earlier entry", keys.join(" and "));
            problems.push(Problem::new(path, cause, "remove one of them"));
        }
    }
}

fn wrong_type(schema: &Value, value: &Value) -> Option<(String, &'static str)> {
    let is_whole = value.as_f64().is_some_and(|number| number.fract() == 0.0);
    let (fits, wanted) = match schema["type"].as_str() {
        _ if schema["x-kubernetes-int-or-string"] == true => {
            (is_whole || value.is_string(), "text or a whole number")
        }
        Some("string") => (value.is_string(), "text"),
        Some("integer") => (is_whole, "a whole number"),
        Some("number") => (value.is_number(), "a number"),
        Some("boolean") => (value.is_boolean(), "true or false"),
        Some("array") => (value.is_array(), "a list"),
        Some("object") => (value.is_object(), "a mapping"),
        _ => return None,
    };
    let remedy = match value {
        Value::Number(_) | Value::Bool(_) if wanted.starts_with("text") => "put it in quotes",
        Value::String(_) if !wanted.starts_with("a list") && !wanted.starts_with("a mapping") => {
            "write it without quotes"
        }
        Value::Number(_) | Value::Bool(_) => "change it",
        _ => "check its indentation and dashes",
    };
    (!fits).then(|| (format!("it must be {wanted}"), remedy))
}

fn wrong_value(schema: &Value, value: &Value, path: &str) -> Option<(String, &'static str)> {
    let allowed =
        if path.ends_with(".managedBy") { MANAGERS.to_vec() } else { texts(&schema["enum"]) };
    let bound = |key: &str| schema[key].as_u64().and_then(|bound| usize::try_from(bound).ok());
    let refused = || ("this version of the kind does not take it".to_owned(), "use ray.io/v1");
    let (cause, remedy) = match value {
        Value::String(text) if !allowed.is_empty() && !allowed.contains(&text.as_str()) => {
            (format!("it is not one of {}", allowed.join(", ")), "use one of those")
        }
        Value::String(text) if is_quantity(schema) && text.parse::<Quantity>().is_err() => {
            ("it is not a quantity".to_owned(), "write one such as 500m, 2 or 4Gi")
        }
        Value::String(text)
            if bound("minLength").is_some_and(|least| text.chars().count() < least) =>
        {
            ("it is too short".to_owned(), "fill it in, or remove the field")
        }
        Value::String(text)
            if bound("maxLength").is_some_and(|most| text.chars().count() > most) =>
        {
            (format!("it is longer than {} characters", schema["maxLength"]), "shorten it")
        }
        Value::Array(items) if bound("minItems").is_some_and(|least| items.len() < least) => {
            ("it has too few entries".to_owned(), "add one, or remove the field")
        }
        Value::Number(number) if number.as_f64() < schema["minimum"].as_f64() => {
            (format!("it is below {}", schema["minimum"].as_f64()?), "raise it")
        }
        Value::Number(number)
            if schema["maximum"].as_f64().is_some_and(|most| number.as_f64() > Some(most)) =>
        {
            (format!("it is above {}", schema["maximum"].as_f64()?), "lower it")
        }
        Value::Array(items) if bound("maxItems").is_some_and(|most| items.len() > most) => {
            refused()
        }
        Value::Object(fields) if bound("maxProperties").is_some_and(|most| fields.len() > most) => {
            refused()
        }
        _ => return None,
    };
    Some((cause, remedy))
}

/// Whether a field is a quantity. Outside the status, only quantities have a pattern.
fn is_quantity(schema: &Value) -> bool {
    schema["x-kubernetes-int-or-string"] == true && schema["pattern"].is_string()
}

fn texts(list: &Value) -> Vec<&str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}
