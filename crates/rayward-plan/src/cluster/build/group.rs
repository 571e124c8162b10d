//! What the head group and a worker group have in common.

use std::collections::BTreeMap;

use rayward_api::{HeadGroupSpec, WorkerGroupSpec, keys};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum NodeType {
    Head,
    Worker,
}

impl NodeType {
    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Head => "head",
            Self::Worker => "worker",
        }
    }
}

pub(super) struct Group<'a> {
    pub(super) node_type: NodeType,
    pub(super) name: &'a str,
    pub(super) start_params: &'a BTreeMap<String, String>,
    pub(super) resources: &'a BTreeMap<String, String>,
    pub(super) labels: &'a BTreeMap<String, String>,
}

impl<'a> Group<'a> {
    pub(super) fn head(spec: &'a HeadGroupSpec) -> Self {
        Self {
            node_type: NodeType::Head,
            name: keys::HEAD_GROUP_NAME,
            start_params: &spec.ray_start_params,
            resources: &spec.resources,
            labels: &spec.labels,
        }
    }

    pub(super) fn workers(spec: &'a WorkerGroupSpec) -> Self {
        Self {
            node_type: NodeType::Worker,
            name: &spec.group_name,
            start_params: &spec.ray_start_params,
            resources: &spec.resources,
            labels: &spec.labels,
        }
    }

    pub(super) fn is_head(&self) -> bool {
        self.node_type == NodeType::Head
    }
}
