//! What the chart and the overlays render to. None of this needs a cluster.

use std::collections::BTreeSet;

use rayward_api::FeatureGates;
use rayward_sandbox::Tool::{self, Helm3, Helm4};
use serde_json::{Value, json};
use tokio::process::Command;

use super::{CHART, CLUSTER_OVERLAY, NAMESPACED_OVERLAY, helm, run};

async fn render(version: Tool, values: &Value, flags: &[&str]) -> Result<Vec<Value>, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, values.to_string()).unwrap();
    let mut helm = helm(version).await;
    helm.args(["template", "rayward", CHART, "--values"]).arg(file.path()).args(flags);
    Ok(parse(&run(&mut helm).await?.0))
}

async fn build(overlay: &str) -> Vec<Value> {
    let mut kustomize = Command::new(Tool::Kustomize.program().await.unwrap());
    parse(&run(kustomize.args(["build", overlay])).await.unwrap().0)
}

fn parse(yaml: &str) -> Vec<Value> {
    let documents = yaml.split("\n---").map(|it| serde_saphyr::from_str::<Value>(it).unwrap());
    documents.filter(Value::is_object).collect()
}

fn of_kind<'a>(objects: &'a [Value], kind: &'a str) -> impl Iterator<Item = &'a Value> {
    objects.iter().filter(move |object| object["kind"] == kind)
}

fn pod<'a>(objects: &'a [Value], kind: &'a str) -> &'a Value {
    &of_kind(objects, kind).next().unwrap()["spec"]["template"]["spec"]
}

fn args<'a>(objects: &'a [Value], kind: &'a str) -> Vec<&'a str> {
    let args = pod(objects, kind)["containers"][0]["args"].as_array().unwrap();
    args.iter().map(|arg| arg.as_str().unwrap()).collect()
}

/// Each rule that is bound to the operator's account, with how far it reaches.
fn rights(objects: &[Value]) -> BTreeSet<String> {
    let bindings = objects.iter().filter(|it| it["subjects"][0]["name"] == "rayward");
    let rules = bindings.flat_map(|binding| {
        let mut roles = of_kind(objects, binding["roleRef"]["kind"].as_str().unwrap());
        let role = roles.find(|it| it["metadata"]["name"] == binding["roleRef"]["name"]).unwrap();
        role["rules"].as_array().unwrap().iter().map(move |rule| {
            let parts = ["apiGroups", "resources", "resourceNames", "verbs"].map(|it| &rule[it]);
            json!([binding["kind"], role["metadata"]["name"], parts]).to_string()
        })
    });
    rules.collect()
}

#[tokio::test]
async fn the_overlays_and_the_chart_install_the_same() {
    for (overlay, is_single) in [(CLUSTER_OVERLAY, false), (NAMESPACED_OVERLAY, true)] {
        let flags: &[_] = if is_single { &[] } else { &["--include-crds"] };
        let chart = render(Helm4, &json!({"singleNamespaceInstall": is_single}), flags).await;
        let (chart, overlay) = (chart.unwrap(), build(overlay).await);
        assert!(!rights(&chart).is_empty());
        assert_eq!(rights(&overlay), rights(&chart));
        assert_eq!(of_kind(&overlay, "Namespace").count(), 0);
        for objects in [&chart, &overlay] {
            let crds = of_kind(objects, "CustomResourceDefinition").count();
            assert_eq!(crds, if is_single { 0 } else { 4 });
            assert_eq!(objects.iter().any(|it| it["kind"] == "ClusterRole"), !is_single);
            let pod = pod(objects, "Deployment");
            assert_eq!(pod["terminationGracePeriodSeconds"], 120);
            assert_eq!(
                pod["containers"][0]["image"],
                concat!("rayward:", env!("CARGO_PKG_VERSION"))
            );
        }
        for key in
            ["command", "ports", "resources", "securityContext", "livenessProbe", "readinessProbe"]
        {
            let [a, b] = [&chart, &overlay].map(|it| &pod(it, "Deployment")["containers"][0][key]);
            assert_eq!(a, b, "{key}");
        }
    }
}

#[tokio::test]
async fn the_security_component_grants_what_the_charts_gates_do() {
    let gates = ["RayClusterMTLS", "RayClusterNetworkPolicy"];
    let gates = gates.map(|name| json!({"name": name, "enabled": true}));
    for (overlay, is_single) in [(CLUSTER_OVERLAY, false), (NAMESPACED_OVERLAY, true)] {
        let folder = tempfile::tempdir().unwrap();
        std::os::unix::fs::symlink(overlay, folder.path().join("overlay")).unwrap();
        let own = json!({"resources": ["overlay"], "components": ["security"]});
        let component = format!("{overlay}/../security");
        std::os::unix::fs::symlink(component, folder.path().join("security")).unwrap();
        std::fs::write(folder.path().join("kustomization.yaml"), own.to_string()).unwrap();
        let values = json!({"singleNamespaceInstall": is_single, "featureGates": gates});
        let chart = rights(&render(Helm4, &values, &[]).await.unwrap());
        assert!(chart.iter().any(|rule| rule.contains("networkpolicies")));
        assert_eq!(rights(&build(folder.path().to_str().unwrap()).await), chart);
    }
}

