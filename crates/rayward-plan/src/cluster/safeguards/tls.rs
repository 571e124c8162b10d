//! Keeps cert-manager's objects in step with the pods, and judges what it has issued.

use jiff::{SignedDuration, Timestamp};
use rayward_api::keys;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{ConditionText, Inputs, Safeguards, name_of, patch};
use crate::child::Ownership;
use crate::cluster::build::{CERTIFICATE_WAIT, LIFE_HOURS, RENEWAL_HOURS};
use crate::cluster::members::{self, Member};
use crate::cluster::{Observed, Plan, Planner, children};
use crate::json::JsonExt;
use crate::pod::Pod;
use crate::{Child, ChildKind, Event};

const EXPIRING: &str = "MTLSCertificateExpiringSoon";
const LAST_DAY: SignedDuration = SignedDuration::from_hours(24);

pub(super) fn review(inputs: &Inputs, safeguards: &mut Safeguards) -> Option<ConditionText> {
    let Inputs { planner, blueprint, members, .. } = inputs;
    let pki = blueprint.pki(&addresses(&members.heads), &addresses(&members.workers))?;
    let groups = &planner.cluster.spec.worker_group_specs;
    let head = vec![keys::HEAD_GROUP_NAME.to_owned()];
    let workers: Vec<_> = groups.iter().map(|group| group.group_name.clone()).collect();
    let all = [head.as_slice(), &workers].concat();

    let mut first = None;
    let issuers = pki.issuers.iter().map(|issuer| (ChildKind::Issuer, issuer, &all));
    let certificates = [(&pki.authority, &all), (&pki.head, &head), (&pki.workers, &workers)]
        .map(|(certificate, users)| (ChildKind::Certificate, certificate, users));
    for (kind, wanted, users) in issuers.chain(certificates) {
        let Some(stored) = safeguards.secure(inputs, kind, wanted) else {
            safeguards.held.extend_from_slice(users);
            let message = format!(
                "waiting for cert-manager's {} {} to be created",
                kind.noun(),
                name_of(wanted)
            );
            first.get_or_insert(ConditionText::not_ready("NotCreated", message));
            continue;
        };
        if kind == ChildKind::Issuer {
            continue;
        }
        safeguards.writes.extend(drift(stored, wanted).map(|it| patch(kind, stored, it)));
        // Each new address makes a Certificate unready for a while, and that holds up no other pod.
        let (end, why) = (valid_until(stored), why_unready(stored));
        if end.is_none() && why.is_some() {
            safeguards.held.extend_from_slice(users);
        }
        let name = name_of(wanted);
        if let Some(end) = end.filter(|end| *end < members::later(planner.now, LAST_DAY)) {
            let note = format!(
                "Certificate {name} expires at {end}, and has not been renewed; check cert-manager"
            );
            safeguards.warnings.push(Event::warning("Reconcile", EXPIRING, note));
        }
        if let Some(why) = why {
            let message = format!("waiting for cert-manager to issue Certificate {name}: {why}");
            first.get_or_insert(ConditionText::not_ready("NotIssued", message));
        }
    }
    let running =
        || members.all().filter(|it| it.is_live() && it.pod.is_running()).map(|it| it.pod);
    safeguards
        .warnings
        .extend(running().min_by_key(|pod| pod.created()).and_then(|it| ageing(planner, it)));
    let ready = || ConditionText::ready("Issued", "cert-manager has issued the certificates");
    Some(first.or_else(|| running().find_map(without_tls)).unwrap_or_else(ready))
}

/// Makes each Certificate the owner of its Secret, which cert-manager would otherwise leave behind.
/// This works for an invalid spec too.
pub(in crate::cluster) fn adopt_secrets(planner: &Planner, observed: &Observed, plan: &mut Plan) {
    let ours = children::of_kind(observed, ChildKind::Certificate)
        .filter(|certificate| planner.ownership(&certificate.metadata) == Ownership::Ours);
    for certificate in ours {
        let (metadata, spec) = (&certificate.metadata, certificate.spec());
        // The watch for tokens shows every Secret with the cluster's label.
        let secret = children::of_kind(observed, ChildKind::TokenSecret).find(|secret| {
            secret.metadata.name.as_deref() == spec["secretName"].as_str()
                && secret.metadata.owner_references.iter().flatten().next().is_none()
        });
        let owner = json!({
            "apiVersion": "cert-manager.io/v1", "kind": "Certificate",
            "name": metadata.name, "uid": metadata.uid,
        });
        let adoption = json!({"metadata": {"ownerReferences": [owner]}});
        plan.writes.extend(secret.map(|it| patch(ChildKind::TokenSecret, it, adoption)));
    }
}

/// Returns the pods' IP addresses. A terminating pod is included, since it still answers there.
fn addresses<'a>(members: &[Member<'a>]) -> Vec<&'a str> {
    let present = members.iter().filter(|it| !it.is_lost() && !it.pod.has_ended());
    present.filter_map(|member| member.pod.ip()).collect()
}

/// Returns the patch that a Certificate needs. Every change of names costs a new certificate, so
/// old ones are removed only when a new one is added.
fn drift(stored: &Child, wanted: &Value) -> Option<Value> {
    let (stored, wanted) = (&stored.spec(), &wanted["spec"]);
    let mut spec = Value::Null;
    for field in ["dnsNames", "ipAddresses"] {
        if !wanted[field].items().iter().all(|name| stored[field].items().contains(name)) {
            spec[field] = wanted[field].clone();
        }
    }
    if stored["secretTemplate"]["labels"][keys::CLUSTER].is_null() {
        spec["secretTemplate"] = wanted["secretTemplate"].clone();
    }
    spec.is_object().then(|| json!({"spec": spec}))
}

fn valid_until(certificate: &Child) -> Option<Timestamp> {
    Timestamp::deserialize(&certificate.status()["notAfter"]).ok()
}

fn why_unready(certificate: &Child) -> Option<String> {
    let status = certificate.status();
    let conditions = status["conditions"].items();
    let ready = conditions.iter().find(|it| {
        it["type"] == "Ready"
            && it["observedGeneration"].as_i64() == certificate.metadata.generation
    });
    let why = match ready {
        None => "it has no current status; if this lasts, check that cert-manager is running",
        Some(ready) if ready["status"] == "True" => return None,
        Some(ready) => ready["message"].as_str().unwrap_or("cert-manager gives no reason"),
    };
    Some(why.to_owned())
}

fn without_tls(pod: &Pod) -> Option<ConditionText> {
    pod.init_containers().all(|container| container.name != CERTIFICATE_WAIT).then(|| {
        let message = format!(
            "pod {} was created before tlsOptions was enabled, so it runs without TLS and new pods cannot join it; \
             suspend and resume the cluster",
            pod.name()
        );
        ConditionText::not_ready("PodWithoutTLS", message)
    })
}

/// Warns of a pod whose certificate will soon expire. Ray reads its certificate when it starts, so
/// a renewal does not reach a running pod.
fn ageing(planner: &Planner, pod: &Pod) -> Option<Event> {
    let after = |hours| members::later(pod.created(), SignedDuration::from_hours(hours));
    (after(LIFE_HOURS - RENEWAL_HOURS) < planner.now).then(|| {
        let note = format!(
            "the certificate with which pod {} started expires by about {}; delete the pod before then",
            pod.name(),
            after(LIFE_HOURS)
        );
        Event::warning("Reconcile", EXPIRING, note)
    })
}
