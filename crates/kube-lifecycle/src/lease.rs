//! Leader election on a Lease, by the same rules as client-go, so that it can contend with a Go
//! operator. The election crates for kube write without a `resourceVersion` precondition, or trust
//! the holder's clock.

use std::ops::RangeInclusive;
use std::time::Duration;

use jiff::Timestamp;
use k8s_openapi::api::coordination::v1::{Lease, LeaseSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use kube::Client;
use kube::core::{ApiResource, ObjectMeta};
use serde_json::json;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};

use crate::ApiError;
use crate::api::Api;
use crate::encoding::Encoding;

const STANDBY_PERIOD: Duration = Duration::from_secs(1);

/// How long the Lease lasts. Its other times grow in proportion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LeaseDuration(Duration);

impl LeaseDuration {
    pub(crate) const DEFAULT: Self = Self(Duration::from_secs(15));

    pub(crate) const RANGE: RangeInclusive<Duration> = Self::DEFAULT.0..=Duration::from_hours(1);

    /// Rounds the duration down to whole seconds, and keeps it within [`Self::RANGE`].
    pub(crate) fn new(duration: Duration) -> Self {
        Self(
            Duration::from_secs(duration.as_secs()).clamp(*Self::RANGE.start(), *Self::RANGE.end()),
        )
    }

    fn seconds(self) -> i32 {
        self.0.as_secs().try_into().unwrap_or(i32::MAX)
    }

    /// How long a leader may act after its last renewal began. It ends well before another replica may
    /// take over.
    fn validity(self) -> Duration {
        self.0 * 2 / 3
    }

    fn renewal_period(self) -> Duration {
        self.0 * 2 / 15
    }

    /// The timeout for a call on the Lease, short enough to leave time for another try.
    fn call_deadline(self) -> Duration {
        self.0 / 5
    }
}

