//! How options and strategies are written out.

use pipsum::{Context, Format, Layout, Precision, Question, Request, Result, Roll};
use serde_json::Value;

const RULES: &str = r#"let n = d3; let pot = 50 * d12; let idle = d2;
    best("bank": pot + idle, "roll": 200 * n + 25 + idle * (pot > 0))"#;

const CARD: &str = r#"let a = d8; let b = d6;
    best("stand": 1, "hit": 2 * (a % 4 < b % 3), "double": 3 * (a == 7 and b > 2))"#;

fn answer(request: Request, roll: &str, layout: &Layout) -> Result<String> {
    let ctx = Context::new();
    request.answer(&[roll], &ctx)?.render(layout, &ctx)
}

fn written(request: &Request, roll: &str, format: Format) -> String {
    answer(request.clone(), roll, &Layout::new(format)).unwrap()
}

fn choices() -> Request {
    Request::new(Question::Mean).with_choices()
}

/// The text of the strategies, without the answer above them.
fn said(request: &Request, roll: &str) -> String {
    let text = written(request, roll, Format::Text);
    text[text.find("choices at").unwrap()..].into()
}

#[test]
fn options_in_each_format() {
    let request = Request::new(Question::Choose).precision(Precision::Exact);
    let all = [Format::Text, Format::Json, Format::Csv];
    let named = all.map(|it| written(&request, r#"best("=keep": 3, "roll again": d6)"#, it));
    let held = "best(k + (2 - count(k))d6 >= 9 for k in subsets({3, 5}))";
    let swept = Request::new(Question::Choose).parameter("n=3,4".parse().unwrap());
    let others =
        [(&request, held), (&swept, "best(@n, d6)")].map(|it| written(it.0, it.1, Format::Text));
    insta::assert_snapshot!([&named[..], &others].concat().join("\n"));
}

#[test]
fn each_shape() {
    let rolls = [
        RULES,
        CARD,
        "let r = 10 * d6; best(r, let a = d6; let b = d6; 5 * max(a, b) + 10)",
        "let r = d6; best(r * r, 100)",
        r#"let p = 3d{"hit", "other"}; best(2 * count(p == "hit"), count(unique(p)) + 1/2)"#,
        "def f(dice x) = best(x, 3); if d2 == 1 then f(d4) else let n = d2; f((n)d4)",
        "let s = (hp: d4, gold: d2); best(s.hp * s.gold, 9/2)",
        "let r = d6; best(k % 3 for k in {1..r})",
    ];
    let narrow = answer(choices(), CARD, &Layout::new(Format::Text).width(40)).unwrap();
    insta::assert_snapshot!(rolls.map(|roll| said(&choices(), roll)).join("\n") + &narrow);
}

#[test]
fn a_situation_narrows_every_format() {
    let request = choices().precision(Precision::Exact).when("N = 2, idle=1").when("pot=400..450");
    let all = [Format::Text, Format::Json, Format::Csv].map(|it| written(&request, RULES, it));
    let pool = r#"let p = 3d{"hit", "other"}; best(count(p == "hit"), 3/2)"#;
    let one = said(&choices().when("p={other, hit, other}"), pool);
    insta::assert_snapshot!(all.join("\n") + &one);

    for (situation, words) in [
        ("n", "not a name with its value"),
        ("m=1", "no choice depends on `m`"),
        ("n=4", "never comes to"),
        ("n=1,", "not a name"),
        ("n=3..1", "is empty"),
    ] {
        let error =
            answer(choices().when(situation), RULES, &Layout::new(Format::Text)).unwrap_err();
        assert!(error.message().contains(words), "{error}");
    }
}

#[test]
fn fields_are_named() {
    let request = choices().when("s=(a: 1)");
    let error = answer(request, "let s = (a: d6); best(s.a, d6)", &Layout::new(Format::Text));
    assert_eq!(error.unwrap_err().help(), Some("write it like `s.a=1`"));
    let by_field = "best((a: 3, b: 1), (a: d6, b: 2), by: a)";
    assert!(written(&Request::new(Question::Choose), by_field, Format::Text).contains("mean of a"));
}

#[test]
fn an_endless_roll_is_followed_until_its_choices_are_known() {
    let roll = "let r = d6!; best(r, 19/2)";
    assert!(said(&choices(), roll).contains("1..9  19/2"));
    let tables = Roll::parse(roll).unwrap().choices(&Context::new()).unwrap();
    assert_eq!(tables[0].rows()[20].chosen().name(), "r");
}

#[test]
fn means_name_what_they_leave_out() {
    let roll = "def f(sum, n) = if n == 0 then sum else let r = d2; best(f(sum + r, n - 1), f(sum + 3/2, n - 1)); f(5, 1)";
    let json: Value = serde_json::from_str(&written(&choices(), roll, Format::Json)).unwrap();
    let choice = &json["outputs"][0]["choices"][0];
    assert_eq!(choice["means_omit"][0], "sum");
    assert_eq!(choice["rows"][0]["options"][1]["mean"], 1.5);
    assert!(written(&choices(), roll, Format::Csv).contains("mean,mean_omits,"));
}

#[test]
fn text_stays_within_its_lines_and_columns() {
    let holds = "let p = 5d6; best(k + (5 - count(k)) * 7/2 for k in subsets(p))";
    let deck = "let p = {1..60} + d3; best(count(p == 1), count(p == 2))";
    let text = said(&choices(), &format!("({holds}) + ({deck}) + ({RULES})"));
    assert!(text.contains("more rows: narrow them with") && text.contains("bank"), "{text}");
    let swept =
        said(&choices().parameter("n=1..40".parse().unwrap()), "let r = d30; best(r % 2, @n / 50)");
    assert!(swept.contains("30 more tables"), "{swept}");
    for text in [text, swept] {
        assert!(text.lines().count() <= 125, "{text}");
        assert!(text.lines().all(|line| line.chars().count() <= 80), "{text}");
    }
}

#[test]
fn a_chart_draws_a_grid_and_keeps_text_as_text() {
    let roll = r#"let a = d2; let b = d3; best("<b>": a * b, "stop": 5/2)"#;
    insta::assert_snapshot!(written(&choices(), roll, Format::Svg));
    let many = answer(
        choices(),
        "let r = d20; best(k * (k <= r) for k in {1..20})",
        &Layout::new(Format::Svg),
    );
    assert!(many.unwrap_err().help().unwrap().contains("few options"));
}

fn holds(range: &str, value: i64) -> bool {
    let number = |text: &str| text.parse::<i64>().unwrap();
    match (range.strip_prefix("up to "), range.strip_prefix("from "), range.split_once("..")) {
        (Some(to), ..) => value <= number(to),
        (_, Some(from), _) => value >= number(from),
        (.., Some((from, to))) => (number(from)..=number(to)).contains(&value),
        _ => value == number(range),
    }
}

/// Reads a strategy as a player would: every option that it gives for the situation.
fn looked_up<'a>(guide: &'a Value, situation: &Value) -> Vec<&'a str> {
    let texts = |list: &'a Value| list.as_array().unwrap().iter().map(|it| it.as_str().unwrap());
    let (head, keys) =
        (Vec::from_iter(texts(&guide["head"])), guide["keys"].as_u64().unwrap() as usize);
    let value = |name: &str| situation[name].as_i64().unwrap();
    let mut found = Vec::new();
    for row in guide["rows"].as_array().unwrap().iter().map(|row| Vec::from_iter(texts(row))) {
        if !(0..keys).all(|at| holds(row[at], value(head[at]))) {
            continue;
        }
        if let Some(across) = guide["caption"].as_str().unwrap().strip_suffix(" across") {
            found.extend(
                (keys..row.len()).filter(|&at| holds(head[at], value(across))).map(|at| row[at]),
            );
            continue;
        }
        for rule in row[keys].split("; ") {
            found.extend(match (rule.split_once(": "), head[keys].split_once(", by ")) {
                (Some((range, option)), Some((_, by))) => holds(range, value(by)).then_some(option),
                _ => Some(rule.trim_start_matches("always ")),
            });
        }
    }
    found
}

#[test]
fn every_shape_gives_each_situation_its_own_choice() {
    let mut shapes = std::collections::BTreeSet::new();
    for seed in 0..60 {
        let [p, q, r] = [seed % 3, seed / 3 % 4, seed % 5];
        let roll = format!(
            r#"let a = 3 * d{}; let b = d{}; let c = d{}; (a + b + c) % 7 != {r} and
            best("x": a * b % {}, "y": {p} * c * c + {q} * b, "z": {r} * (a > 3 * b) * 4 + 1)"#,
            [4, 6, 30][p],
            [7, 1, 7, 4][q],
            [3, 1][seed / 2 % 2],
            [7, 1000][seed % 2],
        );
        let [all, shown] = [Format::Json, Format::Page]
            .map(|it| serde_json::from_str::<Value>(&written(&choices(), &roll, it)).unwrap());
        let guide = &shown["outputs"][0]["shown"]["strategies"][0];
        shapes.insert(guide["shape"].to_string());
        for row in all["outputs"][0]["choices"][0]["rows"].as_array().unwrap() {
            assert_eq!(
                looked_up(guide, &row["situation"]),
                [row["option"].as_str().unwrap()],
                "{roll}"
            );
        }
    }
    assert_eq!(shapes.len(), 3);
}
