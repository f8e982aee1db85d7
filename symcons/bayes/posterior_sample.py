"""What is known of the observations: all of them, or only their number and a total."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby
from typing import Any

from flint import fmpq

from proofs_check.terms import App, Num, Term, Var, lift
from symcons.errors import InputError
from symcons.notation.reading import as_rational
from symcons.numerics.algebra import ONE, add, base_and_exponent, collected, is_integer, mul
from symcons.numerics.programs import Data
from symcons.numerics.reals import term_of

MAX_OBSERVATIONS = 20_000_000
MAX_SPELLED_OUT = 24  # a sum over more distinct observations stays one node


@dataclass(frozen=True)
class Totals:
    """`total` is the sum of `statistic`, a collected term in x, over `n` observations."""

    n: Term
    total: Term
    statistic: Term


def exact(value: Any) -> fmpq:
    """`as_rational`, with the common kinds taken directly, since there may be millions."""
    if type(value) is int or type(value) is bool:
        return fmpq(int(value))
    if type(value) is float and math.isfinite(value):
        return fmpq(*Decimal(repr(value)).as_integer_ratio())
    return value if type(value) is fmpq else fmpq(*as_rational(value, "an observation").as_integer_ratio())


def as_sequence(data: Any) -> tuple[Any, ...]:
    if isinstance(data, str | bytes | Mapping) or not isinstance(data, Iterable):
        raise InputError(f"data must be a list of numbers, not {type(data).__name__}")
    if hasattr(data, "__len__") and len(data) > MAX_OBSERVATIONS:
        raise InputError(f"data may hold {MAX_OBSERVATIONS:,} observations at most; pass n= and total= instead")
    return tuple(data.tolist() if hasattr(data, "tolist") else data)


def tallied(observations: tuple[Any, ...]) -> Data:
    plain = set(map(type, observations)) <= {int, float, bool}
    values, counts = [], []
    for value, run in groupby(sorted(observations if plain else map(exact, observations))):
        values.append(exact(value))
        counts.append(len(list(run)))
    return Data(values, counts)


def summed(statistic: Term, variable: Var, data: Data) -> Term:
    """The sum of a collected term over the observations. That of a power is an exact number."""
    base, exponent = base_and_exponent(statistic)
    if statistic == ONE:
        return lift(sum(data.counts))
    if base == variable and isinstance(exponent, Num) and is_integer(exponent) and exponent.value > 0:
        power = int(exponent.value)
        return term_of(sum((value**power * count for value, count in zip(data.values, data.counts)), fmpq(0)))
    if len(data.values) > MAX_SPELLED_OUT:
        return App("total", (collected(statistic, variable, data), data))
    each = (collected(statistic, variable, term_of(value)) for value in data.values)
    return add(*map(mul, map(lift, data.counts), each))
