"""Concentration bounds against exact tails."""

from collections.abc import Callable
from typing import Any

from symcons.calculus.tails import tail_bounds
from symcons.errors import InputError
from symcons.testing.laws.comparison import Number, as_ball, assert_at_most, law


@law
def bounds_exceed_the_tail(
    distribution: Any, n: int, t: Number, *, bound: Callable[..., Any] | None = None, strength: Number = 1
) -> None:
    """The chance that the mean of n draws strays t above its expectation, or t below, is within every bound.

    The bounds are those of Chernoff, Hoeffding, Bennett and Bernstein that apply, or else your own `bound(n, t)`.
    """
    for lower in (False, True):
        comparison = tail_bounds(distribution, n, t, lower)
        if comparison.exact is None:
            raise InputError(f"the law of a sum of draws from {comparison.law.math().text} is not known")
        for name, value in ({"the bound": bound(n, t)} if bound else comparison.bounds).items():
            claimed = as_ball(value) / as_ball(strength)
            assert_at_most(f"tail <= {name}", comparison.exact.ball, claimed)
