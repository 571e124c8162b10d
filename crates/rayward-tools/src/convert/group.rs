//! Turns a legacy pod type into the parts that the head and worker groups share.

use serde_json::{Map, Value, json};

use super::commands::Start;
use super::notes::Notes;

/// The resources that `ray start` takes as flags of their own.
const RESOURCE_FLAGS: [(&str, &str); 4] = [
    ("CPU", "num-cpus"),
    ("GPU", "num-gpus"),
    ("memory", "memory"),
    ("object_store_memory", "object-store-memory"),
];

/// Builds a group's `template` and `rayStartParams`.
pub(super) fn convert(path: &str, pod_type: &Value, mut start: Start, notes: &mut Notes) -> Value {
    add_resources(&format!("{path}.rayResources"), &pod_type["rayResources"], &mut start, notes);
    let template = template(&format!("{path}.podConfig"), &pod_type["podConfig"], &start, notes);
    let resources = &template["spec"]["containers"][0]["resources"];
    if resources["limits"]["cpu"].is_null()
        && resources["requests"]["cpu"].is_null()
        && !start.params.contains_key("num-cpus")
    {
        notes.warn(
            path,
            "it says nothing of its CPUs, which the autoscaler needs to know",
            "give its first container a CPU limit",
        );
    }
    json!({"rayStartParams": start.params, "template": template})
}

/// A lower-case DNS label: `rayWorkerType` becomes `ray-worker-type`.
pub(super) fn name(legacy: &str) -> String {
    let mut spaced = String::new();
    for character in legacy.chars() {
        if character.is_ascii_uppercase()
            && spaced.ends_with(|last: char| last.is_ascii_lowercase())
        {
            spaced.push(' ');
        }
        spaced.push(if character.is_ascii_alphanumeric() { character } else { ' ' });
    }
    spaced.split_whitespace().collect::<Vec<_>>().join("-").to_ascii_lowercase()
}

fn template(path: &str, pod: &Value, start: &Start, notes: &mut Notes) -> Value {
    let mut template = json!({"spec": pod["spec"]});
    for part in
        ["labels", "annotations"].into_iter().filter(|part| !pod["metadata"][part].is_null())
    {
        template["metadata"][part] = pod["metadata"][part].clone();
    }
    let Some(ray) = template.pointer_mut("/spec/containers/0").and_then(Value::as_object_mut)
    else {
        notes.fail(
            &format!("{path}.spec.containers"),
            "there is no container",
            "add the one that runs Ray",
        );
        return template;
    };
    // The legacy command only kept the pod alive, until the legacy operator ran `ray start` in it.
    let old = json!([ray.remove("command"), ray.remove("args")]);
    if old != json!([null, null]) && !only_sleeps(&old) {
        let field = format!("{path}.spec.containers[0].command");
        notes.warn(
            &field,
            "the container's own command is left out, since Ray now starts in its place",
            "put whatever it set up at the start of the new `args`",
        );
    }
    ray.extend(start.script().map(|script| ("args".to_owned(), json!([script]))));
    template
}

fn only_sleeps(command_and_args: &Value) -> bool {
    let words =
        command_and_args.as_array().into_iter().flatten().filter_map(Value::as_array).flatten();
    let script = words.filter_map(Value::as_str).collect::<Vec<_>>().join(" ");
    let is_idle = |word: &str| {
        word.starts_with('-')
            || word.parse::<u64>().is_ok()
            || ["bash", "sh", "trap", ":", "TERM", "INT", "sleep", "infinity", "wait", ""]
                .contains(&word.rsplit('/').next().unwrap_or(word))
    };
    script.split([' ', ';', '&', '\n']).all(is_idle)
}

/// Adds `rayResources` to the start parameters, which every release of Ray's autoscaler reads. They
/// override the start command's flags, as they did in the legacy operator.
fn add_resources(path: &str, resources: &Value, start: &mut Start, notes: &mut Notes) {
    if !resources.is_object() && !resources.is_null() {
        return notes.fail(path, "it must be a mapping", "write it as {name: amount}");
    }
    let mut custom = Map::new();
    for (name, amount) in resources.as_object().into_iter().flatten() {
        let field = format!("{path}.{name}");
        let Some(amount) = notes.number(&field, amount) else { continue };
        if let Some((_, flag)) = RESOURCE_FLAGS.iter().find(|(known, _)| known == name) {
            start.params.insert((*flag).to_owned(), amount.ceil().to_string());
        } else if name.contains(['\'', '"', '\\', '$']) || name.contains(char::is_control) {
            notes.fail(
                &field,
                "Ray's autoscaler cannot read a name with a quote, a backslash or a dollar sign",
                "rename it",
            );
        } else {
            custom.insert(name.clone(), amount.to_string().parse().unwrap_or_default());
        }
    }
    if custom.is_empty() {
        return;
    }
    if let Some(flag) = start.params.get("resources") {
        let plain = flag
            .strip_prefix('\'')
            .and_then(|it| it.strip_suffix('\''))
            .filter(|it| !it.contains('\''));
        let Some(earlier) = plain.and_then(|text| serde_json::from_str::<Map<_, _>>(text).ok())
        else {
            return notes.fail(
                path,
                "it cannot be merged with --resources in the start command",
                "give all resources here",
            );
        };
        custom = earlier.into_iter().chain(custom).collect();
    }
    start.params.insert("resources".to_owned(), format!("'{}'", Value::Object(custom)));
}
