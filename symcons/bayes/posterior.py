"""The posterior of a model's parameter, for any prior."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from flint import fmpq

from proofs_check.balls import precision
from proofs_check.terms import App, Term, Var, call, lift, variables
from symcons.bayes.posterior_conjugacy import conjugate, conjugate_mixture
from symcons.bayes.posterior_likelihood import EVERYWHERE, Likelihood, from_data, from_totals
from symcons.bayes.posterior_normaliser import reach_of
from symcons.bayes.posterior_prior import check_prior, parameter_of
from symcons.bayes.posterior_sample import Totals, as_sequence, as_totals, category_counts, exact, summed, tallied
from symcons.distributions.laws import Categorical, Distribution, Mixture, Named, PointMass
from symcons.distributions.reading import distribution
from symcons.distributions.validity import check_constraints
from symcons.distributions.vectors import Dirichlet
from symcons.errors import InputError
from symcons.notation.reading import rational
from symcons.notation.text import show
from symcons.notation.typesetting import Math, math
from symcons.numerics import masses, quantiles, summaries
from symcons.numerics.algebra import ZERO, add, collected, exp, sub
from symcons.numerics.arithmetic import value_of
from symcons.numerics.integrals import total_by
from symcons.numerics.measures import Computed, Measure, measure_of
from symcons.numerics.programs import X
from symcons.numerics.readable import readable
from symcons.numerics.reals import as_real, real, size, term_of
from symcons.results.blocks import Block, Inline, Paragraph
from symcons.results.enclosure import Enclosure


@dataclass(frozen=True, eq=False)
class Update:
    """All that a posterior comes from."""

    model: Distribution
    prior: Distribution
    likelihood: Likelihood
    totals: Totals
    observations: tuple[Any, ...] | None

    @cached_property
    def measure(self) -> Measure:
        """Prior times likelihood, without the constant factors of either."""
        prior, factor = measure_of(self.prior), self.likelihood.factor()
        return Measure(tuple(part for ends in self.likelihood.ranges for part in prior.times(factor, *ends).parts))

    def likelihood_of(self, law: Distribution) -> Likelihood:
        """The likelihood of the same sample under a law without symbols."""
        masses.require_numeric(law)
        if self.observations is None:
            return from_totals(law, self.likelihood.parameter, self.totals)
        return from_data(law, self.likelihood.parameter, tallied(self.observations))

    def average(self, log_factor: Term, digits: int, engine: str) -> Any:
        """The prior average of the likelihood's kernel, times exp(log_factor)."""
        symbols = variables(log_factor, *self.likelihood.kernel.values()) | self.prior.symbols
        if symbols:
            raise InputError(f"the evidence needs {', '.join(sorted(symbols))}: pass numbers, and data= for any sum")
        with precision(64 + self.measure.size):
            if not value_of(log_factor).is_finite():
                raise InputError("the observations are impossible under the truth")
        prior, weighted = measure_of(self.prior), self.measure.times(exp(log_factor))
        return total_by(engine, weighted if prior.normalised else weighted.over(prior), digits)


