//! Games in files, named outcomes and choices, through the real binary.

#[allow(dead_code)]
mod common;

use common::{Run, answer, outputs, piped};
use serde_json::{Value, json};

const WEAPONS: &str = "# Two weapons\nset ac = 11\ndef hit(bonus) = d20 + bonus >= @ac\n\n\
    \"Sword, +5\": hit(5)\n\"=Axe\":\n  hit(0)\n";

const GRADE: &str = "set n = 1..2\n\
    def grade(p) = if count(p == 6) >= 2 then \"critical\" else if highest(p) >= 4 then \"hit\"\n  \
    else \"miss\"\ngrade((@n)d6)\n";

fn with_file(line: &str, file: &str) -> Run {
    piped(&format!("{line} --file -"), file.as_bytes())
}

/// One field of each output.
#[track_caller]
fn column(line: &str, file: &str, field: &str) -> Value {
    let run = with_file(&format!("{line} --exact --format json"), file);
    assert_eq!(run.status, 0, "{line}: {}", run.stderr);
    let json: Value = serde_json::from_str(&run.stdout).unwrap();
    json["outputs"].as_array().unwrap().iter().map(|output| output[field].clone()).collect()
}

#[track_caller]
fn refusal(run: Run) -> String {
    assert_eq!((run.status, run.stdout.as_str()), (2, ""), "{}", run.stderr);
    run.stderr
}

#[test]
fn every_command_answers_the_rolls_of_a_file() {
    assert_eq!(column("table", WEAPONS, "label"), json!(["Sword, +5", "=Axe"]));
    assert_eq!(column("prob", WEAPONS, "p_fraction"), json!(["3/4", "1/2"]));
    assert_eq!(column("stats", WEAPONS, "mean_fraction"), json!(["3/4", "1/2"]));
    assert_eq!(column("mean", WEAPONS, "mean_fraction"), json!(["3/4", "1/2"]));
    assert_eq!(column("mode", WEAPONS, "mode"), json!([1, 0]));
    assert_eq!(column("quantile 40%", WEAPONS, "total"), json!([1, 0]));
    assert_eq!(column("target 60%", WEAPONS, "total"), json!([1, 0]));
    assert_eq!(column("versus", WEAPONS, "win_fraction"), json!(["3/8"]));
    assert_eq!(column("roll --set ac=1", WEAPONS, "totals"), json!([[1], [1]]));
}

#[test]
fn rolls_on_the_command_line_take_the_place_of_the_files() {
    assert_eq!(column("prob 'hit(9)'", WEAPONS, "p_fraction"), json!(["19/20"]));
    // The file's sweep is of a name that this roll does not use.
    assert_eq!(column("prob 'grade(d6)' --eq hit", GRADE, "p_fraction"), json!(["1/2"]));
}

#[test]
fn set_overrides_a_default() {
    assert_eq!(column("prob --eq miss", GRADE, "p_fraction"), json!(["1/2", "1/4"]));
    assert_eq!(column("prob --eq miss --set N=3", GRADE, "p_fraction"), json!(["1/8"]));
    assert!(refusal(with_file("table --set m=3", GRADE)).contains("did you mean `n`?"));
}

#[test]
fn a_file_reads_alike_however_it_was_saved() {
    let clean = with_file("stats", WEAPONS).stdout;
    assert!(clean.contains("Sword, +5"), "{clean}");
    let windows = format!("\u{feff}{}", WEAPONS.replace('\n', "\r\n"));
    let wide: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [windows.as_bytes(), &wide] {
        assert_eq!(piped("stats --file -", bytes).stdout, clean);
    }
}

#[test]
fn errors_name_the_text_that_is_at_fault() {
    let file = "def share(n) =\n  12 / n\nshare(d2 - 1)\n";
    let own = refusal(with_file("table", file));
    assert!(own.contains("line 2, column") && own.contains("of standard input"), "{own}");
    let called = refusal(with_file("table '1 + share(0)'", file));
    assert!(called.contains("12 / n") && called.contains("line 2, column"), "{called}");
    let typed = refusal(with_file("table 'share(1) + 3d'", file));
    assert!(typed.contains("share(1) + 3d") && !typed.contains("standard input"), "{typed}");
    assert!(refusal(with_file("table", "d6\nset n = 5..1\n")).contains("line 2"));
    assert!(refusal(with_file("table", "def x = d6\n")).contains("no roll"));
    assert!(refusal(with_file("table -", "d6")).contains("both"));
    assert!(refusal(piped("game.dice", b"")).contains("--file game.dice"));
    assert_eq!(piped("--file absent.dice", b"").status, 1);
}

