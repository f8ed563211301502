//! Snapshots of what users read: readings, notes, errors and the detail of a roll.

use std::fmt::Write;

use pipsum::{Context, Dialect, ErrorKind, ParseOptions, Result, Roll, Roller};

/// Parses a case: a formula, which may follow `DIALECT| ` or, for a yes-or-no question, `prob| `.
fn parse(case: &str) -> (&str, Result<Roll>) {
    let options =
        ParseOptions::new().parameter("Bonus", 3.into()).parameter("str.mod", (-1).into());
    let (options, text) = match case.split_once("| ") {
        Some(("prob", text)) => (options.yes_or_no(true), text),
        Some((dialect, text)) => (options.dialect(dialect.parse::<Dialect>().unwrap()), text),
        None => (options, case),
    };
    (text, options.parse(text))
}

fn cases(list: &str) -> impl Iterator<Item = &str> {
    list.lines().flat_map(|line| line.split(" ¦ ")).map(str::trim).filter(|case| !case.is_empty())
}

fn readings(list: &str) -> String {
    let mut report = String::new();
    for case in cases(list) {
        let roll = parse(case).1.unwrap_or_else(|error| panic!("{case}: {error}"));
        writeln!(report, "{case}\n    {}", roll.reading()).unwrap();
        roll.notes().iter().for_each(|note| writeln!(report, "    note: {note}").unwrap());
    }
    report
}

fn errors(list: &str) -> String {
    let mut report = String::new();
    for case in cases(list) {
        let (text, parsed) = parse(case);
        let error = parsed.err().unwrap_or_else(|| panic!("{case} was accepted"));
        let span = error.span().unwrap_or_else(|| panic!("{case}: the error has no place"));
        let help = error.help().unwrap_or_else(|| panic!("{case}: the error has no help"));
        let indent = " ".repeat(case.len() - text.len() + text[..span.start].chars().count());
        let marks = "^".repeat(text[span].chars().count().max(1));
        let kind = if error.kind() == ErrorKind::Limit { "limit: " } else { "" };
        writeln!(report, "{case}\n{indent}{marks} {kind}{}\n    {help}", error.message()).unwrap();
    }
    report
}

#[test]
fn readings_of_each_construct() {
    insta::assert_snapshot!(readings(
        "3d6 ¦ 2D6 - d4 + 3 ¦ -d6 ¦ 7 ¦ d% ¦ 4dF ¦ dF.1 ¦ 3d{0:3,1,1,2} ¦ d[-1..2] ¦ (1d4)d6 ¦ 2d(1d6+1)!
         4d6r1kh3+2 ¦ 2d20kl ¦ 5d6dh1dl1 ¦ 4d6k>3 ¦ 4d6p1 ¦ 2d6ro<=2 ¦ 2d6r1r2 ¦ 3d6! ¦ 6d10!!kh3
         d6!p ¦ d6!!p ¦ 2d6xo ¦ 2d6x2=6 ¦ 2d6ra6 ¦ 3d6min2max5 ¦ 3d6u ¦ 3d6uo ¦ 4d6sd ¦ 2d20khmin10
         5d10>=8 ¦ 5d10!>=8 ¦ 5d10!10>=8 ¦ 5d10>=8! ¦ 4d10>=8f1 ¦ 4d6cs>4df ¦ 4d6df ¦ 4d6sf<3 ¦ 4d6cf
         4d6even ¦ 3d6ms>10 ¦ 3d6ms<10 ¦ 5d6mt ¦ 2d10<(1d6+4) ¦ d20>=15 ¦ 2d20kh1+5 >= 15
         {1d8!,1d6!}kh1 ¦ (1d20,10)kh1 ¦ {4d6+3d8}kh4 ¦ {4d6r1+3d8+2}kh4 ¦ {3d20+5}>=21 ¦ {2d6,3d4}>=7
         d6*d6 ¦ floor(3d6/2) ¦ 3d6//2 ¦ d6%2 ¦ 2^d4 ¦ max(d6,d8,3) ¦ abs(d6-d6) ¦ 10-2*(d4+1) ¦ 1d6+2^3^2
         let r = d20; r + r ¦ if 2d6>=7 then d8 else 0 ¦ repeat(d3, d4+1) ¦ draw(7, {1:24, 0:36})
         let r = d6; not r == 1 and (r < 3 or r > 5)
         repeat(2, let r = d20; if r == 20 then 4d6+4 else if r > 1 and r+7 >= 16 then 2d6+4 else 0)
         d20 + @BONUS + @{str.mod} + ?{Cover|2} ¦ prob| 2d6>=5 ¦ prob| 1d20+1d4>=15 ¦ prob| 2d6!=7"
    ));
}

