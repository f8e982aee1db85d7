"""Hold a derived case against quadrature."""

from collections.abc import Callable, Mapping, Sequence

from flint import arb
from sympy import Symbol

from proofs_check.balls import precision
from symcons.calculus.algebra.cases import Case, completed
from symcons.calculus.algebra.polynomials import Expr
from symcons.calculus.algebra.sampling import Point
from symcons.calculus.confirmation.estimates import Estimator
from symcons.calculus.confirmation.quadrature import BITS, Quadrature
from symcons.errors import Undecided
from symcons.results.evaluation import ball_of

Estimate = Callable[[Estimator], arb]
RULES = (Quadrature(12), Quadrature(24, careful=True), Quadrature(96, careful=True))
FOR_DIVERGENCE = Quadrature(3, patient=True)
ATTEMPTS = 4


def confirm(case: Case, estimate: Estimate, x: Symbol, points: int = 1) -> None:
    """Raise `Undecided` unless the case's value agrees with the estimate at so many of its sample points.

    A point where the quadrature does not settle is passed over.
    """
    agreed = 0
    for sample in case.facts.samples(points + ATTEMPTS - 1):
        case.facts.deadline.check()
        verdict = _verdict(case, estimate, x, sample)
        if verdict is False:
            raise Undecided("a formula was derived, but it disagrees with quadrature and is withheld")
        agreed += bool(verdict)
        if agreed == points:
            return
    if not agreed:
        raise Undecided("a formula was derived, but quadrature could not confirm it, so it is withheld")


def _verdict(case: Case, estimate: Estimate, x: Symbol, sample: Point) -> bool | None:
    """A formula in held numbers that are too extreme for quadrature is confirmed at milder ones."""

    def at(point: Point, rules: Sequence[Quadrature]) -> bool | None:
        whole = completed(point, case.facts)
        return _agrees(case, lambda rule: estimate(Estimator(x, whole, rule)), ball_of(case.value, whole), rules)

    with precision(BITS):
        if not case.facts.held:
            return at(sample, RULES)
        if at(sample, RULES[:1]) or any(at(sample | _milder(case.facts.held, k), RULES[:2]) for k in (4, 32)):
            return True
        return at(sample, RULES[1:])


def _milder(held: Mapping[Expr, Expr], root: int) -> Point:
    """Roots keep the numbers' signs, their order, and their side of 1."""
    sizes = {symbol: abs(ball_of(value, {})).root(root).mid() for symbol, value in held.items()}
    return {s: (sizes[s].ceil() + 2 if v.is_Integer else sizes[s]) * (1 if v > 0 else -1) for s, v in held.items()}


def _agrees(
    case: Case, estimate: Callable[[Quadrature], arb], claimed: arb, rules: Sequence[Quadrature]
) -> bool | None:
    if case.value.is_infinite:
        return not estimate(FOR_DIVERGENCE).is_finite() or None
    if not claimed.is_finite():
        return False
    found = []
    for rule in rules:
        found.append(estimate(rule))
        if found[-1].is_finite() and (found[-1] + arb(0, 2.0**-130)).overlaps(claimed):
            return True
    return (
        False
        if len(found) > 1 and all(ball.is_finite() for ball in found[-2:]) and found[-1].overlaps(found[-2])
        else None
    )
