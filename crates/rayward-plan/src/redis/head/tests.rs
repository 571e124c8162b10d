use serde_json::json;

use super::*;
use crate::Settings;
use crate::cluster::Planner;
use crate::cluster::fixtures::{cluster, merged, template};

fn head(patch: Value) -> Value {
    Planner::new(&cluster(patch), None, &Settings::default(), Timestamp::UNIX_EPOCH)
        .head_from_spec()
}

fn with_options(options: &Value, container: Value) -> Value {
    head(
        json!({"spec": {"gcsFaultToleranceOptions": options, "headGroupSpec": {"template": template(container)}}}),
    )
}

fn legacy(params: &Value, container: Value) -> Value {
    let head_group = json!({"rayStartParams": params, "template": template(container)});
    head(
        json!({"metadata": {"annotations": {keys::FT_ENABLED: "True"}}, "spec": {"headGroupSpec": head_group}}),
    )
}

fn from_secret(name: &str, key: &str) -> Value {
    json!({"name": name, "valueFrom": {"secretKeyRef": {"name": "redis", "key": key}}})
}

/// Resolves against the Secret `redis`, and also gives the names of all that was asked for.
fn resolve(pod: &Value) -> (Result<Option<Storage>, String>, Vec<Source>) {
    let data = [
        ("password", "hunter2"),
        ("host", "cache"),
        ("RAY_REDIS_ADDRESS", "bulk:1"),
        ("ca.crt", "BEGIN CERTIFICATE"),
        ("tls.key", "KEY"),
    ];
    let mut fetched = Fetched::new();
    loop {
        let result = match storage_of(pod, &fetched, "cluster.local") {
            Err(Unresolved::Needs(source)) => {
                let data = data.iter().filter(|_| source == Source::Secret("redis".into()));
                fetched.insert(
                    source.clone(),
                    data.map(|(key, value)| ((*key).to_owned(), (*value).to_owned())).collect(),
                );
                continue;
            }
            Err(Unresolved::Unknown(why)) => Err(why),
            Ok(storage) => Ok(storage),
        };
        return (result, fetched.into_keys().collect());
    }
}

fn storage(pod: &Value) -> Storage {
    resolve(pod).0.unwrap().unwrap()
}

#[test]
fn options_give_the_uid_and_read_only_the_secrets_that_matter() {
    let options = json!({"redisAddress": "redis:6379", "redisUsername": {"value": "ray"}, "redisPassword": from_secret("", "password")});
    let unrelated = json!({"name": "HF_TOKEN", "valueFrom": {"secretKeyRef": {"name": "other", "key": "token"}}});
    let (found, read) = resolve(&with_options(&options, json!({"env": [unrelated]})));
    let found = found.unwrap().unwrap();
    assert_eq!(
        (found.key().as_str(), read),
        ("redis:6379 demo-uid", vec![Source::Secret("redis".into())])
    );
    assert_eq!(
        (found.login.username.as_deref(), found.login.password.as_deref()),
        (Some("ray"), Some("hunter2"))
    );
}

#[test]
fn the_heads_own_variable_beats_the_spec() {
    let own = json!({"env": [{"name": STORAGE_NAMESPACE_VARIABLE, "value": "really"}]});
    let pod = with_options(
        &json!({"redisAddress": "redis:1", "externalStorageNamespace": "nominally"}),
        own,
    );
    assert_eq!(storage(&pod).storage_namespace, "really");
}

#[test]
fn the_address_is_what_the_container_would_see() {
    let address = |value: &str| json!({"name": "RAY_REDIS_ADDRESS", "value": value});
    let namespace =
        json!({"name": "NS", "valueFrom": {"fieldRef": {"fieldPath": "metadata.namespace"}}});
    for (container, expected) in [
        (json!({"env": [address("old:1"), address("new:1")]}), "new:1"),
        (
            json!({"env": [from_secret("HOST", "host"), namespace, address("$(HOST).$(NS):1")]}),
            "cache.ml:1",
        ),
        (
            json!({"envFrom": [{"secretRef": {"name": "redis"}}, {"configMapRef": {"name": "missing"}}]}),
            "bulk:1",
        ),
    ] {
        assert_eq!(storage(&legacy(&json!({}), container)).address.to_string(), expected);
    }
    let aliased = json!({"spec": {"hostAliases": [{"ip": "10.0.0.7", "hostnames": ["redis"]}]}});
    assert_eq!(
        storage(&merged(legacy(&json!({}), json!({"env": [address("redis:1")]})), aliased))
            .address
            .host,
        "10.0.0.7"
    );
}

