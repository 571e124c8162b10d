//! `rayward sweep`.

mod report;
mod target;

use std::collections::BTreeMap;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use k8s_openapi::api::core::v1::Namespace;
use kube::Client;
use kube_lifecycle::{ClusterArgs, Objects};
use ray_client::redis::{KeySearch, Marker, Store, Target};
use rayward_cleanup::rules::markers::Guards;
use rayward_cleanup::rules::sweep::{self, Named, StorageUse};
use rayward_cleanup::{Eraser, Outcome, Survey, deadline_for_tools, find_keys};

use self::report::{Action, SweepReport};
pub(crate) use self::target::Login;
use crate::tool::{self, Confirmation, Format, Output};

/// How long one survey of Kubernetes is reused while removing storage namespaces that are clusters' UIDs.
const LOOK_AGAIN_AFTER: Duration = Duration::from_secs(2);
/// The cluster UID in a sweep's own `erasing` marker.
const OWN_UID: &str = "sweep";

#[derive(clap::Args)]
#[command(after_help = "Examples:
  rayward sweep redis.example.com:6379
  REDIS_PASSWORD=... rayward sweep rediss://redis.example.com:6380 --ca-file ca.crt --yes")]
pub(crate) struct Args {
    /// Also remove the keys of this installation's clusters, which you know to be gone, unless their name is pinned. May be repeated
    #[arg(long = "installation", value_name = "ID")]
    installations: Vec<String>,
    /// Also remove this storage namespace, unless it is in use here. May be repeated
    #[arg(long = "storage-namespace", value_name = "NAME")]
    storage_namespaces: Vec<String>,
    #[command(flatten)]
    confirmation: Confirmation,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    cluster: ClusterArgs,
    #[command(flatten)]
    redis: target::Args,
}

pub(crate) async fn run(args: Args) -> Result<ExitCode> {
    let target = args.redis.target()?;
    let client = tool::connect(&args.cluster).await?;
    let mut store = Store::connect(&target).await?;
    let keys = store.storage_namespaces().await?;
    let named =
        Named { installations: args.installations, storage_namespaces: args.storage_namespaces };
    let sweep = Sweep { target, kubernetes: identity(&client).await?, client, keys, named };
    let mut report = SweepReport::new(sweep.look(&mut store).await?.findings, &sweep.named);

    let planned = report.count(Action::Remove);
    match args.output.format {
        Format::Table => tool::print(&report)?,
        Format::Json if planned > 0 && !args.confirmation.yes => eprint!("{report}"),
        Format::Json => {}
    }
    report.warn_of_unmatched(&sweep.named);
    let question = format!("Remove {planned} storage namespace(s)? This cannot be undone.");
    let mut outcome = Ok(());
    if planned > 0 && args.confirmation.ask(&question).await? {
        outcome = sweep.remove(&mut report).await;
    } else if planned > 0 {
        eprintln!("Nothing was removed. To go ahead, answer y or pass --yes.");
    }
    // After a failure too, so that it is known what has gone.
    if args.output.format == Format::Json {
        tool::print_json(&report.to_json())?;
    }
    outcome?;
    Ok(tool::exit_code(report.count(Action::Remove) + report.count(Action::Spared) > 0))
}

struct Sweep {
    target: Target,
    client: Client,
    /// The UID of `kube-system`, if it may be read.
    kubernetes: Option<String>,
    /// The number of keys in each storage namespace.
    keys: BTreeMap<String, usize>,
    named: Named,
}

struct Look {
    findings: BTreeMap<String, StorageUse>,
    taken: Instant,
}

impl Sweep {
    /// Judges every storage namespace. Redis is read before Kubernetes, or a cluster created in
    /// between would look gone.
    async fn look(&self, store: &mut Store) -> Result<Look> {
        let markers = store.markers().await.context("cannot read the markers")?;
        let known = (&self.survey().await?, self.kubernetes.as_deref());
        Ok(Look {
            findings: sweep::judge(&self.keys, markers, known, &self.named),
            taken: Instant::now(),
        })
    }

