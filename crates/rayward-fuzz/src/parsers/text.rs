//! Short texts in specs and annotations.

use std::time::Duration;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use rayward_api::{Quantity, RayCronJob, RayService, RayVersion, keys};
use rayward_plan::cluster::tagged_version;
use rayward_plan::redis::finalizer_deadline;

pub(crate) const QUANTITIES: &[&str] =
    &["500m", "1.5Gi", "-12e-3", "+.000000001E", "8Ei", "170141183460469231731e9"];
pub(crate) const DURATIONS: &[&str] =
    &["90", "1h30m", ".5h", "1.000001ms", "PT2H", "2562047h47m16s", "2.61.0"];
/// Sample schedules. A time zone may follow, on a line of its own.
pub(crate) const SCHEDULES: &[&str] = &[
    "*/20 1-3 * * *\nEurope/Paris",
    "0,30 2 29 feb ?",
    "59 23 31 JAN-dec/2 sun-6\nPacific/Apia",
    "15 2 * * 0\nAustralia/Lord_Howe",
    "@every 1h30m",
    "@weekly\nAmerica/Havana",
];

pub(crate) fn quantity(input: &[u8]) -> bool {
    let Ok(quantity) = String::from_utf8_lossy(input).parse::<Quantity>() else { return false };
    for it in [quantity, quantity.saturating_add(quantity), quantity.saturating_mul(i64::MIN)] {
        assert_eq!(it.to_string().parse(), Ok(it));
        assert_eq!(it.ceil() > 0, it.to_f64() > 0.0);
    }
    true
}

/// Parses the input as a duration, and as a Ray version.
pub(crate) fn duration(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input).into_owned();
    if let Some(version) = text
        .parse::<RayVersion>()
        .ok()
        .or(tagged_version(&serde_json::json!({"image": format!("ray:{text}")})))
    {
        assert_eq!(version.to_string().parse().ok(), Some(version));
    }
    let mut service = RayService::default();
    let annotations = [keys::UPGRADE_TIMEOUT, keys::GCS_FT_DELETION_TIMEOUT]
        .map(|key| (key.to_owned(), text.clone()));
    service.metadata.annotations = Some(annotations.into());
    let (timeout, deadline) =
        (service.upgrade_timeout().ok().flatten(), finalizer_deadline(&service.metadata));
    assert!(timeout != Some(Duration::ZERO) && deadline <= Some(Duration::from_hours(1)));
    schedule(format!("@every {text}").as_bytes()) || timeout.is_some()
}

pub(crate) fn schedule(input: &[u8]) -> bool {
    let (text, mut spec) = (String::from_utf8_lossy(input), RayCronJob::default().spec);
    let mut lines = text.lines().map(str::to_owned);
    (spec.schedule, spec.time_zone) = (lines.next().unwrap_or_default(), lines.next());
    let Ok(schedule) = spec.ticks(&TimeZone::UTC) else { return false };
    let clocks_change: Timestamp = "2026-03-29T00:59:59Z".parse().unwrap();
    for previous in [Timestamp::MIN, clocks_change, Timestamp::MAX] {
        let Some(next) = schedule.next(previous) else { continue };
        assert!(next > previous && next.subsec_nanosecond() == 0);
        assert_eq!(schedule.latest(previous, next), Some(next));
    }
    true
}
