"""Whatever a user passes for a number, an expression or a relation, as terms. Nothing here imports SymPy."""

import math
import numbers
import operator
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Any, NoReturn

from flint import fmpz

from proofs_check.functions import FUNCTIONS
from proofs_check.syntax import Reader, ReadError, Token
from proofs_check.terms import App, Num, Relation, Term, call, subterms
from symcons.errors import InputError

INFINITY = App("oo")
MAX_BITS = 1_000_000
OPERATORS = ("+", "*", "neg", "/", "**")
COMPARE = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq, "!=": operator.ne,
}  # fmt: skip


class InputReader(Reader):
    """The checker's grammar, with infinity and the package's errors."""

    def __init__(self, text: str) -> None:
        try:
            super().__init__(text)
        except ReadError as error:
            raise InputError(str(error)) from None

    def fail(self, cause: str, token: Token | None = None) -> NoReturn:
        try:
            super().fail(cause, token)
        except ReadError as error:
            raise InputError(str(error)) from None

    def name(self, token: Token) -> Term:
        if token.text.lower() == "nan":
            self.fail("NaN is not a number that can be used", token)
        return INFINITY if token.text == "oo" else super().name(token)


def is_sympy(value: object) -> bool:
    return any(kind.__module__ == "sympy.core.basic" for kind in type(value).__mro__)


def as_term(value: Any) -> Term:
    """A float stands for the decimal that it prints as: 0.3 is 3/10."""
    if isinstance(value, Term):
        return value
    if isinstance(value, str):
        reader = InputReader(value)
        return reader.whole(reader.sum)
    if is_sympy(value):
        return _from_sympy(value)
    if isinstance(value, numbers.Rational):
        return Num(Fraction(int(value.numerator), int(value.denominator)))
    if isinstance(value, numbers.Real | Decimal):
        return as_term(_mpf_digits(value) if hasattr(value, "_mpf_") else str(value).lower())
    raise InputError(f"expected a number or a formula, not {type(value).__name__}")


def _mpf_digits(value: Any) -> str:
    """An mpf with the digits of a float is read as that float; a longer one is read exactly."""
    sign, mantissa, exponent, _ = value._mpf_
    if float(value) == value or not mantissa:
        return repr(float(value))
    return f"{'-' * sign}{fmpz(int(mantissa))}*2**{exponent}"


def _from_sympy(expr: Any) -> Term:
    from symcons.notation.forms import rewritten
    from symcons.notation.symbolic import from_sympy

    term = rewritten(from_sympy(expr), lambda part: -call("digamma", 1) if part == App("EulerGamma") else part)
    for part in subterms(term):
        if isinstance(part, App) and part.head not in (*OPERATORS, *FUNCTIONS, "oo"):
            raise InputError(f"{part.head} is not supported, in {expr}")
        if isinstance(part, App) and part.head in FUNCTIONS and len(part.args) != FUNCTIONS[part.head].arity:
            raise InputError(f"{part.head} with {len(part.args)} arguments is not supported, in {expr}")
    return term


def as_relations(value: Any) -> list[Relation]:
    """The links of a chain, from text or from a SymPy relation or conjunction."""
    if isinstance(value, Relation):
        return [value]
    if isinstance(value, str):
        reader = InputReader(value)
        return reader.whole(reader.chain)
    if is_sympy(value) and value.is_Relational:
        return [Relation(as_term(value.lhs), value.rel_op, as_term(value.rhs))]
    if is_sympy(value) and type(value).__name__ == "And":
        return [link for part in value.args for link in as_relations(part)]
    raise InputError(f"expected a relation such as 'x > 0', not {value!r}; pass it as text to keep it unevaluated")


def as_list(values: Any) -> list[Any]:
    """`given="x > 0"` means `given=["x > 0"]`."""
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str | Relation) else [values]


def rational(term: Term) -> Fraction | None:
    """The value of plain arithmetic on rationals. None for any other term, or past MAX_BITS."""
    if isinstance(term, Num):
        return term.value
    if not isinstance(term, App) or term.head not in OPERATORS:
        return None
    args = [value for arg in term.args if (value := rational(arg)) is not None]
    if len(args) < len(term.args) or sum(map(_bits, args)) > MAX_BITS:
        return None
    match term.head, args:
        case "+", _:
            return sum(args, Fraction())
        case "*", _:
            return math.prod(args, start=Fraction(1))
        case "neg", [x]:
            return -x
        case "/", [x, y] if y:
            return x / y
        case "**", [x, y] if y.denominator == 1 and (x or y >= 0) and _bits(x) * abs(y) <= MAX_BITS:
            return x**y.numerator
    return None


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def extended_rational(term: Term) -> Fraction | float | None:
    """Like `rational`, with the two infinities as floats."""
    return math.inf if term == INFINITY else -math.inf if term == -INFINITY else rational(term)


def as_rational(value: Any, name: str) -> Fraction:
    """An argument that must be a rational number; `name` is what the message calls it."""
    number = rational(as_term(value))
    if number is None:
        raise InputError(f"{name} must be a finite decimal or fraction, not {str(value)[:40]!r}")
    return number
