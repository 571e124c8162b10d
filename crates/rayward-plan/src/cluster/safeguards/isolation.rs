//! Keeps the NetworkPolicies as the spec has them, and looks for traffic that they would stop.

use rayward_api::keys;
use serde_json::{Value, json};

use super::{ConditionText, Inputs, Safeguards, name_of, patch};
use crate::child::Ownership;
use crate::cluster::children;
use crate::json::JsonExt;
use crate::parent::label;
use crate::{ChildKind, Part, Write, merge_patch};

const KIND: ChildKind = ChildKind::NetworkPolicy;
/// The ports of DNS. OpenShift's DNS pods listen on the second.
const DNS_PORTS: [u64; 2] = [53, 5353];

pub(super) fn review(inputs: &Inputs, safeguards: &mut Safeguards) -> Option<ConditionText> {
    let policies = inputs.blueprint.network_policies();
    remove_stale(inputs, &policies, safeguards);
    let mut first = None;
    for wanted in &policies {
        if let Some(stored) = safeguards.secure(inputs, KIND, wanted) {
            let Some(spec) = merge_patch::between(&stored.spec(), &wanted["spec"]) else {
                continue;
            };
            safeguards.writes.push(patch(KIND, stored, json!({"spec": spec})));
        }
        safeguards.held.push(group_of(wanted).to_owned());
        let message = format!(
            "group {} gets no new pod until NetworkPolicy {} matches the spec",
            group_of(wanted),
            name_of(wanted)
        );
        first.get_or_insert(ConditionText::not_ready("NotApplied", message));
    }
    let ready = || ConditionText::ready("Applied", "each group has its NetworkPolicy");
    let gap = || policies.iter().find_map(|policy| gap(inputs, policy));
    (!policies.is_empty()).then(|| first.or_else(gap).unwrap_or_else(ready))
}

/// Deletes the policies that no group needs. A removed group stays isolated until its last pod has
/// gone.
fn remove_stale(inputs: &Inputs, wanted: &[Value], safeguards: &mut Safeguards) {
    for stored in children::of_kind(inputs.observed, KIND) {
        let metadata = &stored.metadata;
        let is_wanted = wanted.iter().any(|it| Some(name_of(it)) == metadata.name.as_deref());
        let group = label(metadata, keys::GROUP);
        let is_in_use =
            !wanted.is_empty() && inputs.members.all().any(|it| Some(it.group()) == group);
        let is_ours = inputs.planner.ownership(metadata) == Ownership::Ours;
        if is_ours && !is_wanted && !is_in_use && metadata.deletion_timestamp.is_none() {
            safeguards.writes.push(Write::delete(Part::Child(KIND), metadata, "no group needs it"));
        }
    }
}

/// Finds traffic that the group needs and that no rule could allow. Peers are not checked, and
/// another policy may allow the traffic, so this blocks no pod.
fn gap(inputs: &Inputs, policy: &Value) -> Option<ConditionText> {
    let (cluster, group) = (inputs.planner.cluster, group_of(policy));
    let is_head = group == keys::HEAD_GROUP_NAME;
    // The first rule is for the cluster's own pods. Without any, the direction is open.
    let lacks = |direction: &str, fits: fn(&Value) -> bool| {
        let rules = policy["spec"][direction].items();
        let allows =
            |rule: &Value| rule["ports"].is_null() || rule["ports"].items().iter().any(fits);
        !rules.is_empty() && !rules[1..].iter().any(allows)
    };
    let has_joined =
        inputs.members.workers.iter().any(|it| it.group() == group && it.pod.is_ready());
    let is_polled = label(&cluster.metadata, keys::ORIGINATED_FROM_CRD).is_some();
    let has_own_ingress = || {
        let head = cluster.spec.network_policy.as_ref().and_then(|it| it.head.as_ref());
        policy["spec"]["ingress"].is_null() || head.is_some_and(|it| !it.ingress_rules.is_empty())
    };
    let calls_api = inputs.blueprint.reviews_tokens() || (is_head && cluster.spec.is_autoscaling());
    let (reason, traffic, rules) = if !is_head && !has_joined && lacks("egress", may_be_dns) {
        ("NoWayToDNS", "reach DNS, by which workers find the head", "egressRules")
    } else if calls_api && lacks("egress", may_be_api) {
        ("NoWayToAPIServer", "reach the API server, which Ray must call", "egressRules")
    } else if is_head && is_polled && !has_own_ingress() {
        ("NoWayFromOperator", "be reached by the operator, which must call Ray", "ingressRules")
    } else {
        return None;
    };
    let message = format!(
        "no rule lets group {group} {traffic}; unless another NetworkPolicy does, \
         add one to its {rules} in spec.networkPolicy"
    );
    Some(ConditionText::not_ready(reason, message))
}

fn may_be_dns(port: &Value) -> bool {
    // A named port could be any.
    let Some(first) = port["port"].as_u64() else { return true };
    let range = first..=port["endPort"].as_u64().unwrap_or(first);
    DNS_PORTS.iter().any(|dns| range.contains(dns))
}

/// Whether a port may be the API server's. API servers listen on many ports, so any TCP port counts
/// that is not only for DNS.
fn may_be_api(port: &Value) -> bool {
    let is_dns = port["endPort"].is_null() && DNS_PORTS.iter().any(|dns| port["port"] == *dns);
    port["protocol"] == "TCP" && !is_dns
}

fn group_of(policy: &Value) -> &str {
    policy["metadata"]["labels"][keys::GROUP].as_str().unwrap_or_default()
}
