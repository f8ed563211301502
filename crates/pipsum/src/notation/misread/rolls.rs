//! Text that is unclear about whether it means one roll or several.

use rustc_hash::FxHashSet;

use super::{Review, edit};
use crate::error::{Edit, Error, Result};
use crate::model::{Bound, Comparison, End, Expr, ExprKind, FieldId, Operator, Type};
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
    /// Which condition of its chain it is in.
    branch: usize,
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

    /// `best(d20, d20)` chooses before it rolls, so it is just one `d20`.
    pub(super) fn check_options(&self, expr: &'a Expr) -> Result<()> {
        let ExprKind::Choose(choice) = &expr.kind else { return Ok(()) };
        // Parameters can make options equal at one point of a sweep.
        let are_alike = |a: &Expr, b: &Expr| {
            let is_swept = self.has_parameter(a) || self.has_parameter(b);
            a == b && (!is_swept || self.text(&a.span) == self.text(&b.span))
        };
        let are_equal = |a: &Expr, b: &Expr| match [a, b].map(|it| self.flow.bound(it)) {
            [Some(Bound::Parameter(def, a)), Some(Bound::Parameter(_, b))] => {
                let [a, b] = [a, b].map(|place| self.flow.arguments(def, place));
                self.spend(a.len()) && a.into_iter().zip(b).all(|(a, b)| are_alike(a, b))
            }
            _ => are_alike(a, b),
        };
        let options = &choice.options;
        let has_equal_options = if choice.loops.is_empty() {
            let repeats = |(place, option): (usize, &'a Expr)| {
                self.spend(place)
                    && options[..place].iter().any(|it| are_equal(it, option))
                    && self.rolls(option)
            };
            options.iter().enumerate().any(repeats)
        } else {
            let reads = &self.program.reads;
            let is_own = |&name: &u32| name as usize >= reads.height(expr);
            !reads.names(&options[0]).iter().any(is_own)
                && !self.has_parameter(&options[0])
                && self.rolls(&options[0])
        };
        if !has_equal_options {
            return Ok(());
        }
        let (lead, function) = match choice.end {
            End::High => ("to roll them all and take the highest, write", "max"),
            End::Low => ("to roll them all and take the lowest, write", "min"),
        };
        let help = format!("to roll them all and then pick, write `{function}(d20, d20)`");
        let error = self.blame(expr, "chooses between equal options before they are rolled", help);
        let is_one_roll =
            options.iter().all(|option| *option == options[0]) && choice.loops.is_empty();
        let once = || {
            edit("for one roll, write", &expr.span, format!("({})", self.text(&options[0].span)))
        };
        Err(error.with_edit(self.renaming(lead, expr, function)).with_edit(is_one_roll.then(once)))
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
                (ExprKind::If(..), ..) => a.branch != b.branch,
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

    /// Those in the conditions of a chain of `else if`, or in the parts of `and` or `or`.
    fn tested_calls(&self, chain: &'a Expr) -> Vec<TestedCall<'a>> {
        let (mut conditions, mut rest) = (Vec::new(), chain);
        loop {
            rest = match &rest.kind {
                ExprKind::If(branches, otherwise) => {
                    conditions.extend(branches.iter().map(|branch| &branch.0));
                    otherwise
                }
                ExprKind::Let(_, body) if !conditions.is_empty() => body,
                ExprKind::And(parts) | ExprKind::Or(parts) if conditions.is_empty() => {
                    conditions.extend(parts);
                    break;
                }
                // The last `else` may itself be the last test.
                ExprKind::Chain(..) if !conditions.is_empty() => {
                    conditions.push(rest);
                    break;
                }
                _ => break,
            };
        }
        let joined = |it: &'a Expr| {
            matches!(it.kind, ExprKind::And(_) | ExprKind::Or(_) | ExprKind::Apply(..))
                .then(|| it.children())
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
        for (branch, condition) in conditions.into_iter().enumerate() {
            for test in self.traced(condition, joined) {
                let ExprKind::Chain(left, rest) = &test.kind else { continue };
                let [(Operator::Compare(written), right)] = &rest[..] else { continue };
                for (side, comparison) in [(&**left, *written), (right, written.mirrored())] {
                    let calls = self.traced(side, calculated).into_iter().filter(|it| {
                        matches!(it.kind, ExprKind::Call(..))
                            && self.type_of(it).can_be(Type::ROLLS)
                    });
                    tested.extend(calls.map(|call| TestedCall { call, test, comparison, branch }));
                }
            }
        }
        tested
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

pub(super) fn fields_of(expr: &Expr) -> &[(FieldId, Expr)] {
    if let ExprKind::Record(fields) = &expr.kind { fields } else { &[] }
}

/// Whether one run of a node makes several runs of this child, which has that place.
fn runs_again(expr: &Expr, place: usize, child: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Repeat { .. } | ExprKind::Each(_) => place == 1,
        ExprKind::Group(entries) => {
            let entry = &entries[entries.partition_point(|it| it.first.id <= child.id) - 1];
            entry.first.id == child.id && entry.copies.is_some() && entry.last.is_none()
        }
        _ => false,
    }
}
