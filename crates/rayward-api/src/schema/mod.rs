//! The CustomResourceDefinitions, generated from the types.

mod kubernetes;
pub(crate) mod shapes;
#[cfg(test)]
mod tests;
mod v1alpha1;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinition, CustomResourceDefinitionVersion, JSONSchemaProps,
    JSONSchemaPropsOrArray, JSONSchemaPropsOrBool,
};
use kube_core::CustomResourceExt;

use crate::{RayCluster, RayCronJob, RayJob, RayService};

/// The definitions of RayCluster, RayJob, RayService and RayCronJob.
///
/// They store all that KubeRay v1.7.0's do, and are small enough for client-side `kubectl apply`.
pub fn crds() -> Vec<CustomResourceDefinition> {
    vec![
        v1alpha1::add_to(definition::<RayCluster>()),
        v1alpha1::add_to(definition::<RayJob>()),
        v1alpha1::add_to(definition::<RayService>()),
        definition::<RayCronJob>(),
    ]
}

/// A CustomResourceDefinition as a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CrdFile {
    /// The file's name, such as `ray.io_rayclusters.yaml`.
    pub name: String,
    /// One YAML document. It starts with `---`, so files can be joined into a stream.
    pub yaml: String,
}

/// [`crds`] as the files of `deploy/crds`.
#[expect(clippy::missing_panics_doc, reason = "the input is fixed, and the tests write it")]
pub fn crd_files() -> Vec<CrdFile> {
    const HEADER: &str = "---\n# Generated from the types in the rayward-api crate. Do not edit.\n";
    let file = |crd: CustomResourceDefinition| CrdFile {
        name: format!("{}_{}.yaml", crd.spec.group, crd.spec.names.plural),
        yaml: HEADER.to_owned() + &serde_saphyr::to_string(&crd).expect("a CRD is plain data"),
    };
    crds().into_iter().map(file).collect()
}

fn definition<K: CustomResourceExt>() -> CustomResourceDefinition {
    let mut crd = K::crd();
    crd.spec.names.list_kind = Some(format!("{}List", crd.spec.names.kind));
    crd.spec.names.short_names = None;
    for root in crd.spec.versions.iter_mut().filter_map(root_schema) {
        root.title = None;
        // Objects without a spec may be stored already, and must stay writable so that their finalizers can go.
        root.required = None;
        visit(root, &mut |schema| {
            forbid_null(schema);
            bound_int32(schema);
            shorten_copied_status(schema);
            schema.description = schema.description.take().map(|text| text.replace('\n', " "));
        });
    }
    crd
}

/// The API server drops a null from a field that is not nullable and then applies the default, so a key left empty in
/// YAML means the same as no key.
fn forbid_null(schema: &mut JSONSchemaProps) {
    schema.nullable = None;
    if let Some(values) = &mut schema.enum_ {
        values.retain(|value| !value.0.is_null());
    }
}

/// The fields of `rayClusterStatus` are described in the RayCluster's own CRD.
fn shorten_copied_status(schema: &mut JSONSchemaProps) {
    let copy = schema.properties.as_mut().and_then(|fields| fields.get_mut("rayClusterStatus"));
    for field in copy.into_iter().flat_map(|copy| copy.properties.iter_mut().flatten()) {
        visit(field.1, &mut |schema| schema.description = None);
    }
}

/// The API server does not enforce `format: int32`, and Go decodes no larger number into such a field.
fn bound_int32(schema: &mut JSONSchemaProps) {
    let is_int_or_string =
        schema.x_kubernetes_int_or_string == Some(true) && schema.pattern.is_none();
    if schema.format.take_if(|format| format == "int32").is_some() || is_int_or_string {
        schema.maximum.get_or_insert(i32::MAX.into());
        schema.minimum.get_or_insert(i32::MIN.into());
    }
}

fn root_schema(version: &mut CustomResourceDefinitionVersion) -> Option<&mut JSONSchemaProps> {
    version.schema.as_mut()?.open_api_v3_schema.as_mut()
}

fn visit(schema: &mut JSONSchemaProps, edit: &mut impl FnMut(&mut JSONSchemaProps)) {
    edit(schema);
    for field in schema.properties.iter_mut().flat_map(|fields| fields.values_mut()) {
        visit(field, edit);
    }
    if let Some(JSONSchemaPropsOrArray::Schema(item)) = &mut schema.items {
        visit(item, edit);
    }
    if let Some(JSONSchemaPropsOrBool::Schema(value)) = &mut schema.additional_properties {
        visit(value, edit);
    }
}
