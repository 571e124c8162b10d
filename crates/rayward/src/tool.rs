//! What the tools share: output formats, tables, confirmation and exit codes.

use std::fmt::{self, Write as _};
use std::io::{self, ErrorKind, IsTerminal, Write as _};
use std::process::ExitCode;

use anyhow::{Context, Result};
use kube::Client;
use kube_lifecycle::ClusterArgs;
use rayward_tools::ray_object;
use rayward_tools::rescue::kinds::Reference;
pub(crate) use rayward_tools::text::safe;
use serde_json::Value;

/// The most characters in a line of a table or a paragraph.
const WIDTH: usize = 120;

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

/// One Ray object, and the cluster that it is in.
#[derive(clap::Args)]
pub(crate) struct Target {
    /// The object, such as rayjob/train
    #[arg(value_name = "KIND/NAME")]
    reference: Reference,
    /// Its namespace [default: the kubeconfig's]
    #[arg(short, long, value_name = "NAME", value_parser = name)]
    namespace: Option<String>,
    #[command(flatten)]
    cluster: ClusterArgs,
}

impl Target {
    pub(crate) async fn read(&self) -> Result<(Client, Value)> {
        let client = connect(&self.cluster).await?;
        let namespace = self.namespace.as_deref().unwrap_or(client.default_namespace());
        let object = ray_object::get(&client, namespace, &self.reference).await?;
        Ok((client, object))
    }
}

pub(crate) async fn connect(cluster: &ClusterArgs) -> Result<Client> {
    Ok(cluster.connect(&format!("rayward/{}", rayward_operator::VERSION)).await?)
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

/// Wraps [`safe`] text at [`WIDTH`]. `indent` goes before each line.
pub(crate) fn paragraph(text: &str, indent: &str) -> String {
    let options = textwrap::Options::new(WIDTH).initial_indent(indent).subsequent_indent(indent);
    textwrap::fill(&safe(text), options.word_splitter(textwrap::WordSplitter::NoHyphenation))
}

/// Columns as kubectl prints them. Every cell is made [`safe`]. A row that is wider than [`WIDTH`]
/// goes on in indented lines.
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
        /// The narrowest column in which a last cell is wrapped.
        const NARROWEST: usize = 60;
        const CONTINUED: &str = "    ";
        let widths: [usize; COLUMNS] = std::array::from_fn(|column| {
            self.0.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(WIDEST)
        });
        for row in &self.0 {
            let mut line = String::new();
            for (column, (cell, width)) in row.iter().zip(widths).enumerate() {
                let is_prose = column + 1 == COLUMNS && cell.contains(' ');
                let needed = if is_prose {
                    cell.chars().count().min(NARROWEST)
                } else {
                    cell.chars().count()
                };
                if !line.trim().is_empty() && line.chars().count() + needed > WIDTH {
                    writeln!(f, "{}", line.trim_end())?;
                    CONTINUED.clone_into(&mut line);
                }
                let indent = line.chars().count();
                let options = textwrap::Options::new(WIDTH.saturating_sub(indent));
                let mut pieces = textwrap::wrap(
                    cell,
                    options.word_splitter(textwrap::WordSplitter::NoHyphenation),
                );
                let last = pieces.pop().unwrap_or_default();
                for piece in pieces {
                    writeln!(f, "{line}{piece}")?;
                    line = " ".repeat(indent);
                }
                write!(line, "{last:width$}   ")?;
            }
            writeln!(f, "{}", line.trim_end())?;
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
    fn a_wide_row_goes_on_below_and_loses_nothing() {
        let (name, note) = ("n".repeat(70), "word ".repeat(60));
        let mut table = Table::new(["A", "B", "NOTE"]);
        table.row([&name, &name, &note]);
        let text = table.to_string();
        assert!(text.lines().all(|line| line.len() <= WIDTH), "{text}");
        assert_eq!((text.matches(&name).count(), text.matches("word").count()), (2, 60));
    }

    #[test]
    fn json_is_printable_and_means_the_same() {
        let json = ascii_json(&HOSTILE.into());
        assert!(json.bytes().all(|byte| byte.is_ascii_graphic()), "{json}");
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), HOSTILE);
    }
}
