//! Whatever happens to a cluster, and whenever the operator dies, it ends up as its spec says.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use rayward_api::keys;
use serde_json::{Value, json};

use super::world::{World, ended, is_terminating};
use crate::cluster::fixtures::{group, template};

#[derive(Clone, Debug)]
enum Happening {
    Edit(Value),
    PodFails(Index),
    PodIsDeleted(Index),
    PodVanishes(Index),
    DeletionsFinish,
    QuotaFills,
    QuotaFrees,
    Planner,
    PassThenCrash,
    Wait(i64),
}

fn edit() -> impl Strategy<Value = Value> {
    let size = (-1..5, 0..3, 1..5, 0..4, 56..58);
    let groups = prop::collection::btree_map("[abc]", size, 0..3).prop_map(|groups| {
        let spec = |(name, (replicas, min, max, hosts, minor))| {
            let template = template(json!({"image": format!("rayproject/ray:2.{minor}.0")}));
            group(json!({
                "groupName": name, "replicas": replicas, "minReplicas": min, "maxReplicas": max,
                "numOfHosts": hosts, "template": template,
            }))
        };
        json!({"workerGroupSpecs": groups.into_iter().map(spec).collect::<Vec<_>>()})
    });
    let suspend = any::<bool>().prop_map(|suspend| json!({"suspend": suspend}));
    let strategy =
        "Recreate|RollingUpdate|None".prop_map(|kind| json!({"upgradeStrategy": {"type": kind}}));
    prop_oneof![3 => groups, 1 => suspend, 1 => strategy].prop_map(|spec| json!({"spec": spec}))
}

fn happening() -> impl Strategy<Value = Happening> {
    prop_oneof![
        3 => edit().prop_map(Happening::Edit),
        1 => any::<Index>().prop_map(Happening::PodFails),
        1 => any::<Index>().prop_map(Happening::PodIsDeleted),
        1 => any::<Index>().prop_map(Happening::PodVanishes),
        2 => Just(Happening::DeletionsFinish),
        1 => Just(Happening::QuotaFills),
        1 => Just(Happening::QuotaFrees),
        5 => Just(Happening::Planner),
        2 => Just(Happening::PassThenCrash),
        2 => (1..120_i64).prop_map(Happening::Wait),
    ]
}

fn play(world: &mut World, happening: Happening) {
    let pick = |index: Index| (!world.pods.is_empty()).then(|| index.index(world.pods.len()));
    match happening {
        Happening::Edit(patch) => world.edit(patch),
        Happening::PodFails(index) => {
            let Some(at) = pick(index) else { return };
            world.pods[at]["status"] = ended("Failed", world.now);
        }
        Happening::PodIsDeleted(index) => {
            let Some(at) = pick(index) else { return };
            world.pods[at]["metadata"]["deletionTimestamp"] = json!(world.now);
        }
        Happening::PodVanishes(index) => {
            let Some(at) = pick(index) else { return };
            world.pods.remove(at);
        }
        Happening::DeletionsFinish => world.finish_deletions(),
        Happening::QuotaFills => world.refuses = |world, _| world.pods.len() >= 4,
        Happening::QuotaFrees => world.refuses = |_, _| false,
        Happening::Planner => drop(world.reconcile()),
        Happening::PassThenCrash => drop(world.reconcile_without_status()),
        Happening::Wait(seconds) => world.wait(seconds),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_history_converges_on_the_spec(history in prop::collection::vec(happening(), 0..30)) {
        let mut world = World::new(json!({}));
        for happening in history {
            play(&mut world, happening);
            prop_assert!(world.heads().len() <= 1);
        }
        world.refuses = |_, _| false;
        world.wait(600);
        world.converge();

        let spec = &world.cluster.spec;
        prop_assert!(!world.pods.iter().any(is_terminating));
        if spec.suspend {
            prop_assert_eq!((world.pods.len(), world.phase()), (0, "Suspended"));
        } else if spec.worker_group_specs.iter().any(|group| group.min_replicas > group.max_replicas) {
            prop_assert_eq!(world.phase(), "Invalid");
        } else {
            let mut workers = 0;
            for group in &spec.worker_group_specs {
                let wanted = usize::try_from(group.wanted_replicas() * group.hosts()).unwrap();
                prop_assert_eq!(world.labels(&group.group_name, keys::GROUP).len(), wanted);
                workers += wanted;
            }
            prop_assert!(world.status().conditions.iter().all(|it| it.type_ != "WorkersUpToDate" || it.status == "True"));
            prop_assert_eq!((world.pods.len(), world.phase()), (1 + workers, "Running"));
        }
    }
}
