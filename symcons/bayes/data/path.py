"""The certified mass outside a neighbourhood, along one sample."""

import math
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

from flint import arb

from symcons.bayes.analysis import read_eps, read_model, read_prior
from symcons.bayes.attempts import in_balls
from symcons.bayes.base import enclosed
from symcons.bayes.data.prefixes import Prefixes, check_observations
from symcons.bayes.data.simulation import simulated
from symcons.bayes.data.table import Column, read_column
from symcons.bayes.projection.domain import check_parameter_space, support
from symcons.bayes.projection.likelihood import Likelihood
from symcons.bayes.projection.points import Point, fraction
from symcons.bayes.projection.support import Piece, hull, outside
from symcons.bayes.report.phrases import neighbourhood
from symcons.bayes.sample_size.result import number
from symcons.distributions.laws import Named
from symcons.errors import Undecided
from symcons.notation.reading import as_term
from symcons.notation.text import show
from symcons.notation.typesetting import Math
from symcons.numerics.quantiles import quantile
from symcons.results.base import Result
from symcons.results.blocks import Block, Inline, Paragraph, Table
from symcons.results.enclosure import Enclosure
from symcons.results.limits import Deadline

if TYPE_CHECKING:
    from symcons.bayes.scalar import ScalarAnalysis

Progress = Callable[[int, int], None]
LONGEST_SIMULATION = 20_000
PLOTTED_SIZES = 40
TABLE_SECONDS = 5  # after which a table of masses gets no more rows
TRIAL_REFINEMENTS = 300
SHOWN_DIGITS = 4
MASS_HEADER: list[Inline] = [Math("n", "n"), "mass outside", Math("-log(mass)/n", r"-n^{-1}\log(\text{mass})")]


def checkpoints(n: int) -> list[int]:
    """Round sizes on a logarithmic scale, and n itself."""
    sizes = [step * 10**power for power in range(len(str(n))) for step in (1, 3)]
    return [*(size for size in sizes if size < n), n]


