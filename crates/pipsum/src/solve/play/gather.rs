//! Joins named rolls with all that is read of them, into one roll of those readings.
//!
//! In `let x = 3d6; let y = 2d6; go(a - beats(x, y))` a state then has three moves, not one for each
//! of 1,176 pairs of pools, and all states share them.

use super::term::{Form, Name, Term};
use crate::model::{ExprKind, Program, Type};

/// `next_name` is the first name that is not in use.
pub(super) fn gathered<'a>(
    mut term: Term<'a>,
    next_name: &mut Name,
    program: &Program,
) -> Term<'a> {
    if term.is_one_roll() || matches!(term.form, Form::Written(_)) {
        return term;
    }
    // The names of a helper come out of the value that it gives.
    while let Form::Let(outer) = term.form
        && let Form::Let(inner) = term.parts[0].form
        && !term.parts[0].is_one_roll()
    {
        let [value, body] = pair(term);
        let [first, second] = pair(value);
        term = body.after(outer, second).after(inner, first);
    }
    if matches!(term.form, Form::Let(_))
        && term.parts[0].is_one_roll()
        && let is_endless = is_endless(&term.parts[0], program)
        // The solver would list such records, whereas the machine keeps the range of each field.
        && !(is_endless && term.parts[0].sort.can_be(Type::RECORD) && !term.parts[0].is_pool())
        && let Some((before, (name, roll), rest)) = Gathering::of(&term, next_name, is_endless)
    {
        let rest = gathered(rest, next_name, program).after(name, roll);
        return before.into_iter().rev().fold(rest, |rest, (name, value)| rest.after(name, value));
    }
    with_dice_together(term).with_parts(|_, part| gathered(part, next_name, program))
}

/// `hp - d6 - d8` takes one roll from `hp`.
fn with_dice_together(term: Term<'_>) -> Term<'_> {
    let (Form::Sum(signs), source) = (term.form.clone(), term.source) else { return term };
    if !term.sort.is_numeric() || term.parts.iter().filter(|part| part.is_one_roll()).count() < 2 {
        return term;
    }
    let (dice, mut rest): (Vec<_>, Vec<_>) =
        signs.into_iter().zip(term.parts).partition(|it| it.1.is_one_roll());
    let sum = |terms: Vec<_>| {
        let (signs, parts) = terms.into_iter().unzip();
        Term::new(Form::Sum(signs), parts, source, Type::PLAIN | Type::NUMBER)
    };
    rest.push((false, sum(dice)));
    Term { sort: term.sort, ..sum(rest) }
}

fn pair(term: Term<'_>) -> [Term<'_>; 2] {
    term.parts.try_into().ok().expect("a `let` has a value and a body")
}

type Binding<'a> = (Name, Term<'a>);

#[derive(Default)]
struct Gathering<'a> {
    /// The names that are known before the dice fall, and values that are moved there.
    known: Vec<Name>,
    before: Vec<Binding<'a>>,
    /// The names that belong to the roll, with their values.
    own: Vec<Name>,
    values: Vec<Term<'a>>,
    /// Rolls that have nothing to do with the first.
    apart: Vec<Name>,
    readings: Vec<Term<'a>>,
    /// The name for all the readings together.
    name: Name,
    /// Whether the first roll may have no end.
    is_endless: bool,
}

impl<'a> Gathering<'a> {
    /// For a `let` of a roll: what to work out first, the roll to name in its place, and the rest.
    fn of(
        term: &Term<'a>,
        next: &mut Name,
        is_endless: bool,
    ) -> Option<(Vec<Binding<'a>>, Binding<'a>, Term<'a>)> {
        let mut apart = Vec::new();
        let (found, rest) = loop {
            let mut found = Self {
                known: term.names.clone(),
                apart,
                name: *next,
                is_endless,
                ..Self::default()
            };
            let rest = found.without_roll(term.clone(), true);
            let unrelated = found.unrelated();
            if unrelated.is_empty() {
                break (found, rest);
            }
            apart = [found.apart, unrelated].concat();
        };
        let Self { before, own, values, readings, name, .. } = found;
        // A lone number is as quickly calculated with by the machine, which can keep its range too.
        let is_lone_number = !values[0].is_pool() && !values[1..].iter().any(|value| value.rolls);
        let is_read_whole = readings.iter().any(|reading| reading.form == Form::Name(own[0]));
        let is_dropped = readings.is_empty() && is_lone_number;
        if is_read_whole || is_dropped || is_lone_number && !readings.iter().all(is_test) {
            return None;
        }
        *next += 1;
        let (rest, readings) = match <[_; 1]>::try_from(readings) {
            Ok([only]) => (without_items(rest, name), only),
            Err(several) => (rest, Term::new(Form::Tuple, several, term.source, <_>::default())),
        };
        let bindings = own.into_iter().zip(values).rev();
        let roll = bindings.fold(readings, |roll, (name, value)| roll.after(name, value));
        Some((before, (name, roll), rest))
    }

