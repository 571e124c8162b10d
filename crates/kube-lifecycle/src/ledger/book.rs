//! Debts as Secrets.

use std::marker::PhantomData;

use jiff::Timestamp;
use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::Secret;
use kube::Client;
use kube::core::ApiResource;
use serde_json::{Value, json};

use super::debt::{Record, VERSION};
use super::machine::State;
use super::{Debt, Owed, conflict};
use crate::api::Api;
use crate::domain::{Domain, digest};
use crate::encoding::Encoding;
use crate::{ApiError, Error, Object, Uid};

const DATA_KEY: &str = "debt";
/// The length of [`digest`]'s text.
const DIGEST: usize = 16;

/// A ledger as a command-line tool sees it: no watch and no Lease, and an operator may be at work.
pub struct Book<T> {
    api: Api<Secret>,
    domain: Domain,
    namespace: String,
    owed: PhantomData<fn() -> T>,
}

/// A record in a ledger that this release cannot read. It is never paid and never deleted.
#[derive(Clone, Debug, thiserror::Error)]
#[error("Secret {name} is not a debt that this release can read: {why}")]
pub struct Unreadable {
    name: String,
    why: &'static str,
}

impl<T: Owed> Book<T> {
    /// The ledger of the operator with this domain, whose own namespace is `namespace`.
    pub fn new(client: Client, domain: &str, namespace: &str) -> Result<Self, Error> {
        Ok(Self::with_domain(client, Domain::new(domain)?, namespace))
    }

    pub(super) fn with_domain(client: Client, domain: Domain, namespace: &str) -> Self {
        let api = Api::new(client, ApiResource::erase::<Secret>(&()), Encoding::Json);
        Self { api, domain, namespace: namespace.to_owned(), owed: PhantomData }
    }

    /// Lists every record.
    pub async fn list(&self) -> Result<Vec<Result<Debt<T>, Unreadable>>, ApiError> {
        let listing = self.api.list(Some(&self.namespace), Some(&self.owner_label())).await?;
        Ok(listing.objects.iter().map(|secret| self.decode(secret)).collect())
    }

    /// Approves a retained, held or due debt, which the operator then pays. Fails with a conflict
    /// for any other, or if the debt has changed since it was listed.
    pub async fn approve(&self, debt: &Debt<T>) -> Result<Debt<T>, ApiError> {
        let approved = debt.record.state.approved(Timestamp::now());
        self.update(debt, approved.ok_or_else(|| conflict("it is not retained, held or due"))?)
            .await
    }

    /// Closes a debt unpaid, and erases what it holds. Fails with a conflict if the debt has changed
    /// since it was listed. While its owner lives, the operator records it anew.
    pub async fn forgive(&self, debt: &Debt<T>) -> Result<Debt<T>, ApiError> {
        self.update(debt, State::Closed { at: Timestamp::now(), note: "forgiven".to_owned() }).await
    }

    /// Replaces what a debt owes, such as to erase its credentials. Fails with a conflict if the debt
    /// has ended, or has changed since it was listed.
    pub async fn amend(&self, debt: &Debt<T>, owed: T) -> Result<Debt<T>, ApiError> {
        if debt.record.state.is_final() {
            return Err(conflict("it has ended"));
        }
        let mut amended = debt.clone();
        amended.set_owed(owed);
        self.store(amended).await
    }

    async fn update(&self, debt: &Debt<T>, state: State) -> Result<Debt<T>, ApiError> {
        self.store(debt.clone().into_state(state)).await
    }

    async fn store(&self, debt: Debt<T>) -> Result<Debt<T>, ApiError> {
        let stored =
            self.api.replace(Some(&self.namespace), debt.name(), &self.encode(&debt)?).await?;
        Ok(Debt { resource_version: stored.meta().resource_version.clone(), ..debt })
    }

    /// The label that marks this ledger's Secrets, and holds each owner's UID.
    pub(super) fn owner_label(&self) -> String {
        self.domain.key(&format!("{}-debt", T::LEDGER))
    }

    /// The label that holds a debt's standing, for `kubectl get -l` and for counting.
    pub(super) fn standing_label(&self) -> String {
        self.domain.key("standing")
    }

    pub(super) fn name(&self, owner: &Uid, key: &str) -> String {
        format!("{}-{}-{owner}-{}", self.domain.short(), T::LEDGER, digest(key))
    }

    pub(super) fn owner_in(&self, name: &str) -> Option<Uid> {
        let rest = name
            .strip_prefix(self.domain.short())?
            .strip_prefix('-')?
            .strip_prefix(T::LEDGER)?
            .strip_prefix('-')?;
        Some(rest.get(..rest.len().checked_sub(DIGEST + 1)?)?.into())
    }

    pub(super) fn encode(&self, debt: &Debt<T>) -> Result<Value, ApiError> {
        let labels =
            json!({self.owner_label(): debt.owner().uid, self.standing_label(): debt.standing()});
        let metadata = json!({"name": debt.name, "namespace": self.namespace, "resourceVersion": debt.resource_version, "labels": labels});
        let data = json!({DATA_KEY: ByteString(serde_json::to_vec(&debt.record)?)});
        Ok(json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": data}))
    }

    pub(super) fn decode(&self, secret: &Object<Secret>) -> Result<Debt<T>, Unreadable> {
        let name = secret.name().to_owned();
        let unreadable = |why| Unreadable { name: name.clone(), why };
        let data = secret.body().ok().and_then(|secret| secret.data.as_ref()?.get(DATA_KEY));
        let json: Value = data
            .and_then(|data| serde_json::from_slice(&data.0).ok())
            .ok_or_else(|| unreadable("it holds no record"))?;
        if json["version"] != VERSION {
            return Err(unreadable("a later release wrote it"));
        }
        let record: Record<T> =
            serde_json::from_value(json).map_err(|_| unreadable("its record is damaged"))?;
        let debt = Debt {
            name: name.clone(),
            resource_version: secret.meta().resource_version.clone(),
            record,
        };
        let is_whole =
            debt.owed().is_some() != debt.record.state.is_final() && debt.installation().is_some();
        let is_in_place = self.owner_in(&name).is_some_and(|uid| uid.as_str() == debt.owner().uid);
        if is_whole && is_in_place { Ok(debt) } else { Err(unreadable("its record is damaged")) }
    }

    pub(super) async fn installation(&self) -> Result<String, ApiError> {
        let (namespace, name) =
            (Some(self.namespace.as_str()), format!("{}-installation", self.domain.short()));
        let secret = match self.api.get(namespace, &name).await {
            Err(error) if error.is_not_found() => {
                let secret = json!({"metadata": {"name": name}});
                match self.api.create(namespace, serde_json::to_vec(&secret)?).await {
                    Err(error) if error.is_conflict() => self.api.get(namespace, &name).await?,
                    created => created?.0,
                }
            }
            found => found?,
        };
        Ok(secret.uid().to_string())
    }

    /// Whether the ledger's namespace is being deleted.
    pub(super) async fn is_terminating(&self) -> Result<bool, ApiError> {
        self.api.objects(Some(&self.namespace)).is_namespace_terminating().await
    }
}

#[cfg(test)]
mod tests;
