//! Rolls made by a program, held to the formulas that say the same.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use pipsum::{Context, Fraction, Outcome, Precision, Roll, Roller};

fn roll(text: &str) -> Roll {
    Roll::parse(text).unwrap()
}

fn rows(roll: &Roll) -> Vec<String> {
    let outcomes = roll.table(Precision::Exact, &Context::new()).unwrap();
    outcomes.rows().map(|row| format!("{} {}", row.outcome(), row.fraction().unwrap())).collect()
}

fn mean(roll: &Roll) -> String {
    roll.moments(Precision::Exact, &Context::new()).unwrap().0.fraction().unwrap().to_string()
}

#[test]
fn each_operation_means_what_its_formula_does() {
    let (a, b) = (&roll("d6 - 3"), &roll("let x = d3; x * x"));
    for (composed, formula) in [
        (a + a, "A + A"),
        (a - (b - -a), "A - (B + A)"),
        (a * b, "A * B"),
        (a / b, "A / B"),
        (a.floor_div(b), "floor(A / B)"),
        (a.modulo(4), "let y = A; y - 4 * floor(y / 4)"),
        (a.repeated(b), "repeat(B, A)"),
        (a.less_than(b), "A < B"),
        (a.at_most(b), "A <= B"),
        (a.more_than(b), "A > B"),
        (a.at_least(b), "A >= B"),
        (a.equal_to(b), "A == B"),
        (a.not_equal_to(b), "A != B"),
    ] {
        let formula = formula.replace('A', "(d6 - 3)").replace('B', "(let x = d3; x * x)");
        assert_eq!(rows(&composed), rows(&roll(&formula)), "{formula}");
    }
}

#[test]
fn defs_texts_and_fields_keep_their_meaning() {
    let first = roll(r#"def f = d2; def g = if f == 1 then "a" else "b"; g"#);
    let second = roll(r#"def f = if d4 == 1 then "b" else "c"; f"#);
    assert_eq!(rows(&first.equal_to(&second)), ["0 7/8", "1 1/8"]);
    let sum =
        roll("(hits: d2, crits: 1)") + roll("def r = (Crits: 2, misses: 1); (crits: r.crits)");
    assert_eq!(rows(&sum), ["hits: 1, crits: 3 1/2", "hits: 2, crits: 3 1/2"]);
    assert_eq!(mean(&sum.field("hits").unwrap()), "3/2");
}

#[test]
fn long_deep_and_doubled_rolls_need_little_stack() {
    let work = || {
        let d6 = roll("d6");
        let long = (1..10_000).fold(d6.clone(), |sum, _| &d6 + sum);
        assert_eq!(mean(&long), "35000");
        let deep = (0..1000).fold(d6.clone(), |left, _| (left + &d6).modulo(2));
        assert_eq!(rows(&deep), ["0 1/2", "1 1/2"]);
        assert!(Roller::new(1).roll(&deep, &Context::new()).unwrap().total().unwrap() < 2.into());
        let doubled = (0..16).fold(roll("d3 - 1"), |half, _| &half + &half);
        assert_eq!(mean(&doubled), (1u64 << 16).to_string());
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}

#[test]
fn weights_of_any_size_are_solved_and_rolled() {
    let ctx = Context::new();
    let weight = |text: &str| text.parse::<Fraction>().unwrap();
    let options = [(1, weight("1e40")), (2, weight("3e40")), (3, weight("0")), (4, weight("1/3"))];
    let die = Roll::from_weights(options, &ctx).unwrap();
    assert_eq!(rows(&die)[2], format!("4 1/12{}1", "0".repeat(39)));
    let mut roller = Roller::new(1);
    let twos = (0..2000).filter(|_| roller.roll(&die, &ctx).unwrap().total().unwrap() == 2).count();
    assert!((1420..1580).contains(&twos), "{twos}");
    assert!(Roll::from_weights([(1, -1), (2, 2)], &ctx).is_err());
    assert!(Roll::from_weights([(1, 0)], &ctx).is_err());
}

#[test]
fn lists_of_outcomes_stay_honest() {
    let ctx = Context::new();
    let is_high = |outcome: &Outcome| matches!(outcome, Outcome::Number(n) if *n > 10.into());
    let given = |text, precision| roll(text).given(is_high, precision, &ctx);
    assert_eq!(rows(&given("2d6", Precision::Auto).unwrap()), ["11 2/3", "12 1/3"]);
    assert!(given("d6", Precision::Auto).is_err());
    assert!(given("d6!", Precision::Auto).is_err());
    let rounded = given("2d6", Precision::Float).unwrap();
    assert!(!rounded.table(Precision::Auto, &ctx).unwrap().is_exact());
    assert_eq!(rounded.table(Precision::Exact, &ctx).unwrap_err().code(), "not-exact");
    let table = |text| roll(text).table(Precision::Exact, &ctx).unwrap();
    let again = |text| Roll::from_table(&table(text), |it| it.try_into().map(Some), &ctx);
    for text in ["2d4/3", "d{1, \"a\":2, (b: 3)}"] {
        assert_eq!(rows(&again(text).unwrap()), rows(&roll(text)));
    }
    assert!(again("d6!").is_err());
}

#[test]
fn errors_have_codes_and_composed_ones_no_place() {
    let ask = |roll: Roll, ctx: Context| roll.table(Precision::Exact, &ctx).unwrap_err();
    let error = ask(roll("def f = 1/(d2 - 1); f") + 1, Context::new());
    assert_eq!((error.code(), error.span(), error.calls().len()), ("division-by-zero", None, 0));
    assert_eq!(ask(roll("d6") * i64::MAX, Context::new()).code(), "overflow");
    assert_eq!(ask(roll("900d6"), Context::new().with_memory_limit(999)).code(), "memory-limit");
    assert_eq!(Roll::parse("2d6 +").unwrap_err().code(), "unreadable");
    assert_eq!(Roll::parse("@x").unwrap_err().code(), "missing-parameter");
}

#[test]
fn a_renewed_context_has_its_time_again() {
    let now = Arc::new(AtomicU64::new(0));
    let clock = now.clone();
    let limits = Context::new().with_clock(move || Duration::from_secs(clock.load(Relaxed)));
    let run = |ctx: &Context| pipsum::run_program("output d6", Precision::Auto, ctx).map(drop);
    now.store(100, Relaxed);
    assert_eq!(run(&limits).unwrap_err().code(), "time-limit");
    limits.cancel();
    let renewed = limits.renewed();
    assert_eq!(run(&renewed), Ok(()));
    now.store(200, Relaxed);
    assert_eq!(run(&renewed).unwrap_err().code(), "time-limit");
}

#[test]
fn the_kept_dice_add_up_to_the_outcome() {
    let (ctx, mut roller) = (Context::new(), Roller::new(7).with_dice());
    for text in ["4d6r1kh3 + d8", "3d4!", "2d4!!", "draw(3, {1..9})", "let a = d6; a given a > 4"] {
        for _ in 0..30 {
            let played = roller.roll(&roll(text), &ctx).unwrap();
            let kept = played.dice().unwrap().iter().filter(|die| die.is_kept());
            let sum: i64 = kept.map(|die| die.value().to_string().parse::<i64>().unwrap()).sum();
            assert_eq!(*played.outcome(), Outcome::Number(sum.into()), "{}", played.detail());
        }
    }
    assert_eq!(roller.roll(&roll("10001d6"), &ctx).unwrap().dice(), None);
}