#[test]
fn the_password_is_the_one_that_ray_is_given() {
    let env = |more: Value| json!({"env": [{"name": "RAY_REDIS_ADDRESS", "value": "redis://:in-url@redis:1"}, more]});
    for (param, variable, expected) in [
        (json!("literal"), json!({"name": "X"}), "literal"),
        (json!("'two words'"), json!({"name": "X"}), "two words"),
        (json!("${MINE}"), from_secret("MINE", "password"), "hunter2"),
        (
            json!("$REDIS_PASSWORD"),
            json!({"name": "REDIS_PASSWORD", "value": "a$$b$(c)"}),
            "a$b$(c)",
        ),
        (Value::Null, from_secret("REDIS_PASSWORD", "password"), "hunter2"),
        (Value::Null, json!({"name": "X"}), "in-url"),
    ] {
        let pod = legacy(&json!({"redis-password": param}), env(variable));
        assert_eq!(storage(&pod).login.password.as_deref(), Some(expected));
    }
}

#[test]
fn certificates_are_read_from_their_volumes() {
    let container = json!({
        "env": [{"name": "RAY_REDIS_CA_CERT", "value": "/tls/renamed.pem"}, {"name": "RAY_REDIS_CLIENT_KEY", "value": "/key"}],
        "volumeMounts": [{"name": "ca", "mountPath": "/tls/"}, {"name": "all", "mountPath": "/key", "subPath": "tls.key"}],
    });
    let pod = with_options(&json!({"redisAddress": "rediss://redis:1"}), container);
    assert_eq!(storage(&pod).certificates.ca_file.as_deref(), Some("/tls/renamed.pem"));

    let renamed =
        json!({"secret": {"name": "redis", "items": [{"key": "ca.crt", "path": "renamed.pem"}]}});
    let volumes = json!([{"name": "ca", "projected": {"sources": [renamed]}}, {"name": "all", "secret": {"secretName": "redis"}}]);
    let found = storage(&merged(pod, json!({"spec": {"volumes": volumes}}))).certificates;
    assert_eq!(
        (found.ca.as_deref(), found.client_key.as_deref(), found.ca_file),
        (Some("BEGIN CERTIFICATE"), Some("KEY"), None)
    );
}

#[test]
fn a_head_without_an_outside_redis_owes_nothing() {
    for pod in [
        head(json!({})),
        with_options(&json!({}), json!({})),
        with_options(&json!({"redisAddress": "localhost:6380"}), json!({})),
    ] {
        assert!(resolve(&pod).0.unwrap().is_none());
    }
}

#[test]
fn a_storage_namespace_that_cannot_be_read_is_never_guessed() {
    let doubling = (0..40).map(|_| json!({"name": STORAGE_NAMESPACE_VARIABLE, "value": format!("x$({STORAGE_NAMESPACE_VARIABLE})").repeat(2)}));
    for (env, cause) in [
        (json!([from_secret(STORAGE_NAMESPACE_VARIABLE, "absent")]), "the key absent of redis"),
        (
            json!([from_secret("A", "absent"), {"name": STORAGE_NAMESPACE_VARIABLE, "value": "$(A)"}]),
            "the source of A",
        ),
        (json!([{"name": STORAGE_NAMESPACE_VARIABLE, "value": ""}]), "is empty"),
        (doubling.collect(), "too many"),
        (
            json!([{"name": "A", "valueFrom": {"fileKeyRef": {"key": "A"}}}, {"name": STORAGE_NAMESPACE_VARIABLE, "value": "team$(A)"}]),
            "only the kubelet knows the value of A",
        ),
        (
            json!([{"name": STORAGE_NAMESPACE_VARIABLE, "value": "$(REDIS_SERVICE_HOST)"}]),
            "only the kubelet knows the value of REDIS_SERVICE_HOST",
        ),
    ] {
        let why = resolve(&with_options(&json!({"redisAddress": "redis:1"}), json!({"env": env})))
            .0
            .err()
            .unwrap();
        assert!(why.contains(cause), "{why}");
    }
}

#[test]
fn a_running_head_has_not_seen_later_edits_to_its_secrets() {
    let status = json!({"containerStatuses": [{"name": "ray", "state": {"running": {"startedAt": "1970-01-01T00:01:00Z"}}}]});
    let pod = merged(head(json!({})), json!({"status": status}));
    let recorded_at = [None, Some(59), Some(61)]
        .map(|second| second.map(|it| Timestamp::from_second(it).unwrap()));
    assert_eq!(recorded_at.map(|at| may_use_unrecorded_address(&pod, at)), [true, true, false]);
}

#[test]
fn the_start_parameter_address_wins_over_the_variable_and_a_scripts_flag_does_not() {
    let variable = json!({"name": "RAY_REDIS_ADDRESS", "value": "variable:1"});
    let container = json!({"env": [variable], "args": ["other --address=script:1"]});
    for (params, host) in [(json!({"address": "flag:1"}), "flag"), (json!({}), "variable")] {
        let storage = resolve(&legacy(&params, container.clone())).0.unwrap().unwrap();
        assert_eq!(storage.address.host, host);
    }
}
