//! Plays a program over and over, for its outcomes alone.
//!
//! Plain dice and the commonest uses of pools are played here, and the rest by the [`Player`].

use rand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::draws::item_at;
use super::player::{Player, STEP_NANOSECONDS};
use super::run::{Run, Source, Value};
use super::stack::bytes_behind;
use super::{DiceLog, Randomness, Seeded, Strategy};
use crate::context::{Context, Reservation};
use crate::error::Result;
use crate::model::{
    Datum, Each, Expr, ExprKind, Items, ListFunction, Member, NodeId, OpenDie, Operand,
    PoolFunction, PoolTerm, Program, Score, Type, odds,
};

/// Larger pools go to the player, which counts them against the limits.
const MOST_ITEMS: u64 = 1000;
const MOST_PICKED: u64 = 64;

/// Small dice with no more rolls than this are rolled at one stroke, from a list of all of them.
const MOST_LISTED: u64 = 1296;
const LARGEST_LISTED_DIE: u64 = 20;
const MOST_LISTED_DICE: usize = MOST_LISTED.ilog2() as usize;

pub(crate) struct Sampler<'a> {
    stream: Stream,
    strategy: &'a Strategy<'a>,
    context: &'a Context,
    /// By sides and count.
    rolls: Vec<[Vec<Value>; MOST_LISTED_DICE + 1]>,
    /// The written ranges that are too long to list.
    wide: FxHashSet<NodeId>,
    /// What is the same in every play, by node and by whether it is wanted as a pool.
    fixed: FxHashMap<(NodeId, bool), Value>,
    memory: Reservation,
}

struct Stream(Seeded);

impl Randomness for Stream {
    /// Lemire's method: the high half of a word times `bound`, unless the low half is one of the
    /// 2^64 mod `bound` that would make it uneven.
    #[inline]
    fn below(&mut self, bound: u64) -> Result<u64> {
        loop {
            let product = u128::from(self.0.0.next_u64()) * u128::from(bound);
            if product as u64 >= bound || product as u64 >= bound.wrapping_neg() % bound {
                return Ok((product >> 64) as u64);
            }
        }
    }
}

fn pool_of(faces: impl Iterator<Item = u64>) -> Value {
    Datum::Pool(faces.map(|face| (Datum::Number((face as i64).into()), 1)).collect()).into()
}

impl<'a> Sampler<'a> {
    pub(crate) fn of(
        program: &'a Program,
        seed: u64,
        strategy: &'a Strategy<'a>,
        context: &'a Context,
    ) -> Result<Run<'a, Self>> {
        let (stream, memory) = (Stream(Seeded::new(seed)), context.reserve(0)?);
        let (rolls, fixed) =
            (vec![Default::default(); LARGEST_LISTED_DIE as usize + 1], FxHashMap::default());
        let is_wide = |expr: &&Expr| expr.whole_faces().is_some_and(|it| it.count() > MOST_ITEMS);
        let wide =
            program.roots().flat_map(Expr::descendants).filter(is_wide).map(|it| it.id).collect();
        let sampler = Self { stream, strategy, context, rolls, wide, fixed, memory };
        Ok(Run::new(program, sampler, Vec::new(), context))
    }

    /// Starts on this one of the seed's independent streams.
    pub(crate) fn turn_to(&mut self, stream: u64) {
        self.stream.0.0.set_stream(stream);
        self.stream.0.0.set_word_pos(0);
    }

    fn dice(&mut self, count: u64, sides: u64, as_pool: bool) -> Result<Value> {
        let mut faces = (0..count).map(|_| self.stream.below(sides).map(|face| face + 1));
        if !as_pool {
            return Ok(
                Value::Whole(faces.try_fold(0, |sum, face| face.map(|it| sum + it))? as i64),
            );
        }
        let all = sides.checked_pow(count as u32).filter(|&all| all <= MOST_LISTED);
        let Some(all) = all.filter(|_| (2..=LARGEST_LISTED_DIE).contains(&sides)) else {
            let mut faces = faces.collect::<Result<SmallVec<[u64; 32]>>>()?;
            faces.sort_unstable();
            return Ok(pool_of(faces.into_iter()));
        };
        let roll =
            |number| pool_of((0..count as u32).map(|die| number / sides.pow(die) % sides + 1));
        let rolls = &mut self.rolls[sides as usize][count as usize];
        if rolls.is_empty() {
            *rolls = (0..all).map(roll).collect();
        }
        Ok(rolls[self.stream.below(all)? as usize].clone())
    }
}

