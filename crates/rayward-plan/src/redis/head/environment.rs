//! The variables and mounted files that Ray's container sees.

use serde_json::Value;

use super::{Fetched, Source, Unresolved};
use crate::json::JsonExt;
use crate::redis::KeyRef;
use crate::redis::usage::ray_container;

/// The most `$(NAME)` expansions in one value, since each can double its length.
const MOST_EXPANSIONS: usize = 64;
const LONGEST_VALUE: usize = 64 * 1024;

pub(super) struct Environment<'a> {
    pub(super) pod: &'a Value,
    pub(super) fetched: &'a Fetched,
}

/// A variable. With a source but no value, its Secret or its key is missing.
#[derive(Default)]
pub(super) struct Setting {
    pub(super) value: Option<String>,
    pub(super) from: Option<KeyRef>,
}

impl Setting {
    pub(super) fn is_declared(&self) -> bool {
        self.value.is_some() || self.from.is_some()
    }
}

impl Environment<'_> {
    pub(super) fn get(&self, name: &str) -> Result<Setting, Unresolved> {
        self.before(self.ray()["env"].items().len(), name, &mut 0)
    }

    /// Reads a variable that must be known if it is declared at all.
    pub(super) fn required(&self, name: &str) -> Result<Option<String>, Unresolved> {
        match self.get(name)? {
            Setting {
                value: None,
                from:
                    Some(KeyRef { source: Source::Secret(object) | Source::ConfigMap(object), key }),
            } => Err(Unresolved::Unknown(format!(
                "{name} comes from the key {key} of {object}, which is missing or may not be read"
            ))),
            setting => Ok(setting.value),
        }
    }

    /// The text of a file, if it is mounted from a Secret or ConfigMap.
    pub(super) fn file(&self, path: &str) -> Result<Option<String>, Unresolved> {
        Ok(self.mounted(path)?.into_iter().find(|(rest, _)| rest.is_empty()).map(|(_, text)| text))
    }

    /// The texts of the files under a folder, if they are mounted from a Secret or ConfigMap.
    pub(super) fn folder(&self, path: &str) -> Result<Vec<String>, Unresolved> {
        Ok(self.mounted(path)?.into_iter().map(|(_, text)| text).collect())
    }

    /// A variable as the first `end` entries of `env` leave it.
    fn before(
        &self,
        end: usize,
        name: &str,
        expansions: &mut usize,
    ) -> Result<Setting, Unresolved> {
        let entries = self.ray()["env"].items()[..end].iter().enumerate();
        for (index, entry) in entries.rev().filter(|(_, entry)| entry["name"] == name) {
            let source = &entry["valueFrom"];
            let setting = match (
                reference(source, "secretKeyRef", "configMapKeyRef"),
                source["fieldRef"]["fieldPath"].as_str(),
            ) {
                (Some((source, selector)), _) => match self.key(source, text(&selector["key"]))? {
                    Setting { value: None, .. } if selector["optional"] == true => continue,
                    setting => setting,
                },
                (None, Some(path)) => Setting { value: Some(self.field(name, path)?), from: None },
                (None, None) if source.as_object().is_some_and(|it| !it.is_empty()) => {
                    return Err(known_only_to_the_kubelet(name));
                }
                (None, None) => Setting {
                    value: Some(self.expand(text(&entry["value"]), index, expansions)?),
                    from: None,
                },
            };
            return Ok(setting);
        }
        for entry in self.ray()["envFrom"].items().iter().rev() {
            let key = name.strip_prefix(text(&entry["prefix"]));
            let Some(((source, _), key)) = reference(entry, "secretRef", "configMapRef").zip(key)
            else {
                continue;
            };
            let setting = self.key(source, key)?;
            if setting.value.is_some() {
                return Ok(setting);
            }
        }
        Ok(Setting::default())
    }

    /// Kubernetes' expansion: `$(NAME)` of an earlier variable, and `$$` for a dollar sign.
    fn expand(
        &self,
        mut rest: &str,
        index: usize,
        expansions: &mut usize,
    ) -> Result<String, Unresolved> {
        let mut expanded = String::new();
        while let Some((plain, after)) = rest.split_once('$') {
            expanded.push_str(plain);
            rest = if let Some((name, after)) =
                after.strip_prefix('(').and_then(|after| after.split_once(')'))
            {
                *expansions += 1;
                if *expansions > MOST_EXPANSIONS || expanded.len() > LONGEST_VALUE {
                    return Err(Unresolved::Unknown(
                        "the head's environment variables have too many $(NAME) references"
                            .to_owned(),
                    ));
                }
                match self.before(index, name, expansions)? {
                    Setting { value: Some(value), .. } => expanded.push_str(&value),
                    Setting { from: Some(_), .. } => {
                        return Err(Unresolved::Unknown(format!(
                            "the source of {name} is missing or may not be read"
                        )));
                    }
                    _ if may_be_service_link(name) => return Err(known_only_to_the_kubelet(name)),
                    _ => expanded.extend(["$(", name, ")"]),
                }
                after
            } else {
                expanded.push('$');
                after.strip_prefix('$').unwrap_or(after)
            };
        }
        Ok(expanded + rest)
    }

    fn field(&self, variable: &str, path: &str) -> Result<String, Unresolved> {
        let (field, key) = path
            .strip_suffix("']")
            .and_then(|path| path.split_once("['"))
            .map_or((path, None), |(field, key)| (field, Some(key)));
        let value = field.split('.').fold(self.pod, |value, part| &value[part]);
        match key {
            Some(key) => Ok(text(&value[key]).to_owned()),
            None => value.as_str().map(str::to_owned).ok_or_else(|| {
                Unresolved::Unknown(format!(
                    "{variable} comes from {path}, which the pod does not have yet"
                ))
            }),
        }
    }

    fn key(&self, source: Source, key: &str) -> Result<Setting, Unresolved> {
        let value = self.data(&source)?.get(key).cloned();
        Ok(Setting { value, from: Some(KeyRef { source, key: key.to_owned() }) })
    }

    /// The files at or under `path`, each with the rest of its path.
    fn mounted(&self, path: &str) -> Result<Vec<(String, String)>, Unresolved> {
        let covers = |mount: &&Value| below(path, text(&mount["mountPath"])).is_some();
        let Some(mount) = self.ray()["volumeMounts"]
            .items()
            .iter()
            .filter(covers)
            .max_by_key(|it| text(&it["mountPath"]).len())
        else {
            return Ok(Vec::new());
        };
        let inside = format!(
            "{}/{}",
            text(&mount["subPath"]),
            below(path, text(&mount["mountPath"])).unwrap_or_default()
        );
        let volume =
            self.pod["spec"]["volumes"].named(text(&mount["name"])).unwrap_or(&Value::Null);
        let mut files = Vec::new();
        for projection in std::iter::once(volume).chain(volume["projected"]["sources"].items()) {
            let Some((source, selector)) = reference(projection, "secret", "configMap") else {
                continue;
            };
            for (key, content) in self.data(&source)? {
                let items = selector["items"].items();
                let renamed =
                    items.iter().filter(|item| item["key"] == *key).map(|item| text(&item["path"]));
                let names = renamed.chain(items.is_empty().then_some(key.as_str()));
                files.extend(
                    names.filter_map(|name| {
                        Some((below(name, &inside)?.to_owned(), content.clone()))
                    }),
                );
            }
        }
        Ok(files)
    }

    fn data(
        &self,
        source: &Source,
    ) -> Result<&std::collections::BTreeMap<String, String>, Unresolved> {
        self.fetched.get(source).ok_or_else(|| Unresolved::Needs(source.clone()))
    }

    fn ray(&self) -> &Value {
        ray_container(&self.pod["spec"])
    }
}

/// Whether it is named like the variables that a kubelet sets for each Service in the namespace.
fn may_be_service_link(name: &str) -> bool {
    name.ends_with("_SERVICE_HOST") || name.ends_with("_PORT") || name.contains("_PORT_")
}

fn known_only_to_the_kubelet(name: &str) -> Unresolved {
    Unresolved::Unknown(format!(
        "only the kubelet knows the value of {name}; write it out, or take it from a Secret or ConfigMap"
    ))
}

/// The Secret or ConfigMap that one of two fields names, and that field.
fn reference<'a>(holder: &'a Value, secret: &str, config_map: &str) -> Option<(Source, &'a Value)> {
    let name = |selector: &Value| {
        selector["name"].as_str().or(selector["secretName"].as_str()).map(str::to_owned)
    };
    let (secret, config_map) = (&holder[secret], &holder[config_map]);
    name(secret)
        .map(|name| (Source::Secret(name), secret))
        .or_else(|| Some((Source::ConfigMap(name(config_map)?), config_map)))
}

/// What is left of `path` under `folder`, which is empty for the folder itself.
fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let (path, folder) = (path.trim_matches('/'), folder.trim_matches('/'));
    let rest = path.strip_prefix(folder)?;
    if folder.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
