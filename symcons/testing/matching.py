"""A floating-point implementation against a formula's exact values."""

import contextlib
import itertools
import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import hypothesis

from symcons.errors import InputError, Undecided
from symcons.notation.reading import as_list, as_term, is_sympy
from symcons.notation.symbolic import to_sympy
from symcons.results.enclosure import Enclosure
from symcons.results.formula import Formula
from symcons.testing.points import SIMPLE, Point, holds, points, read_hypotheses, variable_order

SIMPLE_POINTS = 300


class Mismatch(AssertionError):
    """`arguments` is the input at which the function is wrong."""

    def __init__(self, arguments: dict[str, float], found: str, expected: float) -> None:
        call = ", ".join(f"{name}={value!r}" for name, value in arguments.items())
        super().__init__(f"at {call} the function {found}, but the formula is {expected!r}")
        self.arguments = arguments


def assert_matches(
    function: Callable[..., Any], formula: Any, rel: float = 1e-9, abs: float = 1e-12, *,
    given: Any = (), integers: Any = (), scale: float = 1e12, examples: int = 300,
) -> None:  # fmt: skip
    """Call `function` with the formula's symbols as keywords, and fail at the simplest input where the two differ.

    `formula` is a `Formula`, text or SymPy. The inputs are the points where it holds and is defined, narrowed by
    `given`, with magnitudes from `1/scale` to `scale`. They are the same on every run.
    """
    __tracebackhide__ = True
    if not isinstance(formula, Formula):
        formula = Formula(formula if is_sympy(formula) else to_sympy(as_term(formula)))
    if formula.expr.is_Matrix:
        raise InputError("a matrix has no single value; match one entry at a time, as in formula.expr[0, 0]")
    links, whole = [*formula.conditions, *read_hypotheses(given)], [*formula.integers, *as_list(integers)]
    names = sorted(symbol.name for symbol in formula.expr.free_symbols)
    compared = 0

    def compare(point: Point) -> None:
        nonlocal compared
        arguments = {name: int(value) if name in whole else float(value) for name, value in point.items()}
        exact = {name: Fraction(value) for name, value in arguments.items()}
        if holds(links, exact) and (expected := _expected(formula, exact)) is not None:
            compared += 1
            _assert_close(function, {name: arguments[name] for name in names}, expected, rel, abs)

    strategy = points(links, whole, names, scale=scale)
    try:
        for point in itertools.islice(_simple_points(variable_order(links, whole, names), whole), SIMPLE_POINTS):
            compare(point)
        _search(strategy, compare, examples)
    except Mismatch as mismatch:
        raise mismatch.with_traceback(None) from mismatch.__cause__
    if not compared:
        raise InputError("no point was found where the formula is defined and its hypotheses hold")


def _simple_points(names: list[str], integers: list[str]) -> Iterator[Point]:
    """The points with simple coordinates, the simplest first. Shrinking alone can stop short of them."""
    for size in range(len(SIMPLE)):
        for places in itertools.product(range(size + 1), repeat=len(names)):
            point = {name: SIMPLE[place] for name, place in zip(names, places)}
            if max(places, default=0) == size and all(point[name].denominator == 1 for name in integers):
                yield point


def _search(strategy: Any, compare: Callable[[Point], None], examples: int) -> None:
    @hypothesis.settings(
        max_examples=examples, derandomize=True, database=None, deadline=None, report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck), verbosity=hypothesis.Verbosity.quiet,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
    )  # fmt: skip
    @hypothesis.given(strategy)
    def agrees(point: Point) -> None:
        compare(point)

    with contextlib.suppress(hypothesis.errors.Unsatisfiable):
        agrees()


def _expected(formula: Formula, point: Point) -> float | None:
    """The float nearest to the formula's value, or None where it has none."""
    try:
        value = formula.at(point, digits=20)
    except (Undecided, InputError):
        return None
    if not isinstance(value, Enclosure):
        return value
    certain = value.ball.rel_accuracy_bits() > 53 or float(value.ball.rad()) == 0
    return float(value.ball.mid()) if certain else None


def _assert_close(
    function: Callable[..., Any], arguments: dict[str, float], expected: float, rel: float, abs: float
) -> None:
    try:
        got = function(**arguments)
    except (ArithmeticError, ValueError) as error:
        if isinstance(error, OverflowError) and math.isinf(expected):
            return
        raise Mismatch(arguments, f"raises {error!r}", expected) from error
    if isinstance(got, complex):  # as a negative float to a fractional power is
        raise Mismatch(arguments, f"gives {got!r}", expected)
    if not math.isclose(float(got), expected, rel_tol=rel, abs_tol=abs):
        raise Mismatch(arguments, f"gives {float(got)!r}", expected)
