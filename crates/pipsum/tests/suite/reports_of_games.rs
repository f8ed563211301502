//! How named outcomes, labels and choices are written out.

use pipsum::{Context, Format, Layout, Precision, Question, Request, View};

const TABLE: Question = Question::Table { from: None, to: None };

const GRADE: &str = r#"def grade(p) = if count(p == 6) >= 2 then "critical"
  else if highest(p) >= 4 then "hit" else "miss"
"#;

fn written(request: Request, game: &str, format: Format) -> String {
    let ctx = Context::new();
    let report = request.game(game).answer(&[], &ctx).unwrap();
    report.render(&Layout::new(format), &ctx).unwrap()
}

fn in_each_format(request: &Request, game: &str) -> String {
    [Format::Text, Format::Json, Format::Csv]
        .map(|it| written(request.clone(), game, it))
        .join("\n")
}

#[test]
fn text_outcomes_side_by_side() {
    let game = format!("{GRADE}\"One\": grade(d6)\n\"Two\": grade(2d6)");
    insta::assert_snapshot!(in_each_format(
        &Request::new(TABLE).precision(Precision::Exact),
        &game
    ));
}

#[test]
fn records_beside_numbers_and_text() {
    let game = "\"Grid\": let p = 2d6; (hits: count(p >= 5), ones: count(p == 1))\n\
        \"Plain\": d2\n\"Mixed\": d{\"miss\", 1/2, 2}\n\"List\": (hits: d2, p: 1, kind: \"odd\")";
    insta::assert_snapshot!(in_each_format(&Request::new(TABLE).with_summary(), game));
}

#[test]
fn sweeps() {
    let text =
        |question, game: &str| written(Request::new(question).abridged(100), game, Format::Text);
    let both = "set n = 1..2\nset dc = 4..6\n";
    let sweeps = [
        text(TABLE, &format!("{GRADE}set n = 1..3\n\"Grade\": grade((@n)d6)\n\"Sum\": (@n)d6")),
        text(TABLE, "set dc = 1..3\n\"Damage\": if d2 >= @dc then 5 else \"miss\""),
        text(
            TABLE,
            &format!("{both}\"Check\": if highest((@n)d6) >= @dc then \"hit\" else \"miss\""),
        ),
        text(TABLE, &format!("{both}\"Hits\": count((@n)d6 >= @dc)")),
        text(Question::Stats, "set n = 1..2\n\"Pair\": (low: (@n)d4, high: (@n)d6)"),
        text(Question::Mode, &format!("{GRADE}set n = 2,12\n\"Grade\": grade((@n)d6)")),
    ];
    insta::assert_snapshot!(sweeps.join("\n"));
}

#[test]
fn named_outcomes_run_in_their_written_order() {
    let game = |dice| {
        let faces = r#"if h < 4 then "miss" else if h < 6 then "hit" else "critical""#;
        format!("set n = {dice}\n\"Check\": let h = highest((@n)d6); {faces}")
    };
    let shapes = [View::AtLeast, View::AtMost].map(|view| {
        let request = Request::new(TABLE).view(view).precision(Precision::Exact);
        ["2", "1..2"].map(|dice| written(request.clone(), &game(dice), Format::Text)).join("\n")
    });
    let unranked = written(Request::new(TABLE).view(View::AtLeast), "(a: d2)", Format::Text);
    insta::assert_snapshot!(shapes.join("\n") + "\n" + &unranked);
}

#[test]
fn a_running_chance_counts_the_outcomes_that_have_no_line() {
    let game = "if d2 == 1 then \"top\" else d200 * d{1:3, 1000}";
    let text = written(Request::new(TABLE).view(View::AtMost), game, Format::Text);
    let line = |name| text.lines().find(|line| line.starts_with(name)).unwrap();
    assert!(line("119 ").contains(" 22.31%") && line("top").contains("100.00%"), "{text}");
}

