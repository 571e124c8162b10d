//! What the tools share: output formats, tables, confirmation and exit codes.

use std::fmt::{self, Write as _};
use std::io::{self, ErrorKind, IsTerminal, Write as _};
use std::process::ExitCode;

use anyhow::{Context, Result};
pub(crate) use rayward_tools::text::safe;
use serde_json::Value;

/// The exit code of a tool that ran: 1 if it found something that wants attention.
pub(crate) fn exit_code(found_something: bool) -> ExitCode {
    ExitCode::from(u8::from(found_something))
}

#[derive(Clone, Copy, Debug, clap::Args)]
pub(crate) struct Output {
    /// The form of the result
    #[arg(short = 'o', long = "output", value_enum, default_value_t = Format::Table)]
    pub(crate) format: Format,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    Table,
    Json,
}

#[derive(Clone, Copy, Debug, clap::Args)]
pub(crate) struct Confirmation {
    /// Go ahead without asking
    #[arg(short, long)]
    pub(crate) yes: bool,
}

impl Confirmation {
    /// Asks on standard error, unless `--yes` was given. The end of the input is a no.
    pub(crate) async fn ask(self, question: &str) -> Result<bool> {
        if self.yes {
            return Ok(true);
        }
        eprint!("{question} [y/N] ");
        let answer = tokio::task::spawn_blocking(|| io::stdin().lines().next().transpose());
        let answer = answer.await?.context("cannot read the answer")?;
        if answer.is_none() || !io::stdin().is_terminal() {
            eprintln!();
        }
        Ok(answer.is_some_and(|it| matches!(it.trim().to_lowercase().as_str(), "y" | "yes")))
    }
}

/// Validates an object's name. It becomes part of a URL, where an empty namespace would mean every one.
pub(crate) fn name(text: &str) -> Result<String, &'static str> {
    let is_part = |part: &str| {
        let is_allowed = |it: u8| it.is_ascii_lowercase() || it.is_ascii_digit() || it == b'-';
        !part.is_empty() && part.bytes().all(is_allowed)
    };
    let is_name = text.len() <= 253 && text.split('.').all(is_part);
    is_name.then(|| text.to_owned()).ok_or("give a name of lower-case letters, digits and dashes")
}

/// Rejects a blank label selector, so that an unset shell variable cannot select everything.
pub(crate) fn selector(text: &str) -> Result<String, &'static str> {
    let is_blank = text.trim().is_empty();
    (!is_blank).then(|| text.to_owned()).ok_or("give labels such as team=ml, or leave the flag out")
}

/// Writes to standard output. A reader that has left, such as `head`, is no failure.
pub(crate) fn print(text: impl fmt::Display) -> Result<()> {
    match write!(io::stdout().lock(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error).context("cannot print"),
        _ => Ok(()),
    }
}

pub(crate) fn print_json(value: &Value) -> Result<()> {
    print(format_args!("{}\n", ascii_json(value)))
}

/// Formats JSON in ASCII. JSON allows some control characters unescaped, and terminals obey them.
fn ascii_json(value: &Value) -> String {
    let mut json = String::new();
    for unit in format!("{value:#}").encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ ..0x7f) => json.push(byte.into()),
            _ => write!(json, "\\u{unit:04x}").expect("a String takes any text"),
        }
    }
    json
}

/// Columns as kubectl prints them. Every cell is made [`safe`].
pub(crate) struct Table<const COLUMNS: usize>(Vec<[String; COLUMNS]>);

impl<const COLUMNS: usize> Table<COLUMNS> {
    pub(crate) fn new(headings: [&str; COLUMNS]) -> Self {
        Self(vec![headings.map(safe)])
    }

    pub(crate) fn row(&mut self, cells: [&str; COLUMNS]) {
        self.0.push(cells.map(|cell| if cell.is_empty() { "-".to_owned() } else { safe(cell) }));
    }
}

impl<const COLUMNS: usize> fmt::Display for Table<COLUMNS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// The widest column. A longer cell pushes only its own row out of line.
        const WIDEST: usize = 80;
        let widths: [usize; COLUMNS] = std::array::from_fn(|column| {
            self.0.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(WIDEST)
        });
        for row in &self.0 {
            let cells = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}"));
            writeln!(f, "{}", cells.collect::<Vec<_>>().join("   ").trim_end())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOSTILE: &str = "é's\x1b[2J\u{9b}\u{202e}\n\x7f😀";

    #[test]
    fn a_table_lines_up_and_controls_no_terminal() {
        let mut table = Table::new(["NAME", "NOTE"]);
        table.row(["longer", HOSTILE]);
        table.row(["", "x"]);
        assert_eq!(
            table.to_string(),
            "NAME     NOTE\nlonger   é's\\u{1b}[2J\\u{9b}\\u{202e}\\n\\u{7f}😀\n-        x\n"
        );
    }

    #[test]
    fn json_is_printable_and_means_the_same() {
        let json = ascii_json(&HOSTILE.into());
        assert!(json.bytes().all(|byte| byte.is_ascii_graphic()), "{json}");
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), HOSTILE);
    }
}
