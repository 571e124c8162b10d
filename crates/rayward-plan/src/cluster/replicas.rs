//! A worker group as replicas: sets of pods that live and die together. Most have one pod.

use std::collections::{BTreeMap, BTreeSet};

use rayward_api::keys;
use sha2::{Digest, Sha256};

use super::Planner;
use super::build::{HostSlot, WorkerSlot};
use super::members::Member;
use crate::pod::Pod;

/// The letters that Kubernetes uses for generated names.
const NAME_LETTERS: &[u8] = b"bcdfghjklmnpqrstvwxz2456789";

pub(super) struct Replica<'a> {
    pub(super) members: Vec<Member<'a>>,
}

impl<'a> Replica<'a> {
    /// Sorts a group's pods, oldest first, into replicas. Those that are wholly lost are left out.
    pub(super) fn assemble(members: &[Member<'a>], hosts: usize) -> Vec<Self> {
        let mut named = BTreeMap::<&str, Vec<Member>>::new();
        let mut loose = Vec::new();
        for member in members {
            match member.pod.label(keys::REPLICA_NAME).filter(|_| hosts > 1) {
                Some(name) => named.entry(name).or_default().push(*member),
                None if member.is_lost() => {}
                None => loose.push(*member),
            }
        }
        // Pods from before the group had several hosts may be at work, so they are counted, in
        // arbitrary sets, rather than replaced.
        loose.sort_by_key(|member| !member.is_live());
        let sets = named.into_values().chain(loose.chunks(hosts.max(1)).map(<[_]>::to_vec));
        sets.filter(|members| !members.iter().all(Member::is_lost))
            .map(|members| Self { members })
            .collect()
    }

    pub(super) fn pods(&self) -> impl Iterator<Item = &'a Pod> {
        self.members.iter().map(|member| member.pod)
    }

    pub(super) fn index(&self) -> Option<u32> {
        self.pods().find_map(|pod| pod.label(keys::REPLICA_INDEX)?.parse().ok())
    }

    /// The places that a replica with several hosts has yet to fill.
    pub(super) fn vacancies(&self, hosts: usize) -> Option<Vec<WorkerSlot>> {
        let name = self.pods().find_map(|pod| pod.label(keys::REPLICA_NAME))?;
        let taken: BTreeSet<u32> =
            self.pods().filter_map(|pod| pod.label(keys::HOST_INDEX)?.parse().ok()).collect();
        let free =
            |slot: &WorkerSlot| slot.host.as_ref().is_some_and(|host| !taken.contains(&host.index));
        Some(
            host_slots(self.index()?, name, hosts)
                .filter(free)
                .take(hosts.checked_sub(self.members.len())?)
                .collect(),
        )
    }
}

/// The places in `count` new replicas, which take the lowest free indexes.
pub(super) fn new_slots(
    planner: &Planner,
    group: &str,
    existing: &[Replica],
    hosts: usize,
    count: usize,
) -> Vec<WorkerSlot> {
    let taken: BTreeSet<u32> = existing.iter().filter_map(Replica::index).collect();
    let indexes = (0..).filter(|index| !taken.contains(index)).take(count);
    if hosts == 1 {
        return indexes.map(|replica_index| WorkerSlot { replica_index, host: None }).collect();
    }
    indexes
        .flat_map(|index| {
            host_slots(index, &replica_name(planner, group, index), hosts).collect::<Vec<_>>()
        })
        .collect()
}

fn host_slots(replica_index: u32, name: &str, hosts: usize) -> impl Iterator<Item = WorkerSlot> {
    let host = move |index| Some(HostSlot { replica_name: name.to_owned(), index });
    (0..).take(hosts).map(move |index| WorkerSlot { replica_index, host: host(index) })
}

/// Generates a replica's name. Plans have no randomness, so the suffix is a hash of the time, which
/// looks the same and differs for a replacement.
fn replica_name(planner: &Planner, group: &str, index: u32) -> String {
    let digest = Sha256::digest(format!(
        "{:?}/{group}/{index}/{}",
        planner.cluster.metadata.uid, planner.now
    ));
    let letter = |byte: &u8| char::from(NAME_LETTERS[usize::from(*byte) % NAME_LETTERS.len()]);
    let suffix: String = digest.iter().take(5).map(letter).collect();
    // A label value has 63 characters.
    format!("{}-{suffix}", &group[..group.floor_char_boundary(57)])
}
