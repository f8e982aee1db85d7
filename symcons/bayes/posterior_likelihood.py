"""The likelihood of a sample, from the density of the model."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from flint import fmpq

from proofs_check.terms import App, Term, Var, variables
from symcons.bayes.posterior_sample import Totals, summed
from symcons.distributions.laws import Distribution, Mixture, PointMass, Scalar, fresh
from symcons.errors import InputError, Undecided
from symcons.notation.reading import as_term
from symcons.notation.text import show
from symcons.numerics.algebra import ONE, ZERO, add, collected, depends, exp, logabs, mul, power
from symcons.numerics.measures import Span, in_x
from symcons.numerics.programs import Data, X
from symcons.numerics.reals import Real, compare, real, term_of
from symcons.numerics.separation import Separated, readable, separated
from symcons.numerics.signs import nonnegative_ranges

Ranges = list[tuple[Real, Real]]
EVERYWHERE: Ranges = [(-math.inf, math.inf)]


@dataclass(frozen=True)
class Likelihood:
    """On `ranges` of the parameter, its log is `kernel` plus `constant`; elsewhere it is 0.

    The constant is free of the parameter, and is None where a total does not determine it.
    """

    parameter: Var
    kernel: Separated
    constant: Term | None
    ranges: Ranges

    def factor(self) -> Term:
        """exp(kernel), in X. Logs become powers, so that the term has a value where the likelihood is 0."""
        factors = [
            power(App("Abs", statistic.args), coefficient)
            if isinstance(statistic, App) and statistic.head == "logabs"
            else exp(mul(coefficient, statistic))
            for statistic, coefficient in self.kernel.items()
        ]
        return in_x(mul(*factors), self.parameter.name)


class Form(NamedTuple):
    """A normalised density in `variable`, and its log by statistics of that variable."""

    variable: Var
    density: Term
    statistics: Separated


def _normalised(law: Scalar, x: Var) -> Term:
    if law.normalised:
        return law.density_at(x)
    from symcons.calculus.expectations import closed_integral, closed_sum

    given = [constraint for constraint in law.constraints if variables(constraint.left, constraint.right)]
    try:
        total = (closed_sum if law.discrete else closed_integral)(law.density, law.variable, law.low, law.high, given)
        return law.density_at(x) / as_term(total.args[0].expr if total.is_Piecewise else total)
    except (Undecided, InputError):
        raise Undecided(f"the normalising constant of {law.math().text} has no closed form that is known") from None


def _parts(model: Distribution, weight: Term = ONE) -> list[tuple[Term, Scalar | PointMass]]:
    if isinstance(model, Mixture):
        return [pair for w, part in zip(model.weights, model.parts) for pair in _parts(part, weight * w)]
    if isinstance(model, Scalar | PointMass):
        return [(weight, model)]
    raise InputError(f"{model.math().text} is not a model for real observations")


@lru_cache(maxsize=64)
def _form(model: Distribution, chosen: tuple[int, ...] = (0,)) -> Form:
    """The density that the chosen parts of the model add up to."""
    x, parts = Var(fresh("x", model.symbols)), _parts(model)
    each = (w if isinstance(law, PointMass) else w * _normalised(law, x) for w, law in (parts[i] for i in chosen))
    density = add(*map(collected, each))
    return Form(x, density, separated(logabs(density), x))


def _likelihood(parameter: Var, logs: list[Term], complete: bool, ranges: Ranges) -> Likelihood:
    kernel = separated(add(*logs), parameter)
    constant = kernel.pop(ONE, ZERO)
    return Likelihood(parameter, kernel, constant if complete else None, ranges)


def from_totals(model: Distribution, parameter: Var, totals: Totals) -> Likelihood:
    if not isinstance(model, Scalar) or parameter.name in variables(model.low, model.high):
        raise InputError(f"a total does not determine the likelihood of {model.math().text}: pass data=")
    x, _, statistics = _form(model)
    given = {s: c for s, c in separated(collected(totals.statistic, X, x), x).items()}
    known = {ONE: totals.n}
    if len(moving := [s for s in given if s != ONE]) == 1:
        offset = mul(totals.n, given.get(ONE, ZERO))
        known[moving[0]] = collected((totals.total - offset) / given[moving[0]])
    needed = [s for s, c in statistics.items() if s not in known and (depends(s, parameter) or depends(c, parameter))]
    if len(needed) == 1 and not depends(needed[0], parameter) and not statistics.keys() & (known.keys() - {ONE}):
        wanted = show(readable(collected(needed[0], x, X), positive=True))
        raise InputError(
            f"{model.math().text} needs the sum of {wanted}: pass it with statistic={wanted!r}, or pass data="
        )
    if needed:
        raise InputError(
            f"the sum of {show(readable(totals.statistic))} does not determine the likelihood of {model.math().text}: pass data="
        )
    _check_totals(model, totals)
    logs = [mul(c, known[s]) for s, c in statistics.items() if s in known]
    return _likelihood(parameter, logs, len(logs) == len(statistics), EVERYWHERE)


def _check_totals(model: Scalar, totals: Totals) -> None:
    n, total = real(totals.n), real(totals.total)
    if variables(totals.n, totals.total):
        return
    least, most = (real(end) for end in (model.low, model.high)) if totals.statistic == X else (-math.inf, math.inf)
    if totals.statistic != X and nonnegative_ranges(totals.statistic, -math.inf, math.inf) == EVERYWHERE:
        least = fmpq(0)
    bounds = [
        fmpq(0)
        if not n
        else side * math.inf
        if isinstance(end, float) or variables(term_of(end))
        else end * n
        if type(end) is fmpq
        else real(end * totals.n)
        for end, side in ((least, -1), (most, 1))
    ]
    fractional = model.discrete and totals.statistic == X and not (type(total) is fmpq and total.q == 1)
    if fractional or not Span(*bounds).holds(total):
        ends = " to ".join(show(term_of(bound)) for bound in bounds)
        raise InputError(
            f"{n} observations of {model.math().text} cannot have the total {show(totals.total)[:40]}: "
            f"it is {'an integer' if model.discrete and totals.statistic == X else 'a number'} from {ends}"
        )


def _possible(law: Scalar | PointMass, value: fmpq) -> bool:
    """Whether the part can give the value, as far as ends without symbols tell."""
    if isinstance(law, PointMass):
        return not compare(real(law.point), value)
    low, high = (side if variables(end) else real(end) for end, side in ((law.low, -math.inf), (law.high, math.inf)))
    return Span(low, high).holds(value) and not (law.discrete and value.q != 1)


def _groups(model: Distribution, data: Data) -> dict[tuple[int, ...], Data]:
    """The observations, by the parts of the model that can give them. Where an atom can, no density counts."""
    laws = [law for _, law in _parts(model)]
    if isinstance(model, Scalar):
        odd = [value for value in data.values if value.q != 1][:1] if model.discrete else []
        sources = {value: (0,) * _possible(model, value) for value in (data.values[0], data.values[-1], *odd)}
    elif any(variables(*((law.point,) if isinstance(law, PointMass) else (law.low, law.high))) for law in laws):
        raise Undecided("a mixture whose parts have supports that move with the parameter is not supported as a model")
    else:
        sources = {}
        for value in data.values:
            able = [i for i, law in enumerate(laws) if _possible(law, value)]
            sources[value] = tuple([i for i in able if getattr(laws[i], "discrete", True)] or able)
    for value, chosen in sources.items():
        if not chosen:
            raise InputError(f"{model.math().text} cannot give the observation {float(value):.15g}")
    if isinstance(model, Scalar):
        return {(0,): data}
    rows: dict[tuple[int, ...], list[tuple[fmpq, int]]] = {}
    for row in zip(data.values, data.counts):
        rows.setdefault(sources[row[0]], []).append(row)
    return {chosen: Data(*zip(*each)) for chosen, each in rows.items()}


def _allowed(model: Distribution, parameter: Var, data: Data) -> Ranges:
    """The values of the parameter at which the support holds every observation."""
    ranges = EVERYWHERE
    if isinstance(model, Scalar):
        for end, gap in (
            (model.low, term_of(data.values[0]) - model.low),
            (model.high, model.high - term_of(data.values[-1])),
        ):
            if depends(end, parameter):
                solved = (
                    None
                    if variables(end) != {parameter.name}
                    else [nonnegative_ranges(collected(gap, parameter, X), *r) for r in ranges]
                )
                if solved is None or None in solved:
                    raise Undecided(
                        f"cannot solve for the values of {parameter.name} at which {show(end)} passes an observation"
                    )
                ranges = [piece for pieces in solved for piece in pieces or ()]
    return ranges


def from_data(model: Distribution, parameter: Var, data: Data) -> Likelihood:
    if not data.values:
        return Likelihood(parameter, {}, ZERO, EVERYWHERE)
    logs = []
    for chosen, group in _groups(model, data).items():
        x, _, statistics = _form(model, chosen)
        logs += [mul(coefficient, summed(statistic, x, group)) for statistic, coefficient in statistics.items()]
    return _likelihood(parameter, logs, True, _allowed(model, parameter, data))
