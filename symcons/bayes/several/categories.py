"""A Categorical model with a Dirichlet prior.

Each probability has a Beta posterior that depends only on its own count. So the mass outside is at most the sum,
and at least the greatest, of the masses outside in as many Bernoulli models.
"""

from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property, reduce
from typing import Any

from flint import arb

from proofs_check.balls import enclose
from proofs_check.terms import App, Term, Var, lift, variables
from symcons.bayes.attempts import in_balls
from symcons.bayes.base import Analysis
from symcons.bayes.exponential_tests import ExponentialTest
from symcons.bayes.projection.points import Point
from symcons.bayes.projection.truth import Truth
from symcons.bayes.sample_size.result import Goal, SampleSize
from symcons.bayes.scalar import ScalarAnalysis
from symcons.distributions.laws import Categorical, Distribution, Named
from symcons.distributions.vectors import Dirichlet
from symcons.errors import InputError
from symcons.notation.reading import as_term, rational
from symcons.notation.text import show


class CategoricalAnalysis(Analysis):
    """One eps, not given by name, holds for every probability: also for the one that is written as a remainder."""

    @in_balls
    def __init__(
        self,
        model: Distribution,
        prior: Distribution,
        truth: Distribution,
        eps: Mapping[str, Fraction],
        own_test: ExponentialTest | None,
        named: bool,
    ) -> None:
        if not isinstance(model, Categorical) or not isinstance(prior, Dirichlet):
            raise InputError(
                "a Categorical model with several parameters takes a Dirichlet prior, and no other model does"
            )
        if len(prior.alpha) != len(model.weights):
            raise InputError(f"the model has {len(model.weights)} categories, but the prior has {len(prior.alpha)}")
        self.labels = [show(weight) for weight in model.weights]
        plain = {weight.name for weight in model.weights if isinstance(weight, Var)}
        if plain != model.symbols or len(plain) != len(model.weights) - 1:
            raise InputError(
                "with a Dirichlet prior, all probabilities but one are symbols: Categorical([a, b, 1 - a - b])"
            )
        radii = eps if named else dict.fromkeys(self.labels, next(iter(eps.values())))
        super().__init__(model, prior, truth, radii, own_test)
        self.alpha, self.chances = prior.alpha, _chances(Truth(truth), len(prior.alpha))

    @cached_property
    def margins(self) -> list[ScalarAnalysis]:
        """The Bernoulli analysis of each probability that has an eps."""
        model, margins = Named("Bernoulli", {"p": Var("p")}), []
        for place, label in enumerate(self.labels):
            rest = App("+", (lift(0), *self.alpha[:place], *self.alpha[place + 1 :]))
            prior = Named("Beta", {"a": self.alpha[place], "b": _tidy(rest)})
            truth = Named("Bernoulli", {"p": as_term(self.chances[place].exact)})
            margins += [ScalarAnalysis(model, prior, truth, {"p": self.eps[label]})] if label in self.eps else []
        return margins

    @property
    def places(self) -> list[dict[str, Point]]:
        return [dict(zip(self.labels, self.chances))]

    @property
    def fits(self) -> list[bool | None]:
        return [True]

    @property
    @in_balls
    def gap(self) -> arb:
        finite = [margin.gap for margin in self.margins if margin.gap.is_finite()]
        return reduce(arb.min, finite) if finite else arb.pos_inf()

    @property
    def rate_condition(self) -> str:
        return self.margins[0].rate_condition

    def _constructed_tests(self) -> list[ExponentialTest]:
        """Reject when the test of any one probability does."""
        tested = [margin for margin in self.margins if margin.around.edges]
        by_name = [{test.name: test for test in margin.tests} for margin in tested]
        tests = []
        for name in [name for name in by_name[0] if all(name in each for each in by_name)] if tested else ():
            parts = [each[name] for each in by_name]
            constant = _tidy(App("+", (lift(0), *(part.C for part in parts))))
            rule = [f"the {name} test on the frequency of any one category does"]
            tests.append(ExponentialTest(name, constant, min(part.c for part in parts), rule, parts[0].inequality))
        return tests

    def _coverage(self, level: Fraction) -> dict[str, arb]:
        labels = [label for label in self.labels if label in self.eps]
        return {label: margin._coverage(level)["p"] for label, margin in zip(labels, self.margins)}

    def _prior_mass(self, level: arb) -> arb:
        """K < level on the small simplex where each probability is above exp(-level) times the true one."""
        shrunk, alpha = (-level).exp(), [enclose(entry, {}) for entry in self.alpha]
        total, used = sum(alpha, arb(0)).gamma(), arb(0)
        for a, p in zip(alpha, self.chances):
            power = a if p.exact == 0 else arb(1)
            least_factor = 1 if p.exact == 0 else ((shrunk * p.ball) ** (a - 1)).min(arb(1))
            total, used = total * least_factor * power.gamma() / a.gamma(), used + power
        return total * (1 - shrunk) ** (used - 1) / used.gamma()

    def _sample_size(self, goal: Goal, method: str, progress: Any) -> SampleSize:
        if method == "theorem":
            return super()._sample_size(goal, method, progress)
        count = len(self.margins)
        each = Goal(goal.alpha / count, goal.delta / count, goal.simultaneous)
        sizes = [margin._sample_size(each, method, progress) for margin in self.margins]
        exact = count == 1 and sizes[0].exact
        return SampleSize(max(size.n for size in sizes), exact, goal, "sharing alpha and delta among the categories")


def _tidy(term: Term) -> Term:
    return term if variables(term) or (value := rational(term)) is None else lift(value)


def _chances(truth: Truth, count: int) -> list[Point]:
    if not truth.finite or not all(piece.low.exact in range(count) for piece in truth.support):
        raise InputError(f"the truth {truth.law} gives values other than the categories 0 to {count - 1}")
    return [Point.of(truth.chances.get(place, 0)) for place in range(count)]
