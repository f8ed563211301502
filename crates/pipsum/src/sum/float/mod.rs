//! Chances in floating point, at any size, each with a bound on its error.
//!
//! The trapezoid rule answers where the sum is smooth. Where it is not, a reduction turns the question
//! into several about simpler sums, and so on down. Every result is a [`Ball`], and one that is too
//! wide is thrown away for the next method's.

pub(crate) mod ball;
mod circle;
mod envelope;
mod lanes;
mod peak;
mod peel;
mod polynomial;
mod product;
mod reduction;
pub(crate) mod series;
mod sieve;
mod spectrum;
mod split;
mod survey;
mod tilt;
mod walk;

use std::ops::Range;

pub(crate) use peak::likeliest;
pub(crate) use reduction::{Reduction, reductions};

use self::ball::Ball;
use self::polynomial::MOST_POLES;
use self::series::{PowerSeries, visit};
use self::spectrum::{Spectrum, node};
use self::survey::{ARC_IN_NODES, Serves, Survey, most_nodes};
use self::tilt::{Saddle, exp};
use crate::context::{Context, Cost};
use crate::error::Result;
use crate::number::Float;

/// The trapezoid rule is always preferred to a reduction when it takes no longer than this.
pub(crate) const LEAST_PATIENCE: f64 = 4e5;
/// No term of a reduction takes fewer nanoseconds.
const LEAST_TERM_WORK: f64 = 3000.0;
/// The error bound aimed for, relative to the result. The error itself is far smaller as a rule.
pub(crate) const USUAL: f64 = 1e-15;
/// The aim after cancellation, or to settle a close comparison: about all that double-doubles hold.
pub(crate) const FINEST: f64 = 1e-28;
/// The widest relative error bound that counts as an answer.
const WIDEST: f64 = 2e-13;
/// Keeps the recursion well inside a small stack.
const MOST_DEPTH: u32 = 160;

/// How good a result has to be, and how long the trapezoid rule may take over it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Aim {
    pub(crate) relative: f64,
    /// An absolute error that is too small to matter to the caller.
    pub(crate) slack: Float,
    /// In nanoseconds.
    pub(crate) patience: f64,
}

impl Aim {
    fn is_met(&self, ball: &Ball, relative: f64) -> bool {
        ball.fits_float() && ball.error() <= ball.magnitude() * Float::new(relative) + self.slack
    }

    /// The absolute error that is of no matter beside `sum`.
    fn beside(&self, sum: &Ball) -> Float {
        self.slack + sum.magnitude() * Float::new(self.relative)
    }

    /// The aim for one of so many terms, where those so far add up to `sum`.
    fn for_term(&self, terms: f64, sum: &Ball) -> Self {
        Self { slack: self.beside(sum) / Float::new(8.0 * terms), ..*self }
    }
}

/// One attempt at a coefficient, which gives up (`None`) when its work runs out.
pub(crate) struct FloatSolver<'a> {
    ctx: &'a Context,
    /// In estimated nanoseconds.
    work_left: f64,
    depth: u32,
    /// The kinds of method that were tried, in words.
    pub(crate) methods: Vec<&'static str>,
}

impl<'a> FloatSolver<'a> {
    pub(crate) fn new(work: f64, ctx: &'a Context) -> Self {
        Self { ctx, work_left: work, depth: 0, methods: Vec::new() }
    }

    pub(crate) fn coefficient(&mut self, series: PowerSeries, aim: Aim) -> Result<Option<Ball>> {
        if !self.spend(visit(&series))? || self.depth == MOST_DEPTH {
            return Ok(None);
        }
        let Some(series) = series.simplified() else { return Ok(Some(Ball::ZERO)) };
        if let Some(value) = series.without_dice() {
            return Ok(Some(value));
        }
        self.depth += 1;
        let value = self.by_best_method(series, aim);
        self.depth -= 1;
        value
    }

    fn by_best_method(&mut self, mut series: PowerSeries, aim: Aim) -> Result<Option<Ball>> {
        if (1..=MOST_POLES).contains(&series.poles) && series.is_above_mean() {
            let reflected = self.checked(aim, |solver, aim| solver.reflect(&series, aim))?;
            // Poles with a step are only worth having where their waves vanish.
            if reflected.is_some() || series.pole_step > 1 {
                return Ok(reflected);
            }
        }
        if series.needs_mirror() {
            series = series.mirrored();
        }
        self.spend(8.0 * visit(&series))?;
        let saddle = series.saddle();
        // With a pole, no total has more of the tilted chance than the pole's first term has.
        let most = if series.poles == 0 {
            1.0
        } else {
            -(saddle.theta * series.pole_step as f64).exp_m1()
        };
        let bound = exp(series.ln_bound_at(&saddle)) * Float::new(most);
        if bound <= aim.slack {
            return Ok(Some(Ball::within(bound)));
        }
        if let Some(value) = self.integrate(&series, &saddle, aim)? {
            return Ok(Some(value));
        }
        for (terms, reduction) in reductions(&series, saddle.theta) {
            if !self.affords(LEAST_TERM_WORK * terms) {
                continue;
            }
            let aim = Aim { patience: (aim.patience / terms).max(LEAST_PATIENCE), ..aim };
            let value = self.checked(aim, |solver, aim| solver.reduce(&series, &reduction, aim))?;
            if value.is_some() {
                return Ok(value);
            }
        }
        Ok(None)
    }