/// A shared handle that says until when this replica may write.
#[derive(Clone)]
pub(crate) struct Fence(watch::Sender<Leadership>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Leadership {
    /// There is no election.
    Unlimited,
    Until(Instant),
    /// Someone else holds the Lease, or we have given it up.
    Over,
}

impl Fence {
    pub(crate) fn unlimited() -> Self {
        Self(watch::Sender::new(Leadership::Unlimited))
    }

    pub(crate) fn is_open(&self) -> bool {
        match *self.0.borrow() {
            Leadership::Unlimited => true,
            Leadership::Until(end) => Instant::now() < end,
            Leadership::Over => false,
        }
    }

    pub(crate) fn close(&self) {
        self.0.send_replace(Leadership::Over);
    }

    /// Resolves when this replica may no longer write.
    pub(crate) async fn closed(&self) {
        let mut leadership = self.0.subscribe();
        while self.is_open() {
            let current = *leadership.borrow_and_update();
            match current {
                Leadership::Until(end) => {
                    drop(tokio::time::timeout_at(end, leadership.changed()).await)
                }
                _ => drop(leadership.changed().await),
            }
        }
    }

    /// Resolves when another replica is known to lead.
    pub(crate) async fn succeeded(&self) {
        drop(self.0.subscribe().wait_for(|leadership| *leadership == Leadership::Over).await);
    }
}

pub(crate) struct Elector {
    api: Api<Lease>,
    namespace: String,
    name: String,
    identity: String,
    duration: LeaseDuration,
    /// The Lease as last seen, and since when it has been like that by our own clock.
    seen: Option<(Lease, Instant)>,
}

impl Elector {
    pub(crate) fn new(
        client: Client,
        namespace: String,
        name: String,
        duration: LeaseDuration,
    ) -> Self {
        let host =
            std::env::var("HOSTNAME").unwrap_or_else(|_| format!("pid-{}", std::process::id()));
        let identity = format!("{host}_{:016x}", fastrand::u64(..));
        Self {
            api: Api::new(client, ApiResource::erase::<Lease>(&()), Encoding::Json),
            namespace,
            name,
            identity,
            duration,
            seen: None,
        }
    }

    /// Waits until this replica leads.
    pub(crate) async fn acquire(&mut self) -> Fence {
        let mut said = String::new();
        loop {
            let began = Instant::now();
            let obstacle = match self.bounded_try().await {
                Ok(true) => {
                    return Fence(watch::Sender::new(Leadership::Until(
                        began + self.duration.validity(),
                    )));
                }
                Ok(false) => {
                    format!("{} holds it", self.holder().unwrap_or_default().escape_debug())
                }
                Err(error) if error.is_conflict() => said.clone(),
                Err(error) => format!("{error}; fix that, or pass --enable-leader-election=false"),
            };
            if obstacle != said {
                tracing::info!("waiting for Lease {}/{}: {obstacle}", self.namespace, self.name);
                said = obstacle;
            }
            let expiry =
                self.expiry().map(|expiry| expiry.saturating_duration_since(Instant::now()));
            sleep(
                expiry.filter(|left| !left.is_zero()).unwrap_or(STANDBY_PERIOD).min(STANDBY_PERIOD),
            )
            .await;
        }
    }

    /// Renews the Lease until the future is dropped. A fence that has once closed stays closed.
    pub(crate) async fn keep(&mut self, fence: &Fence) -> std::convert::Infallible {
        loop {
            sleep(self.duration.renewal_period()).await;
            let began = Instant::now();
            match self.bounded_try().await {
                Ok(true) if fence.is_open() => {
                    fence.0.send_replace(Leadership::Until(began + self.duration.validity()));
                }
                Ok(true) => {}
                Ok(false) => fence.close(),
                Err(error) => tracing::warn!(%error, "cannot renew the Lease"),
            }
        }
    }

    /// Gives up the Lease, so that another replica can take over at once.
    pub(crate) async fn release(&mut self) {
        let deadline = self.duration.call_deadline();
        let release = async {
            // A renewal may have been cut off after it was applied.
            self.read().await?;
            let Some((lease, _)) = self.seen.as_ref().filter(|_| self.is_ours()) else {
                return Ok(());
            };
            let mut lease = lease.clone();
            lease.spec.get_or_insert_default().holder_identity = Some(String::new());
            self.write(&lease).await
        };
        if let Ok(Err(error)) = timeout(deadline, release).await {
            tracing::info!(%error, "cannot give up the Lease; it will expire");
        }
    }

    async fn bounded_try(&mut self) -> Result<bool, ApiError> {
        let deadline = self.duration.call_deadline();
        timeout(deadline, self.try_to_hold()).await.unwrap_or(Err(ApiError::TimedOut(deadline)))
    }

    /// Takes or renews the Lease, and says whether it is ours.
    async fn try_to_hold(&mut self) -> Result<bool, ApiError> {
        if self.is_ours() {
            match self.write(&self.claim()).await {
                Err(error) if error.is_conflict() || error.is_not_found() => {}
                result => return result.map(|()| true),
            }
        }
        self.read().await?;
        if !self.is_ours() && self.expiry().is_some_and(|expiry| Instant::now() < expiry) {
            return Ok(false);
        }
        self.write(&self.claim()).await.map(|()| true)
    }

    async fn read(&mut self) -> Result<(), ApiError> {
        match self.api.get(Some(&self.namespace), &self.name).await {
            Ok(object) => {
                self.note(object.body().map_err(|error| ApiError::Garbled(error.to_string()))?)
            }
            // Whoever held a deleted Lease may not know yet, so its term still has to run out.
            Err(error) if error.is_not_found() => {
                self.seen.iter_mut().for_each(|(lease, _)| lease.metadata = ObjectMeta::default())
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    async fn write(&mut self, lease: &Lease) -> Result<(), ApiError> {
        let (namespace, body) = (Some(self.namespace.as_str()), json!(lease));
        let written = match lease.metadata.resource_version {
            Some(_) => self.api.replace(namespace, &self.name, &body).await?,
            None => self.api.create(namespace, serde_json::to_vec(&body)?).await?.0,
        };
        written.body().iter().for_each(|lease| self.note(lease));
        Ok(())
    }

    fn note(&mut self, lease: &Lease) {
        let now = Instant::now();
        let since = match self.seen.take() {
            Some((seen, since)) if seen.spec == lease.spec => since,
            Some(_) => now.checked_sub(age_of_renewal(lease)).unwrap_or(now),
            None => now,
        };
        self.seen = Some((lease.clone(), since));
    }

    fn claim(&self) -> Lease {
        let mut lease = self.seen.as_ref().map(|(lease, _)| lease.clone()).unwrap_or_default();
        let (old, now) = (lease.spec.take(), Some(MicroTime(Timestamp::now())));
        let transitions = old.as_ref().map_or(0, |old| {
            old.lease_transitions.unwrap_or(0).saturating_add((!self.is_ours()).into())
        });
        lease.metadata.name = Some(self.name.clone());
        lease.spec = Some(LeaseSpec {
            holder_identity: Some(self.identity.clone()),
            lease_duration_seconds: Some(self.duration.seconds()),
            acquire_time: old
                .filter(|_| self.is_ours())
                .map_or(now.clone(), |old| old.acquire_time),
            renew_time: now,
            lease_transitions: Some(transitions),
            ..LeaseSpec::default()
        });
        lease
    }

    fn holder(&self) -> Option<&str> {
        self.seen
            .as_ref()?
            .0
            .spec
            .as_ref()?
            .holder_identity
            .as_deref()
            .filter(|holder| !holder.is_empty())
    }

    fn is_ours(&self) -> bool {
        self.holder() == Some(&self.identity)
    }

    /// When the holder's term runs out, unless it renews.
    fn expiry(&self) -> Option<Instant> {
        let (lease, since) = self.seen.as_ref().filter(|_| self.holder().is_some())?;
        let seconds =
            lease.spec.as_ref()?.lease_duration_seconds.unwrap_or(LeaseDuration::DEFAULT.seconds());
        Some(*since + Duration::from_secs(u64::try_from(seconds).unwrap_or(0)))
    }
}

/// Estimates how long ago a newly seen renewal happened. That was after the last poll, so the holder's
/// clock is trusted up to one poll period, which is well inside any leader's safety margin.
fn age_of_renewal(lease: &Lease) -> Duration {
    let spec = lease
        .spec
        .as_ref()
        .filter(|it| it.lease_duration_seconds >= Some(LeaseDuration::DEFAULT.seconds()));
    let age = spec
        .and_then(|spec| spec.renew_time.as_ref())
        .map(|it| Timestamp::now().duration_since(it.0));
    age.and_then(|age| Duration::try_from(age).ok()).unwrap_or_default().min(STANDBY_PERIOD)
}

#[cfg(test)]
mod tests;
