//! The shell lines of the legacy operator's clusters, through the whole of their conversion.

use std::sync::LazyLock;

use rayward_api::{FeatureGates, RayCluster, validate_cluster};
use rayward_tools::convert::{convert, shell};
use serde_json::{Value, json};

pub(crate) const COMMANDS: &[&str] = &[
    "ray stop; ulimit -n 65536; ray start --head --port=6380 --dashboard-host 0.0.0.0 &> /tmp/log",
    "A=1 /bin/ray start -v \\\n --resources='{\"a b\": 1}' --ip \"$(hostname -i | cut -d' ' -f1)\" 2>&1 # it's",
    "pip install x || true && echo `date` ${RAY_HEAD_IP}\nray start --address=$RAY_HEAD_IP:6379 --redis-password x",
    "if true; then ray start --num-cpus 2; fi",
];

static EXAMPLE: LazyLock<Value> = LazyLock::new(|| {
    serde_saphyr::from_str(include_str!("../../../../examples/legacy-cluster.yaml")).unwrap()
});

pub(crate) fn commands(input: &[u8]) -> bool {
    let line = String::from_utf8_lossy(input);
    for statement in shell::statements(&line).into_iter().flatten() {
        assert!(statement.words.iter().all(|word| !word.is_empty()));
        // Statements are joined anew with `&&`, so none may swallow what follows it.
        let joined = format!("{} && last", statement.text);
        let again = shell::statements(&joined).unwrap();
        assert_eq!(again.last().map(|it| it.text), Some("last"), "{line:?}");
    }
    let mut legacy = EXAMPLE.clone();
    legacy["spec"]["headStartRayCommands"] = json!([line]);
    legacy["spec"]["workerStartRayCommands"] = json!([line]);
    let (converted, notes) = convert(&legacy);
    let converted: RayCluster = serde_json::from_value(converted).unwrap();
    validate_cluster(&converted, &FeatureGates::default()).is_empty() && notes.errors.is_empty()
}
