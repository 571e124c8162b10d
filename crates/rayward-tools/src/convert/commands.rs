//! Turns the shell lines that started Ray into start parameters, and a command to run first.

use std::collections::BTreeMap;

use serde_json::Value;

use super::notes::Notes;
use super::shell::{self, Statement};

/// The flags of `ray start` that the operator sets itself.
const OPERATORS_FLAGS: [&str; 5] = ["head", "no-monitor", "address", "block", "autoscaling-config"];
/// Shell keywords. With one of these, what runs depends on more than the order of statements.
const CONTROL_WORDS: [&str; 9] = ["if", "then", "else", "for", "while", "until", "do", "case", "{"];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Start {
    /// The flags of `ray start`. Values are shell text, in a start parameter as on the command line.
    pub(super) params: BTreeMap<String, String>,
    /// The commands to run before Ray, in order.
    pub(super) prelude: Vec<String>,
    has_started: bool,
}

impl Start {
    /// Adds a list of shell lines.
    pub(super) fn read(&mut self, field: &str, lines: &Value, notes: &mut Notes) {
        for (index, line) in notes.list(field, lines).iter().enumerate() {
            let field = format!("{field}[{index}]");
            match line.as_str() {
                Some(line) => self.read_line(&field, line, notes),
                None => notes.fail(&field, "it must be text", "put it in quotes"),
            }
        }
    }

    /// Joins the prelude into one script, which stops at the first line that fails.
    pub(super) fn script(&self) -> Option<String> {
        let enclosed = |line: &String| {
            let is_simple = !line.contains(['#', '&', ';', '|', '\n']);
            if is_simple { line.clone() } else { format!("{{ {line}\n}}") }
        };
        (!self.prelude.is_empty())
            .then(|| self.prelude.iter().map(enclosed).collect::<Vec<_>>().join(" && "))
    }

    fn read_line(&mut self, field: &str, line: &str, notes: &mut Notes) {
        let statements = shell::statements(line).unwrap_or_default();
        let is_tangled = |it: &Statement| {
            it.words.first().is_some_and(|word| CONTROL_WORDS.contains(word))
                || (it.has_alternative && ray_command(it, "start").is_some())
        };
        if statements.iter().any(is_tangled) || !statements.iter().any(is_the_operators_job) {
            return self.keep(field, line.trim(), notes);
        }
        for statement in &statements {
            if let Some((assignments, arguments)) = ray_command(statement, "start") {
                for assignment in assignments {
                    self.keep(field, &format!("export {assignment}"), notes);
                }
                self.read_flags(field, arguments, notes);
            } else if !is_the_operators_job(statement) {
                self.keep(field, statement.text, notes);
            }
        }
    }

    fn keep(&mut self, field: &str, text: &str, notes: &mut Notes) {
        if text.contains("ray start") {
            let remedy = "put a plain `ray start` with its flags on a line of its own";
            return notes.fail(field, "the `ray start` here cannot be taken apart", remedy);
        }
        if text.lines().all(|line| line.trim().is_empty() || line.trim().starts_with('#')) {
            return;
        }
        if self.has_started {
            let remedy = "if it needs Ray, move it to a postStart hook or a RayJob";
            notes.warn(field, "this ran after Ray had started, and now runs before", remedy);
        }
        warn_of_head_ip(field, text, notes);
        self.prelude.push(text.to_owned());
    }

    fn read_flags(&mut self, field: &str, arguments: &[&str], notes: &mut Notes) {
        if std::mem::replace(&mut self.has_started, true) {
            return notes.fail(field, "Ray is started twice", "keep one `ray start`");
        }
        let mut arguments = arguments.iter().copied().peekable();
        while let Some(argument) = arguments.next() {
            let argument = if argument == "-v" { "--verbose" } else { argument };
            let Some(flag) = argument.strip_prefix("--") else {
                return notes.fail(
                    field,
                    "`ray start` has an argument that is not a flag",
                    "write each as --name=value",
                );
            };
            let (name, value) = flag.split_once('=').unwrap_or_else(|| {
                (
                    flag,
                    arguments
                        .next_if(|next| !next.starts_with("--") && *next != "-v")
                        .unwrap_or("true"),
                )
            });
            if name == "redis-password" {
                let cause = "--redis-password is left out, since Ray's head no longer runs a Redis";
                notes.warn(field, cause, "to restrict access, use authOptions");
            } else if !OPERATORS_FLAGS.contains(&name) {
                warn_of_head_ip(field, value, notes);
                self.params.insert(name.to_owned(), value.to_owned());
            }
        }
    }
}

/// The assignments before `ray VERB`, and the arguments after it.
fn ray_command<'a>(
    statement: &'a Statement<'a>,
    verb: &str,
) -> Option<(&'a [&'a str], &'a [&'a str])> {
    let (assignments, command) =
        statement.words.split_at(statement.words.iter().position(|it| !it.contains('='))?);
    match command {
        [program, found, arguments @ ..]
            if program.rsplit('/').next() == Some("ray") && *found == verb =>
        {
            Some((assignments, arguments))
        }
        _ => None,
    }
}

fn is_the_operators_job(statement: &Statement) -> bool {
    statement.words.starts_with(&["ulimit", "-n"])
        || ["start", "stop"].iter().any(|verb| ray_command(statement, verb).is_some())
}

fn warn_of_head_ip(field: &str, text: &str, notes: &mut Notes) {
    if text.contains("RAY_HEAD_IP") {
        notes.warn(
            field,
            "RAY_HEAD_IP is no longer set",
            "use FQ_RAY_IP, which holds the head's host name",
        );
    }
}
