"""The one table of functions and constants. Formulas are written in the arguments `x` and `y`."""

from collections.abc import Callable
from dataclasses import dataclass

from flint import arb


@dataclass(frozen=True)
class Function:
    """What the checker knows of a real function.

    A function is defined exactly where `domain` holds and no formula in `poles` is one of 0, -1, -2, ...
    Proofs replace it by its `definition`. One that has none stays, and the remaining fields describe it where
    `tame` holds too. There, if it has a `derivative`, it is continuous, and smooth inside its domain.
    """

    arity: int
    ball: Callable[..., arb]
    domain: tuple[str, ...] = ()
    poles: tuple[str, ...] = ()
    definition: str = ""
    tame: tuple[str, ...] = ()
    derivative: str = ""  # in the last argument
    slope: int = 0  # 1 if strictly increasing, -1 if strictly decreasing
    image: tuple[str, str] = ("", "")  # bounds that the values never reach
    reflection: str = ""  # the value at x, from that at -x
    values: tuple[tuple[str, str], ...] = ()
    asymptote: str = ""  # as x grows, with B bounded
    facts: tuple[str, ...] = ()  # about the value f
    cost: int = 1  # of one ball, in units of work


def _binomial(n: arb, k: arb) -> arb:
    if k.is_integer() and 0 <= k <= 10_000:
        return n.bin(int(k.unique_fmpz()))
    return (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma()


def _polygamma(order: arb, x: arb) -> arb:
    if order.is_zero():
        return x.digamma()
    if not (order.is_integer() and 0 < order <= 100 and x > -1000):
        return arb.nan()
    return (-1) ** int(order.unique_fmpz() + 1) * order.fac() * (order + 1).zeta(x)


def _erfc(x: arb) -> arb:
    """Far out, FLINT's own loses every digit. The asymptotic series errs by less than its next term (DLMF 7.12.1)."""
    if not x > 100_000:
        return x.erfc()
    series = arb(0, 1)
    for k in range(20, 0, -1):
        series = 1 - series * (2 * k - 1) / x / x / 2
    return (-x * x).exp() / x / arb.pi().sqrt() * series


def _capped(function: Callable[..., arb], *bounds: int) -> Callable[..., arb]:
    """FLINT can take minutes over these functions at large arguments."""
    return lambda *args: function(*args) if all(abs(arg) < bound for arg, bound in zip(args, bounds)) else arb.nan()


_STIRLING = "(x - 1/2)*log(x) - x + log(2*pi)/2 + 1/(12*x) + B/x^3"

FUNCTIONS = {
    "pi": Function(0, arb.pi),
    "E": Function(0, arb.const_e, definition="exp(1)"),
    "exp": Function(1, arb.exp, derivative="exp(x)", slope=1, image=("0", "")),
    "log": Function(1, arb.log, ("x > 0",), derivative="1/x", slope=1),
    "sqrt": Function(1, arb.sqrt, ("x >= 0",), definition="x^(1/2)"),
    "sin": Function(1, arb.sin, derivative="cos(x)", asymptote="B"),
    "cos": Function(1, arb.cos, derivative="-sin(x)", asymptote="B"),
    "tan": Function(1, arb.tan, ("cos(x) != 0",), definition="sin(x)/cos(x)"),
    "asin": Function(
        1, arb.asin, ("x >= -1", "x <= 1"), derivative="1/sqrt(1 - x^2)", slope=1, reflection="-asin(-x)",
        values=(("0", "0"), ("1/2", "pi/6"), ("sqrt(2)/2", "pi/4"), ("sqrt(3)/2", "pi/3"), ("1", "pi/2")),
        facts=("f <= pi/2", "f >= -pi/2"),
    ),
    "acos": Function(1, arb.acos, ("x >= -1", "x <= 1"), definition="pi/2 - asin(x)"),
    "atan": Function(
        1, arb.atan, derivative="1/(1 + x^2)", slope=1, image=("-1.5708", "1.5708"), reflection="-atan(-x)",
        values=(("0", "0"), ("sqrt(3)/3", "pi/6"), ("1", "pi/4"), ("sqrt(3)", "pi/3")),
        asymptote="pi/2 - atan(1/x)",
    ),
    "sinh": Function(1, arb.sinh, definition="(exp(x) - exp(-x))/2"),
    "cosh": Function(1, arb.cosh, definition="(exp(x) + exp(-x))/2"),
    "tanh": Function(1, arb.tanh, definition="1 - 2/(exp(2*x) + 1)"),
    "asinh": Function(1, arb.asinh, definition="log(x + sqrt(x^2 + 1))"),
    "acosh": Function(1, arb.acosh, ("x >= 1",), definition="log(x + sqrt(x - 1)*sqrt(x + 1))"),
    "atanh": Function(1, arb.atanh, ("x > -1", "x < 1"), definition="(log(1 + x) - log(1 - x))/2"),
    "erf": Function(1, arb.erf, definition="1 - erfc(x)"),
    "erfc": Function(
        1, _erfc, derivative="-2*exp(-x^2)/sqrt(pi)", slope=-1, image=("0", "2"), reflection="2 - erfc(-x)",
        values=(("0", "1"),), asymptote="exp(-x^2)/sqrt(pi)*(1/x - 1/(2*x^3) + B/x^5)",
    ),
    "gamma": Function(1, arb.gamma, poles=("x",)),
    "loggamma": Function(
        1, arb.lgamma, ("x > 0",), derivative="polygamma(0, x)", image=("-0.1215", ""),
        values=(("1", "0"), ("3/2", "log(pi)/2 - log(2)")), asymptote=_STIRLING,
    ),
    "digamma": Function(1, arb.digamma, poles=("x",), definition="polygamma(0, x)"),
    "trigamma": Function(1, lambda x: _polygamma(arb(1), x), poles=("x",), definition="polygamma(1, x)", cost=50),
    "polygamma": Function(2, _polygamma, poles=("y",), tame=("y > 0",), derivative="polygamma(x + 1, y)", cost=50),
    "factorial": Function(1, lambda n: (n + 1).gamma(), poles=("x + 1",), definition="gamma(x + 1)"),
    "binomial": Function(2, _binomial),
    "beta": Function(2, lambda a, b: a.gamma() * b.gamma() * (a + b).rgamma(), poles=("x", "y")),
    "zeta": Function(
        1, _capped(arb.zeta, 10_000), ("x != 1",), tame=("x > 1",), slope=-1, image=("1", ""),
        values=(("2", "pi^2/6"), ("4", "pi^4/90")), cost=200,
    ),
    "besseli": Function(2, _capped(lambda k, x: x.bessel_i(k), 1000, 10**6), tame=("x >= 0", "y >= 0"), cost=200),
    "LambertW": Function(
        1, arb.lambertw, ("x >= -1/E",), derivative="1/(x + exp(LambertW(x)))", slope=1,
        values=(("0", "0"), ("E", "1")), facts=("f*exp(f) == x", "f >= -1"),
    ),
    "Abs": Function(1, abs),
    "Min": Function(2, arb.min, definition="(x + y - Abs(x - y))/2"),
    "Max": Function(2, arb.max, definition="(x + y + Abs(x - y))/2"),
    "floor": Function(1, arb.floor, facts=("f <= x", "f > x - 1")),
    "ceiling": Function(1, arb.ceil, definition="-floor(-x)"),
}  # fmt: skip
