//! Remembering calls. A result depends on the arguments, on the callers' variables that the
//! function may read, and, only if the depth limit cut it short, on the depth of the call.
//! One run of an expansion is a call with nothing to expand, so recursion remembers those too.

use super::Machine;
use super::calls::Arguments;
use crate::anydice::cache::Cache;
use crate::anydice::code::Register;
use crate::anydice::dice::DicePool;
use crate::anydice::expansion::ExpansionStep;
use crate::anydice::value::Value;
use crate::error::Result;

/// Nanoseconds to look up and store a call, and to add one value to its key.
const CALL_COST: u64 = 120;
const VALUE_COST: u64 = 10;
/// With this debt, a function's calls are no longer looked up until their own work has paid it off.
const MAX_DEBT: i64 = 20_000;
/// The most credit that past savings can earn.
const MAX_CREDIT: i64 = 1_000_000;
/// Remembering may take this share of a function's work even if it never saves any.
const ALLOWED_SHARE: u64 = 32;

#[derive(Default)]
pub(super) struct CallMemo {
    entries: Cache<Pending, Entry>,
    /// Nanoseconds saved so far.
    pub(super) saved: u64,
}

/// Whole calls and single runs each have to repay their own look-ups.
#[derive(Clone, Copy)]
pub(super) enum Account {
    Calls,
    Runs,
}

/// A call or a run under way.
#[derive(Default)]
pub(super) struct Started {
    pub(super) key: Option<Box<Pending>>,
    pub(super) outer_deepest: u64,
    pub(super) work: u64,
    pub(super) cuts: u64,
}

/// The key of a call.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Pending {
    function: usize,
    depth: Option<u64>,
    values: Vec<Value>,
}

struct Entry {
    value: Value,
    /// How many levels of calls it tried to make, its own included.
    reach: u64,
    work: u64,
    is_cut_short: bool,
}

pub(super) enum Recall {
    Known(Value),
    /// With the key, if the result is to be remembered.
    Unknown(Option<Box<Pending>>),
}

impl CallMemo {
    pub(super) fn forget(&mut self) {
        self.entries.clear();
    }
}

impl Machine<'_> {
    #[inline]
    pub(super) fn recall(&mut self, function: usize, arguments: &[Value]) -> Result<Recall> {
        if !self.is_worth_a_look(function, Account::Calls) {
            return Ok(Recall::Unknown(None));
        }
        self.look_up(function, arguments, Account::Calls)
    }

    #[inline]
    fn is_worth_a_look(&self, function: usize, account: Account) -> bool {
        self.habits[function].debts[account as usize] <= MAX_DEBT && self.calculator.tuning.memoise
    }

    /// Skips the run that is about to start if its result is known, and gives the step after it.
    pub(super) fn recall_run(&mut self, function: usize) -> Result<Option<ExpansionStep>> {
        let mut key = None;
        if self.is_worth_a_look(function, Account::Runs) {
            let parameters = self.function(function).parameters.iter();
            let arguments: Arguments =
                parameters.map(|each| self.registers[each.register as usize].clone()).collect();
            self.depth -= 1;
            let recall = self.look_up(function, &arguments, Account::Runs);
            self.depth += 1;
            match recall? {
                Recall::Known(value) => {
                    self.registers[self.program.recalled as usize] = value;
                    return self.next_run(Some(self.program.recalled)).map(Some);
                }
                Recall::Unknown(pending) => key = pending,
            }
        }
        let outer_deepest = std::mem::replace(&mut self.deepest, self.depth);
        let started =
            Started { key, outer_deepest, work: self.calculator.work, cuts: self.cuts.count };
        if let Some(expanding) = self.expanding() {
            expanding.run = started;
        }
        Ok(None)
    }

    /// Ends a run that [`recall_run`](Self::recall_run) let start.
    #[inline(never)]
    pub(super) fn remember_run(
        &mut self,
        function: usize,
        result: Option<Register>,
    ) -> Result<ExpansionStep> {
        let started =
            self.expanding().map(|each| std::mem::take(&mut each.run)).unwrap_or_default();
        let value = result
            .map_or_else(|| DicePool::EMPTY.into(), |from| self.registers[from as usize].clone());
        let reach = self.deepest + 1 - self.depth;
        self.deepest = self.deepest.max(started.outer_deepest);
        self.depth -= 1;
        self.remember(function, started, &value, reach, Account::Runs);
        self.depth += 1;
        self.next_run(result)
    }

    fn look_up(
        &mut self,
        function: usize,
        arguments: &[Value],
        account: Account,
    ) -> Result<Recall> {
        let scope = self.scope(function)?;
        let inherited = scope.inherited.iter().map(|&register| &self.registers[register as usize]);
        let values = arguments.iter().chain(inherited);
        let cost = CALL_COST + values.clone().map(|value| VALUE_COST + value.length()).sum::<u64>();
        let habits = &mut self.habits[function];
        let debt = &mut habits.debts[account as usize];
        *debt += cost as i64;
        // A key reads a watched roll whole, which is worth it only to tame recursion.
        let tames = habits.active > 0 && matches!(account, Account::Calls);
        if !tames && values.clone().any(Value::is_watched) {
            return Ok(Recall::Unknown(None));
        }
        let mut key = Pending { function, depth: None, values: values.cloned().collect() };
        self.calculator.spend(cost)?;
        let fits = |entry: &&Entry| self.depth + entry.reach <= self.settings.function_depth;
        let found = self.memo.entries.get(&key).filter(fits).or_else(|| {
            key.depth = self.cuts.function.map(|_| self.depth);
            key.depth.and_then(|_| self.memo.entries.get(&key))
        });
        let Some(entry) = found else { return Ok(Recall::Unknown(Some(Box::new(key)))) };
        self.calculator
            .ctx
            .explain(|| "a call that was made before is answered from memory".to_owned());
        self.deepest = self.deepest.max(self.depth + entry.reach);
        self.cuts.count += u64::from(entry.is_cut_short);
        self.memo.saved = self.memo.saved.saturating_add(entry.work);
        *debt = debt.saturating_sub_unsigned(entry.work).max(-MAX_CREDIT);
        Ok(Recall::Known(entry.value.clone()))
    }

    /// To be called once the call is popped.
    #[inline]
    pub(super) fn remember(
        &mut self,
        function: usize,
        started: Started,
        value: &Value,
        reach: u64,
        account: Account,
    ) {
        let work = self.calculator.work - started.work;
        let debt = &mut self.habits[function].debts[account as usize];
        *debt = debt.saturating_sub_unsigned(work.div_ceil(ALLOWED_SHARE)).max(-MAX_CREDIT);
        let Some(mut key) = started.key else { return };
        key.depth = (self.depth + reach > self.settings.function_depth).then_some(self.depth);
        let held = |value: &Value| if matches!(value, Value::Number(_)) { 16 } else { 300 };
        let bytes = key.values.iter().chain([value]).map(held).sum();
        let entry = Entry {
            value: value.clone(),
            reach,
            work,
            is_cut_short: self.cuts.count != started.cuts,
        };
        self.memo.entries.insert(*key, entry, bytes, self.calculator.ctx);
    }
}
