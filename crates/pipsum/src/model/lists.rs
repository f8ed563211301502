//! Lists, and the other functions that can only be worked out once all their dice have fallen.

use indexmap::IndexSet;

use super::{Datum, End, FieldId, Items, Program, whole_count, whole_range};
use crate::error::{Error, Result};
use crate::number::{Total, gcd};

/// A list is compared, hashed and dropped in one go, so its length and depth must be modest. The
/// items of the lists inside it count too.
const MOST_ITEMS: u64 = 100_000;
const DEEPEST: usize = 8;

/// The different items in all the subsets of one `for`.
const MOST_IN_SUBSETS: usize = 2_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ListFunction {
    /// `[a, b]`.
    Of,
    /// `[first..last]`, and with a third argument `[first..last:copies]`.
    Range,
    /// `[item:copies]`. The copies are rolled first, and then the item for each.
    Copies,
    /// `xs + ys`. What is no list is added as in any sum.
    Join,
    /// `xs[i]`.
    Item,
    /// `xs[first..last]`.
    Part,
    /// `put(xs, i, item)`.
    Put,
    /// The total of a list's items. Anything else is its own total.
    Total,
    /// A pool as a list, from the highest item, or the highest in a field.
    Sorted(Option<FieldId>),
    /// `highest` or `lowest` of a pool of records and a count, by a field.
    Ranked(End, FieldId),
    /// Only as the source of a `for`: the parts of a pool, or with a second argument those of a size.
    Subsets,
    /// Pools, each followed by the weight of its items: one pool with copies in those proportions.
    Weighted,
}

/// A number of items that a list can hold.
pub(crate) fn list_length(length: u64) -> Result<usize> {
    if length <= MOST_ITEMS {
        return Ok(length as usize);
    }
    Err(Error::limit(format!("a list holds at most {MOST_ITEMS} items"))
        .with_help("if their order does not matter use a pool, as in `{1..1000000}`"))
}

pub(crate) fn check_list_depth(depth: usize) -> Result<()> {
    if depth <= DEEPEST {
        return Ok(());
    }
    Err(Error::limit(format!("lists are nested more than {DEEPEST} deep"))
        .with_help("join them, as in `xs + [x]`, or make a list of records"))
}

impl Datum {
    pub(crate) fn list(items: Vec<Self>) -> Result<Self> {
        fn measure(items: &[Datum], depth: usize, length: &mut u64) -> Result<()> {
            check_list_depth(depth)?;
            *length += items.len() as u64;
            list_length(*length)?;
            items.iter().try_for_each(|item| match item {
                Datum::List(inner) => measure(inner, depth + 1, length),
                _ => Ok(()),
            })
        }
        measure(&items, 1, &mut 0).map(|()| Self::List(items.into()))
    }

    pub(crate) fn as_list(&self) -> Result<&[Self]> {
        match self {
            Self::List(items) => Ok(items),
            _ => Err(Error::input("this can be something other than a list, which has no places")
                .with_help(
                    "write a list like `[3, 1, 2]`, or make one of a pool with `sorted(p)`",
                )),
        }
    }

    /// The list itself, or the items of a pool as a list, from the lowest.
    pub(crate) fn in_order(&self) -> Result<Self> {
        match self {
            Self::List(_) => Ok(self.clone()),
            _ => written_out(self.items()?.runs()),
        }
    }

    /// The different items that a choice can pick: of a list in its order, of a pool from the lowest.
    pub(crate) fn picks(&self) -> Result<Vec<Self>> {
        Ok(match self {
            Self::List(items) => {
                IndexSet::<_>::from_iter(&items[..]).into_iter().cloned().collect()
            }
            _ => self.items()?.runs().iter().map(|run| run.0.clone()).collect(),
        })
    }

    /// How many items a pass over it visits.
    pub(crate) fn length(&self) -> u64 {
        match self {
            Self::List(items) => items.iter().map(Self::length).sum::<u64>() + 1,
            Self::Pool(items) => items.runs().len() as u64 + 1,
            _ => 1,
        }
    }
}

impl ListFunction {
    /// Whether more than the total of an argument matters, given whether that is so of the result.
    pub(crate) fn takes_pool(self, argument: usize, as_pool: bool) -> bool {
        match self {
            Self::Join => as_pool,
            Self::Sorted(_) | Self::Ranked(..) | Self::Subsets => argument == 0,
            Self::Weighted => argument.is_multiple_of(2),
            _ => false,
        }
    }

