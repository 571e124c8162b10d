//! Installs that serve a namespace each, side by side in one sandbox.

use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::api::core::v1::Namespace;
use kube::Api;
use rayward_sandbox::Tool::{Helm3, Helm4};
use rayward_sandbox::{Node, Sandbox};
use serde_json::{Value, json};

use super::objects::{self, cluster, idle_spec, job_on, object, with_metadata};
use super::site::{InstallFixture, OPERATOR_PODS};
use super::{CHART, NAMESPACED_OVERLAY, helm, run};
use crate::rig::{CRDS, RAYWARD, eventually, merged};
use crate::teardown::redis::PASSWORD;

const SINGLE: &str = "singleNamespaceInstall=true";
const DRAINING: &str = "singleNamespaceInstall=true,uninstall.drain=all";
/// Turns the node's SIGTERM into SIGKILL, so that the leader cannot give its Lease up.
const KILLER: &str = r#"/manager "$@" & trap 'kill -KILL $!' TERM; wait; wait"#;

#[tokio::test]
async fn single_namespace_installs() {
    let sandbox = Sandbox::builder(RAYWARD).node(Node::Process).crds(CRDS).start().await.unwrap();
    tokio::join!(
        Box::pin(upgrade_and_drain_all(&sandbox)),
        Box::pin(drain_by_label(&sandbox)),
        Box::pin(uninstall_goes_on_at_the_deadline(&sandbox)),
        Box::pin(a_release_that_never_served_deletes_nothing(&sandbox)),
        Box::pin(an_overlay_goes_with_its_namespace(&sandbox)),
        Box::pin(rendered_manifests_drain_nothing_and_fail_over(&sandbox)),
    );
    sandbox.stop().await;
}

async fn upgrade_and_drain_all(sandbox: &Sandbox) {
    let (site, neighbour) = tokio::join!(InstallFixture::on(sandbox), InstallFixture::on(sandbox));
    let notes = site.install(Helm3, DRAINING).await;
    assert!(notes.contains("uninstall.drain is all: `helm uninstall` DELETES"), "{notes}");
    site.add(&[cluster("demo", &site.redis)]).await;
    neighbour.add(&[object("RayCluster", "theirs", idle_spec())]).await;
    let key = site.running("demo").await;
    let (pods, id) = (site.ray_pods("demo").await, site.installation_id().await);

    let first = site.pods(OPERATOR_PODS).await;
    site.install(Helm3, &format!("{DRAINING},configuration.enabled=true")).await;
    let is_replaced = async || (!site.pods(OPERATOR_PODS).await.contains(&first[0])).then_some(());
    eventually("the first operator to go", is_replaced).await;
    site.poke("demo", "upgraded").await;
    site.helm(Helm3, &["rollback", "rayward"]).await;
    site.rolled_out().await;
    site.poke("demo", "rolled back").await;
    assert_eq!(site.ray_pods("demo").await, pods);

    let said = site.uninstall(Helm3).await;
    assert!(said.contains("Objects deleted: 1.") && !said.contains("warning:"), "{said}");
    assert!(site.ray_objects().await.is_empty() && site.ray_pods("demo").await.is_empty());
    assert!(!site.redis.has(&key));
    assert_eq!(neighbour.ray_objects().await, ["theirs"]);

    site.install(Helm3, SINGLE).await;
    site.add(&[cluster("demo", &site.redis)]).await;
    let key = site.running("demo").await;
    assert_eq!(site.installation_id().await, id);

    // By default an uninstall deletes nothing, and says what stays.
    let said = site.uninstall(Helm3).await;
    assert!(said.contains("demo") && said.contains("rayward drain"), "{said}");
    assert!(site.ray_objects().await == ["demo"] && site.redis.has(&key));
}

