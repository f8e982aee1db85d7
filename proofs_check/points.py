"""Statements at a single point: exact where the arithmetic is rational, and in balls elsewhere."""

import math
from collections.abc import Callable, Mapping
from typing import TypeAlias

from flint import arb, ctx, fmpq

from proofs_check.balls import precision
from proofs_check.bounds import ball_signs
from proofs_check.budget import InvalidCertificate, OutOfWork, spend
from proofs_check.factoring import cancelled
from proofs_check.functions import FUNCTIONS
from proofs_check.polynomials import rational
from proofs_check.regions import region
from proofs_check.scopes import Scope, condition, formula
from proofs_check.signs import ANY, NEGATIVE, POSITIVE, SIGNS, ZERO, Signs, sign_of
from proofs_check.terms import App, Num, Relation, Term, Var, substitute

MAX_EXACT_BITS = 100_000
PRECISIONS = (128, 1024, 4096, 16_384)
Value: TypeAlias = fmpq | arb


class Undefined(Exception):
    """The term, which is the exception's argument, certainly has no value."""


class Unsure(Exception):
    """The precision does not decide."""


class Point:
    """Evaluates at FLINT's current precision. With `symbolic`, the normal form is asked where balls cannot tell."""

    def __init__(self, at: Mapping[str, Term], symbolic: bool = False) -> None:
        self.at, self.symbolic = at, symbolic
        self.values: dict[Term, Value] = {}

    def value(self, term: Term) -> Value:
        if isinstance(term, Num):
            return rational(term.value)
        if isinstance(term, Var):
            return self.value(self.at[term.name])
        assert isinstance(term, App)
        if term not in self.values:
            value = self._apply(term, [self.value(arg) for arg in term.args])
            if isinstance(value, arb):
                spend(2 + (ctx.prec // 400) ** 2)
                value = self._sharpened(term, value)
            else:
                spend(2 + value.height_bits() // 200)
                value = value if value.height_bits() <= MAX_EXACT_BITS else arb(value)
            self.values[term] = value
        return self.values[term]

    def _sharpened(self, term: Term, ball: arb) -> Value:
        if ball.is_exact() and ball.is_finite():
            mantissa, exponent = ball.man_exp()
            if abs(exponent) <= MAX_EXACT_BITS:
                return fmpq(2) ** int(exponent) * mantissa
        if self.symbolic and (ball.contains_integer() or not ball.is_finite()):
            scope = Scope(region())
            try:
                poly = cancelled(scope.read(substitute(term, self.at)))
                if poly.is_rational and not scope.premises:
                    return poly.offset
            except OutOfWork:
                raise
            except InvalidCertificate:
                pass
        if not ball.is_finite():
            raise Unsure
        return ball

    def sign(self, term: Term) -> Signs:
        value = self.value(term)
        signs = ball_signs(value) if isinstance(value, arb) else sign_of(value)
        if signs == ANY:
            raise Unsure
        return signs

    def holds(self, relation: Relation) -> bool:
        return bool(self.sign(relation.left - relation.right) & SIGNS[relation.op])

    def is_integer(self, term: Term) -> bool:
        value = self.value(term)
        if isinstance(value, arb) and value.contains_integer():
            raise Unsure
        return isinstance(value, fmpq) and value.q == 1

    def _apply(self, term: App, args: list[Value]) -> Value:
        bits = sum(arg.height_bits() for arg in args if isinstance(arg, fmpq))
        spend(bits // 100)
        if bits > 2 * MAX_EXACT_BITS and term.head in ("+", "*"):
            args = list(map(arb, args))
        match term.head:
            case "+":
                return sum(args[1:], args[0])
            case "*":
                return math.prod(args[1:], start=args[0])
            case "neg":
                return -args[0]
            case "/" if self.sign(term.args[1]) == ZERO:
                raise Undefined(term)
            case "/":
                return args[0] / args[1]
            case "**":
                return self._power(term, *args)
        self._check_domain(term)
        exact = _EXACT.get(term.head) if all(isinstance(arg, fmpq) for arg in args) else None
        if exact and (value := exact(*args)) is not None:
            return value
        spend(10 + (ctx.prec // 100) ** 2 * FUNCTIONS[term.head].cost)
        return FUNCTIONS[term.head].ball(*map(arb, args))

    def _check_domain(self, term: App) -> None:
        domain, poles = _restrictions(term.head, term.args)
        if not all(map(self.holds, domain)) or any(self.sign(u) != POSITIVE and self.is_integer(u) for u in poles):
            raise Undefined(term)

    def _power(self, term: App, base: Value, exponent: Value) -> Value:
        if isinstance(exponent, fmpq) and exponent.q == 1 and (exponent >= 0 or self.sign(term.args[0]) != ZERO):
            if isinstance(base, fmpq) and base.height_bits() * abs(exponent) <= MAX_EXACT_BITS:
                return base ** int(exponent.p)
            if 0 <= exponent <= 64:
                return math.prod([arb(base)] * int(exponent.p), start=arb(1))
        sign = self.sign(term.args[0])
        if sign == ZERO:
            if self.sign(term.args[1]) == NEGATIVE:
                raise Undefined(term)
            return fmpq(self.sign(term.args[1]) == ZERO)
        if sign == NEGATIVE and not self.is_integer(term.args[1]):
            raise Undefined(term)
        spend(10 + (ctx.prec // 100) ** 2 // 10)
        size = (abs(arb(base)).log() * exponent).exp()
        return -size if sign == NEGATIVE and exponent.p % 2 else size


def _restrictions(head: str, args: tuple[Term, ...]) -> tuple[list[Relation], list[Term]]:
    function, values = FUNCTIONS[head], dict(zip("xy", args))
    links = [condition(text) for text in function.domain]
    domain = [Relation(substitute(link.left, values), link.op, link.right) for link in links]
    return domain, [substitute(formula(text), values) for text in function.poles]


def _is_small_count(*numbers: fmpq) -> bool:
    return all(number.q == 1 and 0 <= number <= 2000 for number in numbers)


def _square_root(x: fmpq) -> fmpq | None:
    root = fmpq(x.p.isqrt(), x.q.isqrt())
    return root if root * root == x else None


_EXACT: dict[str, Callable[..., fmpq | None]] = {
    "Abs": abs,
    "Min": min,
    "Max": max,
    "floor": lambda x: fmpq(x.floor()),
    "ceiling": lambda x: fmpq(x.ceil()),
    "sqrt": _square_root,
    "factorial": lambda n: fmpq(math.factorial(int(n.p))) if _is_small_count(n) else None,
    "binomial": lambda n, k: fmpq(math.comb(int(n.p), int(k.p))) if _is_small_count(n, k) else None,
}


def truth(relation: Relation, at: Mapping[str, Term], most_bits: int = PRECISIONS[-1]) -> bool | None:
    """Whether the relation holds at the point, or None where a side is undefined. Raises `Unsure`."""
    for bits in (bits for bits in PRECISIONS if bits <= most_bits):
        for symbolic in (False, True) if bits == PRECISIONS[0] else (bits == PRECISIONS[1],):
            try:
                with precision(bits):
                    return Point(at, symbolic).holds(relation)
            except Undefined:
                return None
            except Unsure:
                continue
    raise Unsure


def is_real(term: Term, whole: bool) -> bool:
    """Whether a closed term is defined, and an integer if `whole`."""
    try:
        with precision(PRECISIONS[0]):
            point = Point({}, symbolic=True)
            point.value(term)
            return not whole or point.is_integer(term)
    except (Undefined, Unsure):
        return False
