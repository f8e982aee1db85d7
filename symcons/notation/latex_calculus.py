"""Derivatives, integrals and limits in LaTeX, and the fractions that may be derivatives."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from proofs_check.terms import App, Num, Term, Var, call, lift, subterms
from symcons.notation import latex_names as names
from symcons.notation.forms import (
    derivative,
    evaluated,
    free_variables,
    is_opaque,
    joined,
    ranged,
    rewritten,
    running_families,
    written,
)
from symcons.notation.latex_tokens import TIGHT, Token, refuse, spelling
from symcons.notation.reading import INFINITY

if TYPE_CHECKING:
    from symcons.notation.latex_grammar import Grammar

DIFFERENTIALS = ("d", r"\mathrm{d}", r"\partial")
ARROWS = {r"\to": "", r"\downarrow": "+", r"\searrow": "+", r"\uparrow": "-", r"\nearrow": "-"}
DOMAINS = {"Rbb": (-INFINITY, INFINITY), "Rbb_plus": (lift(0), INFINITY)}


def _bound(variable: Term, body: Term) -> tuple[str, Term]:
    """The name of a binder's variable, which may have a subscript, and the body in that name."""
    plain = written(variable)
    assert isinstance(plain, Var)
    if variable == App("pi") or plain.name in ("pi", "e"):
        refuse(f"{plain.name} is a constant, unless a directive assumes something of it")
    if isinstance(variable, App) and variable.head in running_families(body):
        refuse(f"{plain.name} is a variable, and also one of the terms of a sum")
    return plain.name, rewritten(body, lambda part: plain if part == variable else part)


def _fraction(reader: "Grammar") -> Term:
    start = reader.position
    top, bottom = reader.raw_argument(), reader.raw_argument()
    has_marks = len(bottom) > 1 and top and top[0].text in DIFFERENTIALS and bottom[0].text == top[0].text
    if has_marks and (top[0].text != "d" or names.starts_symbol(bottom[1].text)):
        return _derivative(reader, top, bottom)
    reader.position = start
    return reader.argument() / reader.argument()


def _derivative(reader: "Grammar", top: list[Token], bottom: list[Token]) -> Term:
    def numerator() -> tuple[Term, Term | None]:
        reader.take()
        return reader.argument() if reader.accept("^") else lift(1), reader.product() if reader.next else None

    def denominator() -> list[tuple[Term, Term]]:
        variables = []
        while reader.accept(*DIFFERENTIALS):
            variable = reader.atom() if reader.next in ("(", "{") else names.letter(reader)
            variables.append((variable, reader.argument() if reader.accept("^") else lift(1)))
        return variables

    order, body = reader.within(top, numerator)
    variables = reader.within(bottom, denominator)
    if order == lift(1) and len(variables) == 1 and variables[0][1] != order:
        variables = [(variables[0][0] ** variables[0][1], order)]  # d/d\sigma^2
    orders = [count.value for _, count in variables if isinstance(count, Num) and count.value in range(1, 9)]
    if len(orders) < len(variables) or lift(sum(orders)) != order:
        refuse("the order of this derivative is not understood")
    body = _differentiated(reader) if body is None else body
    for (variable, _), count in zip(variables, orders):
        body = _differentiate(body, variable, int(count))
    return body


def _partial(reader: "Grammar") -> Term:
    r"""`\partial_x f`, and `\partial_x^2 f`."""
    under, over = names.scripts(reader)
    if not under or spelling(over) not in ("", "2", "3", "4"):
        refuse(r"\partial is read only in a fraction, or with its variable as a subscript")
    variable = reader.within(under, lambda: names.letter(reader))
    body = _differentiated(reader)
    if isinstance(variable, Var) and variable.name not in free_variables(body):
        refuse(r"the subscript of \partial may be an index")
    return _differentiate(body, variable, int(spelling(over) or 1))


def _differentiated(reader: "Grammar") -> Term:
    if reader.next not in ("(", "[", r"\{"):
        return reader.signed(reader.product)
    body = reader.factor()
    if not reader.starts_factor() or at_differential(reader):
        return body
    reader.doubts.append("the derivative may apply to the first bracket alone")
    return body * reader.product()


def _differentiate(body: Term, variable: Term, order: int) -> Term:
    match variable:
        case App("**", (root, Num(power))) if power == 2 and (isinstance(root, Var) or is_opaque(root)):
            for _ in range(order):
                body = _differentiate(body, root, 1) / (2 * root)
            return body
    if not isinstance(variable, Var) and not is_opaque(variable):
        refuse("a derivative is read only with respect to a symbol or its square")
    name, inner = _bound(variable, body)
    result = derivative(inner, name, lift(order))
    return result if isinstance(variable, Var) else evaluated(result, name, variable)


def at_differential(reader: "Grammar") -> bool:
    if not reader.integrals or reader.next not in DIFFERENTIALS[:2] or not names.starts_symbol(reader.peek(1).text):
        return False
    later = (token.text for token in reader.tokens[reader.position + 1 :])
    return reader.next != "d" or reader.peek(1).text != "d" and DIFFERENTIALS[1] not in later


