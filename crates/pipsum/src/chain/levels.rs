//! Listing the result of a process level by level, holding only the chances that are under way.

use std::collections::BTreeMap;
use std::mem::take;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::algebra::{Direction, Tabular};
use super::graph::CERTAIN;
use super::ladder::{FINISHED, LOST, Ladder};
use crate::context::{Context, Reservation};
use crate::error::Result;
use crate::model::End;
use crate::number::{Float, Mass};
use crate::quantity::{Listing, Range, lazy};

/// The next few levels each have a slot for every node. More slots than this leave the cache,
const MOST_SLOTS: usize = 1 << 18;

/// but there are always this many levels, for the faces of a die,
const FEWEST_NEAR: usize = 8;

/// and at most this many, since empty ones are passed one by one.
const MOST_NEAR: usize = 1 << 10;

/// Chances are compared at this level and its doubles, which the usual periods divide.
const FIRST_COMPARED: u64 = 12;

/// A chance must fall to this share of itself, so that rounding cannot have done it.
const FALLEN: f64 = 1.0 - 1e-9;

/// The bytes of a row, or of a chance that waits in a map.
const ENTRY_BYTES: u64 = 96;

/// A listing under way, which can be taken further.
pub(super) struct Climb<A: Tabular> {
    pub(super) ladder: Rc<Ladder>,
    pub(super) arithmetic: A,
    masses: Vec<A::Factor>,
    systems: Vec<A::System>,
    /// All the levels before this are listed.
    pub(super) level: u64,
    rows: Vec<(i64, A::Amount)>,
    lost: A::Amount,
    /// The chances of arriving at each node on the next `width` levels, in a ring. A level takes
    /// `stride` slots, and a slot in use has its bit set.
    near: Vec<A::Amount>,
    bits: Vec<u64>,
    in_use: usize,
    width: usize,
    stride: usize,
    /// Those further on, by level and node.
    far: BTreeMap<(u64, u32), A::Amount>,
    /// The chances under way when they were last compared, by levels ahead and node.
    compared: FxHashMap<(u64, u32), Float>,
    next_compared: u64,
    /// Each row still to come is less likely than one that is listed.
    pub(super) is_past_the_top: bool,
    /// The work done so far.
    pub(super) nanoseconds: u64,
    pub(super) products: u64,
    entries: usize,
    memory: Reservation,
}

impl<A: Tabular> Climb<A> {
    pub(super) fn new(
        ladder: Rc<Ladder>,
        arithmetic: A,
        is_endless: bool,
        ctx: &Context,
    ) -> Result<Self> {
        let masses = A::factors(&ladder.masses.list);
        let systems = ladder.cycles.iter().map(|(_, rows)| A::system(rows, &masses, &[], ctx));
        let stride = ladder.hops.len().next_multiple_of(64);
        let longest = ladder.hops.items().iter().map(|hop| hop.climb).max().unwrap_or(0);
        let most = (MOST_SLOTS / stride).clamp(FEWEST_NEAR, MOST_NEAR);
        let width = (longest.min(most as u64 - 1) as usize + 1).next_power_of_two();
        let (mut near, memory) =
            ctx.allocate_filled((width * stride) as u64, A::Amount::default())?;
        let (mut bits, root) = (vec![0; near.len() / 64], ladder.root as usize);
        (near[root], bits[root / 64]) = (A::one(), 1 << (root % 64));
        Ok(Self {
            systems: systems.collect::<Result<_>>()?,
            next_compared: if is_endless && ladder.horizon.is_none() {
                FIRST_COMPARED
            } else {
                u64::MAX
            },
            ladder,
            arithmetic,
            masses,
            level: 0,
            rows: Vec::new(),
            lost: A::Amount::default(),
            near,
            bits,
            in_use: 1,
            width,
            stride,
            far: BTreeMap::new(),
            compared: FxHashMap::default(),
            is_past_the_top: false,
            nanoseconds: 0,
            products: 0,
            entries: 0,
            memory,
        })
    }

    /// Lists the levels before `end`, unless `goes_on` calls a halt; says whether it got there.
    /// After an error it is of no further use.
    pub(super) fn advance(
        &mut self,
        end: u64,
        goes_on: impl Fn(&Self) -> bool,
        ctx: &Context,
    ) -> Result<bool> {
        let ladder = self.ladder.clone();
        while self.level < end {
            if self.in_use == 0 {
                match self.far.first_key_value() {
                    Some((&(next, _), _)) if next < end => self.level = next,
                    _ => {
                        self.level = end;
                        break;
                    }
                }
            }
            if !goes_on(self) {
                return Ok(false);
            }
            if self.level >= self.next_compared {
                self.compare(ctx)?;
            }
            self.list_level(&ladder, ctx)?;
            self.level += 1;
        }
        Ok(true)
    }

    fn list_level(&mut self, ladder: &Ladder, ctx: &Context) -> Result<()> {
        let (level, base) = (self.level, self.slot(self.level, 0));
        while let Some(entry) = self.far.first_entry().filter(|entry| entry.key().0 == level) {
            let ((_, node), mut amount) = entry.remove_entry();
            self.add(base + node as usize, &mut amount, CERTAIN);
        }
        let (mut products, mut cycles) = (0, ladder.cycles.len());
        for word in (base / 64..(base + self.stride) / 64).rev() {
            let before = products;
            while let Some(bit) = self.bits[word].checked_ilog2() {
                let node = word * 64 + bit as usize - base;
                if cycles > 0 && node < ladder.cycles[cycles - 1].0.end {
                    cycles =
                        ladder.cycles[..cycles].partition_point(|(nodes, _)| nodes.start <= node);
                    if let Some((nodes, _)) =
                        ladder.cycles[..cycles].last().filter(|(n, _)| n.contains(&node))
                    {
                        cycles -= 1;
                        let amounts = &mut self.near[base + nodes.start..base + nodes.end];
                        self.arithmetic.solve(
                            &self.systems[cycles],
                            Direction::Forward,
                            amounts,
                            ctx,
                        )?;
                        self.nanoseconds += 500 * nodes.len() as u64;
                        for node in nodes.clone() {
                            products += self.leave(ladder, base, node)?;
                        }
                        continue;
                    }
                }
                products += self.leave(ladder, base, node)?;
            }
            if products > before {
                self.account(products - before, ctx)?;
            }
        }
        ctx.tick(20 + self.stride as u64 / 64)
    }

