//! What is still known of a pool that lies out of reach: how many items it can have, and how large.

use std::rc::Rc;

use super::view::{Heap, PoolShape, PoolView};
use crate::error::Result;
use crate::model::{Datum, Items};
use crate::number::{Mass, Total};
use crate::quantity::{Engine, Growth, Quantity, Range, node};
use crate::solve::{Solver, Spread, spread};

/// Only the ranges and growths of its quantities mean anything.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Unlisted {
    /// What it holds in any case.
    pub(super) sure: Items,
    pub(super) size: Quantity,
    /// Its growth holds for the largest item.
    pub(super) face: Quantity,
}

/// Where a number lies, and how heavy its tail can be.
pub(crate) type Bounds = (Range, Growth);

pub(super) fn bounds_of(number: &Quantity) -> Bounds {
    (number.range(), number.growth())
}

/// A number that may be any of these.
pub(super) fn any_of(numbers: impl Iterator<Item = Bounds>, engine: Engine) -> Result<Quantity> {
    let hull = numbers.reduce(|a, b| (a.0.hull(b.0), a.1.plus(b.1)));
    hull.map_or(Ok(Quantity::ZERO), |(range, growth)| node::unknown(engine, range, growth))
}

impl Unlisted {
    pub(crate) fn new(engine: Engine, size: Bounds, face: Bounds) -> Result<Self> {
        let size = node::unknown(engine, size.0.within(Range::from(0)), size.1)?;
        Ok(Self { sure: Items::default(), size, face: node::unknown(engine, face.0, face.1)? })
    }

    /// Up to `most` items, each of which is rolled by itself.
    pub(super) fn of_rolls(engine: Engine, most: Bounds, each: &Spread) -> Result<Self> {
        let (range, growth) = bounds_of(&any_of(each.parts().filter_map(Spread::bounds), engine)?);
        let sizes = Range { low: Some(Total::ZERO), ..most.0 };
        Self::new(engine, (sizes, most.1), (range, growth.times(most.1)))
    }

    /// Some of its items.
    pub(super) fn part(&self, engine: Engine) -> Result<Self> {
        let sizes = Range { low: Some(Total::ZERO), ..self.size.range() };
        Self::new(engine, (sizes, self.size.growth()), bounds_of(&self.face))
    }

    /// The pool, given an event of this chance.
    pub(super) fn given(&self, chance: &Mass, engine: Engine) -> Result<Self> {
        let given = |it: &Quantity| node::unknown(engine, it.range(), it.growth().given(chance));
        Ok(Self { sure: self.sure.clone(), size: given(&self.size)?, face: given(&self.face)? })
    }

    pub(super) fn view(self) -> Rc<PoolView> {
        PoolView::leaf(PoolShape::Unlisted(Box::new(self)))
    }

    pub(crate) fn spread(self) -> Spread {
        self.view().spread()
    }
}

/// A pool that may be any of these; `None` unless they all are pools.
pub(crate) fn any_pool<'a>(
    solver: &Solver,
    pools: impl Iterator<Item = &'a Spread>,
) -> Result<Option<Unlisted>> {
    let (engine, mut outlines) = (solver.engine, Vec::new());
    for pool in pools {
        outlines.push(match pool {
            Spread::Pool(view) => view.outline(&solver.hidden.heaps, engine)?,
            Spread::Sure(Datum::Pool(items)) => {
                PoolView::known(items.clone()).outline(&[], engine)?
            }
            _ => return Ok(None),
        });
    }
    let filled = outlines.iter().filter(|it| it.size != Quantity::ZERO);
    let face = any_of(filled.map(|it| bounds_of(&it.face)), engine)?;
    let size = any_of(outlines.iter().map(|it| bounds_of(&it.size)), engine)?;
    Ok((!outlines.is_empty()).then(|| Unlisted { sure: Items::default(), size, face }))
}

/// Pools that were made outcome by outcome, with an outline in place of those that lay out of
/// reach. It must hold for the whole mixture.
pub(crate) fn or_outlined(
    solver: &mut Solver,
    pools: Spread,
    outline: impl FnOnce(&Solver) -> Result<Option<Unlisted>>,
) -> Result<Spread> {
    let is_unknown = |part: &Spread| matches!(part, Spread::Rolled(_));
    if !pools.parts().any(is_unknown) {
        return Ok(pools);
    }
    let Some(outline) = outline(solver)? else { return Ok(pools) };
    let (unknown, mut parts): (Vec<_>, Vec<_>) = pools
        .weighted()
        .map(|(mass, part)| (mass.clone(), part.clone()))
        .partition(|(_, part)| is_unknown(part));
    let chance = Mass::total(unknown.iter().map(|part| &part.0));
    parts.push((chance.clone(), outline.given(&chance, solver.engine)?.spread()));
    spread::mix(solver, parts)
}

impl PoolView {
    /// All that can be said of it without listing anything.
    pub(super) fn outline(&self, heaps: &[Heap], engine: Engine) -> Result<Unlisted> {
        if let Some(unlisted) = self.as_unlisted() {
            return Ok(unlisted.clone());
        }
        let (least, most) = self.size(heaps);
        let size = node::unknown(engine, Range::new(whole(least), whole(most)), Growth::UNKNOWN)?;
        let sure = self.as_known().cloned().unwrap_or_default();
        Ok(Unlisted { sure, size, face: any_of(self.faces(heaps).into_iter(), engine)? })
    }

    /// Bounds of which some hold for each item.
    fn faces(&self, heaps: &[Heap]) -> Vec<Bounds> {
        let of_item = |item: &Datum| Spread::Sure(item.clone()).bounds();
        let of_items = |items: &Items| -> Vec<_> {
            items.runs().iter().filter_map(|run| of_item(&run.0)).collect()
        };
        let of_heap = |heap: &Heap| match heap {
            Heap::Dice { face, .. } => face.parts().filter_map(Spread::bounds).collect(),
            Heap::Hand { deck, .. } => of_items(deck),
        };
        match &self.shape {
            PoolShape::Known(items) => of_items(items),
            PoolShape::Fresh(heap) => of_heap(heap),
            PoolShape::Hidden(heap) => of_heap(&heaps[*heap]),
            PoolShape::Sets => {
                let most = self.parts[0].size(heaps).1.max(1);
                vec![(Range::new(Total::ONE, whole(most)), Growth::at_most(most as f64))]
            }
            PoolShape::Field(_) => {
                self.parts[0].faces(heaps).into_iter().map(|it| (Range::ALL, it.1)).collect()
            }
            PoolShape::Replaced(images) => {
                images.iter().filter_map(|image| of_item(image.1.as_ref()?)).collect()
            }
            PoolShape::Ruled(ruled) => ruled.items.iter().filter_map(of_item).collect(),
            _ => self.parts.iter().flat_map(|part| part.faces(heaps)).collect(),
        }
    }
}

fn whole(size: u64) -> Total {
    Total::from(i64::try_from(size).unwrap_or(i64::MAX))
}
