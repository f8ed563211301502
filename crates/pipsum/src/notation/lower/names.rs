//! Names that `let` binds, and parameters.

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

    #[inline(never)]
    pub(super) fn parameter(&mut self, place: &Place) -> Result<Expr> {
        let source = self.source;
        let placeholder = source.placeholder_at(place.start);
        let (key, name) = (name_key(placeholder.name), excerpt(placeholder.name));
        if let Some(&value) = self.options.parameters.get(&key) {
            return Ok(self.constant(place, value));
        }
        if let Some(default) = placeholder.default {
            let value = name_key(default).parse().map_err(|_| {
                let message = format!("the default of `{name}` is not a number");
                source.error(place.clone(), message, format!("write one, as in `?{{{name}|2}}`"))
            })?;
            self.defaults.insert(key.clone(), value);
        }
        if let Some(&value) = self.defaults.get(&key) {
            return Ok(self.constant(place, value));
        }
        let help = match nearest(&key, self.options.parameters.keys().map(String::as_str)) {
            Some(known) => format!("set it, or did you mean `@{}`?", excerpt(known)),
            None => format!("set it (`{name}=2`), or give it a default: `?{{{name}|2}}`"),
        };
        Err(source.error(place.clone(), format!("the parameter `{name}` has no value"), help))
    }

    #[cold]
    fn unknown_word(&self, place: Place) -> Error {
        let quoted = self.source.quote(place.clone());
        let key = name_key(self.source.original(place.clone()));
        let in_scope = || {
            self.names.iter().filter(|(_, places)| !places.is_empty()).map(|(name, _)| &name[..])
        };
        let (problem, help) = if INEXACT_FUNCTIONS.contains(&&key[..]) {
            let help = format!("the functions are {}", FUNCTIONS.join(", "));
            ("is not supported, since its results are not exact", help)
        } else if FUNCTIONS.contains(&&key[..]) {
            ("needs brackets", format!("write `{key}(…)`"))
        } else if key == "d" {
            return self.source.no_size(place.end);
        } else if let Some(count) = in_scope().filter(|name| is_count_of(name, &key)).max() {
            let (count, die) = (excerpt(count), excerpt(&key[count.len()..]));
            ("is not a known name", format!("to roll that many dice, write `({count}){die}`"))
        } else if self.options.parameters.contains_key(&key) {
            ("is not a known name", format!("for the parameter, write `@{}`", excerpt(&key)))
        } else {
            let help = match nearest(&key, in_scope().chain(FUNCTIONS)) {
                Some(known) => format!("did you mean `{}`?", excerpt(known)),
                None => {
                    "write a roll such as `3d6+2`, or name one first: `let r = d6; r + r`".into()
                }
            };
            ("is not dice, a function or a known name", help)
        };
        self.source.error(place, format!("{quoted} {problem}"), help)
    }
}

/// Whether `word` is `name` with a die run on, like `nd6`.
fn is_count_of(name: &str, word: &str) -> bool {
    word.strip_prefix(name).is_some_and(|rest| matches!(rest.as_bytes(), [b'd', b'0'..=b'9', ..]))
}

/// The known name that `word` is most likely a slip for.
fn nearest<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST: usize = 32;
    let short = known.filter(|name| name.len().max(word.len()) <= LONGEST);
    let (distance, name) = short.map(|name| (strsim::osa_distance(word, name), name)).min()?;
    (distance <= word.len().div_ceil(4)).then_some(name)
}
