//! Means and variances, from those of the parts wherever there is a formula.

use dashu_base::UnsignedAbs;
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use rustc_hash::FxHashMap;

use super::{
    Addend, Chain, Engine, Form, Interval, Keys, Listing, Quantity, compound, list, node, periodic,
    residues,
};
use crate::context::{Cost, Precision};
use crate::error::Result;
use crate::model::Faces;
use crate::number::{Figure, Float, Fraction, Mass, Total, Weight, gcd};
use crate::pool::{Ranks, rank_sum};
use crate::sum::fair_moments;

/// Rounded figures are held as fractions too, so that no later step loses digits.
#[derive(Debug, Clone)]
pub(crate) struct Moments {
    pub(crate) mean: RBig,
    pub(crate) variance: RBig,
    pub(crate) exact: bool,
}

pub(super) fn ratio(total: Total) -> RBig {
    RBig::from_parts(total.numerator().into(), total.denominator().unsigned_abs().into())
}

impl Moments {
    fn certain(total: Total) -> Self {
        Self { mean: ratio(total), variance: RBig::ZERO, exact: true }
    }

    pub(super) fn from_square(mean: RBig, square: RBig, exact: bool) -> Self {
        Self { variance: (square - mean.sqr()).max(RBig::ZERO), mean, exact }
    }

    /// The mean of the square.
    pub(super) fn square(&self) -> RBig {
        &self.variance + self.mean.sqr()
    }

    /// The sum of a rolled number of rolls.
    fn repeating(&self, body: &Self) -> Self {
        Self {
            mean: &self.mean * &body.mean,
            variance: &self.mean * &body.variance + &self.variance * body.mean.sqr(),
            exact: self.exact && body.exact,
        }
    }

    fn work(&self) -> u64 {
        let words = size_of_val(self.variance.denominator().as_words()) as u64 / 8;
        1000 + words * (1000 + 30 * words)
    }
}

/// `None` where they can only be bounded.
pub(crate) fn of(engine: Engine, value: &Quantity) -> Result<Option<Moments>> {
    let node = match value {
        Quantity::Fixed(total) => return Ok(Some(Moments::certain(*total))),
        Quantity::Rolled(node) => node,
    };
    if let Some(known) = node.moments.get() {
        return Ok(known.as_deref().cloned());
    }
    let moments = match by_formula(engine, value, &node.form)? {
        None if value.is_finite() => of_rows(engine, &*list::remembered(engine, value)?)?,
        moments => moments,
    };
    engine.ctx.tick(moments.as_ref().map_or(0, Moments::work))?;
    Ok(node.moments.get_or_init(|| moments.map(Box::new)).as_deref().cloned())
}

/// Those of the rows of a listing, and how far from them the quantity's own can be.
pub(crate) struct Estimate {
    pub(crate) rows: Moments,
    pub(crate) mean_error: f64,
    pub(crate) variance_error: f64,
}

impl Estimate {
    /// By Hölder's inequality, an event of chance `e` adds at most `|X|_p^k e^(1 - k/p)` to `E[X^k]`.
    /// The errors are infinite if nothing bounds `|X|_p`.
    pub(crate) fn new(rows: Moments, value: &Quantity, listing: &Listing) -> Self {
        const ORDER: f64 = 16.0;
        let (mean, variance) = (rows.mean.to_f64().value(), rows.variance.to_f64().value());
        let size = value.growth().norm(ORDER).min(listing.range().size()) + mean.abs();
        let rarity = listing.unlisted().to_float().ln();
        let share = |power: f64| (rarity * (1.0 - power / ORDER)).exp().max(f64::MIN_POSITIVE);
        let mean_error = size * share(1.0);
        let variance_error = (size * size + variance) * share(2.0) + mean_error * mean_error;
        Self { rows, mean_error, variance_error }
    }

    /// Whether neither error can show in a float.
    pub(crate) fn keeps_digits(&self) -> bool {
        let is_lost_in = |error: f64, figure: &RBig| error <= 1e-18 * figure.to_f64().value().abs();
        is_lost_in(self.mean_error, &self.rows.mean)
            && is_lost_in(self.variance_error, &self.rows.variance)
    }
}

