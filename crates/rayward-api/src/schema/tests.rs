use std::path::Path;
use std::{env, fs};

use serde_json::{Value, json};

use super::{crd_files, crds};

/// An object's annotations may hold 262,144 bytes, and tools such as Argo CD add their own.
const SIZE_BUDGET: usize = 240_000;

fn definitions() -> Vec<Value> {
    crds().iter().map(|crd| json!(crd)).collect()
}

fn v1_schema(crd: &Value) -> &Value {
    &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
}

/// Follows dotted field names, through lists.
fn at<'a>(schema: &'a Value, path: &str) -> &'a Value {
    path.split('.')
        .fold(schema, |schema, field| &schema.get("items").unwrap_or(schema)["properties"][field])
}

/// Every field, with its dotted path.
fn fields<'a>(schema: &'a Value, path: &str) -> Vec<(String, &'a Value)> {
    let object = schema.get("items").or(schema.get("additionalProperties")).unwrap_or(schema);
    let mut found = Vec::new();
    for (name, field) in object["properties"].as_object().into_iter().flatten() {
        let path = format!("{path}.{name}");
        found.extend(fields(field, &path));
        found.push((path, field));
    }
    found
}

#[test]
fn the_files_in_deploy_are_current() {
    const REMEDY: &str = "run `UPDATE_CRDS=1 cargo test -p rayward-api`";
    let deploy = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../deploy");
    let files = crd_files();
    // The chart has a copy, since Flux drops symbolic links from what it fetches.
    for (folder, others) in [("crds", &["Kustomization"][..]), ("helm/rayward/crds", &[])] {
        let folder = deploy.join(folder);
        for file in &files {
            let path = folder.join(&file.name);
            if env::var_os("UPDATE_CRDS").is_some() {
                fs::create_dir_all(&folder).unwrap();
                fs::write(&path, &file.yaml).unwrap();
            }
            let is_current = fs::read_to_string(&path).is_ok_and(|text| text == file.yaml);
            assert!(is_current, "{path:?} is stale: {REMEDY}");
            assert!(!folder.is_symlink() && !path.is_symlink(), "{path:?} is behind a link");
        }
        assert_eq!(
            fs::read_dir(&folder).unwrap().count(),
            files.len() + others.len(),
            "{folder:?} may hold only the generated files and {others:?}"
        );
    }
}

#[test]
fn the_yaml_means_the_same_as_the_definitions() {
    for (file, crd) in crd_files().iter().zip(crds()) {
        assert_eq!(
            serde_saphyr::from_str::<super::CustomResourceDefinition>(&file.yaml).unwrap(),
            crd
        );
        // kubectl reads YAML 1.1, where these are booleans unless they are quoted.
        for line in file.yaml.lines() {
            for scalar in line.trim_start_matches([' ', '-']).trim_end_matches(':').split(": ") {
                let ambiguous =
                    ["y", "n", "yes", "no", "on", "off"].contains(&scalar.to_lowercase().as_str());
                assert!(
                    !ambiguous && !["True", "False"].contains(&scalar),
                    "{}: {line}",
                    file.name
                );
            }
        }
    }
}

#[test]
fn each_fits_client_side_apply_with_room_to_spare() {
    for crd in definitions() {
        // kubectl writes a whole number without its fraction.
        let text = crd.to_string().replace(".0,", ",").replace(".0}", "}");
        // kubectl writes each of these as a six-byte escape.
        let size = text.len() + 5 * text.matches(['<', '>', '&']).count();
        assert!(size < SIZE_BUDGET, "{} takes {size} bytes", crd["metadata"]["name"]);
    }
}

#[test]
fn all_of_rays_fields_are_described() {
    const KUBERNETES_TYPES: &str = "template submitterPodTemplate headService serveService tls env envFrom valueFrom \
        resources securityContext volumeMounts ingressRules egressRules active rayClusterStatus";
    for crd in definitions() {
        for (path, field) in fields(v1_schema(&crd), "") {
            let inherited =
                KUBERNETES_TYPES.split(' ').any(|name| path.contains(&format!(".{name}.")));
            let description = field["description"].as_str().unwrap_or_default();
            assert!(
                inherited || description.ends_with('.'),
                "{}{path}: {description:?}",
                crd["metadata"]["name"]
            );
        }
    }
}

#[test]
fn only_the_intended_fields_have_defaults() {
    let mut defaults = std::collections::BTreeSet::new();
    for crd in definitions() {
        for (path, field) in fields(v1_schema(&crd), "") {
            assert!(field.get("nullable").is_none(), "{path} would keep a null");
            if let Some(default) = field.get("default") {
                defaults.insert(format!("{}={default}", path.rsplit('.').next().unwrap()));
            }
        }
    }
    let expected = r#"availableWorkerReplicas=0 desiredWorkerReplicas=0 numServeEndpoints=0
        backoffLimit=0 failed=0 maxReplicas=2147483647 maxSurgePercent=100 minReplicas=0 mode="DenyAll"
        name="" numOfHosts=1 priority=0 protocol="TCP" rayStartParams={} replicas=0 submissionMode="K8sJobMode" succeeded=0
        ttlSeconds=0 ttlSecondsAfterFinished=0 workerGroupSpecs=[]"#;
    assert_eq!(defaults, expected.split_whitespace().map(str::to_owned).collect());
}

#[test]
fn containers_merge_by_key_under_server_side_apply() {
    let crds = definitions();
    for list in ["containers", "initContainers"] {
        let containers =
            at(v1_schema(&crds[0]), &format!("spec.workerGroupSpecs.template.spec.{list}"));
        for checked in [
            containers,
            at(containers, "ports"),
            at(containers, "env"),
            at(containers, "volumeMounts"),
        ] {
            assert_eq!(checked["x-kubernetes-list-type"], "map");
            assert!(checked["items"].get("x-kubernetes-preserve-unknown-fields").is_none());
        }
        assert_eq!(at(containers, "ports.protocol")["default"], "TCP");
    }
}

#[test]
fn no_spec_takes_a_value_that_go_cannot_decode() {
    for crd in definitions() {
        for version in crd["spec"]["versions"].as_array().unwrap() {
            let spec = &version["schema"]["openAPIV3Schema"]["properties"]["spec"];
            for (path, field) in fields(spec, version["name"].as_str().unwrap()) {
                let is_open = |it: &Value| it["x-kubernetes-preserve-unknown-fields"] == true;
                assert!(!is_open(field) || field["maxProperties"] == 0, "{path}");
                assert!(!is_open(&field["items"]) || field["maxItems"] == 0, "{path}");
                assert_ne!(field["format"], "int32", "{path} needs bounds");
            }
        }
    }
}

#[test]
fn the_old_version_has_the_same_spec_except_in_a_job() {
    let has_room = |kind: &str| ["RayCluster", "RayService"].contains(&kind);
    for mut crd in crds().into_iter().filter(|crd| has_room(&crd.spec.names.kind)) {
        let [new, old] = &mut crd.spec.versions[..] else { panic!("expected two versions") };
        assert_eq!((old.served, old.storage, old.deprecated), (true, false, Some(true)));
        super::visit(super::root_schema(new).unwrap(), &mut |schema| schema.description = None);
        let spec = |it: &Value| it["schema"]["openAPIV3Schema"]["properties"]["spec"].clone();
        assert_eq!(spec(&json!(new)), spec(&json!(old)));
    }
}
