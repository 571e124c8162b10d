//! Lets one operator work on all the cases, plays the part of Ray and its pods, and notes what is left.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rayward_sandbox::Simulate;
use serde_json::{Value, json};

use super::{Case, normal};
use crate::contender::{Contender, Running};
use crate::dashboards::{Dashboards, Job};
use crate::site::{Site, for_each, path, text};

const POD: (&str, &str) = ("v1", "Pod");
const JOB: (&str, &str) = ("ray.io/v1", "RayJob");
const CRON_JOB: (&str, &str) = ("ray.io/v1", "RayCronJob");
#[rustfmt::skip]
const KINDS: [(&str, &str); 21] = [
    POD, JOB, CRON_JOB, ("ray.io/v1", "RayCluster"), ("ray.io/v1", "RayService"),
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    /// Every pod is ready, and every job runs.
    Running,
    /// Every job has succeeded, and its submitter has exited.
    Finished,
}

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
    for stage in [Stage::Running, Stage::Finished] {
        let mut settled = settle(site, &dashboards, &mut operator, stage).await?;
        for (index, case) in cases.iter().enumerate() {
            let has_job = case.objects.iter().any(|it| text(&it["kind"]).ends_with("Job"));
            if stage == Stage::Running || has_job {
                let objects = settled.remove(&namespace(index)).unwrap_or_default();
                snapshots.insert(format!("{} ({stage:?})", case.file), objects);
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
    stage: Stage,
) -> Result<Snapshots> {
    let (began, mut last, mut quiet) = (Instant::now(), Snapshots::new(), 0);
    while quiet < QUIET_LOOKS {
        ensure!(began.elapsed() < PATIENCE, "the operator never comes to rest");
        tokio::time::sleep(BETWEEN_LOOKS).await;
        operator.check()?;
        let mut by_namespace = BTreeMap::<String, Vec<Value>>::new();
        for (api_version, kind) in KINDS {
            for mut object in site.list(&path(api_version, kind, None)).await? {
                object["kind"] = kind.into();
                by_namespace
                    .entry(text(&object["metadata"]["namespace"]).to_owned())
                    .or_default()
                    .push(object);
            }
        }
        by_namespace.retain(|namespace, _| namespace.starts_with("case-"));
        let mut awaits_tick = false;
        for objects in by_namespace.values() {
            awaits_tick |= act(site, dashboards, objects, stage).await?;
        }
        let has_begun = by_namespace
            .values()
            .flatten()
            .any(|it| text(&it["kind"]).starts_with("Ray") && it["status"].is_object());
        let now: Snapshots =
            by_namespace.into_iter().map(|(name, all)| (name, normal::of(all))).collect();
        quiet = if now == last && has_begun && !awaits_tick { quiet + 1 } else { 0 };
        last = now;
    }
    Ok(last)
}

/// Does what the submitters of one namespace would, and lets each cron job tick once. Returns
/// whether one has yet to.
async fn act(
    site: &Site,
    dashboards: &Dashboards,
    objects: &[Value],
    stage: Stage,
) -> Result<bool> {
    let of_kind = |(_, kind): (&'static str, &'static str)| {
        objects.iter().filter(move |it| it["kind"] == kind)
    };
    let known = dashboards.job_ids();
    for job in of_kind(JOB).filter(|it| it["status"]["jobDeploymentStatus"] == "Running") {
        let id = text(&job["status"]["jobId"]);
        if known.contains(id) || job["spec"]["submissionMode"] != "HTTPMode" {
            dashboards.set(id, if stage == Stage::Running { Job::Running } else { Job::Succeeded });
        }
    }
    let is_submitting = |pod: &&Value| {
        pod["metadata"]["labels"]["job-name"].is_string() && pod["status"]["phase"] == "Running"
    };
    for pod in of_kind(POD).filter(is_submitting).filter(|_| stage == Stage::Finished) {
        site.patch(
            POD,
            pod,
            &json!({"metadata": {"annotations": Simulate::Exited(0).annotations()}}),
        )
        .await?;
    }
    let mut awaits_tick = false;
    for cron_job in of_kind(CRON_JOB).filter(|it| it["spec"]["suspend"] != true) {
        let is_its = |job: &Value| {
            job["metadata"]["ownerReferences"][0]["uid"] == cron_job["metadata"]["uid"]
        };
        let age = text(&cron_job["metadata"]["creationTimestamp"])
            .parse::<jiff::Timestamp>()?
            .duration_until(jiff::Timestamp::now());
        if of_kind(JOB).any(is_its) {
            site.patch(CRON_JOB, cron_job, &json!({"spec": {"suspend": true}})).await?;
        } else {
            // An invalid one never does.
            awaits_tick |= age.as_mins() < 3;
        }
    }
    Ok(awaits_tick)
}
