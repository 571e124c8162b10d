//! Kubernetes resource quantities.
//!
//! k8s-openapi's `Quantity` is an unchecked string. Ours has to print exactly as Go does, since the totals in a status
//! are read by people and programs used to that form, and has to stay cheap on a tenant's hostile text.

mod parse;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;

use crate::schema::shapes;
pub use parse::ParseQuantityError;

const NANOS_PER_UNIT: i128 = 1_000_000_000;
/// From 1000⁻³ up.
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
/// From 1024⁰ up.
const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// An amount such as `500m` or `2Gi`, exact to a billionth, up to about 10²⁹.
///
/// Quantities compare by amount, and print in Kubernetes' canonical form of the notation that they were written in.
///
/// ```
/// # use rayward_api::Quantity;
/// let memory: Quantity = "1.5Gi".parse()?;
/// assert_eq!(memory.to_string(), "1536Mi");
/// assert_eq!(memory.saturating_mul(2).to_string(), "3Gi");
/// assert_eq!("1000m".parse::<Quantity>()?, Quantity::from(1));
/// # Ok::<(), rayward_api::ParseQuantityError>(())
/// ```
#[derive(Clone, Copy, Default)]
pub struct Quantity {
    nanos: i128,
    notation: Notation,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Notation {
    #[default]
    Decimal,
    Binary,
    Exponent,
}

impl Quantity {
    /// Nothing.
    pub const ZERO: Self = Self { nanos: 0, notation: Notation::Decimal };

    /// Whether the amount is zero.
    pub fn is_zero(self) -> bool {
        self.nanos == 0
    }

    /// The sum, in the notation of the first term that is not zero.
    #[must_use]
    pub fn saturating_add(self, other: Self) -> Self {
        let notation = if self.is_zero() { other.notation } else { self.notation };
        Self { nanos: self.nanos.saturating_add(other.nanos).max(-i128::MAX), notation }
    }

    /// The amount, `factor` times.
    #[must_use]
    pub fn saturating_mul(self, factor: i64) -> Self {
        Self { nanos: self.nanos.saturating_mul(factor.into()).max(-i128::MAX), ..self }
    }

    /// The least integer that is not below the amount, saturating: `500m` gives 1.
    pub fn ceil(self) -> i64 {
        let units = self.nanos / NANOS_PER_UNIT + i128::from(self.nanos % NANOS_PER_UNIT > 0);
        i64::try_from(units).unwrap_or(if units < 0 { i64::MIN } else { i64::MAX })
    }

    /// The amount, approximately.
    #[expect(clippy::cast_precision_loss, reason = "the result is an approximation")]
    pub fn to_f64(self) -> f64 {
        if self.nanos % NANOS_PER_UNIT == 0 {
            (self.nanos / NANOS_PER_UNIT) as f64
        } else {
            self.nanos as f64 / 1e9
        }
    }

    fn canonical(self) -> String {
        if self.is_zero() {
            return "0".to_owned();
        }
        let units = self.nanos / NANOS_PER_UNIT;
        if self.notation == Notation::Binary
            && self.nanos % NANOS_PER_UNIT == 0
            && units.abs() >= 1024
        {
            let (mantissa, power) = factor_out(units, 1024, BINARY_SUFFIXES.len() - 1);
            return format!("{mantissa}{}", BINARY_SUFFIXES[power]);
        }
        if self.notation == Notation::Exponent {
            return match factor_out(self.nanos, 1000, usize::MAX) {
                (mantissa, 3) => mantissa.to_string(),
                (mantissa, power) => format!("{mantissa}e{}", 3 * power.cast_signed() - 9),
            };
        }
        let (mantissa, power) = factor_out(self.nanos, 1000, DECIMAL_SUFFIXES.len() - 1);
        format!("{mantissa}{}", DECIMAL_SUFFIXES[power])
    }
}

/// Writes a number that is not zero as `mantissa × base^power`, with the highest power up to `max_power`.
fn factor_out(mut mantissa: i128, base: i128, max_power: usize) -> (i128, usize) {
    let mut power = 0;
    while power < max_power && mantissa % base == 0 {
        mantissa /= base;
        power += 1;
    }
    (mantissa, power)
}

impl From<i64> for Quantity {
    fn from(units: i64) -> Self {
        Self { nanos: i128::from(units) * NANOS_PER_UNIT, notation: Notation::Decimal }
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.canonical())
    }
}

impl fmt::Debug for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Quantity({self})")
    }
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        self.nanos == other.nanos
    }
}

impl Eq for Quantity {}

impl PartialOrd for Quantity {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Quantity {
    fn cmp(&self, other: &Self) -> Ordering {
        self.nanos.cmp(&other.nanos)
    }
}

impl Hash for Quantity {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.nanos.hash(state);
    }
}

impl Serialize for Quantity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Quantity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(text) => text.parse(),
            Value::Number(number) => number.to_string().parse(),
            _ => Err(ParseQuantityError::Malformed),
        }
        .map_err(de::Error::custom)
    }
}

impl JsonSchema for Quantity {
    fn schema_name() -> Cow<'static, str> {
        "Quantity".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        shapes::quantity(generator)
    }
}
