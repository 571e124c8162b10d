//! Tells an object that is stuck from one whose controller is still at work on its deletion.
//!
//! The API server notes in `managedFields` who last changed an object, and when.

use std::time::Duration;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use kube::Client;

use crate::rescue::stuck::{Stuck, Wanted};

/// The field managers that are people at a terminal, or Kubernetes itself. Neither owns a finalizer
/// that is removed here.
const NO_CONTROLLERS: [&str; 2] = ["kubectl", "kube-controller-manager"];

/// Says how long it takes until the latest of these deletions is as old as the quiet period.
pub fn time_to_watch(all: &[Stuck], quiet: Duration, now: Timestamp) -> Duration {
    let ages = all
        .iter()
        .filter_map(|it| Some(now.duration_since(it.meta.deletion_timestamp.as_ref()?.0)));
    // A clock that is behind the server's makes an age negative.
    ages.min()
        .map_or(Duration::ZERO, |age| quiet.saturating_sub(age.try_into().unwrap_or_default()))
}

/// Reads the same objects again, without those that are gone or no longer have the finalizers.
pub async fn read_again(client: &Client, all: Vec<Stuck>) -> Result<Vec<Stuck>> {
    let mut left = Vec::new();
    for stuck in all {
        let objects = stuck.kind.objects(client, stuck.meta.namespace.as_deref());
        let object =
            objects.get(stuck.name()).await?.filter(|it| it["metadata"]["uid"] == stuck.uid());
        left.extend(
            object.and_then(|it| Stuck::of(&stuck.kind, it, &Wanted::Named(stuck.finalizers))),
        );
    }
    Ok(left)
}

/// Names the field manager that has changed the object since its deletion and within the quiet period.
pub fn manager_at_work(stuck: &Stuck, quiet: Duration, now: Timestamp) -> Option<&str> {
    let deleted = stuck.meta.deletion_timestamp.as_ref()?.0;
    let quiet = SignedDuration::try_from(quiet).ok().filter(|it| !it.is_zero())?;
    stuck.meta.managed_fields.iter().flatten().find_map(|entry| {
        let (manager, time) = (entry.manager.as_deref()?, entry.time.as_ref()?.0);
        let is_controller = NO_CONTROLLERS.iter().all(|name| !manager.starts_with(name));
        (is_controller && time > deleted && now.duration_since(time) < quiet).then_some(manager)
    })
}

#[cfg(test)]
mod tests {
    use rayward_api::RayJob;
    use serde_json::json;

    use super::*;
    use crate::rescue::kinds::Kind;

    const QUIET: Duration = Duration::from_secs(30);

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    /// An object that was deleted at second 100.
    fn changed(manager: &str, second: i64) -> Stuck {
        let metadata = json!({
            "deletionTimestamp": at(100), "finalizers": ["ray.io/rayjob-finalizer"],
            "managedFields": [{"manager": manager, "time": at(second)}],
        });
        Stuck::of(&Kind::of::<RayJob>(), json!({"metadata": metadata}), &Wanted::Known).unwrap()
    }

    #[test]
    fn only_a_controllers_recent_change_after_the_deletion_is_work() {
        for (manager, second, now, quiet, is_at_work) in [
            ("kopf", 120, 130, QUIET, true),
            ("kopf", 120, 150, QUIET, false),
            ("kopf", 99, 110, QUIET, false),
            ("kubectl-annotate", 120, 130, QUIET, false),
            ("kopf", 140, 130, Duration::ZERO, false),
        ] {
            let found = manager_at_work(&changed(manager, second), quiet, at(now)).is_some();
            assert_eq!(found, is_at_work, "{manager} at {second}, seen at {now}");
        }
    }

    #[test]
    fn the_wait_is_what_is_left_of_the_quiet_period() {
        let wait = |now| time_to_watch(&[changed("kopf", 0)], QUIET, at(now)).as_secs();
        assert_eq!([0, 110, 500].map(wait), [30, 20, 0]);
    }
}
