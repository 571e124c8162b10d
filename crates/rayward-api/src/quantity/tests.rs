use proptest::prelude::*;
use serde_json::json;

use super::{ParseQuantityError, Quantity};

fn q(text: &str) -> Quantity {
    text.parse().unwrap()
}

#[test]
fn prints_the_canonical_form() {
    for (text, canonical) in [
        ("0Gi", "0"),
        ("-0", "0"),
        ("+1", "1"),
        ("1.", "1"),
        (".5", "500m"),
        ("1000m", "1"),
        ("1000", "1k"),
        ("1024", "1024"),
        ("-1.5", "-1500m"),
        ("2.5G", "2500M"),
        ("1E", "1E"),
        ("1024Mi", "1Gi"),
        ("1.5Gi", "1536Mi"),
        ("1000Ki", "1000Ki"),
        ("0.5Ki", "512"),
        ("0.9765625Ki", "1k"),
        ("1.1Ki", "1126400m"),
        ("1E3", "1e3"),
        ("1e4", "10e3"),
        ("1e-1", "100e-3"),
        ("1e0", "1"),
        ("0.1n", "1n"),
        ("-0.1n", "-1n"),
        ("1e-2147483648", "1e-9"),
        ("0e2147483647", "0"),
        ("1.00000000000000000000000000000000000000000000000001", "1000000001n"),
    ] {
        assert_eq!(q(text).to_string(), canonical, "{text}");
    }
}

#[test]
fn refuses_what_is_not_a_quantity() {
    for text in [
        "",
        ".",
        "-",
        "Gi",
        "1K",
        "1ki",
        "1GB",
        "1 Gi",
        " 1",
        "--1",
        "1.2.3",
        "1e",
        "1e1.5",
        "1e9999999999",
        "١",
    ] {
        assert_eq!(text.parse::<Quantity>(), Err(ParseQuantityError::Malformed), "{text}");
    }
    for text in ["1e30", "1e2147483647", "999999999999Ei", &"9".repeat(64), &"0".repeat(1_000_000)]
    {
        assert_eq!(text.parse::<Quantity>(), Err(ParseQuantityError::OutOfRange), "{text:.70}");
    }
}

#[test]
fn reads_json_strings_and_numbers() {
    let read = |value| serde_json::from_value::<Quantity>(value).ok();
    assert_eq!(read(json!("2Gi")), Some(q("2Gi")));
    assert_eq!(read(json!(2)), Some(q("2")));
    assert_eq!(read(json!(0.1)), Some(q("100m")));
    assert_eq!(read(json!(1e300)), None);
    assert_eq!(read(json!(true)), None);
    assert_eq!(json!(q("0.5")), json!("500m"));
}

#[test]
fn a_sum_takes_the_notation_of_its_first_term() {
    let sum = |terms: &[&str]| {
        terms.iter().map(|term| q(term)).fold(Quantity::ZERO, Quantity::saturating_add).to_string()
    };
    assert_eq!(sum(&["1Gi", "512Mi"]), "1536Mi");
    assert_eq!(sum(&["1G", "1Gi"]), "2073741824");
    assert_eq!(sum(&["0", "2Gi"]), "2Gi");
}

#[test]
fn rounds_up_and_saturates() {
    assert_eq!(["1n", "500m", "1", "1001m", "-1500m"].map(|text| q(text).ceil()), [1, 1, 1, 2, -1]);
    let huge = q("1Ei").saturating_mul(i64::MAX);
    assert_eq!(huge.saturating_add(huge), huge);
    assert_eq!((huge.ceil(), huge.saturating_mul(-2).ceil()), (i64::MAX, i64::MIN));
}

fn quantities() -> impl Strategy<Value = Quantity> {
    (
        any::<i32>(),
        0..1000,
        prop::sample::select(&["n", "m", "", "k", "G", "Ki", "Gi", "Ti", "e-4", "e7"][..]),
    )
        .prop_map(|(whole, fraction, suffix)| q(&format!("{whole}.{fraction}{suffix}")))
}

proptest! {
    #[test]
    fn what_is_printed_reads_back_the_same(quantity in quantities(), factor in prop_oneof![Just(1), any::<i64>()]) {
        let product = quantity.saturating_mul(factor);
        prop_assert_eq!(q(&product.to_string()), product);
    }

    #[test]
    fn arithmetic_and_order_agree_with_integers(a in any::<i32>(), b in any::<i32>()) {
        let (a, b) = (i64::from(a), i64::from(b));
        let millis = |count: i64| q(&format!("{count}m"));
        prop_assert_eq!(millis(a).saturating_add(millis(b)), millis(a + b));
        prop_assert_eq!(millis(a).saturating_mul(b), millis(a * b));
        prop_assert_eq!(q(&format!("{a}Ki")).cmp(&Quantity::from(b * 1024)), a.cmp(&b));
    }

    #[test]
    fn the_ceiling_is_the_least_integer_not_below(quantity in quantities()) {
        let ceiling = quantity.ceil();
        if ceiling != i64::MIN && ceiling != i64::MAX {
            prop_assert!(Quantity::from(ceiling - 1) < quantity && quantity <= Quantity::from(ceiling));
        }
    }

    #[test]
    fn any_text_is_refused_or_survives_printing(
        pieces in prop::collection::vec(
            prop::sample::select(&["0", "1", "999999999", ".", "-", "+", "e", "E", "i", "Ki", "n", "é"][..]),
            0..12,
        ),
    ) {
        if let Ok(quantity) = pieces.concat().parse::<Quantity>() {
            prop_assert_eq!(q(&quantity.to_string()), quantity);
        }
    }
}
