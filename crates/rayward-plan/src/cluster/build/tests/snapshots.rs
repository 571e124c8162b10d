//! Whole objects, for the fields that no table looks at.

use serde_json::{Value, json};

use super::*;
use crate::settings::DashboardExposure;

/// Keys are sorted so that a snapshot does not depend on serde_json's features.
fn assert_snapshot(name: &str, mut object: Value) {
    object.sort_all_objects();
    insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_json_snapshot!(name, object);
    });
}

fn with_every_feature() -> Value {
    let template = template(json!({"resources": {"limits": {"cpu": "2", "memory": "4Gi"}}}));
    json!({
        "metadata": {"annotations": {
            "ray.io/enable-serve-service": "true",
            "kubernetes.io/ingress.class": "nginx",
            "kubectl.kubernetes.io/last-applied-configuration": "{}",
        }},
        "spec": {
            "rayVersion": "2.61.0",
            "enableInTreeAutoscaling": true,
            "autoscalerOptions": {"version": "v2"},
            "gcsFaultToleranceOptions": {
                "redisAddress": "redis:6379",
                "redisUsername": {"value": "ray"},
                "redisPassword": {"valueFrom": {"secretKeyRef": {"name": "redis", "key": "password"}}},
            },
            "headGroupSpec": {
                "template": template,
                "enableIngress": true,
                "ingressOptions": {
                    "host": "ray.example", "path": "/demo", "pathType": "Exact",
                    "tls": [{"hosts": ["ray.example"], "secretName": "certificate"}],
                },
            },
            "workerGroupSpecs": [group(json!({"numOfHosts": 2, "template": template}))],
        },
    })
}

#[test]
fn head_pod() {
    assert_snapshot("head_pod", head(with_every_feature()));
}

#[test]
fn worker_pod() {
    assert_snapshot("worker_pod", worker(json!({})));
}

#[test]
fn services() {
    let services = |it: &Blueprint| {
        json!([it.head_service(), it.serve_service().unwrap().unwrap(), it.headless_service()])
    };
    assert_snapshot("services", built(with_every_feature(), services));
}

#[test]
fn ingress_and_route() {
    let on_openshift =
        Settings { dashboard_exposure: DashboardExposure::Route, ..Settings::default() };
    let ingress = built(with_every_feature(), |blueprint| blueprint.ingress());
    let route = built_with(&on_openshift, with_every_feature(), |blueprint| blueprint.route());
    assert_snapshot("ingress_and_route", json!([ingress, route]));
}

#[test]
fn credentials() {
    let credentials = |it: &Blueprint| {
        json!([it.token_secret(), it.service_account(), it.role(), it.role_binding()])
    };
    assert_snapshot("credentials", built(with_every_feature(), credentials));
}
