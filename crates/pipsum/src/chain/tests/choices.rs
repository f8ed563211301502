//! Choices, against trying every strategy.

use super::*;
use crate::chain::{Folded, Source, fold};
use crate::error::Error;

/// Every way to fix the choices.
fn strategies(states: &[State]) -> Vec<Vec<State>> {
    let mut all = vec![Vec::new()];
    for state in states {
        let own = match state {
            State::Choice(_, options) => {
                options.iter().map(|&at| weighted([(1, to(at))])).collect()
            }
            chance => vec![chance.clone()],
        };
        let longer = |start: &Vec<State>| {
            own.iter().map(|state| [&start[..], std::slice::from_ref(state)].concat()).collect()
        };
        all = all.iter().flat_map::<Vec<_>, _>(longer).collect();
    }
    all
}

fn following(states: &[State], chosen: &[(StateId, u32)]) -> Vec<State> {
    let mut fixed = states.to_vec();
    for &(state, pick) in chosen {
        let State::Choice(_, options) = &states[state as usize] else { panic!("not a choice") };
        fixed[state as usize] = weighted([(1, to(options[pick as usize]))]);
    }
    fixed
}

fn mean_of(solution: Solution, engine: Engine) -> RBig {
    moments_of(&quantity(solution, engine), engine).mean
}

fn choice(end: End, count: u32, random: &mut ChaCha8Rng) -> State {
    State::Choice(
        end,
        (0..random.random_range(2..=3)).map(|_| random.random_range(0..count)).collect(),
    )
}

#[test]
fn one_player_does_as_well_as_any_strategy_that_ends() {
    let (ctx, mut solved, mut stuck) = (Context::new(), 0, 0);
    let exactly = engine(&ctx, Precision::Exact);
    for (seed, mut random) in seeded(400) {
        let (end_wanted, sign) = if seed % 2 == 0 { (End::High, 1) } else { (End::Low, -1) };
        let count = random.random_range(3..=8);
        // Going on never pays by itself, so the mean has a limit.
        let next = |random: &mut ChaCha8Rng| match random.random_ratio(1, 4) {
            true => end(random.random_range(-3..=3)),
            false => {
                through(random.random_range(0..count), 1, -sign * random.random_range(0..=2i64) / 2)
            }
        };
        let state = |at: u32| match at.is_multiple_of(2) {
            true => choice(end_wanted, count, &mut random),
            false => random_moves(&mut random, next),
        };
        let states: Vec<_> = (0..count).map(state).collect();
        let ending = strategies(&states).into_iter().filter(|fixed| always_ends(fixed, 0));
        let means = ending.map(|fixed| true_means(&fixed, 0, exactly).swap_remove(0));
        let Some(best) = means.max_by_key(|mean| mean * RBig::from(sign)) else {
            let found = solve(&states, exactly);
            assert!(matches!(found, Solved::NeverEnds(at) if !can_end(&states, at as usize)));
            stuck += 1;
            continue;
        };
        let (exact, in_floats) = (solution(&states, exactly), engine(&ctx, Precision::Float));
        let fixed = following(&states, &exact.play.chosen);
        assert!(always_ends(&fixed, 0) && !exact.play.close_call, "seed {seed}");
        assert!(
            exact.play.chosen.iter().all(|(at, _)| reachable(&fixed, 0).contains(&(*at as usize)))
        );
        assert_eq!(true_means(&fixed, 0, exactly)[0], best, "seed {seed}");
        assert_eq!(mean_of(exact, exactly), best, "seed {seed}");
        assert_close(&mean_of(solution(&states, in_floats), in_floats), &best);
        solved += 1;
    }
    assert!(solved > 100 && stuck > 20, "{solved} and {stuck}");
}

#[test]
fn two_players_reach_the_means_at_which_neither_can_gain() {
    for (_, mut random) in seeded(150) {
        let choices = random.random_range(1..=3);
        let sides: Vec<_> =
            (0..choices).map(|_| [End::High, End::Low][random.random_range(0..2)]).collect();
        let options = |at: u32| vec![choices + 2 * at, choices + 2 * at + 1];
        let mut states: Vec<_> =
            (0..).zip(sides).map(|(at, end)| State::Choice(end, options(at))).collect();
        for _ in 0..2 * choices {
            let scale = [1, -1, -1][random.random_range(0..3)];
            let onward =
                through(random.random_range(0..choices), scale, random.random_range(-2..=2));
            states.push(weighted([
                (1, end(random.random_range(-9..=9))),
                (random.random_range(0..20), onward),
            ]));
        }
        check_game(&states);
    }
}

