"""How close a posterior is to normal, now and in the limit."""

from dataclasses import dataclass
from typing import Any

import sympy
from flint import arb

from proofs_check.terms import Relation, Var, lift, substitute, variables
from symcons.bayes.beyond.inputs import about_symbols, only_parameter, relations
from symcons.bayes.beyond.maximum_likelihood import MaximumLikelihood
from symcons.bayes.beyond.total_variation import Comparison
from symcons.bayes.posterior import Posterior
from symcons.bayes.projection.support import components
from symcons.calculus.exponential_family import exponential_family
from symcons.distributions.laws import Distribution, Scalar
from symcons.distributions.reading import distribution
from symcons.errors import InputError, Undecided
from symcons.notation.reading import INFINITY, as_term
from symcons.notation.symbolic import to_sympy
from symcons.notation.text import show
from symcons.notation.typesetting import Math, math
from symcons.numerics.masses import require_numeric
from symcons.numerics.refinement import goal_bits, refine
from symcons.prover.search import prove
from symcons.results.base import Result, Status
from symcons.results.blocks import Block, Row
from symcons.results.enclosure import Enclosure
from symcons.results.formula import Formula
from symcons.results.prose import paragraph

HALF_MEAN = Math("E|A*z + B*z^3|/2", r"\tfrac{1}{2} \mathrm{E}\lvert A z + B z^3 \rvert")
LIMIT = Math("lim sqrt(n)*TV", r"\lim_{n \to \infty} \sqrt{n}\, \mathrm{TV}_n")


@dataclass(frozen=True, repr=False)
class NormalApproximation(Result):
    """The normal law at the maximum-likelihood estimate `mean`, and its total variation `distance` from a posterior."""

    posterior: Posterior
    mean: Enclosure
    sd: Enclosure
    distance: Enclosure

    def blocks(self) -> list[Block]:
        return [
            paragraph(
                "The posterior ", self.posterior, " is at total variation distance ", self.distance.math(12),
                " from the normal law with mean ", self.mean.math(6), ", the maximum-likelihood estimate, and standard "
                "deviation ", self.sd.math(6), ", from the Fisher information there.",
            )
        ]  # fmt: skip

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name).to_json() for name in ("distance", "mean", "sd")} | {"n": self.posterior.n}


def bernstein_von_mises(posterior: Any, digits: int = 30) -> Enclosure:
    """The total variation distance from a result of `posterior` to its normal approximation.

    That normal law is centred at the maximum-likelihood estimate, and its variance is the inverse of the sample's
    Fisher information there. A distance below 10^(-2*digits) is only enclosed from 0 to that size.
    """
    return normal_approximation(posterior, digits).distance


def normal_approximation(posterior: Any, digits: int = 30) -> NormalApproximation:
    """Like `bernstein_von_mises`, with the normal law itself."""
    if not isinstance(posterior, Posterior):
        raise InputError("the normal law comes from the model and the data, so pass a result of posterior(...)")
    require_numeric(posterior)
    n, bits = posterior.n, goal_bits(digits)
    if not isinstance(n, int) or n < 1:
        raise InputError("a maximum-likelihood estimate needs at least one observation")
    _check_regular(posterior.model, posterior.prior)
    likelihood = MaximumLikelihood(posterior)
    moments: list[arb] = []

    def compute(goal: int) -> arb:
        goal += n.bit_length() + 4  # the distance may be as small as 1/n
        mean = likelihood.estimate()
        sd = 1 / (n * likelihood.information(mean, goal + 12)).sqrt()
        if not sd.is_finite():
            raise InputError("the Fisher information at the estimate must be positive and finite")
        moments[:] = [mean, sd]
        return Comparison(posterior, mean, sd, goal).distance()

    distance = refine(compute, bits, 2 * bits + 4 * n.bit_length() + 64, lambda ball: ball < arb(4) ** -bits)
    return NormalApproximation(posterior, *(Enclosure(ball, digits) for ball in (*moments, distance)))


def _check_regular(model: Distribution, prior: Distribution) -> None:
    if not all(isinstance(part, Scalar) and not part.discrete for _, part in components(prior)):
        raise InputError(f"the prior must have a density, and {prior.math().text} has not")
    if any(isinstance(part, Scalar) and variables(part.low, part.high) for _, part in components(model)):
        raise InputError(f"the model must be regular, but the support of {model.math().text} moves with its parameter")


