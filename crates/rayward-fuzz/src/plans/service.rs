//! Reconciles of a RayService.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use kube::ResourceExt;
use rayward_api::{RayCluster, RayService, keys, validate_service};
use rayward_plan::service::{
    HeadHealth, Lookup, Member, Observed, Planner, PollRequest, PollResult, ServeState,
    status_patch,
};
use rayward_plan::{Child, Pod, Settings};
use serde_json::json;

use super::cluster::bring_up;
use super::{Controller, Server, Shape};
use crate::Dice;

#[derive(Default)]
pub(crate) struct Service {
    /// The status that Ray gives every application.
    health: &'static str,
    poll_results: BTreeMap<String, PollResult>,
}

impl Controller for Service {
    fn shape() -> &'static Shape {
        static SHAPE: LazyLock<Shape> = LazyLock::new(|| {
            Shape::new(
                "RayService",
                &[
                    include_str!("../../../../examples/rayservice.yaml"),
                    include_str!("../../../../examples/rayservice-incremental.yaml"),
                ],
            )
        });
        &SHAPE
    }

    fn reconcile(&mut self, server: &mut Server, settings: &Settings) -> bool {
        let (service, unreadable) = server.read::<RayService>();
        let was_read = unreadable.is_none();
        let planner = Planner::new(&service, unreadable, settings, server.now);
        let mut plan = self.observe(server, &planner, |seen| planner.plan(seen, &server.suffix()));
        let written = server.write_all(std::mem::take(&mut plan.writes));
        let (status, _) =
            self.observe(server, &planner, |seen| planner.report(seen, &plan, &written));
        server.patch_status(status_patch(service.status.as_ref(), &status), was_read);
        let poll_results =
            plan.polls.into_iter().map(|(uid, poll)| (uid, self.report(poll))).collect();
        server
            .writes
            .extend((self.poll_results != poll_results).then(|| "a new poll request".to_owned()));
        self.poll_results = poll_results;
        was_read && validate_service(&service, &settings.gates).is_empty()
    }

    fn stir(&mut self, server: &mut Server, dice: &mut Dice) {
        bring_up(server, dice);
        self.health = dice.pick(&["RUNNING", "RUNNING", "RUNNING", "DEPLOYING", "DEPLOY_FAILED"]);
        let conditions = ["Accepted", "Programmed", "ResolvedRefs"]
            .map(|kind| json!({"type": kind, "status": "True", "observedGeneration": 1}));
        let status = json!({"conditions": conditions, "parents": [{"parentRef": {"name": "it-gateway"}, "conditions": conditions}]});
        for kind in ["Gateway", "HTTPRoute"] {
            server.all_mut(kind).for_each(|it| it["status"] = status.clone());
        }
        // Few edits at random are of the kind that starts an upgrade.
        if dice.one_in(3) && server.object["spec"]["rayClusterConfig"].is_object() {
            server.object["spec"]["rayClusterConfig"]["rayVersion"] =
                dice.pick(&["2.60.0", "2.61.0"]).into();
        }
    }
}

impl Service {
    fn observe<T>(
        &self,
        server: &Server,
        planner: &Planner,
        decide: impl FnOnce(&Observed) -> T,
    ) -> T {
        let (clusters, services): (Vec<RayCluster>, Vec<Child>) =
            (server.all("RayCluster"), server.all("Service"));
        let pods: Vec<Pod> = server.all("Pod");
        let made_for = |name: String| {
            services
                .iter()
                .filter(|it| it.labels().get(keys::ORIGINATED_FROM_CR_NAME) == Some(&name))
                .collect()
        };
        let members = clusters.iter().map(|cluster| Member {
            cluster,
            is_readable: true,
            deleted: false,
            pods: pods
                .iter()
                .filter(|it| it.labels().get(keys::CLUSTER) == cluster.metadata.name.as_ref())
                .collect(),
            services: made_for(cluster.name_any()),
            polled: cluster.uid().and_then(|uid| self.poll_results.get(&uid)),
        });
        let lookup = |kind: &str| {
            let found = server.children.iter().find(|it| it["kind"] == kind);
            found
                .filter(|_| planner.gateway_names().is_some())
                .map_or(Lookup::Absent, Lookup::Found)
        };
        decide(&Observed {
            clusters: members.collect(),
            services: made_for("it".to_owned()),
            gateway: lookup("Gateway"),
            route: lookup("HTTPRoute"),
        })
    }

    fn report(&self, poll: PollRequest) -> PollResult {
        let names =
            poll.desired.config.iter().flat_map(|config| config.applications().collect::<Vec<_>>());
        let applications =
            names.map(|name| (name, json!({"status": self.health}))).collect::<BTreeMap<_, _>>();
        let state: ServeState =
            serde_json::from_value(json!({"applications": applications})).unwrap();
        PollResult {
            applications: poll.dashboard.is_some().then(|| state.applications()),
            fulfilled: poll.dashboard.map(|_| poll.desired),
            head: poll.head.map(|(uid, _)| HeadHealth { uid, is_serving: true }),
            ..PollResult::default()
        }
    }
}
