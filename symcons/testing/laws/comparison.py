"""How a law fails: only when ball arithmetic shows that it does."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import wraps
from typing import Any, ParamSpec

from flint import arb

from proofs_check.balls import ball, precision
from symcons.results.enclosure import Enclosure
from symcons.results.formula import Formula

P = ParamSpec("P")
Number = Fraction | int | float


def law(check: Callable[P, None]) -> Callable[P, None]:
    @wraps(check)
    def checked(*args: P.args, **kwargs: P.kwargs) -> None:
        with precision(128):
            check(*args, **kwargs)

    return checked


def as_ball(value: Any) -> arb:
    """A float is given room for its rounding: one part in 1e9, and 1e-12."""
    if isinstance(value, Formula):
        value = value.at()
    if isinstance(value, arb):
        return value
    if isinstance(value, Enclosure):
        return value.ball
    if isinstance(value, int | Fraction):
        return ball(value)
    number = float(value)
    return arb(number, 1e-9 * abs(number) + 1e-12) if math.isfinite(number) else arb(number)


def assert_at_most(statement: str, smaller: arb, larger: arb) -> None:
    """A side that is NaN fails too, since it would otherwise pass every comparison."""
    if smaller > larger or smaller.is_nan() or larger.is_nan():
        raise AssertionError(f"{statement} fails: {float(smaller.mid()):.12g} against {float(larger.mid()):.12g}")


def assert_equal(statement: str, left: arb, right: arb) -> None:
    assert_at_most(statement, left, right)
    assert_at_most(statement, right, left)
