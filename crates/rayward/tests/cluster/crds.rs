//! The CRDs, as kubectl's users meet them. The shared sandbox has applied them client-side.

use rayward_sandbox::Sandbox;
use serde_json::{Value, json};

use crate::rig::{CRDS, RAYWARD, Rig, cluster, groups, template};

#[tokio::test]
async fn the_printed_crds_are_the_committed_ones_and_apply_without_change() {
    let rig = Rig::idle().await;
    let printed = tokio::process::Command::new(RAYWARD).arg("crds").output().await.unwrap().stdout;
    let applied = rig
        .kubectl_with_input(&["apply", "-f", "-"], str::from_utf8(&printed).unwrap())
        .await
        .unwrap();
    assert_eq!(applied.lines().filter(|line| line.ends_with(" unchanged")).count(), 4, "{applied}");
}

#[tokio::test]
async fn a_misspelt_container_field_is_refused() {
    let rig = Rig::idle().await;
    let typo = groups([json!({"template": template(json!({"imagePullPolicey": "Always"}))})]);
    let refusal = rig.apply(&cluster(typo)).await.unwrap_err();
    assert!(
        refusal.contains("spec.workerGroupSpecs[0].template.spec.containers[0].imagePullPolicey"),
        "{refusal}"
    );
}

#[tokio::test]
async fn applying_a_manifest_again_changes_nothing() {
    let rig = Rig::idle().await;
    let manifest =
        groups([json!({"template": template(json!({"ports": [{"containerPort": 80}]}))})]);
    rig.create(manifest.clone()).await;
    rig.create(manifest).await;
    assert_eq!(
        rig.kubectl(&["get", "raycluster", "demo", "-o", "jsonpath={.metadata.generation}"])
            .await
            .unwrap(),
        "1"
    );
}

#[tokio::test]
async fn kubectl_explains_rays_fields() {
    let explanation = Rig::idle()
        .await
        .kubectl(&["explain", "raycluster.spec.workerGroupSpecs.numOfHosts"])
        .await
        .unwrap();
    assert!(
        explanation.contains("DESCRIPTION") && !explanation.contains("<empty>"),
        "{explanation}"
    );
}

/// Helm never upgrades CRDs, so older and looser ones will be met.
#[tokio::test]
async fn the_operator_works_under_a_crd_that_drops_its_fields_and_checks_no_types() {
    let sandbox = Sandbox::builder(RAYWARD).crds(CRDS).start().await.unwrap();
    let mut rig = Rig::on(&sandbox).await;
    let stored = rig.kubectl(&["get", "crd", "rayclusters.ray.io", "-o", "json"]).await.unwrap();
    let mut crd: Value = serde_json::from_str(&stored).unwrap();
    for version in crd["spec"]["versions"].as_array_mut().unwrap() {
        let schema = &mut version["schema"]["openAPIV3Schema"]["properties"];
        schema["status"]["properties"]
            .as_object_mut()
            .unwrap()
            .retain(|key, _| key != "phase" && key != "restarts");
        schema["spec"]["properties"]["rayVersion"] =
            json!({"x-kubernetes-preserve-unknown-fields": true});
    }
    rig.kubectl_with_input(&["replace", "-f", "-"], &crd.to_string()).await.unwrap();
    let broken =
        cluster(json!({"metadata": {"name": "broken"}, "spec": {"rayVersion": ["hunter2"]}}));
    crate::rig::eventually("the new schema", async || rig.apply(&broken).await.ok()).await;

    rig.start_operator();
    rig.create(json!({})).await;
    rig.condition("Ready", "True").await;
    let message = r#"jsonpath={.status.conditions[?(@.type=="InvalidSpec")].message}"#;
    rig.kubectl(&["wait", "--for=condition=InvalidSpec", "raycluster/broken", "--timeout=2m"])
        .await
        .unwrap();
    assert!(
        rig.kubectl(&["get", "raycluster", "broken", "-o", message])
            .await
            .unwrap()
            .starts_with("spec.rayVersion: ")
    );

    rig.assert_at_rest("rayclusters").await;
    let log = rig.operator_log();
    assert!(log.matches("drops status.phase").count() == 1 && !log.contains("hunter2"), "{log}");
}
