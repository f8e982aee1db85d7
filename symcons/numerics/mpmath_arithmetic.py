"""Programs in a private mpmath context, which neither reads nor sets the user's precision."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from flint import arb, fmpq
from mpmath import MPContext

from proofs_check.functions import FUNCTIONS
from proofs_check.terms import App, Num, Term
from symcons.numerics.programs import Arithmetic, Data, Program, Runner, Within

RENAMED = {"LambertW": "lambertw", "Abs": "fabs", "ceiling": "ceil"}


class Floats(Arithmetic):
    def __init__(self, bits: int) -> None:
        self.context = mp = MPContext()
        mp.prec = bits
        self.functions = {
            name: getattr(mp, own) for name in FUNCTIONS if hasattr(mp, own := RENAMED.get(name, name))
        } | {
            "+": operator.add,
            "*": operator.mul,
            "/": operator.truediv,
            "**": operator.pow,
            "neg": operator.neg,
            "E": mp.e,
            "trigamma": lambda x: mp.psi(1, x),
            "Min": min,
            "Max": max,
            "logabs": lambda x: mp.log(abs(x)),
        }

    def number(self, value: fmpq | arb) -> Any:
        if isinstance(value, arb):
            return self.context.mpf(tuple(map(int, value.mid().man_exp())))
        return self.context.mpf(int(value.p)) / int(value.q)

    def constant(self, term: Term) -> Any:
        if isinstance(term, Num):
            return self.context.mpf(term.value.numerator) / term.value.denominator
        if isinstance(term, Within):
            return self.number(term.ball)
        assert isinstance(term, App)
        if isinstance(data := term.args[-1] if term.head == "total" else None, Data):
            return Runner(Program(term.args[:1], (data,)), self).weighted_sum(*self.observations(data))
        args, function = list(map(self.constant, term.args)), self.functions[term.head]
        return reduce(function, args) if len(args) > 1 else function(*args)

    def power(self, exponent: fmpq) -> Callable[[Any], Any]:
        count = int(exponent.p) if exponent.q == 1 else self.number(exponent)
        return lambda x: x**count

    def observations(self, data: Data) -> tuple[list[Any], list[Any]]:
        return list(map(self.number, data.values)), list(data.counts)