#[test]
fn games_in_which_switching_every_choice_goes_round_in_circles_are_solved() {
    for options in [
        [
            (0, 1, 3, 1),
            (1, -1, -4, 3),
            (2, -1, -9, 1),
            (0, -1, 1, 20),
            (1, -1, 0, 20),
            (0, -1, -7, 20),
        ],
        [
            (2, -1, -1, 3),
            (1, -1, -4, 3),
            (1, -1, 8, 1),
            (0, -1, -8, 20),
            (0, -1, 5, 20),
            (1, -1, 6, 1),
        ],
    ] {
        let option = |(state, scale, addend, odds): (_, i64, i64, _)| {
            weighted([(1, end(0)), (odds, through(state, scale, addend))])
        };
        let choices = [best(&[3, 4]), best(&[5, 6]), best(&[7, 8])];
        check_game(&[&choices[..], &options.map(option)].concat());
    }
}

#[test]
fn a_game_with_passing_has_a_figure_only_if_all_stable_strategies_agree() {
    let (ctx, mut answered, mut refused, mut needlessly) = (Context::new(), 0, 0, 0);
    for (seed, mut random) in seeded(600) {
        // Each choice may end the game or pass, and has sometimes a second way to go on.
        let (choices, by_sign) = (random.random_range(1..=4), seed % 2 == 0);
        let (mut states, mut options) = (Vec::new(), Vec::new());
        for at in 0..choices {
            let onward = |to| if by_sign { through(to, -1, 1) } else { through(to, 1, 0) };
            let first = choices + options.len() as u32;
            let odds = [random.random_range(1..=3), random.random_range(1..=3)];
            options.push(weighted([(odds[0], end(0)), (odds[1], end(1))]));
            options.push(certain(onward((at + 1) % choices)));
            if random.random_ratio(1, 3) {
                let other = [end(1), onward(0)][random.random_range(0..2)].clone();
                options.push(weighted([(1, onward(random.random_range(0..choices))), (1, other)]));
            }
            let side = if by_sign || at % 2 == 0 { End::High } else { End::Low };
            states.push(State::Choice(side, (first..choices + options.len() as u32).collect()));
        }
        states.append(&mut options);
        let mut stable = stable_means(&states, engine(&ctx, Precision::Exact));
        stable.dedup();
        for precision in [Precision::Exact, Precision::Float] {
            match solve(&states, engine(&ctx, precision)) {
                Solved::Result(found) => {
                    assert_eq!(stable.len(), 1, "seed {seed}");
                    assert_close(&mean_of(found, engine(&ctx, precision)), &stable[0]);
                    answered += 1;
                }
                Solved::Stalemate(at) => {
                    assert!(at < choices, "seed {seed}");
                    *(if stable.len() == 1 { &mut needlessly } else { &mut refused }) += 1;
                }
                other => panic!("{other:?} for seed {seed}"),
            }
        }
    }
    assert!(
        answered > 400 && refused > 100 && needlessly < 20,
        "{answered} {refused} {needlessly}"
    );
}

/// The root's mean under each strategy that ends, and from which no choice can gain.
fn stable_means(states: &[State], exactly: Engine) -> Vec<RBig> {
    let ends = |fixed: &Vec<State>| (0..states.len()).all(|at| can_end(fixed, at));
    let stable = strategies(states).into_iter().filter(ends).filter_map(|fixed| {
        let mean = |at: usize| true_means(&fixed, at, exactly).swap_remove(at);
        let is_best = |(at, state): (usize, &State)| match state {
            State::Choice(end, options) => options.iter().all(|&option| {
                let order = mean(option as usize).cmp(&mean(at));
                if *end == End::High { order.is_le() } else { order.is_ge() }
            }),
            State::Chance(_) => true,
        };
        states.iter().enumerate().all(is_best).then(|| mean(0))
    });
    stable.collect()
}

/// In a game that must end, the means at which no choice can gain are unique.
fn check_game(states: &[State]) {
    let ctx = Context::new();
    let exactly = engine(&ctx, Precision::Exact);
    let truth = stable_means(states, exactly).swap_remove(0);
    assert_eq!(mean_of(solution(states, exactly), exactly), truth, "{states:?}");
    let in_floats = engine(&ctx, Precision::Float);
    assert_close(&mean_of(solution(states, in_floats), in_floats), &truth);
}

fn certain(next: Next) -> State {
    weighted([(1, next)])
}

fn best(options: &[StateId]) -> State {
    State::Choice(End::High, options.to_vec())
}

#[test]
fn waiting_that_always_pays_has_no_best() {
    let ctx = Context::new();
    let states = [best(&[1, 2]), certain(end(0)), certain(through(0, 1, 1))];
    for precision in [Precision::Exact, Precision::Float] {
        assert!(matches!(solve(&states, engine(&ctx, precision)), Solved::NoBest(0)));
    }
}

#[test]
fn an_opponent_ends_a_cycle_that_would_pay_for_ever() {
    let ctx = Context::new();
    let engine = engine(&ctx, Precision::Auto);
    let opponent = State::Choice(End::Low, vec![0, 4]);
    let states =
        [best(&[1, 2]), certain(end(0)), certain(through(3, 1, 1)), opponent, certain(end(5))];
    assert_eq!(mean_of(solution(&states, engine), engine), 6.into());
}

