//! Ray's storage in one Redis: finding it, erasing it, and marking whose it is.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::time::Duration;

use tokio::time::Instant;

use super::connection::Connection;
use super::layout::Namespace;
use super::resp::{Command, Failure, Reply};
use super::scan::{self, Scan};
use super::search::{Gathered, MOST_GATHERED_BYTES};
use super::{Error, KeySearch, Marker, Target, marker, topology};

/// The timeout for finding all primaries. Each server has its own too, but a Redis Cluster may
/// announce many.
const DISCOVERY_DEADLINE: Duration = Duration::from_mins(1);
const PIPELINE_LENGTH: usize = 32;

/// Why keys could not be deleted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DeleteError {
    /// What went wrong.
    pub cause: Error,
    /// Whether some of the keys may be gone all the same.
    pub may_have_deleted: bool,
}

/// Connections to every primary of a Redis. After [`Error::NoAnswer`], connect anew.
pub struct Store {
    target: Target,
    resolved_host: String,
    primaries: Vec<Connection>,
}

impl Store {
    /// Finds the primaries from the address of one, of a replica, a Sentinel or a Cluster's node.
    pub async fn connect(target: &Target) -> Result<Self, Error> {
        let first = Connection::open(target, &target.host, target.port).await?;
        let resolved_host = first.host.clone();
        let discovery =
            tokio::time::timeout(DISCOVERY_DEADLINE, topology::primaries(target, first));
        let primaries = discovery.await.map_err(|_| Error::NoAnswer)??;
        Ok(Self { target: target.clone(), resolved_host, primaries })
    }

    /// The target's host with the search suffix that it was found under, and no final dot.
    pub fn resolved_host(&self) -> &str {
        &self.resolved_host
    }

    /// The addresses that deletes go to.
    pub fn primaries(&self) -> Vec<IpAddr> {
        self.primaries.iter().map(|primary| primary.address.ip().to_canonical()).collect()
    }

