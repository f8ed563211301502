//! Finds the least types that fit a program, by widening each until none changes.

use std::collections::BTreeSet;

use super::{Type, Types};
use crate::model::{
    Bound, Expr, ExprKind, Flow, Function, GroupEntry, ListFunction, Operand, Operator,
    PoolFunction, Score, SumTerm,
};
use crate::number::Total;

const NUMBER: Type = Type::PLAIN.or(Type::NUMBER);
const TEST: Type = Type::PLAIN.or(Type::TEST);

impl Types {
    /// `last_parameters` are what the last defs are passed from outside the program.
    pub(in crate::model) fn infer(flow: &Flow, fields: usize, last_parameters: &[Type]) -> Self {
        let first_field = flow.nodes.len();
        let (mut slots, mut first_parameters) = (first_field + fields, Vec::new());
        for def in flow.defs {
            first_parameters.push(slots);
            slots += def.parameters.len();
        }
        let mut types = Self { slots: vec![Type::default(); slots], first_field, first_parameters };
        types.slots[slots - last_parameters.len()..].copy_from_slice(last_parameters);
        // Without defs, all that a node reads comes before it.
        let readers = if flow.defs.is_empty() { Vec::new() } else { types.readers(flow) };
        let mut pending = BTreeSet::new();
        for newest in 0..flow.nodes.len() {
            let mut next = Some(newest);
            while let Some(turn) = next {
                types.update(flow, flow.nodes[turn], |slot| {
                    let first = readers.partition_point(|reader| reader.0 < slot);
                    let own = readers[first..].iter().take_while(|reader| reader.0 == slot);
                    pending.extend(own.map(|reader| reader.1).take_while(|&turn| turn <= newest));
                });
                next = pending.pop_first();
            }
        }
        types
    }

    /// Each slot, with the turn of each node whose type depends on it, in order.
    fn readers(&self, flow: &Flow) -> Vec<(usize, usize)> {
        let slot = |expr: &Expr| expr.id.0 as usize;
        let mut readers = Vec::new();
        for (turn, expr) in flow.nodes.iter().enumerate() {
            let from_afar = match (&expr.kind, flow.bound(expr)) {
                (ExprKind::Call(def, _), _) => Some(slot(&flow.defs[*def].body)),
                (ExprKind::Field(_, field), _) => Some(self.first_field + *field as usize),
                (_, Some(Bound::Let(value) | Bound::Scanned(value))) => Some(slot(value)),
                (_, Some(Bound::For(over))) => Some(slot(&over.source)),
                (_, Some(Bound::Parameter(def, place))) => Some(self.first_parameters[def] + place),
                _ => None,
            };
            let read = expr.children().into_iter().map(slot).chain(from_afar);
            readers.extend(read.map(|slot| (slot, turn)));
        }
        readers.sort_unstable();
        readers
    }

    /// Widens the type of a node, and those of the fields or parameters that it fills.
    fn update(&mut self, flow: &Flow, expr: &Expr, mut changed: impl FnMut(usize)) {
        let mut news = Vec::new();
        match &expr.kind {
            ExprKind::Record(fields) => news.extend(fields.iter().map(|(field, value)| {
                (self.first_field + *field as usize, self.of(value).total())
            })),
            ExprKind::Call(def, arguments) => news.extend(
                (self.first_parameters[*def]..).zip(arguments.iter().map(|it| self.of(it))),
            ),
            _ => {}
        }
        let own = (expr.id.0 as usize, self.worked_out(flow, expr));
        for (slot, more) in news.into_iter().chain([own]) {
            if self.slots[slot] | more != self.slots[slot] {
                self.slots[slot] = self.slots[slot] | more;
                changed(slot);
            }
        }
    }

