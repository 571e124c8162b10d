//! `rayward.dev/paused`: stops all changes to one object's children. Deletion and debts ignore it.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use rayward_api::keys;

use crate::conditions::Conditions;
use crate::parent::annotation;

pub(crate) const PAUSED: &str = "Paused";
pub(crate) const MESSAGE: &str =
    "no child is created, changed or deleted until the annotation rayward.dev/paused is removed";

pub(crate) fn is_paused(metadata: &ObjectMeta) -> bool {
    crate::json::is_true(annotation(metadata, keys::PAUSED))
}

/// Sets or removes the condition `Paused`.
pub(crate) fn report(metadata: &ObjectMeta, conditions: &mut Conditions) {
    conditions.flag(PAUSED, is_paused(metadata).then_some((PAUSED, MESSAGE)));
}
