//! RBAC permissions that the operator can work without, and that KubeRay's roles do not grant.

use futures::future::join_all;
use kube::Client;
use kube::core::{ApiResource, GroupVersionKind};
use kube_lifecycle::Scope;
use rayward_plan::{BatchScheduler, Settings};

use kube_lifecycle::Objects;

struct Permission {
    verb: &'static str,
    /// The resource as kubectl spells it, with any group after a dot.
    resource: &'static str,
    name: Option<&'static str>,
    /// What happens without it.
    cost: &'static str,
}

const IDENTIFY: Permission = Permission {
    verb: "get",
    resource: "namespaces",
    name: Some("kube-system"),
    cost: "`rayward sweep` needs --installation for leaked keys",
};
const RECORD: Permission = Permission {
    verb: "create",
    resource: "secrets",
    name: None,
    cost: "Redis cleanup is remembered only until the operator restarts",
};
const RESOLVE: Permission = Permission {
    verb: "get",
    resource: "configmaps",
    name: None,
    cost: "Redis settings that a head takes from a ConfigMap are not known at cleanup",
};
const EVICT: Permission = Permission {
    verb: "create",
    resource: "pods/eviction",
    name: None,
    cost: "a rolling update deletes workers, whatever their PodDisruptionBudgets say",
};
const ADOPT: Permission = Permission {
    verb: "patch",
    resource: "serviceaccounts",
    name: None,
    cost: "the autoscaler's account and role are not adopted after a deletion with --cascade=orphan",
};

/// Returns the permission to resize PodGroups. KubeRay's roles grant only `update` for Volcano, and
/// neither `update` nor `patch` for scheduler-plugins.
fn resize_gangs(settings: &Settings) -> Option<Permission> {
    let resource = match settings.batch_scheduler? {
        BatchScheduler::Volcano => "podgroups.scheduling.volcano.sh",
        BatchScheduler::SchedulerPlugins => "podgroups.scheduling.x-k8s.io",
        BatchScheduler::YuniKorn | BatchScheduler::Kai => return None,
    };
    let cost =
        "a PodGroup is not resized with its cluster, and that cluster's status reports the error";
    Some(Permission { verb: "patch", resource, name: None, cost })
}

impl Permission {
    async fn is_denied(&self, client: &Client, namespace: Option<&str>) -> bool {
        let (plural, group) = self.resource.split_once('.').unwrap_or((self.resource, ""));
        let resource =
            ApiResource::from_gvk_with_plural(&GroupVersionKind::gvk(group, "", ""), plural);
        Objects::new(client, resource, namespace).is_denied(self.verb, self.name).await
    }
}

/// Notes in the settings what the operator may do, and logs one warning about what it may not.
pub(crate) async fn check(
    client: &Client,
    scope: &Scope,
    own_namespace: &str,
    settings: &mut Settings,
) {
    // A chart gives every watched namespace the same Role.
    let served = match scope {
        Scope::All => None,
        Scope::Namespaces(names) => {
            names.iter().map(String::as_str).max_by_key(|it| *it != own_namespace)
        }
    };
    let cost = async |(permission, namespace): (Permission, Option<&str>)| {
        let Permission { verb, resource, cost, .. } = permission;
        let place = namespace.map(|name| format!(" in {name}")).unwrap_or_default();
        permission
            .is_denied(client, namespace)
            .await
            .then(|| format!("without `{verb} {resource}`{place}, {cost}"))
    };
    let wanted =
        [(RECORD, Some(own_namespace)), (IDENTIFY, None), (RESOLVE, served), (ADOPT, served)];
    let wanted =
        wanted.into_iter().chain(resize_gangs(settings).map(|permission| (permission, served)));
    // A cluster that asks for protection reports its absence, so that needs no warning here.
    let protection = [("nodes", None), ("poddisruptionbudgets.policy", served)];
    let protection = protection.map(|(resource, namespace)| {
        cost((Permission { verb: "watch", resource, name: None, cost: "" }, namespace))
    });
    let (costs, eviction, protection) =
        tokio::join!(join_all(wanted.map(cost)), cost((EVICT, served)), join_all(protection));
    settings.may_evict = eviction.is_none();
    settings.may_protect = protection.iter().all(Option::is_none);
    let costs: Vec<_> = costs.into_iter().chain([eviction]).flatten().collect();
    if !costs.is_empty() {
        tracing::warn!(
            "some optional RBAC rights are missing, and all else works: {}",
            costs.join("; ")
        );
    }
}
