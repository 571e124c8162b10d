use serde_json::{Value, json};

use super::*;
use crate::cluster::fixtures::merged;

fn autoscaled(patch: Value) -> Value {
    merged(spec(json!({"enableInTreeAutoscaling": true})), patch)
}

fn sidecar(pod: &Value) -> &Value {
    pod["spec"]["containers"].named("autoscaler").unwrap()
}

#[test]
fn options_alone_change_nothing() {
    let patch = spec(json!({"autoscalerOptions": {"version": "v2"}}));
    assert_eq!(head(patch.clone())["spec"], head(json!({}))["spec"]);
    assert_eq!(
        built(patch, |it| [it.service_account(), it.role(), it.role_binding()]),
        [None, None, None]
    );
}

#[test]
fn the_version_sets_the_variable_and_the_restart_policy() {
    for (version, variable, policy) in [
        (json!("v2"), vec!["RAY_enable_autoscaler_v2=true"], json!("Never")),
        (json!("v1"), vec!["RAY_enable_autoscaler_v2=false"], json!(null)),
        (json!(null), vec![], json!(null)),
    ] {
        let patch = autoscaled(spec(json!({"autoscalerOptions": {"version": version}})));
        let (head, worker) = (head(patch.clone()), worker(patch));
        assert_eq!(env_of(ray(&head), "RAY_enable_autoscaler"), variable);
        assert_eq!(
            [&head["spec"]["restartPolicy"], &worker["spec"]["restartPolicy"]],
            [&policy, &policy]
        );
        assert_eq!(worker["spec"]["containers"].items().len(), 1);
    }
}

#[test]
fn options_replace_or_extend_the_sidecar() {
    let replacing = json!({
        "image": "mine", "imagePullPolicy": "Always", "resources": {"limits": {"cpu": "2"}},
        "securityContext": {"runAsUser": 0}, "command": ["sh"], "args": ["run"],
        "envFrom": [{"secretRef": {"name": "s"}}],
    });
    let extending = json!({"env": [{"name": "A", "value": "1"}], "volumeMounts": [{"name": "v", "mountPath": "/v"}]});
    let pod =
        head(autoscaled(spec(json!({"autoscalerOptions": merged(replacing.clone(), extending)}))));
    for (field, value) in replacing.as_object().unwrap() {
        assert_eq!(&sidecar(&pod)[field], value, "{field}");
    }
    assert_eq!(env_of(sidecar(&pod), "")[5..], ["A=1"]);
    assert_eq!(sidecar(&pod)["volumeMounts"][0]["name"], "v");
}

#[test]
fn the_sidecar_learns_a_custom_port_where_ray_can_take_it() {
    for (image, version, port, told) in [
        ("ray:2.60.0", "", "7000", true),
        ("myapp:latest", "2.61.0", "7000", true),
        ("ray:2.61.0", "", "6379", false),
        ("ray:2.59.0", "2.61.0", "7000", false),
        ("myapp:latest", "", "7000", false),
    ] {
        let group = json!({"rayStartParams": {"port": port}, "template": template(json!({"image": image}))});
        let pod = head(autoscaled(spec(json!({"rayVersion": version, "headGroupSpec": group}))));
        assert_eq!(
            script(sidecar(&pod)).contains(" --gcs-address 127.0.0.1:7000"),
            told,
            "{image} {version} {port}"
        );
    }
}

#[test]
fn the_sidecar_and_ray_share_one_log_directory() {
    let mount = json!({"name": "mine", "mountPath": "/tmp/ray/", "subPathExpr": "$(POD)"});
    let own = json!({"volumeMounts": [mount], "env": [{"name": "POD", "value": "p"}]});
    for patch in [head_container(own.clone()), spec(json!({"autoscalerOptions": own}))] {
        let pod = head(autoscaled(patch));
        for container in [ray(&pod), sidecar(&pod)] {
            assert_eq!(container["volumeMounts"].named("mine"), Some(&mount));
            assert_eq!(env_of(container, "POD"), ["POD=p"]);
        }
        assert!(!pod.to_string().contains("ray-logs"));
    }
}

#[test]
fn a_users_service_account_is_used_as_named() {
    let name = format!("1-{}", "a".repeat(60));
    for field in ["serviceAccountName", "serviceAccount"] {
        built(autoscaled(head_group(json!({"template": {"spec": {field: name}}}))), |blueprint| {
            assert_eq!(blueprint.service_account(), None);
            assert_eq!(blueprint.head_pod(0)["spec"]["serviceAccountName"], name);
            let binding = blueprint.role_binding().unwrap();
            assert_eq!(binding["subjects"][0]["name"], name);
            assert_eq!(binding["roleRef"]["name"], "demo");
        });
    }
}
