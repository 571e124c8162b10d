//! The debts of every type, as one list.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1::Secret;
use k8s_openapi::jiff::Timestamp;
use kube::Client;
use kube::api::ListParams;
use kube_lifecycle::{Book, Debt, Objects, Owed, Standing};
use rayward_api::keys::DOMAIN;
use rayward_cleanup::RedisKeys;
use rayward_operator::RunningJob;
use serde_json::{Value, json};

use crate::tool::safe;

/// The ledgers in some operators' namespaces.
pub(crate) struct Ledgers {
    pub(crate) client: Client,
    pub(crate) namespaces: BTreeSet<String>,
}

#[derive(Clone)]
pub(crate) struct Entry {
    /// The namespace of its ledger.
    namespace: String,
    pub(crate) name: String,
    /// As `NAMESPACE/NAME`.
    pub(super) owner: String,
    pub(crate) standing: Standing,
    pub(super) since: Timestamp,
    pub(crate) summary: String,
    pub(crate) note: Option<String>,
    pub(super) is_due: bool,
    pub(crate) debt: Typed,
}

#[derive(Clone)]
pub(crate) enum Typed {
    Keys(Box<Debt<RedisKeys>>),
    Job(Box<Debt<RunningJob>>),
}

/// The debts that have not been closed, and what is wrong with the records that cannot be read.
#[derive(Default)]
pub(crate) struct Listing {
    pub(crate) entries: Vec<Entry>,
    pub(super) unreadable: Vec<String>,
}

impl Ledgers {
    pub(crate) async fn everywhere(client: Client) -> Result<Self> {
        let (secrets, mut namespaces) = (Objects::of::<Secret>(&client, None), BTreeSet::new());
        for ledger in [RedisKeys::LEDGER, RunningJob::LEDGER] {
            let params = ListParams::default().labels(&format!("{DOMAIN}/{ledger}-debt"));
            let found = secrets
                .list_metadata(&params)
                .await
                .context("cannot list Secrets everywhere; name the operator's namespace with -n")?;
            namespaces.extend(found.into_iter().filter_map(|secret| secret.namespace));
        }
        Ok(Self { client, namespaces })
    }

    pub(crate) async fn read(&self) -> Result<Listing> {
        let mut listing = Listing::default();
        for namespace in &self.namespaces {
            self.read_one(namespace, Typed::Keys, &mut listing).await?;
            self.read_one(namespace, Typed::Job, &mut listing).await?;
        }
        listing.entries.sort_by_key(|entry| (entry.owner.clone(), entry.since));
        Ok(listing)
    }

    pub(super) async fn approve(&self, Entry { namespace, debt, .. }: &Entry) -> Result<()> {
        match debt {
            Typed::Keys(debt) => drop(self.book(namespace)?.approve(debt).await?),
            Typed::Job(debt) => drop(self.book(namespace)?.approve(debt).await?),
        }
        Ok(())
    }

    pub(super) async fn forgive(&self, Entry { namespace, debt, .. }: &Entry) -> Result<()> {
        match debt {
            Typed::Keys(debt) => drop(self.book(namespace)?.forgive(debt).await?),
            Typed::Job(debt) => drop(self.book(namespace)?.forgive(debt).await?),
        }
        Ok(())
    }

    /// Erases the credentials in a debt, and says whether it had any.
    pub(crate) async fn erase_credentials(
        &self,
        Entry { namespace, debt, .. }: &Entry,
    ) -> Result<bool> {
        let Typed::Keys(debt) = debt else { return Ok(false) };
        let bare = debt.owed().map(|keys| RedisKeys(keys.0.clone().without_credentials()));
        let Some(bare) = bare.filter(|bare| debt.owed() != Some(bare)) else { return Ok(false) };
        self.book(namespace)?.amend(debt, bare).await?;
        Ok(true)
    }

    fn book<T: Owed>(&self, namespace: &str) -> Result<Book<T>> {
        Ok(Book::new(self.client.clone(), DOMAIN, namespace)?)
    }

    async fn read_one<T: Owed>(
        &self,
        namespace: &str,
        typed: fn(Box<Debt<T>>) -> Typed,
        listing: &mut Listing,
    ) -> Result<()> {
        let records = self.book(namespace)?.list().await;
        let context = || format!("cannot list the Secrets in namespace {}", safe(namespace));
        for record in records.with_context(context)? {
            match record {
                Ok(debt) if debt.standing() == Standing::Closed => {}
                Ok(debt) => listing.entries.push(Entry {
                    namespace: namespace.to_owned(),
                    name: debt.name().to_owned(),
                    owner: format!(
                        "{}/{}",
                        debt.owner().namespace.as_deref().unwrap_or_default(),
                        debt.owner().name
                    ),
                    standing: debt.standing(),
                    since: debt.since(),
                    summary: debt.summary().to_owned(),
                    note: debt.note().map(str::to_owned),
                    is_due: debt.is_due(),
                    debt: typed(Box::new(debt)),
                }),
                Err(problem) => listing.unreadable.push(problem.to_string()),
            }
        }
        Ok(())
    }
}

impl Entry {
    pub(super) fn to_json(&self) -> Value {
        let named = |owner: &kube_lifecycle::Owner| json!({"namespace": owner.namespace, "name": owner.name, "uid": owner.uid});
        let mut json = match &self.debt {
            Typed::Keys(debt) => {
                let storage = debt.owed().map(|keys| &keys.0);
                json!({
                    "ledger": RedisKeys::LEDGER,
                    "cluster": named(debt.owner()),
                    "address": storage.map(|it| it.address.to_string()),
                    "storageNamespace": storage.map(|it| &it.storage_namespace),
                })
            }
            Typed::Job(debt) => {
                let job = debt.owed().map(|job| &job.0);
                let cluster = job.map(|it| json!({"namespace": it.namespace, "name": it.cluster, "uid": it.cluster_uid}));
                json!({
                    "ledger": RunningJob::LEDGER,
                    "cluster": cluster,
                    "rayJob": named(debt.owner()),
                    "jobId": job.map(|it| &it.job_id),
                })
            }
        };
        json["name"] = json!(self.name);
        json["ledgerNamespace"] = json!(self.namespace);
        json["standing"] = json!(self.standing);
        json["since"] = json!(self.since);
        json["summary"] = json!(self.summary);
        json["note"] = json!(self.note);
        json
    }
}
