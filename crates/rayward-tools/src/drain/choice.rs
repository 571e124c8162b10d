//! Decides what a drain deletes, and what it must leave.

use std::collections::HashSet;
use std::fmt;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, OwnerReference};

/// These are the kinds that a drain handles.
/// Parents come before their children, and jobs before a cluster that they may share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    RayCronJob,
    RayService,
    RayJob,
    RayCluster,
    /// Pods are waited for, but left to the garbage collector to delete.
    Pod,
}

impl Kind {
    pub(super) const RAY: [Self; 4] =
        [Self::RayCronJob, Self::RayService, Self::RayJob, Self::RayCluster];

    /// Gives the kind's name in Kubernetes.
    pub fn name(self) -> &'static str {
        match self {
            Self::RayCronJob => "RayCronJob",
            Self::RayService => "RayService",
            Self::RayJob => "RayJob",
            Self::RayCluster => "RayCluster",
            Self::Pod => "Pod",
        }
    }
}

/// An item is an object known by its metadata alone, so that no spec can keep it from going.
#[derive(Clone, Debug)]
pub struct Item {
    /// This is the object's kind.
    pub kind: Kind,
    pub(super) meta: ObjectMeta,
}

impl Item {
    /// Gives the object's UID.
    pub fn uid(&self) -> &str {
        self.meta.uid.as_deref().unwrap_or_default()
    }

    /// Gives the object's namespace.
    pub fn namespace(&self) -> &str {
        self.meta.namespace.as_deref().unwrap_or_default()
    }

    /// Gives the object's name.
    pub fn name(&self) -> &str {
        self.meta.name.as_deref().unwrap_or_default()
    }

    /// Gives the object's owner references.
    pub fn owners(&self) -> &[OwnerReference] {
        self.meta.owner_references.as_deref().unwrap_or_default()
    }

    pub(super) fn finalizers(&self) -> &[String] {
        self.meta.finalizers.as_deref().unwrap_or_default()
    }

    /// Says whether the object's deletion has begun.
    pub fn is_deleting(&self) -> bool {
        self.meta.deletion_timestamp.is_some()
    }

    /// Whether all its owners are among these UIDs, so that the garbage collector will delete it.
    pub(super) fn goes_with(&self, terminating: &HashSet<String>) -> bool {
        !self.owners().is_empty() && self.owners().iter().all(|it| terminating.contains(&it.uid))
    }
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}/{}", self.kind.name(), self.namespace(), self.name())
    }
}

/// A choice says which objects a drain deletes, and which it spares.
#[derive(Default)]
pub struct Choice {
    /// Whether the drain has no selector.
    pub(super) is_whole: bool,
    /// These objects are to be deleted, parents first.
    pub terminating: Vec<Item>,
    /// These objects have the labels but stay, each with the reason.
    pub spared: Vec<(Item, String)>,
}

impl Choice {
    /// Takes every Ray object, parents first, and the UIDs of those that a selector matches.
    pub(super) fn of(all: Vec<Item>, selected: Option<&HashSet<String>>) -> Self {
        let Some(selected) = selected else {
            return Self { is_whole: true, terminating: all, spared: Vec::new() };
        };
        let living: HashSet<_> = all.iter().map(|item| item.uid().to_owned()).collect();
        let (mut choice, mut terminating) = (Self::default(), HashSet::new());
        for item in all {
            // Of another controller's objects we know nothing, so they count as staying.
            let stays = |owner: &&OwnerReference| {
                !terminating.contains(&owner.uid) && (living.contains(&owner.uid) || !is_ray(owner))
            };
            let parent = item.owners().iter().find(stays);
            let reason = parent.map(|it| format!("its parent, {} {}, stays", it.kind, it.name));
            match (selected.contains(item.uid()), reason) {
                (true, Some(reason)) => choice.spared.push((item, reason)),
                (is_selected, None) if is_selected || item.goes_with(&terminating) => {
                    terminating.insert(item.uid().to_owned());
                    choice.terminating.push(item);
                }
                _ => {}
            }
        }
        choice
    }
}

fn is_ray(owner: &OwnerReference) -> bool {
    owner.api_version.starts_with("ray.io/") && Kind::RAY.iter().any(|it| it.name() == owner.kind)
}

#[cfg(test)]
pub(super) mod tests;
