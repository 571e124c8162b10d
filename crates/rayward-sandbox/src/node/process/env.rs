//! A container's environment, by the kubelet's rules.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use k8s_openapi::api::core::v1::{Container, EnvFromSource, EnvVarSource};

use super::{
    downward::Downward,
    sources::{Source, Sources},
};
use crate::supervisor::network::API_SERVICE_IP;

pub(super) type Env = BTreeMap<String, String>;

/// What must be fetched before [`declared`] can be called.
pub(super) fn references(container: &Container) -> Vec<Source> {
    let whole = container.env_from.iter().flatten().filter_map(|from| Some(whole_source(from)?.0));
    let keys = container
        .env
        .iter()
        .flatten()
        .filter_map(|var| Some(key_source(var.value_from.as_ref()?)?.0));
    whole.chain(keys).collect()
}

fn whole_source(from: &EnvFromSource) -> Option<(Source, Option<bool>)> {
    let secret = from.secret_ref.as_ref().map(|it| (Source::Secret(it.name.clone()), it.optional));
    secret.or(from
        .config_map_ref
        .as_ref()
        .map(|it| (Source::ConfigMap(it.name.clone()), it.optional)))
}

fn key_source(from: &EnvVarSource) -> Option<(Source, &String, Option<bool>)> {
    let secret = from
        .secret_key_ref
        .as_ref()
        .map(|it| (Source::Secret(it.name.clone()), &it.key, it.optional));
    secret.or(from
        .config_map_key_ref
        .as_ref()
        .map(|it| (Source::ConfigMap(it.name.clone()), &it.key, it.optional)))
}

/// The variables that Kubernetes sets, which are those that `$(NAME)` can refer to. The last of a name wins.
pub(super) fn declared(
    container: &Container,
    downward: &Downward,
    sources: &Sources,
) -> Result<Env> {
    let text = |bytes: &Vec<u8>| String::from_utf8_lossy(bytes).into_owned();
    let mut env = Env::from([
        ("KUBERNETES_SERVICE_HOST".into(), API_SERVICE_IP.to_string()),
        ("KUBERNETES_SERVICE_PORT".into(), "443".into()),
        ("KUBERNETES_SERVICE_PORT_HTTPS".into(), "443".into()),
    ]);
    for from in container.env_from.iter().flatten() {
        let (source, optional) = whole_source(from).context("an envFrom entry names no source")?;
        let prefix = from.prefix.as_deref().unwrap_or_default();
        let data = sources.all(&source, optional)?.into_iter().flatten();
        env.extend(data.map(|(key, value)| (format!("{prefix}{key}"), text(value))));
    }
    for var in container.env.iter().flatten() {
        let value = match &var.value_from {
            None => Some(expand(var.value.as_deref().unwrap_or_default(), &env)),
            Some(EnvVarSource { field_ref: Some(field), .. }) => {
                Some(downward.field(&field.field_path)?)
            }
            Some(EnvVarSource { resource_field_ref: Some(it), .. }) => {
                Some(downward.resource(it, Some(container))?)
            }
            Some(from) => match key_source(from) {
                Some((source, key, optional)) => sources.key(&source, key, optional)?.map(text),
                None => bail!("the sandbox does not support the valueFrom of {}", var.name),
            },
        };
        env.extend(value.map(|value| (var.name.clone(), value)));
    }
    Ok(env)
}

/// Replaces `$(NAME)` where the name is known, and `$$` with `$`.
pub(super) fn expand(mut text: &str, env: &Env) -> String {
    let mut expanded = String::new();
    while let Some((before, after)) = text.split_once('$') {
        expanded.push_str(before);
        if let Some((name, rest)) =
            after.strip_prefix('(').and_then(|reference| reference.split_once(')'))
        {
            expanded.push_str(&env.get(name).cloned().unwrap_or_else(|| format!("$({name})")));
            text = rest;
        } else {
            expanded.push('$');
            text = after.strip_prefix('$').unwrap_or(after);
        }
    }
    expanded + text
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use serde_json::{Value, from_value, json};

    use super::*;

    fn resolve(container: Value) -> Result<Env> {
        let pod =
            from_value(json!({"metadata": {"name": "head", "labels": {"ray.io/group": "small"}}}))
                .unwrap();
        let data = BTreeMap::from([("TOKEN".into(), b"$(POD)".to_vec())]);
        let sources = Sources(BTreeMap::from([(Source::Secret("auth".into()), data)]));
        declared(
            &from_value(container).unwrap(),
            &Downward { pod: &pod, address: Ipv4Addr::LOCALHOST },
            &sources,
        )
    }

    #[test]
    fn only_known_references_expand() {
        let env = Env::from([("A".into(), "$(B)".into()), ("B".into(), "b".into())]);
        for (text, expected) in [
            ("<$(B)$(B)>", "<bb>"),
            ("$(A)", "$(B)"),
            ("$$(B) $$", "$(B) $"),
            ("$(date +%s) ${B} $B", "$(date +%s) ${B} $B"),
            ("$(B $", "$(B $"),
        ] {
            assert_eq!(expand(text, &env), expected);
        }
    }

    #[test]
    fn a_value_sees_earlier_variables_only_and_a_secret_is_never_expanded() {
        let env = resolve(json!({"envFrom": [{"prefix": "ALL_", "secretRef": {"name": "auth"}}], "env": [
            {"name": "POD", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}},
            {"name": "BOTH", "value": "$(POD)/$(GROUP)"},
            {"name": "GROUP", "valueFrom": {"fieldRef": {"fieldPath": "metadata.labels['ray.io/group']"}}},
            {"name": "ONE", "valueFrom": {"secretKeyRef": {"name": "auth", "key": "TOKEN"}}},
        ]}))
        .unwrap();
        assert_eq!(
            ["BOTH", "GROUP", "ONE", "ALL_TOKEN"].map(|name| &env[name]),
            ["head/$(GROUP)", "small", "$(POD)", "$(POD)"]
        );
    }

    #[test]
    fn what_is_missing_is_an_error_unless_it_is_optional() {
        let from = |reference| {
            resolve(json!({"env": [{"name": "X", "valueFrom": {"secretKeyRef": reference}}]}))
        };
        assert_eq!(
            from(json!({"name": "other", "key": "k"})).unwrap_err().to_string(),
            "secret \"other\" not found"
        );
        assert_eq!(
            from(json!({"name": "auth", "key": "k"})).unwrap_err().to_string(),
            "couldn't find key k in secret \"auth\""
        );
        assert!(
            !from(json!({"name": "other", "key": "k", "optional": true}))
                .unwrap()
                .contains_key("X")
        );
    }
}
