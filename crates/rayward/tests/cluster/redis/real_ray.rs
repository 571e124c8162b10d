//! Both layouts, as Ray itself writes them.

use k8s_openapi::api::core::v1::Pod;
use ray_client::redis::{Reach, Store, Target, job};
use rayward_sandbox::{Node, Sandbox, Version};
use serde_json::{Value, json};

use super::{marker, order};
use crate::rig::{RAYWARD, Rig, eventually, turn_for_real_ray};

/// Storage namespaces, each with the Ray that writes it.
const RAYS: [(&str, Version); 2] = [("new", Version::RAY), ("old", Version(2, 9, 3))];

#[tokio::test]
async fn both_payers_erase_all_that_an_old_and_a_new_ray_wrote() {
    let _turn = turn_for_real_ray().await;
    let builder = Sandbox::builder(RAYWARD).node(Node::Process).ray(RAYS.map(|(_, ray)| ray));
    let sandbox = builder.start().await.unwrap();
    let rig = Rig::on(&sandbox).await;
    let host = run_pod(&rig, "redis", json!({"image": "redis"}), "Running").await;
    let cli = async |command: &[&str]| {
        let argv = ["redis-cli", "--raw"].iter().chain(command);
        let output = sandbox.exec(&rig.namespace, "redis", None, argv).await.unwrap().output();
        String::from_utf8(output.await.unwrap().stdout).unwrap().trim().to_owned()
    };
    eventually("Redis", async || (cli(&["PING"]).await == "PONG").then_some(())).await;
    futures::future::join_all(RAYS.map(|(name, ray)| run_head(&rig, name, ray, &host))).await;
    // Each payer gets the same keys.
    let copy = "for _, key in ipairs(redis.call('KEYS', '*')) do \
        redis.call('COPY', key, key, 'DB', 1) end";
    cli(&["EVAL", copy, "0"]).await;

    let (namespace, name) = (rig.namespace.clone(), "redis".to_owned());
    let pod = rayward_sandbox::Target::Pod { namespace, name, port: 6379 };
    let forward = sandbox.forward(&pod, None).unwrap();
    let from_here = Target {
        host: "127.0.0.1".into(),
        port: forward.address().port(),
        tls: None,
        username: None,
        password: None,
        search: Vec::new(),
        reach: Reach::Anywhere,
    };
    let mut store = Store::connect(&from_here).await.unwrap();
    let found = store.storage_namespaces().await.unwrap();
    assert!(found.len() == 2 && found["old"] == 1 && found["new"] > 1, "{found:?}");
    for (name, _) in RAYS {
        assert_eq!(store.has_state(name).await, Ok(true));
        let keys = rayward_cleanup::find_keys(&mut store, name).await.unwrap();
        assert_eq!(store.delete(&keys, || true).await, Ok(found[name]));
    }
    assert_eq!(cli(&["KEYS", "*"]).await, "");

    cli(&["SWAPDB", "0", "1"]).await;
    assert_eq!(store.storage_namespaces().await.unwrap(), found);
    let from_a_pod = Target { host, port: 6379, reach: Reach::Remote, ..from_here };
    for (name, ray) in RAYS {
        let order = order(&from_a_pod, &marker(name)).to_json();
        let container = json!({
            "image": format!("rayproject/ray:{ray}"),
            "command": ["python", "-c", job::SCRIPT],
            "env": [{"name": job::ORDER_VARIABLE, "value": order}],
        });
        run_pod(&rig, &format!("clean-{name}"), container, "Succeeded").await;
    }
    assert_eq!(cli(&["KEYS", "*"]).await, "");
}

/// Starts a head and runs a job. The head ends with its container.
async fn run_head(rig: &Rig<'_>, storage_namespace: &str, ray: Version, redis: &str) {
    let script = "ray start --head --include-dashboard=false --num-cpus=0 \
        && python -c 'import ray; ray.init(address=\"auto\")'";
    let container = json!({
        "image": format!("rayproject/ray:{ray}"),
        "command": ["bash", "-c", script],
        "env": [
            {"name": "RAY_REDIS_ADDRESS", "value": format!("{redis}:6379")},
            {"name": "RAY_external_storage_namespace", "value": storage_namespace},
            {"name": "RAY_AUTH_MODE", "value": "disabled"},
        ],
    });
    run_pod(rig, storage_namespace, container, "Succeeded").await;
}

/// Waits for the phase, and gives the pod's address.
async fn run_pod(rig: &Rig<'_>, name: &str, mut container: Value, phase: &str) -> String {
    container["name"] = name.into();
    let spec = json!({"restartPolicy": "Never", "containers": [container]});
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec});
    rig.apply(&pod).await.unwrap();
    let status = eventually(name, async || {
        let status = rig.api::<Pod>().get(name).await.unwrap().status?;
        [phase, "Failed"].contains(&status.phase.as_deref()?).then_some(status)
    })
    .await;
    let log = rig.sandbox.logs(&rig.namespace, name, None).await;
    assert_eq!(status.phase.unwrap(), phase, "{log:?}");
    status.pod_ip.unwrap_or_default()
}
