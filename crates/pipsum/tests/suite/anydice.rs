//! The AnyDice language, rule by rule, on programs small enough to check on paper.

use pipsum::{Context, Distribution, Precision, ProgramRun, looks_like_program, run_program};

fn run_with(program: &str, precision: Precision) -> ProgramRun {
    run_program(program, precision, &Context::new())
        .unwrap_or_else(|error| panic!("{error} in {program}"))
}

fn run(program: &str) -> ProgramRun {
    run_with(program, Precision::Exact)
}

/// `total:chance` for each row, or just the total if it is certain.
fn rows(distribution: &Distribution) -> String {
    let row = |row: pipsum::Row| match row.fraction().unwrap().to_string().as_str() {
        "1" => row.total().unwrap().to_string(),
        chance => format!("{}:{chance}", row.total().unwrap()),
    };
    distribution.rows().map(row).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_outputs(program: &str, expected: &[&str]) {
    let outputs: Vec<_> =
        run(program).outputs().iter().map(|each| rows(each.distribution())).collect();
    assert_eq!(outputs, expected, "{program}");
}

#[track_caller]
fn assert_values(cases: &[(&str, &str)]) {
    for (expression, expected) in cases {
        assert_outputs(&format!("output {expression}"), &[expected]);
    }
}

fn labels(program: &str) -> Vec<String> {
    run(program).into_outputs().iter().map(|each| each.label().to_owned()).collect()
}

#[test]
fn precedence() {
    assert_values(&[
        ("1 + 2 * 3 ^ 2", "19"),
        ("2 ^ 3 ^ 2", "64"),
        ("-3 ^ 2", "9"),
        ("9 - 3 - 2", "4"),
        ("1 | 1 & 0", "0"),
        ("2 < 3 = 1", "1"),
        ("2 * 2@876", "14"),
        ("#7d2", "1:1/2 2:1/2"),
        ("-2d1", "-2"),
        ("1d2d1", "1:1/2 2:1/2"),
        ("!!-5", "1"),
    ]);
}

#[test]
fn integers() {
    assert_values(&[
        ("-9 / 2", "-4"),
        ("9 / 0", "0"),
        ("3 ^ -1", "0"),
        ("-1 ^ -3", "-1"),
        ("0 ^ 0", "1"),
        ("1 ^ (2 ^ 62)", "1"),
        ("-2 ^ 63", "-9223372036854775808"),
        ("#-907", "3"),
        ("#0", "1"),
        ("3@-907", "-7"),
        ("4@907", "0"),
        ("{1, 3, 3}@907", "23"),
    ]);
}

#[test]
fn sequences() {
    assert_values(&[
        ("{1, 3, 3}", "1:1/3 3:2/3"),
        ("{}", ""),
        ("{5..2}", ""),
        ("4@{7..9:2}", "7"),
        ("#{1:0, 2:-1, {3, 4}:3}", "6"),
        ("{2d2}", "2:1/3 3:1/3 4:1/3"),
        ("#{{1, 1}. .{2, 3}}", "4"),
        ("{1, 2} * {3, 4}", "21"),
        ("-{1, 2}", "-3"),
        ("#+{1, 2}", "2"),
        ("{1, 5, 5} >= 5", "2"),
        ("5 > {1, 5, 5}", "1"),
        ("{2, 9} < {3}", "1"),
        ("{2} < {2, 0}", "1"),
        ("{0, 2, 2, 5}@{10, 20}", "40"),
    ]);
    assert_outputs("S: {1} T: S S: {S, 2} S: {S, S, #S} output #T output S + 0", &["1", "8"]);
    assert_outputs(
        "S: {1, 2} loop X over S { S: {S, X * 10} } output S + 0 output X",
        &["33", "2"],
    );
}

#[test]
fn the_dice_operator() {
    assert_values(&[
        ("d0", "0"),
        ("d-2", "-2:1/2 -1:1/2"),
        ("0d9", "0"),
        ("#(0d9)", "1"),
        ("#((-3)d4)", "3"),
        ("#(5d{})", "0"),
        ("{1, 1}d2", "2:1/4 3:1/2 4:1/4"),
        ("(d2)d2", "1:1/4 2:3/8 3:1/4 4:1/8"),
        ("#((d2)d2)", "1"),
        ("(d{-1, 0})d2", "-2:1/4 -1:1/4 0:1/2"),
        ("#(2d(3d6))", "2"),
        ("#(d(3d6))", "3"),
        ("#(d2d{})", "1"),
        ("1@2d(2d2)", "2:1/16 3:1/2 4:7/16"),
    ]);
}

#[test]
fn operators_on_dice() {
    assert_values(&[
        ("2 * d2", "2:1/2 4:1/2"),
        ("d2 * d2", "1:1/4 2:1/2 4:1/4"),
        ("d2 - d2", "-1:1/4 0:1/2 1:1/4"),
        ("d4 <= {1, 2}", "0:1/4 1:3/4"),
        ("!(d3 - 1)", "0:2/3 1:1/3"),
        ("1@-(2d2)", "-2:1/4 -1:3/4"),
        ("{1, 1}@2d2", "2:1/4 4:3/4"),
        ("3@2d2", "0"),
        ("2@(d2 + d2)", "0"),
    ]);
}

#[test]
fn the_empty_die() {
    assert_values(&[
        ("d{} + 4", "4"),
        ("d{} - d2", "-2:1/2 -1:1/2"),
        ("d{} | {2, 3}", "1"),
        ("d{} + {2, 3}", "5"),
        ("d{} + d{}", ""),
        ("d{} * 4", ""),
        ("1 & d{}", ""),
        ("d{} = 0", ""),
        ("!d{}", ""),
        ("1@d{}", ""),
        ("[maximum of d{}]", "0"),
        ("[highest of 1 and d{}]", ""),
        ("[explode d{}]", ""),
    ]);
}

#[test]
fn builtins() {
    assert_values(&[
        ("[absolute {-7, 2}]", "5"),
        ("[absolute d3 - 2]", "0:1/3 1:2/3"),
        ("[2d2 contains 3]", "0"),
        ("[2d2 contains 1]", "0:1/4 1:3/4"),
        ("[count {2, 2} in 2d2]", "0:1/4 2:1/2 4:1/4"),
        ("[count {1..40} in {31..99:2}]", "20"),
        ("[explode d{0, 3}]", "0:1/2 3:1/4 6:1/8 9:1/8"),
        ("[explode 4]", "12"),
        ("[highest 0 of 2d6]", "0"),
        ("[lowest 9 of 2d2]", "2:1/4 3:1/2 4:1/4"),
        ("[middle 1 of 4d2]", "1:5/16 2:11/16"),
        ("[highest 1 of 1d2 and 1d3]", "1:1/6 2:1/2 3:1/3"),
        ("[lowest 2 of 1d2 and 5 and 2]", "3:1/2 4:1/2"),
        ("[maximum of 3d7 + 1]", "22"),
        ("1@[sort {2, 8, 4}]", "8"),
        ("1@[reverse {2, 8, 4}]", "4"),
        ("2@[sort 2d6]", "0"),
    ]);
}

#[test]
fn position_order() {
    assert_outputs(
        r#"set "position order" to "lowest first"
           function: first ROLL:s { result: 1@ROLL }
           output 1@2d2 output [first 2d2] output 1@907 output 1@{8, 2} output 1@[sort {8, 2}]
           output [highest 1 of 2d2]"#,
        &["1:3/4 2:1/4", "1:3/4 2:1/4", "7", "8", "2", "1:1/4 2:3/4"],
    );
}

#[test]
fn functions_are_named_by_words_and_places() {
    assert_outputs(
        "function: A k B { result: A - B } output [9k2]
         function: X:n k Y:n { result: X * Y } output [9k2]
         function: { result: 5 } output []
         function: if X else X { result: X } output [if 1 else 2]
         output [absolute -1] function: absolute X { result: 0 } output [absolute -1]",
        &["7", "18", "5", "1", "1", "0"],
    );
}

#[test]
fn parameters_convert_their_arguments() {
    assert_outputs(
        "function: n X:n { result: #X } function: s X:s { result: #X }
         function: die X:d { result: X + X }
         output [n {60, 40}] output [s 100] output [s 3d6] output [die {1, 2}] output [die d2]
         output [n d{}] output [die d{}]",
        &["3", "1", "3", "6", "2:1/4 3:1/2 4:1/4", "", ""],
    );
}

#[test]
fn runs_without_a_result_are_dropped_and_the_rest_rescaled() {
    assert_outputs(
        "function: f N:n {
           if N = 1 { result: d2 } if N = 2 { result: {3, 4} } if N = 3 { result: d{} }
         }
         output [f d4] output [f d{3, 4}] output [f 2] output [f 4]",
        &["1:1/4 2:1/4 7:1/2", "", "3:1/2 4:1/2", ""],
    );
}

