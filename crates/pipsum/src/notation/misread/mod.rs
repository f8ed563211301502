//! Text whose meaning depends on types, or that is unlikely to mean what it says.
//!
//! Lowering reads each construct by its form alone. Here the whole program is known. Where the types
//! make a meaning plain, the model is changed to say it; where they do not, the error offers an edit
//! for each meaning.

mod among;
mod counts;
mod lists;
mod options;
mod pools;
mod rolls;
mod slips;

pub(super) use lists::index_of_pool;

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap, HashSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::ShiftedFile;
use super::text::{excerpt, fresh_name, name_key};
use crate::error::{Edit, Error, Result, Span};
use crate::model::{Expr, ExprKind, Flow, NodeId, PoolFunction, Program, Type};

/// Following values through names and calls can take quadratic time. After this many steps, which
/// takes a file far larger than people write, it finds nothing more.
const MOST_STEPS: usize = 1 << 22;

/// What lowering saw in the text, and the model does not hold.
#[derive(Default)]
pub(super) struct Sightings {
    /// Where each use of a parameter starts and ends.
    pub(super) parameters: BTreeMap<usize, usize>,
    /// The uses of parameters whose values are data, in which no text can have been misread.
    pub(super) data: HashSet<Span>,
    /// The pools whose size is not written as a number, so that a sweep may change it.
    pub(super) open_sizes: HashSet<Span>,
    /// The values that each die is tested to be, or not to be.
    pub(super) sought: HashSet<Span>,
    /// The notes that say of a comparison that it takes a total.
    pub(super) notes_on_totals: HashMap<Span, String>,
    /// What has brackets after it that are no index, with the fault if it is a list.
    pub(super) labels: HashMap<Span, Error>,
    /// The first misreading that needs no types.
    pub(super) doubt: Option<Error>,
    /// The first fault that is reported only if the types show no truer cause.
    pub(super) last_resort: Option<Error>,
}

/// The text that a program's spans lie in.
#[derive(Clone, Copy)]
pub(super) struct Written<'a> {
    pub(super) formula: &'a str,
    pub(super) offset: usize,
    pub(super) file: ShiftedFile<'a>,
}

/// What a node is to become. It is given the node's own kind.
type Change = Box<dyn FnOnce(ExprKind) -> ExprKind>;

/// The program as it was meant.
pub(super) fn settle(program: Program, seen: &Sightings, written: Written) -> Result<Program> {
    if let Some(doubt) = &seen.doubt {
        return Err(seen.without_edits_of_values(doubt.clone(), doubt.span()));
    }
    // Until this is done, a name in such a test has the type of the whole pool.
    let program = reviewed(program, seen, written, |review, expr| {
        Ok(review.test_of_each_item(expr)?.or_else(|| review.form_for_lists(expr)))
    })?;
    let program = reviewed(program, seen, written, |review, expr| review.node(expr))?;
    let Some(fault) = &seen.last_resort else { return Ok(program) };
    Err(seen.without_edits_of_values(fault.clone(), fault.span()))
}

fn reviewed(
    program: Program,
    seen: &Sightings,
    written: Written,
    check: impl for<'a> Fn(&Review<'a>, &'a Expr) -> Result<Option<Change>>,
) -> Result<Program> {
    let (flow, steps) = (Flow::of(&program.main, &program.defs), Cell::new(0));
    let review = Review { program: &program, flow, seen, written, steps };
    let (mut changes, called) = (FxHashMap::default(), review.called_defs());
    for &expr in &review.flow.nodes {
        if review.def_around(expr).is_none_or(|def| called[def]) && !seen.data.contains(&expr.span)
        {
            let change = check(&review, expr)
                .map_err(|error| seen.without_edits_of_values(error, Some(expr.span.clone())))?;
            changes.extend(change.map(|change| (expr.id, change)));
        }
    }
    if changes.is_empty() {
        return Ok(program);
    }
    let Program { mut main, mut defs, texts, fields, .. } = program;
    // The roll goes first, since the nodes that a change makes have its id.
    for root in [&mut main].into_iter().chain(defs.iter_mut().map(|def| &mut def.body)) {
        root.visit_mut(|expr| {
            if let Some(change) = changes.remove(&expr.id) {
                expr.kind = change(std::mem::replace(&mut expr.kind, ExprKind::Reject));
            }
        });
    }
    Ok(Program::new(main, defs, texts, fields))
}

impl Sightings {
    /// A comparison may have turned out to be of items.
    pub(super) fn withdraw_false_notes(&self, program: &Program, notes: &mut Vec<String>) {
        if self.notes_on_totals.is_empty() {
            return;
        }
        for expr in program.roots().flat_map(Expr::descendants) {
            if matches!(expr.kind, ExprKind::Read(PoolFunction::Same, _)) {
                notes.retain(|note| self.notes_on_totals.get(&expr.span) != Some(note));
            }
        }
    }

    fn is_parameter(&self, span: &Span) -> bool {
        self.parameters.get(&span.start) == Some(&span.end)
    }

    /// No edit of the text mends what stands in the value of a parameter.
    fn without_edits_of_values(&self, mut error: Error, place: Option<Span>) -> Error {
        if place.is_some_and(|place| self.is_parameter(&place)) {
            error.take_edits();
        }
        error
    }
}

struct Review<'a> {
    program: &'a Program,
    flow: Flow<'a>,
    seen: &'a Sightings,
    written: Written<'a>,
    steps: Cell<usize>,
}

