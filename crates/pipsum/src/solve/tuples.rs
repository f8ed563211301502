//! Numbers for tuples of machine words. States are looked up once for each move, so they are kept
//! end to end: a map of small vectors takes three times the room and time.

use std::hash::Hasher;

use hashbrown::HashTable;
use rustc_hash::FxHasher;

/// Numbered from 0, in the order first seen. The caller's memory limit keeps them far below 2^32.
#[derive(Default)]
pub(super) struct Tuples {
    words: Vec<i64>,
    /// Where each tuple ends among the words.
    ends: Vec<usize>,
    numbers: HashTable<u32>,
}

#[inline]
fn hash(tuple: &[i64]) -> u64 {
    let mut hasher = FxHasher::default();
    tuple.iter().for_each(|&word| hasher.write_i64(word));
    hasher.finish()
}

#[inline]
fn tuple_at<'a>(words: &'a [i64], ends: &[usize], number: u32) -> &'a [i64] {
    let start = number.checked_sub(1).map_or(0, |before| ends[before as usize]);
    &words[start..ends[number as usize]]
}

impl Tuples {
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(super) fn bytes(&self) -> u64 {
        8 * self.words.len() as u64 + 16 * self.ends.len() as u64
    }

    #[inline]
    pub(super) fn get(&self, number: u32) -> &[i64] {
        tuple_at(&self.words, &self.ends, number)
    }

    #[inline]
    pub(super) fn find(&self, tuple: &[i64]) -> Option<u32> {
        let is_same = |&known: &u32| {
            let known = self.get(known);
            known.len() == tuple.len() && known.iter().zip(tuple).all(|(a, b)| a == b)
        };
        self.numbers.find(hash(tuple), is_same).copied()
    }

    #[inline]
    pub(super) fn number_of(&mut self, tuple: &[i64]) -> u32 {
        self.find(tuple).unwrap_or_else(|| {
            self.words.extend_from_slice(tuple);
            let (new, Self { words, ends, numbers }) = (self.blank(), self);
            numbers.insert_unique(hash(tuple), new, |&known| hash(tuple_at(words, ends, known)));
            new
        })
    }

    /// A new number that no tuple is found by.
    pub(super) fn blank(&mut self) -> u32 {
        self.ends.push(self.words.len());
        (self.ends.len() - 1) as u32
    }

    pub(super) fn clear(&mut self) {
        self.words.clear();
        self.ends.clear();
        self.numbers.clear();
    }
}