#[test]
fn scope_is_dynamic() {
    assert_outputs(
        "X: 1 function: inner { X: X + 10 result: X }
         function: outer { X: 2 result: [inner] * 100 + X }
         output [outer] output [inner] output X",
        &["1202", "11", "1"],
    );
}

#[test]
fn runs_share_their_locals_but_not_their_parameters() {
    assert_outputs(
        r#"function: run K:n of ROLL:s and N:n {
             I: I + 1 if I = K { result: 100 * 1@ROLL + 10 * 2@ROLL + N }
           }
           I: 0 loop K over {1, 2, 4, 7} { output [run K of 2d3 and d2] }
           set "position order" to "lowest first" output [run 3 of 2d3 and d2]"#,
        &["331", "321", "221", "332", "131"],
    );
    assert_outputs(
        "function: f A:n B:n { B: B + A result: B } output [f 1d2 10]",
        &["11:1/2 12:1/2"],
    );
}

#[test]
fn a_call_past_the_depth_gives_the_empty_die_and_a_warning() {
    let program = r#"set "maximum function depth" to 4
        function: sum { result: 2 + [sum] } function: product { result: 2 * [product] }
        function: reroll N:n { if N = 1 { result: [reroll d2] } result: N }
        output [sum] output [product] output [reroll d2]"#;
    assert_outputs(program, &["8", "", "2"]);
    assert!(matches!(run(program).warnings(), [only] if only.starts_with("[sum] was cut short")));
    assert!(run("output [explode d6]").warnings()[0].contains("explode depth"));
    assert!(run("X: 1").warnings()[0].contains("no `output`"));
    assert!(run("function: f { result: 1 } output [f]").warnings().is_empty());
}

