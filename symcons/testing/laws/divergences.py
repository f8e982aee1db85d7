"""Inequalities between divergences. Each takes the implementations to check, which default to the package's own.

An implementation receives `Distribution`s, and returns a float, an `Enclosure` or a `Formula`.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise
from typing import Any

from flint import arb

from proofs_check.terms import Num, Term
from symcons.calculus import divergences as ours
from symcons.distributions.building import build
from symcons.distributions.laws import Categorical, Distribution, Named
from symcons.distributions.reading import distribution
from symcons.errors import InputError
from symcons.notation.reading import rational
from symcons.notation.symbolic import from_sympy, to_sympy
from symcons.numerics.masses import mass
from symcons.testing.discretising import rounded_quantile
from symcons.testing.laws.comparison import Number, as_ball, assert_at_most, assert_equal, law

Divergence = Callable[..., Any]
ORDERS = tuple(map(Fraction, ("1/3", "1/2", "2")))


@law
def gibbs(p: Any, q: Any, *, kl: Divergence = ours.kl) -> None:
    """K(p, q) >= 0, and K(p, p) = 0."""
    p, q = distribution(p), distribution(q)
    assert_at_most("0 <= K(p, q)", arb(0), as_ball(kl(p, q)))
    assert_equal("K(p, p) = 0", as_ball(kl(p, p)), arb(0))


@law
def pinsker(p: Any, q: Any, *, kl: Divergence = ours.kl, strength: Number = 1) -> None:
    """2 (P(A) - Q(A))^2 <= K(p, q), tried on the half-lines A that end at the quartiles of p."""
    p, q = distribution(p), distribution(q)
    divergence = as_ball(kl(p, q))
    for end in (rounded_quantile(p, Fraction(k, 4)) for k in (1, 2, 3)):
        gap = mass(p, -math.inf, end).ball - mass(q, -math.inf, end).ball
        assert_at_most("Pinsker's inequality", 2 * as_ball(strength) * gap * gap, divergence)


@law
def hellinger_ordering(
    p: Any, q: Any, *, kl: Divergence = ours.kl, hellinger2: Divergence = ours.hellinger2, strength: Number = 1
) -> None:
    """H^2 is symmetric and at least 0, and H^2 <= 1 - exp(-K/2), which is below both 1 and K/2."""
    p, q = distribution(p), distribution(q)
    squared = as_ball(hellinger2(p, q))
    assert_equal("H^2(p, q) = H^2(q, p)", squared, as_ball(hellinger2(q, p)))
    assert_at_most("0 <= H^2", arb(0), squared)
    assert_at_most("H^2 <= 1 - exp(-K/2)", squared * as_ball(strength), 1 - (-as_ball(kl(p, q)) / 2).exp())


@law
def renyi_ordering(
    p: Any, q: Any, *, kl: Divergence = ours.kl, renyi: Divergence = ours.renyi, strength: Number = 1
) -> None:
    """The Renyi divergence is at least 0 and rises with its order, through K at order 1."""
    p, q = distribution(p), distribution(q)
    values = {order: as_ball(renyi(p, q, order)) for order in ORDERS} | {Fraction(1): as_ball(kl(p, q))}
    assert_at_most("0 <= D_a", arb(0), values[ORDERS[0]])
    for low, high in pairwise(sorted(values)):
        assert_at_most(f"D_{low} <= D_{high}", values[low] * as_ball(strength), values[high])


@law
def additivity(p: Any, q: Any, other_p: Any, other_q: Any, *, kl: Divergence = ours.kl) -> None:
    """K(p x p', q x q') = K(p, q) + K(p', q'), for normal laws or for laws on 0, ..., k."""
    p, q, other_p, other_q = map(distribution, (p, q, other_p, other_q))
    joint = as_ball(kl(_product(p, other_p), _product(q, other_q)))
    assert_equal("additivity over products", joint, as_ball(kl(p, q)) + as_ball(kl(other_p, other_q)))


def _product(first: Distribution, second: Distribution) -> Distribution:
    if isinstance(first, Named) and isinstance(second, Named) and first.family == second.family == "Normal":
        (m1, s1), (m2, s2), zero = first.parameters.values(), second.parameters.values(), Num(Fraction(0))
        return build("MultivariateNormal", [("mean", [m1, m2]), ("cov", [[s1**2, zero], [zero, s2**2]])])
    return build("Categorical", [("probs", [a * b for a in _probabilities(first) for b in _probabilities(second)])])


def _probabilities(finite: Distribution) -> list[Term]:
    if isinstance(finite, Categorical):
        return list(finite.weights)
    if isinstance(finite, Named) and finite.discrete and rational(finite.low) == 0 and (last := rational(finite.high)):
        return [from_sympy(to_sympy(finite.density_at(Num(Fraction(k))))) for k in range(int(last) + 1)]
    raise InputError(f"a product needs two normal laws, or two laws on 0, ..., k; {finite.math().text} is neither")
