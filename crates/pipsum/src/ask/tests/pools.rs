//! Named pools that are read together, against every path of the roller.

use super::games::{by_outcome, check_rows};
use super::names::pick;
use super::paths::enumerate_outcomes;
use super::setting;
use crate::ask::Roll;
use crate::quantity::Tuning;
use crate::simulate::Seeded;

const RAREST_PATH: u64 = 1500;

/// Fills each capital of a template from its own templates.
fn fill(random: &mut Seeded, templates: &str, holes: &[(char, &str)]) -> String {
    let template = pick(random, templates);
    let piece = |letter: char| match holes.iter().find(|hole| hole.0 == letter) {
        Some((_, inner)) => fill(random, inner, holes),
        None => letter.into(),
    };
    template.chars().map(piece).collect()
}

fn check_games(templates: &str, holes: &[(char, &str)]) {
    let (count, mut checked) = (setting("PIPSUM_GAMES", 60), 0);
    let mut random = Seeded::new(setting("PIPSUM_SEED", 1));
    for _ in 0..count {
        let text = fill(&mut random, templates, holes);
        let parse =
            |tuning| Roll(Roll::parse(&text).unwrap_or_else(|it| panic!("{text}: {it}")).0, tuning);
        let rolls = [&Tuning::USUAL, &Tuning::EAGER].map(parse);
        let found = enumerate_outcomes(&rolls[0], RAREST_PATH);
        let Some(found) = found.ok().filter(|found| found.unexplored.is_zero()) else { continue };
        for roll in &rolls {
            check_rows(roll, &by_outcome(roll, &found)).unwrap_or_else(|it| panic!("{text}: {it}"));
        }
        checked += 1;
    }
    assert!(checked > count / 2, "{checked}");
}

const READINGS: &str = "total(P)|count(P == 2)|count(P >= 2)|highest(P)|lowest(P + {3}, 2)|straight(P)|\
    count(unique(P))|highest(sets(P))|beats(P, P)|count(common(P, P))|count({x for x in P if x != 2})";

const FORMULAS: &str = "R|R|R + R|10 * R + R|R > R|if R > 1 then R else R|max(R, R)|\
    if d2 == 1 then R else R|let n = R; n * R|let n = d2; n + R";

/// `P` is one of the `pools`.
fn check_deals(games: &str, pools: &str) {
    let holes = [
        ('K', "def deck = {1..3:2};|def deck = {1..5};|def deck = {1, 2:3, 4};"),
        ('C', "1|1|2"),
        ('D', "draw(C, without(deck, va))|draw(C, without(deck, va))|draw(d2, without(deck, va))"),
        ('F', FORMULAS),
        ('R', READINGS),
        ('P', pools),
    ];
    check_games(games, &holes);
}

#[test]
fn a_second_draw_agrees_with_the_roller() {
    let games = "K let va = draw(C, deck); F|K let va = draw(C, deck); F|\
        K let va = draw(1, deck); repeat(2, R)|K let va = draw(1, deck); {R:2}|\
        K let va = draw(1, deck); {R for n in {1, 2}}";
    check_deals(games, "va|va + D|va + D|D");
}

#[test]
fn named_hands_agree_with_the_roller() {
    let two =
        "K let va = draw(C, deck); let vb = D; F|K let va = draw(1, deck); 1 + (let vb = D; F)";
    check_deals(two, "va|vb|va + vb");
    let thirds = [
        "1, without(deck, va + vb)",
        "C, without(without(deck, vb), va)",
        "1, without(deck, va)",
        "1, without(deck, vb)",
    ];
    let three = thirds.map(|third| {
        format!("K let va = draw(1, deck); let vb = draw(1, without(deck, va)); let vc = draw({third}); F")
    });
    check_deals(&three.join("|"), "va|vb|vc|va + vc|va + vb + vc");
}

#[test]
fn a_def_may_deal_twice() {
    let games =
        "K def two = let va = draw(C, deck); P; let vb = two; highest(vb) * 10 + count(vb == 2)";
    let pools = "va + D|D|va + va + D|unique(va + D)|unique(va) + D|va + {count(D == 2)}|(let vb = D; va + vb)|\
        draw(1, without(deck, va + draw(1, without(deck, va))))";
    check_deals(games, pools);
}

#[test]
fn an_inner_name_is_read_with_an_outer_one() {
    let games = "let va = A; I + I|let va = A; I * highest(va)|let va = A; repeat(2, I)|\
        let va = A; let n = I; let vb = A; n + R|let va = A; if d2 == 1 then 1 + I else 2 * I|\
        let va = A; 1 + (let vb = A; R + lowest(vb) given count(common(va, vb)) < 2)|\
        def both = let va = A; va + {I}; let vc = both; highest(vc) * 10 + lowest(vc)";
    let holes = [
        ('A', "2d2|2d3|d2 + d3|draw(2, {1..3})"),
        ('I', "(let vb = A; R)"),
        ('R', READINGS),
        ('P', "va|vb|va + vb|without(va, vb)"),
    ];
    check_games(games, &holes);
}