/// Where there is no formula, those of the rows do, once they are near enough.
pub(crate) fn near(
    mut engine: Engine,
    value: &Quantity,
    is_near: impl Fn(&Estimate) -> bool,
) -> Result<Option<Moments>> {
    const MOST_DOUBLINGS: u32 = 8;
    if let Some(moments) = of(engine, value)? {
        return Ok(Some(moments));
    }
    for _ in 0..if value.is_partial() { 1 } else { MOST_DOUBLINGS } {
        let listing = list::remembered(engine, value)?;
        match of_rows(engine, &listing)?.map(|rows| Estimate::new(rows, value, &listing)) {
            Some(it) if is_near(&it) => return Ok(Some(Moments { exact: false, ..it.rows })),
            Some(it) if it.mean_error.is_infinite() || it.mean_error < 1e-40 => break,
            _ => engine.reach *= 2,
        }
    }
    Ok(None)
}

fn by_formula(engine: Engine, value: &Quantity, form: &Form) -> Result<Option<Moments>> {
    let both = |a, b| Ok::<_, crate::error::Error>(of(engine, a)?.zip(of(engine, b)?));
    Ok(match form {
        &Form::Uniform(low, high) => {
            let (mean, variance) = fair_moments(high.abs_diff(low));
            Some(Moments { mean: mean + RBig::from(low), variance, exact: true })
        }
        Form::Listed(_) => None,
        Form::Sum(addends, offset) => sum_moments(engine, addends, *offset)?,
        Form::Mixture(parts) => {
            mixture_moments(engine, parts.iter().map(|(m, v)| (m.clone(), v.clone())))?
        }
        Form::Chain(Chain { length, step }) => {
            let (go, stop) = (length.go.to_ratio(), length.stop.to_ratio());
            let steps = (!stop.is_zero()).then(|| {
                let mean = RBig::from(length.starts) * go / &stop;
                let exact = length.go.is_exact() && length.stop.is_exact();
                Moments { variance: &mean / stop, mean, exact }
            });
            steps.zip(of(engine, step)?).map(|(steps, step)| steps.repeating(&step))
        }
        Form::Repeated(count, body) => both(count, body)?.map(|(n, body)| n.repeating(&body)),
        Form::Product(a, b) => both(a, b)?.map(|(a, b)| {
            Moments::from_square(&a.mean * &b.mean, a.square() * b.square(), a.exact && b.exact)
        }),
        Form::Drawn(deck, hand) => drawn_moments(engine, deck, *hand)?,
        Form::Lazy(lazy) => lazy.moments(engine)?,
        _ if value.is_narrow(engine) => None,
        Form::Rounded(function, inner) => residues::rounded_moments(engine, *function, inner)?,
        Form::Ranked(items, ranks) if value.is_finite() => fair_pool_moments(engine, items, ranks)?,
        Form::Ranked(items, ranks) => periodic::moments_of(engine, items, ranks)?,
        Form::Slice(..) if value.is_finite() => None,
        Form::Slice(whole, mass) => tail_moments(engine, whole, mass, value.range().interval())?,
    })
}

/// Of the rows alone, as if they were the whole; `None` if there are none.
pub(crate) fn of_rows(engine: Engine, listing: &Listing) -> Result<Option<Moments>> {
    let Keys::Over(unit) = listing.keys else { return of_fractions(engine, listing) };
    let as_ratio = |figure: &Figure| match figure.fraction() {
        Some(fraction) => fraction.to_ratio(),
        None => RBig::try_from(figure.value()).unwrap_or_default(),
    };
    Ok(listing.table.moments(engine.ctx)?.map(|(mean, variance)| Moments {
        mean: as_ratio(&mean) / RBig::from(unit),
        variance: as_ratio(&variance) / RBig::from(unit).sqr(),
        exact: mean.is_exact(),
    }))
}

