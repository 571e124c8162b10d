//! The metrics of each object. They are worked out from the caches at each scrape, so they survive a restart
//! and go with their object.

mod health;
mod process;
mod samples;

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::sync::{Arc, Weak};

use jiff::Timestamp;
use kube_lifecycle::{Cache, Kind, Presence, Uid};
use parking_lot::Mutex;
use prometheus_client::collector::Collector;
use prometheus_client::encoding::DescriptorEncoder;
use prometheus_client::metrics::MetricType;
use rayward_api::{RayCluster, RayCronJob, RayJob, RayService};

use self::samples::{Metric, Sample};
use crate::reconcile::decode_partial;

/// The most attempts of one job that are exported. Each is a series, so only the latest are kept.
const MOST_ATTEMPTS: usize = 10;

/// Exports metrics for the objects that the leader knows, and nothing on a standby.
#[derive(Debug)]
pub(crate) struct ObjectMetrics {
    shown: Mutex<Weak<Shown>>,
    has_kuberays: bool,
}

/// The caches that metrics are read from, until this is dropped.
pub(crate) struct Shown {
    clusters: Cache<RayCluster>,
    jobs: Cache<RayJob>,
    services: Cache<RayService>,
    cron_jobs: Cache<RayCronJob>,
    /// The durations of failed attempts, by job and attempt. A retry overwrites the times in the
    /// status, so only these metrics are lost on restart.
    retried: Arc<Mutex<HashMap<Uid, BTreeMap<i32, Sample>>>>,
}

impl ObjectMetrics {
    pub(crate) fn new(has_kuberays: bool) -> Self {
        Self { shown: Mutex::default(), has_kuberays }
    }

    pub(crate) fn show(
        &self,
        clusters: Cache<RayCluster>,
        jobs: Cache<RayJob>,
        services: Cache<RayService>,
        cron_jobs: Cache<RayCronJob>,
    ) -> Arc<Shown> {
        let shown =
            Arc::new(Shown { clusters, jobs, services, cron_jobs, retried: Arc::default() });
        let retried = shown.retried.clone();
        shown.jobs.on_change(move |job, presence| {
            let status = job.body().ok().and_then(|job| job.status.as_ref());
            if presence != Presence::Present {
                retried.lock().remove(job.uid());
            } else if let Some(status) = status
                && let Some(sample) = samples::of_retry(status, Timestamp::now())
            {
                let mut retried = retried.lock();
                let attempts = retried.entry(job.uid().clone()).or_default();
                attempts.entry(status.failed).or_insert(sample);
                if attempts.len() > MOST_ATTEMPTS {
                    attempts.pop_first();
                }
            }
        });
        *self.shown.lock() = Arc::downgrade(&shown);
        shown
    }
}

impl Collector for ObjectMetrics {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        let shown = self.shown.lock().upgrade();
        process::encode(&mut encoder)?;
        shown.iter().try_for_each(|shown| health::encode(shown, &mut encoder))?;
        if !self.has_kuberays {
            return Ok(());
        }
        let samples = shown.map(|shown| shown.samples()).unwrap_or_default();
        for metric in Metric::ALL {
            let mut family =
                encoder.encode_descriptor(metric.name, metric.help, None, MetricType::Gauge)?;
            for sample in samples.iter().filter(|sample| sample.metric == metric) {
                family.encode_family(&sample.labels)?.encode_gauge(&sample.value)?;
            }
        }
        Ok(())
    }
}

impl Shown {
    fn samples(&self) -> Vec<Sample> {
        let retried = self.retried.lock().clone();
        let of_job = |uid: &Uid, job: &RayJob| {
            let earlier = retried.get(uid).into_iter().flat_map(BTreeMap::values).cloned();
            samples::of_job(job).into_iter().chain(earlier).collect()
        };
        let mut all = labelled(&self.clusters, |_, cluster| samples::of_cluster(cluster));
        all.extend(labelled(&self.jobs, of_job));
        all.extend(labelled(&self.services, |_, service| samples::of_service(service)));
        all
    }
}

fn labelled<K: Kind + Clone + Default>(
    objects: &Cache<K>,
    samples_of: impl Fn(&Uid, &K) -> Vec<Sample>,
) -> Vec<Sample> {
    let mut all = Vec::new();
    for object in objects.all() {
        let identity = [
            ("name", object.name()),
            ("namespace", object.namespace().unwrap_or_default()),
            ("uid", object.uid().as_str()),
        ];
        for mut sample in samples_of(object.uid(), &decode_partial(&object).0) {
            sample.labels.splice(..0, identity.map(|(label, value)| (label, value.to_owned())));
            all.push(sample);
        }
    }
    all
}
