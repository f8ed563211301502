//! Text that is unclear about whether it means one roll or several.

use rustc_hash::FxHashSet;

use super::{Review, edit};
use crate::error::{Edit, Error, Result};
use crate::model::{Bound, Comparison, Expr, ExprKind, FieldId, ListFunction, Operator, Type};
use crate::notation::dialect::Rulebook;
use crate::notation::syntax::Source;
use crate::notation::text::{excerpt, name_key};

/// A call that rolls, and the comparison that it stands in.
#[derive(Clone, Copy)]
struct TestedCall<'a> {
    call: &'a Expr,
    test: &'a Expr,
    /// With the call on the left.
    comparison: Comparison,
    /// What the call alone is compared with, if that is a whole number.
    level: Option<i64>,
    /// Which branch of its chain it is in.
    branch: usize,
    part: Part,
}

/// Where a test stands in a branch of an `if`.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Condition,
    /// In `if a then (if b then x else 0) else 0`, which is `a and b`.
    FurtherCondition,
    Result,
}

impl TestedCall<'_> {
    /// Whether, of one roll, passing this test would leave nothing for the other to ask.
    fn settles(&self, other: &Self) -> bool {
        let Some((own, theirs)) = self.level.zip(other.level) else {
            return self.comparison == Comparison::Equal;
        };
        let near = [own, theirs].map(|it| [it.saturating_sub(1), it, it.saturating_add(1)]);
        let mut answers = near
            .as_flattened()
            .iter()
            .filter(|&&roll| self.comparison.holds(roll, own))
            .map(|&roll| other.comparison.holds(roll, theirs));
        answers.next().is_none_or(|first| answers.all(|answer| answer == first))
    }
}

impl<'a> Review<'a> {
    /// Whether its value is rolled afresh. A fixed field of a record is not, whatever the others hold.
    pub(super) fn rolls(&self, expr: &'a Expr) -> bool {
        let rolls = |expr: &Expr| self.type_of(expr).can_be(Type::ROLLS);
        let parts = self.traced(expr, |part| match &part.kind {
            _ if !rolls(part) => None,
            ExprKind::Sum(_) | ExprKind::Chain(..) | ExprKind::Apply(..) => Some(part.children()),
            ExprKind::Field(holder, field) => {
                let records = self.traced(holder, |it| match &it.kind {
                    ExprKind::If(branches, _) if branches.iter().any(|it| rolls(&it.0)) => None,
                    ExprKind::Let(names, _) if names.iter().any(|it| rolls(&it.value)) => None,
                    _ => self.flow.hands_on(it),
                });
                let values = records.iter().flat_map(|record| fields_of(record));
                let are_written = records.iter().all(|it| matches!(it.kind, ExprKind::Record(_)));
                are_written.then(|| values.filter(|it| it.0 == *field).map(|it| &it.1).collect())
            }
            _ => None,
        });
        parts.into_iter().any(rolls)
    }

    /// A def is rolled anew for each test of `if roll == 20 … else if roll >= 10`.
    pub(super) fn check_tests_of_defs(&self, expr: &'a Expr) -> Result<()> {
        if self.program.defs.is_empty() {
            return Ok(());
        }
        let is_high = |it: Comparison| matches!(it, Comparison::Greater | Comparison::AtLeast);
        let is_low = |it: Comparison| matches!(it, Comparison::Less | Comparison::AtMost);
        let is_range = |a, b| is_high(a) && is_low(b) || is_low(a) && is_high(b);
        // Tests that would make no sense of one roll, like `die >= 3 and die >= 4`, are meant as two.
        let could_be_one =
            |a: &TestedCall, b: &TestedCall| match (&expr.kind, a.comparison, b.comparison) {
                _ if a.part != Part::Condition => false,
                (ExprKind::If(..), ..) if a.branch != b.branch => true,
                (ExprKind::If(..), ..) if b.part != Part::FurtherCondition => {
                    b.part == Part::Result && !a.settles(b)
                }
                (_, a, b) if is_range(a, b) => true,
                (ExprKind::Or(_), a, b) => a == Comparison::Equal || b == Comparison::Equal,
                (_, a, b) => a == Comparison::NotEqual || b == Comparison::NotEqual,
            };
        let tested = self.tested_calls(expr);
        let clashes = |(place, later): &(usize, &TestedCall)| {
            let clash = |it: &TestedCall| {
                it.call == later.call && it.test != later.test && could_be_one(it, later)
            };
            self.spend(*place) && tested[..*place].iter().any(clash)
        };
        let Some((_, later)) = tested.iter().enumerate().find(clashes) else { return Ok(()) };
        let uses: Vec<_> = tested.iter().map(|it| it.call).filter(|it| *it == later.call).collect();
        let apart = self.rewritten(expr, &uses[1..], |call| format!("(let again = {call}; again)"));
        let help =
            "name one roll with `let` and test the name, or give each roll a name of its own";
        Err(self.blame(later.call, "is rolled anew for each of these tests", help).with_edits([
            self.naming("to test one roll, write", expr, "rolled", &uses),
            edit("for separate rolls, write", &expr.span, apart),
        ]))
    }

