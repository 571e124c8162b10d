use std::iter::successors;

use proptest::prelude::*;

use super::*;

fn read(text: &str, zone: &str) -> Result<Schedule, Problem> {
    let (schedule, time_zone) = (text.to_owned(), Some(zone.to_owned()));
    RayCronJobSpec { schedule, time_zone, ..RayCronJobSpec::default() }.ticks(&TimeZone::UTC)
}

fn time(text: &str) -> Timestamp {
    text.parse().unwrap()
}

/// The first three ticks, by the zone's own clocks.
fn ticks(text: &str, zone: &str, after: &str, format: &str) -> String {
    let (schedule, zone) = (read(text, zone).unwrap(), Schedule::time_zone(zone).unwrap());
    let ticks = successors(Some(time(after)), |tick| schedule.next(*tick)).skip(1).take(3);
    let shown = ticks.map(|tick| tick.to_zoned(zone.clone()).strftime(format).to_string());
    shown.collect::<Vec<_>>().join(", ")
}

#[test]
fn each_form_of_schedule_ticks_when_it_should() {
    // 1 January 2026 is a Thursday.
    for (schedule, expected) in [
        ("* * * * *", "01-01 00:01, 01-01 00:02, 01-01 00:03"),
        (" 5,,+07\t3 ? * ?\n", "01-01 03:05, 01-01 03:07, 01-02 03:05"),
        ("*/25 * * * *", "01-01 00:25, 01-01 00:50, 01-01 01:00"),
        ("50/5 1 * * *", "01-01 01:50, 01-01 01:55, 01-02 01:50"),
        ("0 9-17/4 * * *", "01-01 09:00, 01-01 13:00, 01-01 17:00"),
        ("*/999 *-3 * * *", "01-01 01:00, 01-01 02:00, 01-01 03:00"),
        ("0 0 * * Fri-SAT", "01-02 00:00, 01-03 00:00, 01-09 00:00"),
        ("0 0 31 feb-Jul *", "03-31 00:00, 05-31 00:00, 07-31 00:00"),
        // Either day field is enough, unless one of them has a plain star.
        ("0 0 3 * mon", "01-03 00:00, 01-05 00:00, 01-12 00:00"),
        ("0 0 */10 * mon", "01-05 00:00, 01-11 00:00, 01-12 00:00"),
        ("0 0 1-31 * mon", "01-02 00:00, 01-03 00:00, 01-04 00:00"),
        ("0 0 3,*/1 * mon", "01-05 00:00, 01-12 00:00, 01-19 00:00"),
        ("@hourly", "01-01 01:00, 01-01 02:00, 01-01 03:00"),
        ("@midnight", "01-02 00:00, 01-03 00:00, 01-04 00:00"),
        ("@weekly", "01-04 00:00, 01-11 00:00, 01-18 00:00"),
        ("@monthly", "02-01 00:00, 03-01 00:00, 04-01 00:00"),
        ("@every 1h30m", "01-01 01:30, 01-01 03:00, 01-01 04:30"),
        ("0 0 30 2 *", ""),
        (", * * * *", ""),
    ] {
        let found = ticks(schedule, "UTC", "2026-01-01T00:00:00.5Z", "%m-%d %R");
        assert_eq!(found, expected, "{schedule}");
    }
    assert_eq!(
        ticks("@yearly", "UTC", "2026-01-01T00:00Z", "%Y-%j"),
        "2027-001, 2028-001, 2029-001"
    );
    assert_eq!(ticks("0 0 29 2 *", "UTC", "2096-01-01T00:00Z", "%Y"), "2096, 2104, 2108");
}

#[test]
fn every_takes_gos_lengths_of_time_in_whole_seconds() {
    let seconds = |text| interval::seconds(text).ok();
    let sound = ["90s", ".5h", "1.m", "30m1h", "+2999ms", "1\u{b5}s", "0", "-5m"];
    assert_eq!(sound.map(seconds), [90, 1800, 60, 5400, 2, 1, 1, 1].map(Some));
    assert_eq!(["", "5", "1d", "h", ".h", "1.2.3s", "1h 2m", "2562048h"].map(seconds), [None; 8]);
}

