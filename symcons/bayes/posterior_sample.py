"""What is known of the observations: all of them, or only their number and a total."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from decimal import Decimal
from functools import partial, reduce
from itertools import groupby, repeat
from typing import Any

from flint import fmpq

from proofs_check.terms import App, Num, Term, Var, lift, variables
from symcons.distributions.validity import require_finite
from symcons.errors import InputError
from symcons.notation.reading import as_rational, as_term, rational
from symcons.notation.text import show
from symcons.numerics.algebra import add, collected, mul
from symcons.numerics.programs import Data, X
from symcons.numerics.reals import real, term_of

MAX_OBSERVATIONS = 20_000_000
PLAIN_DECIMAL = re.compile(r"[-+]?[0-9]{1,40}(\.[0-9]{0,40})?([eE][-+]?[0-9]{1,3})?")
MAX_KEPT_EXACT = 200_000
MAX_SPELLED_OUT = 24  # a sum over more distinct observations stays one node


@dataclass(frozen=True)
class Totals:
    """`total` is the sum of `statistic`, a collected term in x, over `n` observations."""

    n: Term
    total: Term
    statistic: Term


def _count(value: Any, name: str) -> Term:
    count = as_term(value)
    if not variables(count) and not ((whole := rational(count)) is not None and whole.denominator == 1 and whole >= 0):
        raise InputError(f"{name} must be a whole number, not {show(count)[:40]}")
    return collected(count)


def as_totals(n: Any, total: Any, statistic: Any, parameter: Var) -> Totals:
    count, amount, summand = _count(n, "n"), as_term(total), as_term(statistic)
    require_finite(amount, "total")
    if parameter.name in variables(count, amount):
        raise InputError(f"n and total cannot hold the parameter {parameter.name}")
    if variables(summand) != {X.name}:
        raise InputError(f"statistic must be a formula in x, not {show(summand)[:40]}")
    return Totals(count, collected(amount), collected(summand))


def category_counts(size: int, n: Any, total: Any, observations: tuple[Any, ...] | None) -> tuple[Term, ...]:
    """How often each of 0, ..., size - 1 was observed. `total` lists the counts."""
    if observations is not None:
        data = tallied(observations)
        if strays := [value for value in data.values if value.q != 1 or not 0 <= value < size]:
            raise InputError(f"the categories are 0 to {size - 1}, but an observation is {strays[0]}")
        found = dict(zip(map(int, data.values), data.counts))
        return tuple(lift(found.get(category, 0)) for category in range(size))
    listed = isinstance(total, Iterable) and not isinstance(total, str)
    counts = tuple(_count(count, "a count") for count in total) if listed else ()
    if len(counts) != size:
        raise InputError(f"total must list the counts of the {size} categories")
    if not variables(*counts) and add(*counts) != _count(n, "n"):
        raise InputError(f"the counts sum to {show(add(*counts))}, not to n = {n}")
    return counts


def exact(value: Any) -> fmpq:
    """`as_rational`, with the common kinds taken directly, since there may be millions."""
    if type(value) is int or type(value) is bool:
        return fmpq(int(value))
    if type(value) is float and math.isfinite(value):
        return fmpq(*Decimal(repr(value)).as_integer_ratio())
    if type(value) is str and PLAIN_DECIMAL.fullmatch(value):
        return fmpq(*Decimal(value).as_integer_ratio())
    return value if type(value) is fmpq else fmpq(*as_rational(value, "an observation").as_integer_ratio())


def as_sequence(data: Any) -> tuple[Any, ...]:
    if isinstance(data, str | bytes | Mapping) or not isinstance(data, Iterable):
        raise InputError(f"data must be a list of numbers, not {type(data).__name__}")
    if isinstance(data, Sized) and len(data) > MAX_OBSERVATIONS:
        raise InputError(f"data may hold {MAX_OBSERVATIONS:,} observations at most; pass n= and total= instead")
    return tuple(data.tolist() if hasattr(data, "tolist") else data)


class Converted(Sequence[fmpq]):
    """Floats that are made exact as they are read. A million rationals would take three times the memory."""

    def __init__(self, floats: list[float]) -> None:
        self.floats = floats

    def __len__(self) -> int:
        return len(self.floats)

    def __getitem__(self, place: Any) -> Any:
        return list(map(exact, self.floats[place])) if isinstance(place, slice) else exact(self.floats[place])

    def __iter__(self) -> Iterator[fmpq]:
        return map(exact, self.floats)


def tallied(observations: tuple[Any, ...]) -> Data:
    plain = set(map(type, observations)) <= {int, float, bool}
    if plain and not all(value - value == 0 for value in observations):
        raise InputError("every observation must be a finite number, not NaN or infinity")
    values, counts = [], []
    for value, run in groupby(sorted(observations if plain else map(exact, observations))):
        values.append(value)
        counts.append(len(list(run)))
    return Data(Converted(values) if plain and len(values) > MAX_KEPT_EXACT else list(map(exact, values)), counts)


def _exact_values(term: Term, variable: Var, data: Data) -> Iterable[fmpq] | None:
    """The value at each observation, if the term keeps rationals rational and their denominators few."""
    if not isinstance(term, App):
        return data.values if term == variable else repeat(real(term)) if isinstance(term, Num) else None
    args = [values for arg in term.args if (values := _exact_values(arg, variable, data)) is not None]
    match term:
        case _ if len(args) < len(term.args):
            return None
        case App("+" | "*" as head):
            return reduce(partial(map, operator.add if head == "+" else operator.mul), args)
        case App("**", (_, Num(count))) if count in range(2, 16):
            return map(pow, args[0], repeat(int(count)))
        case App("Abs"):
            return map(abs, args[0])
    return None


def summed(statistic: Term, variable: Var, data: Data) -> Term:
    """The sum of a collected term over the observations, as an exact number where it is plainly rational."""
    if (values := _exact_values(statistic, variable, data)) is not None:
        if statistic not in data.sums:
            data.sums[statistic] = sum(map(operator.mul, values, data.counts), fmpq(0))
        return term_of(data.sums[statistic])
    if len(data.values) > MAX_SPELLED_OUT:
        return App("total", (collected(statistic, variable, data), data))
    each = (collected(statistic, variable, term_of(value)) for value in data.values)
    return add(*map(mul, map(lift, data.counts), each))
