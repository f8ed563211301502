//! How rolled games and tallies are written out.

use pipsum::{Context, Format, Layout, Question, Request, Roll, Roller};

const COUNTDOWN: &str = "def down(n) = if n == 0 then 0 else d1 + down(n - d1)\n";

fn played(game: &str, times: u64, layout: &Layout) -> String {
    let (ctx, request) = (Context::new(), Request::new(Question::Rolls { times, seed: 7 }));
    request.game(game).answer(&[], &ctx).unwrap().render(layout, &ctx).unwrap()
}

#[test]
fn a_line_for_each_move() {
    let games = [
        r#"def go(pot) = let r = d6; if r == 1 or pot > 30 then 0 else best("bank": pot + r, "roll": go(pot + r))
"Push": go(0)"#,
        r#"def kills(a) = beats((a)d6, 2d6)
def battle(a, b) = if a <= 0 or b <= 0 then a else let k = kills(a); battle(a - 2 + k, b - k)
"Helpers": let army = d2 + 2; battle(army, 3)"#,
        r#"def deeper(n) = if n == 0 then d4 else let below = deeper(n - 1); below + d6
"Returns": deeper(2) + d8"#,
        r#"def hog(n) = if n == 0 then 0 else best(d4 + hog(n - 1), 2d4 + hog(n - 1))
"Choice first": hog(2)"#,
        r#""Holds": let p = 3d6; best(kept + (3 - count(kept))d6 for kept in subsets(p))"#,
        r#"def volley(dice damage, n) = if n == 0 then 0 else damage + volley(damage, n - 1)
"Dice as an argument": volley(2d6 + 1, 2)"#,
        r#"def walk(n) = let r = d6; if r > 2 then n else walk(n + 1)
"Rejected": let n = walk(0); n given n == 2"#,
    ];
    let text = games.map(|game| played(game, 1, &Layout::new(Format::Text))).join("\n");
    let data = [Format::Json, Format::Csv].map(|it| played(games[3], 1, &Layout::new(it)));
    insta::assert_snapshot!(text + "\n" + &data.join("\n"));
}

#[test]
fn many_rolls_get_a_tally() {
    let walk = "def walk(n) = if d4 == 1 then n else walk(n + 10)\n";
    let tallies = [
        played("d4", 10, &Layout::new(Format::Text)),
        played(&format!("{walk}walk(0) // 40"), 50, &Layout::new(Format::Text)),
        played(&format!("{walk}min(walk(d10), 60)"), 500, &Layout::new(Format::Text)),
    ];
    insta::assert_snapshot!(tallies.join("\n"));
}

#[test]
fn ranges_of_a_tally_hold_every_roll() {
    for roll in ["d1000 - 500", "d1000 / 7", "d1000 * 9000000000000000 - 4000000000000000000"] {
        let text = played(roll, 200, &Layout::new(Format::Text));
        let lines = text.lines().filter(|line| line.contains(".."));
        let count = |line: &str| line.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap();
        let lines: Vec<_> = lines.map(count).collect();
        assert_eq!(lines.iter().sum::<u64>(), 200, "{roll}");
        assert!((10..=32).contains(&lines.len()), "{roll}");
    }
}

#[test]
fn what_is_left_out_can_be_seen() {
    let (long, text) = (format!("{COUNTDOWN}down(2000)"), Layout::new(Format::Text));
    let calls = |text: &str| text.lines().skip(1).filter(|line| line.starts_with("down(")).count();
    let abridged = played(&long, 1, &text);
    assert!(abridged.contains("1881 of the 2001 moves left out"), "{abridged}");
    assert!(calls(&abridged) == 120 && abridged.contains("down(0)\nresult: 2000"), "{abridged}");
    assert_eq!(calls(&played(&long, 1, &text.clone().all(true))), 2001);
    assert_eq!(played(&long, 1, &Layout::new(Format::Json)).matches("\"call\"").count(), 2001);

    let short = format!("{COUNTDOWN}down(2)");
    assert_eq!(calls(&played(&short, 10, &text)), 0);
    assert_eq!(calls(&played(&short, 10, &text.all(true))), 30);
}

#[test]
fn the_moves_show_every_die_that_fell() {
    let game = "def pair(n) = (n)d6; def go(n) = let r = pair(n) + d6; if r > 9 then r else go(d2) + d6; go(2)";
    let (roll, mut roller) = (Roll::parse(game).unwrap(), Roller::new(1).with_dice());
    for _ in 0..50 {
        let rolled = roller.roll(&roll, &Context::new()).unwrap();
        let lists = rolled.moves().iter().flat_map(|line| line.dice().split('[').skip(1));
        let shown: Vec<_> =
            lists.flat_map(|it| it.split(']').next().unwrap().split(", ")).collect();
        let fallen: Vec<_> =
            rolled.dice().unwrap().iter().map(|it| it.value().to_string()).collect();
        assert_eq!(shown, fallen);
    }
}
