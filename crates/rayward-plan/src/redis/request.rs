//! The annotation with which a user says what becomes of a cluster's keys.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use rayward_api::keys::REDIS_CLEANUP;
use serde_json::{Value, json};

use crate::parent::annotation;
use crate::{Part, Write};

/// What the annotation `rayward.dev/redis-cleanup` asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Request {
    /// There is no such annotation.
    #[default]
    Nothing,
    /// Erase the keys, even under a pinned storage namespace.
    Erase,
    /// Keep the keys. Every value but `erase` means this, so that a misspelling loses nothing.
    Keep,
}

impl Request {
    /// What an object asks for.
    pub fn of(object: &ObjectMeta) -> Self {
        match annotation(object, REDIS_CLEANUP) {
            None => Self::Nothing,
            Some("erase") => Self::Erase,
            Some(_) => Self::Keep,
        }
    }
}

/// The patch that gives a RayJob's or RayService's cluster its parent's annotation. A cluster that
/// says `keep` goes on saying so.
pub(crate) fn inherit_request(parent: &ObjectMeta, cluster: &ObjectMeta) -> Option<Write> {
    let own = Request::of(cluster);
    let differs = own != Request::Keep && own != Request::of(parent);
    (differs && cluster.deletion_timestamp.is_none()).then(|| {
        let annotations = Value::from_iter([(REDIS_CLEANUP, annotation(parent, REDIS_CLEANUP))]);
        Write::patch(Part::Cluster, cluster, json!({"metadata": {"annotations": annotations}}))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Change;

    #[test]
    fn a_cluster_follows_its_parent_except_away_from_keep() {
        let with = |value: Option<&str>| ObjectMeta {
            annotations: value.map(|it| [(REDIS_CLEANUP.to_owned(), it.to_owned())].into()),
            ..ObjectMeta::default()
        };
        for (parent, cluster, expected) in [
            (Some("keep"), None, Some(json!("keep"))),
            (Some("Erase"), Some("erase"), Some(json!("Erase"))),
            (Some("erase"), None, Some(json!("erase"))),
            (None, Some("erase"), Some(Value::Null)),
            (Some("erase"), Some("keep"), None),
            (None, Some("keep"), None),
            (None, None, None),
        ] {
            let written = inherit_request(&with(parent), &with(cluster)).map(|write| {
                let Change::Patch { patch, .. } = write.change else { panic!("{write:?}") };
                patch["metadata"]["annotations"][REDIS_CLEANUP].clone()
            });
            assert_eq!(written, expected, "{parent:?} {cluster:?}");
        }
    }
}
