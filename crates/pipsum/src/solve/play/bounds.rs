//! Where the numbers in a rule's code lie, whatever its arguments are.

use super::code::{Action, Calculation};
use super::plan::Plan;
use crate::model::{
    Dice, Expr, ExprKind, Member, OpenDie, Points, PoolFunction, PoolTerm, Program, Score, Step,
};
use crate::number::Total;
use crate::quantity::{Range, arithmetic};

/// Of a formula, only this many levels are looked at.
const DEEPEST: u32 = 12;

/// By instruction, those of its two operands. A pool lies where its total does, and a tuple where
/// all its items do.
pub(super) fn of_operands(plan: &Plan, rule: usize) -> Vec<[Range; 2]> {
    let (code, mut ranges) = (plan.code_of(rule), vec![Range::ALL; plan.registers]);
    for (place, constant) in plan.rules.constants.iter().enumerate() {
        ranges[2 * place + 1] = constant.as_number().map_or(Range::ALL, Range::point);
    }
    // By place: the results of the earlier branches of an `if` whose last branch ends there.
    let (mut earlier, mut operands) = (vec![None::<Range>; code.len()], Vec::new());
    for (place, instruction) in code.iter().enumerate() {
        let [a, b] = [instruction.a, instruction.b].map(|it| ranges[it as usize]);
        operands.push([a, b]);
        let own = match instruction.action {
            Action::Skip(distance) => {
                let (joined, last) = (&mut earlier[place + distance as usize], &code[place - 1]);
                let own = ranges[last.to as usize];
                *joined = Some(joined.map_or(own, |other| other.hull(own)));
                None
            }
            Action::Copy => Some(earlier[place].map_or(a, |other| other.hull(a))),
            Action::Roll(_) => Some(a),
            Action::Describe(formula) => {
                let def = &plan.program.defs[plan.first_formula + formula as usize];
                let mut names = vec![Range::ALL; def.parameters.len()];
                Some(of_formula(&plan.program, &def.body, &mut names, 0))
            }
            Action::Calculate(how) => of_calculation(how, a, b),
            _ => None,
        };
        ranges[instruction.to as usize] = own.unwrap_or(Range::ALL);
    }
    operands
}

fn of_calculation(how: Calculation, a: Range, b: Range) -> Option<Range> {
    match how {
        Calculation::Add | Calculation::AddApart => a.plus(b).ok(),
        Calculation::Subtract => a.plus(b.scaled((-1).into()).ok()?).ok(),
        Calculation::Operate(operator) => Some(arithmetic::image(operator, a, b)),
        Calculation::Apply(function) => arithmetic::image_under(function, a).ok(),
        Calculation::Total | Calculation::Item(_) => Some(a),
        _ => None,
    }
}

fn of_formula(program: &Program, expr: &Expr, names: &mut Vec<Range>, depth: u32) -> Range {
    use PoolFunction::*;
    let (height, is_test) = (names.len(), program.types.of(expr).is_yes_or_no());
    let mut of = |part: &Expr| of_formula(program, part, names, depth + 1);
    let own = match &expr.kind {
        ExprKind::Number(total) => Some(Range::point(*total)),
        _ if is_test => Some(Range::new(0, 1)),
        _ if depth > DEEPEST => None,
        ExprKind::Name(place) => names.get(*place).copied(),
        ExprKind::Pool(term) => lowest_total(term).map(Range::from),
        ExprKind::Read(Count | CountIf(_) | Straight | Beats, _) => Some(Range::from(0)),
        ExprKind::Sum(terms) => terms.iter().try_fold(Range::point(Total::ZERO), |sum, term| {
            let how = if term.subtracted { Calculation::Subtract } else { Calculation::Add };
            of_calculation(how, sum, of(&term.expr))
        }),
        ExprKind::Chain(first, rest) => Some(
            rest.iter()
                .fold(of(first), |left, (operator, it)| arithmetic::image(*operator, left, of(it))),
        ),
        ExprKind::Apply(function, inner) => arithmetic::image_under(*function, of(inner)).ok(),
        ExprKind::If(branches, otherwise) => {
            Some(branches.iter().fold(of(otherwise), |all, branch| all.hull(of(&branch.1))))
        }
        ExprKind::Tuple(items) => items.iter().map(|item| of(&item.1)).reduce(Range::hull),
        ExprKind::Let(bindings, body) => {
            for binding in bindings {
                let value = of_formula(program, &binding.value, names, depth + 1);
                names.push(value);
            }
            Some(of_formula(program, body, names, depth + 1))
        }
        _ => None,
    };
    names.truncate(height);
    own.unwrap_or(Range::ALL)
}

/// For dice of which none can take anything away.
fn lowest_total(term: &PoolTerm) -> Option<i64> {
    let lowers = |step: &Step<_, _>| match step {
        Step::Explode(explode) => explode.penetrate,
        step => matches!(step, Step::Clamp { .. }),
    };
    let lowest_face = |member: &Member<_, _, _>| match member {
        Member::Dice(Dice { steps, .. }) if steps.iter().any(lowers) => None,
        Member::Dice(Dice { die: OpenDie::Faces(faces), .. }) => Some(faces.lowest()),
        Member::Dice(_) => Some(1),
        Member::Entry(_) => None,
    };
    match &term.pool.score {
        Score::Sum => {
            let face = term.pool.members.iter().map(lowest_face).min()?.filter(|&it| it >= 0)?;
            face.checked_mul(term.pool.fixed_size().unwrap_or(0).max(0))
        }
        Score::Each { rules, otherwise, .. } => {
            let mut points = rules.iter().map(|rule| &rule.1).chain([otherwise]);
            points.all(|it| matches!(it, Points::Zero | Points::One)).then_some(0)
        }
        Score::Matches => Some(0),
    }
}
