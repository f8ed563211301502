//! Every speed-up against the plain method, which runs each body for each outcome.

mod random;

use super::tuning::SpeedUps;
use super::{ProgramRun, run_tuned};
use crate::context::{Context, Precision};
use crate::error::{ErrorKind, Result};
use crate::table::Table;

type Switch = fn(&mut SpeedUps) -> &mut bool;

const SWITCHES: [(&str, Switch); 11] = [
    ("symbolic sums", |tuning| &mut tuning.symbolic_sums),
    ("reused tables", |tuning| &mut tuning.reuse_tables),
    ("formulas", |tuning| &mut tuning.formulas),
    ("machine words", |tuning| &mut tuning.machine_words),
    ("memoising", |tuning| &mut tuning.memoise),
    ("merged faces", |tuning| &mut tuning.merge_faces),
    ("merged rolls", |tuning| &mut tuning.merge_rolls),
    ("assumed independence", |tuning| &mut tuning.assume_independence),
    ("Horner's rule", |tuning| &mut tuning.horner),
    ("lazy parameters", |tuning| &mut tuning.lazy_parameters),
    ("threads", |tuning| &mut tuning.threads),
];

/// Each is used even on dice too small for it to pay.
fn all_set_to(on: bool) -> SpeedUps {
    let mut tuning = SpeedUps { merge_budget: f64::INFINITY, long_from: 0.0, ..SpeedUps::ALL };
    SWITCHES.iter().for_each(|(_, switch)| *switch(&mut tuning) = on);
    tuning
}

/// Labels with cut marks, tables in lowest terms, and the number of warnings; or else
/// the kind of failure.
type Answer = Result<(Vec<(String, Table)>, usize), ErrorKind>;

fn answer(program: &str, precision: Precision, tuning: SpeedUps) -> Answer {
    let ctx = Context::new().with_memory_limit(256 << 20);
    let ProgramRun { outputs, warnings } =
        run_tuned(program, &Default::default(), precision, tuning, &ctx)
            .map_err(|error| error.kind())?;
    let tables = outputs.into_iter().map(|each| {
        (
            format!("{} {}", each.label, each.distribution.is_cut_short),
            each.distribution.table.reduced(&ctx).unwrap(),
        )
    });
    Ok((tables.collect(), warnings.len()))
}

fn assert_floats_agree(program: &str, exact: &Answer) {
    let floats = answer(program, Precision::Float, all_set_to(true));
    assert_eq!(floats.is_ok(), exact.is_ok(), "{program}");
    let (Ok((exact, _)), Ok((floats, _))) = (exact, floats) else { return };
    for ((_, exact), (_, floats)) in exact.iter().zip(&floats) {
        assert!(!floats.is_exact());
        let rows =
            |table: &Table| table.rows::<crate::number::Float>().unwrap().collect::<Vec<_>>();
        assert_eq!(rows(exact).len(), rows(floats).len(), "{program}");
        for (exact, float) in rows(exact).into_iter().zip(rows(floats)) {
            assert!(exact.0 == float.0 && (exact.1 / float.1).ln().abs() < 1e-12, "{program}");
        }
    }
}

/// With all speed-ups, with each alone, and with all but each.
fn assert_same_however_tuned(program: &str) {
    let plain = answer(program, Precision::Exact, all_set_to(false));
    assert!(plain.is_ok(), "{plain:?} from {program}");
    assert_eq!(answer(program, Precision::Exact, SpeedUps::ALL), plain, "{program}");
    for (name, switch) in SWITCHES {
        for on in [false, true] {
            let mut tuning = all_set_to(!on);
            *switch(&mut tuning) = on;
            assert_eq!(answer(program, Precision::Exact, tuning), plain, "{name} {on}: {program}");
        }
    }
    assert_floats_agree(program, &plain);
}

fn assert_uses(method: &str, program: &str) {
    let ctx = Context::new().with_explanation();
    run_tuned(program, &Default::default(), Precision::Exact, all_set_to(true), &ctx).unwrap();
    let lines = ctx.take_explanation();
    assert!(lines.iter().any(|line| line.contains(method)), "{lines:?} from {program}");
}

