//! The length of time after `@every`, in Go's notation. jiff's refuses some of that, such as `.5h` and `30m1h`.

use super::FIELD;
use crate::Problem;

const SECOND: u128 = 1_000_000_000;
/// Further digits are worth less than a nanosecond.
const FRACTION_DIGITS: usize = 18;

/// Rounds down to whole seconds, and up to one.
pub(super) fn seconds(text: &str) -> Result<i64, Problem> {
    let length = nanoseconds(text.strip_prefix(['+', '-']).unwrap_or(text));
    let length = length.and_then(|it| i64::try_from(it).ok()).ok_or_else(|| {
        let remedy = "write one such as 90s or 1h30m, in units no larger than h";
        Problem::new(FIELD, "@every is not followed by a length of time under 292 years", remedy)
    })?;
    Ok(if text.starts_with('-') { 1 } else { (length / 1_000_000_000).max(1) })
}

fn nanoseconds(mut text: &str) -> Option<u128> {
    if text == "0" {
        return Some(0);
    }
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut total = 0_u128;
    loop {
        let (number, rest) = text.split_at(text.find(|c| !is_numeric(c))?);
        let (unit, rest) = rest.split_at(rest.find(is_numeric).unwrap_or(rest.len()));
        total = total.checked_add(amount(number, unit)?)?;
        if rest.is_empty() {
            return Some(total);
        }
        text = rest;
    }
}

fn amount(number: &str, unit: &str) -> Option<u128> {
    let unit = match unit {
        "ns" => 1,
        "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
        "ms" => 1_000_000,
        "s" => SECOND,
        "m" => 60 * SECOND,
        "h" => 3600 * SECOND,
        _ => return None,
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if fraction.contains('.') {
        return None;
    }
    let fraction = &fraction[..fraction.len().min(FRACTION_DIGITS)];
    let digits: u128 = format!("{whole}{fraction}").parse().ok()?;
    Some(digits.checked_mul(unit)? / 10_u128.pow(fraction.len().try_into().ok()?))
}
