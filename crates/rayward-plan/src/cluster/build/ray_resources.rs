//! The resources that a node offers to Ray's scheduler.
//!
//! A group's `resources` come first, then its start parameters, then its container's resources.

use std::collections::BTreeMap;

use rayward_api::Quantity;
use rayward_api::pod::ContainerView;
use serde_json::{Value, json};

use super::container::Container;
use super::flags::Flags;
use super::group::Group;

const CPUS: &str = "num-cpus";
const GPUS: &str = "num-gpus";
const MEMORY: &str = "memory";
const CUSTOM: &str = "resources";

/// Kubernetes' names for accelerators other than GPUs, and Ray's. The first one found is offered.
const ACCELERATORS: [(&str, &str); 2] =
    [("aws.amazon.com/neuroncore", "neuron_cores"), ("google.com/tpu", "TPU")];

type Amounts = BTreeMap<String, Value>;

pub(super) fn advertise(flags: &mut Flags, group: &Group, ray: &Container) {
    from_group(flags, group.resources);
    let ContainerView { mut limits, mut requests, .. } = ContainerView::of(&ray.0);
    for amounts in [&mut limits, &mut requests] {
        amounts.retain(|_, amount| !amount.is_zero());
    }
    let gpus = limits.iter().find_map(|(name, amount)| is_gpu(name).then_some(amount));
    for (flag, amount) in [
        (CPUS, limits.get("cpu").or(requests.get("cpu"))),
        (MEMORY, limits.get("memory")),
        (GPUS, gpus),
    ] {
        if let Some(amount) = amount {
            flags.set_default(flag, amount.ceil().to_string());
        }
    }
    add_accelerator(flags, &limits);
}

fn from_group(flags: &mut Flags, resources: &BTreeMap<String, String>) {
    let mut custom = Amounts::new();
    // In reverse, so that the first of several GPU names wins, as it does among limits.
    for (name, amount) in resources.iter().rev() {
        let Ok(amount) = amount.parse::<Quantity>() else { continue };
        let flag = match name.to_ascii_lowercase().as_str() {
            "cpu" => CPUS,
            "memory" => MEMORY,
            other if is_gpu(other) => GPUS,
            _ => {
                custom.insert(name.clone(), number(amount));
                continue;
            }
        };
        flags.set(flag, amount.ceil().to_string());
    }
    if !custom.is_empty() {
        flags.set(CUSTOM, quoted(&custom));
    }
}

fn add_accelerator(flags: &mut Flags, limits: &BTreeMap<String, Quantity>) {
    let found =
        ACCELERATORS.iter().find_map(|(resource, name)| Some((*name, *limits.get(*resource)?)));
    let Some((name, amount)) = found else { return };
    let Some(mut custom) = unquoted(flags.get(CUSTOM).unwrap_or_default()) else { return };
    if !ACCELERATORS.iter().any(|(_, name)| custom.contains_key(*name)) {
        custom.insert(name.to_owned(), number(amount));
        flags.set(CUSTOM, quoted(&custom));
    }
}

/// Whether a Kubernetes resource is a GPU, or a slice of one such as `nvidia.com/mig-1g.10gb`.
pub(crate) fn is_gpu(resource: &str) -> bool {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let slice = resource
        .strip_prefix("nvidia.com/mig-")
        .and_then(|rest| rest.strip_suffix("gb")?.split_once("g."));
    resource.ends_with("gpu")
        || slice.is_some_and(|(compute, memory)| is_number(compute) && is_number(memory))
}

fn number(amount: Quantity) -> Value {
    if Quantity::from(amount.ceil()) == amount {
        amount.ceil().into()
    } else {
        amount.to_f64().into()
    }
}

/// Quotes JSON as one shell word. JSON's own escapes hide what the shell or the kubelet would act
/// on.
fn quoted(amounts: &Amounts) -> String {
    format!("'{}'", json!(amounts).to_string().replace('\'', r"\u0027").replace('$', r"\u0024"))
}

/// The JSON in a shell word, or `None` where only the running container can tell.
fn unquoted(word: &str) -> Option<Amounts> {
    if word.is_empty() {
        return Some(Amounts::new());
    }
    if word.contains(['$', '`']) {
        return None;
    }
    // The usual `"{\"a\": 1}"` is also a JSON string.
    let json = serde_json::from_str(word)
        .unwrap_or_else(|_| word.trim().trim_matches(['\'', '"']).to_owned());
    serde_json::from_str(&json).ok()
}
