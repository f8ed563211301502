//! Names that `let`, `for` and defs bind, and conditions on them.

use std::collections::HashSet;

use super::Lowerer;
use super::collections::only_if;
use super::pools::game_functions;
use crate::error::{Error, Result, nearest};
use crate::model::{Binding, Expr, ExprKind, Member, OpenDie, Operand, Score, SumTerm};
use crate::notation::syntax::{
    NUMBER_FUNCTIONS as FUNCTIONS, Place, Syntax, SyntaxKind, comparison_in,
};
use crate::notation::text::{excerpt, name_key};

const INEXACT_FUNCTIONS: [&str; 6] = ["sqrt", "log", "exp", "sin", "cos", "tan"];

/// A name in scope.
#[derive(Clone, Copy)]
pub(super) struct BoundName {
    /// Its place in the stack of names.
    index: usize,
    /// Where it is given.
    start: usize,
    /// If it names several dice, a bound on their faces.
    highest_face: Option<i64>,
}

impl Lowerer<'_> {
    #[inline(never)]
    pub(super) fn naming(
        &mut self,
        place: &Place,
        written: &[(Place, Syntax)],
        body: &Syntax,
    ) -> Result<Expr> {
        let bindings = self.bindings(place, written)?;
        let body = self.expr(body)?;
        self.unbind(written.iter().map(|(name, _)| name));
        Ok(self.at(place, ExprKind::Let(bindings, Box::new(body))))
    }

    fn bindings(&mut self, place: &Place, written: &[(Place, Syntax)]) -> Result<Vec<Binding>> {
        let mut bindings = Vec::with_capacity(written.len());
        for (name, value) in written {
            let value = self.expr(value)?;
            if let Some(first) = self.in_scope(name).filter(|first| first.start >= place.start) {
                self.check_case(name, self.source.token_at(first.start), name.start..place.end);
            }
            bindings.push(Binding { name: self.bind(name, highest_of_several(&value)), value });
        }
        Ok(bindings)
    }

    /// Letter case does not tell names apart, so the later of `A` and `a` hides the other in `scope`.
    #[inline(never)]
    fn check_case(&self, later: &Place, earlier: Place, scope: Place) {
        let source = self.source;
        let (name, hidden) = (source.original(later.clone()), source.original(earlier));
        if name == hidden || self.links.borrow().seen.doubt.is_some() {
            return;
        }
        let respelt = |lead, new: &str| {
            let is_use = |word: &Place| {
                source.original(word.clone()) == name
                    && !source.bytes[..word.start].ends_with(b".")
                    && source.field_at(word.start).is_none()
            };
            let (mut text, mut at) = (String::new(), scope.start);
            for word in source.words_in(&scope).filter(is_use) {
                text.extend([source.original(at..word.start), new]);
                at = word.end;
            }
            source.edit(lead, scope.start..at, &text)
        };
        let problem =
            format!("is the same name as `{}`, since letter case does not matter", excerpt(hidden));
        let error = source.blame(later.clone(), &problem, "give one of them another name");
        self.doubt(error.with_edits([
            respelt("for two names, write", &format!("{name}_2")),
            respelt("for one, write", hidden),
        ]));
    }

    /// A name that is spelt like one that is hidden, and unlike the one that hides it.
    #[inline(never)]
    fn check_hidden(&self, place: &Place) {
        let (source, key) = (self.source, self.source.key(place));
        let spelling = |name: &BoundName| source.original(source.token_at(name.start));
        let Some((inner, outer)) = self.names.get(&key).and_then(|all| all.split_last()) else {
            return;
        };
        let (written, def) = (source.original(place.clone()), self.def_named(&key));
        let mut hidden = outer.iter().map(spelling).chain(def.map(|def| &def.name[..]));
        if written != spelling(inner) && hidden.any(|name| name == written) {
            let problem = format!(
                "is hidden by `{}`, since letter case does not matter",
                excerpt(spelling(inner))
            );
            self.doubt(source.blame(place.clone(), &problem, "give one of them another name"));
        }
    }

    /// Pushes a name on the stack, and gives it as written.
    pub(super) fn bind(&mut self, name: &Place, highest_face: Option<i64>) -> String {
        self.names.entry(self.source.key(name)).or_default().push(BoundName {
            index: self.bound,
            start: name.start,
            highest_face,
        });
        self.bound += 1;
        self.source.original(name.clone()).into()
    }

    pub(super) fn unbind<'p>(&mut self, names: impl Iterator<Item = &'p Place>) {
        for name in names {
            self.names.get_mut(&self.source.key(name)).and_then(Vec::pop);
            self.bound -= 1;
        }
    }

    #[inline(never)]
    pub(super) fn given(
        &mut self,
        place: &Place,
        formula: &Syntax,
        condition: &Syntax,
    ) -> Result<Expr> {
        let SyntaxKind::Let(written, body) = &formula.kind else {
            self.expr(formula)?;
            return Err(self.idle_condition(condition));
        };
        let own = self.bound..self.bound + written.len();
        let bindings = self.bindings(place, written)?;
        let result = body.place.clone();
        let (body, test) = (self.expr(body)?, self.expr(condition)?);
        self.unbind(written.iter().map(|(name, _)| name));
        // Constants may have folded a name out of the test.
        let keys: HashSet<_> = bindings.iter().map(|binding| name_key(&binding.name)).collect();
        let is_own = |word: Place| keys.contains(&self.source.key(&word));
        let was_folded =
            || test.number().is_some() && self.source.words_in(&condition.place).any(is_own);
        if !test
            .descendants()
            .any(|part| matches!(part.kind, ExprKind::Name(index) if own.contains(&index)))
            && !was_folded()
        {
            return Err(self.idle_condition(condition));
        }
        if !self.source.words_in(&result).any(is_own) {
            self.doubt(self.condition_without_effect(result.end..condition.place.end));
        }
        let run = self.at(place, ExprKind::Let(bindings, only_if(test, body).into()));
        Ok(self.at(place, ExprKind::Given(run.into())))
    }

    /// `place` runs from the end of the result to the end of the condition.
    #[cold]
    fn condition_without_effect(&self, place: Place) -> Error {
        let message =
            "this `given` changes nothing: it rolls again only names that the result does not use";
        let help = "to learn from what was seen, put the condition where the unknown is rolled, as in `let die = d{4, 6}; die given d(die) == 4`";
        let error =
            self.source.error(self.source.past_blanks(place.start)..place.end, message, help);
        error.with_edit(self.source.edit(None, place, ""))
    }

    #[cold]
    fn idle_condition(&self, condition: &Syntax) -> Error {
        if matches!(condition.kind, SyntaxKind::Broken(_)) {
            return self.syntax_fault();
        }
        let message = "the condition uses none of the names that `given` rolls again";
        let help = "name the roll in a `let` at the start of the formula or bracket, as in `let r = 3d6; r given r > 10`";
        self.source.error(condition.place.clone(), message, help)
    }

    #[inline(never)]
    pub(super) fn name(&mut self, place: &Place) -> Result<Expr> {
        self.check_index(place);
        if let Some(name) = self.bound_name(place) {
            self.check_hidden(place);
            return Ok(name);
        }
        match self.def_named(&self.source.key(place)) {
            Some(head) => self.def_call(place, head, &[]),
            None => Err(self.unknown_word(place.clone())),
        }
    }

    fn in_scope(&self, place: &Place) -> Option<BoundName> {
        self.names.get(&self.source.key(place))?.last().copied()
    }

    pub(super) fn bound_name(&self, place: &Place) -> Option<Expr> {
        Some(self.at(place, ExprKind::Name(self.in_scope(place)?.index)))
    }

    /// A bound on the faces, if this is the name of several dice.
    fn highest_face(&self, node: &Syntax) -> Option<i64> {
        matches!(node.kind, SyntaxKind::Name).then(|| self.in_scope(&node.place))??.highest_face
    }

    /// `p>=5` compares the total, where `5d6>=5` would count dice.
    #[inline(never)]
    pub(super) fn note_touching_name(&mut self, place: &Place, left: &Syntax, right: &Expr) {
        let could_be_face =
            |highest: i64| right.number().is_none_or(|level| level.floor() <= highest);
        if !self.tests_items
            && self.highest_face(left).is_some_and(could_be_face)
            && comparison_in(self.source.text_from(left.place.end)).is_some()
        {
            let test = excerpt(self.source.original(place.clone()));
            let note = format!(
                "`{test}` compares the total; to count the dice that pass, write `count({test})`"
            );
            let span = self.source.span(place.clone());
            self.links.borrow_mut().seen.notes_on_totals.insert(span, note.clone());
            self.note(note);
        }
    }

    #[cold]
    pub(super) fn unknown_word(&self, place: Place) -> Error {
        let key = name_key(self.source.original(place.clone()));
        // The fault may have hidden the `for` that gives the name.
        if self.tree.fault.is_some() && self.source.loops_over(&key) {
            return self.syntax_fault();
        }
        let functions = || FUNCTIONS.into_iter().chain(game_functions());
        let in_scope = || {
            self.names.iter().filter(|(_, places)| !places.is_empty()).map(|(name, _)| &name[..])
        };
        // A single letter, as in `nd6`, is a count even if it has not been given a value yet.
        let is_count = |count: &str| {
            count.len() == 1
                || in_scope().any(|name| name == count)
                || self.def_named(count).is_some()
                || self.options.parameters.contains_key(count)
                || self.file.default_for(count).is_some()
        };
        const UNKNOWN: &str = "is not a known name";
        let blame = |problem, help: String| self.source.blame(place.clone(), problem, help);
        let respelled = |word: &str| self.source.edit(None, place.clone(), word);
        if INEXACT_FUNCTIONS.contains(&&key[..]) {
            let help = format!("the functions are {}", FUNCTIONS.join(", "));
            blame("is not supported, since its results are not exact", help)
        } else if functions().any(|function| function == key) {
            blame("needs brackets", format!("write `{key}(…)`"))
        } else if let Some(ours) = our_function(&key) {
            blame(UNKNOWN, format!("here it is called `{ours}`")).with_edit(respelled(ours))
        } else if key == "d" {
            self.source.no_size(place.end)
        } else if let Some(count) = count_before_die(&key, is_count) {
            let is_parameter = self.options.parameters.contains_key(count)
                || self.file.default_for(count).is_some();
            let sigil =
                if is_parameter && !in_scope().any(|name| name == count) { "@" } else { "" };
            let dice = format!("({sigil}{count}){}", &key[count.len()..]);
            let help = format!("to roll that many dice, write `{}`", excerpt(&dice));
            blame(UNKNOWN, help).with_edit(respelled(&dice))
        } else if self.options.parameters.contains_key(&key) {
            let help = format!("for the parameter, write `@{}`", excerpt(&key));
            blame(UNKNOWN, help).with_edit(respelled(&format!("@{key}")))
        } else {
            // Any short name is near any other.
            let defs = self.def_names().filter(|_| key.len() > 2);
            let known = nearest(&key, in_scope().chain(defs).chain(functions()));
            let help = match known {
                Some(known) => format!("did you mean `{}`?", excerpt(known)),
                None if self.in_def => {
                    "a def sees its own parameters and other defs, but not the names of its caller"
                        .into()
                }
                None => {
                    "write a roll such as `3d6+2`, or name one first: `let r = d6; r + r`".into()
                }
            };
            blame("is not dice, a function or a known name", help).with_edit(known.map(respelled))
        }
    }
}

