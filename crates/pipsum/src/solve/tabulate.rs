//! The last names of a formula that only calculates: their totals go straight into a table.

use super::names::Binder;
use super::pieces::bounds_only;
use super::{Ask, Solver, Spread, certain, evaluate, spread};
use crate::context::Precision;
use crate::error::Result;
use crate::model::{Datum, Expr};
use crate::number::{Float, Mass, Total};
use crate::quantity::{Interval, Quantity, lazy, list, node};

/// Most ways for several endless rolls to fall are far rarer than what one of them leaves out of
/// reach. Those below this share of that are left out too, and add little to it.
const RAREST_SHARE: f64 = 1e-5;

/// Up to this reach none is left out, so that the rows that people ask about stay exact.
const WHOLE_REACH: u64 = 48;

/// Taking one total of a name as a case of its own costs about as much as calculating this many rows.
const ROWS_PER_CASE: f64 = 500.0;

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

    /// The roll of the last name, if the `whole` roll of the one before it should go into the same table.
    /// An endless one should inside a third, whose every total would otherwise need a table for each
    /// of its own. A finite one should if the last roll is short.
    pub(super) fn partner(
        &self,
        solver: &mut Solver,
        whole: &Quantity,
    ) -> Result<Option<Quantity>> {
        let (reads, scope) = (&solver.program.reads, solver.scope());
        let next = scope.len() as u32;
        let reads_both =
            |expr: &Expr| [next, next + 1].iter().all(|place| reads.names(expr).contains(place));
        let is_known = |&place: &u32| matches!(scope.get(place as usize), Some(Spread::Sure(_)));
        let is_inside = self.rarity.is_some() && solver.engine.precision != Precision::Exact;
        let suits = if whole.is_finite() { whole.is_narrow(solver.engine) } else { is_inside }
            && self.only_calculates(solver, 2)
            && (self.terms.is_empty() || self.terms.iter().any(|term| reads_both(&term.1.expr)));
        let last = match self.written.last().map(|it| &it.value) {
            _ if !suits => return Ok(None),
            None => self.passed[self.len() - 1].clone(),
            Some(value) if reads.as_pool(value) || !reads.names(value).iter().all(is_known) => {
                return Ok(None);
            }
            Some(value) => solver
                .with_name(Spread::ZERO, |solver| evaluate::value(solver, value, Ask::TOTAL))?,
        };
        Ok(last.as_number().filter(|last| match whole.is_finite() {
            true => last.is_finite() && last.rows() <= ROWS_PER_CASE,
            false => !last.is_finite(),
        }))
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
        let table = lazy::calculated(engine, &listings, rarest, &mut |totals| {
            solver.names.truncate(height);
            solver.names.extend(totals.iter().map(|&total| Spread::from(total)));
            self.calculate(solver, due, ask)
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

    /// With all the names known. The terms that were due earlier have been added already.
    fn calculate(&self, solver: &mut Solver, due: usize, ask: Ask) -> Result<Option<Total>> {
        let mut number = |expr: &Expr| {
            if let Some(Datum::Number(total)) = certain::calculated(solver, expr, ask.pool)? {
                return Ok(Some(total));
            }
            match evaluate::value(solver, expr, ask) {
                Ok(Spread::Sure(Datum::Number(total))) => Ok(Some(total)),
                other => other.map(|_| None),
            }
        };
        if self.terms.is_empty() {
            return number(self.body);
        }
        let mut sum = Total::ZERO;
        for (_, term) in self.terms.iter().filter(|term| term.0 >= due) {
            let add = if term.subtracted { Total::checked_sub } else { Total::checked_add };
            let Some(more) = number(&term.expr)?.and_then(|own| add(sum, own)) else {
                return Ok(None);
            };
            sum = more;
        }
        Ok(Some(sum))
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
