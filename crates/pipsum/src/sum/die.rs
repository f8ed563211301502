//! One die of a sum.

use dashu_base::BitTest;
use dashu_int::UBig;

use crate::context::Context;
use crate::error::{Error, Result};
use crate::table::Table;

/// A die whose lowest face is 0 and which has at least two faces.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Die {
    pub(crate) shape: Shape,
    /// Each face is `step` times a face of the shape.
    pub(crate) step: u64,
}

/// A die's faces in units of its step; they start at 0 and have no common divisor.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    /// `0..sides`, equally likely.
    Uniform(u64),
    /// Exact, in lowest terms, or in floats. Its rows add up to 1.
    Custom(Table),
}

impl Shape {
    /// The highest face.
    pub(crate) fn top(&self) -> u64 {
        match self {
            Self::Uniform(sides) => sides - 1,
            Self::Custom(table) => table.range().map_or(0, |(_, high)| high.unsigned_abs()),
        }
    }

    /// The number of different faces.
    pub(crate) fn faces(&self) -> u64 {
        match self {
            Self::Uniform(sides) => *sides,
            Self::Custom(table) => table.possible().count() as u64,
        }
    }

    /// What the faces' counts are out of; `None` if they are floats.
    pub(crate) fn denominator(&self) -> Option<UBig> {
        match self {
            Self::Uniform(sides) => Some((*sides).into()),
            Self::Custom(table) => table.denominator().cloned(),
        }
    }

    /// The base-2 logarithm of the denominator, or slightly more; infinite for floats.
    pub(crate) fn bits(&self) -> f64 {
        match self.denominator() {
            Some(whole) if whole.bit_len() > 512 => whole.bit_len() as f64,
            Some(whole) => whole.to_f64().value().log2() * (1.0 + 1e-12),
            None => f64::INFINITY,
        }
    }

    pub(crate) fn table(&self, ctx: &Context) -> Result<Table> {
        match self {
            Self::Uniform(sides) => Table::certain(0).add_fair_die(*sides, 1, ctx),
            Self::Custom(table) => Ok(table.clone()),
        }
    }
}

impl Die {
    /// The distance from the lowest face to the highest.
    pub(crate) fn span(&self) -> u64 {
        self.shape.top() * self.step
    }

    /// The table of its faces, unless it is fair.
    pub(super) fn listed(&self) -> Option<&Table> {
        match &self.shape {
            Shape::Uniform(_) => None,
            Shape::Custom(table) => Some(table),
        }
    }

    pub(super) fn is_fair(&self) -> bool {
        self.listed().is_none()
    }

    pub(super) fn is_exact(&self) -> bool {
        self.listed().is_none_or(Table::is_exact)
    }

    /// The die that shows `span - face`.
    pub(crate) fn reflected(&self) -> Result<Self> {
        let shape = match &self.shape {
            Shape::Custom(table) => Shape::Custom(table.affine(-1, self.shape.top().into())?),
            uniform => uniform.clone(),
        };
        Ok(Self { shape, step: self.step })
    }

    /// The table's lowest total and, unless that is certain, the die that is added to it.
    pub(super) fn of(table: &Table, ctx: &Context) -> Result<(i64, Option<Self>)> {
        let (low, _) =
            table.range().ok_or_else(|| Error::input("a die needs at least one face"))?;
        let gaps = table.possible().map(|at| table.total(at).abs_diff(low));
        let step =
            gaps.fold(0, |step, gap| if step == 1 { 1 } else { crate::number::gcd(step, gap) });
        if step == 0 {
            return Ok((low, None));
        }
        // A grid with impossible rows can be finer than the faces' own step.
        let listed = if step == table.step() { table.clone() } else { table.map(ctx, Ok)? };
        let faces = listed.in_steps_of(step)?.reduced(ctx)?;
        let shape =
            if faces.is_fair() { Shape::Uniform(faces.len() as u64) } else { Shape::Custom(faces) };
        Ok((low, Some(Self { shape, step })))
    }
}
