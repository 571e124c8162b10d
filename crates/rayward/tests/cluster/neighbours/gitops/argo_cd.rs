//! Argo CD's core install in the namespace `argocd`, with the settings of `deploy/argocd`.

use rayward_sandbox::Node;
use serde_json::{Value, json};

use super::repository::URL;
use super::{App, GitOps, Story};
use crate::install::objects::{self, idle_spec};
use crate::neighbours::{object, sandbox_with};
use crate::rig::{Rig, eventually, merged};
use crate::scheduling::{patch, shows};

const SETTINGS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../deploy/argocd/argocd-cm.yaml");
const API: &str = "argoproj.io/v1alpha1";
const CASCADE: &str = "resources-finalizer.argocd.argoproj.io";

struct ArgoCd<'a>(Rig<'a>);

impl ArgoCd<'_> {
    async fn get(&self, app: App) -> Value {
        let json = self.0.kubectl(&["get", "application", app.name(), "-o=json"]).await.unwrap();
        serde_json::from_str(&json).unwrap()
    }

    /// Has the app compared anew, until it is in sync with this commit and has this health.
    async fn reports(&self, app: App, commit: &str, health: &str) -> Value {
        let probe = async || {
            let refresh = "argocd.argoproj.io/refresh";
            let annotate = ["annotate", "application", app.name(), &format!("{refresh}=normal")];
            self.0.kubectl(&annotate).await.unwrap();
            let is_refreshed = |it: &Value| it["metadata"]["annotations"][refresh].is_null();
            let refreshed = async || Some(self.get(app).await).filter(is_refreshed);
            let mut found = eventually("the refresh", refreshed).await;
            let status = found["status"].take();
            (found["operation"].is_null()
                && status["sync"]["revision"] == commit
                && status["sync"]["status"] == "Synced"
                && status["health"]["status"] == health)
                .then_some(status)
        };
        eventually(&format!("{} to be {health} at {commit}", app.name()), probe).await
    }
}

impl GitOps for ArgoCd<'_> {
    async fn add(&self, app: App, namespace: &str) {
        let spec = json!({
            "project": "all",
            "source": {"repoURL": URL, "path": app.path(), "targetRevision": "main"},
            "destination": {"server": "https://kubernetes.default.svc", "namespace": namespace},
            "syncPolicy": {"automated": {"prune": true, "selfHeal": true}, "syncOptions": ["ApplyOutOfSyncOnly=true"]},
        });
        let rest = json!({"metadata": {"finalizers": [CASCADE]}, "spec": spec});
        self.0.apply(&object(API, "Application", app.name(), rest)).await.unwrap();
    }

    async fn converges(&self, app: App, commit: &str) {
        // An app has the worst health of its objects, and the team has suspended ones.
        let health = match app {
            App::Operator => "Healthy",
            App::Team => "Suspended",
        };
        self.reports(app, commit, health).await;
    }

    async fn fails(&self, commit: &str) -> String {
        self.reports(App::Team, commit, "Degraded").await["resources"].to_string()
    }

    async fn remove(&self, app: App) {
        self.0.kubectl(&["delete", "application", app.name(), "--timeout=2m"]).await.unwrap();
    }
}

impl Story<'_, ArgoCd<'_>> {
    async fn autoscaling_is_no_drift_and_an_edit_to_the_group_syncs(&self) {
        let cluster = |most: i32| {
            let group = json!({"groupName": "cpu", "replicas": 1, "maxReplicas": most, "template": idle_spec()["headGroupSpec"]["template"]});
            let spec = json!({"suspend": true, "enableInTreeAutoscaling": true, "workerGroupSpecs": [group]});
            objects::object("RayCluster", "elastic", merged(idle_spec(), spec))
        };
        let commit = self.commit_objects(&[cluster(4)]).await;
        self.tool.converges(App::Team, &commit).await;
        let patch = json!([
            {"op": "add", "path": "/spec/workerGroupSpecs/0/replicas", "value": 3},
            {"op": "add", "path": "/spec/workerGroupSpecs/0/scaleStrategy", "value": {"workersToDelete": ["gone"]}},
        ]);
        let scale = ["patch", "raycluster/elastic", "--type=json", "-p", &patch.to_string()];
        self.team.kubectl(&scale).await.unwrap();
        self.tool.converges(App::Team, &commit).await;
        shows(&self.team, "raycluster/elastic", ".spec.workerGroupSpecs[0].replicas", "3").await;
        self.tool.converges(App::Team, &self.commit_objects(&[cluster(9)]).await).await;
        shows(&self.team, "raycluster/elastic", ".spec.workerGroupSpecs[0].maxReplicas", "9").await;
    }

    async fn a_delete_without_cascade_leaves_the_operator_running(&self) {
        let mut finalizers = self.tool.get(App::Operator).await["metadata"]["finalizers"].take();
        finalizers.as_array_mut().unwrap().retain(|it| it != CASCADE);
        let application = format!("application/{}", App::Operator.name());
        patch(&self.tool.0, &application, json!({"metadata": {"finalizers": finalizers}})).await;
        self.tool.remove(App::Operator).await;
        shows(&self.home, "deployment/rayward", ".status.readyReplicas", "1").await;
        self.team.poke("demo", "orphaned").await;
        self.install().await;
    }
}

#[tokio::test]
#[ignore = "it needs Argo CD, in the folder that ARGO_CD names"]
async fn installs_upgrades_reverts_and_deletes() {
    let sandbox = sandbox_with("ARGO_CD", Node::Process, None).await;
    let mut argo = Rig::on(&sandbox).await;
    "argocd".clone_into(&mut argo.namespace);
    argo.kubectl(&["patch", "configmap", "argocd-cm", "--patch-file", SETTINGS]).await.unwrap();
    let project = json!({
        "sourceRepos": [URL],
        "destinations": [{"server": "*", "namespace": "*"}],
        "clusterResourceWhitelist": [{"group": "*", "kind": "*"}],
    });
    argo.apply(&object(API, "AppProject", "all", json!({"spec": project}))).await.unwrap();
    let story = Story::on(&sandbox, ArgoCd(argo)).await;
    story.begin().await;
    story.autoscaling_is_no_drift_and_an_edit_to_the_group_syncs().await;
    story.a_delete_without_cascade_leaves_the_operator_running().await;
    story.end().await;
}
