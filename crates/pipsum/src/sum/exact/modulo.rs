//! A chance modulo a prime: its numerator times the inverse of its denominator, in lowest terms.

use dashu_int::{IBig, UBig};

use super::plan::{Considered, best_methods, names};
use super::residues::PrimePower;
use super::ring::Ring;
use super::{CountMethod, ExactPlan, NumberSystem, SignedCounts};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::number::Fraction;
use crate::sum::costs::cheapest;
use crate::sum::pile::{Event, Pile};

pub(crate) fn modulo(event: Event, prime: u64, ctx: &Context) -> Result<u64> {
    if !is_prime(prime) {
        return Err(Error::input(format!("the modulus {prime} is not a prime"))
            .with_help("use a prime, such as 998244353 or 1000000007"));
    }
    event.pile.require_exact()?;
    let whole = Valued::whole_of(event.pile, prime);
    // If the prime divides the number of all rolls, it takes that many more digits of the count to
    // see whether it cancels.
    let digits = (whole.power + 1).min(u64::MAX.ilog(prime).into()) as u32;
    let ring = PrimePower { prime, modulus: prime.pow(digits) };
    let exact = ExactPlan::new(event, ctx)?;
    let route = modular_methods(&exact, ring, ctx).map_err(|error| match whole.power {
        0 => error,
        _ => undecided(error, prime),
    })?;
    if let Some(methods) = route {
        let ways = exact.terms.residue(&methods, event.pile, &ring, ctx)?;
        let divisor = prime.pow(whole.power.min(digits.into()) as u32);
        if !ways.is_multiple_of(divisor) {
            return Err(divides(prime));
        }
        if whole.power < digits.into() {
            let field = PrimePower { prime, modulus: prime };
            return Ok(field.mul(ways / divisor, field.inverse(whole.unit(&field))));
        }
        ctx.admit(exact.cost).map_err(|error| undecided(error, prime))?;
    }
    residue_of(&exact.run(ctx)?, prime)
}

/// `None` where reducing the exact fraction is cheaper.
fn modular_methods(
    exact: &ExactPlan,
    ring: PrimePower,
    ctx: &Context,
) -> Result<Option<Vec<CountMethod>>> {
    let (methods, cost) =
        best_methods(&exact.terms, NumberSystem::Modulo(ring), Considered::All, ctx);
    let options = [(None, exact.cost), (Some(methods), cost)];
    let (methods, cost) = cheapest(options, ctx.memory_left()).ok_or_else(Error::overflow)?;
    ctx.admit(cost)?;
    ctx.explain(|| {
        let name = match &methods {
            Some(methods) => format!("{}, in modular arithmetic", names(methods)),
            None => format!("{}, in whole numbers", exact.name()),
        };
        format!("residue by {name}, the cheapest way: {cost}")
    });
    Ok(methods)
}

fn divides(prime: u64) -> Error {
    Error::input(format!(
        "{prime} divides the denominator of this chance, so it has no value modulo {prime}"
    ))
    .with_help("use another prime, or ask for the exact fraction")
}

fn undecided(error: Error, prime: u64) -> Error {
    error.with_help(format!(
        "{prime} divides the number of possible rolls, and only the exact count shows whether it cancels; use another prime"
    ))
}

fn residue_of(fraction: &Fraction, prime: u64) -> Result<u64> {
    let (field, (above, below)) = (PrimePower { prime, modulus: prime }, fraction.parts());
    match below % prime {
        0 => Err(divides(prime)),
        below => Ok(field.mul(field.number(above), field.inverse(below))),
    }
}

impl SignedCounts<'_> {
    /// The chance times the number of all rolls.
    pub(crate) fn residue(
        &self,
        methods: &[CountMethod],
        pile: &Pile,
        ring: &PrimePower,
        ctx: &Context,
    ) -> Result<u64> {
        let whole = Valued::whole_of(pile, ring.prime);
        let below = Valued::new([(self.known.denominator().clone(), 1)].into_iter(), ring.prime);
        let unit = ring.mul(whole.unit(ring), ring.inverse(below.unit(ring)));
        let multiple =
            ring.power(&ring.small(ring.prime.into()), (whole.power - below.power).min(64) as u64);
        let mut ways = ring.mul(ring.mul(unit, multiple), ring.number(self.known.numerator()));
        ring.add(&mut ways, &self.counted(methods, ring, ctx)?);
        Ok(ways)
    }
}

/// `prime^power * Π unit^count`.
struct Valued {
    power: u128,
    units: Vec<(IBig, u64)>,
}

impl Valued {
    fn new(powers: impl Iterator<Item = (UBig, u64)>, prime: u64) -> Self {
        let mut valued = Self { power: 0, units: Vec::new() };
        for (mut base, count) in powers {
            valued.power += base.remove(&prime.into()).unwrap_or(0) as u128 * u128::from(count);
            valued.units.push((base.into(), count));
        }
        valued
    }

    fn whole_of(pile: &Pile, prime: u64) -> Self {
        Self::new(pile.bases(), prime)
    }

    fn unit(&self, ring: &PrimePower) -> u64 {
        let power = |(base, count): &(IBig, u64)| ring.power(&ring.number(base), *count);
        self.units.iter().map(power).fold(1, |product, power| ring.mul(product, power))
    }
}

/// Miller and Rabin's test. No composite below 2^64 passes it for all of the first twelve primes.
fn is_prime(n: u64) -> bool {
    const BASES: [u64; 12] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];
    if n < 2 || BASES.iter().any(|&base| n.is_multiple_of(base)) {
        return BASES.contains(&n);
    }
    let (ring, twos) = (PrimePower { prime: n, modulus: n }, (n - 1).trailing_zeros());
    BASES.iter().all(|base| {
        let first = ring.power(base, (n - 1) >> twos);
        let squares = std::iter::successors(Some(first), |&x| Some(ring.mul(x, x)));
        first == 1 || squares.take(twos as usize).any(|x| x == n - 1)
    })
}

#[cfg(test)]
mod tests {
    use super::is_prime;

    #[test]
    fn primality_agrees_with_trial_division_and_rejects_strong_pseudoprimes() {
        for n in 0..3000u64 {
            assert_eq!(is_prime(n), n > 1 && (2..n).all(|d| n % d != 0), "{n}");
        }
        assert!(is_prime(u64::MAX - 58) && is_prime((1 << 61) - 1));
        assert!(
            !is_prime(3_215_031_751) && !is_prime(3_825_123_056_546_413_051) && !is_prime(u64::MAX)
        );
    }
}
