//! Ray's autoscaler: its container in the head pod, and its RBAC objects.

use rayward_api::cluster::{AutoscalerOptions, AutoscalerVersion, IdleTerminationPolicy};
use rayward_api::{Embedded, RayVersion, keys};
use serde_json::{Value, json};

use super::container::{Container, env, field_env, guaranteed, label_env};
use super::draft::Draft;
use super::group::{Group, NodeType};
use super::{Blueprint, command, image, names, non_empty, ports};
use crate::json::JsonExt;

const RBAC_GROUP: &str = "rbac.authorization.k8s.io";
const RBAC_VERSION: &str = "rbac.authorization.k8s.io/v1";

/// Annotation on a Role that lets the autoscaler delete its cluster. Only metadata of Roles is watched.
pub(crate) const MAY_DELETE: &str = "rayward.dev/may-delete-cluster";

const START: &str = "ray kuberay-autoscaler --cluster-name $(RAY_CLUSTER_NAME) --cluster-namespace $(RAY_CLUSTER_NAMESPACE)";

/// The first Ray release whose autoscaler takes `--gcs-address`. Earlier ones exit when given it.
const GCS_ADDRESS_FLAG_SINCE: RayVersion = RayVersion::new(2, 60, 0);

impl Blueprint<'_> {
    /// The autoscaler's ServiceAccount, unless the head's template names one.
    pub(crate) fn service_account(&self) -> Option<Value> {
        let mut account = json!({});
        for secret in self.head_template["spec"]["imagePullSecrets"].items() {
            account.push_at(&["imagePullSecrets"], secret.clone());
        }
        self.rbac_child("v1", "ServiceAccount", account)
            .filter(|_| self.own_service_account().is_none())
    }

    pub(crate) fn role(&self) -> Option<Value> {
        let mut rules = vec![
            json!({"apiGroups": [""], "resources": ["pods"], "verbs": ["get", "list", "watch", "patch"]}),
            json!({"apiGroups": [""], "resources": ["pods/resize"], "verbs": ["patch"]}),
            json!({"apiGroups": ["ray.io"], "resources": ["rayclusters"], "verbs": ["get", "patch"]}),
        ];
        let idle = self.cluster.spec.idle_termination_options.as_ref();
        let may_delete = idle.is_some_and(|it| it.policy == Some(IdleTerminationPolicy::Delete));
        if may_delete {
            rules.push(json!({
                "apiGroups": ["ray.io"], "resources": ["rayclusters"], "resourceNames": [self.name], "verbs": ["delete"],
            }));
        }
        let mut role = self.rbac_child(RBAC_VERSION, "Role", json!({"rules": rules}))?;
        if may_delete {
            role.set_at(&["metadata", "annotations", MAY_DELETE], "true");
        }
        Some(role)
    }

    pub(crate) fn role_binding(&self) -> Option<Value> {
        let binding = json!({
            "roleRef": {"apiGroup": RBAC_GROUP, "kind": "Role", "name": names::shortened(self.name)},
            "subjects": [{"kind": "ServiceAccount", "name": self.service_account_name(), "namespace": self.namespace}],
        });
        self.rbac_child(RBAC_VERSION, "RoleBinding", binding)
    }

    pub(super) fn add_autoscaling(&self, draft: &mut Draft, group: &Group) {
        if !self.cluster.spec.is_autoscaling() {
            return;
        }
        let options = self.cluster.spec.autoscaler_options.clone().unwrap_or_default();
        let is_v2 = options.version.map(|version| version == AutoscalerVersion::V2);
        if is_v2 == Some(true) {
            // Autoscaler v2 takes a pod for one Ray node, and a restarted container would be a
            // second.
            draft.pod.set_at(&["spec", "restartPolicy"], "Never");
        }
        if group.is_head() {
            if let Some(is_v2) = is_v2 {
                draft.ray.force_env(env("RAY_enable_autoscaler_v2", &is_v2.to_string()));
            }
            draft.pod.set_at(&["spec", "serviceAccountName"], self.service_account_name());
            let is_restarted = draft.pod["spec"]["restartPolicy"] != "Never";
            let run = |start: &str| {
                if is_restarted { start.to_owned() } else { command::for_ever(start) }
            };
            draft.autoscaler = Some(self.sidecar(&draft.ray, &options, run));
        }
    }

    fn sidecar(
        &self,
        ray: &Container,
        options: &AutoscalerOptions,
        run: impl Fn(&str) -> String,
    ) -> Container {
        let mut sidecar = Container(json!({
            "name": "autoscaler",
            "imagePullPolicy": "IfNotPresent",
            "resources": guaranteed("500m", "512Mi"),
        }));
        match non_empty(options.image.as_deref()) {
            Some(image) => sidecar.0.set_at(&["image"], image),
            None => sidecar.inherit(ray, &["image", "imagePullPolicy"]),
        }
        if let Some(policy) = non_empty(options.image_pull_policy.as_deref()) {
            sidecar.0.set_at(&["imagePullPolicy"], policy);
        }
        sidecar.confine_like(ray);
        let start = self.sidecar_start(&sidecar);
        // Under the user's own `command`, the argument may be no shell script.
        let script = if options.command.is_empty() { run(&start) } else { start.clone() };
        command::run_script(&mut sidecar, &script, self.settings);
        let variables = [
            label_env("RAY_CLUSTER_NAME", keys::CLUSTER),
            field_env("RAY_CLUSTER_NAMESPACE", "metadata.namespace"),
            field_env("RAY_HEAD_POD_NAME", "metadata.name"),
            env("KUBERAY_CRD_VER", "v1"),
            env("KUBERAY_GEN_AUTOSCALER_START_CMD", &start),
        ];
        for variable in variables.into_iter().chain(options.env.iter().map(Embedded::to_value)) {
            sidecar.force_env(variable);
        }
        for (field, value) in [
            ("command", json!(options.command)),
            ("args", json!(options.args)),
            ("resources", json!(options.resources)),
            ("securityContext", json!(options.security_context)),
            ("envFrom", json!(options.env_from)),
            ("volumeMounts", json!(options.volume_mounts)),
        ] {
            if !value.is_null() && value != json!([]) {
                sidecar.0.set_at(&[field], value);
            }
        }
        sidecar
    }

    fn sidecar_start(&self, sidecar: &Container) -> String {
        let has_custom_port = self.gcs_port() != ports::GCS.number.to_string();
        let version = image::tagged_version(&sidecar.0).or(self.declared_version());
        if has_custom_port && version >= Some(GCS_ADDRESS_FLAG_SINCE) {
            format!("{START} --gcs-address {}", self.gcs_address(NodeType::Head))
        } else {
            START.to_owned()
        }
    }

    fn rbac_child(&self, api_version: &str, kind: &str, mut body: Value) -> Option<Value> {
        self.cluster.spec.is_autoscaling().then(|| {
            body.set_at(
                &["metadata"],
                json!({"name": names::shortened(self.name), "labels": self.standard_labels()}),
            );
            self.child(api_version, kind, body)
        })
    }

    fn own_service_account(&self) -> Option<&str> {
        // Kubernetes still honours the older spelling.
        ["serviceAccountName", "serviceAccount"]
            .iter()
            .find_map(|field| non_empty(self.head_template["spec"][field].as_str()))
    }

    fn service_account_name(&self) -> String {
        self.own_service_account().map_or_else(|| names::shortened(self.name), str::to_owned)
    }
}
