//! Flux's source, Helm and Kustomize controllers, with the settings that the docs give.

use rayward_sandbox::Node;
use serde_json::{Value, json};

use super::repository::URL;
use super::{App, GitOps, Story};
use crate::neighbours::{object, sandbox_with};
use crate::rig::{Rig, eventually, merged};

const DOCS: &str = include_str!("../../../../../../docs/gitops.md");

struct Flux<'a>(Rig<'a>);

/// The YAML block in the docs that holds this word.
fn documented(word: &str) -> Value {
    let mut blocks = DOCS.split("```").filter_map(|it| it.strip_prefix("yaml"));
    serde_saphyr::from_str(blocks.find(|it| it.contains(word)).unwrap()).unwrap()
}

fn reference(app: App) -> &'static str {
    match app {
        App::Operator => "helmrelease/rayward",
        App::Team => "kustomization/team",
    }
}

impl Flux<'_> {
    /// Waits for a `Ready` condition that is about this commit, and gives its message.
    async fn reports(&self, app: App, commit: &str, status: &str) -> String {
        let output = r#"-o=jsonpath={.status.lastAttemptedRevision}|{range .status.conditions[?(@.type=="Ready")]}{.status}|{.message}{end}"#;
        let probe = async || {
            let found = self.0.kubectl(&["get", reference(app), output]).await.unwrap();
            let (revision, ready) = found.split_once('|')?;
            let message = ready.strip_prefix(status)?;
            // A message about success names its commit, which may be an earlier one.
            let subject = if status == "True" { message } else { revision };
            subject.contains(&commit[..12]).then(|| message.to_owned())
        };
        eventually(&format!("{} to be Ready={status} at {commit}", reference(app)), probe).await
    }
}

impl GitOps for Flux<'_> {
    async fn add(&self, app: App, namespace: &str) {
        let source = json!({"kind": "GitRepository", "name": "git"});
        let common = json!({"spec": {"interval": "1h", "targetNamespace": namespace}});
        let object = match app {
            App::Operator => {
                let chart = json!({"chart": app.path(), "sourceRef": source, "reconcileStrategy": "Revision"});
                let spec = json!({"spec": {"releaseName": app.name(), "chart": {"spec": chart}}});
                let spec = merged(spec, documented("CreateReplace"));
                object("helm.toolkit.fluxcd.io/v2", "HelmRelease", app.name(), spec)
            }
            App::Team => {
                let spec = json!({"spec": {"path": app.path(), "sourceRef": source, "prune": true, "timeout": "90s"}});
                let spec = merged(spec, documented("healthCheckExprs"));
                object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", app.name(), spec)
            }
        };
        self.0.apply(&merged(object, common)).await.unwrap();
    }

    async fn converges(&self, app: App, commit: &str) {
        self.reports(app, commit, "True").await;
    }

    async fn fails(&self, commit: &str) -> String {
        let said = self.reports(App::Team, commit, "False").await;
        assert!(said.contains("failed early"), "{said}");
        said
    }

    async fn remove(&self, app: App) {
        self.0.kubectl(&["delete", reference(app), "--timeout=2m"]).await.unwrap();
    }
}

#[tokio::test]
#[ignore = "it needs Flux, in the folder that FLUX names"]
async fn installs_upgrades_reverts_and_deletes() {
    let sandbox = sandbox_with("FLUX", Node::Process, None).await;
    let story = Story::on(&sandbox, Flux(Rig::on(&sandbox).await)).await;
    let spec = json!({"spec": {"url": URL, "ref": {"branch": "main"}, "interval": "3s"}});
    let source = object("source.toolkit.fluxcd.io/v1", "GitRepository", "git", spec);
    story.tool.0.apply(&source).await.unwrap();
    story.begin().await;
    story.end().await;
}
