//! Hands that are drawn one after another from the same deck.
//!
//! A draw from what hidden hands have left of their deck is one more hand of the same *deal*. The
//! order of the hands changes no chance, so a walk deals each card to all of them at once.

use std::rc::Rc;

use super::view::{Heap, PoolShape, PoolView};
use crate::error::Result;
use crate::model::Items;

/// What some hands have left of a deck.
pub(super) struct RestOfDeck {
    pub(super) deck: Items,
    /// The hidden hand that was drawn last.
    pub(super) after: Option<usize>,
    pub(super) size: u64,
}

/// `None` unless the pool is a deck without each hand of one deal so far.
pub(super) fn rest_of_deck(mut pool: &Rc<PoolView>, heaps: &[Heap]) -> Option<RestOfDeck> {
    let mut removed = Vec::new();
    while pool.shape == PoolShape::Without {
        removed.extend(pool.parts[1].summands());
        pool = &pool.parts[0];
    }
    let (mut deck, mut hidden, mut unseen) = (pool.as_known()?.clone(), Vec::new(), None);
    for part in removed {
        match &part.shape {
            PoolShape::Known(items) => deck = deck.without(items),
            PoolShape::Hidden(heap) => hidden.push(*heap),
            // Cards that nothing reads might as well have stayed in the deck.
            PoolShape::Fresh(heap) if unseen.is_none() => unseen = Some(heap),
            _ => return None,
        }
    }
    hidden.sort_unstable();
    let mut rest = RestOfDeck { size: deck.size(), deck, after: None };
    let hands = hidden.iter().map(|&heap| (Some(heap), &heaps[heap]));
    for (number, hand) in hands.chain(unseen.map(|hand| (None, hand))) {
        match hand {
            Heap::Hand { count, deck, after } if *deck == rest.deck && *after == rest.after => {
                (rest.size, rest.after) = (rest.size - count, number.or(rest.after));
            }
            _ => return None,
        }
    }
    Some(rest)
}

/// A hidden heap, and then each hand that was drawn before it.
pub(super) fn with_earlier(heap: usize, heaps: &[Heap]) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(heap), |&heap| heaps[heap].after())
}

/// A hand after which two of these were drawn, each without regard to the other.
pub(super) fn fork_among(numbers: &[usize], heaps: &[Heap]) -> Option<usize> {
    let mut earlier: Vec<_> = numbers.iter().filter_map(|&heap| heaps[heap].after()).collect();
    earlier.sort_unstable();
    earlier.windows(2).find(|pair| pair[0] == pair[1]).map(|pair| pair[0])
}

/// For a hidden hand of which nothing is known, and that only this pool reads: the pool with the
/// next hand drawn in its place, or as one hand with it.
pub(super) fn drawn_together(
    pool: &Rc<PoolView>,
    number: usize,
    hand: &Heap,
) -> Result<Rc<PoolView>> {
    let next_count = |view: &PoolView| match &view.shape {
        PoolShape::Fresh(next) if next.after() == Some(number) => Some(next.count()),
        _ => None,
    };
    let Heap::Hand { count, deck, after } = hand else { return Ok(pool.clone()) };
    let drawn = |count| {
        PoolView::leaf(PoolShape::Fresh(Heap::Hand { count, deck: deck.clone(), after: *after }))
    };
    let uses = pool.hidden().filter(|&heap| heap == number).count();
    pool.rebuilt(&mut |view| {
        if uses == 1 {
            return Ok(next_count(view).map(drawn));
        }
        let is_own = |part: &Rc<PoolView>| part.shape == PoolShape::Hidden(number);
        let parts = view.summands();
        let next = parts.iter().find_map(|part| next_count(part));
        let Some(next) = next.filter(|_| uses == 2 && parts.iter().any(is_own)) else {
            return Ok(None);
        };
        let others = parts.iter().filter(|part| !is_own(part) && next_count(part).is_none());
        PoolView::union(others.cloned().chain([drawn(count + next)]).collect()).map(Some)
    })
}
