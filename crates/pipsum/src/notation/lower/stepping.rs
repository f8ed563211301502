//! `steady` and `scan`, which take the name of a def.

use super::Lowerer;
use super::defs::arguments_in_words;
use crate::error::{Result, nearest};
use crate::model::{Expr, ExprKind, Steps};
use crate::notation::file::DefHead;
use crate::notation::syntax::{Place, Syntax, SyntaxKind};
use crate::notation::text::excerpt;

/// Each pool deepens a recursion, and multiplies the states of a walk.
const MOST_POOLS: usize = 16;

impl<'a> Lowerer<'a> {
    #[inline(never)]
    pub(super) fn stepping(
        &mut self,
        place: &Place,
        name: &str,
        arguments: &[Syntax],
    ) -> Result<Expr> {
        let (allowed, wanted, example) = match name {
            "scan" => (
                3..=2 + MOST_POOLS,
                format!("a def, a start and 1 to {MOST_POOLS} pools"),
                "scan(step, 0, 5d6)",
            ),
            _ => (2..=2, "a def and a start".into(), "steady(step, 0)"),
        };
        let head = arguments.first().map(|step| self.step_named(step, example)).transpose()?;
        let mut pools = self.exprs(arguments.get(1..).unwrap_or_default())?;
        let Some(head) = head.filter(|_| allowed.contains(&arguments.len())) else {
            let problem = format!("takes {wanted}");
            return Err(self.source.blame(
                self.source.token_at(place.start),
                &problem,
                format!("write it like `{example}`"),
            ));
        };
        let (start, step) = (pools.remove(0), &arguments[0].place);
        let (told, names) = match pools.len() {
            0 => ("the state alone", vec!["state".to_owned()]),
            1 => (
                "the state, the face and its count",
                ["state", "face", "n"].map(String::from).into(),
            ),
            count => {
                let counts = (1..=count).map(|pool| format!("n{pool}"));
                (
                    "the state, the face and its count in each pool",
                    ["state".into(), "face".into()].into_iter().chain(counts).collect(),
                )
            }
        };
        if let Some(own) = head.parameters.as_ref().filter(|own| own.len() != names.len()) {
            let problem = format!(
                "takes {}, but `{name}` gives it {}: {told}",
                arguments_in_words(own.len()),
                names.len()
            );
            let help =
                format!("write it like `def {}({}) = …`", excerpt(&head.name), names.join(", "));
            return Err(self.source.blame(step.clone(), &problem, help));
        }
        let names = (self.bound..self.bound + names.len())
            .map(|it| self.at(step, ExprKind::Name(it)))
            .collect();
        let steps = Box::new(Steps { start, pools, step: self.call_of(step, head, names)? });
        Ok(self.at(
            place,
            if name == "scan" { ExprKind::Scan(steps) } else { ExprKind::Steady(steps) },
        ))
    }

    fn step_named(&self, step: &Syntax, example: &str) -> Result<&'a DefHead> {
        let (key, is_name) = (self.source.key(&step.place), matches!(step.kind, SyntaxKind::Name));
        if let Some(head) = self.def_named(&key).filter(|_| is_name) {
            return Ok(head);
        }
        if let Some(fault) = &self.tree.fault {
            return Err(fault.clone());
        }
        let near = nearest(&key, self.def_names()).filter(|_| is_name);
        let help = match near {
            Some(near) => format!("did you mean `{}`?", excerpt(near)),
            None => format!("write the step as a def, and give just its name, as in `{example}`"),
        };
        let error = self.source.blame(step.place.clone(), "is not the name of a def", help);
        Err(error.with_edit(near.map(|near| self.source.edit(None, step.place.clone(), near))))
    }
}
