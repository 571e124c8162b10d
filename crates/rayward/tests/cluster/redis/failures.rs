//! A bad address, password or certificate is named, and loses nothing.

use ray_client::redis::{Error, Target, Tls};
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpSocket};

use super::certificates::{Certificates, over_tls};
use super::servers::sentinel_of;
use super::{PASSWORD, Payer, delete_keys, filled, with_login};
use crate::redis_server::RedisServer;

/// Both payers fail for the right cause, the client twice, and the keys in `redis` stay.
async fn both_fail(redis: &RedisServer, target: &Target, error: Error, script_says: &str) {
    redis.fill("prod").await;
    let client = async || delete_keys(target, "prod").await;
    let (first, second, script) =
        tokio::join!(client(), client(), Payer::Script.erase(target, "prod"));
    assert_eq!([first, second], [Err(error); 2]);
    assert!(script.as_ref().is_err_and(|cause| cause.contains(script_says)), "{error}: {script:?}");
    assert_eq!(redis.keys().await, filled(&["prod"]));
}

#[tokio::test]
async fn a_bad_login() {
    let acl = format!("requirepass {PASSWORD}\nuser ray on >{PASSWORD} ~* +@all -scan");
    let redis = RedisServer::start(&acl).await;
    let login = |username, password| with_login(redis.target(), username, password);
    for (target, error, script_says) in [
        (redis.target(), Error::PasswordNeeded, "password"),
        (login(None, ""), Error::PasswordNeeded, "password"),
        (login(None, "hunter2"), Error::PasswordRefused, "password"),
        (login(Some("nobody"), PASSWORD), Error::PasswordRefused, "password"),
        (login(Some("ray"), PASSWORD), Error::Denied("SCAN"), "ACL"),
    ] {
        both_fail(&redis, &target, error, script_says).await;
        assert!(!error.is_unreachable());
    }
}

#[tokio::test]
async fn a_bad_certificate() {
    let (ours, strangers) = (Certificates::new(), Certificates::new());
    // TLS 1.2 has no alert that says that a certificate is missing.
    for (protocol, missing) in
        [("TLSv1.2", Error::Handshake), ("TLSv1.3", Error::ClientCertificateNeeded)]
    {
        assert!(missing.to_string().contains("client certificate"));
        let config = format!("tls-auth-clients yes\ntls-protocols {protocol}");
        let redis = ours.serve("server", &config).await;
        let unknown_client = Tls { ca: ours.trusted().ca, ..strangers.mutual() };
        let bad_ca = Tls { ca: Some("hunter2".into()), ..ours.mutual() };
        for (tls, error, script_says) in [
            (Tls::default(), Error::UntrustedCertificate, "not trusted"),
            (strangers.trusted(), Error::UntrustedCertificate, "not trusted"),
            (ours.trusted(), missing, "client certificate"),
            (unknown_client, Error::ClientCertificateNeeded, "client certificate"),
            (bad_ca, Error::UnusablePem("CA certificate"), "TLS"),
            (Tls { client_key: None, ..ours.mutual() }, Error::UnusablePem("client key"), "key"),
        ] {
            both_fail(&redis, &over_tls(&redis, tls), error, script_says).await;
        }
    }
    let redis = ours.serve("expired", "").await;
    both_fail(&redis, &over_tls(&redis, ours.trusted()), Error::ExpiredCertificate, "expiry").await;
}

#[tokio::test]
async fn tls_to_a_plain_port_and_the_reverse() {
    let certificates = Certificates::new();
    let (plain, secure) = (RedisServer::start("").await, certificates.serve("server", "").await);
    let (to_plain, to_secure) = (over_tls(&plain, certificates.trusted()), secure.target());
    tokio::join!(
        both_fail(&plain, &to_plain, Error::NoTls, "speaks TLS"),
        both_fail(&secure, &to_secure, Error::TlsNeeded, "expects TLS"),
    );
}

#[tokio::test]
async fn a_closed_port_and_a_server_that_is_not_redis() {
    let redis = RedisServer::start("").await;
    // Bound, so that nobody else takes the port, but not listening.
    let closed = TcpSocket::new_v4().unwrap();
    closed.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let target = Target { port: closed.local_addr().unwrap().port(), ..redis.target() };
    both_fail(&redis, &target, Error::NoConnection, "cannot connect").await;
    assert!(Error::NoConnection.is_unreachable());

    let web = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let target = Target { port: web.local_addr().unwrap().port(), ..redis.target() };
    tokio::spawn(async move {
        let mut open = Vec::new();
        while let Ok((mut client, _)) = web.accept().await {
            client.write_all(b"HTTP/1.1 400 hunter2\r\n\r\n").await.unwrap();
            open.push(client);
        }
    });
    both_fail(&redis, &target, Error::NotRedis, "as Redis does").await;
}

#[tokio::test]
async fn a_sentinel_with_two_primaries_is_not_guessed_at() {
    let (one, other) = (RedisServer::start("").await, RedisServer::start("").await);
    other.fill("prod").await;
    let second = format!("sentinel monitor other 127.0.0.1 {} 1", other.port);
    let sentinel = sentinel_of(&one, &second).await;
    both_fail(&one, &sentinel.target(), Error::AmbiguousSentinel, "Sentinel").await;
    assert_eq!(other.keys().await, filled(&["prod"]));
}

#[tokio::test]
async fn a_circle_of_replicas_ends() {
    let redis = RedisServer::start("replicaof 127.0.0.1 {port}\nreplica-read-only no").await;
    both_fail(&redis, &redis.target(), Error::Unsettled, "primary").await;
}
