//! A model of Kubernetes, a Gateway and Ray around one service, which checks the promises after each reconcile.

use std::collections::{BTreeMap, BTreeSet};

use jiff::{SignedDuration, Timestamp};
use rayward_api::service::{RayServiceStatus, ServingClusterStatus};
use rayward_api::{RayCluster, RayService, keys};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::cluster::fixtures::{cluster, merged, template};
use crate::json::JsonExt;
use crate::service::{
    Deployer, HeadHealth, Lookup, Member, Observed, Planner, PollRequest, PollResult, ServeState,
    status_patch,
};
use crate::{Change, Child, Effect, Event, Part, Pod, Settings, Write, Written};

pub(super) struct World {
    pub(super) service: Value,
    pub(super) settings: Settings,
    /// By name, which is also their UID.
    pub(super) objects: BTreeMap<String, Value>,
    /// The config that each cluster's Ray has.
    pub(super) ray: BTreeMap<String, Value>,
    /// Clusters whose pods are not ready, whatever their image.
    pub(super) down: BTreeSet<String>,
    /// Writes to these are refused.
    pub(super) refused: Vec<Part>,
    pub(super) has_gateway_controller: bool,
    pub(super) events: Vec<Event>,
    pub(super) writes: usize,
    pollers: BTreeMap<String, (Deployer, PollResult)>,
    now: Timestamp,
    names: usize,
}

/// Where in a reconcile the operator dies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Crash {
    Never,
    AfterWrites(usize),
}

pub(super) fn image(tag: &str) -> Value {
    let head = template(json!({"image": format!("ray:{tag}")}));
    json!({"spec": {"rayClusterConfig": {"headGroupSpec": {"template": head}}}})
}

pub(super) fn app(import_path: &str) -> Value {
    json!({"spec": {"serveConfigV2": format!("applications: [{{name: till, import_path: '{import_path}'}}]")}})
}

pub(super) fn incremental(surge: i32, step: i32) -> Value {
    let options = json!({"gatewayClassName": "any", "maxSurgePercent": surge, "stepSizePercent": step, "intervalSeconds": 2});
    let strategy =
        json!({"type": "NewClusterWithIncrementalUpgrade", "clusterUpgradeOptions": options});
    json!({"spec": {"upgradeStrategy": strategy, "rayClusterConfig": {"enableInTreeAutoscaling": true}}})
}

fn decode<T: DeserializeOwned>(value: &Value) -> T {
    serde_json::from_value(value.clone()).unwrap()
}

impl World {
    pub(super) fn new(patch: Value) -> Self {
        let metadata = json!({"name": "shop", "namespace": "ml", "uid": "shop", "generation": 1});
        let service =
            json!({"metadata": metadata, "spec": {"rayClusterConfig": cluster(json!({})).spec}});
        Self {
            service: [image("1"), app("v1"), patch].into_iter().fold(service, merged),
            settings: Settings::default(),
            objects: BTreeMap::new(),
            ray: BTreeMap::new(),
            down: BTreeSet::new(),
            refused: Vec::new(),
            has_gateway_controller: true,
            events: Vec::new(),
            writes: 0,
            pollers: BTreeMap::new(),
            now: Timestamp::UNIX_EPOCH,
            names: 0,
        }
    }

    /// A service that serves from `shop-1`.
    pub(super) fn serving(patch: Value) -> Self {
        let mut world = Self::new(patch);
        world.run(10);
        assert_eq!(world.roles(), ["shop-1", ""]);
        world
    }

    pub(super) fn edit(&mut self, patch: Value) {
        let before = self.service["spec"].clone();
        self.service = merged(self.service.take(), patch);
        let generation = self.service["metadata"]["generation"].as_i64().unwrap();
        self.service["metadata"]["generation"] =
            (generation + i64::from(before != self.service["spec"])).into();
    }

