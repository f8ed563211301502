//! The faults of a file that lie outside its rolls.

use super::{File, ShiftedFile};
use crate::error::Error;
use crate::notation::dialect::Rulebook;
use crate::notation::lower::{self, Surroundings};
use crate::notation::{ParseOptions, proposal, syntax};

/// Each fault looks through all names for a near one, so their number needs a bound.
const MOST_FAULTS: usize = 50;

impl File {
    /// The first of them, in the order written.
    pub(crate) fn faults(&self, options: &ParseOptions) -> Vec<Error> {
        let file = ShiftedFile { file: self, shift: 0 };
        let mut faults = Vec::new();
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
        faults.into_iter().take(MOST_FAULTS).map(|fault| file.checked(fault, options)).collect()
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

    /// Tries the edit of an error that lies in one of the defs.
    pub(in crate::notation) fn checked(self, error: Error, options: &ParseOptions) -> Error {
        let Some(edit) = error.edit() else { return error };
        let after =
            self.def_items.partition_point(|item| self.shift + item.start <= edit.span.start);
        let Some(item) = self.def_items[..after].last() else { return error.with_edit(None) };
        let offset = self.shift + item.start;
        let readable = |edited: &str| self.faults_of_defs(edited, offset, options, 1).is_empty();
        proposal::checked(error, &self.text[item.clone()], offset, readable)
    }
}
