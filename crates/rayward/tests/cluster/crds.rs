//! The CRDs, as kubectl's users meet them. The shared sandbox has applied them client-side.

use rayward_sandbox::Sandbox;
use serde_json::{Value, json};

use crate::rig::{CRDS, RAYWARD, Rig, cluster, eventually, groups, template};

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
async fn no_kind_or_version_stores_a_value_that_go_cannot_decode() {
    let rig = Rig::idle().await;
    let mistakes = [
        (json!({"securityContext": {"runAsUser": "1000"}}), "runAsUser"),
        (json!({"livenessProbe": {"periodSeconds": 3_000_000_000_u32}}), "periodSeconds"),
        (json!({"envFrom": [{"secretRef": {"name": 7}}]}), "name"),
    ];
    let mut objects = Vec::new();
    for (index, (container, _)) in mistakes.iter().enumerate() {
        let spec = json!({"headGroupSpec": {"template": template(container.clone())}});
        let job = json!({"rayClusterSpec": spec});
        for (kind, version, spec) in [
            ("RayCluster", "v1", spec.clone()),
            ("RayCluster", "v1alpha1", spec.clone()),
            ("RayService", "v1", json!({"rayClusterConfig": spec})),
            ("RayService", "v1alpha1", json!({"rayClusterConfig": spec})),
            ("RayJob", "v1", job.clone()),
            ("RayJob", "v1alpha1", job.clone()),
            ("RayCronJob", "v1", json!({"schedule": "@daily", "jobTemplate": job})),
        ] {
            let metadata = json!({"name": format!("{version}-{index}")});
            objects.push(json!({"apiVersion": format!("ray.io/{version}"), "kind": kind, "metadata": metadata, "spec": spec}));
        }
    }
    // With a list, kubectl would refuse these itself, and the server would not be asked.
    let list = json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string();
    let refusal = rig
        .kubectl_with_input(&["create", "--validate=false", "-f", "-"], &list)
        .await
        .unwrap_err();
    for (_, field) in mistakes {
        assert_eq!(refusal.matches(&format!(".{field}: Invalid value")).count(), 7, "{refusal}");
    }
}

#[tokio::test]
async fn a_mistyped_object_from_before_is_found_and_can_be_edited_and_deleted() {
    let sandbox = Sandbox::builder(RAYWARD).crds(CRDS).start().await.unwrap();
    let rig = Rig::on(&sandbox).await;
    let schema = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/headGroupSpec";
    let loose = json!([{"op": "replace", "path": schema, "value": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}]);
    rig.kubectl(&["patch", "crd", "rayclusters.ray.io", "--type=json", "-p", &loose.to_string()])
        .await
        .unwrap();
    let head = json!({"template": template(json!({"securityContext": {"runAsUser": "1000"}}))});
    let mistyped =
        |name| cluster(json!({"metadata": {"name": name}, "spec": {"headGroupSpec": head}}));
    eventually("the loose schema", async || rig.apply(&mistyped("demo")).await.ok()).await;
    rig.kubectl(&["replace", "-f", &format!("{CRDS}/ray.io_rayclusters.yaml")]).await.unwrap();
    let dry_run = ["create", "--dry-run=server", "-f", "-"];
    let is_strict =
        async || rig.kubectl_with_input(&dry_run, &mistyped("other").to_string()).await.err();
    eventually("the strict schema", is_strict).await;

    let mut check = tokio::process::Command::new(RAYWARD);
    let found = check
        .args(["check", "--live", "-A"])
        .env("KUBECONFIG", sandbox.kubeconfig())
        .output()
        .await
        .unwrap();
    let text = String::from_utf8(found.stdout).unwrap();
    assert!(
        found.status.code() == Some(1)
            && text.contains("RayCluster/demo: spec.headGroupSpec")
            && text.contains("runAsUser: it must be a whole number"),
        "{text}"
    );
    rig.edit(json!({"metadata": {"finalizers": ["example.com/a"]}, "spec": {"suspend": true}}))
        .await;
    rig.kubectl(&["delete", "raycluster", "demo", "--wait=false"]).await.unwrap();
    rig.edit(json!({"metadata": {"finalizers": null}})).await;
    assert_eq!(rig.kubectl(&["get", "rayclusters", "-o", "name"]).await.unwrap(), "");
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
        if let Some(fields) = schema["status"].get_mut("properties") {
            fields.as_object_mut().unwrap().retain(|key, _| key != "phase" && key != "restarts");
        }
        schema["spec"]["properties"]["rayVersion"] =
            json!({"x-kubernetes-preserve-unknown-fields": true});
    }
    rig.kubectl_with_input(&["replace", "-f", "-"], &crd.to_string()).await.unwrap();
    let broken =
        cluster(json!({"metadata": {"name": "broken"}, "spec": {"rayVersion": ["hunter2"]}}));
    eventually("the new schema", async || rig.apply(&broken).await.ok()).await;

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
