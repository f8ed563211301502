//! Finds the faces of a `:n` parameter that a body cannot tell apart.
//!
//! A body often reads such a parameter only inside tests like `ROLL + BONUS >= ARMOR`, whose other
//! terms are the same in every run. Faces on which all those expressions agree take the same path
//! to the same result.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::elements::{ElementReading, Elements};
use crate::anydice::code::{Compiled, Op, Register, RegisterRole, Routine};
use crate::anydice::dice::Calculator;
use crate::anydice::operators;
use crate::anydice::syntax::tree::{Infix, NumericOperator};
use crate::anydice::value::Value;
use crate::error::Result;

/// Bounds both the time spent on each face and the depth of [`Probes::value`].
const MAX_TERMS: usize = 512;
/// Bounds the memory spent on telling classes apart.
const MAX_CLASSES: usize = 4096;

enum ProbeTerm<'a> {
    Parameter,
    Fixed(&'a Value),
    Infix(Infix, usize, usize),
}

/// The largest expressions of a body that vary with one parameter and nothing else.
pub(super) struct Probes<'a> {
    /// Each with whether it involves the parameter, which is the first.
    terms: Vec<(ProbeTerm<'a>, bool)>,
    roots: Vec<usize>,
    /// The terms that temporaries hold, until the one instruction that reads them.
    pending: Vec<(Register, usize)>,
}

impl<'a> Probes<'a> {
    /// `fixed` gives the value of a register that is the same in every run. There are no probes
    /// if the body uses the parameter's own value. For a roll, its `elements` stand in its place.
    pub(super) fn find(
        program: &Compiled,
        function: &Routine,
        parameter: Register,
        elements: Option<&Elements>,
        fixed: impl Fn(Register) -> Option<&'a Value>,
    ) -> Option<Self> {
        let mut probes =
            Self { terms: vec![(ProbeTerm::Parameter, true)], roots: vec![], pending: vec![] };
        for (at, op) in program.body(function).iter().enumerate() {
            let reading = elements.map(|elements| elements.readings[at]);
            let is_face = |register| match elements {
                Some(elements) if register != parameter => elements.holders.contains(&register),
                _ => register == parameter && matches!(reading, None | Some(ElementReading::Count)),
            };
            let mut term =
                |register| match probes.pending.iter().position(|held| held.0 == register) {
                    Some(place) => Some(probes.pending.swap_remove(place).1),
                    None if is_face(register) => Some(0),
                    None => {
                        probes.terms.push((ProbeTerm::Fixed(fixed(register)?), false));
                        Some(probes.terms.len() - 1)
                    }
                };
            let mut inputs: SmallVec<[_; 4]> = op.inputs().into_iter().map(&mut term).collect();
            let (operator, to) = match (op, op.infix()) {
                (Op::JumpUnlessHolds { test, .. }, _) => (Some(Infix::Compare(*test)), None),
                (_, Some((operator, operands))) if operator != Infix::Dice => {
                    let is_temporary =
                        program.roles[operands.to as usize] == RegisterRole::Temporary;
                    let is_term = is_temporary && reading != Some(ElementReading::Count);
                    (Some(operator), is_term.then_some(operands.to))
                }
                _ => (None, None),
            };
            if reading == Some(ElementReading::Pick) {
                probes.pending.extend(to.map(|to| (to, 0)));
            } else if let (Some(operator), &[Some(left), Some(right)]) = (operator, &inputs[..])
                // Two terms of a roll may come from different dice.
                && !(elements.is_some() && probes.terms[left].1 && probes.terms[right].1)
            {
                let varies = probes.terms[left].1 || probes.terms[right].1;
                probes.terms.push((ProbeTerm::Infix(operator, left, right), varies));
                inputs.clear();
                match to {
                    Some(to) => probes.pending.push((to, probes.terms.len() - 1)),
                    None => inputs.push(Some(probes.terms.len() - 1)),
                }
            }
            probes.roots.extend(inputs.into_iter().flatten().filter(|&term| probes.terms[term].1));
            if probes.terms.len() > MAX_TERMS
                || probes.roots.iter().any(|&root| probes.keeps_faces(root))
            {
                return None;
            }
        }
        Some(probes)
    }

    /// Whether the term is plainly different for every face.
    fn keeps_faces(&self, term: usize) -> bool {
        match self.terms[term].0 {
            ProbeTerm::Parameter => true,
            ProbeTerm::Infix(
                Infix::Arithmetic(NumericOperator::Add | NumericOperator::Subtract),
                left,
                right,
            ) => [(left, right), (right, left)]
                .iter()
                .any(|&(a, b)| !self.terms[b].1 && self.keeps_faces(a)),
            _ => false,
        }
    }

    /// Nanoseconds that one face takes.
    fn cost(&self) -> u64 {
        let each = |(term, _): &(ProbeTerm, bool)| {
            if let ProbeTerm::Fixed(value) = term { value.length() } else { 8 }
        };
        40 + self.terms.iter().map(each).sum::<u64>()
    }

    /// Numbers the classes in order of first appearance. `None` if some expression fails: whether
    /// the body really gets that far is for its runs to show.
    pub(super) fn classes(
        &self,
        faces: &[i64],
        highest_first: bool,
        calculator: &mut Calculator,
    ) -> Result<Option<Vec<usize>>> {
        let mut known = FxHashMap::<SmallVec<[i64; 6]>, usize>::default();
        let (mut classes, cost) = (Vec::new(), self.cost());
        for &face in faces {
            calculator.spend(cost)?;
            let values = self.roots.iter().map(|&root| self.value(root, face, highest_first));
            let Some(values) = values.collect::<Option<_>>().filter(|_| known.len() < MAX_CLASSES)
            else {
                return Ok(None);
            };
            let next = known.len();
            classes.push(*known.entry(values).or_insert(next));
        }
        Ok(Some(classes))
    }

    fn value(&self, term: usize, face: i64, highest_first: bool) -> Option<i64> {
        let ProbeTerm::Infix(operator, left, right) = self.terms[term].0 else { return Some(face) };
        let [mut first, mut second] = [Value::Unset, Value::Unset];
        let operand = |term: usize, computed: &'_ mut Value| -> Option<Option<&'a Value>> {
            if let ProbeTerm::Fixed(value) = self.terms[term].0 {
                return Some(Some(value));
            }
            computed.set(self.value(term, face, highest_first)?);
            Some(None)
        };
        let (left, right) = (operand(left, &mut first)?, operand(right, &mut second)?);
        operators::without_dice(
            operator,
            left.unwrap_or(&first),
            right.unwrap_or(&second),
            highest_first,
        )
        .ok()
    }
}
