//! Finds the objects that the command line asks for.

use anyhow::{Result, bail, ensure};
use futures::{StreamExt, stream};
use kube::Client;

use crate::rescue::finalizers::KNOWN;
use crate::rescue::kinds::{AT_ONCE, Kind, Kinds, Reference};
use crate::rescue::stuck::{Stuck, Wanted, finalizers_of, is_kubernetes_own};
use crate::text::safe;

/// A search says which objects and finalizers to look for.
pub struct Search {
    /// This is the one object to look at, or `None` for all that are stuck.
    pub object: Option<Reference>,
    /// This is the namespace to look in, or `None` for the client's.
    pub namespace: Option<String>,
    /// This widens the search to every namespace, and to what is in none.
    pub all_namespaces: bool,
    /// This is the one finalizer to look for, or `None` for the known ones.
    pub finalizer: Option<String>,
}

/// This is what a search found.
#[derive(Default)]
pub struct Found {
    /// These objects are stuck.
    pub stuck: Vec<Stuck>,
    /// These could not be looked at, each with the cause.
    pub unread: Vec<String>,
}

impl Search {
    /// Finds the stuck objects, and changes nothing.
    pub async fn run(&self, client: &Client) -> Result<Found> {
        ensure!(
            self.finalizer.as_deref() != Some("kubernetes"),
            "a namespace's own finalizer is never removed, since that strands its objects in etcd; \
             `rayward doctor` says what the namespace waits for"
        );
        let kinds = Kinds::discover(client).await?;
        let namespace = self.namespace.as_deref().unwrap_or(client.default_namespace());
        let Some(Reference { kind, name }) = &self.object else {
            return self.within(client, &kinds, (!self.all_namespaces).then_some(namespace)).await;
        };
        let mut objects = Vec::new();
        for kind in kinds.resolve(kind)? {
            objects.extend(
                kind.objects(client, Some(namespace)).get(name).await?.map(|it| (kind, it)),
            );
        }
        let wanted = self.wanted();
        let stuck = objects.iter().filter_map(|(kind, it)| Stuck::of(kind, it.clone(), &wanted));
        let (stuck, shown) = (stuck.collect::<Vec<_>>(), safe(&format!("{kind}/{name}")));
        match objects.first() {
            None => bail!("there is no {shown}; if it is not in {}, pass -n", safe(namespace)),
            Some(_) if !stuck.is_empty() => Ok(Found { stuck, unread: Vec::new() }),
            Some((kind, _)) if kind.is("", "Namespace") => {
                self.within(client, &kinds, Some(name)).await
            }
            Some((_, object)) if object["metadata"]["deletionTimestamp"].is_null() => {
                bail!("{shown} is not being deleted, so it is left alone")
            }
            Some((_, object)) => match finalizers_of(object).collect::<Vec<_>>().join(", ") {
                none if none.is_empty() => {
                    bail!("{shown} waits for no finalizer; try `rayward doctor`")
                }
                others => bail!(
                    "{shown} waits for {}; to remove one, name it with --finalizer",
                    safe(&others)
                ),
            },
        }
    }

    async fn within(
        &self,
        client: &Client,
        kinds: &Kinds,
        namespace: Option<&str>,
    ) -> Result<Found> {
        if let Some(own) = self.finalizer.as_deref().filter(|name| is_kubernetes_own(name)) {
            bail!(
                "{} is Kubernetes' own, and may guard data; give one object as KIND/NAME",
                safe(own)
            );
        }
        let (wanted, is_named) = (&self.wanted(), self.finalizer.is_some());
        let may_have_it = |kind: &&Kind| {
            kind.can_be_stuck()
                && (kind.is_namespaced || namespace.is_none())
                && (is_named || KNOWN.iter().any(|known| kind.is(known.group, known.kind)))
        };
        let mut lists = stream::iter(kinds.all.iter().filter(may_have_it))
            .map(|kind| async move { (kind, Stuck::find(client, kind, namespace, wanted).await) })
            .buffered(AT_ONCE);
        let mut found = Found::default();
        while let Some((kind, list)) = lists.next().await {
            match list {
                Ok(list) => found.stuck.extend(list),
                Err(error) => found.unread.push(format!("{kind}: {error}")),
            }
        }
        let dead = kinds.dead.iter().filter(|it| is_named || it.api_version.contains("ray.io/"));
        found.unread.extend(dead.map(|it| format!("{}: {}", it.api_version, it.error)));
        Ok(found)
    }

    fn wanted(&self) -> Wanted {
        Wanted::of(self.finalizer.iter().cloned().collect())
    }
}
