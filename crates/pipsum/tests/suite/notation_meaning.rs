//! What each spelling means. A case is `formula ≡ the same roll, spelled without that construct`;
//! the left side may follow `DIALECT| ` or, for a yes-or-no question, `prob| `.

use pipsum::{Context, Dialect, ParseOptions, Precision, Roll, parameters_in};

fn parse(case: &str) -> Roll {
    let mut options = ParseOptions::new().parameter("N", 2.into()).parameter("Stärke", 3.into());
    let values = [
        ("dmg", "1d4+1"),
        ("hit", "2d6"),
        ("up", "+2"),
        ("Mode", "lucky"),
        ("a.b-c", "2"),
        ("b-c", "3"),
    ];
    for (name, value) in values {
        options = options.parameter_text(name, value);
    }
    let (mut settings, text) = match case.rsplit_once("| ") {
        Some((settings, text)) => (settings.split("| ").collect(), text),
        None => (Vec::new(), case),
    };
    options = options.yes_or_no(settings.pop_if(|last| *last == "prob").is_some());
    if let Some(dialect) = settings.pop() {
        options = options.dialect(dialect.parse::<Dialect>().unwrap());
    }
    options.parse(text).unwrap_or_else(|error| panic!("{case}: {error}"))
}

/// The exact rows up to a total of 30.
fn rows(case: &str) -> Vec<String> {
    let table = parse(case).table_between(None, Some(30.into()), Precision::Exact, &Context::new());
    let table = table.unwrap_or_else(|error| panic!("{case}: {error}"));
    table
        .rows()
        .map(|row| format!("{}: {}", row.total().unwrap(), row.fraction().unwrap()))
        .collect()
}

fn assert_all_same(cases: &str) {
    for case in cases.lines().flat_map(|line| line.split(" ¦ ")) {
        let (left, right) = case.split_once(" ≡ ").unwrap();
        assert_eq!(rows(left.trim()), rows(right), "{case}");
    }
}

