//! Cron's five fields, and the moments at which a zone's clocks show them.

use std::iter::successors;

use jiff::civil::{Date, DateTime};
use jiff::tz::{AmbiguousOffset, TimeZone};
use jiff::{SignedDuration, Timestamp};

use super::FIELD;
use crate::Problem;

/// The rarest date is 29 February, which can be eight years away.
const DAYS_AHEAD: usize = 8 * 366 + 1;
const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const WEEKDAYS: [&str; 7] = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];

#[derive(Clone, Debug)]
pub(super) struct Calendar {
    minutes: Values,
    hours: Values,
    days: Values,
    months: Values,
    weekdays: Values,
    /// It names times of day, such as `30 2`, rather than a rhythm, such as `*/5 *`.
    names_times: bool,
}

/// What one field allows.
#[derive(Clone, Debug, Default)]
struct Values {
    /// In order.
    allowed: Vec<i8>,
    /// It has a `*` or `?` that no step thins out.
    is_open: bool,
}

/// What one field can hold.
struct Field {
    title: &'static str,
    least: i8,
    most: i8,
    /// For the values from `least` up.
    names: &'static [&'static str],
}

impl Calendar {
    pub(super) fn read(text: &str) -> Result<Self, Problem> {
        let fields: Vec<_> = text.split_whitespace().collect();
        let [minute, hour, day, month, weekday] = fields[..] else {
            return Err(Problem::new(
                FIELD,
                format!("it needs 5 fields and has {}", fields.len()),
                "give the minute, hour, day of month, month and day of week, as in 0 3 * * *",
            ));
        };
        let read = |text, title, least, most, names| Field { title, least, most, names }.read(text);
        Ok(Self {
            minutes: read(minute, "minute", 0, 59, &[])?,
            hours: read(hour, "hour", 0, 23, &[])?,
            days: read(day, "day of month", 1, 31, &[])?,
            months: read(month, "month", 1, 12, &MONTHS)?,
            weekdays: read(weekday, "day of week", 0, 6, &WEEKDAYS)?,
            names_times: !minute.contains(['*', '?']) && !hour.contains(['*', '?']),
        })
    }

    pub(super) fn next(&self, after: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
        if self.names_times { self.next_named(after, zone) } else { self.next_shown(after, zone) }
    }

    /// Each named time counts once: when the clocks first show it, or when they jump over it.
    fn next_named(&self, after: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
        let moment = |time: DateTime| {
            let candidates = zone.to_ambiguous_timestamp(time);
            let earlier = candidates.earlier().ok()?;
            match candidates.offset() {
                AmbiguousOffset::Gap { .. } => Some(zone.following(earlier).next()?.timestamp()),
                _ => Some(earlier),
            }
        };
        let times = successors(Some(zone.to_datetime(after)), |time| self.next_time(*time));
        times.skip(1).map_while(moment).find(|tick| *tick > after)
    }

    /// A rhythm ticks whenever the clocks show it, so it carries on through a change.
    fn next_shown(&self, mut after: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
        let second = SignedDuration::from_secs(1);
        loop {
            let from = after.checked_add(second).ok()?;
            let offset = zone.to_offset(from);
            let tick = offset.to_timestamp(self.next_time(offset.to_datetime(after))?).ok()?;
            match zone.following(from).next().map(|change| change.timestamp()) {
                Some(change) if change <= tick => after = change.checked_sub(second).ok()?,
                _ => return Some(tick),
            }
        }
    }

    fn next_time(&self, after: DateTime) -> Option<DateTime> {
        let dates = successors(Some(after.date()), |date| date.tomorrow().ok()).take(DAYS_AHEAD);
        dates.filter(|date| self.has_date(*date)).find_map(|date| {
            let in_hour =
                |&hour| self.minutes.allowed.iter().map(move |&it| date.at(hour, it, 0, 0));
            self.hours.allowed.iter().flat_map(in_hour).find(|time| *time > after)
        })
    }

    fn has_date(&self, date: Date) -> bool {
        let by_day = self.days.allowed.contains(&date.day());
        let by_weekday = self.weekdays.allowed.contains(&date.weekday().to_sunday_zero_offset());
        let needs_both = self.days.is_open || self.weekdays.is_open;
        self.months.allowed.contains(&date.month())
            && if needs_both { by_day && by_weekday } else { by_day || by_weekday }
    }
}

impl Field {
    fn read(&self, text: &str) -> Result<Values, Problem> {
        let mut values = Values::default();
        for item in text.split(',').filter(|item| !item.is_empty()) {
            self.add(item, &mut values).map_err(|cause| self.problem(cause))?;
        }
        Ok(values)
    }

    fn add(&self, item: &str, values: &mut Values) -> Result<(), &'static str> {
        let (range, step) = item.split_once('/').map_or((item, None), |(a, b)| (a, Some(b)));
        let (low, high) = range.split_once('-').map_or((range, None), |(a, b)| (a, Some(b)));
        let is_star = matches!(low, "*" | "?");
        let (first, last) = match (high, step) {
            _ if is_star => (self.least, self.most),
            (Some(high), _) => (self.value(low)?, self.value(high)?),
            (None, Some(_)) => (self.value(low)?, self.most),
            (None, None) => (self.value(low)?, self.value(low)?),
        };
        if first > last {
            return Err("a range that runs backwards");
        }
        let step = step.map_or(Some(1), |step| step.parse().ok().filter(|step| *step > 0));
        let step: usize = step.ok_or("a step that is not a positive number")?;
        values.is_open |= is_star && step == 1;
        values.allowed.extend((first..=last).step_by(step));
        values.allowed.sort_unstable();
        values.allowed.dedup();
        Ok(())
    }

    fn value(&self, text: &str) -> Result<i8, &'static str> {
        let mut named = self.names.iter().zip(self.least..);
        let named = named.find(|(name, _)| name.eq_ignore_ascii_case(text)).map(|(_, it)| it);
        let value = named.or_else(|| text.parse().ok());
        value
            .filter(|it| (self.least..=self.most).contains(it))
            .ok_or("a value that it cannot take")
    }

    fn problem(&self, cause: &str) -> Problem {
        let Self { title, least, most, names } = self;
        let names = match names {
            [first, .., last] => format!(" or {first} to {last}"),
            _ => String::new(),
        };
        let remedy =
            format!("use {least} to {most}{names}, in forms such as *, 2, 1-5, 1,3 and */2");
        Problem::new(FIELD, format!("the {title} has {cause}"), remedy)
    }
}
