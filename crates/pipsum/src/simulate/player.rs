//! The loop that plays a program. It keeps its own stack, so recursion is bound by the memory
//! limit alone.
//!
//! Each kind of node has one method, which is called when the node is reached and again after
//! each child that it asks for. What its children came to lies on top of [`Player::values`].

use std::fmt;

use rustc_hash::FxHashMap;

use super::choice::OptionSearch;
use super::detail::{Detail, LONGEST_DETAIL};
use super::moves::Story;
use super::stack::Stack;
use super::tally::DiceTally;
use super::{DiceLog, Randomness, Strategy};
use crate::context::{Context, Cost, Meter, Reservation};
use crate::error::Result;
use crate::model::{Datum, Expr, ExprKind, Measure, NodeId, Operator, Program};

/// A pool that is larger is shown by its size alone, unless its dice are being rolled.
const MOST_SPELLED: u64 = 20;

/// The stacks are charged to the memory limit in blocks of this size. The first is free.
const BLOCK_BYTES: u64 = 16 << 10;

/// About how long one die or one operation takes.
pub(super) const STEP_NANOSECONDS: u64 = 20;

/// One roll under way.
pub(super) struct Player<'a> {
    pub(super) program: &'a Program,
    randomness: &'a mut dyn Randomness,
    pub(super) strategy: &'a Strategy<'a>,
    pub(super) context: &'a Context,
    pub(super) meter: Meter<'a>,
    pub(super) detail: Detail,
    /// It takes the place of the detail in a game.
    pub(super) story: Story,
    pub(super) log: &'a mut DiceLog,
    /// How often chance or a choice has had a say.
    pub(super) events: u64,
    /// Where the child that ended last began.
    pub(super) child_start: Mark,
    pub(super) values: Stack,
    pub(super) names: Stack,
    /// Where the names of the innermost call begin.
    pub(super) scope: usize,
    pub(super) open_calls: usize,
    /// The `dice` arguments met so far.
    pub(super) deferred: FxHashMap<NodeId, &'a Expr>,
    /// One for each group or `for` under way.
    pub(super) tallies: Vec<DiceTally>,
    /// One for each choice that is looking for its option.
    pub(super) searches: Vec<OptionSearch>,
    /// If they are wanted, the picks of each option that was passed over.
    pub(super) offered: Option<Vec<Vec<Datum>>>,
    pub(super) room: Vec<Reservation>,
    paid_bytes: u64,
}

/// A node under way.
pub(super) struct OpenNode<'a> {
    pub(super) expr: &'a Expr,
    pub(super) want: Want,
    bracketed: bool,
    /// How many children it has asked for.
    pub(super) step: usize,
    /// For the node's own use; 0 at first.
    pub(super) note: u64,
    pub(super) start: Mark,
    /// Where the body of a call begins, or the items of a pool.
    pub(super) start_of_body: Mark,
    /// The heights of the stacks when it was reached, to which they return when it ends.
    values: usize,
    pub(super) names: usize,
}

/// What is done with a result. Dice are held only if the answer is [`Pool`](Self::Pool).
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Want {
    /// Its total, which must be a number.
    Number,
    Total,
    /// Whatever it comes to, as it is.
    Pool,
}

/// What a node does next.
pub(super) enum PlayerStep<'a> {
    Roll(&'a Expr, Want),
    /// Rolls a part of something larger, in brackets if it has parts of its own.
    Operand(&'a Expr, Want),
    Give(Datum),
    /// Goes back to the nearest `given` or `for`, which finds that its child left no value.
    Reject,
}

/// A moment of the roll.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    pub(super) length: usize,
    pub(super) dice: usize,
    pub(super) story: usize,
    events: u64,
}

impl<'a> Player<'a> {
    pub(super) fn new(
        program: &'a Program,
        randomness: &'a mut dyn Randomness,
        strategy: &'a Strategy,
        log: &'a mut DiceLog,
        context: &'a Context,
    ) -> Self {
        let is_game = program.recursion.has_moves;
        Self {
            program,
            randomness,
            strategy,
            context,
            meter: context.meter(),
            detail: Detail::new(if is_game { 0 } else { LONGEST_DETAIL }),
            story: Story::new(is_game),
            log,
            events: 0,
            child_start: Mark::default(),
            values: Stack::default(),
            names: Stack::default(),
            scope: 0,
            open_calls: 0,
            deferred: FxHashMap::default(),
            tallies: Vec::new(),
            searches: Vec::new(),
            offered: None,
            room: Vec::new(),
            paid_bytes: BLOCK_BYTES,
        }
    }

    pub(super) fn run(&mut self) -> Result<Datum> {
        self.play(&self.program.main, Want::Total)
    }

