//! What is measured, and what is hoped for.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub(crate) type Figures = BTreeMap<Measure, f64>;

/// Less is better, in each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Measure {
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

/// The most that Rayward's figure should be.
#[derive(Clone, Copy)]
pub(super) enum Limit {
    Absolute(f64),
    /// Times that of the peer, tuned or not, whichever is better.
    OfPeer(f64),
    OfFloor(f64),
    /// Times Rayward's own figure for another measure.
    OfOwn(f64, Measure),
}

impl Measure {
    pub(super) fn title(self) -> &'static str {
        match self {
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

    pub(super) fn limits(self) -> &'static [Limit] {
        use Limit::{Absolute, OfFloor, OfOwn, OfPeer};
        match self {
            Self::ReadySeconds => &[OfFloor(1.25), OfPeer(1.0)],
            Self::CpuMillisecondsEach | Self::DeletionSeconds => &[OfPeer(0.2)],
            // These show where the time goes.
            Self::ServerCpuMillisecondsEach
            | Self::RestartCpuSeconds
            | Self::FewDebtsCpu
            | Self::FewDebtsServerCpu
            | Self::AfterLastHeadSeconds => &[],
            Self::PeakMib => &[OfPeer(0.125), Absolute(40.0)],
            Self::WritesEach => &[OfPeer(0.6), Absolute(10.0)],
            Self::RestWrites | Self::RestartWrites | Self::KeysAfterExit => &[Absolute(0.0)],
            Self::RestCpuPercent => &[Absolute(0.2)],
            Self::RestartSeconds => &[OfPeer(1.0)],
            Self::SmallClusterSeconds => &[OfPeer(0.05)],
            Self::JobLagSeconds => &[OfPeer(0.1)],
            Self::ManyDebtsCpu => &[OfOwn(1.3, Self::FewDebtsCpu)],
            Self::ManyDebtsServerCpu => &[OfOwn(1.3, Self::FewDebtsServerCpu)],
            // The chart's `terminationGracePeriodSeconds`.
            Self::ExitSeconds => &[Absolute(120.0)],
            // Two starts with the same objects differ by nearly this much.
            Self::BystanderMib => &[Absolute(0.5)],
            Self::LargePeakMib => &[Absolute(200.0)],
            Self::LargeCpuMillisecondsEach => &[OfOwn(1.3, Self::CpuMillisecondsEach)],
        }
    }
}
