//! How many faces appear at least twice.

use std::marker::PhantomData;

use dashu_int::UBig;

use super::budget::{Budget, Storage};
use super::kind::Kind;
use super::method::{announce, bits_of, weights_of};
use super::poly::{EVERYTHING, Poly, PolyJob, Stored};
use super::walk::{Evaluator, Shown, walk_faces};
use crate::context::{Context, Occasion, Precision};
use crate::error::Result;
use crate::number::Float;
use crate::table::Table;

/// Rolls every group of `(count, die)` and counts the faces that two or more dice show.
pub(crate) fn matches(
    groups: &[(u64, &Table)],
    precision: Precision,
    ctx: &Context,
) -> Result<Table> {
    let storage = |exact: bool| Storage { bits: exact.then(|| bits_of(groups)), sparse: false };
    let states: f64 = groups.iter().map(|&(count, _)| count as f64 + 1.0).product();
    let dice: f64 = groups.iter().map(|&(count, _)| count as f64).sum();
    let faces: f64 = groups.iter().map(|(_, die)| die.len() as f64).sum();
    let moves: f64 = groups.iter().map(|(count, die)| *count as f64 * die.len() as f64).sum();
    let terms = faces.min(dice / 2.0) / 2.0 + 10.0;
    let cost = |exact| storage(exact).cost(moves * states * terms / 2.0, states * terms);
    let exact = bits_of(groups).is_finite()
        && precision.keeps_exact(Occasion::Once, || cost(true), || cost(false), ctx);
    let help = "match fewer or smaller dice";
    announce(format_args!("matches: a walk over the faces"), exact, cost(exact), help, ctx)?;
    if exact {
        table::<UBig>(groups, storage(true), ctx)
    } else {
        table::<Float>(groups, storage(false), ctx)
    }
}

fn table<W: Stored>(groups: &[(u64, &Table)], storage: Storage, ctx: &Context) -> Result<Table> {
    let (mut kinds, mut whole) = (Vec::new(), W::one());
    for &(count, die) in groups {
        let kind = Kind::dice(count, weights_of::<W>(die)?);
        whole = whole.times(&kind.whole());
        kinds.push(kind);
    }
    Table::from_rows(W::run(&Matches(&kinds), storage, ctx)?, whole, ctx)
}

struct Matches<'a, W>(&'a [Kind<W>]);

impl<W: Stored> PolyJob<W> for Matches<'_, W> {
    fn run<P: Poly<Weight = W>>(&self, budget: &mut Budget) -> Result<P> {
        let states = walk_faces(self.0, &mut Pairs(PhantomData, 0), budget)?;
        Ok(states.into_iter().find(|state| state.0 == 0).unwrap_or_default().1)
    }
}

/// The state is how many dice show the present face, up to 2, and the load is the polynomial of
/// the matches. The number is that of the matches which the latest decision made.
struct Pairs<P>(PhantomData<P>, i64);

impl<P: Poly> Evaluator for Pairs<P> {
    type Weight = P::Weight;
    type State = u64;
    type Load = P;

    fn start(&mut self) -> (u64, P) {
        (0, P::one())
    }

    fn next(&mut self, &seen: &u64, shown: Shown) -> Result<u64> {
        let now = (seen + shown.count).min(2);
        self.1 = i64::from(seen < 2 && now == 2);
        Ok(if shown.ends_face { 0 } else { now })
    }

    fn carry(
        &mut self,
        from: &P,
        shown: Shown,
        ways: &P::Weight,
        to: &mut P,
        budget: &mut Budget,
    ) -> Result<()> {
        to.add_scaled(from, if shown.count == 0 { 0 } else { self.1 }, ways, EVERYTHING, budget)
    }

    fn terms(load: &P) -> u64 {
        load.len() as u64
    }
}
