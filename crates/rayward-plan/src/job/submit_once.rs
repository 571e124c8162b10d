//! Decides when a job's poller may submit it, so that one attempt never runs it twice.

use serde_json::Value;

use super::{Answer, Command};

/// What one poller has seen of its job.
#[derive(Default)]
pub enum SubmitOnce {
    /// Ray has never had the job.
    #[default]
    Unseen,
    /// The last request to submit it failed, and Ray may not have got it.
    Unsent,
    /// Ray rejected the request, for this reason.
    Rejected(String),
    /// Ray has had the job.
    Seen,
}

/// What a poller does when Ray does not have its job.
pub enum IfMissing {
    /// It reports this answer.
    Report(Answer),
    /// It counts a failed call: that Ray has no such job does not show that it would now take one.
    CountFailure,
    /// It asks for Ray's session, and then consults [`SubmitOnce::request`].
    AskForSession,
}

impl SubmitOnce {
    /// The next step after Ray has said that it has no such job.
    pub fn if_missing(&self, command: &Command) -> IfMissing {
        match (self, command) {
            (Self::Seen, _) => IfMissing::Report(Answer::Forgotten),
            (Self::Rejected(why), _) => IfMissing::Report(Answer::Refused(why.clone())),
            (Self::Unsent, Command::Confirm(_)) => IfMissing::CountFailure,
            (Self::Unseen | Self::Unsent, _) => IfMissing::AskForSession,
        }
    }

    /// The request to send, if Ray still has the session that the attempt is bound to. The session is
    /// read after the job, so it is the one that had no such job.
    pub fn request<'a>(command: &'a Command, session: Option<&str>) -> Option<&'a Value> {
        match command {
            Command::Submit { request, session: bound }
                if bound.is_none() || bound.as_deref() == session =>
            {
                Some(request)
            }
            _ => None,
        }
    }
}
