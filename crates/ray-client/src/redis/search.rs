//! The search for one storage namespace's keys.

use std::collections::BTreeSet;
use std::net::SocketAddr;

use tokio::time::Instant;

use super::Error;
use super::connection::Connection;
use super::layout::Namespace;
use super::resp::Reply;
use super::scan::{self, Scan};

/// The memory limit for markers and for the names of Ray's keys, which are gathered over many replies.
pub(super) const MOST_GATHERED_BYTES: usize = 16 << 20;

/// A search for the keys of a storage namespace, in both of Ray's layouts.
///
/// It has to walk over all of a Redis's keys, so it can be paused, and resumed on a new connection.
pub struct KeySearch {
    name: String,
    /// The address and `run_id` of each primary. A cursor means nothing to any other server.
    servers: Vec<(SocketAddr, Option<String>)>,
    /// The keys of each primary that has been searched to its end.
    pub(super) found: Vec<BTreeSet<Vec<u8>>>,
    underway: Option<(Scan, Gathered)>,
}

impl KeySearch {
    /// A search that has yet to begin.
    pub fn new(storage_namespace: &str) -> Self {
        let name = storage_namespace.to_owned();
        Self { name, servers: Vec::new(), found: Vec::new(), underway: None }
    }

    /// How many keys have been found.
    pub fn count(&self) -> usize {
        self.found.iter().map(BTreeSet::len).sum()
    }

    /// Whether every one of these servers has been searched to its end.
    pub(super) fn covers(&self, primaries: &[Connection]) -> bool {
        self.found.len() == primaries.len() && self.servers == identities(primaries)
    }

    pub(super) async fn resume(
        &mut self,
        primaries: &mut [Connection],
        pause_at: Instant,
    ) -> Result<bool, Error> {
        if self.servers != identities(primaries) {
            *self = Self { servers: identities(primaries), ..Self::new(&self.name) };
        }
        let namespace = Namespace::new(&self.name)?;
        // An older Ray keeps one hash, which has the storage namespace's own name.
        let bare = namespace.name().as_bytes();
        while let Some(primary) = primaries.get_mut(self.found.len()) {
            let begin = || (Scan::keys(&namespace.key_pattern()), Gathered::default());
            let (scan, keys) = self.underway.get_or_insert_with(begin);
            while let Some(page) = scan.next_page(primary).await? {
                let is_candidate = |key: &&[u8]| *key == bare || namespace.owns_table(key);
                keys.add(page.iter().filter_map(Reply::bytes).filter(is_candidate))?;
                if !scan.has_ended() && Instant::now() >= pause_at {
                    return Ok(false);
                }
            }
            if keys.names.contains(bare) && !scan::is_rays_hash(primary, namespace).await? {
                keys.names.remove(bare);
            }
            self.found.extend(self.underway.take().map(|(_, keys)| keys.names));
        }
        Ok(true)
    }
}

fn identities(primaries: &[Connection]) -> Vec<(SocketAddr, Option<String>)> {
    primaries.iter().map(|primary| (primary.address, primary.run_id.clone())).collect()
}

/// The names of keys, each once, though a scan may repeat them.
#[derive(Default)]
pub(super) struct Gathered {
    pub(super) names: BTreeSet<Vec<u8>>,
    size: usize,
}

impl Gathered {
    pub(super) fn add<'a>(
        &mut self,
        keys: impl IntoIterator<Item = &'a [u8]>,
    ) -> Result<(), Error> {
        for key in keys {
            self.size += size_of::<Vec<u8>>() + key.len();
            self.names.insert(key.to_vec());
        }
        if self.size > MOST_GATHERED_BYTES { Err(Error::TooLarge) } else { Ok(()) }
    }
}
