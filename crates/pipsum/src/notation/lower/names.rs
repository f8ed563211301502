//! Names that `let` binds.

use super::Lowerer;
use super::call::FUNCTIONS;
use crate::error::{Error, Result};
use crate::model::{Binding, Expr, ExprKind};
use crate::notation::syntax::{Place, Syntax};
use crate::notation::text::{excerpt, name_key};

const INEXACT_FUNCTIONS: [&str; 6] = ["sqrt", "log", "exp", "sin", "cos", "tan"];

impl Lowerer<'_> {
    #[inline(never)]
    pub(super) fn naming(
        &mut self,
        place: &Place,
        written: &[(Place, Syntax)],
        body: &Syntax,
    ) -> Result<Expr> {
        let mut bindings = Vec::with_capacity(written.len());
        for (name, value) in written {
            let (name, value) = (self.source.original(name.clone()), self.expr(value)?);
            self.names.entry(name_key(name)).or_default().push(self.bound);
            self.bound += 1;
            bindings.push(Binding { name: name.into(), value });
        }
        let body = self.expr(body)?;
        for binding in &bindings {
            self.names.get_mut(&name_key(&binding.name)).and_then(Vec::pop);
        }
        self.bound -= bindings.len();
        Ok(self.at(place, ExprKind::Let(bindings, Box::new(body))))
    }

    #[inline(never)]
    pub(super) fn name(&self, place: &Place) -> Result<Expr> {
        self.bound_name(place).ok_or_else(|| self.unknown_word(place.clone()))
    }

    pub(super) fn bound_name(&self, place: &Place) -> Option<Expr> {
        let index = *self.names.get(&name_key(self.source.original(place.clone())))?.last()?;
        Some(self.at(place, ExprKind::Name(index)))
    }

    #[cold]
    fn unknown_word(&self, place: Place) -> Error {
        let key = name_key(self.source.original(place.clone()));
        let in_scope = || {
            self.names.iter().filter(|(_, places)| !places.is_empty()).map(|(name, _)| &name[..])
        };
        const UNKNOWN: &str = "is not a known name";
        let blame = |problem, help: String| self.source.blame(place.clone(), problem, help);
        let respelled = |word: &str| self.source.edit(None, place.clone(), word);
        if INEXACT_FUNCTIONS.contains(&&key[..]) {
            let help = format!("the functions are {}", FUNCTIONS.join(", "));
            blame("is not supported, since its results are not exact", help)
        } else if FUNCTIONS.contains(&&key[..]) {
            blame("needs brackets", format!("write `{key}(…)`"))
        } else if key == "d" {
            self.source.no_size(place.end)
        } else if let Some(count) = in_scope().filter(|name| is_count_of(name, &key)).max() {
            let dice = format!("({count}){}", &key[count.len()..]);
            let help = format!("to roll that many dice, write `{}`", excerpt(&dice));
            blame(UNKNOWN, help).with_edit(respelled(&dice))
        } else if self.options.parameters.contains_key(&key) {
            let help = format!("for the parameter, write `@{}`", excerpt(&key));
            blame(UNKNOWN, help).with_edit(respelled(&format!("@{key}")))
        } else {
            let known = nearest(&key, in_scope().chain(FUNCTIONS));
            let help = match known {
                Some(known) => format!("did you mean `{}`?", excerpt(known)),
                None => {
                    "write a roll such as `3d6+2`, or name one first: `let r = d6; r + r`".into()
                }
            };
            blame("is not dice, a function or a known name", help).with_edit(known.map(respelled))
        }
    }
}

/// Whether `word` is `name` with a die run on, like `nd6`.
fn is_count_of(name: &str, word: &str) -> bool {
    word.strip_prefix(name).is_some_and(|rest| matches!(rest.as_bytes(), [b'd', b'0'..=b'9', ..]))
}

/// The known name that `word` is most likely a slip for.
pub(super) fn nearest<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST: usize = 32;
    let short = known.filter(|name| name.len().max(word.len()) <= LONGEST);
    let (distance, name) = short.map(|name| (strsim::osa_distance(word, name), name)).min()?;
    (distance <= word.len().div_ceil(4)).then_some(name)
}