    /// [`Copies`](Self::Copies) is given an item that is the same each time.
    pub(crate) fn apply(self, arguments: &[Datum], program: &Program) -> Result<Datum> {
        let count = |place: usize| whole_count(arguments[place].number()?);
        let range =
            |from: usize| whole_range(arguments[from].number()?, arguments[from + 1].number()?);
        match self {
            Self::Of => Datum::list(arguments.to_vec()),
            Self::Range => {
                let copies = if arguments.len() > 2 { count(2)? } else { 1 };
                // One more than fits shows that it is too long.
                let numbers = range(0)?.take(MOST_ITEMS as usize + 1);
                written_out(&numbers.map(|it| (Total::from(it).into(), copies)).collect::<Vec<_>>())
            }
            Self::Copies => written_out(&[(arguments[0].clone(), count(1)?)]),
            Self::Join => joined(arguments),
            Self::Item => {
                let items = arguments[0].as_list()?;
                Ok(items[place_in(items, arguments[1].number()?)?].clone())
            }
            Self::Part => {
                let (items, range) = (arguments[0].as_list()?, range(1)?);
                let place = |end: &i64| place_in(items, (*end).into());
                Ok(Datum::List(match range.is_empty() {
                    true => [].into(),
                    false => items[place(range.start())?..=place(range.end())?].into(),
                }))
            }
            Self::Put => {
                let mut items = arguments[0].as_list()?.to_vec();
                let place = place_in(&items, arguments[1].number()?)?;
                items[place] = arguments[2].clone();
                Datum::list(items)
            }
            Self::Total => match &arguments[0] {
                Datum::List(items) => items.iter().try_fold(Datum::ZERO, |sum, it| sum.plus(it, 1)),
                other => other.total(),
            },
            Self::Sorted(field) => written_out(&ranked(&arguments[0], End::High, field, program)?),
            Self::Ranked(end, field) => {
                let (mut room, runs) =
                    (count(1)?, ranked(&arguments[0], end, Some(field), program)?);
                let kept = runs.into_iter().map(|(item, copies)| {
                    let taken = copies.min(room);
                    room -= taken;
                    (item, taken)
                });
                Ok(Datum::Pool(kept.collect()))
            }
            Self::Subsets => subsets(
                &arguments[0].items()?,
                (arguments.len() > 1).then(|| count(1)).transpose()?,
            ),
            Self::Weighted => {
                let weights = arguments.chunks(2).map(|pair| pair[1].number());
                let copies = Self::whole_weights(&weights.collect::<Result<Vec<_>>>()?)?;
                let mut faces = Vec::new();
                for (pair, copies) in arguments.chunks(2).zip(copies) {
                    faces.extend(
                        pair[0].items()?.runs().iter().map(|it| (it.0.clone(), copies as u64)),
                    );
                }
                faces
                    .iter()
                    .try_fold(0u64, |all, it| all.checked_add(it.1))
                    .ok_or_else(too_fine)?;
                Ok(Datum::Pool(faces.into_iter().collect()))
            }
        }
    }

    /// The weights of a die's faces, times their least common denominator.
    pub(crate) fn whole_weights(weights: &[Total]) -> Result<Vec<i64>> {
        if let Some(weight) = weights.iter().find(|&&weight| weight < Total::ZERO) {
            return Err(Error::input(format!(
                "a weight cannot be negative, but this can be {weight}"
            ))
            .with_help("keep it at 0 or more, as in `d{1:p, 0:max(0, 1 - p)}`"));
        }
        let common = |unit: i64, weight: &Total| {
            let own = weight.denominator();
            (unit / gcd(unit as u64, own as u64) as i64).checked_mul(own)
        };
        let unit = weights.iter().try_fold(1, common).ok_or_else(too_fine)?;
        let whole = |weight: &Total| weight.numerator().checked_mul(unit / weight.denominator());
        weights.iter().map(whole).collect::<Option<_>>().ok_or_else(too_fine)
    }

    /// What is written before this one of `count` arguments, or after the last.
    pub(crate) fn spelling(self, argument: usize, count: usize, program: &Program) -> String {
        let (first, between, last): (_, &[_], _) = match self {
            Self::Of => ("[", &[", "], "]"),
            Self::Range => ("[", &["..", ":"], "]"),
            Self::Copies => ("[", &[":"], "]"),
            Self::Join => ("(", &[" + "], ")"),
            Self::Item | Self::Part => ("", &["[", ".."], "]"),
            Self::Put => ("put(", &[", "], ")"),
            Self::Total => ("total(", &[], ")"),
            Self::Sorted(_) => ("sorted(", &[], ")"),
            Self::Ranked(End::High, _) => ("highest(", &[", "], ")"),
            Self::Ranked(End::Low, _) => ("lowest(", &[", "], ")"),
            Self::Subsets => ("subsets(", &[", "], ")"),
            Self::Weighted => ("{", &[":", ", "], "}"),
        };
        match self {
            _ if count == 0 => format!("{first}{last}"),
            _ if argument == 0 => first.into(),
            _ if argument < count => between[(argument - 1) % between.len()].into(),
            Self::Ranked(_, field) | Self::Sorted(Some(field)) => {
                format!(", by: {}{last}", program.fields[field as usize])
            }
            _ => last.into(),
        }
    }
}

