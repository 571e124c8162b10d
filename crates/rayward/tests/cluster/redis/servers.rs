//! Every kind of Redis that Ray can use, cleaned by both payers.

use std::collections::BTreeSet;
use std::net::Ipv4Addr;

use ray_client::redis::job::{Exit, Order};
use ray_client::redis::{Store, Target, Tls};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use super::certificates::{Certificates, SERVER_NAME, over_tls};
use super::{
    PASSWORD, PAYERS, Payer, exit_of, filled, has_keys, marker, order, run_script, script,
    with_login,
};
use crate::redis_server::RedisServer;
use crate::rig::eventually;

/// The rights that docs/redis.md asks for.
const LEAST_RIGHTS: &str = "~RAY* ~prod +info +scan +hscan +unlink +hset +hdel";

/// Fills the primaries in both layouts, and has each payer erase `prod` through the target.
async fn both_pay(target: &Target, primaries: &[&RedisServer]) {
    let keys = async || {
        let mut keys = BTreeSet::new();
        for primary in primaries {
            keys.extend(primary.keys().await);
        }
        keys
    };
    let mut store = Store::connect(target).await.unwrap();
    assert_eq!(store.primaries(), vec![Ipv4Addr::LOCALHOST; primaries.len()]);
    for payer in PAYERS {
        // In a Cluster, each key is taken by the one primary that has its slot.
        for primary in primaries {
            primary.fill("prod").await;
            primary.fill("prod@eu").await;
            primary.run(&["HSET", "prod", "prod@KV:a", "v"]).await;
        }
        store.mark(&marker("prod")).await.unwrap();
        assert_eq!(keys().await.len(), 6);
        assert_eq!(store.markers().await.unwrap(), [marker("prod")]);
        assert!(has_keys(&mut store, "prod").await);

        payer.erase(target, "prod").await.unwrap();
        if payer == Payer::Client {
            store.unmark(&marker("prod")).await.unwrap();
        }
        assert_eq!(keys().await, filled(&["prod@eu"]), "{payer:?}");
        assert!(!has_keys(&mut store, "prod").await);
    }
}

async fn checks_password(target: &Target) -> bool {
    Store::connect(target).await.unwrap().checks_password().await.unwrap()
}

pub(super) async fn sentinel_of(primary: &RedisServer, more_config: &str) -> RedisServer {
    let port = primary.port;
    RedisServer::start(&format!("sentinel monitor ray 127.0.0.1 {port} 1\n{more_config}")).await
}

#[tokio::test]
async fn plain() {
    let redis = RedisServer::start("").await;
    both_pay(&redis.target(), &[&redis]).await;
    assert!(!checks_password(&redis.target()).await);
    let by_name = Target { host: "LocalHost".into(), ..redis.target() };
    assert_eq!(Store::connect(&by_name).await.unwrap().resolved_host(), "localhost");
}

#[tokio::test]
async fn with_a_password_that_redis_does_not_need() {
    let redis = RedisServer::start("").await;
    for username in [None, Some("default")] {
        let target = with_login(redis.target(), username, PASSWORD);
        both_pay(&target, &[&redis]).await;
        assert!(!checks_password(&target).await);
    }
}

#[tokio::test]
async fn with_a_password() {
    let redis = RedisServer::start(&format!("requirepass {PASSWORD}")).await;
    let target = with_login(redis.target(), None, PASSWORD);
    both_pay(&target, &[&redis]).await;
    assert!(checks_password(&target).await);
}

#[tokio::test]
async fn as_an_acl_user_with_the_least_rights() {
    let acl = format!("user default off\nuser ray on >{PASSWORD} {LEAST_RIGHTS}");
    let redis = RedisServer::start(&acl).await;
    let target = with_login(redis.target(), Some("ray"), PASSWORD);
    both_pay(&target, &[&redis]).await;
    assert!(checks_password(&target).await);
}

#[tokio::test]
async fn over_tls_with_a_private_ca_under_any_name() {
    let certificates = Certificates::new();
    // The CA's own certificate is a self-signed one.
    for (shown, config) in [("server", ""), ("server", "tls-protocols TLSv1.2"), ("ca", "")] {
        let redis = certificates.serve(shown, config).await;
        both_pay(&over_tls(&redis, certificates.trusted()), &[&redis]).await;
    }
}

#[tokio::test]
async fn with_a_client_certificate() {
    let certificates = Certificates::new();
    let redis = certificates.serve("server", "tls-auth-clients yes").await;
    both_pay(&over_tls(&redis, certificates.mutual()), &[&redis]).await;
}

