"""Densities and expectations of any law on the real line, as enclosures."""

from dataclasses import replace
from typing import Any

from flint import arb

from proofs_check.terms import Term, lift, variables
from symcons.distributions.reading import distribution
from symcons.errors import InputError, Undecided
from symcons.notation.reading import as_rational, as_term
from symcons.numerics.integrals import signed_total, total_by
from symcons.numerics.masses import mass, require_numeric
from symcons.numerics.measures import Kind, Measure, in_x, measure_of
from symcons.numerics.programs import Within, X
from symcons.numerics.reals import as_real, size
from symcons.numerics.refinement import goal_bits, refine
from symcons.results.enclosure import Enclosure


def probability_measure(law: Any) -> Measure:
    law = distribution(law)
    require_numeric(law)
    return measure_of(law).normalising()


def density(law: Any, x: Any, digits: int = 30) -> Enclosure:
    """The normalised density at a point. For a law with no continuous part, the probability of the point."""
    measure, point = probability_measure(law), as_real(x, "x")
    if isinstance(point, float):
        raise InputError("x must be finite")
    if all(part.kind is not Kind.DENSITY for part in measure.parts):
        return mass(law, point, point, digits)

    def compute(goal: int) -> arb:
        value = measure.density(point, measure.weights(goal))
        if not value.is_finite():
            raise Undecided(f"the density is infinite or undefined at {x}")
        return value

    return Enclosure(refine(compute, goal_bits(digits), measure.size + size(point)), digits)


def _average(term: Term, measure: Measure, digits: int, engine: str) -> Any:
    for part in measure.parts:
        replace(part, term=term).require_defined()
    return total_by(engine, measure.times(term), digits)


def expected_value(term: Any, law: Any, variable: str = "x", digits: int = 30, engine: str = "arb") -> Any:
    """The expectation of a formula. One that cancels to 0 is enclosed as `integral` encloses it."""
    body = as_term(term)
    if unknown := variables(body) - {variable}:
        raise InputError(f"the formula needs a value for {', '.join(sorted(unknown))}")
    return _average(in_x(body, variable), probability_measure(law), digits, engine)


def moment(law: Any, order: Any = 1, central: bool = False, digits: int = 30, engine: str = "arb") -> Any:
    """E X^order, or with `central` the same moment about the mean."""
    measure, power, bits = probability_measure(law), as_rational(order, "order"), goal_bits(digits)
    if central and (power.denominator != 1 or power < 0):
        raise InputError(f"a central moment needs a whole order, not {order}")
    # The mean gets twice the digits, for a moment that is 0, and more for a law that is narrow beside its mean.
    centred = X - Within(signed_total(measure.times(X), 2 * bits + measure.size)) if central else X
    return _average(centred ** lift(power), measure, digits, engine)
