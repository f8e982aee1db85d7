"""The families whose masses need no quadrature. Each is a monotone image of a standard law, or counts events of one."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from flint import arb, ctx

from symcons.numerics.pearson import ONE, Pearson, Point, Tail

TWO = arb(2)
NOTHING_BELOW, NOTHING_ABOVE = Tail(True, arb(0)), Tail(False, arb(0))
FAR = arb(2**20)
FEW_TERMS = 48  # so many probabilities are quicker to add than two tails are to compute


class Standard(Protocol):
    def tail(self, point: Any, goal: int) -> Tail: ...

    def between(self, low: Any, high: Any, goal: int) -> arb | None: ...


class Symmetric(NamedTuple):
    """A law that is symmetric about 0, by the formula for its mass above any z that is positive or nearly so."""

    above: Callable[[arb], arb]

    def tail(self, point: arb, goal: int) -> Tail:
        below = point.mid() < 0
        return Tail(below, self.above(-point if below else point))

    def between(self, low: arb, high: arb, goal: int) -> None:
        return None


def _half_erfc(z: arb) -> arb:
    """FLINT gives up far out, where the Gamma(1/2) tail serves."""
    return (Pearson(ONE / 2).tail((z * z, ONE), ctx.prec).mass if z > FAR else z.erfc()) / 2


ERROR_FUNCTION = Symmetric(_half_erfc)
CAUCHY = Symmetric(lambda z: arb.atan2(ONE, z) / arb.pi())
LAPLACE = Symmetric(lambda z: (-z).exp() / 2 if z >= 0 else (1 - z.sgn() * -(-abs(z)).expm1()) / 2)
LOGISTIC = Symmetric(lambda z: 1 / (1 + z.exp()))
UNIFORM = Symmetric(lambda z: (1 - z) / 2)


class Image(NamedTuple):
    """`point` takes a value of the variable to the standard law's."""

    standard: Standard
    point: Callable[[arb], Any]
    rising: bool = True


def _shifted(standard: Standard, loc: arb, scale: arb) -> Image:
    return Image(standard, lambda x: (x - loc) / scale)


def _gamma(shape: Any, point: Callable[[arb], arb], rising: bool = True) -> Image:
    return Image(Pearson(arb(shape)), lambda x: (point(x), ONE), rising)


def _student(df: arb, loc: arb, scale: arb) -> Image:
    """(1 + t/sqrt(df + t^2))/2 is Beta(df/2, df/2)."""

    def point(x: arb) -> Point:
        t = (x - loc) / scale
        root = (df + t * t).sqrt()
        far = root + (t if t.mid() > 0 else -t)
        large, small = far / (2 * root), df / (2 * root * far)
        return (large, small) if t.mid() > 0 else (small, large)

    return Image(Pearson(df / 2, df / 2), point)


CONTINUOUS: dict[str, Callable[..., Image]] = {
    "Beta": lambda a, b: Image(Pearson(a, b), lambda x: (x, 1 - x)),
    "BetaPrime": lambda a, b: Image(Pearson(a, b), lambda x: (x / (1 + x), 1 / (1 + x))),
    "Cauchy": lambda loc, scale: _shifted(CAUCHY, loc, scale),
    "ChiSquared": lambda df: _gamma(df / 2, lambda x: x / 2),
    "Exponential": lambda rate: _gamma(1, lambda x: rate * x),
    "Gamma": lambda shape, rate: _gamma(shape, lambda x: rate * x),
    "Gumbel": lambda loc, scale: _gamma(1, lambda x: ((loc - x) / scale).exp(), rising=False),
    "HalfCauchy": lambda scale: Image(
        Pearson(ONE / 2, ONE / 2), lambda x: (1 / (1 + (scale / x) ** 2), 1 / (1 + (x / scale) ** 2))
    ),
    "HalfNormal": lambda sd: _gamma(0.5, lambda x: (x / sd) ** 2 / 2),
    "InverseGamma": lambda shape, scale: _gamma(shape, lambda x: scale / x, rising=False),
    "Kumaraswamy": lambda a, b: Image(Pearson(ONE, b), lambda x: (x**a, -(a * x.log()).expm1())),
    "Laplace": lambda loc, scale: _shifted(LAPLACE, loc, scale),
    "Logistic": lambda loc, scale: _shifted(LOGISTIC, loc, scale),
    "LogNormal": lambda mu, sigma: Image(ERROR_FUNCTION, lambda x: (x.log() - mu) / (sigma * TWO.sqrt())),
    "Lomax": lambda shape, scale: _gamma(1, lambda x: shape * (x / scale).log1p()),
    "Maxwell": lambda scale: _gamma(1.5, lambda x: (x / scale) ** 2 / 2),
    "Normal": lambda mean, sd: _shifted(ERROR_FUNCTION, mean, sd * TWO.sqrt()),
    "Pareto": lambda shape, scale: _gamma(1, lambda x: shape * (x / scale).log()),
    "Rayleigh": lambda scale: _gamma(1, lambda x: (x / scale) ** 2 / 2),
    "StudentT": _student,
    "Uniform": lambda low, high: _shifted(UNIFORM, (low + high) / 2, (high - low) / 2),
    "Weibull": lambda shape, scale: _gamma(1, lambda x: (x / scale) ** shape),
}


