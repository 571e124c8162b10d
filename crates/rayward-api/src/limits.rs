//! The limits that keep one object from using up the operator's memory. Each is well above real use.

/// The worker groups of one cluster.
pub const MOST_GROUPS: usize = 1_000;
/// The worker pods that one cluster wants, over all its groups.
pub const MOST_WORKERS: i64 = 20_000;
/// The pods of one multi-host replica, which is created in one go.
pub const MOST_HOSTS: i32 = 4_096;
/// The bytes of one pod template, as JSON.
pub const LARGEST_TEMPLATE: usize = 512 << 10;
/// The fields and list items of one pod template.
pub const MOST_TEMPLATE_VALUES: usize = 10_000;
/// The fields and list items of all Kubernetes objects in one cluster's spec.
pub const MOST_SPEC_VALUES: usize = 100_000;
/// The bytes of all Kubernetes objects in one cluster's spec, with shared rules counted once per group.
pub const LARGEST_SPEC: usize = 4 << 20;
/// The nodes of the YAML in `serveConfigV2` or `runtimeEnvYAML`, once aliases are expanded.
pub const MOST_YAML_NODES: usize = 50_000;
/// The bytes of text in that YAML, once aliases are expanded.
pub const LARGEST_YAML: usize = 2 << 20;
/// The Serve applications of one cluster.
pub const MOST_APPLICATIONS: usize = 1_000;
/// The Serve deployments of one cluster.
pub const MOST_DEPLOYMENTS: usize = 10_000;
