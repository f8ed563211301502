//! `let`: one roll, used any number of times.
//!
//! A small roll is taken total by total. A large or endless one is first tried as a whole, which
//! works if the body uses it once, or only compares it; failing that, it is cut in two,
//! where a comparison needs it or else in the middle.

use super::Builder;
use crate::context::Cost;
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Binding, Expr};
use crate::number::{Mass, Total};
use crate::quantity::{
    Cut, EXACT_REACH, Growth, Interval, Part, Quantity, Range, Tail, Tie, compound, cut, list,
    node, tie,
};

/// Each rolled name deepens a recursion.
const MOST_ROLLED_NAMES: usize = 256;

/// After this many totals have had to be taken singly, the rest are expected to be too.
const TOTALS_BEFORE_JUDGING: u64 = 2048;

/// The cases of a named roll.
struct Cases {
    whole: Quantity,
    pending: Vec<Part>,
    /// The chance of the case being built.
    current: Mass,
    done: Vec<Part>,
    singly: u64,
}

impl Builder<'_> {
    #[inline(never)]
    pub(super) fn bind(&mut self, bindings: &[Binding], body: &Expr) -> Result<Quantity> {
        let depth = self.names.len();
        let value = self.bind_all(bindings, body);
        self.names.truncate(depth);
        value
    }

    fn bind_all(&mut self, bindings: &[Binding], body: &Expr) -> Result<Quantity> {
        for (place, binding) in bindings.iter().enumerate() {
            let value = self.value(&binding.value)?;
            if value.fixed().is_none() {
                self.rolled_names += 1;
                let total = self.each_case(value, &bindings[place + 1..], body);
                self.rolled_names -= 1;
                return total;
            }
            self.names.push(value);
        }
        self.value(body)
    }

    #[inline(never)]
    fn each_case(&mut self, value: Quantity, later: &[Binding], body: &Expr) -> Result<Quantity> {
        let mut cases = self.cases_of(value)?;
        while let Some(case) = self.next_case(&mut cases)? {
            if case.fixed().is_some() {
                let total = self.with_name(case, later, body)?;
                cases.settle(total);
            } else {
                let (name, tie) = tie::tied(self.engine, case.clone())?;
                let total = self.with_name(name, later, body);
                self.judge(&mut cases, &case, total, &tie)?;
            }
        }
        compound::mixture(self.engine, std::mem::take(&mut cases.done))
    }

    fn with_name(&mut self, value: Quantity, later: &[Binding], body: &Expr) -> Result<Quantity> {
        self.names.push(value);
        let total = if later.is_empty() { self.value(body) } else { self.bind_rest(later, body) };
        self.names.pop();
        total
    }

    #[inline(never)]
    fn bind_rest(&mut self, bindings: &[Binding], body: &Expr) -> Result<Quantity> {
        let Some(key) = self.key_of_rest(bindings, body)? else { return self.bind(bindings, body) };
        if let Some(known) = self.recall(&key) {
            return Ok(known);
        }
        let value = self.bind(bindings, body)?;
        self.remember(key, value)
    }

    #[inline(never)]
    fn cases_of(&self, whole: Quantity) -> Result<Box<Cases>> {
        if self.rolled_names > MOST_ROLLED_NAMES {
            return Err(Error::limit(format!(
                "at most {MOST_ROLLED_NAMES} rolls can be named at once"
            ))
            .with_help("write out the rolls that are used only once"));
        }
        let pending = vec![(Mass::ONE, whole.clone())];
        Ok(Box::new(Cases { whole, pending, current: Mass::ONE, done: Vec::new(), singly: 0 }))
    }

    #[inline(never)]
    fn next_case(&self, cases: &mut Cases) -> Result<Option<Quantity>> {
        while let Some((mass, case)) = cases.pending.pop() {
            self.engine.ctx.tick(100)?;
            cases.current = mass;
            if case.fixed().is_some()
                || case.is_tied()
                || !case.is_finite()
                || case.rows() > self.engine.tuning.few_totals
            {
                return Ok(Some(case));
            }
            let points = cut::into_totals(self.engine, &case)?;
            cases.singly += points.len() as u64;
            cases.replace_by(points);
            if cases.singly > TOTALS_BEFORE_JUDGING && cases.whole.is_finite() {
                let rows = cases.whole.rows() - cases.singly as f64;
                self.engine.ctx.admit(Cost::new(1e3 * rows, 200.0 * rows)).map_err(|error| {
                    error.with_help("name a roll with fewer totals, or use the name only once")
                })?;
            }
        }
        Ok(None)
    }

    /// Accepts the outcome of trying `case` as a whole, or cuts the case up.
    #[inline(never)]
    fn judge(
        &self,
        cases: &mut Cases,
        case: &Quantity,
        total: Result<Quantity>,
        tie: &Tie,
    ) -> Result<()> {
        let sound = tie.end();
        let total = match total {
            Ok(total) if sound => {
                cases.settle(total);
                return Ok(());
            }
            Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
            // The fault may lie where no single total leads. If not, it will come up again.
            total => total.ok(),
        };
        self.engine.ctx.poll()?;
        if let Some(pieces) = self.pieces(case, &cases.whole, tie.needed_cut())? {
            cases.replace_by(pieces);
            return Ok(());
        }
        let (range, growth) =
            total.map_or((Range::ALL, Growth::UNKNOWN), |it| (it.range(), it.growth()));
        cases.settle(node::unknown(
            self.engine,
            range,
            growth,
            &self.names.iter().chain([case]).collect::<Vec<_>>(),
        )?);
        Ok(())
    }

    /// Smaller cases; `None` if this one is out of reach.
    fn pieces(
        &self,
        case: &Quantity,
        whole: &Quantity,
        needed: Option<Cut>,
    ) -> Result<Option<Vec<Part>>> {
        let within_reach = |&cut: &Cut| {
            let reach = list::reach_for(whole, Interval::beyond(cut));
            case.is_finite() || reach.is_some_and(|reach| reach <= EXACT_REACH)
        };
        if let Some(cut) = needed.filter(within_reach).filter(|_| !case.is_tied()) {
            let pieces = cut::at(self.engine, case, &[cut])?;
            if pieces.iter().all(|(_, piece)| !piece.range().is_split_by(cut)) {
                return Ok(Some(pieces));
            }
        }
        let (range, start) = (case.range(), whole.range());
        let onwards = |from: Option<Total>, start: Option<Total>, sign: i64| {
            let (from, start) = (from?.floor(), start?.floor());
            let covered = from.abs_diff(start);
            let step =
                i64::try_from(covered.max(8)).ok().filter(|_| covered < self.engine.reach)?;
            from.checked_add(sign * step).map(|edge| Cut::below(edge.into()))
        };
        let cut = match (case.tail(), range.ends()) {
            _ if case.is_tied() => return Ok(None),
            (Tail::Vague, _) if case == whole => None,
            (Tail::Vague, _) => return Ok(None),
            (Tail::Rising, _) if range.high.is_none() => match onwards(range.low, start.low, 1) {
                None => return Ok(None),
                cut => cut,
            },
            (Tail::Falling, _) if range.low.is_none() => {
                match onwards(range.high, start.high, -1) {
                    None => return Ok(None),
                    cut => cut,
                }
            }
            (_, ends) => {
                ends.map(|(low, high)| Cut::above(low.floor().midpoint(high.floor()).into()))
            }
        };
        match cut.filter(|&cut| range.is_split_by(cut)) {
            Some(cut) => cut::at(self.engine, case, &[cut]).map(Some),
            None => cut::into_totals(self.engine, case).map(Some),
        }
    }
}

impl Cases {
    #[inline(never)]
    fn settle(&mut self, total: Quantity) {
        self.done.push((std::mem::replace(&mut self.current, Mass::ZERO), total));
    }

    fn replace_by(&mut self, pieces: Vec<Part>) {
        let shares =
            pieces.into_iter().rev().map(|(mass, piece)| (mass.times(&self.current), piece));
        self.pending.extend(shares);
    }
}
