"""The chance that a running mean ever strays past a level, from some n on."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache, cached_property
from itertools import accumulate
from typing import Any

import sympy
from flint import arb

from symcons.bayes.attempts import attempt
from symcons.bayes.projection.points import Point
from symcons.bayes.projection.truth import TILT, Truth
from symcons.bayes.sample_size.thresholds import reach
from symcons.results.evaluation import ball_function
from symcons.results.formula import main_branch

BERRY_ESSEEN = "0.4748"  # the constant for identically distributed terms (Shevtsova)
MAX_TILTS = 8  # tried for one bound


class Deviations:
    """Bounds on the chance that, at some n >= m, a statistic's running mean is `gap` or more above its `mean`.

    `average` encloses the truth's mean of an expression. Running means are a reverse martingale, so by Doob's
    inequality each bound on the mean of m observations holds for the whole path.
    """

    def __init__(self, statistic: Any, average: Callable[[Any], arb]) -> None:
        self.statistic, self.average = statistic, average
        self.mean = average(statistic)
        self.centred = statistic - _short(float(self.mean)) if self.mean.is_finite() else statistic
        self._cumulant = cache(self._cumulant_at)

    @cached_property
    def variance(self) -> arb:
        """An upper bound."""
        return self.average(self.centred**2).upper()

    @cached_property
    def _fourth_moment(self) -> arb:
        shift = abs(self.average(self.centred))  # Minkowski's inequality allows for the rounded centre
        return (self.average(self.centred**4).upper().root(4) + shift) ** 4

    def chance(self, m: int, gap: arb, negligible: float = 0) -> arb:
        """The least of Cantelli's bound, Chernoff's and Markov's on the fourth power, or the first negligible one."""
        if not (gap > 0 and self.statistic.free_symbols):
            return arb(int(not gap > 0))
        best = _least(arb(1), self.variance / (self.variance + m * gap * gap))
        if best <= negligible:
            return best
        if (exponential := self.chernoff(m, gap)) < best:
            return exponential
        return _least(best, (3 * (m - 1) * self.variance**2 + self._fourth_moment) / (m**3 * gap**4))

    def _cumulant_at(self, step: int) -> tuple[arb, arb]:
        """A tilt s on a geometric grid, and log E exp(s*statistic)."""
        s = _short(2 ** (step / 2), 2)
        fixed, varying = self.statistic.as_independent(*self.statistic.free_symbols, as_Add=True)
        generating = self.average(sympy.exp(sympy.expand_mul(s * varying), evaluate=False))
        return Point.of(s).ball, generating.upper().log() + Point.of(s * fixed).ball

    def chernoff(self, m: int, gap: arb) -> arb:
        """The search starts at the tilt that is best for a normal law, and goes down while that helps."""
        first = min(round(2 * math.log2(float(gap / self.variance))), 24) if self.variance.is_finite() else 0
        best = arb(1)
        for step in range(first, first - MAX_TILTS, -1):
            s, cumulant = self._cumulant(step)
            bound = _least(arb(1), (m * (cumulant - s * (self.mean + gap))).exp())
            if best < 1 and not bound < best:
                break
            best = bound
        return best


def deviations(statistic: Any, x: Any, truth: Truth) -> Deviations:
    return Deviations(statistic, lambda expr: truth.mean(expr, x).ball)


class SharpDeviations(Deviations):
    """With the cumulant function in closed form, where one is found."""

    def __init__(self, statistic: Any, x: Any, truth: Truth) -> None:
        super().__init__(statistic, lambda expr: truth.mean(expr, x, 20).ball)
        self.cumulants: list[Any] = []
        if (cumulant := truth.cumulant(statistic, x)) is not None:
            _, *derivatives = accumulate([TILT] * 4, sympy.diff, initial=main_branch(cumulant))
            self.cumulants = attempt(lambda: [ball_function(f, TILT, {}) for f in (cumulant, *derivatives)]) or []

    def chernoff(self, m: int, gap: arb) -> arb:
        bounds = self._tilted(m, self.mean + gap)
        return _least(arb(1), *bounds) if bounds else super().chernoff(m, gap)

    def _tilted(self, m: int, level: arb) -> list[arb]:
        """Chernoff's bound, and the smaller one from Ville's inequality started at m.

        Let psi be the cumulant function, psi'(s) = u <= level, and psi(a) <= a u. With Y = S_m - m u, the chance is
        at most E min(1, exp(a Y)), which is exp(m (psi(s) - s u)) times the tilted mean of exp(-s Y) min(1, exp(a Y)).
        That function rises to 1 and falls, so its mean is within twice the Berry-Esseen distance of the normal one.
        """
        if not self.cumulants or not 0 < self.variance < math.inf:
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


def _short(value: float, digits: int = 6) -> Any:
    return sympy.Rational(Fraction(f"{value:.{digits}g}"))


def _least(*bounds: arb) -> arb:
    return min(bound.upper() for bound in bounds if bound.is_finite())


def _mills(x: arb) -> arb:
    """E[exp(-x Z); Z > 0] for a standard normal Z."""
    return (x * x / 2).exp() * (x / arb(2).sqrt()).erfc() / 2
