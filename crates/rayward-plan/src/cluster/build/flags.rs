//! The flags of `ray start`.

use std::collections::BTreeMap;

use super::container::Container;
use super::group::{Group, NodeType};
use super::{Blueprint, ports, ray_resources};

/// The boolean flags for which Ray wants a value. Its others are bare switches.
const BOOLEANS_WITH_VALUES: [&str; 3] = ["include-dashboard", "include-log-monitor", "log-color"];

pub(super) const AGENT_PORT_FLAG: &str = "dashboard-agent-listen-port";

/// Flags by name. Values are shell text: manifests rely on the shell to expand and unquote them.
pub(super) struct Flags(BTreeMap<String, String>);

impl Flags {
    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub(super) fn set(&mut self, name: &str, value: impl Into<String>) {
        self.0.insert(name.to_owned(), value.into());
    }

    pub(super) fn set_default(&mut self, name: &str, value: impl Into<String>) {
        self.0.entry(name.to_owned()).or_insert_with(|| value.into());
    }

    /// The `ray start` command. Users' scripts match on this text, so the spacing is KubeRay's.
    pub(super) fn command(&self, node_type: NodeType) -> String {
        let mut command = match node_type {
            NodeType::Head => "ray start --head ".to_owned(),
            NodeType::Worker => "ray start ".to_owned(),
        };
        for (name, value) in &self.0 {
            let is_switch = !BOOLEANS_WITH_VALUES.contains(&name.as_str());
            match value.to_ascii_lowercase().as_str() {
                "true" if is_switch => command.extend([" --", name, " "]),
                "false" if is_switch => {}
                _ => command.extend([" --", name, "=", value, " "]),
            }
        }
        command
    }
}

impl Blueprint<'_> {
    pub(super) fn flags(&self, group: &Group, ray: &Container) -> Flags {
        let mut flags = Flags(group.start_params.clone());
        flags.set("block", "true");
        flags.set_default("metrics-export-port", ports::METRICS.number.to_string());
        flags.set_default(AGENT_PORT_FLAG, ports::AGENT_PORT.to_string());
        match group.node_type {
            NodeType::Head => flags.set_default("dashboard-host", "0.0.0.0"),
            NodeType::Worker => flags.set_default("address", self.gcs_address_in_shell()),
        }
        if group.is_head() && self.cluster.spec.is_autoscaling() {
            flags.set("no-monitor", "true");
        }
        if !group.labels.is_empty() {
            let pairs: Vec<_> =
                group.labels.iter().map(|(key, value)| format!("{key}={value}")).collect();
            flags.set("labels", literal(&pairs.join(",")));
        }
        ray_resources::advertise(&mut flags, group, ray);
        flags
    }
}

/// Quotes `text` as one shell word, which neither the shell nor the kubelet's `$(NAME)` expansion
/// changes.
///
/// Legal labels need no quotes and get none, since quotes would reach Ray from a command that runs
/// `$KUBERAY_GEN_RAY_START_CMD`.
pub(super) fn literal(text: &str) -> String {
    if text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./=,".contains(c)) {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', r"'\''").replace('$', "$''"))
    }
}
