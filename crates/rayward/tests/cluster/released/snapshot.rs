//! What a release stored for one namespace, in etcd and in Redis, as a file.
//!
//! The first line of the file is a [`Header`], and each other line is an object. Objects are restored
//! straight into etcd, since the API server would give them new UIDs.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use k8s_openapi::ByteString;
use rayward_sandbox::Target;
use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::rig::{Rig, eventually, merged};
use crate::teardown::redis::{Hashes, Redis};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cluster/released");
const KINDS: &str =
    "rayclusters,rayjobs,rayservices,raycronjobs,pods,services,secrets,serviceaccounts,jobs";
const ETCD_PORT: u16 = 2379;

#[derive(Serialize, Deserialize)]
struct Header {
    time: Timestamp,
    redis: Hashes,
}

pub(super) async fn save(release: &str, rig: &Rig<'_>, redis: &Redis) {
    let list: Value =
        serde_json::from_str(&rig.kubectl(&["get", KINDS, "-o", "json"]).await.unwrap()).unwrap();
    let header = json!(Header { time: Timestamp::now(), redis: redis.hashes() });
    let objects = list["items"].as_array().unwrap().iter().cloned().map(with_readable_data);
    let lines: Vec<_> = [header].into_iter().chain(objects).map(|it| format!("{it}\n")).collect();
    let path = path(release, rig);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, lines.concat()).unwrap();
}

/// Restores a snapshot as if it had been taken a moment ago.
pub(super) async fn restore(release: &str, rig: &Rig<'_>, redis: &Redis) {
    let text = std::fs::read_to_string(path(release, rig)).unwrap();
    let header: Header = serde_json::from_str(text.lines().next().unwrap()).unwrap();
    redis.restore(&header.redis);
    let text = with_times_moved(&text, Timestamp::now().as_second() - header.time.as_second());
    let objects: Vec<_> =
        text.lines().skip(1).map(|line| as_stored(serde_json::from_str(line).unwrap())).collect();

    // Until its pod has arrived, a Job must not be the Job controller's, which would create another.
    let unmanaged = |object: &Value| match object["kind"].as_str() {
        Some("Job") => merged(object.clone(), json!({"spec": {"managedBy": "example.com/nobody"}})),
        _ => object.clone(),
    };
    put(rig, &objects.iter().map(unmanaged).collect::<Vec<_>>()).await;
    let pods = objects.iter().filter(|object| object["kind"] == "Pod").count();
    eventually("the pods", async || (rig.pods("").await.len() == pods).then_some(())).await;
    put(rig, &objects.into_iter().filter(|object| object["kind"] == "Job").collect::<Vec<_>>())
        .await;
}

fn path(release: &str, rig: &Rig<'_>) -> PathBuf {
    [FOLDER, release, &format!("{}.jsonl", rig.namespace)].iter().collect()
}

/// Moves a Secret's data to `stringData`, where it can be read and its times can be moved.
fn with_readable_data(object: Value) -> Value {
    let data = BTreeMap::<String, ByteString>::deserialize(&object["data"]).ok();
    let as_text = |(key, bytes): (String, ByteString)| (key, String::from_utf8(bytes.0).unwrap());
    let text = data.map(|data| data.into_iter().map(as_text).collect::<BTreeMap<_, _>>());
    merged(object, json!({"metadata": {"resourceVersion": null}, "data": null, "stringData": text}))
}

fn as_stored(object: Value) -> Value {
    let text = BTreeMap::<String, String>::deserialize(&object["stringData"]).ok();
    let as_bytes = |(key, text): (String, String)| (key, ByteString(text.into_bytes()));
    let data = text.map(|text| text.into_iter().map(as_bytes).collect::<BTreeMap<_, _>>());
    merged(object, json!({"data": data, "stringData": null}))
}

fn with_times_moved(text: &str, seconds: i64) -> String {
    let time = Regex::new("(?-u)[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}").unwrap();
    let moved = |found: &Captures| {
        let time: jiff::civil::DateTime = found[0].parse().unwrap();
        (time + jiff::SignedDuration::from_secs(seconds)).to_string()
    };
    time.replace_all(text, moved).into_owned()
}

/// Writes objects in one transaction, so that the garbage collector finds every owner.
async fn put(rig: &Rig<'_>, objects: &[Value]) {
    let request = |object: &Value| {
        let plural = format!("{}s", object["kind"].as_str().unwrap().to_lowercase());
        let prefix = match plural.as_str() {
            "services" => "services/specs".to_owned(),
            _ if object["apiVersion"] == "ray.io/v1" => format!("ray.io/{plural}"),
            _ => plural,
        };
        let name = object["metadata"]["name"].as_str().unwrap();
        let key = format!("/registry/{prefix}/{}/{name}", rig.namespace);
        let [key, value] = [key, object.to_string()].map(|text| ByteString(text.into_bytes()));
        json!({"request_put": {"key": key, "value": value}})
    };
    let transaction = json!({"success": objects.iter().map(request).collect::<Value>()});
    let etcd = rig.sandbox.forward(&Target::Node { port: ETCD_PORT }, None).unwrap();
    let mut config = kube::Config::new(format!("http://{}", etcd.address()).parse().unwrap());
    config.proxy_url = None;
    let request = http::Request::post("/v3/kv/txn").body(transaction.to_string().into_bytes());
    kube::Client::try_from(config).unwrap().request_text(request.unwrap()).await.unwrap();
}
