//! Reconciles of a RayCluster.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rayward_api::{RayCluster, validate_cluster};
use rayward_plan::cluster::{ExtraStatusFields, Observed, ObservedPod, Planner, status_patch};
use rayward_plan::redis::{Fetched, storage_of};
use rayward_plan::{Child, ChildKind, Part, Pod, Settings, Write, Written};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Controller, Server, Shape, words};
use crate::Dice;

#[derive(Default)]
pub(crate) struct Cluster {
    /// The kind of each child, by its UID.
    kinds: BTreeMap<String, ChildKind>,
}

impl Controller for Cluster {
    fn shape() -> &'static Shape {
        static SHAPE: LazyLock<Shape> = LazyLock::new(|| {
            Shape::new(
                "RayCluster",
                &[
                    include_str!("../../../../examples/raycluster.yaml"),
                    include_str!("../../../../examples/raycluster-autoscaler.yaml"),
                    include_str!("../../../../examples/raycluster-redis.yaml"),
                    include_str!("../../../../examples/raycluster-rocksdb.yaml"),
                ],
            )
        });
        &SHAPE
    }

    fn reconcile(&mut self, server: &mut Server, settings: &Settings) -> bool {
        let (cluster, unreadable) = server.read::<RayCluster>();
        let was_read = unreadable.is_none();
        let planner = Planner::new(&cluster, unreadable, settings, server.now);
        // The ledger reads even an invalid spec.
        drop(storage_of(&planner.head_from_spec(), &Fetched::new(), "cluster.local"));
        let mut writes = self.observe(server, |seen| planner.plan(seen)).writes;
        // As in the operator, no worker is created after a head that could not be.
        writes.sort_by_key(Write::wave);
        let mut written = Vec::new();
        for write in writes {
            if write.may_follow(&written) {
                written.extend(self.apply(server, write));
            }
        }
        let status = self.observe(server, |seen| planner.status(seen, &written));
        server.patch_status(
            status_patch(cluster.status.as_ref(), &status, ExtraStatusFields::Kept),
            was_read,
        );
        was_read && validate_cluster(&cluster, &settings.gates).is_empty()
    }

    fn stir(&mut self, server: &mut Server, dice: &mut Dice) {
        for pod in server.all_mut("Pod") {
            pod["status"] = pod_status(&pod["spec"]["containers"][0]["name"], dice);
            if dice.one_in(8) {
                pod["metadata"]["deletionTimestamp"] = dice.pick(&words::TIMES[..4]).into();
            }
        }
    }
}

impl Cluster {
    fn observe<T>(&self, server: &Server, decide: impl FnOnce(&Observed) -> T) -> T {
        let pods: Vec<Pod> = server.all("Pod");
        let with_kind = |child: &Value| {
            Some((
                *self.kinds.get(child["metadata"]["uid"].as_str()?)?,
                Child::deserialize(child).ok()?,
            ))
        };
        let children = server.children.iter().filter_map(with_kind).collect::<Vec<_>>();
        decide(&Observed {
            pods: pods.iter().map(|pod| ObservedPod { pod, deleted: false }).collect(),
            children: children.iter().map(|(kind, child)| (*kind, child)).collect(),
            ..Observed::default()
        })
    }

    fn apply(&mut self, server: &mut Server, write: Write) -> Vec<Written> {
        if let Part::Child(kind) = write.part {
            // The next child that is created gets this UID.
            self.kinds.insert(server.suffix(), kind);
        } else {
            self.kinds.remove(&server.suffix());
        }
        server.write_all(vec![write])
    }
}

/// Picks a pod status, most often a ready one.
pub(super) fn pod_status(container: &Value, dice: &mut Dice) -> Value {
    let exit = json!({"exitCode": dice.pick(&[1, 0, 137]), "message": "é", "finishedAt": dice.pick(&words::TIMES[..4])});
    let (phase, ready, state) = match dice.below(8) {
        5 => ("Failed", "False", json!({"terminated": exit})),
        6 => ("Running", "False", json!({"terminated": exit})),
        7 => ("Pending", "False", json!({"waiting": {"reason": "CrashLoopBackOff"}})),
        _ => ("Running", "True", json!({"running": {}})),
    };
    let restarts = dice.pick(&[0, 0, 1, i32::MAX]);
    json!({
        "phase": phase, "podIP": "10.0.0.1", "conditions": [{"type": "Ready", "status": ready}],
        "containerStatuses": [{"name": container.as_str().unwrap_or_default(), "restartCount": restarts, "state": state}],
    })
}

/// Stands in for the cluster controller, under a job or a service. Each cluster gets a head.
pub(super) fn bring_up(server: &mut Server, dice: &mut Dice) {
    server.children.retain(|child| child["kind"] != "Pod");
    let mut heads = Vec::new();
    for cluster in server.all_mut("RayCluster").filter(|_| !dice.one_in(6)) {
        cluster["status"] =
            json!({"state": "ready", "head": {"serviceName": "head", "serviceIP": "10.0.0.1"}});
        heads.push(cluster["metadata"]["name"].clone());
    }
    for cluster in heads {
        let labels = json!({"ray.io/cluster": cluster, "ray.io/node-type": "head"});
        let metadata = json!({"generateName": "head-", "labels": labels});
        server.create(json!({"kind": "Pod", "metadata": metadata, "status": pod_status(&json!("head"), dice)}));
    }
}
