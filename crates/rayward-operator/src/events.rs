//! Hands a plan's events to the recorder.

use kube_lifecycle::{Kind, Object, Recorder};
use rayward_plan::{Event, Severity};

pub(crate) async fn publish<K: Kind<DynamicType = ()>>(
    recorder: &Recorder,
    object: &Object<K>,
    events: impl Iterator<Item = Event>,
) {
    let writes = events.map(|Event { severity, action, reason, note }| async move {
        let event = match severity {
            Severity::Normal => kube_lifecycle::Event::normal(action, reason, note),
            Severity::Warning => kube_lifecycle::Event::warning(action, reason, note),
        };
        recorder.publish(object, &event).await;
    });
    futures::future::join_all(writes).await;
}
