//! `find figure == figure`: halves the range of one parameter until nine digits of it are known.

use dashu_base::Abs;
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::search::{Search, Searched};
use super::{Parameter, Sweep};
use crate::ask::figures::{Real, Settler};
use crate::context::{Context, Precision};
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Comparison, ExprKind, Operator};
use crate::notation::{Goal, ParameterValue};
use crate::number::{Total, float_text};

const DIGITS: usize = 9;

/// A total has no more decimal places.
const MOST_PLACES: usize = 18;

/// Over this many steps, the gap across a root shrinks a hundredfold or more, and that across a jump
/// does not shrink.
const LOOK_BACK: usize = 10;

const TOO_FLAT: &str = "floating point cannot tell where the figures cross";
const NEAREST: &str = "for the value that comes nearest, write `find least abs(first - second)`";

/// A value of the parameter, and the first figure less the second there.
#[derive(Clone)]
struct Probe {
    at: RBig,
    lead: Real,
}

impl Probe {
    fn is_root(&self) -> bool {
        self.lead.is_exact() && self.lead.value().is_zero()
    }

    fn is_above(&self) -> bool {
        *self.lead.value() > RBig::ZERO
    }
}

struct Equation<'a> {
    search: &'a Search<'a>,
    name: &'a str,
    ctx: &'a Context,
}

pub(super) fn find(search: &Search, ctx: &Context) -> Result<(Sweep, Option<Searched>)> {
    let refusal = |message: &str, help| {
        search.rolls.blame(Error::input(message).with_help(help), Some(0), "")
    };
    let [parameter @ Parameter { name, ends: Some((low, high)), .. }] = &search.sweep.swept[..]
    else {
        let message =
            "`find` with `==` varies one parameter, over a range with no step such as `0.01..0.5`";
        return Err(refusal(
            message,
            "to try every combination, write `find least figure` or `find most figure`",
        ));
    };
    if !search.rolls.filters().is_empty() {
        return Err(refusal("`find` with `==` takes no `where`", "narrow the range instead"));
    }
    let equation = Equation { search, name, ctx };
    let [low, high] = [low, high].map(|end| equation.probe(Real::from(*end).value().clone()));
    let root = equation.solve(low?, high?)?;
    if !root.is_exact() && search.precision == Precision::Exact {
        let error = Error::not_exact("the figures are equal at no simple fraction")
            .with_help("ask without exact fractions, for nine digits");
        return Err(search.rolls.blame(error, Some(0), ""));
    }
    let swept = vec![Parameter { values: vec![value_of(root.value())?], ..parameter.clone() }];
    Ok((
        Sweep { swept, chosen: Some(vec![0]) },
        Some(Searched { goal: Goal::Equal, tried: 1, root: Some(root) }),
    ))
}

fn value_of(ratio: &RBig) -> Result<ParameterValue> {
    let value = Real::from(ratio.clone()).total().ok_or_else(Error::overflow)?;
    Ok(ParameterValue::Number { value, signed: value < Total::ZERO, is_ratio: false })
}

fn to_places(value: &RBig, places: usize) -> RBig {
    let unit = UBig::from(10u8).pow(places);
    RBig::from_parts((value * &unit).round(), unit)
}

/// The shortest decimal near the middle, so that round answers are met and totals stay short.
fn between(low: &RBig, high: &RBig) -> Option<RBig> {
    let (middle, slack) = ((low + high) / UBig::from(2u8), (high - low) / UBig::from(6u8));
    (0..=MOST_PLACES)
        .map(|places| to_places(&middle, places))
        .find(|it| (it - &middle).abs() <= slack)
}

