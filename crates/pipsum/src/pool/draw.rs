//! Cards drawn without replacement, never hand by hand.

use dashu_int::UBig;

use super::any_ranks::AnyRanks;
use super::budget::{Budget, Storage};
use super::kind::Kind;
use super::method::{announce, storage_for};
use super::poly::{EVERYTHING, Stored};
use super::ranks::Ranks;
use super::tails::choose;
use super::wrapping;
use crate::context::{Context, Cost, Occasion, Precision};
use crate::error::{Error, Result};
use crate::number::{Float, choice_bits, gcd, limbs};
use crate::table::Table;

/// Cards that cannot be told apart.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Cards {
    pub(crate) worth: i64,
    pub(crate) copies: u64,
}

/// Draws a card for each of the `ranks`, sorts the hand into the order of `deck`, and adds up the
/// worths of the cards whose rank counts. Multipliers must be 0 or 1, and the deck large enough.
pub(crate) fn draw(
    deck: &[Cards],
    ranks: &Ranks,
    precision: Precision,
    ctx: &Context,
) -> Result<Table> {
    let size: u64 = deck.iter().map(|cards| cards.copies).sum();
    let (deck, top, step, base) = from_zero(deck, ranks.counted())?;

    let (hand, left) = (ranks.size(), size - ranks.size());
    let table = if ranks.counted() == hand && left < hand {
        let sum = deck.iter().map(|cards| i128::from(cards.worth) * i128::from(cards.copies));
        let rest = Draw { deck: &deck, ranks: &Ranks::all(left), size, top };
        rest.table(precision, ctx)?.affine(-1, sum.sum())?
    } else {
        Draw { deck: &deck, ranks, size, top }.table(precision, ctx)?
    };
    table.affine(step.into(), base)
}

/// The cards with worths from 0 to `top` that share no factor; then `top`, and the `step` and `base`
/// that turn a total of `counted` such worths back into one of the deck's own.
pub(super) fn from_zero(deck: &[Cards], counted: u64) -> Result<(Vec<Cards>, u64, u64, i128)> {
    let lowest = deck.iter().map(|cards| cards.worth).min().unwrap_or(0);
    let above = |cards: &Cards| cards.worth.abs_diff(lowest);
    let step = deck.iter().map(above).fold(0, gcd).max(1);
    let top = deck.iter().map(above).max().unwrap_or(0) / step;
    let grid = top.checked_mul(counted).and_then(|grid| i64::try_from(grid).ok());
    grid.ok_or_else(Error::overflow)?;
    let deck: Vec<_> =
        deck.iter().map(|cards| Cards { worth: (above(cards) / step) as i64, ..*cards }).collect();
    Ok((deck, top, step, i128::from(lowest) * i128::from(counted)))
}

/// Worths run from 0 to `top`.
struct Draw<'a> {
    deck: &'a [Cards],
    ranks: &'a Ranks,
    size: u64,
    top: u64,
}

