"""Roots, sums, products, braces and cases in LaTeX."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from proofs_check.terms import App, Num, Term, Var, call, lift
from symcons.notation import latex_names as names
from symcons.notation.forms import (
    free_variables,
    joined,
    ranged,
)
from symcons.notation.latex_tokens import refuse, spelling, word
from symcons.notation.reading import INFINITY

if TYPE_CHECKING:
    from symcons.notation.latex_grammar import Grammar


def _root(reader: "Grammar") -> Term:
    if not reader.accept("["):
        return call("sqrt", reader.argument())
    degree = reader.enclosed("]")
    match reader.argument():
        case App("neg", (size,)) if isinstance(degree, Num) and degree.value % 2 == 1:
            return -(size ** (1 / degree))
        case radicand:
            return radicand ** (1 / degree)


def _binomial(reader: "Grammar") -> Term:
    return call("binomial", reader.argument(), reader.argument())


def _annotated(reader: "Grammar") -> Term:
    body = reader.argument()
    if any(token.text == "=" for script in names.scripts(reader) for token in script):
        reader.doubts.append("it may use the equation under its brace")
    return body


def _angled(reader: "Grammar") -> Term:
    body = reader.enclosed(r"\rangle")
    under, _ = names.scripts(reader)
    if under:
        refuse("a moment with a subscript is not read")
    reader.measures.append(App(""))
    reader.conventions.append("angle brackets are taken for an expectation")
    return call("Expectation", body)


def _series(head: str, reader: "Grammar") -> Term:
    under, over = names.scripts(reader)
    if not under:
        refuse(f"a {head.lower()} that names no index is not read")
    indices, ends = reader.within(
        under, lambda: _index_range(reader, reader.within(over, reader.sum) if over else None)
    )
    body, *outside = _multiplied(reader, {*indices}) if head == "Product" else [reader.signed(reader.product)]
    for index in reversed(indices):
        body = ranged(head, body, index, *ends)
    return joined("*", [body, *outside])


def _multiplied(reader: "Grammar", indices: set[str]) -> list[Term]:
    """The body of a product, and then the products that follow it. A last factor with no index may lie either way."""
    is_bracket_first, end = reader.next in ("(", "["), names.closing(reader.tokens, reader.position) + 1
    body = reader.signed(reader.product)
    if reader.position <= end or not isinstance(body, App) or not free_variables(body) & indices:
        return [body]
    if body.head == "/" and is_bracket_first and not free_variables(body.args[1]) & indices:
        reader.ambiguous("the divisor may be inside the product or outside it")
    if body.head != "*":
        return [body]
    count = max(k for k, factor in enumerate(body.args, 1) if free_variables(factor) & indices)
    if any(getattr(factor, "head", "") != "Product" for factor in body.args[count:]):
        refuse("it is not clear where the product ends: add brackets")
    return [joined("*", body.args[:count]), *body.args[count:]]


def _index_range(reader: "Grammar", high: Term | None) -> tuple[list[str], tuple[Term, ...]]:
    r"""`i=1`, `i,j=1`, `1 \le i \le n`, `n \ge 1`, `x \in A` or a bare `i`."""
    low = None
    if sum(token.text == r"\le" for token in reader.tokens) == 2:
        low = reader.sum()
        reader.expect(r"\le")
    indices = [names.letter(reader)]
    while reader.accept(","):
        indices.append(names.letter(reader))
    ends: tuple[Term, ...]
    match reader.accept("=", r"\le", r"\ge", ">", r"\in"), high:
        case "=", Term():
            ends = reader.sum(), high
        case r"\le", None:
            if low is None:
                reader.doubts.append("the sum is taken to start at 1")
            ends = lift(1) if low is None else low, reader.sum()
        case r"\ge" | ">" as sign, None:
            ends = reader.sum() + 1 if sign == ">" else reader.sum(), INFINITY
        case r"\in", None if spelling(reader.tokens[reader.position :]) == r"\{0,1\}":
            reader.position, ends = len(reader.tokens), (lift(0), lift(1))
        case r"\in", None:
            ends = (names.letter(reader),)
        case "", None:
            ends = ()
        case _:
            refuse("the range of this sum or product is not understood")
    if not all(isinstance(index, Var) for index in indices) or free_variables(*ends) & free_variables(*indices):
        refuse("the index of this sum or product is not understood")
    return [index.name for index in indices if isinstance(index, Var)], ends


def _cases(reader: "Grammar") -> Term:
    branches = []
    while not reader.accept(r"\end{cases}"):
        value = reader.sum()
        reader.accept(",")
        reader.expect("&")
        branches.append(App("ExprCondPair", (value, _condition(reader))))
        reader.accept(",", ".")
        reader.accept(r"\\")
    return App("Piecewise", tuple(branches)) if branches else reader.unexpected()


def _accept_word(reader: "Grammar", *words: str) -> bool:
    return word(reader.next).strip(" .,") in words and bool(reader.take())


def _condition(reader: "Grammar") -> Term:
    if _accept_word(reader, "otherwise", "else"):
        return App("True")
    _accept_word(reader, "if", "for", "when")
    alternatives: list[Term] = []
    while not alternatives or _accept_word(reader, "or"):
        links = reader.chain()
        while _accept_word(reader, "and"):
            links += reader.chain()
        alternatives.append(joined("And", [App(op, (left, right)) for left, op, right in links]))
    return joined("Or", alternatives)


READERS: dict[str, Callable[["Grammar"], Term]] = {
    r"\sqrt": _root,
    r"\binom": _binomial,
    r"\underbrace": _annotated,
    r"\overbrace": _annotated,
    r"\langle": _angled,
    r"\sum": partial(_series, "Sum"),
    r"\prod": partial(_series, "Product"),
    r"\begin{cases}": _cases,
}
