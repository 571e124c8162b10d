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

/// The init container that holds a worker back until the GCS at `address` answers.
pub(super) fn gcs_wait(ray: &Container, address: &str, settings: &Settings) -> Container {
    let mut container =
        Container(json!({"name": "wait-gcs-ready", "resources": guaranteed("200m", "256Mi")}));
    container.inherit(
        ray,
        &["image", "imagePullPolicy", "securityContext", "env", "envFrom", "volumeMounts"],
    );
    // Errors are expected while the head starts, so they show only after two minutes. The trap is
    // there because process 1 ignores a SIGTERM that it does not handle, which would delay deletion.
    let script = format!(
        "trap 'exit 143' TERM\n\
         check() {{ ray health-check --address {address}; }}\n\
         until if ((SECONDS < 120)); then check >/dev/null 2>&1; else check; fi; do\n  \
           echo Waiting for the GCS at {address} \"(${{SECONDS}} s so far).\"\n  \
           sleep 5\n\
         done\n\
         echo 'The GCS is ready.'\n"
    );
    run_script(&mut container, &script, settings);
    container
}
