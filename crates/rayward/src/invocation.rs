//! The name that the binary was started under, which makes it a kubectl plugin too.

use std::ffi::OsString;
use std::path::Path;

use clap::Command;

const PLUGIN: &str = "kubectl rayward";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Invocation {
    Direct,
    /// As `kubectl-rayward`.
    Plugin,
    /// As `kubectl_complete-rayward`, which kubectl runs to complete a plugin's arguments.
    PluginCompletion,
}

impl Invocation {
    pub(crate) fn current() -> Self {
        let path = std::env::args_os().next().unwrap_or_default();
        match Path::new(&path).file_stem().and_then(|stem| stem.to_str()) {
            Some("kubectl-rayward") => Self::Plugin,
            Some("kubectl_complete-rayward") => Self::PluginCompletion,
            _ => Self::Direct,
        }
    }

    /// What a person types to run this binary.
    pub(crate) fn program(self) -> &'static str {
        if self == Self::Direct { "rayward" } else { PLUGIN }
    }

    /// Puts that name into the commands that a text suggests: those indented, piped into or in backticks.
    pub(crate) fn reword(self, text: &str) -> String {
        ["  ", "| ", "`"].iter().fold(text.to_owned(), |text, before| {
            text.replace(&format!("{before}rayward "), &format!("{before}{} ", self.program()))
        })
    }

    /// A plugin has no default command: nobody who types `kubectl rayward` wants an operator.
    pub(crate) fn parse<Cli: clap::Parser>(self, mut arguments: Vec<OsString>) -> Cli {
        if self == Self::Direct {
            return Cli::parse_from(arguments);
        }
        if arguments.len() == 1 {
            arguments.push("--help".into());
        }
        let matches = self.plugin(Cli::command()).get_matches_from(arguments);
        Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }

    pub(crate) fn plugin(self, command: Command) -> Command {
        self.reword_help(command)
            .bin_name(PLUGIN)
            .override_usage(format!("{PLUGIN} <COMMAND>"))
            .subcommand_required(true)
            .mut_args(|flag| flag.hide(true))
    }

    fn reword_help(self, mut command: Command) -> Command {
        if let Some(help) = command.get_after_help().map(ToString::to_string) {
            command = command.after_help(self.reword(&help));
        }
        command.mut_subcommands(|inner| self.reword_help(inner))
    }
}
