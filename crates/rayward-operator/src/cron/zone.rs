//! The operator's own time zone, for schedules that name none.

use jiff::tz::TimeZone;
use rayward_api::job::Schedule;

/// Returns the time zone as a Go program finds it: `TZ`, or else `/etc/localtime`, or else UTC.
pub(super) fn local() -> TimeZone {
    let from_file = |path: &str| TimeZone::tzif("Local", &std::fs::read(path).ok()?).ok();
    let Ok(variable) = std::env::var("TZ") else {
        return from_file("/etc/localtime").unwrap_or(TimeZone::UTC);
    };
    let zone = match variable.trim_start_matches(':') {
        "" => Some(TimeZone::UTC),
        path if path.starts_with('/') => from_file(path),
        name => Schedule::time_zone(name),
    };
    zone.unwrap_or_else(|| {
        tracing::warn!("TZ is {variable:?}, not an IANA name such as Europe/Paris; using UTC");
        TimeZone::UTC
    })
}
