use std::ffi::OsString;

use clap::Parser;
use rayward_api::{Gate, ParseGatesError};
use rayward_operator::{Options, Route};
use rayward_plan::BatchScheduler;

use super::config::{OVERRULING_KEYS, POD_KEYS, YIELDING_KEYS};
use super::logs::Encoder;
use super::*;
use crate::{Cli, Command};

fn words(line: &str) -> Vec<OsString> {
    with_two_dashes(line.split(' ').map(OsString::from))
}

fn parse(flags: &str) -> Args {
    let cli = Cli::try_parse_from(words(format!("/manager {flags}").trim())).unwrap();
    match cli.command {
        Some(Command::Run(args)) => *args,
        _ => cli.run,
    }
}

fn options(flags: &str) -> Result<Options> {
    Ok(parse(flags).into_options(Config::default())?.1)
}

fn complaint(file: &str) -> String {
    format!("{:#}", Config::parse(file.as_bytes()).unwrap_err())
}

#[test]
fn flags_may_be_spelt_as_in_go() {
    let go = "-enable-metrics -use-kubernetes-proxy=T -feature-gates RayClusterMTLS=true -qps -1 \
              -forced-cluster-upgrade -zap-time-encoding=iso8601 -zap-stacktrace-level panic --batch-scheduler=";
    for flags in [go.to_owned(), format!("run {go}")] {
        let options = options(&flags).unwrap();
        assert!(options.object_metrics && options.gates.is_enabled(Gate::RayClusterMtls));
        assert_eq!((options.route, options.batch_scheduler), (Route::KubernetesProxy, None));
    }
    assert!(!options("--enable-metrics --enable-metrics=false").unwrap().object_metrics);
    assert_eq!(words("rayward debts -n -config"), ["rayward", "debts", "-n", "-config"]);
}

#[test]
fn outside_a_pod_ray_is_reached_through_the_api_server_unless_the_flag_says_otherwise() {
    let routes = |flags| [true, false].map(|is_in_pod| parse(flags).route(is_in_pod));
    assert_eq!(routes(""), [Route::Direct, Route::KubernetesProxy]);
    assert_eq!(routes("--use-kubernetes-proxy=false"), [Route::Direct; 2]);
    assert_eq!(routes("--use-kubernetes-proxy"), [Route::KubernetesProxy; 2]);
}

#[test]
fn there_is_a_rate_limit_only_when_asked_for() {
    let rate =
        |flags| parse(flags).rate().map(|(interval, burst)| (interval.as_millis(), burst.get()));
    assert_eq!(["", "--qps=0", "--qps=-1 --burst=5"].map(rate), [None; 3]);
    assert_eq!(
        ["--qps=0.5", "--burst=7", "--qps=4 --burst=0"].map(rate),
        [Some((2000, 200)), Some((10, 7)), Some((250, 1))]
    );
}

#[test]
fn one_batch_scheduler_may_be_named() {
    let scheduler =
        |flags| options(flags).map(|it| it.batch_scheduler).map_err(|it| it.to_string());
    assert_eq!(scheduler("--enable-batch-scheduler"), Ok(Some(BatchScheduler::Volcano)));
    assert_eq!(scheduler("--batch-scheduler kai-scheduler"), Ok(Some(BatchScheduler::Kai)));
    for (flags, remedy) in [
        ("--batch-scheduler=slurm", "volcano, yunikorn"),
        ("--batch-scheduler=volcano --enable-batch-scheduler", "drop the first"),
        ("--enable-batch-scheduler --feature-gates=KubernetesWAS=true", "drop one"),
    ] {
        assert!(scheduler(flags).unwrap_err().contains(remedy), "{flags}");
    }
}

#[test]
fn zaps_flags_set_our_level_and_form() {
    let filter = |flags| parse(flags).logs.filter();
    for flags in ["-zap-devel", "-zap-log-level=5", "-zap-log-level debug"] {
        assert!(filter(flags).starts_with("INFO,") && filter(flags).ends_with("rayward=DEBUG"));
    }
    assert!(filter("-zap-devel -zap-log-level=error").starts_with("ERROR,"));
    assert_eq!(
        ["", "-zap-encoder=json", "-zap-encoder=json -log-stdout-encoder=console"]
            .map(|flags| parse(flags).logs.stdout_encoder()),
        [Encoder::Console, Encoder::Json, Encoder::Console]
    );
}

