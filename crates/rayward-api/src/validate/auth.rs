//! Rules for token authentication.

use super::{Problems, Subject};
use crate::RayVersion;
use crate::cluster::AuthMode;

const FIRST_WITH_TOKENS: RayVersion = RayVersion::new(2, 52, 0);
const FIRST_WITH_KUBERNETES_TOKENS: RayVersion = RayVersion::new(2, 55, 0);

pub(super) fn check(subject: &Subject, report: &mut Problems) {
    let Some(options) = &subject.spec.auth_options else { return };
    match (options.mode == Some(AuthMode::Token), options.enable_k8s_token_auth) {
        (false, false) => {}
        (true, false) => {
            subject.require_ray_version(FIRST_WITH_TOKENS, "token authentication", report);
        }
        (false, true) => report.add(
            "spec.authOptions.enableK8sTokenAuth",
            "it needs token authentication",
            "set spec.authOptions.mode to token, or remove the field",
        ),
        (true, true) => {
            subject.require_ray_version(FIRST_WITH_KUBERNETES_TOKENS, "enableK8sTokenAuth", report);
        }
    }
    if options.enable_k8s_token_auth && options.secret_name.is_some() {
        report.add(
            "spec.authOptions.secretName",
            "enableK8sTokenAuth uses ServiceAccount tokens in place of a Secret",
            "remove one of the two",
        );
    }
}
