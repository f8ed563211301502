//! The functions of pools, and the choices `best` and `least`.

use super::Lowerer;
use super::arithmetic::sealed;
use super::collections::{only_if, shows_chance};
use super::figures::FIGURES;
use crate::error::Result;
use crate::model::{Binding, Choice, Each, End, Expr, ExprKind, Loop, PoolFunction, whole_count};
use crate::notation::syntax::{EachSyntax, Place, Syntax, SyntaxKind};
use crate::number::Total;

/// Each with an example of its arguments.
const POOL_FUNCTIONS: [(&str, PoolFunction, &[&str]); 11] = [
    ("count", PoolFunction::Count, &["5d6 >= 4"]),
    ("highest", PoolFunction::Extreme(End::High), &["4d6", "3"]),
    ("lowest", PoolFunction::Extreme(End::Low), &["4d6", "3"]),
    ("nth", PoolFunction::Nth, &["4d6", "2"]),
    ("unique", PoolFunction::Unique, &["5d6"]),
    ("sets", PoolFunction::Sets, &["5d6"]),
    ("straight", PoolFunction::Straight, &["5d6"]),
    ("without", PoolFunction::Without, &["3d6", "2d6"]),
    ("common", PoolFunction::Common, &["3d6", "2d6"]),
    ("same", PoolFunction::Same, &["2d6", "2d6"]),
    ("beats", PoolFunction::Beats, &["3d6", "2d6"]),
];

pub(super) fn game_functions<'a>() -> impl Iterator<Item = &'a str> {
    let others = ["best", "chance", "least", "put", "scan", "sorted", "steady", "subsets", "total"];
    POOL_FUNCTIONS.iter().map(|function| function.0).chain(others).chain(FIGURES.map(|it| it.0))
}

