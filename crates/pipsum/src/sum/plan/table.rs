//! Chooses the kernels for the whole table of a sum.

use std::fmt;

use crate::context::{Context, Cost, Occasion, Precision};
use crate::error::{Error, Result};
use crate::sum::kernel::{self, RECURRENCE_FROM, Recurrence};
use crate::sum::{Group, Shape, Sum};
use crate::table::{Outline, Table};

/// Squaring doubles a float's relative error, so floats stand in for at most this many factors,
/// each of them computed exactly and rounded once.
const MOST_FLOAT_FACTORS: u64 = 512;

/// One recurrence for more groups than this has too many terms to be worth working out.
const MOST_JOINT_GROUPS: usize = 8;

/// A way to build a table.
#[derive(Debug)]
pub(in crate::sum) enum Method {
    Recurrence(Recurrence),
    SparseRecurrence(Recurrence),
    FairDice,
    FairFloats,
    /// One group, by squaring the table of this many of its dice.
    Squaring(u64),
    /// Each group by itself, then added to those before; `None` is a moving sum for each die.
    GroupByGroup(Vec<(Group, Option<Self>)>),
    /// The exact table, rounded.
    Rounded(Box<Self>),
}

type Choice = (Method, Cost);

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Recurrence(terms) => write!(f, "a recurrence of {} terms", terms.len()),
            Self::SparseRecurrence(terms) => {
                write!(f, "a recurrence of {} terms over the possible totals", terms.len())
            }
            Self::FairDice => f.write_str("running sums over fair dice"),
            Self::FairFloats => f.write_str("a recurrence in double-double"),
            Self::Squaring(_) => f.write_str("repeated squaring"),
            Self::GroupByGroup(_) => f.write_str("adding one group of dice at a time"),
            Self::Rounded(exact) => write!(f, "{exact}, rounded"),
        }
    }
}

/// Steps that follow each other: their times add up, and the largest memory is needed.
fn in_turn(first: Cost, second: Cost) -> Cost {
    Cost { seconds: first.seconds + second.seconds, bytes: first.bytes.max(second.bytes) }
}

/// One group with the minimum `min`.
fn alone(min: i64, group: &Group, count: u64) -> Result<Sum> {
    Sum::from_groups(min, [Group { count, die: group.die.clone() }])
}

/// A minimum from which the group's totals all fit, however wide it is.
fn centred(group: &Group) -> i64 {
    (-i128::from(group.span().div_ceil(2))) as i64
}

impl Sum {
    /// What the whole table would take, in exact counts or in floats.
    pub(crate) fn table_cost(&self, exact: bool) -> Cost {
        self.cheapest(exact, f64::INFINITY).map_or(Cost::IMPOSSIBLE, |choice| choice.1)
    }

    /// Every total with its chance.
    pub(crate) fn table(&self, precision: Precision, ctx: &Context) -> Result<Table> {
        let room = ctx.memory_left() as f64;
        let exact = self.cheapest(true, room).filter(|_| precision != Precision::Float);
        let float = || self.cheapest(false, room);
        let in_counts = || exact.as_ref().map_or(Cost::IMPOSSIBLE, |choice| choice.1);
        let is_exact =
            precision.keeps_exact(Occasion::SumTable, in_counts, || self.table_cost(false), ctx);
        let choice = if is_exact { exact } else { float() };
        let (method, cost) = choice.ok_or_else(|| {
            Error::limit("part of this roll is known only in floating point")
                .with_help("ask for the answer in floating point")
        })?;
        ctx.admit(cost).map_err(|error| {
            let in_floats = is_exact && float().is_some_and(|(_, cost)| ctx.fits(cost));
            Error::limit(format!("the table of up to {} totals does not fit: {}", self.row_bound(), error.message())).with_help(match in_floats {
                true => "ask for it in floating point, for fewer rows, or for one chance with `prob`",
                false => "ask for fewer rows, for one chance with `prob`, or for `stats`: these need no whole table",
            })
        })?;
        ctx.explain(|| {
            let kind = if is_exact { "exact" } else { "float" };
            format!("{kind} table of a sum by {method}, the cheapest way to its rows ({cost})")
        });
        self.build(&method, is_exact, ctx)
    }

    /// The fastest method of those that fit in `room` bytes; if none does, the smallest.
    fn cheapest(&self, exact: bool, room: f64) -> Option<Choice> {
        let rank = |(_, cost): &Choice| {
            if cost.bytes <= room { (0, cost.seconds) } else { (1, cost.bytes) }
        };
        self.methods(exact)
            .into_iter()
            .reduce(|best, next| if rank(&next) < rank(&best) { next } else { best })
    }

