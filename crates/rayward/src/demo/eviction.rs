//! The demo's eviction: a worker is evicted in the middle of a task, and finishes it.

use anyhow::{Result, ensure};

use super::{DemoCluster, NAMESPACE, job};

/// Starts a task that is never retried, and ends once that runs. A detached actor awaits the result.
const START: &str = r#"python - <<'END'
import time
import ray

ray.init(namespace="demo")

@ray.remote(max_retries=0)
def work(keeper) -> str:
    keeper.begin.remote()
    time.sleep(10)
    return "The task finished on the evicted worker."

@ray.remote(num_cpus=0, resources={"node:__internal_head__": 0.01})
class Keeper:
    began = False
    def start(self, me) -> None: self.task = work.remote(me)
    def begin(self) -> None: self.began = True
    def has_begun(self) -> bool: return self.began
    def result(self) -> str: return ray.get(self.task)

keeper = Keeper.options(name="keeper", lifetime="detached").remote()
keeper.start.remote(keeper)
while not ray.get(keeper.has_begun.remote()):
    time.sleep(0.2)
END"#;
const COLLECT: &str =
    r#"python -c 'import ray; print(ray.get(ray.get_actor("keeper", "demo").result.remote()))'"#;

pub(super) async fn play(demo: &DemoCluster<'_>, cluster: &str) -> Result<()> {
    demo.progress.step("Starting a task of 10 s that is never retried");
    job::run(demo.sandbox, cluster, "start", START).await?;
    let workers = "--pod-selector=ray.io/node-type=worker";
    demo.kubectl(&["drain", "sandbox", workers, "--delete-emptydir-data", "--force"]).await?;
    let logs = job::run(demo.sandbox, cluster, "collect", COLLECT).await?;
    let result = logs.lines().find(|line| line.starts_with("The task"));
    ensure!(result.is_some(), "the task gave no result:\n{logs}");
    println!("  {}", result.unwrap_or_default());
    demo.await_ready(cluster, 0).await?;
    demo.kubectl(&["get", "pods", "-n", NAMESPACE, "-o", "wide"]).await?;
    demo.kubectl(&["uncordon", "sandbox"]).await.map(drop)
}
