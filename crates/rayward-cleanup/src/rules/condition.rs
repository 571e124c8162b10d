//! What a cluster's `RedisCleanup` condition says once its debts are recorded.

use rayward_plan::redis::{Cleanup, CleanupReason as Reason, Storage};

use super::{Mode, PinnedStorage, Policy, RAYS_DEFAULT};

/// Why the operator cannot erase a storage's keys over its own connection.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The operator cannot or may not do it, but a pod in the cluster's namespace might.
    NotFromHere(String),
    /// Redis itself returned an error.
    Refused(String),
}

/// Whether the operator can reach a cluster's Redis.
#[derive(Clone, Copy, Debug)]
pub enum Contact<'a> {
    /// This process has yet to try. This is the condition in the cluster's status, if any.
    Untried(Option<&'a Cleanup>),
    /// The last try worked.
    Works,
    /// The last try did not.
    Fails(&'a Obstacle),
}

/// The condition for the cluster with this UID and these debts, or `None` if it has none.
pub fn describe(
    uid: &str,
    storages: &[&Storage],
    (mode, pinned): (Mode, PinnedStorage),
    contact: Contact,
) -> Option<Cleanup> {
    // A cluster that has yet to get its head is told what will happen once it has.
    let policy = |it: &Storage| Policy::of(&Storage { headless: false, ..it.clone() }, uid, pinned);
    let with = |wanted| {
        let chosen = storages.iter().filter(|it| policy(it) == wanted).map(ToString::to_string);
        Some(chosen.collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty())
    };
    if storages.is_empty() {
        return None;
    }
    if mode == Mode::Off || with(Policy::Keep).is_some() {
        return Some(
            Reason::Kept.because("the data in Redis will stay after the cluster is deleted"),
        );
    }
    if let Some(what) = with(Policy::Retain) {
        let remedy = if storages.iter().any(|it| it.storage_namespace == RAYS_DEFAULT) {
            "any Ray that is given no storage namespace uses this one, so only `rayward debts pay` erases it"
        } else {
            "to have it erased, annotate the cluster rayward.dev/redis-cleanup=erase"
        };
        let message =
            format!("{what} is pinned, and will stay after the cluster is deleted; {remedy}");
        return Some(Reason::Retained.because(message));
    }
    let what = with(Policy::Erase)?;
    let proviso = if storages.iter().any(|it| it.headless) {
        ", if the cluster has had a head and no other cluster uses it or keeps it"
    } else if storages.iter().any(|it| it.is_pinned(uid)) {
        ", unless another cluster uses it or keeps it"
    } else {
        ""
    };
    let by_job = |why: &str| {
        Reason::RecordedForJob.because(format!(
            "{what} will be erased by a Job after the cluster is deleted{proviso}, but not if its \
             namespace is deleted; the operator does not erase it itself: {why}"
        ))
    };
    Some(match (mode, contact) {
        (Mode::Job, _) => by_job("it runs with --redis-cleanup=job"),
        (_, Contact::Untried(Some(stored)))
            if matches!(stored.reason, Reason::RecordedForJob | Reason::CannotErase) =>
        {
            stored.clone()
        }
        (Mode::Auto, Contact::Fails(Obstacle::NotFromHere(why))) => by_job(why),
        (_, Contact::Fails(Obstacle::NotFromHere(why) | Obstacle::Refused(why))) => {
            Reason::CannotErase.because(format!("{what} cannot be erased at present: {why}"))
        }
        _ => Reason::Recorded
            .because(format!("{what} will be erased after the cluster is deleted{proviso}")),
    })
}
