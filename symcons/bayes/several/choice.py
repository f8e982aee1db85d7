"""Which analysis suits a model with several parameters."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from symcons.bayes.analysis import read_factors, read_law
from symcons.bayes.base import Analysis
from symcons.bayes.exponential_tests import ExponentialTest
from symcons.bayes.several.categories import CategoricalAnalysis
from symcons.bayes.several.pairs import PairAnalysis
from symcons.bayes.several.product import ProductPrior
from symcons.distributions.laws import Categorical, Distribution
from symcons.errors import Undecided


def joint_analysis(
    model: Distribution,
    prior: Any,
    truth: Distribution,
    eps: Mapping[str, Fraction],
    test: ExponentialTest | None,
    named: bool,
) -> Analysis:
    """`named` says whether eps was given by parameter."""
    if not (isinstance(prior, Mapping) or "~" in str(prior)) and (
        isinstance(model, Categorical) or len(model.symbols) == 1
    ):
        return CategoricalAnalysis(model, read_law(prior, "prior"), truth, eps, test, named)
    factors = read_factors(prior, model)
    if len(factors) > 2:
        raise Undecided("more than two parameters are analysed only in a Categorical model with a Dirichlet prior")
    return PairAnalysis(model, ProductPrior(factors), truth, eps, test)
