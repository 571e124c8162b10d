//! What keeps `unstick` from causing a loss, with a real Redis behind `--redis`.

use std::ops::Deref;

use ray_client::redis::{Marker, Store};
use rayward_api::keys;
use rayward_sandbox::Simulate;
use serde_json::{Value, json};

use super::{REDIS_FINALIZER, Run};
use crate::redis_server::RedisServer;
use crate::rig::{Rig, eventually, groups, merged, template};

const DEMO: &str = "raycluster/demo";

struct RescueFixture {
    rig: Rig<'static>,
    redis: RedisServer,
    /// A storage namespace that no other test has.
    pinned: String,
}

impl Deref for RescueFixture {
    type Target = Rig<'static>;

    fn deref(&self) -> &Self::Target {
        &self.rig
    }
}

impl RescueFixture {
    async fn new() -> Self {
        let (rig, redis) = tokio::join!(Rig::idle(), RedisServer::start("requirepass hunter2"));
        let pinned = format!("rescue-{}", rig.namespace);
        redis.fill(&pinned).await;
        Self { rig, redis, pinned }
    }

    /// Makes a cluster on the pinned name, after a merge patch.
    async fn add(&self, rig: &Rig<'_>, patch: Value) {
        let options = json!({"redisAddress": "redis:6379", "redisPassword": {"value": "hunter2"}, "externalStorageNamespace": self.pinned});
        rig.create(merged(
            merged(groups([]), json!({"spec": {"gcsFaultToleranceOptions": options}})),
            patch,
        ))
        .await;
    }

    async fn add_stuck(&self) {
        self.add(self, json!({})).await;
        self.wedge(DEMO, &[REDIS_FINALIZER]).await;
    }

    /// Gives `demo` a head on the pinned name, as KubeRay would.
    async fn add_head(&self, state: &Simulate) {
        let uid = self.field(DEMO, ".metadata.uid").await;
        let env = json!([
            {"name": "RAY_REDIS_ADDRESS", "value": "redis:6379"},
            {"name": "REDIS_PASSWORD", "value": "hunter2"},
            {"name": "RAY_external_storage_namespace", "value": self.pinned},
        ]);
        let head = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {
            "name": "head", "labels": {keys::CLUSTER: "demo", keys::NODE_TYPE: "head"},
            "annotations": merged(state.annotations(), json!({keys::FT_ENABLED: "true"})),
            "ownerReferences": [{"apiVersion": "ray.io/v1", "kind": "RayCluster", "name": "demo", "uid": uid, "controller": true}],
        }});
        self.apply(&merged(template(json!({"env": env})), head)).await.unwrap();
        self.kubectl(&["wait", "pod/head", "--for=condition=Ready", "--timeout=100s"])
            .await
            .unwrap();
    }

    async fn run(&self, args: &[&str]) -> Run {
        self.run_and(args, async {}).await
    }

    async fn run_and(&self, args: &[&str], meanwhile: impl Future<Output = ()>) -> Run {
        let redis = format!("--redis=127.0.0.1:{}", self.redis.port);
        self.unstick_and(self.on_host(), &[&[redis.as_str()], args].concat(), meanwhile, "y\n")
            .await
    }

    /// The flag that is a person's word on the pinned name.
    fn word(&self) -> String {
        format!("--storage-namespace={}", self.pinned)
    }

    async fn has_keys(&self) -> bool {
        self.redis.keys().await.contains(&format!("RAY{}@KV", self.pinned))
    }
}