impl Equation<'_> {
    fn probe(&self, at: RBig) -> Result<Probe> {
        let (Search { rolls, options, precision, .. }, ctx) = (self.search, self.ctx);
        let options = options.clone().with_value(self.name, value_of(&at)?);
        let lead = || {
            let roll = rolls.read(0, &options, ctx)?;
            let mut settler = Settler::new(&roll, *precision, ctx)?;
            match &roll.expr().kind {
                ExprKind::Chain(first, rest)
                    if let [(Operator::Compare(Comparison::Equal), second)] = &rest[..] =>
                {
                    settler.figure_of(first, &[])?.plus(&settler.figure_of(second, &[])?, true, ctx)
                }
                _ => Err(Error::input(
                    "`find` needs `least`, `most`, or two figures with `==` between them",
                )
                .with_help("write it like `find least distance(a, b)` or `find mean(a) == 4`")),
            }
        };
        let blame = |error| rolls.blame(error, Some(0), &self.describe(&at));
        Ok(Probe { lead: lead().map_err(blame)?, at })
    }

    fn describe(&self, at: &RBig) -> String {
        format!("{}={}", self.name, at.to_f64().value())
    }

    fn refusal(&self, cause: &str, ends: [&Probe; 2], help: &str) -> Error {
        let [low, high] = ends.map(|Probe { at, lead }| {
            let rounded = format!("{:.2e}", lead.figure().value()).parse().unwrap_or(f64::NAN);
            format!("{} with {}", float_text(rounded), self.describe(at))
        });
        let error =
            Error::input(format!("{cause}: the first less the second is {low}, and {high}"));
        self.search.rolls.blame(error.with_help(help), Some(0), "")
    }

    fn solve(&self, mut low: Probe, mut high: Probe) -> Result<Real> {
        if let Some(end) = [&low, &high].into_iter().find(|end| end.is_root()) {
            return Ok(end.at.clone().into());
        }
        if low.is_above() == high.is_above() {
            for end in [&low, &high] {
                if end.lead.sign()?.is_none() {
                    return Err(self.refusal(TOO_FLAT, [&low, &high], "widen the range"));
                }
            }
            let cause = "the figures do not cross between the ends of the range";
            return Err(self.refusal(
                cause,
                [&low, &high],
                &format!("widen the range, or narrow it if they cross twice; or {NEAREST}"),
            ));
        }
        let (scale, mut gaps) = (IBig::from(10u8).pow(DIGITS + 1), Vec::new());
        while let Some(middle) = between(&low.at, &high.at)
            && (gaps.len() <= LOOK_BACK || (&high.at - &low.at) * &scale > middle.clone().abs())
        {
            let is_first_fraction = low.at.is_int() && high.at.is_int() && !middle.is_int();
            let probe = self.probe(middle).map_err(|error| match error.kind() {
                ErrorKind::Input if is_first_fraction => {
                    self.refusal("no whole number makes the figures equal", [&low, &high], NEAREST)
                }
                _ => error,
            })?;
            if probe.is_root() {
                return Ok(probe.at.into());
            }
            let end = if probe.is_above() == low.is_above() { &mut low } else { &mut high };
            *end = probe;
            gaps.push((high.lead.value() - low.lead.value()).abs());
        }
        if let [.., last] = &gaps[..]
            && last * UBig::from(2u8) > gaps[gaps.len().saturating_sub(LOOK_BACK + 1)]
        {
            return Err(self.refusal("the figures jump past each other", [&low, &high], NEAREST));
        }
        self.root_between(&low, &high)
    }

    fn root_between(&self, low: &Probe, high: &Probe) -> Result<Real> {
        let simplest = RBig::simplest_in(low.at.clone(), high.at.clone());
        match self.probe(simplest) {
            Ok(probe) if probe.is_root() => return Ok(probe.at.into()),
            Err(error) if !error.is_overflow() => return Err(error),
            _ => {}
        }
        let middle = (&low.at + &high.at) / UBig::from(2u8);
        let lead = middle.to_f64().value().abs().log10().floor() as i64;
        let places = (DIGITS as i64 - 1 - lead).clamp(0, MOST_PLACES as i64) as usize;
        let root = to_places(&middle, places);
        if low.lead.sign()?.and(high.lead.sign()?).is_none() {
            let unit = RBig::from_parts(IBig::ONE, UBig::from(10u8).pow(places));
            let (below, above) = (self.probe(&root - &unit)?, self.probe(&root + &unit)?);
            if below.lead.sign()?.and(above.lead.sign()?).is_none() {
                return Err(self.refusal(
                    TOO_FLAT,
                    [&below, &above],
                    "compare the chance of the opposite, which is small and keeps its digits",
                ));
            }
        }
        let error = (&root - &low.at).abs().max((&high.at - &root).abs());
        Ok(Real::within(root, error.to_f64().value()))
    }
}
