//! Whether a cluster is ready for traffic, and the messages for what a rollout waits for.

use std::fmt;

use rayward_api::service::ServeConfig;

use super::{DesiredServe, Member};
use crate::cluster::why_not_ready;

pub(super) const RUNNING: &str = "RUNNING";

/// What a rollout waits for. Its text holds no clock, so that waiting causes no writes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Wait {
    ValidSpec,
    ValidConfig,
    Creation,
    Room { retiring: String },
    Head { cluster: String, why: Option<String> },
    Ray { cluster: String, why: Option<String> },
    Application { cluster: String, name: String, state: String },
    AnyApplication { cluster: String },
    Endpoint { cluster: String },
    Gateway(String),
    NextStep,
    Shrinking { cluster: String },
}

/// What keeps a cluster from reaching this desired state, with every application running.
pub(super) fn for_applications(member: &Member, desired: &DesiredServe) -> Option<Wait> {
    if let Some(wait) = for_head(member) {
        return Some(wait);
    }
    let cluster = member.name().to_owned();
    let Some(polled) = member.polled.filter(|polled| polled.fulfils(desired)) else {
        return Some(match member.polled {
            Some(polled) if polled.rejection_of(desired).is_some() => Wait::ValidConfig,
            polled => Wait::Ray { cluster, why: polled.and_then(|it| it.error.clone()) },
        });
    };
    let applications = polled.applications.as_ref()?;
    let wanted = desired.config.iter().flat_map(ServeConfig::applications);
    applications.keys().map(String::as_str).chain(wanted).find_map(|name| {
        let state =
            applications.get(name).and_then(|it| it.status.as_deref()).unwrap_or("NOT_STARTED");
        (state != RUNNING).then(|| Wait::Application {
            cluster: cluster.clone(),
            name: name.to_owned(),
            state: state.to_owned(),
        })
    })
}

pub(super) fn for_head(member: &Member) -> Option<Wait> {
    let why = || why_not_ready(member.cluster.status.as_ref()).map(str::to_owned);
    (!member.has_ready_head()).then(|| Wait::Head { cluster: member.name().to_owned(), why: why() })
}

pub(super) fn for_endpoint(member: &Member) -> Option<Wait> {
    (member.endpoints() == 0).then(|| Wait::Endpoint { cluster: member.name().to_owned() })
}

impl Wait {
    /// Whether it waits for an application that has failed, and is unlikely to recover by itself.
    pub(super) fn is_for_failure(&self) -> bool {
        matches!(self, Self::Application { state, .. } if state == "UNHEALTHY" || state == "DEPLOY_FAILED")
    }
}

impl fmt::Display for Wait {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause =
            |why: &Option<String>| why.as_ref().map(|why| format!(": {why}")).unwrap_or_default();
        f.write_str("waiting for ")?;
        match self {
            Self::ValidSpec => f.write_str("a valid spec; see the Ready condition"),
            Self::ValidConfig => {
                f.write_str("a valid serveConfigV2; see the InvalidServeConfig condition")
            }
            Self::Creation => f.write_str("the new cluster to be created"),
            Self::Room { retiring } => write!(
                f,
                "the replaced cluster {retiring} to be deleted, since a service has three clusters at most; \
                 to continue sooner, delete it or lower rayClusterDeletionDelaySeconds"
            ),
            Self::Head { cluster, why } => {
                write!(f, "the head of {cluster} to be ready{}", cause(why))
            }
            Self::Ray { cluster, why } => {
                write!(f, "Ray Serve on {cluster} to take the config{}", cause(why))
            }
            Self::Application { cluster, name, state } => {
                write!(f, "the application {name} on {cluster}, which is {state}")
            }
            Self::AnyApplication { cluster } => write!(
                f,
                "an application on {cluster}, since the active cluster serves and serveConfigV2 names none"
            ),
            Self::Endpoint { cluster } => {
                write!(f, "a pod of {cluster} that is ready for requests")
            }
            Self::Gateway(why) => write!(f, "the Gateway: {why}"),
            Self::NextStep => f.write_str("the interval before the next traffic or capacity step"),
            Self::Shrinking { cluster } => write!(f, "{cluster} to lower its target capacity"),
        }
    }
}