#[tokio::test]
async fn keys_stay_while_anything_else_may_use_them() {
    let (bench, neighbour) = tokio::join!(RescueFixture::new(), Rig::idle());
    let word = bench.word();

    bench.add_stuck().await;
    assert!(bench.run(&[]).await.freed("leaked").contains("--storage-namespace"));

    bench.add_stuck().await;
    bench
        .amend(DEMO, json!({"metadata": {"annotations": {"rayward.dev/redis-cleanup": "keep"}}}))
        .await;
    assert!(bench.run(&[&word]).await.freed("needless").contains("kept"));

    let metadata = json!({"name": "job", "annotations": {"rayward.dev/redis-cleanup": "keep"}});
    let spec = json!({"entrypoint": "true", "clusterSelector": {keys::CLUSTER: "demo"}});
    bench.apply(&json!({"apiVersion": "ray.io/v1", "kind": "RayJob", "metadata": metadata, "spec": spec})).await.unwrap();
    let uid = bench.field("rayjob/job", ".metadata.uid").await;
    let owner = json!({"apiVersion": "ray.io/v1", "kind": "RayJob", "name": "job", "uid": uid, "controller": true});
    bench.add(&bench, json!({"metadata": {"ownerReferences": [owner]}})).await;
    bench.wedge(DEMO, &[REDIS_FINALIZER]).await;
    assert!(bench.run(&[&word]).await.freed("needless").contains("its owner's annotation"));

    // A cluster that comes after the preview counts too.
    bench.add_stuck().await;
    let late =
        bench.run_and(&[&word], bench.add(&neighbour, json!({"spec": {"suspend": true}}))).await;
    assert!(late.failure().contains("same storage namespace"));
    assert!(
        bench
            .run(&[&word])
            .await
            .freed("leaked")
            .contains(&format!("{}/demo", neighbour.namespace))
    );

    // With rights in one namespace, that neighbour cannot be seen.
    bench.add_stuck().await;
    bench
        .kubectl(&[
            "create",
            "rolebinding",
            "tenant",
            "--clusterrole=cluster-admin",
            "--user=tenant",
        ])
        .await
        .unwrap();
    let tenant = format!("--kubeconfig={}", bench.kubeconfig_as("tenant").await.display());
    assert!(bench.run(&[&word, &tenant]).await.freed("leaked").contains("other namespaces"));
    neighbour.kubectl(&["delete", DEMO]).await.unwrap();

    let marker = Marker {
        installation: "elsewhere".to_owned(),
        cluster_uid: "theirs".to_owned(),
        storage_namespace: bench.pinned.clone(),
        namespace: "ml".to_owned(),
        name: "theirs".to_owned(),
        kubernetes: None,
        keep: false,
        erasing: false,
    };
    let mut target = bench.redis.target();
    target.password = Some("hunter2".to_owned());
    let mut store = Store::connect(&target).await.unwrap();
    bench.add_stuck().await;
    let late = bench.run_and(&[&word], async { store.mark(&marker).await.unwrap() }).await;
    assert!(late.failure().contains("has marked it"));
    assert!(bench.run(&[&word]).await.freed("leaked").contains("has marked it"));
    store.unmark(&marker).await.unwrap();
    assert!(bench.has_keys().await);

    bench.add_stuck().await;
    bench.redis.fill("bystander").await;
    bench.run(&[&word]).await.freed("done");
    assert!(!bench.has_keys().await && bench.redis.keys().await.len() == 2);
}

#[tokio::test]
async fn keys_stay_while_its_own_head_may_run() {
    let bench = RescueFixture::new().await;
    let word = bench.word();
    bench.add(&bench, json!({})).await;
    bench.add_head(&Simulate::Ready).await;
    bench.amend(DEMO, json!({"metadata": {"finalizers": [REDIS_FINALIZER]}})).await;
    bench.kubectl(&["delete", DEMO, "--cascade=orphan", "--wait=false"]).await.unwrap();
    let is_orphaned = async || {
        (!bench.field(DEMO, ".metadata.finalizers").await.contains("orphan")).then_some(())
    };
    eventually("the head to be orphaned", is_orphaned).await;
    assert!(bench.run(&[&word]).await.freed("leaked").contains("lives on"));
    bench.kubectl(&["delete", "pod/head"]).await.unwrap();

    bench.add(&bench, json!({})).await;
    bench.add_head(&Simulate::StuckTerminating).await;
    bench.wedge(DEMO, &[REDIS_FINALIZER]).await;
    let slow_head = async {
        let is_deleted = async || {
            Some(bench.field("pod/head", ".metadata.deletionTimestamp").await)
                .filter(|it| !it.is_empty())
        };
        eventually("the head's deletion", is_deleted).await;
        assert!(bench.has_keys().await && bench.still_has(DEMO).await);
        bench.simulate("head", &Simulate::Ready).await;
    };
    let args = [word.as_str()];
    let (run, ()) = tokio::join!(bench.run(&args), slow_head);
    run.freed("done");
    assert!(!bench.has_keys().await);
}

