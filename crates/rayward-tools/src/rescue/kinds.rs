//! The kinds that a server has, and their objects.
//!
//! kube's own discovery fails whole over one dead aggregated API, which is often the very reason
//! that something is stuck, and it drops the short names that kubectl accepts.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Result, bail};
use futures::{StreamExt, stream};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIGroupList, APIResource, APIResourceList};
use kube::Client;
use kube::api::ApiResource;
use kube_lifecycle::{ApiError, Objects};

use crate::text::safe;

/// How many requests a tool has under way.
pub(crate) const AT_ONCE: usize = 8;

/// Every kind that can be listed, in the server's order of preference.
pub(crate) struct Kinds {
    pub(crate) all: Vec<Kind>,
    pub(crate) dead: Vec<DeadGroup>,
}

/// An API that the server names, but cannot describe.
pub(crate) struct DeadGroup {
    /// Its group and version, such as `metrics.k8s.io/v1beta1`.
    pub(crate) api_version: String,
    pub(crate) error: ApiError,
}

/// A kind is one type of object, at its preferred version. It is shown as kubectl's `plural.group`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kind {
    pub(crate) resource: ApiResource,
    pub(crate) is_namespaced: bool,
    pub(crate) is_deletable: bool,
    short_names: Vec<String>,
}

/// A reference is an object's `KIND/NAME`, as it was typed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    pub(crate) kind: String,
    pub(crate) name: String,
}

impl Kinds {
    pub(crate) async fn discover(client: &Client) -> Result<Self> {
        let groups: APIGroupList =
            Objects::read_path(client, "/apis").await.context("cannot list the server's APIs")?;
        let mut versions = vec!["v1".to_owned()];
        for mut group in groups.groups {
            group.versions.sort_by_key(|version| Some(version) != group.preferred_version.as_ref());
            versions.extend(group.versions.into_iter().map(|version| version.group_version));
        }
        let describe = |api_version: String| async move {
            let root = if api_version == "v1" { "api" } else { "apis" };
            let list =
                Objects::read_path::<APIResourceList>(client, &format!("/{root}/{api_version}"))
                    .await;
            (api_version, list)
        };
        let answers: Vec<_> =
            stream::iter(versions).map(describe).buffered(AT_ONCE).collect().await;
        let mut kinds = Self { all: Vec::new(), dead: Vec::new() };
        for (api_version, list) in answers {
            match list {
                Ok(list) => list.resources.into_iter().for_each(|it| kinds.add(&api_version, it)),
                Err(error) => kinds.dead.push(DeadGroup { api_version, error }),
            }
        }
        Ok(kinds)
    }

    /// The kind of this group, which is empty for the core, and this name, such as `RayCluster`.
    pub(crate) fn get(&self, group: &str, kind: &str) -> Option<&Kind> {
        self.all.iter().find(|it| it.is(group, kind))
    }

    /// Every kind that kubectl could mean by `text`, starting with the one that it would choose.
    /// There is at least one. Two groups have a `RayCluster`, so try each for an object's name.
    pub(crate) fn resolve(&self, text: &str) -> Result<Vec<&Kind>> {
        let lower = text.to_lowercase();
        let (name, qualifier) = lower.split_once('.').unwrap_or((&lower, ""));
        let named = || self.all.iter().filter(|kind| kind.answers_to(name));
        let unversioned = qualifier.split_once('.').filter(|(version, _)| is_version(version));
        let group = unversioned.map_or(qualifier, |(_, group)| group);
        let mut found: Vec<_> =
            named().filter(|it| !qualifier.is_empty() && it.resource.group == group).collect();
        if found.is_empty() {
            found = named().filter(|kind| kind.resource.group.starts_with(group)).collect();
        }
        if found.is_empty() {
            bail!("the server has no kind {}; `kubectl api-resources` lists them", safe(text));
        }
        Ok(found)
    }

    fn add(&mut self, api_version: &str, found: APIResource) {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        let can = |verb: &str| found.verbs.iter().any(|it| it == verb);
        if found.name.contains('/') || !can("list") || self.get(group, &found.kind).is_some() {
            return;
        }
        self.all.push(Kind {
            is_deletable: can("delete"),
            is_namespaced: found.namespaced,
            short_names: found.short_names.unwrap_or_default(),
            resource: ApiResource {
                group: group.to_owned(),
                version: version.to_owned(),
                api_version: api_version.to_owned(),
                kind: found.kind,
                plural: found.name,
            },
        });
    }
}

impl Kind {
    /// Makes a namespaced kind without discovery.
    #[cfg(any(test, feature = "fixtures"))]
    pub fn of<K: kube::Resource<DynamicType = ()>>() -> Self {
        let resource = ApiResource::erase::<K>(&());
        Self { resource, is_namespaced: true, is_deletable: true, short_names: Vec::new() }
    }

    pub(crate) fn is(&self, group: &str, kind: &str) -> bool {
        self.resource.group == group && self.resource.kind == kind
    }

    /// Whether objects of this kind can hold up a deletion. Events cannot, and they are many and
    /// served twice.
    pub(crate) fn can_be_stuck(&self) -> bool {
        self.is_deletable && !self.is("", "Event") && !self.is("events.k8s.io", "Event")
    }

    /// Its objects in a namespace, or in all of them for `None`.
    pub(crate) fn objects(&self, client: &Client, namespace: Option<&str>) -> Objects {
        Objects::new(client, self.resource.clone(), namespace.filter(|_| self.is_namespaced))
    }

    fn answers_to(&self, name: &str) -> bool {
        self.resource.plural == name
            || self.resource.kind.eq_ignore_ascii_case(name)
            || self.short_names.iter().any(|short| short == name)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.resource.group.as_str() {
            "" => f.write_str(&self.resource.plural),
            group => write!(f, "{}.{group}", self.resource.plural),
        }
    }
}

impl FromStr for Reference {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // The name goes into a URL as it is.
        let is_name = |name: &str| {
            !["", ".", ".."].contains(&name)
                && name.chars().all(|it| it.is_ascii_graphic() && !"/%?#".contains(it))
        };
        match text.split_once('/') {
            Some((kind, name)) if !kind.is_empty() && is_name(name) => {
                Ok(Self { kind: kind.to_owned(), name: name.to_owned() })
            }
            _ => Err("give KIND/NAME, such as raycluster/demo"),
        }
    }
}

fn is_version(text: &str) -> bool {
    text.strip_prefix('v').is_some_and(|rest| rest.starts_with(|it: char| it.is_ascii_digit()))
}

#[cfg(test)]
mod tests;
