"""The test of Le Cam and Birgé against a union of Hellinger balls.

Root densities lie on a unit sphere. Against each ball, the test compares the truth with the ball's nearest point.
"""

import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Any

from flint import arb

from proofs_check.balls import ball, precision
from proofs_check.terms import call
from symcons.bayes.beyond.inputs import DIGITS, decimal, numeric_law, observations, positive, scalar_law, whole
from symcons.distributions.laws import Scalar
from symcons.errors import InputError
from symcons.notation.reading import as_list
from symcons.numerics.integrals import signed_total
from symcons.numerics.measures import Kind, Measure, Part, measure_of
from symcons.numerics.programs import X
from symcons.numerics.reals import real
from symcons.numerics.summaries import density
from symcons.results.base import Result
from symcons.results.blocks import Block, Table
from symcons.results.enclosure import Enclosure
from symcons.results.prose import paragraph

BITS, WORKING_BITS = 96, 160


@dataclass(frozen=True, repr=False)
class CoverTest(Result):
    """`gaps` are the angles from the truth to each ball, and `width` is the angle that the radius spans."""

    truth: Scalar
    centres: tuple[Scalar, ...]
    radius: Fraction
    width: arb
    gaps: tuple[arb, ...]

    @property
    def rate(self) -> Enclosure:
        """Both errors are at most the number of balls times exp(-rate*n)."""
        with precision(WORKING_BITS):
            return Enclosure(reduce(arb.min, (-gap.cos().log() for gap in self.gaps)), DIGITS)

    def errors(self, n: Any) -> tuple[Enclosure, Enclosure]:
        """Bounds on the chance to reject under the truth, and to accept under any law in any of the balls."""
        with precision(WORKING_BITS):
            each = [gap.cos() ** whole(n, "n") for gap in self.gaps]
            return Enclosure(sum(each), DIGITS), Enclosure(reduce(arb.max, each), DIGITS)

    def rejects(self, data: Any) -> bool:
        """Whether some ball's nearest point is likelier than the truth, by more than the 25th digit."""
        counts = observations(data)
        true = {value: density(self.truth, value).ball for value in counts}
        if any(height.is_zero() for height in true.values()):
            return True
        with precision(WORKING_BITS):
            ratios = [self._root_ratio(centre, gap, true, counts) for centre, gap in zip(self.centres, self.gaps)]
        return any(ratio > 1 for ratio in ratios)

    def _root_ratio(self, centre: Scalar, gap: arb, true: dict[Fraction, arb], counts: Counter[Fraction]) -> arb:
        """The root of the likelihood ratio of the ball's nearest point to the truth."""
        roots = ((density(centre, value).ball / true[value]).sqrt() for value in counts)
        ratios = ((self.width.sin() + gap.sin() * root) / (self.width + gap).sin() for root in roots)
        return math.prod((ratio**count for ratio, count in zip(ratios, counts.values())), start=arb(1))

    def _factors(self) -> list[Enclosure]:
        with precision(WORKING_BITS):
            return [Enclosure(gap.cos(), DIGITS) for gap in self.gaps]

    def blocks(self) -> list[Block]:
        rows = [[centre.math(), factor.math(6)] for centre, factor in zip(self.centres, self._factors())]
        return [
            paragraph(
                "Against the Hellinger balls of radius ", decimal(self.radius), " around these laws, both errors are "
                f"at most `C*exp(-c*n)`, with `C = {len(self.centres)}` and `c` equal to ", self.rate.math(6), ".",
            ),
            Table(["centre", "error factor per observation"], rows),
        ]  # fmt: skip

    def to_json(self) -> dict[str, Any]:
        balls = [{"centre": c.math().text, "factor": f.to_json()} for c, f in zip(self.centres, self._factors())]
        return {"radius": str(self.radius), "constant": len(self.centres), "rate": self.rate.to_json(), "balls": balls}


def cover_test(truth: Any, centres: Any, radius: Any) -> CoverTest:
    """A test of `truth` against every law within `radius` of one of `centres`.

    The distance is the L2 distance between root densities: the root of twice `hellinger2`.
    """
    law, size = numeric_law(truth), positive(radius, "the radius")
    law = scalar_law(law, "truth", getattr(law, "discrete", False))
    others = tuple(scalar_law(numeric_law(centre), "centre of each ball", law.discrete) for centre in as_list(centres))
    if not others:
        raise InputError("a cover needs at least one ball")
    with precision(WORKING_BITS):
        width = 2 * (ball(size) / 2).asin()
        gaps = tuple(_affinity(law, centre).acos() - width for centre in others)
    for centre, gap in zip(others, gaps):
        if not gap > 0:
            raise InputError(f"no ball may hold the truth, and the one around {centre.math().text} does")
    return CoverTest(law, others, size, width, gaps)


def _affinity(first: Scalar, second: Scalar) -> arb:
    """The integral of the root of the two densities' product."""
    kind = Kind.SERIES if first.discrete else Kind.DENSITY
    root = Measure((Part(kind, call("sqrt", first.density_at(X)), real(first.low), real(first.high)),))
    overlap = root.times(call("sqrt", second.density_at(X)), real(second.low), real(second.high))
    totals = [arb(1) if law.normalised else signed_total(measure_of(law), BITS) for law in (first, second)]
    return signed_total(overlap, BITS) / (totals[0] * totals[1]).sqrt()
