//! The arguments of `best` and `least`: options, their labels, and the field to choose by.

use std::collections::HashSet;

use super::Lowerer;
use crate::error::{Error, Result};
use crate::model::{Choice, End, Expr, ExprKind};
use crate::notation::syntax::{EachSyntax, Place, Syntax, SyntaxKind};

fn without_label(argument: &Syntax) -> &Syntax {
    if let SyntaxKind::Labelled(option) = &argument.kind { option } else { argument }
}

/// The `for` that lists options, if the argument is one.
fn listing(argument: &Syntax) -> Option<&EachSyntax> {
    match &without_label(argument).kind {
        SyntaxKind::Each(each) if each.is_argument => Some(each),
        _ => None,
    }
}

impl Lowerer<'_> {
    #[inline(never)]
    pub(super) fn choose(&mut self, place: &Place, end: End, arguments: &[Syntax]) -> Result<Expr> {
        let (written, by) = match arguments {
            [options @ .., Syntax { kind: SyntaxKind::By(field), .. }] => {
                (options, Some(self.field_read(field)))
            }
            options => (options, None),
        };
        let (loops, test, options) = Default::default();
        let mut choice = Choice { end, loops, test, options, labels: self.labels(written)?, by };
        if let [only] = written
            && let Some(each) = listing(only)
        {
            return self.choose_each(place, choice, each);
        }
        for option in written {
            choice.options.push(self.expr(without_label(option))?);
        }
        self.check_option_list(place, written)?;
        Ok(self.at(place, ExprKind::Choose(choice.into())))
    }

    #[inline(never)]
    fn labels(&self, options: &[Syntax]) -> Result<Vec<Option<String>>> {
        let mut seen = HashSet::new();
        let label = |option: &Syntax| {
            let (SyntaxKind::Labelled(_), at) = (&option.kind, option.place.start) else {
                return Ok(None);
            };
            let label = self.source.text_at(at);
            if !seen.insert(label.clone()) {
                let help = "give each option a name of its own";
                return Err(self.source.blame(at..at + 1, "names two options", help));
            }
            Ok(Some(label))
        };
        options.iter().map(label).collect()
    }

    #[inline(never)]
    fn check_option_list(&self, place: &Place, options: &[Syntax]) -> Result<()> {
        if let Some(listed) = options.iter().find(|option| listing(option).is_some()) {
            let help = "give it a choice of its own, as in `best(0, best(f(n) for n in {1..6}))`";
            let message = "options from `for` cannot stand beside others";
            return Err(self.source.error(listed.place.clone(), message, help));
        }
        if options.len() < 2 {
            let name = self.source.token_at(place.start);
            let help = "write it like `best(r, d6)` or `best(f(n) for n in {1..6})`; the items of a pool are picked by `highest` and `lowest`";
            return Err(self.source.blame(name, "needs two or more options, or a `for`", help));
        }
        Ok(())
    }

    /// For a label or a `by:` among the arguments of a call that has no use for it there.
    #[inline(never)]
    pub(super) fn out_of_place(&self, argument: &Syntax) -> Error {
        let (message, help) = match argument.kind {
            SyntaxKind::By(_) => (
                "`by:` cannot stand here",
                "it is the last argument of `best`, `least`, `highest`, `lowest` or `sorted`, as in `best(a, b, by: score)`",
            ),
            _ => (
                "only the options of `best` and `least` have names",
                "leave out the text and its colon",
            ),
        };
        self.source.error(argument.place.clone(), message, help)
    }
}
