//! From any address that Ray accepts to the servers that take writes.

use std::collections::BTreeSet;

use super::connection::Connection;
use super::resp::{Command, Reply};
use super::{Error, Target};

const MOST_REDIRECTS: usize = 4;
const MOST_PRIMARIES: usize = 128;

type Endpoint = (String, u16);

enum Role {
    Primary,
    /// A Sentinel or a replica.
    PointsTo(Endpoint),
    ClusterNode,
}

/// Connects to every primary, starting from any server. Returns at least one.
pub(super) async fn primaries(
    target: &Target,
    mut server: Connection,
) -> Result<Vec<Connection>, Error> {
    for _ in 0..=MOST_REDIRECTS {
        match role(&mut server).await? {
            Role::Primary => return Ok(vec![server]),
            Role::PointsTo((host, port)) => server = Connection::open(target, &host, port).await?,
            Role::ClusterNode => {
                let mut primaries = Vec::new();
                for (host, port) in slot_owners(&mut server).await? {
                    let mut primary = Connection::open(target, &host, port).await?;
                    role(&mut primary).await?;
                    primaries.push(primary);
                }
                return Ok(primaries);
            }
        }
    }
    Err(Error::Unsettled)
}

/// Asks a server for its role, and notes its `run_id`.
async fn role(server: &mut Connection) -> Result<Role, Error> {
    let info = server.call(&Command::new("INFO", &[])).await?;
    let info = String::from_utf8_lossy(info.bytes().ok_or(Error::NotRedis)?);
    let field = |name| info.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'));
    // Some proxies give every client the same row of zeros.
    let is_unique = |id: &&str| id.len() <= 64 && id.chars().any(|digit| digit != '0');
    server.run_id = field("run_id").filter(is_unique).map(str::to_owned);
    if field("sentinel_masters").is_some() {
        return watched_primary(server).await.map(Role::PointsTo);
    }
    match (field("cluster_enabled"), field("role")) {
        (Some("1"), _) => Ok(Role::ClusterNode),
        (_, Some("slave")) => {
            endpoint(field("master_host"), field("master_port")).map(Role::PointsTo)
        }
        _ => Ok(Role::Primary),
    }
}

/// Asks a Sentinel for its only primary. With several, nothing says which one Ray used.
async fn watched_primary(sentinel: &mut Connection) -> Result<Endpoint, Error> {
    let watched = sentinel.call(&Command::new("SENTINEL MASTERS", &[])).await?;
    let [primary] = watched.list()? else { return Err(Error::AmbiguousSentinel) };
    let (pairs, _) = primary.list()?.as_chunks();
    let field = |name| pairs.iter().find(|[key, _]| key.text() == Some(name))?[1].text();
    endpoint(field("ip"), field("port"))
}

async fn slot_owners(node: &mut Connection) -> Result<BTreeSet<Endpoint>, Error> {
    let ranges = node.call(&Command::new("CLUSTER SLOTS", &[])).await?;
    let mut owners = BTreeSet::new();
    for range in ranges.list()? {
        let [_, _, primary, ..] = range.list()? else { return Err(Error::NotRedis) };
        let [host, Reply::Integer(port), ..] = primary.list()? else { return Err(Error::NotRedis) };
        // A node that does not know its own address leaves it out.
        let host = host.text().filter(|host| !host.is_empty());
        let host = host.map_or_else(|| node.address.ip().to_string(), str::to_owned);
        owners.insert((host, u16::try_from(*port).map_err(|_| Error::NotRedis)?));
    }
    match owners.len() {
        0 => Err(Error::Unsettled),
        1..=MOST_PRIMARIES => Ok(owners),
        _ => Err(Error::TooLarge),
    }
}

fn endpoint(host: Option<&str>, port: Option<&str>) -> Result<Endpoint, Error> {
    host.map(str::to_owned).zip(port.and_then(|port| port.parse().ok())).ok_or(Error::NotRedis)
}
