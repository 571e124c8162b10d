//! Carries out a plan's actions. One that fails stops no other.

use std::time::{Duration, Instant};

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use futures::future::{BoxFuture, join_all};
use futures::{FutureExt, StreamExt, stream};
use kube_lifecycle::{ApiError, Cache, Created, Kind, Object};
use rayward_plan::cluster::{Action, Failure, Outcome, TOKEN_KEY};
use rayward_plan::{Child, ChildKind, Pod};
use serde_json::{Value, json};

use super::observe::{Children, Seen};
use super::update::update;
use crate::pass::is_current;

const PARALLEL_ACTIONS: usize = 8;
const PARALLEL_PODS: usize = 16;
/// At a server that answers quickly, more creations only queue ahead of other clusters'.
const POLITE_ROUND: usize = 4;
/// After this a batch hurries, since a replica must be made whole within one pass.
const POLITE_FOR: Duration = Duration::from_secs(2);
/// The length of the random end of a generated name.
const GENERATED_SUFFIX: usize = 5;

pub(super) async fn all(children: &Children, seen: &Seen, actions: Vec<Action>) -> Vec<Outcome> {
    // Pods need their ServiceAccount and their Secret. Without the right to `bind`, a RoleBinding
    // needs its Role.
    let (second, first): (Vec<_>, Vec<_>) = actions.into_iter().partition(|action| {
        action.task().is_for_pods()
            || matches!(action, Action::CreateChild { kind: ChildKind::RoleBinding, .. })
    });
    let prepare = |wave: Vec<_>| wave.into_iter().map(|it| prepared(children, seen, it)).collect();
    let (waves, mut outcomes): ([Vec<_>; 2], _) = ([first, second].map(prepare), Vec::new());
    for wave in waves {
        outcomes.extend(stream::iter(wave).buffered(PARALLEL_ACTIONS).collect::<Vec<_>>().await);
    }
    outcomes
}

/// A pod that is yet to be sent.
struct Creation<'a> {
    name_prefix: Option<String>,
    request: BoxFuture<'a, Result<Created<Pod>, ApiError>>,
}

/// Turns pods into text at once. As `Value`s, those of all the passes under way would take megabytes.
fn prepared<'a>(
    children: &'a Children,
    seen: &'a Seen,
    mut action: Action,
) -> BoxFuture<'a, Outcome> {
    let creation = |pod: Value| Creation {
        name_prefix: pod["metadata"]["generateName"].as_str().map(str::to_owned),
        request: children.pods.create(&pod).boxed(),
    };
    let creations = match &mut action {
        Action::CreatePods { pods, .. } => pods.drain(..).map(creation).collect(),
        _ => Vec::new(),
    };
    one(children, seen, action, creations).boxed()
}

async fn one(
    children: &Children,
    seen: &Seen,
    action: Action,
    creations: Vec<Creation<'_>>,
) -> Outcome {
    let mut outcome = Outcome::new(action.task());
    match action {
        Action::CreateChild { kind, object } => {
            let is_routine = kind == ChildKind::HeadService && seen.is_new;
            let name = if is_routine { Name::LikelyFree } else { Name::MaybeTaken };
            create_child(&children.others[&kind], kind, object, name, &mut outcome).await
        }
        Action::PatchChild { kind, uid, patch } if kind.is_updated_whole() => {
            if let Some(child) = seen.child(&uid) {
                let cache = &children.others[&kind];
                let changed = update(&children.client, cache, kind, child, patch).await;
                note_edit(cache, child, changed, &mut outcome).await;
            }
        }
        Action::PatchChild { kind, uid, patch } => {
            edit(&children.others[&kind], seen.child(&uid), patch, &mut outcome).await
        }
        Action::DeleteChild { kind, uid } => {
            if let Some(child) = seen.child(&uid) {
                note_deletion(child, children.others[&kind].delete(child).await, &mut outcome);
            }
        }
        Action::CreatePods { .. } => create_pods(creations, &mut outcome).await,
        Action::PatchPod { uid, patch } => {
            edit(&children.pods, seen.pod(&uid), patch, &mut outcome).await
        }
        Action::DeletePods { uids, .. } => {
            let pods: Vec<_> = uids.iter().filter_map(|uid| seen.pod(uid)).collect();
            for round in pods.chunks(PARALLEL_PODS) {
                let results = join_all(round.iter().map(|pod| children.pods.delete(pod))).await;
                for (pod, result) in round.iter().zip(results) {
                    note_deletion(pod, result, &mut outcome);
                }
            }
        }
    }
    outcome
}

/// What is expected of a child's name. An object without our label is not watched, so the cache
/// cannot tell.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Name {
    LikelyFree,
    /// Asking first keeps each pass from writing.
    MaybeTaken,
}

async fn create_child(
    cache: &Cache<Child>,
    kind: ChildKind,
    mut object: Value,
    name: Name,
    outcome: &mut Outcome,
) {
    if name == Name::MaybeTaken && !is_free(cache, &object, outcome).await {
        return;
    }
    if kind == ChildKind::TokenSecret {
        let mut token = [0; 32];
        if aws_lc_rs::rand::fill(&mut token).is_err() {
            return fail(outcome, "the system gave no random bytes for a token".to_owned());
        }
        object["stringData"] = json!({TOKEN_KEY: BASE64.encode(token)});
    }
    match cache.create(&object).await {
        Err(error) if error.is_not_found() => outcome.failure = Some(Failure::KindMissing(kind)),
        // A quota or a webhook may refuse before the name is looked at.
        Err(_) if name == Name::LikelyFree && !is_free(cache, &object, outcome).await => {}
        result => note_creation(None, result, outcome),
    }
}