#[test]
fn labels_show_variables() {
    assert_eq!(
        labels(
            r#"N: -3 S: {1} D: d8 P: 2d8 R: d{0..3} O: d6 + d6
               output 0 named "[N] [[S]] [D] [P] [R] [O] [n] [N + 1] [] “é”" output 0"#
        ),
        ["-3 [{?}] d8 2d8 d{0..3} d{?} [n] [N + 1] [] “é”", "output 2"]
    );
}

#[test]
fn text_pasted_from_a_document_runs() {
    let pasted = "\u{feff}set “explode depth” to\u{a0}1\r\n\\ é \\output\u{202f}d4 named “one”\r\n";
    assert_eq!(labels(pasted), ["one"]);
}

#[test]
fn programs_are_told_from_rolls() {
    for program in ["output 3d6", "X: 1\noutput X", "function: f {}", "\\ hi \\ loop N over {1} {}"]
    {
        assert!(looks_like_program(program), "{program}");
    }
    for roll in
        ["", "3d6 + @output", "4d6kh3", "d20 [fire]", "d6 [output]", "if d6 > 3 then 1 else 0"]
    {
        assert!(!looks_like_program(roll), "{roll}");
    }
}

#[test]
fn floats_take_over_when_counts_grow_and_stay_normalised() {
    let program = "function: reroll N:n as D:d { if N = 1 { result: D } result: N }
        D: d3 output D loop I over {1..40} { D: [reroll D as D] } output D output D > 0";
    let run = run_with(program, Precision::Auto);
    let exact: Vec<_> = run.outputs().iter().map(|each| each.distribution().is_exact()).collect();
    assert_eq!(exact, [true, false, true]);
    let chances: Vec<_> = run.outputs()[1].distribution().rows().map(|row| row.chance()).collect();
    // Each round squares the chance of a 1.
    assert!((chances[0].ln() / (-(2f64.powi(40)) * 3f64.ln()) - 1.0).abs() < 1e-12);
    assert!(chances[1..].iter().all(|chance| (chance.to_f64() - 0.5).abs() < 1e-14));
    assert!(run.warnings().is_empty());
    let longer = run_with(&program.replace("40", "200"), Precision::Auto);
    assert!(longer.warnings()[0].contains("cannot be trusted"));
}

#[test]
fn a_pool_with_too_many_rolls_to_list_is_counted_by_class() {
    let program =
        "function: f ROLL:s { result: 10 * (ROLL > 10) + (1@ROLL = 20) } output [f 40d20]";
    let rows = rows(run(program).outputs()[0].distribution());
    // No die above 10, or one: 40 / 2^40 is 5 / 2^37, and a tenth of that is a 20.
    let start = format!("0:1/{} 10:9/{} 11:1/{1} ", 1u64 << 40, 1u64 << 38);
    assert!(rows.starts_with(&start), "{rows}");
}

