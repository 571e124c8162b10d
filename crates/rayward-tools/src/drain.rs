//! Deletes Ray objects, waits for them and their debts, and stops the operator for an uninstall.

mod choice;
mod debts;
mod objects;
pub mod ownership;
mod progress;
mod report;
mod uninstall;

pub use self::choice::{Choice, Item, Kind};
pub use self::debts::{OpenDebt, find_ledgers};
pub use self::objects::{Scope, code};
pub use self::progress::delete_and_wait;
pub use self::report::DrainReport;
pub use self::uninstall::{Installer, check_hook, stop_operator};