impl Lowerer<'_> {
    /// `name` is one of the [`game_functions`].
    #[inline(never)]
    pub(super) fn game_call(
        &mut self,
        place: &Place,
        name: &str,
        arguments: &[Syntax],
    ) -> Result<Expr> {
        if let (
            "highest" | "lowest" | "sorted",
            [others @ .., Syntax { kind: SyntaxKind::By(field), .. }],
        ) = (name, arguments)
        {
            return self.by_field(place, name, others, field);
        }
        if let Some((_, function, example)) = POOL_FUNCTIONS.iter().find(|known| known.0 == name) {
            self.sized_by(
                place,
                arguments.get(1).filter(|_| matches!(function, PoolFunction::Extreme(_))),
            );
            let (function, arguments) = match (function, arguments) {
                (PoolFunction::Nth, [pool, rank]) => {
                    let arguments = vec![self.expr(pool)?, self.expr(rank)?];
                    self.check_place(rank, &arguments[1]);
                    (*function, arguments)
                }
                (PoolFunction::Count, [only]) => self.counted(only)?,
                _ => (*function, self.exprs(arguments)?),
            };
            return self.read(place, name, function, arguments, example);
        }
        match name {
            "total" => match <[Expr; 1]>::try_from(self.exprs(arguments)?) {
                Ok([pool]) => Ok(self.at(place, sealed(pool))),
                Err(all) => Err(self.wrong_count(place, "one argument", all.len(), "total(3d6)")),
            },
            "chance" => self.chance(place, arguments),
"scan" | "steady" => self.stepping(place, name, arguments),
"put" | "sorted" => self.list_call(place, name, arguments),
"best" => self.choose(place, End::High, arguments),
            "least" => self.choose(place, End::Low, arguments),
            _ => Err(self.source.blame(
                place.start..place.start + name.len(),
                "stands only after the `in` of a `for`", "write it like `best(turn(kept) for kept in subsets(p))` or `count(s == 15 for s in subsets(p, 2))`",
            )),
        }
    }

    /// A place that is worked out may be 0, and finds nothing; one that is written so is a slip.
    fn check_place(&self, written: &Syntax, rank: &Expr) {
        if matches!(written.kind, SyntaxKind::Number) && rank.number() == Some(Total::ZERO) {
            let (place, help) = (written.place.clone(), "the highest item is `nth(p, 1)`");
            let error = self.source.error(place.clone(), "places count from 1, not from 0", help);
            self.doubt(error.with_edit(self.source.edit(
                "for the highest item, write",
                place,
                "1",
            )));
        }
    }

    fn counted(&mut self, mut argument: &Syntax) -> Result<(PoolFunction, Vec<Expr>)> {
        while let SyntaxKind::Brackets(inner) = &argument.kind {
            argument = inner;
        }
        if let SyntaxKind::Compare { left, comparison, right, .. } = &argument.kind {
            let sides = vec![self.expr(left)?, self.expr(right)?];
            return Ok((PoolFunction::CountIf(self.comparison(*comparison)), sides));
        }
        let (test, is_negated) = match &argument.kind {
            SyntaxKind::Not(times, test) => (&**test, times % 2 == 1),
            _ => (argument, false),
        };
        if let SyntaxKind::In(pool, others) = &test.kind {
            return Ok((
                PoolFunction::Count,
                vec![self.those_among(&argument.place, [pool, others], is_negated)?],
            ));
        }
        if !matches!(argument.kind, SyntaxKind::And(_) | SyntaxKind::Or(_) | SyntaxKind::Not(..)) {
            return Ok((PoolFunction::Count, vec![self.expr(argument)?]));
        }
        // Which name is the pool is for its type to say, so this `for` has no source as yet.
        let [source, item] = [ExprKind::Reject, ExprKind::Name(self.bound)]
            .map(|kind| self.at(&argument.place, kind));
        self.bound += 1;
        let outer = std::mem::replace(&mut self.tests_items, true);
        let item = only_if(self.expr(argument)?, item);
        self.tests_items = outer;
        self.bound -= 1;
        let each = Each {
            over: Loop { name: "item".into(), source, subsets: false },
            item,
            joins: false,
            in_order: false,
        };
        Ok((PoolFunction::Count, vec![self.at(&argument.place, ExprKind::Each(each.into()))]))
    }

    #[inline(never)]
    fn read(
        &mut self,
        place: &Place,
        name: &str,
        function: PoolFunction,
        mut arguments: Vec<Expr>,
        example: &[&str],
    ) -> Result<Expr> {
        let is_extreme = matches!(function, PoolFunction::Extreme(_));
        if is_extreme && arguments.len() == 1 {
            arguments.push(self.at(place, ExprKind::Number(Total::ONE)));
        }
        if arguments.len() != example.len() && !matches!(function, PoolFunction::CountIf(_)) {
            let wanted = match example.len() {
                1 => "one argument",
                _ if is_extreme => "one or two arguments",
                _ => "two arguments",
            };
            let example = format!("{name}({})", example.join(", "));
            let other = if function == PoolFunction::Extreme(End::Low) { "min" } else { "max" };
            let edit = self.source.edit(
                "to pick one of these, write",
                self.source.token_at(place.start),
                other,
            );
            let error = self.wrong_count(place, wanted, arguments.len(), &example);
            return Err(error.with_edit(is_extreme.then_some(edit)));
        }
        if is_extreme || function == PoolFunction::Nth {
            self.check_count(&arguments[1], whole_count)?;
        }
        Ok(self.at(place, ExprKind::Read(function, arguments)))
    }

    /// `choice` has all but its loops and its option.
    #[inline(never)]
    pub(super) fn choose_each(
        &mut self,
        place: &Place,
        choice: Choice,
        written: &EachSyntax,
    ) -> Result<Expr> {
        let (mut loops, mut rolled_first) = (Vec::new(), None);
        for (name, listed) in &written.loops {
            let (whole, arguments) = (&listed.place, self.subsets_in(listed)?);
            let listed = arguments.map_or(listed, |arguments| &arguments[0]);
            let mut source = self.expr(listed)?;
            // The dice to pick from fall before the choice is made.
            if loops.is_empty() && shows_chance(&source) {
                let value = std::mem::replace(
                    &mut source,
                    self.at(&listed.place, ExprKind::Name(self.bound)),
                );
                rolled_first = Some(Binding { name: "rolled".into(), value });
                self.bound += 1;
            }
            if let Some([_, size]) = arguments {
                let arguments = vec![source, self.expr(size)?];
                source = self.subsets(whole, arguments)?;
            }
            let subsets = matches!(arguments, Some([_]));
            loops.push(Loop { name: self.bind(name, None), source, subsets });
        }
        let options = vec![self.expr(&written.item)?];
        let test = written.test.as_ref().map(|test| self.expr(test)).transpose()?;
        self.unbind(written.loops.iter().map(|(name, _)| name));
        let choice =
            self.at(place, ExprKind::Choose(Choice { loops, test, options, ..choice }.into()));
        let Some(binding) = rolled_first else { return Ok(choice) };
        self.bound -= 1;
        Ok(self.at(place, ExprKind::Let(vec![binding], choice.into())))
    }
}
