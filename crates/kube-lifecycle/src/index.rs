//! Finds objects by their name, or by the value of a label.

use std::collections::HashMap;

use crate::{Kind, Object, Uid};

/// What objects are looked up by.
pub(crate) enum Grouping<K> {
    Name,
    Label(String, LabelReader<K>),
}

/// Gives the value of a label, for a type that keeps it outside its metadata.
pub(crate) type LabelReader<K> = for<'a> fn(&'a K, &str) -> Option<&'a str>;

impl<K> Clone for Grouping<K> {
    fn clone(&self) -> Self {
        match self {
            Self::Name => Self::Name,
            Self::Label(label, read) => Self::Label(label.clone(), *read),
        }
    }
}

impl<K: Kind> Grouping<K> {
    pub(crate) fn of(&self, object: &Object<K>) -> Option<GroupKey> {
        Some(GroupKey::new(object.namespace(), self.value(object)?))
    }

    pub(crate) fn label(&self) -> Option<&str> {
        match self {
            Self::Name => None,
            Self::Label(label, _) => Some(label),
        }
    }

    fn value<'a>(&self, object: &'a Object<K>) -> Option<&'a str> {
        let Self::Label(label, read) = self else { return Some(object.name()) };
        let in_body = object.body().ok().and_then(|body| read(body, label));
        in_body.or_else(|| Some(object.meta().labels.as_ref()?.get(label)?))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct GroupKey {
    pub(crate) namespace: Option<String>,
    pub(crate) value: String,
}

impl GroupKey {
    pub(crate) fn new(namespace: Option<&str>, value: &str) -> Self {
        Self { namespace: namespace.map(str::to_owned), value: value.to_owned() }
    }
}

pub(crate) struct Index<K> {
    grouping: Grouping<K>,
    /// Each group's UIDs, sorted. Most groups have one member or a few, for which a tree would be
    /// mostly empty.
    groups: HashMap<GroupKey, Vec<Uid>>,
}

impl<K: Kind> Index<K> {
    pub(crate) fn new(grouping: Grouping<K>) -> Self {
        Self { grouping, groups: HashMap::new() }
    }

    pub(crate) fn is_by(&self, grouping: &Grouping<K>) -> bool {
        self.grouping.label() == grouping.label()
    }

    pub(crate) fn members(&self, key: &GroupKey) -> &[Uid] {
        self.groups.get(key).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn separates(&self, before: &Object<K>, after: &Object<K>) -> bool {
        self.grouping.value(before) != self.grouping.value(after)
    }

    /// Indexes an object. `before` is the earlier copy of it that it replaces.
    pub(crate) fn insert(&mut self, object: &Object<K>, before: Option<&Object<K>>) {
        match before {
            Some(before) if !self.separates(before, object) => return,
            Some(before) => self.remove(before),
            None => {}
        }
        if let Some(group) = self.grouping.of(object) {
            let members = self.groups.entry(group).or_insert_with(|| Vec::with_capacity(1));
            members.insert(members.partition_point(|it| it < object.uid()), object.uid().clone());
        }
    }

    pub(crate) fn remove(&mut self, object: &Object<K>) {
        let Some(key) = self.grouping.of(object) else { return };
        let Some(members) = self.groups.get_mut(&key) else { return };
        if let Ok(place) = members.binary_search(object.uid()) {
            members.remove(place);
        }
        if members.is_empty() {
            self.groups.remove(&key);
        }
    }

    pub(crate) fn clear(&mut self) {
        self.groups = HashMap::new();
    }

    #[cfg(test)]
    pub(crate) fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }
}
