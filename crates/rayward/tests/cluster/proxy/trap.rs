//! One fault, at one request.

use std::fmt;

use tokio::sync::watch;

use super::Call;

/// The `nth` request with this [`Call::label`] since the trap was set, counted from 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Target {
    pub(crate) label: String,
    pub(crate) nth: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mischief {
    /// Nothing more from this process gets through, starting with this request.
    CrashBefore,
    /// The same, but this request is applied.
    CrashAfter,
    /// It is applied, and the operator cannot tell.
    Lose(Loss),
    /// It is not applied, and answered with this code.
    Refuse(u16),
    /// It is neither applied nor answered.
    Hang,
    /// It waits for [`Trap::clear`].
    Hold,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Loss {
    Timeout,
    Reset,
    Garbage,
}

#[derive(Default)]
pub(crate) struct Trap(watch::Sender<State>);

#[derive(Default)]
struct State {
    set: Option<(Target, Mischief)>,
    /// Every request from the `nth` on meets it.
    lasts: bool,
    seen: usize,
    has_sprung: bool,
    crashed: Option<u32>,
}

impl Trap {
    pub(crate) fn set(&self, target: Target, mischief: Mischief) {
        self.0.send_replace(State { set: Some((target, mischief)), ..State::default() });
    }

    /// For every request with this label, until [`clear`](Self::clear).
    pub(crate) fn set_for_all(&self, label: &str, mischief: Mischief) {
        let set = Some((Target { label: label.to_owned(), nth: 1 }, mischief));
        self.0.send_replace(State { set, lasts: true, ..State::default() });
    }

    pub(crate) fn clear(&self) {
        self.0.send_modify(|state| state.set = None);
    }

    pub(crate) fn has_sprung(&self) -> bool {
        self.0.borrow().has_sprung
    }

    pub(super) async fn cleared(&self) {
        self.0.subscribe().wait_for(|state| state.set.is_none()).await.unwrap();
    }

    pub(super) fn judge(&self, call: &Call) -> Option<Mischief> {
        let mut verdict = None;
        self.0.send_modify(|state| match &state.set {
            _ if state.crashed == Some(call.process) => verdict = Some(Mischief::Hang),
            Some((target, mischief)) if target.label == call.label() => {
                state.seen += 1;
                if state.lasts || state.seen == target.nth {
                    (verdict, state.has_sprung) = (Some(*mischief), true);
                    let crashes = matches!(mischief, Mischief::CrashBefore | Mischief::CrashAfter);
                    state.crashed = crashes.then_some(call.process);
                }
            }
            _ => {}
        });
        verdict
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.label, self.nth)
    }
}