/// Notes the failure, unless the name is free or the cluster's already.
async fn is_free(cache: &Cache<Child>, object: &Value, outcome: &mut Outcome) -> bool {
    let metadata = &object["metadata"];
    let name = metadata["name"].as_str().unwrap_or_default();
    match cache.read(metadata["namespace"].as_str(), name).await {
        Ok(None) => return true,
        Ok(Some(existing)) => {
            let mut owners = existing.meta().owner_references.iter().flatten();
            if !owners.any(|owner| metadata["ownerReferences"][0]["uid"] == owner.uid) {
                outcome.failure = Some(Failure::NameTaken(name.to_owned()));
            }
        }
        Err(error) => fail(outcome, error.to_string()),
    }
    false
}

/// Starts with one pod, so that a template which is refused costs one request.
async fn create_pods(creations: Vec<Creation<'_>>, outcome: &mut Outcome) {
    let (mut left, mut size, began) = (creations.into_iter(), 1, Instant::now());
    while left.len() > 0 && outcome.failure.is_none() {
        let (prefixes, round): (Vec<_>, Vec<_>) =
            left.by_ref().take(size).map(|it| (it.name_prefix, it.request)).unzip();
        for (prefix, result) in prefixes.iter().zip(join_all(round).await) {
            note_creation(prefix.as_deref(), result, outcome);
        }
        size = next_round(size, began.elapsed());
    }
}

fn next_round(last: usize, elapsed: Duration) -> usize {
    (last * 2).min(if elapsed < POLITE_FOR { POLITE_ROUND } else { PARALLEL_PODS })
}

async fn edit<K: Kind>(
    cache: &Cache<K>,
    object: Option<&Object<K>>,
    patch: Value,
    outcome: &mut Outcome,
) {
    let Some(object) = object else { return };
    let is_changed =
        |new: &Object<K>| new.meta().resource_version != object.meta().resource_version;
    let changed = cache.patch(object, patch).await.map(|new| is_changed(&new));
    note_edit(cache, object, changed, outcome).await;
}

async fn note_edit<K: Kind>(
    cache: &Cache<K>,
    object: &Object<K>,
    changed: Result<bool, ApiError>,
    outcome: &mut Outcome,
) {
    match changed {
        // A webhook may have undone the patch, and then there is nothing to announce.
        Ok(false) => {}
        Ok(true) => outcome.done.push(object.name().to_owned()),
        Err(error) if error.is_not_found() => {}
        // Admission may answer with a conflict too, and that is a refusal like any other.
        Err(error)
            if error.is_conflict() && matches!(is_current(cache, object).await, Ok(false)) =>
        {
            outcome.is_overtaken = true
        }
        Err(error) => fail(outcome, error.to_string()),
    }
}

fn note_creation<K: Kind>(
    name_prefix: Option<&str>,
    result: Result<Created<K>, ApiError>,
    outcome: &mut Outcome,
) {
    match result {
        Ok(created) => {
            outcome.done.push(created.object.name().to_owned());
            if outcome.warnings.is_empty() {
                outcome.warnings = created.warnings;
            }
        }
        Err(error) if error.is_namespace_terminating() => {
            outcome.failure = Some(Failure::NamespaceTerminating)
        }
        Err(error) => fail(outcome, without_generated_name(&error.to_string(), name_prefix)),
    }
}

fn note_deletion<K: Kind>(object: &Object<K>, result: Result<(), ApiError>, outcome: &mut Outcome) {
    match result {
        Ok(()) => outcome.done.push(object.name().to_owned()),
        Err(error) => fail(outcome, error.to_string()),
    }
}

fn fail(outcome: &mut Outcome, message: String) {
    outcome.failure.get_or_insert(Failure::Api(message));
}

/// A refusal quotes a new random name each time, which would make each retry a new status and a
/// new event.
fn without_generated_name(message: &str, prefix: Option<&str>) -> String {
    let Some(prefix) = prefix.filter(|prefix| !prefix.is_empty()) else {
        return message.to_owned();
    };
    let mut parts = message.split(prefix);
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |text, part| {
        let is_generated =
            part.bytes().take_while(u8::is_ascii_alphanumeric).count() == GENERATED_SUFFIX;
        if is_generated {
            format!("{text}{prefix}*{}", &part[GENERATED_SUFFIX..])
        } else {
            format!("{text}{prefix}{part}")
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounds_stay_small_only_at_a_quick_server() {
        let rounds = |each: Duration| {
            let grow = |size: &mut usize, round| {
                Some(std::mem::replace(size, next_round(*size, each * round)))
            };
            (1..=6).scan(1, grow).collect::<Vec<_>>()
        };
        assert_eq!(rounds(Duration::from_millis(50)), [1, 2, 4, 4, 4, 4]);
        assert_eq!(rounds(Duration::from_secs(10)), [1, 2, 4, 8, 16, 16]);
    }

    #[test]
    fn generated_names_are_taken_out_of_a_refusal() {
        let message =
            r#"pods "a-head-x7k2p" is forbidden: "a-head-" and a-head-svc need a-head-x7k2p"#;
        assert_eq!(
            without_generated_name(message, Some("a-head-")),
            r#"pods "a-head-*" is forbidden: "a-head-" and a-head-svc need a-head-*"#
        );
    }
}