    /// Whether we logged in, and every primary would have refused a wrong password.
    pub async fn checks_password(&mut self) -> Result<bool, Error> {
        if self.target.password().is_none() {
            return Ok(false);
        }
        for primary in &self.primaries {
            if !primary.refuses_wrong_password(&self.target).await? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The primaries' `run_id`s, which tell two servers apart whatever their addresses. `None` if
    /// one does not say. They change at a restart or a failover.
    pub fn run_ids(&self) -> Option<BTreeSet<String>> {
        self.primaries.iter().map(|primary| primary.run_id.clone()).collect()
    }

    /// Whether a head would find state under this storage namespace. It looks only at the one hash
    /// that each layout always has, so it is quick however large Redis is.
    pub async fn has_state(&mut self, storage_namespace: &str) -> Result<bool, Error> {
        let namespace = Namespace::new(storage_namespace)?;
        let (table, fields) = (format!("RAY{storage_namespace}@KV"), namespace.field_pattern());
        for (hash, pattern) in [(table.as_str(), "*"), (storage_namespace, fields.as_str())] {
            let words = [hash, "0", "MATCH", pattern, "COUNT", "10"].map(str::as_bytes);
            for primary in &mut self.primaries {
                let reply = primary.ask(&Command::new("HSCAN", &words)).await?;
                if scan::page(reply).is_ok_and(|(_, entries)| !entries.is_empty()) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Goes on with a search for about this long, and says whether it is complete. A search that
    /// began on other servers starts again.
    pub async fn search(&mut self, search: &mut KeySearch, time: Duration) -> Result<bool, Error> {
        search.resume(&mut self.primaries, Instant::now() + time).await
    }

    /// Deletes the keys that a complete search has found, and gives their number.
    ///
    /// A primary loses its keys in one command, so all or none of them, unless it refuses that as a
    /// Cluster does. `may_go_on` is asked before each request, and a no gives [`Error::Stopped`].
    pub async fn delete(
        &mut self,
        search: &KeySearch,
        may_go_on: impl Fn() -> bool + Send + Sync,
    ) -> Result<usize, DeleteError> {
        let mut may_have_deleted = false;
        let deleted = self.unlink(search, &may_go_on, &mut may_have_deleted).await;
        deleted.map(|()| search.count()).map_err(|cause| DeleteError { cause, may_have_deleted })
    }

    async fn unlink(
        &mut self,
        search: &KeySearch,
        may_go_on: &(impl Fn() -> bool + Sync),
        may_have_deleted: &mut bool,
    ) -> Result<(), Error> {
        if !search.covers(&self.primaries) {
            return Err(Error::Unsettled);
        }
        for (primary, keys) in self.primaries.iter_mut().zip(&search.found) {
            let keys: Vec<_> = keys.iter().map(Vec::as_slice).collect();
            if keys.is_empty() {
                continue;
            }
            let all = [Command::new("UNLINK", &keys)];
            match send_deletes(primary, &all, may_go_on, may_have_deleted).await {
                Err(Error::Refused(_)) if keys.len() > 1 => {}
                sent => {
                    sent?;
                    continue;
                }
            }
            let each: Vec<_> = keys.iter().map(|key| Command::new("UNLINK", &[key])).collect();
            for pipeline in each.chunks(PIPELINE_LENGTH) {
                send_deletes(primary, pipeline, may_go_on, may_have_deleted).await?;
            }
        }
        Ok(())
    }

    /// Every storage namespace that has keys, with their number.
    pub async fn storage_namespaces(&mut self) -> Result<BTreeMap<String, usize>, Error> {
        let mut counts = BTreeMap::new();
        for primary in &mut self.primaries {
            let (mut tables, mut hashes) = (Gathered::default(), Gathered::default());
            let mut scan = Scan::keys("*");
            while let Some(page) = scan.next_page(primary).await? {
                let keys = page.iter().filter_map(Reply::bytes);
                let (named_as_tables, others): (Vec<_>, Vec<_>) =
                    keys.partition(|key| Namespace::of_table(key).is_some());
                tables.add(named_as_tables)?;
                hashes.add(rays_hashes(primary, &others).await?)?;
            }
            let of_tables = tables.names.iter().filter_map(|key| Namespace::of_table(key));
            let of_hashes = hashes.names.iter().filter_map(|key| str::from_utf8(key).ok());
            for name in of_tables.map(Namespace::name).chain(of_hashes) {
                *counts.entry(name.to_owned()).or_default() += 1;
            }
        }
        Ok(counts)
    }

    /// All the markers. Too many are an error, because a part of them would prove nothing.
    pub async fn markers(&mut self) -> Result<Vec<Marker>, Error> {
        self.read_markers(Scan::entries(marker::KEY)).await
    }

    /// The markers of one storage namespace.
    pub async fn markers_of(&mut self, storage_namespace: &str) -> Result<Vec<Marker>, Error> {
        let pattern = Namespace::new(storage_namespace)?.marker_pattern();
        let mut markers = self.read_markers(Scan::entries_matching(marker::KEY, &pattern)).await?;
        markers.retain(|marker| marker.storage_namespace == storage_namespace);
        Ok(markers)
    }

    async fn read_markers(&mut self, mut scan: Scan) -> Result<Vec<Marker>, Error> {
        let owner = self.call_owner(&scan.command()).await?;
        let (mut markers, mut size) = (BTreeMap::new(), 0);
        while let Some(page) = scan.next_page(owner).await? {
            for [field, value] in page.as_chunks().0 {
                let field = field.bytes().ok_or(Error::TooLarge)?;
                let value = value.bytes().unwrap_or_default();
                size += size_of::<Marker>() + field.len() + value.len();
                markers.extend(Marker::read(field, value).map(|marker| (field.to_vec(), marker)));
            }
            if size > MOST_GATHERED_BYTES {
                return Err(Error::TooLarge);
            }
        }
        Ok(markers.into_values().collect())
    }

    /// Adds or replaces the entry with this installation, UID and storage namespace.
    pub async fn mark(&mut self, marker: &Marker) -> Result<(), Error> {
        Namespace::new(&marker.storage_namespace)?;
        let (field, value) = (marker.field(), marker.value());
        let command = Command::new("HSET", &[marker::KEY, field.as_bytes(), value.as_bytes()]);
        self.call_owner(&command).await.map(drop)
    }

    /// Removes the entry with this installation, UID and storage namespace, if there is one.
    pub async fn unmark(&mut self, marker: &Marker) -> Result<(), Error> {
        let command = Command::new("HDEL", &[marker::KEY, marker.field().as_bytes()]);
        self.call_owner(&command).await.map(drop)
    }

    /// Offers a command on one key to each primary, and gives the one that took it.
    async fn call_owner(&mut self, command: &Command) -> Result<&mut Connection, Error> {
        for primary in &mut self.primaries {
            match primary.ask(command).await? {
                Reply::Failure(Failure::Moved) => {}
                reply => return reply.accepted(command.name).map(|_| primary),
            }
        }
        Err(Error::Unsettled)
    }
}

/// Sets `may_have_deleted`, unless Redis refuses every one of the commands.
async fn send_deletes(
    primary: &mut Connection,
    commands: &[Command],
    may_go_on: &impl Fn() -> bool,
    may_have_deleted: &mut bool,
) -> Result<(), Error> {
    if !may_go_on() {
        return Err(Error::Stopped);
    }
    let earlier = std::mem::replace(may_have_deleted, true);
    let replies = primary.pipeline(commands).await?;
    *may_have_deleted = earlier || replies.iter().any(|it| !matches!(it, Reply::Failure(_)));
    replies.into_iter().try_for_each(|reply| reply.accepted("UNLINK").map(drop))
}

/// Picks the keys that hold an older Ray's storage. It reads no value of any other application's.
async fn rays_hashes<'a>(
    primary: &mut Connection,
    keys: &[&'a [u8]],
) -> Result<Vec<&'a [u8]>, Error> {
    let types: Vec<_> = keys.iter().map(|key| Command::new("TYPE", &[key])).collect();
    let types = primary.pipeline(&types).await?;
    let hashes = keys.iter().zip(types).filter(|(_, kind)| kind.text() == Some("hash"));
    let hashes: Vec<_> =
        hashes.filter_map(|(key, _)| Namespace::new(str::from_utf8(key).ok()?).ok()).collect();
    let mut found = Vec::new();
    for hashes in hashes.chunks(PIPELINE_LENGTH) {
        let glimpse = |it: &Namespace| {
            let pattern = it.field_pattern();
            Command::new("HSCAN", &[it.name().as_bytes(), b"0", b"MATCH", pattern.as_bytes()])
        };
        let glimpses: Vec<_> = hashes.iter().map(glimpse).collect();
        for (&hash, reply) in hashes.iter().zip(primary.pipeline(&glimpses).await?) {
            let (_, entries) = scan::page(reply.accepted("HSCAN")?)?;
            if !entries.is_empty() && scan::is_rays_hash(primary, hash).await? {
                found.push(hash.name().as_bytes());
            }
        }
    }
    Ok(found)
}
