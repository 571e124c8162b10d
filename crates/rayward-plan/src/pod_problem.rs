//! Says why a pod is not ready.

use crate::pod::{Container, Exit, Pod};

/// What Ray 2.61 and later print when they refuse to start.
const NO_TOKEN: &str = "no authentication token was found";
const NO_TOKEN_REMEDY: &str = "Ray refuses to start without an authentication token, as it does from 2.61 on. \
     Set spec.rayVersion to the image's Ray version so that a token is generated, \
     or set spec.authOptions.mode to disabled to run without authentication";

/// A container or pod that has stopped or cannot start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PodProblem {
    /// One word, as `kubectl get pods` would show it.
    pub(crate) reason: String,
    pub(crate) message: String,
}

impl PodProblem {
    /// Returns the pod's problem, or `None` if it is healthy or still starting.
    pub(crate) fn of(pod: &Pod) -> Option<Self> {
        let name = pod.name();
        if let Some(reason) = pod.stop_reason().filter(|_| pod.has_ended()) {
            return Some(Self {
                reason: reason.to_owned(),
                message: format!("pod {name} was stopped ({reason})"),
            });
        }

        let culprit = pod
            .init_containers()
            .find(|it| it.has_failed())
            .or_else(|| pod.containers().find(|it| it.is_down()));
        match culprit {
            Some(container) => Some(Self::of_container(name, container)),
            None if pod.has_ended() => {
                Some(Self { reason: "Error".to_owned(), message: format!("pod {name} has ended") })
            }
            None => None,
        }
    }

    fn of_container(pod: &str, container: &Container) -> Self {
        let subject = format!("container {} of pod {pod}", container.name);
        let exit = container.latest_exit();
        let reason = match container.obstacle() {
            Some(waiting) => waiting.reason.as_str(),
            None => exit.and_then(|exit| exit.reason.as_deref()).unwrap_or("Error"),
        };
        let message = match (exit, container.obstacle()) {
            (Some(exit), _) if reason == "CrashLoopBackOff" || container.exit().is_some() => {
                format!("{subject} {}", describe(exit))
            }
            (_, Some(waiting)) if !waiting.message.is_empty() => {
                format!("{subject} cannot start: {}", waiting.message)
            }
            _ => format!("{subject} cannot start ({reason})"),
        };
        Self { reason: reason.to_owned(), message }
    }
}

fn describe(exit: &Exit) -> String {
    let code = exit.code;
    match exit.reason.as_deref() {
        _ if exit.message.contains(NO_TOKEN) => {
            format!("exited with code {code}: {NO_TOKEN_REMEDY}")
        }
        None | Some("Error" | "Completed") => format!("exited with code {code}; its log says why"),
        Some("OOMKilled") => {
            "ran out of memory; raise its limit, and delete the pod to apply that".to_owned()
        }
        Some(reason) => format!("exited with code {code} ({reason})"),
    }
}

/// Describes what an unready pod waits for.
pub(crate) fn waiting_for(pod: &Pod) -> String {
    let name = pod.name();
    match (PodProblem::of(pod), pod.unscheduled()) {
        (Some(problem), _) => problem.message,
        (None, Some(scheduler)) => {
            format!(
                "pod {name} waits for a node: {}",
                scheduler.message.as_deref().unwrap_or("none fits")
            )
        }
        (None, None) => format!("pod {name} is not ready"),
    }
}
