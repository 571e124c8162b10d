//! The simulated node, which reports what a pod's annotation asks for and runs nothing.

use anyhow::Result;
use jiff::Timestamp;
use k8s_openapi::api::core::v1::{Container, Pod};
use kube::ResourceExt;

use super::{
    pod::PodHandle,
    status::{self, Containers, Exit, Health, KILLED, Record, State, Wait},
};
use crate::simulate::{ANNOTATION, MISSING_TAG, Simulate};

pub(super) async fn tend(mut handle: PodHandle) {
    let obstacle = |pod: &Pod| match wish(pod) {
        Ok(Simulate::Pending) => {
            Some("0/1 nodes are available: the pod is simulated as pending.".to_owned())
        }
        Ok(_) => None,
        Err(error) => Some(error.to_string()),
    };
    if handle.schedule(obstacle).await.is_err() {
        return;
    }

    let mut containers = Containers::new();
    loop {
        let pod = handle.latest();
        let wish = wish(&pod);
        if pod.metadata.deletion_timestamp.is_some()
            && !matches!(wish, Ok(Simulate::StuckTerminating))
        {
            handle.report(&stopped(&pod, &containers, Timestamp::now())).await;
            return handle.finish_deletion().await;
        }
        match wish {
            Ok(wish) => containers = advance(&pod, &wish, &containers, Timestamp::now()),
            Err(error) => tracing::warn!("pod {} stays as it is: {error}", pod.name_any()),
        }
        handle.report(&containers).await;
        if handle.changed().await.is_err() {
            return;
        }
    }
}

pub(super) fn wish(pod: &Pod) -> Result<Simulate> {
    pod.annotations().get(ANNOTATION).map_or(Ok(Simulate::Ready), |text| text.parse())
}

/// The containers once `wish` has come true. Asking for the same again changes nothing.
fn advance(pod: &Pod, wish: &Simulate, before: &Containers, now: Timestamp) -> Containers {
    let containers = &status::spec(pod).containers;
    let has_ended = |container: &Container| {
        matches!(before.get(&container.name), Some(Record { state: State::Ended(_), .. }))
    };
    if containers.iter().all(has_ended)
        || (*wish == Simulate::StuckTerminating && !before.is_empty())
    {
        return before.clone();
    }

    let cannot_pull = |container: &Container| {
        let is_missing =
            container.image.iter().any(|image| image.rsplit(':').next() == Some(MISSING_TAG));
        is_missing
            || (*wish == Simulate::ImagePullBackOff && container.image == containers[0].image)
    };
    let record = |container: &Container, wish: &Simulate| {
        let wish = if cannot_pull(container) { &Simulate::ImagePullBackOff } else { wish };
        next(before.get(&container.name).cloned().unwrap_or_default(), container, wish, now)
    };

    let mut after = Containers::new();
    for init in status::init_containers(pod) {
        let record = record(
            init,
            if status::is_sidecar(init) { &Simulate::Ready } else { &Simulate::Exited(0) },
        );
        let blocks =
            matches!(record.state, State::Waiting(..)) && !before.contains_key(&containers[0].name);
        after.insert(init.name.clone(), record);
        if blocks {
            return after;
        }
    }
    for (index, container) in containers.iter().enumerate() {
        let concerns_it = index == 0 || matches!(wish, Simulate::Exited(_) | Simulate::Pending);
        after.insert(
            container.name.clone(),
            record(container, if concerns_it { wish } else { &Simulate::Ready }),
        );
    }
    after
}

