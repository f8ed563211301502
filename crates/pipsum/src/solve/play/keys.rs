//! Numbers for states, and for the inputs of formulas: each a tag and a few words.
//!
//! These are looked up once for each move, so one that fits is packed into a single word.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::words::Word;
use crate::context::{Context, Reservation, prefer_huge};
use crate::error::{Error, Result};
use crate::solve::tuples::Tuples;

/// From the lowest bit: 1 for a packed key, the count of words, the tag, then the words, which share
/// the rest equally.
const COUNT_BITS: u32 = 3;
const TAG_BITS: u32 = 8;
const HEAD_BITS: u32 = 1 + COUNT_BITS + TAG_BITS;

/// The width of each word, by their count.
const WIDTHS: [u32; 1 << COUNT_BITS] = [0, 52, 26, 17, 13, 10, 8, 7];

/// States that follow each other mostly differ by a little in their last word. Keys that differ only
/// in these bits share a *page* of numbers, which spares most of the cache's misses.
const NEAR_SHIFT: u32 = HEAD_BITS + 2;
const PAGE: usize = 8;
const NEAR: u64 = (PAGE as u64 - 1) << NEAR_SHIFT;

const IS_PAGE: u32 = 1 << 31;
const ABSENT: u32 = u32::MAX;

/// The first key of a page, and its number, or else the place of the page once it has a second key.
#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
struct Slot {
    key: u64,
    place: u32,
}

/// Numbered from 0, in the order first seen.
pub(super) struct Keys {
    keys: Vec<u64>,
    slots: HashTable<Slot>,
    pages: Vec<[u32; PAGE]>,
    /// Those that do not fit. The key of each has its number here for its last word.
    long: Tuples,
    reserved: u64,
    memory: Reservation,
}

#[inline(always)]
fn packed(tag: u32, words: impl ExactSizeIterator<Item = Word>) -> Option<u64> {
    let count = words.len();
    let (width, mut key, mut all) = (*WIDTHS.get(count)?, 0, u64::from(tag >> TAG_BITS) << 52);
    for word in words {
        let folded = ((word << 1) ^ (word >> 63)) as u64;
        (key, all) = (key << width | folded, all | folded);
    }
    let head = (u64::from(tag) << COUNT_BITS | count as u64) << 1 | 1;
    (all >> width == 0).then_some(key << HEAD_BITS | head)
}

#[inline(always)]
fn hash(key: u64) -> u64 {
    let far = key & !NEAR;
    FxBuildHasher.hash_one(far ^ far >> 29)
}

#[inline(always)]
fn near(key: u64) -> usize {
    (key >> NEAR_SHIFT) as usize % PAGE
}

fn push<T>(items: &mut Vec<T>, item: T) {
    if items.len() == items.capacity() {
        items.reserve(1);
        prefer_huge(items);
    }
    items.push(item);
}

impl Keys {
    pub(super) fn new(ctx: &Context) -> Result<Self> {
        let (keys, slots, pages, long) = Default::default();
        Ok(Self { keys, slots, pages, long, reserved: 0, memory: ctx.reserve(0)? })
    }

    pub(super) fn len(&self) -> u32 {
        self.keys.len() as u32
    }

    #[inline(always)]
    pub(super) fn number_of(
        &mut self,
        tag: u32,
        words: impl ExactSizeIterator<Item = Word> + Clone,
    ) -> Result<u32> {
        let key = packed(tag, words.clone()).unwrap_or_else(|| self.long_key(tag, words));
        let found = self.slots.find_mut(hash(key), |slot| (slot.key ^ key) & !NEAR == 0);
        let next = self.keys.len() as u32;
        match found {
            Some(&mut Slot { place, .. }) if place >= IS_PAGE => {
                match &mut self.pages[(place - IS_PAGE) as usize][near(key)] {
                    own @ &mut ABSENT => *own = next,
                    number => return Ok(*number),
                }
            }
            Some(slot) if slot.key == key => return Ok(slot.place),
            Some(slot) => {
                let mut page = [ABSENT; PAGE];
                (page[near(slot.key)], page[near(key)]) = (slot.place, next);
                slot.place = IS_PAGE + self.pages.len() as u32;
                push(&mut self.pages, page);
            }
            None => self.add_slot(Slot { key, place: next }),
        }
        self.add(key)
    }

    #[inline(never)]
    fn add_slot(&mut self, slot: Slot) {
        self.slots.insert_unique(hash(slot.key), slot, |known| hash(known.key));
    }

    #[inline(never)]
    fn long_key(&mut self, tag: u32, words: impl Iterator<Item = Word>) -> u64 {
        let tuple: smallvec::SmallVec<[Word; 12]> = [tag.into()].into_iter().chain(words).collect();
        u64::from(self.long.number_of(&tuple)) << NEAR_SHIFT
    }

    #[inline(never)]
    fn add(&mut self, key: u64) -> Result<u32> {
        const BATCH: u32 = 64;
        let number = self.len();
        push(&mut self.keys, key);
        if number.is_multiple_of(BATCH) {
            if number >= IS_PAGE - 2 * BATCH {
                return Err(Error::limit("a process cannot have 2^31 states"));
            }
            // The lists double as they grow, and the table is copied when it does.
            let lists = size_of_val(&self.keys[..]) + size_of_val(&self.pages[..]);
            let held = (3 * lists / 2 + 36 * self.slots.len()) as u64 + 2 * self.long.bytes();
            self.memory.grow(held - self.reserved)?;
            self.reserved = held;
        }
        Ok(number)
    }

    /// Gives the tag, and leaves the words in `words`.
    #[inline]
    pub(super) fn get(&self, number: u32, words: &mut Vec<Word>) -> u32 {
        let key = self.keys[number as usize];
        words.clear();
        if key & 1 == 0 {
            let tuple = self.long.get((key >> NEAR_SHIFT) as u32);
            words.extend_from_slice(&tuple[1..]);
            return tuple[0] as u32;
        }
        let count = (key >> 1) as u32 % (1 << COUNT_BITS);
        let width = WIDTHS[count as usize];
        words.extend((0..count).rev().map(|place| {
            let folded = key >> (HEAD_BITS + width * place) & ((1 << width) - 1);
            (folded >> 1) as Word ^ -((folded & 1) as Word)
        }));
        (key >> (1 + COUNT_BITS)) as u32 % (1 << TAG_BITS)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_come_back_as_they_went_in_whether_packed_or_not() {
        let (mut keys, mut words) = (Keys::new(&Context::new()).unwrap(), Vec::new());
        let edges = (0..63).flat_map(|bit| [(1 << bit) - 1, 1 << bit, -(1 << bit), !(1 << bit)]);
        let mut seen = std::collections::BTreeMap::new();
        for (edge, count) in edges.flat_map(|edge| (0..10).map(move |count| (edge, count))) {
            for tag in [0, 255, 256, u32::MAX] {
                let own: Vec<Word> =
                    (0..count).map(|at| if at == count / 2 { edge } else { at }).collect();
                let (number, next) =
                    (keys.number_of(tag, own.iter().copied()).unwrap(), seen.len());
                assert_eq!((keys.get(number, &mut words), &words), (tag, &own));
                assert_eq!(*seen.entry((tag, own)).or_insert(next), number as usize);
            }
        }
    }
}