    /// Rolls a part of the program among these names, and shows nothing.
    pub(super) fn run_part(
        mut self,
        expr: &'a Expr,
        names: Vec<Datum>,
        as_pool: bool,
    ) -> Result<Datum> {
        (self.detail, self.story) = (Detail::new(0), Story::default());
        names.into_iter().for_each(|name| self.names.push(name));
        self.play(expr, if as_pool { Want::Pool } else { Want::Total })
    }

    fn play(&mut self, expr: &'a Expr, want: Want) -> Result<Datum> {
        let mut frames = vec![self.frame(expr, want, false)];
        while !frames.is_empty() {
            if let Err(error) = self.advance(&mut frames) {
                return Err(self.traced(error, &frames));
            }
        }
        Ok(self.values.pop())
    }

    fn frame(&self, expr: &'a Expr, want: Want, bracketed: bool) -> OpenNode<'a> {
        let start = self.mark();
        let (values, names) = (self.values.len(), self.names.len());
        OpenNode {
            expr,
            want,
            bracketed,
            step: 0,
            note: 0,
            start,
            start_of_body: start,
            values,
            names,
        }
    }

    /// Takes one step of the innermost node. If that fails, the node stays innermost.
    #[inline]
    fn advance(&mut self, frames: &mut Vec<OpenNode<'a>>) -> Result<()> {
        self.meter.tick(STEP_NANOSECONDS)?;
        self.pay_for_stacks(frames)?;
        let Some(frame) = frames.last_mut() else { return Ok(()) };
        let next = if self.story.is_told { self.told_step(frame) } else { self.step(frame) };
        let (child, want, bracketed) = match next? {
            PlayerStep::Roll(child, want) => (child, want, false),
            PlayerStep::Operand(child, want) => {
                let bracketed = has_parts(child);
                self.detail.add(if bracketed { "(" } else { "" });
                (child, want, bracketed)
            }
            PlayerStep::Give(datum) => {
                let datum = self.as_wanted(datum, frame.want)?;
                self.close(frame);
                self.values.push(datum);
                frames.pop();
                return Ok(());
            }
            PlayerStep::Reject => {
                let catches = |frame: &OpenNode| {
                    matches!(frame.expr.kind, ExprKind::Given(_) | ExprKind::Each(_))
                };
                while let Some(frame) = frames.pop_if(|frame| !catches(frame)) {
                    self.close(&frame);
                }
                return Ok(());
            }
        };
        frame.step = frame.step.saturating_add(1);
        frames.push(self.frame(child, want, bracketed));
        Ok(())
    }

    #[inline]
    pub(super) fn step(&mut self, frame: &mut OpenNode<'a>) -> Result<PlayerStep<'a>> {
        match &frame.expr.kind {
            ExprKind::Number(value) => {
                self.detail.add(value);
                Ok(PlayerStep::Give((*value).into()))
            }
            ExprKind::Text(text) => Ok(self.shown(Datum::Text(*text))),
            ExprKind::Pool(term) => self.pool(frame, term),
            ExprKind::Sum(terms) => self.sum(frame, terms),
            ExprKind::Chain(first, rest) => self.chain(frame, first, rest),
            ExprKind::Apply(function, argument) => self.apply(frame, *function, argument),
            ExprKind::And(parts) => Ok(self.until(frame, parts, false, " and ")),
            ExprKind::Or(parts) => Ok(self.until(frame, parts, true, " or ")),
            ExprKind::If(branches, otherwise) => Ok(self.branch(frame, branches, otherwise)),
            ExprKind::Repeat { count, body } => self.repeat(frame, count, body),
            ExprKind::Let(bindings, body) => Ok(self.bind(frame, bindings, body)),
            ExprKind::Name(place) => self.name(frame, *place),
            ExprKind::Call(def, arguments) => self.call(frame, *def, arguments),
            ExprKind::Given(inner) => Ok(self.given(frame, inner)),
            ExprKind::Reject => Ok(PlayerStep::Reject),
            ExprKind::Pick { count, source, puts_back } => {
                self.pick(frame, count, source, *puts_back)
            }
            ExprKind::Record(fields) => self.record(frame, fields),
            ExprKind::Field(inner, field) => self.field(frame, inner, *field),
            ExprKind::Group(entries) => self.group(frame, entries),
            ExprKind::Each(each) if each.in_order => self.each_in_order(frame, each),
            ExprKind::Each(each) => self.each(frame, each),
            ExprKind::Chance(chance) => self.chance(frame, chance),
            ExprKind::Steady(steps) => self.steady(frame, steps),
            ExprKind::Scan(steps) => self.scan(frame, steps),
            ExprKind::List(function, arguments) => self.list(frame, *function, arguments),
            ExprKind::Read(function, arguments) => self.read(frame, *function, arguments),
            ExprKind::Choose(choice) => self.choose(frame, choice),
            ExprKind::OneOf(shares, options) => self.one_of(frame, shares, options),
            ExprKind::Tuple(_) => unreachable!("no roll is written with one"),
            ExprKind::Figure(..) => Err(Measure::unsettled()),
        }
    }

    #[inline]
    pub(super) fn as_wanted(&mut self, datum: Datum, want: Want) -> Result<Datum> {
        if matches!(datum, Datum::Number(_)) {
            return Ok(datum);
        }
        self.count_work(&datum)?;
        match want {
            Want::Number => datum.number().map(Datum::from),
            Want::Total => datum.total(),
            Want::Pool => Ok(datum),
        }
    }

    /// Accounts for one pass over the datum by whatever reads it.
    pub(super) fn count_work(&mut self, datum: &Datum) -> Result<()> {
        self.meter.tick(super::stack::bytes_behind(datum))
    }

    #[inline]
    fn close(&mut self, frame: &OpenNode) {
        self.values.truncate(frame.values);
        self.names.truncate(frame.names);
        self.child_start = frame.start;
        if frame.bracketed {
            self.detail.add(")");
        }
    }

    #[inline]
    fn pay_for_stacks(&mut self, frames: &[OpenNode]) -> Result<()> {
        let sides = size_of_val(&self.tallies[..]) + size_of_val(&self.searches[..]);
        let bytes = 2 * (size_of_val(frames) + sides) as u64
            + self.values.bytes()
            + self.names.bytes()
            + self.story.bytes();
        if bytes > self.paid_bytes {
            let more = (bytes - self.paid_bytes).next_multiple_of(BLOCK_BYTES);
            self.room.push(self.context.reserve(more)?);
            self.paid_bytes += more;
        }
        Ok(())
    }

    /// What the children of this node have left.
    pub(super) fn rolled(&self, frame: &OpenNode) -> &[Datum] {
        &self.values[frame.values..]
    }

    pub(super) fn below(&mut self, bound: u64) -> Result<u64> {
        self.events += 1;
        self.randomness.below(bound)
    }

    /// Refuses at once a number of steps that cannot be done in time.
    pub(super) fn admit(&self, steps: u64) -> Result<()> {
        self.context.admit(Cost::new(steps as f64 * STEP_NANOSECONDS as f64, 0.0))
    }

    pub(super) fn hold(&mut self, tally: &mut DiceTally, item: Datum, copies: u64) -> Result<()> {
        self.meter.tick(2 * STEP_NANOSECONDS)?;
        tally.add(item, copies)
    }

    /// Rolls a count, a size or a target, showing it only if it is not a constant.
    pub(super) fn argument(&self, expr: &'a Expr) -> PlayerStep<'a> {
        PlayerStep::Operand(expr, Want::Number)
    }

    /// Follows [`argument`](Self::argument), if the last child was one.
    pub(super) fn end_argument(&mut self, expr: Option<&Expr>) {
        match expr.map(Expr::number) {
            Some(Some(_)) => self.detail.rewind(self.child_start.length),
            Some(None) => self.detail.add(": "),
            None => {}
        }
    }

    /// Takes back what was shown since `start` if chance had no part in it, and says whether so.
    pub(super) fn hide_if_certain(&mut self, start: Mark) -> bool {
        let is_certain = self.events == start.events;
        if is_certain {
            self.detail.rewind(start.length);
        }
        is_certain
    }

    /// Shows just the value of the last child, if chance had no part in it.
    pub(super) fn simplify_last_child(&mut self) {
        if self.hide_if_certain(self.child_start) {
            self.detail.add(Brief(self.program, &self.values[self.values.len() - 1]));
        }
    }

    pub(super) fn mark(&self) -> Mark {
        Mark {
            length: self.detail.length(),
            dice: self.log.length(),
            story: self.story.length(),
            events: self.events,
        }
    }

    pub(super) fn show(&mut self, datum: &Datum) {
        self.detail.add(Brief(self.program, datum));
    }

    pub(super) fn shown(&mut self, datum: Datum) -> PlayerStep<'a> {
        self.show(&datum);
        PlayerStep::Give(datum)
    }
}

fn has_parts(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Chain(_, rest) => !matches!(rest[0].0, Operator::Min | Operator::Max),
        ExprKind::Sum(_) | ExprKind::And(_) | ExprKind::Or(_) | ExprKind::If(..) => true,
        ExprKind::Let(..) | ExprKind::Given(_) | ExprKind::Choose(_) => true,
        _ => false,
    }
}

/// A datum as a formula would spell it, if that is short.
pub(super) struct Brief<'a>(pub(super) &'a Program, pub(super) &'a Datum);

impl fmt::Display for Brief<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.1 {
            Datum::Number(total) => total.fmt(f),
            Datum::Pool(items) if items.size() > MOST_SPELLED => {
                write!(f, "{{{} items}}", items.size())
            }
            Datum::List(items) if self.1.length() > MOST_SPELLED + 1 => {
                write!(f, "[{} items]", items.len())
            }
            datum => f.write_str(&self.0.spell(datum)),
        }
    }
}
