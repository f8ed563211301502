//! How many faces appear at least twice.

use dashu_int::UBig;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::binomial::next_choice;
use super::kind::{Kind, depths};
use super::method::{bits_of, weights_of};
use super::poly::{Budget, EVERYTHING, Poly, PolyJob, Storage, Stored};
use crate::context::{Context, Occasion, Precision, arithmetic_in_words};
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
    ctx.explain(|| {
        format!("matches: a walk over the faces in {}, {}", arithmetic_in_words(exact), cost(exact))
    });
    ctx.admit(cost(exact)).map_err(|error| {
        error.with_help("match fewer or smaller dice, or sample the pool with `roll`")
    })?;
    if exact {
        table::<UBig>(groups, storage(true), ctx)
    } else {
        table::<Float>(groups, storage(false), ctx)
    }
}

fn table<W: Stored>(groups: &[(u64, &Table)], storage: Storage, ctx: &Context) -> Result<Table> {
    let (mut kinds, mut whole) = (Vec::new(), W::one());
    for &(count, die) in groups {
        let kind = Kind { count, faces: weights_of::<W>(die)? };
        whole = whole.times(&kind.whole());
        kinds.push(kind);
    }
    Table::from_rows(W::run(&Matches(&kinds), storage, ctx)?, whole, ctx)
}

struct Matches<'a, W>(&'a [Kind<W>]);

/// The undecided dice of each kind, and how many dice show the present face, up to 2.
type State = (SmallVec<[u64; 4]>, u64);

impl<W: Stored> PolyJob<W> for Matches<'_, W> {
    fn run<P: Poly<Weight = W>>(&self, budget: &mut Budget) -> Result<P> {
        let mut states = FxHashMap::<State, P>::default();
        states.insert((self.0.iter().map(|kind| kind.count).collect(), 0), P::one());
        for face in depths(self.0) {
            let showing = self.0.iter().enumerate().filter_map(|(index, kind)| {
                let rest = &kind.faces[kind.better_than(face)..];
                let (_, weight) = rest.first().filter(|&&(next, _)| next == face)?;
                Some((index, weight, rest.len() == 1))
            });
            let mut showing = showing.peekable();
            while let Some((index, weight, is_last_face)) = showing.next() {
                let more_kinds = showing.peek().is_some();
                for ((undecided, seen), poly) in std::mem::take(&mut states) {
                    let (dice, mut ways) = (undecided[index], W::one());
                    for count in 0..=dice {
                        budget.scalars(4)?;
                        if count == dice || !is_last_face {
                            let mut next = undecided.clone();
                            next[index] -= count;
                            let now = (seen + count).min(2);
                            let state = (next, if more_kinds { now } else { 0 });
                            let pair = i64::from(seen < 2 && now == 2);
                            let target = states.entry(state).or_default();
                            target.add_scaled(&poly, pair, &ways, EVERYTHING, budget)?;
                        }
                        ways = next_choice(&ways, dice, count).times(weight);
                    }
                    budget.discard(poly);
                }
            }
        }
        Ok(states.into_values().next().unwrap_or_default())
    }
}
