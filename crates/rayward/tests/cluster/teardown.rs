//! The teardown matrix: each way to delete, whatever befalls the operator, whatever state the
//! cluster is in. `docs/internals/teardown.md` has the method and the results.

mod axes;
mod heads;
mod holdup;
mod installation;
mod outcome;
pub(crate) mod redis;
mod stage;
mod table;
mod trial;

use std::panic::AssertUnwindSafe;

use futures::FutureExt;
use futures::future::join_all;
use rayward_sandbox::{Node, Sandbox, Version};
use tokio::sync::Semaphore;

use self::axes::{Action, Fate, Finalizers, Row, State};
use self::outcome::Measured;
use self::stage::TeardownFixture;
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
    let sandbox = start(Version::KUBERNETES).await;
    let (measured, ()) =
        tokio::join!(side_by_side(&sandbox, &rows, &states), a_loss_is_reported(&sandbox));
    sandbox.stop().await;
    assert_kept(&measured);
}

/// The test itself erases a key in use. A head's loss counts against its cell alone, and the
/// bystander's against the whole row.
async fn a_loss_is_reported(sandbox: &Sandbox) {
    let row = Row {
        kubernetes: Version::KUBERNETES,
        finalizers: Finalizers::None,
        action: Action::Background,
        fate: Fate::Running,
    };
    let losses = async |erase: fn(&TeardownFixture<'_>)| {
        let stage = TeardownFixture::set(sandbox, row, &[State::Healthy, State::Invalid]).await;
        erase(&stage);
        Measured { row, cells: Some(trial::run(&stage).await) }.violations()
    };
    let (of_head, of_bystander) = tokio::join!(
        losses(|stage| stage.erase_keys(&stage.subjects[0])),
        losses(|stage| stage.erase_keys(&stage.bystander)),
    );
    let is_loss = |text: &String| text.contains("**LOSS**");
    assert!(matches!(&of_head[..], [it] if is_loss(it) && it.contains("Healthy")), "{of_head:?}");
    assert!(of_bystander.len() == 2 && of_bystander.iter().all(is_loss), "{of_bystander:?}");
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
        // Deleting the CRD takes every cluster with it, so each such row gets a sandbox of its own.
        let (mut shared, mut alone) = (Vec::new(), Vec::new());
        for &kubernetes in &versions {
            let (crd, others) = Row::all(kubernetes, finalizers)
                .partition::<Vec<_>, _>(|row| row.action == Action::Crd);
            shared.push(others);
            alone.extend(crd.into_iter().map(|row| vec![row]));
        }
        let runs = shared.into_iter().chain(alone).map(async |rows| {
            let sandbox = start(rows[0].kubernetes).await;
            let measured = side_by_side(&sandbox, &rows, &State::ALL).await;
            sandbox.stop().await;
            measured
        });
        let measured: Vec<_> = join_all(runs).await.into_iter().flatten().collect();
        println!("\n### `--finalizers={finalizers}`\n\n{}", table::markdown(&measured));
        all.extend(measured);
    }
    println!("\n### Summary\n\n{}", table::summary(&all));
    assert_kept(&all);
}

async fn start(kubernetes: Version) -> Sandbox {
    // Many control planes that start at once starve each other.
    static STARTING: Semaphore = Semaphore::const_new(2);
    let _turn = STARTING.acquire().await.unwrap();
    let builder = Sandbox::builder(RAYWARD).node(Node::Process).ray([]).crds(CRDS);
    builder.kubernetes(kubernetes).start().await.unwrap()
}

/// A row that breaks down spares the others.
async fn side_by_side(sandbox: &Sandbox, rows: &[Row], states: &[State]) -> Vec<Measured> {
    let measure = async |&row| {
        let trial = async { trial::run(&TeardownFixture::set(sandbox, row, states).await).await };
        let cells = AssertUnwindSafe(trial).catch_unwind().await.ok();
        let measured = Measured { row, cells };
        eprintln!("{measured}");
        measured
    };
    join_all(rows.iter().map(measure)).await
}

fn assert_kept(measured: &[Measured]) {
    let violations: Vec<_> = measured.iter().flat_map(Measured::violations).collect();
    let logs = installation::LOGS;
    assert!(violations.is_empty(), "{}\nThe operators' logs are in {logs}", violations.join("\n"));
}
