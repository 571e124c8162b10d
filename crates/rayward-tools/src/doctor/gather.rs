//! Takes the snapshot: a list for each kind, however many namespaces there are.

mod listing;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use futures::{StreamExt, stream};
use k8s_openapi::jiff::Timestamp;
use kube::Client;
use kube::api::ListParams;
use serde_json::Value;

use self::listing::{Listing, facts, metadata};
use super::snapshot::{ApiService, Namespace, Snapshot};
use crate::health::Health;
use crate::leader::Leader;
use crate::ray_object::text;
use crate::rescue::kinds::{AT_ONCE, Kind, Kinds};
use crate::text::safe;

const RBAC: &str = "rbac.authorization.k8s.io";
const ADMISSION: &str = "admissionregistration.k8s.io";

/// A group and a kind that is read whole, and where.
type Source = (&'static str, &'static str, Reach);

const ALWAYS: [Source; 3] = [
    ("apiregistration.k8s.io", "APIService", Reach::Everywhere),
    ("ray.io", "RayService", Reach::Scope),
    ("", "Service", Reach::Everywhere),
];
const TO_EXPLAIN: [Source; 14] = [
    ("", "Pod", Reach::Scope),
    ("", "Event", Reach::Scope),
    ("", "Node", Reach::Everywhere),
    ("apps", "Deployment", Reach::Everywhere),
    ("apps", "StatefulSet", Reach::Everywhere),
    ("apps", "DaemonSet", Reach::Everywhere),
    ("coordination.k8s.io", "Lease", Reach::Everywhere),
    ("discovery.k8s.io", "EndpointSlice", Reach::Everywhere),
    (RBAC, "Role", Reach::Scope),
    (RBAC, "RoleBinding", Reach::Scope),
    (RBAC, "ClusterRole", Reach::Everywhere),
    (RBAC, "ClusterRoleBinding", Reach::Everywhere),
    (ADMISSION, "ValidatingWebhookConfiguration", Reach::Everywhere),
    (ADMISSION, "MutatingWebhookConfiguration", Reach::Everywhere),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    Scope,
    Everywhere,
}

pub(super) struct Scope {
    /// The namespace to diagnose, or `None` for the whole cluster.
    pub(super) namespace: Option<String>,
    /// Where to look when the whole cluster is forbidden.
    pub(super) home: String,
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(name) => write!(f, "namespace {}", safe(name)),
            None => f.write_str("the cluster"),
        }
    }
}

struct Reader<'a> {
    client: &'a Client,
    kinds: &'a Kinds,
    scope: &'a Scope,
    seen: Snapshot,
}

pub(super) async fn snapshot(
    client: &Client,
    kinds: &Kinds,
    scope: &Scope,
    has_target: bool,
    on_step: &dyn Fn(&str),
) -> Result<Snapshot> {
    let seen = Snapshot { now: Timestamp::now(), ..Snapshot::default() };
    let mut reader = Reader { client, kinds, scope, seen };
    for dead in &kinds.dead {
        let (group, version) = dead.api_version.split_once('/').unwrap_or_default();
        reader.seen.could_not(&dead.api_version, &dead.error);
        if !dead.error.is_denial() {
            let api = ApiService { service: None, complaint: dead.error.to_string(), since: None };
            reader.seen.dead_apis.insert(format!("{version}.{group}"), api);
        }
    }
    reader.namespaces().await?;
    reader.objects(on_step).await?;

    on_step("Gathering evidence");
    let seen = &reader.seen;
    let namespaces = seen.namespaces.iter().flatten().map(|(_, it)| &it.object);
    let is_deleting = seen.objects.iter().chain(namespaces).any(|it| it.deleted.is_some());
    let has_question = has_target || is_deleting || !seen.broken.is_empty();
    reader.evidence(&ALWAYS).await;
    if has_question {
        reader.evidence(&TO_EXPLAIN).await;
    }
    reader.health().await;
    reader.crds().await;
    match crate::budgets::Budget::abandoned(client, scope.namespace.as_deref()).await {
        Ok(budgets) => reader.seen.abandoned_budgets = budgets,
        Err(error) => reader.seen.could_not("poddisruptionbudgets.policy", &error),
    }
    reader.seen.unread.sort();
    reader.seen.unread.dedup();
    Ok(reader.seen)
}

