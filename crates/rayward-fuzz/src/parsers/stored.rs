//! The ledger's records, the Redis debt in them, and markers.

use std::convert::Infallible;

use http::{Method, Request, Response};
use k8s_openapi::ByteString;
use kube::client::{Body, Client};
use kube_lifecycle::{Book, Owed};
use ray_client::redis::Marker;
use rayward_plan::redis::{CleanupJob, Storage};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::block_on;

macro_rules! record {
    ($state:literal) => {
        concat!(
            r#"{"version":1,"installation":"i","key":"k","recordedAt":"2026-01-01T00:00:00Z","summary":"","state":"#,
            $state,
            r#","owner":{"kind":"RayCluster","namespace":"ml","name":"a","uid":"1"},"owed":{"address":{"host":"redis.ml.svc","port":1,"tls":true},"#,
            r#""storageNamespace":"p","namespace":"ml","clusterDomain":"c","extraSearch":[],"login":{"password":"x"},"#,
            r#""passwordFrom":{"source":{"secret":"s"},"key":"k"},"certificates":{"ca":"A"},"runner":{"image":"ray"},"keep":false}}"#,
        )
    };
}

/// Sample records and markers. A marker is its field and its value, on two lines.
pub(crate) const RECORDS: &[&str] = &[
    record!(r#"{"is":"open"}"#),
    record!(r#"{"is":"held","since":"2026-01-01T00:00:00Z","reason":"r","touched":true}"#),
    record!(
        r#"{"is":"due","since":"9999-12-30T22:00:00Z","witnessed":true,"approved":false,"error":null}"#
    ),
    "[\"i\",\"1\",\"p\"]\n{\"version\":1,\"namespace\":\"ml\",\"name\":\"a\",\"kubernetes\":null,\"keep\":false}",
];

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
struct Keys(Storage);

impl Owed for Keys {
    const LEDGER: &str = "redis";

    fn summary(&self) -> String {
        self.0.to_string()
    }
}

pub(crate) fn record(input: &[u8]) -> bool {
    let mut lines = input.split(|byte| *byte == b'\n');
    let marker = Marker::read(lines.next().unwrap_or_default(), lines.next().unwrap_or_default());
    if let Some(marker) = marker {
        assert_eq!(
            Marker::read(marker.field().as_bytes(), marker.value().as_bytes()),
            Some(marker)
        );
        return true;
    }
    block_on(async {
        let book = book_of(input);
        let Ok(debt) = book.list().await.unwrap().remove(0) else { return false };
        let Some(Keys(storage)) = debt.owed() else { return true };
        assert!(serde_json::from_value::<Storage>(json!(storage)).unwrap() == *storage);
        assert!(storage.clone().refreshed(storage.clone()) == *storage);
        assert!(storage.own_service().is_none() || storage.search().len() >= 3);
        assert!(CleanupJob::new(storage, &debt.owner().name, debt.name()).name.len() <= 63);
        if let Ok(approved) = book.approve(&debt).await {
            assert!(approved.is_approved() && approved.has_begun() == debt.has_begun());
        }
        true
    })
}

/// A ledger with this one record, on a stand-in for the API server that takes any write.
fn book_of(record: &[u8]) -> Book<Keys> {
    let metadata =
        json!({"name": "a-redis-1-0123456789abcdef", "uid": "s", "resourceVersion": "1"});
    let secret = json!({"metadata": metadata, "data": {"debt": ByteString(record.to_vec())}});
    let list = json!({"metadata": {"resourceVersion": "1"}, "items": [secret]});
    let server = tower::service_fn(move |request: Request<Body>| {
        let answer = if request.method() == Method::GET { &list } else { &secret };
        std::future::ready(Ok::<_, Infallible>(Response::new(Body::from(
            answer.to_string().into_bytes(),
        ))))
    });
    Book::new(Client::new(server, "n"), "a.example.com", "n").unwrap()
}
