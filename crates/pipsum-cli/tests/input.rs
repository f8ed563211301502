//! Arguments, standard input, refusals and exit status.

mod common;

use common::{answer, command, outputs, piped};

#[test]
fn the_judge_gets_one_number() {
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| {
        "\u{feff}3 2 3\r\n".encode_utf16().flat_map(to_bytes).collect::<Vec<_>>()
    };
    let saved = [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)];
    let typed = ["3 2 3\n", "\u{feff}[3, 2, 3]", "3\r\n2\r\n3\r\n\r\n", "3;2;3"].map(Vec::from);
    for input in typed.iter().chain(&saved) {
        let run = piped("mode", input);
        assert_eq!((run.status, &*run.stdout, &*run.stderr), (0, "5\n", ""));
    }
    assert_eq!(answer("mode 2 2 2"), "4\n");
    assert_eq!(answer("mode d4+d11+d5 --all"), "10..13\n");
    assert_eq!(piped("mode -", b"d3 + d2 + d3\n").stdout, "5\n");
}

#[test]
fn unquoted_words_make_the_rolls_that_were_meant() {
    let labels = |line| {
        outputs(line)
            .iter()
            .map(|output| output["label"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(labels("2d6 + 3"), ["2d6 + 3"]);
    assert_eq!(labels("-d4 d% 2d6 -1"), ["-d4", "d%", "2d6 -1"]);
    assert_eq!(outputs("--exact --at-most -2 prob d4 - d6")[0]["p_fraction"], "5/12");
    assert_eq!(outputs("quantile 2d6 -1 50%")[0]["total"], 6);
}

#[test]
fn a_refusal_has_its_status_and_its_cause_and_no_answer() {
    let cases = [
        ("run no-such-file.txt", 1, "no-such-file.txt"),
        ("3d6 --plot no-such-folder/chart.svg", 1, "cannot write"),
        ("3d", 2, "column"),
        ("table", 2, "no roll"),
        ("4d6 drop lowest", 2, "4d6dl1"),
        ("stat 3d6", 2, "`stats`"),
        ("'output 3d6'", 2, "pipsum run"),
        ("prob 3d6", 2, "yes/no"),
        ("prob 3d6 --eq 3 --at-least 2", 2, "--at-least"),
        ("prob 3d6 --eq 3 --plot chart.svg", 2, "nothing to chart"),
        ("3d6 --from 9 --to 4", 2, "lower total first"),
        ("3d6 --max-seconds -1", 2, "above 0"),
        ("versus 3d6", 2, "two rolls"),
        ("quantile 3d6", 2, "a chance"),
        ("quantile 35% 2d10", 2, "last: 2d10 35%"),
        ("target 0.35 d20 + 5", 2, "last: d20 + 5 0.35"),
        ("@weapon.points --set 'weapon=(points: 3)'", 2, "`(@weapon).points`"),
        ("d20+@AC", 2, "--set"),
        ("1d20cs19", 2, "--dialect"),
        ("d20+@AC --set AC=5..1", 2, "empty"),
        ("d20+@bonus --set bonsu=1", 2, "`bonus`"),
        ("d20+@a --set a=1 --set A=2", 2, "twice"),
        ("d6/@a --set a=-1..1", 2, "a=0"),
        ("d20+@a --set a=1..999999999999", 3, "combinations"),
        ("10000d6 --exact --max-memory 1MiB", 3, "--float"),
        ("1000000000d1000000000 --format csv", 3, "prob"),
        ("mode '2*d1000000000000' --all", 3, "writing out the answer"),
        ("d3000000 --all --digits 1000 --max-seconds 10", 3, "writing out the answer"),
        ("roll d6 --times 99999999999", 3, "--max-memory"),
    ];
    for (line, status, cause) in cases {
        let run = piped(line, b"");
        assert_eq!((run.status, &*run.stdout), (status, ""), "{line}: {}", run.stderr);
        assert!(run.stderr.contains(cause), "{line}: {}", run.stderr);
    }
}

#[test]
fn a_sweep_shares_one_memory_limit() {
    assert_eq!(piped("300d6+@a --set a=1 --exact --format csv --max-memory 1MB", b"").status, 0);
    assert_eq!(
        piped("300d6+@a --set a=1..40 --exact --format csv --max-memory 1MB", b"").status,
        3
    );
}

#[test]
fn an_error_in_a_long_line_shows_only_its_surroundings() {
    let formula = format!("{}$ \x1b[31m+{}1", "d6+".repeat(5000), "d6+".repeat(5000));
    let run = piped("table -", formula.as_bytes());
    assert!(run.stderr.contains("column 15001") && run.stderr.len() < 600, "{}", run.stderr);
    assert!(!run.stderr.contains('\x1b'));
}

#[test]
fn a_byte_that_is_not_utf8_is_harmless_only_in_a_comment() {
    for (line, input) in [
        ("run -", &b"\\ caf\xe9 \\ output 7"[..]),
        ("--file -", b"# caf\xe9\nset x = 7 # \xff\ndef f = /* \xe9 */ @x # \xe9\n\"a\": f # \xe9"),
        ("--file -", b"/r 7 \xe9p\xe9e"),
    ] {
        let run = piped(&format!("{line} --format csv"), input);
        assert!(run.stdout.contains(",7,1"), "{}{}", run.stdout, run.stderr);
    }
    for (line, input) in [
        ("run -", &b"output 1 named \"caf\xe9\""[..]),
        ("run -", b"output\xa01"),
        ("mode", b"3\0 \x002\0"),
        ("mode", b"3\xa02"),
        ("table -", b"d6[caf\xe9]"),
        ("table -", b"nope + \"caf\xe9\""),
        ("table -", b"?{caf\xe9|2}"),
        ("--file -", b"\"caf\xe9\":\n  d6"),
        ("--file -", b"\x93Axe\x94: d6"),
        ("--file -", b"def g = f\ndef\xa0f = d6\ng"),
        ("--file -", b"def unused = \"caf\xe9\"\nd6"),
        ("--file -", b"set x = \"caf\xe9\"\nd6"),
    ] {
        let run = piped(line, input);
        assert!(run.status == 2 && run.stderr.contains("save the file as UTF-8"), "{}", run.stderr);
    }
    assert_eq!(piped("table -", &vec![b' '; 5 << 20]).status, 3);
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let mut child = command("d1000000 --format csv").spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    assert!(!String::from_utf8_lossy(&output.stderr).contains("error"));
}

#[test]
fn help_and_completions_name_the_commands() {
    for line in ["--help", "completions bash", "completions zsh", "completions fish"] {
        assert!(answer(line).contains("quantile"), "{line}");
    }
    assert!(answer("prob --help").contains("Examples"));
}

#[test]
fn the_memory_limit_covers_input_sweeps_and_charts() {
    let faces = "1000000 ".repeat(5_000_000);
    let sweep = "stats d6+@a+@b --set a=1..300 --set b=1..300";
    let chart = "prob 'd6+@a>@b' --set a=1,2 --set b=1..20000 --plot wide.svg";
    for (line, input) in [("mode", &*faces), (sweep, ""), (chart, "")] {
        let run = piped(&format!("{line} --max-memory 12MB"), input.as_bytes());
        assert_eq!((run.status, &*run.stdout), (3, ""), "{line}: {}", run.stderr);
        assert!(run.stderr.contains("--max-memory"), "{line}: {}", run.stderr);
    }
}

#[test]
fn a_slow_reader_does_not_use_up_the_time_limit() {
    let child = command("d20000 --format csv --max-seconds 2").spawn().unwrap();
    std::thread::sleep(std::time::Duration::from_millis(2500));
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stdout.ends_with(b",20000,0.00005,true\n"));
}

#[cfg(unix)]
#[test]
fn the_deepest_formula_is_answered_on_a_small_main_stack() {
    for (before, after) in [("(1+", ")"), ("max(0,", ")"), ("{", "}kh1"), ("(", ")d1")] {
        let formula = format!("{}d1{}", before.repeat(255), after.repeat(255));
        let output = std::process::Command::new("sh")
            .args(["-c", "ulimit -s 256 && exec \"$0\" mode \"$1\""])
            .args([env!("CARGO_BIN_EXE_pipsum"), &formula])
            .output()
            .unwrap();
        let expected = if before == "(1+" { "256\n" } else { "1\n" };
        let error = String::from_utf8_lossy(&output.stderr);
        assert_eq!(String::from_utf8_lossy(&output.stdout), expected, "{before}: {error}");
    }
}
