"""Doob's martingale in a conjugate model, and the example whose null set holds the truth."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import sympy

from proofs_check.terms import Num, Relation, Var, lift, variables
from symcons.bayes.beyond.inputs import about_symbols, observations, relations, scalar_law, whole
from symcons.bayes.posterior_prior import check_prior, parameter_of
from symcons.calculus.expectations import expectation
from symcons.calculus.exponential_family import exponential_family
from symcons.distributions.laws import Distribution, Scalar, Typed
from symcons.distributions.reading import distribution
from symcons.errors import InputError
from symcons.notation.reading import as_relations, as_term
from symcons.notation.symbolic import from_sympy, to_sympy
from symcons.notation.typesetting import Math, math
from symcons.numerics.masses import require_numeric
from symcons.numerics.reals import compare, real, smaller, term_of
from symcons.prover.search import prove
from symcons.results.blocks import Block, Display, Row
from symcons.results.formula import Formula
from symcons.results.prose import paragraph
from symcons.results.verdict import Verdict

N, S = sympy.symbols("n S")
MEAN_VARIANCE = Math("E[Var(mu | data)]", r"\mathrm{E}[\operatorname{Var}(\mu \mid X_1, \dots, X_n)]")


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class DoobMartingale(Formula):
    """`expr` is the expected posterior variance of `target`, the mean of the model's `statistic`.

    `posterior_mean` is written in `n` and the statistic's total `S`. `martingale` is the verdict on its identity.
    """

    statistic: Any
    target: Any
    posterior_mean: Any
    identity: Relation
    martingale: Verdict

    def blocks(self) -> list[Block]:
        left, op, right = self.identity
        return [
            paragraph(
                "Let ", Relation(Var("mu"), "==", from_sympy(self.target)), ", the mean of ", self.statistic,
                ", and let `S` be the total of `n` observations of that. With the parameter drawn from the prior, "
                "the posterior variance vanishes on average:",
            ),
            Display([Row(self.name, "==", math(self.expr))]),
            paragraph(
                "The posterior mean is a martingale. It is linear in `S`, and is itself the predictive mean of what "
                "comes next, so its mean one step on is",
            ),
            Display([Row(math(left), op, math(right), str(self.martingale.status))]),
        ]  # fmt: skip

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {
            "target": math(self.target).text,
            "posterior_mean": math(self.posterior_mean).text,
            "martingale": self.martingale.to_json(),
        }


def doob(model: Any, prior: Any, given: Any = (), parameter: str | None = None) -> DoobMartingale:
    """The martingale identity and the expected posterior variance, for an exponential family and a conjugate prior.

    `parameter` names the symbol that the prior is on, if the model has several.
    """
    model, prior = distribution(model), scalar_law(prior, "prior", discrete=False)
    name = parameter_of(model, parameter).name
    check_prior(model, prior, Var(name))
    if clash := {"n", "S", name} & prior.symbols or {"n", "S"} & model.symbols:
        raise InputError(f"{min(clash)} has another meaning here; give that parameter another name")
    fixed = [link for link in model.constraints if name not in variables(link.left, link.right)]
    hypotheses = about_symbols(*prior.constraints, *fixed, *relations(given))
    if (family := exponential_family(model, given, parameter=name)) is None:
        raise InputError(f"a conjugate prior needs an exponential family, and {model.math().text} is not one")
    theta, slope = family.parameter, family.natural.diff(family.parameter)
    moments = (family.mean**2, family.mean, family.mean.diff(theta) / slope)
    square, centre, noise = (_prior_mean(term, name, prior, hypotheses) for term in moments)
    weight = sympy.factor(noise / (square - centre**2))  # what the prior is worth, in observations
    start = sympy.factor(weight * centre)
    # Diaconis and Ylvisaker: the mean is linear just when the natural parameter's log prior has this slope.
    log_density = sympy.expand_log(sympy.log(to_sympy(prior.density_at(Var(name))) / slope), force=True)
    if sympy.cancel(log_density.diff(theta) - slope * (start - weight * family.mean)) != 0:
        raise InputError(f"the prior must be conjugate, and {prior.math().text} is not, for {model.math().text}")
    mean = (start + S) / (weight + N)
    identity = Relation(from_sympy(start + S + mean) / from_sympy(weight + N + 1), "==", from_sympy(mean))
    verdict = prove(identity, [*hypotheses, "n >= 1"])
    return DoobMartingale(
        sympy.factor(noise / (weight + N)),
        name=MEAN_VARIANCE,
        conditions=[*hypotheses, *as_relations("n >= 0")],
        statistic=family.statistic,
        target=family.mean,
        posterior_mean=mean,
        identity=identity,
        martingale=verdict,
    )


def _prior_mean(expr: Any, name: str, prior: Scalar, given: list[Relation]) -> Any:
    value = expectation(sympy.cancel(expr), prior, given, variable=name).expr
    if value.has(sympy.oo, sympy.Piecewise):
        when = f"; add given={str(value.args[0].cond)!r}" if value.is_Piecewise else ""
        raise InputError(f"the mean must have a finite prior variance, which needs a finite mean of {expr}{when}")
    return value


def null_set_posterior(n: Any = None, data: Any = None, prior: Any = "Uniform(1, 2)") -> Distribution:
    """The exact posterior when the data are uniform from 0 to 2/theta for 1 < theta < 2, but to 1 at theta = 1.

    `n` counts observations from the truth theta = 1, whose values do not matter. The posterior then runs to the top
    of the prior's support, although a positive continuous density puts the truth in it.
    """
    law = scalar_law(prior, "prior", discrete=False)
    require_numeric(law)
    low, high = real(law.low), real(law.high)
    if compare(low, real(lift(1))) < 0 or compare(high, real(lift(2))) > 0:
        raise InputError(f"the prior must lie from 1 to 2, and {law.math().text} does not")
    if (n is None) == (data is None):
        raise InputError("give either n or data")
    if data is None:
        size = whole(n, "n", 0)
    else:
        counts = observations(data)
        size, largest = counts.total(), max([*counts, Fraction(1)])
        high = smaller(high, real(Num(2 / largest)))
        if min(counts, default=0) < 0 or compare(low, high) >= 0:
            raise InputError("the data are impossible under almost every parameter, so there is no posterior")
    theta = as_term("theta")
    return Typed(theta**size * law.density_at(theta), "theta", law.low, term_of(high), discrete=False)
