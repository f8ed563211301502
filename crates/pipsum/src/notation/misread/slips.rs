//! Misspelt texts and fields, which would otherwise just never match, or never be read.

use super::Review;
use super::pools::sides_of_equality;
use super::rolls::fields_of;
use crate::error::{Edit, Error, Result};
use crate::model::{Bound, Expr, ExprKind, FieldId, PoolFunction, Type};
use crate::notation::dialect::Rulebook;
use crate::notation::syntax::{Source, comparison_in};
use crate::notation::text::{excerpt, name_key};

/// Whether two words differ by case, or by a slip of one letter. Short or numbered words, such as
/// `hp` and `mp`, or `tier1` and `tier2`, differ that little on purpose.
fn are_alike(a: &str, b: &str) -> bool {
    let (a, b) = (name_key(a), name_key(b));
    let [own, other] = [&a, &b].map(|word| word.matches(char::is_numeric).collect::<String>());
    let lengths = [&a, &b].map(|word| word.chars().count());
    let is_word = (3..=64).contains(&lengths[0].max(lengths[1]));
    // A letter that stands alone is a number too, as in `player A`.
    let differ_alone =
        a.split([' ', '_']).zip(b.split([' ', '_'])).any(|(a, b)| a != b && a.len() + b.len() == 2);
    a == b || is_word && own == other && !differ_alone && strsim::osa_distance(&a, &b) == 1
}

impl<'a> Review<'a> {
    pub(super) fn check_texts(&self, expr: &'a Expr) -> Result<()> {
        let sides = match (&expr.kind, sides_of_equality(expr)) {
            (_, Some((sides, _))) => sides,
            (ExprKind::Read(_, arguments), _) if let [left, right] = &arguments[..] => {
                [left, right]
            }
            _ => return Ok(()),
        };
        if !sides
            .iter()
            .all(|side| self.type_of(side).can_be(Type::TEXT | Type::RECORD | Type::LIST))
        {
            return Ok(());
        }
        let [left, right] = sides.map(|side| (side, self.texts_in(side)));
        self.check_sought(&right, &left)?;
        self.check_sought(&left, &right)
    }

