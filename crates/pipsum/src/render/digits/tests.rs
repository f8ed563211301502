//! Every way to the digits, against the big-integer library.

use dashu_int::UBig;

use super::*;
use crate::ask::Roll;
use crate::context::Precision;
use crate::number::limbs;

#[test]
fn converted_numbers_are_spelled_right() {
    let (converter, mut digits) = (Converter::new(90, 100), Vec::new());
    for exponent in 0..95 {
        let (twos, tens) = (UBig::ONE << (64 * exponent), UBig::from(BASE).pow(exponent));
        for number in [&twos - 1u8, twos, &tens - 1u8, tens, UBig::from(7u8).pow(23 * exponent)] {
            let mut text = Vec::new();
            converter.convert(&limbs::of(&number), &mut digits);
            spell(&mut text, &digits);
            assert_eq!(String::from_utf8(text).unwrap(), number.to_string());
        }
    }
}

#[test]
fn every_count_of_a_table_is_spelled_right() {
    let cases = [
        ("700d6", true),
        ("1601d2 * 3 - 5", true),
        ("400d6 + 200d20", true),
        ("600d{0,0,1,1,2,5}", true),
        ("600d{0:9,1:100003}", true),
        ("100d{0:100000007,2:7,5}", true),
        ("-600d{0,0,1,1,2,5}", true),
        ("40d6", false),
        ("60d6kh30", false),
    ];
    for (formula, has_rule) in cases {
        let ctx = Context::new();
        let whole = Roll::parse(formula).unwrap().table(Precision::Exact, &ctx).unwrap().table;
        assert_eq!(whole.row_rule().is_some(), has_rule, "{formula}");
        let (part, cramped) =
            (whole.clone().slice(3..whole.len() - 3), Context::new().with_memory_limit(0));
        for (table, ctx) in [(&whole, &ctx), (&part, &ctx), (&whole, &cramped)] {
            let digits = CountDigits::of(table, ctx).unwrap();
            for at in table.possible() {
                let mut text = Vec::new();
                digits.push(&mut text, at, &mut Vec::new());
                assert_eq!(
                    text,
                    limbs::to_big(table.count(at)).to_string().as_bytes(),
                    "{formula}"
                );
            }
        }
    }
}