#[tokio::test]
async fn values_written_for_kuberay_keep_their_meaning() {
    let name = "kuberay-operator";
    let mut values = json!({
        "nameOverride": name, "fullnameOverride": name, "componentOverride": name,
        "image": {"repository": "registry.example/kuberay/operator", "tag": "v1.7.0"},
        "operatorCommand": "/manager",
        "env": null,
        "watchNamespace": ["a", "b"],
        "reconcileConcurrency": 4,
        "kubeClient": {"qps": 50.5, "burst": 2_000_000},
        "featureGates": [{"name": "RayCronJob", "enabled": false}],
        "logging": {"baseDir": "/logs", "fileName": "all.log", "sizeLimit": "1Gi"},
        "metrics": {"serviceMonitor": {"enabled": true, "additionalLabels": {"release": "prometheus"}}},
        "configuration": {"enabled": false, "defaultPodLabels": {"team": "ml"}},
    });
    let objects = render(Helm3, &values, &[]).await.unwrap();
    assert_eq!(render(Helm4, &values, &[]).await.unwrap(), objects);
    assert_eq!(
        args(&objects, "Deployment").join(" "),
        "run --burst=2000000 --enable-leader-election=true --enable-metrics=true \
         --log-file-path=/logs/all.log --qps=50.5 --reconcile-concurrency=4 --watch-namespace=a,b \
         --feature-gates=RayCronJob=false --log-file-encoder=json --log-stdout-encoder=json"
    );
    let labels = &of_kind(&objects, "Deployment").next().unwrap()["metadata"]["labels"];
    assert!(
        labels["app.kubernetes.io/name"] == name && labels["app.kubernetes.io/component"] == name
    );
    let container = &pod(&objects, "Deployment")["containers"][0];
    assert!(
        container["name"] == name && container["image"].as_str().unwrap().starts_with("rayward:")
    );
    let monitor = of_kind(&objects, "ServiceMonitor").next().unwrap();
    let service = of_kind(&objects, "Service").next().unwrap();
    assert_eq!(monitor["metadata"]["labels"]["release"], "prometheus");
    assert_eq!(monitor["spec"]["endpoints"][0]["port"], service["spec"]["ports"][0]["name"]);
    let mut wanted = monitor["spec"]["selector"]["matchLabels"].as_object().unwrap().iter();
    assert!(wanted.all(|(key, value)| service["metadata"]["labels"][key] == *value));

    values["configuration"]["enabled"] = true.into();
    let objects = render(Helm4, &values, &[]).await.unwrap();
    let file = of_kind(&objects, "ConfigMap").next().unwrap()["data"]["config.yaml"].as_str();
    let file = parse(file.unwrap()).remove(0);
    assert!(file["watchNamespace"] == "a,b" && file["defaultPodLabels"]["team"] == "ml", "{file}");
    assert!(args(&objects, "Deployment").contains(&"--config=/etc/kuberay/config.yaml"));
}

#[tokio::test]
async fn every_gate_a_zero_and_a_dated_tag_reach_the_pod() {
    let refusal = "Unknown=true".parse::<FeatureGates>().unwrap_err().to_string();
    let names = refusal.split_once("the gates are ").unwrap().1.split(", ");
    let gates: Vec<_> = names.map(|name| json!({"name": name, "enabled": true})).collect();
    let values =
        json!({"featureGates": gates, "kubeClient": {"qps": 0}, "image": {"tag": 20_250_101}});
    let objects = render(Helm3, &values, &[]).await.unwrap();
    assert!(args(&objects, "Deployment").contains(&"--qps=0"));
    assert_eq!(pod(&objects, "Deployment")["containers"][0]["image"], "rayward:20250101");
}

