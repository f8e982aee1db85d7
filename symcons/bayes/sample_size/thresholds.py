"""Searches for the place where a monotone condition changes."""

from collections.abc import Callable

from symcons.errors import Undecided

MAX_N = 10**15


def least_integer(holds: Callable[[int], bool], start: int = 1) -> int:
    """An n >= 1 at which the condition was seen to hold; the least, if it stays true once it is true."""
    low, high = 0, max(start, 1)
    while not holds(high):
        low, high = high, 2 * high
        if high > MAX_N:
            raise Undecided(f"no sample size below {MAX_N:.0e} could be shown to be enough")
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high


def last_true(holds: Callable[[float], bool], inside: float, outside: float, steps: int = 24) -> float:
    """Bisect between a point where the condition holds and one where it fails. The result is on the true side."""
    for _ in range(steps):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return inside


def reach(holds: Callable[[float], bool], start: float, step: float, steps: int = 24) -> float:
    """Go on from `start` in doubling steps for as long as the condition holds, then bisect."""
    for _ in range(40):
        if not holds(start + step):
            return last_true(holds, start, start + step, steps)
        start, step = start + step, 2 * step
    return start