#[test]
fn a_tie_goes_to_the_first_option_that_ends() {
    let ctx = Context::new();
    let die = weighted([(1, end(1)), (1, end(3)), (1, to(0))]);
    let states = [best(&[0, 1, 2]), die, certain(end(2))];
    for (precision, close_call) in [(Precision::Auto, false), (Precision::Float, true)] {
        let found = solution(&states, engine(&ctx, precision));
        assert_eq!((found.play.chosen, found.play.close_call), (vec![(0, 1)], close_call));
    }
    let same_twice = [best(&[1, 1]), certain(end(2))];
    assert!(!solution(&same_twice, engine(&ctx, Precision::Float)).play.close_call);
}

/// Pig to a goal, for the player to move. Its chance of winning is the root's result.
fn pig(goal: u32, ctx: &Context) -> Graph {
    let mut graph = Graph::new(ctx).unwrap();
    let (mut places, mut count) = (Vec::new(), 0);
    for scores in 0..goal * goal {
        places.push(count);
        count += 3 * (goal - scores / goal);
    }
    let win = |me: u32, you: u32, turn: u32| places[(me * goal + you) as usize] + 3 * turn;
    let sixth = Mass::of_words(1, 6);
    for (me, you) in (0..goal * goal).map(|scores| (scores / goal, scores % goal)) {
        for turn in 0..goal - me {
            let [own, throw, hold] = [0, 1, 2].map(|more| win(me, you, turn) + more);
            let next = |face| match face {
                1 => through(win(you, me, 0), -1, 1),
                _ if me + turn + face >= goal => end(1),
                _ => to(win(me, you, turn + face)),
            };
            let held = (&Mass::ONE, through(win(you, me + turn, 0), -1, 1));
            graph.set_moves(throw, (1..=6).map(|face| (&sixth, next(face)))).unwrap();
            graph.set_moves(hold, [held].into_iter()).unwrap();
            graph
                .set_choice(own, End::High, &[throw, hold][..if turn == 0 { 1 } else { 2 }])
                .unwrap();
        }
    }
    graph
}

#[test]
fn pig_to_ten_is_the_same_in_fractions_and_floats() {
    let ctx = Context::new();
    let [exact, rounded] = [Precision::Auto, Precision::Float].map(|precision| {
        let engine = engine(&ctx, precision);
        let Ok(Solved::Result(found)) = pig(10, &ctx).solve(engine) else { panic!("unsolved") };
        assert_eq!(found.parts[0].0.is_exact(), precision == Precision::Auto);
        (found.play.chosen.clone(), mean_of(found, engine))
    });
    assert_eq!(exact.0, rounded.0);
    assert_close(&rounded.1, &exact.1);
    assert!((exact.1.to_f64().value() - 0.709_424_322_598_303).abs() < 1e-15);
}

impl Source for Graph {
    fn graph(&self) -> &Graph {
        self
    }

    fn graph_mut(&mut self) -> &mut Graph {
        self
    }

    fn describe(&mut self, _: StateId) -> Result<(), Error> {
        unreachable!("all are described")
    }
}

/// The root's mean with all the digits that floats find.
fn folded(mut graph: Graph, ctx: &Context) -> Option<RBig> {
    let score =
        |ending: &Ending| if let Ending::Number(it) = ending { Some(it.clone()) } else { None };
    let count = graph.state_count() as StateId;
    match fold(&mut graph, count, &score, engine(ctx, Precision::Float)) {
        Folded::Mean(mean, _) => Some(mean),
        _ => None,
    }
}

#[test]
fn sweeps_in_doubles_come_to_far_more_digits_than_a_double_has() {
    let ctx = Context::new();
    let exactly = engine(&ctx, Precision::Exact);
    // A walk that drifts away from its goal has means of very different sizes in one group.
    let walk = |last: u32, odds: u64| {
        let state = |at: u32| {
            let (down, up) = (at.checked_sub(1).map_or(end(0), to), to(at + 1));
            weighted([(odds, down), (1, if at == last { end(1) } else { up })])
        };
        graph_of(&(0..=last).map(state).collect::<Vec<_>>(), &ctx)
    };
    let graphs: [&dyn Fn() -> Graph; 4] =
        [&|| pig(10, &ctx), &|| walk(5, 30), &|| walk(30, 1000), &|| walk(40, 1 << 20)];
    for graph in graphs {
        let Ok(Solved::Result(found)) = graph().solve(exactly) else { panic!("unsolved") };
        let (truth, ours) = (mean_of(found, exactly), folded(graph(), &ctx).unwrap());
        let error = ((ours - &truth) / truth).abs().to_f64().value();
        assert!(error < 1e-24, "{error:e}");
    }
}

#[test]
fn a_cycle_that_only_shrinks_its_result_still_never_ends() {
    let ctx = Context::new();
    let states = [best(&[1, 1]), certain(through(0, Total::ratio(1, 2).unwrap(), 1))];
    assert!(matches!(solve(&states, engine(&ctx, Precision::Float)), Solved::NeverEnds(_)));
    assert_eq!(folded(graph_of(&states, &ctx), &ctx), None);
}