impl Reader<'_> {
    async fn namespaces(&mut self) -> Result<()> {
        let kind = self.kinds.get("", "Namespace").context("the server has no namespaces")?;
        let read = match &self.scope.namespace {
            Some(name) => kind.objects(self.client, None).get(name).await.map(Vec::from_iter),
            None => kind.objects(self.client, None).list(&ListParams::default()).await,
        };
        let resource = Arc::new(kind.resource.clone());
        match read {
            Ok(all) => {
                let all = all.iter().map(|it| Namespace::read(&resource, it));
                self.seen.namespaces = Some(all.map(|it| (it.object.name.clone(), it)).collect());
            }
            Err(error) => self.seen.could_not("namespaces", &error),
        }
        Ok(())
    }

    async fn objects(&mut self, on_step: &dyn Fn(&str)) -> Result<()> {
        let (client, scope) = (self.client, self.scope);
        let namespace = scope.namespace.as_deref();
        let is_wanted = |kind: &&Kind| {
            kind.can_be_stuck()
                && (kind.is_namespaced || (namespace.is_none() && !kind.is("", "Namespace")))
        };
        let kinds: Vec<_> = self.kinds.all.iter().filter(is_wanted).collect();
        on_step(&format!("Listing {} kinds in {scope}", kinds.len()));
        let reads = kinds.into_iter().map(|kind| async move {
            let list = async |namespace: Option<&str>| metadata(client, kind, namespace).await;
            (kind, Listing::read(kind, namespace, &scope.home, list).await)
        });
        let mut answers = stream::iter(reads).buffered(AT_ONCE);
        let mut has_read_any = false;
        while let Some((kind, listing)) = answers.next().await {
            if let Listing::Failed(error) = &listing
                && !error.is_denial()
            {
                self.seen.broken.insert(kind.to_string(), error.to_string());
            }
            let objects = self.seen.take(kind, listing);
            has_read_any |= objects.is_some();
            self.seen.objects.extend(objects.into_iter().flatten());
        }
        ensure!(has_read_any, "cannot list anything in {scope}; name your namespace with -n");
        let is_absent = self.seen.namespaces.as_ref().is_some_and(BTreeMap::is_empty);
        ensure!(!is_absent || !self.seen.objects.is_empty(), "there is no {scope}; it may be gone");
        Ok(())
    }

    async fn evidence(&mut self, sources: &[Source]) {
        let (client, kinds, scope) = (self.client, self.kinds, self.scope);
        let known = sources
            .iter()
            .filter_map(|&(group, name, reach)| Some((kinds.get(group, name)?, name, reach)));
        let reads = known.map(|(kind, name, reach)| async move {
            let namespace = scope.namespace.as_deref().filter(|_| reach == Reach::Scope);
            let list = async |namespace: Option<&str>| facts(client, kind, namespace).await;
            (kind, name, Listing::read(kind, namespace, &scope.home, list).await)
        });
        let mut answers = stream::iter(reads).buffered(AT_ONCE);
        while let Some((kind, name, listing)) = answers.next().await {
            if matches!(listing, Listing::Whole(_)) {
                self.seen.complete.insert(name);
            }
            for fact in self.seen.take(kind, listing).into_iter().flatten().flatten() {
                self.seen.add(fact);
            }
        }
    }

    async fn health(&mut self) {
        let (client, scope) = (self.client, self.scope);
        for kind in self.kinds.all.iter().filter(|kind| kind.resource.group == "ray.io") {
            let keep = |it: Value| {
                let is_ours =
                    it["spec"]["managedBy"].as_str().is_none_or(|by| by.starts_with("ray.io/"));
                is_ours.then(|| (text(&it["metadata"]["uid"]).to_owned(), Health::of(&it)))
            };
            let list = async |namespace: Option<&str>| {
                kind.objects(client, namespace).list_with(&ListParams::default(), keep).await
            };
            let listing = Listing::read(kind, scope.namespace.as_deref(), &scope.home, list).await;
            let found = self.seen.take(kind, listing).into_iter().flatten().flatten();
            self.seen.health.extend(found);
        }
        match Leader::read(client).await {
            Ok(leader) => self.seen.leader = leader,
            Err(error) => self.seen.could_not("leases.coordination.k8s.io", &error),
        }
    }

    /// Reads the CRDs that matter. They are large, so each is read by name.
    async fn crds(&mut self) {
        let Some(crds) = self.kinds.get("apiextensions.k8s.io", "CustomResourceDefinition") else {
            return;
        };
        let rays = self.kinds.all.iter().filter(|kind| kind.resource.group == "ray.io");
        let names: Vec<_> =
            rays.map(ToString::to_string).chain(self.seen.broken.keys().cloned()).collect();
        for name in names {
            match crds.objects(self.client, None).get(&name).await {
                Ok(found) => self.seen.crds.extend(found.map(|crd| (name, crd))),
                Err(error) => return self.seen.could_not(&crds.to_string(), &error),
            }
        }
    }
}
