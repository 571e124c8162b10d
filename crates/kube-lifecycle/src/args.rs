//! The command-line flags that every operator needs.

use std::net::{Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

use clap::ArgAction;
use clap::builder::BoolishValueParser;

use crate::config::{Config, DEFAULT_CONCURRENCY, Listener};
use crate::lease::LeaseDuration;
use crate::throttle::Rate;
use crate::{Finalizers, Scope};

/// The longest duration that a flag takes: more than anyone needs, and too short to overflow a clock.
const LONGEST_DURATION: Duration = Duration::from_hours(24 * 365 * 10);

/// Flags for an [`Operator`](crate::Operator), to flatten into your own with `#[command(flatten)]`.
///
/// Where controller-runtime has a flag for the same thing, the name is the same. Change a default
/// with clap's `mut_arg`, whose ids are the flags' names with underscores.
///
/// ```
/// use clap::Parser;
///
/// #[derive(Parser)]
/// #[command(mut_arg("finalizer_deadline", |flag| flag.default_value("1m")))]
/// struct Cli {
///     #[command(flatten)]
///     lifecycle: kube_lifecycle::Args,
///     #[arg(long)]
///     greeting: Option<String>,
/// }
///
/// assert!(Cli::try_parse_from(["greeter", "--ephemeral-finalizers", "--greeting=hi"]).is_ok());
/// ```
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
#[group(id = "kube_lifecycle")]
pub struct Args {
    #[command(flatten)]
    pub(crate) cluster: ClusterArgs,
    /// Namespaces to serve, separated by commas [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    watch_namespace: Vec<String>,
    /// Where the ledger and the Lease are kept [default: the pod's namespace, else the kubeconfig's]
    #[arg(long, value_name = "NAME")]
    operator_namespace: Option<String>,
    /// How many objects of a kind to work on at a time
    #[arg(long, value_name = "COUNT", default_value_t = DEFAULT_CONCURRENCY)]
    reconcile_concurrency: NonZeroUsize,

    /// Act only while holding a Lease, so that several replicas can run
    #[arg(long, value_name = "BOOL", default_value = "true", default_missing_value = "true")]
    #[arg(num_args = 0..=1, action = ArgAction::Set, value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    enable_leader_election: bool,
    /// Where the Lease is kept [default: the operator's namespace]
    #[arg(long, value_name = "NAME")]
    leader_election_namespace: Option<String>,
    /// How long the Lease lasts, from 15s to 1h. Raise it where the API server is slow
    #[arg(long, value_name = "DURATION", default_value = "15s", value_parser = lease_duration)]
    leader_election_lease_duration: LeaseDuration,

    /// Whether deletion waits for this operator
    #[arg(long, value_name = "MODE", default_value = "persistent")]
    finalizers: Finalizers,
    /// The same as --finalizers=ephemeral
    #[arg(long, conflicts_with = "finalizers")]
    ephemeral_finalizers: bool,
    /// How long after an object's deletion its finalizer is removed, even if cleanup has not finished
    #[arg(long, value_name = "DURATION", default_value = "5m", value_parser = duration)]
    finalizer_deadline: Duration,
    /// How long a debt that cannot be paid is retried
    #[arg(long, value_name = "DURATION", default_value = "7d", value_parser = duration)]
    cleanup_retention: Duration,
    /// How long exiting may take. Keep it a few seconds below the pod's grace period
    #[arg(long, value_name = "DURATION", default_value = "25s", value_parser = duration)]
    shutdown_timeout: Duration,

    /// Where to serve /metrics, or 0 for nowhere [default: :8080, if free]
    #[arg(long, value_name = "ADDRESS", value_parser = listen)]
    metrics_addr: Option<Listen>,
    /// Where to serve /healthz and /readyz, or 0 for nowhere [default: :8082, if free]
    #[arg(long, value_name = "ADDRESS", value_parser = listen)]
    health_probe_bind_address: Option<Listen>,

    #[arg(skip)]
    rate: Option<Rate>,
}

/// kubectl's flags for choosing a cluster. [`Args`] includes them; a tool can take them alone.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct ClusterArgs {
    /// The kubeconfig to use [default: $KUBECONFIG, ~/.kube/config or the pod's ServiceAccount]
    #[arg(long, value_name = "FILE")]
    pub(crate) kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context to use
    #[arg(long, value_name = "NAME")]
    pub(crate) context: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Listen {
    Nowhere,
    At(SocketAddr),
}

impl Args {
    /// Parses the process's arguments, for an operator with no flags of its own. Exits on a mistake.
    pub fn from_command_line() -> Self {
        #[derive(clap::Parser)]
        struct CommandLine {
            #[command(flatten)]
            args: Args,
        }
        <CommandLine as clap::Parser>::parse().args
    }

    /// Limits requests to the API server to one each `interval`, after `burst` at once. There is no
    /// limit otherwise, and never on the Lease, on watches or on calls through the server's proxy.
    #[must_use]
    pub fn rate_limit(self, interval: Duration, burst: NonZeroU32) -> Self {
        Self { rate: Some(Rate { interval, burst }), ..self }
    }

    pub(crate) fn config(&self) -> Config {
        let listeners = [
            ("--metrics-addr", self.metrics_addr, 8080),
            ("--health-probe-bind-address", self.health_probe_bind_address, 8082),
        ];
        let listeners = listeners.into_iter().filter_map(|(setting, asked, port)| {
            let default = Listen::At((Ipv6Addr::UNSPECIFIED, port).into());
            let Listen::At(address) = asked.unwrap_or(default) else { return None };
            // The default ports are free in a pod, and not needed on a laptop.
            Some(Listener { address, setting, is_required: asked.is_some() })
        });
        let given = |name: &Option<String>| name.clone().filter(|name| !name.is_empty());
        Config {
            scope: Scope::of_names(self.watch_namespace.iter().map(String::as_str)),
            namespace: given(&self.operator_namespace),
            concurrency: self.reconcile_concurrency,
            elects_leader: self.enable_leader_election,
            lease_namespace: given(&self.leader_election_namespace),
            lease_duration: self.leader_election_lease_duration,
            finalizers: if self.ephemeral_finalizers {
                Finalizers::Ephemeral
            } else {
                self.finalizers
            },
            finalizer_deadline: self.finalizer_deadline,
            cleanup_retention: self.cleanup_retention,
            shutdown_timeout: self.shutdown_timeout,
            listeners: listeners.collect(),
            rate: self.rate,
        }
    }
}

fn duration(text: &str) -> Result<Duration, String> {
    let parsed = text.parse().map(Duration::from_secs).or_else(|_| humantime::parse_duration(text));
    match parsed {
        Ok(duration) if duration <= LONGEST_DURATION => Ok(duration),
        _ => Err("give a duration of up to ten years, such as 90s, 1h30m or 7d".to_owned()),
    }
}

fn lease_duration(text: &str) -> Result<LeaseDuration, &'static str> {
    let asked = duration(text).ok().filter(|it| LeaseDuration::RANGE.contains(it));
    asked.map(LeaseDuration::new).ok_or("give a duration from 15s to 1h")
}

