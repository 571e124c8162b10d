//! What other objects cost: a cluster that is growing fast, and objects that have nothing to do with Ray.

use std::time::Instant;

use anyhow::Result;

use super::fleet::{make_namespaces, namespace, restarted, warmed_up};
use super::measure::{Figures, Measure};
use super::objects::{bystander, cluster_spec, ray_object, small_cluster};
use super::tally::Tally;
use crate::contender::Contender;
use crate::site::{Site, for_each};

pub(super) async fn fairness(site: &Site, contender: &Contender, workers: u32) -> Result<Figures> {
    make_namespaces(site, 2).await?;
    let mut operator = warmed_up(site, contender).await?;
    let (large, small) =
        (Tally::of_pods(site, &namespace(0)).await, Tally::of_pods(site, &namespace(1)).await);
    site.create(&namespace(0), &ray_object("RayCluster", "large", &cluster_spec(workers))).await?;
    large.reaches(workers / 10, &mut operator).await?;
    let began = Instant::now();
    site.create(&namespace(1), &small_cluster("small")).await?;
    let wait = small.reaches(4, &mut operator).await? - began;
    Ok(Figures::from([(Measure::SmallClusterSeconds, wait.as_secs_f64())]))
}

/// Compares two processes that do the same, except that the second starts among half of the objects and sees the rest come.
pub(super) async fn bystanders(
    site: &Site,
    contender: &Contender,
    objects: u32,
) -> Result<Figures> {
    make_namespaces(site, objects).await?;
    let add = async |numbers| {
        for_each(numbers, async |it| site.create(&namespace(it), &bystander(it)).await.map(drop))
            .await
    };
    let (operator, _) = restarted(site, contender, warmed_up(site, contender).await?).await?;
    let without = operator.peak_memory()?;
    add(0..objects / 2).await?;
    let (operator, _) = restarted(site, contender, operator).await?;
    add(objects / 2..objects).await?;
    Ok(Figures::from([(Measure::BystanderMib, operator.peak_memory()? - without)]))
}
