use dashu_int::{IBig, UBig};
use proptest::prelude::*;

use super::*;
use crate::table::testing::seeded;

#[test]
fn floats_print_far_outside_a_doubles_range() {
    let tenth_power = |n| Float::from_ratio(&UBig::from(287u16), &UBig::from(10u8).pow(n));
    for n in [320, 326, 1000, 18_432] {
        let text = tenth_power(n).to_string();
        let (digits, exponent) = text.split_once('e').unwrap();
        assert!((digits.parse::<f64>().unwrap() - 2.87).abs() < 1e-15, "{text}");
        assert_eq!(exponent, format!("-{}", n - 2));
    }
    // log10(2) = 0.30102999566398119521373889472449302677, and 10^0.786261105275506973 = 6.1130944414557.
    let text = Float::scaled(1.0, -1_000_000_000_000_000_000).to_string();
    assert!(
        text.starts_with("6.1130944414557") && text.ends_with("e-301029995663981196"),
        "{text}"
    );
    assert_eq!(Float::new(0.125).to_string(), "0.125");
}

#[test]
fn huge_fractions_reduce() {
    let (six, prime) = (UBig::from(6u8).pow(9000), UBig::from(1_000_003u32));
    let rest = UBig::from(5u8).pow(8000);
    let fraction = Fraction::new(&rest * 72u8 * &prime, &six * prime.sqr());
    assert_eq!(fraction.parts(), (&IBig::from(rest), &(six / 72u8 * prime)));
}

#[test]
fn text_that_is_no_number_is_refused() {
    for text in ["", ".", "-", "1/0", "1e", "1e999999999", "0,5", "1_000", "½", "5%%", "--1"] {
        assert!(text.parse::<Fraction>().is_err(), "{text}");
    }
    assert!("9223372036854775808".parse::<Total>().is_err());
}

fn big() -> impl Strategy<Value = UBig> {
    let limb = prop_oneof![Just(0), Just(u64::MAX), any::<u64>()];
    prop::collection::vec(limb, 0..30).prop_map(|parts| limbs::to_big(limbs::trim(&parts)))
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn float_arithmetic_matches_big_integers(a in big(), b in big()) {
        let (x, y) = (Float::from_big(&a), Float::from_big(&b));
        for (got, want) in [(x + y, &a + &b), (x * y, &a * &b), ([x, y, x].into_iter().sum(), &a + &a + &b), (x.pow(3), a.pow(3))] {
            let want = Float::from_big(&want);
            assert!(got == want || ((got / want).to_f64() - 1.0).abs() < 1e-15);
        }
        assert!(x == y || x.cmp(&y) == a.cmp(&b));
    }

    #[test]
    fn wide_arithmetic_matches_big_integers(a in big(), b in big()) {
        let (a, b) = (IBig::from(a), -IBig::from(b));
        let wide = |whole: &IBig| Wide::of_ratio(whole, &UBig::ONE);
        let (x, y) = (wide(&a), wide(&b));
        for (got, want, size) in [(x + y, &a + &b, x.size() + y.size()), (x * y, &a * &b, (x * y).size())] {
            assert!((got + -wide(&want)).size() <= size * Float::new(1e-18));
        }
    }

    #[test]
    fn fused_quotients_match_big_integers(
        terms in prop::collection::vec((-(1i64 << 58)..1 << 58, big()), 1..11),
        divisor in 1..u64::MAX,
        shift in 0..64u32,
    ) {
        let divisor = (divisor << shift).max(1);
        let sum: IBig = terms.iter().map(|(factor, number)| IBig::from(*factor) * number).sum();
        let (sign, size) = sum.into_parts();
        let remainder = [&size % divisor];
        let numbers: Vec<_> = terms.iter().map(|term| limbs::of(&term.1)).collect();
        let flip = if sign == dashu_base::Sign::Negative { -1 } else { 1 };
        let mut fused: Vec<_> = terms.iter().zip(&numbers).map(|(term, limbs)| (flip * term.0, &limbs[..])).collect();
        fused.push((-1, limbs::trim(&remainder)));
        let mut out = Vec::new();
        limbs::exact_quotient(&mut out, &fused, divisor);
        assert_eq!(limbs::to_big(limbs::trim(&out)), size / divisor);
    }
}
