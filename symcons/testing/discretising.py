"""Any model, prior and truth as a finite experiment.

Recording only the cell of each observation gives another model, and a few quantiles of a prior are another prior.
The laws hold for every model and prior, so they hold exactly for these: nothing is approximated.
"""

import math
from collections import Counter
from fractions import Fraction
from itertools import pairwise
from typing import Any

from flint import arb

from proofs_check.balls import ball, precision
from proofs_check.terms import Num
from symcons.bayes.posterior_prior import check_prior, parameter_of
from symcons.distributions.laws import Distribution
from symcons.distributions.reading import distribution
from symcons.errors import Undecided
from symcons.notation.reading import as_rational
from symcons.numerics.masses import mass
from symcons.numerics.quantiles import quantile
from symcons.testing.experiment import Candidate, Experiment

BESIDE = Fraction(1, 10**9)


def _quantile(law: Distribution, level: Fraction) -> arb:
    try:
        return quantile(law, level, digits=20).ball
    except Undecided:  # the level is that of a gap in the support, where a point on either side serves as well
        return quantile(law, level * (1 - BESIDE), digits=20).ball


def rounded_quantile(law: Distribution, level: Fraction) -> Fraction:
    """The quantile as a short decimal, or else rounded towards the median so that it does not leave the support."""
    value, median = _quantile(law, level), _quantile(law, Fraction(1, 2))
    short = Fraction(f"{float(value):.12g}")
    with precision(256):
        if value.overlaps(ball(short)):
            return short
        inner = (value.upper() if value.mid() < median.mid() else value.lower()).fmpq()
    return Fraction(int(inner.p), int(inner.q))


def _cell_masses(law: Distribution, cuts: list[Fraction]) -> list[arb]:
    ends = [-math.inf, *cuts, math.inf]
    return [mass(law, low, high).ball for low, high in pairwise(ends)]


def _cut(truth: Distribution, level: Fraction) -> Fraction:
    """A point beside the truth's quantile. It avoids an atom, on the side where the truth has more mass."""
    point = rounded_quantile(truth, level)
    if mass(truth, point, point).upper == 0:
        return point
    below, above = mass(truth, -math.inf, point), mass(truth, point, math.inf)
    return point + (BESIDE if below.mid <= above.mid else -BESIDE)


def discretise(
    model: Any, prior: Any, truth: Any, *, centre: Any, eps: Any, n: int, cells: int = 3, atoms: int = 5
) -> Experiment:
    """Up to `cells` cells, cut at quantiles of the truth, and up to `atoms` candidates, at quantiles of the prior.

    The neighbourhood holds the parameters less than `eps` from `centre`.
    """
    model, prior, truth = map(distribution, (model, prior, truth))
    parameter = parameter_of(model)
    check_prior(model, prior, parameter)
    cuts = sorted({_cut(truth, Fraction(i, cells)) for i in range(1, cells)})
    thetas = Counter(rounded_quantile(prior, Fraction(2 * i + 1, 2 * atoms)) for i in range(atoms))
    candidates = [
        Candidate(theta, Fraction(count, atoms), _cell_masses(model.at({parameter.name: Num(theta)}), cuts))
        for theta, count in thetas.items()
    ]
    description = f"{model.math().text}, prior {prior.math().text}, truth {truth.math().text}"
    return Experiment(
        _cell_masses(truth, cuts), candidates, as_rational(centre, "centre"), as_rational(eps, "eps"), n, description
    )