#[test]
fn a_sum_too_long_to_list_can_be_compared() {
    assert_values(&[
        ("d(10 ^ 15) > 10 ^ 14", "0:1/10 1:9/10"),
        ("d(10 ^ 12) != d4", "0:1/1000000000000 1:999999999999/1000000000000"),
    ]);
    let run = run_with("output 1000001d1000 > 500500500", Precision::Auto);
    let chances: Vec<_> =
        run.outputs()[0].distribution().rows().map(|row| row.chance().to_f64()).collect();
    assert!(
        chances.len() == 2 && chances.iter().all(|chance| (chance - 0.5).abs() < 1e-12),
        "{chances:?}"
    );
}

#[test]
fn the_risk_example() {
    assert_outputs(
        include_str!("../../../../examples/risk.txt"),
        &[
            "0:7/12 1:5/12",
            "0:161/216 1:55/216",
            "0:91/216 1:125/216",
            "0:581/1296 1:35/108 2:295/1296",
            "0:49/144 1:95/144",
            "0:2275/7776 1:2611/7776 2:1445/3888",
        ],
    );
}

#[test]
fn the_blades_example() {
    let run = run(include_str!("../../../../examples/blades.txt"));
    assert_eq!(run.outputs().len(), 7);
    assert_eq!(rows(run.outputs()[0].distribution()), "0:3/4 1:2/9 2:1/36");
    for (dice, output) in (0..).zip(run.outputs()).skip(1) {
        let [all, no_six, low] = [6u32, 5, 3].map(|faces| faces.pow(dice));
        let one_six = dice * 5u32.pow(dice - 1);
        let ways = [low, no_six - low, one_six, all - no_six - one_six];
        assert_eq!(ways_out_of(all, output.distribution()), ways[..if dice == 1 { 3 } else { 4 }]);
    }
}

#[test]
fn the_yahtzee_example() {
    let run = run(include_str!("../../../../examples/yahtzee.txt"));
    // The poker-dice counts, with 240 no-pair throws and 720 one-pair throws being small straights.
    let ways = [480 - 240, 3600 - 720, 1800, 1200, 960, 300, 240, 150, 6];
    assert_eq!(ways_out_of(7776, run.outputs()[0].distribution()), ways);
}

fn ways_out_of(all: u32, distribution: &Distribution) -> Vec<u32> {
    let whole = distribution.denominator().unwrap().to_u128().unwrap();
    assert_eq!(u128::from(all) % whole, 0);
    let ways = |row: pipsum::Row| row.count().unwrap().to_u128().unwrap() * u128::from(all) / whole;
    distribution.rows().map(|row| ways(row) as u32).collect()
}

#[test]
fn an_output_says_whether_a_depth_setting_cut_it_short() {
    let functions = "function: tries R:n { if R = 6 { result: 1 } result: 1 + [tries d6] }
        function: burst N:n { result: [explode dN] }
        function: plus { result: X + 1 }
        function: down N:n { if N = 0 { result: 0 } result: 1 + [down N - 1] }";
    let cases: [(&str, &[bool]); 9] = [
        ("output [tries d6] output 2d6 output [tries d6]", &[true, false, true]),
        ("output [burst 6] output [burst 6] output d6", &[true, true, false]),
        ("X: [explode d6] output d6 output X + 1 output [plus]", &[false, true, true]),
        ("X: [explode d6] Y: {X} X: d6 output X output Y output [plus]", &[false, true, false]),
        ("output [down 20] output [down 3]", &[true, false]),
        (r#"output [down 20] set "maximum function depth" to 30 output [down 20]"#, &[true, false]),
        (
            "loop N over {1..[maximum of [explode d2]] / 3} { output N } output 1",
            &[true, true, false],
        ),
        ("A: 1 B: 1 if [maximum of [explode d6]] > 20 { A: 2 } output A output B", &[true, false]),
        (
            "B: 1 if [maximum of [explode d6]] < 20 { A: 2 } else { B: 2 } output B output 1",
            &[true, false],
        ),
    ];
    for (program, marks) in cases {
        let ctx = pipsum::Context::new();
        let run = pipsum::run_program(&format!("{functions} {program}"), Default::default(), &ctx);
        let found: Vec<_> = run
            .unwrap()
            .outputs()
            .iter()
            .map(|output| output.distribution().is_cut_short())
            .collect();
        assert_eq!(found, marks, "{program}");
    }
}
