"""Strategies for exact numbers, and for points that meet hypotheses."""

import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from hypothesis import assume, strategies as st

from proofs_check.balls import ball, enclose, precision
from proofs_check.terms import Num, Relation, substitute, variables
from symcons.notation.reading import COMPARE, as_list, as_relations, rational

Point = dict[str, Fraction]
SIMPLE = tuple(map(Fraction, ("0", "1", "2", "1/2", "-1", "3", "1/4", "3/4", "-2", "10", "1/10", "-1/2")))


def numbers(
    low: Fraction | float = -math.inf, high: Fraction | float = math.inf, *, integer: bool = False, scale: float = 1e12
) -> st.SearchStrategy[Fraction]:
    """Fractions from `low` to `high`: simple values, the ends, and those `1/scale` to `scale` from 0 or an end."""
    decades = round(math.log10(scale))
    sizes = st.builds(
        lambda exponent, digits: Fraction(digits, 10 ** len(str(digits)) // 10) * Fraction(10) ** exponent,
        st.integers(-decades, max(decades - 1, 0)),
        st.integers(1, 99),
    )
    ends = [Fraction(end) for end in (low, high) if abs(end) != math.inf]
    origin = Fraction(min(max(0, low), high))
    width = Fraction(high) - Fraction(low) if len(ends) == 2 else None

    def inward(start: tuple[Fraction, int], size: Fraction) -> Fraction:
        place, sign = start
        return place + sign * (size if width is None or size <= width else width / (1 + size))

    starts = [(origin, 1)] * (origin < high) + [(origin, -1)] * (origin > low)
    starts += [(end, 1 if end == low else -1) for end in ends]
    choices = st.one_of(
        st.sampled_from([x for x in (*SIMPLE, *ends) if low <= x <= high]),
        st.builds(
            lambda start, k: inward(start, Fraction(k, 100) * (width or 10)),
            st.sampled_from(starts),
            st.integers(1, 99),
        ),
        st.builds(inward, st.sampled_from(starts), sizes),
    )
    if integer:
        choices = choices.map(lambda x: Fraction(max(math.floor(x), math.ceil(low) if low > -math.inf else -math.inf)))
    return choices.filter(lambda x: low <= x <= high)


def _difference(link: Relation, at: Mapping[str, Fraction]) -> Any:
    """Left side minus right: a fraction where that is exact, else a ball."""
    difference = link.left - link.right
    exact = rational(substitute(difference, {name: Num(value) for name, value in at.items()}))
    if exact is not None:
        return exact
    with precision(128):
        return enclose(difference, {name: ball(value) for name, value in at.items()})


def holds(links: Iterable[Relation], at: Mapping[str, Fraction]) -> bool:
    """Whether every relation is certainly true at the point."""
    return all(COMPARE[link.op](_difference(link, at), 0) for link in links)


def linear_range(name: str, links: Sequence[Relation], drawn: Point) -> tuple[Fraction | float, Fraction | float]:
    """Where the hypotheses that are linear in `name` put it, given the values drawn so far."""
    lows: list[Fraction | float] = [-math.inf]
    highs: list[Fraction | float] = [math.inf]
    for link in links:
        if link.op == "!=" or variables(link.left, link.right) - drawn.keys() != {name}:
            continue
        values = [_difference(link, drawn | {name: Fraction(x)}) for x in (0, 1, 3)]
        if not all(isinstance(v, Fraction) or math.isfinite(v) for v in values):
            continue
        at_0, at_1, at_3 = (v if isinstance(v, Fraction) else Fraction(float(v)) for v in values)
        slope = at_1 - at_0
        if not slope or abs(at_3 - at_0 - 3 * slope) > abs(slope) / 10**9:
            continue
        from_above = (slope > 0) == (link.op in ("<", "<="))
        for side in (lows, highs) if link.op == "==" else (highs if from_above else lows,):
            side.append(-at_0 / slope)
    return max(lows), min(highs)


def _fits(links: Sequence[Relation], drawn: Point, name: str, value: Fraction) -> bool:
    return holds(links, drawn | {name: value})


def read_hypotheses(given: Any) -> list[Relation]:
    return [link for hypothesis in as_list(given) for link in as_relations(hypothesis)]


def variable_order(links: Sequence[Relation], integers: Sequence[str], names: Sequence[str]) -> list[str]:
    mentioned = [name for link in links for name in sorted(variables(link.left, link.right))]
    return list(dict.fromkeys([*integers, *mentioned, *names]))


def points(given: Any = (), integers: Any = (), names: Any = (), *, scale: float = 1e12) -> st.SearchStrategy[Point]:
    """Dictionaries from name to `Fraction` that meet the hypotheses. `names` adds variables that are free of them."""
    links, whole = read_hypotheses(given), as_list(integers)
    order = variable_order(links, whole, as_list(names))

    @st.composite
    def point(draw: st.DrawFn) -> Point:
        drawn: Point = {}
        for name in order:
            low, high = linear_range(name, links, drawn)
            assume(low <= high)
            settled = [link for link in links if variables(link.left, link.right) - drawn.keys() == {name}]
            values = numbers(low, high, integer=name in whole, scale=scale)
            drawn[name] = draw(values.filter(partial(_fits, settled, drawn, name)))
        assume(holds(links, drawn))
        return drawn

    return point()
