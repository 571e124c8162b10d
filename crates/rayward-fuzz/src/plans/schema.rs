//! Edits to the examples, at any place that a CRD has and with any value of that place's type.

use serde_json::{Map, Value, json};

use super::words;
use crate::Dice;

/// Stands in a path for any item of a list, or any entry of a map.
const ANY: &str = "*";

/// The schema and the examples of one kind.
pub(crate) struct Shape {
    schema: Value,
    examples: Vec<Value>,
    /// The field paths of the spec, of its pod templates, and of the status. The second would crowd
    /// out the others.
    places: [Vec<Vec<String>>; 3],
}

impl Shape {
    pub(super) fn new(kind: &str, files: &[&str]) -> Self {
        let crd = rayward_api::crds().into_iter().find(|crd| crd.spec.names.kind == kind).unwrap();
        let schema = json!(crd.spec.versions[0].schema)["openAPIV3Schema"].take();
        let documents = files.iter().flat_map(|file| file.split("\n---\n"));
        let objects = documents.map(|text| serde_saphyr::from_str::<Value>(text).unwrap());
        let (mut all, mut places) = (Vec::new(), <[Vec<_>; 3]>::default());
        list_places(&schema, &[], &mut all);
        for path in all.into_iter().filter(|path| path.len() > 1 && path[0] != "metadata") {
            let is_in_template =
                path.iter().any(|key| key == "template" || key == "submitterPodTemplate");
            places[if path[0] == "status" { 2 } else { usize::from(is_in_template) }].push(path);
        }
        Self { schema, examples: objects.filter(|object| object["kind"] == kind).collect(), places }
    }

    pub(super) fn example(&self, dice: &mut Dice) -> Value {
        let mut object = self.examples[dice.below(self.examples.len())].clone();
        object["metadata"] = json!({"name": "it", "namespace": "ml", "uid": "it", "creationTimestamp": words::TIMES[1]});
        fill_defaults(&self.schema, &mut object);
        object
    }

    pub(super) fn edit(&self, object: &mut Value, dice: &mut Dice) {
        let Some(places) = self.places.get(dice.pick(&[0, 0, 0, 1, 2, 2, 3, 3])) else {
            let key = dice.pick(words::KEYS);
            object["metadata"][dice.pick(&["annotations", "labels"])][key] =
                words::for_field(key, dice).into();
            return;
        };
        let path = &places[dice.below(places.len())];
        edit_at(&self.schema, object, "", path, dice);
        fill_defaults(&self.schema, object);
    }
}

fn list_places(schema: &Value, path: &[String], all: &mut Vec<Vec<String>>) {
    all.push(path.to_vec());
    let elements =
        [&schema["items"], &schema["additionalProperties"]].into_iter().filter(|it| it.is_object());
    for (key, inner) in properties(schema).chain(elements.map(|inner| (ANY, inner))) {
        list_places(inner, &[path, &[key.to_owned()]].concat(), all);
    }
}

fn edit_at(schema: &Value, value: &mut Value, name: &str, path: &[String], dice: &mut Dice) {
    if value.is_null() || path.is_empty() {
        *value = generate(schema, name, 0, dice);
    }
    let Some((key, rest)) = path.split_first() else { return };
    match value {
        Value::Array(items) => {
            let place = if dice.one_in(4) { items.len() } else { dice.below(items.len()) };
            items.resize(items.len().max(place + 1), Value::Null);
            edit_at(&schema["items"], &mut items[place], name, rest, dice);
        }
        _ if key == ANY => {
            let key = dice.pick(words::ENTRIES);
            edit_at(&schema["additionalProperties"], &mut value[key], key, rest, dice);
        }
        Value::Object(fields) if rest.is_empty() && !is_required(schema, key) && dice.one_in(6) => {
            fields.remove(key);
        }
        _ => edit_at(&schema["properties"][key], &mut value[key], key, rest, dice),
    }
}

/// Generates a value of the schema's type. Patterns, lengths and CEL rules are ignored, since a CRD
/// that lacks them may be installed.
fn generate(schema: &Value, name: &str, depth: usize, dice: &mut Dice) -> Value {
    if let Some(choices) = schema["enum"].as_array() {
        return choices[dice.below(choices.len())].clone();
    }
    match schema["type"].as_str() {
        Some("boolean") => (!dice.one_in(3)).into(),
        Some("integer") => dice.pick(words::NUMBERS).into(),
        Some("number") => dice.pick(&[0.5, 0.0, -1.0, 1e300]).into(),
        Some("string") if schema["format"] == "date-time" => dice.pick(words::TIMES).into(),
        Some("string") => words::for_field(name, dice).into(),
        Some("array") => {
            let length = dice.pick(&[1, 1, 2, 0]);
            (0..length).map(|_| generate(&schema["items"], name, depth + 1, dice)).collect()
        }
        Some(_) => {
            let mut fields = Map::new();
            for (key, inner) in properties(schema) {
                if is_required(schema, key) || (depth < 2 && dice.one_in(4)) {
                    fields.insert(key.to_owned(), generate(inner, key, depth + 1, dice));
                }
            }
            if let Some(inner) = schema.get("additionalProperties") {
                let key = dice.pick(words::ENTRIES);
                fields.insert(key.to_owned(), generate(inner, key, depth + 1, dice));
            }
            fields.into()
        }
        None if dice.one_in(3) => dice.pick(words::NUMBERS).into(),
        None if schema["pattern"].is_string() => dice.pick(words::QUANTITIES).into(),
        None => words::for_field(name, dice).into(),
    }
}

fn fill_defaults(schema: &Value, value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|it| fill_defaults(&schema["items"], it)),
        Value::Object(fields) => {
            for (key, inner) in properties(schema) {
                match (fields.get_mut(key), inner.get("default")) {
                    (Some(field), _) => fill_defaults(inner, field),
                    (None, default) => {
                        fields.extend(default.map(|it| (key.to_owned(), it.clone())))
                    }
                }
            }
        }
        _ => {}
    }
}

fn properties(schema: &Value) -> impl Iterator<Item = (&str, &Value)> {
    schema["properties"].as_object().into_iter().flatten().map(|(key, inner)| (key.as_str(), inner))
}

fn is_required(schema: &Value, key: &str) -> bool {
    schema["required"].as_array().is_some_and(|keys| keys.iter().any(|it| it == key))
}
