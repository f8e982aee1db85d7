"""Integrands that oscillate without end, such as sin(x)^2/x^2 at infinity or 2 + sin(1/x) at 0."""

from functools import reduce
from itertools import product

from flint import acb, arb, fmpq

from proofs_check.terms import App, Num, Term
from symcons.numerics.algebra import HALF, MINUS_ONE, ZERO, add, build, mul, power, sub
from symcons.numerics.germs import Germ, ball
from symcons.numerics.programs import Unresolved, X
from symcons.numerics.separation import separated
from symcons.numerics.tails import Divergent, tail_integral

Waves = dict[Term, tuple[Term, Term]]  # the sum of (a + ib) exp(iw/X), as w to (a, b)
INVERSE = power(X, MINUS_ONE)
MAX_POWER = 8


def _sum(left: Waves, right: Waves) -> Waves:
    both = {w: (add(a, right[w][0]), add(b, right[w][1])) for w, (a, b) in left.items() if w in right}
    return left | right | both


def _product(left: Waves, right: Waves) -> Waves:
    each = (
        {add(v, w): (sub(mul(a, c), mul(b, d)), add(mul(a, d), mul(b, c)))}
        for (v, (a, b)), (w, (c, d)) in product(left.items(), right.items())
    )
    return reduce(_sum, each)


def waves(term: Term) -> Waves:
    """A collected term by its frequencies in 1/X. What is not a polynomial in sines and cosines has frequency 0."""
    match term:
        case App("+" | "*" as head, args):
            parts = list(map(waves, args))
            if any(set(part) != {ZERO} for part in parts):
                return reduce(_sum if head == "+" else _product, parts)
        case App("**", (base, Num(count))) if count in range(2, MAX_POWER + 1) and set(part := waves(base)) != {ZERO}:
            return reduce(_product, [part] * int(count))
        case App("sin" | "cos" as head, (angle,)) if INVERSE in (line := separated(angle, X)):
            frequency = line.pop(INVERSE)
            phase = add(*map(mul, line, line.values()))
            cosine, sine = (mul(HALF, build(name, phase)) for name in ("cos", "sin"))
            a, b = (cosine, sine) if head == "cos" else (sine, mul(MINUS_ONE, cosine))
            return {frequency: (a, b), mul(MINUS_ONE, frequency): (a, mul(MINUS_ONE, b))}
    return {ZERO: (term, ZERO)}


def wave_integral(germ: Germ, frequency: arb) -> acb:
    """The integral of germ * exp(i frequency/u) over u.

    A constant times u^p gives an exponential integral. What varies in a coefficient is bounded by its size.
    """
    start, total, rest = germ.stretch.start, acb(0), {}
    for (p, r), c in germ.terms.items():
        if germ.growth or r or p <= -2:
            rest[p, r] = arb(0, arb(c).abs_upper())
            continue
        constant = c if type(c) is fmpq else c.mid()
        total += constant * (-ball(p + 1) * start).exp() * acb(0, -frequency * start.exp()).expint(ball(p + 2))
        if type(c) is not fmpq and not c.is_exact():
            rest[p, r] = arb(0, c.rad())
    try:
        error = arb(0, tail_integral(Germ(germ.stretch, rest, germ.growth)).abs_upper()) if rest else arb(0)
    except Divergent:
        raise Unresolved from None
    return total + acb(error, error)
