//! What is deleted after a job has finished.

use futures::future::join_all;
use rayward_api::{RayCluster, RayJob, keys};
use serde_json::{Value, json};

use super::lab::{JobFixture, cluster_of, shared};
use crate::rig::{cluster, eventually};

fn policies(on_success: &str, on_failure: &str) -> Value {
    json!({"deletionStrategy": {"onSuccess": {"policy": on_success}, "onFailure": {"policy": on_failure}}})
}

fn rules(status: &str, rules: &[(&str, u32)]) -> Value {
    let rule = |(policy, ttl): &(&str, u32)| json!({"policy": policy, "condition": {"jobStatus": status, "ttlSeconds": ttl}});
    json!({"deletionStrategy": {"deletionRules": rules.iter().map(rule).collect::<Vec<_>>()}})
}

#[tokio::test]
async fn every_strategy_deletes_what_it_names_and_no_more() {
    let lab = JobFixture::sharing().await;
    let staged = [("DeleteWorkers", 0), ("DeleteCluster", 3600)];
    let cases = [
        ("nothing", json!({}), "SUCCEEDED", "cluster"),
        ("none", policies("DeleteSelf", "DeleteNone"), "FAILED", "cluster"),
        ("other", rules("FAILED", &[("DeleteSelf", 0)]), "SUCCEEDED", "cluster"),
        ("guest", shared(json!({"shutdownAfterJobFinishes": true})), "SUCCEEDED", "cluster"),
        ("workers", policies("DeleteWorkers", "DeleteSelf"), "SUCCEEDED", "head"),
        ("staged", rules("SUCCEEDED", &staged), "SUCCEEDED", "head"),
        (
            "shutdown",
            json!({"shutdownAfterJobFinishes": true, "ttlSecondsAfterFinished": 2}),
            "FAILED",
            "job",
        ),
        ("stopped", policies("DeleteNone", "DeleteCluster"), "STOPPED", "job"),
        ("later", rules("FAILED", &[("DeleteWorkers", 0), ("DeleteCluster", 2)]), "STOPPED", "job"),
        ("itself", policies("DeleteSelf", "DeleteNone"), "SUCCEEDED", "nothing"),
        ("visitor", shared(rules("FAILED", &[("DeleteSelf", 0)])), "FAILED", "nothing"),
    ];
    let run = async |(name, spec, end, left): &(&str, Value, &'static str, &str)| {
        let mut spec = spec.clone();
        if *left == "head" {
            spec["rayClusterSpec"] = cluster(json!({}))["spec"].take();
        }
        let job = lab.running(name, spec).await;
        lab.ray_says(&job, end);
        match *left {
            "nothing" => lab.loses::<RayJob>(name).await,
            "job" => lab.loses::<RayCluster>(cluster_of(&job)).await,
            _ => {
                lab.job_where(name, "finished", |status| status.end_time.is_some()).await;
                let pods = format!("{}={}", keys::CLUSTER, cluster_of(&job));
                eventually("only a head", async || {
                    (lab.pods(&pods).await.len() == 1).then_some(())
                })
                .await;
            }
        }
        job
    };
    let jobs = join_all(cases.iter().map(run)).await;
    lab.waits("staged", "WaitingForTTL").await;
    for ((name, _, _, left), job) in cases.iter().zip(&jobs).filter(|(case, _)| case.3 != "nothing")
    {
        lab.api::<RayJob>().get(name).await.unwrap();
        let cluster = lab.api::<RayCluster>().get_opt(cluster_of(job)).await.unwrap();
        assert_eq!(cluster.is_some(), *left != "job", "{name}");
    }
    assert_eq!(lab.count_writes("delete rayclusters"), 3);
}
