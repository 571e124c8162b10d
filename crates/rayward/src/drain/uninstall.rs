//! What only an uninstall needs: being sure that it is one, and leaving no finalizer behind.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures::{StreamExt, stream};
use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::batch::v1::Job;
use kube::api::{Patch, PatchParams};
use kube::{Api, Client, ResourceExt};
use rayward_operator::DOMAIN;
use serde_json::json;
use tokio::time::{sleep, timeout};

use super::choice::{Item, Kind};
use super::objects::{Scope, call, code, is_namespace_gone};
use super::report::Report;

/// Each of the two steps gets this long. An operator that stays longer is only paying debts.
const PATIENCE: Duration = Duration::from_secs(20);
const POLL: Duration = Duration::from_millis(500);
const PARALLEL_PATCHES: usize = 16;

/// `helm template | kubectl apply` starts the hook's Job on install, like any other object.
pub(super) async fn check_hook(client: &Client, namespace: &str, name: &str) -> Result<()> {
    let job = call(Api::<Job>::namespaced(client.clone(), namespace).get_metadata(name)).await;
    let job = job.with_context(|| format!("cannot tell what made the Job {name}"))?;
    let knows_hooks = |manager: &str| manager.contains("helm") || manager.starts_with("argocd");
    ensure!(
        job.managed_fields().iter().filter_map(|it| it.manager.as_deref()).any(knows_hooks),
        "neither Helm nor Argo CD made the Job {name}, so this may be no uninstall; \
         render the chart with --no-hooks"
    );
    Ok(())
}

/// An operator that runs would put its finalizers back, so it is stopped first.
pub(super) async fn stop_operator(scope: &Scope, home: &str, name: &str, report: &mut Report) {
    if let Err(error) = scale_to_zero(scope, home, name).await {
        report.problems.push(format!("cannot stop the operator {home}/{name}: {error:#}"));
    }
    let mut trouble = None;
    let release_all = async {
        loop {
            match release(scope, report).await {
                Ok(()) => return,
                Err(error) => trouble = Some(format!("{error:#}")),
            }
            sleep(POLL).await;
        }
    };
    if timeout(PATIENCE, release_all).await.is_err() {
        let why = trouble.unwrap_or_else(|| "the time ran out".to_owned());
        report.problems.push(format!("some of Rayward's finalizers may be left: {why}"));
    }
}

async fn scale_to_zero(scope: &Scope, home: &str, name: &str) -> Result<()> {
    let deployments = Api::<Deployment>::namespaced(scope.client.clone(), home);
    let zero = Patch::Merge(json!({"spec": {"replicas": 0}}));
    let scale = call(deployments.patch_scale(name, &PatchParams::default(), &zero)).await?;
    let selector = scale.status.and_then(|it| it.selector).context("it has no selector")?;
    let exit = async {
        while !scope.list_in(Kind::Pod, Some(home), Some(&selector)).await?.is_empty() {
            sleep(POLL).await;
        }
        Ok(())
    };
    timeout(PATIENCE, exit).await.unwrap_or(Ok(()))
}

/// One sweep, in which an object that fails holds up no other.
async fn release(scope: &Scope, report: &mut Report) -> Result<()> {
    let is_ours = |finalizer: &&String| finalizer.split_once('/').is_some_and(|it| it.0 == DOMAIN);
    let mut held = scope.list(None).await?;
    held.retain(|item| item.finalizers().iter().any(|it| is_ours(&it)));
    let free = async |item: Item| {
        let others: Vec<_> = item.finalizers().iter().filter(|it| !is_ours(it)).collect();
        let answer = scope.set_finalizers(&item, &others).await;
        (item, answer)
    };
    let mut answers = stream::iter(held).map(free).buffer_unordered(PARALLEL_PATCHES);
    let mut outcome = Ok(());
    while let Some((item, answer)) = answers.next().await {
        match answer {
            Ok(()) => report.released.push(item),
            Err(error) if is_namespace_gone(&error) => {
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
            Err(error) if code(&error) == Some(404) => {}
            Err(error) => outcome = Err(error.context(item.to_string())),
        }
    }
    outcome
}
