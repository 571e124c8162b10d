//! The operator's command line, which may have been written for a Go program.

use std::ffi::OsString;

use clap::Args as _;
use clap::parser::ValueSource;

use super::Args;

/// Parses flags alone, with no binary or command before them.
pub(super) fn parser() -> clap::Command {
    Args::augment_args(clap::Command::new("rayward run").no_binary_name(true))
}

/// Gives the operator's flags their second dash where Go let it be left out. Other commands'
/// arguments stay as they are.
pub(crate) fn with_two_dashes(arguments: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let mut arguments: Vec<_> = arguments.into_iter().collect();
    if arguments
        .get(1)
        .is_some_and(|first| first == "run" || first.as_encoded_bytes().starts_with(b"-"))
    {
        let parser = parser();
        let flags: Vec<_> = parser
            .get_arguments()
            .filter_map(clap::Arg::get_long)
            .chain(["help", "version"])
            .collect();
        for argument in &mut arguments[1..] {
            let text = argument.to_string_lossy();
            let name = text.strip_prefix('-').and_then(|rest| rest.split('=').next());
            if name.is_some_and(|name| flags.contains(&name)) {
                *argument = [OsString::from("-"), argument.clone()].into_iter().collect();
            }
        }
    }
    arguments
}

/// Each flag on a whole command line, by name and as one argument.
pub(super) fn given(command_line: &[OsString]) -> Result<Vec<(String, OsString)>, clap::Error> {
    let parser = parser();
    let matches = parser
        .clone()
        .try_get_matches_from(command_line.iter().skip(1).skip_while(|it| *it == "run"))?;
    let mut given = Vec::new();
    for flag in parser.get_arguments() {
        let (id, name) = (flag.get_id().as_str(), flag.get_long().unwrap_or_default());
        if matches.value_source(id) != Some(ValueSource::CommandLine) {
            continue;
        }
        for value in matches.get_raw(id).into_iter().flatten() {
            let mut argument = OsString::from(format!("--{name}"));
            if flag.get_action().takes_values() {
                argument.extend(["=".as_ref(), value]);
            }
            given.push((name.to_owned(), argument));
        }
    }
    Ok(given)
}