#[test]
fn columns_and_cells_of_sweeps() {
    let text = |request: Request, game: &str| written(request.abridged(100), game, Format::Text);
    let weapons = "set ac = 2,3\n\"A rapier and a dagger, with advantage\": if d3 >= @ac then 2 else 0\n\
        if d4 >= @ac then 1 else 0";
    let sweeps = [
        text(Request::new(TABLE), weapons),
        text(Request::new(TABLE).view(View::AtLeast), weapons),
        text(
            Request::new(Question::Mean),
            "set p = 0.084,1/8,-0.5,741\n\"Cubed\": let x = @p / 741; x ^ 3",
        ),
        text(Request::new(Question::Mean), "set n = 30,31\n\"Tiny\": let x = d1; x / 2 ^ @n"),
        text(Request::new(TABLE), "set n = 1,2\n\"Alike\": d{\"20\", 20:@n}"),
    ];
    insta::assert_snapshot!(sweeps.join("\n"));
}

#[test]
fn a_sweep_as_a_grid_of_csv() {
    let (ctx, layout) = (Context::new(), Layout::new(Format::Csv).grid(true));
    let grid = |settings: &str| {
        let game = format!("{settings}\n\"=Sum\": (@n)d(@s)\n\"Pick\": d{{\"2\":@n, 2:@s}}");
        let request = Request::new(TABLE).abridged(100).precision(Precision::Exact).game(&game);
        request.answer(&[], &ctx).unwrap().render(&layout, &ctx)
    };
    let one = "n,'=Sum,Pick: 2,\"Pick: \"\"2\"\"\",exact\n1,3/2,2/3,1/3,true\n2,3,1/2,1/2,true\n";
    assert_eq!(grid("set n = 1..2\nset s = 2").unwrap(), one);
    let two = grid("set n = 1..2\nset s = 2,4").unwrap();
    assert!(
        two.starts_with("label,n,s=2,s=4,exact\n'=Sum,1,3/2,5/2,true\n'=Sum,2,3,5,true\n"),
        "{two}"
    );
    assert!(grid("set n = 1\nset s = 2").unwrap_err().message().contains("sweep"));
}

#[test]
fn many_curves_become_small_charts_or_are_refused() {
    let ctx = Context::new();
    let chart = |request: Request, game: &str| {
        request.game(game).answer(&[], &ctx).unwrap().render(&Layout::new(Format::Svg), &ctx)
    };
    let means = "set a = 1..3\nset b = 1..12\nset c = 1..8\n(@a)d(@b) + @c";
    let small = chart(Request::new(Question::Mean), means).unwrap();
    assert_eq!(small.matches("<polyline").count(), 96 + 12, "the curves, and their key");
    assert_eq!(small.matches(">c=").count(), 8);
    let refusal = chart(Request::new(TABLE).view(View::AtLeast), "set n = 1..96\nd(@n)");
    assert_eq!(refusal.unwrap_err().message(), "96 curves are too many to chart");
    let stacked =
        chart(Request::new(TABLE), &format!("{GRADE}set n = 1..2\ngrade((@n)d6)")).unwrap();
    assert!(stacked.contains("<title>n=2, hit: 72.22%</title>") && !stacked.contains("<polyline"));
}

#[test]
fn a_sweep_never_sets_a_chance_against_a_mean() {
    let game = "set n = 1..2\n\"Hits\": (@n)d2 >= 2\n\"Small\": (@n)d2 / 10\n\"Large\": (@n)d2";
    for question in [TABLE, Question::Stats] {
        let request = Request::new(question).abridged(100);
        let text = written(request.clone(), game, Format::Text);
        let lines: Vec<_> = text.lines().filter(|line| line.starts_with(['1', '2'])).collect();
        assert_eq!(
            lines,
            ["1   0.15     1.50 *", "2   0.30     3.00 *", "1   50.00%", "2  100.00% *"]
        );
        let chart = written(request, game, Format::Svg);
        assert!(chart.contains("<title>mean by n; chance by n</title>"), "{chart}");
    }
}

#[test]
fn the_csv_of_a_sweep_keeps_numbers_beside_named_outcomes() {
    let game = "set n = 1..2\n\"Sum\": (@n)d2\n\"Won\": (mean: d(@n))";
    let sheet = written(Request::new(TABLE).abridged(100), game, Format::Csv);
    let lines = [
        "label,n,mean,outcome,mean_field,p,exact",
        "Sum,1,1.5,,,,true",
        "Sum,2,3,,,,true",
        "Won,1,,,1,1.0,true",
        "Won,2,,,1,0.5,true",
        "Won,2,,,2,0.5,true",
    ];
    assert_eq!(sheet.lines().collect::<Vec<_>>(), lines);
}

