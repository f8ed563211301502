//! Random programs, with every speed-up on and with every one off.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{SpeedUps, all_set_to, answer, assert_floats_agree};
use crate::context::Precision;
use crate::error::ErrorKind;

/// A grammar: each capital letter after `$` is replaced by one of its forms. The first form of
/// each must lead to an end.
const RULES: [(char, &[&str]); 8] = [
    ('K', &["1", "2", "3", "4", "5", "0", "-1"]),
    ('C', &["=", "!=", "<", "<=", ">", ">="]),
    // Numbers.
    (
        'N',
        &[
            "$K",
            "N",
            "M",
            "T",
            "G",
            "($N + $N)",
            "($N - $N)",
            "($N * $K)",
            "($N / $N)",
            "($N $C $N)",
            "(N $C $K)",
            "(M + G $C $K)",
            "($N & $N)",
            "(!$N)",
            "($Q $C $N)",
            "(R $C $K)",
            "($K@R)",
            "($N@$Q)",
            "($Q@R)",
            "(R + 0)",
            "($K@R $C $K)",
            "(T@R $C $K)",
            "(#$Q)",
            "[count $Q in R]",
            "[$Q contains $N]",
            "[highest of $N and $N]",
            "[helper $Q]",
        ],
    ),
    // Sequences.
    (
        'Q',
        &[
            "R",
            "R",
            "{$K, $K}",
            "{1..$K}",
            "{$N, $Q}",
            "[sort $Q]",
            "[reverse $Q]",
            "[reverse R]",
            "{$N:2}",
        ],
    ),
    // Dice.
    (
        'D',
        &[
            "d3",
            "2d2",
            "d{0, 2, 2}",
            "d{}",
            "($D + $D)",
            "($D - $N)",
            "($K * $D)",
            "($D $C $D)",
            "($K d3)",
            "(1@3d3)",
            "[lowest of $D and $N]",
            "[again d2]",
            "[explode d2]",
        ],
    ),
    // Statements.
    (
        'S',
        &[
            "T: $N",
            "G: $N",
            "M: $N",
            "R: $Q",
            "if $N { $S }",
            "if $N { $S } else { $S }",
            "if $N { result: $V }",
            "if $N $C $N { result: $V }",
            "loop T over $Q { if T $C $N { result: $V } }",
            "loop T over R { if T $C $K { M: 2 * M + $K } }",
            "loop T over {1..#R} { M: 2 * M + (T@R $C $K) }",
        ],
    ),
    ('V', &["$N", "$N", "$D", "$Q"]),
    // Pools.
    ('P', &["4d4", "5d3", "3d{1, 2, 2, 4, 5}", "6d{-1, 0, 3}", "d6", "{3, 1}"]),
];

const PROGRAM: &str = "set \"maximum function depth\" to 4
    G: 2 T: 1
    function: helper H:s { result: (H $C G) + $K@H }
    function: again A:n { if A = 2 { result: G + [again d2] } result: T }
    function: f R:s N:n M:n { T: $K $S $S result: $V }
    output [f $P 1d6 ($K)]
    set \"position order\" to \"lowest first\" G: $K
    output [f $P ($K) 1d5]
    output [f {3, 1, 2} 1d4 1d3]";

fn expand(template: &str, depth: u32, random: &mut ChaCha8Rng, text: &mut String) {
    let mut letters = template.chars();
    while let Some(letter) = letters.next() {
        let rule = (letter == '$').then(|| letters.next()).flatten();
        match RULES.iter().find(|each| Some(each.0) == rule) {
            Some((name, forms)) => {
                let free = depth > 0 || "KC".contains(*name);
                let form = forms[if free { random.random_range(0..forms.len()) } else { 0 }];
                expand(form, depth.saturating_sub(1), random, text);
            }
            None => text.push(letter),
        }
    }
}

#[test]
fn speed_ups_change_no_answer() {
    const PROGRAMS: u64 = 600;
    let mut answered = 0;
    for seed in 0..PROGRAMS {
        let mut program = String::new();
        expand(PROGRAM, 3, &mut ChaCha8Rng::seed_from_u64(seed), &mut program);
        let plain = answer(&program, Precision::Exact, all_set_to(false));
        // A shared variable can grow without bound, and where it overflows depends on the method.
        if plain != Err(ErrorKind::Limit) {
            for tuning in [SpeedUps::ALL, all_set_to(true)] {
                assert_eq!(answer(&program, Precision::Exact, tuning), plain, "{program}");
            }
            assert_floats_agree(&program, &plain);
            answered += u64::from(plain.is_ok());
        }
    }
    assert!(answered > PROGRAMS * 9 / 10, "only {answered} programs ran to the end");
}
