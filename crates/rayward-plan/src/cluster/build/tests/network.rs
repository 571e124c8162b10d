use serde_json::{Value, json};

use super::*;
use crate::cluster::fixtures::merged;
use crate::settings::DashboardExposure;

fn head_service(patch: Value) -> Value {
    built(patch, |blueprint| blueprint.head_service())
}

fn ports(service: &Value) -> String {
    let show = |port: &Value| format!("{}:{}", port["name"].as_str().unwrap(), port["port"]);
    service["spec"]["ports"].items().iter().map(show).collect::<Vec<_>>().join(" ")
}

#[test]
fn head_ports_are_sorted_and_never_repeat() {
    for (declared, expected) in [
        (json!([]), "client:10001 dashboard:8265 gcs-server:6379 metrics:8080 serve:8000"),
        (
            json!([{"name": "z", "containerPort": 1}, {"containerPort": 2}]),
            "2-port:2 metrics:8080 z:1",
        ),
        (json!([{"name": "metrics", "containerPort": 9090}]), "metrics:9090"),
        (json!([{"name": "web", "containerPort": 8080}]), "web:8080"),
        (
            json!([{"name": "b", "containerPort": 1}, {"name": "a", "containerPort": 1}]),
            "b:1 metrics:8080",
        ),
        (
            json!([{"name": "stats", "containerPort": 8080, "protocol": "UDP"}]),
            "metrics:8080 stats:8080",
        ),
    ] {
        assert_eq!(ports(&head_service(head_container(json!({"ports": declared})))), expected);
    }
}

#[test]
fn the_head_service_is_headless_unless_asked_otherwise() {
    let with_cluster_ip = Settings { head_cluster_ip_service: true, ..Settings::default() };
    for (settings, group, kind, headless) in [
        (&Settings::default(), json!({}), json!(null), true),
        (&Settings::default(), json!({"serviceType": "ClusterIP"}), json!("ClusterIP"), true),
        (&Settings::default(), json!({"serviceType": "NodePort"}), json!("NodePort"), false),
        (
            &Settings::default(),
            json!({"serviceType": "NodePort", "headService": {}}),
            json!("NodePort"),
            false,
        ),
        (&Settings::default(), json!({"headService": {}}), json!(null), false),
        (&with_cluster_ip, json!({}), json!(null), false),
    ] {
        let spec =
            &built_with(settings, head_group(group), |blueprint| blueprint.head_service())["spec"];
        assert_eq!(spec["type"], kind);
        assert_eq!(
            [spec["clusterIP"] == "None", spec["publishNotReadyAddresses"] == true],
            [headless; 2]
        );
    }
}

#[test]
fn the_head_service_selects_the_head_whatever_its_labels() {
    let labels = json!({"app.kubernetes.io/name": "a", "app.kubernetes.io/created-by": "b", "ray.io/identifier": "c"});
    for group in [json!({"template": {"metadata": {"labels": labels}}}), json!({"labels": labels})]
    {
        let (pod, service) = (head(head_group(group.clone())), head_service(head_group(group)));
        let selector = service["spec"]["selector"].as_object().unwrap();
        assert_eq!(selector.len(), 5);
        assert!(
            selector.iter().all(|(key, value)| pod["metadata"]["labels"][key] == *value),
            "{selector:?}"
        );
        assert_eq!(service["metadata"]["labels"]["ray.io/identifier"], "demo-head");
    }
}

