//! The `rayward` command.

fn main() {}
