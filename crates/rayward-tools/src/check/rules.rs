//! Everything that the API server or the operator would refuse in one object.

use std::collections::BTreeMap;

use rayward_api::{
    FeatureGates, Problem, RayService, crds, validate_cluster, validate_cron_job, validate_job,
    validate_service,
};
use rayward_plan::cluster::expiry_problems;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::schema;
use crate::convert::LEGACY_GROUP;
use crate::manifests::Manifest;

/// The rules are the CRDs' schemas and the operator's own validation.
pub struct Rules {
    gates: FeatureGates,
    /// The CRDs' schemas, by kind and version.
    schemas: BTreeMap<(String, String), Value>,
}

impl Rules {
    /// Builds the rules of an operator that has these feature gates.
    pub fn new(gates: FeatureGates) -> Self {
        let mut schemas = BTreeMap::new();
        for crd in crds() {
            for version in crd.spec.versions {
                let schema = json!(version.schema)["openAPIV3Schema"].take();
                schemas.insert((crd.spec.names.kind.clone(), version.name), schema);
            }
        }
        Self { gates, schemas }
    }

    /// Lists an object's problems, or gives `None` for an object that is not Ray's.
    pub fn check(&self, manifest: &Manifest) -> Option<Vec<Problem>> {
        let (group, version, kind) = manifest.kind();
        if group == LEGACY_GROUP {
            let cause = "only the legacy Ray operator knows this API";
            return Some(vec![Problem::new(
                "apiVersion",
                cause,
                "run `rayward convert` on the file",
            )]);
        }
        if group != "ray.io" {
            return None;
        }
        let Some(schema) = self.schemas.get(&(kind.to_owned(), version.to_owned())) else {
            let remedy = "use ray.io/v1 with RayCluster, RayJob, RayService or RayCronJob";
            return Some(vec![Problem::new(
                "kind",
                format!("ray.io/{version} has no such kind"),
                remedy,
            )]);
        };
        let mut object = manifest.object.clone();
        // The server ignores a status in a manifest, and drops a null.
        object["status"].take();
        drop_nulls(&mut object);
        let problems = schema::check(schema, &object);
        Some(if problems.is_empty() { self.operators(kind, &object) } else { problems })
    }

    fn operators(&self, kind: &str, object: &Value) -> Vec<Problem> {
        let gates = &self.gates;
        match kind {
            "RayCluster" => decoded(object, |cluster| {
                [validate_cluster(cluster, gates), expiry_problems(&cluster.metadata)].concat()
            }),
            "RayJob" => decoded(object, |job| validate_job(job, gates)),
            "RayCronJob" => decoded(object, |cron_job| validate_cron_job(cron_job, gates)),
            _ => decoded(object, |service: &RayService| {
                let config = service.spec.serve_config().err();
                validate_service(service, gates).into_iter().chain(config).collect()
            }),
        }
    }
}

fn decoded<K: DeserializeOwned>(
    object: &Value,
    validate: impl Fn(&K) -> Vec<Problem>,
) -> Vec<Problem> {
    match serde_path_to_error::deserialize(object) {
        Ok(object) => validate(&object),
        // The decoder's error may quote the value, which could be a password.
        Err(error) => vec![Problem::new(
            error.path().to_string(),
            "the value is missing, or is not one that this field takes",
            "if it is meant as text, put it in quotes; otherwise see `kubectl explain`",
        )],
    }
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifests::parse;

    const CLUSTER: &str = "apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: demo
  creationTimestamp: null
spec:
  headGroupSpec:
    template: &template
      spec:
        containers:
        - name: ray
          image: ray
          resources: {limits: {cpu: 1}}
  workerGroupSpecs:
  - groupName: small
    template: *template
status: {state: 7}
";

    #[test]
    fn each_mistake_is_given_with_its_line_field_and_cause() {
        let rules = Rules::new(FeatureGates::default());
        let first_problem = |from: &str, to: &str| {
            let manifest = parse(CLUSTER.replace(from, to).as_bytes()).manifests.remove(0);
            let problem = rules.check(&manifest)?.into_iter().next()?;
            Some(format!("{}: {problem}", manifest.line_of(&problem.field)?))
        };
        assert_eq!(
            [first_problem("demo", "fine"), first_problem("ray.io/v1", "example.com/v1")],
            [None, None]
        );
        for (from, to, expected) in [
            (
                "groupName: small",
                "groupname: a\n    groupName: b",
                "15: spec.workerGroupSpecs[0].groupname: there is no such field; did you mean groupName?",
            ),
            (
                "groupName: small",
                "replicas: 1",
                "15: spec.workerGroupSpecs[0].groupName: it is missing",
            ),
            (
                "small",
                "small\n    replicas: \"2\"",
                "16: spec.workerGroupSpecs[0].replicas: it must be a whole number",
            ),
            (
                "small",
                "small\n    replicas: 3000000000",
                "16: spec.workerGroupSpecs[0].replicas: it is above 2147483647",
            ),
            (
                "small",
                "small\n    minReplicas: 3\n    maxReplicas: 2",
                "16: spec.workerGroupSpecs[0].minReplicas: 3 is above",
            ),
            (
                "small",
                "small\n    rayStartParams: {num-cpus: 1}",
                "16: spec.workerGroupSpecs[0].rayStartParams.num-cpus: it must be text; put it in quotes",
            ),
            (
                "cpu: 1",
                "cpu: 1 core",
                "13: spec.headGroupSpec.template.spec.containers[0].resources.limits.cpu: it is not a quantity",
            ),
            (
                "image: ray",
                "ports: [{containerPort: 1}, {containerPort: 1, protocol: TCP}]",
                "12: spec.headGroupSpec.template.spec.containers[0].ports[1]: it has the same containerPort and protocol",
            ),
            (
                "status: {state: 7}",
                "  upgradeStrategy: {type: Sometimes}",
                "17: spec.upgradeStrategy.type: it is not one of",
            ),
            ("status: {state: 7}", "  managedBy: me", "17: spec.managedBy: it is not one of"),
            ("name: demo", "name: 2024", "4: metadata.name: the value is"),
            ("name: demo", "name: Demo", "4: metadata.name: it cannot be part"),
            ("RayCluster", "Raycluster", "2: kind: ray.io/v1 has no such kind"),
            ("ray.io/v1", "cluster.ray.io/v1", "1: apiVersion: only the legacy"),
        ] {
            let found = first_problem(from, to).unwrap_or_default();
            assert!(found.starts_with(expected), "{found}\n{expected}");
        }
    }
}
