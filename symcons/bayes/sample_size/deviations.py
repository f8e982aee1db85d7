"""The chance that a running mean ever strays past a level, from some n on."""

from itertools import accumulate
from typing import Any

import sympy
from flint import arb

from symcons.bayes.attempts import attempt
from symcons.bayes.projection.truth import TILT, Truth
from symcons.bayes.sample_size.thresholds import reach
from symcons.results.evaluation import ball_function
from symcons.results.formula import main_branch

BERRY_ESSEEN = "0.4748"  # the constant for identically distributed terms (Shevtsova)


class Deviations:
    """Bounds on P(for some n >= m, the statistic's running mean is `gap` or more above `mean`), under the truth."""

    def __init__(self, statistic: Any, x: Any, truth: Truth, mean: arb) -> None:
        self.mean = mean
        self.variance = truth.mean(statistic**2, x, 25).ball - mean * mean
        self.cumulants: list[Any] = []
        if (cumulant := truth.cumulant(statistic, x)) is not None:
            _, *derivatives = accumulate([TILT] * 4, sympy.diff, initial=main_branch(cumulant))
            self.cumulants = attempt(lambda: [ball_function(f, TILT, {}) for f in (cumulant, *derivatives)]) or []

    def chance(self, m: int, gap: arb) -> arb:
        if not gap > 0:
            return arb(1)
        # Cantelli's inequality holds for the whole path, since running means are a reverse martingale.
        candidates = [arb(1), self.variance / (self.variance + m * gap * gap), *self._tilted(m, self.mean + gap)]
        return min(bound.upper() for bound in candidates if bound.is_finite())

    def _tilted(self, m: int, level: arb) -> list[arb]:
        """Chernoff's bound, and the smaller one from Ville's inequality started at m.

        Let psi be the cumulant function, psi'(s) = u <= level, and psi(a) <= a u. With Y = S_m - m u, the chance is
        at most E min(1, exp(a Y)), which is exp(m (psi(s) - s u)) times the tilted mean of exp(-s Y) min(1, exp(a Y)).
        That function rises to 1 and falls, so its mean is within twice the Berry-Esseen distance of the normal one.
        """
        if not self.cumulants or not self.variance > 0:
            return []
        psi, first, second, _, fourth = self.cumulants
        step = float((level - self.mean) / self.variance) / 2
        s = reach(lambda s: psi(arb(s)).is_finite() and first(arb(s)) < level, 0.0, step, 16)
        u, variance = first(arb(s)), second(arb(s))
        chernoff = (m * (psi(arb(s)) - s * u)).exp()
        a = reach(lambda a: psi(arb(a)) < a * u, s, s / 2, 8)
        if not a > s > 0:
            return []
        third_moment = (fourth(arb(s)) / (variance * variance) + 3).sqrt()  # a bound, by Cauchy-Schwarz
        spread = (m * variance).sqrt()
        normal = _mills(s * spread) + _mills((arb(a) - s) * spread)
        return [chernoff, chernoff * (normal + 2 * arb(BERRY_ESSEEN) * third_moment / arb(m).sqrt())]


def _mills(x: arb) -> arb:
    """E[exp(-x Z); Z > 0] for a standard normal Z."""
    return (x * x / 2).exp() * (x / arb(2).sqrt()).erfc() / 2
