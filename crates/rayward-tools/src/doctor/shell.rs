//! Commands for a person to paste.

use super::snapshot::Object;
use crate::text::quote;

/// A shell writes the commands that findings suggest.
pub struct Shell {
    /// This is what a person types to run this binary.
    pub program: &'static str,
    /// These flags choose the cluster.
    pub flags: Vec<String>,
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
        self.rayward_on("unstick", object, flags)
    }

    /// `rayward COMMAND KIND/NAME FLAGS`.
    pub(super) fn rayward_on(&self, command: &str, object: &Object, flags: &[&str]) -> String {
        let reference = object.reference();
        let words = [&[command, reference.as_str()], flags].concat();
        self.line(self.program, object.namespace.as_deref(), &words)
    }

    fn line(&self, program: &str, namespace: Option<&str>, words: &[&str]) -> String {
        let place = namespace.into_iter().flat_map(|name| ["-n", name]);
        let words = words.iter().copied().chain(place).chain(self.flags.iter().map(String::as_str));
        words.fold(program.to_owned(), |line, word| line + " " + &quote(word))
    }
}
