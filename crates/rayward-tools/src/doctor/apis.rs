//! Kinds that cannot be listed. Kubernetes removes no namespace that it cannot prove empty.

use super::diagnoser::Diagnoser;
use super::finding::{Cause, DoctorFinding, Severity, Subject};
use super::snapshot::{ApiService, Place};

impl Diagnoser<'_> {
    pub(super) fn dead_apis(&self) -> Vec<DoctorFinding> {
        let aggregated = self.seen.dead_apis.iter().map(|(name, api)| self.aggregated(name, api));
        let converted = self.seen.broken.iter().filter_map(|(kind, why)| self.converted(kind, why));
        aggregated.chain(converted).collect()
    }

    fn aggregated(&self, name: &str, api: &ApiService) -> DoctorFinding {
        let summary = "does not answer, so no namespace can finish its deletion";
        let subject = Subject::new("APIService", None, name);
        let finding = DoctorFinding::new(subject, Severity::Problem, Cause::DeadApi, summary)
            .dated(api.since, self.seen.now)
            .because([api.complaint.clone()]);
        self.revive_first(finding, api.service.as_ref()).fixed_by(
            self.shell.kubectl(None, &["delete", &format!("apiservice/{name}")]),
            "withdraws the API from every tenant; do it only if its server is gone for good",
        )
    }

    fn converted(&self, kind: &str, complaint: &str) -> Option<DoctorFinding> {
        let conversion = self.seen.crds.get(kind).map(|crd| &crd["spec"]["conversion"]);
        let service = conversion.and_then(|it| Place::of_service(&it["webhook"]["clientConfig"]));
        let proof = service.as_ref().and_then(|it| self.seen.why_dead(it));
        if proof.is_none() && !complaint.contains("conversion webhook") {
            return None;
        }
        let summary = "has a dead conversion webhook, so its objects cannot be listed or deleted";
        let subject = Subject::new("CustomResourceDefinition", None, kind);
        let finding =
            DoctorFinding::new(subject, Severity::Problem, Cause::DeadConversionWebhook, summary)
                .because(proof)
                .because([format!("listing them fails: {complaint}")]);
        let patch = r#"{"spec":{"conversion":{"strategy":"None","webhook":null}}}"#;
        Some(self.revive_first(finding, service.as_ref()).fixed_by(
            self.shell.kubectl(None, &["patch", &format!("crd/{kind}"), "--type=merge", "-p", patch]),
            "stops converting for every tenant, which can lose fields; do it only if the webhook is gone for good",
        ))
    }

    fn revive_first(&self, finding: DoctorFinding, service: Option<&Place>) -> DoctorFinding {
        let Some(place) = service.filter(|it| self.seen.services.contains_key(it)) else {
            return finding;
        };
        let words = ["describe", &format!("service/{}", place.name)];
        finding.fixed_by(
            self.shell.kubectl(Some(&place.namespace), &words),
            "leads to its pods; getting them running again is safe",
        )
    }
}
