//! The deprecated version `v1alpha1`.
//!
//! The API server validates an object by the version that it was sent in, so this version must be as strict as `v1`.
//! Where two whole schemas do not pass client-side apply, it refuses fields rather than leaving them unchecked.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinition, CustomResourceDefinitionVersion, JSONSchemaProps,
    JSONSchemaPropsOrArray,
};

use super::{root_schema, visit};

/// The fields that a `v1alpha1` RayJob refuses, each as the end of its path.
const REFUSED_IN_JOB: &[&str] = &[
    // KubeRay's own v1alpha1 has none of these.
    "rayClusterSpec.gcsFaultToleranceOptions",
    "rayClusterSpec.historyServerOptions",
    "rayClusterSpec.networkPolicy",
    "rayClusterSpec.authOptions",
    "rayClusterSpec.idleTerminationOptions",
    "rayClusterSpec.upgradeStrategy",
    "headGroupSpec.ingressOptions",
    "spec.deletionStrategy",
    // These are rare in a job.
    "resizePolicy",
    "volumeDevices",
    "valueFrom.fileKeyRef",
    "podAffinity",
    "podAntiAffinity",
    "topologySpreadConstraints",
    "template.spec.resources",
    "restartPolicyRules",
    "startupProbe",
    "lifecycle.postStart",
    "initContainers.lifecycle",
    "initContainers.livenessProbe",
    "initContainers.readinessProbe",
    "submitterPodTemplate.spec.affinity",
    "submitterPodTemplate.spec.initContainers",
    "submitterPodTemplate.spec.resources",
    "submitterPodTemplate.spec.containers.lifecycle",
    "submitterPodTemplate.spec.containers.livenessProbe",
    "submitterPodTemplate.spec.containers.readinessProbe",
];

/// The kinds of volume that a `v1alpha1` RayJob takes.
const JOB_VOLUMES: &[&str] =
    &["configMap", "csi", "emptyDir", "hostPath", "name", "nfs", "persistentVolumeClaim", "secret"];

pub(super) fn add_to(mut crd: CustomResourceDefinition) -> CustomResourceDefinition {
    let kind = &crd.spec.names.kind;
    let is_job = kind == "RayJob";
    let limit = if is_job { " and refuses some rare pod fields" } else { "" };
    let mut old = CustomResourceDefinitionVersion {
        name: "v1alpha1".to_owned(),
        storage: false,
        deprecated: Some(true),
        deprecation_warning: Some(format!(
            "ray.io/v1alpha1 {kind} is deprecated{limit}; change apiVersion to ray.io/v1"
        )),
        ..crd.spec.versions[0].clone()
    };
    if let Some(root) = root_schema(&mut old) {
        visit(root, &mut |schema| schema.description = None);
        // Only the operator writes a status, and it does so through v1.
        root.properties.get_or_insert_default().insert("status".to_owned(), any_object());
        if is_job {
            refuse_rare_fields(root, "");
        }
    }
    crd.spec.versions.push(old);
    crd
}

fn refuse_rare_fields(schema: &mut JSONSchemaProps, path: &str) {
    if let Some(JSONSchemaPropsOrArray::Schema(item)) = &mut schema.items {
        refuse_rare_fields(item, path);
    }
    for (name, field) in schema.properties.iter_mut().flatten() {
        let is_rare_volume = path.ends_with(".volumes") && !JOB_VOLUMES.contains(&name.as_str());
        let path = format!("{path}.{name}");
        if is_rare_volume || REFUSED_IN_JOB.iter().any(|end| path.ends_with(end)) {
            *field = only_empty(field);
        } else {
            refuse_rare_fields(field, &path);
        }
    }
}

/// A schema that accepts only an empty value, and still reads whatever was stored through v1.
fn only_empty(schema: &JSONSchemaProps) -> JSONSchemaProps {
    if schema.items.is_none() {
        return JSONSchemaProps { max_properties: Some(0), ..any_object() };
    }
    JSONSchemaProps {
        type_: schema.type_.clone(),
        max_items: Some(0),
        items: Some(JSONSchemaPropsOrArray::Schema(Box::new(any_object()))),
        ..JSONSchemaProps::default()
    }
}

fn any_object() -> JSONSchemaProps {
    JSONSchemaProps {
        type_: Some("object".to_owned()),
        x_kubernetes_preserve_unknown_fields: Some(true),
        ..JSONSchemaProps::default()
    }
}