#[tokio::test]
async fn a_gang_scheduler_brings_its_flag_and_only_its_own_rights() {
    let named = |name| json!({"batchScheduler": {"enabled": false, "name": name}});
    let gate = json!({"featureGates": [{"name": "KubernetesWAS", "enabled": true}]});
    for (values, flag, group) in [
        (named(""), None, None),
        (named("yunikorn"), Some("yunikorn"), None),
        (named("scheduler-plugins"), Some("scheduler-plugins"), Some("scheduling.x-k8s.io")),
        (
            json!({"batchScheduler": {"enabled": true}}),
            Some("volcano"),
            Some("scheduling.volcano.sh"),
        ),
        (gate, None, Some("scheduling.k8s.io")),
    ] {
        let objects = render(Helm3, &values, &[]).await.unwrap();
        let args = args(&objects, "Deployment");
        assert_eq!(args.iter().find_map(|arg| arg.strip_prefix("--batch-scheduler=")), flag);
        let mut granted = rights(&objects);
        granted.retain(|rule| rule.contains("podgroups"));
        assert_eq!(granted.len(), usize::from(group.is_some()), "{granted:?}");
        assert!(granted.iter().zip(group).all(|(rule, group)| rule.contains(group)), "{granted:?}");
    }
}

#[tokio::test]
async fn both_helms_pass_the_chart_and_refuse_a_mistake_that_could_cost_a_cluster() {
    for version in [Helm3, Helm4] {
        run(helm(version).await.args(["lint", "--strict", CHART])).await.unwrap();
        for (values, complaint) in [
            (json!({"uninstall": {"drain": "labeled"}}), "labelled"),
            (json!({"uninstal": {"drain": "none"}}), "uninstal"),
            (
                json!({"uninstall": {"drain": "labelled", "selector": " "}}),
                "needs uninstall.selector",
            ),
            (json!({"uninstall": {"drain": "all", "selector": "a=b"}}), "would delete every"),
            (json!({"watchNamespace": [""]}), "watchNamespace"),
            (json!({"batchScheduler": {"name": "yunikorn", "enabled": true}}), "keep one"),
            (json!({"featureGates": [{"name": "RayCronjob", "enabled": true}]}), "RayCronJob"),
            (json!({"replicas": 2, "leaderElectionEnabled": false}), "would all act at once"),
        ] {
            let refusal = render(version, &values, &[]).await.unwrap_err();
            assert!(refusal.contains(complaint), "{refusal}");
        }
    }
}

#[tokio::test]
async fn the_hook_runs_only_before_a_delete_and_only_where_the_operator_serves() {
    for (values, expected) in [
        (json!({}), "--all-namespaces --keep-objects"),
        (json!({"watchNamespace": ["a"], "uninstall": {"drain": "all"}}), "--namespace=a"),
        (json!({"singleNamespaceInstall": true}), "--namespace=default --keep-objects"),
    ] {
        let objects = render(Helm4, &values, &[]).await.unwrap();
        let hook =
            |it: &Value| it["metadata"]["annotations"]["helm.sh/hook"].as_str().map(str::to_owned);
        assert_eq!(objects.iter().filter_map(hook).collect::<Vec<_>>(), ["pre-delete"]);
        let args = args(&objects, "Job").join(" ");
        assert!(args.contains(&format!("--hook=rayward-drain {expected} --operator-")), "{args}");
    }
}

#[tokio::test]
async fn watching_nodes_adds_only_its_own_rights_and_names_the_operators_node() {
    let plain = render(Helm3, &json!({}), &[]).await.unwrap();
    let values = json!({"watchNodes": true, "env": [{"name": "TZ", "value": "UTC"}]});
    let watching = render(Helm3, &values, &[]).await.unwrap();
    let added: Vec<_> = rights(&watching).difference(&rights(&plain)).cloned().collect();
    let grants = |resource| added.iter().filter(|it| it.contains(resource)).count();
    assert_eq!(
        (added.len(), grants("nodes"), grants("poddisruptionbudgets")),
        (2, 1, 1),
        "{added:?}"
    );
    let env = &pod(&watching, "Deployment")["containers"][0]["env"];
    assert_eq!([&env[0]["name"], &env[1]["name"]], ["TZ", "RAYWARD_NODE_NAME"]);
}

#[tokio::test]
async fn expiry_policies_bring_a_config_file_and_only_a_selector_brings_rights() {
    for (selector, watches) in [(json!({}), false), (json!({"matchLabels": {"tier": "dev"}}), true)]
    {
        let policies = json!([{"namespaceSelector": selector, "maxAge": {"cap": "7d"}}]);
        let objects = render(Helm4, &json!({"expiryPolicies": policies}), &[]).await.unwrap();
        assert!(args(&objects, "Deployment").contains(&"--config=/etc/kuberay/config.yaml"));
        let file = of_kind(&objects, "ConfigMap").next().unwrap()["data"]["config.yaml"].as_str();
        assert_eq!(parse(file.unwrap())[0]["expiryPolicies"], policies);
        assert_eq!(rights(&objects).iter().any(|it| it.contains("rayward-namespaces")), watches);
    }
    let mistyped = json!({"expiryPolicies": [{"maxAge": {"cap": "a week"}}]});
    assert!(render(Helm4, &mistyped, &[]).await.is_err());
}
