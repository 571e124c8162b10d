//! Works out why a namespace or an object is stuck terminating, or does not work. It only reads.

mod apis;
mod budgets;
mod chain;
mod controller;
mod crds;
mod diagnoser;
mod finding;
#[cfg(any(test, feature = "fixtures"))]
pub mod fixtures;
mod gather;
mod health;
mod namespace;
mod pod;
mod shell;
mod snapshot;
mod strays;
#[cfg(test)]
mod tests;
mod webhooks;

use anyhow::{Result, ensure};
use k8s_openapi::jiff::SignedDuration;
use kube::Client;

use self::diagnoser::Diagnoser;
pub use self::finding::{DoctorFinding, Fix, Severity, Subject, brief};
use self::gather::Scope;
pub use self::shell::Shell;
pub use self::snapshot::Unread;
use self::snapshot::{Object, Snapshot};
use crate::rescue::kinds::{Kind, Kinds, Reference};
use crate::text::safe;

/// The evidence is all that was read from a cluster to answer one question.
pub struct Evidence {
    snapshot: Snapshot,
    scope: Scope,
    /// The one object to explain, with each kind that its reference may mean.
    target: Option<(Vec<Kind>, Reference)>,
}

impl Evidence {
    /// Reads what it takes to explain one object or, with no `reference`, all that is being deleted.
    ///
    /// The namespace defaults to the client's. `on_step` is told the title of each step as it begins.
    pub async fn gather(
        client: &Client,
        namespace: Option<String>,
        all_namespaces: bool,
        reference: Option<Reference>,
        on_step: &dyn Fn(&str),
    ) -> Result<Self> {
        let kinds = Kinds::discover(client).await?;
        let home = namespace.unwrap_or_else(|| client.default_namespace().to_owned());
        let mut scope = Scope { namespace: Some(home.clone()).filter(|_| !all_namespaces), home };
        let mut target = None;
        if let Some(reference) = reference {
            let meant = kinds.resolve(&reference.kind)?;
            if meant[0].is("", "Namespace") {
                let name = reference.name.clone();
                scope = Scope { namespace: Some(name.clone()), home: name };
            } else {
                // What waits on a cluster-wide object can be anywhere.
                scope.namespace = scope.namespace.filter(|_| meant[0].is_namespaced);
                target = Some((meant.into_iter().cloned().collect(), reference));
            }
        }
        let snapshot = gather::snapshot(client, &kinds, &scope, target.is_some(), on_step).await?;
        Ok(Self { snapshot, scope, target })
    }

    /// Explains the deletions. One that has lasted as long as `patience` counts as stuck.
    pub fn diagnose(&self, patience: SignedDuration, shell: &Shell) -> Result<Vec<DoctorFinding>> {
        let diagnoser = Diagnoser::new(&self.snapshot, patience, shell);
        Ok(match &self.target {
            Some((meant, reference)) => {
                diagnoser.explain_each(&find(&self.snapshot, meant, reference, &self.scope)?)
            }
            None => diagnoser.explain_all(),
        })
    }

    /// Lists what could not be read.
    pub fn unread(&self) -> &[Unread] {
        &self.snapshot.unread
    }

    /// Says where the evidence was gathered, such as `namespace ml`.
    pub fn place(&self) -> String {
        self.scope.to_string()
    }
}

fn find<'a>(
    snapshot: &'a Snapshot,
    meant: &[Kind],
    reference: &Reference,
    scope: &Scope,
) -> Result<Vec<&'a Object>> {
    let is_meant = |object: &&Object| {
        object.name == reference.name && meant.iter().any(|it| it.resource == *object.resource)
    };
    let found: Vec<_> = snapshot.objects.iter().filter(is_meant).collect();
    let (kind, name) = (meant[0].to_string(), safe(&reference.name));
    if let Some(unread) = snapshot.unread.iter().find(|it| it.what.split(' ').next() == Some(&kind))
    {
        ensure!(!found.is_empty(), "cannot list {} in {scope}: {}", safe(&kind), safe(&unread.why));
    }
    ensure!(!found.is_empty(), "there is no {}/{name} in {scope}; it may be gone", safe(&kind));
    Ok(found)
}
