//! Whether the Ray objects were ever in the care of the operator that is being uninstalled.
//! Helm also uninstalls to undo an install that failed, and users do to call a switch off.

use anyhow::Result;
use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::jiff::{SignedDuration, Timestamp};
use kube::core::Selector;
use kube::{Client, Resource, ResourceExt};
use kube_lifecycle::Objects;
use rayward_api::keys::LEASE;

use super::choice::{Item, Kind};
use super::objects::{Scope, code};

/// The age at which a Lease counts as expired: twice its duration, since another machine's clock
/// renewed it.
const STALE_AFTER: SignedDuration = SignedDuration::from_secs(30);

/// Says why the objects are not this operator's to delete, if they are not.
pub async fn reason_to_skip(scope: &Scope, home: &str, name: &str) -> Result<Option<String>> {
    let Some(deployment) = read::<Deployment>(&scope.client, home, name).await? else {
        return Ok(None);
    };
    if never_ran(&deployment) {
        return Ok(Some(format!("the operator {home}/{name} never became ready")));
    }
    let selector = Selector::try_from(deployment.spec.selector)?;
    // Pods come first, so that a leader that exits meanwhile is not taken for a stranger.
    let pods = scope.list_in(Kind::Pod, Some(home), Some(&selector.to_string())).await;
    let Some(pods) = if_visible(pods)? else { return Ok(None) };
    let lease = read::<Lease>(&scope.client, home, LEASE).await?;
    let leader = lease.as_ref().and_then(|it| other_leader(it, &pods, Timestamp::now()));
    Ok(leader.map(|pod| format!("another operator, {pod}, holds the Lease")))
}

/// Reads an object, or gives `None` if it is missing or forbidden.
async fn read<K>(client: &Client, namespace: &str, name: &str) -> Result<Option<K>>
where
    K: Resource<DynamicType = ()> + serde::de::DeserializeOwned,
{
    let found = Objects::of::<K>(client, Some(namespace)).get(name).await;
    Ok(if_visible(found.map_err(Into::into))?.flatten().map(serde_json::from_value).transpose()?)
}

fn if_visible<T>(answer: Result<T>) -> Result<Option<T>> {
    match answer {
        Err(error) if matches!(code(&error), Some(403 | 404)) => Ok(None),
        answer => answer.map(Some),
    }
}

/// Whether a Deployment has never been ready. A rollout that has completed goes on saying so after
/// a crash, or a scale to zero.
fn never_ran(deployment: &Deployment) -> bool {
    let revision = deployment.annotations().get("deployment.kubernetes.io/revision");
    let status = deployment.status.clone().unwrap_or_default();
    let mut reasons = status.conditions.iter().flatten().filter_map(|it| it.reason.as_deref());
    revision.is_none_or(|it| it == "1")
        && status.ready_replicas.unwrap_or(0) == 0
        && !reasons.any(|it| it == "NewReplicaSetAvailable")
}

/// The pod of another operator that holds the Lease. Rayward and KubeRay both identify themselves
/// by their pod's name, an underscore and something random.
fn other_leader<'a>(lease: &'a Lease, own_pods: &[Item], now: Timestamp) -> Option<&'a str> {
    let spec = lease.spec.as_ref()?;
    let pod = spec.holder_identity.as_deref()?.split('_').next().filter(|it| !it.is_empty())?;
    let is_live = now.duration_since(spec.renew_time.as_ref()?.0) < STALE_AFTER;
    (is_live && own_pods.iter().all(|it| it.name() != pod)).then_some(pod)
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;
    use crate::drain::choice::tests::item;

    #[test]
    fn an_operator_that_is_down_now_has_still_run() {
        for (revision, reason, ready, expected) in [
            ("1", "ReplicaSetUpdated", 0, true),
            ("1", "ProgressDeadlineExceeded", 0, true),
            ("1", "ReplicaSetUpdated", 1, false),
            ("1", "NewReplicaSetAvailable", 0, false),
            ("2", "ReplicaSetUpdated", 0, false),
        ] {
            let condition = json!({"type": "Progressing", "status": "True", "reason": reason});
            let deployment = json!({
                "metadata": {"annotations": {"deployment.kubernetes.io/revision": revision}},
                "status": {"readyReplicas": ready, "conditions": [condition]},
            });
            assert_eq!(
                never_ran(&from_value(deployment).unwrap()),
                expected,
                "{revision} {reason}"
            );
        }
    }

    #[test]
    fn only_a_stranger_that_still_renews_is_another_leader() {
        let now = "2030-01-01T00:01:00Z".parse().unwrap();
        for (holder, second, expected) in [
            ("theirs_1f", 50, Some("theirs")),
            ("theirs_1f", 10, None),
            ("ours_1f", 50, None),
            ("", 50, None),
        ] {
            let renewed = format!("2030-01-01T00:00:{second}.000000Z");
            let spec = json!({"holderIdentity": holder, "renewTime": renewed});
            let lease = from_value(json!({"metadata": {}, "spec": spec})).unwrap();
            assert_eq!(other_leader(&lease, &[item(Kind::Pod, "ours", &[])], now), expected);
        }
    }
}