fn listen(text: &str) -> Result<Listen, String> {
    let address = match text.strip_prefix(':') {
        _ if text == "0" || text.is_empty() => return Ok(Listen::Nowhere),
        Some(port) => {
            port.parse().ok().map(|port: u16| SocketAddr::from((Ipv6Addr::UNSPECIFIED, port)))
        }
        None => text.to_socket_addrs().ok().and_then(|mut all| all.next()),
    };
    address.map(Listen::At).ok_or_else(|| "give :PORT, HOST:PORT or 0".to_owned())
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct Cli {
        #[command(flatten)]
        args: Args,
    }

    fn parse(flags: &[&str]) -> Result<Args, clap::Error> {
        Cli::try_parse_from(["operator"].iter().chain(flags)).map(|cli| cli.args)
    }

    #[test]
    fn finalizers_have_one_mode() {
        let mode = |flags| parse(flags).map(|args| args.config().finalizers).ok();
        assert_eq!(mode(&[]), Some(Finalizers::Persistent));
        assert_eq!(mode(&["--ephemeral-finalizers"]), Some(Finalizers::Ephemeral));
        assert_eq!(mode(&["--finalizers", "none"]), Some(Finalizers::None));
        assert_eq!(mode(&["--finalizers=none", "--ephemeral-finalizers"]), None);
    }

    #[test]
    fn a_switch_is_bare_or_has_a_value() {
        let elects = |flags| parse(flags).unwrap().enable_leader_election;
        assert!(
            elects(&[])
                && elects(&["--enable-leader-election"])
                && !elects(&["--enable-leader-election=false"])
        );
    }

    #[test]
    fn namespaces_are_trimmed_and_none_means_all() {
        let scope = |value| parse(&["--watch-namespace", value]).unwrap().config().scope;
        assert_eq!(scope("b, a,,a"), Scope::Namespaces(["a".into(), "b".into()].into()));
        assert_eq!(scope(""), Scope::All);
    }

    #[test]
    fn durations_and_addresses() {
        let seconds = ["90", "1h30m", "7d", "soon", "99999999999999"]
            .map(|text| duration(text).ok().map(|it| it.as_secs()));
        assert_eq!(seconds, [Some(90), Some(5400), Some(604_800), None, None]);
        assert_eq!(listen(":80"), Ok(Listen::At("[::]:80".parse().unwrap())));
        assert_eq!(listen("127.0.0.1:80"), Ok(Listen::At("127.0.0.1:80".parse().unwrap())));
        assert!(listen("0") == Ok(Listen::Nowhere) && listen(":http").is_err());
    }
}
