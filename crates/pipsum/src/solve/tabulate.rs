//! The last names of a formula that only calculates: their totals go straight into a table.

use rustc_hash::FxHashSet;

use super::names::Binder;
use super::pieces::bounds_only;
use super::{Ask, Solver, Spread, certain, evaluate, spread};
use crate::context::Precision;
use crate::error::Result;
use crate::model::{Datum, Expr, Type};
use crate::number::{Float, Mass, Total};
use crate::quantity::{Interval, Quantity, lazy, list, node};

/// Most ways for several endless rolls to fall are far rarer than what one of them leaves out of
/// reach. Those below this share of that are left out too, and add little to it.
const RAREST_SHARE: f64 = 1e-5;

/// Up to this reach none is left out, so that the rows that people ask about stay exact.
const WHOLE_REACH: u64 = 48;

/// Taking one total of a name as a case of its own costs about as much as calculating this many rows.
const ROWS_PER_CASE: f64 = 500.0;

/// The most names in one table, and the fewest totals of the first that repay two trials.
const MOST_TOGETHER: usize = 4;
const FEWEST_JUDGED: usize = 24;

/// What a row of a table takes, for each node of the formula.
const NANOSECONDS_PER_NODE: f64 = 3.0;

impl Binder<'_> {
    /// Whether so many names are left to bind, and the body only calculates with them and known ones.
    pub(super) fn only_calculates(&self, solver: &Solver, left: usize) -> bool {
        let (reads, scope) = (&solver.program.reads, solver.scope());
        let is_known =
            |&place: &u32| scope.get(place as usize).is_none_or(|it| matches!(it, Spread::Sure(_)));
        scope.len() + left == self.start + self.len()
            && solver.engine.tuning.merge_cases
            && reads.is_arithmetic(self.body)
            && reads.names(self.body).iter().all(is_known)
    }

    /// The rolls of the later names, if a piece of the next one's whole roll should go into one table
    /// with them. An endless one should inside a third, whose every total would otherwise need a table
    /// for each of its own. A finite one should where that is quicker than taking its totals singly.
    pub(super) fn partners(
        &mut self,
        solver: &mut Solver,
        [piece, whole]: [&Quantity; 2],
        due: usize,
        ask: Ask,
    ) -> Result<Option<Vec<Quantity>>> {
        let (reads, next) = (&solver.program.reads, solver.scope().len());
        let (first, left) = (next + 1 - self.start, self.start + self.len() - next);
        let is_inside = self.rarity.is_some() && solver.engine.precision != Precision::Exact;
        let suits = match whole.is_finite() {
            true => whole.is_narrow(solver.engine) && left <= MOST_TOGETHER,
            false => is_inside && left == 2,
        };
        if !suits || left < 2 || !self.only_calculates(solver, left) {
            return Ok(None);
        }
        let mut later = Vec::new();
        for place in first..self.len() {
            let is_known =
                |&it: &u32| matches!(solver.scope().get(it as usize), Some(Spread::Sure(_)));
            let roll = match self.written.get(place).map(|it| &it.value) {
                None => self.passed[place].clone(),
                Some(value) if reads.as_pool(value) || !reads.names(value).iter().all(is_known) => {
                    return Ok(None);
                }
                Some(value) => {
                    let height = solver.names.len();
                    solver.names.resize(height + 1 + place - first, Spread::ZERO);
                    let roll = evaluate::value(solver, value, Ask::TOTAL);
                    solver.names.truncate(height);
                    roll?
                }
            };
            later.extend(roll.as_number().filter(|it| it.is_finite() == whole.is_finite()));
        }
        let reads_all =
            |expr: &Expr| (next..next + left).all(|it| reads.names(expr).contains(&(it as u32)));
        let is_joint = self.terms.is_empty() || self.terms.iter().any(|it| reads_all(&it.1.expr));
        let rows: f64 = later.iter().map(Quantity::rows).product();
        let is_quicker = later.len() + 1 == left
            && (is_joint && (!whole.is_finite() || rows <= ROWS_PER_CASE)
                || whole.is_finite() && self.are_cases_slower(solver, piece, rows, due, ask)?);
        Ok(is_quicker.then_some(later))
    }

    /// Whether the totals of the next name take more work singly than so many rows each would, to
    /// judge by one of them. Those that leave the same to do count as one.
    fn are_cases_slower(
        &mut self,
        solver: &mut Solver,
        piece: &Quantity,
        rows: f64,
        due: usize,
        ask: Ask,
    ) -> Result<bool> {
        let totals = spread::totals(solver, piece)?;
        if totals.len() < FEWEST_JUDGED {
            return Ok(false);
        }
        // The first trial also does what all cases share.
        let mut work = 0.0;
        for (_, total) in [1, 2].map(|third| &totals[third * totals.len() / 3]) {
            let before = solver.seconds_worked();
            self.with(solver, total.clone(), due, ask)?;
            work = 1e9 * (solver.seconds_worked() - before);
        }
        let row = NANOSECONDS_PER_NODE * self.body.descendants().count() as f64;
        let break_even = totals.len() as f64 * rows * row / work;
        let (mut cases, bound) = (FxHashSet::default(), solver.scope().len() + 1 - self.start);
        for (_, total) in totals.iter().filter(|_| break_even < totals.len() as f64) {
            cases.insert(solver.with_name(total.clone(), |solver| self.key(solver, bound))?);
        }
        Ok(cases.len() as f64 > break_even)
    }

    /// The result for the last names, which have these rolls; `None` if it is not always a number.
    #[inline(never)]
    pub(super) fn tabulate(
        &mut self,
        solver: &mut Solver,
        rolls: &[Quantity],
        due: usize,
        ask: Ask,
    ) -> Result<Option<Spread>> {
        let (engine, height) = (solver.engine, solver.names.len());
        let listings = rolls.iter().map(|roll| list::remembered(engine, roll));
        let listings = listings.collect::<Result<Vec<_>>>()?;
        let unlisted = listings.iter().map(|listing| listing.unlisted().to_float()).max();
        let rarest = match unlisted.zip(self.rarity).filter(|_| engine.reach > WHOLE_REACH) {
            Some((unlisted, rarity)) => unlisted * Float::new(RAREST_SHARE) / rarity,
            None => Float::default(),
        };
        // The terms that were due earlier have been added already.
        let terms = self.terms.iter().filter(|term| term.0 >= due);
        let terms = terms.map(|(_, term)| (&term.expr, term.subtracted));
        let terms: Vec<_> =
            terms.chain(self.terms.is_empty().then_some((self.body, false))).collect();
        let may_be_pool = ask.pool && solver.program.types.of(self.body).can_be(Type::POOL);
        solver.names.resize(height + rolls.len(), Spread::ZERO);
        let table = lazy::calculated(engine, &listings, rarest, &mut |totals| {
            for (name, &total) in solver.names[height..].iter_mut().zip(totals) {
                if let Spread::Sure(Datum::Number(own)) = name {
                    *own = total;
                }
            }
            let sum = if may_be_pool { None } else { certain::sum(solver, &terms)? };
            if sum.is_some() { Ok(sum) } else { sum_in_general(solver, &terms, ask) }
        });
        solver.names.truncate(height);
        let Some((listing, left_out)) = table? else { return Ok(None) };
        self.note_table(listing.table.len());

        // Some roll may be the first that lies out of reach.
        let (mut parts, mut within, mut known) = (Vec::new(), Mass::ONE, rolls.to_vec());
        for (place, listing) in listings.iter().enumerate().filter(|it| !it.1.leftovers.is_empty())
        {
            let whole = &rolls[place];
            for beyond in &listing.leftovers {
                let growth = whole.growth().given(&beyond.mass);
                known[place] = node::unknown(engine, beyond.range.within(whole.range()), growth)?;
                parts.push((beyond.mass.times(&within), self.rough(solver, &known, due)?));
            }
            known[place] = node::unknown(
                engine,
                listing.listed_range().unwrap_or(whole.range()),
                whole.growth(),
            )?;
            within = within.times(&listing.listed_mass(Interval::ALL, engine.ctx)?);
        }
        if !left_out.is_zero() {
            let (mass, all) = (Mass::Float(left_out), self.rough(solver, rolls, due)?.number()?);
            let rare = node::unknown(engine, all.range(), all.growth().given(&mass))?;
            parts.push((mass, rare.into()));
        }
        if !listing.table.is_empty() {
            let listed = listing.listed_mass(Interval::ALL, engine.ctx)?;
            parts.push((listed, lazy::given_listed(engine, &listing)?.into()));
        }
        Ok(Some(spread::mix(solver, parts)?))
    }

    /// With the names known only by the ranges and growths of these rolls.
    fn rough(&mut self, solver: &mut Solver, rolls: &[Quantity], due: usize) -> Result<Spread> {
        if let [first, rest @ ..] = rolls {
            let named = node::unknown(solver.engine, first.range(), first.growth())?;
            return solver.with_name(named.into(), |solver| self.rough(solver, rest, due));
        }
        let result = self.after(solver, due, Ask::TOTAL);
        bounds_only(solver, result)
    }
}

/// Also meets the fault that stops a quick sum.
#[inline(never)]
fn sum_in_general(solver: &mut Solver, terms: &[(&Expr, bool)], ask: Ask) -> Result<Option<Total>> {
    let mut sum = Some(Total::ZERO);
    for &(term, subtracted) in terms {
        let add = if subtracted { Total::checked_sub } else { Total::checked_add };
        let own = evaluate::value(solver, term, ask)?.as_sure().and_then(|it| it.as_number());
        sum = sum.zip(own).and_then(|(sum, own)| add(sum, own));
    }
    Ok(sum)
}
