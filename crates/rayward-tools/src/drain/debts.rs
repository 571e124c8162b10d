//! The debts that a drain answers for, and which of them are worth a wait.

use std::collections::HashSet;

use anyhow::Result;
use kube::api::ObjectMeta;
use kube_lifecycle::{Owed, Standing};
use rayward_api::keys;
use rayward_cleanup::RedisKeys;
use rayward_operator::RunningJob;

use super::choice::{Item, Kind};
use super::objects::{Scope, code};
use crate::ledgers::{Entry, Ledgers, Typed};

/// This is a debt that a drain answers for, in either ledger.
#[derive(Clone, Debug)]
pub struct OpenDebt {
    /// This is the debt's name.
    pub name: String,
    /// This names the ledger that holds it.
    pub ledger: &'static str,
    /// This is the RayCluster or RayJob that left it.
    pub owner: Item,
    /// This says how far the debt is from being paid.
    pub standing: Standing,
    /// This says what is owed.
    pub summary: String,
    /// This explains the standing, such as why the debt is held.
    pub note: Option<String>,
    /// The storage namespace of a Redis debt. Clusters that share one leave the payment to the last
    /// of them.
    storage_namespace: Option<String>,
}

impl From<Entry> for OpenDebt {
    fn from(Entry { name, standing, summary, note, debt, .. }: Entry) -> Self {
        let (ledger, kind, owner, storage_namespace) = match &debt {
            Typed::Keys(debt) => {
                let storage = debt.owed().map(|keys| keys.0.storage_namespace.clone());
                (RedisKeys::LEDGER, Kind::RayCluster, debt.owner().clone(), storage)
            }
            Typed::Job(debt) => (RunningJob::LEDGER, Kind::RayJob, debt.owner().clone(), None),
        };
        let meta = ObjectMeta {
            namespace: owner.namespace,
            name: Some(owner.name),
            uid: Some(owner.uid),
            ..ObjectMeta::default()
        };
        Self {
            name,
            ledger,
            owner: Item { kind, meta },
            standing,
            summary,
            note,
            storage_namespace,
        }
    }
}

/// Finds the ledgers in the operator's namespace `home`, or everywhere for `None`. Without RBAC to
/// list Secrets everywhere, it looks in the drained namespaces and adds a warning.
pub async fn find_ledgers(
    scope: &Scope,
    home: Option<&str>,
    problems: &mut Vec<String>,
) -> Result<Ledgers> {
    let of = |namespaces| Ledgers { client: scope.client.clone(), namespaces };
    if let Some(home) = home {
        return Ok(of([home.to_owned()].into()));
    }
    Ledgers::everywhere(scope.client.clone()).await.or_else(|error| {
        if code(&error) != Some(403) {
            return Err(error);
        }
        problems.push(
            "debts were looked for only in the drained namespaces, since Secrets cannot be \
             listed everywhere; say where the ledger is with --operator-namespace"
                .to_owned(),
        );
        Ok(of(scope.namespaces.iter().flatten().cloned().collect()))
    })
}

/// The debts that have not ended.
pub(super) async fn read(ledgers: &Ledgers) -> Result<Vec<OpenDebt>> {
    let entries = ledgers.read().await?.entries.into_iter();
    Ok(entries.filter(|it| it.standing != Standing::Abandoned).map(OpenDebt::from).collect())
}

/// Picks the debts of the objects that go. One that rightly stays pending, since its keys are
/// still in use, is no business of the drain's.
pub(super) fn outstanding(
    debts: &[OpenDebt],
    present: &[Item],
    goes: impl Fn(&Item) -> bool,
) -> Vec<OpenDebt> {
    let orphans = present.iter().filter(|it| it.kind == Kind::Pod && it.owners().is_empty());
    let orphaned: HashSet<_> = orphans
        .filter(|pod| !pod.is_deleting())
        .filter_map(|pod| Some((pod.namespace(), pod.meta.labels.as_ref()?.get(keys::CLUSTER)?)))
        .map(|(namespace, cluster)| (namespace, cluster.as_str()))
        .collect();
    let is_terminating = |debt: &OpenDebt| {
        let OpenDebt { owner, standing, .. } = debt;
        let lives_on = orphaned.contains(&(owner.namespace(), owner.name()));
        goes(owner)
            && !(*standing == Standing::Pending && owner.kind == Kind::RayCluster && lives_on)
    };
    let is_pending = |debt: &&OpenDebt| debt.standing == Standing::Pending;
    let staying = debts.iter().filter(is_pending).filter(|debt| !is_terminating(debt));
    let in_use: HashSet<_> = staying.filter_map(|it| it.storage_namespace.as_ref()).collect();
    let is_shared = |debt: &&OpenDebt| {
        is_pending(debt) && debt.storage_namespace.as_ref().is_some_and(|it| in_use.contains(it))
    };
    debts.iter().filter(|debt| is_terminating(debt) && !is_shared(debt)).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::drain::choice::tests::item;

    #[test]
    fn keys_that_stay_in_use_are_not_waited_for() {
        let debt = |owner: &str, standing, storage: &str| OpenDebt {
            name: owner.to_owned(),
            ledger: "redis",
            owner: item(Kind::RayCluster, owner, &[]),
            standing,
            summary: String::new(),
            note: None,
            storage_namespace: Some(storage.to_owned()),
        };
        let debts = [
            debt("stays", Standing::Pending, "shared"),
            debt("shares", Standing::Pending, "shared"),
            debt("began", Standing::Paying, "shared"),
            debt("orphaned", Standing::Pending, "a"),
            debt("twin-1", Standing::Pending, "b"),
            debt("twin-2", Standing::Pending, "b"),
            debt("held", Standing::Held, "c"),
        ];
        let mut head = item(Kind::Pod, "head", &[]);
        head.meta.labels = Some([(keys::CLUSTER.to_owned(), "orphaned".to_owned())].into());
        let found = outstanding(&debts, &[head], |owner| owner.name() != "stays");
        let names: Vec<_> = found.iter().map(|debt| debt.name.as_str()).collect();
        assert_eq!(names, ["began", "twin-1", "twin-2", "held"]);
    }
}
