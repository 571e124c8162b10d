//! The parts that the calling program plays when the sandbox runs it again.
//!
//! Some namespaces can be entered only by a process with one thread, and a PID namespace only by a new process.

pub(crate) mod container;
pub(crate) mod enter;
mod keeper;
mod rootfs;

use std::{
    env,
    ffi::OsString,
    io::Write,
    os::unix::process::CommandExt,
    path::Path,
    process::{self, Command},
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::{
    Step,
    state::StateDir,
    supervisor::{self, Settings},
};

const FLAG: &str = "--sandbox-helper";

/// Acts as one of the sandbox's helpers and exits, if this process was started as one; otherwise does nothing.
///
/// Call it first thing in `main`, before any thread exists.
pub fn run_helper_if_asked() {
    let mut arguments = env::args_os().skip(1);
    if arguments.next().is_none_or(|first| first != FLAG) {
        return;
    }
    let role = arguments.next().unwrap_or_default();
    let played = serde_json::from_slice(role.as_encoded_bytes())
        .context("the helper's role is unknown: was the program rebuilt while its sandbox ran?")
        .and_then(|role: Role| role.play(&arguments.collect::<Vec<_>>()));
    process::exit(played.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        CANNOT_RUN
    }));
}

/// A shell's exit code for a command that it could not run.
const CANNOT_RUN: i32 = 126;

#[derive(Serialize, Deserialize)]
pub(crate) enum Role {
    Keeper(StateDir, Settings),
    Init(StateDir, Settings),
    Supervisor(StateDir, Settings),
    /// Builds a container around itself, and becomes its command.
    Container,
    /// Runs the remaining arguments in a place, after joining the given sandbox if it starts outside.
    Enter(Option<StateDir>, enter::Place),
}

impl Role {
    pub(crate) fn command(&self, program: &Path) -> Result<Command> {
        let mut command = Command::new(program);
        command.arg0("rayward").arg(FLAG).arg(serde_json::to_string(self)?);
        Ok(command)
    }

    /// Runs the very binary of this process, even if a build has replaced the file since.
    pub(crate) fn command_from_helper(&self) -> Result<Command> {
        self.command(Path::new("/proc/self/exe"))
    }

    fn play(self, argv: &[OsString]) -> Result<i32> {
        let outcome = match self {
            Self::Keeper(state, settings) => keeper::keep(&state, settings),
            Self::Init(state, settings) => keeper::init(state, settings),
            Self::Supervisor(state, settings) => supervisor::supervise(state, settings),
            Self::Container => return container::become_container(),
            Self::Enter(sandbox, place) => return enter::enter(sandbox.as_ref(), &place, argv),
        };
        if let Err(error) = &outcome {
            StartupMessage::Failed(format!("{error:#}")).send();
        }
        Ok(outcome.is_err().into())
    }
}

/// What the helpers tell the caller, a line each on the output that they share.
#[derive(Serialize, Deserialize)]
pub(crate) enum StartupMessage {
    Step(Step),
    Ready,
    Failed(String),
}

impl StartupMessage {
    pub(crate) fn send(&self) {
        if let Ok(line) = serde_json::to_string(self) {
            // Writing fails only when the caller is gone, and then the lifeline ends everything.
            let _ = writeln!(std::io::stdout(), "{line}");
        }
    }
}