async fn drain_by_label(sandbox: &Sandbox) {
    let site = InstallFixture::on(sandbox).await;
    let values = format!(
        "{SINGLE},finalizers=persistent,uninstall.drain=labelled,uninstall.selector=life=short"
    );
    let notes = site.install(Helm4, &values).await;
    assert!(
        notes.contains("uninstall.drain is labelled") && notes.contains("life=short"),
        "{notes}"
    );
    let short = |object| with_metadata(object, json!({"labels": {"life": "short"}}));
    let parent = objects::service("parent", &idle_spec(), "v1:app");
    let password =
        json!({"value": null, "valueFrom": {"secretKeyRef": {"name": "redis", "key": "password"}}});
    let stays = merged(
        cluster("stays", &site.redis),
        json!({"spec": {"gcsFaultToleranceOptions": {"redisPassword": password}}}),
    );
    site.kubectl(&[
        "create",
        "secret",
        "generic",
        "redis",
        &format!("--from-literal=password={PASSWORD}"),
    ])
    .await
    .unwrap();
    site.add(&[short(cluster("goes", &site.redis)), stays, parent]).await;
    let (gone, kept) = (site.running("goes").await, site.running("stays").await);
    site.shows("RayCluster", "stays", "/metadata/finalizers/0", "rayward.dev/cleanup").await;
    let find_child = async || site.ray_objects().await.into_iter().find(|it| it.contains('-'));
    let child = eventually("the service's cluster", find_child).await;
    site.kubectl(&["label", "raycluster", &child, "life=short"]).await.unwrap();
    site.add(&[short(job_on("stays", "guest", "sleep"))]).await;
    site.shows("RayJob", "guest", "/status/jobStatus", "RUNNING").await;
    let pods = site.ray_pods("stays").await;

    let said = site.uninstall(Helm4).await;
    assert!(said.contains("keep: its parent, RayService parent, stays"), "{said}");
    assert_eq!(site.ray_objects().await, ["parent", &child, "stays"]);
    assert!(!site.redis.has(&gone) && site.redis.has(&kept) && site.redis.has("stopped:guest"));
    assert_eq!(site.ray_pods("stays").await, pods);

    let debts = "go-template={{range .items}}{{.data.debt | base64decode}}{{end}}";
    let ledger = site
        .kubectl(&["get", "secrets", "-l", "rayward.dev/redis-debt", "-o", debts])
        .await
        .unwrap();
    assert!(ledger.contains("stays") && !ledger.contains(PASSWORD));

    // No finalizer is left to wait for an operator. The next one reads the password again, and pays.
    site.kubectl(&["delete", "raycluster", "stays"]).await.unwrap();
    assert!(site.redis.has(&kept));
    site.install(Helm4, SINGLE).await;
    site.is_cleaned(&kept).await;
}

async fn uninstall_goes_on_at_the_deadline(sandbox: &Sandbox) {
    let (site, lost) = tokio::join!(InstallFixture::on(sandbox), InstallFixture::on(sandbox));
    let watched = format!("watchNamespace={{{},{}}}", site.namespace, lost.namespace);
    site.install(Helm4, &format!("{DRAINING},{watched},uninstall.timeoutSeconds=20")).await;
    let stuck = object("RayCluster", "stuck", idle_spec());
    site.add(&[with_metadata(stuck, json!({"finalizers": ["example.com/never"]}))]).await;
    site.kubectl(&["delete", "namespace", &lost.namespace]).await.unwrap();

    let said = site.uninstall(Helm4).await;
    let lost = format!("cannot list the RayClusters in {}", lost.namespace);
    for text in ["it waits for example.com/never", "gave up after 20s", &lost] {
        assert!(said.contains(text), "{said}");
    }
}

async fn a_release_that_never_served_deletes_nothing(sandbox: &Sandbox) {
    let site = InstallFixture::on(sandbox).await;
    site.add(&[object("RayCluster", "theirs", idle_spec())]).await;
    // `helm install --atomic` does these two when the operator does not start.
    let broken = format!("{DRAINING},extraArgs={{--no-such-flag}}");
    site.helm(Helm3, &["install", "rayward", CHART, "--set", &broken]).await;
    let said = site.uninstall(Helm3).await;
    assert!(said.contains("never became ready"), "{said}");

    let spec = json!({"holderIdentity": "kuberay_1", "leaseDurationSeconds": 3600, "renewTime": "2999-01-01T00:00:00.000000Z"});
    let lease = object("Lease", "ray-operator-leader", spec);
    site.add(&[merged(lease, json!({"apiVersion": "coordination.k8s.io/v1"}))]).await;
    site.install(Helm4, DRAINING).await;
    let said = site.uninstall(Helm4).await;
    assert!(said.contains("another operator, kuberay, holds the Lease"), "{said}");
    assert_eq!(site.ray_objects().await, ["theirs"]);
}

