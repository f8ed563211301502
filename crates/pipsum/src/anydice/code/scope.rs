//! Which variables a call can read from its callers. Memoising needs them as part of its key, and
//! reordering the runs of an expansion needs to know that no run reads what another one left.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Compiled, Register, Routine};
use crate::context::Context;
use crate::error::Result;

/// Follows what is surely assigned while one body is compiled.
#[derive(Default)]
pub(super) struct Assignments {
    /// A bit for each of the first 128 variables in `tracked`; later ones never count as sure.
    pub(super) sure: u128,
    tracked: Vec<Register>,
    bits: FxHashMap<Register, u128>,
    parameters: FxHashSet<Register>,
    assigned: BTreeSet<Register>,
    reads: BTreeSet<Register>,
    calls: BTreeMap<usize, u128>,
}

impl Assignments {
    /// After `result:` nothing runs, so there everything may count as assigned.
    pub(super) const UNREACHABLE: u128 = u128::MAX;

    /// Adds a parameter, unless there is one of that name.
    pub(super) fn declare(&mut self, parameter: Register) -> bool {
        self.parameters.insert(parameter)
    }

    pub(super) fn assign(&mut self, variable: Register) {
        if self.assigned.insert(variable) && self.tracked.len() < u128::BITS as usize {
            self.bits.insert(variable, 1 << self.tracked.len());
            self.tracked.push(variable);
        }
        self.sure |= self.bits.get(&variable).unwrap_or(&0);
    }

    pub(super) fn read(&mut self, variable: Register) {
        let is_sure = self.bits.get(&variable).is_some_and(|bit| self.sure & bit != 0);
        if !is_sure && !self.parameters.contains(&variable) {
            self.reads.insert(variable);
        }
    }

    pub(super) fn call(&mut self, name: usize) {
        *self.calls.entry(name).or_insert(Self::UNREACHABLE) &= self.sure;
    }

    pub(super) fn describe(mut self, function: &mut Routine) {
        for parameter in &mut function.parameters {
            parameter.reassigned = self.assigned.remove(&parameter.register);
        }
        let variables = |sure: u128| {
            let bits = self.tracked.iter().enumerate().filter(|(bit, _)| sure >> bit & 1 == 1);
            bits.map(|(_, &variable)| variable).collect()
        };
        function.calls = self.calls.iter().map(|(&name, &sure)| (name, variables(sure))).collect();
        function.locals = self.assigned.into_iter().collect();
        function.reads = self.reads.into_iter().collect();
    }
}

/// What a function depends on, given what the names that it calls now mean. Lists are sorted.
pub(crate) struct SharedVariables {
    /// The callers' variables that it, or anything that it calls, may read.
    pub(crate) inherited: Vec<Register>,
    /// Those of them that it also assigns, so that one run may see the value from the last.
    pub(crate) carried: Vec<Register>,
    /// The variables that the functions it calls may read.
    pub(crate) exposed: Vec<Register>,
}

/// The scopes worked out since a function was last defined.
#[derive(Clone, Default)]
pub(crate) struct Scopes(Vec<Option<Arc<SharedVariables>>>);

impl Scopes {
    pub(crate) fn forget(&mut self) {
        self.0.clear();
    }

    pub(crate) fn of(
        &mut self,
        function: usize,
        program: &Compiled,
        bindings: &[Option<usize>],
        ctx: &Context,
    ) -> Result<Arc<SharedVariables>> {
        loop {
            if let Some(Some(scope)) = self.0.get(function) {
                return Ok(scope.clone());
            }
            self.0.resize(program.functions.len(), None);
            self.solve(function, program, bindings, ctx)?;
        }
    }

    /// Finds the least fixed point over every function that `root` can reach.
    fn solve(
        &mut self,
        root: usize,
        program: &Compiled,
        bindings: &[Option<usize>],
        ctx: &Context,
    ) -> Result<()> {
        type Variables = BTreeSet<Register>;
        let callees = |function: usize| {
            let calls = program.functions[function].calls.iter();
            calls.filter_map(|(name, sure)| Some((bindings[*name]?, sure)))
        };
        let mut inherited = FxHashMap::<usize, Variables>::default();
        let (mut reached, mut pending) = (Vec::new(), vec![root]);
        while let Some(function) = pending.pop() {
            inherited.entry(function).or_insert_with(|| {
                reached.push(function);
                pending.extend(callees(function).map(|(callee, _)| callee));
                program.functions[function].reads.iter().copied().collect()
            });
        }
        let (mut growing, mut reservations) = (true, Vec::new());
        while std::mem::take(&mut growing) {
            for &function in reached.iter().rev() {
                let parameters = &program.functions[function].parameters;
                let mut all = inherited[&function].clone();
                for (callee, sure) in callees(function) {
                    let reads = &inherited[&callee];
                    ctx.tick(50 + reads.len() as u64 * (50 + parameters.len() as u64))?;
                    all.extend(reads.iter().filter(|&variable| {
                        !sure.contains(variable)
                            && parameters.iter().all(|each| each.register != *variable)
                    }));
                }
                let added = all.len() - inherited[&function].len();
                if added > 0 {
                    reservations.push(ctx.reserve(added as u64 * 24)?);
                    inherited.insert(function, all);
                    growing = true;
                }
            }
        }
        for function in reached {
            let (reads, locals) = (&inherited[&function], &program.functions[function].locals);
            let exposed = callees(function).flat_map(|(callee, _)| &inherited[&callee]);
            self.0[function] = Some(Arc::new(SharedVariables {
                inherited: reads.iter().copied().collect(),
                carried: locals.iter().copied().filter(|local| reads.contains(local)).collect(),
                exposed: exposed.copied().collect::<Variables>().into_iter().collect(),
            }));
        }
        Ok(())
    }
}
