//! Commands for a person to paste.

use std::fmt::Write as _;

use super::snapshot::Object;
use crate::tool::safe;

pub(super) struct Shell {
    /// How this program is run.
    pub(super) program: &'static str,
    /// What chooses the cluster.
    pub(super) flags: Vec<String>,
}

impl Shell {
    pub(super) fn kubectl(&self, namespace: Option<&str>, words: &[&str]) -> String {
        self.line("kubectl", namespace, words)
    }

    /// `kubectl VERB KIND/NAME FLAGS`.
    pub(super) fn kubectl_on(&self, verb: &str, object: &Object, flags: &[&str]) -> String {
        let reference = object.reference();
        self.kubectl(object.namespace.as_deref(), &[&[verb, reference.as_str()], flags].concat())
    }

    pub(super) fn unstick(&self, object: &Object, flags: &[&str]) -> String {
        let reference = object.reference();
        let words = [&["unstick", reference.as_str()], flags].concat();
        self.line(self.program, object.namespace.as_deref(), &words)
    }

    fn line(&self, program: &str, namespace: Option<&str>, words: &[&str]) -> String {
        let place = namespace.into_iter().flat_map(|name| ["-n", name]);
        let words = words.iter().copied().chain(place).chain(self.flags.iter().map(String::as_str));
        words.fold(program.to_owned(), |line, word| line + " " + &quote(word))
    }
}

/// One word of a shell, in printable characters. `shlex` would let control codes through.
pub(crate) fn quote(word: &str) -> String {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_./:=,@".contains(it);
    if !word.is_empty() && !word.starts_with('=') && word.chars().all(is_plain) {
        return word.to_owned();
    }
    // The usual `'\''` would end the word once its backslash is doubled, as in a JSON record.
    if safe(word) == word && !word.contains('\'') {
        return format!("'{word}'");
    }
    let mut quoted = "$'".to_owned();
    for byte in word.bytes() {
        if is_plain(byte.into()) {
            quoted.push(byte.into());
        } else {
            write!(quoted, "\\{byte:03o}").expect("a String takes any text");
        }
    }
    quoted + "'"
}