class Counts(NamedTuple):
    """A law on the integers with P(k + 1)/P(k) = (slope*k + start)/(k + 1).

    `wait(k)` is the law of the time of event k + 1, so P(X <= k) is its mass above `time`, or below if not `rising`.
    """

    log_probability: Callable[[int], arb]
    slope: arb
    start: arb
    wait: Callable[[int], Pearson]
    time: Point
    rising: bool = True

    def tail(self, point: int, goal: int) -> Tail:
        """The mass up to an integer, or beyond it."""
        below, mass = self.wait(point).tail(self.time, goal)
        return Tail(below != self.rising, mass)

    def between(self, low: int, high: int, goal: int) -> arb | None:
        """The mass of low < X <= high, if that is a short sum."""
        if high - low > FEW_TERMS:
            return None
        total = ONE
        for k in range(high - 1, low, -1):
            total = total * (self.slope * k + self.start) / (k + 1) + 1
        return self.log_probability(low + 1).exp() * total


def _log_factorial(k: Any) -> arb:
    return arb(k + 1).lgamma()


def _binomial(n: arb, p: arb) -> Counts:
    q = 1 - p
    return Counts(
        lambda k: _log_factorial(n) - _log_factorial(k) - _log_factorial(n - k) + k * p.log() + (n - k) * q.log(),
        -p / q, n * p / q, lambda k: Pearson(arb(k + 1), n - k), (p, q),
    )  # fmt: skip


def _negative_binomial(r: arb, p: arb) -> Counts:
    q = 1 - p
    return Counts(
        lambda k: (r + k).lgamma() - r.lgamma() - _log_factorial(k) + r * p.log() + k * q.log(),
        q, r * q, lambda k: Pearson(r, arb(k + 1)), (p, q), rising=False,
    )  # fmt: skip


def _poisson(rate: arb) -> Counts:
    return Counts(
        lambda k: k * rate.log() - rate - _log_factorial(k), arb(0), rate, lambda k: Pearson(arb(k + 1)), (rate, ONE)
    )


class Even(NamedTuple):
    """Equal masses on the integers from `low` to `high`."""

    low: arb
    high: arb

    def tail(self, point: int, goal: int) -> Tail:
        return Tail(True, (point - self.low + 1) / (self.high - self.low + 1))

    def between(self, low: int, high: int, goal: int) -> arb:
        return (high - low) / (self.high - self.low + 1)


DISCRETE: dict[str, Callable[..., Standard]] = {
    "Bernoulli": lambda p: _binomial(ONE, p),
    "Binomial": _binomial,
    "DiscreteUniform": Even,
    "Geometric": lambda p: _negative_binomial(ONE, p),
    "NegativeBinomial": _negative_binomial,
    "Poisson": _poisson,
}


def from_tails(left: Tail, right: Tail, outside: bool) -> Any:
    """The mass between two points, or the rest. The rest is the sum of two tails, and never 1 less the mass between."""
    if outside:
        return (left.mass if left.below else 1 - left.mass) + (1 - right.mass if right.below else right.mass)
    if left.below:
        return right.mass - left.mass if right.below else 1 - left.mass - right.mass
    return left.mass + right.mass - 1 if right.below else left.mass - right.mass
