//! The world as the rules take it, and as `operator/facts.rs` gathers it from the caches.

use kube_lifecycle::Owner;
use kube_lifecycle::machine::State;
use ray_client::redis::Marker;
use rayward_plan::redis::{Address, Request, Storage};
use serde_json::{from_value, json};

use super::world::{Head, NOW, Seat, World};
use super::{Histories, Role, Rule};
use crate::marker_of;
use crate::rules::{
    self, Arrival, DebtFacts, DebtProgress, Heads, Inventory, Life, PinnedStorage, Policy, location,
};

/// What never changes about a cluster.
pub(super) struct Props {
    pub(super) owner: Owner,
    storage: Storage,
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
        let storage = from_value::<Storage>(storage).unwrap().with_request(role.request);
        Self { owner: Owner::new("RayCluster", Some("ml"), role.name, &uid), storage }
    }
}

/// The cluster that has this UID. A debt has its cluster's UID for a name.
pub(super) fn index(uid: &str) -> usize {
    uid.parse().unwrap()
}

impl Histories {
    /// What a site's leader sees of one cluster's storage namespace.
    pub(super) fn inventory(&self, world: &World, site: usize, cluster: usize) -> Inventory {
        let facts = |other: usize| {
            let server =
                location::compare(&self.props[cluster].storage, &self.props[other].storage);
            Some(DebtFacts { server, ..self.facts(world, site, other)? })
        };
        let debts: Vec<_> = self.sharers(cluster).filter_map(facts).collect();
        let here = || self.sharers(cluster).filter(|other| self.cast[*other].site == site);
        let describe = |other: usize| {
            let id = self.props[other].owner.clone();
            let arrival = world.desk(Seat::leader(site), other).arrival.unwrap_or(Arrival::Unseen);
            let is_newcomer = arrival.makes_newcomer(
                &id,
                &self.props[cluster].storage.storage_namespace,
                false,
                &debts,
            );
            rules::Cluster {
                id,
                is_terminating: false,
                is_kept: self.cast[other].request == Request::Keep,
                is_newcomer,
            }
        };
        let clusters =
            here().filter(|other| world.clusters[*other].exists()).map(describe).collect();
        let heads = here().filter_map(|other| self.head(world, other)).collect();
        Inventory { clusters, heads, debts }
    }

    /// Describes a debt that has not ended.
    pub(super) fn facts(&self, world: &World, site: usize, cluster: usize) -> Option<DebtFacts> {
        let debt = world.sites[site].ledger[cluster].as_ref().filter(|it| !it.state.is_final())?;
        let stage = match debt.state {
            ref state if state.has_begun() => DebtProgress::Paying,
            State::Due { .. } => DebtProgress::Due,
            State::Held { .. } | State::Retained { .. } => DebtProgress::Kept,
            _ => DebtProgress::Pending,
        };
        let life = match world.clusters[cluster] {
            _ if stage != DebtProgress::Pending || self.cast[cluster].site != site => Life::Gone,
            it if it.exists() => Life::Alive,
            it if it.head != Head::None => Life::HeadRemains,
            _ => Life::Gone,
        };
        let Props { owner, storage } = &self.props[cluster];
        let is_headless = debt.is_headless && self.keeps(Rule::HeadlessErasesNothing);
        let pinned = if self.keeps(Rule::RetainPinned) {
            PinnedStorage::Retain
        } else {
            PinnedStorage::Erase
        };
        let policy = match Policy::of(
            &Storage { headless: is_headless, ..storage.clone() },
            &owner.uid,
            pinned,
        ) {
            Policy::Keep if !self.keeps(Rule::KeepOutranks) => Policy::Retain,
            policy => policy,
        };
        Some(DebtFacts {
            name: owner.uid.clone(),
            owner: owner.clone(),
            life,
            stage,
            since: debt.state.since().unwrap_or(NOW),
            policy,
            is_headless,
            is_approved: debt.state.approval().approved,
            server: rules::Server::Same,
        })
    }

    /// What Redis holds for one cluster's storage namespace.
    pub(super) fn markers(&self, world: &World, cluster: usize) -> Vec<Marker> {
        let of_cluster = |other: usize| {
            let by_site = world.clusters[other].markers.into_iter().enumerate();
            by_site.filter_map(move |(site, erasing)| {
                Some(Marker { erasing: erasing?, ..self.marker(site, other) })
            })
        };
        self.sharers(cluster).flat_map(of_cluster).collect()
    }

    pub(super) fn marker(&self, site: usize, cluster: usize) -> Marker {
        let Props { owner, storage } = &self.props[cluster];
        Marker { installation: site.to_string(), ..marker_of(owner, storage) }
    }

    fn head(&self, world: &World, cluster: usize) -> Option<rules::Head> {
        let Owner { name, uid, .. } = &self.props[cluster].owner;
        let (owner, state) = match world.clusters[cluster].head {
            Head::Owned if self.keeps(Rule::WaitForHeads) => (Some(uid.clone()), Heads::Going),
            Head::Orphaned => (None, Heads::Staying),
            Head::Owned | Head::None => return None,
        };
        Some(rules::Head {
            namespace: "ml".to_owned(),
            name: String::new(),
            cluster: name.clone(),
            owner,
            state,
        })
    }
}
