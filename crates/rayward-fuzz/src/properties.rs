//! Each of the fuzzer's targets, on inputs that are the same in every run.

use crate::Target;

macro_rules! properties {
    ($($name:ident: $target:ident, $cases:literal;)*) => {
        $(#[test]
        fn $name() {
            Target::$target.check($cases);
        })*
    };
}

properties! {
    any_quantity_is_refused_or_survives_printing: Quantity, 5000;
    any_duration_is_refused_or_positive: Duration, 5000;
    any_schedule_is_refused_or_ticks_forward: Schedule, 1000;
    any_redis_address_is_refused_or_survives_printing: Address, 5000;
    any_redis_reply_reads_the_same_however_it_arrives: Resp, 3000;
    any_legacy_command_splits_into_statements_that_stay_whole: Legacy, 1000;
    any_answer_of_rays_is_refused_or_understood: RayAnswer, 1000;
    any_serve_config_is_refused_or_can_be_sent: ServeConfig, 500;
    any_stored_record_is_refused_or_opens_whole: Stored, 1000;
    plans_for_any_cluster_come_to_rest: Cluster, 100;
    plans_for_any_job_come_to_rest: Job, 100;
    plans_for_any_service_come_to_rest: Service, 100;
    plans_for_any_cron_job_come_to_rest: CronJob, 100;
}
