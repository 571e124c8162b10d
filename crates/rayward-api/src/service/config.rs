//! `serveConfigV2`, read and checked.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;
use serde_saphyr::Spanned;

use super::RayServiceSpec;
use crate::limits::MOST_APPLICATIONS;
use crate::{Problem, yaml};

const FIELD: &str = "spec.serveConfigV2";

/// A Serve config, as Ray's API takes it. `Debug` leaves out the content, which may hold secrets.
#[derive(Clone, PartialEq, Eq)]
pub struct ServeConfig(Arc<Value>);

impl RayServiceSpec {
    /// The Serve config, unless it is blank. Only what every release of Ray refuses is a problem here.
    pub fn serve_config(&self) -> Result<Option<ServeConfig>, Problem> {
        ServeConfig::parse(self.serve_config_v2.as_deref().unwrap_or_default())
    }
}

impl ServeConfig {
    /// Reads the text of a `serveConfigV2`. A blank one gives `None`.
    pub fn parse(text: &str) -> Result<Option<Self>, Problem> {
        let config = match yaml::parse(FIELD, text)? {
            Value::Null => return Ok(None),
            config if config["applications"].is_array() => config,
            _ => {
                let remedy = "start it with `applications:`, as `serve build` does";
                return Err(Problem::new(FIELD, "line 1: it has no list of applications", remedy));
            }
        };
        check_applications(&yaml::parse::<Outline>(FIELD, text)?.applications)?;
        Ok(Some(Self(Arc::new(config))))
    }

    /// The whole config.
    pub fn json(&self) -> &Value {
        &self.0
    }

    /// The names of its applications.
    pub fn applications(&self) -> impl Iterator<Item = &str> {
        self.0["applications"].as_array().into_iter().flatten().map(name_of)
    }
}

impl fmt::Debug for ServeConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ServeConfig").field(&self.applications().collect::<Vec<_>>()).finish()
    }
}

#[derive(Deserialize)]
struct Outline {
    applications: Vec<Spanned<Value>>,
}

fn name_of(application: &Value) -> &str {
    application["name"].as_str().unwrap_or("default")
}

fn check_applications(applications: &[Spanned<Value>]) -> Result<(), Problem> {
    if applications.len() > MOST_APPLICATIONS {
        let cause = format!(
            "it has {} applications, and the limit is {MOST_APPLICATIONS}",
            applications.len()
        );
        return Err(Problem::new(FIELD, cause, "split the service"));
    }
    let mut taken = HashMap::new();
    for Spanned { value: application, referenced, .. } in applications {
        let (line, name) = (referenced.line(), name_of(application));
        let problem = |cause, remedy| {
            Err(Problem::new(
                FIELD,
                format!("line {line}: the application {name:?} {cause}"),
                remedy,
            ))
        };
        if !application["import_path"].is_string() {
            return problem("has no import_path".to_owned(), "give one, such as module:app");
        }
        let prefix = application.get("route_prefix").map_or(Some("/"), Value::as_str);
        for (key, value) in [("name", Some(name)), ("route_prefix", prefix)] {
            if let Some(first) = value.and_then(|value| taken.insert((key, value), line)) {
                return problem(
                    format!("has the same {key} as the one at line {first}"),
                    "give each its own",
                );
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(text: &str) -> Result<Option<Value>, String> {
        let spec = RayServiceSpec { serve_config_v2: Some(text.to_owned()), ..Default::default() };
        spec.serve_config().map(|it| it.map(|it| it.json().clone())).map_err(|it| it.cause)
    }

    #[test]
    fn a_config_reads_the_same_however_it_was_saved() {
        let expected = json!({"applications": [{"import_path": "a:b", "args": {"fast": true}}]});
        for text in [
            "applications:\n- import_path: a:b\n  args: {fast: true}\n",
            "\u{feff}---\r\n# ours\r\napplications:\r\n  - import_path: a:b  # why\r\n    args: {fast: yes}\r\n",
            "applications:\n- <<: {import_path: 'a:b'}\n  args: {fast: false, fast: true}",
            r#"{"applications": [{"import_path": "a:b", "args": {"fast": true}}]}"#,
        ] {
            assert_eq!(read(text), Ok(Some(expected.clone())), "{text}");
        }
        assert_eq!([read(""), read(" \n# later\n")], [Ok(None), Ok(None)]);
    }

    #[test]
    fn a_mistake_is_given_with_its_line_and_without_its_text() {
        for (text, line, cause) in [
            ("applications:\n- import_path: a:b\n  key: hunter2: x\n", "line 3", "mapping"),
            ("applications:\n- import_path: a:b\n\tkey: hunter2\n", "line 2", "tab"),
            ("import_path: hunter2", "line 1", "no list of applications"),
            ("applications:\n\n- name: a\n  key: hunter2", "line 3", "no import_path"),
            (
                "applications:\n- {name: a, import_path: b}\n- {name: c, import_path: d}",
                "line 3",
                "same route_prefix",
            ),
            (
                "applications:\n- {import_path: b}\n- {import_path: d, route_prefix: null}",
                "line 3",
                "same name",
            ),
        ] {
            let said = read(text).unwrap_err();
            assert!(
                said.contains(line) && said.contains(cause) && !said.contains("hunter2"),
                "{said}"
            );
        }
    }

    #[test]
    fn an_alias_bomb_is_refused() {
        let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9));
        let text =
            format!("applications: []\na0: &a0 [x]\n{}", (1..12).map(level).collect::<String>());
        assert!(read(&text).is_err());
        let (long, copies) = ("x".repeat(100_000), "*a, ".repeat(50));
        assert!(read(&format!("applications: []\na: &a {long}\nb: [{copies}]")).is_err());
    }
}
