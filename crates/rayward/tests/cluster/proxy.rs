//! Stands between an operator and the real API server, and misbehaves on request.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures::StreamExt;
use kube::Client;
use serde_json::json;
use tokio::net::TcpListener;
use tokio::sync::watch;

use crate::fake_ray::FakeRay;
use crate::rig::Rig;

pub(crate) struct Proxy {
    upstream: Client,
    pub(crate) kubeconfig: PathBuf,
    /// What the API server's own proxy leads to.
    pub(crate) ray: FakeRay,
    /// The resource whose watches deliver nothing for now.
    stalled: watch::Sender<Option<&'static str>>,
    /// How many pod creations are yet to be applied, but answered with 504.
    lost_answers: AtomicUsize,
    /// How many requests it has had.
    pub(crate) requests: AtomicUsize,
}

impl Proxy {
    /// Starts the rig's operator behind a new proxy.
    pub(crate) async fn start_operator(rig: &mut Rig<'_>) -> Arc<Self> {
        let proxy = Self::start(rig).await;
        proxy.restart_operator(rig, &[]);
        proxy
    }

    pub(crate) async fn start(rig: &Rig<'_>) -> Arc<Self> {
        let proxy = Arc::new(Self {
            upstream: rig.client.clone(),
            kubeconfig: rig.sandbox.log_folder().join(format!("kubeconfig-{}", rig.namespace)),
            ray: FakeRay::default(),
            stalled: watch::Sender::new(None),
            lost_answers: 0.into(),
            requests: 0.into(),
        });
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let kubeconfig = json!({
            "current-context": "proxy",
            "contexts": [{"name": "proxy", "context": {"cluster": "proxy"}}],
            "clusters": [{"name": "proxy", "cluster": {"server": format!("http://{}", listener.local_addr().unwrap())}}],
        });
        std::fs::write(&proxy.kubeconfig, kubeconfig.to_string()).unwrap();
        tokio::spawn(
            axum::serve(listener, axum::Router::new().fallback(relay).with_state(proxy.clone()))
                .into_future(),
        );
        proxy
    }

    /// Replaces the rig's operator, with SIGKILL.
    pub(crate) fn restart_operator(&self, rig: &mut Rig<'_>, flags: &[&str]) {
        rig.start_operator_with(|operator| {
            operator.env("KUBECONFIG", &self.kubeconfig).arg("--use-kubernetes-proxy").args(flags);
        });
    }

    pub(crate) fn stall_watches(&self, resource: &'static str) {
        self.stalled.send_replace(Some(resource));
    }

    pub(crate) fn resume_watches(&self) {
        self.stalled.send_replace(None);
    }

    pub(crate) fn lose_answers_to_pod_creations(&self, count: usize) {
        self.lost_answers.store(count, Ordering::SeqCst);
    }
}

async fn relay(State(proxy): State<Arc<Proxy>>, request: Request) -> Response {
    proxy.requests.fetch_add(1, Ordering::SeqCst);
    let (mut head, body) = request.into_parts();
    head.headers.remove(header::HOST);
    let resource = head.uri.path().rsplit('/').next().unwrap_or_default().to_owned();
    let is_watch = head.uri.query().is_some_and(|query| query.contains("watch=true"));
    let creates_pod = head.method == Method::POST && resource == "pods";

    let body = to_bytes(body, usize::MAX).await.unwrap().to_vec();
    if let Some(answer) = proxy.ray.answer(&head, &body).await {
        return answer;
    }
    let Ok(response) = proxy.upstream.send(Request::from_parts(head, body.into())).await else {
        return StatusCode::BAD_GATEWAY.into_response();
    };
    let take_one = |left: usize| left.checked_sub(1);
    if creates_pod
        && proxy.lost_answers.fetch_update(Ordering::SeqCst, Ordering::SeqCst, take_one).is_ok()
    {
        return StatusCode::GATEWAY_TIMEOUT.into_response();
    }
    response.map(|body| {
        Body::from_stream(Body::new(body).into_data_stream().then(move |chunk| {
            let (mut stalled, resource) = (proxy.stalled.subscribe(), resource.clone());
            async move {
                let _ = stalled.wait_for(|stalled| !is_watch || *stalled != Some(&resource)).await;
                chunk
            }
        }))
    })
}