#[test]
fn readings_and_notes_where_dialects_disagree() {
    insta::assert_snapshot!(readings(
        "5d10>7 ¦ 1d6!>5 ¦ 2d6ro<2 ¦ 5d10 > 7 ¦ 1d20+5>15 ¦ 1d6r1 ¦ 5d10r1>7 ¦ 1d6r=1r=2 ¦ 4d6k3 ¦ 4d4kh1!
         4d6r1! ¦ 4d6kh3kl1 ¦ 1d6min3r=1 ¦ 3d6cs>4 ¦ 1d6/2 ¦ 1d6//2 ¦ (0-3)%4 ¦ round(-1.5) ¦ d% ¦ 1d6!=5
         {4d6+3d8}kh1 ¦ {3d20+5}>21 ¦ 1d10x10 ¦ /r 1d6+2 fire damage ¦ /r 1d20+3 dex save
         /r 1d8 slashing + 2 fire ¦ /r 1d20+5 with advantage ¦ /r 1d20 half-orc attack
         roll20| 1d20cs>19cf<2 ¦ roll20| (3/2)d6 ¦ rpg-dice-roller| (3/2)d6 ¦ rpg-dice-roller| 1d6r=1r=2
         rpg-dice-roller| 1d6//2 ¦ avrae| 4d6k1k2 ¦ avrae| 2d6e5e6 ¦ foundry| 1d20cs>19"
    ));
}

