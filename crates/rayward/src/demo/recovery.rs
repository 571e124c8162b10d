//! The second act: a cluster outlives its head, and its keys do not outlive the cluster.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio::time::{Instant, sleep};

use super::{DemoCluster, NAMESPACE, PATIENCE, job};
use crate::stack::Operator;

const CLUSTER: &str = "durable";
const COUNT: &str = r#"python - <<'END'
import ray

@ray.remote(num_cpus=1)
class Counter:
    count: int = 0

    def add(self) -> int:
        self.count += 1
        return self.count

ray.init(namespace="demo")
counter = Counter.options(name="counter", lifetime="detached", get_if_exists=True).remote()
print(ray.get(counter.add.remote()), "counted")
END"#;

pub(super) async fn play(demo: &DemoCluster<'_>, operator: &mut Operator) -> Result<()> {
    println!("Now a cluster that keeps its state in Redis.");
    demo.kubectl(&["create", "namespace", NAMESPACE]).await?;
    demo.apply("default", "examples/redis.yaml", include_str!("redis.yaml")).await?;
    demo.apply(NAMESPACE, "examples/raycluster-redis.yaml", include_str!("raycluster-redis.yaml"))
        .await?;
    let status = demo.await_ready(CLUSTER, 0).await?;
    count(demo, 1).await?;

    let head = status.head.pod_name.context("the cluster has no head")?;
    demo.kubectl(&["delete", "pod", "-n", NAMESPACE, &head, "--now"]).await?;
    demo.await_ready(CLUSTER, 1).await?;
    count(demo, 2).await?;
    demo.kubectl(&["get", "rayclusters", "-n", NAMESPACE]).await?;

    operator.kill().await?;
    println!("\nThe operator has been killed with SIGKILL. Deletion does not need it.");
    demo.delete_namespace().await?;
    let owed = keys(demo).await?;
    ensure!(owed > 0, "the cluster wrote nothing to Redis");
    println!("Keys in Redis: {owed}.");

    demo.progress.step("Starting the operator again, which finds the debt in its ledger");
    *operator = Operator::start(demo.sandbox)?;
    let deadline = Instant::now() + PATIENCE;
    while keys(demo).await? > 0 {
        ensure!(Instant::now() < deadline, "the cluster's keys are still in Redis");
        sleep(Duration::from_millis(250)).await;
    }
    demo.progress.finish();
    println!("Keys in Redis: 0. Nothing is left.\n");
    Ok(())
}

/// Calls the counter actor and checks its count. Only the actor's own memory holds the count, so
/// one that was started anew would say 1.
async fn count(demo: &DemoCluster<'_>, expected: u32) -> Result<()> {
    demo.progress.step("Calling the named actor `counter`");
    let logs = job::run(demo.sandbox, CLUSTER, &format!("count-{expected}"), COUNT).await?;
    demo.progress.finish();
    ensure!(
        logs.lines().any(|line| line == format!("{expected} counted")),
        "the actor did not count to {expected}:\n{logs}"
    );
    println!("  The actor has counted to {expected}.");
    Ok(())
}

async fn keys(demo: &DemoCluster<'_>) -> Result<u64> {
    let output = demo
        .sandbox
        .exec("default", "redis", None, ["redis-cli", "DBSIZE"])
        .await?
        .output()
        .await?;
    String::from_utf8_lossy(&output.stdout).trim().parse().context("Redis does not answer")
}
