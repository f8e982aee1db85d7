"""Exact posterior risks of two nonparametric models, to hold the contraction rates against."""

from fractions import Fraction
from typing import Any

from flint import arb

from proofs_check.terms import Num, lift
from symcons.bayes.beyond.inputs import DIGITS, average, exact, function_of_x, positive, scalar_law, whole
from symcons.errors import InputError
from symcons.numerics.integrals import series, signed_total
from symcons.numerics.masses import require_numeric
from symcons.numerics.measures import measure_of
from symcons.numerics.programs import X
from symcons.numerics.reals import compare, real
from symcons.numerics.refinement import goal_bits, refine
from symcons.numerics.tails import Divergent
from symcons.results.enclosure import Enclosure

MAX_BINS = 5000


def histogram_risk(truth: Any, n: Any, bins: Any, digits: int = DIGITS) -> Enclosure:
    """The expected posterior mean of the squared L2 distance from a random histogram to the true density.

    The truth lies in the unit interval, the bins are equal, and their masses have the uniform Dirichlet prior.
    """
    law, size, k = scalar_law(truth, "truth", discrete=False), whole(n, "n", 0), whole(bins, "bins", most=MAX_BINS)
    require_numeric(law)
    if compare(real(law.low), exact(0)) < 0 or compare(real(law.high), exact(1)) > 0:
        raise InputError(f"the truth must be a density on the unit interval, and {law.math().text} is not")
    measure = measure_of(law)

    def compute(goal: int) -> arb:
        total = signed_total(measure, goal)
        cells = (measure.times(lift(1), exact(Fraction(j, k)), exact(Fraction(j + 1, k))) for j in range(k))
        masses = [signed_total(cell, goal) / total for cell in cells]
        squared_bias = average(law.density_at(X), law, goal) / total - k * sum(p * p for p in masses)
        return squared_bias + k * sum(_bin_risk(p, size, k) for p in masses)

    try:
        return Enclosure.from_ball(refine(lambda goal: compute(goal + 32), goal_bits(digits), 64), digits)
    except Divergent:
        raise InputError(f"the truth must be square integrable, and {law.math().text} is not") from None


def _bin_risk(p: arb, n: int, k: int) -> arb:
    """The expected posterior mean of the squared error in one bin's mass."""
    mean, variance = (1 + n * p) / (n + k), n * p * (1 - p) / (n + k) ** 2
    return (mean - p) * (mean - p) + variance + (mean - mean * mean - variance) / (n + k + 1)


def sequence_risk(truth: Any, smoothness: Any, n: Any, digits: int = DIGITS) -> Enclosure:
    """The expected posterior mean of the squared error in the Gaussian sequence model.

    The i-th observation is `truth`, a formula in i from 1 on, plus normal noise of variance 1/n. The prior makes the
    coordinates independent and normal, with variances i^(-1 - 2*smoothness).
    """
    theta, size = function_of_x(truth, "truth"), positive(n, "n")
    variance = X ** Num(-1 - 2 * positive(smoothness, "the smoothness"))
    shrinkage = 1 + size * variance
    term = (theta**2 + size * variance**2) / shrinkage**2 + variance / shrinkage
    try:
        return series(term, X, 1, "oo", digits)
    except Divergent:
        raise InputError("the truth must be square summable") from None
