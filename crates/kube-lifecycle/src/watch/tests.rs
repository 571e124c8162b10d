use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use http::{Request, Response, StatusCode};
use k8s_openapi::api::core::v1::ConfigMap;
use parking_lot::Mutex;
use serde_json::json;
use tokio::time::sleep;

use crate::{Cache, Scope, Watch};

/// Has one object, named after its version. Its watches never say anything.
struct Server {
    version: u32,
    lists: StatusCode,
    watches: StatusCode,
}

fn follow(watches: StatusCode) -> (Arc<Mutex<Server>>, Cache<ConfigMap>) {
    let server = Arc::new(Mutex::new(Server { version: 50, lists: StatusCode::OK, watches }));
    let shared = server.clone();
    let answer = move |request: Request<kube::client::Body>| {
        let Server { version, lists, watches } = *shared.lock();
        let version = version.to_string();
        let object =
            json!({"metadata": {"name": version, "uid": version, "resourceVersion": version}});
        let list = json!({"metadata": {"resourceVersion": version}, "items": [object]});
        let (status, body) = match (request.uri().to_string().contains("watch=true"), watches) {
            (true, StatusCode::OK) => (
                watches,
                Body::from_stream(futures::stream::pending::<Result<String, Infallible>>()),
            ),
            (true, _) => (watches, Body::empty()),
            (false, _) => (lists, list.to_string().into()),
        };
        std::future::ready(Response::builder().status(status).body(body))
    };
    (
        server,
        Watch::all().start(kube::Client::new(tower::service_fn(answer), "default"), &Scope::All),
    )
}

async fn after_a_while(cache: &Cache<ConfigMap>) -> Vec<String> {
    sleep(Duration::from_mins(5)).await;
    cache.all().iter().map(|it| it.name().to_owned()).collect()
}

#[tokio::test(start_paused = true)]
async fn silence_leads_to_a_new_list_only_if_the_server_has_gone_back_in_time() {
    let (server, cache) = follow(StatusCode::OK);
    cache.started().await;
    for (version, known) in [(60, "50"), (40, "40")] {
        server.lock().version = version;
        assert_eq!(after_a_while(&cache).await, [known]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_server_that_sheds_load_is_not_asked_for_a_new_list() {
    for (refusal, known) in [(StatusCode::TOO_MANY_REQUESTS, "50"), (StatusCode::GONE, "60")] {
        let (server, cache) = follow(refusal);
        cache.started().await;
        server.lock().version = 60;
        assert_eq!(after_a_while(&cache).await, [known]);
    }
}

#[tokio::test(start_paused = true)]
async fn work_waits_a_while_for_a_first_list_that_may_yet_succeed() {
    let (server, cache) = follow(StatusCode::OK);
    server.lock().lists = StatusCode::TOO_MANY_REQUESTS;
    let recover = async {
        sleep(Duration::from_secs(2)).await;
        server.lock().lists = StatusCode::OK;
    };
    let known_at_start = async {
        cache.started().await;
        cache.all().len()
    };
    assert_eq!(tokio::join!(recover, known_at_start), ((), 1));
}

#[tokio::test(start_paused = true)]
async fn a_cache_is_unread_while_its_lists_fail_but_not_when_they_are_forbidden() {
    for (lists, is_unread) in [(StatusCode::BAD_GATEWAY, true), (StatusCode::FORBIDDEN, false)] {
        let (server, cache) = follow(StatusCode::OK);
        server.lock().lists = lists;
        cache.started().await;
        assert_eq!(cache.is_unread(), is_unread, "{lists}");
    }
}
