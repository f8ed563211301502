//! Text, JSON, CSV and charts.

mod common;

use common::{answer, outputs, piped};

/// The cells of a text table's lines, without their bars.
fn cells(line: &str) -> Vec<Vec<String>> {
    let text = answer(line);
    let body = text.split("\n\n").nth(1).unwrap().lines().skip(1);
    let words = |line: &str| {
        line.split_whitespace()
            .filter(|word| !word.starts_with(|c| ('█'..='▏').contains(&c)))
            .map(String::from)
            .collect()
    };
    body.map(words).collect()
}

fn chart(line: &str, name: &str, input: &str) -> String {
    let run = piped(&format!("{line} --plot {name}"), input.as_bytes());
    assert_eq!(run.status, 0, "{}", run.stderr);
    std::fs::read_to_string(format!("{}/{name}", env!("CARGO_TARGET_TMPDIR"))).unwrap()
}

#[test]
fn json_has_counts_only_when_asked() {
    let exact = &outputs("2d6 --exact")[0];
    assert_eq!((&exact["denominator"], &exact["rows"][5]["count"]), (&"36".into(), &"6".into()));
    let auto = &outputs("2d6")[0];
    assert!(auto["exact"] == true && auto.get("denominator").is_none());
    assert_eq!(outputs("2d6 --float")[0]["exact"], false);
    assert_eq!(outputs("d3/2")[0]["rows"][0]["total_fraction"], "1/2");
}

#[test]
fn the_possible_is_never_zero_and_the_doubtful_never_certain() {
    assert!(answer("1000d6 --to 1000 --format json").contains("\"p\":7.0"));
    assert!(answer("1000d6 --to 1000 --format csv --digits 3").contains(",7.06e-779,"));
    assert_eq!(cells("20d6 --to 20")[0], ["20", "2.7e-14%"]);
    let at_least = cells("20d6 --view at-least --all");
    assert_eq!([&at_least[0][1], &at_least[1][1]], ["100.00%", ">99.99%"]);
}

#[test]
fn views_count_the_totals_outside_a_window() {
    for precision in ["--exact", "--float"] {
        let chances = |view| cells(&format!("2d6 --from 6 --to 7 --view {view} {precision}"));
        assert_eq!([&chances("at-least")[0][1], &chances("at-least")[1][1]], ["72.22%", "58.33%"]);
        assert_eq!([&chances("at-most")[0][1], &chances("at-most")[1][1]], ["41.67%", "58.33%"]);
    }
    let run = piped("run - --from 11 --view at-most --exact", b"output 2d6");
    assert!(run.stdout.contains("35/36"), "{}", run.stdout);
}

#[test]
fn abridged_tables_say_so_and_lose_nothing() {
    let cases = [
        ("30d6", "trimmed"),
        ("1000d6", "binned"),
        ("d999/7", "binned"),
        ("'3*d500' '3*d400'", "binned"),
        ("50d1000000000", "binned"),
        ("20d6!", ""),
    ];
    for (rolls, word) in cases {
        assert!(answer(rolls).contains(word), "{rolls}");
        let lines = cells(&format!("{rolls} --digits 8"));
        let total: f64 =
            lines.iter().map(|line| line[1].trim_end_matches('%').parse::<f64>().unwrap()).sum();
        assert!(lines.len() <= 125 && (total - 100.0).abs() < 1e-5, "{rolls}: {total}");
    }
    assert_eq!(cells("1000d6 --all").len(), 5001);
}

#[test]
fn text_fits_the_page_and_has_no_colour_in_a_pipe() {
    for line in
        ["3d6", "2d6 d12 3d4", "d4 d6 d8 d10 d12 d20", "1000d6 --view at-most", "50d1000000000"]
    {
        let text = answer(line);
        assert!(text.lines().all(|line| line.chars().count() <= 80), "{text}");
        assert!(!text.contains('\x1b'));
    }
}

