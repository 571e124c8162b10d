//! Findings as a tree, for a terminal.

use std::fmt;
use std::io::{self, IsTerminal};

use clap::builder::styling::{AnsiColor, Style};
use k8s_openapi::jiff::SignedDuration;
use rayward_tools::doctor::{DoctorFinding, Severity, Unread, brief};

use crate::tool::safe;

/// The most blockers shown under a finding. A thousand pods on one lost node would bury the rest.
const MOST_BLOCKERS: usize = 20;
const LONGEST_EVIDENCE: usize = 400;

pub(super) struct Tree<'a> {
    pub(super) findings: &'a [DoctorFinding],
    pub(super) unread: &'a [Unread],
    /// Where it looked.
    pub(super) place: &'a str,
    pub(super) has_colour: bool,
}

pub(super) fn wants_colour() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    !is_set("NO_COLOR") && (is_set("CLICOLOR_FORCE") || (io::stdout().is_terminal() && !is_dumb))
}

impl fmt::Display for Tree<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for finding in self.findings {
            self.branch(f, finding, "", "")?;
            writeln!(f)?;
        }
        for same in self.unread.chunk_by(|a, b| a.why == b.why) {
            let what: Vec<_> = same.iter().map(|it| it.what.as_str()).collect();
            writeln!(f, "Could not read ({}): {}\n", safe(&same[0].why), safe(&what.join(", ")))?;
        }
        let reach = if self.unread.is_empty() { "" } else { ", as far as could be read" };
        let is_waiting = self.findings.iter().any(|it| it.severity == Severity::Waiting);
        let verdict = match self.findings.iter().filter(|it| it.is_problem()).count() {
            0 if is_waiting => "Nothing is stuck yet".to_owned(),
            0 => "No problem found".to_owned(),
            1 => "1 problem".to_owned(),
            count => format!("{count} problems"),
        };
        writeln!(f, "{verdict} in {}{reach}.", self.place)
    }
}

impl Tree<'_> {
    /// Writes a finding and its blockers. `first` goes before the finding's own line, and `rest`
    /// before all that is below it.
    fn branch(
        &self,
        f: &mut fmt::Formatter<'_>,
        finding: &DoctorFinding,
        first: &str,
        rest: &str,
    ) -> fmt::Result {
        let (mark, colour) = match finding.severity {
            Severity::Problem => ('✗', AnsiColor::Red),
            Severity::Waiting => ('…', AnsiColor::Yellow),
            Severity::Note => ('i', AnsiColor::Blue),
        };
        let [marked, bold, dim] =
            [colour.on_default().bold(), Style::new().bold(), Style::new().dimmed()]
                .map(|style| if self.has_colour { style } else { Style::new() });
        let subject = &finding.subject;
        let namespace = subject.namespace.as_ref().map(|it| format!("{it}/")).unwrap_or_default();
        let title = safe(&format!("{} {namespace}{}", subject.kind, subject.name));
        let age = finding.age_seconds.map(|it| brief(SignedDuration::from_secs(it)));
        let (age, summary) = (age.as_deref().unwrap_or("age unknown"), safe(&finding.summary));
        writeln!(f, "{first}{marked}{mark} {title}{marked:#} ({age}): {summary}")?;

        let bar = if finding.blockers.is_empty() { "  " } else { "│ " };
        for evidence in &finding.evidence {
            let cut = evidence.floor_char_boundary(LONGEST_EVIDENCE);
            let more = if cut < evidence.len() { "…" } else { "" };
            writeln!(f, "{rest}{bar}{dim}- {}{more}{dim:#}", safe(&evidence[..cut]))?;
        }
        for fix in &finding.fixes {
            // Quoting has made it printable, and to escape it again would change it.
            writeln!(f, "{rest}{bar}$ {bold}{}{bold:#}", fix.command)?;
            writeln!(f, "{rest}{bar}  {dim}{}{dim:#}", safe(&fix.effect))?;
        }
        let count = finding.blockers.len();
        for (index, blocker) in finding.blockers.iter().enumerate().take(MOST_BLOCKERS) {
            let (first, below) =
                if index + 1 == count { ("└─ ", "   ") } else { ("├─ ", "│  ") };
            self.branch(f, blocker, &format!("{rest}{first}"), &format!("{rest}{below}"))?;
        }
        if count > MOST_BLOCKERS {
            writeln!(f, "{rest}└─ and {} more, which -o json lists", count - MOST_BLOCKERS)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests;