    /// Every method that applies.
    pub(in crate::sum) fn methods(&self, exact: bool) -> Vec<Choice> {
        let mut methods = Vec::new();
        if self.is_exact() {
            methods.extend(self.by_recurrence());
            methods.extend(self.by_fair_dice());
        } else if exact {
            return methods;
        }
        if !exact {
            let rows = self.row_bound() as f64;
            let round = |(method, cost)| {
                (Method::Rounded(Box::new(method)), cost + Cost::new(25.0 * rows, 16.0 * rows))
            };
            methods = methods.into_iter().map(round).collect();
        }
        match self.groups() {
            [Group { die, count }]
                if !exact
                    && matches!(die.shape, Shape::Uniform(_))
                    && *count >= RECURRENCE_FROM =>
            {
                let (rows, sides) = (self.reach() as f64 / 2.0, die.shape.faces() as f64);
                methods.push((
                    Method::FairFloats,
                    Cost::new(300.0 + 20.0 * rows, 16.0 * (rows + sides)),
                ));
            }
            [group] if matches!(group.die.shape, Shape::Custom(_)) => {
                methods.extend(by_squaring(group, exact))
            }
            _ => methods.extend(self.group_by_group(exact)),
        }
        methods
    }

    fn by_recurrence(&self) -> Option<Choice> {
        // A die adds a term for each face, which only many of that die can repay.
        let is_dear = |group: &Group| matches!(&group.die.shape, Shape::Custom(die) if die.len() as u64 / 4 > group.count);
        if !(1..=MOST_JOINT_GROUPS).contains(&self.groups().len())
            || self.groups().iter().any(is_dear)
        {
            return None;
        }
        let recurrence = Recurrence::of(self)?;
        let (limbs, possible) = (self.limbs() as f64, self.row_bound() as f64);
        let on_grid = self.reach() as f64 / if recurrence.is_symmetric { 2.0 } else { 1.0 } + 1.0;
        // On average a count has four fifths of the limbs of the largest.
        let row_time = recurrence.row_time(0.8 * limbs);
        Some(if on_grid > 3.0 * possible {
            (
                Method::SparseRecurrence(recurrence),
                Cost::new(2.0 * possible * row_time, 8.0 * possible * (limbs + 3.0)),
            )
        } else {
            (
                Method::Recurrence(recurrence),
                Cost::new(on_grid * row_time, 8.0 * on_grid * (limbs + 1.0)),
            )
        })
    }

    fn by_fair_dice(&self) -> Option<Choice> {
        let mut groups: Vec<_> = self.groups().iter().collect();
        if !groups.iter().all(|group| matches!(group.die.shape, Shape::Uniform(_))) {
            return None;
        }
        groups.sort_by_key(|group| (group.count < RECURRENCE_FROM, group.die.span()));
        let (step, many) =
            (self.step() as f64, groups.partition_point(|group| group.count >= RECURRENCE_FROM));
        let (mut rows, mut limbs, mut time, mut periods) = (1.0, 1.0, 300.0, 0.0);
        for (index, group) in groups.iter().enumerate() {
            rows += group.span() as f64 / step / 2.0;
            limbs += group.count as f64 * group.die.shape.bits() / 64.0;
            if index >= many {
                time += group.count as f64 * rows * (1.0 + limbs);
                continue;
            }
            periods += (group.die.span() as f64 + 2.0 * group.die.step as f64) / step;
            if index + 1 == many {
                time += rows * (30.0 + (many as f64 + 1.0) * (10.0 + 1.6 * limbs) + 1.5 * limbs);
            }
        }
        let spare_rows = if many < groups.len() { rows.max(periods) } else { periods };
        Some((
            Method::FairDice,
            Cost::new(time, 8.0 * ((rows + spare_rows) * limbs.floor() + rows)),
        ))
    }