    pub(super) fn edit_object(&mut self, name: &str, patch: Value) {
        let object = self.objects.get_mut(name).unwrap();
        *object = merged(object.take(), patch);
    }

    pub(super) fn restart_operator(&mut self) {
        self.pollers.clear();
    }

    pub(super) fn run(&mut self, seconds: usize) {
        (0..seconds).for_each(|_| self.tick(Crash::Never));
    }

    pub(super) fn run_until(&mut self, is_there: impl Fn(&Self) -> bool) {
        for _ in 0..2000 {
            if is_there(self) {
                return;
            }
            self.tick(Crash::Never);
        }
        panic!("never got there: {:#}", self.service["status"]);
    }

    /// One pass, and then one second for everything else.
    pub(super) fn tick(&mut self, crash: Crash) {
        let (service, settings): (RayService, _) = (decode(&self.service), self.settings.clone());
        let planner = Planner::new(&service, None, &settings, self.now);
        let routing = planner.gateway_names().is_some();
        let suffix = (self.names + 1).to_string();
        let mut plan = self.observe(routing, |seen| planner.plan(seen, &suffix));
        let mut writes = std::mem::take(&mut plan.writes);
        if let Crash::AfterWrites(count) = crash {
            writes.truncate(count);
        }
        let written: Vec<_> = writes.into_iter().map(|write| self.apply(write)).collect();
        if crash == Crash::Never {
            let (status, events) =
                self.observe(routing, |seen| planner.report(seen, &plan, &written));
            self.events.extend(events);
            if let Some(patch) = status_patch(service.status.as_ref(), &status) {
                self.service = merged(self.service.take(), json!({"status": patch}));
                self.writes += 1;
            }
            self.names += usize::from(self.roles()[1] == format!("shop-{suffix}"));
            self.run_pollers(plan.polls);
        } else {
            self.restart_operator();
        }
        self.run_gateway_controller();
        self.now += SignedDuration::from_secs(1);
        assert!(self.clusters().len() <= 3, "{:?}", self.clusters());
    }

    pub(super) fn status(&self) -> RayServiceStatus {
        decode::<Option<_>>(&self.service["status"]).unwrap_or_default()
    }

    /// The active and the pending cluster.
    pub(super) fn roles(&self) -> [String; 2] {
        self.blocks().map(|block| block.ray_cluster_name.unwrap_or_default())
    }

    /// The capacity of the active and the pending cluster, and the traffic of the latter.
    pub(super) fn shares(&self) -> [i32; 3] {
        let [active, pending] = self.blocks();
        [active.target_capacity, pending.target_capacity, pending.traffic_routed_percent]
            .map(|it| it.unwrap_or(-1))
    }

    /// A condition as `status/reason: message`.
    pub(super) fn condition(&self, kind: &str) -> String {
        let found = self.status().conditions.into_iter().find(|it| it.type_ == kind);
        found.map(|it| format!("{}/{}: {}", it.status, it.reason, it.message)).unwrap_or_default()
    }

    #[track_caller]
    pub(super) fn assert_says(&self, kind: &str, text: &str) {
        assert!(self.condition(kind).contains(text), "{kind} is {:?}", self.condition(kind));
    }

    /// The clusters that are not being deleted.
    pub(super) fn clusters(&self) -> Vec<&str> {
        let live =
            self.of_kind("RayCluster").filter(|it| it["metadata"]["deletionTimestamp"].is_null());
        live.map(|it| it["metadata"]["name"].as_str().unwrap()).collect()
    }

    pub(super) fn selected_by(&self, service: &str) -> &str {
        self.objects[service]["spec"]["selector"][keys::CLUSTER].as_str().unwrap()
    }

