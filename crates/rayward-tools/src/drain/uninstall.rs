//! What only an uninstall needs: being sure that it is one, and leaving behind no finalizer and no
//! tenant's credentials.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use futures::{StreamExt, stream};
use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::batch::v1::Job;
use kube::Client;
use kube_lifecycle::Objects;
use rayward_api::keys::{BUDGET, DOMAIN};
use serde_json::json;
use tokio::time::{sleep, timeout};

use super::choice::{Item, Kind};
use super::objects::Scope;
use super::report::DrainReport;
use crate::budgets::Budget;
use crate::ledgers::Ledgers;

/// Each of the three steps gets this long. An operator that stays longer is only paying debts.
const PATIENCE: Duration = Duration::from_secs(20);
const POLL: Duration = Duration::from_millis(500);
const PARALLEL_PATCHES: usize = 16;

/// An installer is the tool that made the hook's Job.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Installer {
    /// Helm, or Flux's helm-controller.
    Helm,
    /// It runs the hook even for `argocd app delete --cascade=false`, which leaves the operator running.
    ArgoCd,
}

/// Finds out which installer made the hook's Job.
/// Fails unless an installer made the Job. `helm template | kubectl apply` starts it on install,
/// like any other object.
pub async fn check_hook(client: &Client, namespace: &str, name: &str) -> Result<Installer> {
    let job = Objects::of::<Job>(client, Some(namespace)).get(name).await;
    let job =
        job.with_context(|| format!("cannot tell what made the Job {name}"))?.unwrap_or_default();
    for entry in job["metadata"]["managedFields"].as_array().into_iter().flatten() {
        match entry["manager"].as_str().unwrap_or_default() {
            manager if manager.starts_with("argocd") => return Ok(Installer::ArgoCd),
            manager if manager.contains("helm") => return Ok(Installer::Helm),
            _ => {}
        }
    }
    bail!(
        "neither Helm nor Argo CD made the Job {name}, so this may be no uninstall; render the chart with --no-hooks"
    )
}

/// Scales the operator to zero, removes Rayward's finalizers and erases the ledger's credentials.
/// An operator that runs would put its finalizers and the credentials back, so it is stopped first.
pub async fn stop_operator(scope: &Scope, home: &str, name: &str, report: &mut DrainReport) {
    if let Err(error) = scale_to_zero(scope, home, name).await {
        report.problems.push(format!("cannot stop the operator {home}/{name}: {error:#}"));
    }
    if let Err(why) = retry(async || release(scope, report).await).await {
        report.problems.push(format!("some of Rayward's finalizers may be left: {why}"));
    }
    if let Err(why) = retry(async || delete_budgets(scope).await).await {
        report.problems.push(format!(
            "PodDisruptionBudgets that block node drains may be left: {why}; to remove them, run \
             `kubectl delete pdb -A -l {BUDGET}`"
        ));
    }
    let ledgers = Ledgers { client: scope.client.clone(), namespaces: [home.to_owned()].into() };
    if let Err(why) = retry(async || erase_credentials(&ledgers, report).await).await {
        report.problems.push(format!(
            "Redis credentials may be left in the ledger: {why}; to remove them along with the debts, run \
             `kubectl delete secrets -n {home} -l {DOMAIN}/redis-debt`"
        ));
    }
}

/// Repeats a step until it succeeds or the time is up, and then gives its last failure.
async fn retry(mut step: impl AsyncFnMut() -> Result<()>) -> Result<(), String> {
    let mut failure = "the time ran out".to_owned();
    let repeat = async {
        while let Err(error) = step().await {
            failure = format!("{error:#}");
            sleep(POLL).await;
        }
    };
    timeout(PATIENCE, repeat).await.map_err(|_| failure)
}

/// Erases the credentials in every debt. The debts stay, so that a reinstall reads the credentials
/// again and pays.
async fn erase_credentials(ledgers: &Ledgers, report: &mut DrainReport) -> Result<()> {
    let debts = ledgers.read().await?.entries;
    let erasures = stream::iter(&debts).map(|debt| ledgers.erase_credentials(debt));
    let answers: Vec<_> = erasures.buffer_unordered(PARALLEL_PATCHES).collect().await;
    report.credentials_erased += answers.iter().flatten().filter(|had_any| **had_any).count();
    answers.into_iter().try_for_each(|answer| answer.map(drop))
}

/// An operator deletes its budgets on exit, but not if it was killed.
async fn delete_budgets(scope: &Scope) -> Result<()> {
    for namespace in &scope.namespaces {
        for budget in Budget::list(&scope.client, namespace.as_deref()).await? {
            budget.delete(&scope.client).await.with_context(|| budget.to_string())?;
        }
    }
    Ok(())
}

async fn scale_to_zero(scope: &Scope, home: &str, name: &str) -> Result<()> {
    let deployments = Objects::of::<Deployment>(&scope.client, Some(home));
    let scale =
        deployments.patch_subresource(name, "scale", &json!({"spec": {"replicas": 0}})).await?;
    let selector = scale["status"]["selector"].as_str().context("it has no selector")?;
    let exit = async {
        while !scope.list_in(Kind::Pod, Some(home), Some(selector)).await?.is_empty() {
            sleep(POLL).await;
        }
        Ok(())
    };
    timeout(PATIENCE, exit).await.unwrap_or(Ok(()))
}

/// Makes one attempt to remove Rayward's finalizers from every object. One that fails holds up no other.
async fn release(scope: &Scope, report: &mut DrainReport) -> Result<()> {
    let is_ours = |finalizer: &str| finalizer.split_once('/').is_some_and(|it| it.0 == DOMAIN);
    let mut held = scope.list(None).await?;
    held.retain(|item| item.finalizers().iter().any(|it| is_ours(it)));
    let free = async |item: Item| {
        let answer = scope.beside(&item).remove_finalizers(&item.meta, is_ours).await;
        (item, answer)
    };
    let mut answers = stream::iter(held).map(free).buffer_unordered(PARALLEL_PATCHES);
    let mut outcome = Ok(());
    while let Some((item, answer)) = answers.next().await {
        match answer {
            Ok(()) => report.released.push(item),
            Err(error) if error.is_namespace_gone() => {
                let problem = format!(
                    "{item} keeps Rayward's finalizer, since its namespace is gone; \
                     create namespace {} again, and retry",
                    item.namespace()
                );
                // An earlier sweep may have said so.
                if !report.problems.contains(&problem) {
                    report.problems.push(problem);
                }
            }
            // It has gone.
            Err(error) if error.is_not_found() => {}
            Err(error) => outcome = Err(error).context(item.to_string()),
        }
    }
    outcome
}
