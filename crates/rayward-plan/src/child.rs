//! The objects other than pods that the operator makes.

use std::borrow::Cow;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kube_core::{ApiResource, DynamicResourceScope, GroupVersionKind, Resource};
use rayward_api::{Gate, keys};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::{DashboardExposure, GangKind, Settings};

/// A child as it is stored. Only its metadata is sure to be there, unless [`ChildKind::needs_body`].
///
/// The rest stays text until it is read: as a tree, a Service takes ten times the memory.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Child {
    pub(crate) metadata: ObjectMeta,
    spec: Option<Box<RawValue>>,
    status: Option<Box<RawValue>>,
    /// A RoleBinding has this in place of a spec.
    subjects: Option<Box<RawValue>>,
}

impl Child {
    pub(crate) fn spec(&self) -> Value {
        parse(self.spec.as_deref())
    }

    pub(crate) fn subjects(&self) -> Value {
        parse(self.subjects.as_deref())
    }

    pub(crate) fn status(&self) -> Value {
        parse(self.status.as_deref())
    }
}

fn parse(json: Option<&RawValue>) -> Value {
    json.and_then(|json| serde_json::from_str(json.get()).ok()).unwrap_or_default()
}

impl Resource for Child {
    type DynamicType = ApiResource;
    type Scope = DynamicResourceScope;

    fn kind(resource: &ApiResource) -> Cow<'_, str> {
        resource.kind.as_str().into()
    }

    fn group(resource: &ApiResource) -> Cow<'_, str> {
        resource.group.as_str().into()
    }

    fn version(resource: &ApiResource) -> Cow<'_, str> {
        resource.version.as_str().into()
    }

    fn plural(resource: &ApiResource) -> Cow<'_, str> {
        resource.plural.as_str().into()
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}

/// The part that a child plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum ChildKind {
    Gang(GangKind),
    ServiceAccount,
    Role,
    RoleBinding,
    TokenSecret,
    HeadService,
    HeadlessService,
    ServeService,
    Ingress,
    Route,
    Claim,
    Issuer,
    Certificate,
    NetworkPolicy,
    DisruptionBudget,
}

impl ChildKind {
    /// Every kind that is found by a label.
    pub const ALL: [Self; 14] = [
        Self::ServiceAccount,
        Self::Role,
        Self::RoleBinding,
        Self::TokenSecret,
        Self::HeadService,
        Self::HeadlessService,
        Self::ServeService,
        Self::Ingress,
        Self::Route,
        Self::Claim,
        Self::Issuer,
        Self::Certificate,
        Self::NetworkPolicy,
        Self::DisruptionBudget,
    ];

    /// The Kubernetes kind.
    pub fn gvk(self) -> GroupVersionKind {
        let group = match self {
            Self::Gang(kind) => return kind.gvk(),
            Self::Role | Self::RoleBinding => "rbac.authorization.k8s.io",
            Self::Ingress | Self::NetworkPolicy => "networking.k8s.io",
            Self::Issuer | Self::Certificate => "cert-manager.io",
            Self::DisruptionBudget => "policy",
            Self::Route => "route.openshift.io",
            _ => "",
        };
        let kind = if self == Self::Claim { "PersistentVolumeClaim" } else { self.noun() };
        GroupVersionKind::gvk(group, "v1", kind)
    }

    /// Whether an operator with these settings can make one, and so needs RBAC permission to watch
    /// them.
    pub fn is_watched(self, settings: &Settings) -> bool {
        match self {
            Self::Ingress => settings.dashboard_exposure == DashboardExposure::Ingress,
            Self::Route => settings.dashboard_exposure == DashboardExposure::Route,
            Self::Claim => settings.gates.is_enabled(Gate::GcsFaultToleranceEmbeddedStorage),
            Self::Issuer | Self::Certificate => settings.gates.is_enabled(Gate::RayClusterMtls),
            Self::NetworkPolicy => settings.gates.is_enabled(Gate::RayClusterNetworkPolicy),
            Self::DisruptionBudget => settings.may_protect,
            _ => true,
        }
    }

    /// The label that holds the cluster's name.
    pub fn cluster_label(self) -> &'static str {
        match self {
            Self::HeadlessService => keys::HEADLESS_WORKER_SERVICE,
            Self::ServeService => keys::ORIGINATED_FROM_CR_NAME,
            _ => keys::CLUSTER,
        }
    }

    /// Whether plans read more of it than metadata.
    pub fn needs_body(self) -> bool {
        matches!(
            self,
            Self::HeadService
                | Self::RoleBinding
                | Self::Ingress
                | Self::Claim
                | Self::Certificate
                | Self::NetworkPolicy
                | Self::DisruptionBudget
        )
    }

    /// Whether an edit is sent as an `update`, since KubeRay's roles allow that and no `patch`.
    pub fn is_updated_whole(self) -> bool {
        matches!(self, Self::TokenSecret | Self::Issuer | Self::Certificate | Self::NetworkPolicy)
    }

    /// What events call it.
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Gang(kind) => kind.noun(),
            Self::ServiceAccount => "ServiceAccount",
            Self::Role => "Role",
            Self::RoleBinding => "RoleBinding",
            Self::TokenSecret => "Secret",
            Self::HeadService | Self::HeadlessService | Self::ServeService => "Service",
            Self::Ingress => "Ingress",
            Self::Route => "Route",
            Self::Claim => "PVC",
            Self::Issuer => "Issuer",
            Self::Certificate => "Certificate",
            Self::NetworkPolicy => "NetworkPolicy",
            Self::DisruptionBudget => "PodDisruptionBudget",
        }
    }
}

/// How an object that carries a parent's labels is related to that parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ownership {
    Ours,
    /// Left by an earlier parent of the same name. The garbage collector will delete it.
    Predecessor,
    Nobody,
    SomeoneElse,
}

impl Ownership {
    pub(crate) fn of(child: &ObjectMeta, parent_kind: &str, parent: &ObjectMeta) -> Self {
        match child.owner_references.iter().flatten().find(|owner| owner.controller == Some(true)) {
            None => Self::Nobody,
            Some(owner) if Some(&owner.uid) == parent.uid.as_ref() => Self::Ours,
            Some(owner)
                if owner.kind == parent_kind && Some(&owner.name) == parent.name.as_ref() =>
            {
                Self::Predecessor
            }
            Some(_) => Self::SomeoneElse,
        }
    }
}
