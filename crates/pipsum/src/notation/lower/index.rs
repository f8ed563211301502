//! `xs[1]`, and what tells it from a roll with a label.

use super::Lowerer;
use super::pools::game_functions;
use crate::error::{Error, Result};
use crate::model::{Expr, ExprKind, ListFunction};
use crate::notation::dialect::{Rulebook, native};
use crate::notation::misread::index_of_pool;
use crate::notation::syntax::{
    self, DiceSyntax, DieSyntax, IndexSyntax, LABEL, ListEntry, NUMBER_FUNCTIONS, PARAMETER, Place,
    Source, Syntax, SyntaxKind, is_joint, is_keyword,
};
use crate::notation::text::name_key;

/// Square brackets that hold a formula.
struct Index<'a> {
    /// The place of their byte.
    at: usize,
    /// In the original text.
    length: usize,
    text: &'a str,
}

impl<'a> Lowerer<'a> {
    /// Brackets that hold a formula over known names are an index, and any others a label.
    #[inline(never)]
    pub(super) fn indexed(&mut self, place: &Place, written: &IndexSyntax) -> Result<Expr> {
        let IndexSyntax { list: before, brackets, ends } = written;
        let list = self.expr(before)?;
        let takes_index = match before.kind {
            SyntaxKind::Name | SyntaxKind::Call(_) | SyntaxKind::Field(..) => true,
            SyntaxKind::Brackets(_)
                if self.source.bytes[brackets.start + 1] != b'+' && self.is_bare_pool(before) =>
            {
                true
            }
            _ => may_be_list(&list),
        };
        let ends = match (ends, self.unknown_in(self.source, brackets)) {
            _ if !takes_index => return Ok(list),
            (Ok(ends), None) => self.exprs(ends)?,
            (ends, _) => {
                // If it turns out to be a list, this is the fault.
                let fault = match ends {
                    Ok(_) => {
                        self.unknown_in(self.source, brackets).map(|word| self.unknown_index(word))
                    }
                    Err(error) => Some(error.clone()),
                };
                self.links.borrow_mut().seen.labels.extend(fault.map(|it| (list.span.clone(), it)));
                return Ok(list);
            }
        };
        self.check_label(place);
        Ok(self.item_or_part(place, list, ends))
    }

    fn item_or_part(&mut self, place: &Place, list: Expr, ends: Vec<Expr>) -> Expr {
        self.rulebook.native_to(native::NONE);
        let function = if ends.len() == 1 { ListFunction::Item } else { ListFunction::Part };
        self.at(place, ExprKind::List(function, [list].into_iter().chain(ends).collect()))
    }

    fn unknown_index(&self, word: Place) -> Error {
        match self.source.bytes[word.start] {
            PARAMETER => self.source.blame(word, "has no value", "set it, as in `set i = 1`"),
            _ => self.unknown_word(word),
        }
    }

    /// `d[1]` is a die with one face, unless `d` is a name.
    #[inline(never)]
    pub(super) fn item_of_die_letter(
        &mut self,
        place: &Place,
        dice: &DiceSyntax,
    ) -> Result<Option<Expr>> {
        let letter = place.start..place.start + 1;
        let is_name = || {
            self.bound_name(&letter).is_some()
                || self.def_named(&self.source.key(&letter)).is_some()
        };
        let DieSyntax::Faces(Syntax { kind: SyntaxKind::List(entries), .. }) = &dice.die else {
            return Ok(None);
        };
        if dice.count.is_some() || self.source.bytes[letter.end] != b'[' || !is_name() {
            return Ok(None);
        }
        let ([ListEntry { first, last, repeats: None }], []) = (&entries[..], &dice.modifiers[..])
        else {
            let help = "give the name more letters, or put spaces around a comparison";
            return Err(self.source.blame(
                place.clone(),
                "starts with a name, but reads as a die",
                help,
            ));
        };
        let list = self.name(&letter)?;
        let ends =
            [first].into_iter().chain(last).map(|end| self.expr(end)).collect::<Result<_>>()?;
        Ok(Some(self.item_or_part(place, list, ends)))
    }

    /// Notes a label after what is at `place`, which is a fault if that is a list.
    pub(super) fn check_label(&self, place: &Place) {
        let at = place.end + usize::from(self.source.text_from(place.end).starts_with(b" "));
        if self.source.bytes.get(at) == Some(&LABEL) {
            let help =
                "after a list, square brackets hold a place or two, as in `xs[1]` or `xs[2..3]`";
            let fault = self.source.blame(at..at + 1, "is no index", help);
            self.links.borrow_mut().seen.labels.insert(self.source.span(place.clone()), fault);
        }
    }

    /// After the name, call or field at `place`, brackets that hold a formula are an index.
    #[inline(never)]
    pub(super) fn check_index(&mut self, place: &Place) {
        self.check_label(place);
        // The chat programs have these functions too, and any label may follow them there.
        let is_function = |name: &&str| name.as_bytes() == self.source.word_at(place.start);
        if let Some(index) = self.index_after(place)
            && !(self.is_chat() && NUMBER_FUNCTIONS.iter().any(is_function))
        {
            self.refuse_index(place, index, None);
        }
    }