#[test]
fn sums_and_operators() {
    for program in [
        "output 3 * (2d4 + d6) - 2 * 3d{0, 1, 5} + 7 output -2 * d4 + 2d(-3) output 0 * d6",
        "S: 0 loop N over {1..30} { S: S + d{0, 1, 1, 9} + N * d2 output S }",
        "S: 0 loop N over {2..140} { S: S + (dN = 1) } output S > 3",
        "output (d4 - 2)d(d3 + d{0, 4}) output d6 / (d3 - 2) output (d4 - 2) ^ (d3 - 1)",
        "output d4 - 1 & d3 - 2 output d4 - 1 | d{} output !(d3 - 1) output d{} - d4",
        "A: 2d4 B: d{1, 4, 4, 9} output A < B output A <= B output A = B output A != B
         output A > B output A >= B output A > 20 output 1 < A output A >= 5 output 4 = B output B != 5 output 2 > B",
        "output [highest of 2d4 and d{0, 5, 9}] output [lowest of 2d4 and 3] output [absolute d9 - 5]
         output [count {1, 1, 3} in 4d4] output [count 3d3 in {2, 3}] output [3d4 contains 2]
         output [sort 3d3] output [reverse d{}] output [count 2d3 in 3d3] output [3d4 contains d5]
         output [highest d3 of 3d4]",
        "function: f N:n { result: 4d6 + N d4 + N * N } output [f d5]
         function: g N:n { if N = 1 { result: 0 } result: 5d4 + 3 * N } output [g d8]",
    ] {
        assert_same_however_tuned(program);
    }
}

#[test]
fn products_of_wide_dice() {
    let program = "output (d300 - 120) * (d{1..280, 5, 5, 400} - 200)";
    let plain = answer(program, Precision::Exact, all_set_to(false));
    assert_eq!(answer(program, Precision::Exact, SpeedUps::ALL), plain);
    assert_floats_agree(program, &plain);
}

#[test]
fn rolls_are_merged_by_what_is_asked() {
    for body in [
        "result: ROLL >= 5",
        "result: ROLL + 0",
        "result: #ROLL",
        "result: 100 * 1@ROLL + #ROLL@ROLL",
        "result: {2, 2, 3, 9}@ROLL",
        "result: 5@ROLL * 10 + 6@ROLL",
        "if [ROLL contains 1] { result: [count {6, 7, 7} in ROLL] } result: -(3 > ROLL)",
        "if 1@ROLL = 7 { result: ROLL = 7 } if ROLL + 0 < 15 { result: d{} } result: 1d2",
        "COPY: ROLL result: [hits COPY] + [inherited]",
        "result: {1, 2, 9}@[reverse ROLL] * 10 + ([sort ROLL] = 7)",
        "BACK: [reverse ROLL] result: 10 * 2@[sort BACK] + 1@[reverse BACK]",
    ] {
        for order in ["highest first", "lowest first"] {
            let program = format!(
                "set \"position order\" to \"{order}\"
                 function: hits DICE:s {{ result: DICE > 5 }} function: inherited {{ result: ROLL = 1 }}
                 function: f ROLL:s {{ {body} }} output [f 6d{{1..7, 2, 7}}]"
            );
            assert_same_however_tuned(&program);
            assert_uses("all the rolls", &program);
        }
    }
}

#[test]
fn a_roll_read_whole_in_rare_runs_is_still_right() {
    for body in [
        "if (ROLL = 6) = 3 { result: ROLL < {6, 6, 6, 3, 2} } result: 0",
        "if 1@ROLL = 2 { loop X over ROLL { if X = 1 { result: 7 } } } result: 0",
        "if 4@ROLL = 5 { ROLL: {ROLL, 9} } result: ROLL + 0",
        "if (ROLL = 1) = 2 { result: dROLL } result: ROLL = 1@ROLL",
        "if (ROLL = 3) = 4 { result: 1@{[reverse ROLL]} } result: ROLL@{9, 8, 7}",
        "if DEPTH = 0 { result: ROLL > 4 } DEPTH: DEPTH - 1 result: [f ROLL] + 2@ROLL",
    ] {
        assert_same_however_tuned(&format!(
            "DEPTH: 2 function: f ROLL:s {{ {body} }} output [f 5d6]"
        ));
    }
}

#[test]
fn several_pools_are_merged_apart() {
    let program = "function: A:s against B:s with N:n {
        if A + 0 > B + N { result: 1@A } result: -(B >= 3) } output [5d4 against 4d5 with d3]";
    assert_same_however_tuned(program);
    assert_uses("all the rolls", program);
}