    pub(crate) fn reduce(
        &mut self,
        series: &PowerSeries,
        reduction: &Reduction,
        aim: Aim,
    ) -> Result<Option<Ball>> {
        match *reduction {
            Reduction::Peel(which) => self.peel(series, which, aim),
            Reduction::Sieve { step } => self.sieve(series, step, aim),
            Reduction::Split { group, classes } => self.split(series, group, classes, aim),
        }
    }

    /// Runs a method, once more at the finest aim if cancellation spoilt it, and judges the result.
    fn checked(
        &mut self,
        aim: Aim,
        method: impl Fn(&mut Self, Aim) -> Result<Option<Ball>>,
    ) -> Result<Option<Ball>> {
        let Some(mut value) = method(self, aim)? else { return Ok(None) };
        if !aim.is_met(&value, 50.0 * aim.relative) && aim.relative > FINEST {
            value = method(self, Aim { relative: FINEST, ..aim })?.unwrap_or(value);
        }
        Ok(aim.is_met(&value, WIDEST).then_some(value))
    }

    fn integrate(
        &mut self,
        series: &PowerSeries,
        saddle: &Saddle,
        aim: Aim,
    ) -> Result<Option<Ball>> {
        let steeper = &series.steeper_than(saddle);
        let ln_bound = series.ln_bound_at(steeper);
        let loss = (ln_bound - series.ln_bound_at(saddle)).clamp(0.0, 5.0).exp();
        // A term that barely matters needs few digits.
        let needed = (aim.slack / exp(ln_bound)).to_f64() * steeper.breadth() / 2.0;
        self.checked(aim, |solver, aim| {
            let tolerance = (aim.relative / loss).max(needed);
            match solver.spectrum(series, steeper, Serves::Target, tolerance, aim.patience)? {
                Some(spectrum) => spectrum.coefficient(series.target, solver.ctx),
                None => Ok(None),
            }
        })
    }

    fn spectrum(
        &mut self,
        series: &PowerSeries,
        saddle: &Saddle,
        serves: Serves,
        tolerance: f64,
        patience: f64,
    ) -> Result<Option<Spectrum>> {
        let node = node(series);
        let most = most_nodes(series, patience);
        let (survey, arcs) = Survey::new(series, saddle, serves, tolerance, most, self.ctx)?;
        self.work_left -= node * (ARC_IN_NODES * arcs) as f64;
        let Some(survey) = survey else { return Ok(None) };
        let work = node * survey.nodes as f64;
        if !self.ctx.fits(Cost::new(work, 64.0 * survey.nodes as f64)) {
            return Ok(None);
        }

        self.note("the trapezoid rule at the saddle point");
        let spectrum = Spectrum::new(series, saddle, survey, self.ctx)?;
        self.work_left -= spectrum.work + 30.0 * visit(series);
        Ok(Some(spectrum))
    }

    /// Gives `emit` the first coefficients of `targets`, as many as one rule serves, and returns the
    /// next target. The series has no poles, and the targets do not pass its mean.
    pub(crate) fn run(
        &mut self,
        series: &mut PowerSeries,
        targets: Range<i128>,
        patience: f64,
        emit: impl FnMut(i128, Float) -> Result<()>,
    ) -> Result<i128> {
        // Aiming a little ahead puts the first target on the near slope, which doubles the run.
        series.target = targets.start;
        let ahead = series.saddle().tilted.variance.sqrt() as i128;
        series.target = (targets.start + ahead).min(targets.end - 1);
        match self.spectrum(series, &series.saddle(), Serves::Bulk, USUAL, patience)? {
            Some(spectrum) => spectrum.run(targets, WIDEST / 2.0, self.ctx, emit),
            None => Ok(targets.start),
        }
    }

    /// Accounts for work, and says whether any is left.
    fn spend(&mut self, work: f64) -> Result<bool> {
        self.ctx.tick(work as u64)?;
        self.work_left -= work;
        Ok(self.work_left > 0.0)
    }

    fn affords(&self, work: f64) -> bool {
        work <= self.work_left && self.ctx.fits(Cost::new(work, 0.0))
    }

    fn note(&mut self, method: &'static str) {
        if !self.methods.contains(&method) {
            self.methods.push(method);
        }
    }
}
