//! One kind's objects, as far as they may be read.

use std::sync::Arc;

use kube::Client;
use kube::api::ListParams;
use kube_lifecycle::ApiError;
use serde_json::Value;

use crate::doctor::snapshot::{Fact, Object, Snapshot, Unread};
use crate::rescue::kinds::Kind;

pub(super) enum Listing<T> {
    Whole(Vec<T>),
    /// The objects of one namespace, and the error that listing all namespaces gave.
    Part(Vec<T>, ApiError),
    Failed(ApiError),
}

impl<T> Listing<T> {
    /// Lists a kind. If listing all namespaces is forbidden, it tries `home` alone.
    pub(super) async fn read(
        kind: &Kind,
        namespace: Option<&str>,
        home: &str,
        list: impl AsyncFn(Option<&str>) -> Result<Vec<T>, ApiError>,
    ) -> Self {
        match list(namespace).await {
            Ok(all) => Self::Whole(all),
            // Its CRD has gone since discovery.
            Err(error) if error.is_not_found() => Self::Whole(Vec::new()),
            Err(error) if error.is_denial() && kind.is_namespaced && namespace.is_none() => {
                match list(Some(home)).await {
                    Ok(some) => Self::Part(some, error),
                    Err(_) => Self::Failed(error),
                }
            }
            Err(error) => Self::Failed(error),
        }
    }
}

/// Asks for metadata alone, so that no Secret's data is sent.
pub(super) async fn metadata(
    client: &Client,
    kind: &Kind,
    namespace: Option<&str>,
) -> Result<Vec<Object>, ApiError> {
    let resource = Arc::new(kind.resource.clone());
    let keep = |item: Value| Object::read(&resource, &item["metadata"]);
    kind.objects(client, namespace).list_metadata_with(&ListParams::default(), keep).await
}

pub(super) async fn facts(
    client: &Client,
    kind: &Kind,
    namespace: Option<&str>,
) -> Result<Vec<Vec<Fact>>, ApiError> {
    let all = ListParams::default();
    let params = if kind.is("", "Event") { all.fields("type!=Normal") } else { all };
    let keep = |item: Value| Fact::read(&kind.resource.kind, &item);
    kind.objects(client, namespace).list_with(&params, keep).await
}

impl Snapshot {
    /// Gives what was read, and notes what was not.
    pub(super) fn take<T>(&mut self, kind: &Kind, listing: Listing<T>) -> Option<Vec<T>> {
        match listing {
            Listing::Whole(all) => Some(all),
            Listing::Part(some, error) => {
                self.could_not(&format!("{kind} in other namespaces"), &error);
                Some(some)
            }
            Listing::Failed(error) => {
                self.could_not(&kind.to_string(), &error);
                None
            }
        }
    }

    pub(super) fn could_not(&mut self, what: &str, error: &ApiError) {
        let why = match error {
            ApiError::Refused(status) if status.code == 403 => "forbidden".to_owned(),
            other => other.to_string(),
        };
        self.unread.push(Unread { why, what: what.to_owned() });
    }
}
