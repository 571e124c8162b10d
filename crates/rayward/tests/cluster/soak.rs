//! Random creates, edits, deletions and operator kills, for a long time. `docs/internals/testing-faults.md`
//! has the method and the results.

mod churn;
mod footprint;
mod tenant;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use rayward_sandbox::Sandbox;
use tokio::time::{Instant, sleep};

use self::footprint::Footprint;
use self::tenant::Tenant;
use crate::rig::{CRDS, RAYWARD};
use crate::specs::{key, setting};
use crate::teardown::redis::Redis;

const LOGS: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/soak");
/// After each round of churn, everything must come to rest.
const ROUND: Duration = Duration::from_mins(3);
const PAUSE: Duration = Duration::from_millis(700);
/// One step in so many kills the operator that may be killed.
const STEPS_PER_KILL: u32 = 25;

#[tokio::test]
#[ignore = "takes over half an hour; scripts/soak.sh runs it"]
async fn nothing_is_stuck_or_leaked_and_memory_is_flat() {
    let seed = setting("SOAK_SEED").unwrap_or_else(|| fastrand::u64(..1_000_000));
    let minutes: u64 = setting("SOAK_MINUTES").unwrap_or(30);
    let again = format!("SOAK_SEED={seed} SOAK_MINUTES={minutes} scripts/soak.sh");
    println!("{again}");

    // A build in the meantime must not change what is tested.
    std::fs::create_dir_all(LOGS).unwrap();
    let folder = tempfile::tempdir_in(LOGS).unwrap();
    let program = folder.path().join("rayward");
    std::fs::copy(RAYWARD, &program).unwrap();
    let sandbox = Sandbox::builder(&program).crds(CRDS).start().await.unwrap();
    let redis = Arc::new(Redis::start(&sandbox).await);
    let mut rng = Rng::with_seed(seed);
    let mut spared = Tenant::new(&sandbox, &program, &redis, rng.fork()).await;
    let mut killed = Tenant::new(&sandbox, &program, &redis, rng.fork()).await;

    let (mut problems, mut footprints) = (Vec::new(), Vec::new());
    for round in 1..=(minutes * 60).div_ceil(ROUND.as_secs()) {
        let end = Instant::now() + ROUND;
        while Instant::now() < end {
            tokio::join!(spared.step(), killed.step());
            if rng.u32(..STEPS_PER_KILL) == 0 {
                // So that the kill falls among the writes that the step has caused.
                sleep(Duration::from_millis(rng.u64(..200))).await;
                killed.kill_operator().await;
            }
            footprints.push(Footprint::of(spared.operator_id()));
            sleep(PAUSE).await;
        }
        let found = <[_; 2]>::from(tokio::join!(spared.check(), killed.check())).concat();
        println!("round {round}: {}; problems: {found:?}", footprints.last().unwrap());
        problems.extend(found);
        for tenant in [&spared, &killed] {
            tenant.keep_log(Path::new(LOGS));
        }
    }

    problems.extend(<[_; 2]>::from(tokio::join!(spared.leave(), killed.leave())).concat());
    if redis.count_keys() > 0 {
        let mut owners = &spared.proxy.storage_namespaces() | &killed.proxy.storage_namespaces();
        owners.retain(|it| redis.has(&key(it)));
        problems.push(format!("leaked: {} keys in Redis, of {owners:?}", redis.count_keys()));
    }
    let (early, late) = Footprint::early_and_late(&footprints);
    problems.extend(late.growth_since(early));
    println!("never killed: {spared}\nkilled: {killed}\nearly: {early}\nlate: {late}");
    for tenant in [spared, killed] {
        tenant.keep_log(Path::new(LOGS));
    }
    assert!(problems.is_empty(), "{}\nThe logs are in {LOGS}. Again: {again}", problems.join("\n"));
}
