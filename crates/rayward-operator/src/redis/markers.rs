//! What the markers of a storage namespace mean to a payment, and to a new head.
//!
//! Installations take turns with no lock: a payment and a new cluster each write their own marker
//! and then read the others, so at least one of the two sees the other and gives way.

use ray_client::redis::Marker;

/// The cluster whose debt is being paid.
pub(super) struct Debtor<'a> {
    /// As this installation would write it.
    pub(super) marker: &'a Marker,
    /// The installation that recorded the debt, which after a restore is another.
    pub(super) recorded_by: Option<&'a str>,
}

impl Debtor<'_> {
    /// Whether another installation uses the keys, and no person has said to erase them even so.
    pub(super) fn must_hold(&self, markers: &[Marker], is_approved: bool) -> bool {
        let is_in_use =
            |it: &Marker| !self.is_ours(it) && it.cluster_uid != self.marker.cluster_uid;
        !is_approved && markers.iter().any(is_in_use)
    }

    /// Whether an earlier try has said that it erases the keys. They may be half gone, so that
    /// marker outlasts a hold.
    pub(super) fn has_announced(&self, markers: &[Marker]) -> bool {
        markers.iter().any(|it| it.erasing && it.cluster_uid == self.marker.cluster_uid)
    }

    /// Ours go even when the debt is held, so that the other installation can pay in its turn.
    pub(super) fn is_spent(&self, marker: &Marker, exists: impl Fn(&str) -> bool) -> bool {
        marker.cluster_uid == self.marker.cluster_uid
            || (self.is_ours(marker) && !exists(&marker.cluster_uid))
    }

    fn is_ours(&self, marker: &Marker) -> bool {
        marker.installation == self.marker.installation
            || Some(marker.installation.as_str()) == self.recorded_by
    }
}

/// Whether the head of the cluster with the marker `ours` must wait. Its own installation's payments
/// are in the ledger.
pub(super) fn is_erased_elsewhere(ours: &Marker, markers: &[Marker]) -> bool {
    markers.iter().any(|it| it.erasing && it.installation != ours.installation)
}