#[test]
fn eq_takes_a_named_outcome() {
    let chance = |line: &str| outputs(&format!("prob {line} --exact"))[0]["p_fraction"].clone();
    assert_eq!(chance(r#"'d{"hit":2, "miss"}' --eq hit"#), "2/3");
    assert_eq!(chance(r#"'d{"20":2, 20, "miss"}' --eq 20"#), "1/4");
    assert_eq!(chance(r#"'d{"20":2, 20, "miss"}' --eq '"20"'"#), "1/2");
    assert_eq!(chance("'(a: d2, b: d3)' --eq 'a: 1, b: 3'"), "1/6");
    assert_eq!(answer(r#"prob 'd{"hit":2, "miss"}' --eq hit --mod 7"#), "3\n");
    assert_eq!(column("prob --eq critical", GRADE, "p_fraction"), json!(["0", "1/36"]));
    assert!(refusal(with_file("prob --eq crit", GRADE)).contains(r#""critical", "hit", "miss""#));
    assert!(refusal(piped("prob d6 --eq six", b"")).contains("only numbers"));
}

#[test]
fn text_has_no_order_and_no_mean() {
    for line in ["prob --at-least 2", "prob", "mean", "stats", "quantile 50%", "table --to 3"] {
        assert!(refusal(with_file(line, GRADE)).contains(r#""hit", "miss""#), "{line}");
    }
    assert!(refusal(with_file("versus d6 'grade(d6)'", GRADE)).contains("text"));
}

#[test]
fn records_have_statistics_for_each_numeric_field() {
    let file = r#"let r = d4; (low: r, kind: if r > 2 then "big" else "small", high: 2 * r)"#;
    for command in ["mean", "stats"] {
        assert_eq!(column(command, file, "field"), json!(["low", "high"]));
        assert_eq!(column(command, file, "mean_fraction"), json!(["5/2", "5"]));
    }
    let text = with_file("mean", file).stdout;
    assert!(
        text.ends_with("\nmean of low: 2.5 (exactly 5/2)\nmean of high: 5 (exact)\n"),
        "{text}"
    );
}

#[test]
fn mean_gives_the_mean_and_nothing_else() {
    let output = &outputs("mean d6! --exact")[0];
    assert_eq!((&output["mean"], &output["mean_fraction"]), (&json!(4.2), &json!("21/5")));
    assert!(["variance", "median", "rows"].iter().all(|name| output.get(name).is_none()));
    assert_eq!(answer("mean d6 --float --digits 2"), "d6: roll 1d6\nmean: 3.50 (floating point)\n");
    assert_eq!(
        answer("mean '(@n)d6' --set n=1..2 --exact --format csv"),
        "label,n,mean,mean_fraction,exact\n(@n)d6,1,3.5,7/2,true\n(@n)d6,2,7,7,true\n"
    );
    let choices = column("mean --choices", "let r = d4; best(r, 5/2)", "choices");
    assert_eq!(choices[0][0]["rows"][3]["option"], "r");
}

#[test]
fn a_sweep_shows_the_same_means_whichever_command_asks() {
    let file = "set n = 1..2\n\"Sum\": (@n)d6\n\"Hit\": (@n)d6 + 0 >= 6";
    let means = with_file("mean", file).stdout;
    assert!(means.contains("7.00") && means.contains("72.22%"), "{means}");
    for command in ["table", "stats"] {
        assert_eq!(with_file(command, file).stdout, means, "{command}");
    }
    assert_eq!(column("stats", file, "median"), json!([3, 7, 0, 1]));
}

#[test]
fn random_rolls_have_named_outcomes() {
    let rolled = &outputs(r#"roll 'd{"hit", (a: 1)}' --times 50 --seed 1"#)[0];
    let outcomes = rolled["outcomes"].as_array().unwrap();
    let count = |wanted: Value| outcomes.iter().filter(|&outcome| *outcome == wanted).count();
    let (hits, records) = (count(json!("hit")), count(json!({"a": 1})));
    assert!(hits > 0 && records > 0 && hits + records == 50, "{rolled}");
}

#[test]
fn choose_ranks_options_and_when_narrows_choices() {
    let file = "def take(r) = best(\"keep\": r, \"again\": d6)\ntake(3)";
    assert_eq!(column("choose", file, "option"), json!(["again", "keep"]));
    assert_eq!(column("choose", file, "loss_fraction"), json!(["0", "1/2"]));
    let choices = column("mode --when r=5..", "let r = d6; best(r, d6)", "choices");
    assert_eq!(choices[0][0]["rows"].as_array().unwrap().len(), 2);
}

#[test]
fn choices_are_listed_only_when_asked_for() {
    let file = "let r = d4; best(r, 5/2)";
    assert_eq!(column("stats", file, "choices"), json!([null]));
    let choices = column("stats --choices", file, "choices");
    let rows = choices[0][0]["rows"].as_array().unwrap().iter();
    let taken: Value = rows.map(|row| json!([row["situation"]["r"], row["option"]])).collect();
    assert_eq!(taken, json!([[1, "5/2"], [2, "5/2"], [3, "r"], [4, "r"]]));
    assert!(refusal(piped("d6 --choices", b"")).contains("no choices"));
}

#[test]
fn a_game_given_to_run_points_to_the_file_option() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(folder.join("weapons-to-run.dice"), WEAPONS).unwrap();
    let message = refusal(piped("run weapons-to-run.dice", b""));
    assert!(message.contains("`pipsum --file weapons-to-run.dice`"), "{message}");
}

#[test]
fn a_reader_of_json_gets_the_edits_as_data() {
    let edits = |line, input: &str| {
        let run = piped(line, input.as_bytes());
        assert_eq!((run.status, &run.stdout[..]), (2, ""));
        serde_json::from_str::<serde_json::Value>(run.stderr.lines().last().unwrap()).unwrap()
    };
    let edit =
        |start, end, text| serde_json::json!({"start": start, "end": end, "replacement": text});
    let found = edits("--file - --format json", "set é = 1-3\n@é");
    assert_eq!(found["edits"].as_array().unwrap(), &[edit(8, 11, "1..3"), edit(8, 11, "(1-3)")]);
    assert_eq!(edits("@x --set x=1,000 --format json", "")["edits"][0], edit(2, 7, "1000"));
    assert!(piped("@x --set x=12-22", b"").stderr.contains("`12..22`"));
}
