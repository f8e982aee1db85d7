"""Rigorous values of terms, in ball arithmetic."""

import math
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction

from flint import arb, ctx

from proofs_check.functions import FUNCTIONS
from proofs_check.terms import App, Num, Term, Var

_PRECISION_LOCK = threading.RLock()


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Work at `bits`, then restore the caller's precision. FLINT has one for all threads, hence the lock."""
    with _PRECISION_LOCK:
        saved, ctx.prec = ctx.prec, bits
        try:
            yield
        finally:
            ctx.prec = saved


def ball(value: Fraction | int) -> arb:
    return arb(value.numerator) / value.denominator


def enclose(term: Term, at: Mapping[str, arb]) -> arb:
    """A ball that holds the term's value at every point of `at`; not finite when that cannot be shown."""
    match term:
        case Num(value):
            return ball(value)
        case Var(name):
            return at[name]
        case App("**", (base, Num(value))) if value.denominator == 1 and 0 < value <= 64:
            return math.prod([enclose(base, at)] * value.numerator)  # FLINT's power is NaN on a ball around 0
    assert isinstance(term, App)
    args = [enclose(arg, at) for arg in term.args]
    match term.head:
        case "+":
            return sum(args)
        case "*":
            return math.prod(args)
        case "neg":
            return -args[0]
        case "/":
            return args[0] / args[1]
        case "**":
            return args[0] ** args[1]
    return FUNCTIONS[term.head].ball(*args)
