//! A search's short way to a figure: the dice of a rule are tabulated once, and for each combination
//! every path through those tables is followed. Where that would be no quicker, it gives up.

use std::rc::Rc;

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Known, Real, Settler};
use crate::context::Precision;
use crate::error::{Error, Result};
use crate::model::{Datum, Expr, ExprKind, Measure, NodeId};
use crate::number::{Mass, Proportions, Total, widen_to_multiple};
use crate::simulate::{Run, Source, Value};

/// This many paths take about as long as the solver does.
const MOST_PATHS: usize = 2048;
const LONGEST_PATH: usize = 32;

/// Tables may be made this often, and once more for each few figures.
const FIRST_TABLES: usize = 64;
const FIGURES_FOR_A_TABLE: usize = 4;
const TABLE_SECONDS: f64 = 0.02;

/// The rows that are kept of all tables together.
const MOST_ROWS: usize = 1 << 17;

const PATH_NANOSECONDS: u64 = 100;

/// Outcomes, each with its ways out of `all`.
struct Ways<T> {
    rows: Vec<(T, UBig)>,
    all: UBig,
}

/// A node, and the names and parameters that it reads.
type TableKey = (NodeId, Vec<Datum>, Vec<Total>);

#[derive(Default)]
pub(super) struct Shortcut {
    tables: FxHashMap<TableKey, Rc<Ways<Value>>>,
    rows: usize,
    tables_made: usize,
    figures: usize,
    given_up: FxHashSet<NodeId>,
}

/// One way for the dice to fall.
struct Path<'s, 'a> {
    settler: &'s mut Settler<'a>,
    shortcut: &'s mut Shortcut,
    /// Each table on the way, and the row that is taken.
    steps: Vec<(Rc<Ways<Value>>, usize)>,
    taken: usize,
}

fn give_up() -> Error {
    Error::limit("this roll has too many paths to follow")
}

impl<'a> Source<'a> for Path<'_, 'a> {
    fn takes(&self, expr: &Expr) -> bool {
        let settler = &self.settler;
        settler.rolls(expr)
            && !settler.survey.has_figures(expr)
            && settler.program.reads.names(expr).is_empty()
    }

    fn roll(run: &mut Run<'a, Self>, expr: &'a Expr, as_pool: bool) -> Result<Value> {
        if let ExprKind::Figure(Measure::Parameter(place), _) = expr.kind {
            return Ok(run.source.settler.parameters[place].into());
        }
        if run.source.taken == run.source.steps.len() {
            if as_pool || run.source.taken == LONGEST_PATH {
                return Err(give_up());
            }
            let names = run.names_read_by(expr);
            let table = run.source.table(expr, names)?;
            run.source.steps.push((table, 0));
        }
        let (table, row) = &run.source.steps[run.source.taken];
        run.source.taken += 1;
        Ok(table.rows[*row].0.clone())
    }
}

impl<'a> Path<'_, 'a> {
    fn table(&mut self, expr: &'a Expr, names: Vec<Datum>) -> Result<Rc<Ways<Value>>> {
        let Self { settler, shortcut, .. } = self;
        let key = (expr.id, names, settler.parameters_of(expr));
        if let Some(table) = shortcut.tables.get(&key) {
            return Ok(table.clone());
        }
        shortcut.tables_made += 1;
        if shortcut.tables_made > FIRST_TABLES + shortcut.figures / FIGURES_FOR_A_TABLE {
            return Err(give_up());
        }
        let known = key.1.iter().map(|datum| Known::of(datum.clone()).ok_or_else(give_up));
        let roll = settler.closed(expr, &mut known.collect::<Result<_>>()?)?;
        let listed = settler
            .ctx
            .optionally(TABLE_SECONDS, |ctx| roll.listed(roll.engine(Precision::Auto, ctx)))?;
        let listed = listed.filter(|it| it.unlisted.is_zero() && it.rows.len() <= MOST_PATHS);
        let rows = listed.ok_or_else(give_up)?.rows;
        let Proportions::Counts(ways, all) =
            Mass::proportions(rows.iter().map(|it| &it.1), settler.ctx)?
        else {
            return Err(give_up());
        };
        shortcut.rows += rows.len() * (1 + all.as_words().len() / 8);
        if shortcut.rows > MOST_ROWS {
            shortcut.rows = 0;
            shortcut.tables.clear();
        }
        let rows = rows.into_iter().map(|row| row.0.into()).zip(ways).collect();
        Ok(shortcut.tables.entry(key).or_insert(Rc::new(Ways { rows, all })).clone())
    }

    /// Its ways, and those of all paths through the same tables.
    fn weight(&self) -> (UBig, UBig) {
        let times = |(ways, all): (UBig, UBig), (table, row): &(Rc<Ways<_>>, usize)| {
            (ways * &table.rows[*row].1, all * &table.all)
        };
        self.steps.iter().fold((UBig::ONE, UBig::ONE), times)
    }

    /// Turns to the next path, if there is one.
    fn advance(&mut self) -> bool {
        self.taken = 0;
        while self.steps.pop_if(|(table, row)| *row + 1 == table.rows.len()).is_some() {}
        self.steps.last_mut().map(|(_, row)| *row += 1).is_some()
    }
}