fn next(record: Record, container: &Container, wish: &Simulate, now: Timestamp) -> Record {
    let since = if let State::Running(since, _) = record.state { since } else { now };
    let exit =
        |run, code, message| Exit { run, code, message, started: Some(since), finished: now };
    let state = match wish {
        _ if matches!(record.state, State::Ended(_)) => return record,
        Simulate::Restarted(count) if *count > record.restarts => {
            let last_exit = Some(exit(count - 1, 1, None));
            return Record {
                state: State::Running(now, Health::Ready),
                last_exit,
                restarts: *count,
            };
        }
        Simulate::CrashLoopBackOff(message) => {
            let is_looping = matches!(record.state, State::Waiting(Wait::CrashLoopBackOff, _));
            if is_looping && record.last_exit.as_ref().is_some_and(|exit| exit.message == *message)
            {
                return record;
            }
            let restarts = record.restarts.saturating_add(1);
            let state = State::Waiting(
                Wait::CrashLoopBackOff,
                format!("back-off 10s restarting failed container={}", container.name),
            );
            return Record { state, last_exit: Some(exit(restarts, 1, message.clone())), restarts };
        }
        Simulate::Ready | Simulate::Restarted(_) | Simulate::StuckTerminating => {
            State::Running(since, Health::Ready)
        }
        Simulate::NeverReady => State::Running(since, Health::Unready),
        Simulate::Pending => {
            State::Waiting(Wait::ContainerCreating, "the pod is simulated as pending".into())
        }
        Simulate::ImagePullBackOff => {
            let image = container.image.as_deref().unwrap_or_default();
            State::Waiting(Wait::ImagePullBackOff, format!("Back-off pulling image {image:?}"))
        }
        Simulate::Exited(code) => State::Ended(exit(record.restarts, *code, None)),
    };
    Record { state, ..record }
}

/// The containers of a deleted pod: those that ran have stopped cleanly, and the others count as killed.
fn stopped(pod: &Pod, before: &Containers, now: Timestamp) -> Containers {
    let stop = |container: &Container| {
        let record = before.get(&container.name).cloned().unwrap_or_default();
        let code = if matches!(record.state, State::Running(..)) { 0 } else { KILLED };
        (container.name.clone(), next(record, container, &Simulate::Exited(code), now))
    };
    status::all_containers(pod).map(stop).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{Simulate::*, *};

    fn pod(image: &str) -> Pod {
        serde_json::from_value(json!({"spec": {
            "initContainers": [{"name": "init", "image": image}],
            "containers": [{"name": "ray", "image": image}, {"name": "logs", "image": "logs"}],
        }}))
        .unwrap()
    }

    fn after(pod: &Pod, wishes: &[Simulate]) -> Containers {
        wishes.iter().fold(Containers::new(), |before, wish| {
            advance(pod, wish, &before, Timestamp::UNIX_EPOCH)
        })
    }

    #[test]
    fn repeating_a_wish_changes_nothing() {
        let pod = pod("ray");
        for wish in [
            Ready,
            NeverReady,
            Pending,
            ImagePullBackOff,
            CrashLoopBackOff(None),
            Restarted(2),
            Exited(1),
        ] {
            let once = after(&pod, &[Ready, wish.clone()]);
            assert_eq!(advance(&pod, &wish, &once, Timestamp::MAX), once, "{wish}");
        }
    }

    #[test]
    fn an_image_that_cannot_be_pulled_stops_the_pod_at_its_init_container() {
        for containers in
            [after(&pod("ray"), &[ImagePullBackOff]), after(&pod("ray:missing"), &[Ready])]
        {
            assert!(matches!(containers["init"].state, State::Waiting(Wait::ImagePullBackOff, _)));
            assert_eq!(containers.len(), 1);
        }
    }

    #[test]
    fn only_the_first_container_restarts_and_its_count_never_falls() {
        let containers = after(
            &pod("ray"),
            &[Restarted(2), CrashLoopBackOff(Some("no token".into())), Restarted(1)],
        );
        assert_eq!((containers["ray"].restarts, containers["logs"].restarts), (3, 0));
        assert_eq!(
            containers["ray"].last_exit.as_ref().unwrap().message.as_deref(),
            Some("no token")
        );
    }

    #[test]
    fn an_ended_pod_stays_ended_and_a_stuck_one_keeps_its_state() {
        let pod = pod("ray");
        assert_eq!(after(&pod, &[Exited(1), Ready]), after(&pod, &[Exited(1)]));
        assert_eq!(after(&pod, &[NeverReady, StuckTerminating]), after(&pod, &[NeverReady]));
    }
}
