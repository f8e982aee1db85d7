"""Lemma 1 on one sample, for a model and a prior as they are, with nothing discretised."""

from collections.abc import Callable, Sequence
from typing import Any

from proofs_check.terms import App, call
from symcons.bayes.posterior import posterior
from symcons.bayes.posterior_prior import parameter_of
from symcons.distributions.laws import Scalar
from symcons.distributions.reading import distribution
from symcons.errors import InputError
from symcons.notation.reading import as_term
from symcons.numerics.summaries import expected_value
from symcons.numerics.tails import Divergent
from symcons.testing.laws.comparison import Number, as_ball, assert_at_most, law


def _our_log_evidence(model: Any, prior: Any, data: Sequence[Any]) -> Any:
    return posterior(model, prior, data=data).evidence(digits=15).ball.log()


@law
def evidence_exceeds_its_geometric_mean(
    model: Any, prior: Any, data: Sequence[Any], *,
    log_evidence: Callable[..., Any] = _our_log_evidence, strength: Number = 1,
) -> None:  # fmt: skip
    """The log of the evidence is at least the prior average of the log-likelihood. (Jensen)

    `log_evidence(model, prior, data)` is the implementation to check. The support must not depend on the parameter.
    """
    model, prior = distribution(model), distribution(prior)
    if not (isinstance(model, Scalar) and model.normalised):
        raise InputError(f"{model.math().text} is not a built-in scalar family with its normalising constant")
    log_likelihood = App("+", (as_term(0), *(call("log", model.density_at(as_term(x))) for x in data)))
    try:
        average = expected_value(log_likelihood, prior, variable=parameter_of(model).name, digits=15).ball
    except Divergent:
        return  # the average is minus infinity
    bound = average + as_ball(strength).log()
    assert_at_most("E log-likelihood <= log evidence", bound, as_ball(log_evidence(model, prior, data)))
