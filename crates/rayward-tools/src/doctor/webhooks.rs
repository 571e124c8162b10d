//! Admission webhooks that fail closed and cannot be reached.

use serde_json::json;

use super::diagnoser::Diagnoser;
use super::finding::{Cause, DoctorFinding, Severity, Subject};
use super::snapshot::{Object, Webhook};

/// A `matchCondition` that exempts from a webhook only what is stuck now.
struct Exemption {
    name: String,
    expression: String,
    covers: &'static str,
}

impl Diagnoser<'_> {
    /// The findings for the dead webhooks that intercept this `UPDATE` or `DELETE`.
    pub(super) fn dead_webhooks(&self, operation: &str, object: &Object) -> Vec<DoctorFinding> {
        let home = self.seen.namespace_of(object).map(|it| &it.object);
        let labelled = if object.is("", "Namespace") { Some(object) } else { home };
        let takers = self.seen.webhooks.iter().filter(|it| it.takes(operation, object, labelled));
        takers.filter_map(|webhook| self.dead_webhook(webhook, operation, object, home)).collect()
    }

    fn dead_webhook(
        &self,
        webhook: &Webhook,
        operation: &str,
        object: &Object,
        home: Option<&Object>,
    ) -> Option<DoctorFinding> {
        let exemption = Exemption::new(object, home);
        if webhook.conditions.contains(&exemption.name) {
            return None;
        }
        let by_service = webhook.service.as_ref().and_then(|it| self.seen.why_dead(it));
        let proof = by_service.or_else(|| self.failed_call(webhook, object))?;
        let verb = if webhook.conditions.is_empty() { "refuses" } else { "may refuse" };
        let summary = format!("cannot be reached, and so {verb} each {}", operation.to_lowercase());
        let condition = json!({"name": exemption.name, "expression": exemption.expression});
        let patch = json!({"webhooks": [{"name": webhook.name, "matchConditions": [condition]}]});
        let subject = Subject::new("Webhook", None, &webhook.name);
        let finding = DoctorFinding::new(subject, Severity::Problem, Cause::DeadWebhook, summary)
            .dated(object.deleted.or(home.and_then(|it| it.deleted)), self.seen.now)
            .because([proof, format!("it fails closed, in {}", webhook.configuration)])
            .because(
                webhook.conditions.first().map(|_| "its matchConditions were not evaluated".into()),
            );
        Some(finding.fixed_by(
            self.shell.kubectl(None, &["patch", &webhook.configuration, "-p", &patch.to_string()]),
            format!("exempts {} from the webhook, and nothing else", exemption.covers),
        ))
    }

    /// Looks for a failed call to a webhook in events and conditions. Only those show a failure of
    /// a webhook at a URL, or with a bad certificate.
    fn failed_call(&self, webhook: &Webhook, object: &Object) -> Option<String> {
        let sign = format!("failed calling webhook \"{}\"", webhook.name);
        let of_namespace = self.seen.namespace_of(object).into_iter().flat_map(|it| &it.failures);
        let of_object = self.seen.warnings_about(object).into_iter().map(|it| &it.message);
        let message = of_namespace.chain(of_object).find(|message| message.contains(&sign))?;
        Some(format!("a call to it failed: {message}"))
    }
}

impl Exemption {
    /// Builds the exemption for an object, or for its terminating namespace. It never covers a
    /// later object or namespace of the same name.
    fn new(object: &Object, home: Option<&Object>) -> Self {
        let (uid, spared, covers) = match home.and_then(|it| Some((it, it.deleted?))) {
            Some((home, deleted)) => (
                &home.uid,
                format!(
                    "has(oldObject.metadata.namespace) && oldObject.metadata.namespace == {} \
                    && oldObject.metadata.creationTimestamp <= \"{deleted}\"",
                    json!(home.name)
                ),
                "what is left in this namespace",
            ),
            None => (
                &object.uid,
                format!("oldObject.metadata.uid == {}", json!(object.uid)),
                "this object",
            ),
        };
        let expression = format!("!(oldObject != null && {spared})");
        Self { name: format!("let-go-{uid}"), expression, covers }
    }
}
