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

use crate::text::safe;

/// These are the ledgers in some operators' namespaces.
pub struct Ledgers {
    /// This client reads and writes the ledgers.
    pub client: Client,
    /// These are the namespaces that hold them.
    pub namespaces: BTreeSet<String>,
}

/// An entry is one debt, of either ledger.
#[derive(Clone)]
pub struct Entry {
    /// The namespace of its ledger.
    namespace: String,
    /// This is the debt's name.
    pub name: String,
    /// This names the debt's RayCluster or RayJob as `NAMESPACE/NAME`.
    pub owner: String,
    /// This says how far the debt is from being paid.
    pub standing: Standing,
    /// This is when the debt came to its standing.
    pub since: Timestamp,
    /// This says what is owed.
    pub summary: String,
    /// This explains the standing, such as why the debt is held.
    pub note: Option<String>,
    /// This says whether the debt is to be paid now.
    pub is_due: bool,
    /// This is the debt itself.
    pub debt: Typed,
}

/// A typed debt is either keys in Redis or a job on a shared cluster.
#[derive(Clone)]
pub enum Typed {
    Keys(Box<Debt<RedisKeys>>),
    Job(Box<Debt<RunningJob>>),
}

/// A listing is what was read from the ledgers.
#[derive(Default)]
pub struct Listing {
    /// These are the debts that have not been closed.
    pub entries: Vec<Entry>,
    /// These say what is wrong with each record that cannot be read.
    pub unreadable: Vec<String>,
}

impl Ledgers {
    /// Finds the ledgers in every namespace.
    pub async fn everywhere(client: Client) -> Result<Self> {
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

    /// Reads the debts, sorted by owner and then by age.
    pub async fn read(&self) -> Result<Listing> {
        let mut listing = Listing::default();
        for namespace in &self.namespaces {
            self.read_one(namespace, Typed::Keys, &mut listing).await?;
            self.read_one(namespace, Typed::Job, &mut listing).await?;
        }
        listing.entries.sort_by_key(|entry| (entry.owner.clone(), entry.since));
        Ok(listing)
    }

    /// Asks the operator to pay a debt.
    pub async fn approve(&self, Entry { namespace, debt, .. }: &Entry) -> Result<()> {
        match debt {
            Typed::Keys(debt) => drop(self.book(namespace)?.approve(debt).await?),
            Typed::Job(debt) => drop(self.book(namespace)?.approve(debt).await?),
        }
        Ok(())
    }

    /// Drops a debt unpaid.
    pub async fn forgive(&self, Entry { namespace, debt, .. }: &Entry) -> Result<()> {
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
    /// Describes the debt as JSON, without its credentials.
    pub fn to_json(&self) -> Value {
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
