"""The main job: will the posterior find the truth, how fast, and from which n?"""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from proofs_check.terms import Var
from symcons.bayes.attempts import in_balls
from symcons.bayes.base import Analysis, enclosed
from symcons.bayes.exponential_tests import ExponentialTest
from symcons.bayes.projection.landscape import Landscape
from symcons.bayes.scalar import ScalarAnalysis
from symcons.distributions.laws import Distribution
from symcons.distributions.reading import distribution
from symcons.errors import InputError
from symcons.notation.reading import as_rational, as_term
from symcons.results.enclosure import Enclosure

SMALLEST_EPS, LARGEST_EPS = Fraction(1, 10**9), 10**15


def analyze(model: Any, prior: Any, truth: Any, eps: Any, test: ExponentialTest | None = None) -> Analysis:
    """Decide what the posterior does as independent data from `truth` accumulate.

    The model's free symbols are its parameters. The neighbourhood is the set of parameters less than `eps` from a
    projection of the truth. With several parameters, `eps` and `prior` may give one entry for each, as a dictionary
    or as text: `eps="mu=0.5, sigma=0.2"`, `prior="mu ~ Normal(0, sd=10); sigma ~ HalfNormal(sd=5)"`.
    `test` is a test of your own, from `block_test`.
    """
    law, data_law = read_model(model), read_law(truth, "truth")
    radii = read_eps(eps, law)
    if test is not None and not isinstance(test, ExponentialTest):
        raise InputError("test takes the result of block_test(size, type_1, type_2)")
    if len(law.symbols) > 1 or _is_dirichlet(prior):
        from symcons.bayes.several.choice import joint_analysis

        analysis = joint_analysis(law, prior, data_law, radii, test, isinstance(eps, Mapping) or "=" in str(eps))
    else:
        analysis = ScalarAnalysis(law, read_prior(prior, law), data_law, radii, test)
    analysis.verdict  # noqa: B018 (bad input is refused now, and not when a part is first used)
    return analysis


@in_balls
def projections(model: Any, prior: Any, truth: Any) -> list[Enclosure]:
    """Every point of the prior's support at which the divergence from the truth is least, for one parameter."""
    law = read_model(model)
    return [enclosed(point.ball) for point in Landscape(law, read_prior(prior, law), read_law(truth, "truth")).points]


def _named(value: Any, role: str) -> Distribution:
    try:
        return distribution(value)
    except InputError as error:
        raise InputError(f"in the {role}: {error}") from None


def read_model(model: Any) -> Distribution:
    if not (law := _named(model, "model")).symbols:
        raise InputError(
            f"the model {law} has no parameter; put a symbol in place of a number, as in Bernoulli(p=theta)"
        )
    return law


def read_law(value: Any, role: str) -> Distribution:
    if (law := _named(value, role)).symbols:
        raise InputError(f"the {role} {law} needs a number in place of {', '.join(sorted(law.symbols))}")
    return law


def _is_dirichlet(prior: Any) -> bool:
    return type(prior).__name__ == "Dirichlet" or str(prior).strip().lower().startswith("dirichlet")


def read_factors(prior: Any, model: Distribution) -> dict[str, Distribution]:
    """One law for each parameter. A law may mention the other parameters."""
    if isinstance(prior, str) and "~" in prior:
        entries = [entry.partition("~")[::2] for entry in _split(prior)]
    elif isinstance(prior, Mapping):
        entries = list(prior.items())
    else:
        example = "; ".join(f"{name} ~ ..." for name in sorted(model.symbols))
        raise InputError(
            f"the model has the parameters {', '.join(sorted(model.symbols))}; write the prior as {example!r}"
        )
    factors = {name: _named(law, f"prior of {name}") for name, law in _by_parameter(entries, model, "prior").items()}
    if missing := model.symbols - set(factors):
        raise InputError(f"the prior gives no law for {', '.join(sorted(missing))}")
    return factors


def read_prior(prior: Any, model: Distribution) -> Distribution:
    """The prior of a model with one parameter."""
    if len(model.symbols) > 1:
        raise InputError(f"this needs a model with one parameter, but {model} has {len(model.symbols)}")
    if isinstance(prior, Mapping) or (isinstance(prior, str) and "~" in prior):
        (prior,) = read_factors(prior, model).values()
    return read_law(prior, "prior")


def read_eps(eps: Any, model: Distribution) -> dict[str, Fraction]:
    if isinstance(eps, str) and "=" in eps:
        given = _by_parameter([entry.partition("=")[::2] for entry in _split(eps)], model, "eps")
    elif isinstance(eps, Mapping) and eps:
        given = _by_parameter(list(eps.items()), model, "eps")
    else:
        given = dict.fromkeys(sorted(model.symbols), eps)
    radii = {name: as_rational(value, "eps") for name, value in given.items()}
    for radius in radii.values():
        if not SMALLEST_EPS <= radius <= LARGEST_EPS:
            raise InputError("eps must be positive" + ", from 1e-9 to 1e15" * (radius > 0) + f", not {eps}")
    return radii


def _split(text: str) -> list[str]:
    """At each comma or semicolon outside brackets."""
    entries, depth = [""], 0
    for sign in text:
        depth += (sign in "([") - (sign in ")]")
        if sign in ",;\n" and depth == 0:
            entries.append("")
        else:
            entries[-1] += sign
    return [entry for entry in entries if entry.strip()]


def _by_parameter(entries: list[Any], model: Distribution, role: str) -> dict[str, Any]:
    values = {}
    for key, value in entries:
        symbol = as_term(key)
        if not isinstance(symbol, Var) or symbol.name not in model.symbols:
            raise InputError(
                f"{role} names {str(key).strip()[:40]!r}, but the parameters are {', '.join(sorted(model.symbols))}"
            )
        if symbol.name in values:
            raise InputError(f"{role} names {symbol.name} twice")
        values[symbol.name] = value
    return values
