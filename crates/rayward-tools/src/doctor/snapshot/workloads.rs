//! What runs, and where.

use std::fmt;

use k8s_openapi::jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::Place;
use super::json::{condition, items, maybe, text, texts, time};
use crate::rescue::finalizers::FinalizerOwner;

pub(crate) struct Pod {
    pub(crate) node: Option<String>,
    pub(crate) claims: Vec<String>,
}

pub(crate) struct Node {
    /// The status of its Ready condition: True, False or Unknown.
    pub(crate) ready: String,
    pub(crate) since: Option<Timestamp>,
}

/// What may be a controller: a Deployment, StatefulSet or DaemonSet, or a pod with no owner.
pub(crate) struct Workload {
    pub(crate) kind: String,
    pub(crate) place: Place,
    pub(crate) wanted: u64,
    pub(crate) ready: u64,
    /// The user and the groups of its ServiceAccount.
    pub(crate) identities: [String; 4],
    /// Whether it is KubeRay or Rayward.
    pub(crate) operator: Option<FinalizerOwner>,
    /// The value of its `--watch-namespace`.
    pub(crate) watches: Option<String>,
}

pub(crate) struct Lease {
    pub(crate) place: Place,
    pub(crate) holder: Option<String>,
    pub(crate) renewed: Option<Timestamp>,
    pub(crate) duration: SignedDuration,
}

impl Pod {
    pub(super) fn read(pod: &Value) -> Self {
        let claim = |volume: &Value| {
            if volume["ephemeral"].is_object() {
                return Some(format!(
                    "{}-{}",
                    text(&pod["metadata"]["name"]),
                    text(&volume["name"])
                ));
            }
            maybe(&volume["persistentVolumeClaim"]["claimName"])
        };
        Self {
            node: maybe(&pod["spec"]["nodeName"]),
            claims: items(&pod["spec"]["volumes"]).filter_map(claim).collect(),
        }
    }
}

impl Node {
    pub(super) fn read(node: &Value) -> Self {
        let ready = condition(node, "Ready");
        Self {
            ready: maybe(&ready["status"]).unwrap_or_else(|| "Unknown".into()),
            since: time(&ready["lastTransitionTime"]),
        }
    }
}

impl Workload {
    pub(super) fn read(kind: &str, object: &Value) -> Self {
        let (spec, status) = (&object["spec"], &object["status"]);
        let count = |value: &Value| value.as_u64().unwrap_or(0);
        let template = &spec["template"]["spec"];
        let (pod, wanted, ready) = match kind {
            "Pod" => (spec, 1, (condition(object, "Ready")["status"] == "True").into()),
            "DaemonSet" => {
                (template, count(&status["desiredNumberScheduled"]), count(&status["numberReady"]))
            }
            _ => (template, count(&spec["replicas"]), count(&status["readyReplicas"])),
        };
        let place = Place::read(&object["metadata"]);
        let account = maybe(&pod["serviceAccountName"]).unwrap_or_else(|| "default".into());
        let containers = || items(&pod["containers"]);
        let words: Vec<_> =
            containers().flat_map(|it| [&it["command"], &it["args"]]).flat_map(texts).collect();
        let mut flags = words.iter().flat_map(|word| word.splitn(2, '='));
        let has_flag = flags.any(|flag| flag.trim_start_matches('-') == "watch-namespace");
        let is_tool = words.iter().any(|word| word == "janitor" || word == "drain");
        Self {
            kind: kind.to_owned(),
            identities: [
                format!("system:serviceaccount:{}:{account}", place.namespace),
                format!("system:serviceaccounts:{}", place.namespace),
                "system:serviceaccounts".into(),
                "system:authenticated".into(),
            ],
            place,
            wanted,
            ready,
            operator: containers().find_map(operator).filter(|_| !is_tool),
            watches: flags
                .next()
                .filter(|names| has_flag && !names.is_empty() && !names.contains('$'))
                .map(str::to_owned),
        }
    }

    pub(crate) fn serves(&self, namespace: Option<&str>) -> bool {
        let lists = |names: &String| names.split(',').any(|name| Some(name.trim()) == namespace);
        self.watches.as_ref().is_none_or(lists)
    }

    /// Whether one of its pods holds a Lease. A holder's identity starts with the name of its pod.
    pub(crate) fn holds(&self, lease: &Lease) -> bool {
        let rest = lease.holder.as_ref().and_then(|it| it.strip_prefix(&self.place.name));
        lease.place.namespace == self.place.namespace
            && rest.is_some_and(|rest| rest.starts_with(['-', '_']))
    }

    pub(crate) fn reference(&self) -> String {
        format!("{}/{}", self.kind.to_lowercase(), self.place.name)
    }
}

impl fmt::Display for Workload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.place)
    }
}

fn operator(container: &Value) -> Option<FinalizerOwner> {
    let image = text(&container["image"]);
    if image.rsplit('/').next().and_then(|it| it.split([':', '@']).next()) == Some("rayward") {
        return Some(FinalizerOwner::Rayward);
    }
    let is_kuberay = image.replace('/', "-").contains("kuberay-operator")
        || container["name"] == "kuberay-operator";
    is_kuberay.then_some(FinalizerOwner::KubeRay)
}

impl Lease {
    pub(super) fn read(lease: &Value) -> Self {
        let spec = &lease["spec"];
        Self {
            place: Place::read(&lease["metadata"]),
            holder: maybe(&spec["holderIdentity"]),
            renewed: time(&spec["renewTime"]),
            duration: SignedDuration::from_secs(spec["leaseDurationSeconds"].as_i64().unwrap_or(0)),
        }
    }
}
