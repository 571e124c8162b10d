//! Steering pods on the simulated node.
//!
//! A pod does what its [`ANNOTATION`] says, whether that came from its template or was [`set`] later.
//! Without one it becomes ready, unless an image has the tag [`MISSING_TAG`].

use std::{fmt, str::FromStr, time::Duration};

use anyhow::{Context, Result, bail};
use k8s_openapi::api::core::v1::Pod;
use kube::{
    Api,
    api::{Patch, PatchParams},
    runtime::wait::await_condition,
};
use serde_json::{Value, json};

/// The pod annotation that holds a [`Simulate`], as text.
pub const ANNOTATION: &str = "sandbox.rayward.dev/simulate";

/// An image with this tag, such as `rayproject/ray:missing`, cannot be pulled.
pub const MISSING_TAG: &str = "missing";

/// What a pod appears to do. It concerns the first container; the others are ready where they can be.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Simulate {
    /// `ready`
    #[default]
    Ready,
    /// `never-ready`: runs, and fails its readiness probe.
    NeverReady,
    /// `pending`: is unschedulable or, if it has its node already, is still being created.
    Pending,
    /// `image-pull-back-off`: so is every other container with that image, init containers included.
    ImagePullBackOff,
    /// `crash-loop-back-off[:MESSAGE]`: has restarted once more, then exited with code 1 and this termination message.
    CrashLoopBackOff(Option<String>),
    /// `restarted:COUNT`: is ready, with at least this restart count. See [`restart`].
    Restarted(i32),
    /// `exited:CODE`: every container has ended for good, so the pod is Succeeded for 0 and otherwise Failed.
    Exited(i32),
    /// `stuck-terminating`: stays as it is (ready, if new), and its deletion never finishes until it is set otherwise.
    StuckTerminating,
}

impl Simulate {
    /// The `metadata.annotations` that ask for this in a pod or a pod template.
    pub fn annotations(&self) -> Value {
        json!({ANNOTATION: self.to_string()})
    }
}

/// Changes what a live pod does. Its status follows within moments.
pub async fn set(pods: &Api<Pod>, name: &str, simulate: &Simulate) -> Result<()> {
    let patch = Patch::Merge(json!({"metadata": {"annotations": simulate.annotations()}}));
    pods.patch(name, &PatchParams::default(), &patch)
        .await
        .with_context(|| format!("could not steer pod {name}"))?;
    Ok(())
}

/// Restarts a pod's first container once, and returns when its status shows that, or the pod is gone.
pub async fn restart(pods: &Api<Pod>, name: &str) -> Result<()> {
    fn restarts(pod: &Pod) -> Option<i32> {
        Some(
            crate::node::status::container_status(
                pod,
                &pod.spec.as_ref()?.containers.first()?.name,
            )?
            .restart_count,
        )
    }

    let wanted = restarts(&pods.get(name).await?).unwrap_or(0) + 1;
    set(pods, name, &Simulate::Restarted(wanted)).await?;
    let shown = await_condition(pods.clone(), name, |pod: Option<&Pod>| {
        pod.is_none_or(|pod| restarts(pod) >= Some(wanted))
    });
    tokio::time::timeout(Duration::from_secs(30), shown).await.with_context(|| {
        format!("pod {name} did not restart: has it ended, or is the node not simulated?")
    })??;
    Ok(())
}

impl fmt::Display for Simulate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ready => f.write_str("ready"),
            Self::NeverReady => f.write_str("never-ready"),
            Self::Pending => f.write_str("pending"),
            Self::ImagePullBackOff => f.write_str("image-pull-back-off"),
            Self::CrashLoopBackOff(None) => f.write_str("crash-loop-back-off"),
            Self::CrashLoopBackOff(Some(message)) => write!(f, "crash-loop-back-off:{message}"),
            Self::Restarted(count) => write!(f, "restarted:{count}"),
            Self::Exited(code) => write!(f, "exited:{code}"),
            Self::StuckTerminating => f.write_str("stuck-terminating"),
        }
    }
}

impl FromStr for Simulate {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (word, detail) =
            text.split_once(':').map_or((text, None), |(word, detail)| (word, Some(detail)));
        Ok(match (word, detail, detail.and_then(|detail| detail.parse().ok())) {
            ("ready", None, _) => Self::Ready,
            ("never-ready", None, _) => Self::NeverReady,
            ("pending", None, _) => Self::Pending,
            ("image-pull-back-off", None, _) => Self::ImagePullBackOff,
            ("crash-loop-back-off", message, _) => {
                Self::CrashLoopBackOff(message.map(str::to_owned))
            }
            ("restarted", _, Some(count)) => Self::Restarted(count),
            ("exited", _, Some(code)) => Self::Exited(code),
            ("stuck-terminating", None, _) => Self::StuckTerminating,
            _ => bail!(
                "{ANNOTATION} is {text:?}: use ready, never-ready, pending, image-pull-back-off, \
                 crash-loop-back-off[:MESSAGE], restarted:COUNT, exited:CODE or stuck-terminating"
            ),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::{Simulate::*, *};

    #[test]
    fn every_state_survives_being_an_annotation() {
        let crash = CrashLoopBackOff(Some("error: no token\nsee: docs".into()));
        let plain = [Ready, NeverReady, Pending, ImagePullBackOff, StuckTerminating];
        for state in
            plain.into_iter().chain([CrashLoopBackOff(None), crash, Restarted(2), Exited(137)])
        {
            assert_eq!(state.to_string().parse::<Simulate>().unwrap(), state);
        }
    }

    #[test]
    fn a_misspelt_state_is_refused() {
        for text in ["", "Ready", "ready:1", "exited", "restarted:twice"] {
            assert!(text.parse::<Simulate>().is_err(), "{text}");
        }
    }
}
