//! The engine through the public API: known values, and each shortcut against another route.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use pipsum::{Context, Distribution, ErrorKind, Fraction, Precision, Roll, Roller, Total};

fn roll(text: &str) -> Roll {
    Roll::parse(text).unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn table(text: &str, to: Option<i64>, precision: Precision) -> Distribution {
    let table = roll(text).table_between(None, to.map(Total::from), precision, &Context::new());
    table.unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn exact_rows(text: &str, to: Option<i64>) -> Vec<(Total, Fraction)> {
    let table = table(text, to, Precision::Exact);
    table.rows().map(|row| (row.total().unwrap(), row.fraction().unwrap())).collect()
}

fn exact_moments(text: &str) -> [String; 2] {
    let moments = roll(text).moments(Precision::Exact, &Context::new());
    let (mean, variance) = moments.unwrap_or_else(|error| panic!("{text}: {error}"));
    [mean, variance].map(|figure| figure.fraction().unwrap().to_string())
}

fn at_least(text: &str, total: i64, precision: Precision) -> pipsum::Chance {
    let chance = roll(text).chance(Some(total.into()), None, precision, &Context::new());
    chance.unwrap_or_else(|error| panic!("{text}: {error}"))
}

#[track_caller]
fn assert_near(got: f64, wanted: f64, tolerance: f64, what: &str) {
    assert!((got - wanted).abs() <= tolerance * wanted.abs(), "{what}: {got} is not {wanted}");
}

/// Pairs with the same distribution, which the engine works out in different ways.
const TWINS: &[[&str; 2]] = &[
    ["4d6kh3", "let a=d6; let b=d6; let c=d6; let e=d6; a+b+c+e-min(a,b,c,e)"],
    ["d3+3*d4+d5", "let a=d4; let b=d5; (let c=d3; c) + (let c=a; c+2*a) + b"],
    ["3d3kh1", "let p = without(3d3kh2, {}); nth(p + p, 2)"],
    ["5d6kh3", "5d6kh3k>0"],
    ["6d5dh2dl1", "6d5dh2dl1k>0"],
    ["{2d4+2d6+1d8}kl3", "{d4,d4,d6,d6,d8}kl3"],
    ["5d8kh3>=6", "5d8kh3k>0>=6"],
    ["5d8kh3<=3", "5d8kh3k>0<=3"],
    ["3d20kh2min10", "3d20kh2k>0min10"],
    ["4d6!kh3", "4d6!kh3k>0"],
    ["4d6!>=5kh3", "4d6!>=5kh3k>0"],
    ["4d6!dl1", "4d6!dl1k>0"],
    ["4d4!1dl1dl2", "4d4!1dl1k>0dl2"],
    ["3d6!dh1", "3d6!dh1k>0"],
    ["3d4!!kh2", "3d4!!kh2k>0"],
    ["3d6!", "3d6!!"],
    ["3d6!p", "3d6!pk>=0"],
    ["3d6!", "3d6!dl0"],
    ["3d6ro1!", "repeat(3, 1d6ro1!!)"],
    ["4d6xo", "4d6xodl0"],
    ["4d6u", "draw(4, {1..6})"],
    ["4d7ukh2", "4d7ukh2k>0"],
    ["(1d4)d6!", "repeat(d4, d6!)"],
    ["(d4!)d3", "let n = d4!; repeat(n, d3) + 0*n*n"],
    ["{1d8!,1d6!}kh1", "max(d8!, d6!)"],
    ["max(d6!, 4)", "let r = d6!; if r < 4 then 4 else r"],
    ["2*d6!", "let r = d6!; r + r"],
    ["d6!//2", "let r = d6!; (r - r%2)/2"],
    ["d100 + 3*d4", "let r = d100; 2*r + 3*d4 - r"],
    ["let r = d90; if 2*r > 99 then r else 0", "let r = d90; r*(r > 49)"],
    ["d90^2", "let r = d90; r*r"],
    ["d6/d4", "d6*(1/d4)"],
    ["d90/(d50+1)", "let r = d50+1; repeat(1, if r > 0 then d90/r else r)"],
    ["(d20)d4!", "(d20)d4!dl0"],
    ["18d4kh17!", "18d4kh17!k>0"],
    ["4d5uo", "4d5uok>0"],
    ["4d6uokh3>=4", "4d6uok>0kh3>=4"],
    ["abs(d4200-900)", "let r = d4200-900; max(r, -r)"],
];

#[test]
fn different_routes_give_the_same_rows() {
    assert_eq!(exact_rows("d4!*d3!", Some(45)), exact_rows("min(d4!, 46)*min(d3!, 46)", Some(45)));
    for [a, b] in TWINS {
        assert_eq!(exact_rows(a, Some(45)), exact_rows(b, Some(45)), "{a} and {b}");
    }
}

#[test]
fn every_question_agrees_with_the_table() {
    let others = ["d6!-d6!", "10-2d6!", "4d4!>=3dh1", "d6!%4", "d45/d45", "2d2100kh1"];
    for text in TWINS.iter().flatten().chain(&others) {
        let ctx = Context::new();
        let (roll, rows) = (roll(text), table(text, None, Precision::Auto));
        let rows: Vec<_> =
            rows.rows().map(|row| (row.total().unwrap(), row.chance().to_f64())).collect();
        let mean: f64 = rows.iter().map(|(total, p)| total.to_f64() * p).sum();
        let variance: f64 = rows.iter().map(|(t, p)| (t.to_f64() - mean).powi(2) * p).sum();
        let stats = roll.stats(Precision::Auto, &ctx).unwrap();
        assert!((stats.mean.value() - mean).abs() < 1e-8, "mean of {text}");
        assert_near(stats.variance.value(), variance, 1e-7, text);
        assert!(stats.lowest.total().is_none_or(|min| min == rows[0].0), "min of {text}");
        assert!(
            stats.highest.total().is_none_or(|max| max == rows[rows.len() - 1].0),
            "max of {text}"
        );

        let top = rows.iter().map(|row| row.1).fold(0.0, f64::max);
        let mode = rows.iter().find(|row| row.1 >= top * (1.0 - 1e-12)).unwrap().0;
        assert_eq!(
            (stats.mode, roll.modes(&ctx).unwrap().smallest()),
            (Some(mode), mode.into()),
            "{text}"
        );

        let level: Fraction = "0.6913".parse().unwrap();
        let below = |total| rows.iter().filter(|row| row.0 <= total).map(|row| row.1).sum::<f64>();
        let wanted = rows[rows.partition_point(|row| below(row.0) < 0.6913)].0;
        let quantile = roll.quantile(&level, Precision::Auto, &ctx).unwrap();
        assert_eq!(quantile.total, wanted, "quantile of {text}");
        assert_near(quantile.chance.to_f64(), below(wanted), 1e-10, text);
        let target = roll.target(&"0.3087".parse().unwrap(), Precision::Float, &ctx).unwrap();
        assert_eq!(target.total, wanted, "target of {text}");

        let bins = roll.histogram(None, None, 7, &ctx).unwrap().bins;
        assert!(bins.len() <= 7 && bins.windows(2).all(|pair| pair[0].to < pair[1].from), "{text}");
        assert_near(bins.iter().map(|bin| bin.chance.to_f64()).sum(), 1.0, 1e-10, text);
    }
}

#[test]
fn floats_agree_with_fractions() {
    let long =
        ["60d12kh25", "40d8ro1kl11", "80d6dh3dl9", "30d6!", "9d10!!kh4", "draw(30, {1..9:7})"];
    for text in TWINS.iter().flatten().chain(&long) {
        let [exact, float] =
            [Precision::Exact, Precision::Float].map(|it| table(text, Some(300), it));
        assert!(exact.is_exact() && !float.is_exact() && exact.len() == float.len(), "{text}");
        for (exact, float) in exact.rows().zip(float.rows()) {
            assert_eq!(exact.total(), float.total(), "{text}");
            assert!((exact.chance().ln() - float.chance().ln()).abs() < 1e-12, "{text}");
        }
    }
}

#[test]
fn a_float_table_of_the_best_endless_die_keeps_its_tail() {
    let roll = Roll::parse("{d8!, d6!}kh1").unwrap();
    let table = roll.table(Precision::Float, &Context::new()).unwrap();
    assert!(table.beyond().is_some_and(|beyond| beyond.to_f64() <= 1e-12));
    // Three eights pass 24, and so do four sixes.
    let wanted = 1.0 - (511.0 / 512.0) * (1295.0 / 1296.0);
    let far = table.rows().filter(|row| row.total().unwrap() > Total::from(24));
    assert!((far.map(|row| row.chance().to_f64()).sum::<f64>() - wanted).abs() < 2e-12);
}

#[test]
fn far_totals_of_exploding_dice_are_settled() {
    let far = at_least("d1000!", 20_000, Precision::Auto);
    assert_near(far.to_f64(), 1e-60, 1e-12, "twenty explosions");
    let total = Some(Total::from(18_000));
    for precision in [Precision::Auto, Precision::Float] {
        let never = roll("d6!").chance(total, total, precision, &Context::new()).unwrap();
        assert!(never.value().is_zero() && never.error_bound().is_none());
    }
}

#[test]
fn endless_rolls_have_exact_moments() {
    // A d6! is 6G + U, with G geometric (mean 1/5, variance 6/25) and U a d5.
    for (text, mean, variance) in [
        ("1d6!", "21/5", "266/25"),
        ("1000000000d6!", "4200000000", "10640000000"),
        ("d6!-d6!", "0", "532/25"),
        ("(1d4)d6!", "21/2", "973/20"),
        ("d6!*d6!", "441/25", "305368/625"),
        ("d6!//2", "9/5", "68/25"),
        ("d6!%2", "3/5", "6/25"),
        ("let r = d6!; r - r", "0", "0"),
        // A d2! is 2G + 1, and the lower of two has a G that goes on with the chance 1/4.
        ("2d2!!kl1", "5/3", "16/9"),
    ] {
        assert_eq!(exact_moments(text), [mean, variance], "{text}");
    }
}

#[test]
fn an_endless_table_accounts_for_everything() {
    let rows = table("1d6!", Some(17), Precision::Exact);
    assert_eq!(rows.beyond().unwrap().fraction().unwrap().to_string(), "1/216");
    assert_eq!(rows.len(), 15);
    let beyond = table("1d6!", None, Precision::Exact).beyond().unwrap().to_f64();
    assert!(beyond <= 1e-12 && beyond > 1e-13);
    assert_near(
        at_least("1d6!", 6000, Precision::Float).value().ln(),
        -1000.0 * 6f64.ln(),
        1e-14,
        "",
    );
}

#[test]
fn products_of_endless_rolls_agree_with_every_triple() {
    // A d2! comes to 2k - 1 with the chance 2^-k.
    let faces = |last: usize| (1..=last).step_by(2).zip((1..).map(|k| 0.5f64.powi(k)));
    let rows = table("d2! * d2! * d2!", None, Precision::Auto);
    let last = rows.rows().last().unwrap().total().unwrap().to_i64().unwrap() as usize;
    let (mut chances, mut beyond) = (vec![0.0; last + 1], 0.0);
    for (a, p) in faces(199) {
        for (b, q) in faces(199) {
            for (c, r) in faces(199) {
                *chances.get_mut(a * b * c).unwrap_or(&mut beyond) += p * q * r;
            }
        }
    }
    for row in rows.rows().take(100) {
        let total = row.total().unwrap().to_i64().unwrap() as usize;
        assert_near(row.chance().to_f64(), chances[total], 1e-13, "a row");
    }
    assert_near(rows.beyond().unwrap().to_f64(), beyond, 1e-11, "beyond");

    let pairs = table("d2! * d2!", Some(3), Precision::Exact);
    assert_eq!(pairs.beyond().unwrap().fraction().unwrap().to_string(), "1/2");
}

#[test]
fn a_negative_endless_factor_mirrors_the_product() {
    let exact =
        |text, total| at_least(text, total, Precision::Exact).fraction().unwrap().to_string();
    // Of the products of two d2!, 1 has the chance 1/4, and 3 has 2 * 1/2 * 1/4.
    assert_eq!(exact("d2! * (0 - d2!)", -3), "1/2");
    assert_eq!(exact("(0 - d2!) * (0 - d2!)", 2), "3/4");
    assert_eq!(exact("d6! * -d6! * -d6!", 200), exact("d6! * d6! * d6!", 200));
}

#[test]
fn two_endless_tails_are_bounded_and_say_so() {
    // The dice tie with the chance 5/36 / (1 - 1/36), which leaves 3/7 for each.
    let (ctx, contest) = (Context::new(), roll("d6! > d6!"));
    let chance = at_least("d6! > d6!", 1, Precision::Auto);
    let bound = chance.error_bound().unwrap().to_f64();
    assert!(!chance.is_exact() && bound < 1e-12 && (chance.to_f64() - 3.0 / 7.0).abs() <= bound);
    assert_eq!(contest.table(Precision::Exact, &ctx).unwrap_err().kind(), ErrorKind::Limit);
    let versus = roll("d6!").versus(&roll("d6!"), Precision::Auto, &ctx).unwrap();
    assert_near(versus.tie.to_f64(), 1.0 / 7.0, 1e-14, "tie");

    let (square, _) = roll("d6!^2").moments(Precision::Auto, &ctx).unwrap();
    assert!((square.value() - 28.28).abs() <= square.error_bound().unwrap());
    let stats = |text| roll(text).stats(Precision::Auto, &ctx).unwrap();
    assert_eq!(stats("(d6!)d6kh3").highest.total(), Some(18.into()));
    assert_eq!(stats("d4!/d4!").lowest.total(), None);
}

#[test]
fn huge_sums_inside_formulas_are_never_listed() {
    let half = at_least("1000000000d6", 3_500_000_000, Precision::Float).to_f64();
    for (text, total) in [
        ("1000000000d6 >= 3500000000", 1),
        ("floor(1000000000d6/2)", 1_750_000_000),
        ("let r = 1000000000d6; if r >= 3500000000 then d6 else -r", 1),
        ("max(1000000000d6, d20)", 3_500_000_000),
    ] {
        assert_near(at_least(text, total, Precision::Auto).to_f64(), half, 1e-12, text);
    }
    let binomial = at_least("1000000000d{0,0,1}", 333_340_000, Precision::Auto).to_f64();
    assert_near(
        at_least("1000000000d6>=5", 333_340_000, Precision::Auto).to_f64(),
        binomial,
        1e-12,
        "",
    );
    assert_eq!(at_least("2d1000000000kl1", 500_000_001, Precision::Exact).to_f64(), 0.25);
    assert_eq!(exact_moments("floor(d1000000000/2)")[0], "250000000");
    let unexploded =
        roll("100000d6!").chance(None, Some(100_000.into()), Precision::Auto, &Context::new());
    assert_near(unexploded.unwrap().value().ln(), -1e5 * 6f64.ln(), 1e-14, "all ones");
}

#[test]
fn shortcuts_for_wide_rolls_match_their_tables() {
    let ctx = Context::new();
    for text in
        ["floor((d120000+d7)/3)", "round(2d60000/4)", "ceil((d110000+d30000)/5)", "2d110000kl1"]
    {
        let rows = table(text, None, Precision::Exact);
        let top = rows.rows().filter_map(|row| row.count()).max();
        let ties: Vec<_> =
            rows.rows().filter(|row| row.count() == top).map(|row| row.total().unwrap()).collect();
        let modes: Vec<_> = roll(text).modes(&ctx).unwrap().ranges().collect();
        assert_eq!(modes, [ties[0].into()..=ties[ties.len() - 1].into()], "{text}");
        let mean: f64 =
            rows.rows().map(|row| row.total().unwrap().to_f64() * row.chance().to_f64()).sum();
        let squares = rows
            .rows()
            .map(|row| (row.total().unwrap().to_f64() - mean).powi(2) * row.chance().to_f64());
        let moments = roll(text).moments(Precision::Exact, &ctx).unwrap();
        assert_near(moments.0.value(), mean, 1e-11, text);
        assert_near(moments.1.value(), squares.sum(), 1e-11, text);
    }
}

#[test]
fn faults_that_depend_on_the_dice_point_at_their_cause() {
    for (text, cause, kind) in [
        ("1 + 6/(d4-1)", "6/(d4-1)", ErrorKind::Input),
        ("1 + 6/(d6!-100)", "6/(d6!-100)", ErrorKind::Input),
        ("let r = d900; 0*(1/(r-777))", "1/(r-777)", ErrorKind::Input),
        ("2 + repeat(d4-2, d6)", "d4-2", ErrorKind::Input),
        ("2 + (d2)d(d2)!", "(d2)d(d2)!", ErrorKind::Input),
        ("2 + draw(d6, {1..5})", "draw(d6, {1..5})", ErrorKind::Input),
        ("1 + d4000000000*d4000000000", "d4000000000*d4000000000", ErrorKind::Limit),
    ] {
        let error = roll(text).moments(Precision::Auto, &Context::new()).unwrap_err();
        assert_eq!(error.kind(), kind, "{text}");
        let found = &text[error.span().unwrap()];
        assert_eq!(found.trim_matches(['(', ')']), cause.trim_matches(['(', ')']));
    }
    assert_eq!(exact_rows("let r = d900; if r == 7 then 0 else 0*(1/(r-7))", None).len(), 1);
}

#[test]
fn work_that_cannot_fit_is_refused_before_it_starts() {
    for text in
        ["1000000d1000kh500000", "let r = d1000000000; r*r", "100d100uo", "d900000000*d900000000"]
    {
        // With a clock that stands still, only an estimate can end the work.
        let ctx = Context::new().with_clock(|| Duration::ZERO);
        let error = roll(text).table(Precision::Auto, &ctx).unwrap_err();
        assert_eq!((error.kind(), error.help().is_some()), (ErrorKind::Limit, true), "{text}");
    }
}

#[test]
fn a_part_that_ignores_a_name_is_computed_once() {
    // The monitor is called at fixed steps of estimated work.
    let work = |text: &str| {
        let calls = Arc::new(AtomicU64::new(0));
        let counter = calls.clone();
        let ctx = Context::new().with_monitor(move |_| {
            counter.fetch_add(1, Ordering::Relaxed);
            ControlFlow::Continue(())
        });
        roll(text).table(Precision::Exact, &ctx).unwrap();
        calls.load(Ordering::Relaxed)
    };
    let once = work("200d20kh99 >= 1500");
    assert!(once > 2 && work("let a = d6; let b = d6; a*b + (200d20kh99 >= 1500)") < 2 * once);
    let bindings = (1..60).map(|n| format!("let v{n} = v{} + d2;", n - 1)).collect::<String>();
    assert_eq!(exact_rows(&format!("let v0 = d2; {bindings} v59"), None), exact_rows("60d2", None));
}

#[test]
fn the_deepest_formulas_fit_a_small_stack() {
    let nest = |open: &str, close: &str| open.repeat(120) + "d2" + &close.repeat(120);
    let formulas = [
        "(0 or 1 and 3 < 1 + 1 * ".repeat(200) + "d2" + &"^1)".repeat(200),
        nest("(0 or 1 and not 3 < 1 + 1 * -", "^1)"),
        nest("(let r = d2; r * 0 + ", ")"),
        nest("if d2 == 1 then 1 else d2*0 + (", ")"),
        nest("{d2, ", "}kh1"),
        nest("repeat(1, d2*0 + ", ")"),
    ];
    let run = move || {
        for text in formulas {
            assert!(!table(&text, None, Precision::Auto).is_empty());
        }
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap();
}

#[test]
fn modes_of_endless_and_very_wide_rolls() {
    let modes = |text| {
        let modes = roll(text).modes(&Context::new()).unwrap();
        let runs = modes.ranges().map(|run| format!("{}..{}", run.start(), run.end()));
        (runs.collect::<Vec<_>>().join(" "), modes.is_exact())
    };
    // The flat top is within rounding of level, but only its middle ties, by symmetry.
    assert_eq!(modes("d200+d6!-d6!"), ("100..101".into(), false));
    assert_eq!(modes("d6!-d6!+d2"), ("1..2".into(), false));
    // A 200 is the likeliest by the chance of an explosion past 199.
    assert_eq!(modes("1d200ro<(d6!)").0, "200..200");
    let (wide, is_exact) = modes("2d{1,2,3000000000000000000,-3000000000000000000}");
    assert!(wide.starts_with("-2999999999999999999..") && is_exact, "{wide}");
}

#[test]
fn a_reroll_that_a_far_explosion_makes_endless_is_refused() {
    let mean = |text| roll(text).moments(Precision::Auto, &Context::new());
    assert_eq!(mean("1d500r<(d6!)").unwrap_err().kind(), ErrorKind::Input);
    for text in ["1d500ro<(d6!)", "1d6r<(min(d6!,3))", "1d6r>(d6!)", "1d6r=(d6!)"] {
        assert!(mean(text).is_ok(), "{text}");
    }
}

#[test]
fn a_formula_that_can_fail_is_never_rolled() {
    for text in ["1/(d100-1)", "(d100-2)d6"] {
        for seed in 0..5 {
            let rolled = Roller::new(seed).roll(&roll(text), &Context::new());
            assert_eq!(rolled.unwrap_err().kind(), ErrorKind::Input, "{text}");
        }
    }
}

#[test]
fn a_bounded_roll_can_be_compared_with_a_die() {
    // The exploding count is n = 6k + r with the chance 6^-(k+1), and then beats a d2 in half of
    // the rolls that hold a 2.
    let counts = (0..30).flat_map(|k| (1..6).map(move |r| (6 * k + r, 6f64.powi(-k - 1))));
    let wanted = counts.map(|(n, chance)| chance * (1.0 - 0.5f64.powi(n)) / 2.0).sum();
    let beats = at_least("(d6!)d2kh1 > d2", 1, Precision::Auto);
    assert_near(beats.to_f64(), wanted, 1e-13, "the best of an endless count");
}

#[test]
fn a_quotient_by_an_endless_roll_stops_once_its_rows_are_bounded() {
    let quotients = table("d20/d6!", None, Precision::Auto);
    assert!(quotients.len() < 5000);
    // Equal rolls: the exploding die shows 1 to 20.
    let wanted = (5.0 / 6.0 + 5.0 / 36.0 + 5.0 / 216.0 + 2.0 / 1296.0) / 20.0;
    assert_near(
        quotients.get(1.into()).unwrap().chance().to_f64(),
        wanted,
        1e-13,
        "a quotient of 1",
    );
}

#[test]
fn a_roll_doubled_again_and_again_keeps_its_moments() {
    let twice = "def twice(n) = if n == 0 then d3 else twice(n - 1) + twice(n - 1); twice(30)";
    assert_eq!(exact_moments(twice), ["2147483648", "2147483648/3"]);
}

#[test]
fn each_field_of_records_that_a_process_adds_up_has_exact_moments() {
    let fight = roll("def fight = (turns: 1, harm: d4) + (if d6 == 6 then 0 else fight); fight");
    let mean = |name| {
        let moments = fight.field(name).unwrap().moments(Precision::Exact, &Context::new());
        moments.unwrap().0.fraction().unwrap().to_string()
    };
    assert_eq!([mean("turns"), mean("harm")], ["6", "15"]);
}
