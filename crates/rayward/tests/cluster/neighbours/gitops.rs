//! What a team does through Git, under either tool: install, upgrade, revert and delete.

mod argo_cd;
mod flux;
mod repository;

use rayward_sandbox::Sandbox;
use serde_json::{Value, json};

use self::repository::Repository;
use crate::install::objects::{cluster, cluster_spec, idle_spec, job_on, object, service};
use crate::install::site::{InstallFixture, OPERATOR_PODS};
use crate::rig::{eventually, merged};
use crate::scheduling::shows;
use crate::teardown::redis::PASSWORD;

const VALUES: &str = "deploy/helm/rayward/values.yaml";

/// What a tool is told to keep in step with a folder of the repository.
#[derive(Clone, Copy)]
enum App {
    /// Rayward's chart.
    Operator,
    /// A team's Ray objects.
    Team,
}

impl App {
    fn name(self) -> &'static str {
        match self {
            Self::Operator => "rayward",
            Self::Team => "team",
        }
    }

    fn path(self) -> &'static str {
        match self {
            Self::Operator => "deploy/helm/rayward",
            Self::Team => "team",
        }
    }
}

trait GitOps {
    async fn add(&self, app: App, namespace: &str);
    /// Waits until the tool has applied this commit, and finds the app healthy.
    async fn converges(&self, app: App, commit: &str);
    /// Waits until the tool finds the team's app unhealthy at this commit, and gives what it says.
    async fn fails(&self, commit: &str) -> String;
    /// Deletes the app with what it made, and waits until the app has gone.
    async fn remove(&self, app: App);
}

struct Story<'a, T> {
    tool: T,
    git: Repository,
    home: InstallFixture<'a>,
    team: InstallFixture<'a>,
}

impl<'a, T: GitOps> Story<'a, T> {
    async fn on(sandbox: &'a Sandbox, tool: T) -> Self {
        Self {
            tool,
            git: Repository::serve(sandbox).await,
            home: InstallFixture::on(sandbox).await,
            team: InstallFixture::on(sandbox).await,
        }
    }

    async fn install(&self) {
        self.tool.add(App::Operator, &self.home.namespace).await;
        self.tool.converges(App::Operator, &self.git.head().await).await;
        self.home.kubectl(&["get", "crd/rayclusters.ray.io"]).await.unwrap();
        self.home.rolled_out().await;
    }

    async fn commit_objects(&self, objects: &[Value]) -> String {
        for object in objects {
            let name = object["metadata"]["name"].as_str().unwrap();
            self.git.write(&format!("team/{name}.yaml"), &object.to_string());
        }
        self.git.commit().await
    }

    async fn change_values(&self, change: Value) {
        let values = serde_saphyr::from_str(&self.git.read(VALUES)).unwrap();
        self.git.write(VALUES, &merged(values, change).to_string());
        self.tool.converges(App::Operator, &self.git.commit().await).await;
    }

    async fn the_team_is_healthy_only_once_everything_runs(&self) {
        let asleep = json!({"spec": {"suspend": true}});
        let template = merged(job_on("demo", "", "true")["spec"].take(), json!({"jobId": null}));
        let cron = |name| {
            object("RayCronJob", name, json!({"schedule": "0 0 29 2 *", "jobTemplate": template}))
        };
        // An uninstall erases the ledger's credentials, and a reinstall reads them from the Secret.
        let secret =
            ["create", "secret", "generic", "redis", &format!("--from-literal=key={PASSWORD}")];
        self.team.kubectl(&secret).await.unwrap();
        let password =
            json!({"value": null, "valueFrom": {"secretKeyRef": {"name": "redis", "key": "key"}}});
        let from_secret =
            json!({"spec": {"gcsFaultToleranceOptions": {"redisPassword": password}}});
        let objects = [
            merged(cluster("demo", &self.team.redis), from_secret),
            job_on("demo", "once", "true"),
            service("shop", &cluster_spec(&self.team.redis, 0), "v1:app"),
            cron("leap"),
            merged(object("RayCluster", "asleep", idle_spec()), asleep.clone()),
            merged(service("closed", &idle_spec(), "v1:app"), asleep.clone()),
            merged(cron("resting"), asleep),
        ];
        let commit = self.commit_objects(&objects).await;
        self.tool.add(App::Team, &self.team.namespace).await;
        self.tool.converges(App::Team, &commit).await;
        let states = "-o=jsonpath={.items[0].status.phase} {.items[1].status.jobStatus} {.items[2].status.serviceStatus}";
        let get = ["get", "raycluster/demo", "rayjob/once", "rayservice/shop", states];
        assert_eq!(self.team.kubectl(&get).await.unwrap(), "Running SUCCEEDED Running");
    }

    async fn a_failed_job_fails_the_team_until_it_is_reverted(&self) {
        let commit = self.commit_objects(&[job_on("demo", "broken", "false")]).await;
        let said = self.tool.fails(&commit).await;
        assert!(said.contains("broken"), "{said}");
        self.tool.converges(App::Team, &self.git.revert().await).await;
        shows(&self.team, "rayjobs", ".items[*].metadata.name", "once").await;
    }

    async fn an_upgrade_and_its_revert_replace_only_the_operator(&self) {
        let pods = self.team.ray_pods("demo").await;
        let marks = ".items[*].metadata.annotations.upgraded";
        self.change_values(json!({"annotations": {"upgraded": "yes"}})).await;
        shows(&self.home, "pods", marks, "yes").await;
        self.team.poke("demo", "upgraded").await;
        self.tool.converges(App::Operator, &self.git.revert().await).await;
        shows(&self.home, "pods", marks, "").await;
        self.team.poke("demo", "reverted").await;
        assert_eq!(self.team.ray_pods("demo").await, pods);
    }

    async fn operator_goes(&self) {
        self.tool.remove(App::Operator).await;
        let is_gone = async || self.home.pods(OPERATOR_PODS).await.is_empty().then_some(());
        eventually("the operator to go", is_gone).await;
    }

    async fn the_team_goes_without_the_operator_and_is_cleaned_up_later(&self) {
        let (key, pods) = (self.team.running("demo").await, self.team.ray_pods("demo").await);
        let objects = self.team.ray_objects().await;
        self.operator_goes().await;
        assert_eq!(self.team.ray_objects().await, objects);
        assert_eq!(self.team.ray_pods("demo").await, pods);

        self.tool.remove(App::Team).await;
        shows(&self.team, "rayclusters,rayjobs,rayservices,pods", ".items[*].kind", "").await;
        assert!(self.team.redis.has(&key));
        self.install().await;
        self.team.is_cleaned(&key).await;
    }

    async fn an_uninstall_drains_on_request(&self) {
        self.change_values(json!({"uninstall": {"drain": "all"}})).await;
        self.team.add(&[cluster("last", &self.team.redis)]).await;
        let key = self.team.running("last").await;
        self.operator_goes().await;
        assert!(self.team.ray_objects().await.is_empty() && !self.team.redis.has(&key));
    }

    async fn begin(&self) {
        self.install().await;
        self.the_team_is_healthy_only_once_everything_runs().await;
        self.a_failed_job_fails_the_team_until_it_is_reverted().await;
        self.an_upgrade_and_its_revert_replace_only_the_operator().await;
    }

    async fn end(&self) {
        self.the_team_goes_without_the_operator_and_is_cleaned_up_later().await;
        self.an_uninstall_drains_on_request().await;
    }
}