impl Ways<Datum> {
    fn add(&mut self, outcome: Datum, (mut ways, all): (UBig, UBig)) {
        if all != self.all {
            let before = self.all.clone();
            widen_to_multiple(&mut self.all, &all);
            if self.all != before {
                let factor = &self.all / before;
                self.rows.iter_mut().for_each(|row| row.1 *= &factor);
            }
            ways *= &self.all / all;
        }
        match self.rows.binary_search_by(|row| row.0.cmp(&outcome)) {
            Ok(place) => self.rows[place].1 += ways,
            Err(place) => self.rows.insert(place, (outcome, ways)),
        }
    }

    /// The mean of this power of the outcomes, if they are whole numbers.
    fn moment(&self, power: usize) -> Option<RBig> {
        let term = |(outcome, ways): &(Datum, UBig)| {
            Some(IBig::from(outcome.as_number()?.to_i64()?).pow(power) * ways)
        };
        Some(RBig::from_parts(self.rows.iter().map(term).sum::<Option<_>>()?, self.all.clone()))
    }

    fn distance(&self, other: &Self) -> RBig {
        let common = self.rows.iter().filter_map(|(outcome, ways)| {
            let place = other.rows.binary_search_by(|row| row.0.cmp(outcome)).ok()?;
            Some((ways * &other.all).min(&other.rows[place].1 * &self.all))
        });
        let all = &self.all * &other.all;
        RBig::from_parts((&all - common.sum::<UBig>()).into(), all)
    }
}

impl<'a> Settler<'a> {
    /// The exact figure, or `None` if it is left to the solver, which then also reports any fault.
    pub(super) fn by_paths(
        &mut self,
        measure: Measure,
        arguments: &'a [Expr],
        names: &[Known<'a>],
    ) -> Option<Real> {
        let first = &arguments[0];
        let mut shortcut = self.shortcut.take_if(|it| !it.given_up.contains(&first.id))?;
        shortcut.figures += 1;
        let is_test = self.program.types.of(first).is_yes_or_no();
        let mut ways = |expr| self.ways_of(expr, names, &mut shortcut);
        let value = ways(first).and_then(|own| match measure {
            Measure::Prob => Some(Real::from(own.moment(1).filter(|_| is_test)?).into_chance()),
            Measure::Variance => Some((own.moment(2)? - own.moment(1)?.sqr()).into()),
            Measure::Distance => Some(own.distance(&ways(&arguments[1])?).into()),
            _ => Some(own.moment(1)?.into()),
        });
        shortcut.given_up.extend(value.is_none().then_some(first.id));
        self.shortcut = Some(shortcut);
        value
    }

    fn ways_of(
        &mut self,
        expr: &'a Expr,
        names: &[Known<'a>],
        shortcut: &mut Shortcut,
    ) -> Option<Ways<Datum>> {
        let (program, ctx) = (self.program, self.ctx);
        let mut values = vec![Value::Whole(0); names.len()];
        for &place in program.reads.names(expr) {
            values[place as usize] = match &names[place as usize] {
                Known::Number(number) => number.total()?.into(),
                Known::Datum(datum) => datum.clone().into(),
                _ => return None,
            };
        }
        let path = Path { settler: self, shortcut, steps: Vec::new(), taken: 0 };
        let mut run = Run::new(program, path, values, ctx);
        let mut ways = Ways { rows: Vec::new(), all: UBig::ONE };
        for _ in 0..MOST_PATHS {
            run.meter.tick(PATH_NANOSECONDS).ok()?;
            let outcome = run.value(expr, false).ok()?;
            ways.add(outcome.datum(), run.source.weight());
            if !run.source.advance() {
                return Some(ways);
            }
        }
        None
    }
}
