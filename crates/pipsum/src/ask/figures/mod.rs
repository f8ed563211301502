//! Figures: numbers that are known before any die is rolled.
//!
//! Nothing else in the library meets one. A [`Settler`] folds each figure, and all that is made of
//! figures and fixed values alone, into a number. What is left is that number, or a roll without them.

mod calls;
mod fold;
mod measure;
mod paths;
mod real;
mod survey;

use rustc_hash::FxHashMap;

pub(crate) use real::Real;

use super::Roll;
use crate::context::{Context, Precision};
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Datum, Expr, ExprKind, NodeId, Program};
use crate::notation::StackGuard;
use crate::number::{Figure, Total};
use calls::Made;
use paths::Shortcut;
use survey::Survey;

/// What is known of a name.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Known<'a> {
    Number(Real),
    /// Text or a record.
    Datum(Datum),
    /// A fixed pool or a `dice` argument: the def that was made to stand for it.
    Formula(usize),
    /// Nothing, but how it is spelled.
    Rolled(&'a str),
}

/// A part of a formula, once all that is known has been put into it.
#[derive(Clone)]
enum Folded {
    Number(Real),
    Roll(Expr),
}

/// Works out the figures of one roll, for any values of its open parameters.
pub(crate) struct Settler<'a> {
    roll: &'a Roll,
    program: &'a Program,
    survey: Survey,
    precision: Precision,
    ctx: &'a Context,
    parameters: Vec<Total>,
    /// The defs after the program's own, and what each call with these arguments has come to.
    made: Vec<Made<'a>>,
    calls: FxHashMap<(usize, Vec<Known<'a>>), Folded>,
    stack: StackGuard,
    /// Whether something has failed that fractions might have settled.
    lacks_digits: bool,
    /// Figures that several combinations share, by the values of the parameters that they read.
    shared: FxHashMap<(NodeId, Vec<Total>), Real>,
    shortcut: Option<Shortcut>,
}

impl<'a> Settler<'a> {
    pub(crate) fn new(roll: &'a Roll, precision: Precision, ctx: &'a Context) -> Result<Self> {
        let program = roll.program();
        Ok(Self {
            roll,
            program,
            survey: Survey::of(program, ctx)?,
            precision,
            ctx,
            parameters: Vec::new(),
            made: Vec::new(),
            calls: FxHashMap::default(),
            stack: StackGuard::new(),
            lacks_digits: false,
            shared: FxHashMap::default(),
            shortcut: None,
        })
    }

    /// Prepares it for many values of the parameters.
    pub(crate) fn for_many(self) -> Self {
        Self { shortcut: Some(Shortcut::default()), ..self }
    }

    /// The value of a line that must be a figure.
    pub(crate) fn figure(&mut self, parameters: &[Total]) -> Result<Real> {
        self.figure_of(&self.program.main, parameters)
    }

    /// The same for a part of the line that mentions no names.
    pub(crate) fn figure_of(&mut self, expr: &'a Expr, parameters: &[Total]) -> Result<Real> {
        parameters.clone_into(&mut self.parameters);
        self.with_enough_digits(|settler| match settler.operand(expr, &mut Vec::new())? {
            Folded::Number(value) => Ok(value),
            Folded::Roll(left) => {
                settler.roll_of(left, 0)?.check_outcomes(settler.ctx)?;
                Err(Error::input("this must be a number that is known before any die is rolled")
                    .with_span(expr.span.clone())
                    .with_help("ask for a figure of the roll: `mean(…)`, `prob(… >= 10)`, `variance(…)` or `distance(…, …)`"))
            }
        })
    }

    /// The number that the line is, or else its roll.
    fn settled(&mut self) -> Result<Result<Real, Roll>> {
        self.with_enough_digits(|settler| {
            match settler.operand(&settler.program.main, &mut Vec::new())? {
                Folded::Number(value) => Ok(Ok(value)),
                Folded::Roll(left) => settler.roll_of(left, 0).map(Err),
            }
        })
    }

    /// Tries again in fractions, if floats leave a comparison or a rounding open.
    fn with_enough_digits<T>(&mut self, work: impl Fn(&mut Self) -> Result<T>) -> Result<T> {
        let attempt = |settler: &mut Self| {
            settler.made.clear();
            settler.calls.clear();
            settler.lacks_digits = false;
            work(settler)
        };
        match attempt(self) {
            Err(error) if self.lacks_digits && self.precision != Precision::Exact => {
                let asked = std::mem::replace(&mut self.precision, Precision::Exact);
                let rounded = std::mem::take(&mut self.shared);
                let exact = attempt(self);
                (self.precision, self.shared) = (asked, rounded);
                exact.map_err(|other| if other.kind() == ErrorKind::Limit { error } else { other })
            }
            result => result,
        }
    }

    /// The values of the open parameters that `expr` reads.
    fn parameters_of(&self, expr: &Expr) -> Vec<Total> {
        let read = |(place, _): &(usize, _)| self.survey.reads_parameter(expr, *place);
        self.parameters.iter().copied().enumerate().filter(read).map(|it| it.1).collect()
    }
}

impl Roll {
    /// Whether the text has a `prob`, `mean`, `variance` or `distance` in it.
    pub(super) fn has_figures(&self) -> bool {
        let is_figure = |expr: &Expr| matches!(expr.kind, ExprKind::Figure(..));
        self.program().roots().flat_map(Expr::descendants).any(is_figure)
    }

    /// The value, if the text is a figure: a number made of `prob`, `mean`, `variance` or `distance`
    /// in which nothing is left to chance.
    ///
    /// ```
    /// use pipsum::{Context, Precision, Roll};
    ///
    /// let gain = Roll::parse("prob(2d20kh1 >= 15) - prob(d20 >= 15)")?;
    /// let gain = gain.figure(Precision::Exact, &Context::new())?.unwrap();
    /// assert_eq!(gain.fraction().unwrap().to_string(), "21/100");
    /// # Ok::<(), pipsum::Error>(())
    /// ```
    pub fn figure(&self, precision: Precision, ctx: &Context) -> Result<Option<Figure>> {
        Ok(self.real(precision, ctx)?.map(|value| value.figure()))
    }

    pub(crate) fn real(&self, precision: Precision, ctx: &Context) -> Result<Option<Real>> {
        if !self.has_figures() {
            return Ok(None);
        }
        let settled = Settler::new(self, precision, ctx)?.settled()?;
        Ok(settled.map_err(|roll| self.0.playable.set(Some(roll))).ok())
    }

    /// The same roll with a number in place of each figure, as the solver and the roller need it.
    pub(crate) fn playable(&self, ctx: &Context) -> Result<&Self> {
        if self.0.playable.get().is_none() {
            let settle = || {
                Settler::new(self, Precision::Auto, ctx)?.with_enough_digits(|settler| {
                    let main = settler.written(&settler.program.main, &mut Vec::new())?;
                    settler.roll_of(main, 0)
                })
            };
            _ = self.0.playable.set(self.has_figures().then(settle).transpose()?);
        }
        Ok(self.0.playable.get().and_then(Option::as_ref).unwrap_or(self))
    }
}
