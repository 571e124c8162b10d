//! Status conditions that keep their place and their transition time.

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};

/// The length to which a message is cut. It is far below what the schema allows, since the text may
/// come from a webhook or a registry.
const LONGEST_MESSAGE: usize = 4096;

pub(crate) fn find<'a>(conditions: &'a [Condition], kind: &str) -> Option<&'a Condition> {
    conditions.iter().find(|condition| condition.type_ == kind)
}

pub(crate) fn is_true(conditions: &[Condition], kind: &str) -> bool {
    find(conditions, kind).is_some_and(|condition| condition.status == "True")
}

/// Since when a condition has been false.
pub(crate) fn false_since(conditions: &[Condition], kind: &str) -> Option<Timestamp> {
    find(conditions, kind).filter(|it| it.status == "False").map(|it| it.last_transition_time.0)
}

/// Edits a list of conditions at one moment.
pub(crate) struct Conditions<'a> {
    pub(crate) list: &'a mut Vec<Condition>,
    pub(crate) generation: Option<i64>,
    pub(crate) now: Timestamp,
}

impl Conditions<'_> {
    pub(crate) fn set(&mut self, kind: &str, holds: bool, reason: &str, message: &str) {
        self.write(kind, if holds { "True" } else { "False" }, reason, message);
    }

    pub(crate) fn set_unknown(&mut self, kind: &str, reason: &str, message: &str) {
        self.write(kind, "Unknown", reason, message);
    }

    /// Sets the time since which a condition has had its status.
    pub(crate) fn backdate(&mut self, kind: &str, since: Timestamp) {
        if let Some(condition) = self.list.iter_mut().find(|it| it.type_ == kind) {
            condition.last_transition_time = Time(since);
        }
    }

    pub(crate) fn remove(&mut self, kind: &str) {
        self.list.retain(|condition| condition.type_ != kind);
    }

    fn write(&mut self, kind: &str, status: &str, reason: &str, message: &str) {
        let unchanged = find(self.list, kind).filter(|old| old.status == status);
        let condition = Condition {
            type_: kind.to_owned(),
            status: status.to_owned(),
            reason: legal_reason(reason),
            message: message[..message.floor_char_boundary(LONGEST_MESSAGE)].to_owned(),
            observed_generation: self.generation,
            last_transition_time: unchanged
                .map_or(Time(self.now), |old| old.last_transition_time.clone()),
        };
        match self.list.iter_mut().find(|old| old.type_ == kind) {
            Some(old) => *old = condition,
            None => self.list.push(condition),
        }
    }

    /// Sets a condition that exists only while something is wrong, or removes it.
    pub(crate) fn flag(&mut self, kind: &str, problem: Option<(&str, &str)>) {
        match problem {
            Some((reason, message)) => self.set(kind, true, reason, message),
            None => self.remove(kind),
        }
    }
}

/// Strips a reason down to what the schema allows. Nodes report reasons such as
/// `OutOfnvidia.com/gpu`, for which the API server would reject the whole status.
fn legal_reason(reason: &str) -> String {
    let word = reason.chars().filter(char::is_ascii_alphanumeric).skip_while(char::is_ascii_digit);
    Some(word.take(128).collect::<String>())
        .filter(|word| !word.is_empty())
        .unwrap_or_else(|| "Unknown".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_transition_time_moves_only_with_the_status() {
        let mut list = Vec::new();
        let mut times = Vec::new();
        for (second, holds, reason) in [(1, false, "A"), (2, false, "B"), (3, true, "B")] {
            let now = Timestamp::from_second(second).unwrap();
            Conditions { list: &mut list, generation: None, now }.set("Ready", holds, reason, "");
            times.push(list[0].last_transition_time.0.as_second());
        }
        assert_eq!((times, list.len()), (vec![1, 1, 3], 1));
    }

    #[test]
    fn any_reason_is_made_legal() {
        assert_eq!(legal_reason("OutOfnvidia.com/gpu"), "OutOfnvidiacomgpu");
        assert_eq!(legal_reason("404: ?"), "Unknown");
    }
}
