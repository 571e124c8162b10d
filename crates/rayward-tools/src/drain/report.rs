//! What came of a drain.

use kube_lifecycle::Standing;

use super::choice::Item;
use super::debts::OpenDebt;

/// A drain report says what a drain did, and what it left.
#[derive(Default)]
pub struct DrainReport {
    /// These objects have gone.
    pub deleted: Vec<Item>,
    /// These objects have the labels but stay, each with the reason.
    pub spared: Vec<(Item, String)>,
    /// These are the objects with no owner that `--keep-objects` leaves running.
    pub staying: Vec<Item>,
    /// These objects should have gone and have not, each with the reason.
    pub left: Vec<(Item, String)>,
    /// These debts are unpaid, held or retained.
    pub debts: Vec<OpenDebt>,
    /// Rayward's finalizers were removed from these objects.
    pub released: Vec<Item>,
    /// This many debts have lost their credentials.
    pub credentials_erased: usize,
    /// These are warnings for the user.
    pub problems: Vec<String>,
}

impl DrainReport {
    /// Says whether an object is left, a debt is unsettled or there was a problem.
    pub fn wants_attention(&self) -> bool {
        let are_settled = self.debts.iter().all(|debt| debt.standing == Standing::Retained);
        !(self.left.is_empty() && are_settled && self.problems.is_empty())
    }
}