    /// So they are after a pool in braces or brackets, unless a chat program could have that label.
    #[inline(never)]
    pub(super) fn check_index_of_pool(&mut self, node: &Syntax) {
        let is_enclosed = matches!(
            node.kind,
            SyntaxKind::Brackets(_)
                | SyntaxKind::Group(..)
                | SyntaxKind::List(_)
                | SyntaxKind::Each(_)
        );
        let before = &self.source.bytes[..node.place.start.min(self.source.bytes.len())];
        // In `d{1, 2}[1]` and `4d6kh(n)[1]`, the label follows dice.
        if is_enclosed
            && !before.last().is_some_and(u8::is_ascii_alphabetic)
            && let Some(index) = self.index_after(&node.place)
            && !index.text.starts_with('+')
            && self.is_bare_pool(node)
        {
            self.refuse_index(&node.place, index, Some(node));
        }
    }

    fn is_chat(&self) -> bool {
        self.source.had_command || self.rulebook.dialect.is_some()
    }

    fn is_bare_pool(&self, node: &Syntax) -> bool {
        match &node.kind {
            SyntaxKind::Brackets(inner) => self.is_bare_pool(inner),
            SyntaxKind::Name
            | SyntaxKind::Field(..)
            | SyntaxKind::Draw(_)
            | SyntaxKind::List(_) => true,
            SyntaxKind::Each(each) => !each.is_argument,
            _ if self.is_chat() => false,
            SyntaxKind::Call(_) | SyntaxKind::Dice(_) => true,
            SyntaxKind::Group(_, modifiers) => modifiers.is_empty(),
            SyntaxKind::Sum(terms) => terms.iter().all(|it| !it.0 && self.is_bare_pool(&it.1)),
            _ => false,
        }
    }

    fn index_after(&self, place: &Place) -> Option<Index<'a>> {
        let source = self.source;
        let at = place.end + usize::from(source.text_from(place.end).starts_with(b" "));
        source.bytes.get(at).filter(|&&byte| byte == LABEL)?;
        let label = source.original(at..at + 1);
        let (close, closer) = label.match_indices([']', '］']).next()?;
        let mut inside = label[..close].chars();
        inside.next();
        let index = Index { at, length: close + closer.len(), text: inside.as_str().trim() };
        index.text.splitn(2, "..").all(|end| self.is_formula(end)).then_some(index)
    }

    #[cold]
    fn refuse_index(&self, place: &Place, index: Index, enclosed: Option<&Syntax>) {
        let whole = self.source.span(place.start..index.at);
        let whole = whole.start..whole.end + index.length;
        let is_braces = enclosed
            .is_some_and(|it| matches!(it.kind, SyntaxKind::Group(..) | SyntaxKind::List(_)));
        let error =
            index_of_pool(whole, self.source.original(place.clone()), index.text, is_braces);
        self.doubt(error);
    }

    /// Whether it can be read, and all its names are known.
    fn is_formula(&self, text: &str) -> bool {
        let mut rulebook = Rulebook::default();
        let source = Source::new(text, &mut rulebook);
        self.unknown_in(&source, &(0..source.bytes.len())).is_none()
            && syntax::parse(source, rulebook, false).fault.is_none()
    }

    /// The first word or parameter at `place` that means nothing here.
    fn unknown_in(&self, source: &Source, place: &Place) -> Option<Place> {
        let words: Vec<_> = source.words_in(place).collect();
        let binds = |pair: &&[Place]| matches!(&source.bytes[pair[0].clone()], b"let" | b"for");
        let own: Vec<_> = words.windows(2).filter(binds).map(|pair| source.key(&pair[1])).collect();
        let is_known = |word: &Place| {
            let (key, bytes) = (source.key(word), &source.bytes[word.clone()]);
            let after = source.text_from(source.past_blanks(word.end));
            let is_function =
                || NUMBER_FUNCTIONS.into_iter().chain(game_functions()).any(|it| it == key);
            bytes[0].is_ascii_digit()
                // A field, or a die or a modifier after a bracket.
                || matches!(source.bytes[..word.start], [.., b')' | b'}' | b'!' | PARAMETER])
                || source.bytes[..word.start].ends_with(b".") && !source.bytes[..word.start].ends_with(b"..")
                || after.starts_with(b":")
                || source.reads_as_die(word.start)
                || is_keyword(bytes) || is_joint(bytes)
                || own.contains(&key)
                || self.names.get(&key).is_some_and(|places| !places.is_empty())
                || self.def_named(&key).is_some()
                || after.starts_with(b"(") && is_function()
        };
        let is_unset = |&at: &usize| {
            let key = || name_key(source.placeholder_at(at).name);
            source.bytes[at] == PARAMETER
                && !self.options.has_value(&key())
                && self.file.default_for(&key()).is_none()
        };
        let unset = || place.clone().find(is_unset).map(|at| at..at + 1);
        words.iter().find(|word| !is_known(word)).cloned().or_else(unset)
    }
}

/// Whether its form leaves that open.
fn may_be_list(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Name(_)
        | ExprKind::Call(..)
        | ExprKind::Field(..)
        | ExprKind::List(..)
        | ExprKind::Steady(_)
        | ExprKind::Scan(_) => true,
        ExprKind::Each(each) => each.in_order,
        ExprKind::Sum(terms) => {
            expr.may_join_pools() && terms.iter().all(|it| may_be_list(&it.expr))
        }
        ExprKind::If(branches, otherwise) => {
            may_be_list(otherwise) || branches.iter().any(|it| may_be_list(&it.1))
        }
        ExprKind::Let(_, inner) | ExprKind::Given(inner) => may_be_list(inner),
        _ => false,
    }
}
