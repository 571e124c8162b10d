//! Ray's storage in one Redis: finding it, erasing it, and marking whose it is.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::time::Duration;

use super::connection::Connection;
use super::layout::Namespace;
use super::resp::{Command, Failure, Reply};
use super::scan::{self, Scan};
use super::{Error, Marker, Target, marker, topology};

/// Each server has a deadline of its own. This one is for a Cluster that announces many.
const DISCOVERY_DEADLINE: Duration = Duration::from_mins(1);
const PIPELINE_LENGTH: usize = 32;
/// For the markers, and for the names of Ray's keys, which are gathered over many replies.
const MOST_GATHERED_BYTES: usize = 16 << 20;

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

    /// Whether [`Self::erase`] would erase anything.
    pub async fn has_keys(&mut self, storage_namespace: &str) -> Result<bool, Error> {
        let namespace = Namespace::new(storage_namespace)?;
        for primary in &mut self.primaries {
            if !keys_of(primary, namespace).await?.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Erases a storage namespace in both of Ray's layouts, and gives the number of keys.
    ///
    /// It finds all the keys before it deletes any. It asks `may_go_on` before each pipeline of
    /// deletes, and ends with [`Error::Stopped`] if the answer is no.
    pub async fn erase(
        &mut self,
        storage_namespace: &str,
        may_go_on: impl Fn() -> bool + Send + Sync,
    ) -> Result<usize, Error> {
        let namespace = Namespace::new(storage_namespace)?;
        let mut work = Vec::new();
        for primary in &mut self.primaries {
            let keys = keys_of(primary, namespace).await?;
            // One key a command, since a Cluster refuses keys of several slots.
            let deletes: Vec<_> = keys.iter().map(|key| Command::new("UNLINK", &[key])).collect();
            work.push((primary, deletes));
        }
        let mut erased = 0;
        for (primary, deletes) in &mut work {
            for pipeline in deletes.chunks(PIPELINE_LENGTH) {
                if !may_go_on() {
                    return Err(Error::Stopped);
                }
                for reply in primary.pipeline(pipeline).await? {
                    erased += usize::from(reply.accepted("UNLINK")? == Reply::Integer(1));
                }
            }
        }
        Ok(erased)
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
        let mut scan = Scan::entries(marker::KEY);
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

/// The names of keys, each once, though a scan may repeat them.
#[derive(Default)]
struct Gathered {
    names: BTreeSet<Vec<u8>>,
    size: usize,
}

impl Gathered {
    fn add<'a>(&mut self, keys: impl IntoIterator<Item = &'a [u8]>) -> Result<(), Error> {
        for key in keys {
            self.size += size_of::<Vec<u8>>() + key.len();
            self.names.insert(key.to_vec());
        }
        if self.size > MOST_GATHERED_BYTES { Err(Error::TooLarge) } else { Ok(()) }
    }
}

async fn keys_of(
    primary: &mut Connection,
    namespace: Namespace<'_>,
) -> Result<BTreeSet<Vec<u8>>, Error> {
    let mut keys = Gathered::default();
    let pattern = namespace.table_pattern();
    let mut scan = Scan::keys(&pattern);
    while let Some(page) = scan.next_page(primary).await? {
        keys.add(page.iter().filter_map(Reply::bytes).filter(|key| namespace.owns_table(key)))?;
    }
    let hash = namespace.name().as_bytes();
    match scan::is_rays_hash(primary, namespace).await {
        Ok(true) => keys.add([hash])?,
        Ok(false) => {}
        // The name may be outside the user's ACL, or in another primary's slot. Neither matters
        // unless the key is here.
        Err(error @ (Error::Denied(_) | Error::Unsettled)) => {
            let pattern = namespace.hash_pattern();
            let mut scan = Scan::keys(&pattern);
            while let Some(page) = scan.next_page(primary).await? {
                if !page.is_empty() {
                    return Err(error);
                }
            }
        }
        Err(error) => return Err(error),
    }
    Ok(keys.names)
}

/// Those of the keys that hold an older Ray's storage. No value of a stranger's is read.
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
