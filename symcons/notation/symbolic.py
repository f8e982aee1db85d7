"""Terms to and from SymPy. SymPy simplifies on construction, so nothing that passes through here is trusted."""

import re
from collections.abc import Mapping
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy

from proofs_check.syntax import RELATIONS
from proofs_check.terms import App, Num, Relation, Term, Var, call
from symcons.errors import InputError
from symcons.notation.forms import MOMENTS, is_opaque, stem
from symcons.notation.reading import MAX_BITS, as_term
from symcons.notation.symbols import LETTERS
from symcons.notation.text import show

MAX_FACTORIAL = 20_000
OPERATIONS = {
    "+": sympy.Add, "*": sympy.Mul, "neg": lambda x: -x, "/": lambda x, y: x / y, "**": sympy.Pow,
    "ExprCondPair": sympy.Tuple, "True": sympy.true, "False": sympy.false,
}  # fmt: skip
VARIABLE_NAMES = {"x", "y", "z", "t", "u", "r", "p", "eps", "delta", "rho"}
COEFFICIENT_NAMES = {"a", "b", "c", "C"}
COUNT_NAMES = {"k", "m", "n", "N"}
CONSTANTS = {sympy.pi: "pi", sympy.E: "E", sympy.oo: "oo", sympy.true: "True", sympy.false: "False"}


def to_sympy(term: Term | Relation, symbols: Mapping[str, Any] | None = None) -> Any:
    """A variable becomes its entry in `symbols`, or else a plain symbol of its name."""
    if isinstance(term, Relation):
        return sympy.Rel(to_sympy(term.left, symbols), to_sympy(term.right, symbols), term.op)
    if isinstance(term, Num):
        return sympy.Rational(term.value.numerator, term.value.denominator)
    if isinstance(term, Var):
        return symbols[term.name] if symbols and term.name in symbols else sympy.Symbol(term.name)
    assert isinstance(term, App)
    return applied(term, [to_sympy(arg, symbols) for arg in term.args])


def applied(term: App, args: list[Any]) -> Any:
    """The head of `term`, applied to SymPy expressions in place of its arguments."""
    if _explodes(term.head, args):
        raise InputError(f"{show(term)[:60]} is too large a number to compute with")
    if is_opaque(term):
        return _opaque(term, args)
    if term.head == "Limit":
        return sympy.Limit(*args[:3], dir=str(args[3]))
    if term.head in MOMENTS:
        return sympy.Function(term.head)(*args)
    if term.head in RELATIONS:
        return sympy.Rel(*args, term.head)
    operation = OPERATIONS.get(term.head) or getattr(sympy, term.head)
    return operation(*args) if args else operation


def _opaque(term: App, args: list[Any]) -> Any:
    """`x_#` is indexed data and `f(#, #)` an undefined function. Richer notation names a function as it stands."""
    if re.fullmatch(r"\w+_#(,#)*", term.head):
        return sympy.IndexedBase(stem(term))[tuple(args)]
    return sympy.Function(stem(term) if re.fullmatch(r"[^\W_]+\(#(, #)*\)", term.head) else term.head)(*args)


def _explodes(head: str, args: list[Any]) -> bool:
    """Whether SymPy would expand the call into a number of millions of digits."""
    if head == "**" and args[1].is_Rational:
        coefficient = args[0].as_coeff_Mul(rational=True)[0] if not args[0].is_number else args[0]
        size = max((max(abs(r.p), r.q).bit_length() - 1 for r in coefficient.atoms(sympy.Rational)), default=0)
        return bool(size * abs(args[1]) > MAX_BITS)
    grows = head in ("gamma", "factorial", "loggamma", "digamma", "binomial", "zeta")
    return grows and all(a.is_Rational for a in args) and bool(min(map(abs, args)) > MAX_FACTORIAL)


