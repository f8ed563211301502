//! Text, records, and pools that are listed or made with `for`.

use std::collections::HashSet;

use super::Lowerer;
use crate::error::Result;
use crate::model::{Each, Expr, ExprKind, GroupEntry, Loop, whole_count};
use crate::notation::syntax::{EachSyntax, ListEntry, Place, Syntax, SyntaxKind};

impl Lowerer<'_> {
    #[inline(never)]
    pub(super) fn text(&mut self, place: &Place) -> Result<Expr> {
        let (text, span) = (self.source.text_at(place.start), self.source.span(place.clone()));
        let id = self.links.borrow_mut().texts.id(text.clone(), &text, Some(span.start));
        Ok(Expr::new(ExprKind::Text(id), span))
    }

    #[inline(never)]
    pub(super) fn record(&mut self, place: &Place, written: &[(Place, Syntax)]) -> Result<Expr> {
        let (mut fields, mut seen) = (Vec::with_capacity(written.len()), HashSet::new());
        for (name, value) in written {
            let id = self.field_id(name, Some(self.source.span(name.clone()).start));
            if !seen.insert(id) {
                let help = "give each field once, and add up what belongs in it";
                return Err(self.source.blame(
                    name.clone(),
                    "is a field of this record twice",
                    help,
                ));
            }
            fields.push((id, self.expr(value)?));
        }
        Ok(self.at(place, ExprKind::Record(fields)))
    }

    #[inline(never)]
    pub(super) fn field(&mut self, place: &Place, record: &Syntax, name: &Place) -> Result<Expr> {
        let record = self.expr(record)?;
        self.check_index(place);
        Ok(self.at(place, ExprKind::Field(record.into(), self.field_read(name))))
    }

    /// A field that some record must have.
    pub(super) fn field_read(&self, name: &Place) -> u32 {
        self.links.borrow_mut().read.push((self.source.key(name), self.source.span(name.clone())));
        self.field_id(name, None)
    }

    fn field_id(&self, name: &Place, written_at: Option<usize>) -> u32 {
        self.links.borrow_mut().fields.id(
            self.source.key(name),
            self.source.original(name.clone()),
            written_at,
        )
    }

    #[inline(never)]
    pub(super) fn list(&mut self, place: &Place, written: &[ListEntry]) -> Result<Expr> {
        let entries = self.entries(written)?;
        self.check_copies(&entries)?;
        Ok(self.at(place, ExprKind::Group(entries)))
    }

    pub(super) fn entries(&mut self, written: &[ListEntry]) -> Result<Vec<GroupEntry>> {
        let mut entries = Vec::with_capacity(written.len());
        for entry in written {
            let first = self.expr(&entry.first)?;
            entries.push(self.list_entry(first, entry)?);
        }
        Ok(entries)
    }

    pub(super) fn check_copies(&self, entries: &[GroupEntry]) -> Result<()> {
        entries
            .iter()
            .flat_map(|entry| &entry.copies)
            .try_for_each(|copies| self.check_count(copies, whole_count))
    }

    #[inline(never)]
    fn list_entry(&mut self, first: Expr, written: &ListEntry) -> Result<GroupEntry> {
        let last = written.last.as_ref().map(|last| self.expr(last)).transpose()?;
        let copies = written.repeats.as_ref().map(|copies| self.expr(copies)).transpose()?;
        // A range that is worked out may be empty; one that is written so is a slip.
        if let Some(end) =
            written.last.as_ref().filter(|end| is_literal(end) && is_literal(&written.first))
            && let Some((low, high)) = first.number().zip(last.as_ref().and_then(Expr::number))
            && low > high
        {
            let place = written.first.place.start..end.place.end;
            let help = format!("put the lower end first: `{high}..{low}`");
            return Err(self.source.error(
                place,
                format!("the range {low}..{high} is empty"),
                help,
            ));
        }

        Ok(GroupEntry { first, last, copies })
    }

    #[inline(never)]
    pub(super) fn each(
        &mut self,
        place: &Place,
        written: &EachSyntax,
        in_order: bool,
    ) -> Result<Expr> {
        let mut loops = Vec::with_capacity(written.loops.len());
        for (name, source) in &written.loops {
            let source = match self.subsets_in(source)? {
                Some(arguments) => {
                    let arguments = self.exprs(arguments)?;
                    self.subsets(&source.place, arguments)?
                }
                None => self.expr(source)?,
            };
            loops.push(Loop { name: self.bind(name, None), source, subsets: false });
        }
        let mut item = self.expr(&written.item)?;
        if let Some(test) = &written.test {
            let test = self.expr(test)?;
            item = only_if(test, item);
        }
        self.unbind(written.loops.iter().map(|(name, _)| name));
        for (over, outwards) in loops.into_iter().rev().zip(0..) {
            item = self.at(
                place,
                ExprKind::Each(Each { over, item, joins: outwards > 0, in_order }.into()),
            );
        }
        Ok(item)
    }
}

/// The result, in a run that passes the test.
pub(super) fn only_if(test: Expr, result: Expr) -> Expr {
    let (reject, span) = (Expr::new(ExprKind::Reject, test.span.clone()), result.span.clone());
    Expr::new(ExprKind::If(vec![(test, result)], reject.into()), span)
}

/// Whether dice or cards are written in it. A call may hide more.
pub(super) fn shows_chance(expr: &Expr) -> bool {
    expr.descendants().any(|part| match &part.kind {
        ExprKind::Pool(term) => term.entries.is_empty(),
        kind => matches!(
            kind,
            ExprKind::Pick { .. } | ExprKind::Chance(_) | ExprKind::OneOf(..) | ExprKind::Steady(_)
        ),
    })
}

fn is_literal(node: &Syntax) -> bool {
    match &node.kind {
        SyntaxKind::Negative(inner) => matches!(inner.kind, SyntaxKind::Number),
        kind => matches!(kind, SyntaxKind::Number),
    }
}