    /// The clusters that requests go to.
    pub(super) fn in_use(&self) -> BTreeSet<String> {
        let stable = self.objects.get("shop-serve-svc").map(|_| self.selected_by("shop-serve-svc"));
        let backends = self
            .objects
            .get("shop-httproute")
            .map(|it| it["spec"]["rules"][0]["backendRefs"].items());
        let routed = backends.into_iter().flatten().filter(|it| it["weight"] != 0);
        let routed = routed.map(|it| it["name"].as_str().unwrap().trim_end_matches("-serve-svc"));
        routed.chain(stable).map(str::to_owned).collect()
    }

    pub(super) fn runs(&self, cluster: &str) -> &str {
        self.ray
            .get(cluster)
            .and_then(|it| it["applications"][0]["import_path"].as_str())
            .unwrap_or_default()
    }

    /// The garbage collector takes its Service too.
    pub(super) fn delete_cluster(&mut self, name: &str) {
        self.objects.remove(name);
        self.objects.remove(&format!("{name}-serve-svc"));
        self.objects.remove(&format!("{name}-head"));
        self.ray.remove(name);
    }

    fn blocks(&self) -> [ServingClusterStatus; 2] {
        let status = self.status();
        [status.active_service_status, status.pending_service_status]
    }

    fn of_kind(&self, kind: &'static str) -> impl Iterator<Item = &Value> {
        self.objects.values().filter(move |object| object["kind"] == kind)
    }

    fn is_up(&self, cluster: &str) -> bool {
        let spec = &self.objects[cluster]["spec"];
        let image = &spec["headGroupSpec"]["template"]["spec"]["containers"][0]["image"];
        image != "ray:missing" && spec["suspend"] != true && !self.down.contains(cluster)
    }

    fn observe<T>(&self, routing: bool, decide: impl FnOnce(&Observed) -> T) -> T {
        let clusters: Vec<RayCluster> = self.of_kind("RayCluster").map(decode).collect();
        let services: Vec<Child> = self.of_kind("Service").map(decode).collect();
        let name_of = |cluster: &RayCluster| cluster.metadata.name.clone().unwrap();
        let head = |name: String| {
            let ready = json!({"type": "Ready", "status": if self.is_up(&name) { "True" } else { "False" }});
            let status = json!({"phase": "Running", "podIP": "10.0.0.1", "conditions": [ready]});
            decode(&merged(
                self.objects[&format!("{name}-head")].clone(),
                json!({"status": status}),
            ))
        };
        let heads: Vec<Pod> = clusters.iter().map(name_of).map(head).collect();
        let made_for = |name: &str| {
            let has_name = |it: &&Child| {
                it.metadata.labels.as_ref().unwrap()[keys::ORIGINATED_FROM_CR_NAME] == name
            };
            services.iter().filter(has_name).collect()
        };
        let members = clusters.iter().zip(&heads).map(|(cluster, head)| Member {
            cluster,
            is_readable: true,
            deleted: false,
            pods: vec![head],
            services: made_for(&name_of(cluster)),
            polled: self.pollers.get(&name_of(cluster)).map(|(_, polled)| polled),
        });
        let lookup =
            |name| self.objects.get(name).filter(|_| routing).map_or(Lookup::Absent, Lookup::Found);
        decide(&Observed {
            clusters: members.collect(),
            services: made_for("shop"),
            gateway: lookup("shop-gateway"),
            route: lookup("shop-httproute"),
        })
    }