#[test]
fn a_sweep_is_tidy_in_csv_and_marks_the_best_in_text() {
    let line = "prob 'd20 >= @DC' '2d10 >= @DC' --set DC=5,18";
    let csv = answer(&format!("{line} --format csv"));
    let rows = [
        "label,DC,p,exact",
        "d20 >= @DC,5,0.8,true",
        "d20 >= @DC,18,0.15,true",
        "2d10 >= @DC,5,0.94,true",
        "2d10 >= @DC,18,0.06,true",
    ];
    assert_eq!(csv.lines().collect::<Vec<_>>(), rows);
    assert_eq!(cells(line), [["5", "80.00%", "94.00%", "*"], ["18", "15.00%", "*", "6.00%"]]);
    let both = outputs("stats '(@n)d(@s)' --set n=1..2 --set s=4,6");
    assert_eq!(
        both.iter().map(|output| output["mean"].as_f64().unwrap()).collect::<Vec<_>>(),
        [2.5, 3.5, 5.0, 7.0]
    );
    assert_eq!(both[1]["parameters"]["s"], 6);
}

#[test]
fn labels_stay_text_everywhere() {
    let program = "output d2 named \"=1+1 <b>&\x1b[31m\u{9b}\u{202e}\" output d3 named \"a;=2\"";
    let shown =
        |format: &str| piped(&format!("run - --format {format}"), program.as_bytes()).stdout;
    let svg = chart("run -", "labels.svg", program);
    for text in [shown("text"), shown("json"), shown("csv"), svg.clone()] {
        assert!(text.contains("=1+1") && !text.contains(['\x1b', '\u{9b}', '\u{202e}']), "{text}");
    }
    assert!(shown("csv").contains("\n'=1+1") && shown("csv").contains("\"a;=2\""));
    assert!(svg.contains("&lt;b&gt;&amp;") && !svg.contains("<b>"));
    let json: serde_json::Value = serde_json::from_str(&shown("json")).unwrap();
    assert_eq!(json["outputs"][0]["label"], "=1+1 <b>&\x1b[31m\u{9b}\u{202e}");
}

#[test]
fn charts_are_drawn_for_any_table_or_sweep() {
    let cases = [
        ("2d6 d12 --view at-least", "at least"),
        ("1000d6", "binned"),
        ("50d1000000000 49d1000000000", "binned"),
        ("7", "total"),
        ("d6+9000000000000000000", "total above"),
        ("3d6 --from 40", "total"),
        ("1000d6 --to 1010", "total"),
        ("prob 'd20+@b >= @AC' --set AC=12..22 --set b=3,5", "chance by AC and b"),
        ("prob 'd20+@b >= @AC' --set AC=1..61 --set b=3,5", "[b=5]"),
    ];
    for (line, words) in cases {
        let svg = chart(line, "any.svg", "");
        assert!(svg.contains(words) && svg.len() < 40_000, "{line}");
        assert!(!svg.contains("NaN") && !svg.contains("inf"), "{line}");
    }
}

#[test]
fn a_tail_line_holds_what_its_name_says() {
    let last = |line| cells(line).pop().unwrap();
    assert_eq!(last("'1000d6+d{0,10000}' --to 5000")[0], "3711..5000");
    assert_eq!(last("'1000d6+d{0,10000}' --to 5000 --view at-most"), ["5000", "50.00%"]);
    assert_eq!(last("d6! d6!+100")[1], "…");
    assert_eq!(last("d6! --view at-most"), ["any", "100.00%"]);
    assert_eq!(
        cells("'d{0,1:100000000000000000}' --from 1 --view at-least --float")[0][1],
        ">99.99%"
    );
    assert!(!answer("1000000000d6 --from 5999999998").contains("binned"));
}

#[test]
fn charts_keep_their_scale() {
    assert!(!chart("'d{0,1000000000}+d1000000'", "ends.svg", "").contains(">100%<"));
    assert!(chart("500d6 --to 510", "-tiny.svg", "").contains("in units of 1e-"));
}

