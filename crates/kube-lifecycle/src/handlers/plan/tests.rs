use jiff::SignedDuration;
use serde_json::json;

use super::*;
use crate::Failure;
use crate::handlers::Schedule;

const NOW: Timestamp = Timestamp::UNIX_EPOCH;
const MINUTE: SignedDuration = SignedDuration::from_mins(1);

/// One object and its handlers, which are named after their places: `0`, `1`, ...
struct Case {
    handlers: Vec<(Role, Match, Activity, bool)>,
    json: Value,
    deadline: Option<Timestamp>,
    hold: Option<Hold>,
    progress: Stored,
    resuming: Option<BTreeMap<String, Record>>,
    mode: Finalizers,
}

impl Case {
    fn new(roles: impl IntoIterator<Item = Role>) -> Self {
        Self {
            handlers: roles
                .into_iter()
                .map(|role| (role, Match::Yes, Activity::Idle, true))
                .collect(),
            json: json!({"spec": {"size": 1}}),
            deadline: None,
            hold: None,
            progress: Stored::Nothing,
            resuming: None,
            mode: Finalizers::Persistent,
        }
    }

    /// A daemon that runs and a delete handler, a minute before the deadline.
    fn deleting() -> Self {
        let mut case = Self::new([Role::Daemon, Role::Delete]);
        case.handlers[0].2 = Activity::Running;
        Self { deadline: Some(NOW + MINUTE), hold: Some(Hold::Cleanup), ..case }
    }

    /// Plans, and stores what the plan says to.
    fn reconcile(&mut self) -> Plan {
        let handlers = self.handlers.iter().zip(["0", "1", "2", "3"]);
        let candidates = handlers.map(|((role, matches, activity, holds), name)| Candidate {
            name,
            role,
            holds_finalizer: *holds,
            keeps_old: false,
            matches: *matches,
            activity: *activity,
        });
        let plan = plan(&Situation {
            uid: &"u".into(),
            handlers: candidates.collect(),
            json: Some(&self.json),
            deadline: self.deadline,
            hold: self.hold,
            progress: self.progress.clone(),
            resuming: self.resuming.as_ref(),
            reconciled: &BTreeMap::new(),
            child_changes: 0,
            mode: self.mode,
            now: NOW,
        });
        self.hold = plan.hold;
        self.progress = plan.progress.clone().map_or(self.progress.clone(), Stored::Progress);
        plan
    }

    fn record(&mut self, handler: usize) -> &mut Record {
        if self.progress == Stored::Nothing {
            self.progress = Stored::Progress(Progress::new(&"u".into()));
        }
        let Stored::Progress(progress) = &mut self.progress else { panic!() };
        let records = match self.handlers[handler].0 {
            Role::Resume => self.resuming.as_mut().unwrap(),
            _ => &mut progress.handlers,
        };
        records.entry(handler.to_string()).or_default()
    }

    fn fail(&mut self, handler: usize, pause: SignedDuration) {
        self.record(handler).fail(&Failure::temporary("busy"), pause.unsigned_abs(), NOW);
    }

    /// Lets every handler that is started succeed, and returns them in order.
    fn run(&mut self) -> Vec<usize> {
        let next = || {
            let start = self.reconcile().start.pop()?;
            self.record(start.handler).finish(start.target);
            Some(start.handler)
        };
        std::iter::from_fn(next).take(9).collect()
    }
}

fn size() -> Role {
    Role::Field("/spec/size".to_owned())
}

#[test]
fn the_finalizer_names_the_strongest_reason() {
    let timer = Role::Timer(Schedule::every(std::time::Duration::from_secs(1)));
    for (roles, hold) in [
        (vec![Role::Create, Role::Update], None),
        (vec![Role::Daemon], Some(Hold::Daemons)),
        (vec![timer], Some(Hold::Daemons)),
        (vec![Role::Delete, Role::Daemon], Some(Hold::Cleanup)),
    ] {
        assert_eq!(Case::new(roles).reconcile().hold, hold);
    }
}

#[test]
fn nothing_holds_an_object_that_needs_no_holding() {
    let changes: [fn(&mut Case); 4] = [
        |case| case.mode = Finalizers::None,
        |case| case.handlers[0].1 = Match::No,
        |case| case.handlers[0].2 = Activity::Retired,
        |case| case.handlers[0].3 = false,
    ];
    for change in changes {
        let mut case = Case { hold: Some(Hold::Daemons), ..Case::new([Role::Daemon]) };
        change(&mut case);
        assert_eq!(case.reconcile().hold, None);
    }
}

#[test]
fn a_daemon_that_no_longer_matches_is_stopped_and_then_let_go() {
    let mut case = Case::new([Role::Daemon]);
    (case.handlers[0].1, case.handlers[0].2) = (Match::No, Activity::Running);
    let plan = case.reconcile();
    assert_eq!((plan.stop, plan.hold), (vec![(0, StopReason::Unmatched)], Some(Hold::Daemons)));

    case.handlers[0].2 = Activity::Abandoned;
    assert_eq!(case.reconcile().hold, None);
    case.handlers[0].1 = Match::Yes;
    assert_eq!(case.reconcile().start, [], "it is not started again while it lives");
}

