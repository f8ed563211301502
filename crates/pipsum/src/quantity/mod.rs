//! A random total, kept as a description so that each question can pick its own method.
//!
//! A [`Quantity`] stands for a distribution, and each use of it is a separate roll. Building one
//! finds every fault in the input. Only then is it listed ([`list::of`]), or asked for a chance
//! or its moments, which often need no list.

pub(crate) mod arithmetic;
pub(crate) mod chance;
mod combine;
pub(crate) mod compound;
mod counted;
pub(crate) mod cut;
pub(crate) mod endless;
mod fractions;
mod growth;
pub(crate) mod hands;
pub(crate) mod lazy;
pub(crate) mod linear;
pub(crate) mod list;
mod listing;
pub(crate) mod moments;
pub(crate) mod node;
pub(crate) mod peak;
mod periodic;
mod range;
pub(crate) mod ranked;
mod residues;
mod tuning;

use std::cell::{OnceCell, RefCell};
use std::hash::{Hash, Hasher};
use std::rc::Rc;

pub(crate) use arithmetic::interval_of;
pub(crate) use chance::{EXACT_REACH, Odds};
pub(crate) use growth::Growth;
pub(crate) use listing::{Keys, Listing};
pub(crate) use moments::Moments;
pub(crate) use range::{Cut, Interval, Range};
pub(crate) use tuning::Tuning;

use crate::context::{Context, Precision, Reservation};
use crate::model::{Faces, Function};
use crate::number::{Mass, Total, gcd};
use crate::pool::Ranks;

/// The settings under which quantities are built and questioned.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Engine<'a> {
    pub(crate) ctx: &'a Context,
    pub(crate) precision: Precision,
    /// How far from its finite end an endless total is listed. Whatever lies further is accounted
    /// for as a leftover, and a question that it leaves open is asked again with a longer reach.
    pub(crate) reach: u64,
    pub(crate) tuning: &'static Tuning,
}

/// Quantities are equal when they are the same number or the same node.
#[derive(Debug, Clone)]
pub(crate) enum Quantity {
    Fixed(Total),
    Rolled(Rc<Node>),
}

/// A quantity, and the chance of getting it.
pub(crate) type Part = (Mass, Quantity);

#[derive(Debug)]
pub(crate) struct Node {
    /// Unique among all that one context makes.
    id: u64,
    form: Form,
    outline: Outline,
    /// The listing, and the reach that it was listed with.
    listing: RefCell<Option<(u64, Rc<Listing>)>>,
    /// For an endless sum, the listing of its finite addends, which no reach changes.
    finite_part: RefCell<Option<Rc<Listing>>>,
    moments: OnceCell<Option<Box<Moments>>>,
    _memory: Reservation,
}

#[derive(Debug)]
enum Form {
    Uniform(i64, i64),
    Listed(Rc<Listing>),
    /// The addends, plus a constant.
    Sum(Vec<Addend>, Total),
    /// One of the parts, whose chances add up to 1.
    Mixture(Vec<Part>),
    Chain(Chain),
    /// A count, too long to list, of rolls of the second quantity.
    Repeated(Quantity, Quantity),
    /// Copies of some quantities, sorted from the highest, of which some ranks are added up.
    Ranked(Vec<(u64, Quantity)>, Ranks),
    /// The quantity given that it lies in this node's range, which has this chance.
    Slice(Quantity, Mass),
    Product(Quantity, Quantity),
    /// `Floor`, `Ceil` or `Round`.
    Rounded(Function, Quantity),
    /// This many cards of a deck.
    Drawn(Faces, u64),
    Lazy(Rc<dyn lazy::Lazy>),
}

/// `scale` times the sum of `count` rolls.
#[derive(Debug, Clone)]
pub(crate) struct Addend {
    pub(crate) scale: Total,
    pub(crate) count: u64,
    pub(crate) value: Quantity,
}

/// The steps of some chains, each of which takes a further step with the chance `go`.
#[derive(Debug, Clone)]
struct Chain {
    length: ChainLength,
    /// Never negative.
    step: Quantity,
}

/// The number of steps that `starts` chains take together.
#[derive(Debug, Clone)]
pub(crate) struct ChainLength {
    pub(crate) starts: u64,
    pub(crate) go: Mass,
    /// `1 - go`, which is not zero.
    pub(crate) stop: Mass,
}

/// What is known of a quantity without listing it.
#[derive(Debug, Clone)]
struct Outline {
    /// Holds every total.
    range: Range,
    /// The finite ends of the range are possible totals.
    tight: bool,
    /// Every total times this is whole.
    unit: Option<i64>,
    /// At least the number of possible totals.
    rows: f64,
    tail: Tail,
    /// Part of it was listed while it was built, so a longer reach needs a new quantity.
    partial: bool,
    /// For a partial value: whether it is proved to have no end, by `End`.
    endless: [bool; 2],
    growth: Growth,
    depth: u32,
    /// The addends of a sum, once all the sums in it are opened.
    leaves: u64,
    /// The parts of mixtures that one chance has to ask, if it is found without a listing.
    cases: u64,
    /// About how long it takes to list as far as most of the chance, if a process must run for that.
    seconds_to_bulk: f64,
}

/// How a quantity's totals go on without end.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tail {
    None,
    /// Every row up to any total takes finite work.
    Rising,
    Falling,
    /// Some rows may draw on an endless tail, so that they can only be bounded.
    Vague,
}

impl Tail {
    fn joined(self, other: Self) -> Self {
        match (self, other) {
            (Self::None, tail) | (tail, Self::None) => tail,
            _ if self == other => self,
            _ => Self::Vague,
        }
    }
}

