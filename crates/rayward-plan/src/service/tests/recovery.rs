//! A service recovers from any status and any restart.

use serde_json::{Map, Value, json};

use super::world::{World, app, image};
use crate::cluster::fixtures::merged;
use crate::service::ServeState;

#[test]
fn an_active_cluster_gets_its_own_config_back_when_ray_and_the_operator_both_forget_it() {
    let mut world = World::serving(json!({}));
    world.down.insert("shop-2".to_owned());
    world.edit(merged(image("2"), app("v2")));
    world.run(10);
    assert_eq!(world.roles(), ["shop-1", "shop-2"]);
    world.restart_operator();
    world.ray.clear();
    world.run(3);
    assert_eq!(world.ray["shop-1"]["applications"][0]["import_path"], "v1");
}

fn state(applications: usize, deployments: usize) -> Result<ServeState, serde_json::Error> {
    let failing =
        json!({"status": "UNHEALTHY", "message": format!("{}ImportError", "x".repeat(500))});
    let deployments: Map<_, _> =
        (0..deployments).map(|n| (format!("d{n}"), failing.clone())).collect();
    let application = merged(failing, json!({"deployments": deployments}));
    let all: Map<_, _> =
        (0..applications).map(|n| (format!("a{n}"), application.clone())).collect();
    serde_json::from_str(&json!({"applications": all}).to_string())
}

#[test]
fn any_answer_within_the_limits_fits_in_a_status_and_others_are_refused() {
    for (applications, deployments) in [(200, 1), (1_000, 10)] {
        let shown = state(applications, deployments).unwrap().applications();
        assert!(json!(shown).to_string().len() < 400_000);
        assert_eq!(shown.len(), applications);
        assert!(shown["a0"].message.as_ref().unwrap().ends_with("ImportError"));
    }
    assert!(state(1_001, 0).is_err() && state(2, 5_001).is_err());
}

#[test]
fn every_port_of_the_serve_service_is_used() {
    let ports =
        json!([{"name": "grpc", "port": 9000}, {"name": "http", "port": 80, "targetPort": 8000}]);
    let world = World::serving(json!({"spec": {"serveService": {"spec": {"ports": ports}}}}));
    let offered = world.objects["shop-serve-svc"]["spec"]["ports"].as_array().unwrap();
    assert_eq!(Value::from(&offered[..2]), ports);
}