fn too_fine() -> Error {
    Error::limit("as whole numbers, the weights of this die do not fit in 64 bits")
        .with_help("give them fewer digits, or a common denominator")
}

/// The list of these items, each as often as it has copies.
fn written_out(runs: &[(Datum, u64)]) -> Result<Datum> {
    let length = list_length(runs.iter().fold(0, |length, run| run.1.saturating_add(length)))?;
    let mut items = Vec::with_capacity(length);
    runs.iter()
        .for_each(|(item, copies)| items.resize(items.len() + *copies as usize, item.clone()));
    Datum::list(items)
}

fn joined(parts: &[Datum]) -> Result<Datum> {
    if let Ok(lists) = parts.iter().map(Datum::as_list).collect::<Result<Vec<_>>>() {
        list_length(lists.iter().map(|list| list.len() as u64).sum())?;
        return Datum::list(lists.concat());
    }
    parts[1..].iter().try_fold(parts[0].clone(), |sum, part| match (&sum, part) {
        (Datum::Pool(before), Datum::Pool(items)) => Ok(Datum::Pool(before.joined(items))),
        _ => sum.total()?.plus(&part.total()?, 1),
    })
}

/// Where the item at a place, counted from 1, lies among the items.
fn place_in(items: &[Datum], place: Total) -> Result<usize> {
    let length = items.len();
    let help = match place.to_i64() {
        Some(place @ 1..) if place as u64 <= length as u64 => return Ok(place as usize - 1),
        Some(0) => "places count from 1, so the first item is `xs[1]`",
        Some(..0) => "places count from 1, and the last item is `xs[count(xs)]`",
        Some(_) => "test the place first, as in `if i <= count(xs) then xs[i] else 0`",
        None => "a place is a whole number: round it, as in `xs[ceil(n/2)]`",
    };
    let size = match length {
        0 => "an empty list".into(),
        1 => "a list of one item".into(),
        _ => format!("a list of {length} items"),
    };
    Err(Error::input(format!("{size} has no item {place}")).with_help(help))
}

/// The runs of a pool from one end: of its numbers, or of its records by a field, and then by
/// their other fields in the order of their names.
fn ranked(
    pool: &Datum,
    end: End,
    by: Option<FieldId>,
    program: &Program,
) -> Result<Vec<(Datum, u64)>> {
    let (items, mut fields) = (pool.items()?, Vec::new());
    for (item, _) in items.runs() {
        if let Datum::Record(own) = item {
            fields.extend(own.iter().map(|field| field.0));
        }
    }
    fields.sort_unstable();
    fields.dedup();
    fields.sort_by_cached_key(|&field| program.fields[field as usize].to_lowercase());
    // Text comes after numbers, as in a dictionary.
    let tie_break = |value: Datum| match value {
        Datum::Text(text) => (&program.texts[text as usize][..], None),
        number => ("", number.as_number()),
    };
    let keyed = |run: &(Datum, u64)| {
        let rank = by.map_or_else(|| run.0.number(), |field| run.0.field(field)?.number())?;
        let ties = fields.iter().map(|&field| run.0.field(field).map(tie_break));
        Ok(((rank, ties.collect::<Result<Vec<_>>>()?), run.clone()))
    };
    let mut runs = items.runs().iter().map(keyed).collect::<Result<Vec<_>>>()?;
    runs.sort_by(|a, b| if end == End::High { b.0.cmp(&a.0) } else { a.0.cmp(&b.0) });
    Ok(runs.into_iter().map(|run| run.1).collect())
}

fn subsets(pool: &Items, size: Option<u64>) -> Result<Datum> {
    let (mut parts, mut held) = (Vec::new(), 0);
    for part in size.map_or(0..=pool.size(), |size| size..=size).flat_map(|it| pool.subsets_of(it))
    {
        held += part.runs().len();
        if parts.len() as u64 == MOST_ITEMS || held > MOST_IN_SUBSETS {
            return Err(Error::limit("this pool has too many subsets to go through").with_help(
                "use fewer different items, or give a small size, as in `subsets(p, 2)`",
            ));
        }
        parts.push(Datum::Pool(part));
    }
    Ok(Datum::List(parts.into()))
}