impl Outline {
    /// A finite quantity that fills its range of whole numbers.
    fn new(range: Range) -> Self {
        Self {
            range,
            tight: true,
            unit: Some(1),
            rows: f64::INFINITY,
            tail: Tail::None,
            partial: false,
            endless: [false; 2],
            growth: Growth::UNKNOWN,
            depth: 0,
            leaves: 1,
            cases: 1,
            seconds_to_bulk: 0.0,
        }
    }

    /// Takes over all that a quantity passes on to whatever it is part of.
    fn include(&mut self, part: &Quantity) {
        self.unit = common_unit(self.unit, part.unit());
        if let Quantity::Rolled(node) = part {
            let part = &node.outline;
            self.tight &= part.tight;
            self.tail = self.tail.joined(part.tail);
            self.partial |= part.partial;
            self.cases = self.cases.max(part.cases);
            self.seconds_to_bulk = self.seconds_to_bulk.max(part.seconds_to_bulk);
            self.depth = self.depth.max(part.depth + 1);
        }
    }

    fn of<'a>(range: Range, parts: impl IntoIterator<Item = &'a Quantity>) -> Self {
        let mut outline = Self::new(range);
        parts.into_iter().for_each(|part| outline.include(part));
        outline
    }
}

fn common_unit(a: Option<i64>, b: Option<i64>) -> Option<i64> {
    let (a, b) = a.zip(b)?;
    if a == b { Some(a) } else { (a / gcd(a as u64, b as u64) as i64).checked_mul(b) }
}

impl Quantity {
    pub(crate) const ZERO: Self = Self::Fixed(Total::ZERO);
    pub(crate) const ONE: Self = Self::Fixed(Total::ONE);

    fn outline(&self) -> Option<&Outline> {
        match self {
            Self::Fixed(_) => None,
            Self::Rolled(node) => Some(&node.outline),
        }
    }

    fn form(&self) -> Option<&Form> {
        match self {
            Self::Fixed(_) => None,
            Self::Rolled(node) => Some(&node.form),
        }
    }

    pub(crate) fn fixed(&self) -> Option<Total> {
        match self {
            Self::Fixed(total) => Some(*total),
            Self::Rolled(_) => None,
        }
    }

    /// The lowest and highest face, if this is one fair die with no gaps.
    pub(crate) fn uniform(&self) -> Option<(i64, i64)> {
        match self.form()? {
            &Form::Uniform(low, high) => Some((low, high)),
            _ => None,
        }
    }

    pub(crate) fn range(&self) -> Range {
        match self {
            Self::Fixed(total) => Range::point(*total),
            Self::Rolled(node) => node.outline.range,
        }
    }

    pub(crate) fn unit(&self) -> Option<i64> {
        match self {
            Self::Fixed(total) => Some(total.denominator()),
            Self::Rolled(node) => node.outline.unit,
        }
    }

    pub(crate) fn rows(&self) -> f64 {
        self.outline().map_or(1.0, |outline| outline.rows)
    }

    pub(crate) fn tail(&self) -> Tail {
        self.outline().map_or(Tail::None, |outline| outline.tail)
    }

    pub(crate) fn growth(&self) -> Growth {
        self.outline().map_or(Growth::at_most(self.range().size()), |outline| outline.growth)
    }

    pub(crate) fn seconds_to_bulk(&self) -> f64 {
        self.outline().map_or(0.0, |outline| outline.seconds_to_bulk)
    }

    fn leaves(&self) -> u64 {
        self.outline().map_or(1, |outline| outline.leaves)
    }

    /// Whether something else holds it too, so that it may come up again.
    pub(crate) fn is_shared(&self) -> bool {
        matches!(self, Self::Rolled(node) if Rc::strong_count(node) > 1)
    }

    pub(crate) fn is_tight(&self) -> bool {
        self.outline().is_none_or(|outline| outline.tight)
    }

    pub(crate) fn is_partial(&self) -> bool {
        self.outline().is_some_and(|outline| outline.partial)
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.tail() == Tail::None
    }

    /// Whether one listing is quicker than the few dozen chances that a search asks for. A mixture
    /// of few parts is not listed for that if the chances could be exact and the listing not.
    pub(crate) fn is_listed_for_search(&self, engine: Engine) -> bool {
        let (tuning, cases) = (engine.tuning, self.outline().map_or(1, |outline| outline.cases));
        let has_many_cases = match engine.precision {
            Precision::Exact => false,
            Precision::Float => cases >= tuning.many_counts as u64,
            Precision::Auto => cases > tuning.many_cases,
        };
        self.is_finite()
            && self.rows()
                <= if has_many_cases { tuning.longest_die } else { tuning.listed_for_search }
    }

    pub(crate) fn is_narrow(&self, engine: Engine) -> bool {
        self.is_finite() && self.rows() <= engine.tuning.narrow_rows
    }
}

impl From<i64> for Quantity {
    fn from(total: i64) -> Self {
        Self::Fixed(total.into())
    }
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Fixed(a), Self::Fixed(b)) => a == b,
            (Self::Rolled(a), Self::Rolled(b)) => a.id == b.id,
            _ => false,
        }
    }
}

impl Eq for Quantity {}

impl Hash for Quantity {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Fixed(total) => total.hash(state),
            Self::Rolled(node) => node.id.hash(state),
        }
    }
}

impl Engine<'_> {
    pub(crate) fn with_reach(self, reach: u64) -> Self {
        Self { reach, ..self }
    }

    /// For the small parts of a roll, whose rounding a high power would magnify.
    pub(crate) fn for_parts(self) -> Self {
        Self { precision: self.precision.for_parts(), ..self }
    }
}
