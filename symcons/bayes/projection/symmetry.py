"""Symmetries of the truth, which make a location model's divergence symmetric."""

from typing import Any

import sympy

from symcons.bayes.projection.likelihood import is_even_and_falling
from symcons.bayes.projection.points import Point, vanishes
from symcons.bayes.projection.support import components, hull
from symcons.bayes.projection.truth import Truth
from symcons.distributions.laws import Named, Scalar
from symcons.notation.symbolic import to_sympy


def centre_of_symmetry(truth: Truth) -> Point | None:
    """Where the law is seen to be its own mirror image."""
    x, every = sympy.Symbol("x", real=True), list(components(truth.law))
    parts = [(to_sympy(w), p) for w, p in every if isinstance(p, Scalar) and (p.normalised or len(every) == 1)]
    forms = {(w * to_sympy(p.density, {p.variable: x}), to_sympy(p.low), to_sympy(p.high)) for w, p in parts}
    if truth.discrete or len(forms) < len(every):
        return None
    centre = _possible_centre(truth)
    symmetric = all(any(_mirrors(form, other, x, 2 * centre) for other in forms) for form in forms)
    return Point.of(centre) if symmetric else None


def single_peak(truth: Truth) -> Point | None:
    """The centre, when the density is symmetric about it, and falls away from it or is flat."""
    centre, shape = centre_of_symmetry(truth), truth.shape
    if centre is None or shape is None:
        return None
    on_line = (shape.low, shape.high) == (-sympy.oo, sympy.oo)
    falls = on_line and is_even_and_falling(shape.log_density, shape.x, centre.exact)
    return centre if falls or not shape.log_density.has(shape.x) else None


def _possible_centre(truth: Truth) -> Any:
    span = hull(truth.support)
    if span.low.finite and span.high.finite:
        return (span.low.exact + span.high.exact) / 2
    named = [part for _, part in components(truth.law) if isinstance(part, Named)]
    places = [to_sympy(part.parameters[key]) for part in named for key in ("loc", "mean") if key in part.parameters]
    return sum(places) / len(places) if places else sympy.S.Zero


def _mirrors(first: tuple[Any, ...], second: tuple[Any, ...], x: Any, total: Any) -> bool:
    """Each is a density with its two ends."""
    return (total - first[2], total - first[1]) == second[1:] and vanishes(first[0].subs(x, total - x) - second[0])