#[tokio::test]
async fn only_what_was_shown_and_saved_is_touched() {
    let bench = RescueFixture::new().await;
    let word = bench.word();
    bench.add(&bench, json!({"metadata": {"finalizers": [REDIS_FINALIZER]}})).await;
    let (all, named) = (bench.run(&[&word]).await, bench.run(&[&word, DEMO]).await);
    assert!(all.code == 0 && all.items.is_empty(), "{}", all.stderr);
    assert!(named.code == 2 && named.stderr.contains("not being deleted"), "{}", named.stderr);

    bench.wedge(DEMO, &[REDIS_FINALIZER]).await;
    let edit = bench.amend(DEMO, json!({"metadata": {"labels": {"edited": "yes"}}}));
    assert!(bench.run_and(&[&word], edit).await.failure().contains("has changed"));

    std::fs::write(bench.rescued_folder(), "a file is in the folder's place").unwrap();
    assert!(bench.run(&[&word]).await.failure().contains("cannot save a copy"));
    std::fs::remove_file(bench.rescued_folder()).unwrap();

    let namesake = async {
        bench.amend(DEMO, json!({"metadata": {"finalizers": []}})).await;
        bench.add_stuck().await;
    };
    assert_eq!(bench.run_and(&[&word], namesake).await.items[0]["result"], "gone");

    let elsewhere = json!({"metadata": {"name": "other"}, "spec": {"gcsFaultToleranceOptions": {"redisAddress": "other:6379"}}});
    bench.add(&bench, elsewhere).await;
    bench.wedge("raycluster/other", &[REDIS_FINALIZER]).await;
    let mixed = bench.run(&[&word]).await;
    assert!(mixed.code == 2 && mixed.stderr.contains("several"), "{}", mixed.stderr);
    let wholesale = bench.run(&["--finalizer=kubernetes.io/pvc-protection"]).await;
    assert!(wholesale.code == 2 && wholesale.stderr.contains("KIND/NAME"), "{}", wholesale.stderr);
    assert!(bench.has_keys().await && bench.still_has(DEMO).await);
}

#[tokio::test]
async fn a_finalizer_whose_controller_is_at_work_is_left_alone() {
    let rig = Rig::idle().await;
    rig.kubectl(&["create", "configmap", "busy", "--from-literal=a=b"]).await.unwrap();
    rig.wedge("configmap/busy", &["example.com/hold"]).await;
    let controller = async {
        for step in 0.. {
            let progress = format!("progress={step}");
            rig.kubectl(&[
                "annotate",
                "--overwrite",
                "--field-manager=backup",
                "configmap/busy",
                &progress,
            ])
            .await
            .unwrap();
            tokio::time::sleep(std::time::Duration::from_secs(1)).await;
        }
    };
    let args = ["configmap/busy", "--finalizer=example.com/hold", "--yes", "--quiet-period=20s"];
    let run = tokio::select! {
        run = rig.unstick(rig.on_host(), &args) => run,
        () = controller => unreachable!(),
    };
    assert!(run.code == 1 && run.items.is_empty(), "{}", run.stderr);
    assert!(rig.still_has("configmap/busy").await);
}

#[tokio::test]
async fn a_namespace_that_has_the_finalizer_itself_does_not_stand_for_its_objects() {
    const FINALIZER: &str = "example.com/hold";
    let rig = Rig::idle().await;
    let namespace = format!("namespace/{}", rig.namespace);
    rig.kubectl(&["create", "configmap", "held"]).await.unwrap();
    rig.wedge("configmap/held", &[FINALIZER]).await;
    rig.wedge(&namespace, &[FINALIZER]).await;

    let args = [namespace.as_str(), "--finalizer", FINALIZER];
    assert_eq!(rig.unstick(rig.on_host(), &args).await.items.len(), 1);
    assert_eq!(rig.field(&namespace, ".metadata.finalizers").await, "");
    assert!(rig.still_has("configmap/held").await);
    rig.unstick(rig.on_host(), &args).await;
    rig.loses_its_namespace().await;
}

#[tokio::test]
async fn an_object_whose_namespace_was_forced_away_is_not_called_freed() {
    let rig = crate::rig::Rig::idle().await;
    let metadata = json!({"name": "held", "finalizers": ["example.com/hold"]});
    rig.apply(&json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}))
        .await
        .unwrap();
    rig.force_namespace_away("configmap/held").await;

    let folder = tempfile::tempdir().unwrap();
    let mut unstick = tokio::process::Command::new(crate::rig::RAYWARD);
    unstick.args([
        "unstick",
        "configmap/held",
        "--finalizer=example.com/hold",
        "--yes",
        "--quiet-period=0s",
        "-n",
        &rig.namespace,
    ]);
    let output = unstick
        .env("KUBECONFIG", rig.sandbox.kubeconfig())
        .current_dir(&folder)
        .output()
        .await
        .unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(!output.status.success() && printed.contains("its namespace is gone"), "{printed}");
}
