import math

import numpy as np
import pytest
import sympy
from flint import arb
from scipy import stats

import symcons as sc
from proofs_check.balls import precision
from symcons.bayes.projection.likelihood import Likelihood
from symcons.bayes.projection.points import Point
from symcons.bayes.projection.ranges import Range
from symcons.bayes.projection.support import Piece


@pytest.mark.parametrize(
    ("model", "log_density"),
    [
        ("StudentT(df=t)", lambda x, t: stats.t.logpdf(x, t)),
        ("NegativeBinomial(r=t, p=t/(t + 3))", lambda x, t: stats.nbinom.logpmf(x, t, t / (t + 3))),
        ("Lomax(shape=t, scale=t)", lambda x, t: stats.lomax.logpdf(x, t, scale=t)),
    ],
)
@pytest.mark.parametrize(("low", "high", "slack"), [(0, 0.01, 3), (2, 2.1, 0.3), (500, math.inf, 0.05)])
def test_the_envelope_is_above_the_log_density_and_near_it(model, log_density, low, high, slack):
    parameters = np.geomspace(max(low, 1e-9), min(high, 1e6), 200)
    with precision(192):
        likelihood = Likelihood(sc.distribution(model), {"t": Piece(Point.of(0), Point.of(sympy.oo))})
        for x in (1, 2, 4):
            box = {likelihood.parameter: Range(arb(low), arb(high)), likelihood.x: Range(arb(x), arb(x))}
            most = log_density(x, parameters).max()
            assert most - 1e-8 <= float(likelihood.envelope.top(box)) <= most + slack
