//! What pods need for the GCS to keep its state outside the head.

use rayward_api::cluster::GcsFaultToleranceOptions;
use rayward_api::keys;
use serde_json::json;

use super::container::{Container, env};
use super::draft::Draft;
use super::flags::Flags;
use super::group::Group;
use super::{Blueprint, Store, non_empty};
use crate::json::JsonExt;
use crate::redis::is_fault_tolerant;

const PASSWORD_FLAG: &str = "redis-password";
const PASSWORD_VARIABLE: &str = "REDIS_PASSWORD";

impl Blueprint<'_> {
    pub(super) fn add_fault_tolerance(&self, draft: &mut Draft, flags: &mut Flags, group: &Group) {
        let options = self.cluster.spec.gcs_fault_tolerance_options.as_ref();
        let is_on = is_fault_tolerant(self.cluster);
        if !group.is_head() {
            if is_on {
                // Long enough for a new head to be scheduled and pull its image.
                draft.ray.default_env(env("RAY_gcs_rpc_server_reconnect_timeout_s", "600"));
            }
            return;
        }
        draft.annotate(keys::FT_ENABLED, &is_on.to_string());
        if let Some(store) = Store::of(self.cluster) {
            return store.mount(draft);
        }
        if !is_on {
            return;
        }
        let storage_namespace =
            non_empty(options.and_then(|options| options.external_storage_namespace.as_deref()))
                .or(non_empty(self.annotation(keys::EXTERNAL_STORAGE_NAMESPACE)))
                .unwrap_or(self.uid());
        draft.annotate(keys::EXTERNAL_STORAGE_NAMESPACE, storage_namespace);
        draft.ray.default_env(env("RAY_external_storage_namespace", storage_namespace));
        match options {
            Some(options) => connect(&mut draft.ray, flags, options),
            None => export_password(&mut draft.ray, group),
        }
    }
}

/// Points the head at Redis. The command names the credentials' variables, so that it never holds
/// their values.
fn connect(ray: &mut Container, flags: &mut Flags, options: &GcsFaultToleranceOptions) {
    ray.force_env(env("RAY_REDIS_ADDRESS", options.redis_address.as_deref().unwrap_or_default()));
    for (flag, name, credential) in [
        ("redis-username", "REDIS_USERNAME", &options.redis_username),
        (PASSWORD_FLAG, PASSWORD_VARIABLE, &options.redis_password),
    ] {
        let Some(credential) = credential else { continue };
        let mut variable = json!(credential);
        variable.set_at(&["name"], name);
        ray.force_env(variable);
        flags.set(flag, format!("\"${name}\""));
    }
}

/// Sets the password variable for a cluster that enables fault tolerance by annotation. Its
/// password is a start parameter.
fn export_password(ray: &mut Container, group: &Group) {
    // A parameter that reads the variable must not replace it: it may come from `envFrom`.
    if let Some(password) =
        group.start_params.get(PASSWORD_FLAG).filter(|text| !text.contains(PASSWORD_VARIABLE))
    {
        ray.default_env(env(PASSWORD_VARIABLE, password));
    }
}
