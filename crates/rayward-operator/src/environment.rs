//! KubeRay's environment variables, read as KubeRay reads them.

use std::time::Duration;

use kube_lifecycle::Term;
use ray_client::Network;
use rayward_cleanup::rules::Mode;
use rayward_plan::{DashboardExposure, Settings};

use crate::Options;
use crate::dialer::{Dialer, Route};
use crate::platform::Platform;

/// The default of each variable that gives seconds.
const FIVE_MINUTES: Duration = Duration::from_mins(5);

pub(crate) struct Environment {
    pub(crate) settings: Settings,
    pub(crate) cluster_resync: Duration,
    pub(crate) redis: rayward_cleanup::Options,
    /// The node that the operator runs on.
    pub(crate) node_name: Option<String>,
    /// The direct connection to Ray, or `None` where Ray is reached through the API server.
    network: Option<Network>,
}

impl Environment {
    pub(crate) fn read(
        variable: impl Fn(&str) -> Option<String>,
        platform: Platform,
        Options { gates, mut redis, route, pod_defaults, batch_scheduler, expiry_policies, .. }: Options,
    ) -> Result<Self, ray_client::Error> {
        let is = |name, word| variable(name).is_some_and(|value| value.eq_ignore_ascii_case(word));
        if is("ENABLE_GCS_FT_REDIS_CLEANUP", "false") {
            redis.mode = Mode::Off;
        }
        if is("ENABLE_WEBHOOKS", "true") {
            tracing::warn!(
                "ENABLE_WEBHOOKS is set, but Rayward serves no webhook: its CRDs and controllers validate. While KubeRay's \
                 remains, no Ray object can be written; run \
                 `kubectl delete validatingwebhookconfiguration kuberay-validating-webhook-configuration`"
            );
        }
        let wants_route =
            platform == Platform::OpenShift && !is("USE_INGRESS_ON_OPENSHIFT", "true");
        let domain = variable("CLUSTER_DOMAIN").filter(|domain| !domain.is_empty());
        let settings = Settings {
            cluster_domain: domain.unwrap_or_else(|| Settings::default().cluster_domain),
            gates,
            may_evict: true,
            may_protect: true,
            pod_defaults,
            batch_scheduler,
            expiry_policies,
            init_container_injection: !is("ENABLE_INIT_CONTAINER_INJECTION", "false"),
            probes_injection: !is("ENABLE_PROBES_INJECTION", "false"),
            login_shell: is("ENABLE_LOGIN_SHELL", "true"),
            head_cluster_ip_service: is("ENABLE_RAY_HEAD_CLUSTER_IP_SERVICE", "true"),
            deterministic_head_pod_name: is("ENABLE_DETERMINISTIC_HEAD_POD_NAME", "true"),
            random_pod_delete: is("ENABLE_RANDOM_POD_DELETE", "true"),
            zero_downtime: !is("ENABLE_ZERO_DOWNTIME", "false"),
            delete_finished_jobs: is("DELETE_RAYJOB_CR_AFTER_JOB_FINISHES", "true"),
            job_status_timeout: seconds("RAYJOB_STATUS_CHECK_TIMEOUT_SECONDS", &variable),
            job_grace_period: seconds(
                "RAYJOB_DEPLOYMENT_STATUS_TRANSITION_GRACE_PERIOD_SECONDS",
                &variable,
            ),
            dashboard_exposure: if wants_route {
                DashboardExposure::Route
            } else {
                DashboardExposure::Ingress
            },
        };
        Ok(Self {
            settings,
            redis,
            node_name: variable("RAYWARD_NODE_NAME"),
            cluster_resync: seconds("RAYCLUSTER_DEFAULT_REQUEUE_SECONDS_ENV", &variable),
            network: (route == Route::Direct).then(Network::new).transpose()?,
        })
    }

    pub(crate) fn dialer(&self, term: &Term) -> Dialer {
        Dialer::new(term.client(), self.network.clone(), self.settings.cluster_domain.clone())
    }
}

fn seconds(name: &str, variable: impl Fn(&str) -> Option<String>) -> Duration {
    let Some(text) = variable(name) else { return FIVE_MINUTES };
    let Ok(seconds @ 1..) = text.trim().parse::<u32>() else {
        tracing::warn!(
            "{name} is {text:?}, not a positive number of seconds; using {FIVE_MINUTES:?}"
        );
        return FIVE_MINUTES;
    };
    Duration::from_secs(seconds.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(variables: &[(&str, &str)], platform: Platform) -> Environment {
        let variable = |name: &str| {
            variables.iter().find(|(key, _)| *key == name).map(|(_, value)| (*value).to_owned())
        };
        let redis = rayward_cleanup::Options::default();
        Environment::read(
            variable,
            platform,
            Options {
                gates: rayward_api::FeatureGates::default(),
                redis,
                route: Route::Direct,
                object_metrics: false,
                pod_defaults: rayward_plan::PodDefaults::default(),
                batch_scheduler: None,
                expiry_policies: Vec::new(),
            },
        )
        .unwrap()
    }

    #[test]
    fn with_no_variables_the_defaults_hold() {
        let environment = read(&[], Platform::Kubernetes);
        assert_eq!(
            (environment.settings, environment.cluster_resync),
            (Settings::default(), FIVE_MINUTES)
        );
    }

    #[test]
    fn only_the_opposite_word_changes_a_switch() {
        let variables = [
            ("ENABLE_PROBES_INJECTION", "FALSE"),
            ("ENABLE_INIT_CONTAINER_INJECTION", "no"),
            ("ENABLE_LOGIN_SHELL", "True"),
            ("ENABLE_RANDOM_POD_DELETE", "1"),
        ];
        let expected =
            Settings { probes_injection: false, login_shell: true, ..Settings::default() };
        assert_eq!(read(&variables, Platform::Kubernetes).settings, expected);
    }

    #[test]
    fn kuberays_switch_turns_redis_cleanup_off() {
        assert_eq!(
            read(&[("ENABLE_GCS_FT_REDIS_CLEANUP", "false")], Platform::Kubernetes).redis.mode,
            Mode::Off
        );
    }

    #[test]
    fn openshift_gets_routes_unless_ingresses_are_asked_for() {
        let exposure = |variables| read(variables, Platform::OpenShift).settings.dashboard_exposure;
        assert_eq!(exposure(&[]), DashboardExposure::Route);
        assert_eq!(exposure(&[("USE_INGRESS_ON_OPENSHIFT", "true")]), DashboardExposure::Ingress);
    }

    #[test]
    fn a_resync_period_that_makes_no_sense_is_ignored() {
        let resync = |text| {
            read(&[("RAYCLUSTER_DEFAULT_REQUEUE_SECONDS_ENV", text)], Platform::Kubernetes)
                .cluster_resync
        };
        assert_eq!(["30", "0", "soon"].map(|text| resync(text).as_secs()), [30, 300, 300]);
    }
}