def differential(reader: "Grammar") -> Term:
    reader.take()
    variable = names.letter(reader)
    if reader.next in ("(", "^") and reader.peek().gap == TIGHT:
        refuse("an integral against a measure is not read")
    return call("differential", variable)


def holds_differential(term: Term) -> bool:
    return any(isinstance(part, App) and part.head == "differential" for part in subterms(term))


def _split_differential(term: Term) -> tuple[Term, Term]:
    """The integrand and the variable of `f dx` or of `dx/f`."""
    match term:
        case App("differential", (variable,)):
            return lift(1), variable
        case App("*", (*first, App("differential", (variable,)))):
            return joined("*", first), variable
        case App("*" | "+" | "neg" as head, (*first, last)):
            body, variable = _split_differential(last)
            return App(head, (*first, body)), variable
        case App("/", (top, bottom)):
            body, variable = _split_differential(top)
            return body / bottom, variable
        case App("Sum", (summand, indices)):
            body, variable = _split_differential(summand)
            return App("Sum", (body, indices)), variable
    return refuse("the integral's differential is missing or out of place")


def _interval(reader: "Grammar") -> tuple[Term, Term]:
    reader.take()
    low = reader.sum()
    reader.expect(",")
    high = reader.sum()
    reader.accept("]", ")") or reader.unexpected()
    return low, high


def _integral(reader: "Grammar") -> Term:
    under, over = names.scripts(reader)
    ends: tuple[Term, ...] = ()
    if under and over:
        under, over = (end[2:] if spelling(end[1:2]) == "=" else end for end in (under, over))  # _{x=0}
        ends = reader.within(under, reader.sum), reader.within(over, reader.sum)
    elif spelling(under[:1]) in ("[", "("):
        ends = reader.within(under, lambda: _interval(reader))
    elif under or over:
        domain = reader.within(under, lambda: names.letter(reader))
        ends = DOMAINS.get(domain.name, (domain,)) if isinstance(domain, Var) else (domain,)
    reader.integrals.append(reader.nesting)
    body, variable = _split_differential(reader.sum())
    reader.integrals.pop()
    if body == lift(1) and reader.starts_factor() and not at_differential(reader):
        body = reader.product()  # \int dx f(x)
    name, body = _bound(variable, body)
    if holds_differential(body) or (len(ends) < 2 and name not in free_variables(body)):
        refuse("an integral against a measure is not read")
    reader.vocabulary.integrated = name
    return ranged("Integral", body, name, *ends)


def _limit(reader: "Grammar") -> Term:
    under, _ = names.scripts(reader)
    return limit_of(reader, under, lambda: reader.signed(reader.product))


def limit_of(reader: "Grammar", under: list[Token], operand: Callable[[], Term]) -> App:
    r"""`under` is an approach, such as `x \to 0^+`."""
    side = "+-"
    if mark := next((m for m in ("^+", "^-", "^{+}", "^{-}", "+", "-") if spelling(under).endswith(m)), ""):
        side, under = mark.strip("^{}"), under[: -len(mark)]

    def approach() -> tuple[Term, str, Term]:
        return names.letter(reader), reader.accept(*ARROWS) or reader.unexpected(), reader.sum()

    variable, arrow, point = reader.within(under, approach)
    name, body = _bound(variable, operand())
    return App("Limit", (body, Var(name), point, Var(ARROWS[arrow] or side)))


def at_ends(reader: "Grammar", opening: str) -> bool:
    """Whether a bracket that has just closed is followed by the ends at which to evaluate it."""
    if reader.next != "^" or opening != "[":
        return reader.next == "_"
    start = reader.position
    under, _ = names.scripts(reader) if reader.peek(1).text not in (r"\frac", r"\sqrt") else ([], [])
    reader.position = start
    return bool(under)


def between_ends(reader: "Grammar", body: Term) -> Term:
    """`[F]_a^b` is F(b) - F(a), and `F|_{x=a}` is F(a)."""
    variable = ""

    def end() -> Term:
        nonlocal variable, body
        if any(token.text == "=" for token in reader.tokens):
            variable, body = _bound(names.letter(reader), body)
            reader.expect("=")
        return reader.sum()

    ends = [reader.within(script, end) for script in names.scripts(reader) if script]
    if not variable:
        plain = rewritten(body, lambda part: part if "(" in getattr(part, "head", "") else written(part))
        candidates = free_variables(plain) - free_variables(*ends)
        if len(candidates) > 1:
            candidates &= {reader.vocabulary.integrated}
        if len(candidates) != 1 or len(ends) != 2 or not candidates <= free_variables(body):
            refuse("it is not clear which variable takes the values after the bracket: write _{x=a}^{b}")
        (variable,) = candidates
    values = [
        App("Limit", (body, Var(variable), point, Var("+-")))
        if point in (INFINITY, -INFINITY)
        else evaluated(body, variable, point)
        for point in ends
    ]
    return values[1] - values[0] if len(values) == 2 else values[0] if values else reader.unexpected()


READERS: dict[str, Callable[["Grammar"], Term]] = {
    r"\frac": _fraction,
    r"\partial": _partial,
    r"\int": _integral,
    r"\lim": _limit,
}
