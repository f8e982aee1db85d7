"""Arguments that the results of this package share, read and checked; and means under a law, in balls."""

import math
from collections import Counter
from fractions import Fraction
from typing import Any

from flint import arb, fmpq

from proofs_check.terms import Relation, Term, substitute, variables
from symcons.bayes.posterior_sample import as_sequence, tallied
from symcons.distributions.laws import Distribution, Scalar
from symcons.distributions.reading import distribution
from symcons.errors import InputError
from symcons.notation.reading import INFINITY, as_rational, as_term
from symcons.notation.text import show
from symcons.notation.typesetting import Math, math as typeset
from symcons.numerics.integrals import signed_total
from symcons.numerics.masses import require_numeric
from symcons.numerics.measures import measure_of
from symcons.numerics.programs import Data, X
from symcons.numerics.reals import Real, real
from symcons.prover.statements import read_statement

DIGITS = 15


def positive(value: Any, name: str) -> Fraction:
    if (number := as_rational(value, name)) <= 0:
        raise InputError(f"{name} must be positive, not {value}")
    return number


def whole(value: Any, name: str, least: int = 1, most: float = math.inf) -> int:
    number = as_rational(value, name)
    if number.denominator != 1 or not least <= number <= most:
        limit = f"from {least} to {most:,}" if most < math.inf else f"of at least {least}"
        raise InputError(f"{name} must be a whole number {limit}, not {value}")
    return int(number)


def observations(data: Any) -> Counter[Fraction]:
    """How often each value occurs."""
    tally = tallied(as_sequence(data))
    return Counter({Fraction(int(value.p), int(value.q)): count for value, count in zip(tally.values, tally.counts)})


def as_data(counts: Counter[Fraction]) -> Data:
    values = sorted(counts)
    return Data([fmpq(*value.as_integer_ratio()) for value in values], [counts[value] for value in values])


def numeric_law(value: Any) -> Distribution:
    require_numeric(law := distribution(value))
    return law


def scalar_law(value: Any, role: str, discrete: bool) -> Scalar:
    law = distribution(value)
    if not isinstance(law, Scalar) or law.discrete != discrete:
        kind = "a law on the integers" if discrete else "a law with a density"
        raise InputError(f"the {role} must be {kind}, given by one formula, and {law.math().text} is not")
    return law


def only_parameter(model: Distribution) -> str:
    if len(model.symbols) != 1:
        found = ", ".join(sorted(model.symbols)) or "none"
        raise InputError(f"the model needs exactly one free parameter, and {model.math().text} has {found}")
    return min(model.symbols)


def function_of_x(value: Any, role: str) -> Term:
    """A formula in at most one variable, which is renamed to x."""
    term = as_term(value)
    if len(names := variables(term)) > 1:
        raise InputError(f"the {role} must have one variable, and {show(term)} has {', '.join(sorted(names))}")
    return substitute(term, dict.fromkeys(names, X))


def average(term: Term, law: Distribution, bits: int) -> arb:
    """The mean of a term in x."""
    return signed_total(measure_of(law).normalising().times(term), bits)


def exact(value: Term | Fraction | int) -> Real:
    return real(as_term(value))


def decimal(value: Fraction | float) -> Math:
    """As a decimal if it has a short one, and else as a fraction."""
    if isinstance(value, float) or value.denominator == 1 or Fraction(str(float(value))) != value:
        return typeset(value)
    return typeset(float(value))


def relations(given: Any) -> list[Relation]:
    """Hypotheses, in every form that `prove` takes."""
    return list(read_statement("0 == 0", given, ()).given)


def about_symbols(*links: Relation) -> list[Relation]:
    """Without those between numbers, and those with infinity, which always hold."""
    finite = (link for link in links if not {link.left, link.right} & {INFINITY, -INFINITY})
    return [link for link in finite if variables(link.left, link.right)]
