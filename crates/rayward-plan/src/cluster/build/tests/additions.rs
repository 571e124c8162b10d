//! The containers and commands that Rayward adds to a template.

use std::process::Command;

use super::*;

#[test]
fn the_autoscaler_is_confined_like_ray_and_gets_none_of_its_privileges() {
    let context = json!({
        "runAsNonRoot": true, "allowPrivilegeEscalation": false, "seccompProfile": {"type": "RuntimeDefault"},
        "capabilities": {"drop": ["ALL"]},
    });
    let privileges = json!({"privileged": true, "capabilities": {"add": ["SYS_PTRACE"]}});
    let ray = json!({"imagePullPolicy": "Always", "securityContext": crate::merged(context.clone(), privileges)});
    let pod = head(spec(
        json!({"enableInTreeAutoscaling": true, "headGroupSpec": {"template": template(ray)}}),
    ));
    let autoscaler = &pod["spec"]["containers"][1];
    assert_eq!(
        [&autoscaler["securityContext"], &autoscaler["imagePullPolicy"]],
        [&context, &json!("Always")]
    );
}

#[test]
fn a_templates_own_gcs_wait_is_merged_in_its_place() {
    let own = json!({"name": "wait-gcs-ready", "image": "small", "env": [{"name": "RAY_IP", "value": "x"}]});
    let mut pod = template(json!({}));
    pod["spec"]["initContainers"] = json!([own, {"name": "later"}]);
    let pod = worker(spec(json!({"workerGroupSpecs": [group(json!({"template": pod}))]})));
    let [wait, later] = pod["spec"]["initContainers"].items() else { panic!("{pod:#}") };
    assert_eq!([&wait["image"], &later["name"]], ["small", "later"]);
    assert!(wait["args"][0].as_str().unwrap().contains("/dev/tcp/"));
}

/// The arguments that bash gives to `ray`, for a container's script.
fn arguments(container: &Value, secret: &str) -> Vec<String> {
    let script = format!(
        "ray() {{ printf '%s\\0' \"$@\" >&3; }}; exec 3>&1 >/dev/null; {}",
        container["args"][0].as_str().unwrap()
    );
    let mut bash = Command::new("bash");
    bash.args(["-c", &script]).envs([("REDIS_PASSWORD", secret), ("REDIS_USERNAME", secret)]);
    let output = String::from_utf8(bash.output().unwrap().stdout).unwrap();
    output.split_terminator('\0').map(str::to_owned).collect()
}

#[test]
fn every_value_that_rayward_fills_in_reaches_ray_as_one_argument() {
    const AWKWARD: &str = "a b\t* 'c\" `d` $e; \\f";
    let credential = json!({"value": "x"});
    let patch = spec(json!({
        "gcsFaultToleranceOptions": {"redisAddress": "r", "redisPassword": credential, "redisUsername": credential},
        "headGroupSpec": {
            "resources": {AWKWARD: "1"},
            "headService": {"metadata": {"name": AWKWARD}},
            "rayStartParams": {"temp-dir": "$REDIS_USERNAME"},
        },
    }));
    let of_head = arguments(&head(patch.clone())["spec"]["containers"][0], AWKWARD);
    for flag in ["redis-password", "redis-username"] {
        assert!(of_head.contains(&format!("--{flag}={AWKWARD}")), "{of_head:?}");
    }
    let resources = of_head.iter().find_map(|it| it.strip_prefix("--resources=")).unwrap();
    assert_eq!(serde_json::from_str::<Value>(resources).unwrap(), json!({AWKWARD: 1}));
    assert!(of_head.contains(&"--temp-dir=a".to_owned()), "a user's own parameter is shell text");

    let (pod, address) = (worker(patch), format!("{AWKWARD}.ml.svc.cluster.local:6379"));
    assert!(arguments(&pod["spec"]["containers"][0], "").contains(&format!("--address={address}")));
    let wait =
        pod["spec"]["initContainers"][0]["args"][0].as_str().unwrap().lines().next().unwrap();
    let script = format!(r#"{wait}; printf %s "$gcs_host:$gcs_port""#);
    let output = std::process::Command::new("bash").args(["-c", &script]).output().unwrap();
    assert_eq!(String::from_utf8(output.stdout).unwrap(), address);
}

#[test]
fn a_worker_waits_behind_a_proxy_that_hangs_up_and_asks_ray_only_about_a_silent_gcs() {
    use std::io::Write;

    for greeting in [&b"\0\0\x18\x04"[..], b""] {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let mut bash = std::process::Command::new("bash");
        let script = concat!("ray() { echo ray $1; }\n", include_str!("../wait_for_gcs.sh"));
        bash.args(["-c", script]).env("gcs_host", "127.0.0.1");
        bash.env("gcs_port", listener.local_addr().unwrap().port().to_string());
        let server = std::thread::spawn(move || {
            drop(listener.accept());
            let (mut gcs, _) = listener.accept().unwrap();
            gcs.write_all(greeting).unwrap();
            gcs
        });
        let printed = String::from_utf8(bash.output().unwrap().stdout).unwrap();
        assert!(printed.starts_with("Waiting") && printed.ends_with("is ready.\n"), "{printed}");
        assert_eq!(printed.contains("ray health-check"), greeting.is_empty(), "{printed}");
        server.join().unwrap();
    }
}
