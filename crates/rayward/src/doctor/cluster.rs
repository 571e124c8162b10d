//! The flags that choose a cluster, kept as typed: a suggested command must go to the same one.

use clap::{ArgMatches, Args, Command, FromArgMatches};
use kube_lifecycle::ClusterArgs;

pub(super) struct Cluster {
    pub(super) args: ClusterArgs,
    /// The flags as they were typed, such as `--context=prod`.
    pub(super) flags: Vec<String>,
}

impl FromArgMatches for Cluster {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let flag = |name| Some(format!("--{name}={}", matches.get_raw(name)?.next()?.display()));
        let flags = ["kubeconfig", "context"].into_iter().filter_map(flag).collect();
        Ok(Self { args: ClusterArgs::from_arg_matches(matches)?, flags })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

impl Args for Cluster {
    fn augment_args(command: Command) -> Command {
        ClusterArgs::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        ClusterArgs::augment_args_for_update(command)
    }
}