impl<'a> Review<'a> {
    fn node(&self, expr: &'a Expr) -> Result<Option<Change>> {
        self.check_lists(expr)?;
        self.check_steps(expr)?;
        self.check_texts(expr)?;
        self.check_fields(expr)?;
        self.check_options(expr)?;
        self.check_tests_of_defs(expr)?;
        self.check_records_passed(expr)?;
        self.check_ranks(expr)?;
        self.check_levels(expr)?;
        if let Some(change) = self.equality(expr)? {
            return Ok(Some(change));
        }
        self.check_sets(expr)?;
        self.count(expr)
    }

    /// A def may have been called only where a constant condition has ruled it out.
    fn called_defs(&self) -> Vec<bool> {
        let defs = &self.program.defs;
        let (mut called, mut pending) = (vec![false; defs.len()], vec![&self.program.main]);
        while let Some(body) = pending.pop().filter(|_| !defs.is_empty()) {
            let new = body.called().filter(|&def| !std::mem::replace(&mut called[def], true));
            pending.extend(new.map(|def| &defs[def].body));
        }
        called
    }

    fn def_around(&self, expr: &Expr) -> Option<usize> {
        self.program.defs.partition_point(|def| def.body.id <= expr.id).checked_sub(1)
    }

    fn type_of(&self, expr: &Expr) -> Type {
        self.program.types.of(expr)
    }

    /// Whether there are that many more steps to spend.
    fn spend(&self, steps: usize) -> bool {
        self.steps.set(self.steps.get().saturating_add(steps));
        self.steps.get() <= MOST_STEPS
    }

    /// The nodes where it ends, if each is replaced by what `behind` gives, for as long as it does.
    fn traced(
        &self,
        start: &'a Expr,
        behind: impl Fn(&'a Expr) -> Option<Vec<&'a Expr>>,
    ) -> Vec<&'a Expr> {
        let (mut pending, mut ends) = (vec![start], Vec::new());
        let mut met = FxHashSet::<NodeId>::default();
        while let Some(expr) = pending.pop() {
            if !self.spend(1) {
                return Vec::new();
            }
            match met.insert(expr.id).then(|| behind(expr)) {
                Some(Some(more)) => pending.extend(more.into_iter().rev()),
                Some(None) => ends.push(expr),
                None => {}
            }
        }
        ends
    }

    /// The nodes that make what this one comes to, behind any names, calls and branches.
    fn makers(&self, expr: &'a Expr) -> Vec<&'a Expr> {
        self.traced(expr, |expr| self.flow.hands_on(expr))
    }

    /// Whether it can be a pool of several items, here or at another point of a sweep.
    fn can_be_several(&self, expr: &'a Expr) -> bool {
        let is_open = |maker: &&Expr| self.seen.open_sizes.contains(&maker.span);
        self.type_of(expr).can_be(Type::SEVERAL)
            || self.type_of(expr).can_be_list()
            || self.type_of(expr).can_be(Type::ONE) && self.makers(expr).iter().any(is_open)
    }

    fn has_parameter(&self, expr: &Expr) -> bool {
        self.has_parameter_in(&expr.span)
    }

    fn has_parameter_in(&self, span: &Span) -> bool {
        self.seen.parameters.range(span.start..).next().is_some_and(|it| *it.0 < span.end)
    }

    fn text(&self, span: &Span) -> &'a str {
        let Written { formula, offset, file } = self.written;
        let within = |text: &'a str, start: usize| {
            text.get(span.start.checked_sub(start)?..span.end.checked_sub(start)?)
        };
        within(formula, offset).or_else(|| within(&file.file.text, file.shift)).unwrap_or_default()
    }

    /// An error whose message quotes the node, and goes on with `problem`.
    fn blame(&self, expr: &Expr, problem: &str, help: impl Into<String>) -> Error {
        Error::input(format!("`{}` {problem}", excerpt(self.text(&expr.span))))
            .with_span(expr.span.clone())
            .with_help(help)
    }

    /// The text of `whole`, with other text for some of its parts, which are in the order written.
    fn rewritten(&self, whole: &Expr, parts: &[&Expr], new: impl Fn(&str) -> String) -> String {
        let (mut text, mut at) = (String::new(), whole.span.start);
        for part in parts {
            text += self.text(&(at..part.span.start));
            text += &new(self.text(&part.span));
            at = part.span.end;
        }
        text + self.text(&(at..whole.span.end))
    }

    /// An edit that names `value` before `whole`, and puts the name for each of its `uses` there.
    fn naming(&self, lead: &'static str, whole: &Expr, name: &str, uses: &[&Expr]) -> Edit {
        let name = fresh_name(name, self.text(&whole.span));
        let (value, rest) =
            (self.text(&uses[0].span), self.rewritten(whole, uses, |_| name.clone()));
        edit(lead, &whole.span, format!("(let {name} = {value}; {rest})"))
    }

    /// An edit that makes this a call of another function.
    fn renaming(&self, lead: &'static str, call: &Expr, function: &str) -> Edit {
        let name = self.text(&call.span).chars().take_while(|c| c.is_alphabetic());
        let end = call.span.start + name.map(char::len_utf8).sum::<usize>();
        edit(lead, &(call.span.start..end), function.into())
    }

    /// How to write the total of a node.
    fn total(&self, expr: &Expr) -> String {
        self.total_of_text(self.text(&expr.span))
    }

    fn total_of_text(&self, pool: &str) -> String {
        let is_taken = self.written.file.defs.contains_key("total")
            || self.program.defs.iter().any(|def| name_key(&def.name) == "total");
        if is_taken { format!("[[{pool}]]") } else { format!("total({pool})") }
    }
}

fn edit(lead: &'static str, span: &Span, replacement: String) -> Edit {
    Edit { span: span.clone(), replacement, lead: Some(lead) }
}
