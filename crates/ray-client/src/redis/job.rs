//! The eraser as a script, for a Job that runs in the head's image.

use serde_json::json;

use super::{Marker, Reach, Target};

/// The script, to be run as `python -c SCRIPT`. It has no dollar sign, so Kubernetes expands nothing in it.
pub const SCRIPT: &str = include_str!("job.py");
/// The environment variable that holds [`Order::to_json`].
pub const ORDER_VARIABLE: &str = "RAYWARD_CLEANUP_ORDER";

const IN_USE_ELSEWHERE: i32 = 64;
/// The exit code for the first entry of `UNTOUCHED`. The others follow in order.
const FIRST_UNTOUCHED: i32 = 65;
const UNTOUCHED: [&str; 11] = [
    "the instructions in its Secret cannot be read, or name no storage namespace",
    "it ran out of time before it could start; check how long its pod takes to start",
    "it cannot connect to Redis; check the address, that Redis runs, and whether it expects TLS",
    "Redis is at a loopback, link-local, multicast or metadata address; use its Service's address",
    "TLS failed; check that the port speaks TLS, and the client certificate and its key",
    "Redis's certificate is not trusted; check the CA, the name and the expiry date",
    "Redis needs a password, or refuses this one; check the user name and the password",
    "Redis's ACL denies a command or a key that the cleanup needs; allow it",
    "Redis's ACL hides the markers, which tell who else uses the keys; allow HSCAN on RAYWARD:markers",
    "Redis has no single stable primary; try later, and check that a Sentinel watches only one",
    "the server does not answer as Redis does, or refuses a command; check the address",
];

/// What the script is to erase.
pub struct Order<'a> {
    /// The Redis to connect to. Its DNS search list is not used, since the pod has its own.
    pub target: &'a Target,
    /// Our own marker, which names the storage namespace. Its entry is removed.
    pub marker: &'a Marker,
    /// The UIDs of other clusters that are gone. Any other cluster's marker holds the keys.
    pub gone: &'a [String],
    /// How many times to try to connect, a second apart.
    pub connect_attempts: u8,
    /// No delete is sent after this time, in seconds since the Unix epoch.
    pub not_after: i64,
    /// Erase even if another cluster has marked the storage namespace.
    pub despite_markers: bool,
    /// A CA that is only in the image. The target's own comes first.
    pub ca_file: Option<&'a str>,
}

impl Order<'_> {
    /// Encodes the order for the script. The text holds credentials, so it belongs in a Secret. It
    /// has no dollar sign.
    pub fn to_json(&self) -> String {
        let Self { target, marker, .. } = self;
        let tls = target.tls.as_ref().map(|tls| {
            json!({
                "ca": tls.ca,
                "ca_file": self.ca_file,
                "client_cert": tls.client_cert,
                "client_key": tls.client_key,
                "server_name": tls.server_name,
            })
        });
        let order = json!({
            "host": target.host,
            "port": target.port,
            "tls": tls,
            "username": target.username(),
            "password": target.password(),
            "remote_only": target.reach == Reach::Remote,
            "gone": self.gone,
            "connect_attempts": self.connect_attempts,
            "cluster_uid": marker.cluster_uid,
            "storage_namespace": marker.storage_namespace,
            "marker_field": marker.field(),
            "marker_value": marker.value(),
            "erasing_value": Marker { erasing: true, ..(*marker).clone() }.value(),
            "not_after": self.not_after,
            "despite_markers": self.despite_markers,
        });
        order.to_string().replace('$', r"\u0024")
    }
}

/// How the script ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// The storage namespace has no keys now.
    Erased,
    /// Another cluster has marked it, and nothing was erased.
    InUseElsewhere,
    /// It gave up before any delete, for this reason, in which "it" is the Job.
    Untouched(&'static str),
    /// Some of the keys may be gone.
    Unknown,
}

impl Exit {
    /// Reads the container's exit code.
    pub fn from_code(code: i32) -> Self {
        match code {
            0 => Self::Erased,
            IN_USE_ELSEWHERE => Self::InUseElsewhere,
            _ => (FIRST_UNTOUCHED..)
                .zip(UNTOUCHED)
                .find_map(|(known, cause)| (known == code).then_some(Self::Untouched(cause)))
                .unwrap_or(Self::Unknown),
        }
    }
}
