//! What to do now: the mean of each option of a roll's first choice.

use dashu_base::Abs;

use super::solving::BEFORE_TAPES_SECONDS;
use super::{ChoiceOption, Roll};
use crate::chain::TOO_CLOSE_IF_ROUNDED;
use crate::context::{Context, Precision};
use crate::error::{Error, Result};
use crate::model::{End, Expr, ExprKind};
use crate::number::{Figure, Fraction};
use crate::simulate::{Offer, first_choice};

/// What an option's name and figures take, and the work for each node of its program.
const OPTION_BYTES: u64 = 1000;
const NODE_NANOSECONDS: u64 = 1000;

/// An option, and what it is worth if all later choices are the best.
#[derive(Debug, Clone)]
pub struct WeighedOption {
    option: ChoiceOption,
    mean: Figure,
    loss: Figure,
}

/// The options of a choice, and what their means are of.
pub(crate) struct Weighing {
    pub(crate) options: Vec<WeighedOption>,
    pub(crate) field: Option<String>,
    pub(crate) is_yes_or_no: bool,
}

impl WeighedOption {
    /// Which option it is.
    pub fn option(&self) -> &ChoiceOption {
        &self.option
    }

    /// The mean of the option itself, without what the formula around the choice makes of that.
    pub fn mean(&self) -> &Figure {
        &self.mean
    }

    /// How much worse that is than the best option's. It is never negative.
    pub fn loss(&self) -> &Figure {
        &self.loss
    }
}

impl Roll {
    /// The options of the first `best` or `least` that the roll meets, best first.
    ///
    /// ```
    /// use pipsum::{Context, Precision, Roll};
    ///
    /// let roll = Roll::parse(r#"best("keep": 3, "roll again": d6)"#)?;
    /// let options = roll.options(Precision::Exact, &Context::new())?;
    /// assert_eq!((options[0].option().name(), options[1].loss().value()), ("roll again", 0.5));
    /// # Ok::<(), pipsum::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if it meets no choice, or rolls dice first, or as [`mean`](Self::mean) for an option.
    pub fn options(&self, precision: Precision, ctx: &Context) -> Result<Vec<WeighedOption>> {
        Ok(self.playable(ctx)?.weigh_options(precision, ctx)?.options)
    }

    pub(crate) fn weigh_options(&self, precision: Precision, ctx: &Context) -> Result<Weighing> {
        let (program, Offer { node, captured, picks }) = (self.program(), self.offer(ctx)?);
        let expr = program.node(node);
        let ExprKind::Choose(choice) = &expr.kind else {
            unreachable!("only a choice has options")
        };
        let offered: Vec<_> = match choice.loops.is_empty() {
            true => (0..choice.options.len()).map(|place| (place, &[][..])).collect(),
            false => picks.iter().map(|picks| (0, &picks[..])).collect(),
        };
        if offered.is_empty() {
            let error = Error::input("there is no option to choose from here");
            return Err(error.with_span(expr.span.clone()).with_help("the `for` leaves none"));
        }
        let _memory = ctx.reserve(OPTION_BYTES * offered.len() as u64)?;
        let nodes = program.roots().flat_map(Expr::descendants).count() as u64;
        let mean_of = |&option: &_, ctx: &Context| {
            ctx.tick(NODE_NANOSECONDS * nodes)?;
            let part = self.with_program(program.of_option((node, choice), &captured, option)?);
            part.mean(precision, ctx).inspect(|_| self.note_close_call(part.had_close_call()))
        };
        let each =
            |ctx: &Context| offered.iter().map(|it| mean_of(it, ctx)).collect::<Result<Vec<_>>>();
        let mut means = None;
        if precision != Precision::Exact {
            means = match ctx.optionally(BEFORE_TAPES_SECONDS, each)? {
                None => self.taped_choice(node, &captured, ctx)?.map(|taped| taped.options),
                found => found,
            };
        }
        let means = means.map_or_else(|| each(ctx), Ok)?;
        let mut ranked = ranked(&means, choice.end);
        // Of options that tie, one may only put the end off for ever. Best play takes another.
        let ties = ranked.iter().take_while(|(_, loss)| loss.value() == 0.0).count();
        if ties > 1 && program.recursion.calls_back(expr) {
            let taken = |ctx: &Context| self.option_in(node, &captured, ctx);
            let taken = ctx.optionally(BEFORE_TAPES_SECONDS, taken)?;
            let place = ranked[..ties].iter().position(|it| Some(it.0) == taken);
            ranked[..=place.unwrap_or(0)].rotate_right(1);
        }
        let is_unsure = |(_, loss): &(usize, Figure)| !loss.is_exact() && loss.value() == 0.0;
        self.note_close_call(ranked.iter().skip(1).any(is_unsure));
        let weighed = ranked.into_iter().map(|(at, loss)| WeighedOption {
            option: self.option(choice, offered[at].0, offered[at].1),
            mean: means[at].clone(),
            loss,
        });
        let sort = choice.by.map_or(program.types.of(expr), |by| program.types.of_field(by));
        let field = choice.by.map(|by| program.fields[by as usize].clone());
        Ok(Weighing { options: weighed.collect(), field, is_yes_or_no: sort.is_yes_or_no() })
    }

    fn offer(&self, ctx: &Context) -> Result<Offer> {
        if !self.has_choices() {
            return Err(Error::input("this roll has no `best` or `least` to choose at")
                .with_help("write the options like `best(\"keep\": 3, \"roll again\": d6)`"));
        }
        first_choice(self.program(), ctx)?.ok_or_else(|| {
            Error::input("this roll ends before it comes to a `best` or a `least`")
                .with_help("start from a situation in which there is still a choice")
        })
    }
}

/// The place of each mean, best first, with its loss. Ties keep their order.
fn ranked(means: &[Figure], end: End) -> Vec<(usize, Figure)> {
    let are_exact = means.iter().all(Figure::is_exact);
    let ratios: Vec<_> = means.iter().map(|it| it.fraction().map(Fraction::to_ratio)).collect();
    let mut order: Vec<_> = (0..means.len()).collect();
    order.sort_by(|&a, &b| {
        let rising = match are_exact {
            true => ratios[a].cmp(&ratios[b]),
            false => means[a].value().total_cmp(&means[b].value()),
        };
        if end == End::High { rising.reverse() } else { rising }
    });
    let tolerance =
        TOO_CLOSE_IF_ROUNDED * means.iter().map(|it| it.value().abs()).fold(0.0, f64::max);
    let gap = |a: usize, b: usize| match (means[a].value() - means[b].value()).abs() {
        gap if gap <= tolerance => 0.0,
        gap => gap,
    };
    let is_tie = |&a: &usize, &b: &usize| match (&ratios[a], &ratios[b]) {
        (Some(a), Some(b)) => a == b,
        _ => gap(a, b) == 0.0,
    };
    order.chunk_by_mut(is_tie).for_each(<[_]>::sort_unstable);
    let best = order[0];
    let loss = |at: usize| match (&ratios[best], &ratios[at]) {
        (Some(best), Some(own)) => Figure::exact(Fraction::from_ratio((best - own).abs())),
        _ => match [best, at].iter().filter_map(|&it| means[it].error_bound()).reduce(|a, b| a + b)
        {
            Some(bound) => Figure::bounded(gap(best, at), bound),
            None => Figure::float(gap(best, at)),
        },
    };
    order.iter().map(|&at| (at, loss(at))).collect()
}
