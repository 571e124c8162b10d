//! Certificates and network policies: the children without which no pod may start.

mod isolation;
mod tls;

use std::collections::BTreeSet;

use serde_json::{Value, json};

pub(super) use self::tls::adopt_secrets;
use super::build::Blueprint;
use super::members::Members;
use super::plan::patch_child as patch;
use super::{Observed, Plan, Planner, children};
use crate::child::Ownership;
use crate::conditions::Conditions;
use crate::{Child, ChildKind, Event, Part, Write};

const TLS_READY: &str = "TLSReady";
const POLICY_READY: &str = "NetworkPolicyReady";

/// The state of a cluster's safeguards, with the writes and warnings that they need.
#[derive(Default)]
pub(super) struct Safeguards {
    writes: Vec<Write>,
    warnings: Vec<Event>,
    /// The groups, the head's among them, that may not have new pods yet.
    held: Vec<String>,
    tls: Option<ConditionText>,
    isolation: Option<ConditionText>,
}

/// What a condition is to say.
struct ConditionText {
    is_ready: bool,
    reason: &'static str,
    message: String,
}

impl ConditionText {
    fn ready(reason: &'static str, message: &str) -> Self {
        Self { is_ready: true, reason, message: message.to_owned() }
    }

    fn not_ready(reason: &'static str, message: String) -> Self {
        Self { is_ready: false, reason, message }
    }
}

/// What the safeguards are judged by.
struct Inputs<'a> {
    planner: &'a Planner<'a>,
    blueprint: &'a Blueprint<'a>,
    observed: &'a Observed<'a>,
    members: &'a Members<'a>,
}

impl Safeguards {
    /// Reviews the safeguards. For an invalid spec the result is empty, so what exists stays as it
    /// is.
    pub(super) fn of(planner: &Planner, observed: &Observed, members: &Members) -> Self {
        let mut safeguards = Self::default();
        if let Ok(blueprint) = &planner.blueprint {
            let service = children::head_service(planner, observed);
            let blueprint = &blueprint.with_head_service(service);
            let inputs = Inputs { planner, blueprint, observed, members };
            safeguards.tls = tls::review(&inputs, &mut safeguards);
            safeguards.isolation = isolation::review(&inputs, &mut safeguards);
        }
        safeguards
    }

    /// The groups whose pods would start unprotected.
    pub(super) fn held_groups(&self) -> BTreeSet<String> {
        self.held.iter().cloned().collect()
    }

    pub(super) fn plan(self, plan: &mut Plan) {
        plan.writes.extend(self.writes);
        plan.warnings.extend(self.warnings);
    }

    pub(super) fn report(&self, conditions: &mut Conditions) {
        for (kind, finding) in [(TLS_READY, &self.tls), (POLICY_READY, &self.isolation)] {
            match finding {
                Some(it) => conditions.set(kind, it.is_ready, it.reason, &it.message),
                None => conditions.remove(kind),
            }
        }
    }

    /// Appends the safeguards' problems to a message that says which pods are missing.
    pub(super) fn explain(&self, message: &mut String) {
        for finding in self.tls.iter().chain(&self.isolation).filter(|it| !it.is_ready) {
            message.extend(["; ", &finding.message]);
        }
    }

    /// The stored child, if it is the cluster's own. Otherwise it is made or adopted.
    fn secure<'a>(
        &mut self,
        inputs: &Inputs<'a>,
        kind: ChildKind,
        wanted: &Value,
    ) -> Option<&'a Child> {
        let stored = children::of_kind(inputs.observed, kind)
            .find(|child| child.metadata.name.as_deref() == Some(name_of(wanted)));
        match stored.map(|child| (child, inputs.planner.ownership(&child.metadata))) {
            Some((child, _)) if child.metadata.deletion_timestamp.is_some() => {}
            Some((child, Ownership::Ours)) => return Some(child),
            Some((_, Ownership::Predecessor)) => {}
            Some((orphan, Ownership::Nobody)) if children::was_ours(kind, orphan, wanted) => {
                let metadata = inputs.planner.adoption(&orphan.metadata);
                self.writes.push(patch(kind, orphan, json!({"metadata": metadata})));
            }
            _ => self.writes.push(Write::create(Part::Child(kind), wanted.clone())),
        }
        None
    }
}

fn name_of(object: &Value) -> &str {
    object["metadata"]["name"].as_str().unwrap_or_default()
}
