"""The kernel rules for integrals. Each takes a term that converges, and gives its integral without the constant."""

from collections.abc import Callable

import sympy
from sympy import Ei, S, besseli, cos, erf, erfi, exp, expint, gamma, hyper, log, pi, polygamma, polylog, sin, sqrt

from symcons.calculus.algebra.polynomials import Expr, canonical, line
from symcons.calculus.algebra.powers import normal
from symcons.calculus.kernels.elementary import cauchy, rational
from symcons.calculus.kernels.terms import Term, is_natural
from symcons.calculus.kernels.tilting import MAX_ORDER, a, b, c, tilted, u, v, w, y

HALF_LINE = (S.Zero, S.Infinity)
POWER = y**a / a
EXPONENTIAL = exp(c * y) / c
WAVES = {
    cos: exp(c * y) * (c * cos(w * y) + w * sin(w * y)) / (c**2 + w**2),
    sin: exp(c * y) * (c * sin(w * y) - w * cos(w * y)) / (c**2 + w**2),
}
GAMMA = gamma(a) * b**-a
GAUSSIAN = sqrt(pi / a) * exp(b**2 / (4 * a))
BETA = w * u**a * v**b * gamma(a + 1) * gamma(b + 1) / gamma(a + b + 2)
BETA_PRIME = u**a * v**b * w ** (a + 1) * gamma(a + 1) * gamma(-a - b - 1) / gamma(-b)


def _is_simple(term: Term, *statistics: Expr) -> bool:
    """The only base is x, and the exponent holds no other statistics than these."""
    return {*term.bases, *term.logs} <= {term.x} and set(term.statistics) <= set(statistics)


def _between(primitive: Expr, term: Term, values: dict[Expr, Expr], vanishing: tuple[Expr, ...] = ()) -> Expr:
    """The primitive is in `y`. It vanishes at an infinite end, since the term converges."""
    low, high = (
        S.Zero if end.is_infinite or end in vanishing else primitive.xreplace(values | {y: end})
        for end in term.span.ends
    )
    return high - low


def power(term: Term) -> Expr | None:
    """x^(a-1) log(x)^k."""
    if not _is_simple(term):
        return None
    shape, count = term.exponent(term.x) + 1, term.logs.get(term.x, 0)
    if shape == 0:
        return _between(log(y) ** (count + 1) / (count + 1), term, {})
    return _between(tilted(POWER, (a, count)), term, {a: shape}, (S.Zero,))


def gamma_kernel(term: Term) -> Expr | None:
    """x^(a-1) e^(-bx) log(x)^k, on the half-line. On part of it, without the logarithm."""
    x = term.x
    if not _is_simple(term, x):
        return None
    shape, rate = term.exponent(x) + 1, -term.statistics[x]
    if term.span.ends == HALF_LINE:
        return tilted(GAMMA, (a, term.logs.get(x, 0))).xreplace({a: shape, b: rate})
    if term.logs:
        return None
    if is_natural(shape - 1) and shape <= MAX_ORDER:
        return _between(tilted(EXPONENTIAL, (c, shape.p - 1)), term, {c: -rate})
    if shape == 0 and term.span.high is not S.Infinity:
        return _between(Ei(-b * y), term, {b: rate})
    if term.facts.sign(rate) < 0:
        return _between(y**a / a * hyper([a], [a + 1], -b * y), term, {a: shape, b: rate}, (S.Zero,))
    if term.span.low == 0:
        return rate**-shape * sympy.lowergamma(shape, rate * term.span.high)
    return _between(-(b**-a) * sympy.uppergamma(a, b * y), term, {a: shape, b: rate})


def gaussian(term: Term) -> Expr | None:
    """x^k e^(-ax^2 + bx), between any ends."""
    x, span = term.x, term.span
    count = term.exponent(x)
    if not (_is_simple(term, x, x**2) and x**2 in term.statistics and is_natural(count)) or term.logs:
        return None
    values = {a: -term.statistics[x**2], b: term.statistics.get(x, S.Zero)}
    if span.ends == (-S.Infinity, S.Infinity):
        return tilted(GAUSSIAN, (b, count.p)).xreplace(values)
    if span.ends == HALF_LINE and values[b] == 0:
        return None  # a gamma kernel in x^2
    side = term.facts.sign(values[a])
    if side == 0:
        return None
    scale, rising = sqrt(a), erf if side > 0 else erfi
    front = sqrt(pi) / (2 * scale) * exp(side * b**2 / (4 * a))
    low, high = (
        (1 if end > 0 else -1) if end.is_infinite else rising(scale * place - side * b / (2 * scale))
        for end, place in zip(span.ends, (u, v))
    )
    integral = tilted(sympy.Add(front * high, -front * low), (b, count.p))
    return integral.xreplace(values | {a: side * values[a], u: span.low, v: span.high})


