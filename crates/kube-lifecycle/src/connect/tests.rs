//! Connections to servers that throttle, sit behind a proxy, or expire credentials.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use http::{HeaderMap, StatusCode};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use super::*;

async fn serve(router: Router) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap().to_string();
    tokio::spawn(axum::serve(listener, router).into_future());
    address
}

async fn connect(folder: &Path, cluster: Value, user: Value) -> Result<Client, Error> {
    let kubeconfig = json!({
        "current-context": "a",
        "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
        "clusters": [{"name": "a", "cluster": cluster}],
        "users": [{"name": "a", "user": user}],
    });
    let path = folder.join("kubeconfig");
    std::fs::write(&path, kubeconfig.to_string()).unwrap();
    ClusterArgs { kubeconfig: Some(path), context: None }.connect("test").await
}

#[test]
fn a_broken_kubeconfig_is_located_but_not_quoted() {
    let error =
        Kubeconfig::from_yaml("users:\n- name: a\n  user:\n\ttoken: hunter2\n").unwrap_err();
    let message = misconfigured(error).to_string();
    assert!(message.contains("line 4") && !message.contains("hunter2"), "{message}");
}

#[tokio::test]
async fn only_a_request_that_got_429_is_sent_again() {
    for (code, requests) in [(StatusCode::TOO_MANY_REQUESTS, 2), (StatusCode::GATEWAY_TIMEOUT, 1)] {
        let count = Arc::new(AtomicUsize::new(0));
        let seen = count.clone();
        let answer = async move || {
            let is_first = seen.fetch_add(1, Ordering::SeqCst) == 0;
            (if is_first { code } else { StatusCode::OK }, [("retry-after", "1")])
        };
        let server = format!("http://{}", serve(Router::new().fallback(answer)).await);
        let folder = tempfile::tempdir().unwrap();
        let result = connect(folder.path(), json!({"server": server}), json!({})).await;
        assert_eq!((result.is_ok(), count.load(Ordering::SeqCst)), (requests == 2, requests));
    }
}

#[tokio::test]
async fn a_rejected_token_is_fetched_again_from_the_exec_plugin() {
    let answer = async |headers: HeaderMap| {
        let is_fresh = headers["authorization"] == "Bearer fresh";
        if is_fresh { StatusCode::OK } else { StatusCode::UNAUTHORIZED }
    };
    let folder = tempfile::tempdir().unwrap();
    let token = folder.path().join("token");
    std::fs::write(&token, "stale").unwrap();
    // The token changes while the first request is on its way.
    let path = token.clone();
    let rotate = async move |headers| {
        std::fs::write(&path, "fresh").unwrap();
        answer(headers).await
    };
    let server = format!("http://{}", serve(Router::new().fallback(rotate)).await);
    let script = r#"printf '{"kind": "ExecCredential", "status": {"token": "%s"}}' "$(cat "$0")""#;
    let exec = json!({"apiVersion": "client.authentication.k8s.io/v1", "command": "sh", "args": ["-c", script, token]});
    connect(folder.path(), json!({"server": server}), json!({"exec": exec})).await.unwrap();
}

#[tokio::test]
async fn a_socks5_proxy_is_used() {
    let server = serve(Router::new().fallback(async || "")).await;
    let proxy = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("socks5://{}", proxy.local_addr().unwrap());
    tokio::spawn(async move {
        let (mut client, _) = proxy.accept().await.unwrap();
        // It accepts the greeting and then the request, wherever that asks to go.
        for reply in [&[5, 0][..], &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]] {
            assert!(client.read(&mut [0; 512]).await.unwrap() > 0);
            client.write_all(reply).await.unwrap();
        }
        let mut server = TcpStream::connect(server).await.unwrap();
        tokio::io::copy_bidirectional(&mut client, &mut server).await
    });
    let cluster = json!({"server": "http://127.0.0.1:1", "proxy-url": url});
    connect(tempfile::tempdir().unwrap().path(), cluster, json!({})).await.unwrap();
}