    #[inline(always)]
    fn slot(&self, level: u64, node: u32) -> usize {
        (level as usize & (self.width - 1)) * self.stride + node as usize
    }

    #[inline(always)]
    fn add(&mut self, slot: usize, amount: &mut A::Amount, mass: u32) {
        let sum = &mut self.near[slot];
        if A::is_zero(sum) {
            self.bits[slot / 64] |= 1 << (slot % 64);
            self.in_use += 1;
        }
        self.arithmetic.add_product(sum, amount, &self.masses[mass as usize]);
    }

    /// Hands on all that is at a node of this level, and gives the number of products.
    #[inline(always)]
    fn leave(&mut self, ladder: &Ladder, base: usize, node: usize) -> Result<usize> {
        let slot = base + node;
        let (mut amount, bit) = (take(&mut self.near[slot]), 1 << (slot % 64));
        self.in_use -= usize::from(self.bits[slot / 64] & bit != 0);
        self.bits[slot / 64] &= !bit;
        let hops = &ladder.hops[node];
        for hop in hops {
            let level = self.level.saturating_add(hop.climb);
            if hop.climb < self.width as u64 {
                self.add(self.slot(level, hop.to), &mut amount, hop.mass);
            } else {
                self.add_far((level, hop.to), &mut amount.clone(), hop.mass);
            }
        }
        if node == FINISHED as usize {
            self.rows.push((ladder.key(self.level)?, amount));
        } else if node == LOST as usize {
            self.arithmetic.add_product(
                &mut self.lost,
                &mut amount,
                &self.masses[CERTAIN as usize],
            );
        }
        Ok(hops.len() + 1)
    }

    #[inline(never)]
    fn add_far(&mut self, key: (u64, u32), amount: &mut A::Amount, mass: u32) {
        let sum = self.far.entry(key).or_default();
        self.arithmetic.add_product(sum, amount, &self.masses[mass as usize]);
    }

    fn account(&mut self, products: usize, ctx: &Context) -> Result<()> {
        let entries = self.rows.len() + self.far.len() + self.compared.len();
        if entries > self.entries {
            let more = entries - self.entries + entries / 8;
            self.memory.grow(more as u64 * ENTRY_BYTES)?;
            self.entries += more;
        }
        let searching = if self.far.is_empty() { 0 } else { 40 * products as u64 };
        let work = self.arithmetic.account(products, entries + self.in_use)? + searching;
        self.nanoseconds += work;
        self.products += products as u64;
        ctx.tick(work)
    }

    /// Visits the chances under way, with how many levels ahead each is, and its node.
    fn under_way(&mut self, mut visit: impl FnMut(&mut A, (u64, u32), &mut A::Amount)) {
        for (word, mut bits) in self.bits.iter().copied().enumerate() {
            while let Some(bit) = bits.checked_ilog2() {
                bits ^= 1 << bit;
                let slot = 64 * word + bit as usize;
                let ahead =
                    (slot / self.stride).wrapping_sub(self.level as usize) & (self.width - 1);
                let key = (ahead as u64, (slot % self.stride) as u32);
                visit(&mut self.arithmetic, key, &mut self.near[slot]);
            }
        }
        for (&(level, node), amount) in &mut self.far {
            visit(&mut self.arithmetic, (level - self.level, node), amount);
        }
    }

    /// If every chance under way has fallen since an earlier level, then so has every row to come,
    /// from the row that many levels before it.
    fn compare(&mut self, ctx: &Context) -> Result<()> {
        ctx.tick(100 * (self.in_use + self.far.len()) as u64)?;
        let mut now = FxHashMap::<_, Float>::default();
        self.under_way(|arithmetic, key, amount| {
            *now.entry(key).or_default() += arithmetic.to_float(amount)
        });
        let has_fallen = |(key, chance): (_, &Float)| {
            self.compared.get(key).is_some_and(|&before| *chance <= before * Float::new(FALLEN))
        };
        self.is_past_the_top = now.iter().all(has_fallen);
        self.next_compared =
            if self.is_past_the_top { u64::MAX } else { self.level.saturating_mul(2) };
        self.compared = now;
        Ok(())
    }

    pub(super) fn listing(&mut self, ctx: &Context) -> Result<Listing> {
        let (mut rest, one) = (self.lost.clone(), A::factor(&Mass::ONE));
        self.under_way(|arithmetic, _, amount| arithmetic.add_product(&mut rest, amount, &one));
        self.account(self.in_use + self.far.len() + self.rows.len(), ctx)?;
        let falls = self.ladder.grid.from == End::High;
        let mut rows = take(&mut self.rows);
        if falls {
            rows.reverse();
        }
        let table = self.arithmetic.table(&mut rows, ctx)?;
        if falls {
            rows.reverse();
        }
        self.rows = rows;
        let range =
            if self.level == u64::MAX { Range::ALL } else { self.ladder.range_from(self.level)? };
        Ok(lazy::listing(
            table,
            self.ladder.grid.unit,
            range,
            self.arithmetic.mass(&mut rest, ctx)?,
        ))
    }
}
