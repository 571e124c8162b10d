//! The ledger of jobs on shared clusters, and the finalizer that `--finalizers` puts on top of it.

use std::sync::Arc;
use std::time::Duration;

use kube::Client;
use kube_lifecycle::{
    Cache, Context, Debt, Failure, Filter, Finalizers, Handler, Handlers, Ledger, Object, Standing,
    Term, Uid,
};
use rayward_api::RayJob;
use rayward_plan::Settings;
use rayward_plan::job::SharedJob;

use super::payer::{JobPayer, RunningJob};
use crate::dialer::Dialer;
use crate::reconcile::decode_partial;

const POLL: Duration = Duration::from_millis(250);

pub(super) struct Debts {
    ledger: Ledger<RunningJob>,
    jobs: Cache<RayJob>,
    pub(super) client: Client,
    pub(super) dialer: Dialer,
    pub(super) settings: Settings,
}

impl Debts {
    pub(super) async fn open(
        term: &Term,
        jobs: Cache<RayJob>,
        dialer: Dialer,
        settings: Settings,
    ) -> Self {
        Self { ledger: Ledger::open(term).await, jobs, client: term.client(), dialer, settings }
    }

    /// Pays debts, and keeps finalizers, until this process stops leading.
    pub(super) async fn run(self: Arc<Self>, term: &Term) {
        let (ledger, waits) = (self.ledger.clone(), term.finalizers() != Finalizers::None);
        // Even when no job matches, this removes finalizers that another `--finalizers` mode left.
        let owes = Filter::new().when(move |job| waits && !ledger.debts_of(&uid(job)).is_empty());
        // The finalizer's deadline is its only limit.
        let stop = Handler::new("stop-job", await_payment)
            .timeout(Duration::from_hours(24))
            .stopping(POLL, POLL);
        let handlers = Handlers::with_state(self.clone()).filter(owes).on_delete(stop);
        tokio::join!(
            self.ledger.clone().settle(self.jobs.clone(), JobPayer(self.clone())),
            term.handle(self.jobs.clone(), handlers),
        );
    }

    pub(super) fn of(&self, job: &Uid) -> Vec<SharedJob> {
        self.ledger.debts_of(job).iter().filter_map(|debt| Some(debt.owed()?.0.clone())).collect()
    }

    /// Records a debt in the ledger. The error is a message for the job's status.
    pub(super) async fn record(
        &self,
        job: &Object<RayJob>,
        debt: Option<SharedJob>,
    ) -> Result<(), String> {
        let Some(debt) = debt else { return Ok(()) };
        self.ledger.record(job, &debt.key(), RunningJob(debt)).await.map_err(|error| {
            format!(
                "the job's debt is only in memory, so after an operator restart a deletion may not \
                 stop the job. It cannot be written to the operator's namespace: {error}"
            )
        })
    }

    /// Closes the job's debts, and returns whether all are now closed.
    pub(super) async fn close(&self, job: &Object<RayJob>) -> bool {
        let mut is_closed = true;
        for debt in self.ledger.debts_of(job.uid()) {
            is_closed &= self.ledger.void(&debt, "the job has ended").await.is_ok();
        }
        is_closed
    }

    /// The name of a RayJob that passes the test.
    pub(super) fn find_job(&self, test: impl Fn(&RayJob) -> bool) -> Option<String> {
        let mut jobs = self.jobs.all().into_iter();
        jobs.find(|job| test(&decode_partial(job).0)).map(|job| job.name().to_owned())
    }
}

async fn await_payment(context: Context<RayJob, Debts>) -> Result<(), Failure> {
    loop {
        let debts = context.state().ledger.debts_of(&uid(&context.object()));
        if debts.iter().all(|debt| debt.standing() == Standing::Held) {
            return Ok(());
        }
        if let Some(note) = debts.iter().find_map(Debt::note) {
            return Err(Failure::temporary(note).retry_after(8 * POLL));
        }
        if !context.sleep(POLL).await {
            return Err(Failure::temporary("the job has not stopped yet"));
        }
    }
}

fn uid(job: &RayJob) -> Uid {
    job.metadata.uid.as_deref().unwrap_or_default().into()
}
