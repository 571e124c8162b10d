use serde_json::json;

use super::*;

/// Each name is also a UID. An owner is `apiVersion Kind name`.
pub(in crate::drain) fn item(kind: Kind, name: &str, owners: &[&str]) -> Item {
    let owner = |text: &&str| {
        let words: Vec<_> = text.split(' ').collect();
        json!({"apiVersion": words[0], "kind": words[1], "name": words[2], "uid": words[2]})
    };
    let owners: Vec<_> = owners.iter().map(owner).collect();
    let meta = json!({"namespace": "ml", "name": name, "uid": name, "ownerReferences": owners});
    Item { kind, meta: serde_json::from_value(meta).unwrap() }
}

fn choose(selected: Option<&str>) -> [String; 2] {
    let all = vec![
        item(Kind::RayCronJob, "nightly", &[]),
        item(Kind::RayService, "shop", &[]),
        item(Kind::RayJob, "run", &["ray.io/v1 RayCronJob nightly"]),
        item(Kind::RayCluster, "of-run", &["ray.io/v1 RayJob run"]),
        item(Kind::RayCluster, "of-both", &["ray.io/v1 RayJob run", "ray.io/v1 RayService shop"]),
        item(Kind::RayCluster, "of-gone", &["ray.io/v1 RayJob gone"]),
        item(Kind::RayCluster, "foreign", &["example.com/v1 RayJob other"]),
        item(Kind::RayCluster, "alone", &[]),
    ];
    let selected = selected.map(|names| names.split(' ').map(str::to_owned).collect());
    let Choice { terminating, spared, .. } = Choice::of(all, selected.as_ref());
    let spared = spared.iter().map(|(item, _)| item.name());
    [terminating.iter().map(Item::name).collect::<Vec<_>>(), spared.collect()]
        .map(|it| it.join(" "))
}

#[test]
fn a_child_goes_with_all_its_parents_and_never_without_them() {
    for (selected, terminating, spared) in [
        ("alone", "alone", ""),
        ("nightly", "nightly run of-run", ""),
        ("nightly shop", "nightly shop run of-run of-both", ""),
        ("run of-run", "", "run of-run"),
        ("shop of-both", "shop", "of-both"),
        ("of-gone foreign", "of-gone", "foreign"),
        ("nothing", "", ""),
    ] {
        assert_eq!(choose(Some(selected)), [terminating, spared], "{selected}");
    }
}

#[test]
fn without_a_selector_everything_goes() {
    assert_eq!(choose(None), ["nightly shop run of-run of-both of-gone foreign alone", ""]);
}
