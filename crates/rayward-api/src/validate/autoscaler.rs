//! Rules for Ray's autoscaler and the fields that only it reads.

use super::{HEAD, Problems, Subject, Worker};
use crate::RayVersion;
use crate::cluster::{AutoscalerOptions, AutoscalerVersion};
use crate::pod::EnvView;

const ENABLE_V2: &str = "RAY_enable_autoscaler_v2";
const START_COMMAND: &str = "KUBERAY_GEN_AUTOSCALER_START_CMD";
const FIRST_WITH_PRIORITY: RayVersion = RayVersion::new(2, 56, 0);
const FIRST_WITH_IDLE_TERMINATION: RayVersion = RayVersion::new(2, 61, 0);

pub(super) fn check(subject: &Subject, report: &mut Problems) {
    let options = subject.spec.autoscaler_options.as_ref();
    let version = options.and_then(|options| options.version);
    let switch = subject.head_env(ENABLE_V2);
    let v2_by_env =
        switch.as_ref().is_some_and(|(_, var)| matches!(var.value.as_deref(), Some("1" | "true")));
    let v2_by_field = version == Some(AutoscalerVersion::V2);
    let autoscaling = subject.spec.is_autoscaling();
    // Releases that know idle termination run v2 unless they are told otherwise.
    let is_v1 = version == Some(AutoscalerVersion::V1) || (switch.is_some() && !v2_by_env);
    check_idle_termination(subject, autoscaling && !is_v1, report);

    match switch {
        Some((field, _)) if !autoscaling && v2_by_env => report.add(
            field,
            format!("{ENABLE_V2} asks for an autoscaler, but autoscaling is off"),
            "set spec.enableInTreeAutoscaling to true, or remove the variable",
        ),
        Some((field, _)) if autoscaling && version.is_some() => report.add(
            field,
            format!("{ENABLE_V2} and spec.autoscalerOptions.version both choose the autoscaler"),
            "remove the variable",
        ),
        _ => {}
    }
    if autoscaling && v2_by_field {
        check_restart_policies(subject, report);
    }
    if let Some(options) = options {
        check_options(options, report);
    }
    for worker in &subject.workers {
        check_v2_fields(worker, v2_by_field || v2_by_env, report);
    }
    if subject.workers.iter().any(|worker| worker.spec.priority != 0) {
        subject.require_ray_version(FIRST_WITH_PRIORITY, "a worker group's priority", report);
    }
}

fn check_idle_termination(subject: &Subject, runs_v2: bool, report: &mut Problems) {
    let Some(options) = &subject.spec.idle_termination_options else { return };
    if !runs_v2 {
        report.add(
            "spec.idleTerminationOptions",
            "only autoscaler v2 reads it",
            "set spec.enableInTreeAutoscaling to true and spec.autoscalerOptions.version to v2, or remove the field",
        );
    }
    if options.timeout_seconds < 1 {
        report.add(
            "spec.idleTerminationOptions.timeoutSeconds",
            "the cluster would end before anyone could use it",
            "use 1 or more",
        );
    }
    // An image's version may be unknown, and the field harms nothing on one that is too old.
    let declared = subject.spec.ray_version.as_deref().and_then(|it| it.parse::<RayVersion>().ok());
    if declared.is_some() {
        subject.require_ray_version(FIRST_WITH_IDLE_TERMINATION, "idle termination", report);
    }
}

fn check_restart_policies(subject: &Subject, report: &mut Problems) {
    let workers = subject.workers.iter().map(|worker| (worker.path.as_str(), &worker.pod));
    for (path, pod) in [(HEAD, &subject.head)].into_iter().chain(workers) {
        if pod.restart_policy.as_ref().is_some_and(|policy| policy != "Never") {
            report.add(
                format!("{path}.template.spec.restartPolicy"),
                "autoscaler v2 needs each pod to run Ray only once",
                "set it to Never, or remove it",
            );
        }
    }
}

fn check_options(options: &AutoscalerOptions, report: &mut Problems) {
    if let Some(seconds) = options.idle_timeout_seconds {
        report
            .require_not_negative("spec.autoscalerOptions.idleTimeoutSeconds".to_owned(), seconds);
    }
    if let Some(index) =
        options.env.iter().position(|var| EnvView::of(&var.to_value()).name == START_COMMAND)
    {
        report.add(
            format!("spec.autoscalerOptions.env[{index}]"),
            format!("the operator sets {START_COMMAND}"),
            "remove the variable, and use spec.autoscalerOptions.args to change the command",
        );
    }
}

fn check_v2_fields(Worker { path, spec, .. }: &Worker, is_v2: bool, report: &mut Problems) {
    if let Some(seconds) = spec.idle_timeout_seconds {
        report.require_not_negative(format!("{path}.idleTimeoutSeconds"), seconds);
    }
    for (field, is_set) in [
        ("idleTimeoutSeconds", spec.idle_timeout_seconds.is_some()),
        ("priority", spec.priority != 0),
    ] {
        if is_set && !is_v2 {
            report.add(
                format!("{path}.{field}"),
                "only autoscaler v2 reads it",
                "set spec.autoscalerOptions.version to v2, or remove the field",
            );
        }
    }
}
