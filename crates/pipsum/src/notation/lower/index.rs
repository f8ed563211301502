//! `p[1]`, which the parser takes for a roll and its label.

use super::Lowerer;
use super::pools::game_functions;
use crate::notation::dialect::Rulebook;
use crate::notation::syntax::{
    self, LABEL, NUMBER_FUNCTIONS, Place, Source, Syntax, SyntaxKind, is_keyword,
};
use crate::notation::text::{excerpt, fresh_name, name_key};

/// Square brackets that hold a formula.
struct Index<'a> {
    /// The place of their byte.
    at: usize,
    /// In the original text.
    length: usize,
    text: &'a str,
}

/// A lookup in more items than this is too long to propose.
const MOST_LOOKED_UP: usize = 20;

impl<'a> Lowerer<'a> {
    /// After the name, call or field at `place`, brackets that hold a formula are an index.
    #[inline(never)]
    pub(super) fn check_index(&mut self, place: &Place) {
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
        let pool = self.source.original(place.clone());
        let is_place = !index.text.contains("..") && !index.text.starts_with('-');
        let rank = if is_place && index.text != "0" { index.text } else { "1" };
        let nth = format!("nth({pool}, {rank})");
        let lookup = "`if i == 1 then … else if i == 2 then … else …`";
        let mut help = format!(
            "`{}` picks from its items sorted from the highest, and places count from 1; for a lookup in a written order, use {lookup}",
            excerpt(&nth)
        );
        // `nth` would lose the order in which braces are written.
        let replacement = match enclosed.map(|node| &node.kind) {
            Some(kind @ (SyntaxKind::Group(..) | SyntaxKind::List(_))) => {
                help = format!("look a place up with {lookup}, or rank the items with `nth(p, 1)`");
                match kind {
                    SyntaxKind::Group(items, _) => self.lookup(items, pool, rank),
                    _ => None,
                }
            }
            _ => Some(nth),
        };
        let edit = replacement.filter(|_| is_place).map(|replacement| {
            let mut edit = self.source.edit(None, place.start..index.at, &replacement);
            edit.span.end += index.length;
            edit
        });
        let message = format!(
            "`{}[{}]` is an index, but a pool has no order",
            excerpt(pool),
            excerpt(index.text)
        );
        self.doubt(self.source.error(place.start..index.at + 1, message, help).with_edit(edit));
    }

    /// The item at a place, or as with `nth`, 0 if there is none.
    fn lookup(&self, items: &[Syntax], pool: &str, rank: &str) -> Option<String> {
        let name = fresh_name("i", pool);
        let cases = items.iter().zip(1..).map(|(item, place)| {
            format!("if {name} == {place} then {} else ", self.source.original(item.place.clone()))
        });
        (items.len() <= MOST_LOOKED_UP)
            .then(|| format!("(let {name} = {rank}; {}0)", cases.collect::<String>()))
    }

    /// Whether it can be read, and all its names are known.
    fn is_formula(&self, text: &str) -> bool {
        let mut rulebook = Rulebook::default();
        let source = Source::new(text, &mut rulebook);
        let is_known = |word: Place| {
            let (key, bytes) = (source.key(&word), &source.bytes[word.clone()]);
            let is_call = source.text_from(source.past_blanks(word.end)).starts_with(b"(");
            bytes[0].is_ascii_digit()
                || source.bytes[..word.start].ends_with(b".")
                || source.reads_as_die(word.start)
                || is_keyword(bytes)
                || self.names.get(&key).is_some_and(|places| !places.is_empty())
                || self.def_named(&key).is_some()
                || is_call
                    && NUMBER_FUNCTIONS.into_iter().chain(game_functions()).any(|it| it == key)
        };
        let mut parameters = source.placeholders().iter().map(|it| name_key(it.name));
        source.words().all(is_known)
            && parameters.all(|key| {
                self.options.parameters.contains_key(&key) || self.file.default_for(&key).is_some()
            })
            && syntax::parse(source, rulebook, false).fault.is_none()
    }
}
