//! The commands that containers run.

use serde_json::{Value, json};

use super::container::{Container, guaranteed};
use crate::json::JsonExt;
use crate::settings::Settings;

const RAISE_FILE_LIMIT: &str = "ulimit -n ${RAY_START_ULIMIT_OPEN_FILES:-65536}";

/// Makes `container` run `script` in bash.
pub(super) fn run_script(container: &mut Container, script: &str, settings: &Settings) {
    let mode = if settings.login_shell { "-cl" } else { "-c" };
    container.0.set_at(&["command"], json!(["/bin/bash", mode, "--"]));
    container.0.set_at(&["args"], json!([script]));
}

/// The user's command, to run before Ray. It is `None` if that command starts Ray itself.
pub(super) fn prelude(ray: &Container) -> Option<String> {
    users_command(&ray.0).filter(|command| !command.contains("ray start"))
}

/// Makes the Ray container run `prelude`, which may be empty, then `setup`, and then `ray_start`.
pub(super) fn start_ray(
    ray: &mut Container,
    prelude: &str,
    setup: &str,
    ray_start: &str,
    settings: &Settings,
) {
    let and = if prelude.is_empty() { "" } else { " && " };
    run_script(ray, &format!("{prelude}{and}{RAISE_FILE_LIMIT}; {setup}; {ray_start}"), settings);
}

/// A script that starts `command` again whenever it ends, for a pod whose containers nothing restarts.
pub(super) fn for_ever(command: &str) -> String {
    // Bash runs a trap only between commands, or during `wait`.
    format!("trap 'exit 143' TERM; while true; do {command} & wait; sleep 5 & wait; done")
}

/// The container's command and arguments as shell text, or `None` if they are not lists of strings.
fn users_command(container: &Value) -> Option<String> {
    let mut text = String::new();
    for words in
        [&container["command"], &container["args"]].into_iter().filter(|words| !words.is_null())
    {
        for word in words.as_array()? {
            text.extend([" ", word.as_str()?, " "]);
        }
    }
    Some(text)
}

/// The init container that holds a worker back until the GCS answers. `host` and `port` are shell
/// words, and `is_early` says that the head has no address yet.
pub(super) fn gcs_wait(
    ray: &Container,
    host: &str,
    port: &str,
    is_early: bool,
    settings: &Settings,
) -> Container {
    let mut container =
        Container(json!({"name": "wait-gcs-ready", "resources": guaranteed("200m", "256Mi")}));
    container.inherit(
        ray,
        &["image", "imagePullPolicy", "securityContext", "env", "envFrom", "volumeMounts"],
    );
    // Cluster DNS may remember for half a minute that a name was missing, and no GCS is up this soon.
    let pause = if is_early { "sleep 2 & wait $!\n" } else { "" };
    // Process 1 ignores a SIGTERM that it does not handle.
    let script = format!(
        "gcs_host={host} gcs_port={port}\ntrap 'exit 143' TERM\n{pause}{}",
        include_str!("wait_for_gcs.sh")
    );
    run_script(&mut container, &script, settings);
    container
}