class Posterior(Distribution):
    """A distribution that remembers its model, its prior and its sample."""

    update: Update

    @property
    def model(self) -> Distribution:
        return self.update.model

    @property
    def prior(self) -> Distribution:
        return self.update.prior

    @property
    def parameter(self) -> str:
        return self.update.likelihood.parameter.name

    @property
    def n(self) -> int | Term:
        """The number of observations; a term if it was given as a symbol."""
        count = rational(self.update.totals.n)
        return self.update.totals.n if count is None else int(count)

    @property
    def total(self) -> Fraction | Term:
        """The sum of the observations, or of the statistic that was named with it."""
        total = rational(self.update.totals.total)
        return self.update.totals.total if total is None else total

    @cached_property
    def data(self) -> tuple[Fraction, ...] | None:
        """The observations in their order, or None if only a total was given."""
        observations = self.update.observations
        return None if observations is None else tuple(Fraction(int(q.p), int(q.q)) for q in map(exact, observations))

    def mass(self, low: Any, high: Any, digits: int = 30, engine: str = "arb", outside: bool = False) -> Any:
        """The probability of low <= parameter <= high, or with `outside` of the rest."""
        return masses.mass(self, low, high, digits, engine, outside)

    def pdf(self, x: Any, digits: int = 30) -> Enclosure:
        """The density at a point; for a discrete prior, the probability of the point."""
        return summaries.density(self, x, digits)

    def mean(self, digits: int = 30, engine: str = "arb") -> Any:
        """The posterior mean."""
        return summaries.moment(self, 1, digits=digits, engine=engine)

    def variance(self, digits: int = 30, engine: str = "arb") -> Any:
        """The posterior variance."""
        return summaries.moment(self, 2, central=True, digits=digits, engine=engine)

    def quantile(self, level: Any, digits: int = 30, engine: str = "arb") -> Any:
        """The least x with P(parameter <= x) >= level."""
        return quantiles.quantile(self, level, digits, engine)

    def credible_interval(self, level: Any = 0.95, digits: int = 30, engine: str = "arb") -> quantiles.CredibleInterval:
        """The interval that holds `level` of the mass, with half of the rest on each side."""
        return quantiles.credible_interval(self, level, digits, engine)

    def evidence(self, digits: int = 30, engine: str = "arb") -> Any:
        """The prior average of the likelihood: the probability, or density, of the observations in their order."""
        return self.update.average(self.update.likelihood.constant, digits, engine)

    def evidence_ratio(self, truth: Any, digits: int = 30, engine: str = "arb") -> Any:
        """D_n, the evidence over the likelihood of `truth`, which is a value of the parameter or a distribution."""
        true = self.update.likelihood_of(_true_law(truth, self.model, self.parameter))
        return self.update.average(sub(self.update.likelihood.constant, true.constant), digits, engine)


def _true_law(truth: Any, model: Distribution, parameter: str) -> Distribution:
    try:
        law = model.at({parameter: term_of(as_real(truth, "truth"))})
    except InputError:
        return distribution(truth)
    check_constraints(law)
    return law


def _constant(term: Term, digits: int, engine: str = "arb") -> Any:
    return total_by(engine, measure_of(PointMass(ZERO)).times(term), digits)


class ConjugatePosterior(Posterior, Named):
    """A posterior in a named family. It prints as that law, and equals it."""

    def __init__(self, law: Named, update: Update) -> None:
        Named.__init__(self, law.family, law.parameters)
        self.update = update

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Named) and (self.family, self.parameters) == (other.family, other.parameters)

    __hash__ = Named.__hash__


class MixturePosterior(Posterior, Mixture, Computed):
    """The posterior under a mixture of conjugate priors. Its `weights` are exact formulas."""

    def __init__(self, law: Mixture, update: Update) -> None:
        Mixture.__init__(self, law.weights, law.parts)
        self.update = update

    @property
    def measure(self) -> Measure:  # type: ignore[override]
        return self.update.measure

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mixture) and (self.weights, self.parts) == (other.weights, other.parts)

    __hash__ = Mixture.__hash__

    def blocks(self) -> list[Block]:
        """The weights are shown by their leading digits, unless they hold symbols or are short fractions."""
        if self.symbols or all(isinstance(w := real(weight), fmpq) and size(w) < 32 for weight in self.weights):
            return super().blocks()
        weights = [_constant(weight, 6).math() for weight in self.weights]
        parts = [part.math() for part in self.parts]
        text = f"Mixture([{', '.join(w.text for w in weights)}], [{', '.join(part.text for part in parts)}])"
        return [Paragraph(Math(text, " + ".join(rf"{w.latex}\,{part.latex}" for w, part in zip(weights, parts))))]


class GeneralPosterior(Posterior, Computed):
    """A posterior that is known as prior times likelihood."""

    def __init__(self, update: Update) -> None:
        self.update, self.measure = update, update.measure

    def math(self) -> Math:
        n = math(self.update.totals.n)
        text = f"Posterior({self.model.math().text}, {self.prior.math().text}, n={n.text})"
        return Math(text, rf"\Pi(\cdot \mid X_1, \dots, X_{{{n.latex}}})")

    def blocks(self) -> list[Block]:
        totals = self.update.totals
        total: list[Inline] = [" with total ", math(totals.total)] if self.update.observations is None else []
        return [
            Paragraph(
                "The posterior of ", math(Var(self.parameter)), " in ", self.model.math(), " under the prior ",
                self.prior.math(), f", after {self.n} observation{'s' * (self.n != 1)}", *total, ".",
            )
        ]  # fmt: skip

    def to_json(self) -> dict[str, Any]:
        laws = {"model": self.model.math().text, "prior": self.prior.math().text}
        return super().to_json() | laws | {"n": self.n, "total": show(self.update.totals.total)}


