//! The operator cleans a Redis that takes only TLS from a private CA, and only an ACL user.

use serde_json::{Value, json};

use super::options;
use super::site::{CleanupFixture, PASSWORD, sleeper};
use crate::redis::certificates::Certificates;
use crate::rig::{eventually, merged, template};

fn secret(name: &str, files: &Value) -> Value {
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": files})
}

/// Starts a Redis whose Service has the TLS port alone. The plain one is the test's way in.
async fn serve(site: &CleanupFixture, certificates: &Certificates, name: &str, more_config: &str) {
    let is_sentinel = more_config.contains("sentinel monitor");
    let rights = if is_sentinel {
        "+sentinel|masters"
    } else {
        "~* +scan +hscan +unlink +hset +hdel +cluster|slots"
    };
    let config = format!(
        "protected-mode no\ntls-port 6380\ntls-auth-clients no\ntls-ca-cert-file /given/ca.crt\n\
        tls-cert-file /given/server.crt\ntls-key-file /given/server.key\n\
        user default off\nuser test on nopass ~* &* +@all\nuser ray on >{PASSWORD} +info {rights}\n\
        {more_config}\n"
    );
    let mut files = json!({"redis.conf": config});
    for file in ["ca.crt", "server.crt", "server.key"] {
        files[file] = certificates.text(file).into();
    }
    // A Sentinel writes to its configuration.
    let mode = if is_sentinel { "--sentinel" } else { "--save ''" };
    let script =
        format!("cat /given/redis.conf >redis.conf && exec redis-server redis.conf {mode}");
    let container = json!({
        "name": "redis", "image": "redis", "command": ["sh", "-c", script], "workingDir": "/data",
        "volumeMounts": [{"name": "given", "mountPath": "/given"}, {"name": "data", "mountPath": "/data"}],
        "readinessProbe": {"tcpSocket": {"port": 6379}, "periodSeconds": 1},
    });
    let volumes = json!([{"name": "given", "secret": {"secretName": name}}, {"name": "data", "emptyDir": {}}]);
    let metadata = json!({"name": name, "labels": {"app": name}});
    let items = json!([
        secret(name, &files),
        {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"containers": [container], "volumes": volumes}},
        {"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": {"selector": {"app": name}, "ports": [{"port": 6380}]}},
    ]);
    site.apply(&json!({"apiVersion": "v1", "kind": "List", "items": items})).await.unwrap();
    site.kubectl(&["wait", "--for=condition=Ready", "pod", name, "--timeout=2m"]).await.unwrap();
}

/// A patch for a cluster that reaches this Service as the ACL user, with the CA from a Secret.
fn client_of(service: &str) -> Value {
    let container = json!({
        "env": [{"name": "RAY_REDIS_CA_CERT", "value": "/trust/ca.crt"}],
        "volumeMounts": [{"name": "trust", "mountPath": "/trust"}],
    });
    let volumes =
        json!({"spec": {"volumes": [{"name": "trust", "secret": {"secretName": "trust"}}]}});
    let template = merged(template(merged(sleeper(), container)), volumes);
    let address = format!("rediss://{service}:6380");
    merged(
        options(json!({"redisAddress": address, "redisUsername": {"value": "ray"}})),
        json!({"spec": {"headGroupSpec": {"template": template}}}),
    )
}

#[tokio::test]
async fn alone_behind_a_sentinel_and_as_a_cluster_after_the_secrets_have_gone() {
    let (site, certificates) =
        (CleanupFixture::new(&["--redis-cleanup=direct"]).await, Certificates::new());
    serve(&site, &certificates, "primary", "").await;
    let ip = site.kubectl(&["get", "pod/primary", "-o", "jsonpath={.status.podIP}"]).await.unwrap();
    let monitor = format!(
        "port 6379\ntls-replication yes\nsentinel monitor ray {ip} 6380 1\n\
        sentinel auth-user ray test\nsentinel auth-pass ray any"
    );
    serve(&site, &certificates, "sentinel", &monitor).await;
    serve(&site, &certificates, "shard", "cluster-enabled yes\ntls-cluster yes").await;
    site.redis_in("shard", &["CLUSTER", "ADDSLOTSRANGE", "0", "16383"]).await;
    eventually("the Cluster to form", async || {
        let info = site.redis_in("shard", &["CLUSTER", "INFO"]).await;
        info.contains("cluster_state:ok").then_some(())
    })
    .await;

    site.apply(&secret("trust", &json!({"ca.crt": certificates.text("ca.crt")}))).await.unwrap();
    for (service, holder) in [("primary", "primary"), ("sentinel", "primary"), ("shard", "shard")] {
        let key = format!("RAY{}@KV", site.add(&format!("by-{service}"), client_of(service)).await);
        assert_eq!(site.redis_in(holder, &["HSET", &key, "a", "b"]).await, "1");
    }
    for name in ["by-primary", "by-sentinel", "by-shard"] {
        site.await_condition(name, "Ready").await;
    }
    site.kubectl(&["delete", "secret", "redis", "trust"]).await.unwrap();
    site.kubectl(&["delete", "rayclusters", "--all"]).await.unwrap();
    site.assert_cleaned().await;
    for holder in ["primary", "shard"] {
        assert_eq!(site.redis_in(holder, &["KEYS", "*"]).await, "", "{holder}");
    }
}
