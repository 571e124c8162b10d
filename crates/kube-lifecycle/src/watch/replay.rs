//! Reads the history that the server keeps for watches.
//!
//! The server does not say how far back that goes, and answers an older `resourceVersion` with 410.
//! So this is a binary search, in which each start that is served is read up to the one before.

use kube::core::params::WatchParams;
use tokio::time::timeout;

use super::feed::{Event, Feed};
use crate::api::{Api, CALL_DEADLINE};
use crate::{ApiError, Kind, Object};

/// The server sends the history at once, and ends the watch after this long.
const WATCH_SECONDS: u32 = 1;

pub(crate) async fn deletions<K: Kind>(
    api: &Api<K>,
    namespace: Option<&str>,
    visit: &impl Fn(&Object<K>),
) -> Result<(), ApiError> {
    let (mut expired, mut replayed) = (0, number(api.latest_version(namespace).await?.as_deref()));
    while replayed > expired + 1 {
        let start = u64::midpoint(expired, replayed);
        match between(api, namespace, start, replayed, visit).await {
            Ok(()) => replayed = start,
            Err(error) if error.code() == Some(410) => expired = start,
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// Visits the deletions after `position`, until `end` is reached or a watch brings nothing new.
async fn between<K: Kind>(
    api: &Api<K>,
    namespace: Option<&str>,
    mut position: u64,
    end: u64,
    visit: &impl Fn(&Object<K>),
) -> Result<(), ApiError> {
    let params = WatchParams::default().timeout(WATCH_SECONDS);
    loop {
        let start = position;
        let response = api.watch(namespace, &params, &start.to_string()).await?;
        let mut feed = Feed::new(response, &api.encoding, &api.resource.kind);
        let timed_out = |_| ApiError::TimedOut(CALL_DEADLINE);
        while let Some(event) = timeout(CALL_DEADLINE, feed.next()).await.map_err(timed_out)?? {
            if let Event::Deleted(object) = &event {
                visit(object);
            }
            position = position.max(number(match &event {
                Event::Stored(object) | Event::Deleted(object) => {
                    object.meta().resource_version.as_deref()
                }
                Event::Bookmark(version) => Some(version),
            }));
            if position >= end {
                return Ok(());
            }
        }
        if position == start {
            return Ok(());
        }
    }
}

/// Parses a `resourceVersion`. One that is no number counts as the oldest.
fn number(version: Option<&str>) -> u64 {
    version.and_then(|version| version.parse().ok()).unwrap_or(0)
}