#[test]
fn faces_are_merged_only_where_the_body_cannot_tell() {
    let merged = "BONUS: 3 function: f A:n B:n LIMIT:n {
        if A + BONUS >= LIMIT | A = {1, 2} { result: B / 4 + d2 } result: B > 2 } output [f d12 1d10 9]";
    assert_same_however_tuned(merged);
    assert_uses("all the faces", merged);
    for body in [
        "if A > 6 { result: [peek] } result: B > 2",
        "if A > B { result: 1 } result: 0",
        "LIMIT: B if A > LIMIT { result: 1 } result: 0",
        "loop LIMIT over {3, 8} { if A = LIMIT { result: 1 } } result: B > 2",
        "if B > 5 { A: A + 2 } result: A > 6",
        "if A < 3 { result: 9 ^ (A * 9) > 5 } result: B > 2",
        "result: (A > 4)@{B, 2} + (A / 5)d2",
    ] {
        assert_same_however_tuned(&format!(
            "LIMIT: 5 function: peek {{ result: A }} function: f A:n B:n {{ {body} }} output [f d12 1d10]"
        ));
    }
}

#[test]
fn dice_taken_one_by_one_are_merged_only_where_the_body_cannot_tell() {
    let program = |body: &str| {
        format!(
            "TOP: 7 PAIR: {{1, 2}} function: peek {{ result: X }}
             function: f ROLL:s {{ S: 0 {body} result: S }}
             output [f 3d8] set \"position order\" to \"lowest first\" output [f 3d{{-1..7}}]"
        )
    };
    for body in [
        "loop X over ROLL { if X >= TOP { S: 3 * S + 1 } if X = 1 { S: S - 1 } }",
        "loop X over ROLL { S: 2 * S + (X < 3 | X > 6) }",
        "loop I over {0..#ROLL} { X: I@ROLL S: 3 * S + X / 4 + ((I + 1)@ROLL > 3) }",
        "S: 10 * (ROLL = 4) + (#ROLL@ROLL > 5) + (TOP <= ROLL)",
    ] {
        assert_same_however_tuned(&program(body));
        assert_uses("all the faces", &program(body));
    }
    for body in [
        "S: 1@ROLL - 2@ROLL > 2",
        "S: PAIR@ROLL > 9",
        "P: 1 loop I over {1..2} { S: S + (P@ROLL > 6) P: PAIR }",
        "loop X over ROLL { if X > 5 { S: S + ([peek] > 7) } }",
        "loop X over ROLL { loop Y over ROLL { S: S + (X = Y) } }",
        "loop X over ROLL { S: S + (X@ROLL > 4) }",
        "S: (1@ROLL > 5) + (ROLL > {6, 3})",
        "S: (1@ROLL > 5) + ((ROLL > 2) + 3 > 4)",
        "S: (1@ROLL > 5) + (ROLL + 0 > 12)",
    ] {
        assert_same_however_tuned(&program(body));
    }
}

#[test]
fn calls_are_remembered_with_all_that_they_depend_on() {
    let recursive = "function: burst N:n { if N > 4 { result: N + [burst d6] } result: N }
        set \"maximum function depth\" to 4 output [burst d6]
        function: wrapped { result: [burst d6] } output [wrapped] output [burst d6]";
    assert_same_however_tuned(recursive);
    assert_uses("from memory", recursive);
    for program in [
        "function: inner { result: K d4 } function: outer N:n { result: N + [inner] }
         loop K over {1, 2, 1} { output [outer d3] } function: inner { result: 0 } output [outer d3]",
        "function: f D:d { result: 1@D + [explode d2] } output [f 2d4]
         set \"position order\" to \"lowest first\" output [f 2d4]
         set \"explode depth\" to 3 output [f 2d4] output [f d(2d4) + 0]",
        "function: f N:n { if N > 1 { K: 5 } result: K } loop K over {1..3} { output [f 1] output [f 2] }",
        "function: down N:n { if N = 0 { result: [absolute -1] } result: 2 * [down N - 1] }
         loop N over {7..11} { output [down N] } output [down 8]",
    ] {
        assert_same_however_tuned(program);
    }
}