/// A bound on the faces, if this is a pool that can hold several dice.
fn highest_of_several(value: &Expr) -> Option<i64> {
    let term = match &value.kind {
        ExprKind::Pool(term) => term,
        ExprKind::Pick { count, .. } if count.number().is_some_and(|count| count == 1) => {
            return None;
        }
        ExprKind::Group(_) | ExprKind::Each(_) | ExprKind::Pick { .. } => {
            return Some(i64::MAX);
        }
        ExprKind::Sum(terms) if value.may_join_pools() => {
            let is_dice = |term: &SumTerm| matches!(&term.expr.kind, ExprKind::Pool(term) if term.pool.score == Score::Sum);
            let highest = || terms.iter().filter_map(|term| highest_of_dice(&term.expr)).max();
            return terms.iter().all(is_dice).then(highest)?;
        }
        _ => return None,
    };
    highest_of_dice(value).filter(|_| !term.pool.holds_one_die())
}

fn highest_of_dice(value: &Expr) -> Option<i64> {
    let ExprKind::Pool(term) = &value.kind else { return None };
    let ([Member::Dice(dice)], Score::Sum) = (&term.pool.members[..], &term.pool.score) else {
        return None;
    };
    Some(match &dice.die {
        OpenDie::Sides(Operand::Fixed(sides)) => sides.floor(),
        OpenDie::Sides(_) => i64::MAX,
        OpenDie::Faces(faces) => faces.highest(),
    })
}

/// The count in a word that is a count with a die run on, like `nd6`.
fn count_before_die(word: &str, is_count: impl Fn(&str) -> bool) -> Option<&str> {
    let dice = word.rmatch_indices('d').take(8).map(|(at, _)| word.split_at(at));
    dice.filter(|(_, die)| matches!(die.as_bytes(), [_, b'0'..=b'9', ..]))
        .map(|it| it.0)
        .find(|it| is_count(it))
}

/// What another language calls one of our functions.
fn our_function(word: &str) -> Option<&'static str> {
    match word {
        "sum" => Some("total"),
        "len" | "length" => Some("count"),
        "avg" | "average" | "expected" => Some("mean"),
        "probability" => Some("prob"),
        "var" => Some("variance"),
        "sort" => Some("sorted"),
        "combinations" => Some("subsets"),
        _ => None,
    }
}
