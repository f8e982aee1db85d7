"""The laws, over random inputs. `pytest --pyargs symcons.testing` runs them."""

import inspect
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import pytest
from hypothesis import HealthCheck, given, settings, strategies as st

from symcons.testing import laws, strategies

seeded = settings(
    max_examples=25, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
CLOSED_FORMS = ["Bernoulli", "Poisson", "Geometric", "Normal", "Exponential", "Gamma", "Beta", "Laplace"]
SMOOTH_PRIORS = dict(zip(strategies.TEXTBOOK_MODELS, ["Beta", "Gamma", "Normal", "LogNormal"]))
levels = st.integers(1, 19).map(lambda k: Fraction(k, 20))


def free_constants(law: Callable[..., None]) -> list[str]:
    """The arguments of a law between its experiment and its strength. Each may be anything between 0 and 1."""
    return list(inspect.signature(law).parameters)[1:-1]


@pytest.mark.parametrize("model", strategies.TEXTBOOK_MODELS)
@pytest.mark.parametrize("result", ["LEMMA_1", "THEOREM_2"])
@seeded
@given(data=st.data())
def test_finite_sample_inequalities(result: str, model: str, data: st.DataObject) -> None:
    experiment = data.draw(strategies.experiments(model))
    for law in getattr(laws, result):
        law(experiment, **{name: data.draw(levels, label=name) for name in free_constants(law)})


@pytest.mark.parametrize("model", strategies.TEXTBOOK_MODELS)
@settings(seeded, max_examples=8)
@given(data=st.data())
def test_evidence_on_one_sample(model: str, data: st.DataObject) -> None:
    prior = data.draw(strategies.distributions(SMOOTH_PRIORS[model], scale=10))
    truth = data.draw(strategies.members(model, scale=10))
    laws.evidence_exceeds_its_geometric_mean(model, prior, data.draw(strategies.samples(truth, max_size=4)))


@pytest.mark.parametrize("law", laws.DIVERGENCES)
@seeded
@given(pair=strategies.pairs(CLOSED_FORMS, scale=1000))
def test_divergences(law: Callable[..., None], pair: Any) -> None:
    law(*pair)


@pytest.mark.parametrize("family", ["Bernoulli", "Normal"])
@settings(seeded, max_examples=10)
@given(data=st.data())
def test_additivity(family: str, data: st.DataObject) -> None:
    laws.additivity(*data.draw(strategies.pairs(family)), *data.draw(strategies.pairs(family)))


@pytest.mark.parametrize("model", strategies.TEXTBOOK_MODELS)
@settings(seeded, max_examples=8)
@given(data=st.data(), n=st.integers(1, 10**6), t=levels)
def test_concentration(model: str, data: st.DataObject, n: int, t: Fraction) -> None:
    laws.bounds_exceed_the_tail(data.draw(strategies.members(model, scale=10)), n, t)