    fn apply(&mut self, write: Write) -> Written {
        self.writes += 1;
        if self.refused.contains(&write.part) {
            return Written::new(write, Effect::Failed("forbidden".to_owned()));
        }
        let name = write.name.clone();
        if let Change::Patch { patch, .. } = &write.change {
            let after = merged(self.objects[&name].clone(), patch.clone());
            if after["spec"]["ports"][0]["nodePort"].is_number()
                && after["spec"]["type"] != "NodePort"
            {
                return Written::new(write, Effect::Failed("a node port needs a type".to_owned()));
            }
        }
        match write.change.clone() {
            Change::Create(object) => {
                let metadata = json!({"uid": name, "generation": 1, "creationTimestamp": self.now});
                let mut object = merged(object, json!({"metadata": metadata}));
                if write.part == Part::Cluster {
                    object["status"] = json!({"head": {"serviceName": format!("{name}-head-svc"), "serviceIP": "10.0.0.1"}});
                    let head = format!("{name}-head");
                    let labels = json!({keys::NODE_TYPE: "head", keys::SERVE: "false"});
                    self.objects.insert(
                        head.clone(),
                        json!({"metadata": {"name": head, "uid": head, "labels": labels}}),
                    );
                }
                assert!(self.objects.insert(name, object).is_none(), "{write:?}");
            }
            Change::CreatePods(_) => panic!("a service creates no pods"),
            Change::Patch { patch, .. } => self.edit_object(&name, patch),
            Change::Replace(mut object) => {
                object["metadata"]["generation"] =
                    (object["metadata"]["generation"].as_i64().unwrap() + 1).into();
                self.objects.insert(name, object);
            }
            Change::Delete { .. } if !self.objects[&name]["metadata"]["finalizers"].is_null() => {
                self.edit_object(&name, json!({"metadata": {"deletionTimestamp": self.now}}));
            }
            Change::Delete { .. } | Change::Evict { .. } => {
                let is_wanted = [&self.service, &self.objects[&name]]
                    .iter()
                    .all(|it| it["spec"]["suspend"] != true);
                assert!(
                    !(is_wanted && self.in_use().contains(&name)),
                    "{name} is deleted while in use"
                );
                self.delete_cluster(&name);
            }
        }
        Written::new(write, Effect::Done)
    }

    fn run_pollers(&mut self, polls: BTreeMap<String, PollRequest>) {
        self.pollers.retain(|name, _| polls.contains_key(name));
        for (name, poll) in polls {
            let is_up = self.objects.contains_key(&name) && self.is_up(&name);
            let (deployer, polled) = self.pollers.entry(name.clone()).or_default();
            polled.fulfilled = None;
            if poll.dashboard.is_some() && is_up {
                if let Some(config) = deployer.next(&poll, &serve_state(self.ray.get(&name))) {
                    self.ray.insert(name.clone(), serde_json::from_str(&config.to_json()).unwrap());
                    deployer.accepted(config);
                }
                polled.applications = Some(serve_state(self.ray.get(&name)).applications());
                polled.fulfilled = Some(poll.desired);
            }
            let is_serving = is_up && self.ray.contains_key(&name);
            polled.head = poll.head.map(|(uid, _)| HeadHealth { uid, is_serving });
        }
    }

    fn run_gateway_controller(&mut self) {
        for (name, second) in [("shop-gateway", "Programmed"), ("shop-httproute", "ResolvedRefs")] {
            let Some(object) = self.objects.get_mut(name).filter(|_| self.has_gateway_controller)
            else {
                continue;
            };
            let generation = object["metadata"]["generation"].clone();
            let conditions = ["Accepted", second].map(
                |kind| json!({"type": kind, "status": "True", "observedGeneration": generation}),
            );
            let parent = json!({"parentRef": {"name": "shop-gateway"}, "conditions": conditions});
            let gone = json!({"parentRef": {"name": "shop-gateway"}, "conditions": [{"observedGeneration": 0}]});
            object["status"] = json!({"conditions": conditions, "parents": [gone, parent]});
        }
    }
}

fn serve_state(config: Option<&Value>) -> ServeState {
    let Some(config) = config else { return ServeState::default() };
    let describe = |app: &Value| {
        let status = if app["import_path"] == "broken" { "DEPLOY_FAILED" } else { "RUNNING" };
        (
            app["name"].as_str().unwrap().to_owned(),
            json!({"status": status, "deployed_app_config": app}),
        )
    };
    let applications: serde_json::Map<_, _> =
        config["applications"].items().iter().map(describe).collect();
    decode(&json!({"applications": applications, "target_capacity": config["target_capacity"]}))
}
