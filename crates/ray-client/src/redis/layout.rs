//! Which keys are Ray's.
//!
//! Newer Rays keep a key `RAY<namespace>@<table>` for each table. Older ones keep one hash,
//! `<namespace>`, with fields `<namespace>@<table>:<key>`, where the job counter has an empty table.

use super::Error;

const LONGEST_NAMESPACE: usize = 4 << 10;

/// A storage namespace that is safe to build patterns from.
#[derive(Clone, Copy)]
pub(super) struct Namespace<'a>(&'a str);

impl<'a> Namespace<'a> {
    pub(super) fn new(name: &'a str) -> Result<Self, Error> {
        if name.is_empty() || name.len() > LONGEST_NAMESPACE {
            return Err(Error::UnusableStorageNamespace);
        }
        Ok(Self(name))
    }

    /// The storage namespace that a table's key belongs to. A table's name has no `@`, so
    /// `RAYprod@eu@KV` is of `prod@eu` and not of `prod`.
    pub(super) fn of_table(key: &'a [u8]) -> Option<Self> {
        let (name, table) = str::from_utf8(key).ok()?.strip_prefix("RAY")?.rsplit_once('@')?;
        Self::new(name).ok().filter(|_| !table.is_empty())
    }

    pub(super) fn name(self) -> &'a str {
        self.0
    }

    pub(super) fn owns_table(self, key: &[u8]) -> bool {
        Namespace::of_table(key).is_some_and(|owner| owner.0 == self.0)
    }

    pub(super) fn owns_field(self, field: &[u8]) -> bool {
        let rest = field.strip_prefix(self.0.as_bytes()).and_then(|rest| rest.strip_prefix(b"@"));
        rest.is_some_and(|rest| {
            let table = rest.iter().take_while(|it| it.is_ascii_alphanumeric() || **it == b'_');
            rest.get(table.count()) == Some(&b':')
        })
    }

    /// Matches the namespace's keys in both layouts, and more: see [`Self::owns_table`].
    pub(super) fn key_pattern(self) -> String {
        format!("*{}*", literal_pattern(self.0))
    }

    pub(super) fn field_pattern(self) -> String {
        format!("{}@*", literal_pattern(self.0))
    }

    /// Matches the fields of its markers, in which it is a JSON string, and few others.
    pub(super) fn marker_pattern(self) -> String {
        format!("*{}*", literal_pattern(&serde_json::Value::from(self.0).to_string()))
    }
}

fn literal_pattern(text: &str) -> String {
    let escape = |character| r"\*?[]".contains(character).then_some('\\');
    text.chars().flat_map(|it| escape(it).into_iter().chain([it])).collect()
}
