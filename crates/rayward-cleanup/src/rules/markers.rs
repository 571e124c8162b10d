//! What the markers in a Redis mean.
//!
//! Erasers and new heads take turns with no lock. Each writes its own marker and then reads the
//! others, so at least one of the two sees the other and gives way.

use ray_client::redis::Marker;

/// The rules by which markers stop one erasure.
pub struct Guards<'a> {
    /// The eraser's own marker, which names the storage namespace.
    pub marker: &'a Marker,
    /// The test for an obsolete marker: another cluster's that no longer protects anything. Those are
    /// removed with the keys.
    pub is_obsolete: &'a (dyn Fn(&Marker) -> bool + Sync),
    /// A person has said to erase the keys despite the markers of others.
    pub despite_markers: bool,
}

/// What an eraser does next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step<'a> {
    /// Write its marker with `erasing` set, and then read the markers again.
    Announce,
    /// Delete the keys.
    Delete,
    /// Stop, since this marker protects the keys.
    GiveWay(&'a Marker),
}

impl Guards<'_> {
    /// The next step, given the markers of the storage namespace, and whether they were read after
    /// this try's announcement.
    pub fn step<'m>(&self, markers: &'m [Marker], has_announced: bool) -> Step<'m> {
        let protects = |marker: &&Marker| !self.is_own(marker) && !(self.is_obsolete)(marker);
        match markers.iter().find(protects).filter(|_| !self.despite_markers) {
            Some(marker) => Step::GiveWay(marker),
            None if has_announced || self.had_announced(markers) => Step::Delete,
            None => Step::Announce,
        }
    }

    /// Whether an earlier try wrote our `erasing` marker. Some keys may then be gone, so that
    /// marker must stay until all are.
    pub fn had_announced(&self, markers: &[Marker]) -> bool {
        markers.iter().any(|marker| marker.erasing && self.is_own(marker))
    }

    /// Whether a marker is removed once the keys are gone. Another eraser's `erasing` marker stays,
    /// since its deletes may still be in flight.
    pub fn is_removed(&self, marker: &Marker) -> bool {
        self.is_own(marker) || ((self.is_obsolete)(marker) && !marker.erasing)
    }

    /// Whether a marker is this cluster's, whichever installation wrote it. They differ after a restore.
    fn is_own(&self, marker: &Marker) -> bool {
        marker.cluster_uid == self.marker.cluster_uid
    }
}

/// Whether a marker protects nothing from a payment by the operator: one of `installations` wrote it for a
/// cluster that is gone. One that says `keep` is obsolete only if a person approved the payment.
pub fn is_obsolete(
    marker: &Marker,
    installations: &[&str],
    is_gone: bool,
    is_approved: bool,
) -> bool {
    installations.contains(&marker.installation.as_str())
        && is_gone
        && (is_approved || !marker.keep)
}

/// Whether a marker may stand for a debt that was lost with its ledger: an earlier installation on
/// the same Kubernetes as `ours` wrote it. Redis is a tenant's, so the names in it are checked.
pub fn is_of_lost_ledger(marker: &Marker, ours: &Marker) -> bool {
    let is_name = |text: &str, longest: usize| {
        let is_allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.');
        let is_end = |end: char| end.is_ascii_alphanumeric();
        text.len() <= longest
            && text.bytes().all(is_allowed)
            && text.starts_with(is_end)
            && text.ends_with(is_end)
    };
    let is_kept_for_good = marker.keep && marker.storage_namespace == marker.cluster_uid;
    marker.installation != ours.installation
        && ours.kubernetes.is_some()
        && marker.kubernetes == ours.kubernetes
        && !is_kept_for_good
        && is_name(&marker.cluster_uid, 36)
        && is_name(&marker.namespace, 63)
        && is_name(&marker.name, 253)
        && (1..=1024).contains(&marker.storage_namespace.len())
}
