//! Rights that the operator can work without, and that KubeRay's roles do not give.

use futures::future::join_all;
use kube::Client;
use kube::core::{ApiResource, GroupVersionKind};
use kube_lifecycle::Scope;
use rayward_plan::{BatchScheduler, Settings};

use kube_lifecycle::Objects;

struct Right {
    verb: &'static str,
    /// As kubectl spells it, with any group after a dot.
    resource: &'static str,
    name: Option<&'static str>,
    /// What happens without it.
    cost: &'static str,
}

const IDENTIFY: Right = Right {
    verb: "get",
    resource: "namespaces",
    name: Some("kube-system"),
    cost: "`rayward sweep` needs --installation for leaked keys",
};
const RECORD: Right = Right {
    verb: "create",
    resource: "secrets",
    name: None,
    cost: "Redis cleanup is remembered only until the operator restarts",
};
const RESOLVE: Right = Right {
    verb: "get",
    resource: "configmaps",
    name: None,
    cost: "Redis settings that a head takes from a ConfigMap are not known at cleanup",
};
const ADOPT: Right = Right {
    verb: "patch",
    resource: "serviceaccounts",
    name: None,
    cost: "the autoscaler's account and role are not adopted after a deletion with --cascade=orphan",
};

/// KubeRay's roles give `update` for Volcano, and neither for scheduler-plugins.
fn resize_gangs(settings: &Settings) -> Option<Right> {
    let resource = match settings.batch_scheduler? {
        BatchScheduler::Volcano => "podgroups.scheduling.volcano.sh",
        BatchScheduler::SchedulerPlugins => "podgroups.scheduling.x-k8s.io",
        BatchScheduler::YuniKorn | BatchScheduler::Kai => return None,
    };
    let cost = "a PodGroup keeps its first size, and a cluster that is resized reports that";
    Some(Right { verb: "patch", resource, name: None, cost })
}

impl Right {
    async fn is_denied(&self, client: &Client, namespace: Option<&str>) -> bool {
        let (plural, group) = self.resource.split_once('.').unwrap_or((self.resource, ""));
        let resource =
            ApiResource::from_gvk_with_plural(&GroupVersionKind::gvk(group, "", ""), plural);
        Objects::new(client, resource, namespace).is_denied(self.verb, self.name).await
    }
}

/// Says in one line what the missing rights cost.
pub(crate) async fn report(
    client: &Client,
    scope: &Scope,
    own_namespace: &str,
    settings: &Settings,
) {
    // A chart gives every watched namespace the same Role.
    let served = match scope {
        Scope::All => None,
        Scope::Namespaces(names) => {
            names.iter().map(String::as_str).max_by_key(|it| *it != own_namespace)
        }
    };
    let cost = async |(right, namespace): (Right, Option<&str>)| {
        let Right { verb, resource, cost, .. } = right;
        let place = namespace.map(|name| format!(" in {name}")).unwrap_or_default();
        right
            .is_denied(client, namespace)
            .await
            .then(|| format!("without `{verb} {resource}`{place}, {cost}"))
    };
    let wanted =
        [(RECORD, Some(own_namespace)), (IDENTIFY, None), (RESOLVE, served), (ADOPT, served)];
    let wanted = wanted.into_iter().chain(resize_gangs(settings).map(|right| (right, served)));
    let costs: Vec<_> = join_all(wanted.map(cost)).await.into_iter().flatten().collect();
    if !costs.is_empty() {
        tracing::warn!(
            "some optional rights are missing, and all else works: {}",
            costs.join("; ")
        );
    }
}