#[test]
fn sweeps_drop_no_option_and_no_column() {
    assert_eq!(cells("'d20>=@x' --set x=5,6 --float")[0][1], "80.00%");
    assert_eq!(answer("mode d6+@x --set x=1,2 --all"), "2..7\n3..8\n");
    assert_eq!(answer("mode '?{x|A,2d4|B,3}' --set 'x=b,a,{d1,2}kh1' --all"), "3\n5\n2\n");
    assert_eq!(outputs("stats @x --set x=d4,2")[0]["parameters"]["x"], "d4");
    assert!(answer("prob 'd20>=@p' --set p=1,2 --format csv").starts_with("label,p_parameter,p,"));
}

#[test]
fn a_sweep_shows_chances_only_if_every_value_asks_yes_or_no() {
    let line = "'(@n)d6>=5' --set n=1..3";
    assert_eq!(cells(line), [vec!["1", "0.33"], vec!["2", "0.67"], vec!["3", "1.00", "*"]]);
    assert!(outputs(line).iter().all(|output| output["yes_or_no"] == false));
}

#[test]
fn every_format_says_which_output_was_cut_short() {
    let program = "output [explode d2] named \"a\" output d2 named \"b\"";
    let shown = |format| piped(&format!("run - --format {format}"), program.as_bytes()).stdout;
    let text = shown("text");
    assert!(text.contains("(cut short by a depth setting)\nb: "), "{text}");
    assert_eq!(text.matches("(exact)").count(), 1);
    let json: serde_json::Value = serde_json::from_str(&shown("json")).unwrap();
    assert!(json["outputs"][0]["cut_short"] == true && json["outputs"][1]["cut_short"] == false);
    let csv = shown("csv");
    assert!(csv.starts_with("label,total,p,exact,cut_short\na,1,0.5,true,true\n"), "{csv}");
    assert!(csv.ends_with("b,2,0.5,true,false\n"));
    let svg = chart("run -", "cut.svg", program);
    assert!(svg.contains(">a (cut short)<") && svg.contains(">b<"));
}

#[test]
fn whole_numbers_past_doubles_have_their_digits_beside_them() {
    let (roll, digits) = ("d2+9007199254740992", "9007199254740993");
    assert_eq!(outputs(roll)[0]["rows"][0]["total_text"], digits);
    assert_eq!(outputs(&format!("stats '-({roll})'"))[0]["max_text"], format!("-{digits}"));
    assert_eq!(outputs(&format!("quantile {roll} 50%"))[0]["total_text"], digits);
    assert_eq!(outputs(&format!("mode {roll}"))[0]["modes_text"][0][0], digits);
    assert_eq!(outputs(&format!("roll {digits}"))[0]["totals_text"][0], digits);
    assert_eq!(outputs(&format!("stats @n --set n=1,{digits}"))[1]["parameters_text"]["n"], digits);
    let half = &outputs("prob d2 --eq 1 --mod 2305843009213693951")[0];
    assert_eq!(half["residue_text"], "1152921504606846976");
    assert!(!answer("stats d2+9007199254740989 --format json").contains("_text"));
}

#[test]
fn an_unknown_extreme_is_not_shown_as_endless() {
    let line = "stats 10/d6! '(-d6!)'";
    let [unknown, endless] = &outputs(line)[..] else { panic!() };
    assert!(
        unknown["min"].is_null() && unknown["min_status"] == "unknown" && unknown["min_bound"] == 0
    );
    assert!(endless["min"].is_null() && endless["min_status"] == "endless");
    assert!(answer(line).contains("unknown (never below 0)  none"));
    assert!(answer(&format!("{line} --format csv")).ends_with(",endless,reached\n"));
}

#[test]
fn each_command_gets_a_man_page() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("man");
    _ = std::fs::remove_dir_all(&folder);
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_pipsum"));
    assert!(command.arg("man").arg(&folder).status().unwrap().success());
    let page = |name: &str| std::fs::read_to_string(folder.join(name)).unwrap();
    assert!(page("pipsum.1").contains(r"pipsum\-prob(1)"));
    assert!(page("pipsum-prob.1").contains(r"\-\-at\-least"));
}
