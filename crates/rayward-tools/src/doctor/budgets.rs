//! PodDisruptionBudgets of Rayward's that block node drains with no operator to end that.

use super::diagnoser::Diagnoser;
use super::finding::{Cause, DoctorFinding, Severity, Subject};
use crate::budgets::Budget;

impl Diagnoser<'_> {
    pub(super) fn abandoned_budget(&self, budget: &Budget) -> DoctorFinding {
        let namespace = Some(budget.namespace.as_str());
        let subject = Subject::new("PodDisruptionBudget", namespace, &budget.name);
        let summary = "blocks node drains, and no running operator will let its pods go";
        DoctorFinding::new(subject, Severity::Problem, Cause::AbandonedBudget, summary).fixed_by(
            self.shell.kubectl(namespace, &["delete", "poddisruptionbudget", &budget.name]),
            "lets its pods be evicted; an operator that starts again makes a new budget",
        )
    }
}
