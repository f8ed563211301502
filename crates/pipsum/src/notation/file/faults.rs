//! The faults of a file that lie outside its rolls.

use super::{File, ShiftedFile};
use crate::error::{Edit, Error, Result, is_undecoded};
use crate::notation::ParseOptions;
use crate::notation::dialect::Rulebook;
use crate::notation::lower::{self, Surroundings};
use crate::notation::proposal::{self, Trial};
use crate::notation::syntax::{self, Source};

/// Each fault looks through all names for a near one, so their number needs a bound.
const MOST_FAULTS: usize = 50;

impl File {
    /// Takes from the rolls each line that was meant as another kind of item.
    pub(super) fn set_aside_misspelt(&mut self) {
        self.rolls.retain(|(span, label)| {
            let mut source = Source::new(&self.text[span.clone()], &mut Rulebook::default());
            source.offset = span.start;
            let is_roll =
                label.is_some() || self.defs.contains_key(&source.key(&source.token_at(0)));
            let fault = source.misspelt_item().filter(|_| !is_roll);
            fault.map(|fault| self.misspelt.push(fault)).is_none()
        });
    }

    /// The first of them, in the order written, after any that the others may follow from.
    pub(crate) fn faults(&self, options: &ParseOptions) -> Vec<Error> {
        let (file, options) = (ShiftedFile { file: self, shift: 0 }, &self.in_dialect(options));
        let mut faults = Vec::from_iter(file.check_dialect(options).err());
        for span in &self.def_items {
            let wanted = MOST_FAULTS - faults.len();
            faults.extend(file.faults_of_defs(
                &self.text[span.clone()],
                span.start,
                options,
                wanted,
            ));
            if faults.len() == MOST_FAULTS {
                break;
            }
        }
        faults.extend(self.index_faults.iter().take(MOST_FAULTS).cloned());
        let undecoded = self.rolls.iter().filter_map(|(span, _)| {
            let text = Some(&self.text[span.clone()]).filter(|text| text.contains(is_undecoded))?;
            let mut rulebook = Rulebook::new(options.dialect);
            let source = file.source(text, span.start, &mut rulebook);
            syntax::parse(source, rulebook, false).fault.filter(Error::is_undecoded)
        });
        faults.extend(undecoded.take(MOST_FAULTS));
        faults.sort_by_key(|fault| (!fault.is_undecoded(), fault.span().map(|span| span.start)));
        faults.splice(..0, self.misspelt.iter().take(MOST_FAULTS).cloned());
        // A def that calls one that is defined twice fails at the same place.
        faults.dedup_by_key(|fault| fault.span());
        let checked = |fault| {
            let fault = proposal::checked(fault, |edit| file.tried(edit, options));
            file.misspelt_keyword(&fault, options).unwrap_or(fault)
        };
        faults.into_iter().take(MOST_FAULTS).map(checked).collect()
    }
}

impl ShiftedFile<'_> {
    fn faults_of_defs(
        self,
        text: &str,
        offset: usize,
        options: &ParseOptions,
        most: usize,
    ) -> Vec<Error> {
        let mut rulebook = Rulebook::new(options.dialect);
        let source = self.source(text, offset, &mut rulebook);
        let around = Surroundings { file: self, options, room: &Default::default() };
        lower::faults_of_defs(&syntax::parse(source, rulebook, false), around, most)
    }

    /// Fails if the `dialect` line is wrong and nothing overrides it, since every roll depends on it.
    pub(in crate::notation) fn check_dialect(self, options: &ParseOptions) -> Result<()> {
        match (&self.dialect, options.dialect) {
            (Some((Err(error), line)), None) => {
                Err(error.clone().with_span(self.shift + line.start..self.shift + line.end))
            }
            _ => Ok(()),
        }
    }

    /// Tries an edit of one of the defs. One of any other line needs no trial.
    pub(in crate::notation) fn tried(self, edit: &Edit, options: &ParseOptions) -> Trial {
        let trial = self.def_item_before(edit.span.start).and_then(|(text, offset)| {
            let readable =
                |edited: &str| self.faults_of_defs(edited, offset, options, 1).is_empty();
            proposal::tried(edit, text, offset, readable)
        });
        trial.unwrap_or(Trial::Readable(None))
    }

    /// As [`proposal::misspelt_keyword`], for an error in one of the defs.
    pub(in crate::notation) fn misspelt_keyword(
        self,
        error: &Error,
        options: &ParseOptions,
    ) -> Option<Error> {
        let (text, offset) = self.def_item_before(error.span()?.start)?;
        let read = |edited: &str| self.faults_of_defs(edited, offset, options, 1).pop();
        proposal::misspelt_keyword(error, text, offset, options, read)
    }

    /// The text and the start of the last item of defs that starts at or before `at`.
    fn def_item_before(&self, at: usize) -> Option<(&str, usize)> {
        let after = self.def_items.partition_point(|item| self.shift + item.start <= at);
        let item = self.def_items[..after].last()?;
        Some((&self.text[item.clone()], self.shift + item.start))
    }
}
