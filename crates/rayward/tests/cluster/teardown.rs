//! The teardown matrix: each way to delete, whatever befalls the operator, whatever state the
//! cluster is in. `docs/teardown.md` has the method and the results.

mod axes;
mod heads;
mod installation;
mod outcome;
mod redis;
mod stage;
mod table;
mod trial;

use std::panic::AssertUnwindSafe;

use futures::FutureExt;
use futures::future::join_all;
use rayward_sandbox::{Node, Sandbox, Version};
use tokio::sync::Barrier;

use self::axes::{Action, Fate, Finalizers, Row, State};
use self::outcome::Measured;
use self::stage::Stage;
use crate::rig::{CRDS, RAYWARD};

#[tokio::test]
async fn a_representative_part_keeps_the_promise() {
    let rows = [
        (Action::Background, Fate::Sigkill),
        (Action::Foreground, Fate::Running),
        (Action::Orphan, Fate::Running),
        (Action::Namespace, Fate::Sigterm),
        (Action::OwnNamespace, Fate::Running),
        (Action::OwnNamespace, Fate::Sigkill),
    ];
    let rows = rows.map(|(action, fate)| Row {
        kubernetes: Version::KUBERNETES,
        finalizers: Finalizers::None,
        action,
        fate,
    });
    let states = State::ALL.into_iter().filter(|state| *state != State::Stuck).collect::<Vec<_>>();
    assert_kept(&side_by_side(&rows, &states).await);
}

#[tokio::test]
#[ignore = "takes many minutes; scripts/teardown-matrix.sh runs it"]
async fn the_whole_matrix() {
    let chosen = |name, default: &str| std::env::var(name).unwrap_or_else(|_| default.to_owned());
    let versions = chosen("TEARDOWN_KUBERNETES", "1.32.3,1.34.3");
    let versions: Vec<Version> = versions.split(',').map(|it| it.parse().unwrap()).collect();
    let modes = chosen("TEARDOWN_FINALIZERS", "none,ephemeral,persistent");
    let modes: Vec<Finalizers> = modes.split(',').map(Finalizers::named).collect();

    let mut all = Vec::new();
    for finalizers in modes {
        // Deleting the CRD takes every cluster with it, so those rows get a sandbox of their own.
        let groups = versions.iter().flat_map(|&kubernetes| {
            let (crd, others) = Row::all(kubernetes, finalizers)
                .partition::<Vec<_>, _>(|row| row.action == Action::Crd);
            [crd, others]
        });
        let runs = groups.map(async |rows| side_by_side(&rows, &State::ALL).await);
        let measured: Vec<_> = join_all(runs).await.into_iter().flatten().collect();
        println!("\n### `--finalizers={finalizers}`\n\n{}", table::markdown(&measured));
        all.extend(measured);
    }
    assert_kept(&all);
}

/// Runs rows of one Kubernetes version in one sandbox. A row that breaks down spares the others.
async fn side_by_side(rows: &[Row], states: &[State]) -> Vec<Measured> {
    let builder = Sandbox::builder(RAYWARD).node(Node::Process).ray([]).crds(CRDS);
    let sandbox = builder.kubernetes(rows[0].kubernetes).start().await.unwrap();
    let crd_rows = Barrier::new(rows.iter().filter(|row| row.action == Action::Crd).count());
    let measure = async |&row| {
        let trial = async { trial::run(&Stage::set(&sandbox, row, states).await, &crd_rows).await };
        let cells = AssertUnwindSafe(trial).catch_unwind().await.ok();
        let measured = Measured { row, cells };
        eprintln!("{measured}");
        measured
    };
    let measured = join_all(rows.iter().map(measure)).await;
    sandbox.stop().await;
    measured
}

fn assert_kept(measured: &[Measured]) {
    let violations: Vec<_> = measured.iter().flat_map(Measured::violations).collect();
    let logs = installation::LOGS;
    assert!(violations.is_empty(), "{}\nThe operators' logs are in {logs}", violations.join("\n"));
}
