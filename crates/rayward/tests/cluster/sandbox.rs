//! The sandbox itself: what its nodes do with pods, and that it dies whole.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use k8s_openapi::api::core::v1::Pod;
use kube::api::{DeleteParams, Patch, PatchParams, PostParams};
use kube::{Api, ResourceExt};
use rayward_sandbox::{Node, Sandbox, Simulate, Target, simulate, terminate};
use serde_json::{Value, from_value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::process::Command;
use tokio::sync::OnceCell;

const RAYWARD: &str = env!("CARGO_BIN_EXE_rayward");
const PATIENCE: Duration = Duration::from_secs(90);
const FIRST: &str = "/status/containerStatuses/0";

/// The default namespace of a sandbox that the tests share. Each test has object names of its own.
struct Rig {
    sandbox: &'static Sandbox,
    pods: Api<Pod>,
}

impl Rig {
    async fn new(node: Node) -> Result<Self> {
        static PROCESS: OnceCell<Sandbox> = OnceCell::const_new();
        static SIMULATED: OnceCell<Sandbox> = OnceCell::const_new();
        let shared = if node == Node::Process { &PROCESS } else { &SIMULATED };
        let sandbox =
            shared.get_or_try_init(|| Sandbox::builder(RAYWARD).node(node).ray([]).start()).await?;
        Ok(Self { sandbox, pods: Api::default_namespaced(sandbox.client()?) })
    }

    async fn create(&self, name: &str, spec: Value) -> Result<()> {
        let pod =
            from_value(json!({"metadata": {"name": name, "labels": {"app": name}}, "spec": spec}))?;
        Ok(self.pods.create(&PostParams::default(), &pod).await.map(drop)?)
    }

    /// Waits until the pod has `expected` at a JSON pointer, and gives the whole pod. One that is gone is `null`.
    async fn until(&self, name: &str, pointer: &str, expected: impl Into<Value>) -> Result<Value> {
        let (expected, deadline) = (expected.into(), Instant::now() + PATIENCE);
        loop {
            let pod = json!(self.pods.get_opt(name).await?);
            if pod.pointer(pointer) == Some(&expected) {
                return Ok(pod);
            } else if Instant::now() > deadline {
                bail!("pod {name} never had {expected} at {pointer}: {:#}", pod["status"]);
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }

    async fn until_first(
        &self,
        name: &str,
        pointer: &str,
        expected: impl Into<Value>,
    ) -> Result<Value> {
        let pod = self.until(name, &format!("{FIRST}/{pointer}"), expected).await?;
        pod.pointer(FIRST).cloned().context("no container status")
    }

    async fn kubectl(&self, words: &str) -> Result<String> {
        output(self.sandbox.kubectl().args(words.split(' '))).await
    }
}

async fn output(command: &mut Command) -> Result<String> {
    let output = command.output().await?;
    anyhow::ensure!(
        output.status.success(),
        "{}: {}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8(output.stdout)?)
}

fn shell(name: &str, script: &str) -> Value {
    json!({"name": name, "image": "redis", "command": ["bash", "-c", script]})
}

fn with(mut container: Value, more: Value) -> Value {
    if let (Some(fields), Value::Object(more)) = (container.as_object_mut(), more) {
        fields.extend(more);
    }
    container
}

#[tokio::test]
async fn a_container_gets_its_environment_and_volumes_and_leaves_the_host_alone() -> Result<()> {
    let rig = Rig::new(Node::Process).await?;
    let script = r#"echo $(GREETING) "$PASSWORD" "$HOSTNAME"; cd /usr/share/rayward-test
        cat scratch/note colour /info/name; echo; stat -f -c %T scratch; test -e /tmp/private || echo own
        touch /usr/bin/rayward-test colour 2>&1 | grep -c Read-only"#;
    let scratch = json!({"name": "scratch", "mountPath": "/usr/share/rayward-test/scratch"});
    let main = json!({
        "env": [
            {"name": "POD", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}},
            {"name": "GREETING", "value": "hello-$(POD)"},
            {"name": "PASSWORD", "valueFrom": {"secretKeyRef": {"name": "files", "key": "password"}}},
        ],
        "volumeMounts": [
            scratch,
            {"name": "settings", "mountPath": "/usr/share/rayward-test/colour", "subPath": "colour"},
            {"name": "info", "mountPath": "/info"},
        ],
    });
    let init =
        shell("init", "touch /tmp/private; echo note > /usr/share/rayward-test/scratch/note");
    let spec = json!({
        "restartPolicy": "Never",
        "initContainers": [with(init, json!({"volumeMounts": [scratch]}))],
        "containers": [with(shell("main", script), main)],
        "volumes": [
            {"name": "scratch", "emptyDir": {"medium": "Memory", "sizeLimit": "1Mi"}},
            {"name": "settings", "configMap": {"name": "files"}},
            {"name": "info", "downwardAPI": {"items": [{"path": "name", "fieldRef": {"fieldPath": "metadata.name"}}]}},
        ],
    });
    rig.create("files", spec).await?;

    rig.until_first(
        "files",
        "state/waiting/message",
        "volume settings: configmap \"files\" not found",
    )
    .await?;
    rig.kubectl("create configmap files --from-literal=colour=blue,").await?;
    let waiting =
        rig.until_first("files", "state/waiting/reason", "CreateContainerConfigError").await?;
    assert_eq!(waiting["state"]["waiting"]["message"], "secret \"files\" not found");
    rig.kubectl("create secret generic files --from-literal=password=$(POD)").await?;

    rig.until("files", "/status/phase", "Succeeded").await?;
    let log = rig.sandbox.logs("default", "files", Some("main")).await?;
    assert_eq!(log, "hello-files $(POD) files\nnote\nblue,files\ntmpfs\nown\n2\n");
    assert!(!Path::new("/usr/share/rayward-test").exists());
    Ok(())
}

#[tokio::test]
async fn a_service_is_reachable_by_name_from_a_pod_the_node_and_the_host() -> Result<()> {
    let rig = Rig::new(Node::Process).await?;
    let probe = json!({"tcpSocket": {"port": "redis"}, "periodSeconds": 1});
    let ports = json!([{"name": "redis", "containerPort": 6379}]);
    rig.create("store", json!({"containers": [{"name": "redis", "image": "redis:7", "ports": ports, "readinessProbe": probe}]})).await?;
    rig.kubectl("create service clusterip store --tcp=7000:6379").await?;
    let writer =
        shell("writer", "until redis-cli -t 1 -h store -p 7000 set key value; do sleep 0.2; done");
    rig.create("writer", json!({"restartPolicy": "Never", "containers": [writer]})).await?;
    rig.until("writer", "/status/phase", "Succeeded").await?;

    let exec = ["sandbox", "exec", "store", "--", "sh", "-c", "redis-cli get key; exit 7"];
    let read = Command::new(RAYWARD)
        .args(exec)
        .env("KUBECONFIG", rig.sandbox.kubeconfig())
        .output()
        .await?;
    assert_eq!(
        (read.stdout.as_slice(), read.status.code()),
        (b"value\n".as_slice(), Some(7)),
        "{read:?}"
    );

    let ping = "exec 3<>/dev/tcp/store.default/7000; echo PING >&3; head -c 5 <&3";
    assert_eq!(output(rig.sandbox.on_node("bash")?.args(["-c", ping])).await?, "+PONG");

    let (namespace, name) = (String::from("default"), String::from("store"));
    let service = Target::Service { namespace: namespace.clone(), name: name.clone(), port: 7000 };
    for target in [service, Target::Pod { namespace, name, port: 6379 }] {
        let forward = rig.sandbox.forward(&target, None)?;
        let mut stream = BufReader::new(TcpStream::connect(forward.address()).await?);
        stream.write_all(b"PING\r\n").await?;
        assert_eq!(stream.lines().next_line().await?.as_deref(), Some("+PONG"), "{target:?}");
    }
    Ok(())
}

#[tokio::test]
async fn kubectl_runs_commands_copies_files_and_forwards_ports() -> Result<()> {
    let rig = Rig::new(Node::Process).await?;
    let redis = json!({
        "name": "redis",
        "image": "redis",
        "args": ["--bind", "127.0.0.1"],
        "readinessProbe": {"exec": {"command": ["redis-cli", "ping"]}, "periodSeconds": 1},
    });
    rig.create("reached", json!({"containers": [redis]})).await?;
    rig.until_first("reached", "ready", true).await?;
    let folder = tempfile::tempdir()?;
    let bytes: Vec<u8> = (0..=250).cycle().take(3_000_000).collect();
    fs::write(folder.path().join("sent"), &bytes)?;

    for websockets in ["true", "false"] {
        let kubectl = |words: &str| {
            let mut kubectl = rig.sandbox.kubectl();
            kubectl.args(words.split(' ')).current_dir(folder.path()).kill_on_drop(true);
            kubectl.env("KUBECTL_REMOTE_COMMAND_WEBSOCKETS", websockets);
            kubectl.env("KUBECTL_PORT_FORWARD_WEBSOCKETS", websockets);
            kubectl
        };
        let script = "hostname; echo oops >&2; exit 7";
        let ran = kubectl("exec reached -- sh -c").arg(script).output().await?;
        assert_eq!((ran.stdout.as_slice(), ran.status.code()), (&b"reached\n"[..], Some(7)));
        assert!(ran.stderr.starts_with(b"oops\n"), "{ran:?}");

        output(&mut kubectl(&format!("cp sent reached:{websockets}"))).await?;
        output(&mut kubectl(&format!("cp reached:{websockets} {websockets}"))).await?;
        assert!(fs::read(folder.path().join(websockets))? == bytes);

        let mut forward = kubectl("port-forward --address=127.0.0.1 reached :6379")
            .stdout(Stdio::piped())
            .spawn()?;
        let mut lines = BufReader::new(forward.stdout.take().context("no output")?).lines();
        let first = lines.next_line().await?.context("kubectl ended")?;
        let address = first.split(' ').nth(2).context("no address")?;
        // Enough connections for their headers to go round the inflater's window.
        for _ in 0..250 {
            let mut stream = BufReader::new(TcpStream::connect(address).await?);
            stream.write_all(b"PING\r\n").await?;
            assert_eq!(stream.lines().next_line().await?.as_deref(), Some("+PONG"));
        }
    }
    Ok(())
}

#[tokio::test]
async fn a_watch_that_names_no_version_starts_with_what_exists() -> Result<()> {
    let rig = Rig::new(Node::Simulated).await?;
    rig.kubectl("create role watched --verb=get --resource=pods").await?;
    // A write to another kind leaves the server's cache of this one behind etcd.
    rig.kubectl("create priorityclass later").await?;
    let mut kubectl = rig.sandbox.kubectl();
    kubectl.args([
        "get",
        "--raw",
        "/apis/rbac.authorization.k8s.io/v1/namespaces/default/roles?watch=true",
    ]);
    let mut watch = kubectl.stdout(Stdio::piped()).kill_on_drop(true).spawn()?;
    let mut lines = BufReader::new(watch.stdout.take().context("no output")?).lines();
    let event: Value = serde_json::from_str(&lines.next_line().await?.context("kubectl ended")?)?;
    assert_eq!(event["type"], "ADDED", "{event}");
    Ok(())
}

#[tokio::test]
async fn the_node_has_no_route_out_and_its_programs_can_be_signalled() -> Result<()> {
    let sandbox = Rig::new(Node::Process).await?.sandbox;
    let routes = output(sandbox.on_node("cat")?.arg("/proc/net/route")).await?;
    assert!(routes.lines().all(|route| route.split('\t').nth(1) != Some("00000000")), "{routes}");

    let script = "trap 'exit 3' TERM; echo $$; while :; do sleep 0.1; done";
    for graceful in [true, false] {
        let mut program =
            sandbox.on_node("bash")?.args(["-c", script]).stdout(Stdio::piped()).spawn()?;
        let mut lines = BufReader::new(program.stdout.take().context("no output")?).lines();
        assert!(lines.next_line().await?.is_some());
        if graceful {
            terminate(&program)?;
        } else {
            program.start_kill()?;
        }
        assert_eq!(program.wait().await?.code(), graceful.then_some(3));
        assert_eq!(
            tokio::time::timeout(PATIENCE, lines.next_line()).await??,
            None,
            "it still holds its output"
        );
    }
    Ok(())
}

#[tokio::test]
async fn a_crashing_container_backs_off_with_its_log_as_the_message() -> Result<()> {
    let rig = Rig::new(Node::Process).await?;
    let crash = shell("main", "echo starting; echo no token > /dev/stderr; exit 3");
    let crash = with(crash, json!({"terminationMessagePolicy": "FallbackToLogsOnError"}));
    rig.create("crash", json!({"containers": [crash]})).await?;

    let status = rig.until_first("crash", "state/waiting/reason", "CrashLoopBackOff").await?;
    let last = &status["lastState"]["terminated"];
    assert_eq!(json!([last["exitCode"], last["message"]]), json!([3, "starting\nno token\n"]));
    assert!(status["restartCount"].as_i64() >= Some(1));
    assert_eq!(rig.kubectl("logs crash --previous --tail=1").await?, "no token\n");
    Ok(())
}

#[tokio::test]
async fn what_cannot_start_says_why() -> Result<()> {
    let rig = Rig::new(Node::Process).await?;
    rig.create(
        "old-ray",
        json!({"containers": [{"name": "ray", "image": "rayproject/ray:2.0.0"}]}),
    )
    .await?;
    let typo = json!({"name": "main", "image": "redis", "command": ["no-such-program"]});
    rig.create("typo", json!({"restartPolicy": "Never", "containers": [typo]})).await?;

    let status = rig.until_first("old-ray", "state/waiting/reason", "ImagePullBackOff").await?;
    assert!(status.to_string().contains("Ray 2.0.0 is not installed"), "{status}");
    let status = rig.until_first("typo", "state/terminated/reason", "StartError").await?;
    assert!(status.to_string().contains("no-such-program"), "{status}");
    rig.pods.delete("old-ray", &DeleteParams::default()).await?;
    rig.until("old-ray", "", Value::Null).await.map(drop)
}

#[tokio::test]
async fn probes_decide_readiness_and_restarts() -> Result<()> {
    let rig = Rig::new(Node::Process).await?;
    let timing = json!({"periodSeconds": 1, "timeoutSeconds": 30, "failureThreshold": 1});
    let probe =
        |script: &str| with(json!({"exec": {"command": ["sh", "-c", script]}}), timing.clone());
    let probes = json!({"readinessProbe": probe("test -e /tmp/flag"), "livenessProbe": probe("! test -s /tmp/flag")});
    let main = with(shell("main", "trap 'exit 0' TERM; sleep 600 & wait"), probes);
    rig.create("probed", json!({"containers": [main]})).await?;
    let run = async |script| {
        output(&mut rig.sandbox.exec("default", "probed", None, ["sh", "-c", script]).await?).await
    };

    assert_eq!(rig.until_first("probed", "started", true).await?["ready"], false);
    run("touch /tmp/flag").await?;
    assert_eq!(rig.until_first("probed", "ready", true).await?["restartCount"], 0);
    run("echo dead > /tmp/flag").await?;
    assert_eq!(rig.until_first("probed", "restartCount", 1).await?["ready"], false);
    Ok(())
}

#[tokio::test]
async fn deletion_runs_pre_stop_then_sigterm_then_sigkill_and_stops_sidecars_last() -> Result<()> {
    let rig = Rig::new(Node::Process).await?;
    let shared = json!([{"name": "shared", "mountPath": "/shared"}]);
    let hook =
        json!({"preStop": {"exec": {"command": ["sh", "-c", "echo preStop > /shared/story"]}}});
    let stubborn = shell(
        "main",
        "trap 'echo TERM >> /shared/story' TERM; echo up; while :; do sleep 0.1; done",
    );
    let sidecar =
        shell("sidecar", "trap 'cat /shared/story; exit' TERM; echo up; sleep 600 & wait");
    let spec = json!({
        "terminationGracePeriodSeconds": 5,
        "initContainers": [with(sidecar, json!({"restartPolicy": "Always", "volumeMounts": shared}))],
        "containers": [with(stubborn, json!({"lifecycle": hook, "volumeMounts": shared}))],
        "volumes": [{"name": "shared", "emptyDir": {}}],
    });
    rig.create("stubborn", spec).await?;
    rig.until_first("stubborn", "ready", true).await?;
    let mut follower = rig
        .sandbox
        .kubectl()
        .args(["logs", "-f", "stubborn", "-c", "sidecar"])
        .stdout(Stdio::piped())
        .spawn()?;
    let mut story = BufReader::new(follower.stdout.take().context("no output")?).lines();
    assert_eq!(story.next_line().await?.as_deref(), Some("up"));

    let asked = Instant::now();
    rig.pods.delete("stubborn", &DeleteParams::default()).await?;
    rig.until("stubborn", "", Value::Null).await?;
    assert!(asked.elapsed() >= Duration::from_secs(5));
    for expected in [Some("preStop"), Some("TERM"), None] {
        assert_eq!(story.next_line().await?.as_deref(), expected);
    }
    Ok(())
}

#[tokio::test]
async fn a_pod_reaches_the_api_server_as_its_service_account() -> Result<()> {
    let rig = Rig::new(Node::Process).await?;
    rig.kubectl("create serviceaccount visitor").await?;
    let operator = json!({"name": "operator", "image": "rayward", "args": ["run"]});
    rig.create("visitor", json!({"serviceAccountName": "visitor", "containers": [operator]}))
        .await?;

    // It has no rights, so the API server's refusal shows whom it took the pod for.
    let deadline = Instant::now() + PATIENCE;
    loop {
        let log = rig.sandbox.logs("default", "visitor", None).await.unwrap_or_default();
        if log.contains("system:serviceaccount:default:visitor") {
            return Ok(rig.pods.delete("visitor", &DeleteParams::default()).await.map(drop)?);
        }
        assert!(Instant::now() < deadline, "{log}");
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
}

#[tokio::test]
async fn a_simulated_pod_waits_for_its_gates_and_then_does_as_it_is_told() -> Result<()> {
    let rig = Rig::new(Node::Simulated).await?;
    let containers = json!([{"name": "ray", "image": "anything"}]);
    rig.create(
        "steered",
        json!({"schedulingGates": [{"name": "example.com/gate"}], "containers": containers}),
    )
    .await?;
    rig.create("ungated", json!({"containers": containers})).await?;
    rig.until_first("ungated", "ready", true).await?;
    assert_eq!(json!(rig.pods.get("steered").await?)["spec"]["nodeName"], Value::Null);
    rig.pods
        .patch(
            "steered",
            &PatchParams::default(),
            &Patch::Merge(json!({"spec": {"schedulingGates": null}})),
        )
        .await?;
    rig.until_first("steered", "ready", true).await?;

    simulate::restart(&rig.pods, "steered").await?;
    assert_eq!(rig.until_first("steered", "ready", true).await?["restartCount"], 1);
    simulate::set(&rig.pods, "steered", &Simulate::CrashLoopBackOff(Some("no token".into())))
        .await?;
    rig.until_first("steered", "lastState/terminated/message", "no token").await?;

    simulate::set(&rig.pods, "steered", &Simulate::StuckTerminating).await?;
    for name in ["steered", "ungated"] {
        rig.pods.delete(name, &DeleteParams::default()).await?;
    }
    rig.until("ungated", "", Value::Null).await?;
    assert!(rig.pods.get("steered").await?.annotations().contains_key(simulate::ANNOTATION));
    simulate::set(&rig.pods, "steered", &Simulate::Ready).await?;
    rig.until("steered", "", Value::Null).await?;

    let audit = fs::read_to_string(rig.sandbox.audit_log())?;
    let events = audit.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let ours = events.filter(|event| {
        event["user"]["username"] == "admin" && event["objectRef"]["name"] == "ungated"
    });
    assert_eq!(ours.map(|event| event["verb"].clone()).collect::<Vec<_>>(), ["create", "delete"]);
    Ok(())
}

#[tokio::test]
async fn killing_the_caller_leaves_no_process_and_no_files() -> Result<()> {
    let mut caller =
        Command::new(RAYWARD).arg("sandbox").stdout(Stdio::piped()).kill_on_drop(true).spawn()?;
    let mut lines = BufReader::new(caller.stdout.take().context("no output")?).lines();
    let kubeconfig = loop {
        let line = lines.next_line().await?.context("it printed no kubeconfig")?;
        if let Some((_, path)) = line.split_once("KUBECONFIG=") {
            break PathBuf::from(path.trim_matches('\''));
        }
    };
    let access = rayward_sandbox::Access::open(RAYWARD, &kubeconfig).await?;
    let pods = Api::<Pod>::default_namespaced(access.client()?);
    let pod = json!({"metadata": {"name": "store"}, "spec": {"containers": [{"name": "redis", "image": "redis"}]}});
    pods.create(&PostParams::default(), &from_value(pod)?).await?;

    let root = caller.id().context("it has ended")?;
    let name = |pid: &u32| fs::read_to_string(format!("/proc/{pid}/comm")).unwrap_or_default();
    eventually("Redis runs", || {
        descendants(root).iter().any(|pid| name(pid).starts_with("redis-server"))
    })
    .await;
    let family = descendants(root);
    caller.kill().await?;
    eventually("every process has ended", || family.iter().all(|&pid| parent(pid).is_none())).await;
    assert!(!kubeconfig.parent().context("no state directory")?.exists());
    Ok(())
}

async fn eventually(what: &str, holds: impl Fn() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !holds() {
        assert!(Instant::now() < deadline, "timed out waiting until {what}");
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

/// `None` for a process that has ended, whether or not it has been reaped.
fn parent(pid: u32) -> Option<u32> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let mut fields = stat.rsplit_once(") ")?.1.split(' ');
    fields.next().filter(|&state| state != "Z").and(fields.next())?.parse().ok()
}

fn descendants(root: u32) -> BTreeSet<u32> {
    let all = fs::read_dir("/proc")
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    all.filter(|&pid| {
        std::iter::successors(parent(pid), |&pid| parent(pid)).any(|ancestor| ancestor == root)
    })
    .collect()
}
