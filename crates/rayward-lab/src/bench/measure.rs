//! The figures that the benchmark measures.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub(crate) type Figures = BTreeMap<Measure, f64>;

/// Less is better, in each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Measure {
    SubmitterJobSeconds,
    HttpJobSeconds,
    ServiceSeconds,
    ScaleUpSeconds,
    HeadLossSeconds,
    ReadySeconds,
    CpuMillisecondsEach,
    ServerCpuMillisecondsEach,
    PeakMib,
    WritesEach,
    RestWrites,
    RestCpuPercent,
    RestartWrites,
    RestartSeconds,
    RestartCpuSeconds,
    SmallClusterSeconds,
    JobLagSeconds,
    DeletionSeconds,
    AfterLastHeadSeconds,
    FewDebtsCpu,
    ManyDebtsCpu,
    FewDebtsServerCpu,
    ManyDebtsServerCpu,
    ExitSeconds,
    KeysAfterExit,
    BystanderMib,
    LargePeakMib,
    LargeCpuMillisecondsEach,
}

impl Measure {
    pub(super) fn title(self) -> &'static str {
        match self {
            Self::SubmitterJobSeconds => "A RayJob in K8sJobMode, until it is complete, s",
            Self::HttpJobSeconds => "A RayJob in HTTPMode, until it is complete, s",
            Self::ServiceSeconds => "A RayService, until its first answer, s",
            Self::ScaleUpSeconds => "A scale-up, until the new worker runs a task, s",
            Self::HeadLossSeconds => "A deleted fault-tolerant head, until a task runs again, s",
            Self::ReadySeconds => "Fleet: until all are ready, s",
            Self::CpuMillisecondsEach => "Fleet: CPU for each cluster, ms",
            Self::ServerCpuMillisecondsEach => "Fleet: the API server's CPU for each, ms",
            Self::PeakMib => "Fleet: peak memory, MiB",
            Self::WritesEach => "Fleet: writes for each cluster",
            Self::RestWrites => "At rest: writes",
            Self::RestCpuPercent => "At rest: CPU, % of a core",
            Self::RestartWrites => "Restart: writes",
            Self::RestartSeconds => "Restart: until it acts, s",
            Self::RestartCpuSeconds => "Restart: its own CPU until then, s",
            Self::SmallClusterSeconds => "Beside a scale-up: until a small cluster's pods exist, s",
            Self::JobLagSeconds => "Jobs: from Ray's finish to the status, p99, s",
            Self::DeletionSeconds => "Redis: until objects and keys are gone, s",
            Self::AfterLastHeadSeconds => "Redis: of that, after the last head has gone, s",
            Self::FewDebtsCpu => "Few debts: CPU for each, ms",
            Self::ManyDebtsCpu => "Many debts: CPU for each, ms",
            Self::FewDebtsServerCpu => "Few debts: the API server's CPU for each, ms",
            Self::ManyDebtsServerCpu => "Many debts: the API server's CPU for each, ms",
            Self::ExitSeconds => "Many debts: from SIGTERM to the exit, s",
            Self::KeysAfterExit => "Many debts: keys left at the exit",
            Self::BystanderMib => "Unrelated objects: extra memory, MiB",
            Self::LargePeakMib => "Large fleet: peak memory, MiB",
            Self::LargeCpuMillisecondsEach => "Large fleet: CPU for each cluster, ms",
        }
    }
}
