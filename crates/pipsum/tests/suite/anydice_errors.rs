//! Faulty AnyDice programs, and programs that meet a limit.

use std::time::Duration;

use pipsum::{Context, Error, ErrorKind, Precision, run_program};

fn failure_in(program: &str, ctx: &Context) -> Error {
    run_program(program, Precision::Auto, ctx).err().unwrap_or_else(|| panic!("{program} ran"))
}

fn failure(program: &str) -> Error {
    failure_in(program, &Context::new())
}

/// Each case is a program, the text at fault, and part of the message or the advice.
#[track_caller]
fn assert_faults(cases: &[(&str, &str, &str)]) {
    for &(program, at_fault, says) in cases {
        let error = failure(program);
        assert_eq!(error.kind(), ErrorKind::Input, "{program}");
        assert_eq!(&program[error.span().unwrap()], at_fault, "{program}");
        assert!(error.to_string().contains(says), "{program}: {error}");
    }
}

#[track_caller]
fn assert_limit(program: &str, ctx: &Context, says: &str) {
    let error = failure_in(program, ctx);
    assert_eq!(error.kind(), ErrorKind::Limit, "{program}: {error}");
    assert!(error.to_string().contains(says), "{program}: {error}");
}

/// Half of the stack that a thread gets by default.
fn on_a_small_stack(job: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(1 << 20).spawn(job).unwrap().join().unwrap();
}

#[test]
fn syntax_errors_point_at_the_token() {
    assert_faults(&[
        ("output (1 + 2", "(", "never closed"),
        ("output [f 1)", ")", "expected `]`"),
        ("output 1 +", "", "the program ends"),
        ("output 1 \\ oops", "\\", "comment is never closed"),
        ("output 1 named \"oops", "\"", "string is never closed"),
        ("output {1, 2,}", "}", "expected a value"),
        ("result: 1", "result", "only inside a function"),
        ("function: f { output 1 }", "output", "not allowed inside a function"),
        ("function: f { result: 1 X: 2 }", "X", "ends its block"),
        ("function: f X:q { }", "q", "a type"),
        ("output legacy \"3d6\"", "legacy", "`legacy` notation is not supported"),
        ("output [absolute legacy \"3d6\"]", "legacy", "`legacy` notation is not supported"),
    ]);
}

#[test]
fn other_notations_are_respelled() {
    assert_faults(&[
        ("output 4d6kh3", "kh", "`[highest 3 of 4d6]`"),
        ("output 2 + 2d20kl", "kl", "`[lowest 1 of 2d20]`"),
        ("output 5d8dl2", "dl", "`[highest 3 of 5d8]`"),
        ("output 3d6!", "!", "`3d[explode d6]`"),
        ("output 6d10cs>=8", "cs", "`6d(d10 >= 8)`"),
        ("output 4dF", "F", "`d{-1..1}`"),
        ("output 2D6", "D", "small `d`"),
        ("Output 2d6", "O", "did you mean `output`?"),
        ("3d6", "3", "put `output` before it"),
        ("output highest 1 of 2d6", "highest", "square brackets"),
        ("bonus = 2", "bonus", "capital letters"),
        ("output d6 \u{2013} 1", "\u{2013}", "plain `-`"),
    ]);
}

#[test]
fn calculation_errors_teach() {
    assert_faults(&[
        ("function: f ROLL { if ROLL > 3 { result: 1 } } output [f d6]", "ROLL > 3", "`ROLL:n`"),
        ("X: d1 if X { output 1 }", "X", "`[check X]`"),
        ("if {1} { output 1 }", "{1}", "this is a sequence"),
        ("loop N over 3 { }", "3", "needs a sequence"),
        ("output [higest 1 of 2d6]", "[higest 1 of 2d6]", "[highest ? of ?]"),
        ("function: f A B { } output [f d6 d8]", "[f d6 d8]", "`1d6 1d8`"),
        (
            "function: f A B { } output [f d99 d99 d99 d99 d99]",
            "[f d99 d99 d99 d99 d99]",
            "`1d6 1d8`",
        ),
        ("output [f] function: f { }", "[f]", "move it above"),
        ("DAMAGE: 1 output 2 + DAMGE", "DAMGE", "`DAMAGE`"),
        ("X: X", "X", "has no value"),
        ("output 1 named \"[X]\"", "\"[X]\"", "`X` has no value"),
        ("function: f N:n { if N = 2 { T: 1 } result: T } output [f d2]", "T", "has no value"),
        ("output d2@2d6", "d2@2d6", "cannot be a die"),
        ("output {1..d4}", "{1..d4}", "a number is needed"),
        ("output 0 ^ (d2 - 2)", "0 ^ (d2 - 2)", "negative power"),
        ("set \"explode depth\" to 0", "0", "from 1 up"),
        ("set \"depth\" to 1", "\"depth\"", "no such setting"),
        ("set \"position order\" to 1", "1", "\"lowest first\""),
    ]);
}

