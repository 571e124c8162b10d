//! Finds `rayStartParams` that `ray start` does not have, and on which it would exit at once.

use rayward_api::Problem;
use serde_json::Value;

use crate::ray_object::items;

/// The options of `ray start` in Ray 2.61, and then those that earlier releases had.
const OPTIONS: &str = "address autoscaling-config block cgroup-path dashboard-agent-grpc-port \
    dashboard-agent-listen-port dashboard-host dashboard-port disable-usage-stats \
    enable-object-reconstruction enable-resource-isolation head include-dashboard include-log-monitor \
    labels labels-file log-color log-style max-worker-port memory metrics-export-port min-worker-port \
    no-monitor no-redirect-output node-ip-address node-manager-port node-name num-cpus num-gpus \
    object-manager-port object-spilling-directory object-store-memory plasma-directory port \
    proxy-server-url ray-client-server-port ray-debugger-external redis-password redis-shard-ports \
    redis-username resources runtime-env-agent-port system-config system-reserved-cpu \
    system-reserved-memory temp-dir tracing-startup-hook verbose worker-port-list \
    dashboard-grpc-port plasma-store-socket-name raylet-socket-name redis-max-memory storage";
/// Where each kind has its cluster's spec.
const CLUSTER_SPECS: [&str; 4] =
    ["spec", "spec.rayClusterSpec", "spec.rayClusterConfig", "spec.jobTemplate.rayClusterSpec"];
const MOST_WARNINGS: usize = 100;

pub(super) fn unknown(object: &Value) -> Vec<Problem> {
    let groups = CLUSTER_SPECS.into_iter().flat_map(|path| {
        let spec = path.split('.').fold(object, |value, key| &value[key]);
        let workers = items(&spec["workerGroupSpecs"]).iter().enumerate();
        let workers =
            workers.map(move |(index, it)| (format!("{path}.workerGroupSpecs[{index}]"), it));
        [(format!("{path}.headGroupSpec"), &spec["headGroupSpec"])].into_iter().chain(workers)
    });
    let problems = groups.flat_map(|(path, group)| {
        let names = group["rayStartParams"].as_object().into_iter().flat_map(serde_json::Map::keys);
        let unknown = names.filter(|name| !OPTIONS.split(' ').any(|option| option == *name));
        unknown.map(move |name| {
            let name = &name[..name.floor_char_boundary(100)];
            let distance = |option: &&str| strsim::damerau_levenshtein(option, name);
            let remedy =
                match OPTIONS.split(' ').min_by_key(distance).filter(|it| distance(it) <= 3) {
                    Some(option) => format!("did you mean {option}?"),
                    None => "see `ray start --help`".to_owned(),
                };
            Problem::new(
                format!("{path}.rayStartParams.{name}"),
                "Ray 2.61 has no such option, and would not start",
                remedy,
            )
        })
    });
    problems.take(MOST_WARNINGS).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_an_unknown_option_is_named_with_the_nearest_one() {
        let group = json!({"rayStartParams": {"num_cpus": "1", "storage": "x", "block": "true"}});
        let job = json!({"spec": {"rayClusterSpec": {"workerGroupSpecs": [{}, group]}}});
        let [problem] = &unknown(&job)[..] else { panic!("{:?}", unknown(&job)) };
        assert_eq!(
            problem.field,
            "spec.rayClusterSpec.workerGroupSpecs[1].rayStartParams.num_cpus"
        );
        assert_eq!(problem.remedy, "did you mean num-cpus?");
    }
}