def bernstein_von_mises_constant(model: Any, prior: Any, at: Any, given: Any = ()) -> Formula:
    """The limit of sqrt(n) times that distance, for an exponential family, when the estimate tends to `at`.

    In standard units z the log ratio of the densities is (A*z + B*z^3)/sqrt(n), so the limit is E|A*z + B*z^3|/2.
    """
    model, prior, point = distribution(model), distribution(prior), as_term(at)
    _check_regular(model, prior)
    name = only_parameter(model)
    if (family := exponential_family(model)) is None:
        raise Undecided(f"the constant is derived for exponential families, and {model.math().text} is not one")
    hypotheses = about_symbols(*prior.constraints, *relations(given))
    theta, t = family.parameter, to_sympy(point)
    for left, op, right in about_symbols(*model.constraints):
        inside = Relation(substitute(left, {name: point}), op.rstrip("="), substitute(right, {name: point}))
        _require(inside, hypotheses, "the parameter space must surround the point", point)
    mean_log_likelihood = family.natural * family.mean.subs(theta, t) - family.log_normaliser
    variance = _tidy(-1 / mean_log_likelihood.diff(theta, 2).subs(theta, t))
    tilt = _tidy(_prior_log_slope(prior, name, point, hypotheses))
    skew = _tidy(variance * mean_log_likelihood.diff(theta, 3).subs(theta, t) / 6)
    sd = sympy.sqrt(variance)
    steps = [
        Row(math("A"), "==", math(sd * tilt), "the prior's log slope, in standard units"),
        Row(math("B"), "==", math(sd * skew), "the cubic term of the log-likelihood"),
        Row(LIMIT, "==", HALF_MEAN, "z is standard normal"),
    ]
    return Formula(_half_mean_size(tilt, skew, sd), steps, LIMIT, hypotheses)


def _tidy(expr: Any) -> Any:
    """Factored, with `1 - t` in place of `t - 1`."""
    expr = sympy.factor(expr)
    for part in expr.atoms(sympy.Add):
        if part.as_coeff_Add()[0] < 0:
            flipped = sympy.Dummy()
            expr = expr.xreplace({part: -flipped}).xreplace({flipped: -part})
    return expr


def _half_mean_size(a: Any, b: Any, scale: Any) -> Any:
    """E|a*z + b*z^3|/2, times a scale. With u = z^2/2 it is the integral of |a + 2*b*u|*exp(-u)/sqrt(2*pi)."""
    unit = scale / sympy.sqrt(2 * sympy.pi)
    plain = unit * sympy.Abs(_tidy(a + 2 * b), evaluate=not b.free_symbols)
    if a == 0 or b == 0:
        return plain
    zero = _tidy(-a / (2 * b))
    return sympy.Piecewise((plain, a * b >= 0), (unit * 2 * sympy.Abs(b) * (zero - 1 + 2 * sympy.exp(-zero)), True))


def _prior_log_slope(prior: Distribution, name: str, point: Any, hypotheses: list[Relation]) -> Any:
    """Only the parts of a mixture that surround the point count."""
    near = []
    for weight, part in components(prior):
        assert isinstance(part, Scalar)
        ends = [Relation(part.low, "<", point), Relation(point, "<", part.high)]
        ends = [link for link in ends if not {link.left, link.right} & {INFINITY, -INFINITY}]
        if not any(prove(Relation(low, ">", high), hypotheses).status == Status.PROVED for low, _, high in ends):
            for link in ends:
                _require(link, hypotheses, "the prior must have a smooth density around the point", point)
            near.append((weight * part.density_at(Var(name)), part.normalised))
    if len(near) > 1 and not all(normalised for _, normalised in near):
        raise Undecided("the constant is not derived for a mixture of overlapping typed densities")
    density = sum((term for term, _ in near), lift(0))
    positive = Relation(substitute(density, {name: point}), ">", lift(0))
    _require(positive, hypotheses, "the prior must have a positive density at the point", point)
    real = sympy.Dummy(real=True)
    expr = to_sympy(density, {name: real})
    if any(corner.args[0].subs(real, to_sympy(point)) == 0 for corner in expr.atoms(sympy.Abs)):
        raise InputError(f"the prior must have a smooth density around the point, and it has a corner at {show(point)}")
    return (expr.diff(real) / expr).subs(real, to_sympy(point))


def _require(link: Relation, hypotheses: list[Relation], hypothesis: str, point: Any) -> None:
    if prove(link, hypotheses).status != Status.PROVED:
        advice = "; state it in given" if variables(link.left, link.right) else ""
        raise InputError(f"{hypothesis} {show(point)}, which needs {show(link)}{advice}")