def evenly(n: int, count: int) -> list[int]:
    """Sizes on a linear scale, up to n."""
    return sorted({max(n * step // count, 1) for step in range(1, count + 1)})


@dataclass(frozen=True, repr=False, eq=False)
class Path(Result):
    """The posterior along `column`. `far` is the prior's support `eps` or more from every one of `centres`.

    The centres are the truth's projections, or with `estimated` the median of the last posterior.
    """

    prefixes: Prefixes
    centres: list[Point]
    eps: Fraction
    far: list[Piece]
    estimated: bool
    progress: Progress

    @property
    def column(self) -> Column:
        return self.prefixes.column

    @property
    def n(self) -> int:
        return len(self.column.values)

    @cached_property
    @in_balls
    def named_posterior(self) -> Named | None:
        """The last posterior, if it is in a named family. Long parameters are rounded to ten digits."""
        law = self.prefixes.posteriors(self.n)[0]
        if not isinstance(law, Named):
            return None
        shown = {
            name: term if len(show(term)) < 12 else as_term(f"{float(Point.of(term)):.10g}")
            for name, term in law.parameters.items()
        }
        return Named(law.family, shown)

    @in_balls
    def masses_at(self, sizes: Sequence[int], seconds: float = math.inf) -> dict[int, Enclosure]:
        """`sizes` are among those of `prefixes`. Left out are an earlier n whose mass cannot be enclosed, and
        every n that is not reached within `seconds`.
        """
        found, deadline = {}, Deadline(seconds)
        for done, n in enumerate(sizes):
            self.progress(sum(sizes[:done]), sum(sizes))
            try:
                found[n] = Enclosure.from_ball(self.prefixes.mass(n, self.far, self.centres[0]), SHOWN_DIGITS)
            except Undecided:
                if n == self.n:
                    raise
            if not deadline.remaining:
                break
        return found

    @cached_property
    def masses(self) -> dict[int, Enclosure]:
        """The mass outside the neighbourhood after the first n observations, for a few n up to the last."""
        return self.masses_at(checkpoints(self.n)[-7:])

    @in_balls
    def blocks(self) -> list[Block]:
        name, mass = self.prefixes.likelihood.parameter.name, self.masses[self.n]
        inside = (
            Enclosure(1 - mass.ball, SHOWN_DIGITS).math()
            if mass.ball > 1e-4
            else Math("more than 0.9999", r"\text{more than } 0.9999")
        )
        where = neighbourhood([{name: centre} for centre in self.centres], {name: self.eps})
        opening: list[Inline] = [f"After the {self.n:,} observation{'s' * (self.n > 1)} in {self.column.source}, "]
        opening += (
            ["the posterior is ", self.named_posterior.math(), ". It"] if self.named_posterior else ["the posterior"]
        )
        opening += [" has the median ", self.centres[0].math(), ", and"] if self.estimated else [" has"]
        return [Paragraph(*opening, " mass ", inside, " where ", *where, "."), mass_table(self.masses)]

    @in_balls
    def to_json(self) -> dict[str, Any]:
        estimate = {"estimate": self.centres[0].math().text} if self.estimated else {}
        law = self.named_posterior.math().text if self.named_posterior else None
        sample = {"source": self.column.source, "n": self.n, "posterior": law, **estimate}
        return sample | {"eps": number(self.eps).text, "mass_outside": masses_json(self.masses)}


def mass_table(masses: dict[int, Enclosure]) -> Table:
    def exponent(n: int, mass: Enclosure) -> Math:
        value = -mass.ball.log() / n if mass.ball > 0 else arb.pos_inf()
        return Math("0", "0") if abs(value) < 1e-6 / n else enclosed(value).math(SHOWN_DIGITS)

    return Table(MASS_HEADER, [(str(n), mass.math(), exponent(n, mass)) for n, mass in masses.items()])


def masses_json(masses: dict[int, Enclosure]) -> list[dict[str, Any]]:
    return [{"n": n, **mass.to_json()} for n, mass in masses.items()]


def _prefixes(likelihood: Likelihood, prior: Any, column: Column) -> Prefixes:
    check_observations(column, likelihood)
    n = len(column.values)
    return Prefixes(likelihood, prior, column, sorted({*checkpoints(n), *evenly(n, PLOTTED_SIZES)}))


def _observations(data: Any, column: str | None) -> Column:
    if isinstance(data, str | os.PathLike):
        return read_column(os.fspath(data), column)
    return Column.of(data)


def path_of(analysis: "ScalarAnalysis", data: Any, column: str | None, seed: int, progress: Progress | None) -> Path:
    """An integer for `data` is the length of a simulated sample."""
    landscape, around = analysis.landscape, analysis.around
    if data is None or isinstance(data, int):
        sample = simulated(landscape.truth, data or telling_size(analysis), seed)
    else:
        sample = _observations(data, column)
    prefixes = _prefixes(landscape.likelihood, landscape.prior, sample)
    return Path(prefixes, landscape.points, around.eps, around.far, False, progress or _silently)


def telling_size(analysis: "ScalarAnalysis") -> int:
    """A round n by which the mass outside has visibly decayed."""
    quick = analysis.around.family is not None
    rate = float(analysis.gap) if analysis.gap.is_finite() and analysis.gap > 0 else 0.1
    wanted = min(max((100 if quick else 12) / rate, 30), LONGEST_SIMULATION if quick else 400)
    return int(float(f"{wanted:.0e}"))


def _silently(done: int, total: int) -> None:
    pass


@in_balls
def posterior_path(
    model: Any, prior: Any, data: Any, eps: Any, column: str | None = None, progress: Progress | None = None
) -> Path:
    """Follow the posterior along real data, with no truth assumed: the neighbourhood is around the final median.

    `data` is a list of numbers, or a file of which `column` names a column.
    """
    law = read_model(model)
    prior, ((name, radius),) = read_prior(prior, law), read_eps(eps, law).items()
    check_parameter_space(law, {name: prior})
    pieces = support(prior)
    prefixes = _prefixes(Likelihood(law, {name: hull(pieces)}), prior, _observations(data, column))
    median = quantile(prefixes.posteriors(len(prefixes.column.values))[0], Fraction(1, 2), digits=8)
    centre = Point.of(round(fraction(median.ball), max(6, 3 - math.floor(math.log10(radius)))))
    far = outside(pieces, [(centre + -radius, centre + radius)])
    return Path(prefixes, [centre], radius, far, True, progress or _silently)


def typical_masses(analysis: "ScalarAnalysis") -> dict[int, Enclosure]:
    """For an exponential family: the mass outside when the sample's total is at its expected value."""
    around, family = analysis.around, analysis.around.family
    if family is None or not analysis.gap.is_finite():
        raise Undecided("only in an exponential family does one total stand for the sample")
    first = max(math.floor(-math.log10(float(analysis.gap))), 1)
    totals = {n: round(n * around.true_mean.below, 9) for n in (10**power for power in range(first, first + 4))}
    masses, deadline = {}, Deadline(TABLE_SECONDS)
    for n, total in totals.items():
        law = family.posterior(analysis.prior, n, total)
        if not isinstance(law, Named):
            law.update.measure.total(10, refinements=TRIAL_REFINEMENTS)  # gives up early on a slow integrand
        masses[n] = Enclosure.from_ball(around.outside_mass(law, 6), SHOWN_DIGITS)
        if not deadline.remaining:
            break
    return masses
