//! `rayward sweep`, end to end. It sees all the shared sandbox's namespaces, so each test has
//! storage namespaces of its own.

use std::process::{Output, Stdio};

use k8s_openapi::api::core::v1::Namespace;
use kube::Api;
use ray_client::redis::{Marker, Store};
use rayward_sandbox::Sandbox;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::Command;

use super::certificates::{Certificates, SERVER_NAME};
use super::{MARKERS, PASSWORD, filled, marker};
use crate::redis_server::RedisServer;
use crate::rig::{RAYWARD, Rig};

struct SweepFixture<'a> {
    rig: Rig<'a>,
    redis: RedisServer,
}

impl SweepFixture<'_> {
    async fn new() -> Self {
        Self { rig: Rig::idle().await, redis: RedisServer::start("").await }
    }

    /// Leaves keys and a marker, as a cluster of this Kubernetes with this UID would.
    async fn leave(&self, storage_namespace: &str, adjust: impl FnOnce(&mut Marker)) {
        let system = Api::<Namespace>::all(self.rig.client.clone()).get("kube-system").await;
        let kubernetes = system.unwrap().metadata.uid;
        let cluster_uid = storage_namespace.to_owned();
        let mut marker = Marker { cluster_uid, kubernetes, ..marker(storage_namespace) };
        adjust(&mut marker);
        Store::connect(&self.redis.target()).await.unwrap().mark(&marker).await.unwrap();
        self.redis.fill(storage_namespace).await;
    }

    async fn create_suspended_cluster(&self, storage_namespace: &str) {
        let options =
            json!({"redisAddress": "redis:6379", "externalStorageNamespace": storage_namespace});
        let spec = json!({"suspend": true, "gcsFaultToleranceOptions": options});
        self.rig.create(json!({"spec": spec})).await;
    }

    fn sweep(&self, args: &[&str]) -> Command {
        sweep(&self.rig, &format!("127.0.0.1:{}", self.redis.port), args)
    }

    async fn has_only(&self, storage_namespaces: &[&str]) {
        let mut keys = self.redis.keys().await;
        keys.remove(MARKERS);
        assert_eq!(keys, filled(storage_namespaces));
    }
}

fn sweep(rig: &Rig<'_>, address: &str, args: &[&str]) -> Command {
    let mut command = Command::new(RAYWARD);
    command.args(["sweep", address]).args(args).env("KUBECONFIG", rig.sandbox.kubeconfig());
    command.env_remove("REDIS_USERNAME").env_remove("REDIS_PASSWORD");
    command.stdin(Stdio::null()).kill_on_drop(true);
    command
}

/// Checks the exit code, and gives standard output and standard error.
async fn exits(code: i32, command: &mut Command) -> (String, String) {
    let Output { status, stdout, stderr } = command.output().await.unwrap();
    let printed = (String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap());
    assert_eq!(status.code(), Some(code), "{printed:?}");
    assert!(!format!("{printed:?}").contains("hunter2"), "{printed:?}");
    printed
}

#[tokio::test]
async fn it_removes_the_orphaned_and_the_named_and_never_what_is_in_use() {
    let scene = SweepFixture::new().await;
    let all = ["abroad", "headless", "kept", "orphan", "suspended", "un\x1b[2Jmarked"];
    scene.leave("abroad", |it| (it.installation, it.kubernetes) = ("theirs".into(), None)).await;
    scene.leave("kept", |it| it.keep = true).await;
    for name in ["headless", "orphan", "suspended"] {
        scene.leave(name, |_| {}).await;
    }
    scene.redis.fill(all[5]).await;
    scene.create_suspended_cluster("suspended").await;
    let head = "run head --image=ray --labels=ray.io/node-type=head \
        --env=RAY_external_storage_namespace=headless";
    scene.rig.kubectl(&head.split_whitespace().collect::<Vec<_>>()).await.unwrap();

    let (table, advice) = exits(1, &mut scene.sweep(&[])).await;
    assert_eq!(
        table,
        "STORAGE NAMESPACE   KEYS   VERDICT     ACTION   CLUSTER     INSTALLATION\n\
        abroad              2      elsewhere   leave    team/demo   theirs\n\
        headless            2      in-use      leave    team/demo   ours\n\
        kept                2      kept        leave    team/demo   ours\n\
        orphan              2      orphaned    remove   team/demo   ours\n\
        suspended           2      in-use      leave    team/demo   ours\n\
        un\\u{1b}[2Jmarked   2      unmarked    leave    -           -\n"
    );
    assert!(advice.contains("--yes"), "{advice}");
    scene.has_only(&all).await;

    let (json, _) = exits(0, &mut scene.sweep(&["--yes", "-o", "json"])).await;
    let items = serde_json::from_str::<Value>(&json).unwrap()["items"].take();
    assert_eq!([&items[3]["storageNamespace"], &items[3]["action"]], ["orphan", "removed"]);
    scene.has_only(&["abroad", "headless", "kept", "suspended", all[5]]).await;
    assert!(!exits(0, &mut scene.sweep(&[])).await.0.contains("orphan"), "its marker went too");

    let mut by_name = scene.sweep(&["--yes", "--installation=theirs"]);
    for name in ["headless", "kept", "suspended", all[5], "typo"] {
        by_name.args(["--storage-namespace", name]);
    }
    let (_, notes) = exits(1, &mut by_name).await;
    assert!(notes.contains("no storage namespace typo") && !notes.contains('\x1b'), "{notes}");
    scene.has_only(&["headless", "suspended"]).await;
}

