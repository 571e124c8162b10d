//! Wedges by what the API server calls out to. Each names a Service that the sandbox lacks.

use serde_json::{Value, json};

use super::{HOLD, config_map, delete, finds, fix, namespace_goes};
use crate::rig::{Rig, eventually};

fn nowhere() -> Value {
    json!({"namespace": "default", "name": "nowhere"})
}

pub(super) async fn admission(rig: &Rig<'_>, neighbour: &Rig<'_>) {
    let remove_finalizers =
        ["patch", "cm/held", "--type=merge", "-p", r#"{"metadata":{"finalizers":null}}"#];
    let try_delete = ["delete", "cm/plain", "--dry-run=server"];
    for rig in [rig, neighbour] {
        rig.apply(&config_map("plain", &[])).await.unwrap();
        rig.apply(&config_map("held", &[HOLD])).await.unwrap();
        delete(rig, &["cm/held"]).await;
    }
    let rule = json!({"apiGroups": [""], "apiVersions": ["*"], "resources": ["configmaps"], "operations": ["UPDATE", "DELETE"]});
    let configuration = json!({
        "apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration",
        "metadata": {"name": "policy"},
        "webhooks": [{
            "name": "policy.example.com", "rules": [rule], "clientConfig": {"service": nowhere()},
            "admissionReviewVersions": ["v1"], "sideEffects": "None",
        }],
    });
    rig.apply(&configuration).await.unwrap();
    eventually("the webhook", async || rig.kubectl(&try_delete).await.err()).await;

    let (path, finding) = finds(rig, &[], "deadWebhook").await;
    assert_eq!(path, "ConfigMap > Webhook");
    fix(rig, &finding).await;
    eventually("the object's exemption", async || rig.kubectl(&remove_finalizers).await.ok()).await;
    rig.kubectl(&try_delete).await.unwrap_err();

    delete(rig, &["namespace", &rig.namespace]).await;
    let (path, finding) = finds(rig, &[], "deadWebhook").await;
    assert_eq!(path, "Namespace > Webhook");
    fix(rig, &finding).await;
    namespace_goes(rig).await;
    for refused in
        [neighbour.kubectl(&remove_finalizers).await, neighbour.kubectl(&try_delete).await]
    {
        assert!(refused.unwrap_err().contains("failed calling webhook"));
    }
    delete(neighbour, &["validatingwebhookconfiguration/policy"]).await;
}

pub(super) async fn aggregation(rig: &Rig<'_>) {
    let api = json!({
        "apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService", "metadata": {"name": "v1.metrics.example.com"},
        "spec": {"group": "metrics.example.com", "version": "v1", "service": nowhere(), "groupPriorityMinimum": 100, "versionPriority": 1},
    });
    rig.apply(&api).await.unwrap();
    assert_eq!(finds(rig, &[], "deadApi").await.0, "APIService");
    delete(rig, &["namespace", &rig.namespace]).await;
    let wedged = "--for=condition=NamespaceDeletionDiscoveryFailure";
    rig.kubectl(&["wait", wedged, "namespace", &rig.namespace, "--timeout=2m"]).await.unwrap();
    let (path, finding) = finds(rig, &[], "deadApi").await;
    assert_eq!(path, "Namespace > APIService");
    fix(rig, &finding).await;
    namespace_goes(rig).await;
}

pub(super) async fn conversion(rig: &Rig<'_>) {
    let version = |name: &str| {
        let schema = json!({"openAPIV3Schema": {"type": "object"}});
        json!({"name": name, "served": true, "storage": name == "v1", "schema": schema})
    };
    let crd = json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "widgets.example.com"},
        "spec": {
            "group": "example.com", "scope": "Namespaced", "names": {"plural": "widgets", "kind": "Widget"},
            "versions": [version("v1"), version("v2")],
            "conversion": {"strategy": "Webhook", "webhook": {"conversionReviewVersions": ["v1"], "clientConfig": {"service": nowhere()}}},
        },
    });
    rig.apply(&crd).await.unwrap();
    let widget =
        json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "w"}});
    eventually("the kind", async || rig.apply(&widget).await.ok()).await;
    delete(rig, &["namespace", &rig.namespace]).await;
    let (path, finding) = finds(rig, &[], "deadConversionWebhook").await;
    assert_eq!(path, "Namespace > CustomResourceDefinition");
    fix(rig, &finding).await;
    namespace_goes(rig).await;
}