def _linear_bases(term: Term) -> dict[Expr, tuple[Expr, Expr]] | None:
    lines = {base: line(base, term.x) for base in (*term.bases, *term.logs)}
    return None if None in lines.values() else {base: found for base, found in lines.items() if found}


def _vanishing(lines: dict[Expr, tuple[Expr, Expr]], end: Expr, term: Term) -> Expr | None:
    """The base that is zero at a finite end."""
    values = {base: normal(intercept + slope * end, term.facts) for base, (intercept, slope) in lines.items()}
    return next((base for base, value in values.items() if canonical(value) == 0), None)


def _beta_parts(term: Term) -> tuple[Expr, list[Expr]] | None:
    """The integral over a finite span of the bases that vanish at its ends, and the other bases."""
    low, high = term.span.ends
    if low.is_infinite or high.is_infinite or (lines := _linear_bases(term)) is None:
        return None
    left, right = _vanishing(lines, low, term), _vanishing(lines, high, term)
    values = {
        a: term.exponent(left),
        b: term.exponent(right),
        u: left.xreplace({term.x: high}) if left else S.One,
        v: right.xreplace({term.x: low}) if right else S.One,
        w: high - low,
    }
    integral = tilted(BETA, (a, term.logs.get(left, 0)), (b, term.logs.get(right, 0))).xreplace(values)
    return integral, [base for base in lines if base not in (left, right)]


def beta(term: Term) -> Expr | None:
    """(x - low)^a (high - x)^b, with any powers of their logarithms."""
    found = None if term.statistics else _beta_parts(term)
    return found[0] if found and not found[1] else None


def beta_prime(term: Term) -> Expr | None:
    """(x - low)^a (x + c)^b out to infinity, with any powers of their logarithms."""
    low, high = term.span.ends
    if term.statistics or low.is_infinite or high is not S.Infinity or (lines := _linear_bases(term)) is None:
        return None
    left = _vanishing(lines, low, term)
    others = [base for base in lines if base != left]
    if len(others) != 1:
        return None
    (far,) = others
    start = far.xreplace({term.x: low})
    values = {a: term.exponent(left), b: term.exponent(far), u: lines[left][1] if left else S.One, v: start}
    integral = tilted(BETA_PRIME, (a, term.logs.get(left, 0)), (b, term.logs.get(far, 0)))
    return integral.xreplace(values | {w: start / lines[far][1]})


def euler(term: Term) -> Expr | None:
    """A beta kernel times e^(cx), which gives 1F1, or times a third linear base, which gives 2F1."""
    x, (low, high) = term.x, term.span.ends
    if term.logs or not set(term.statistics) <= {x} or not (found := _beta_parts(term)):
        return None
    integral, others = found
    if len(others) + len(term.statistics) != 1:
        return None
    lines = _linear_bases(term) or {}
    first, second = (term.exponent(_vanishing(lines, end, term)) + 1 for end in (low, high))
    if term.statistics:
        tilt = term.statistics[x]
        return integral * exp(tilt * low) * hyper([first], [first + second], tilt * (high - low))
    start, stop = (others[0].xreplace({x: end}) for end in (low, high))
    exponent = term.exponent(others[0])
    return integral * start**exponent * hyper([-exponent, first], [first + second], 1 - stop / start)


def incomplete_gamma(term: Term) -> Expr | None:
    """x^(a-1) e^(cx) log(x)^k on part of the half-line. Termwise, the exponential series gives pFp."""
    x = term.x
    shape, count = term.exponent(x) + 1, term.logs.get(x, 0)
    if not _is_simple(term, x) or not term.statistics or term.facts.orientation(shape) <= 0:
        return None
    primitive = sum(
        sympy.ff(count, j)
        * (-1) ** j
        * log(y) ** (count - j)
        * y**a
        / a ** (j + 1)
        * hyper([a] * (j + 1), [a + 1] * (j + 1), c * y)
        for j in range(count + 1)
    )
    values = {a: shape, b: -term.statistics[x], c: term.statistics[x]}
    whole = tilted(GAMMA, (a, count)).xreplace(values) if term.span.high is S.Infinity else S.Zero
    return whole + _between(primitive, term, values, (S.Zero,))


def inverse_gaussian(term: Term) -> Expr | None:
    """x^(p-1) e^(-ax - b/x) on the half-line, which gives a Bessel function. With log(x) when p is 1/2 or -1/2."""
    x = term.x
    if not (_is_simple(term, x, 1 / x) and len(term.statistics) == 2 and term.span.ends == HALF_LINE):
        return None
    order, rate, scale = term.exponent(x) + 1, -term.statistics[x], -term.statistics[1 / x]
    z = 2 * sqrt(rate) * sqrt(scale)
    integral = 2 * (scale / rate) ** (order / 2) * _bessel_k(order, z)
    if not term.logs:
        return integral
    if abs(order) != S.Half or term.logs[x] > 1:
        return None
    return integral * (log(scale / rate) / 2 + 2 * order * exp(2 * z) * expint(1, 2 * z))