    fn group_by_group(&self, exact: bool) -> Option<Choice> {
        let mut groups: Vec<_> = self.groups().iter().collect();
        // Custom dice go first, while the table that they must multiply is still narrow.
        groups.sort_by_key(|group| {
            (
                matches!(group.die.shape, Shape::Uniform(_)),
                group.count < RECURRENCE_FROM,
                group.span(),
            )
        });
        let mut so_far =
            Outline { rows: 1.0, span: 0.0, step: 0, bits: exact.then_some(0.0), bulk: 0.0 };
        let (mut steps, mut cost) = (Vec::new(), Cost::default());
        for group in &groups {
            let (outline, is_fair) =
                (group.outline(exact), matches!(group.die.shape, Shape::Uniform(_)));
            let both = so_far.plus(outline);
            let window = both.window_cost();
            let mut best = is_fair.then_some((
                None,
                Cost { seconds: group.count as f64 * (2e-7 + window.seconds), ..window },
            ));
            if groups.len() > 1 {
                let (method, own) = alone(centred(group), group, group.count)
                    .ok()?
                    .cheapest(exact, f64::INFINITY)?;
                let table =
                    own + if steps.is_empty() { Cost::default() } else { so_far.add_cost(outline) };
                best = best
                    .filter(|(_, window)| window.seconds < table.seconds)
                    .or(Some((Some(method), table)));
            }
            let (method, step_cost) = best?;
            steps.push(((*group).clone(), method));
            (so_far, cost) = (both, in_turn(cost, step_cost));
        }
        Some((Method::GroupByGroup(steps), cost))
    }

    pub(in crate::sum) fn build(
        &self,
        method: &Method,
        exact: bool,
        ctx: &Context,
    ) -> Result<Table> {
        match method {
            Method::Recurrence(recurrence) => recurrence.dense(self, ctx),
            Method::SparseRecurrence(recurrence) => recurrence.sparse(self, self.row_bound(), ctx),
            Method::FairDice => kernel::fair_dice(self, ctx),
            Method::FairFloats => kernel::fair_floats(self, ctx),
            Method::Rounded(method) => self.build(method, true, ctx)?.to_float(ctx),
            &Method::Squaring(chunk) => {
                let (group, step) = (&self.groups()[0], self.step());
                let unit =
                    Group { count: 0, die: crate::sum::Die { step: 1, ..group.die.clone() } };
                // Centred on 0, the totals fit wherever the sum's own do.
                let middle = i128::from(unit.die.shape.top() / 2);
                let rounded = |count: u64| {
                    let table = match count {
                        1 => unit.die.shape.table(ctx)?,
                        _ => alone(0, &unit, count)?.table(Precision::Exact, ctx)?,
                    };
                    let table = table.affine(1, -middle * i128::from(count))?;
                    if exact { Ok(table) } else { table.to_float(ctx) }
                };
                let mut table = kernel::power(&rounded(chunk)?, group.count / chunk, ctx)?;
                if group.count % chunk > 0 {
                    table = table.add(&rounded(group.count % chunk)?, ctx)?;
                }
                // A die that came in floats does not add up to exactly 1, and powers would show it.
                let table = if self.is_exact() { table } else { table.normalized(ctx)? };
                table.affine(
                    step.into(),
                    i128::from(self.min()) + middle * i128::from(group.count * step),
                )
            }
            Method::GroupByGroup(steps) => {
                let start = Table::certain(self.min());
                let start = if exact { start } else { start.to_float(ctx)? };
                steps.iter().try_fold(start, |table, (group, method)| match method {
                    None => (0..group.count).try_fold(table, |table, _| {
                        table.add_fair_die(group.die.shape.faces(), group.die.step, ctx)
                    }),
                    Some(method) if table.len() == 1 => {
                        alone(self.min(), group, group.count)?.build(method, exact, ctx)
                    }
                    Some(method) => {
                        let own =
                            alone(centred(group), group, group.count)?.build(method, exact, ctx)?;
                        table.affine(1, -i128::from(centred(group)))?.add(&own, ctx)
                    }
                })
            }
        }
    }
}

fn by_squaring(group: &Group, exact: bool) -> Option<Choice> {
    let of = |count| Group { count, die: group.die.clone() };
    let is_chunked = !exact && group.die.shape.denominator().is_some();
    let chunk = if is_chunked { group.count.div_ceil(MOST_FLOAT_FACTORS) } else { 1 };
    let mut cost = match chunk {
        1 => Cost::default(),
        _ => alone(centred(group), group, chunk).ok()?.table_cost(true),
    };
    let (times, base) = (group.count / chunk, of(chunk).outline(exact));
    for bit in (0..times.ilog2()).rev() {
        let half = of(chunk * (times >> (bit + 1))).outline(exact);
        let square = of(chunk * (times >> bit)).outline(exact);
        cost = in_turn(cost, half.add_cost(half));
        if times >> bit & 1 == 1 {
            cost = in_turn(cost, square.add_cost(base));
        }
    }
    Some((Method::Squaring(chunk), cost))
}
