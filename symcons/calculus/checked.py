"""The public ways to make a distribution. Beyond what the reader checks, a typed density must be a density."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from symcons.distributions import laws, reading
from symcons.distributions.building import build
from symcons.distributions.foreign import as_argument
from symcons.distributions.laws import Distribution, Typed
from symcons.errors import Undecided
from symcons.notation.reading import as_list, as_term


def distribution(value: Any) -> Distribution:
    """Read text such as `Gamma(shape=2, rate=1)`, a `sympy.stats` variable or a frozen `scipy.stats` law.

    A typed density of numbers that is negative somewhere, or not integrable, is refused. One with symbols is checked
    by whichever function is told their range.
    """
    law = reading.distribution(value)
    _check(law)
    return law


def _check(law: Distribution) -> None:
    if isinstance(law, laws.Mixture):
        for part in law.parts:
            _check(part)
    elif isinstance(law, Typed) and not law.symbols:
        from symcons.numerics.measures import measure_of

        with suppress(Undecided):  # no fault was found; whatever needs its integral will say so
            measure_of(law)


def _built(name: str, *arguments: Any) -> Distribution:
    return distribution(build(name, [("", argument) for argument in arguments]))


def Density(density: Any, x: Any, low: Any, high: Any) -> Distribution:
    """The law on the reals from `low` to `high` whose density in `x` is proportional to the formula."""
    return _built("Density", *map(as_term, (density, x, low, high)))


def Mass(mass: Any, k: Any, low: Any, high: Any) -> Distribution:
    """The law on the integers from `low` to `high` whose mass at `k` is proportional to the formula."""
    return _built("Mass", *map(as_term, (mass, k, low, high)))


def Mixture(weights: Sequence[Any], parts: Sequence[Any]) -> Distribution:
    """The law that picks one of the parts by the weights, which sum to one."""
    return _built("Mixture", as_argument(weights), [reading.distribution(part) for part in as_list(parts)])


def PointMass(point: Any) -> Distribution:
    """The law with all its mass at one point."""
    return _built("PointMass", as_term(point))
