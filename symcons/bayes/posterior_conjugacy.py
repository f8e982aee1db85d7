"""Recognising the kernel of a posterior as that of a named family, or of a mixture of such."""

from functools import lru_cache

from proofs_check.terms import Term, Var, lift, substitute, subterms, variables
from symcons.bayes.posterior_likelihood import EVERYWHERE, Likelihood
from symcons.distributions.families import FAMILIES
from symcons.distributions.laws import Distribution, Mixture, Named, PointMass, Scalar
from symcons.notation.reading import INFINITY, as_term
from symcons.numerics.algebra import HALF, MINUS_ONE, ONE, ZERO, add, collected, div, logabs, mul, power, sub
from symcons.numerics.programs import Data
from symcons.numerics.readable import readable
from symcons.numerics.reals import larger, real, smaller, term_of
from symcons.numerics.separation import Separated, separated

KERNEL_TOTALS = {  # the integral of exp(statistics times coefficients), for each family that `_recognised` gives
    "Beta": "beta(a, b)",
    "Gamma": "gamma(shape)/rate^shape",
    "InverseGamma": "gamma(shape)/scale^shape",
    "Normal": "sqrt(2*pi)*sd*exp(mean^2/(2*sd^2))",
    "Pareto": "1/(shape*scale^shape)",
}


def _normal(linear: Term, square: Term) -> list[Term]:
    precision = mul(lift(-2), square)
    return [div(linear, precision), div(ONE, power(precision, HALF))]


def _recognised(kernel: Separated, t: Var, low: Term, high: Term) -> tuple[str, list[Term]] | None:
    """The family and the parameters of the law on (low, high) whose log density has these statistics of t."""
    rest = dict(kernel)

    def take(statistic: Term) -> Term:
        return rest.pop(statistic, ZERO)

    inverse, square = power(t, MINUS_ONE), power(t, lift(2))
    found = None
    if (low, high) == (ZERO, ONE):
        found = "Beta", [add(take(logabs(t)), ONE), add(take(logabs(sub(t, ONE))), ONE)]
    elif (low, high) == (ZERO, INFINITY) and t in rest:
        found = "Gamma", [add(take(logabs(t)), ONE), mul(MINUS_ONE, take(t))]
    elif (low, high) == (ZERO, INFINITY) and inverse in rest:
        found = "InverseGamma", [sub(MINUS_ONE, take(logabs(t))), mul(MINUS_ONE, take(inverse))]
    elif (low, high) == (-INFINITY, INFINITY) and square in rest:
        found = "Normal", _normal(take(t), take(square))
    elif high == INFINITY and logabs(t) in rest:
        found = "Pareto", [sub(MINUS_ONE, take(logabs(t))), low]
    return None if rest else found


@lru_cache(maxsize=64)
def _kernel(prior: Scalar, parameter: Var) -> Separated:
    kernel = separated(logabs(collected(prior.density_at(parameter))), parameter)
    return {statistic: coefficient for statistic, coefficient in kernel.items() if statistic != ONE}


def conjugate(prior: Distribution, likelihood: Likelihood) -> Named | None:
    """The posterior as a member of a family, if prior times likelihood has the kernel and the support of one."""
    if not isinstance(prior, Scalar) or prior.discrete:
        return None
    low, high = prior.low, prior.high
    if not variables(low, high):
        overlaps = [(larger(real(low), start), smaller(real(high), stop)) for start, stop in likelihood.ranges]
        if len(overlaps := [(a, b) for a, b in overlaps if smaller(a, b) is a]) != 1:
            return None
        low, high = map(term_of, overlaps[0])
    elif likelihood.ranges != EVERYWHERE:
        return None
    kernel = dict(_kernel(prior, likelihood.parameter))
    for statistic, coefficient in likelihood.kernel.items():
        kernel[statistic] = add(kernel.get(statistic, ZERO), coefficient)
    found = _recognised(kernel, likelihood.parameter, low, high)
    if found is None or any(isinstance(part, Data) for term in found[1] for part in subterms(term)):
        return None
    return Named(found[0], dict(zip(FAMILIES[found[0]].parameters.split(), map(readable, found[1]))))


def _kernel_total(law: Named) -> Term:
    return collected(substitute(as_term(KERNEL_TOTALS[law.family]), law.parameters))


def _updated(part: Distribution, likelihood: Likelihood) -> tuple[Term, Distribution] | None:
    """The average of the likelihood's kernel under a part of a mixture, and the part's own posterior."""
    if isinstance(part, PointMass) and likelihood.ranges == EVERYWHERE:
        return collected(likelihood.factor(part.point)), part
    before = conjugate(part, Likelihood(likelihood.parameter, {}, ZERO, EVERYWHERE))
    after = before and conjugate(part, likelihood)
    return (div(_kernel_total(after), _kernel_total(before)), after) if before and after else None


def conjugate_mixture(prior: Distribution, likelihood: Likelihood) -> Mixture | None:
    """The posterior, if the prior mixes conjugate laws and perhaps points. Each weight is scaled by its evidence."""
    if not isinstance(prior, Mixture) or all(isinstance(part, PointMass) for part in prior.parts):
        return None
    shares, parts = [], []
    for weight, part in zip(prior.weights, prior.parts):
        if (found := _updated(part, likelihood)) is None or any(isinstance(t, Data) for t in subterms(found[0])):
            return None
        shares.append(mul(collected(weight), found[0]))
        parts.append(found[1])
    if (whole := add(*shares)) == ZERO:
        return None
    return Mixture(tuple(readable(div(share, whole)) for share in shares), tuple(parts))