    /// Each side of a comparison comes with the texts that can reach it.
    fn check_sought(
        &self,
        (sought, wanted): &(&Expr, Vec<&'a Expr>),
        (other, given): &(&Expr, Vec<&'a Expr>),
    ) -> Result<()> {
        let is_literal =
            |it: &Expr| matches!(it.kind, ExprKind::Text(_)) && !self.seen.is_parameter(&it.span);
        let is_rolled = |it: &Expr| self.type_of(it).can_be(Type::ROLLED);
        let is_question = if is_literal(sought) {
            !is_literal(other)
        } else {
            !is_rolled(sought) && is_rolled(other)
        };
        if !is_question || !self.spend(wanted.len() * given.len()) {
            return Ok(());
        }
        for &text in wanted.iter().filter(|text| !given.contains(text)) {
            let is_near = |near: &&&Expr| {
                are_alike(self.spelling(text), self.spelling(near)) && !wanted.contains(near)
            };
            if let Some(near) = given.iter().find(is_near)
                && !self.is_given(text)
            {
                let near = format!("\"{}\"", self.spelling(near));
                let error = Error::input(format!(
                    "nothing gives the text \"{}\"",
                    excerpt(self.spelling(text))
                ))
                .with_span(text.span.clone())
                .with_help(format!("did you mean {}?", excerpt(&near)));
                let respelt = Edit { span: text.span.clone(), replacement: near, lead: None };
                return Err(
                    error.with_edit((!self.seen.is_parameter(&text.span)).then_some(respelt))
                );
            }
        }
        Ok(())
    }

    fn spelling(&self, text: &Expr) -> &'a str {
        if let ExprKind::Text(id) = text.kind { &self.program.texts[id as usize] } else { "" }
    }

    /// The texts that a node can come to, or hold.
    fn texts_in(&self, expr: &'a Expr) -> Vec<&'a Expr> {
        let mut ends = self.traced(expr, |it| match (&it.kind, self.flow.bound(it)) {
            _ if !self.type_of(it).can_be(Type::TEXT | Type::RECORD | Type::LIST) => None,
            (_, Some(Bound::For(over))) => Some(vec![&over.source]),
            (ExprKind::Text(_), _) => None,
            (ExprKind::Field(_, field), _) => self.spend(self.flow.nodes.len()).then(|| {
                let values = self.flow.nodes.iter().flat_map(|node| fields_of(node));
                values.filter(|it| it.0 == *field).map(|it| &it.1).collect()
            }),
            (ExprKind::Each(each), _) => Some(vec![&each.item]),
            (ExprKind::Read(PoolFunction::Without | PoolFunction::Common, pools), _) => {
                Some(vec![&pools[0]])
            }
            _ => self.flow.hands_on(it).or_else(|| Some(it.children())),
        });
        ends.retain(|it| matches!(it.kind, ExprKind::Text(_)));
        ends
    }

    /// Whether the same text is written elsewhere, and not just to be compared with. Another roll
    /// of the file counts, as do a branch that is ruled out and a parameter's other values.
    fn is_given(&self, text: &Expr) -> bool {
        let gives = |source: &Source, at: usize| {
            let before = source.bytes[..at].trim_ascii_end();
            source.text_at(at) == self.spelling(text)
                && source.span(at..at).start != text.span.start
                && ![b"==", b"!=", b"<>"].iter().any(|sign| before.ends_with(*sign))
                && comparison_in(source.text_from(source.past_blanks(at + 1))).is_none()
        };
        let with_values = !self.seen.is_parameter(&text.span);
        self.is_anywhere(with_values, |source| source.texts().any(|at| gives(source, at)))
    }

    /// Looks through the formula and every item of its file.
    fn is_anywhere(&self, with_values: bool, holds: impl Fn(&Source) -> bool) -> bool {
        let (file, formula) = (self.written.file, self.written.formula);
        let items = file.rolls.iter().map(|roll| &roll.0).chain(&file.def_items);
        let items = items.map(|span| (&file.text[span.clone()], file.shift + span.start));
        let values = file.defaults.iter().filter(|_| with_values);
        let values = values.map(|it| (&it.values[..], file.shift + it.span.start));
        !self.spend(file.text.len() + formula.len())
            || items
                .chain(values)
                .chain([(formula, self.written.offset)])
                .any(|(text, offset)| holds(&file.source(text, offset, &mut Rulebook::default())))
    }

    pub(super) fn check_fields(&self, record: &'a Expr) -> Result<()> {
        let (names, fields) = (&self.program.fields, fields_of(record));
        let is_used =
            |field: FieldId| self.flow.reads_field(field) || self.program.result().can_have(field);
        for (place, (field, value)) in fields.iter().enumerate().filter(|it| !is_used(it.1.0)) {
            let name = &names[*field as usize];
            let is_meant = |&other: &FieldId| {
                is_used(other)
                    && are_alike(name, &names[other as usize])
                    && fields.iter().all(|it| it.0 != other)
            };
            let meant =
                self.spend(16 * names.len()).then(|| (0..names.len() as FieldId).find(is_meant));
            let is_read = |source: &Source| {
                source.words().any(|word| {
                    source.bytes[..word.start].ends_with(b".")
                        && source.key(&word) == name_key(name)
                })
            };
            let Some(meant) = meant.flatten().filter(|_| !self.is_anywhere(true, is_read)) else {
                continue;
            };
            let meant = &names[meant as usize];
            let start =
                place.checked_sub(1).map_or(record.span.start, |before| fields[before].1.span.end);
            let before = self.written.file.source(
                self.text(&(start..value.span.start)),
                start,
                &mut Rulebook::default(),
            );
            let word = before.words().find(|word| before.key(word) == name_key(name));
            return Err(Error::input(format!("nothing reads the field `{}`", excerpt(name)))
                .with_span(word.clone().map_or(record.span.clone(), |word| before.span(word)))
                .with_help(format!("did you mean `{}`?", excerpt(meant)))
                .with_edit(word.map(|word| before.edit(None, word, meant))));
        }
        Ok(())
    }
}
