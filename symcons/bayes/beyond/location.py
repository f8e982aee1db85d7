"""The location problem of Diaconis and Freedman: X = theta + error, with a Dirichlet process on the error's law."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, pairwise
from typing import Any

from flint import arb

from proofs_check.balls import ball, precision
from proofs_check.terms import App, Relation, Term, Var, call, lift
from symcons.bayes.analysis import projections
from symcons.bayes.beyond.inputs import (
    DIGITS,
    as_data,
    decimal,
    exact,
    numeric_law,
    observations,
    positive,
    scalar_law,
)
from symcons.distributions.laws import Distribution, Scalar, Typed
from symcons.errors import InputError
from symcons.notation.reading import INFINITY
from symcons.numerics.algebra import collected, log
from symcons.numerics.arithmetic import POINTS
from symcons.numerics.integrals import signed_total
from symcons.numerics.masses import require_numeric
from symcons.numerics.measures import Kind, Measure, Span, measure_of
from symcons.numerics.programs import Program, Runner, X
from symcons.numerics.reals import as_real, compare
from symcons.numerics.refinement import goal_bits
from symcons.prover.search import prove
from symcons.results.base import Result, Status
from symcons.results.blocks import Block, Table
from symcons.results.enclosure import Enclosure
from symcons.results.prose import paragraph

MAX_SYMMETRISED = 300  # each pair of observations makes an atom, which costs a pass over all of them
BITS = goal_bits(DIGITS) + 4
WORKING_BITS = BITS + 64
SHOWN = 5


@dataclass(frozen=True, repr=False)
class LocationPosterior(Result):
    """A density, and after symmetrising also `atoms`, which maps midpoints of two observations to their masses."""

    counts: Counter[Fraction]
    smooth: Measure
    total: arb
    atoms: dict[Fraction, Enclosure]

    @property
    def atom_share(self) -> Enclosure:
        """The mass of all atoms together."""
        with precision(WORKING_BITS):
            return Enclosure(sum((atom.ball for atom in self.atoms.values()), arb(0)), DIGITS)

    def mass(self, low: Any, high: Any) -> Enclosure:
        """The posterior probability of low <= theta <= high."""
        span = Span(as_real(low, "low"), as_real(high, "high"))
        if compare(span.low, span.high) > 0:
            raise InputError("low must not exceed high")
        with precision(WORKING_BITS):
            spread = signed_total(self.smooth.times(lift(1), span.low, span.high), BITS) / self.total
            atoms = (atom.ball for point, atom in self.atoms.items() if span.holds(exact(point)))
            return Enclosure.from_ball(sum(atoms, spread), DIGITS)

    def density(self, theta: Any) -> Enclosure:
        """The posterior's density, apart from its atoms."""
        with precision(WORKING_BITS):
            height = self.smooth.density(as_real(theta, "theta"), self.smooth.weights(BITS))
            return Enclosure.from_ball(height / self.total, DIGITS)

    def _edges(self) -> list[Any]:
        """Round numbers that cut the data's range into a few pieces."""
        low, high = min(self.counts), max(self.counts)
        step = Fraction(10) ** math.floor(math.log10(high - low or 1))
        step = next(size for size in (step / 5, step / 2, step, 2 * step) if high - low <= 6 * size)
        return [-math.inf, *(step * k for k in range(math.floor(low / step), math.ceil(high / step) + 1)), math.inf]

    def _histogram(self) -> list[tuple[Any, Any, Enclosure]]:
        return [(low, high, self.mass(low, high)) for low, high in pairwise(self._edges())]

    def _heaviest(self) -> list[Fraction]:
        return sorted(sorted(self.atoms, key=lambda point: self.atoms[point].ball.mid())[-SHOWN:])

    def blocks(self) -> list[Block]:
        rows = [[decimal(low), decimal(high), mass.math(4)] for low, high, mass in self._histogram()]
        blocks: list[Block] = [
            paragraph(f"The posterior of the location, after {self.counts.total()} observations:"),
            Table(["from", "to", "mass"], rows),
        ]
        if self.atoms:
            heaviest = [[decimal(point), self.atoms[point].math(4)] for point in self._heaviest()]
            share = paragraph(
                "Atoms at midpoints of two observations hold ", self.atom_share.math(4), ". The heaviest:"
            )
            blocks += [share, Table(["midpoint", "mass"], heaviest)]
        return blocks

    def to_json(self) -> dict[str, Any]:
        return {
            "n": self.counts.total(),
            "masses": [
                {"low": decimal(low).text, "high": decimal(high).text, "mass": mass.to_json()}
                for low, high, mass in self._histogram()
            ],
            "atom_share": self.atom_share.to_json(),
            "atoms": {decimal(point).text: self.atoms[point].to_json() for point in self._heaviest()},
        }