#[test]
fn an_error_lists_the_calls_that_led_to_it() {
    let program = "function: inner N:n {\n  result: N + MISSING\n}\n\
                   function: outer { result: [inner d4] }\noutput [outer]";
    let error = failure(program);
    assert_eq!(error.position(program), Some((2, 15)));
    let calls: Vec<_> =
        error.calls().iter().map(|call| (call.name(), &program[call.span()])).collect();
    assert_eq!(calls, [("[inner N]", "[inner d4]"), ("[outer]", "[outer]")]);
}

#[test]
fn totals_never_wrap() {
    for value in [
        "9223372036854775808",
        "2 ^ 63",
        "2 ^ 62 * 2",
        "-(-2 ^ 63)",
        "-2 ^ 63 / -1",
        "[absolute -2 ^ 63]",
        "{2 ^ 62:2} + 0",
        "d2 * 2 ^ 62",
        "(2 ^ 62)d4",
        "d9 ^ 30",
        "[explode d{0, 2 ^ 62}]",
        "{1, 1}@2d{0, 2 ^ 62}",
    ] {
        assert_limit(&format!("output {value}"), &Context::new(), "64-bit");
    }
}

#[test]
fn recursion_needs_no_stack() {
    on_a_small_stack(|| {
        let program = |calls: &str| {
            format!(
                "set \"maximum function depth\" to 2 ^ 62
                 function: down N:n {{ if N = 0 {{ result: 0 }} result: 1 + [down {calls}] }}
                 output [down 20000]"
            )
        };
        for calls in ["N - 1", "N - d1"] {
            let run = run_program(&program(calls), Precision::Exact, &Context::new()).unwrap();
            let total = run.outputs()[0].distribution().rows().next().unwrap().total().unwrap();
            assert_eq!(total.to_i64(), Some(20_000));
        }
        let endless = program("N + 1");
        assert_limit(&endless, &Context::new(), "nested more than");
        assert_limit(&endless, &Context::new().with_memory_limit(1 << 20), "memory");
        assert!(failure(&endless).calls().len() <= 2);
    });
}

#[test]
fn nesting_is_limited_but_length_is_not() {
    on_a_small_stack(|| {
        let ctx = Context::new();
        for (open, close) in [("(", ")"), ("1+{", "}"), ("[absolute ", "]"), ("-", "")] {
            let nested = |depth| format!("output {}1{}", open.repeat(depth), close.repeat(depth));
            assert!(run_program(&nested(256), Precision::Auto, &ctx).is_ok(), "{open}");
            assert_limit(&nested(257), &ctx, "nested more than 256");
        }
        assert_limit(
            &format!("output {}", "1|1=1+1*1^1@1d(".repeat(99)),
            &ctx,
            "nested more than 256",
        );
        assert_limit(&"if 1 {".repeat(300), &ctx, "nested more than 256");
        let sum = format!("output 0{}", "+1".repeat(50_000));
        let choices = format!("{} {{ output 1 }}", "if 0 {} else ".repeat(20_000));
        for long in [sum, choices] {
            assert_eq!(run_program(&long, Precision::Auto, &ctx).unwrap().outputs().len(), 1);
        }
        assert_limit(&" ".repeat((1 << 20) + 1), &ctx, "1 MiB");
    });
}

#[test]
fn memory_is_limited() {
    for program in [
        "output {1..10 ^ 12}",
        "output {-2 ^ 63..2 ^ 62}",
        "output {1, 2:2 ^ 62}",
        "S: {1} loop I over {1..99} { S: {S, S} }",
        "loop I over {1..10 ^ 9} { output I }",
        "output d(10 ^ 12)",
        "function: f S:s { result: S } output [f (10 ^ 9)d2]",
        "function: f A:n B:n { result: A * 10000 + B } output [f 1d1000 1d1000]",
        "set \"explode depth\" to 10 ^ 12 output [explode d6]",
    ] {
        assert_limit(program, &Context::new().with_memory_limit(4 << 20), "memory");
    }
}

#[test]
fn remembered_results_give_way_to_the_memory_limit() {
    let program = "function: f N:n { result: [highest of d200 and d150 + N / 10] + N }
        loop N over {1..1000} { X: [f N] > d(N + 100) } output X";
    let ctx = Context::new().with_memory_limit(1 << 20);
    assert_eq!(run_program(program, Precision::Exact, &ctx).err(), None);
}

#[test]
fn time_is_limited() {
    for program in [
        "loop A over {1..10 ^ 18} { }",
        "S: {1..100000} loop A over S { loop B over S { X: S = B } }",
        "set \"maximum function depth\" to 60
         function: f N:n { result: [f 2 * N] + [f 2 * N + 1] } output [f 1]",
        "function: f S:s { result: 1@{S, 0} } output [f 50d50]",
        "set \"explode depth\" to 10 ^ 15 output [explode d{-1, 0}]",
    ] {
        let ctx = Context::new().with_time_limit(Duration::from_millis(20));
        assert_limit(program, &ctx, "time limit");
    }
}
