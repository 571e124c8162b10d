//! Who may update an object, by RBAC.

use std::collections::HashMap;

use serde_json::Value;

use super::json::{items, maybe, text, texts};
use super::{Object, Snapshot};

/// The rules of a role that allow an update or a patch.
pub(crate) struct Role(Vec<Rule>);

pub(crate) struct Binding {
    namespace: Option<String>,
    role: (Option<String>, String),
    /// Users and groups.
    subjects: Vec<String>,
}

/// The objects that a rule of a role or of a webhook is about.
pub(super) struct Rule {
    groups: Vec<String>,
    resources: Vec<String>,
    names: Vec<String>,
}

impl Rule {
    pub(super) fn read(rule: &Value) -> Self {
        Self {
            groups: texts(&rule["apiGroups"]),
            resources: texts(&rule["resources"]),
            names: texts(&rule["resourceNames"]),
        }
    }

    pub(super) fn covers(&self, object: &Object) -> bool {
        let has = |all: &[String], one: &str| {
            all.iter().any(|it| [one, "*", "*/*"].contains(&it.as_str()))
        };
        has(&self.groups, &object.resource.group)
            && has(&self.resources, &object.resource.plural)
            && (self.names.is_empty() || self.names.contains(&object.name))
    }
}

impl Role {
    pub(super) fn read(role: &Value) -> Self {
        let writes = |rule: &&Value| {
            items(&rule["verbs"]).any(|verb| verb == "update" || verb == "patch" || verb == "*")
        };
        Self(items(&role["rules"]).filter(writes).map(Rule::read).collect())
    }
}

impl Binding {
    pub(super) fn read(binding: &Value) -> Self {
        let namespace = maybe(&binding["metadata"]["namespace"]);
        let subject = |it: &Value| {
            let name = text(&it["name"]);
            if it["kind"] != "ServiceAccount" {
                return name;
            }
            let home = maybe(&it["namespace"]).or_else(|| namespace.clone()).unwrap_or_default();
            format!("system:serviceaccount:{home}:{name}")
        };
        let role = &binding["roleRef"];
        Self {
            role: (namespace.clone().filter(|_| role["kind"] == "Role"), text(&role["name"])),
            subjects: items(&binding["subjects"]).map(subject).collect(),
            namespace,
        }
    }
}

impl Snapshot {
    /// The users and groups that may update such an object in a namespace, each with whether it has
    /// a role written for the object's API group. `None` unless all of RBAC was read.
    pub(crate) fn updaters(
        &self,
        object: &Object,
        namespace: Option<&str>,
    ) -> Option<HashMap<&str, bool>> {
        if !self.has_all(&["Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"]) {
            return None;
        }
        let mut updaters = HashMap::new();
        let applies =
            |it: &&Binding| it.namespace.is_none() || it.namespace.as_deref() == namespace;
        for binding in self.bindings.iter().filter(applies) {
            // These two gather the rules of every operator's user-facing roles.
            let is_general = matches!(binding.role.1.as_str(), "admin" | "edit");
            let rules = self.roles.get(&binding.role).into_iter().flat_map(|role| &role.0);
            for rule in rules.filter(|rule| rule.covers(object)) {
                let is_particular = !is_general && rule.groups.contains(&object.resource.group);
                for subject in &binding.subjects {
                    *updaters.entry(subject.as_str()).or_default() |= is_particular;
                }
            }
        }
        Some(updaters)
    }
}