    /// What is left of the term once the roll has taken its share. `is_sure` says that every run
    /// comes to it.
    fn without_roll(&mut self, term: Term<'a>, is_sure: bool) -> Term<'a> {
        if term.mentions(&self.own) && self.may_take(&term, is_sure) {
            let is_same =
                |known: &Term| matches!(known.form, Form::Name(_)) && known.form == term.form;
            let place = self.readings.iter().position(is_same).unwrap_or(self.readings.len());
            let (source, sort) = (term.source, term.sort);
            self.readings.extend((place == self.readings.len()).then_some(term));
            let all = Term::new(Form::Name(self.name), Vec::new(), source, <_>::default());
            return Term::new(Form::Item(place), vec![all], source, sort);
        }
        if let Form::Let(name) = term.form {
            let value = &term.parts[0];
            let belongs =
                if value.rolls { !self.apart.contains(&name) } else { value.mentions(&self.own) };
            if belongs && self.may_take(value, is_sure) {
                let [value, body] = pair(term);
                self.own.push(name);
                self.values.push(value);
                return self.without_roll(body, is_sure);
            }
            let is_known = value.names.iter().all(|name| self.known.contains(name));
            if is_known && is_sure && !value.rolls && !value.jumps {
                let [value, body] = pair(term);
                self.known.push(name);
                self.before.push((name, value));
                return self.without_roll(body, is_sure);
            }
        }
        let reaches: Vec<_> = (0..term.parts.len()).map(|part| term.always_reaches(part)).collect();
        term.with_parts(|place, part| self.without_roll(part, is_sure && reaches[place]))
    }

    fn may_take(&mut self, term: &Term, is_sure: bool) -> bool {
        // The state may shape how a pool is read. With mere numbers it would only spoil the sharing.
        let reads_pool = self
            .own
            .iter()
            .zip(&self.values)
            .any(|(name, value)| value.is_pool() && term.names.contains(name));
        let may_use_state = reads_pool || !term.mentions(&self.own);
        let is_at_hand =
            |name| self.own.contains(name) || may_use_state && self.known.contains(name);
        // The machine knows more of one endless number than of a tuple of things made from it.
        let is_of_one_number = self.is_endless
            && !(reads_pool || term.rolls || term.parts.is_empty())
            && term.names.iter().filter(|name| self.own.contains(name)).count() == 1;
        term.is_formula
            && !is_of_one_number
            && term.names.iter().all(is_at_hand)
            && (is_sure || term.is_safe())
            && term.is_closed(&mut self.own)
    }

    /// The rolls that no reading ties to the first.
    fn unrelated(&self) -> Vec<Name> {
        let values = self.own.iter().zip(&self.values);
        let ties: Vec<_> = (values.map(|(name, value)| [&[*name], &value.names[..]].concat()))
            .chain(self.readings.iter().map(|reading| reading.names.clone()))
            .collect();
        let (mut related, mut others) = (vec![self.own[0]], self.own[1..].to_vec());
        while let Some(place) = others.iter().position(|other| {
            ties.iter().any(|tie| tie.contains(other) && tie.iter().any(|it| related.contains(it)))
        }) {
            related.push(others.swap_remove(place));
        }
        others
    }
}

/// Whether it has dice that explode, or calls a def that calls itself and gives records.
fn is_endless(term: &Term, program: &Program) -> bool {
    let is_itself = match &term.source.kind {
        ExprKind::Pool(dice) => dice.pool.explodes_endlessly(),
        ExprKind::Call(def, _) => {
            program.recursion.circle_of(*def).is_some() && term.sort.can_be(Type::RECORD)
        }
        _ => false,
    };
    is_itself || term.parts.iter().any(|part| is_endless(part, program))
}

fn is_test(term: &Term) -> bool {
    term.sort.is_yes_or_no()
}

/// For a roll of one reading, which needs no tuple.
fn without_items(term: Term<'_>, name: Name) -> Term<'_> {
    match term.form {
        Form::Item(_) if term.names == [name] => {
            Term::new(Form::Name(name), Vec::new(), term.source, term.sort)
        }
        _ => term.with_parts(|_, part| without_items(part, name)),
    }
}