async fn an_overlay_goes_with_its_namespace(sandbox: &Sandbox) {
    let site = InstallFixture::on(sandbox).await;
    let restricted = "pod-security.kubernetes.io/warn=restricted";
    site.kubectl(&["label", "namespace", &site.namespace, restricted]).await.unwrap();
    site.kubectl(&["apply", "--warnings-as-errors", "-k", NAMESPACED_OVERLAY]).await.unwrap();
    site.add(&[cluster("brief", &site.redis), cluster("demo", &site.redis)]).await;
    let (brief, key) = (site.running("brief").await, site.running("demo").await);
    site.add(&[job_on("demo", "guest", "sleep")]).await;
    site.shows("RayJob", "guest", "/status/jobStatus", "RUNNING").await;

    // The command returns only once the debts of both ledgers are paid.
    for (kind, name) in [("rayjob", "guest"), ("raycluster", "brief")] {
        site.kubectl(&["label", kind, name, &format!("name={name}")]).await.unwrap();
        let mut drain = tokio::process::Command::new(RAYWARD);
        drain.args(["drain", "--yes", "-n", &site.namespace, "-l", &format!("name={name}")]);
        run(drain.arg("--kubeconfig").arg(sandbox.kubeconfig())).await.unwrap();
        assert!(site.redis.has("stopped:guest"));
        assert_eq!(site.redis.has(&brief), name == "guest");
    }

    site.kubectl(&["delete", "namespace", &site.namespace, "--wait=false"]).await.unwrap();
    site.is_cleaned(&key).await;
    let namespaces = Api::<Namespace>::all(site.client.clone());
    let is_gone =
        async || namespaces.get_opt(&site.namespace).await.unwrap().is_none().then_some(());
    eventually("the namespace to go", is_gone).await;
}

/// Whatever applies rendered manifests without knowing of hooks starts the hook's Job at once.
async fn rendered_manifests_drain_nothing_and_fail_over(sandbox: &Sandbox) {
    let site = InstallFixture::on(sandbox).await;
    site.add(&[cluster("demo", &site.redis)]).await;
    let mut helm = helm(Helm3).await;
    helm.args(["template", "rayward", CHART, "--namespace", &site.namespace]);
    helm.args(["--set", SINGLE, "--set", "replicas=2,operatorCommand=/manager"]);
    let command = json!(["sh", "-c", KILLER, "sh"]).to_string();
    let manifests = run(&mut helm).await.unwrap().0.replace(r#"["/manager"]"#, &command);
    site.kubectl_with_input(&["apply", "-f", "-"], &manifests).await.unwrap();
    let done = ["wait", "job/rayward-drain", "--for=condition=Complete", "--timeout=2m"];
    site.kubectl(&done).await.unwrap();
    let said = site.kubectl(&["logs", "job/rayward-drain"]).await.unwrap();
    assert!(said.contains("neither Helm nor Argo CD made the Job"), "{said}");
    site.rolled_out().await;
    site.running("demo").await;

    let lease = async || {
        json!(site.api::<Lease>().get("ray-operator-leader").await.unwrap())["spec"].take()
    };
    let holder = |lease: &Value| lease["holderIdentity"].as_str().unwrap().to_owned();
    let (pods, first) = (site.pods(OPERATOR_PODS).await, holder(&lease().await));
    let leader = pods.iter().find(|pod| first.starts_with(*pod)).unwrap();
    site.kubectl(&["delete", "pod", leader]).await.unwrap();
    let last = lease().await;
    assert_ne!(holder(&last), "");
    let is_taken = |lease: &Value| holder(lease) != first;
    let next = eventually("another leader", async || Some(lease().await).filter(is_taken)).await;
    eprintln!("the Lease before the handover: {last}\nand after it: {next}");
    site.poke("demo", "handed over").await;
}
