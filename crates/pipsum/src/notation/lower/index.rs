//! `p[1]`, which the parser takes for a roll and its label.

use super::Lowerer;
use super::pools::game_functions;
use crate::notation::dialect::Rulebook;
use crate::notation::syntax::{self, LABEL, NUMBER_FUNCTIONS, Place, Source, is_keyword};
use crate::notation::text::{excerpt, name_key};

impl Lowerer<'_> {
    /// After the name, call or field at `place`, brackets that hold a formula are an index.
    #[inline(never)]
    pub(super) fn check_index(&mut self, place: &Place) {
        let at = place.end + usize::from(self.source.text_from(place.end).starts_with(b" "));
        // The chat programs have these functions too, and any label may follow them there.
        let is_chat = self.source.had_command || self.rulebook.dialect.is_some();
        let is_function = |name: &&str| name.as_bytes() == self.source.word_at(place.start);
        if self.source.bytes.get(at) != Some(&LABEL)
            || is_chat && NUMBER_FUNCTIONS.iter().any(is_function)
        {
            return;
        }
        let label = self.source.original(at..at + 1);
        let Some((close, closer)) = label.match_indices([']', '］']).next() else { return };
        let mut inside = label[..close].chars();
        inside.next();
        if !inside.as_str().splitn(2, "..").all(|end| self.is_formula(end)) {
            return;
        }
        let (pool, index) = (self.source.original(place.clone()), inside.as_str().trim());
        let nth = format!("nth({pool}, {index})");
        let help = format!(
            "a pool has no order: `{}` counts from its highest item, as an index of `sorted({})` would",
            excerpt(&nth),
            excerpt(pool)
        );
        let mut edit = self.source.edit(None, place.start..at, &nth);
        edit.span.end += close + closer.len();
        let message =
            format!("`{}[{}]` is an index, and only a list has one", excerpt(pool), excerpt(index));
        self.doubt(self.source.error(place.start..at + 1, message, help).with_edit(edit));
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