#[tokio::test]
async fn it_removes_a_pinned_storage_namespace_only_by_its_name() {
    let scene = SweepFixture::new().await;
    scene.leave("chosen", |it| it.cluster_uid = "gone".into()).await;
    let (table, _) = exits(0, &mut scene.sweep(&["--yes", "--installation=ours"])).await;
    assert!(table.contains("retained"), "{table}");
    scene.has_only(&["chosen"]).await;
    exits(0, &mut scene.sweep(&["--yes", "--storage-namespace=chosen"])).await;
    assert!(scene.redis.keys().await.is_empty());
}

#[tokio::test]
async fn it_looks_again_after_the_answer() {
    let scene = SweepFixture::new().await;
    for name in ["forgotten", "marked-meanwhile", "reused-meanwhile"] {
        scene.leave(name, |_| {}).await;
    }
    let mut child = scene
        .sweep(&[])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut preview = BufReader::new(child.stdout.take().unwrap()).lines();
    while !preview.next_line().await.unwrap().unwrap().starts_with("reused-meanwhile") {}
    scene.create_suspended_cluster("reused-meanwhile").await;
    scene.leave("marked-meanwhile", |it| it.kubernetes = Some("there".into())).await;
    child.stdin.take().unwrap().write_all(b"y\n").await.unwrap();
    assert_eq!(child.wait().await.unwrap().code(), Some(1));
    scene.has_only(&["marked-meanwhile", "reused-meanwhile"]).await;
}

#[tokio::test]
async fn it_removes_nothing_unless_it_sees_every_namespace() {
    let scene = SweepFixture::new().await;
    scene.leave("unseen", |_| {}).await;
    let rig = &scene.rig;
    let token = rig.kubectl(&["create", "token", "default"]).await.unwrap();
    let config = rig.kubectl(&["config", "view", "--flatten", "-o", "json"]).await.unwrap();
    let mut config: Value = serde_json::from_str(&config).unwrap();
    config["users"][0]["user"] = json!({"token": token.trim()});
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, config.to_string()).unwrap();

    let mut sweep = scene.sweep(&["--yes", "--storage-namespace=unseen", "--kubeconfig"]);
    let (_, error) = exits(2, sweep.arg(file.path())).await;
    assert!(error.contains("cannot list rayclusters and pods in all namespaces"), "{error}");
    scene.has_only(&["unseen"]).await;
}

#[tokio::test]
async fn it_works_after_the_crds_have_gone() {
    let sandbox = Sandbox::builder(RAYWARD).start().await.unwrap();
    let scene = SweepFixture { rig: Rig::on(&sandbox).await, redis: RedisServer::start("").await };
    scene.leave("uninstalled", |_| {}).await;
    exits(0, &mut scene.sweep(&["--yes"])).await;
    assert!(scene.redis.keys().await.is_empty());
}

#[tokio::test]
async fn it_takes_credentials_from_variables_and_files() {
    let (rig, certificates) = (Rig::idle().await, Certificates::new());
    let config =
        format!("tls-auth-clients yes\nuser default off\nuser ray on >{PASSWORD} ~* +@all");
    let redis = certificates.serve("server", &config).await;
    let [ca, cert, key, password] =
        ["ca.crt", "client.crt", "client.key", "password"].map(|file| certificates.path(file));
    std::fs::write(&password, format!("{PASSWORD}\n")).unwrap();
    let with = |scheme: &str, args: &[&str]| {
        let mut command = sweep(&rig, &format!("{scheme}://127.0.0.1:{}", redis.port), args);
        command.args(["--cert-file", &cert, "--key-file", &key]).env("REDIS_USERNAME", "ray");
        command.env("REDIS_PASSWORD", "hunter2");
        command
    };
    exits(0, with("rediss", &["--ca-file", &ca]).env("REDIS_PASSWORD", PASSWORD)).await;
    let (_, error) = exits(2, &mut with("rediss", &["--ca-file", &ca])).await;
    assert!(error.contains("refuses the user name or password"), "{error}");
    let (_, error) = exits(2, &mut with("redis", &[])).await;
    assert!(error.contains("the TLS flags need"), "{error}");

    // As one of the system's roots, the CA vouches only for the name in the certificate.
    let mut by_system_roots = with("rediss", &["--password-file", &password]);
    let (_, error) = exits(2, by_system_roots.env("SSL_CERT_FILE", &ca)).await;
    assert!(error.contains("for another name"), "{error}");
    exits(0, by_system_roots.args(["--server-name", SERVER_NAME])).await;
}
