//! Values that a program gives to parameters. They are never read as notation.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use super::Formula;
use super::text::{excerpt, name_key};
use crate::error::{Error, Result};
use crate::number::Total;

const DEEPEST: usize = 32;
const MOST_PARTS: usize = 1_000_000;

/// The items that a label shows of each list, pool or record.
const MOST_SHOWN: usize = 12;

/// A number, text, a [`Roll`](crate::Roll), or a list, pool or record of those, as the value of a
/// parameter. Cloning is cheap.
///
/// `@name.field` is a field of a record, to any depth. A roll is rolled anew at each use.
///
/// ```
/// use pipsum::{Context, Data, ParseOptions, Precision, Roll};
///
/// let weapon = Data::record([("shots", 2.into()), ("damage", (&Roll::parse("d6")?).into())])?;
/// let options = ParseOptions::new().parameter_data("gun", weapon);
/// let roll = options.parse("repeat(@gun.shots, @gun.damage)")?;
/// assert_eq!(roll.mean(Precision::Auto, &Context::new())?.value(), 7.0);
/// # Ok::<(), pipsum::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Data {
    pub(super) kind: Arc<DataKind>,
    depth: usize,
    /// Itself and all inside it.
    parts: usize,
}

#[derive(Debug)]
pub(super) enum DataKind {
    Number(Total),
    Text(String),
    Roll(Arc<Formula>),
    List(Vec<Data>),
    Pool(Vec<(Data, Total)>),
    Record(Vec<(String, Data)>),
}

impl Data {
    /// Text, whatever it holds.
    pub fn text(text: impl Into<String>) -> Self {
        Self::single(DataKind::Text(text.into()))
    }

    /// Items in their order.
    ///
    /// # Errors
    ///
    /// Fails if it would have over a million parts, or be nested over 32 deep.
    pub fn list(items: impl IntoIterator<Item = Self>) -> Result<Self> {
        Self::holding(DataKind::List(items.into_iter().collect()))
    }

    /// Items in no order, each with its number of copies.
    ///
    /// # Errors
    ///
    /// As [`list`](Self::list), and if a number of copies is 2^63 or more.
    pub fn pool(items: impl IntoIterator<Item = (Self, u64)>) -> Result<Self> {
        let counted = |(item, copies): (Self, u64)| {
            Ok((item, i64::try_from(copies).map_err(|_| Error::overflow())?.into()))
        };
        let held = items.into_iter().filter(|item| item.1 > 0).map(counted);
        Self::holding(DataKind::Pool(held.collect::<Result<_>>()?))
    }

    /// Values with names.
    ///
    /// # Errors
    ///
    /// As [`list`](Self::list), and if two names are the same but for letter case.
    pub fn record(fields: impl IntoIterator<Item = (impl Into<String>, Self)>) -> Result<Self> {
        let fields: Vec<(String, _)> = fields.into_iter().map(|it| (it.0.into(), it.1)).collect();
        let mut seen = HashSet::new();
        if let Some((name, _)) = fields.iter().find(|field| !seen.insert(name_key(&field.0))) {
            let message = format!("the record has the field `{}` twice", excerpt(name));
            return Err(Error::input(message).with_help("letter case does not matter"));
        }
        Self::holding(DataKind::Record(fields))
    }

    pub(crate) fn roll(formula: Arc<Formula>) -> Self {
        Self::single(DataKind::Roll(formula))
    }

    fn single(kind: DataKind) -> Self {
        Self { kind: kind.into(), depth: 0, parts: 1 }
    }

    fn holding(kind: DataKind) -> Result<Self> {
        let inner = kind.inner();
        let depth = inner.iter().map(|it| it.depth + 1).max().unwrap_or(1);
        let parts = inner.iter().fold(1usize, |parts, it| parts.saturating_add(it.parts));
        if depth > DEEPEST || parts > MOST_PARTS {
            return Err(Error::limit(format!(
                "a value has at most {MOST_PARTS} parts, nested at most {DEEPEST} deep"
            )));
        }
        Ok(Self { kind: kind.into(), depth, parts })
    }

    pub(super) fn fields(&self) -> &[(String, Self)] {
        if let DataKind::Record(fields) = &*self.kind { fields } else { &[] }
    }

    /// The field of a record with this [key](name_key).
    pub(super) fn field(&self, key: &str) -> Option<&Self> {
        self.fields().iter().find(|field| name_key(&field.0) == key).map(|field| &field.1)
    }

    /// Adds the key of each field of every record in it.
    pub(super) fn gather_fields(&self, keys: &mut HashSet<String>) {
        keys.extend(self.fields().iter().map(|field| name_key(&field.0)));
        if let DataKind::Roll(formula) = &*self.kind {
            keys.extend(formula.program.fields.iter().map(|name| name_key(name)));
        }
        self.kind.inner().into_iter().for_each(|inner| inner.gather_fields(keys));
    }
}

impl DataKind {
    fn inner(&self) -> Vec<&Data> {
        match self {
            Self::List(items) => items.iter().collect(),
            Self::Pool(items) => items.iter().map(|item| &item.0).collect(),
            Self::Record(fields) => fields.iter().map(|field| &field.1).collect(),
            _ => Vec::new(),
        }
    }
}

impl From<Total> for Data {
    fn from(total: Total) -> Self {
        Self::single(DataKind::Number(total))
    }
}

impl From<i64> for Data {
    fn from(whole: i64) -> Self {
        Total::from(whole).into()
    }
}

/// A value is equal to its clones alone, since rolls cannot be compared.
impl PartialEq for Data {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.kind, &other.kind)
    }
}

impl Eq for Data {}

/// The start of the value, for a label.
impl fmt::Display for Data {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let joined = |items: &mut dyn Iterator<Item = String>| {
            let mut shown: Vec<_> = (&mut *items).take(MOST_SHOWN).collect();
            shown.extend(items.next().map(|_| "…".into()));
            excerpt(&shown.join(", "))
        };
        match &*self.kind {
            DataKind::Number(total) => total.fmt(f),
            DataKind::Text(text) => write!(f, "\"{}\"", excerpt(text)),
            DataKind::Roll(formula) => excerpt(&formula.reading).fmt(f),
            DataKind::List(items) => {
                write!(f, "[{}]", joined(&mut items.iter().map(Self::to_string)))
            }
            DataKind::Pool(items) => {
                let mut items = items.iter().map(|(item, copies)| format!("{item}:{copies}"));
                write!(f, "{{{}}}", joined(&mut items))
            }
            DataKind::Record(fields) => {
                let mut fields = fields.iter().map(|(name, value)| format!("{name}: {value}"));
                write!(f, "({})", joined(&mut fields))
            }
        }
    }
}