#[test]
fn a_users_head_service_is_the_base() {
    let patch = spec(json!({
        "headServiceAnnotations": {"both": "spec"},
        "headGroupSpec": {"serviceType": "NodePort", "headService": {
            "metadata": {
                "name": "front", "namespace": "other",
                "labels": {"team": "ml", "ray.io/cluster": "other"}, "annotations": {"both": "own", "own": "own"},
            },
            "spec": {
                "type": "LoadBalancer", "selector": {"app": "other"}, "sessionAffinity": "ClientIP",
                "ports": [{"name": "dashboard", "port": 80, "targetPort": 8265}, {"port": 8000}],
            },
        }},
    }));
    let service = head_service(patch.clone());
    assert_eq!(
        ports(&service),
        "dashboard:80 8000-port:8000 client:10001 gcs-server:6379 metrics:8080"
    );
    let (metadata, spec) = (&service["metadata"], &service["spec"]);
    assert_eq!([&metadata["name"], &metadata["namespace"]], ["front", "ml"]);
    assert_eq!(
        [&metadata["labels"]["team"], &metadata["labels"]["ray.io/cluster"]],
        ["ml", "demo"]
    );
    assert_eq!(metadata["annotations"], json!({"both": "spec", "own": "own"}));
    assert_eq!([&spec["type"], &spec["sessionAffinity"]], ["LoadBalancer", "ClientIP"]);
    assert_eq!(spec["selector"].get("app"), None);
    assert_eq!(env_of(ray(&worker(patch)), "FQ_RAY_IP"), ["FQ_RAY_IP=front.ml.svc.cluster.local"]);
}

#[test]
fn the_serve_service_needs_the_annotation_and_a_port() {
    let serve = |annotation: &str, declared: Value| {
        let annotated =
            json!({"metadata": {"annotations": {"ray.io/enable-serve-service": annotation}}});
        let patch = merged(annotated, head_container(Value::from_iter([("ports", declared)])));
        built(patch, |blueprint| blueprint.serve_service())
            .map(|service| service.map(|service| ports(&service)).ok())
    };
    let port = |name: &str, number: u16| json!({"name": name, "containerPort": number});
    assert_eq!(serve("True", json!([])), None);
    assert_eq!(serve("true", json!([])), Some(Some("serve:8000".into())));
    assert_eq!(
        serve("true", json!([port("serve-grpc", 2), port("serve", 1)])),
        Some(Some("serve:1 serve-grpc:2".into()))
    );
    assert_eq!(serve("true", json!([port("server", 1)])), Some(None));
}

#[test]
fn the_headless_service_is_for_multi_host_groups() {
    let exists = |hosts| {
        built(worker_group(json!({"numOfHosts": hosts})), |it| it.headless_service().is_some())
    };
    assert_eq!([0, 1, 2].map(exists), [false, false, true]);
}

#[test]
fn the_dashboard_gets_an_ingress_or_a_route() {
    for (enabled, dashboard_exposure, expected) in [
        (false, DashboardExposure::Ingress, [false, false]),
        (false, DashboardExposure::Route, [false, false]),
        (true, DashboardExposure::Ingress, [true, false]),
        (true, DashboardExposure::Route, [false, true]),
    ] {
        let settings = Settings { dashboard_exposure, ..Settings::default() };
        let patch = head_group(json!({"enableIngress": enabled}));
        assert_eq!(
            built_with(&settings, patch, |it| [it.ingress().is_some(), it.route().is_some()]),
            expected
        );
    }
}

#[test]
fn an_ingress_names_the_services_port_and_a_route_the_pods() {
    let ports = json!([{"name": "dashboard", "port": 80, "targetPort": 8265}]);
    let patch =
        head_group(json!({"enableIngress": true, "headService": {"spec": {"ports": ports}}}));
    let ingress = built(patch.clone(), |blueprint| blueprint.ingress()).unwrap();
    let backend = json!({"service": {"name": "demo-head-svc", "port": {"number": 80}}});
    let rule =
        json!({"http": {"paths": [{"path": "/", "pathType": "Prefix", "backend": backend}]}});
    assert_eq!(ingress["spec"], json!({"rules": [rule]}));

    let settings = Settings { dashboard_exposure: DashboardExposure::Route, ..Settings::default() };
    let route = built_with(&settings, patch, |blueprint| blueprint.route()).unwrap();
    assert_eq!(route["spec"]["port"]["targetPort"], 8265);
}
