//! The parts of a RayJob's spec that are kept as text and sent to Ray as JSON.

use serde_json::{Map, Value};

use super::RayJobSpec;
use crate::{Problem, yaml};

impl RayJobSpec {
    /// `runtimeEnvYAML` as JSON, which is empty if the field is blank.
    pub fn runtime_env(&self) -> Result<Map<String, Value>, Problem> {
        const FIELD: &str = "spec.runtimeEnvYAML";
        match yaml::parse(FIELD, self.runtime_env_yaml.as_deref().unwrap_or_default())? {
            Value::Null => Ok(Map::new()),
            Value::Object(fields) => Ok(fields),
            _ => Err(Problem::new(
                FIELD,
                "it is not a mapping",
                "give keys such as `pip:`, `working_dir:` and `env_vars:`",
            )),
        }
    }

    /// `entrypointResources` as JSON, which is empty if the field is blank.
    pub fn resources(&self) -> Result<Map<String, Value>, Problem> {
        let text = self.entrypoint_resources.as_deref().unwrap_or_default().trim();
        if text.is_empty() {
            return Ok(Map::new());
        }
        let amounts = serde_json::from_str::<Map<_, _>>(text).ok();
        amounts.filter(|amounts| amounts.values().all(Value::is_number)).ok_or_else(|| {
            Problem::new(
                "spec.entrypointResources",
                "it is not a JSON object of names and numbers",
                r#"write it like {"TPU": 4}"#,
            )
        })
    }
}