def from_sympy(expr: Any) -> Term:
    """The expression as an author would order it. Forms outside the table of functions keep SymPy's names."""
    if getattr(expr, "is_Matrix", False):
        return App("Matrix", tuple(App("Tuple", tuple(map(from_sympy, row))) for row in expr.tolist()))
    if expr in CONSTANTS:
        return App(CONSTANTS[expr])
    if expr is sympy.S.NegativeInfinity:
        return -App("oo")
    if expr.is_Rational:
        return Num(Fraction(expr.p, expr.q))
    if expr.is_Float:
        return as_term(sympy.sstr(expr, full_prec=False))
    if isinstance(expr, sympy.Symbol):
        return Var(expr.name)
    if expr.is_Add:
        return _sum(expr)
    if expr.is_Mul or expr.is_Pow:
        return _quotient(expr)
    if expr.is_Indexed:
        return App(f"{expr.base}_{','.join('#' * len(expr.indices))}", tuple(map(from_sympy, expr.indices)))
    args = tuple(map(from_sympy, expr.args))
    if isinstance(expr, sympy.core.function.AppliedUndef) and expr.name not in MOMENTS:
        return App(expr.name if "#" in expr.name else f"{expr.name}({', '.join('#' * len(args))})", args)
    match "Tuple" if isinstance(expr, sympy.Tuple) else getattr(expr, "rel_op", type(expr).__name__):
        case "polygamma" if expr.args[0] == 0:
            return call("digamma", args[1])
        case "Min" | "Max" as head:
            return reduce(lambda left, right: call(head, left, right), args)
        case head:
            return App(head, args)


def _sum(expr: Any) -> Term:
    """Constants come last, but for those of 1 - p, 1 + x and 1 + e^t."""
    terms = sorted(expr.as_ordered_terms(), key=lambda term: term.is_number and not expr.is_number)
    if terms[1:] == [1] and (terms[0].is_Function or any(s.name in VARIABLE_NAMES for s in terms[0].free_symbols)):
        terms.reverse()
    first = next((t for t in terms if not _is_negated(t)), terms[0])
    terms.remove(first)
    return App("+", tuple(map(from_sympy, [first, *terms])))


def _factor_rank(factor: Any) -> int:
    """The order of 2 pi c n sigma^2 x (1 - x) e^x log(x)."""
    base = factor.base if factor.is_Pow else factor
    if isinstance(base, sympy.Symbol):
        letter = re.split("[_0-9]", base.name)[0]
        return 1 if letter in COEFFICIENT_NAMES else 2 if letter in COUNT_NAMES else 3 if letter in LETTERS else 4
    if isinstance(base, sympy.log):
        return 7
    if isinstance(base, sympy.concrete.expr_with_limits.ExprWithLimits):
        return 8
    return 0 if factor.is_number and not base.is_Function else 6 if base.is_Function else 5


def _is_negated(expr: Any) -> bool:
    return bool(expr.as_coeff_Mul()[0].is_extended_negative)


def _quotient(expr: Any) -> Term:
    coefficient, rest = expr.as_coeff_Mul(rational=True)
    powers = [f.args if f.is_Pow else (f, sympy.S.One) for f in sorted(rest.as_ordered_factors(), key=_factor_rank)]
    coefficient, powers = _roots_joined(coefficient, powers)
    top, bottom = ([Num(Fraction(abs(part)))] * (abs(part) != 1) for part in (coefficient.p, coefficient.q))
    above: list[Term] = [*top]
    below: list[Term] = [*bottom]
    for base, exponent in powers:
        if exponent.is_Rational and exponent < 0:
            below.append(_power(base, -exponent))
        else:
            above.append(_power(base, exponent))
    size = _product(above) / _product(below) if below else _product(above)
    return -size if coefficient < 0 else size


def _roots_joined(coefficient: Any, powers: list[tuple[Any, Any]]) -> tuple[Any, list[tuple[Any, Any]]]:
    """SymPy splits `1/sqrt(2*pi)` into `sqrt(2)/(2*sqrt(pi))`. Put the integer back under the other root."""
    half = sympy.S.Half
    whole = next((base for base, exponent in powers if base.is_Integer and exponent == half), None)
    if whole is None:
        return coefficient, powers
    powers_left = [power for power in powers if power != (whole, half)]
    for exponent in (-half, half) if coefficient.q % whole == 0 else (half,):
        for place, (base, other) in enumerate(powers_left):
            if other == exponent:
                powers_left[place] = (sympy.Mul(whole, base, evaluate=not base.is_Add), exponent)
                return coefficient * (whole if exponent < 0 else 1), powers_left
    return coefficient, powers


def _power(base: Any, exponent: Any) -> Term:
    if exponent == sympy.S.Half:
        return call("sqrt", from_sympy(base))
    return from_sympy(base) if exponent == 1 else from_sympy(base) ** from_sympy(exponent)


def _product(factors: list[Term]) -> Term:
    return App("*", tuple(factors)) if len(factors) > 1 else factors[0] if factors else Num(Fraction(1))
