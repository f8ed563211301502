//! Laws made from other laws.

use std::rc::Rc;

use super::law::Lump;
use super::{Cut, Engine, Keys, Law, Range, Span, common_unit};
use crate::context::{Cost, Occasion, Precision};
use crate::error::{Error, Result};
use crate::number::{Float, Mass, Proportions, Total, by_squaring};
use crate::table::Table;

impl Engine<'_> {
    /// The two tables, in floats if counts would take too long.
    fn affordable(self, tables: [&Table; 2], cost: impl Fn(bool) -> Cost) -> Result<[Table; 2]> {
        let [a, b] = tables;
        let exact = a.is_exact() && b.is_exact();
        if !exact
            || self.precision.keeps_exact(Occasion::Once, || cost(true), || cost(false), self.ctx)
        {
            return Ok([a.clone(), b.clone()]);
        }
        Ok([a.to_float(self.ctx)?, b.to_float(self.ctx)?])
    }

    /// `scale * total + offset`, with a scale other than zero.
    pub(super) fn affine_law(self, law: &Law, scale: Total, offset: Total) -> Result<Law> {
        let image = |range: Range| range.scaled(scale)?.plus(Range::point(offset));
        let regridded = || {
            let own = law.unit()?.checked_mul(scale.denominator())?;
            let unit = common_unit(Some(own), Some(offset.denominator()))?;
            let factor = i128::from(scale.numerator()) * i128::from(unit / own);
            let shift = i128::from(offset.numerator()) * i128::from(unit / offset.denominator());
            Some(Law::over(law.table.affine(factor, shift).ok()?, unit))
        };
        let Some(mut result) = regridded() else {
            let point = |total| image(Range::point(total))?.low.ok_or_else(Error::overflow);
            return self.map_law(law, point, |range| image(range).unwrap_or(Range::ALL));
        };
        for Lump { range, mass } in &law.lumps {
            result.add_lump(image(*range).unwrap_or(Range::ALL), mass.clone());
        }
        Ok(result)
    }

    /// `image` says where `function` takes a range.
    pub(super) fn map_law(
        self,
        law: &Law,
        function: impl Fn(Total) -> Result<Total>,
        image: impl Fn(Range) -> Range,
    ) -> Result<Law> {
        let rows = Law::keyed(self.ctx, |key| {
            law.table.map(self.ctx, |old| key(function(law.keys.total(old))?))
        })?;
        self.with_lumps(rows, law.lumps.iter().map(|lump| (image(lump.range), lump.mass.clone())))
    }

    /// Adds lumps to a law. Those that have shrunk to one total become rows.
    fn with_lumps(self, mut law: Law, lumps: impl Iterator<Item = (Range, Mass)>) -> Result<Law> {
        let mut points = Vec::new();
        for (range, mass) in lumps {
            self.ctx.tick(2 * mass.work())?;
            match range.as_point() {
                Some(total) => points.push((mass, total)),
                None => law.add_lump(range, mass),
            }
        }
        if points.is_empty() {
            return Ok(law);
        }
        let points: Vec<_> = points.iter().map(|(mass, total)| (mass, *total)).collect();
        let points = Law::of_rows(&points, self.ctx)?;
        self.mix_laws(&[(Mass::ONE, Rc::new(law)), (Mass::ONE, Rc::new(points))])
    }

    /// The law of `function` on independent totals; `image` says where it takes two ranges.
    pub(super) fn combine_laws(
        self,
        [a, b]: [&Law; 2],
        function: impl Fn(Total, Total) -> Result<Total>,
        image: impl Fn(Range, Range) -> Range,
    ) -> Result<Law> {
        let pairs = a.table.len() as f64 * b.table.len() as f64;
        let words = |exact| if exact { (a.table.words() * b.table.words()) as f64 } else { 1.0 };
        let cost = |exact| Cost::new(pairs * (if exact { 40.0 } else { 25.0 } + words(exact)), 0.0);
        let [left, right] = self.affordable([&a.table, &b.table], cost)?;
        self.ctx.admit(cost(left.is_exact() && right.is_exact()))?;
        let rows = Law::keyed(self.ctx, |key| {
            left.combine(&right, self.ctx, |x, y| key(function(a.keys.total(x), b.keys.total(y))?))
        })?;
        if a.lumps.is_empty() && b.lumps.is_empty() {
            return Ok(rows);
        }
        let (a, b) = (&Law { table: left, ..a.clone() }, &Law { table: right, ..b.clone() });
        let image = &image;
        let as_lumps = |(total, mass)| Lump { range: Range::point(total), mass };
        let pair = move |x: &Lump, y: &Lump| (image(x.range, y.range), x.mass.times(&y.mass));
        let of_a = a.lumps.iter().flat_map(|x| {
            b.rows().map(as_lumps).chain(b.lumps.iter().cloned()).map(move |y| pair(x, &y))
        });
        let of_b = b.lumps.iter().flat_map(|y| a.rows().map(as_lumps).map(move |x| pair(&x, y)));
        self.with_lumps(rows, of_a.chain(of_b))
    }

    /// The product of positive totals whose lumps lie above their rows. Only the pairs below the
    /// least product with a lump are multiplied, which is a small share of them.
    pub(super) fn rising_product(self, a: &Law, b: &Law) -> Result<Law> {
        let with_lumps = |lumpy: &Law, other: &Law| {
            let lumps = lumpy.lumps.iter().map(|lump| lump.range.times(other.range()));
            lumps.collect::<Result<Vec<_>>>()
        };
        let lows =
            [with_lumps(a, b)?, with_lumps(b, a)?].concat().into_iter().map(|range| range.low);
        let first = lows.min().flatten().unwrap_or(i64::MAX.into());
        let (mut parts, mut rest) = (Vec::new(), a.unlisted());
        // As the factor rises the cut falls, so the chance past it is a running sum.
        let (mut last_cut, mut past) = (Cut::Top, b.unlisted());
        for (factor, mass) in a.rows() {
            self.ctx.tick(6 * mass.work())?;
            let cut = Cut::below(first.checked_div(factor).ok_or_else(Error::overflow)?);
            let to = std::mem::replace(&mut last_cut, cut);
            past = past.plus(&b.listed_mass(Span { from: cut, to }, self.ctx)?);
            rest = rest.plus(&mass.times(&past));
            let near = b.with_rows(b.window(Span::up_to(cut)));
            parts.push((mass, Rc::new(self.affine_law(&near, factor, Total::ZERO)?)));
        }
        let mut product = self.mix_laws(&parts)?;
        product.add_lump(Range::from(first), rest);
        Ok(product)
    }

    /// The law of the sum of independent totals.
    pub(super) fn add_laws(self, a: &Law, b: &Law) -> Result<Law> {
        let image = |x: Range, y: Range| x.plus(y).unwrap_or(Range::ALL);
        let on_grid = || {
            let unit = common_unit(a.unit(), b.unit())?;
            let (left, right) = (a.table_over(unit)?, b.table_over(unit)?);
            let ends = left.range().zip(right.range());
            let fits = |x: i64, y| x.checked_add(y).is_some();
            ends.is_none_or(|(x, y)| fits(x.0, y.0) && fits(x.1, y.1))
                .then_some((left, right, unit))
        };
        let Some((left, right, unit)) = on_grid() else {
            let add = |x: Total, y| x.checked_add(y).ok_or_else(Error::overflow);
            return self.combine_laws([a, b], add, image);
        };
        let [left, right] =
            self.affordable([&left, &right], |exact| left.add_cost(&right, exact))?;
        let mut sum = Law::over(left.add(&right, self.ctx)?, unit);
        for (lumpy, other) in [(a, b), (b, a)] {
            if let Some(listed) = other.listed_range().filter(|_| !lumpy.lumps.is_empty()) {
                let rows = other.listed_mass(Span::ALL, self.ctx)?;
                for Lump { range, mass } in &lumpy.lumps {
                    sum.add_lump(image(*range, listed), mass.times(&rows));
                }
            }
        }
        for (x, y) in a.lumps.iter().flat_map(|x| b.lumps.iter().map(move |y| (x, y))) {
            sum.add_lump(image(x.range, y.range), x.mass.times(&y.mass));
        }
        Ok(sum)
    }

    /// The sum of `count` rolls, at least one, by repeated doubling.
    pub(super) fn repeat_law(self, law: &Law, count: u64) -> Result<Law> {
        by_squaring(law, count, |a, b| self.add_laws(a, b)?.trimmed(self.ctx))
    }

    /// Each law times its chance, all added up.
    pub(super) fn mix_laws(self, parts: &[(Mass, Rc<Law>)]) -> Result<Law> {
        let laws: Vec<&Law> = parts.iter().map(|(_, law)| &**law).collect();
        let (tables, keys): (_, Keys) = Law::aligned(&laws, self.ctx)?;
        let rows: f64 = tables.iter().map(|table| table.len() as f64).sum();
        let widest = parts.iter().map(|(mass, law)| mass.words() + law.table.words()).max();
        let words = widest.unwrap_or(1) as f64;
        let costs = [40.0 + words * words / 4.0, 20.0].map(|row| Cost::new(rows * row, 0.0));
        let exact = self.carefully().precision.keeps_exact(
            Occasion::Once,
            || costs[0],
            || costs[1],
            self.ctx,
        );
        let masses = parts.iter().map(|(mass, _)| mass);
        let weights = match exact {
            true => Mass::proportions(masses, self.ctx)?,
            false => Proportions::Floats(masses.map(Mass::to_float).collect()),
        };
        let table = match weights {
            Proportions::Counts(counts, whole) => {
                let parts: Vec<_> = counts.into_iter().zip(tables).collect();
                Table::mix(&parts, &whole, self.ctx)?.reduced(self.ctx)?
            }
            Proportions::Floats(chances) => {
                let parts: Vec<_> = chances.into_iter().zip(tables).collect();
                Table::mix(&parts, &Float::ONE, self.ctx)?
            }
        };
        let mut mixed = Law { table, keys, lumps: Vec::new() };
        for (share, law) in parts {
            law.lumps.iter().for_each(|lump| mixed.add_lump(lump.range, lump.mass.times(share)));
        }
        Ok(mixed)
    }

    /// For a long run of steps, none of which is dear alone.
    pub(super) fn for_rows(self, rows: f64) -> Self {
        match self.precision {
            Precision::Auto if rows > 2e6 => Self { precision: Precision::Float, ..self },
            _ => self,
        }
    }
}
