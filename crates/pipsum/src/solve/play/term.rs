//! A rule in normal form. Names are numbered and helpers written out, so that what is left is how
//! its values flow, however it was spelled.

use crate::model::{
    Choice, Comparison, Datum, Expr, ExprKind, FieldId, Function, NodeId, Operator, PoolFunction,
    Program, Type,
};

/// Tells a name from every other in its rule.
pub(super) type Name = u32;

/// What a rule is the rule of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Site {
    Main,
    Def(usize),
    Choice(NodeId),
    Given(NodeId),
}

impl Site {
    pub(super) fn expr(self, program: &Program) -> &Expr {
        match self {
            Self::Main => &program.main,
            Self::Def(def) => &program.defs[def].body,
            Self::Choice(node) | Self::Given(node) => program.node(node),
        }
    }

    pub(super) fn choice(self, program: &Program) -> Option<&Choice> {
        match (self, &self.expr(program).kind) {
            (Self::Choice(_), ExprKind::Choose(choice)) => Some(choice),
            _ => None,
        }
    }

    /// The def that it stands in.
    pub(super) fn def(self, program: &Program) -> Option<usize> {
        let node = self.expr(program).id;
        program.defs.partition_point(|def| def.body.id <= node).checked_sub(1)
    }

    pub(super) fn circle(self, program: &Program) -> Option<usize> {
        program.recursion.circle_of(self.def(program)?)
    }
}

#[derive(Clone)]
pub(super) struct Term<'a> {
    pub(super) form: Form,
    pub(super) parts: Vec<Term<'a>>,
    /// Where it was written.
    pub(super) source: &'a Expr,
    /// It is a pool only where more than its total is wanted.
    pub(super) sort: Type,
    /// The names from outside that it mentions, rising.
    pub(super) names: Vec<Name>,
    pub(super) rolls: bool,
    pub(super) jumps: bool,
    /// Whether it can be written out as a formula, for the solver to describe.
    pub(super) is_formula: bool,
}

#[derive(Clone, PartialEq)]
pub(super) enum Form {
    Fixed(Datum),
    Name(Name),
    /// The value, and the body.
    Let(Name),
    Total,
    /// Whether each part is subtracted. All are numbers, or all are records.
    Sum(Vec<bool>),
    Operate(Operator),
    Apply(Function),
    /// Each condition and its result, then the last result.
    If,
    Record(Vec<FieldId>),
    Field(FieldId),
    /// Several values of one roll, and one of those.
    Tuple,
    Item(usize),
    /// As the source has it, with the parts for its children. A `for` has a name for its items.
    Written(Option<Name>),
    /// The source, not yet rolled, with the values of the names that it mentions.
    Wrap,
    /// One roll of what was wrapped.
    Unwrap,
    /// The result of another rule. The parts are for its parameters, then any that it ignores.
    Jump(Site),
    /// The `for` of a choice, over items or subsets: the source, and the rest.
    Pick(Name, bool),
    /// The test of a choice, and the rest.
    Require,
    Options,
}

impl<'a> Term<'a> {
    pub(super) fn new(form: Form, parts: Vec<Self>, source: &'a Expr, sort: Type) -> Self {
        let mut names: Vec<_> = parts.iter().flat_map(|part| &part.names).copied().collect();
        names.sort_unstable();
        names.dedup();
        match form {
            Form::Name(name) => names.push(name),
            Form::Let(own) | Form::Written(Some(own)) | Form::Pick(own, _) => {
                names.retain(|&name| name != own)
            }
            _ => {}
        }
        let rolls_itself =
            form == Form::Unwrap || matches!(form, Form::Written(_)) && sort.can_be(Type::ROLLS);
        let jumps = matches!(form, Form::Jump(_) | Form::Pick(..) | Form::Require | Form::Options)
            || parts.iter().any(|part| part.jumps);
        // The machine puts together what is wrapped and takes tuples apart, so their names cannot be
        // a formula's own.
        let is_formula = !jumps
            && (form != Form::Wrap || names.is_empty())
            && !matches!(form, Form::Let(_) if parts[0].is_tuple())
            && parts.iter().all(|part| part.is_formula);
        let rolls = rolls_itself || parts.iter().any(|part| part.rolls);
        Self { form, parts, source, sort, names, rolls, jumps, is_formula }
    }

    /// The same with each part changed, by its place.
    pub(super) fn with_parts(self, mut change: impl FnMut(usize, Self) -> Self) -> Self {
        let parts = self.parts.into_iter().enumerate().map(|(place, part)| change(place, part));
        Self::new(self.form, parts.collect(), self.source, self.sort)
    }

    /// `let name = value; self`.
    pub(super) fn after(self, name: Name, value: Self) -> Self {
        let (source, sort) = (self.source, self.sort);
        Self::new(Form::Let(name), vec![value, self], source, sort)
    }

