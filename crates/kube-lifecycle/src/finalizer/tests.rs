use std::convert::Infallible;
use std::sync::Arc;

use k8s_openapi::api::core::v1::ConfigMap;
use kube::Client;
use kube::client::Body;
use parking_lot::Mutex;

use super::*;

/// Serves one held object in the namespace `a`, after failing some lists. Other namespaces hang.
struct Server {
    failing_lists: u32,
    is_held: bool,
}

impl Server {
    fn start(failing_lists: u32, namespaces: &str) -> (Arc<Mutex<Self>>, Term) {
        let server = Arc::new(Mutex::new(Self { failing_lists, is_held: true }));
        let shared = server.clone();
        let answer = move |request: http::Request<Body>| {
            let server = shared.clone();
            async move {
                if !request.uri().path().contains("/namespaces/a/") {
                    std::future::pending::<()>().await;
                }
                let (code, body) = server.lock().answer(request.method());
                let body = Body::from(body.to_string().into_bytes());
                Ok::<_, Infallible>(http::Response::builder().status(code).body(body).unwrap())
            }
        };
        let client = Client::new(tower::service_fn(answer), "a");
        (server, Term::for_test(client, crate::Scope::of_names(namespaces.split(','))))
    }

    fn answer(&mut self, method: &http::Method) -> (u16, Value) {
        let finalizers = Vec::from_iter(self.is_held.then_some("test.example.com/daemons"));
        let object = json!({"metadata": {"namespace": "a", "name": "n", "uid": "1", "finalizers": finalizers}});
        if method == http::Method::PATCH {
            self.is_held = false;
            (200, object)
        } else if self.failing_lists > 0 {
            self.failing_lists -= 1;
            (503, Value::Null)
        } else {
            (200, json!({"metadata": {}, "items": [object]}))
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_release_outlasts_a_short_outage_and_reports_a_long_one() {
    let (_, term) = Server::start(3, "a");
    assert_eq!(release_all::<ConfigMap>(&term, &Hold::ALL).await.unwrap(), 1);
    let (_, term) = Server::start(u32::MAX, "a");
    assert_eq!(release_all::<ConfigMap>(&term, &Hold::ALL).await.unwrap_err().code(), Some(503));
}

#[tokio::test(start_paused = true)]
async fn a_namespace_that_hangs_holds_up_no_other() {
    let (server, term) = Server::start(0, "a,b");
    let release = release_all::<ConfigMap>(&term, &Hold::ALL);
    assert!(tokio::time::timeout(Duration::from_secs(1), release).await.is_err());
    assert!(!server.lock().is_held);
}

#[test]
fn a_removal_tests_the_uid_and_each_entry_and_works_from_the_back() {
    let finalizers = ["ours", "theirs", "ours"].map(String::from).to_vec();
    let meta =
        ObjectMeta { uid: Some("1".into()), finalizers: Some(finalizers), ..ObjectMeta::default() };
    let expected = json!([
        {"op": "test", "path": "/metadata/uid", "value": "1"},
        {"op": "test", "path": "/metadata/finalizers/2", "value": "ours"},
        {"op": "remove", "path": "/metadata/finalizers/2"},
        {"op": "test", "path": "/metadata/finalizers/0", "value": "ours"},
        {"op": "remove", "path": "/metadata/finalizers/0"},
    ]);
    assert_eq!(removal(&meta, &["ours".into()]), Some(expected));
    assert_eq!(removal(&meta, &["absent".into()]), None);
}
