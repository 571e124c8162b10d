//! Reconciles of a RayCronJob.

use std::sync::LazyLock;

use jiff::tz::TimeZone;
use rayward_api::{RayCronJob, validate_cron_job};
use rayward_plan::Settings;
use rayward_plan::cron::{Planner, Run, status_patch};
use serde_json::json;

use super::{Controller, Server, Shape, words};
use crate::Dice;

#[derive(Default)]
pub(crate) struct CronJob;

impl Controller for CronJob {
    fn shape() -> &'static Shape {
        static SHAPE: LazyLock<Shape> = LazyLock::new(|| {
            Shape::new("RayCronJob", &[include_str!("../../../../examples/raycronjob.yaml")])
        });
        &SHAPE
    }

    fn reconcile(&mut self, server: &mut Server, settings: &Settings) -> bool {
        let (cron_job, unreadable) = server.read::<RayCronJob>();
        let was_read = unreadable.is_none();
        let planner =
            Planner::new(&cron_job, unreadable, &settings.gates, &TimeZone::UTC, server.now);
        let mut plan = planner.plan(&Vec::from_iter(&server.all::<Run>("RayJob")));
        let mut written = Vec::new();
        if let Some(start) = plan.start.take() {
            written = server.write_all([start.replacing, vec![start.job]].concat());
        }
        let before = server.read::<RayCronJob>().0.status.unwrap_or_default();
        let (status, _) =
            planner.report(&before, &Vec::from_iter(&server.all::<Run>("RayJob")), &plan, &written);
        server.patch_status(status_patch(&before, &status), was_read);
        server.write_all(plan.pruning);
        was_read && validate_cron_job(&cron_job, &settings.gates).is_empty()
    }

    fn stir(&mut self, server: &mut Server, dice: &mut Dice) {
        for run in server.all_mut("RayJob") {
            let [deployment, job] =
                ["jobDeploymentStatus", "jobStatus"].map(|it| words::for_field(it, dice));
            run["status"] = json!({"jobDeploymentStatus": deployment, "jobStatus": job, "endTime": dice.pick(words::TIMES)});
        }
    }
}