#[test]
fn errors_in_the_text() {
    insta::assert_snapshot!(errors(
        "hello ¦ 3d ¦ d ¦ 3d 6 ¦ 3 d6 ¦ 2d6+ ¦ 2d6 + * 3 ¦ (2d6 ¦ 2d6) ¦ {2d6) ¦ 1d6, 1d8 ¦ 2(1d6) ¦ 2x3 ¦ d6.5
         4d6 drop lowest ¦ /r 4d6 drop the lowest 2 ¦ 4d6+2 keep best 3 ¦ 2d6 reroll 1s ¦ 2d6 plus 3
         4d6 kh3 ¦ /r 4d6 kh3 ¦ 4d6 k 3 ¦ /r 1d8 1d6 ¦ !r 1d20 adv ¦ 1d6+2 fire ¦ 2d6fire ¦ 2d6q ¦ 4d6+2kh3 ¦ 2d6 x10
         2d6[fire ¦ [d4]2d6 ¦ 2d6 /* open ¦ /rol 2d6 ¦ 2d6 ♥ ¦ ２ｄ６ − ¦ d20+@luck ¦ d20+@bonsu ¦ d20+bonus
         d20+?{dice|1d} ¦ d20+@ ¦ d20+@{open ¦ 1 < d6 < 4 ¦ 5d10>= 8 ¦ 1d20>d20 ¦ 4d6min ¦ 4d6p ¦ {2d6}cs
         sqrt(d6) ¦ flor(d6/2) ¦ floor d6 ¦ floor(1, 2) ¦ pow(2) ¦ d{} ¦ d{3..1} ¦ d{1:-1} ¦ d{1:0}
         1t[loot] ¦ &{template:default} 1d6 ¦ 5d6mt3 ¦ 3dc ¦ 3d6u=1 ¦ avrae| 4d6rrl1
         let r = d6; q + 1 ¦ let dmg = d6; dgm ¦ let n = d4; nd6 ¦ let d6 = 1; 2 ¦ let df = 1; 2 ¦ let if = 1; 2
         let = 1; 2 ¦ let r d6 ¦ let r = d6 ¦ (let r = d6; r) + r ¦ if d6 > 3 then 1 ¦ if d6 > 3 1 else 0
         1 + if d2 then 1 else 0 ¦ draw(2) ¦ 99999999999999999999d6"
    ));
}

#[test]
fn errors_in_the_meaning() {
    insta::assert_snapshot!(errors(
        "d0 ¦ d(3/2) ¦ (-1)d6 ¦ (3/2)d6 ¦ 4d6kh(-1) ¦ 4d6min(3/2) ¦ d1! ¦ d6r<7 ¦ d2r1r2 ¦ 7d6u ¦ 2d6!u
         roll20| d2r1! ¦ 3d6>=10 ¦ 2d6=7 ¦ 2d6x10 ¦ 1d20+1d4>=15 ¦ 3d6!>=10 ¦ d6r7 ¦ 2d{1,3}=2 ¦ {3d6+1}>7
         1d20>1d20 ¦ 1d20cs>19 ¦ foundry| 5d10>7 ¦ 5d10f1 ¦ 5d10>7>2 ¦ 5d10cs>7cf1 ¦ {1d6,1d8}! ¦ {2d6}r1
         {2d6-1d4}kh1 ¦ {2d6*2}>5 ¦ draw(5, {1,2,3}) ¦ repeat(-1, d6)"
    ));
}

#[test]
fn notes_on_what_could_have_changed_the_roll() {
    insta::assert_snapshot!(readings(
        r"/r 1d20+2 #Bless ¦ foundry| /r 1d20 #fire ¦ 1d20 # with 1d4 ¦ 1d20 # plain ¦ /r 1d20 \ +5 ¦ !r 4d10 hit t7
         /r 2d6 then reroll ¦ /r 1d20 vs @{AC} ¦ !r 1d20+5 attack adv ¦ avrae| !r 2d6 adv ¦ 6 x 4d6kh3
         ?{Mode|Plain,1d20|Lucky,2d20kh1} ¦ ?{Bonus|2,d4|3,d6} ¦ 2*?{x|d8+2} ¦ ?{x|1}+?{x|2}
         foundry| 5d10cs>=8x>=9 ¦ foundry| 5d10x>=9cs>=8 ¦ foundry| 2d20khmin10 ¦ foundry| 4d6dl0 ¦ foundry| 4dFr
         foundry| 4d6cs ¦ foundry| 4d6cs>3df ¦ rpg-dice-roller| {4d6dl1}dl1 ¦ roll20| 5d10>5f<6 ¦ roll20| 5d10>7f1
         5d10>=5f<=6 ¦ (1d6+1d8)kh1 ¦ 3d4rol1 ¦ foundry| 4d6xo2=6 ¦ foundry| (d4-2)d6"
    ));
}

#[test]
fn hints_never_propose_another_roll() {
    insta::assert_snapshot!(errors(
        "6#4d6d1 ¦ 6x 4d6kh3 ¦ /r 6 times 4d6 ¦ 6 4d6 ¦ !roll 4d10 t7 f1 ¦ 13d10t7 +5 ¦ floor(5/2)d6 ¦ 1d6!{1}
         d20 with advantage ¦ d20 and then +2 ¦ d20 fire +2 ¦ 1d20dis ¦ 2d6+3 d12 ¦ 2$3 ¦ 5d10cs>11 ¦ 5d10cs>= 8
         @{selected|Speed} ¦ 1d20?{m|2} ¦ 4d6 kh3 + ¦ @{Bonus}kh1 ¦ ?{a|@{a}} ¦ avrae| 3d4rol1ro4"
    ));
}

#[test]
fn edits_give_the_roll_that_was_meant() {
    let edited =
        |text: &str| Roll::parse(text).unwrap_err().edit().map(|edit| edit.apply(text).unwrap());
    for (text, meant) in [
        ("/r ４d6 drop the lowest", "/r ４d6dl1"),
        ("1+floor(5/2)d6", "1+(floor(5/2))d6"),
        ("flor(d6/2)", "floor(d6/2)"),
        ("let n = d4; nd6", "let n = d4; (n)d6"),
        ("(2d6 # open", "(2d6) # open"),
        ("3d6>=10", "3d6 >= 10"),
    ] {
        assert_eq!(edited(text).as_deref(), Some(meant));
    }
    assert_eq!(["2d6+3\nd12+3", "4d6 d1"].map(edited), [None, None]);
}

#[test]
fn a_space_inside_a_term_gets_an_edit_for_each_meaning() {
    for (text, meant) in [
        ("[[ 5 d6 ]]", &["[[ 5d6 ]]"][..]),
        ("[[ (6 - 1) d6dl1 ]]", &["[[ (6 - 1)d6dl1 ]]"]),
        ("2 * 5 d 6", &["2 * 5d6"]),
        ("d20 + 5 d4", &["d20 + 5d4", "d20 + 5 + d4"]),
        ("floor(5/2) dF", &["(floor(5/2))dF"]),
        ("let n = 3; n d6", &["let n = 3; (n)d6"]),
        ("let r = 3 d6; r", &["let r = 3d6; r"]),
        ("4d6 d1", &["4d6dl1", "4d6 + d1"]),
        ("4d6 r<2 kh 3 + 1", &["4d6r<2kh3 + 1"]),
        ("3d6 e6", &["3d6e6", "3d6xo>=6"]),
        ("6d10 e10 t7", &["6d10xo>=10>=7"]),
        ("6d10e10t7", &["6d10xo>=10>=7"]),
        ("!roll 5d10 t8 f1 ie + 1", &["!roll 5d10!>=10>=8f<=1 + 1"]),
        ("4d6 k3 ir2", &["4d6rr<=2kh3"]),
        ("6d10! t7", &[]),
    ] {
        let error = Roll::parse(text).unwrap_err();
        let edited: Vec<_> = error.edits().iter().map(|edit| edit.apply(text).unwrap()).collect();
        assert_eq!(edited, meant, "{error}");
    }
}

#[test]
fn a_misspelt_keyword_is_blamed_and_not_its_neighbour() {
    for (text, word, keyword) in [
        ("dfe f(x) = x; f(1)", "dfe", "def"),
        ("function f(x) = x; f(1)", "function", "def"),
        ("lett x = d6; x", "lett", "let"),
        ("lett x = d6; lett y = d6; x + y", "lett", "let"),
        ("var x = d6; x", "var", "let"),
        ("iff d6 > 3 then 1 else 0", "iff", "if"),
        ("if d6 > 3 than 1 else 0", "than", "then"),
        ("if d2 > 1 then 1 elif d2 > 1 then 2 else 0", "elif", "else if"),
        ("let a = 1; a adn a", "adn", "and"),
        ("{r fro r in 3d6}", "fro", "for"),
        ("let r = d6; r givn r > 1", "givn", "given"),
        ("def f(dcie x) = x; f(d6)", "dcie", "dice"),
        ("nto(3d6, 2)", "nto", "nth"),
    ] {
        let error = Roll::parse(text).unwrap_err();
        assert_eq!(&text[error.span().unwrap()], word, "{error}");
        assert_eq!(error.help(), Some(&*format!("did you mean `{keyword}`?")));
    }
}

#[test]
fn details_of_seeded_rolls() {
    let mut report = String::new();
    let mut roller = Roller::new(7);
    for case in cases(
        "3d6+2 ¦ 4d6kh3 ¦ 6d4r1 ¦ 4d3! ¦ 4d3!!kh2 ¦ 3d2!p ¦ 3d2!!p ¦ 6d6min3max4 ¦ 4d4u ¦ 8d10>=8f1 ¦ 6d4mt
         (1d4)d6 ¦ {1d8!,1d6!}kh1 ¦ {2d6+2d8+1}kh3 ¦ floor((2d6+1)/2) ¦ max(d6,d8)*2 ¦ d20+5 >= 15
         repeat(2, let r = d20; if r == 20 then 4d6 else if r > 1 and r+7 >= 12 then 2d6+4 else 0)
         draw(5, {1..13:4}) ¦ 2d9223372036854775807kl1 ¦ roll20| 4d3r1!",
    ) {
        let rolled = roller.roll(&parse(case).1.unwrap(), &Context::new()).unwrap();
        writeln!(report, "{case}\n    {} = {}", rolled.detail(), rolled.total().unwrap()).unwrap();
    }
    insta::assert_snapshot!(report);
}