#[test]
fn an_object_that_stops_decoding_keeps_what_it_has_and_gets_nothing_new() {
    for hold in [None, Some(Hold::Cleanup)] {
        let mut case = Case { hold, ..Case::new([Role::Daemon, Role::Delete, Role::Create]) };
        case.handlers.iter_mut().for_each(|handler| handler.1 = Match::Unknown);
        assert_eq!(case.reconcile(), Plan { hold, ..Plan::default() });
    }
}

#[test]
fn create_runs_once_and_updates_only_for_changes() {
    let mut case = Case::new([Role::Update, size(), Role::Create, Role::Resume]);
    assert_eq!(case.run(), [2]);
    case.json["status"] = json!("ready");
    assert!(case.run().is_empty());
    case.json["spec"]["colour"] = json!("red");
    assert_eq!(case.run(), [0]);
    case.json["spec"] = json!({});
    case.resuming = Some(BTreeMap::new());
    assert_eq!(case.run(), [0, 1, 3]);
    assert!(case.run().is_empty());
}

#[test]
fn an_edit_during_creation_waits_for_it_and_is_not_lost() {
    let mut case = Case::new([size(), Role::Create]);
    case.reconcile();
    case.fail(1, MINUTE);
    case.json["spec"]["size"] = json!(2);
    let waiting = case.reconcile();
    assert_eq!((waiting.start, waiting.wake_at), (vec![], Some(NOW + MINUTE)));

    case.record(1).finish(None);
    assert_eq!(
        case.reconcile().start[0].field,
        Some(FieldChange { old: Some(json!(1)), new: json!(2) })
    );
}

#[test]
fn handlers_take_turns_and_the_least_failed_goes_first() {
    let mut case = Case::new([Role::Create, Role::Create]);
    case.fail(0, SignedDuration::ZERO);
    assert_eq!(case.reconcile().start, [Start { handler: 1, ..Start::default() }]);
    case.handlers[1].2 = Activity::Running;
    assert_eq!(case.reconcile().start, []);
}

#[test]
fn a_failed_update_runs_again_even_if_the_edit_is_undone() {
    let mut case = Case::new([Role::Update]);
    case.reconcile();
    case.fail(0, SignedDuration::ZERO);
    assert_eq!(case.run(), [0]);
}

#[test]
fn nothing_is_stored_on_an_object_that_no_handler_matches_or_that_a_later_release_serves() {
    let mut unmatched = Case::new([Role::Create]);
    unmatched.handlers[0].1 = Match::No;
    for mut case in [unmatched, Case { progress: Stored::Newer, ..Case::new([Role::Create]) }] {
        assert_eq!(case.reconcile(), Plan::default());
    }
}

#[test]
fn deletion_stops_daemons_then_runs_delete_handlers_then_lets_go() {
    let mut case = Case::deleting();
    let plan = case.reconcile();
    assert_eq!(
        (plan.stop, plan.start, plan.wake_at),
        (vec![(0, StopReason::Deleted)], vec![], Some(NOW + MINUTE))
    );
    case.handlers[0].2 = Activity::Idle;
    let plan = case.reconcile();
    assert_eq!((plan.start.len(), plan.hold), (1, Some(Hold::Cleanup)));
    case.record(1).finish(None);
    let plan = case.reconcile();
    assert_eq!((plan.start, plan.hold, plan.skipped), (vec![], None, vec![]));
}

#[test]
fn the_deadline_lets_go_and_says_what_was_skipped() {
    let mut case = Case { deadline: Some(NOW), ..Case::deleting() };
    case.fail(1, SignedDuration::ZERO);
    let plan = case.reconcile();
    assert_eq!((plan.start, plan.hold), (vec![], None));
    assert_eq!(plan.skipped, ["0 (still running)", "1 (last error: busy)"]);
}

#[test]
fn a_retry_does_not_outlast_the_deadline() {
    let mut case = Case::deleting();
    case.handlers[0].2 = Activity::Abandoned;
    case.fail(1, MINUTE * 60);
    assert_eq!(case.reconcile().wake_at, Some(NOW + MINUTE));
}

#[test]
fn an_object_whose_delete_handler_cannot_run_does_not_wait_for_the_deadline() {
    let mut case = Case::deleting();
    (case.handlers[0].2, case.handlers[1].1) = (Activity::Idle, Match::Unknown);
    let plan = case.reconcile();
    assert_eq!(
        (plan.hold, plan.skipped),
        (None, vec!["1 (the object cannot be decoded or filtered)".to_owned()])
    );
}

#[test]
fn a_finalizer_is_never_added_during_deletion_but_handlers_still_get_their_chance() {
    let mut case = Case { hold: None, ..Case::deleting() };
    case.handlers[0].2 = Activity::Idle;
    assert_eq!((case.run(), case.hold), (vec![1], None));
}

#[test]
fn an_optional_delete_handler_gets_one_run_under_a_daemons_finalizer() {
    let mut case = Case { hold: Some(Hold::Daemons), ..Case::deleting() };
    (case.handlers[0].2, case.handlers[1].3) = (Activity::Idle, false);
    let plan = case.reconcile();
    assert_eq!((plan.start.len(), plan.hold), (1, Some(Hold::Daemons)));
    case.fail(1, MINUTE);
    assert_eq!(case.reconcile().hold, None);
}