#[test]
fn runs_of_a_recursion_are_remembered_at_the_depth_that_cut_them() {
    for depth in 1..=6 {
        for ending in ["result: 1", "result: K + d2", "if B = 0 { result: {A, K} }"] {
            assert_same_however_tuned(&format!(
                "set \"maximum function depth\" to {depth}
                 function: duel A:n B:n {{
                   if A > 0 & B > 0 {{ result: K + [duel A - d{{0, 1}} B - 1d{{0, 1, 2}}] }} {ending}
                 }}
                 loop K over {{0, 1}} {{ output [duel 2 3] output [duel d3 2] output [duel 1 1] }}"
            ));
        }
    }
}

#[test]
fn runs_that_share_a_variable_are_all_made_in_order() {
    for function in [
        "f ROLL:s N:n { COUNT: COUNT + 1 result: COUNT * (ROLL > 2) }",
        "f ROLL:s N:n { if (ROLL = 1) < 3 { COUNT: N > 1 } result: COUNT }",
        "f ROLL:s N:n { SEEN: [peek] COUNT: ROLL = 4 result: SEEN }",
        "f ROLL:s N:n { COUNT: COUNT + (N > 1) result: [nested d2] }",
    ] {
        let program = format!(
            "COUNT: 0 function: peek {{ result: COUNT }}
             function: nested N:n {{ COUNT: COUNT + N result: COUNT }}
             function: {function} output 1 + [f 4d4 1d4] output COUNT"
        );
        assert_same_however_tuned(&program);
        assert_uses("in order", &program);
    }
}

#[test]
fn a_variable_that_every_run_sets_does_not_force_an_order() {
    let program =
        "function: f ROLL:s { if ROLL > 4 { LEVEL: 2 } if !(ROLL > 4) { LEVEL: 1 } result: LEVEL }
        output [f 5d6]";
    assert_same_however_tuned(program);
    assert_uses("all the rolls", program);
}

#[test]
fn threads_share_the_runs() {
    let program = |ending: &str| {
        format!(
            "function: f ROLL:s N:n {{ MIX: N loop X over ROLL {{ MIX: MIX * 3 / 2 + X }} {ending} }}
             LAST: 0 output [f 5d7 1d47]"
        )
    };
    let shared = program("if MIX > 400 { result: MIX / 50 d2 } result: MIX");
    let late_state = program("if N = 47 { MIX: MIX + LAST } LAST: 1@ROLL result: MIX");
    let late_fault = program("result: MIX + 0 ^ (46 - N)");
    for program in [&shared, &late_state, &late_fault] {
        let plain = answer(program, Precision::Exact, all_set_to(false));
        assert_eq!(plain.is_err(), program == &late_fault);
        assert_eq!(answer(program, Precision::Exact, SpeedUps::ALL), plain);
    }
    if Context::new().threads() > 1 {
        assert_uses("threads", &shared);
    }
}

#[test]
fn rolled_counts_are_added_up_once() {
    let nested = "output d3d4d5 output (d30 + 4)d{-1, 0, 0, 2} output (3d4 - 3)d(2d3)";
    assert_same_however_tuned(nested);
    assert_uses("Horner", nested);
    assert_same_however_tuned(
        "output d{0, 2, 3, 7}d{2, 4} output d{1, 90}d2 output d5d{1, 900} output d5d7d1 output d9d(-3)",
    );
}

#[test]
fn parameters_are_expanded_when_they_are_read() {
    let program = |body: &str| {
        format!(
            "T: 1 function: peek {{ result: C }} function: own C:n {{ result: 2 * C }}
             function: f A:n B:n C:n D:n {{ {body} }} output [f 2d3 1d4 1d{{1, 1, 5}} 1d3]"
        )
    };
    let nested =
        "if A < 6 { result: A } if B < 4 { result: A + B } if C = 5 { result: D d2 } result: 0";
    assert_uses("when a run reads", &program(nested));
    for body in [
        nested,
        "if D = 2 { result: {C, B} } if B > 2 { result: [own A] } result: 9",
        "if A = 3 { result: [peek] + B } result: D",
        "if B = 1 { A: A + C result: A } loop X over {1..D} { if X = 3 { result: C } }",
        "if C = 1 { T: T + A } result: T + B",
        "if A = 6 { result: [f 1d2 B 1d3 1d2] + C } result: D * B",
    ] {
        assert_same_however_tuned(&program(body));
    }
}
