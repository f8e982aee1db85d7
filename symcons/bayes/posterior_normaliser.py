"""The constant of a typed model, as one formula over the range of the prior."""

from functools import lru_cache, reduce
from typing import Any, NamedTuple

from flint import fmpq

from proofs_check.terms import Relation, Term, Var, variables
from symcons.distributions.laws import Distribution, Mixture, Scalar
from symcons.errors import InputError, Undecided
from symcons.notation.reading import as_term
from symcons.numerics.kinks import point_between
from symcons.numerics.measures import Kind, Span, in_x, measure_of
from symcons.numerics.reals import Real, compare, floor, larger, real, smaller, term_of
from symcons.numerics.signs import fault


class Reach(NamedTuple):
    """The least interval of the parameter that holds all of the prior's mass."""

    parameter: Var
    low: Real
    high: Real
    bounds: tuple[Relation, ...]


def _lacks_constant(model: Distribution) -> bool:
    if isinstance(model, Mixture):
        return any(map(_lacks_constant, model.parts))
    return isinstance(model, Scalar) and not model.normalised


@lru_cache(maxsize=64)
def reach_of(model: Distribution, prior: Distribution, parameter: Var) -> Reach | None:
    """None if the model needs no constant, or the prior has free symbols."""
    if not _lacks_constant(model) or prior.symbols:
        return None
    parts = measure_of(prior).parts
    reached = [end for part in parts if part.kind is not Kind.DENSITY for end in (part.low, part.high)]
    approached = [end for p in parts if p.kind is Kind.DENSITY for piece in p.pieces for end in (piece.low, piece.high)]
    low, high = (reduce(extreme, reached + approached) for extreme in (smaller, larger))
    bounds = (
        Relation(parameter, op + "=" * any(not compare(end, point) for point in reached), term_of(end))
        for end, op in ((low, ">"), (high, "<"))
        if not isinstance(end, float)
    )
    return Reach(parameter, low, high, tuple(bounds))


def _check_sign(law: Scalar, reach: Reach) -> None:
    """Refuse a density that the parameter is seen to make negative, as a negative ratio does in a power series."""
    if variables(law.low, law.high) or law.symbols != {reach.parameter.name} or not compare(reach.low, reach.high):
        return
    span = Span(real(law.low), real(law.high))
    middle = real(point_between(span.low, span.high))
    for point in filter(span.holds, [fmpq(floor(middle) + step) for step in (0, 1)] if law.discrete else [middle]):
        found = fault(in_x(law.density_at(term_of(point)), reach.parameter.name), reach.low, reach.high)
        if found and found[1] == "negative":
            raise InputError(f"{law.math().text} is negative at {reach.parameter.name} = {found[0]:.6g}")


def normalised_density(law: Scalar, x: Var, reach: Reach | None) -> Term:
    """The density at `x`, divided by its total."""
    if law.normalised:
        return law.density_at(x)
    from symcons.calculus.expectations import closed_integral, closed_sum

    given = [constraint for constraint in law.constraints if variables(constraint.left, constraint.right)]
    if reach:
        _check_sign(law, reach)
        given += reach.bounds
    unknown = Undecided(f"the normalising constant of {law.math().text} has no closed form that is known")
    try:
        total = (closed_sum if law.discrete else closed_integral)(law.density, law.variable, law.low, law.high, given)
        constant = as_term(total.args[0].expr if total.is_Piecewise else total)
    except (Undecided, InputError):
        raise unknown from None
    partial = reach and total.is_Piecewise and _restricts(total.args[0].cond, reach.parameter)
    if total.is_infinite or (partial and total.args[-1].expr.is_infinite):
        raise InputError(f"{law.math().text} has no finite total on a part of the prior's range")
    if partial:
        raise unknown
    return law.density_at(x) / constant


def _restricts(condition: Any, parameter: Var) -> bool:
    """Whether the condition leaves out more of the parameter's values than single points."""
    import sympy

    clauses = (clause for clause in sympy.And.make_args(condition) if not isinstance(clause, sympy.Ne))
    return any(clause.free_symbols == {sympy.Symbol(parameter.name)} for clause in clauses)