    fn of_any<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>) -> Type {
        exprs.into_iter().fold(Type::default(), |all, expr| all | self.of(expr))
    }

    fn worked_out(&self, flow: &Flow, expr: &Expr) -> Type {
        let inner = self.of_any(expr.children());
        let made = match &expr.kind {
            ExprKind::Name(_) => return flow.bound(expr).map_or(inner, |it| self.named(flow, it)),
            ExprKind::If(..)
            | ExprKind::Let(..)
            | ExprKind::Given(_)
            | ExprKind::Call(..)
            | ExprKind::Reject => {
                return self.of_any(flow.hands_on(expr).unwrap_or_default())
                    | inner.only(Type::ROLLS);
            }
            ExprKind::Number(value) if *value == 0 || *value == 1 => Type::PLAIN | Type::BIT,
            ExprKind::Text(_) => Type::PLAIN | Type::TEXT,
            ExprKind::Figure(..) => return NUMBER,
            ExprKind::Record(fields) => {
                fields.iter().fold(Type::PLAIN | Type::RECORD, |all, it| all | Type::field(it.0))
            }
            ExprKind::Field(_, field) => {
                let own = Type::NUMBER | self.of_field(*field).only(Type::TEXT);
                let lists = own | Type::LIST.when(inner.in_list().can_be(Type::LIST));
                inner.except(Type::KINDS)
                    | own.when(!inner.is_list())
                    | lists.listed().only(Type::KINDS).when(inner.can_be(Type::LIST))
            }
            ExprKind::Chain(_, rest) if matches!(rest.last(), Some((Operator::Compare(_), _))) => {
                TEST
            }
            ExprKind::And(_) | ExprKind::Or(_) | ExprKind::Apply(Function::Not, _) => TEST,
            ExprKind::Number(_)
            | ExprKind::Chain(..)
            | ExprKind::Apply(..)
            | ExprKind::Tuple(_) => NUMBER,
            ExprKind::Sum(terms) => self.sum(expr, terms, inner),
            ExprKind::Chance(_) => TEST | Type::CHANCE,
            ExprKind::Steady(steps) => self.of(&steps.start) | self.of(&steps.step) | Type::CHANCE,
            ExprKind::Scan(steps) => self.of(&steps.start) | self.of(&steps.step),
            ExprKind::List(function, arguments) => self.list(*function, arguments, inner),
            ExprKind::Repeat { body, .. } => NUMBER | self.of(body).only(Type::KINDS),
            ExprKind::Pool(term) => {
                let chance = Type::CHANCE.when(term.entries.is_empty());
                let keeps_one = term.pool.last_keep_takes() == Some(Operand::Fixed(Total::ONE));
                let size = sized(keeps_one || term.pool.holds_one_die());
                match term.pool.score {
                    Score::Sum => size | Type::DICE | Type::NUMBER | chance,
                    _ => NUMBER | chance,
                }
            }
            ExprKind::Pick { count, source, .. } => {
                let size = sized(count.number() == Some(Total::ONE));
                let faces = items(self.of(source).unordered());
                // One list that is picked is taken for that list, and not for a pool.
                let list = Type::PLAIN.when(size == Type::ONE && faces.can_be(Type::LIST));
                size | Type::DICE | faces | list | Type::CHANCE
            }
            ExprKind::Group(entries) => self.group(entries),
            ExprKind::Each(each) => {
                let item = self.of(&each.item);
                let are_tests = match each.joins {
                    true => !item.can_be_other_than(Type::TESTS),
                    false => item.is_yes_or_no() && item.can_be(Type::TEST),
                };
                // While nothing is known of the item, neither is this.
                let origin = if are_tests { Type::TESTS } else { Type::OTHER };
                let kinds = if each.joins { item } else { item.total() }.only(Type::KINDS);
                let made = match (each.in_order, each.joins) {
                    (false, _) => Type::SEVERAL | kinds,
                    (true, false) => kinds.listed(),
                    (true, true) => Type::PLAIN | kinds,
                };
                made | origin.when(item.can_be(Type::KINDS))
            }
            ExprKind::Read(function, arguments) => self.read(*function, arguments),
            ExprKind::Choose(choice) => self.of_any(&choice.options).total(),
            ExprKind::OneOf(..) => inner.total() | Type::CHANCE,
        };
        made | inner.only(Type::CHANCE)
    }

    fn named(&self, flow: &Flow, bound: Bound) -> Type {
        match bound {
            Bound::Parameter(def, place) if flow.defs[def].parameters[place].deferred => {
                self.of_parameter(def, place)
            }
            Bound::Parameter(def, place) => self.of_parameter(def, place).except(Type::ROLLS),
            Bound::Let(value) => self.of(value).except(Type::ROLLS),
            Bound::Scanned(scan) => NUMBER | self.of(scan).only(Type::ROLLED),
            Bound::For(over) => {
                let source = self.of(&over.source);
                if over.subsets { source.subset() } else { source.item() }
            }
        }
    }

    /// `any` is the type of any of the terms.
    fn sum(&self, expr: &Expr, terms: &[SumTerm], any: Type) -> Type {
        match terms {
            [SumTerm { subtracted: false, .. }] => return total_of_list(any),
            // `1 - win(you, me)`.
            [
                SumTerm { subtracted: false, expr: one },
                SumTerm { subtracted: true, expr: other },
            ] if one.number() == Some(Total::ONE) && self.of(other).is_yes_or_no() => {
                return self.of(other).total();
            }
            _ => {}
        }
        self.added(terms.iter().map(|term| &term.expr), expr.may_join_pools(), any)
    }

    fn added<'e>(
        &self,
        terms: impl Iterator<Item = &'e Expr> + Clone,
        joins: bool,
        any: Type,
    ) -> Type {
        let all = |holds: fn(Type) -> bool| terms.clone().all(|term| holds(self.of(term)));
        let origin = match any.only(Type::ORIGINS) {
            origin @ (Type::DICE | Type::BRACES | Type::TESTS) => origin,
            _ => Type::OTHER,
        };
        let are_pools = joins && all(|term| term.can_be(Type::POOL));
        // Text can be joined, but not added.
        let added = NUMBER | any.only(Type::KINDS).except(Type::TEXT | Type::LIST | Type::LISTED);
        let are_lists = joins && all(|term| term.can_be(Type::LIST));
        (Type::SEVERAL | origin | any.only(Type::KINDS)).when(are_pools)
            | added.when((!joins || any.can_be(Type::PLAIN)) && all(|term| !term.is_list()))
            | any.in_list().listed().when(are_lists)
    }

    fn list(&self, function: ListFunction, arguments: &[Expr], any: Type) -> Type {
        let first = self.of_any(arguments.first());
        let pool = first.unordered().only(Type::KINDS);
        match function {
            ListFunction::Of => any.listed(),
            ListFunction::Range => NUMBER.listed(),
            ListFunction::Copies => first.listed(),
            ListFunction::Join => self.added(arguments.iter(), true, any),
            ListFunction::Item => Type::PLAIN | items(first.in_list()),
            ListFunction::Part => first.in_list().listed(),
            ListFunction::Put => first.in_list().listed() | self.of(&arguments[2]).listed(),
            ListFunction::Total => total_of_list(first),
            ListFunction::Sorted(_) => pool.listed(),
            // What is kept may be nothing, whose total is 0.
            ListFunction::Ranked(..) => {
                let is_one = arguments[1].number() == Some(Total::ONE);
                sized(is_one) | Type::OTHER | pool | Type::NUMBER
            }
            ListFunction::Subsets => Type::SEVERAL | Type::OTHER | Type::SUBSETS | pool,
            ListFunction::Weighted => {
                Type::SEVERAL
                    | Type::BRACES
                    | self.of_any(arguments.iter().step_by(2)).only(Type::KINDS)
            }
        }
    }

    fn group(&self, entries: &[GroupEntry]) -> Type {
        let kinds = entries.iter().fold(Type::default(), |all, entry| match entry.last {
            Some(_) => all | Type::NUMBER,
            None => all | self.of(&entry.first).total().only(Type::KINDS),
        });
        Type::BRACES
            | kinds
            | sized(matches!(entries, [GroupEntry { last: None, copies: None, .. }]))
    }

    fn read(&self, function: PoolFunction, arguments: &[Expr]) -> Type {
        let pool = self.of(&arguments[0]).unordered();
        match function {
            PoolFunction::Same | PoolFunction::Among => TEST,
            PoolFunction::Extreme(_) if arguments[1].number() == Some(Total::ONE) => {
                Type::ONE | Type::DICE | Type::NUMBER
            }
            PoolFunction::Extreme(_) => {
                let origin = Type::OTHER.when(pool.can_be_other_than(Type::DICE));
                pool.only(Type::POOL | Type::DICE) | origin | Type::NUMBER
            }
            PoolFunction::Sets => Type::SEVERAL | Type::SETS | Type::NUMBER,
            // What is left may be nothing, whose total is 0.
            PoolFunction::Unique | PoolFunction::Without | PoolFunction::Common => {
                pool.only(Type::POOL | Type::KINDS) | Type::OTHER | Type::NUMBER
            }
            PoolFunction::Count
            | PoolFunction::CountIf(_)
            | PoolFunction::Peak(_)
            | PoolFunction::Nth
            | PoolFunction::Straight
            | PoolFunction::Beats => NUMBER,
        }
    }
}

/// Of `total(x)`, which also adds up a list.
fn total_of_list(own: Type) -> Type {
    let added = NUMBER | own.in_list();
    (own.total() | added.when(own.can_be(Type::LIST))).except(Type::LIST | Type::LISTED)
}

fn sized(is_one: bool) -> Type {
    if is_one { Type::ONE } else { Type::SEVERAL }
}

impl Type {
    /// Of an item that a `for` takes from this pool or list.
    pub(crate) fn item(self) -> Self {
        if self.can_be(Self::SUBSETS) {
            return self.subset();
        }
        Self::PLAIN | items(self.unordered()) | self.only(Self::ROLLED)
    }

    pub(crate) fn subset(self) -> Self {
        items(self.unordered()) | self.only(Self::ROLLED) | Self::SEVERAL | Self::OTHER
    }
}

/// The kinds of an item taken from a pool. A face that is 1 or 0 answers no question.
fn items(pool: Type) -> Type {
    pool.only(Type::KINDS).except(Type::NUMBERS) | Type::NUMBER.when(pool.can_be(Type::NUMBERS))
}
