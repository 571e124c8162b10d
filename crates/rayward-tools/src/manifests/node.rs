//! A YAML value that knows where its parts are.

use std::collections::HashMap;
use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_saphyr::Spanned;

/// A value, and the lines of its parts.
pub(super) struct Node {
    pub(super) value: Value,
    pub(super) parts: Parts,
}

/// The line of a value and of everything in it.
#[derive(Default)]
pub(super) struct Lines {
    pub(super) line: u64,
    pub(super) parts: Parts,
}

#[derive(Default)]
pub(super) enum Parts {
    #[default]
    None,
    List(Vec<Lines>),
    #[expect(clippy::box_collection, reason = "most values are scalars, and this keeps them small")]
    Map(Box<HashMap<String, Lines>>),
}

impl Lines {
    /// The line of a field such as `spec.groups[0].name`, or of the nearest thing around one that is
    /// missing. A key may hold dots, and may stand in brackets.
    pub(super) fn of(&self, path: &str) -> u64 {
        let path = path.trim_start_matches(['.', '[', ']']);
        let mut ends = path.rmatch_indices(['.', '[', ']']).map(|(at, _)| at);
        let part = |end: usize| {
            let part = match &self.parts {
                Parts::None => None,
                Parts::List(items) => items.get(path[..end].parse::<usize>().ok()?),
                Parts::Map(entries) => entries.get(&path[..end]),
            };
            Some(part?.of(&path[end..]))
        };
        part(path.len()).or_else(|| ends.find_map(part)).unwrap_or(self.line)
    }

    /// Takes the lines of the items of this list, or of the list under `items`.
    pub(super) fn into_items(self) -> Vec<Self> {
        match self.parts {
            Parts::None => Vec::new(),
            Parts::List(items) => items,
            Parts::Map(mut entries) => entries.remove("items").unwrap_or_default().into_items(),
        }
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyNode)
    }
}

struct AnyNode;

macro_rules! scalars {
    ($($visit:ident: $kind:ty),*) => {$(
        fn $visit<E: Error>(self, value: $kind) -> Result<Node, E> {
            Ok(Node { value: value.into(), parts: Parts::None })
        }
    )*};
}

impl<'de> Visitor<'de> for AnyNode {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value that JSON can hold")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E: Error>(self) -> Result<Node, E> {
        Ok(Node { value: Value::Null, parts: Parts::None })
    }

    fn visit_none<E: Error>(self) -> Result<Node, E> {
        self.visit_unit()
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Node, A::Error> {
        let (mut values, mut lines) = (Vec::new(), Vec::new());
        while let Some(Spanned { value: Node { value, parts }, referenced, .. }) =
            items.next_element()?
        {
            values.push(value);
            lines.push(Lines { line: referenced.line(), parts });
        }
        Ok(Node { value: values.into(), parts: Parts::List(lines) })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Node, A::Error> {
        let (mut values, mut lines) = (serde_json::Map::new(), HashMap::new());
        while let Some((key, Node { value, parts })) = entries.next_entry::<Spanned<String>, _>()? {
            values.insert(key.value.clone(), value);
            lines.insert(key.value, Lines { line: key.referenced.line(), parts });
        }
        Ok(Node { value: values.into(), parts: Parts::Map(Box::new(lines)) })
    }
}