def _bessel_k(order: Expr, z: Expr) -> Expr:
    if not (order.is_Rational and order.q == 2 and abs(order) < 12):
        return sympy.besselk(order, z)
    n = abs(order.p) // 2
    series = sum(sympy.rf(n - j + 1, 2 * j) / (sympy.factorial(j) * (2 * z) ** j) for j in range(n + 1))
    return sqrt(pi / (2 * z)) * exp(-z) * series


def von_mises(term: Term) -> Expr | None:
    """cos(x)^j sin(x)^k e^(a cos x + b sin x), over one period."""
    waves = cos(term.x), sin(term.x)
    if term.span.high - term.span.low != 2 * pi or not term.statistics or term.hard:
        return None
    if not {*term.statistics, *term.bases} <= set(waves):
        return None
    integral = tilted(2 * pi * _bessel_i(0, a**2 + b**2), *zip((a, b), (term.exponent(wave).p for wave in waves)))
    first, second = (term.statistics.get(wave, S.Zero) for wave in waves)
    radius = normal(sqrt(canonical(first**2 + second**2)), term.facts)
    return integral.replace(_bessel_i, lambda k, _: besseli(k, radius) / radius**k).xreplace({a: first, b: second})


class _bessel_i(sympy.Function):
    """I_k(r) / r^k as a function of k and r^2, whose derivative is the next one."""

    def fdiff(self, argindex: int = 2) -> Expr:
        return _bessel_i(self.args[0] + 1, self.args[1]) / 2


def wave(term: Term) -> Expr | None:
    """x^k e^(cx) times the sine or cosine of wx."""
    x = term.x
    others = [base for base in term.bases if base != x]
    if term.hard or len(others) != 1 or not set(term.statistics) <= {x}:
        return None
    (base,) = others
    found = line(base.args[0], x) if base.func in WAVES and term.bases[base] == 1 else None
    if not found or found[0] != 0:
        return None
    primitive = tilted(WAVES[base.func].expand(), (c, term.exponent(x).p))
    return _between(primitive, term, {c: term.statistics.get(x, S.Zero), w: found[1]})


def dilogarithm(term: Term) -> Expr | None:
    """log(a + bx) / x, on a finite span."""
    x = term.x
    if term.statistics or term.bases != {x: -1} or list(term.logs.values()) != [1] or term.span.high.is_infinite:
        return None
    found = line(next(iter(term.logs)), x)
    if not found or term.facts.orientation(found[0]) <= 0:
        return None
    primitive = -polylog(2, -b * y / a, evaluate=False) + (log(a) * log(y) if found[0] != 1 else 0)
    return _between(primitive, term, {a: found[0], b: found[1]})


def polygamma_kernel(term: Term) -> Expr | None:
    """x^(a-1) log(x)^k / |1 ± x|, from 0 to 1 or from 1 on. In -log(x) these are the integrals of Bose and Fermi."""
    x, others = term.x, term.without(term.x).bases
    if term.statistics or list(term.logs) != [x] or others not in ({1 + x: -1}, {1 - x: -1}, {x - 1: -1}):
        return None
    if term.span.ends not in ((0, 1), (1, S.Infinity)):
        return None
    count = term.logs[x]
    shape, side = (term.exponent(x) + 1, 1) if term.span.low == 0 else (-term.exponent(x), (-1) ** count)
    if 1 + x in others:
        return side * (polygamma(count, (shape + 1) / 2) - polygamma(count, shape / 2)) / 2 ** (count + 1)
    return -side * polygamma(count, shape)


def arctangent(term: Term) -> Expr | None:
    """A rational function with a quadratic below, on part of the line, where a substitution would end in 2F1."""
    whole = all(end == 0 or end.is_infinite for end in term.span.ends)
    return None if whole or all(line(base, term.x) for base in term.hard) else rational(term)


Rule = Callable[[Term], Expr | None]
RULES: dict[str, Rule] = {
    "power": power,
    "gamma": gamma_kernel,
    "Gaussian": gaussian,
    "beta": beta,
    "beta prime": beta_prime,
    "inverse Gaussian": inverse_gaussian,
    "von Mises": von_mises,
    "Cauchy": cauchy,
    "wave": wave,
    "dilogarithm": dilogarithm,
    "polygamma": polygamma_kernel,
    "arctangent": arctangent,
}
# These are slower, or give functions that read less well, so every change of variable is tried before them.
LAST_RULES: dict[str, Rule] = {"rational": rational, "Euler": euler, "incomplete gamma": incomplete_gamma}