impl<'a> Source<'a> for Sampler<'a> {
    fn roll(run: &mut Run<'a, Self>, expr: &'a Expr, as_pool: bool) -> Result<Value> {
        let program = run.program;
        if program.reads.names(expr).is_empty() && !program.types.of(expr).can_be(Type::ROLLS) {
            return run.fixed(expr, as_pool);
        }
        let played = match &expr.kind {
            ExprKind::Pool(term) => run.plain_dice(term, as_pool)?,
            ExprKind::Read(function, arguments) => Some(run.read(expr, *function, arguments)?),
            ExprKind::Each(each) => run.each(each)?,
            ExprKind::Chance(chance) => {
                let (ways, all) = odds(run.number(chance)?)?;
                Some(Value::Whole((run.source.stream.below(all)? < ways).into()))
            }
            ExprKind::List(function, arguments) if *function != ListFunction::Copies => {
                Some(run.list(*function, arguments, as_pool)?)
            }
            ExprKind::Pick { count, source, puts_back } => {
                run.pick(count, source, *puts_back, as_pool)?
            }
            ExprKind::Choose(choice) if choice.loops.is_empty() => {
                let situation = program.reads.captured(expr.id, &run.names_read_by(expr))?;
                let option = run.source.strategy.option(expr.id, &situation)?;
                choice.options.get(option).map(|option| run.value(option, false)).transpose()?
            }
            _ => None,
        };
        match played {
            Some(value) => value.into_wanted(as_pool),
            None => run.by_player(expr, as_pool),
        }
    }
}