    pub(super) fn is_pool(&self) -> bool {
        self.sort.can_be(Type::POOL)
    }

    /// Or a field of one.
    pub(super) fn is_name(&self) -> bool {
        matches!(self.form, Form::Name(_))
            || matches!(self.form, Form::Field(_)) && matches!(self.parts[0].form, Form::Name(_))
    }

    fn is_tuple(&self) -> bool {
        matches!(self.form, Form::Let(_) if self.parts[1].is_tuple()) || self.form == Form::Tuple
    }

    pub(super) fn mentions(&self, names: &[Name]) -> bool {
        self.names.iter().any(|name| names.contains(name))
    }

    /// Whether every run of this term comes to that part, once.
    pub(super) fn always_reaches(&self, part: usize) -> bool {
        match (&self.form, &self.source.kind) {
            (Form::If | Form::Pick(..) | Form::Require, _) => part == 0,
            (Form::Options, _) | (Form::Written(_), ExprKind::Call(..)) => false,
            (Form::Written(_), _) => !self.source.repeats_child(part),
            _ => true,
        }
    }

    /// Whether it is best taken as one roll: the state shapes its dice, but is not calculated with.
    pub(super) fn is_one_roll(&self) -> bool {
        self.rolls && self.is_formula && self.is_closed(&mut Vec::new())
    }

    /// The same, where the names in `own` belong to the roll.
    pub(super) fn is_closed(&self, own: &mut Vec<Name>) -> bool {
        match self.form {
            _ if self.names.iter().all(|name| own.contains(name)) => true,
            Form::Name(_) => false,
            Form::Written(_) | Form::Unwrap => self.rolls || self.mentions(own),
            // Going through every pair of totals would be far slower.
            Form::Operate(_) if self.parts.iter().all(|part| part.rolls) => true,
            Form::Let(name) => {
                let is_closed = self.parts[0].is_closed(own);
                own.push(name);
                let is_closed = is_closed && self.parts[1].is_closed(own);
                own.pop();
                is_closed
            }
            _ => self.parts.iter().all(|part| part.is_closed(own)),
        }
    }

    /// Whether it rolls nothing and meets no fault but overflow, so that it may be worked out where
    /// the rule would not have come to it.
    pub(super) fn is_safe(&self) -> bool {
        use Operator::*;
        use PoolFunction::*;
        let are_numbers = || self.parts.iter().all(|part| part.sort.is_numeric());
        let is_pool = |place: usize| !self.parts[place].sort.can_be(Type::PLAIN);
        let ends_in_count = || match self.parts.last().map(|part| &part.form) {
            Some(Form::Fixed(Datum::Number(count))) => count.to_i64().is_some_and(|it| it > 0),
            _ => false,
        };
        let is_safe_itself = match (&self.form, &self.source.kind) {
            (Form::Fixed(_) | Form::Name(_) | Form::Let(_) | Form::Item(_), _) => true,
            (Form::Operate(Compare(Comparison::Equal | Comparison::NotEqual)), _) => true,
            (Form::Operate(Multiply | Min | Max | Compare(_)), _) => are_numbers(),
            (Form::Operate(Divide | FloorDivide | Modulo | Remainder), _) => {
                are_numbers() && ends_in_count()
            }
            (Form::Total | Form::Sum(_) | Form::Apply(_) | Form::If, _) => are_numbers(),
            (Form::Written(_), ExprKind::Sum(_)) => (0..self.parts.len()).all(is_pool),
            (Form::Written(_), ExprKind::Read(function, _)) => match function {
                Count | Unique | Sets => is_pool(0),
                Without | Common | Same => is_pool(0) && is_pool(1),
                Among => is_pool(1),
                CountIf(_) | Straight | Peak(_) => is_pool(0) && are_numbers(),
                Extreme(_) | Nth => is_pool(0) && are_numbers() && ends_in_count(),
                Beats => is_pool(0) && is_pool(1) && are_numbers(),
            },
            _ => false,
        };
        is_safe_itself && self.parts.iter().all(Self::is_safe)
    }

    /// Whether it only calculates with one pool, so that a table over that pool can answer for it.
    pub(super) fn is_reading(&self) -> bool {
        self.names.len() == 1
            && self.is_formula
            && !self.rolls
            && !self.parts.is_empty()
            && self.reads_pool(self.names[0])
    }

    fn reads_pool(&self, name: Name) -> bool {
        self.form == Form::Name(name) && self.is_pool()
            || self.parts.iter().any(|it| it.reads_pool(name))
    }

    pub(super) fn size(&self) -> usize {
        1 + self.parts.iter().map(Self::size).sum::<usize>()
    }
}
