//! Plays the parts that nothing plays on the simulated node. Each function takes one namespace's objects.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use rayward_sandbox::Simulate;
use serde_json::{Value, json};

use crate::dashboards::{Dashboards, Job};
use crate::site::{Site, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Checkpoint {
    /// Every pod is ready, and every job runs.
    Running,
    /// Every job has succeeded, and its submitter has exited.
    Finished,
}

fn of_kind<'a>(objects: &'a [Value], kind: &'a str) -> impl Iterator<Item = &'a Value> {
    objects.iter().filter(move |it| it["kind"] == kind)
}

/// The part of the submitters, and of the jobs themselves.
pub(super) async fn submit(
    site: &Site,
    dashboards: &Dashboards,
    objects: &[Value],
    checkpoint: Checkpoint,
) -> Result<()> {
    for job in
        of_kind(objects, "RayJob").filter(|it| it["status"]["jobDeploymentStatus"] == "Running")
    {
        let id = text(&job["status"]["jobId"]);
        if dashboards.has(id) || job["spec"]["submissionMode"] != "HTTPMode" {
            dashboards.set(
                id,
                if checkpoint == Checkpoint::Running { Job::Running } else { Job::Succeeded },
            );
        }
    }
    for pod in of_kind(objects, "Pod").filter(|_| checkpoint == Checkpoint::Finished) {
        if pod["metadata"]["labels"]["job-name"].is_string() && pod["status"]["phase"] == "Running"
        {
            site.patch(
                pod,
                &json!({"metadata": {"annotations": Simulate::Exited(0).annotations()}}),
            )
            .await?;
        }
    }
    Ok(())
}

/// The part of cert-manager, with Secrets that hold no real key.
pub(super) async fn issue(site: &Site, objects: &[Value]) -> Result<()> {
    for certificate in of_kind(objects, "Certificate") {
        let (metadata, spec) = (&certificate["metadata"], &certificate["spec"]);
        if !of_kind(objects, "Secret").any(|it| it["metadata"]["name"] == spec["secretName"]) {
            let secret = json!({
                "apiVersion": "v1", "kind": "Secret",
                "metadata": {"name": spec["secretName"], "labels": spec["secretTemplate"]["labels"]},
                "stringData": {"tls.crt": "none", "tls.key": "none", "ca.crt": "none"},
            });
            site.create(text(&metadata["namespace"]), &secret).await?;
        }
        if certificate["status"]["conditions"][0]["observedGeneration"] != metadata["generation"] {
            let ready = json!({"type": "Ready", "status": "True", "observedGeneration": metadata["generation"]});
            let expiry = Timestamp::now() + SignedDuration::from_hours(2160);
            site.patch(
                certificate,
                &json!({"status": {"conditions": [ready], "notAfter": expiry}}),
            )
            .await?;
        }
    }
    Ok(())
}

/// Suspends each cron job once it has made a RayJob. Returns whether one has yet to.
pub(super) async fn tick_once(site: &Site, objects: &[Value]) -> Result<bool> {
    let mut awaits_schedule_time = false;
    for cron_job in of_kind(objects, "RayCronJob").filter(|it| it["spec"]["suspend"] != true) {
        let metadata = &cron_job["metadata"];
        if of_kind(objects, "RayJob")
            .any(|job| job["metadata"]["ownerReferences"][0]["uid"] == metadata["uid"])
        {
            site.patch(cron_job, &json!({"spec": {"suspend": true}})).await?;
        } else {
            // An invalid one never does.
            let created: Timestamp = text(&metadata["creationTimestamp"]).parse()?;
            awaits_schedule_time |= created.duration_until(Timestamp::now()).as_mins() < 3;
        }
    }
    Ok(awaits_schedule_time)
}