def location_posterior(
    data: Any, base: Any, prior: Any, concentration: Any = 1, symmetrised: bool = False
) -> LocationPosterior:
    """The posterior of a location with the law `prior`, when the errors' law is a Dirichlet process around `base`.

    With `symmetrised`, each error also gets a random sign, so that the location is the centre of symmetry.
    """
    counts, error = observations(data), _base(base)
    weight, measure = positive(concentration, "the concentration"), _prior_measure(numeric_law(prior))
    if not counts:
        raise InputError("the posterior needs at least one observation")
    sample = as_data(Counter(set(counts)))  # a repeated value is a copy from the urn, and says nothing of theta
    log_likelihood = App("total", (log(collected(error.density_at(sample - X))), sample))
    smooth = measure.times(call("exp", log_likelihood))
    with precision(WORKING_BITS):
        atoms = dict(_atoms(counts, error, measure, log_likelihood)) if symmetrised else {}
        total = signed_total(smooth, BITS) + sum(atoms.values(), arb(0)) / ball(weight)
        masses = {
            point: Enclosure.from_ball(atom / ball(weight) / total, DIGITS) for point, atom in sorted(atoms.items())
        }
    return LocationPosterior(counts, smooth, total, masses)


def location_limits(truth: Any, base: Any, prior: Any = "Normal(0, sd=1)") -> list[Enclosure]:
    """The points, ascending, near which the plain location posterior gathers when the data have the law `truth`.

    They maximise the true mean of the log base density, so they depend on the prior only through its support.
    """
    error, law = _base(base), numeric_law(truth)
    if any(part.kind is not Kind.DENSITY for part in measure_of(law).parts):
        raise InputError("the truth must have a density: with repeated values the posterior need not settle")
    model = Typed(error.density_at(X - Var("theta")), X.name, -INFINITY, INFINITY, discrete=False, normalised=True)
    return projections(model, numeric_law(prior), law)


def _base(base: Any) -> Scalar:
    error = scalar_law(base, "base", discrete=False)
    require_numeric(error)
    if (error.low, error.high) != (-INFINITY, INFINITY):
        raise InputError(f"the base must have a positive density on the whole line, and {error.math().text} has not")
    return error


def _prior_measure(prior: Distribution) -> Measure:
    measure = measure_of(prior)
    if any(part.kind is not Kind.DENSITY for part in measure.parts):
        raise InputError(f"the location's prior must have a density, and {prior.math().text} has not")
    return measure


def _atoms(
    counts: Counter[Fraction], error: Scalar, prior: Measure, log_likelihood: Term
) -> Iterator[tuple[Fraction, arb]]:
    """At a midpoint, one error may be the other's mirror image, copied from the urn in place of a fresh draw.

    The factor 4 is the chance of the opposite sign, and the Jacobian of the midpoint.
    """
    _check_symmetrisable(counts, error)
    likelihood = Runner(Program([call("exp", log_likelihood)]), POINTS)
    base = Runner(Program([error.density_at(X)]), POINTS)
    weights, scale = prior.weights(BITS), 1 if error.normalised else signed_total(measure_of(error), BITS)
    for low, high in combinations(sorted(counts), 2):
        middle, first, second = (low + high) / 2, counts[low], counts[high]
        orders = (first + second - 1) * math.comb(first + second - 2, first - 1)
        height, fresh = likelihood.weighted_sum([ball(middle)], [1]), base.weighted_sum([ball(high - middle)], [1])
        if not (density := prior.density(exact(middle), weights)).is_zero():
            yield middle, density * height * orders * scale / (4 * fresh)


def _check_symmetrisable(counts: Counter[Fraction], error: Scalar) -> None:
    if len(counts) > MAX_SYMMETRISED:
        raise InputError(f"the symmetrised posterior takes at most {MAX_SYMMETRISED} distinct observations")
    if prove(Relation(error.density_at(X), "==", error.density_at(-X))).status != Status.PROVED:
        raise InputError(f"the base must be symmetric about 0, and that was not proved for {error.math().text}")
    middles = Counter((low + high) / 2 for low, high in combinations(counts, 2))
    if shared := [point for point, count in middles.items() if count > 1]:
        raise InputError(
            f"the midpoints of the observations must be distinct, but two pairs have {decimal(min(shared)).text}; "
            "rounding causes this, so give more digits"
        )