#[tokio::test]
async fn the_script_trusts_the_images_files() {
    let certificates = Certificates::new();
    let redis = certificates.serve("server", "").await;
    let (ours, ca) = (marker("prod"), certificates.path("ca.crt"));
    let unnamed = over_tls(&redis, Tls::default());
    let with_file = Order { ca_file: Some(&ca), ..order(&unnamed, &ours) };
    assert_eq!(run_script(&with_file).await, Exit::Erased);

    // As one of the system's roots, the CA vouches only for the name in the certificate.
    let named = over_tls(&redis, Tls { server_name: Some(SERVER_NAME.into()), ..Tls::default() });
    for (target, is_trusted) in [(&named, true), (&unnamed, false)] {
        let exit = exit_of(script(&order(target, &ours)).env("SSL_CERT_FILE", &ca)).await;
        assert_eq!(exit == Exit::Erased, is_trusted, "{exit:?}");
    }
}

#[tokio::test]
async fn behind_a_sentinel() {
    let primary = RedisServer::start(&format!("requirepass {PASSWORD}")).await;
    let sentinel = sentinel_of(&primary, "").await;
    let target = with_login(sentinel.target(), None, PASSWORD);
    both_pay(&target, &[&primary]).await;
    assert!(checks_password(&target).await);
}

#[tokio::test]
async fn a_sentinels_password_does_not_vouch_for_its_primary() {
    let primary = RedisServer::start("").await;
    let sentinel = sentinel_of(&primary, &format!("requirepass {PASSWORD}")).await;
    assert!(!checks_password(&with_login(sentinel.target(), None, PASSWORD)).await);
}

#[tokio::test]
async fn by_a_replicas_address() {
    let primary = RedisServer::start("").await;
    let replica = RedisServer::start(&format!("replicaof 127.0.0.1 {}", primary.port)).await;
    both_pay(&replica.target(), &[&primary]).await;
}

#[tokio::test]
async fn as_a_cluster_of_one_shard_and_of_three() {
    for shards in [1, 3] {
        let mut nodes: Vec<RedisServer> = Vec::new();
        for shard in 0..shards {
            let node = RedisServer::start("cluster-enabled yes\ncluster-port {spare}").await;
            let slots = [16384 * shard / shards, 16384 * (shard + 1) / shards - 1];
            let [first, last] = slots.map(|slot: u32| slot.to_string());
            node.run(&["CLUSTER", "ADDSLOTSRANGE", &first, &last]).await;
            for other in &nodes {
                let bus = other.run(&["CONFIG", "GET", "cluster-port"]).await;
                let (port, bus) = (other.port.to_string(), bus.lines().last().unwrap());
                node.run(&["CLUSTER", "MEET", "127.0.0.1", &port, bus]).await;
            }
            nodes.push(node);
        }
        for node in &nodes {
            eventually("the Cluster to form", async || {
                node.run(&["CLUSTER", "INFO"]).await.contains("cluster_state:ok").then_some(())
            })
            .await;
        }
        both_pay(&nodes[0].target(), &nodes.iter().collect::<Vec<_>>()).await;
    }
}

#[tokio::test]
async fn from_before_hscan_could_leave_values_out() {
    let redis = RedisServer::start("").await;
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let target = Target { port: listener.local_addr().unwrap().port(), ..redis.target() };
    let port = redis.port;
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            let server = TcpStream::connect(("127.0.0.1", port)).await.unwrap();
            tokio::spawn(relay_spoiling_novalues(client, server));
        }
    });
    both_pay(&target, &[&redis]).await;

    // The value is larger than any reply may be.
    let large = "redis.call('HSET', 'prod', 'prod@KV:code', string.rep('x', 40000000))";
    for payer in PAYERS {
        redis.run(&["EVAL", large, "0"]).await;
        redis.run(&["HSET", "test", "email", "test@KV:a"]).await;
        payer.erase(&target, "prod").await.unwrap();
        payer.erase(&target, "test").await.unwrap();
        assert_eq!(redis.run(&["KEYS", "????"]).await, "test", "{payer:?}");
    }
    assert!(redis.run(&["INFO", "errorstats"]).await.contains("errorstat_ERR"));
}

async fn relay_spoiling_novalues(client: TcpStream, server: TcpStream) -> std::io::Result<()> {
    server.set_nodelay(true)?;
    let (from_client, mut to_client) = client.into_split();
    let (mut from_server, mut to_server) = server.into_split();
    tokio::spawn(async move { tokio::io::copy(&mut from_server, &mut to_client).await });
    let mut lines = BufReader::new(from_client).lines();
    while let Some(line) = lines.next_line().await? {
        to_server.write_all((line.replace("NOVALUES", "UNHEARD!") + "\r\n").as_bytes()).await?;
    }
    Ok(())
}