    /// Those in a chain of `else if`, or in the parts of `and` or `or`, in the order written.
    fn tested_calls(&self, chain: &'a Expr) -> Vec<TestedCall<'a>> {
        let (mut branches, mut rest) = (Vec::new(), chain);
        while let ExprKind::If(more, otherwise) = &rest.kind {
            branches.extend(more);
            rest = past_names(otherwise);
        }
        let mut parts = Vec::new();
        if let ExprKind::And(all) | ExprKind::Or(all) = &chain.kind {
            parts.extend(all.iter().enumerate().map(|(branch, it)| (branch, Part::Condition, it)));
        }
        for (branch, (condition, result)) in branches.iter().enumerate() {
            let is_last = branch + 1 == branches.len();
            let part = match is_last && only_narrows(result, rest) {
                true => Part::FurtherCondition,
                false => Part::Result,
            };
            parts.extend([(branch, Part::Condition, condition), (branch, part, result)]);
        }
        if !branches.is_empty() {
            parts.push((branches.len(), Part::Result, rest));
        }
        let around_tests = |it: &'a Expr, part| match &it.kind {
            ExprKind::And(_) | ExprKind::Or(_) | ExprKind::Apply(..) => Some(it.children()),
            _ if part == Part::Condition => None,
            ExprKind::Chain(_, rest) if matches!(rest[..], [(Operator::Compare(_), _)]) => None,
            ExprKind::If(..) | ExprKind::Sum(_) | ExprKind::Chain(..) | ExprKind::Record(_) => {
                Some(it.children())
            }
            ExprKind::Let(_, body) => Some(vec![&**body]),
            _ => None,
        };
        let calculated = |it: &'a Expr| match it.kind {
            ExprKind::Field(..) if !self.rolls(it) => Some(Vec::new()),
            ExprKind::Field(..)
            | ExprKind::Sum(_)
            | ExprKind::Chain(..)
            | ExprKind::Apply(..)
            | ExprKind::Read(..) => Some(it.children()),
            _ => None,
        };
        let mut tested = Vec::new();
        for (branch, part, expr) in parts {
            for test in self.traced(expr, |it| around_tests(it, part)) {
                let ExprKind::Chain(left, rest) = &test.kind else { continue };
                let [(Operator::Compare(written), right)] = &rest[..] else { continue };
                for (side, comparison, other) in
                    [(&**left, *written, right), (right, written.mirrored(), &**left)]
                {
                    let calls = self.traced(side, calculated).into_iter().filter(|it| {
                        matches!(it.kind, ExprKind::Call(..))
                            && self.type_of(it).can_be(Type::ROLLS)
                    });
                    let level = other.number().and_then(|level| level.to_i64());
                    let level = level.filter(|_| matches!(side.kind, ExprKind::Call(..)));
                    tested.extend(calls.map(|call| TestedCall {
                        call,
                        test,
                        comparison,
                        level,
                        branch,
                        part,
                    }));
                }
            }
        }
        tested
    }

    pub(super) fn check_steps(&self, expr: &'a Expr) -> Result<()> {
        match &expr.kind {
            ExprKind::Scan(steps) if self.type_of(&steps.step).can_be(Type::ROLLS) => {
                let help = "give `scan` those dice as one more pool, or roll them with the state that it ends in";
                Err(self.blame(
                    &steps.step,
                    "rolls dice, and the step of a `scan` must roll nothing",
                    help,
                ))
            }
            ExprKind::Steady(steps) if self.program.recursion.calls_back(&steps.step) => {
                let help = "write one step in a def of its own; `steady` does the repeating";
                Err(self.blame(&steps.step, "leads back to this `steady`", help))
            }
            _ => Ok(()),
        }
    }

    /// The dice in the fields of `melta` fall once, before `fire(melta)` starts to repeat.
    pub(super) fn check_records_passed(&self, call: &'a Expr) -> Result<()> {
        let ExprKind::Call(def, arguments) = &call.kind else { return Ok(()) };
        for (place, argument) in arguments.iter().enumerate() {
            if self.program.defs[*def].parameters[place].deferred
                || !self.type_of(argument).can_be(Type::RECORD)
            {
                continue;
            }
            let records = self.traced(argument, |it| match it.kind {
                _ if !self.type_of(it).can_be(Type::ROLLS) => Some(Vec::new()),
                ExprKind::Sum(_) => Some(it.children()),
                _ => self.flow.hands_on(it),
            });
            let fields = records.into_iter().flat_map(fields_of).filter(|it| self.rolls(&it.1));
            let rolled: FxHashSet<_> = fields.map(|it| it.0).collect();
            if let Some(field) = self.read_repeatedly(*def, place, &rolled) {
                return Err(self.rolled_once(call, *def, place, field));
            }
        }
        Ok(())
    }

    /// One of these fields of a parameter that one call can read again and again.
    fn read_repeatedly(
        &self,
        def: usize,
        place: usize,
        fields: &FxHashSet<FieldId>,
    ) -> Option<FieldId> {
        if fields.is_empty() {
            return None;
        }
        let (defs, recursion) = (&self.program.defs, &self.program.recursion);
        let (mut pending, mut met) = (Vec::new(), FxHashSet::default());
        let mut enter = |pending: &mut Vec<_>, def: usize, place, repeats: bool| {
            if met.insert((def, place, repeats)) && !self.is_state(def, place) {
                pending.push((&defs[def].body, def, place, repeats));
            }
        };
        enter(&mut pending, def, place, false);
        while let Some((expr, def, place, repeats)) = pending.pop().filter(|_| self.spend(1)) {
            for (index, child) in expr.children().into_iter().enumerate() {
                match expr.kind {
                    _ if child.kind != ExprKind::Name(place) => {
                        pending.push((child, def, place, repeats || runs_again(expr, index, child)))
                    }
                    ExprKind::Field(_, field) if repeats && fields.contains(&field) => {
                        return Some(field);
                    }
                    ExprKind::Call(called, _) => {
                        let circle = recursion.circle_of(def);
                        let recurs = circle.is_some() && circle == recursion.circle_of(called);
                        enter(&mut pending, called, index, repeats || recurs);
                    }
                    _ => {}
                }
            }
        }
        None
    }

    /// Whether a recursion passes new values here, which makes this a game's state, and no profile.
    fn is_state(&self, def: usize, place: usize) -> bool {
        let circle_of = |def| self.program.recursion.circle_of(def);
        let passed = self.flow.arguments(def, place);
        let is_new = |argument: &Expr| {
            !matches!(self.flow.bound(argument), Some(Bound::Parameter(..)))
                && self.def_around(argument).and_then(circle_of) == circle_of(def)
        };
        circle_of(def).is_some() && (!self.spend(passed.len()) || passed.into_iter().any(is_new))
    }

    #[cold]
    fn rolled_once(&self, call: &'a Expr, def: usize, place: usize, field: FieldId) -> Error {
        let (def, argument) = (&self.program.defs[def], call.children()[place]);
        let name = &def.parameters[place].name;
        let problem = format!(
            "has dice in `{}`, which are rolled once, though `{}` reads that field again and again",
            excerpt(&self.program.fields[field as usize]),
            excerpt(&def.name),
        );
        let help = format!(
            "to roll them at each use, mark the parameter `dice {}`; for one shared roll, name it with `let`",
            excerpt(name)
        );
        let mut head =
            Source::new(self.text(&(def.span.end..def.body.span.start)), &mut Rulebook::default());
        head.offset = def.span.end;
        let written = head.words().find(|word| head.key(word) == name_key(name));
        let marked: Option<Edit> = written.map(|word| {
            head.edit("to roll them at each use, write", word.start..word.start, "dice ")
        });
        self.blame(argument, &problem, help).with_edit(marked).with_edit(self.naming(
            "for one shared roll, write",
            call,
            name,
            &[argument],
        ))
    }
}

