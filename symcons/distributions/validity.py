"""Checks on the numbers in a distribution. Conditions on symbols are left to whoever gives the symbols values."""

from collections.abc import Sequence
from fractions import Fraction

from flint import arb, arb_mat

from proofs_check.balls import enclose, precision
from proofs_check.terms import App, Num, Relation, Term, lift, subterms, variables
from symcons.distributions.families import FAMILIES
from symcons.distributions.laws import Distribution, Named, family_constraints
from symcons.errors import InputError
from symcons.notation.reading import COMPARE, INFINITY, extended_rational, rational
from symcons.notation.text import show

BITS = 512
ROUNDING = Fraction(1, 10**12)  # weights computed in floats miss a sum of one by less


def _ball(term: Term) -> arb:
    """Symbols take unrelated values between 0 and 1, where an identity that fails shows it."""
    names = sorted(variables(term))
    return enclose(term, {name: 1 / arb(place + 7).sqrt().exp() for place, name in enumerate(names)})


def require_finite(term: Term, name: str) -> None:
    """`name` is what the message calls the term."""
    if INFINITY in subterms(term):
        raise InputError(f"{name} must be finite, not {show(term)}")
    if rational(term) is None and not variables(term):
        with precision(BITS):
            if not _ball(term).is_finite():
                raise InputError(f"{name} is {show(term)[:60]}, which is undefined, or too large to compute with")


def _fails(relation: Relation) -> bool:
    """A strict relation between numbers that cannot be told apart fails, and a weak one holds."""
    left, op, right = relation
    if variables(left, right):
        return False
    exact_left, exact_right = extended_rational(left), extended_rational(right)
    if exact_left is not None and exact_right is not None:
        return not COMPARE[op](exact_left, exact_right)
    if isinstance(exact_left, float) or isinstance(exact_right, float):
        return not COMPARE[op](*(end if isinstance(end, float) else 0 for end in (exact_left, exact_right)))
    with precision(BITS):
        gap = _ball(left - right)
        return "=" not in op if gap.contains(0) else not COMPARE[op](gap, 0)


def _is_fractional(term: Term) -> bool:
    if (value := rational(term)) is not None:
        return value.denominator != 1
    with precision(BITS):
        return not variables(term) and not _ball(term).contains_integer()


def check_named(law: Named) -> None:
    for name in FAMILIES[law.family].integers.split():
        if _is_fractional(law.parameters[name]):
            raise InputError(f"{law.family} needs an integer {name}, not {show(law.parameters[name])}")
    for general, particular in zip(family_constraints(law.family), law.constraints):
        if _fails(particular):
            named = sorted(variables(general.left, general.right), key=list(law.parameters).index)
            values = " and ".join(f"{name} is {show(law.parameters[name])[:60]}" for name in named)
            raise InputError(f"{law.family} needs {show(general)}, but {values}")


def check_constraints(law: Distribution) -> None:
    for term in law.integers:
        if _is_fractional(term):
            raise InputError(f"{law.math().text[:200]} needs an integer in place of {show(term)}")
    for constraint in law.constraints:
        if _fails(constraint):
            raise InputError(f"{law.math().text[:200]} needs {show(constraint)}")


def as_weights(weights: Sequence[Term], name: str) -> tuple[Term, ...]:
    """Weights that sum to one exactly. Those that miss by the rounding of floats are rescaled."""
    for place, weight in enumerate(weights, 1):
        require_finite(weight, f"entry {place} of {name}")
        if _fails(Relation(weight, ">=", lift(0))):
            raise InputError(f"{name} cannot be negative, but entry {place} is {show(weight)}")
    whole = App("+", tuple(weights))
    total = rational(whole)
    if total is None:
        with precision(BITS):
            if not _ball(whole).contains(1):
                raise InputError(f"{name} must sum to 1, not to {show(whole)[:80]}")
    elif abs(total - 1) > ROUNDING:
        raise InputError(f"{name} must sum to 1, not to {float(min(total, Fraction(10**300))):.12g}")
    elif total != 1:
        return tuple(Num((rational(weight) or 0) / total) for weight in weights)
    return tuple(weights)


def check_covariance(rows: Sequence[Sequence[Term]]) -> None:
    with precision(BITS):
        for i, row in enumerate(rows):
            for j in range(i):
                if not _ball(row[j] - rows[j][i]).contains(0):
                    entries = f"{show(row[j])} and {show(rows[j][i])}"
                    raise InputError(f"cov must be symmetric, but rows {j + 1} and {i + 1} have {entries}")
        if variables(*(entry for row in rows for entry in row)):
            return
        balls = [[_ball(entry) for entry in row] for row in rows]
        for size in range(1, len(rows) + 1):
            if not arb_mat([row[:size] for row in balls[:size]]).det() > 0:
                raise InputError(f"cov must be positive definite, but its leading {size} by {size} block is not")
