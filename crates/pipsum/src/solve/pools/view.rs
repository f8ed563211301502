//! A pool as a formula over dice that have not fallen.

use std::rc::Rc;

use super::rules::RuledPool;
use super::unlisted::Unlisted;
use crate::error::Result;
use crate::model::{Datum, End, FieldId, Items};
use crate::number::sorted_rolls;
use crate::solve::Spread;

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct PoolView {
    pub(super) shape: PoolShape,
    pub(super) parts: Vec<Rc<PoolView>>,
    /// The nodes in it, a shared one as often as it occurs.
    pub(super) nodes: u64,
    /// How many views lie between it and its furthest leaf.
    pub(super) depth: u32,
    pub(super) has_fresh: bool,
    pub(super) has_hidden: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum PoolShape {
    Known(Items),
    /// Rolled afresh wherever it occurs.
    Fresh(Heap),
    /// The heap with this number, which is the same roll wherever it occurs.
    Hidden(usize),
    /// Never a part of another view.
    Unlisted(Box<Unlisted>),
    Union,
    /// Up to `take` items, after the first `skip` from one end.
    Window {
        end: End,
        skip: u64,
        take: u64,
    },
    Unique,
    Sets,
    Without,
    Common,
    Unmatched,
    Field(FieldId),
    /// Each item becomes what this rising list says, or is left out.
    Replaced(Rc<[(Datum, Option<Datum>)]>),
    /// What a rule makes of the parts, which are never all known.
    Ruled(Rc<RuledPool>),
}

/// Items that come from one source of chance. There is at least one.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Heap {
    /// A rejected face gives no item.
    Dice { count: u64, face: Spread },
    Hand {
        count: u64,
        deck: Items,
        /// The hidden hand that was drawn from the same deck just before.
        after: Option<usize>,
    },
}

pub(super) type ViewChange<'a> = dyn FnMut(&Rc<PoolView>) -> Result<Option<Rc<PoolView>>> + 'a;

impl Heap {
    pub(super) fn count(&self) -> u64 {
        let (Self::Dice { count, .. } | Self::Hand { count, .. }) = self;
        *count
    }

    pub(super) fn after(&self) -> Option<usize> {
        if let Self::Hand { after, .. } = self { *after } else { None }
    }

    /// About how many ways it has to come out.
    pub(super) fn outcomes(&self) -> f64 {
        let faces = match self {
            Self::Dice { face, .. } => {
                face.parts().map(|part| part.as_number().map_or(1.0, |it| it.rows())).sum()
            }
            Self::Hand { deck, .. } => deck.runs().len() as f64,
        };
        sorted_rolls(self.count() as f64, faces)
    }
}

impl PoolShape {
    /// What it makes of its parts once they are known.
    fn apply(&self, parts: &[Items]) -> Result<Items> {
        Ok(match self {
            Self::Union => parts.iter().flat_map(Items::runs).cloned().collect(),
            &Self::Window { end, skip, take } => parts[0].window(end, skip, take)?,
            Self::Unique => parts[0].unique(),
            Self::Sets => parts[0].sets()?,
            Self::Ruled(_) => unreachable!("a walk collects its items, not those of its parts"),
            Self::Without => parts[0].without(&parts[1]),
            Self::Unmatched => parts[0].unmatched(&parts[1]),
            Self::Common => parts[0].common(&parts[1]),
            _ => {
                let images = parts[0]
                    .runs()
                    .iter()
                    .map(|(item, copies)| Ok(self.image(item)?.map(|image| (image, *copies))));
                images.filter_map(Result::transpose).collect::<Result<_>>()?
            }
        })
    }

    /// Whether it treats each item alone, so that the order of the faces does not matter.
    pub(super) fn is_itemwise(&self) -> bool {
        matches!(
            self,
            Self::Known(_)
                | Self::Fresh(_)
                | Self::Hidden(_)
                | Self::Union
                | Self::Field(_)
                | Self::Replaced(_)
        )
    }

    /// The hidden heap that it is, or that it is drawn after.
    fn hidden(&self) -> Option<usize> {
        match self {
            Self::Hidden(heap) => Some(*heap),
            Self::Fresh(heap) => heap.after(),
            _ => None,
        }
    }

    /// What one item of a part becomes, if it is kept.
    pub(super) fn image(&self, item: &Datum) -> Result<Option<Datum>> {
        Ok(match self {
            Self::Field(field) => Some(item.field(*field)?),
            Self::Replaced(images) => images
                .binary_search_by(|it| it.0.cmp(item))
                .ok()
                .and_then(|place| images[place].1.clone()),
            _ => Some(item.clone()),
        })
    }
}

impl PoolView {
    pub(super) fn leaf(shape: PoolShape) -> Rc<Self> {
        let (has_fresh, has_hidden) =
            (matches!(shape, PoolShape::Fresh(_)), shape.hidden().is_some());
        Rc::new(Self { shape, parts: Vec::new(), nodes: 1, depth: 0, has_fresh, has_hidden })
    }

