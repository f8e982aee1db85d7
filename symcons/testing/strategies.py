"""Hypothesis strategies. They reach boundaries and extreme scales, and shrink to simple values."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from hypothesis import assume, strategies as st

from proofs_check.terms import Num, Var, variables
from symcons.bayes.beyond.inputs import only_parameter
from symcons.distributions.building import build
from symcons.distributions.families import FAMILIES
from symcons.distributions.laws import Distribution, Mixture, Named, PointMass
from symcons.distributions.reading import distribution
from symcons.errors import InputError
from symcons.notation.reading import as_list
from symcons.testing.discretising import discretise, rounded_quantile
from symcons.testing.experiment import Experiment
from symcons.testing.points import holds, linear_range, numbers, points

__all__ = ["distributions", "experiments", "members", "models", "numbers", "pairs", "points", "priors", "samples"]
THETA = Var("theta")
TEXTBOOK_MODELS = ("Bernoulli(p=theta)", "Poisson(rate=theta)", "Normal(mean=theta, sd=1)", "Exponential(rate=theta)")
SMOOTH_PRIORS: dict[tuple[Fraction | float, ...], list[str]] = {
    (0, 1): ["Beta"],
    (0, math.inf): ["Gamma", "LogNormal"],
    (-math.inf, math.inf): ["Normal", "Cauchy"],
}
MAX_ENUMERATED = 48  # the cells times the sample size


def members(model: Any, given: Any = (), *, scale: float = 1e6) -> st.SearchStrategy[Distribution]:
    """The laws of a model, such as `Beta(a, 2)`, at values of its symbols that are allowed and meet `given`."""
    law = distribution(model)
    values = points(
        [*law.constraints, *as_list(given)], sorted(variables(*law.integers)), sorted(law.symbols), scale=scale
    )
    return values.map(lambda point: law.at({name: Num(value) for name, value in point.items()}))


def _family_names(families: Any) -> list[str]:
    names = as_list(families) or list(FAMILIES)
    if unknown := set(names) - set(FAMILIES):
        raise InputError(f"unknown families {sorted(unknown)}; choose from {', '.join(FAMILIES)}")
    return names


def _with_symbols(family: str) -> Named:
    return Named(family, {name: Var(name) for name in FAMILIES[family].parameters.split()})


def distributions(families: Any = (), *, scale: float = 1e6) -> st.SearchStrategy[Distribution]:
    """Members of the named scalar families, or of all of them."""
    return st.one_of([members(_with_symbols(family), scale=scale) for family in _family_names(families)])


def pairs(families: Any = (), *, scale: float = 1e6) -> st.SearchStrategy[tuple[Distribution, Distribution]]:
    """Two members of one family."""
    return st.one_of([st.tuples(*[distributions(name, scale=scale)] * 2) for name in _family_names(families)])


@st.composite
def models(draw: st.DrawFn, families: Any = (), *, scale: float = 10) -> Distribution:
    """Members of the families with one real parameter left free, as `theta`."""
    law = draw(distributions(families, scale=scale))
    assert isinstance(law, Named)
    free = [name for name in law.parameters if name not in FAMILIES[law.family].integers.split()]
    assume(free)
    return Named(law.family, {**law.parameters, draw(st.sampled_from(free)): THETA})


def priors(model: Any, *, scale: float = 100) -> st.SearchStrategy[Distribution]:
    """Priors for a one-parameter model: smooth ones, uniform pieces, and mixtures of these with gaps and atoms."""
    law = distribution(model)
    name = only_parameter(law)
    low, high = linear_range(name, law.constraints, {})
    values = numbers(low, high, scale=scale).filter(lambda x: holds(law.constraints, {name: x}))
    pieces = st.lists(values, min_size=2, max_size=2, unique=True).map(
        lambda ends: build("Uniform", [("", Num(end)) for end in sorted(ends)])
    )
    smooth = st.one_of([*(distributions(family, scale=10) for family in SMOOTH_PRIORS.get((low, high), ())), pieces])
    parts = st.lists(st.tuples(st.integers(1, 9), smooth | values.map(Num).map(PointMass)), min_size=2, max_size=3)
    return smooth | parts.map(_mixture)


def _mixture(weighted: Sequence[tuple[int, Distribution]]) -> Distribution:
    total = sum(weight for weight, _ in weighted)
    return Mixture(tuple(Num(Fraction(weight, total)) for weight, _ in weighted), tuple(part for _, part in weighted))


def samples(law: Any, min_size: int = 1, max_size: int = 20) -> st.SearchStrategy[list[Fraction]]:
    """Lists of values that the law can take, from its middle out to tails of one in a million."""
    levels = st.sampled_from([Fraction(1, 2)]) | numbers(0, 1, scale=1e6).filter(lambda level: 0 < level < 1)
    known = distribution(law)
    return st.lists(levels.map(lambda level: rounded_quantile(known, level)), min_size=min_size, max_size=max_size)


@st.composite
def experiments(draw: st.DrawFn, model: Any = None, prior: Any = None, truth: Any = None) -> Experiment:
    """Finite experiments for the laws of Lemma 1 and Theorem 2. What is not given is drawn, with the radius and n."""
    model = distribution(model or draw(st.sampled_from(TEXTBOOK_MODELS)))
    name = only_parameter(model)
    prior = prior or draw(priors(model, scale=10))
    of_the_prior = st.integers(1, 9).map(lambda k: rounded_quantile(distribution(prior), Fraction(k, 10)))
    anywhere = points(model.constraints, names=name, scale=10).map(lambda point: point[name])
    centre = draw((of_the_prior | anywhere).filter(lambda value: holds(model.constraints, {name: value})))
    cells, eps = draw(st.integers(2, 4)), Fraction(draw(st.integers(1, 20)), 20)
    n = draw(st.integers(1, MAX_ENUMERATED // (cells - 1) ** 2))
    truth = truth or model.at({name: Num(centre)})
    return discretise(model, prior, truth, centre=centre, eps=eps, n=n, cells=cells, atoms=draw(st.integers(1, 6)))
