//! Stale watches, lost answers, missing rights and objects that make no sense.

mod case;
mod oracles;
mod races;
mod run;
mod scenario;
mod stage;
mod sweep;

use k8s_openapi::api::core::v1::ConfigMap;
use kube_lifecycle::{Scope, Undecodable, Watch};
use serde_json::json;

use crate::proxy::{Call, Proxy};
use crate::rig::{Rig, eventually, groups};

#[tokio::test]
async fn pods_are_made_and_deleted_once_however_far_their_watch_lags() {
    let mut rig = Rig::idle().await;
    let proxy = Proxy::start_operator(&mut rig).await;
    proxy.stall_watches("pods");
    rig.create(json!({})).await;
    rig.reaches("Provisioning").await;
    // Each edit brings another pass, on a cache that has never heard of the pods.
    for (replicas, most) in [(3, 7), (3, 8), (1, 8), (1, 9)] {
        rig.edit(groups([json!({"replicas": replicas, "maxReplicas": most})])).await;
        rig.reaches("Provisioning").await;
    }
    proxy.resume_watches();
    rig.reaches("Running").await;
    assert_eq!((rig.count_writes("create pods"), rig.count_writes("delete pods")), (1 + 3, 2));
}

#[tokio::test]
async fn a_creation_that_was_applied_but_not_answered_is_not_repeated() {
    let mut rig = Rig::idle().await;
    let proxy = Proxy::start_operator(&mut rig).await;
    proxy.stall_watches("pods");
    proxy.lose_answers_to_pod_creations(3);
    rig.create(json!({})).await;
    rig.events("FailedToCreateHeadPod").await;
    let recovered = |status: &rayward_api::RayClusterStatus| {
        status.conditions.iter().all(|it| it.type_ != "ReplicaFailure")
    };
    rig.condition("ReplicaFailure", "True").await;
    rig.status_where("the failure to clear", recovered).await;
    proxy.resume_watches();
    rig.reaches("Running").await;
    assert_eq!(rig.count_writes("create pods"), 3);
}

#[tokio::test]
async fn children_of_a_deleted_cluster_are_not_made_again_while_its_watch_lags() {
    let mut rig = Rig::idle().await;
    let proxy = Proxy::start_operator(&mut rig).await;
    rig.create(json!({})).await;
    rig.reaches("Running").await;
    proxy.stall_watches("rayclusters");
    rig.kubectl(&["delete", "raycluster", "demo"]).await.unwrap();
    eventually("the pods to go", async || rig.pods("").await.is_empty().then_some(())).await;
    // A reconcile that has something to create reads the cluster first, and is retried if it is gone.
    let found_it_gone = |call: &Call| {
        call.label() == "get-rayclusters" && !call.has_succeeded() && !call.is_under_way()
    };
    eventually("two reconciles", async || (proxy.count(found_it_gone) >= 2).then_some(())).await;
    assert_eq!((rig.count_writes("create pods"), rig.count_writes("create services")), (3, 1));
}

#[tokio::test]
async fn missing_rights_to_other_kinds_and_namespaces_harm_nothing_else() {
    let mut rig = Rig::idle().await;
    let resources = "--resource=rayclusters,rayclusters/status,rayclusters/finalizers,pods,services,events.events.k8s.io";
    for args in [
        &["create", "serviceaccount", "narrow"][..],
        &["create", "role", "narrow", "--verb=*", resources],
        &[
            "create",
            "rolebinding",
            "narrow",
            "--role=narrow",
            &format!("--serviceaccount={}:narrow", rig.namespace),
        ],
    ] {
        rig.kubectl(args).await.unwrap();
    }
    let mut kubeconfig = kube::config::Kubeconfig::read_from(rig.sandbox.kubeconfig()).unwrap();
    let user = kubeconfig.auth_infos[0].auth_info.as_mut().unwrap();
    user.impersonate = Some(format!("system:serviceaccount:{}:narrow", rig.namespace));
    let path = rig.sandbox.log_folder().join("kubeconfig-narrow");
    std::fs::write(&path, serde_json::to_string(&kubeconfig).unwrap()).unwrap();
    rig.start_operator_with(|operator| {
        operator.args(["--watch-namespace", "kube-system", "--kubeconfig"]).arg(path);
    });

    rig.create(json!({})).await;
    rig.reaches("Running").await;
    rig.edit(json!({"spec": {"headGroupSpec": {"enableIngress": true}}})).await;
    let failure = rig.condition("ChildFailure", "True").await;
    assert!(
        failure.reason == "FailedToCreateIngress" && failure.message.contains("forbidden"),
        "{failure:?}"
    );
}

/// A ConfigMap whose one key must be `on` or `off`.
#[derive(Clone, Debug, serde::Deserialize, kube_derive::Resource)]
#[resource(inherit = ConfigMap)]
struct Switch {
    metadata: kube::core::ObjectMeta,
    data: std::collections::BTreeMap<String, Position>,
}

#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
enum Position {
    On,
    Off,
}

#[tokio::test]
async fn an_object_that_does_not_decode_costs_only_itself_in_a_list_and_in_a_watch() {
    let rig = Rig::idle().await;
    let set = async |name: &str, position: &str| {
        let metadata = json!({"name": name, "labels": {"panel": "a"}});
        rig.apply(&json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"is": position}})).await.unwrap();
    };
    set("first", "broken").await;
    set("second", "on").await;
    let scope = Scope::Namespaces([rig.namespace.clone()].into());
    let cache = Watch::<Switch>::all().labelled("panel").start(rig.client.clone(), &scope);
    let uid =
        async |name| cache.read(Some(&rig.namespace), name).await.unwrap().unwrap().uid().clone();
    let (first, second) = (uid("first").await, uid("second").await);
    let shows = async |uid, expected: Result<Position, &str>| {
        let probe = async || {
            let object = cache.get(uid)?;
            (object.body().map(|switch| switch.data["is"].clone()).map_err(Undecodable::path)
                == expected)
                .then_some(())
        };
        eventually("the cache to follow", probe).await;
    };
    shows(&first, Err("data.is")).await;
    shows(&second, Ok(Position::On)).await;

    set("second", "broken").await;
    set("first", "off").await;
    shows(&first, Ok(Position::Off)).await;
    shows(&second, Err("data.is")).await;
}
