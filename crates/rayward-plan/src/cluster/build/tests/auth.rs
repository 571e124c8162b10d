use serde_json::{Value, json};

use super::*;
use crate::cluster::build::auth::Auth;
use crate::cluster::fixtures::merged;

fn token(secret: &str) -> Auth {
    Auth::Token { secret: secret.to_owned() }
}

/// The cluster's auth, and whether a Secret is generated.
fn outcome(patch: Value) -> (Auth, bool) {
    built(patch, |blueprint| (blueprint.auth(), blueprint.token_secret().is_some()))
}

/// The Ray containers, the init container and the autoscaler, under `options`.
fn ray_clients(options: Value) -> [Value; 4] {
    let patch = merged(
        spec(json!({"enableInTreeAutoscaling": true})),
        spec(Value::from_iter([("authOptions", options)])),
    );
    let (head, worker) = (head(patch.clone()), worker(patch));
    [ray(&head), &head["spec"]["containers"][1], ray(&worker), &worker["spec"]["initContainers"][0]]
        .map(Value::clone)
}

#[test]
fn options_and_version_choose_the_mode() {
    for (version, options, expected) in [
        ("2.56.0", json!(null), (Auth::Unset, false)),
        ("2.56.0", json!({}), (Auth::Unset, true)),
        ("2.56.0", json!({"secretName": "mine"}), (Auth::Unset, false)),
        ("2.56.0", json!({"mode": "token"}), (token("demo"), true)),
        ("2.56.0", json!({"mode": "token", "secretName": "mine"}), (token("mine"), false)),
        (
            "2.56.0",
            json!({"mode": "token", "enableK8sTokenAuth": true}),
            (Auth::KubernetesToken, false),
        ),
        ("2.61.0", json!(null), (token("demo"), true)),
        ("2.61.0", json!({}), (token("demo"), true)),
        ("2.61.0", json!({"secretName": "mine"}), (token("mine"), false)),
        ("2.61.0", json!({"mode": "disabled"}), (Auth::Disabled, false)),
        ("nightly", json!(null), (Auth::Unset, false)),
    ] {
        assert_eq!(
            outcome(spec(json!({"rayVersion": version, "authOptions": options}))),
            expected,
            "{version} {options}"
        );
    }
}

#[test]
fn an_image_tag_can_call_for_a_token() {
    for (image, needs_token) in [
        ("rayproject/ray:2.61.0", true),
        ("rayproject/ray:2.61.0-py312-gpu", true),
        ("rayproject/ray:2.61.0.a1b2c3-py312", true),
        ("rayproject/ray:2.100.0", true),
        ("rayproject/ray:2.60.9", false),
        ("rayproject/ray:2.9.0", false),
        ("rayproject/ray:latest", false),
        ("rayproject/ray:3.0.0", true),
        ("rayproject/ray-llm:3.0.0", true),
        ("registry.example:5000/team/myapp:2.61", true),
        ("registry.example:5000/ray", false),
        ("ray:2.61.0@sha256:2222", true),
        ("ray@sha256:2222", false),
        ("ray/myapp:3.0.1", false),
        ("raytracer:3.0.1", false),
        ("myapp:2024.10", false),
    ] {
        let expected = if needs_token { token("demo") } else { Auth::Unset };
        assert_eq!(outcome(head_container(json!({"image": image}))).0, expected, "{image}");
    }
}

#[test]
fn a_users_own_auth_is_not_touched() {
    for name in ["RAY_AUTH_MODE", "RAY_AUTH_TOKEN", "RAY_AUTH_TOKEN_PATH"] {
        let patch =
            head_container(json!({"image": "ray:2.61.0", "env": [{"name": name, "value": "x"}]}));
        assert_eq!(outcome(patch.clone()), (Auth::UserConfigured, false));
        assert_eq!(env_of(ray(&head(patch.clone())), "RAY_AUTH"), [format!("{name}=x")]);
        assert_eq!(env_of(ray(&worker(patch)), "RAY_AUTH"), [""; 0]);
    }
}

#[test]
fn every_ray_client_gets_the_token() {
    for container in ray_clients(json!({"mode": "token", "secretName": "mine"})) {
        assert_eq!(container["env"].named("RAY_AUTH_MODE").unwrap()["value"], "token");
        let source = &container["env"].named("RAY_AUTH_TOKEN").unwrap()["valueFrom"];
        assert_eq!(*source, json!({"secretKeyRef": {"name": "mine", "key": "auth_token"}}));
    }
}

#[test]
fn every_ray_client_is_told_that_auth_is_off() {
    for container in ray_clients(json!({"mode": "disabled"})) {
        assert_eq!(env_of(&container, "RAY_AUTH"), ["RAY_AUTH_MODE=disabled"]);
    }
}

#[test]
fn every_ray_client_gets_a_kubernetes_token() {
    let options = json!({"mode": "token", "enableK8sTokenAuth": true});
    let mount = json!({"name": "ray-token", "mountPath": "/var/run/secrets/ray.io/serviceaccount", "readOnly": true});
    for container in ray_clients(options.clone()) {
        assert_eq!(env_of(&container, "RAY_AUTH"), ["RAY_AUTH_MODE=token"]);
        assert_eq!(env_of(&container, "RAY_ENABLE_K8S"), ["RAY_ENABLE_K8S_TOKEN_AUTH=true"]);
        assert_eq!(container["volumeMounts"].named("ray-token"), Some(&mount));
    }
    let pod = worker(spec(json!({"authOptions": options})));
    let projected = &pod["spec"]["volumes"].named("ray-token").unwrap()["projected"];
    assert_eq!(*projected, json!({"sources": [{"serviceAccountToken": {"path": "token"}}]}));
}

#[test]
fn a_variable_that_the_user_set_is_kept() {
    let own_token = head_container(json!({"env": [{"name": "RAY_AUTH_TOKEN", "value": "x"}]}));
    let pod = head(merged(own_token, spec(json!({"authOptions": {"mode": "token"}}))));
    assert_eq!(env_of(ray(&pod), "RAY_AUTH"), ["RAY_AUTH_TOKEN=x", "RAY_AUTH_MODE=token"]);
}
