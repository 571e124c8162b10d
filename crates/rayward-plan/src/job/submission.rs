//! What Ray is sent. It travels as JSON, so that no shell on the way reads any of it.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::Planner;
use crate::cluster::Container;
use crate::json::JsonExt;

/// The script that submits the job. Ray's CLI would quote the entrypoint again, each
/// release in its own way.
const SUBMIT: &str = include_str!("submit.py");
/// Variables that any container has. In an entrypoint they mean Ray's values, not the submitter's.
const AMBIENT: [&str; 8] =
    ["HOME", "HOSTNAME", "LD_LIBRARY_PATH", "OLDPWD", "PATH", "PWD", "PYTHONPATH", "SHLVL"];
const OPERATORS: [&str; 6] = [";", "&&", "||", "|", ">", ">>"];

/// Where and how a submitter runs.
pub(super) struct Script<'a> {
    pub(super) address: &'a str,
    pub(super) session: Option<&'a str>,
    /// Whether it exits with 1 if the job fails.
    pub(super) exits_with_job: bool,
}

/// The body for Ray's API, whose keys are also the arguments of its SDK.
pub(super) fn request(planner: &Planner) -> Value {
    let spec = &planner.job.spec;
    let amount = |amount: Option<f64>| amount.filter(|amount| *amount > 0.0);
    let mut request = json!({
        "entrypoint": spec.entrypoint.as_deref().unwrap_or_default(),
        "submission_id": planner.stored.job_id,
        "runtime_env": spec.runtime_env().ok(),
        "metadata": spec.metadata,
        "entrypoint_num_cpus": amount(spec.entrypoint_num_cpus),
        "entrypoint_num_gpus": amount(spec.entrypoint_num_gpus),
        "entrypoint_resources": spec.resources().ok(),
    });
    if let Some(fields) = request.as_object_mut() {
        fields.retain(|_, value| !value.is_null() && *value != json!({}));
    }
    request
}

/// Makes `container`, whose variables must be complete, submit the job and print its log.
pub(super) fn run_in(container: &mut Container, planner: &Planner, script: &Script) {
    let request = request(planner);
    let entrypoint = request["entrypoint"].as_str().unwrap_or_default();
    let order = json!({
        "address": format!("http://{}", script.address),
        "session": script.session,
        "exitsWithJob": script.exits_with_job,
        "variables": borrowed_variables(&request.to_string(), container),
        "unescapedEntrypoint": Some(unescaped(entrypoint)).filter(|it| it != entrypoint),
        "request": request,
    });
    let mode = if planner.settings.login_shell { "-cel" } else { "-ce" };
    container.0.set_at(&["command"], json!(["/bin/bash", mode, "--"]));
    let args =
        [r#"exec python -c "$0" "$1""#.to_owned(), literal(SUBMIT), literal(&order.to_string())];
    container.0.set_at(&["args"], json!(args));
}

/// Keeps Kubernetes from expanding `$(NAME)` in an argument or a variable.
pub(super) fn literal(text: &str) -> String {
    text.replace('$', "$$")
}

/// The variables that `text` mentions and the submitter's template sets, or may set through `envFrom`.
fn borrowed_variables<'a>(text: &'a str, container: &Container) -> BTreeSet<String> {
    let name_at = |rest: &'a str| {
        let rest = rest.strip_prefix(['{', '(']).unwrap_or(rest);
        let name = rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
        name.starts_with(|c: char| !c.is_ascii_digit()).then_some(name)
    };
    let has_unknown = !container.0["envFrom"].items().is_empty();
    let is_set = |name: &&str| container.has_env(name) || (has_unknown && !AMBIENT.contains(name));
    // Ray has its own token, and would show ours to whoever lists its jobs.
    let names =
        text.split('$').skip(1).filter_map(name_at).filter(|name| *name != "RAY_AUTH_TOKEN");
    names.filter(is_set).map(str::to_owned).collect()
}

/// The entrypoint without the escapes that carried `$` or an operator past KubeRay's shell to Ray's.
fn unescaped(entrypoint: &str) -> String {
    let (mut words, mut quote) = (vec![String::new()], None);
    let mut characters = entrypoint.chars().peekable();
    while let (Some(character), Some(word)) = (characters.next(), words.last_mut()) {
        match (character, quote) {
            ('\\', None | Some('"')) if characters.peek() == Some(&'$') => {}
            ('\\', None | Some('"')) => {
                word.extend([character].into_iter().chain(characters.next()))
            }
            (' ' | '\t' | '\n', None) => words.extend([character.to_string(), String::new()]),
            _ => {
                word.push(character);
                if quote.is_none() && matches!(character, '\'' | '"') {
                    quote = Some(character);
                } else if quote == Some(character) {
                    quote = None;
                }
            }
        }
    }
    let bare = |word: String| {
        let bare = word.replace(['\\', '\'', '"'], "");
        if OPERATORS.contains(&bare.as_str()) { bare } else { word }
    };
    words.into_iter().map(bare).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_templates_own_variables_are_borrowed() {
        let text = "$A ${B:-x} $(C) $(date) $1 $ $HOME $RAY_AUTH_TOKEN $AB";
        let borrowed = |container| Vec::from_iter(borrowed_variables(text, &Container(container)));
        let env = ["A", "B", "C", "UNUSED", "RAY_AUTH_TOKEN"].map(|name| json!({"name": name}));
        assert_eq!(borrowed(json!({"env": env})), ["A", "B", "C"]);
        assert_eq!(borrowed(json!({"envFrom": [{}]})), ["A", "AB", "B", "C", "date"]);
    }

    #[test]
    fn escapes_that_were_meant_for_the_submitters_shell_come_off() {
        assert_eq!(unescaped(r#"a \; b \&\& c '||' d \$X "\$Y""#), r#"a ; b && c || d $X "$Y""#);
        for same in
            [r#"python -c "print(\"a \; b\")" 'c \$X' d\ e \\$Z"#, "a &&\n b # it's", "a \\"]
        {
            assert_eq!(unescaped(same), same);
        }
    }
}
