//! Deletes what was chosen, in rounds, until it is gone and paid for or the time is up.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use anyhow::Result;
use futures::{StreamExt, stream};
use kube_lifecycle::Standing;

use super::choice::{Choice, Item, Kind};
use super::debts::{self, OpenDebt};
use super::objects::Scope;
use super::report::DrainReport;
use crate::ledgers::Ledgers;

const POLL: Duration = Duration::from_secs(1);
const PARALLEL_DELETES: usize = 16;

struct Progress<'a> {
    scope: &'a Scope,
    ledgers: &'a Ledgers,
    is_whole: bool,
    /// What was chosen, and its descendants. Nothing else that appears meanwhile is touched.
    terminating: HashSet<String>,
    left: Vec<Item>,
    /// Why an object could not be deleted, by UID.
    delete_errors: HashMap<String, String>,
    debts: Vec<OpenDebt>,
    /// The debts that were failing before anything was deleted. Waiting would not fix them.
    failing: HashSet<String>,
    /// Why the last round could not finish.
    round_error: Option<String>,
}

/// Deletes what was chosen, and waits for it and its debts.
///
/// `on_change` is told how many objects are left and how many debts are unpaid, whenever that changes.
pub async fn delete_and_wait(
    scope: &Scope,
    ledgers: &Ledgers,
    choice: Choice,
    timeout: Duration,
    report: &mut DrainReport,
    on_change: impl Fn(usize, usize),
) {
    let before = debts::read(ledgers).await.unwrap_or_default().into_iter();
    let mut progress = Progress {
        failing: before.filter(|it| it.standing == Standing::Failing).map(|it| it.name).collect(),
        scope,
        ledgers,
        is_whole: choice.is_whole,
        terminating: choice.terminating.iter().map(|item| item.uid().to_owned()).collect(),
        left: choice.terminating.clone(),
        delete_errors: HashMap::new(),
        debts: Vec::new(),
        round_error: None,
    };
    if tokio::time::timeout(timeout, progress.finish(on_change)).await.is_err() {
        report.problems.push(format!("gave up after {}", humantime::format_duration(timeout)));
    }
    let left: HashSet<_> = progress.left.iter().map(Item::uid).collect();
    report.deleted = choice.terminating.into_iter().filter(|it| !left.contains(it.uid())).collect();
    report.left = progress.left.iter().map(|it| (it.clone(), progress.why_left(it))).collect();
    report.spared = choice.spared;
    report.debts = progress.debts;
    report.problems.extend(progress.round_error);
}

impl Progress<'_> {
    async fn finish(&mut self, on_change: impl Fn(usize, usize)) {
        let mut said = None;
        loop {
            let round = self.round().await;
            self.round_error = round.as_ref().err().map(|error| format!("{error:#}"));
            let is_awaited = |debt: &&OpenDebt| {
                !matches!(debt.standing, Standing::Held | Standing::Retained)
                    && !self.failing.contains(&debt.name)
            };
            let unpaid = self.debts.iter().filter(is_awaited).count();
            if round.is_ok() && self.left.is_empty() && unpaid == 0 {
                return;
            }
            let news = Some((self.left.len(), unpaid));
            if news != said {
                on_change(self.left.len(), unpaid);
                said = news;
            }
            tokio::time::sleep(POLL).await;
        }
    }

    async fn round(&mut self) -> Result<()> {
        let mut present = self.scope.list(None).await?;
        // Deleting must work even without RBAC to list pods.
        let pods = self.scope.ray_pods().await;
        present.extend(pods.iter().flatten().cloned());
        for item in &present {
            if item.goes_with(&self.terminating) {
                self.terminating.insert(item.uid().to_owned());
            }
        }
        self.left =
            present.iter().filter(|it| self.terminating.contains(it.uid())).cloned().collect();
        self.delete().await;
        pods?;

        // A whole drain also answers for what was deleted just before it.
        let living: HashSet<_> = present.iter().map(Item::uid).collect();
        let goes = |owner: &Item| {
            self.terminating.contains(owner.uid())
                || (self.is_whole
                    && self.scope.holds(owner.namespace())
                    && !living.contains(owner.uid()))
        };
        self.debts = debts::outstanding(&debts::read(self.ledgers).await?, &present, goes);
        Ok(())
    }

    /// Deletes what is left, parents first. A parent that cannot be deleted keeps its children,
    /// since it would only recreate them.
    async fn delete(&mut self) {
        let scope = self.scope;
        let undeleted = || self.left.iter().filter(|item| !item.is_deleting());
        let mut standing: HashSet<_> = undeleted().map(Item::uid).collect();
        for kind in Kind::RAY {
            let is_free =
                |item: &&Item| !item.owners().iter().any(|it| standing.contains(&*it.uid));
            let due: Vec<_> = undeleted().filter(|it| it.kind == kind).filter(is_free).collect();
            let mut answers = stream::iter(due)
                .map(async |item| (item, scope.beside(item).delete(item.name(), item.uid()).await))
                .buffer_unordered(PARALLEL_DELETES);
            while let Some((item, answer)) = answers.next().await {
                if let Err(error) = answer {
                    self.delete_errors.insert(item.uid().to_owned(), format!("{error:#}"));
                } else {
                    self.delete_errors.remove(item.uid());
                    standing.remove(item.uid());
                }
            }
        }
    }

    fn why_left(&self, item: &Item) -> String {
        match (self.delete_errors.get(item.uid()), item.is_deleting(), item.finalizers()) {
            (Some(error_text), false, _) => error_text.clone(),
            (None, false, _) if item.owners().is_empty() => "it has not gone yet".to_owned(),
            (None, false, _) => "it goes after its parent".to_owned(),
            (_, true, []) => "it is terminating".to_owned(),
            (_, true, finalizers) => format!("it waits for {}", finalizers.join(", ")),
        }
    }
}
