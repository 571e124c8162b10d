//! Lets one operator work on all the cases, and notes what is left.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::extras::{self, Checkpoint};
use super::{Case, normal};
use crate::contender::{Contender, Running};
use crate::dashboards::Dashboards;
use crate::site::{Site, for_each, path, text};

#[rustfmt::skip]
const KINDS: [(&str, &str); 21] = [
    ("v1", "Pod"), ("ray.io/v1", "RayJob"), ("ray.io/v1", "RayCronJob"), ("ray.io/v1", "RayCluster"), ("ray.io/v1", "RayService"),
    ("v1", "Service"), ("v1", "Secret"), ("v1", "ServiceAccount"), ("v1", "PersistentVolumeClaim"), ("batch/v1", "Job"),
    ("rbac.authorization.k8s.io/v1", "Role"), ("rbac.authorization.k8s.io/v1", "RoleBinding"),
    ("networking.k8s.io/v1", "Ingress"), ("networking.k8s.io/v1", "NetworkPolicy"),
    ("gateway.networking.k8s.io/v1", "Gateway"), ("gateway.networking.k8s.io/v1", "HTTPRoute"),
    ("cert-manager.io/v1", "Issuer"), ("cert-manager.io/v1", "Certificate"), ("route.openshift.io/v1", "Route"),
    ("scheduling.volcano.sh/v1beta1", "PodGroup"), ("scheduling.x-k8s.io/v1alpha1", "PodGroup"),
];
/// An operator is done once nothing has changed in this many looks, which outlast KubeRay's polling.
const QUIET_LOOKS: usize = 5;
const BETWEEN_LOOKS: Duration = Duration::from_secs(2);
const PATIENCE: Duration = Duration::from_mins(15);

/// Normalised objects, by file and stage, and then by kind and name.
pub(crate) type Snapshots = BTreeMap<String, BTreeMap<String, Value>>;

pub(crate) async fn play(site: &Site, contender: &Contender, cases: &[Case]) -> Result<Snapshots> {
    let dashboards = Dashboards::start().await?;
    for_each(cases.iter().enumerate(), async |(index, case)| {
        site.namespace(&namespace(index)).await?;
        for object in &case.objects {
            site.create(&namespace(index), object)
                .await
                .with_context(|| format!("in {}", case.file))?;
        }
        Ok(())
    })
    .await?;
    let mut operator = contender.start(site)?;
    let mut snapshots = Snapshots::new();
    for checkpoint in [Checkpoint::Running, Checkpoint::Finished] {
        let mut settled = settle(site, &dashboards, &mut operator, checkpoint).await?;
        for (index, case) in cases.iter().enumerate() {
            let has_job = case.objects.iter().any(|it| text(&it["kind"]).ends_with("Job"));
            if checkpoint == Checkpoint::Running || has_job {
                let objects = settled.remove(&namespace(index)).unwrap_or_default();
                snapshots.insert(format!("{} ({checkpoint:?})", case.file), objects);
            }
        }
    }
    Ok(snapshots)
}

fn namespace(index: usize) -> String {
    format!("case-{index}")
}

/// By namespace.
async fn settle(
    site: &Site,
    dashboards: &Dashboards,
    operator: &mut Running,
    checkpoint: Checkpoint,
) -> Result<Snapshots> {
    let (began, mut last, mut quiet) = (Instant::now(), Snapshots::new(), 0);
    while quiet < QUIET_LOOKS {
        ensure!(began.elapsed() < PATIENCE, "the operator never comes to rest");
        tokio::time::sleep(BETWEEN_LOOKS).await;
        operator.check()?;
        let mut by_namespace = BTreeMap::<String, Vec<Value>>::new();
        for (api_version, kind) in KINDS {
            for mut object in site.list(&path(api_version, kind, None)).await? {
                (object["apiVersion"], object["kind"]) = (api_version.into(), kind.into());
                by_namespace
                    .entry(text(&object["metadata"]["namespace"]).to_owned())
                    .or_default()
                    .push(object);
            }
        }
        by_namespace.retain(|namespace, _| namespace.starts_with("case-"));
        let mut awaits_schedule_time = false;
        for objects in by_namespace.values() {
            extras::submit(site, dashboards, objects, checkpoint).await?;
            extras::issue(site, objects).await?;
            awaits_schedule_time |= extras::tick_once(site, objects).await?;
        }
        let has_begun = by_namespace
            .values()
            .flatten()
            .any(|it| text(&it["kind"]).starts_with("Ray") && it["status"].is_object());
        let now: Snapshots =
            by_namespace.into_iter().map(|(name, all)| (name, normal::of(all))).collect();
        quiet = if now == last && has_begun && !awaits_schedule_time { quiet + 1 } else { 0 };
        last = now;
    }
    Ok(last)
}
