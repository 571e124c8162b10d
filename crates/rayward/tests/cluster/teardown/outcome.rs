//! What was observed of a cell, and whether the promise allows it.

use std::fmt;

use super::axes::{Action, Fate, Finalizers, Row, State};

pub(super) struct Measured {
    pub(super) row: Row,
    /// Nothing if the row broke down.
    pub(super) cells: Option<Vec<Cell>>,
}

pub(super) struct Cell {
    pub(super) state: State,
    pub(super) deletion: Deletion,
    pub(super) keys: Keys,
    /// Its own while its head ran, or the bystander's.
    pub(super) lost_keys_in_use: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Deletion {
    /// It had no finalizer, and went with nothing put back.
    Unaided,
    /// It had a finalizer, and went with nothing put back.
    Released,
    /// Our finalizer held it with nobody left to remove it, until things were put back.
    Waited,
    /// The same, with nothing that could be put back.
    Wedged,
}

pub(super) enum Keys {
    /// With nothing put back, and a stuck head still stuck.
    Clean,
    CleanLater,
    /// The debt is still in the ledger, with this standing.
    Owed(String),
    /// With the verdict of `rayward sweep`, if it finds them.
    Leaked(Option<String>),
}

impl Measured {
    pub(super) fn violations(&self) -> Vec<String> {
        let Some(cells) = &self.cells else { return vec![format!("{}: broke down", self.row)] };
        let broken = cells.iter().filter(|cell| !cell.is_allowed(self.row));
        broken.map(|cell| format!("{}, {}: {cell}", self.row, cell.state.title())).collect()
    }
}

impl Cell {
    /// No mode may lose keys. Only the default one promises more.
    fn is_allowed(&self, row: Row) -> bool {
        let is_stated_limit = row.action == Action::OwnNamespace
            && (row.fate == Fate::Sigkill || self.state == State::RedisDown);
        let are_keys_accounted_for = match &self.keys {
            Keys::Clean | Keys::CleanLater => true,
            Keys::Leaked(Some(verdict)) => is_stated_limit && verdict != "in-use",
            Keys::Leaked(None) | Keys::Owed(_) => false,
        };
        let keeps_promise = self.deletion == Deletion::Unaided && are_keys_accounted_for;
        !self.lost_keys_in_use && (keeps_promise || row.finalizers != Finalizers::None)
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.lost_keys_in_use {
            f.write_str("**LOSS**, ")?;
        }
        f.write_str(match self.deletion {
            Deletion::Unaided | Deletion::Released => "",
            Deletion::Waited => "**waits**, ",
            Deletion::Wedged => "**wedged**, ",
        })?;
        match &self.keys {
            Keys::Clean => f.write_str("clean"),
            Keys::CleanLater => f.write_str("later"),
            Keys::Owed(standing) => write!(f, "owed ({standing})"),
            Keys::Leaked(Some(verdict)) => write!(f, "leak ({verdict})"),
            Keys::Leaked(None) => f.write_str("**leak, not found**"),
        }
    }
}

impl fmt::Display for Measured {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:", self.row)?;
        match &self.cells {
            Some(cells) => cells.iter().try_for_each(|cell| write!(f, " [{cell}]")),
            None => f.write_str(" broke down"),
        }
    }
}
