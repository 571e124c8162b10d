//! Reading a quantity, in time that does not depend on its exponent.

use std::str::FromStr;

use super::{BINARY_SUFFIXES, DECIMAL_SUFFIXES, Notation, Quantity};

const MAX_LENGTH: usize = 64;

/// Why a text is not a [`Quantity`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ParseQuantityError {
    /// It is not a number with an optional suffix.
    #[error("not a quantity such as 2, 500m or 4Gi")]
    Malformed,
    /// It is too large, or has too many digits.
    #[error("the quantity is too large or too long")]
    OutOfRange,
}

/// What a suffix multiplies by: `10^tens × 1024^kibis`.
struct Scale {
    notation: Notation,
    tens: i64,
    kibis: u32,
}

impl FromStr for Quantity {
    type Err = ParseQuantityError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.len() > MAX_LENGTH {
            return Err(ParseQuantityError::OutOfRange);
        }
        let (whole, rest) = split_digits(text.strip_prefix(['+', '-']).unwrap_or(text));
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        let scale = scale_of(suffix).filter(|_| !whole.is_empty() || !fraction.is_empty());
        let scale = scale.ok_or(ParseQuantityError::Malformed)?;

        let mut digits: Vec<u8> =
            whole.bytes().chain(fraction.bytes()).rev().map(|byte| byte - b'0').collect();
        multiply(&mut digits, 1024_u128.pow(scale.kibis));
        let shift = scale.tens + 9 - fraction.len().cast_signed() as i64;
        let nanos = shift_rounding_up(&digits, shift).ok_or(ParseQuantityError::OutOfRange)?;
        Ok(Self {
            nanos: if text.starts_with('-') { -nanos } else { nanos },
            notation: scale.notation,
        })
    }
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

fn scale_of(suffix: &str) -> Option<Scale> {
    if let Some((_, tens)) =
        DECIMAL_SUFFIXES.into_iter().zip((-9..).step_by(3)).find(|(name, _)| *name == suffix)
    {
        return Some(Scale { notation: Notation::Decimal, tens, kibis: 0 });
    }
    if let Some((_, kibis)) = BINARY_SUFFIXES.into_iter().zip(0..).find(|(name, _)| *name == suffix)
    {
        return Some(Scale { notation: Notation::Binary, tens: 0, kibis });
    }
    let tens: i32 = suffix.strip_prefix(['e', 'E'])?.parse().ok()?;
    Some(Scale { notation: Notation::Exponent, tens: tens.into(), kibis: 0 })
}

/// Long multiplication of decimal digits, least significant first: the product may not fit any integer type.
fn multiply(digits: &mut Vec<u8>, factor: u128) {
    let mut carry = 0;
    for digit in digits.iter_mut() {
        carry += u128::from(*digit) * factor;
        *digit = (carry % 10) as u8;
        carry /= 10;
    }
    while carry > 0 {
        digits.push((carry % 10) as u8);
        carry /= 10;
    }
}

/// `digits × 10^shift`. It rounds up, as Kubernetes does, so that asking for a little never gives nothing.
fn shift_rounding_up(digits: &[u8], shift: i64) -> Option<i128> {
    let (dropped, kept) = digits.split_at(usize::try_from(-shift).unwrap_or(0).min(digits.len()));
    let number = kept
        .iter()
        .rev()
        .try_fold(0_i128, |sum, digit| sum.checked_mul(10)?.checked_add((*digit).into()))?;
    if number != 0 && shift > 0 {
        return number.checked_mul(10_i128.checked_pow(shift.try_into().ok()?)?);
    }
    number.checked_add(dropped.iter().any(|digit| *digit != 0).into())
}