#[test]
fn a_named_time_runs_once_when_clocks_change_and_a_rhythm_carries_on() {
    let (york, spring, autumn) = ("America/New_York", "2026-03-08T06:10Z", "2026-11-01T05:10Z");
    let (howe, chile) = ("Australia/Lord_Howe", "America/Santiago");
    for (schedule, zone, after, expected) in [
        ("0 9 * * *", york, "2026-03-07T00:00Z", "07 09:00-0500, 08 09:00-0400, 09 09:00-0400"),
        ("30 2 * * *", york, spring, "08 03:00-0400, 09 02:30-0400, 10 02:30-0400"),
        ("0,30 2,3 * * *", york, spring, "08 03:00-0400, 08 03:30-0400, 09 02:00-0400"),
        ("*/30 * * * *", york, spring, "08 01:30-0500, 08 03:00-0400, 08 03:30-0400"),
        ("*/30 2 * * *", york, spring, "09 02:00-0400, 09 02:30-0400, 10 02:00-0400"),
        ("30 1 * * *", york, autumn, "01 01:30-0400, 02 01:30-0500, 03 01:30-0500"),
        ("30 1 * * *", york, "2026-11-01T06:10Z", "02 01:30-0500, 03 01:30-0500, 04 01:30-0500"),
        ("*/30 * * * *", york, autumn, "01 01:30-0400, 01 01:00-0500, 01 01:30-0500"),
        ("@every 24h", york, spring, "09 02:10-0400, 10 02:10-0400, 11 02:10-0400"),
        ("@daily", chile, "2026-09-05T00:00Z", "05 00:00-0400, 06 01:00-0300, 07 00:00-0300"),
        ("15 2 * * *", howe, "2026-10-02T00:00Z", "03 02:15+1030, 04 02:30+1100, 05 02:15+1100"),
    ] {
        assert_eq!(ticks(schedule, zone, after, "%d %R%z"), expected, "{schedule} in {zone}");
    }
}

#[test]
fn a_mistake_is_named() {
    for (schedule, words) in [
        ("", "has 0"),
        ("0 0 0 * * *", "has 6"),
        ("60 * * * *", "the minute has a value"),
        ("1-2-3 * * * *", "the minute has a value"),
        ("* 5-1 * * *", "the hour has a range"),
        ("* * 0 * *", "use 1 to 31"),
        ("* * * */0 *", "the month has a step"),
        ("* * * * 7", "use 0 to 6 or sun to sat"),
        ("CRON_TZ=UTC 0 0 * * *", "move that to timeZone"),
        ("@reboot", "no such shorthand"),
        ("@every day", "such as 90s"),
    ] {
        let message = read(schedule, "UTC").unwrap_err().to_string();
        assert!(message.starts_with("spec.schedule: ") && message.contains(words), "{message}");
    }
    for zone in ["", "Mars/Olympus", "../etc/localtime"] {
        assert_eq!(read("@daily", zone).unwrap_err().field, "spec.timeZone");
    }
}

#[test]
fn the_latest_tick_is_found_after_thousands_of_years() {
    let (long_ago, now) = (time("1970-01-01T00:00:01Z"), time("9000-06-01T12:34:56Z"));
    let latest = |text| read(text, "Europe/Paris").unwrap().latest(long_ago, now);
    assert_eq!(latest("* * * * *"), Some(time("9000-06-01T12:34Z")));
    assert_eq!(latest("@every 2s"), Some(time("9000-06-01T12:34:55Z")));
    assert_eq!(latest("0 0 29 2 *"), Some(time("8996-02-28T23:00Z")));
    assert_eq!(latest("0 0 30 2 *"), None);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_latest_tick_is_where_stepping_ends(
        text in prop::sample::select(&["*/20 * * * *", "0,30 1-3 * * *", "* 2 * * *", "@every 47m"][..]),
        night in prop::sample::select(&["2026-03-28T22:00Z", "2026-10-24T22:00Z"][..]),
        start in 0..20_000_i64,
        pause in -100..20_000_i64,
    ) {
        let (schedule, start) = (read(text, "Europe/Paris").unwrap(), time(night).as_second() + start);
        let (previous, now) = (at(start).unwrap(), at(start + pause).unwrap());
        let stepped = successors(schedule.next(previous), |tick| schedule.next(*tick));
        prop_assert_eq!(schedule.latest(previous, now), stepped.take_while(|tick| *tick <= now).last());
    }
}
