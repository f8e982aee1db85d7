"""Raising the precision until a ball has the digits that were asked for."""

import numbers
from collections.abc import Callable

from flint import arb

from proofs_check.balls import precision
from symcons.errors import InputError, Undecided

MAX_DIGITS = 10_000
MAX_MPMATH_DIGITS = 1000
MAX_GUARD_BITS = 2048
MAX_EXTRA_BITS = 20_000


class Imprecise(Undecided):
    """A step failed that more precision may carry."""


def goal_bits(digits: int) -> int:
    """The relative accuracy in bits that makes a width less than 10^-digits of the value."""
    if not (type(digits) is int or isinstance(digits, numbers.Integral)) or not 1 <= digits <= MAX_DIGITS:
        raise InputError(f"digits must be a whole number from 1 to {MAX_DIGITS}, not {digits!r}")
    return int(digits) * 3322 // 1000 + 3


def certifies(engine: str, digits: int) -> bool:
    """True for the default engine, False for mpmath."""
    if engine == "arb":
        return True
    if engine != "mpmath":
        raise InputError(f"engine must be 'arb' or 'mpmath', not {engine!r}")
    if digits > MAX_MPMATH_DIGITS:
        raise InputError(f"the mpmath engine gives {MAX_MPMATH_DIGITS} digits at most, not {digits}")
    return False


def refine(
    compute: Callable[[int], arb], bits: int, guard: int = 0, enough: Callable[[arb], bool] | None = None
) -> arb:
    """`compute(goal)`, run at a precision above its goal, and again with more until it is accurate to `bits`.

    `guard` is how many bits are expected to cancel. A ball for which `enough` holds is accepted too.
    """
    extra, failures = 0, 0
    while extra <= MAX_EXTRA_BITS:
        goal = bits + 4 + extra
        with precision(goal + 14 + min(guard, MAX_GUARD_BITS) + extra // 2):
            try:
                ball = compute(goal)
            except Imprecise:
                if (failures := failures + 1) > 2:
                    raise
                ball = arb.nan()
            accuracy = ball.rel_accuracy_bits()
            if accuracy >= bits or (enough and ball.is_finite() and enough(ball)):
                return ball
        extra += bits - accuracy + 16 + extra // 2 if accuracy > 0 else bits + extra + 64
    raise Undecided(f"the digits asked for were not reached with {MAX_EXTRA_BITS} more bits of precision")