pub(super) fn past_names(mut expr: &Expr) -> &Expr {
    while let ExprKind::Let(_, body) = &expr.kind {
        expr = body;
    }
    expr
}

/// Whether a branch only adds a test, and failing that gives what its `else` gives.
fn only_narrows(result: &Expr, otherwise: &Expr) -> bool {
    match &past_names(result).kind {
        ExprKind::If(branches, inner) => branches.len() == 1 && **inner == *otherwise,
        ExprKind::Chain(_, rest) if !matches!(rest[..], [(Operator::Compare(_), _)]) => false,
        ExprKind::Chain(..) | ExprKind::And(_) => otherwise.number().is_some_and(|it| it == 0),
        _ => false,
    }
}

pub(super) fn fields_of(expr: &Expr) -> &[(FieldId, Expr)] {
    if let ExprKind::Record(fields) = &expr.kind { fields } else { &[] }
}

/// Whether one run of a node makes several runs of this child, which has that place.
fn runs_again(expr: &Expr, place: usize, child: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Repeat { .. } | ExprKind::Each(_) => place == 1,
        ExprKind::List(ListFunction::Copies, _) => place == 0,
        ExprKind::Group(entries) => {
            let entry = &entries[entries.partition_point(|it| it.first.id <= child.id) - 1];
            entry.first.id == child.id && entry.copies.is_some() && entry.last.is_none()
        }
        _ => false,
    }
}
