//! Creates a batch of pods, at a pace that suits the API server.

use std::time::{Duration, Instant};

use futures::future::join_all;
use kube_lifecycle::{ApiError, Cache, Created, Kind};
use rayward_plan::PodBatch;

const PARALLEL_PODS: usize = 16;
/// The most concurrent creations at first. At an API server that answers quickly, more would only
/// queue ahead of other clusters' requests.
const POLITE_ROUND: usize = 4;
/// The time after which a batch uses its full concurrency, since a multi-host replica must be
/// completed within one reconcile.
const POLITE_FOR: Duration = Duration::from_secs(2);
/// The bytes of pods that one round may have in flight.
const LARGEST_ROUND: usize = 512 << 10;
/// The length of the random end of a generated name.
const GENERATED_SUFFIX: usize = 5;

/// Creates a batch of pods in growing rounds. The first has one pod, so that a template which the
/// API server rejects costs one request.
pub(super) async fn create<K: Kind>(
    cache: &Cache<K>,
    batch: &PodBatch,
    mut note: impl FnMut(Created<K>),
) -> Result<(), ApiError> {
    let (mut left, mut size, began) = (batch.pods(), 1, Instant::now());
    while left.len() > 0 {
        let round: Vec<_> = left.by_ref().take(size).map(|pod| cache.create(&pod)).collect();
        let results: Vec<_> =
            join_all(round).await.into_iter().map(|it| it.map(&mut note)).collect();
        results.into_iter().collect::<Result<(), _>>()?;
        size = next_round(size, began.elapsed()).min(LARGEST_ROUND / batch.pod_size()).max(1);
    }
    Ok(())
}

fn next_round(last: usize, elapsed: Duration) -> usize {
    (last * 2).min(if elapsed < POLITE_FOR { POLITE_ROUND } else { PARALLEL_PODS })
}

/// Masks the random suffix of a pod's name in an error. The API server's error quotes a new random
/// name each time, which would make each retry a new status and a new event.
pub(super) fn without_generated_name(message: &str, prefix: &str) -> String {
    let mut parts = message.split(prefix);
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |text, part| {
        let is_generated =
            part.bytes().take_while(u8::is_ascii_alphanumeric).count() == GENERATED_SUFFIX;
        if is_generated {
            format!("{text}{prefix}*{}", &part[GENERATED_SUFFIX..])
        } else {
            format!("{text}{prefix}{part}")
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounds_stay_small_only_at_a_quick_server() {
        let rounds = |each: Duration| {
            let grow = |size: &mut usize, round| {
                Some(std::mem::replace(size, next_round(*size, each * round)))
            };
            (1..=6).scan(1, grow).collect::<Vec<_>>()
        };
        assert_eq!(rounds(Duration::from_millis(50)), [1, 2, 4, 4, 4, 4]);
        assert_eq!(rounds(Duration::from_secs(10)), [1, 2, 4, 8, 16, 16]);
    }

    #[test]
    fn generated_names_are_taken_out_of_a_refusal() {
        let message =
            r#"pods "a-head-x7k2p" is forbidden: "a-head-" and a-head-svc need a-head-x7k2p"#;
        assert_eq!(
            without_generated_name(message, "a-head-"),
            r#"pods "a-head-*" is forbidden: "a-head-" and a-head-svc need a-head-*"#
        );
    }
}
