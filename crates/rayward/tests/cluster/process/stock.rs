//! With no more rights than KubeRay has, and under CRDs that drop Rayward's own fields.

use kube::config::{KubeConfigOptions, Kubeconfig};
use rayward_sandbox::Sandbox;
use serde_json::{Value, json};

use super::exporter::Exporter;
use crate::proxy::Proxy;
use crate::rig::{RAYWARD, Rig, cluster, eventually};

const USER: &str = "operator";
/// API group, resources and verbs.
const RIGHTS: [(&str, &str, &str); 12] = [
    (
        "ray.io",
        "rayclusters rayjobs rayservices raycronjobs",
        "get list watch create update patch delete",
    ),
    (
        "ray.io",
        "rayclusters/status rayjobs/status rayservices/status raycronjobs/status",
        "get update patch",
    ),
    (
        "ray.io",
        "rayclusters/finalizers rayjobs/finalizers rayservices/finalizers raycronjobs/finalizers",
        "update",
    ),
    ("", "pods services persistentvolumeclaims", "get list watch create update patch delete"),
    ("", "secrets", "get list watch create update delete"),
    ("", "serviceaccounts", "get list watch create delete"),
    ("", "pods/resize", "patch"),
    ("batch", "jobs", "get list watch create update patch delete"),
    ("networking.k8s.io", "ingresses", "get list watch create update patch delete"),
    ("rbac.authorization.k8s.io", "roles rolebindings", "get list watch create delete"),
    ("coordination.k8s.io", "leases", "get list create update"),
    ("events.k8s.io", "events", "create patch"),
];

fn drop_own_fields(kind: &str, status: &mut Value) {
    let Some(fields) = status["properties"].as_object_mut() else { return };
    fields.retain(|name, _| match kind {
        "RayCluster" => name != "phase" && name != "restarts",
        "RayJob" => name != "conditions",
        "RayCronJob" => name == "lastScheduleTime",
        _ => true,
    });
    for (name, field) in fields.iter_mut().filter(|(name, _)| name.ends_with("Status")) {
        if field.get("properties").is_some() {
            drop_own_fields(if name == "rayClusterStatus" { "RayCluster" } else { "" }, field);
        }
    }
}

async fn sandbox_with_older_crds() -> Sandbox {
    let folder = tempfile::tempdir().unwrap();
    for crd in rayward_api::crds() {
        let (kind, mut crd) = (crd.spec.names.kind.clone(), json!(crd));
        for version in crd["spec"]["versions"].as_array_mut().unwrap() {
            drop_own_fields(
                &kind,
                &mut version["schema"]["openAPIV3Schema"]["properties"]["status"],
            );
        }
        std::fs::write(folder.path().join(format!("{kind}.yaml")), crd.to_string()).unwrap();
    }
    Sandbox::builder(RAYWARD).crds(folder.path()).start().await.unwrap()
}

async fn restricted_client(rig: &Rig<'_>) -> kube::Client {
    let words = |text: &'static str| text.split(' ').collect::<Vec<_>>();
    let rules = RIGHTS.map(|(group, resources, verbs)| json!({"apiGroups": [group], "resources": words(resources), "verbs": words(verbs)}));
    let role = json!({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": {"name": USER}, "rules": rules});
    rig.apply(&role).await.unwrap();
    rig.kubectl(&["create", "rolebinding", USER, "--role", USER, "--user", USER]).await.unwrap();
    eventually("the Role", async || rig.kubectl(&["get", "pods", "--as", USER]).await.ok()).await;

    let file = Kubeconfig::read_from(rig.sandbox.kubeconfig()).unwrap();
    let mut config =
        kube::Config::from_custom_kubeconfig(file, &KubeConfigOptions::default()).await.unwrap();
    config.auth_info.impersonate = Some(USER.to_owned());
    config.try_into().unwrap()
}

#[tokio::test]
async fn every_kind_works_and_comes_to_rest_and_nothing_is_forbidden() {
    let sandbox = sandbox_with_older_crds().await;
    let (mut rig, exporter) = (Rig::on(&sandbox).await, Exporter::new());
    rig.client = restricted_client(&rig).await;
    let proxy = Proxy::start_operator(&mut rig).await;
    let flags =
        ["--metrics-addr", &exporter.address, "--enable-metrics", "--enable-leader-election"];
    proxy.restart_operator(&mut rig, &flags);

    let plain = cluster(json!({}))["spec"].take();
    let object = |kind: &str, spec: Value| json!({"apiVersion": "ray.io/v1", "kind": kind, "metadata": {"name": kind.to_lowercase()}, "spec": spec});
    let job = json!({"entrypoint": "python train.py", "submissionMode": "HTTPMode", "rayClusterSpec": plain});
    let everything = json!({"spec": {
        "rayVersion": "2.56.0",
        "enableInTreeAutoscaling": true,
        "authOptions": {"mode": "token"},
        "gcsFaultToleranceOptions": {"redisAddress": "redis:6379"},
        "headGroupSpec": {"enableIngress": true},
    }});
    let items = [
        cluster(everything),
        object(
            "RayService",
            json!({"rayClusterConfig": plain, "serveConfigV2": "applications: [{name: a, import_path: 'a:app'}]"}),
        ),
        object("RayJob", job.clone()),
        object("RayCronJob", json!({"schedule": "@every 5s", "jobTemplate": job})),
    ];
    for item in items {
        rig.apply(&item).await.unwrap();
    }
    let wait = async |what: &str, objects: &str| {
        let objects = if objects.contains('/') { vec![objects] } else { vec![objects, "--all"] };
        rig.kubectl(&[&["wait", "--timeout=100s", "--for", what], &*objects].concat())
            .await
            .unwrap();
    };
    wait("jsonpath={.status.lastScheduleTime}", "raycronjob/raycronjob").await;
    rig.kubectl(&[
        "patch",
        "raycronjob/raycronjob",
        "--type=merge",
        r#"-p={"spec":{"suspend":true}}"#,
    ])
    .await
    .unwrap();
    wait("condition=Ready", "rayservices").await;
    wait("jsonpath={.status.jobStatus}=RUNNING", "rayjobs").await;
    wait("condition=Ready", "rayclusters").await;
    for series in
        ["kuberay_job_deployment_status{", "kuberay_service_condition_ready{", "rayward_debts{"]
    {
        exporter.shows(series).await;
    }

    // A loop would write at each nudge, so there would never be a round without a write.
    eventually("a round of passes that writes nothing", async || {
        // An Ingress has its cluster's annotations, so each nudge changes it, with an event.
        let is_own =
            |it: &String| ["leases", "ingresses", "events"].iter().all(|kind| !it.ends_with(kind));
        let writes = || rig.writes().into_iter().filter(is_own).count();
        let before = writes();
        rig.reconcile_all("rayclusters,rayjobs,rayservices,raycronjobs").await;
        (writes() == before).then_some(())
    })
    .await;
    let metrics = exporter.shows("rayward_api_requests_total{").await;
    assert!(!metrics.contains(r#"code="403""#), "{metrics}");
    let log = rig.operator_log();
    assert!(!log.contains("FailedTo"));
    for once in
        ["rights are missing", "RayCluster CRD drops", "RayJob CRD drops", "RayCronJob CRD drops"]
    {
        assert_eq!(log.matches(once).count(), 1, "{once}");
    }
}