    pub(super) fn known(items: Items) -> Rc<Self> {
        Self::leaf(PoolShape::Known(items))
    }

    /// For parts that are all listed.
    pub(super) fn of(shape: PoolShape, parts: Vec<Rc<Self>>) -> Result<Rc<Self>> {
        if let Some(known) =
            parts.iter().map(|part| part.as_known().cloned()).collect::<Option<Vec<_>>>()
        {
            return shape.apply(&known).map(Self::known);
        }
        let nodes = parts.iter().fold(1u64, |nodes, part| nodes.saturating_add(part.nodes));
        let (has_fresh, has_hidden) =
            (parts.iter().any(|it| it.has_fresh), parts.iter().any(|it| it.has_hidden));
        let depth = parts.iter().map(|part| part.depth + 1).max().unwrap_or(0);
        Ok(Rc::new(Self { shape, parts, nodes, depth, has_fresh, has_hidden }))
    }

    pub(super) fn union(mut parts: Vec<Rc<Self>>) -> Result<Rc<Self>> {
        if parts.len() == 1 { Ok(parts.swap_remove(0)) } else { Self::of(PoolShape::Union, parts) }
    }

    pub(super) fn as_known(&self) -> Option<&Items> {
        if let PoolShape::Known(items) = &self.shape { Some(items) } else { None }
    }

    pub(super) fn as_unlisted(&self) -> Option<&Unlisted> {
        if let PoolShape::Unlisted(unlisted) = &self.shape { Some(unlisted) } else { None }
    }

    /// The parts of a union, or else the view itself.
    pub(super) fn summands(self: &Rc<Self>) -> &[Rc<Self>] {
        if self.shape == PoolShape::Union { &self.parts } else { std::slice::from_ref(self) }
    }

    pub(super) fn spread(self: Rc<Self>) -> Spread {
        match self.as_known() {
            Some(items) => Spread::Sure(Datum::Pool(items.clone())),
            None => Spread::Pool(self),
        }
    }

    /// The same view, with each part for which `change` has something replaced by that.
    pub(super) fn rebuilt(self: &Rc<Self>, change: &mut ViewChange) -> Result<Rc<Self>> {
        match change(self)? {
            Some(changed) => Ok(changed),
            None if self.parts.is_empty() => Ok(self.clone()),
            None => {
                let parts =
                    self.parts.iter().map(|part| part.rebuilt(change)).collect::<Result<_>>()?;
                Ok(Self::of(self.shape.clone(), parts)?)
            }
        }
    }

    /// This view and all inside it.
    pub(super) fn views(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            pending
                .pop()
                .inspect(|view| pending.extend(view.parts.iter().rev().map(|part| &**part)))
        })
    }

    /// The number of each hidden heap that it holds or draws after, as often as it does.
    pub(super) fn hidden(&self) -> impl Iterator<Item = usize> {
        self.views().filter_map(|view| view.shape.hidden())
    }

    /// The hidden hands that its fresh ones are drawn after.
    pub(super) fn draws_after(&self) -> impl Iterator<Item = usize> {
        self.views().filter(|view| view.has_fresh).filter_map(|view| view.shape.hidden())
    }

    pub(super) fn is_itemwise(&self) -> bool {
        self.views().all(|view| view.shape.is_itemwise())
    }

    /// The least and the most items that it can have.
    pub(super) fn size(&self, heaps: &[Heap]) -> (u64, u64) {
        let of_heap = |heap: &Heap| match heap {
            Heap::Dice { count, face }
                if face.parts().any(|part| matches!(part, Spread::Rejected(_))) =>
            {
                (0, *count)
            }
            _ => (heap.count(), heap.count()),
        };
        let part = |place: usize| self.parts[place].size(heaps);
        match &self.shape {
            PoolShape::Known(items) => (items.size(), items.size()),
            PoolShape::Fresh(heap) => of_heap(heap),
            PoolShape::Hidden(heap) => of_heap(&heaps[*heap]),
            PoolShape::Unlisted(_) => (0, u64::MAX),
            PoolShape::Union => (0..self.parts.len())
                .map(part)
                .fold((0, 0), |a, b| (a.0.saturating_add(b.0), a.1.saturating_add(b.1))),
            &PoolShape::Window { skip, take, .. } => {
                <[u64; 2]>::from(part(0)).map(|size| size.saturating_sub(skip).min(take)).into()
            }
            PoolShape::Unmatched => (0, part(0).1.saturating_add(part(1).1)),
            PoolShape::Field(_) => part(0),
            PoolShape::Ruled(ruled) => ruled.size,
            PoolShape::Replaced(images) if images.iter().all(|image| image.1.is_some()) => part(0),
            _ => (0, part(0).1),
        }
    }
}