/// Of rows whose totals have no common denominator that fits a word. They are added up over a long
/// one, so that only the sums need reducing.
fn of_fractions(engine: Engine, listing: &Listing) -> Result<Option<Moments>> {
    let (table, ctx) = (&listing.table, engine.ctx);
    let mut by_denominator = FxHashMap::<i64, [IBig; 2]>::default();
    let _memory = ctx.reserve(table.len() as u64 * (150 + 32 * table.words()))?;
    // A chance in floats is a whole number of the smallest step of any of them.
    let chance = |(_, chance): (_, Float)| RBig::try_from(chance.to_f64()).unwrap_or_default();
    let counts: Vec<UBig> = match table.is_exact() {
        true => table.rows::<UBig>()?.map(|row| row.1).collect(),
        false => {
            let chances: Vec<_> = table.rows::<Float>()?.map(chance).collect();
            let step = chances.iter().map(RBig::denominator).max().cloned().unwrap_or_default();
            chances
                .iter()
                .map(|it| it.numerator().unsigned_abs() * (&step / it.denominator()))
                .collect()
        }
    };
    for (total, count) in listing.totals().zip(&counts) {
        ctx.tick(100)?;
        let [sum, squares] = by_denominator.entry(total.denominator()).or_default();
        let term = IBig::from(total.numerator()) * count;
        *squares += &term * total.numerator();
        *sum += term;
    }
    // Several denominators mostly have a common one that fits a word, which spares long divisions.
    let mut groups = Vec::<(u64, [IBig; 2])>::new();
    for (denominator, [own, own_squares]) in by_denominator {
        ctx.tick(150)?;
        let denominator = denominator.unsigned_abs();
        if let Some((shared, [sum, squares])) = groups.last_mut()
            && let missing = denominator / gcd(*shared, denominator)
            && let Some(both) = shared.checked_mul(missing)
        {
            let [theirs, mine] = [missing, both / denominator].map(u128::from);
            *sum = std::mem::take(sum) * theirs + own * mine;
            *squares = std::mem::take(squares) * (theirs * theirs) + own_squares * (mine * mine);
            *shared = both;
        } else {
            groups.push((denominator, [own, own_squares]));
        }
    }
    let mut common = UBig::ONE;
    for &(denominator, _) in &groups {
        ctx.tick(20 + 10 * common.words())?;
        let missing = denominator / gcd(&common % denominator, denominator);
        if missing > 1 {
            common *= missing;
        }
    }
    let (square, mut sum, mut squares) = (common.sqr(), IBig::ZERO, IBig::ZERO);
    for (denominator, [own, own_squares]) in groups {
        ctx.tick(100 + 10 * square.words() * table.words())?;
        let denominator = UBig::from(denominator);
        sum += own * (&common / &denominator);
        squares += own_squares * (&square / denominator.sqr());
    }
    let whole: UBig = counts.iter().sum();
    ctx.admit(Cost::new(100.0 * (square.words() as f64).powi(2), 0.0))?;
    Ok((!whole.is_zero()).then(|| {
        let mean = RBig::from_parts(sum, common * &whole);
        Moments::from_square(mean, RBig::from_parts(squares, square * whole), table.is_exact())
    }))
}

fn sum_moments(engine: Engine, addends: &[Addend], offset: Total) -> Result<Option<Moments>> {
    let mut sum = Moments::certain(offset);
    for Addend { scale, count, value } in addends {
        let Some(each) = of(engine, value)? else { return Ok(None) };
        engine.ctx.tick(sum.work())?;
        let (scale, count) = (ratio(*scale), RBig::from(*count));
        sum.variance += each.variance * scale.sqr() * &count;
        sum.mean += each.mean * scale * count;
        sum.exact &= each.exact;
    }
    Ok(Some(sum))
}

