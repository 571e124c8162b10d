//! What the matrix varies.

use std::fmt;

use rayward_sandbox::Version;

/// One operator and one deletion, which hits a cluster in each [`State`] at once.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub(super) kubernetes: Version,
    pub(super) finalizers: Finalizers,
    pub(super) action: Action,
    pub(super) fate: Fate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Finalizers {
    None,
    Ephemeral,
    Persistent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Action {
    Background,
    Foreground,
    Orphan,
    Namespace,
    OwnNamespace,
    Crd,
    RbacFirst,
    DeploymentFirst,
}

/// What befalls the operator. Once signalled, it is not replaced until the deletion has been judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fate {
    Running,
    Sigterm,
    Sigkill,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum State {
    Healthy,
    NeverStarted,
    Stuck,
    Invalid,
    RedisDown,
}

impl Row {
    pub(super) fn all(kubernetes: Version, finalizers: Finalizers) -> impl Iterator<Item = Self> {
        Action::ALL.into_iter().flat_map(move |action| {
            Fate::ALL.map(|fate| Self { kubernetes, finalizers, action, fate })
        })
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}-{:?}-{:?}", self.kubernetes, self.finalizers, self.action, self.fate)
    }
}

impl Finalizers {
    pub(super) fn named(name: &str) -> Self {
        let mut all = [Self::None, Self::Ephemeral, Self::Persistent].into_iter();
        all.find(|mode| mode.to_string() == name).expect("give none, ephemeral or persistent")
    }
}

impl fmt::Display for Finalizers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::None => "none",
            Self::Ephemeral => "ephemeral",
            Self::Persistent => "persistent",
        })
    }
}

impl Action {
    pub(super) const ALL: [Self; 8] = [
        Self::Background,
        Self::Foreground,
        Self::Orphan,
        Self::Namespace,
        Self::OwnNamespace,
        Self::Crd,
        Self::RbacFirst,
        Self::DeploymentFirst,
    ];

    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Background => "Object, background",
            Self::Foreground => "Object, foreground",
            Self::Orphan => "Object, orphan",
            Self::Namespace => "Its namespace",
            Self::OwnNamespace => "Namespace with the operator",
            Self::Crd => "CRD",
            Self::RbacFirst => "RBAC, then object",
            Self::DeploymentFirst => "Deployment, then object",
        }
    }
}

impl Fate {
    const ALL: [Self; 3] = [Self::Running, Self::Sigterm, Self::Sigkill];

    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Sigterm => "SIGTERM",
            Self::Sigkill => "SIGKILL",
        }
    }
}

impl State {
    pub(super) const ALL: [Self; 5] =
        [Self::Healthy, Self::NeverStarted, Self::Stuck, Self::Invalid, Self::RedisDown];

    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Healthy => "Healthy",
            Self::NeverStarted => "Never started",
            Self::Stuck => "Head stuck",
            Self::Invalid => "Invalid spec",
            Self::RedisDown => "Redis down",
        }
    }

    pub(super) fn cluster_name(self) -> String {
        self.title().to_lowercase().replace(' ', "-")
    }
}
