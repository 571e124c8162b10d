//! Any history of edits and crashes keeps the service up, and ends with one cluster.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::world::{Crash, World, app, image, incremental};
use crate::cluster::fixtures::merged;

fn edit() -> impl Strategy<Value = Value> {
    select(vec![
        json!({}),
        json!({}),
        image("1"),
        image("2"),
        image("3"),
        merged(image("missing"), app("v3")),
        app("v2"),
        json!({"spec": {"serveConfigV2": "]["}}),
        incremental(50, 50),
        incremental(40, 30),
        incremental(0, 0),
        json!({"spec": {"upgradeStrategy": null}}),
        json!({"spec": {"upgradeStrategy": {"type": "None"}}}),
    ])
}

fn crash() -> impl Strategy<Value = Crash> {
    prop_oneof![4 => Just(Crash::Never), 1 => (0..4_usize).prop_map(Crash::AfterWrites)]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_history_sends_a_request_nowhere_or_leaves_a_cluster(
        history in prop::collection::vec((edit(), prop::collection::vec(crash(), 0..20)), 0..12),
    ) {
        let spec = json!({"rayClusterDeletionDelaySeconds": 5, "rayClusterConfig": {"enableInTreeAutoscaling": true}});
        let mut world = World::serving(json!({"spec": spec}));
        for (edit, passes) in history {
            world.edit(edit);
            for crash in passes {
                world.tick(crash);
                for cluster in world.in_use() {
                    prop_assert!(!world.runs(&cluster).is_empty(), "{cluster} gets requests and runs nothing");
                    prop_assert!(world.ray[&cluster]["target_capacity"] != 0.0, "{cluster} gets requests and has no capacity");
                }
            }
        }
        world.edit([image("9"), app("v9")].into_iter().fold(json!({"spec": {"upgradeStrategy": {"type": "NewCluster"}}}), merged));
        world.run(1);
        world.run_until(|it| it.clusters().len() == 1 && it.roles()[1].is_empty());
        world.run(3);
        let ([active, _], writes) = (world.roles(), world.writes);
        prop_assert_eq!((world.runs(&active), Vec::from_iter(world.in_use())), ("v9", vec![active.clone()]));
        world.restart_operator();
        world.run(5);
        prop_assert_eq!(world.writes, writes);
    }
}
