//! An index of debts by [`Owed::group`].

use std::collections::{BTreeSet, HashMap};

use super::{Debt, Owed};

/// The names of the debts in each group. It may still name a debt that has gone.
#[derive(Default)]
pub(super) struct Groups {
    members: HashMap<String, BTreeSet<String>>,
    group_of: HashMap<String, String>,
}

impl Groups {
    pub(super) fn add<T: Owed>(&mut self, debt: &Debt<T>) {
        if let Some(group) = debt.owed().and_then(Owed::group) {
            self.members.entry(group.to_owned()).or_default().insert(debt.name.clone());
            self.group_of.insert(debt.name.clone(), group.to_owned());
        }
    }

    pub(super) fn remove(&mut self, name: &str) {
        let Some(group) = self.group_of.remove(name) else { return };
        self.members.get_mut(&group).map(|members| members.remove(name));
        if self.members.get(&group).is_some_and(BTreeSet::is_empty) {
            self.members.remove(&group);
        }
    }

    pub(super) fn members(&self, group: &str) -> BTreeSet<String> {
        self.members.get(group).cloned().unwrap_or_default()
    }
}
