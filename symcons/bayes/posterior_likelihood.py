"""The likelihood of a sample, from the density of the model."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from flint import fmpq

from proofs_check.balls import precision
from proofs_check.terms import App, Term, Var, substitute, variables
from symcons.bayes.posterior_normaliser import Reach, normalised_density
from symcons.bayes.posterior_sample import Totals, summed
from symcons.distributions.laws import Distribution, Mixture, PointMass, Scalar, fresh
from symcons.errors import InputError, Undecided
from symcons.notation.text import show
from symcons.numerics.algebra import ONE, ZERO, add, collected, depends, div, exp, logabs, mul, power, sub
from symcons.numerics.arithmetic import value_of
from symcons.numerics.measures import Span
from symcons.numerics.programs import Data, X
from symcons.numerics.readable import readable
from symcons.numerics.reals import Real, compare, real, size, term_of
from symcons.numerics.separation import Separated, separated
from symcons.numerics.signs import nonnegative_ranges

Ranges = list[tuple[Real, Real]]
EVERYWHERE: Ranges = [(-math.inf, math.inf)]


@dataclass(frozen=True)
class Likelihood:
    """On `ranges` of the parameter, its log is `kernel` plus `constant`; elsewhere it is 0.

    The constant is free of the parameter, and has a symbol for each sum that a total leaves open.
    """

    parameter: Var
    kernel: Separated
    constant: Term
    ranges: Ranges

    def factor(self, at: Term = X) -> Term:
        """exp(kernel) at a point. Logs become powers, so that the term has a value where the likelihood is 0."""
        factors = [
            power(App("Abs", statistic.args), coefficient)
            if isinstance(statistic, App) and statistic.head == "logabs"
            else exp(mul(coefficient, statistic))
            for statistic, coefficient in self.kernel.items()
        ]
        return substitute(mul(*factors), {self.parameter.name: at})


class Form(NamedTuple):
    """The log of a normalised density, by statistics of `variable`."""

    variable: Var
    statistics: Separated


def _parts(model: Distribution, weight: Term = ONE) -> list[tuple[Term, Scalar | PointMass]]:
    if isinstance(model, Mixture):
        return [pair for w, part in zip(model.weights, model.parts) for pair in _parts(part, weight * w)]
    if isinstance(model, Scalar | PointMass):
        return [(weight, model)]
    raise InputError(f"{model.math().text} is not a model for real observations")


@lru_cache(maxsize=64)
def _form(model: Distribution, reach: Reach | None, chosen: tuple[int, ...] = (0,)) -> Form:
    """The density that the chosen parts of the model add up to."""
    x, parts = Var(fresh("x", model.symbols)), _parts(model)
    present = (parts[i] for i in chosen)
    each = (w if isinstance(law, PointMass) else w * normalised_density(law, x, reach) for w, law in present)
    density = add(*map(collected, each))
    return Form(x, separated(logabs(density), x))


def _likelihood(parameter: Var, logs: list[Term], ranges: Ranges) -> Likelihood:
    kernel = separated(add(*logs), parameter)
    constant = kernel.pop(ONE, ZERO)
    return Likelihood(parameter, kernel, constant, ranges)


def _open_sum(statistic: Term, x: Var) -> Var:
    return Var(f"the sum of {_name(statistic, x)}")


def _known_sums(totals: Totals, x: Var) -> dict[Term, Term]:
    """The sum of 1, and that of the first statistic in the total, in terms of the open sums of any others."""
    given = separated(collected(totals.statistic, X, x), x)
    rest = sub(totals.total, mul(totals.n, given.pop(ONE, ZERO)))
    if not given:
        return {ONE: totals.n}
    (first, coefficient), *others = given.items()
    return {ONE: totals.n, first: div(sub(rest, add(*(mul(c, _open_sum(s, x)) for s, c in others))), coefficient)}


def _insufficient(model: Distribution) -> InputError:
    return InputError(f"a total does not determine the likelihood of {model.math().text}: pass data=")


def from_totals(model: Distribution, parameter: Var, totals: Totals, reach: Reach | None = None) -> Likelihood:
    if not isinstance(model, Scalar) or parameter.name in variables(model.low, model.high):
        raise _insufficient(model)
    x, statistics = _form(model, reach)
    if any(depends(statistic, parameter) for statistic in statistics):
        raise _insufficient(model)
    known = _known_sums(totals, x)
    logs = [mul(c, known.get(s) or _open_sum(s, x)) for s, c in statistics.items()]
    likelihood = _likelihood(parameter, logs, EVERYWHERE)
    if variables(*likelihood.kernel.values()) - model.symbols - variables(totals.n, totals.total):
        needed = [s for s, c in statistics.items() if s != ONE and depends(c, parameter)]
        if len(needed) > 1:
            raise _insufficient(model)
        wanted = _name(needed[0], x)
        raise InputError(
            f"{model.math().text} needs the sum of {wanted}: pass it with statistic={wanted!r}, or pass data="
        )
    if not variables(totals.n, totals.total):
        _check_totals(model, totals)
    return likelihood


@lru_cache(maxsize=64)
def _name(statistic: Term, x: Var) -> str:
    return show(readable(collected(statistic, x, X), positive=True))


def _fixed_support(law: Scalar) -> Span:
    """The support, as far as ends without symbols tell."""
    return Span(-math.inf if variables(law.low) else real(law.low), math.inf if variables(law.high) else real(law.high))


def _check_totals(model: Scalar, totals: Totals) -> None:
    plain, n, total = totals.statistic == X, real(totals.n), real(totals.total)
    each = _fixed_support(model) if plain else Span()
    if not plain and nonnegative_ranges(totals.statistic, -math.inf, math.inf) == EVERYWHERE:
        each = Span(fmpq(0))
    low, high = (
        fmpq(0) if not n else end if isinstance(end, float) else real(term_of(end) * totals.n) for end in each[:2]
    )
    whole = model.discrete and plain
    if not Span(low, high).holds(total) or (whole and not (type(total) is fmpq and total.q == 1)):
        raise InputError(
            f"{n} observations of {model.math().text} cannot have the total {show(totals.total)[:40]}: it is "
            f"{'an integer' if whole else 'a number'} from {show(term_of(low))} to {show(term_of(high))}"
        )


def _possible(law: Scalar | PointMass, value: fmpq) -> bool:
    """Whether the part can give the value, as far as ends without symbols tell."""
    if isinstance(law, PointMass):
        return not compare(real(law.point), value)
    return _fixed_support(law).holds(value) and not (law.discrete and value.q != 1)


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


def _check_extremes(model: Distribution, x: Var, statistics: Separated, data: Data) -> None:
    """Refuse an observation at an end of the support where the density is 0 or infinite."""
    for value in (data.values[0], data.values[-1]):
        terms = (collected(statistic, x, term_of(value)) for statistic in statistics)
        with precision(128 + size(value)):
            if not all(value_of(term).is_finite() for term in terms if not variables(term)):
                raise InputError(f"the density of {model.math().text} is 0 or infinite at the observation {value}")


def from_data(model: Distribution, parameter: Var, data: Data, reach: Reach | None = None) -> Likelihood:
    if not data.values:
        return Likelihood(parameter, {}, ZERO, EVERYWHERE)
    logs = []
    for chosen, group in _groups(model, data).items():
        x, statistics = _form(model, reach, chosen)
        _check_extremes(model, x, statistics, group)
        logs += [mul(coefficient, summed(statistic, x, group)) for statistic, coefficient in statistics.items()]
    return _likelihood(parameter, logs, _allowed(model, parameter, data))
