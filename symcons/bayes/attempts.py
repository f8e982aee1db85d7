"""Two wrappers that the parts of an analysis share."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from proofs_check.balls import precision
from symcons.bayes.projection.points import BITS
from symcons.errors import Undecided

P = ParamSpec("P")
T = TypeVar("T")


def in_balls(method: Callable[P, T]) -> Callable[P, T]:
    """Run at the working precision of an analysis."""

    @wraps(method)
    def precisely(*args: P.args, **kwargs: P.kwargs) -> T:
        with precision(BITS):
            return method(*args, **kwargs)

    return precisely


def attempt(compute: Callable[[], T]) -> T | None:
    """None for a part that cannot be established."""
    try:
        return compute()
    except Undecided:
        return None
