//! The faults of a file that lie outside its rolls.

use super::{File, ShiftedFile};
use crate::error::{Edit, Error, Result};
use crate::notation::dialect::Rulebook;
use crate::notation::lower::{self, Surroundings};
use crate::notation::proposal::{self, Trial};
use crate::notation::{ParseOptions, syntax};

/// Each fault looks through all names for a near one, so their number needs a bound.
const MOST_FAULTS: usize = 50;

impl File {
    /// The first of them, in the order written.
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
        faults.sort_by_key(|fault| fault.span().map(|span| span.start));
        // A def that calls one that is defined twice fails at the same place.
        faults.dedup_by_key(|fault| fault.span());
        let checked = |fault| proposal::checked(fault, |edit| file.tried(edit, options));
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
        let after =
            self.def_items.partition_point(|item| self.shift + item.start <= edit.span.start);
        let trial = self.def_items[..after].last().and_then(|item| {
            let offset = self.shift + item.start;
            let readable =
                |edited: &str| self.faults_of_defs(edited, offset, options, 1).is_empty();
            proposal::tried(edit, &self.text[item.clone()], offset, readable)
        });
        trial.unwrap_or(Trial::Readable(None))
    }
}