#[test]
fn cleaning() {
    assert_all_same(
        "2W6 ≡ 2d6 ¦ w20 ≡ d20 ¦ 4DF ≡ 4d3-8 ¦ ２Ｄ６＋１ ≡ 2d6+1 ¦ d6 − 1 – 1 ≡ d6-2 ¦ d6×2·3÷4 ≡ d6*1.5
         d6\u{a0}≥\u{2003}3 ≡ d{0,1,1} ¦ d6 ≤ 2 ≡ d{0,0,1} ¦ d3 ≠ 2 ≡ d{0,1,1} ¦ \u{feff}d6 ≡ d6
         /R d6 ≡ d6 ¦ /gmroll d6 ≡ d6 ¦ `!roll d6` ≡ d6 ¦ /r ```d6``` ≡ d6 ¦ [[d2]]d[[2]] ≡ (d2)d2
         d6 &{tracker} + 1 ≡ d6+1 ¦ d6[a (b] + 1 [c>d] ≡ d6+1 ¦ 3d6[fire]kh2 ≡ 3d6kh2 ¦ d6 /* + 1 */ + 2 # + 3 ≡ d6+2
         /r d6+2 fire damage + 3 ≡ d6+2 ¦ avrae| d6 2nd attack ≡ d6 ¦ d[1, 3] ≡ 2*d2-1 ¦ 2d6d[x] ≡ 2d6kh1
         (@n)d6 + @{n} + ?{N|5} ≡ 2d6+4 ¦ @{n}d@N+@STÄRKE ≡ 2d2+3 ¦ ?{a|+1} + ?{a} + ?{b|Yes,3|No,0} ≡ 5",
    );
    assert_eq!(rows("d6 # first line\r\n+ 1"), rows("d6+1"));
    assert_eq!(parameters_in("@a.b+@{C d}[@no]+?{e|1}+@A.B # @no"), ["a.b", "C d", "e"]);
    assert_eq!(
        parameters_in("?{a|x,@{b}|y,?{c&#124;1&#125;} + @d.e-f-1"),
        ["a", "d.e-f", "b", "c"]
    );
}

#[test]
fn arithmetic() {
    assert_all_same(
        "2^3^2/64 ≡ 8 ¦ -2^2 ≡ 0-4 ¦ 2**-1 ≡ .5 ¦ --1 ≡ 1 ¦ 1+2*3 ≡ 7 ¦ 8/2/2 ≡ 2 ¦ d6 x 2 ≡ d6*2 ¦ 1.50 ≡ 3/2
         d4//2 ≡ d{0,1,1,2} ¦ (d3-3)%2 ≡ d{0,0,1} ¦ round(d4/2-2) ≡ d{-1,0} ¦ trunc(-d3/2) ≡ d{0,-1,-1}
         pow(d2,3) ≡ d{1,8} ¦ min(d3) ≡ d3 ¦ max(d3,2,) ≡ d{2,2,3} ¦ sign(d3-2) ≡ dF.2 ¦ dF.1 ≡ d{-1,0:4,1}
         0d6 ≡ 0 ¦ d%//10 ≡ d100//10 ¦ d2+d2 ≡ d{2,3,3,4} ¦ (d2)d(d2) ≡ let s = d2; repeat(d2, d(s))",
    );
}

#[test]
fn modifiers() {
    assert_all_same(
        "2d6kh ≡ max(d6,d6) ¦ 2d6kl1 ≡ min(d6,d6) ¦ 2d6k5 ≡ 2d6 ¦ 2d6d ≡ max(d6,d6) ¦ 2d6ph1 ≡ min(d6,d6) ¦ 2d6dl3 ≡ 0
         2d4k>2 ≡ 2d{0,0,3,4} ¦ 2d3p2 ≡ 2d{0,1,3} ¦ 2d4r ≡ 2d3+2 ¦ d4rr1r2 ≡ d2+2 ¦ d3ro1ro2 ≡ d{1:2,2:2,3:5}
         d2xo ≡ d{1,1,3,4} ¦ d2x2=2 ≡ d{1:4,3:2,5,6} ¦ 2d2ra2 ≡ d{2:2,4:2,5:3,6} ¦ d3e3 ≡ d3! ¦ d3x ≡ d3!!
         d3!p ≡ let r = d3; if r < 3 then r else r + d3!!p - 1 ¦ 2d4mi2ma3 ≡ 2d{2,3} ¦ 3d3u ≡ 6 ¦ 2d2uo ≡ d{2,3:6,4}
         2d6khmin4 ≡ max(d6,d6,4) ¦ 3d4>2 ≡ 3d{0,1} ¦ 2d4>=3f1 ≡ 2d{-1,0,1,1} ¦ d3>=1f1 ≡ d{-1,1,1} ¦ 2d3cs ≡ 2d{0,0,1}
         2d3cs3df ≡ 2d{-1,-1,1} ¦ d3df ≡ d{-1,2,3} ¦ d3sf<3 ≡ d{-1,-2,3} ¦ 2d3odd ≡ 2d{0,1,1} ¦ d6ms<4 ≡ 4-d6
         2d3mt ≡ d{0,0,1} ¦ 3d4>2kh1 ≡ 3d4kh1 > 2 ¦ 2d4>=3! ≡ 2d4!4>=3 ¦ 2dF=-1 ≡ 2d{0,0,1} ¦ 2dFr-1 ≡ 2d{0,1}-1
         2d4<(d2+1) ≡ let t = d2+1; (d4 < t) + (d4 < t) ¦ 2d3>1+1 ≡ 2d{0,1,1}+1 ¦ (2d3)>4 ≡ d{0,0,1}",
    );
}

#[test]
fn groups() {
    assert_all_same(
        "{2d3,d6}kh1 ≡ max(2d3,d6) ¦ (d6,3)kl1 ≡ min(d6,3) ¦ {d2,d3} ≡ d2+d3 ¦ (d4,d4)>2 ≡ 2d{0,1} ¦ (3d4)dl2 ≡ 3d4kh1
         {2d3+d6+2}kh1 ≡ max(d3,d3,d6)+2 ¦ {2d4-1}>=2 ≡ 2d{0,1} ¦ {2d4+[[d2]]}>4 ≡ let b = d2; repeat(2, d4+b > 4)
         {{d4,d6}kh1}>3 ≡ max(d4,d6) > 3 ¦ {2d3kl1+(d2)d2}kh(d2) ≡ let k = d2; let n = d2; {2d3kl1+(n)d2}kh(k)",
    );
}

#[test]
fn yes_or_no_questions_compare_totals() {
    assert_all_same(
        "prob| 2d6>=5 ≡ 2d6 >= 5 ¦ prob| d6+d4>=8 ≡ d6+d4 >= 8 ¦ prob| 2d6!=7 ≡ 2d6 != 7 ¦ prob| 2d4!>=9 ≡ 2d4! >= 9
         prob| 3d4>2>=2 ≡ 3d{0,1} >= 2 ¦ prob| 1 < 3d4>2 ≡ 3d{0,1} > 1 ¦ prob| ((2d6>=5)) ≡ 2d6 >= 5 ¦ prob| d6>d6 ≡ d6 > d6
         prob| let b = d2; 2d4>b+3 ≡ 2d4-d2 > 3 ¦ prob| /r 2d6>=5 if hp > 3 ≡ 2d6 >= 5 ¦ prob| 2d4 x d2>5 ≡ 2d4*d2 > 5
         roll20| prob| 2d6>5 ≡ 2d6 >= 5 ¦ foundry| prob| 2d6>5 ≡ 2d6 > 5 ¦ if (2d6>=7) then 2 else 0 ≡ 2*(2d6 >= 7)
         if 2d3>=5 and not 2d2=3 then 1 else 0 ≡ (2d3 >= 5)*d{0,1} ¦ if d2=1 then 2d4>2 else 0 ≡ (d2-1)*2d{0,1}",
    );
}

#[test]
fn rules() {
    assert_all_same(
        "let r = d6; r + R ≡ 2*d6 ¦ let x = d2; let dmg = x x x; dmg ≡ d{1,4} ¦ let r = d2; (let r = r*3; r) + r ≡ 4*d2
         if d3-1 then 5 else 7 ≡ d{5,5,7} ¦ 0 and 0 or d2 ≡ 1 ¦ not d2 == 1 ≡ d{0,1} ¦ not not d2 ≡ 1 ¦ repeat(2, d6) ≡ 2d6
         let r = d2-1; r != 0 and 6/r > 1 ≡ d{0,1} ¦ if @n > 2 then (@n-3)d6 + 1/0 else d4 ≡ d4 ¦ @n or d0 ≡ 1
         draw(2, {1..3}) ≡ d{3..5} ¦ draw(1, {1:@n, 0:(6-@n)}) ≡ d{0,0,1} ¦ let t = d2; 2d2>t ≡ let t = d2; 2d2>(t)",
    );
}

#[test]
fn roll20() {
    assert_all_same(
        "roll20| 2d4>3 ≡ 2d4>=3 ¦ roll20| d4ro<2 ≡ d4ro<=2 ¦ roll20| 2d4 > 3 ≡ 2d{0,1} ¦ roll20| 2d4+1>4 ≡ 2d{0,1}
         roll20| d4+1>4 ≡ d{0,1} ¦ roll20| (2d4)>5 ≡ 2d4 >= 5 ¦ roll20| 2d4kh1! ≡ 2d4!kh1 ¦ roll20| 2d4r1! ≡ 2d{2..4}!
         roll20| 2d4!r1 ≡ 2d{2..4}! ¦ roll20| d3ro2r1 ≡ d{2,3,3,3} ¦ roll20| d20cs>19cf1 ≡ d20 ¦ roll20| (0-3)%4 ≡ -3
         roll20| round(-1.5) ≡ -1 ¦ roll20| (3/2)d6 ≡ 2d6 ¦ roll20| {2d3!!}>4 ≡ repeat(2, d3! >= 4)",
    );
}

#[test]
fn foundry() {
    assert_all_same(
        "foundry| d3r1 ≡ d3ro1 ¦ foundry| d3rr1 ≡ d2+1 ¦ foundry| 2d2r1>1 ≡ d{2:4,3:3,4} ¦ foundry| d2r1r2 ≡ d{1:5,2:3}
         foundry| d3min2r1 ≡ d{1,2:4,3:4} ¦ foundry| 2d4min3cs>2 ≡ 2d{0,1} ¦ foundry| 2d4min3kl1 ≡ max(2d4kl1, 3)
         foundry| d20cs>19 ≡ d20 > 19 ¦ foundry| {2d3+d4}kh1 ≡ 2d3+d4 ¦ foundry| {2d4+1}cs>5 ≡ 2d4 > 4 ¦ d3min2r1 ≡ d{2,2,3}",
    );
}

#[test]
fn avrae() {
    assert_all_same(
        "avrae| 2d4>3 ≡ 2d4 > 3 ¦ avrae| 2d3k3 ≡ 2d{0,0,3} ¦ avrae| 4d4kh3kl1 ≡ 4d4 ¦ avrae| 3d4k1kh1 ≡ let a = d4; let b = d4; \
           let c = d4; (a == 1) + (b == 1) + (c == 1) + (max(a,b,c) > 1)*max(a,b,c)
         avrae| 3d4pl1pl2 ≡ 3d4kh1 ¦ avrae| d3/2*2 ≡ d3 ¦ avrae| -d3/2 ≡ d{0,-1,-1} ¦ avrae| d% ≡ 10*d10-10
         avrae| d3!=2 ≡ d{0,1,1} ¦ avrae| d4e3e4 ≡ d4!>2 ¦ avrae| d4rr1>2 ≡ d{0,1,1} ¦ avrae| (2d4)kh1 ≡ 2d4kh1",
    );
}

#[test]
fn rpg_dice_roller() {
    assert_all_same(
        "rpg-dice-roller| d3r=1r=2 ≡ d{1,3} ¦ rpg-dice-roller| 2d4kh1! ≡ 2d4!kh1 ¦ rpg-dice-roller| 4d4kh3kl1 ≡ 0
         rpg-dice-roller| 3d4kh2dl1 ≡ 3d4kh2 ¦ rpg-dice-roller| d4r=1min2 ≡ d{2,2,3,4} ¦ rpg-dice-roller| d20cs>19 ≡ d20
         rpg-dice-roller| d6//2 ≡ d6 ¦ rpg-dice-roller| round(-1.5) ≡ -2 ¦ rpg-dice-roller| {2d4+1}>5 ≡ 2d4 > 4
         rpg-dice-roller| {3d4+1}kh2>6 ≡ 3d4kh2 > 5 ¦ rpg-dice-roller| (3/2)d6 ≡ d6 ¦ rpg-dice-roller| d3/3 ≡ d3/3",
    );
}

#[test]
fn text_around_pasted_rolls() {
    assert_all_same(
        r"/pr d6 ≡ d6 ¦ /r d6+5 \ +5 first ≡ d6+5 ¦ [Nerve] 2d6 + [STR] 1 ≡ 2d6+1 ¦ /r d6+3 (a check) ≡ d6+3
         [[/r 2d6]] ≡ 2d6 ¦ [[/r d6[cold] # ice]]{Hit} + [[/gmr d4]] ≡ d6+d4 ¦ roll20| [[d6+1 to hit]]*2 ≡ 2*d6+2
         7 # 2d6 on average ≡ 7 ¦ /r d6 dc15 ≡ d6 ¦ draw(1, [1,@n]) ≡ d2
         avrae| !r 1d20+5 attack adv ≡ 2d20kh1+5 ¦ avrae| d20 dis + d4 ≡ 2d20kl1+d4 ¦ avrae| 5+d20 adv ≡ d20+5
         avrae| (1d20ro1)*1 adv ≡ 2d20kh1ro1 ¦ avrae| let adv = d2; adv + 1 ≡ d2+1",
    );
}

#[test]
fn a_modifier_keeps_its_own_test_in_a_condition() {
    assert_all_same(
        "if (3d4cs>=3) then 1 else 0 ≡ 3d4kh1 >= 3 ¦ if 3d4r<2kh1 then 1 else 0 ≡ 1 ¦ if 2d4cf<2 then 1 else 0 ≡ 2d4kl1 == 1
         if 2d3>=3f1 then 1 else 0 ≡ 2d3 != 4 ¦ if 2d3>=3f<2 then 1 else 0 ≡ 2d3 != 4 ¦ if 2d4p<3 then 1 else 0 ≡ 2d4kh1 > 2
         if d2!>1kl1 - 1 then 1 else 0 ≡ 0 ¦ if 2d3ms>4 then 1 else 0 ≡ 2d3 != 4 ¦ if d4r<3 then 1 else 0 ≡ 1
         prob| 3d4r>=9 ≡ 3d4r >= 9 ¦ prob| d6!>=4 ≡ d6 >= 4 ¦ prob| 2d6k>=4 ≡ 2d6kh1 >= 4 ¦ prob| 3d4cs>=3>=2 ≡ 3d{0,1} >= 2",
    );
}

#[test]
fn parameters_may_be_rolls_signs_and_choices() {
    assert_all_same(
        "d6+@dmg ≡ d6+d4+1 ¦ 2*@{dmg} ≡ 2*d4+2 ¦ 9-@dmg ≡ 8-d4 ¦ (@dmg)d2 ≡ (d4+1)d2 ¦ @hit+@hit ≡ 4d6 ¦ @{hit}kh1 ≡ 2d6kh1
         {@hit}kl1 ≡ 2d6kl1 ¦ roll20| @{hit}>5 ≡ 2d6>=5 ¦ @hit>5 ≡ 2d6 > 5 ¦ d6@up ≡ d6+2 ¦ d6 ?{m|-d2}*2 ≡ d6-2*d2
         d6?{n|+0} ≡ d6+2 ¦ d3!?{m|+1} ≡ d3!+1 ¦ d6?{m|No,|Yes,+2} ≡ d6 ¦ d6?{m|@up} ≡ d6+2 ¦ ?{b|@{n}}+?{c|?{e|d4}} ≡ d4+2
         ?{Mode|Plain,d6|Lucky,{d6,d8}kh1} ≡ max(d6,d8) ¦ ?{x|A, max(d4,2) [low]|B,1} + ?{x} ≡ max(d4,2)+max(d4,2)
         ?{n|1,d4|2,d6} ≡ d6 ¦ ?{n|A,5|B,7} ≡ 2 ¦ ?{x|A,?{Mode&#124;Plain&#44;1&#124;Lucky&#44;d4&#125;|B,0} ≡ d4
         ?{x|1}+?{x|5} ≡ 2 ¦ let r = d2; ?{x|let r = d3; r} * r ≡ d3*d2
         (@a.b-c)d4 ≡ 2d4 ¦ @a.b-c-1-d4 ≡ 1-d4 ¦ foundry| @b-c ≡ 3 ¦ foundry| let c = d2; @n-c ≡ 2-d2",
    );
}

#[test]
fn spellings_from_character_sheets() {
    assert_all_same(
        "0d0+3 ≡ 3 ¦ {d6,0d0+3}kh1 ≡ max(d6,3) ¦ 3d4-L ≡ 3d4dl1 ¦ 4d4-H2+1 ≡ 4d4kl2+1 ¦ 3d4-l-h ≡ 3d4dl1dh1 ¦ let l = d2; d4-l ≡ d4-d2
         2d4<min(3,d4) ≡ 2d4<(min(3,d4)) ¦ {3-d4}>0 ≡ d{0,1} ¦ {3-2d4}>0 ≡ 2d{0,1} ¦ roll20| {floor(d6/2)}>2 ≡ d{0,1}
         3d4rol1 ≡ 3d4kh2+d4 ¦ 3d4roh2 ≡ 3d4kl1+2d4 ¦ 2d4rol5 ≡ 2d4 ¦ 2d4rah1 ≡ 3d4 ¦ 3d4kh2rol1 ≡ 3d4kh1+d4 ¦ 0d4ral1 ≡ 0
         d3!rol2 ≡ let r = d3; if r < 3 then d3 else 2d3 + 3*(d3!3>=3)",
    );
}

#[test]
fn dialects_as_their_code_has_it() {
    assert_all_same(
        "rpg-dice-roller| d4>=2f<=3 ≡ d{-1,1,1,1} ¦ d4>=2f<=3 ≡ d{-1,-1,-1,1} ¦ avrae| (d4+d6)kh1 ≡ d4+d6 ¦ avrae| (2d4,)kh1 ≡ 2d4
         avrae| ((2d4))kh1 ≡ 2d4kh1 ¦ avrae| ((2d4,d6))kh1 ≡ max(2d4,d6) ¦ avrae| (d2*2)p<3 ≡ d{0,4}
         foundry| 2d3cf=1df ≡ 2d{-1,0,0} ¦ foundry| d4cf<3sf ≡ d{-1,-2,0,0} ¦ foundry| d4cf=1df=4 ≡ d{-1,0} ¦ foundry| (d4-4)%3 ≡ d{0,-2,-1,0}
         foundry| (0-2)d4kh1 ≡ -2d4kh1 ¦ foundry| (d3-2)d4 ≡ (d3-2)*d4 ¦ foundry| 3d2xo2=2 ≡ let t = 3d2=2; 3+t+(min(t,2))d2",
    );
}