    /// Lists clusters and heads in all namespaces. A partial list would prove nothing, so it is an error.
    async fn survey(&self) -> Result<Survey> {
        let survey = Survey::take(&self.client, None).await;
        survey
            .context("cannot list rayclusters and pods in all namespaces, so nothing can be judged")
    }

    async fn remove(&self, report: &mut SweepReport) -> Result<()> {
        // The user may have taken long enough to answer for Redis to hang up or fail over.
        let mut store = Store::connect(&self.target).await?;
        let mut look = self.look(&mut store).await?;
        for row in report.planned() {
            let name = tool::safe(&row.name);
            let search = find_keys(&mut store, &row.name)
                .await
                .with_context(|| format!("cannot erase {name}"))?;
            if look.taken.elapsed() > LOOK_AGAIN_AFTER {
                look = self.look(&mut store).await?;
            }
            // What was agreed to is what was shown, so any change spares the keys.
            let outcome = match look.findings.get(&row.name) {
                Some(finding) if *finding == row.finding => {
                    self.erase(&mut store, &row.name, finding, &search).await
                }
                _ => Outcome::InUse("its clusters or markers have changed".to_owned()),
            };
            match outcome {
                Outcome::Erased => {
                    eprintln!("Removed {name}: {} key(s).", search.count());
                    row.action = Action::Removed;
                }
                Outcome::InUse(why) => {
                    eprintln!("Spared {name}: {why}.");
                    row.action = Action::Spared;
                }
                Outcome::Untouched(why) => bail!("cannot erase {name}: {why}"),
                Outcome::Interrupted(why) => {
                    bail!(
                        "cannot erase {name}: {why}; some of its keys may be gone, so run this again"
                    )
                }
            }
        }
        Ok(())
    }

    async fn erase(
        &self,
        store: &mut Store,
        name: &str,
        finding: &StorageUse,
        search: &KeySearch,
    ) -> Outcome {
        // An orphan is announced under its own UID, so that a sweep which is cut short leaves it an orphan.
        let is_own_uid =
            !finding.markers.is_empty() && finding.markers.iter().all(|it| it.cluster_uid == name);
        let marker = Marker {
            cluster_uid: if is_own_uid { name } else { OWN_UID }.to_owned(),
            storage_namespace: name.to_owned(),
            kubernetes: self.kubernetes.clone(),
            ..Marker::default()
        };
        let find_user = async {
            if is_own_uid {
                return None;
            }
            match self.survey().await {
                Ok(survey) => sweep::is_in_use(name, &finding.markers, &survey)
                    .then(|| "a cluster has taken it".to_owned()),
                Err(error) => Some(format!("{error:#}")),
            }
        };
        let was_shown = |marker: &Marker| finding.markers.contains(marker);
        let guards = Guards { marker: &marker, is_obsolete: &was_shown, despite_markers: false };
        let outcome = Eraser { store, guards, may_go_on: &deadline_for_tools() }
            .erase(search, find_user)
            .await;
        // The person has vouched that whatever announced an erasure here has stopped for good.
        for announcement in
            finding.markers.iter().filter(|it| it.erasing && outcome == Outcome::Erased)
        {
            if let Err(error) = store.unmark(announcement).await {
                return Outcome::Interrupted(error.to_string());
            }
        }
        outcome
    }
}

async fn identity(client: &Client) -> Result<Option<String>> {
    match Objects::of::<Namespace>(client, None).get("kube-system").await {
        Err(error) if error.code() == Some(403) => Ok(None),
        read => {
            let namespace = read.context("cannot read the namespace kube-system")?;
            Ok(namespace.and_then(|it| it["metadata"]["uid"].as_str().map(str::to_owned)))
        }
    }
}
