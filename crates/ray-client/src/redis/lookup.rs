//! Host names, resolved as a pod elsewhere would resolve them.

use std::io;
use std::net::IpAddr;
use std::time::Duration;

use super::Error;

const DEADLINE: Duration = Duration::from_secs(5);
/// The kubelet's `ndots`.
const DOTS_OF_A_FULL_NAME: usize = 5;
/// How glibc, musl and macOS say that a name has no address. `std` gives us only the text.
const NO_SUCH_NAME: [&str; 4] =
    ["not known", "No address associated", "does not resolve", "no usable address"];

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Resolved {
    /// The name that had addresses, without a final dot.
    pub(super) host: String,
    pub(super) addresses: Vec<IpAddr>,
}

pub(super) async fn resolve(host: &str, search: &[String]) -> Result<Resolved, Error> {
    if let Ok(address) = host.parse() {
        return Ok(Resolved { host: host.to_owned(), addresses: vec![address] });
    }
    let lookup = first_known(candidates(host, search), ask_the_system);
    tokio::time::timeout(DEADLINE, lookup).await.unwrap_or(Err(Error::LookupFailed))
}

fn candidates(host: &str, search: &[String]) -> Vec<String> {
    if search.is_empty() || host.ends_with('.') {
        return vec![host.to_owned()];
    }
    let mut names: Vec<_> =
        search.iter().map(|suffix| format!("{host}.{}.", suffix.trim_matches('.'))).collect();
    let place = if host.matches('.').count() < DOTS_OF_A_FULL_NAME { names.len() } else { 0 };
    names.insert(place, format!("{host}."));
    names
}

/// A lookup that fails ends the search, since a later name may be another tenant's Redis.
async fn first_known<Lookup: Future<Output = io::Result<Vec<IpAddr>>>>(
    names: Vec<String>,
    look_up: impl Fn(String) -> Lookup,
) -> Result<Resolved, Error> {
    for name in names {
        let host = name.trim_end_matches('.').to_ascii_lowercase();
        match look_up(name).await {
            Ok(addresses) => return Ok(Resolved { host, addresses }),
            Err(error) if NO_SUCH_NAME.iter().any(|text| error.to_string().contains(text)) => {}
            Err(_) => return Err(Error::LookupFailed),
        }
    }
    Err(Error::UnknownHost)
}

async fn ask_the_system(name: String) -> io::Result<Vec<IpAddr>> {
    Ok(tokio::net::lookup_host((name, 0)).await?.map(|address| address.ip()).collect())
}

#[cfg(test)]
mod tests {
    use std::future::ready;

    use super::*;

    fn search() -> Vec<String> {
        vec!["team.svc.cluster.local".into(), "svc.cluster.local.".into()]
    }

    #[test]
    fn with_a_search_list_every_name_is_absolute() {
        assert_eq!(
            candidates("redis", &search()),
            ["redis.team.svc.cluster.local.", "redis.svc.cluster.local.", "redis."]
        );
        assert_eq!(candidates("a.b.c.d.e", &search())[2], "a.b.c.d.e.");
        assert_eq!(candidates("a.b.c.d.e.f", &search())[0], "a.b.c.d.e.f.");
        assert_eq!(candidates("redis.", &search()), ["redis."]);
        assert_eq!(candidates("redis", &[]), ["redis"]);
    }

    #[tokio::test]
    async fn only_a_name_that_does_not_exist_lets_the_next_be_tried() {
        let after = async |failure: &str| {
            let look_up = |name: String| {
                let found = !name.contains(".team.");
                ready(if found { Ok(Vec::new()) } else { Err(io::Error::other(failure)) })
            };
            first_known(candidates("Redis.data", &search()), look_up).await.map(|found| found.host)
        };
        assert_eq!(
            after("Name or service not known").await.unwrap(),
            "redis.data.svc.cluster.local"
        );
        assert_eq!(after("Temporary failure in name resolution").await, Err(Error::LookupFailed));
    }
}