class DirichletPosterior(Posterior, Dirichlet):
    """The posterior of the probabilities of categories. Its `total` is the list of their counts."""

    def __init__(self, prior: Dirichlet, counts: tuple[Term, ...], update: Update) -> None:
        Dirichlet.__init__(self, tuple(readable(collected(a + count)) for a, count in zip(prior.alpha, counts)))
        self.update, self.before = update, prior.alpha

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Dirichlet) and self.alpha == other.alpha

    __hash__ = Dirichlet.__hash__

    def marginal(self, category: int) -> Named:
        """The law of one category's probability."""
        if category not in range(len(self.alpha)):
            raise InputError(f"the categories are 0 to {len(self.alpha) - 1}, not {category}")
        rest = add(*(collected(a) for place, a in enumerate(self.alpha) if place != category))
        return Named("Beta", {"a": self.alpha[category], "b": readable(rest)})

    def evidence(self, digits: int = 30, engine: str = "arb") -> Any:
        """The probability of the observations in their order: a ratio of multivariate beta functions."""
        masses.require_numeric(self)
        logs = [
            sub(add(*(call("loggamma", a) for a in alpha)), call("loggamma", add(*alpha)))
            for alpha in (self.alpha, self.before)
        ]
        return _constant(exp(sub(*logs)), digits, engine)


def _dirichlet(model: Distribution, prior: Dirichlet, n: Any, total: Any, observations: Any) -> DirichletPosterior:
    names = {weight for weight in model.weights if isinstance(weight, Var)} if isinstance(model, Categorical) else set()
    kinds = len(prior.alpha)
    if not isinstance(model, Categorical) or len(model.weights) != kinds or len(names) < kinds - 1:
        raise InputError(f"this Dirichlet prior needs a Categorical model with {kinds} free probabilities")
    counts = category_counts(kinds, n, total, observations)
    totals = Totals(add(*counts), App("Tuple", counts), X)
    nothing = Likelihood(Var(min(model.symbols)), {}, ZERO, EVERYWHERE)  # a likelihood is of one parameter
    return DirichletPosterior(prior, counts, Update(model, prior, nothing, totals, observations))


def posterior(
    model: Any, prior: Any, n: Any = None, total: Any = None, data: Any = None, *,
    statistic: Any = X, parameter: str | None = None,
) -> Posterior:  # fmt: skip
    """The posterior of the model's parameter, from `data` or from the number `n` of observations and their `total`.

    `total` is the sum of the observations, or of `statistic`, a formula in x, if the model needs another sum.
    A conjugate update gives a named law, and may hold symbols. `parameter` names the unknown if there are several.
    """
    model, prior = distribution(model), distribution(prior)
    if (n is None) != (total is None) or (n is None) == (data is None):
        raise InputError("a posterior needs either data=, or both n= and total=")
    observations = None if data is None else as_sequence(data)
    if isinstance(prior, Dirichlet):
        return _dirichlet(model, prior, n, total, observations)
    unknown = parameter_of(model, parameter)
    if unknown.name in prior.symbols:
        raise InputError(f"the prior cannot hold the parameter {unknown.name}")
    check_prior(model, prior, unknown)
    reach = reach_of(model, prior, unknown)
    if observations is None:
        totals = as_totals(n, total, statistic, unknown)
        likelihood = from_totals(model, unknown, totals, reach)
    else:
        tally = tallied(observations)
        totals = Totals(lift(len(observations)), summed(X, X, tally), X)
        likelihood = from_data(model, unknown, tally, reach)
    update = Update(model, prior, likelihood, totals, observations)
    if law := conjugate(prior, likelihood) or conjugate_mixture(prior, likelihood):
        try:
            check_constraints(law)
        except InputError as error:
            raise InputError(f"prior times likelihood is not integrable: {error}") from None
        return ConjugatePosterior(law, update) if isinstance(law, Named) else MixturePosterior(law, update)
    if symbols := (model.symbols | prior.symbols | variables(totals.n, totals.total)) - {unknown.name}:
        raise InputError(f"the prior is not conjugate, so the posterior needs a value for {', '.join(sorted(symbols))}")
    if not update.measure.has_mass():
        raise InputError("the observations are impossible at every value of the parameter that the prior allows")
    return GeneralPosterior(update)
