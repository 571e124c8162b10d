//! The world as the decision code takes it, as `scene.rs` gathers it from the caches.

use jiff::{SignedDuration, Timestamp};
use ray_client::redis::Marker;
use rayward_api::keys;
use rayward_plan::Pod;
use rayward_plan::redis::{Address, ClusterView, DebtView, Scene, Stage, Storage};
use serde_json::{Value, from_value, json};

use super::machine::State;
use super::world::{Head, MOST_CLUSTERS, NOW, Seat, World, ago};
use super::{Histories, Role, Rule};

/// What never changes about a cluster.
pub(super) struct Props {
    pub(super) storage: Storage,
    pub(super) marker: Marker,
    head: Pod,
    orphan: Pod,
}

impl Props {
    pub(super) fn new((index, role): (usize, &Role)) -> Self {
        let uid = index.to_string();
        let storage_namespace = if role.is_pinned { "pinned" } else { &uid };
        let storage = json!({
            "address": Address::parse(role.address).unwrap().0, "storageNamespace": storage_namespace,
            "namespace": "ml", "clusterDomain": "", "extraSearch": [], "login": {}, "certificates": {},
            "runner": {}, "keep": false,
        });
        let head = |owners: Value| {
            let metadata = json!({
                "name": "head", "namespace": "ml", "ownerReferences": owners,
                "labels": {keys::CLUSTER: role.name, keys::NODE_TYPE: "head"},
                "annotations": {keys::EXTERNAL_STORAGE_NAMESPACE: storage_namespace},
            });
            from_value(json!({"metadata": metadata})).unwrap()
        };
        let owner = json!({"apiVersion": "ray.io/v1", "kind": "RayCluster", "name": role.name, "uid": uid, "controller": true});
        Self {
            storage: from_value(storage).unwrap(),
            head: head(json!([owner])),
            orphan: head(json!([])),
            marker: Marker {
                installation: role.site.to_string(),
                storage_namespace: storage_namespace.to_owned(),
                cluster_uid: uid,
                namespace: String::new(),
                name: String::new(),
                kubernetes: None,
                keep: false,
                erasing: false,
            },
        }
    }

    pub(super) fn uid(&self) -> &str {
        &self.marker.cluster_uid
    }
}

/// The cluster that has this UID.
pub(super) fn index(uid: &str) -> usize {
    uid.parse().unwrap()
}

impl Histories {
    /// What a site's leader sees around one cluster's storage namespace.
    pub(super) fn scene(&self, world: &World, site: usize, cluster: usize) -> Scene<'_> {
        let mut scene = Scene { clusters: vec![], debts: vec![], heads: vec![], now: NOW };
        for (other, (role, props)) in self.cast.iter().zip(&self.props).enumerate() {
            if self.store(other) == self.store(cluster) {
                scene.debts.extend(self.view(world, site, other));
            }
            let state = world.clusters[other];
            if role.site == site && state.exists() {
                let made = moment(state.age, 2 * other + 1);
                scene.clusters.push(ClusterView {
                    uid: props.uid().to_owned(),
                    name: String::new(),
                    storage_namespaces: [props.storage.storage_namespace.clone()].into(),
                    created: made,
                    appeared: made,
                    is_going: false,
                });
            }
            match state.head {
                _ if role.site != site || !self.keeps(Rule::WaitForHeads) => {}
                Head::None => {}
                Head::Owned => scene.heads.push(&props.head),
                Head::Orphaned => scene.heads.push(&props.orphan),
            }
        }
        scene
    }

    /// What Redis holds for one cluster's storage namespace.
    pub(super) fn markers(&self, world: &World, cluster: usize) -> Vec<Marker> {
        let of_cluster = |it: usize| {
            let (state, marker) = (world.clusters[it], &self.props[it].marker);
            let erasing = |site: usize| Marker {
                installation: site.to_string(),
                erasing: true,
                ..marker.clone()
            };
            state.is_marked.then(|| marker.clone()).into_iter().chain(state.erased_by.map(erasing))
        };
        self.sharers(cluster).flat_map(of_cluster).collect()
    }

    fn view(&self, world: &World, site: usize, cluster: usize) -> Option<DebtView> {
        let stage = match *world.debt(site, cluster)? {
            ref state if state.is_final() => return None,
            ref state if state.has_begun() => Stage::Paying,
            State::Held { .. } => Stage::Held,
            State::Due { approved, .. } if !self.keeps(Rule::PinnedWindow) => {
                Stage::Due { since: NOW, witnessed: true, approved }
            }
            State::Due { since, witnessed, approved, .. } => {
                Stage::Due { since, witnessed, approved }
            }
            _ => Stage::Pending,
        };
        let (props, desk) = (&self.props[cluster], world.desk(Seat::leader(site), cluster));
        Some(DebtView {
            uid: props.uid().to_owned(),
            name: self.cast[cluster].name.to_owned(),
            storage: props.storage.clone(),
            stage,
            deleted: desk.deleted.map(|(age, made)| moment(age, 2 * made)),
            asked: None,
            head_deleted: desk.head_deleted.map(ago),
        })
    }
}

/// Seconds keep the order of what happened within one tick.
fn moment(age: u8, place: usize) -> Timestamp {
    ago(age) - SignedDuration::from_secs((2 * MOST_CLUSTERS - place).try_into().unwrap())
}
