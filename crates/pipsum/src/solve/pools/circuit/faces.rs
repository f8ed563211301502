//! The faces of all the heaps that some readings are of.

use std::ops::Range;
use std::rc::Rc;

use crate::error::Result;
use crate::model::Datum;
use crate::number::Mass;
use crate::solve::pools::deals;
use crate::solve::pools::reading::Reading;
use crate::solve::pools::view::Heap;
use crate::solve::{Solver, spread};

pub(crate) struct Face {
    pub(crate) heap: usize,
    /// `None` for a die that gives no item.
    pub(crate) item: Option<Datum>,
    /// Its chance, or for a card 1.
    pub(crate) weight: Mass,
    /// How often a deck holds it. A die can show it any number of times.
    pub(crate) copies: u64,
}

pub(in crate::solve::pools) struct Faces {
    pub(in crate::solve::pools) heaps: Vec<Heap>,
    /// The number under which each heap is hidden, rising.
    pub(crate) numbers: Vec<usize>,
    /// For each heap that is drawn, the number of the first hand of its deal.
    pub(crate) deals: Vec<Option<usize>>,
    /// Heap by heap.
    pub(crate) list: Vec<Face>,
    starts: Vec<usize>,
}

impl Faces {
    /// `hidden` has the heap for each number in the readings.
    pub(in crate::solve::pools) fn new(
        solver: &mut Solver,
        readings: &[Rc<Reading>],
        hidden: &[Heap],
    ) -> Result<Self> {
        let pools = readings.iter().flat_map(|reading| &reading.pools);
        let mut numbers: Vec<_> = pools.flat_map(|pool| pool.hidden()).collect();
        numbers.sort_unstable();
        numbers.dedup();
        let (mut list, mut starts, mut deals) = (Vec::new(), vec![0], Vec::new());
        for (heap, &number) in numbers.iter().enumerate() {
            match &hidden[number] {
                Heap::Hand { deck, .. } => {
                    list.extend(deck.runs().iter().map(|(item, copies)| Face {
                        heap,
                        item: Some(item.clone()),
                        weight: Mass::ONE,
                        copies: *copies,
                    }));
                    deals.push(deals::with_earlier(number, hidden).last());
                }
                Heap::Dice { face, .. } => {
                    list.extend(spread::cases(solver, face)?.iter().map(|(mass, case)| Face {
                        heap,
                        item: case.as_sure(),
                        weight: mass.clone(),
                        copies: u64::MAX,
                    }));
                    deals.push(None);
                }
            }
            starts.push(list.len());
        }
        let heaps = numbers.iter().map(|&number| hidden[number].clone()).collect();
        Ok(Self { heaps, numbers, deals, list, starts })
    }

    /// The places of a heap's faces in the list.
    pub(crate) fn of(&self, heap: usize) -> Range<usize> {
        self.starts[heap]..self.starts[heap + 1]
    }

    /// About how many ways the heaps have to come out.
    pub(crate) fn rolls(&self) -> f64 {
        self.heaps.iter().map(Heap::outcomes).product()
    }
}
