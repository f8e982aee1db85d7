"""Relations between sums, integrals or means, reduced to relations between their terms."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import sympy
from sympy.core.function import AppliedUndef

from proofs_check.terms import Relation, lift
from symcons.documents.algebra import INTEGRAL, SUM, Algebra, Total
from symcons.notation.symbolic import from_sympy


class Summand(NamedTuple):
    """What sums to a difference of two sides, the bounds on its variables, and that its range runs upwards."""

    expr: Any
    bounds: list[Relation]
    orientation: Any


def summands(left: Any, right: Any, algebra: Algebra) -> Iterator[Summand]:
    """If one of these keeps its sign throughout its range, `left - right` has that sign."""
    if isinstance(left, sympy.exp) and isinstance(right, sympy.exp):
        left, right = left.exp, right.exp
    yield from filter(None, [_merged(algebra.expanded(left - right))])
    yield from _tangents(left - right, algebra)


def _merged(difference: Any) -> Summand | None:
    """For a difference that is linear in totals over one range."""
    every = difference.atoms(Total)
    totals = [total for total in every if not any(other != total and other.has(total) for other in every)]
    ranges = {total.args[2:] for total in totals}
    if len(ranges) != 1:
        return None
    ((low, high, kind),) = ranges
    x = max((total.args[1] for total in totals), key=str)
    stand_ins = {total: sympy.Dummy() for total in totals}
    linear = difference.xreplace(stand_ins)
    slopes = {total: linear.diff(stand_in) for total, stand_in in stand_ins.items()}
    rest = linear.xreplace(dict.fromkeys(stand_ins.values(), 0))
    if any(slope.has(*stand_ins.values()) for slope in slopes.values()) or ((high - low).is_infinite and rest != 0):
        return None
    summand = sum(slope * total.args[0].xreplace({total.args[1]: x}) for total, slope in slopes.items())
    op = "<=" if kind == SUM else "<"
    bounds = [Relation(from_sympy(a), op, from_sympy(b)) for a, b in ((low, x), (x, high)) if not (a - b).is_infinite]
    orientation = sympy.true if kind == SUM or low.has(AppliedUndef) else low <= high
    return Summand(summand + rest / _size(low, high, kind), bounds, orientation)


def _size(low: Any, high: Any, kind: Any) -> Any:
    return high - low + (1 if kind == SUM else 0)


def _tangents(difference: Any, algebra: Algebra) -> Iterator[Summand]:
    """Jensen's argument: the deviations from a mean sum to 0, so the tangent at the mean may be taken away."""
    totals = sorted(difference.atoms(Total), key=str)
    for total in totals if len({total.args[1:] for total in totals}) == 1 else ():
        datum, x, low, high, kind = total.args
        if not isinstance(datum, AppliedUndef) or kind == INTEGRAL or (high - low).is_infinite:
            continue
        mean = sympy.Symbol("#0", positive=datum.is_positive, real=True)
        merged = _merged(algebra.expanded(difference.xreplace({total: mean * _size(low, high, kind)})))
        if merged:
            slope = merged.expr.xreplace({datum: (value := sympy.Dummy(real=True))}).diff(value).subs(value, mean)
            sign = [Relation(from_sympy(mean), ">", lift(0))] * bool(datum.is_positive)
            if not slope.has(x):
                yield merged._replace(expr=merged.expr - slope * (datum - mean), bounds=[*merged.bounds, *sign])
