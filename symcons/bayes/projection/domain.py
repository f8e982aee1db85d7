"""Where a law has its mass, and whether a prior keeps to the model's parameter space."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import islice, product
from typing import Any

import sympy

from proofs_check.terms import App, Num, Var, subterms
from symcons.bayes.posterior_prior import check_prior
from symcons.bayes.projection.points import Point
from symcons.bayes.projection.ranges import bounds
from symcons.bayes.projection.signs import probes, strict_sign
from symcons.bayes.projection.support import Piece, components, integer_run, union
from symcons.distributions.laws import Distribution, Named, PointMass, Scalar, Typed
from symcons.errors import InputError, Undecided
from symcons.notation.symbolic import to_sympy
from symcons.notation.text import show
from symcons.numerics.algebra import ZERO
from symcons.numerics.integrands import Integrand
from symcons.numerics.measures import measure_of
from symcons.numerics.reals import term_of

ROUGH = ("Abs", "Min", "Max", "floor", "ceiling")


def support(law: Distribution) -> list[Piece]:
    """Every interval that meets the inside of a piece has positive mass, and nothing outside the pieces has any."""
    return union(piece for _, part in components(law) for piece in _pieces(part))


def _pieces(law: Scalar | PointMass) -> list[Piece]:
    if isinstance(law, PointMass):
        return [Piece(point := Point.of(law.point), point)]
    whole = Piece(Point.of(law.low), Point.of(law.high))
    if isinstance(law, Named) and not law.discrete:
        return [whole]
    if law.discrete:
        x = sympy.Symbol(law.variable, real=True)
        density = to_sympy(law.density, {law.variable: x})
        return [part for piece in integer_run(whole.low, whole.high) for part in _charged(law, density, x, piece)]
    return [stretch for part in measure_of(law).parts for piece in part.pieces for stretch in _positive(law, piece)]


def _positive(law: Scalar, integrand: Integrand) -> list[Piece]:
    """Between its kinks, a nonnegative formula is zero throughout, or else only at isolated points."""
    if any(isinstance(part, App) and part.head in ROUGH for part in subterms(integrand.term)):
        raise Undecided(f"{law} could not be shown positive on its range; write its pieces as a Mixture")
    return (
        [] if integrand.term == ZERO else [Piece(Point.of(term_of(integrand.low)), Point.of(term_of(integrand.high)))]
    )


def _charged(law: Scalar, density: Any, x: Any, piece: Piece) -> list[Piece]:
    """The part of an atom, or of a run of integers, that has mass."""
    if piece.is_atom:
        if (value := density.subs(x, piece.low.exact)).is_nonnegative is not True:
            raise InputError(f"{law} has the mass {value} at {piece.low.math().text}")
        return [piece] * (value != 0)
    if isinstance(law, Named):  # positive throughout, unless a parameter puts all mass at one end
        if density.subs(x, piece.low.exact + 1) != 0:
            return [piece]
        return [
            part for end in (piece.low, piece.high) if end.finite for part in _charged(law, density, x, Piece(end, end))
        ]
    if piece.low.finite and density.subs(x, piece.low.exact) == 0:
        return _charged(law, density, x, Piece(piece.low + Fraction(1), piece.high, True)) if density != 0 else []
    counter = sympy.Dummy(integer=True, nonnegative=True)
    if (
        density.subs(x, piece.low.exact + counter if piece.low.finite else x).is_positive
        or strict_sign(density, x, piece) > 0
    ):
        return [piece]
    raise Undecided(f"{law} could not be shown positive on its range; write its pieces as a Mixture")


def check_parameter_space(model: Distribution, priors: Mapping[str, Distribution]) -> None:
    """Each parameter's prior must be a law, with no mass where the model is none."""
    for name, prior in priors.items():
        check_prior(model, prior, Var(name))
    for term in model.integers:
        whole = {name: sympy.Symbol(name, integer=_are_integers(support(law)) or None) for name, law in priors.items()}
        if not to_sympy(term, whole).is_integer:
            raise InputError(f"the prior has mass outside the parameter space: {show(term)} must be an integer")
    for _, part in components(model):
        supports = {sympy.Symbol(name, real=True): support(priors[name]) for name in sorted(part.symbols)}
        if isinstance(part, Typed) and supports:
            _check_density(part, supports)
        elif isinstance(part, Named) and not all(isinstance(term, Num | Var) for term in part.parameters.values()):
            _check_parameters(part, supports)


def _are_integers(pieces: Sequence[Piece]) -> bool:
    return all(piece.integers or (piece.is_atom and piece.low.exact.is_integer) for piece in pieces)


def _samples(supports: Mapping[Any, Sequence[Piece]], count: int) -> Iterator[dict[Any, Point]]:
    """Points around which the prior has mass."""
    axes = [[point for piece in pieces for point in islice(probes(piece), count)] for pieces in supports.values()]
    return (dict(zip(supports, point)) for point in product(*axes))


def _place(point: Mapping[Any, Point]) -> str:
    return ", ".join(f"{symbol} = {value.math().text}" for symbol, value in point.items())


def _check_parameters(law: Named, supports: Mapping[Any, Sequence[Piece]]) -> None:
    for point in _samples(supports, 20 if len(supports) == 1 else 5):
        for term in law.parameters.values():
            value = to_sympy(term, {symbol.name: at.exact for symbol, at in point.items()})
            if value.is_finite and value.is_real is False:
                raise InputError(
                    f"the prior has mass outside the parameter space: {show(term)} is undefined at {_place(point)}"
                )


def _check_density(law: Typed, supports: Mapping[Any, Sequence[Piece]]) -> None:
    """A typed density is taken on trust unless it is found negative."""
    x = sympy.Symbol(law.variable, real=True)
    named = {symbol.name: symbol for symbol in (*supports, x)}
    density, low, high = (to_sympy(term, named) for term in (law.density, law.low, law.high))
    for point in _samples(supports, 40 if len(supports) == 1 else 5):
        exact = {symbol: at.exact for symbol, at in point.items()}
        space = Piece(Point.of(low.subs(exact)), Point.of(high.subs(exact)), law.discrete)
        box = {symbol: at.range for symbol, at in point.items()}
        for probe in islice(probes(space), 7 * (space.low < space.high)):
            if bounds(density, {**box, x: probe.range}).sign < 0:
                where = _place({**point, x: probe})
                raise InputError(f"the prior has mass outside the parameter space: {law} is negative at {where}")
