//! What a look at the whole cluster costs.

use std::ops::Range;
use std::sync::atomic::Ordering;

use futures::{StreamExt, stream};
use k8s_openapi::api::core::v1::{ConfigMap, Namespace};
use kube::Api;
use kube::api::{DeleteParams, ObjectMeta, PostParams};
use tokio::process::Command;

use super::{HOLD, report};
use crate::proxy::Proxy;
use crate::rig::{RAYWARD, Rig};

pub(super) async fn requests(rig: &Rig<'_>) {
    let proxy = Proxy::start(rig).await;
    let measure = async |more: Range<usize>| {
        let total = more.end;
        stream::iter(more).for_each_concurrent(8, |number| wedge(rig, number)).await;
        let mut doctor = Command::new(RAYWARD);
        doctor.args(["doctor", "-A", "-o", "json"]).env("KUBECONFIG", &proxy.kubeconfig);
        let report = report(&doctor.output().await.unwrap());
        let findings = report["findings"].as_array().unwrap().iter();
        assert_eq!(findings.filter(|it| it["subject"]["name"] == "one-of-many").count(), total);
        proxy.requests.swap(0, Ordering::SeqCst)
    };
    let (few, many) = (measure(0..5).await, measure(5..500).await);
    eprintln!("requests: {few} for 5 namespaces, {many} for 500");
    // Namespaces and ServiceAccounts take a second page, and ConfigMaps a third.
    assert!(many <= few + 4, "{few}, then {many}");
}

async fn wedge(rig: &Rig<'_>, number: usize) {
    let (name, post) = (format!("many-{number}"), PostParams::default());
    let named = |name: &str| ObjectMeta { name: Some(name.into()), ..ObjectMeta::default() };
    let namespace = Namespace { metadata: named(&name), ..Namespace::default() };
    Api::all(rig.client.clone()).create(&post, &namespace).await.unwrap();
    let metadata = ObjectMeta { finalizers: Some(vec![HOLD.into()]), ..named("one-of-many") };
    let maps = Api::<ConfigMap>::namespaced(rig.client.clone(), &name);
    maps.create(&post, &ConfigMap { metadata, ..ConfigMap::default() }).await.unwrap();
    maps.delete("one-of-many", &DeleteParams::default()).await.unwrap();
}