#[test]
fn a_formula_is_written_alike_with_a_game_and_without() {
    let (ctx, mut request) = (Context::new(), Request::new(TABLE).abridged(100));
    for setting in ["n=1..2", "s=4,6"] {
        request = request.parameter(setting.parse().unwrap());
    }
    for format in [Format::Text, Format::Svg] {
        let [alone, with_game] = [request.clone(), request.clone().game(GRADE)].map(|request| {
            request
                .answer(&["(@n)d(@s)"], &ctx)
                .unwrap()
                .render(&Layout::new(format), &ctx)
                .unwrap()
        });
        assert_eq!(alone, with_game);
    }
}

#[test]
fn the_statistics_of_a_record_list_no_joint_table() {
    let mean_of = |game| {
        let sheet = written(Request::new(Question::Stats), game, Format::Csv);
        let header = sheet.lines().next().unwrap().split(',').position(|name| name == "mean");
        let mean = |line: &str| line.split(',').nth(header.unwrap()).unwrap().to_owned();
        sheet.lines().skip(1).map(mean).collect::<Vec<_>>()
    };
    assert_eq!(mean_of("\"Wide\": (a: 1000000d6, b: 1000000d4)"), ["3500000", "2500000"]);
    assert_eq!(mean_of("\"Never\": if d6 > 6 then (a: 1) else d2"), ["1.5"]);
}

#[test]
fn statistics_modes_and_rolls() {
    let pair = "\"Pair\": (low: d4, kind: \"odd\", high: d6)";
    let tie = "\"Tie\": d{\"a\":2, \"b\", \"c\":2}";
    let answers = [
        in_each_format(&Request::new(Question::Stats), pair),
        in_each_format(&Request::new(Question::Mode), tie),
        in_each_format(&Request::new(Question::Rolls { times: 10, seed: 1 }), tie),
    ];
    insta::assert_snapshot!(answers.join("\n"));
}

#[test]
fn choices() {
    let request = Request::new(Question::Stats).with_choices();
    let merged = "\"Swap\": let a = d6; let b = d4; best(a, 7/2 + (b == 4))";
    let held = "\"Hold\": let p = 2d2; best(kept + (2 - count(kept))d2 for kept in subsets(p))";
    insta::assert_snapshot!(
        written(request.clone(), merged, Format::Text) + &in_each_format(&request, held)
    );
}

#[test]
fn a_long_table_keeps_its_likeliest_outcomes_and_says_so() {
    let text = written(Request::new(TABLE), "(a: d200 + d2, b: 1, c: 1)", Format::Text);
    assert_eq!(text.matches("0.50%").count(), 120);
    assert!(text.contains("others  40.00%") && text.contains("81 least likely"), "{text}");
}

#[test]
fn labels_and_outcomes_stay_text() {
    let game = "\"=<b>\": d{\"@<i>\", \"ok\"}\n\"<u>\": (a: d{\"<s>\", \"-x\"}, b: d2)\nd2";
    let chart = written(Request::new(TABLE), game, Format::Svg);
    for tag in ["b", "i", "u", "s"] {
        assert!(chart.contains(&format!("&lt;{tag}&gt;")) && !chart.contains(&format!("<{tag}>")));
    }
    assert!(chart.contains("chance by total; chance by outcome; chance by a and b"), "{chart}");
    let sheet = written(Request::new(TABLE), game, Format::Csv);
    assert!(sheet.contains("\n'=<b>,'@<i>,") && sheet.contains(",'-x,"), "{sheet}");
}

#[test]
fn a_field_never_shares_a_header_with_a_column_of_the_page() {
    let request = Request::new(TABLE).view(View::AtLeast).threshold(2.into());
    let csv = written(request, "(threshold: d2, p_at_least: 1)\nd2", Format::PageCsv);
    assert_eq!(
        csv.lines().next().unwrap(),
        "label,outcome,threshold_field,p_at_least_field,p,exact,p_at_least,threshold,p_threshold"
    );
}