impl Draw<'_> {
    fn table(&self, precision: Precision, ctx: &Context) -> Result<Table> {
        if self.ranks.counted() == 0 {
            return Ok(Table::certain(0));
        }
        let hand = self.ranks.size();
        let (by_faces, in_floats) = (self.cost(true), self.cost(false));
        let straight = self.straight_cost().filter(|cost| cost.seconds < by_faces.seconds);
        let exact = precision.keeps_exact(
            Occasion::Once,
            || straight.unwrap_or(by_faces),
            || in_floats,
            ctx,
        );
        let straight = straight.filter(|_| exact);
        let cost = straight.unwrap_or(if exact { by_faces } else { in_floats });
        let method = if straight.is_some() { "a Gaussian binomial" } else { "face by face" };
        let help = "draw fewer cards or from a smaller deck";
        announce(format_args!("draw {hand} of {}: {method},", self.size), exact, cost, help, ctx)?;
        match straight {
            Some(_) => self.straight(ctx),
            None if exact => self.by_faces::<UBig>(ctx),
            None => self.by_faces::<Float>(ctx),
        }
    }

    fn storage(&self, exact: bool) -> (Storage, f64) {
        let (bits, counted) =
            (choice_bits(self.size as f64, self.ranks.size() as f64), self.ranks.counted());
        let grid = counted as f64 * self.top as f64 + 1.0;
        storage_for(exact.then_some(bits), grid, counted, self.deck.len() as f64)
    }

    /// The first face meets one state, and the last leaves no choice.
    fn cost(&self, exact: bool) -> Cost {
        let ((storage, rows), hand) = (self.storage(exact), self.ranks.size() as f64);

        let middle = self.deck.iter().skip(2).map(|cards| (cards.copies as f64).min(hand / 2.0));
        let terms = if self.deck.len() > 3 { rows / 5.0 } else { 1.0 };
        let held = if self.deck.len() > 2 { hand * rows / 3.0 } else { 0.0 };
        storage.cost(hand * (middle.sum::<f64>() * (terms + 10.0) + 40.0), held + 4.0 * hand)
    }

    fn by_faces<W: Stored>(&self, ctx: &Context) -> Result<Table> {
        let (storage, _) = self.storage(W::EXACT);
        let hands = choose::<W>(self.size, self.ranks.size(), &mut Budget::new(storage, ctx)?)?;
        let worths: Vec<_> = self.deck.iter().map(|cards| cards.worth).collect();
        let hand =
            Kind::hand(self.ranks.size(), (0..).zip(self.deck.iter().map(|cards| cards.copies)));
        let job = AnyRanks {
            kinds: &[hand],
            worths: Some(&worths),
            ranks: self.ranks,
            window: EVERYTHING,
        };
        Table::from_rows(W::run(&job, storage, ctx)?, hands, ctx)
    }

    fn straight_width(&self) -> f64 {
        (choice_bits(self.size as f64, self.ranks.size() as f64) / 64.0).floor() + 1.0
    }

    /// For a deck with one card of each worth.
    fn straight_cost(&self) -> Option<Cost> {
        let hand = self.ranks.size();
        let in_order = |(cards, worth): (&Cards, i64)| cards.copies == 1 && cards.worth == worth;
        let straight =
            self.ranks.counted() == hand && self.deck.iter().rev().zip(0..).all(in_order);
        let (rows, width) = (hand as f64 * (self.size - hand) as f64 + 1.0, self.straight_width());
        let time = rows * (hand as f64 * (width + 2.0) + 40.0);
        straight.then(|| Cost::new(time, rows * (16.0 * width + 48.0)))
    }

    /// `Π_{i=1..k} (1 - x^(n-k+i)) / (1 - x^i)` generates the total above its minimum. The rows
    /// are symmetric, so half of them are enough.
    fn straight(&self, ctx: &Context) -> Result<Table> {
        let (hand, width) = (self.ranks.size(), self.straight_width() as usize);
        let rows = hand * (self.size - hand) + 1;
        let (mut counts, _memory) = ctx.allocate_filled(rows.div_ceil(2) * width as u64, 0u64)?;
        counts[0] = 1;
        let (half, mut meter) = (rows.div_ceil(2) as usize, ctx.meter());
        for card in 1..=hand as usize {
            let gap = (self.size - hand) as usize + card;
            // The product so far ends at this row.
            let half = half.min(card * (gap - card) + 1);
            for row in (gap..half).rev() {
                meter.tick(2 + width as u64)?;
                let (earlier, rest) = counts.split_at_mut(row * width);
                wrapping::subtract(&mut rest[..width], &earlier[(row - gap) * width..]);
            }
            for row in card..half {
                meter.tick(2 + width as u64)?;
                let (earlier, rest) = counts.split_at_mut(row * width);
                limbs::add(&mut rest[..width], &earlier[(row - card) * width..][..width]);
            }
        }
        let first = counts.chunks_exact(width);
        let terms = wrapping::terms(first.clone().chain(first.rev().skip(rows as usize % 2)));
        let hands = choose(self.size, hand, &mut Budget::new(self.storage(true).0, ctx)?)?;
        Table::from_rows(terms, hands, ctx)?.affine(1, i128::from(hand) * i128::from(hand - 1) / 2)
    }
}
