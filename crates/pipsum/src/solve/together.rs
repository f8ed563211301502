//! Names that are all bound at once, by calculating the body for each way that their rolls can fall.
//!
//! Taking names one by one is far quicker where cases merge or ranges settle them, and some ten
//! times slower where they do not. Which it will be cannot be told beforehand, so that is tried
//! first, for a share of the time that this takes.

use std::rc::Rc;

use super::{Ask, Flow, Solver, Spread, Stop, evaluate, spread, whole};
use crate::context::{Cost, Occasion, Precision};
use crate::error::ErrorKind;
use crate::model::Expr;
use crate::number::{Float, Mass, WORD_BITS};
use crate::quantity::{Interval, Listing, Quantity, lazy, list, node};
use crate::table::Table;

const CASE_NANOSECONDS: f64 = 20.0;

/// Nothing is planned for names that take less than a share of this.
pub(super) const SHORTEST_SECONDS: f64 = 5e-3;

/// With fewer endless rolls or cases, taking them one by one stays quick, and settles more of what
/// lies out of reach.
const FEWEST_ENDLESS: usize = 3;
const FEWEST_ENDLESS_CASES: f64 = 2e4;

/// Most ways for endless rolls to fall are far rarer than what one of them leaves out of reach. Those
/// below this share of that are left out too, and add little to it.
const RAREST_SHARE: f64 = 1e-5;

pub(super) struct Together {
    rolls: Vec<Quantity>,
    listings: Vec<Rc<Listing>>,
    /// What this method is taken to cost.
    pub(super) seconds: f64,
}

impl Together {
    /// `None` unless the rolls are of whole numbers, and few enough to go through.
    pub(super) fn plan(solver: &Solver, named: &[Spread]) -> Flow<Option<Self>> {
        let engine = solver.engine;
        let is_short =
            |roll: &Quantity| !roll.is_finite() || roll.rows() <= engine.tuning.wide_rows;
        let rolls =
            named.iter().map(|it| it.as_number().filter(|it| it.unit() == Some(1) && is_short(it)));
        let Some(rolls) = rolls.collect::<Option<Vec<_>>>() else { return Ok(None) };
        let is_finite = rolls.iter().all(Quantity::is_finite);
        let rolled = rolls.iter().filter(|roll| roll.fixed().is_none()).count();
        if !is_finite && (engine.precision == Precision::Exact || rolled < FEWEST_ENDLESS) {
            return Ok(None);
        }
        let listings = rolls.iter().map(|roll| list::remembered(engine, roll));
        let listings = listings.collect::<Result<Vec<_>, _>>()?;
        let cases: f64 = listings.iter().map(|listing| listing.table.len() as f64).product();
        let cost = Cost::new(CASE_NANOSECONDS * cases, 0.0);
        let fits_word = listings.iter().map(|it| it.table.bits()).sum::<f64>() <= WORD_BITS;
        // An endless roll may lose exact rows here, which are worth a wait.
        let least = if is_finite { 0.0 } else { Occasion::Once.allowance() };
        let suits = engine.ctx.fits(cost)
            && if is_finite { fits_word } else { cases >= FEWEST_ENDLESS_CASES };
        Ok(suits.then_some(Self { rolls, listings, seconds: cost.seconds.max(least) }))
    }

    /// The total of the body; `None` if some case meets a fraction or a fault.
    pub(super) fn total(&self, solver: &mut Solver, body: &Expr) -> Flow<Option<Spread>> {
        let (engine, height) = (solver.engine, solver.names.len());
        let tables: Vec<_> = self.listings.iter().map(|listing| &listing.table).collect();
        solver.names.resize(height + tables.len(), Spread::ZERO);
        let unlisted = self.listings.iter().map(|listing| listing.unlisted().to_float()).max();
        let rarest = unlisted.unwrap_or_default() * Float::new(RAREST_SHARE);
        let table = Table::combine_all(&tables, rarest, engine.ctx, &mut |keys| {
            for (place, &key) in keys.iter().enumerate() {
                solver.names[height + place] = self.listings[place].keys.total(key).into();
            }
            whole::total(solver, body)
        });
        solver.names.truncate(height);
        let Some((table, left_out)) = table? else { return Ok(None) };
        engine.ctx.explain(|| "names: every way for their rolls to fall".into());

        // Some roll may be the first that lies out of reach.
        let (mut parts, mut within, mut rolls) = (Vec::new(), Mass::ONE, self.rolls.clone());
        for (place, listing) in
            self.listings.iter().enumerate().filter(|it| !it.1.leftovers.is_empty())
        {
            let whole = &self.rolls[place];
            for beyond in &listing.leftovers {
                let (range, growth) =
                    (beyond.range.within(whole.range()), whole.growth().given(&beyond.mass));
                rolls[place] = node::unknown(engine, range, growth)?;
                parts.push((beyond.mass.times(&within), outline(solver, &rolls, body)?));
            }
            rolls[place] = lazy::given_listed(engine, listing)?;
            within = within.times(&listing.listed_mass(Interval::ALL, engine.ctx)?);
        }
        let listing = Listing::from(table);
        if !left_out.is_zero() {
            let (mass, all) =
                (Mass::Float(left_out), outline(solver, &self.rolls, body)?.number()?);
            let rare = node::unknown(engine, all.range(), all.growth().given(&mass))?;
            parts.push((mass, rare.into()));
        }
        let listed = listing.listed_mass(Interval::ALL, engine.ctx)?;
        parts.push((listed, lazy::given_listed(engine, &listing)?.into()));
        debug_assert!(
            (Mass::total(parts.iter().map(|part| &part.0)).to_float().to_f64() - 1.0).abs() < 1e-11
        );
        Ok(Some(spread::mix(solver, parts)?))
    }
}

/// With each use of a name taken for a separate roll, the body is right only in its range and growth.
fn outline(solver: &mut Solver, rolls: &[Quantity], body: &Expr) -> Flow {
    if let [first, rest @ ..] = rolls {
        let (range, growth) = (first.range(), first.growth());
        let named = node::unknown(solver.engine, range, growth)?;
        return solver.with_name(named.into(), |solver| outline(solver, rest, body));
    }
    Ok(match evaluate::value(solver, body, Ask::TOTAL) {
        Err(Stop::Failed(error)) if error.kind() != ErrorKind::Cancelled => {
            spread::anything(solver)?
        }
        result => spread::blurred(solver, [&result?])?,
    })
}
