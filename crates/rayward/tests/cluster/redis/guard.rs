//! A tenant's address never leads to the operator's own host or to a metadata service.

use ray_client::redis::{Error, Reach, Store, Target, job};
use tokio::process::Command;

use super::servers::sentinel_of;
use super::{PAYERS, filled};
use crate::redis_server::RedisServer;

/// These are only ever judged, never dialled.
const BARRED: &str = "127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 169.254.169.254 169.254.0.1 224.0.0.1 \
    255.255.255.255 100.100.100.200 168.63.129.16 192.0.0.192 :: ::1 fe80::1 febf::1 ff02::1 \
    ::ffff:127.0.0.1 ::ffff:a9fe:a9fe ::127.0.0.1 ::ffff:0:7f00:1 64:ff9b::a9fe:a9fe \
    64:ff9b:1::7f00:1 2002:7f00:1:: fd00:ec2::254 fd00:c1::a9fe:a9fe fd20:ce::254";
const REMOTE: &str = "10.96.0.7 172.16.0.1 192.168.1.1 100.64.0.1 203.0.113.7 fd00::1 2001:db8::1 \
    ::ffff:10.0.0.1 64:ff9b::cb00:7107 2002:cb00:7107::";

#[tokio::test]
async fn both_payers_judge_addresses_alike() {
    let judge_only =
        job::SCRIPT.replace("sys.exit(main())", "print(*map(is_remote, sys.argv[1:]))");
    for (addresses, is_remote) in [(BARRED, false), (REMOTE, true)] {
        let addresses: Vec<_> = addresses.split_whitespace().collect();
        let python = Command::new("python3").args(["-c", &judge_only]).args(&addresses).output();
        let printed = String::from_utf8(python.await.unwrap().stdout).unwrap();
        let verdicts: Vec<_> = printed.split_whitespace().collect();
        assert_eq!(verdicts.len(), addresses.len());
        for (address, verdict) in addresses.into_iter().zip(verdicts) {
            assert_eq!(verdict == "True", is_remote, "the script on {address}");
            assert_eq!(Reach::Remote.allows(address.parse().unwrap()), is_remote, "{address}");
        }
    }
}

async fn is_barred(target: &Target) {
    assert_eq!(Store::connect(target).await.err(), Some(Error::Barred), "{}", target.host);
    for payer in PAYERS {
        assert!(payer.erase(target, "prod").await.unwrap_err().contains("loopback"), "{payer:?}");
    }
}

#[tokio::test]
async fn loopback_is_refused_however_it_is_spelled() {
    let redis = RedisServer::start("").await;
    redis.fill("prod").await;
    for host in ["127.0.0.1", "localhost", "::ffff:127.0.0.1", "2130706433", "0x7f.1"] {
        is_barred(&Target { host: host.into(), reach: Reach::Remote, ..redis.target() }).await;
    }
    assert_eq!(redis.keys().await, filled(&["prod"]));
}

/// The first server needs an address that is not loopback, so this test runs itself again in a
/// network namespace of its own.
#[tokio::test]
async fn loopback_is_refused_when_a_server_announces_it() {
    const ADDRESS: &str = "192.0.2.1";
    const INSIDE: &str = "RAYWARD_TEST_HAS_OWN_NETWORK";
    if std::env::var_os(INSIDE).is_none() {
        rayward_sandbox::redis_programs().await.unwrap();
        let set_up = format!("ip link set lo up && ip address add {ADDRESS} dev lo && exec \"$@\"");
        let output = Command::new("unshare")
            .args(["--net", "--map-root-user", "sh", "-c", &set_up, "sh"])
            .arg(std::env::current_exe().unwrap())
            .args(["--exact", "redis::guard::loopback_is_refused_when_a_server_announces_it"])
            .env(INSIDE, "1")
            .output()
            .await
            .unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        return assert!(output.status.success() && printed.contains(" 1 passed"), "{printed}");
    }

    let open = format!("bind {ADDRESS} 127.0.0.1\nprotected-mode no");
    let remote = |server: &RedisServer| Target {
        host: ADDRESS.into(),
        reach: Reach::Remote,
        ..server.target()
    };
    let primary = RedisServer::start(&open).await;
    primary.fill("prod").await;
    let sentinel = sentinel_of(&primary, &open).await;
    let replica =
        RedisServer::start(&format!("{open}\nreplicaof 127.0.0.1 {}", primary.port)).await;
    let cluster = "cluster-enabled yes\ncluster-port {spare}\ncluster-announce-ip 127.0.0.1";
    let node = RedisServer::start(&format!("{open}\n{cluster}")).await;
    node.run(&["CLUSTER", "ADDSLOTSRANGE", "0", "16383"]).await;
    for server in [&sentinel, &replica, &node] {
        is_barred(&remote(server)).await;
    }
    assert_eq!(primary.keys().await, filled(&["prod"]));

    for payer in PAYERS {
        primary.fill("prod").await;
        payer.erase(&remote(&primary), "prod").await.unwrap();
        assert!(primary.keys().await.is_empty());
    }
}
