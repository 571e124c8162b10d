//! Pays a debt through a Job in the cluster's namespace, where the operator may not or cannot connect.

use kube_lifecycle::{Debt, Failure, Payment};
use rayward_plan::redis::Storage;

use super::RedisCleanup;
use super::facts::Servers;
use crate::rules::location::{NamespaceState, Route};
use crate::rules::{Mode, payment};
use crate::{JobDriver, JobState, RedisKeys};

impl RedisCleanup {
    pub(super) fn job<'a>(
        &'a self,
        debt: &'a Debt<RedisKeys>,
        storage: &'a Storage,
    ) -> JobDriver<'a> {
        JobDriver::new(&self.client, debt.owner(), storage, debt.name())
    }

    pub(super) async fn poll_job(
        &self,
        debt: &Debt<RedisKeys>,
        storage: &Storage,
    ) -> Result<Option<JobState>, Failure> {
        if self.options.mode == Mode::Direct {
            return Ok(None);
        }
        match self.job(debt, storage).poll().await {
            Err(error) if error.is_denial() => Ok(None),
            polled => Ok(polled?),
        }
    }

    /// Fails unless a Job is allowed, and would be made in the namespace that the debt came from.
    pub(super) async fn check_job_is_possible(
        &self,
        storage: &Storage,
        why_not_direct: &str,
    ) -> Result<(), Failure> {
        if self.options.mode == Mode::Direct {
            return Err(Failure::temporary(why_not_direct));
        }
        let why = match self.namespace_state(storage).await {
            Ok(NamespaceState::Same) => return Ok(()),
            Ok(NamespaceState::Terminating | NamespaceState::Gone) => {
                "the cluster's namespace is deleted".to_owned()
            }
            Ok(NamespaceState::Doubtful) => {
                "the cluster's namespace may have been created again".to_owned()
            }
            Err(error) => error.to_string(),
        };
        Err(Failure::temporary(format_args!("{why_not_direct}. A Job cannot do it instead: {why}")))
    }

    pub(super) async fn start_job(
        &self,
        debt: &Debt<RedisKeys>,
        storage: &Storage,
        why_not_direct: &str,
    ) -> Result<Payment, Failure> {
        if let Err(failure) = self.check_job_is_possible(storage, why_not_direct).await {
            return Ok(Payment::Untouched(failure));
        }
        match self.job(debt, storage).create().await {
            Ok(job) => self.create_order(&job, debt, storage).await,
            // The Job may exist despite the error, but it does nothing without its order.
            Err(error) => Ok(Payment::Untouched(Failure::temporary(format_args!(
                "cannot create a cleanup Job: {error}"
            )))),
        }
    }

    pub(super) async fn create_order(
        &self,
        job: &serde_json::Value,
        debt: &Debt<RedisKeys>,
        storage: &Storage,
    ) -> Result<Payment, Failure> {
        if self.job(debt, storage).has_order().await? {
            return Ok(Payment::Underway);
        }
        // Someone else may have recreated the namespace, with a Job of this name to capture the
        // credentials.
        self.check_job_is_possible(storage, "the operator does not erase the keys itself").await?;
        let rotated = self.with_current_password(storage).await;
        let inventory = self.inventory(storage, &Servers::new());
        let mut gone = payment::spent_for_job(&self.facts(debt, storage), &inventory);
        let marker = self.marker(debt.owner(), storage).await?;
        // A cluster that has handed its debt on is known only by its marker.
        if let Ok(mut store) = self.connect(storage, Route::Address).await {
            let found = store.markers_of(&storage.storage_namespace).await.unwrap_or_default();
            gone.extend(
                found
                    .into_iter()
                    .filter(|it| self.is_obsolete(it, debt, &marker))
                    .map(|it| it.cluster_uid),
            );
        }
        let driver = self.job(debt, rotated.as_ref().unwrap_or(storage));
        driver.create_order(job, &marker, &gone, debt.is_hold_overruled()).await?;
        Ok(Payment::Underway)
    }
}