#[test]
fn items_that_depend_on_counts_agree_with_the_roller() {
    let games = "let va = A; W|let va = A; W + 10 * W|let va = A; if count(va == 1) > 0 then W else 0|\
        let va = A; let vb = E; highest(vb) * d2 + count({x + d2 for x in vb} > 2)|\
        def made = let va = A; E; lowest(made + d3, 2) + straight(made)";
    let holes = [
        ('A', "4d3|2d3 + 2d4|draw(3, {1..4:2})"),
        ('W', "highest(E)|lowest(E)|highest(E, 2)|nth(E + va, 2)|E|count(E >= 2)|count(unique(E))"),
        (
            'E',
            "{I for n in {1..4}}|{(x: I, y: n % 2) for n in {1..4}}.x|{I for n in {1, 2:2, 4}}|{n for n in {1..4} if I > 1}|\
               {I + m for n in {1..3} for m in {0, 1}}",
        ),
        (
            'I',
            "count(va == n)|count(va >= n) * n|count(va == n) + count(va == 1)|\
               count(va == 3) - count(va == n)|count({x for x in va if x == n or x == 1})|\
               (if count(va == n) == 2 then d2 else 0)|6 // (5 - count(va == n) - count(va != n))",
        ),
    ];
    check_games(games, &holes);
}

#[test]
fn rules_of_many_figures_agree_with_the_roller() {
    let games = "let va = A; let vb = B; W|let va = A; let vb = B; let n = N; n * N + N + d2|\
        let va = A; let vb = B; let n = d2; N > n|let va = A; let vb = B; let n = N; if n > 1 then W else W|\
        def up(p, f) = if count(p == f) == 0 then 0 else 1 + up(p, f + 1); let va = A; let vb = B; max({up(P, f) * N for f in unique(va)})|\
        def on(s, f, a, b) = S; let va = A; let vb = B; scan(on, 0, P, P)|\
        def on(s, f, a, b) = S; scan(on, 0, A, B)";
    let holes = [
        ('A', "3d3|d2 + d3 + d4|draw(3, {1..4:2})|3d{-2, 0, 1:2}|{x / 2 for x in 3d4 if x != 3}"),
        ('B', "2d2|d2 + d4|unique({2, 3})|draw(2, {-1, 1:2, 3})"),
        (
            'W',
            "N|N|N + N - N|(x: N, y: N > 1)|[N, N]|{N, N, N, N}|\
             if N K N then \"a\" else if N K L then \"b\" else 0|N K L and N K N or N K L",
        ),
        (
            'N',
            "R|R|R|R|R|R|R|R|R|R|(N - N)|(L * N + N)|(N * N)|max(N, N)|min(N, L)|(N K L)|(N / 3)|(N // 2)|\
             (N % 3)|abs(N - 2)|round(N / 4)|ceil(N / -3)|(if N K L then N else N)|(N - 1)^2|\
             R|R|2^count(P)|[4, 1, 3][min(count(P K L), 2) + 1]|(let n = R; if n == 0 then N else 6 / n)",
        ),
        (
            'R',
            "total(P)|count(P)|count(P K L)|count(P K max(P))|max(P)|min(P)|total(highest(P, 2))|\
             total(lowest(P, 2))|nth(P, 2)|sorted(va + {1, 2})[2]|straight(P)|beats(P, P)|same(P, P)|(L in P)",
        ),
        (
            'P',
            "va|va|va|va|vb|vb|(va + vb)|unique(P)|sets(P)|without(P, P)|common(P, P)|highest(P, 2)|\
             lowest(P, 2)|{x * count(va >= x) for x in P}|{-x for x in P if count(vb == x) < 1}",
        ),
        (
            'S',
            "s + f * a - b|max(s, a * f) + (b > 0)|min(2 * s + a, 5) - b|s + 2^(a + b)|\
             (x: s.x + max(a - b - s.y, 0), y: max(s.y + b - a, 0))|if a > b then \"a\" else s|s + 6 / (a + b)",
        ),
        ('K', "==|!=|<|<=|>|>="),
        ('L', "-1|0|1|2|3|5"),
    ];
    check_games(games, &holes);
}

#[test]
fn two_fields_of_one_pool_agree_with_the_roller() {
    let games = "def deck = {(rank: r, suit: s) for r in {1..3} for s in {1..2}}; let va = A; F";
    let holes = [
        ('A', "draw(3, deck)|draw(2, deck + deck)|2d(deck)"),
        ('F', FORMULAS),
        ('R', READINGS),
        ('P', "va.rank|va.suit|(va.rank + va.suit)|{c.rank for c in va if c.suit == 1}"),
    ];
    check_games(games, &holes);
}
