//! Lists of lists, kept end to end and charged to the memory limit.

use std::ops::{Index, Range};

use crate::context::{Context, Reservation, prefer_huge};
use crate::error::{Error, Result};

/// Makes room for `more` items, in steps small enough to waste little of the limit. Places in the
/// list stay below `u32::MAX`.
#[inline]
pub(super) fn make_room<T>(
    items: &mut Vec<T>,
    more: usize,
    memory: &mut Reservation,
) -> Result<()> {
    if items.capacity() - items.len() >= more { Ok(()) } else { enlarge(items, more, memory) }
}

/// Adds copies of `item` until there are `length`.
#[inline]
pub(crate) fn lengthen<T: Clone>(
    items: &mut Vec<T>,
    length: usize,
    item: T,
    memory: &mut Reservation,
) -> Result<()> {
    if length > items.len() {
        make_room(items, length - items.len(), memory)?;
        items.resize(length, item);
    }
    Ok(())
}

#[cold]
fn enlarge<T>(items: &mut Vec<T>, more: usize, memory: &mut Reservation) -> Result<()> {
    let capacity = (items.len() + items.len() / 2).saturating_add(more).max(16);
    if capacity >= u32::MAX as usize {
        return Err(Error::limit("this process has too many states or moves to number them"));
    }
    memory.grow((capacity - items.capacity()) as u64 * size_of::<T>() as u64)?;
    items.reserve_exact(capacity - items.len());
    prefer_huge(items);
    Ok(())
}

#[derive(Debug)]
pub(super) struct Rows<T> {
    starts: Vec<u32>,
    items: Vec<T>,
    memory: Reservation,
}

impl<T> Rows<T> {
    /// No rows yet, and room for this many rows and items.
    pub(super) fn with_room(rows: usize, items: usize, ctx: &Context) -> Result<Self> {
        let mut new = Self { starts: Vec::new(), items: Vec::new(), memory: ctx.reserve(0)? };
        make_room(&mut new.starts, rows + 1, &mut new.memory)?;
        make_room(&mut new.items, items, &mut new.memory)?;
        new.starts.push(0);
        Ok(new)
    }

    /// Each item in the row that it names, in the order given.
    pub(super) fn sorted(
        rows: usize,
        items: impl Iterator<Item = (usize, T)> + Clone,
        ctx: &Context,
    ) -> Result<Self>
    where
        T: Clone + Default,
    {
        let (mut starts, mut memory) = ctx.allocate_filled(rows as u64 + 2, 0u32)?;
        items.clone().for_each(|(row, _)| starts[row + 2] += 1);
        (1..rows + 2).for_each(|row| starts[row] += starts[row - 1]);
        let count = starts.pop().unwrap_or(0);
        memory.grow(u64::from(count) * size_of::<T>() as u64)?;
        ctx.tick(8 * u64::from(count))?;
        let mut sorted = vec![T::default(); count as usize];
        items.for_each(|(row, item)| {
            sorted[starts[row + 1] as usize] = item;
            starts[row + 1] += 1;
        });
        Ok(Self { starts, items: sorted, memory })
    }

    /// Adds to the row under way.
    #[inline]
    pub(super) fn push(&mut self, item: T) -> Result<()> {
        make_room(&mut self.items, 1, &mut self.memory)?;
        self.items.push(item);
        Ok(())
    }

    #[inline]
    pub(super) fn end_row(&mut self) -> Result<()> {
        make_room(&mut self.starts, 1, &mut self.memory)?;
        self.starts.push(self.items.len() as u32);
        Ok(())
    }

    #[inline]
    pub(super) fn push_row(&mut self, items: impl ExactSizeIterator<Item = T>) -> Result<()> {
        make_room(&mut self.items, items.len(), &mut self.memory)?;
        self.items.extend(items);
        self.end_row()
    }

    pub(super) fn clear(&mut self) {
        self.starts.truncate(1);
        self.items.clear();
    }

    pub(super) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub(super) fn items(&self) -> &[T] {
        &self.items
    }

    pub(super) fn items_mut(&mut self) -> &mut [T] {
        &mut self.items
    }

    /// The places of a row among all the items.
    #[inline]
    pub(super) fn span(&self, row: usize) -> Range<usize> {
        self.starts[row] as usize..self.starts[row + 1] as usize
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &[T]> + Clone {
        self.starts.windows(2).map(|ends| &self.items[ends[0] as usize..ends[1] as usize])
    }
}

impl<T> Index<usize> for Rows<T> {
    type Output = [T];

    #[inline]
    fn index(&self, row: usize) -> &[T] {
        &self.items[self.span(row)]
    }
}