/// A method that gives `None` leaves the node to the player, and has rolled nothing.
impl<'a> Run<'a, Sampler<'a>> {
    #[inline(never)]
    fn by_player(&mut self, expr: &'a Expr, as_pool: bool) -> Result<Value> {
        let (names, mut log) = (self.names_read_by(expr), DiceLog::default());
        let Sampler { stream, strategy, context, .. } = &mut self.source;
        let player = Player::new(self.program, stream, *strategy, &mut log, context);
        player.run_part(expr, names, as_pool).map(Value::from)
    }

    fn fixed(&mut self, expr: &'a Expr, as_pool: bool) -> Result<Value> {
        if let Some(known) = self.source.fixed.get(&(expr.id, as_pool)) {
            return Ok(known.clone());
        }
        let value = self.by_player(expr, as_pool)?;
        self.source.memory.grow(bytes_behind(&value.datum()))?;
        self.source.fixed.insert((expr.id, as_pool), value.clone());
        Ok(value)
    }

    fn rolls(&self, expr: &Expr) -> bool {
        self.program.types.of(expr).can_be(Type::ROLLS)
    }

    fn plain_dice(&mut self, term: &'a PoolTerm, as_pool: bool) -> Result<Option<Value>> {
        let ([Member::Dice(dice)], [], Score::Sum) =
            (&term.pool.members[..], &term.pool.keeps[..], &term.pool.score)
        else {
            return Ok(None);
        };
        let is_plain = dice.is_plain() && !term.arguments.iter().any(|it| self.rolls(it));
        let (&OpenDie::Sides(sides), true) = (&dice.die, is_plain) else { return Ok(None) };
        let mut whole = |operand| {
            match operand {
                Operand::Fixed(total) => Ok(total),
                Operand::Argument(place) => self.number(&term.arguments[place]),
            }
            .map(|total| total.to_i64().and_then(|whole| u64::try_from(whole).ok()))
        };
        let (Some(count @ ..=MOST_ITEMS), Some(sides @ 1..=0xffff_ffff)) =
            (whole(dice.count)?, whole(sides)?)
        else {
            return Ok(None);
        };
        self.meter.tick(STEP_NANOSECONDS + 5 * count)?;
        self.source.dice(count, sides, as_pool).map(Some)
    }

    fn read(
        &mut self,
        expr: &Expr,
        function: PoolFunction,
        arguments: &'a [Expr],
    ) -> Result<Value> {
        let first = self.value(&arguments[0], expr.reads_as_pool(0, false))?;
        let first = first.borrowed();
        let is_level = matches!(function, PoolFunction::CountIf(_)) && first.has_items();
        let as_pool = !is_level && expr.reads_as_pool(1, false);
        let second = arguments.get(1).map(|it| self.value(it, as_pool)).transpose()?;
        let second = second.as_ref().map(Value::borrowed);
        let values = [&*first, second.as_deref().unwrap_or(&first)];
        self.meter.tick(STEP_NANOSECONDS / 4 * (values[0].length() + values[1].length()))?;
        function.apply(values, arguments).map(Value::from)
    }

    fn list(
        &mut self,
        function: ListFunction,
        arguments: &'a [Expr],
        as_pool: bool,
    ) -> Result<Value> {
        let mut values = SmallVec::<[Datum; 4]>::new();
        for (place, argument) in arguments.iter().enumerate() {
            values.push(self.value(argument, function.takes_pool(place, as_pool))?.datum());
        }
        let result = function.apply(&values, self.program)?;
        let read = values.iter().filter(|_| function != ListFunction::Item).map(Datum::length);
        self.meter.tick(STEP_NANOSECONDS * (result.length() + read.sum::<u64>()))?;
        Ok(result.into())
    }

    /// The items of a small pool that is not rolled here.
    fn few_items(&mut self, source: &'a Expr) -> Result<Option<Items>> {
        if self.source.wide.contains(&source.id) || self.rolls(source) {
            return Ok(None);
        }
        Ok(match self.value(source, true)?.datum() {
            Datum::Pool(items) if items.size() <= MOST_ITEMS => Some(items),
            _ => None,
        })
    }

    /// A card that is drawn a second time is put back for another.
    fn pick(
        &mut self,
        count: &'a Expr,
        source: &'a Expr,
        puts_back: bool,
        as_pool: bool,
    ) -> Result<Option<Value>> {
        let Some(items) = self.few_items(source)?.filter(|_| !self.rolls(count)) else {
            return Ok(None);
        };
        let (size, count) = (items.size(), self.number(count)?.to_i64());
        let most = if puts_back && size > 0 { MOST_PICKED } else { size.min(MOST_PICKED) };
        let Some(count) = count.and_then(|it| u64::try_from(it).ok()).filter(|&it| it <= most)
        else {
            return Ok(None);
        };
        self.meter.tick(count * (STEP_NANOSECONDS + items.runs().len() as u64))?;
        let mut places = SmallVec::<[u64; 16]>::new();
        while (places.len() as u64) < count {
            let place = self.source.stream.below(size)?;
            places.extend((puts_back || !places.contains(&place)).then_some(place));
        }
        places.sort_unstable();
        Ok(Some(match places[..] {
            [only] if !as_pool => item_at(&items, only).into(),
            _ => Datum::Pool(places.iter().map(|&place| (item_at(&items, place), 1)).collect())
                .into(),
        }))
    }

    fn each(&mut self, each: &'a Each) -> Result<Option<Value>> {
        let source =
            if each.joins || each.in_order { None } else { self.few_items(&each.over.source)? };
        let (Some(source), mut items) = (source, SmallVec::<[_; 16]>::new()) else {
            return Ok(None);
        };
        let rolls = self.rolls(&each.item);
        for (item, copies) in source.runs() {
            self.names.push(item.clone().into());
            let (turns, copies) = if rolls { (*copies, 1) } else { (1, *copies) };
            for _ in 0..turns {
                self.meter.tick(2 * STEP_NANOSECONDS)?;
                match self.value(&each.item, false)? {
                    Value::Rejected => {}
                    value => items.push((value.datum(), copies)),
                }
            }
            self.names.pop();
        }
        Ok(Some(Datum::Pool(items.into_iter().collect()).into()))
    }
}