#[test]
fn a_file_overrules_kuberays_flags_but_not_the_gates_the_encoders_or_our_own() {
    let file = "kind: Configuration\nqps: 2\nreconcileConcurrency: 0\nlogStdoutEncoder: json\nenableMetric: true\n";
    let mut config = Config::parse(file.as_bytes()).unwrap();
    let flags = "rayward run -config x -qps 50 --enable-metrics --feature-gates=RayClusterMTLS=true \
                 --redis-allow a,b --ephemeral-finalizers";
    let args = config.overrule(&words(flags)).unwrap();
    assert_eq!(
        (args.rate().unwrap().0.as_millis(), args.logs.stdout_encoder()),
        (500, Encoder::Json)
    );
    let (lifecycle, options) = args.into_options(Config::default()).unwrap();
    assert!(format!("{lifecycle:?}").contains("ephemeral_finalizers: true"));
    assert!(!options.object_metrics && options.gates.is_enabled(Gate::RayClusterMtls));
    assert_eq!(options.redis.allowed_hosts, ["a", "b"]);
    assert_eq!(
        config.warnings,
        [
            r#"the key "enableMetric" in --config has no effect; check its spelling, or remove it"#,
            "--qps is ignored beside --config; set qps in the file",
            "--enable-metrics is ignored beside --config; set enableMetrics in the file",
        ]
    );
    let args = config.overrule(&words("/manager --log-stdout-encoder console")).unwrap();
    assert_eq!(args.logs.stdout_encoder(), Encoder::Console);
}

#[test]
fn a_file_may_be_empty_json_or_saved_on_windows() {
    let labels = |bytes: &[u8]| Config::parse(bytes).unwrap().pod_defaults.labels;
    assert!(labels(b"# nothing yet\n").is_empty() && labels(b"defaultPodLabels:\n").is_empty());
    let text = "\u{feff}defaultPodLabels:\r\n  tier: 1.10\r\n";
    let utf16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16, br#"{"defaultPodLabels": {"tier": "1.10"}}"#] {
        assert_eq!(labels(bytes)["tier"], "1.10");
    }
}

#[test]
fn a_mistake_in_a_file_is_located_and_no_secret_is_quoted() {
    for (file, expected) in [
        ("kind: ConfigMap", "kind must be Configuration"),
        ("expiryPolicies: [{maxAge: {cap: soon}}]", "\"soon\" is not a length of time"),
        ("expiryPolicies: [{namespaceSelector: {matchLabel: {a: b}}}]", "matchLabel"),
        ("expiryPolicies: [{onExpiry: stop}]", "suspend"),
        ("burst: many", "burst: invalid value 'many'"),
        ("watchNamespace: [a, b]", "watchNamespace: give one value"),
        (
            "headSidecarContainers: [{name: a}]",
            "headSidecarContainers[0] needs a name and an image",
        ),
        (
            "defaultContainerEnvs: [{name: A, value: 1}]",
            "defaultContainerEnvs[0].value is not text",
        ),
        ("defaultContainerEnvs:\n- name: A\n\tvalue: hunter2\n", "a tab at line"),
    ] {
        let complaint = complaint(file);
        assert!(complaint.contains(expected) && !complaint.contains("hunter2"), "{complaint}");
    }
}

#[test]
fn the_reference_has_every_flag_key_gate_and_variable() {
    let parser = command_line::parser();
    let unknown = ParseGatesError::UnknownGate(String::new()).to_string();
    let flags = parser.get_arguments().map(|flag| format!("--{}", flag.get_long().unwrap()));
    let keys = OVERRULING_KEYS
        .iter()
        .chain(&YIELDING_KEYS)
        .map(|(key, _)| *key)
        .chain(POD_KEYS)
        .chain([super::config::EXPIRY_KEY]);

    let gates = unknown.split_once("the gates are ").unwrap().1.split(", ");
    let is_variable = |text: &&str| {
        text.contains('_') && text.bytes().all(|it| it.is_ascii_uppercase() || it == b'_')
    };
    let variables =
        include_str!("../../../rayward-operator/src/environment.rs").split('"').filter(is_variable);
    let names = flags.chain(keys.chain(gates).chain(variables).map(str::to_owned));
    let reference = include_str!("../../../../docs/reference.md");
    let missing: Vec<_> = names.filter(|name| !reference.contains(&format!("`{name}`"))).collect();
    assert!(missing.is_empty(), "docs/reference.md lacks {missing:?}");
}