fn mixture_moments(
    engine: Engine,
    parts: impl Iterator<Item = (Mass, Quantity)>,
) -> Result<Option<Moments>> {
    // Until the end, `sums.variance` holds the sum of squares.
    let (mut sums, mut whole) = (Moments::certain(Total::ZERO), RBig::ZERO);
    for (mass, part) in parts {
        let Some(each) = of(engine, &part)? else { return Ok(None) };
        engine.ctx.tick(sums.work())?;
        let share = mass.to_ratio();
        sums.variance += each.square() * &share;
        sums.mean += each.mean * &share;
        sums.exact &= each.exact && mass.is_exact();
        whole += share;
    }
    Ok(Some(Moments::from_square(sums.mean / &whole, sums.variance / whole, sums.exact)))
}

/// The endless end of a quantity: the whole, less the rows before it.
fn tail_moments(
    engine: Engine,
    whole: &Quantity,
    mass: &Mass,
    interval: Interval,
) -> Result<Option<Moments>> {
    /// Subtracting in floats leaves too few digits of a rarer tail.
    const RAREST_SUBTRACTED: f64 = 0.01;
    let head = match interval.to.total() {
        None => Interval::up_to(interval.from),
        Some(_) => Interval::beyond(interval.to),
    };
    let listing = list::across(engine, whole, head)?;
    let rows = of_rows(engine, &listing.with_rows(listing.window(head)))?;
    let Some(all) = of(engine, whole)? else { return Ok(None) };
    let Some(rows) = rows else { return Ok(Some(all)) };
    let exact = all.exact && rows.exact && mass.is_exact();
    if !exact && mass.to_float().to_f64() < RAREST_SUBTRACTED {
        return Ok(None);
    }
    let (share, before) = (mass.to_ratio(), mass.complement().to_ratio());
    let square = (all.square() - rows.square() * &before) / &share;
    Ok(Some(Moments::from_square((all.mean - rows.mean * before) / share, square, exact)))
}

/// `n` of `N` cards have `n (N - n) / (N - 1)` times the variance of one.
fn drawn_moments(engine: Engine, deck: &Faces, hand: u64) -> Result<Option<Moments>> {
    let share = Fraction::new(UBig::from(hand) * (deck.count() - hand), (deck.count() - 1).into());
    Ok(of(engine, &compound::die_with(engine, deck)?)?.map(|card| Moments {
        mean: card.mean * RBig::from(hand),
        variance: card.variance * share.to_ratio(),
        exact: card.exact,
    }))
}

/// For `n` fair dice with `s` faces, `s^n` times the mean of the total or of its square is a
/// polynomial in `s` of degree at most `n + 2`. So a few small dice give it for any `s`.
fn fair_pool_moments(
    engine: Engine,
    items: &[(u64, Quantity)],
    ranks: &Ranks,
) -> Result<Option<Moments>> {
    /// The small pools then take about a second in all.
    const MOST_DICE: u64 = 60;
    let [(dice @ ..=MOST_DICE, die)] = items else { return Ok(None) };
    let Some((low, high)) = die.uniform().filter(|_| die.rows() > engine.tuning.many_faces) else {
        return Ok(None);
    };
    engine
        .ctx
        .explain(|| "mean and variance of a pool: a polynomial in the size of its dice".into());
    let (sides, nodes) = (IBig::from(high) - low + 1u8, *dice as i64 + 3);
    let (mut first, mut second) = (RBig::ZERO, RBig::ZERO);
    for node in 1..=nodes {
        let small = list::of(engine, &node::fair_die(engine, 0, node - 1)?)?;
        let table = rank_sum(&[(*dice, &small.table)], ranks.runs(), Precision::Exact, engine.ctx)?;
        let Some(moments) = of_rows(engine, &table.into())? else { return Ok(None) };
        let others = (1..=nodes).filter(|&other| other != node);
        let basis = others.fold(RBig::from(node).pow(*dice as isize), |product, other| {
            product * RBig::from(&sides - other) / RBig::from(node - other)
        });
        second += moments.square() * &basis;
        first += moments.mean * basis;
    }
    let ways = RBig::from(sides).pow(*dice as isize);
    let mut moments = Moments::from_square(first / &ways, second / ways, true);
    moments.mean += RBig::from(low) * RBig::from(ranks.counted());
    Ok(Some(moments))
}
