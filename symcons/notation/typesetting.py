"""Terms as LaTeX, in the order in which they are written."""

import re
from typing import Any, NamedTuple

from proofs_check.terms import App, Num, Relation, Term, Var, subterms
from symcons.notation.forms import factors, is_call, is_opaque, rewritten, stem, written
from symcons.notation.reading import as_term, is_sympy
from symcons.notation.symbols import CONSTANTS, FENCES, FUNCTION_LETTERS, FUNCTION_NAMES, RELATION_SIGNS, symbol_latex
from symcons.notation.text import (
    ATOM,
    POWER,
    PRODUCT,
    RELATION,
    SUM,
    binding,
    is_connective,
    show,
    spelled_out,
    without_sign,
)

TALL = re.compile(r"\\(frac|sum|prod|int|binom|left|begin)(?![a-z])")
OPAQUE = re.compile(r"([^_^(]*)(?:_(\([^)]*\)|[^^(]*))?(?:\^(\([^)]*\)|[^(]*))?(?:\((.*)\))?.*", re.DOTALL)
OPAQUE_SIGNS = {
    "||": r"\|",
    "<=": r"\le ",
    ">=": r"\ge ",
    "!=": r"\ne ",
    "in": r"\in ",
    "and": r"\cap ",
    "or": r"\cup ",
}
RAISED_NAMES = ("log", "sin", "cos", "sinh", "cosh", "tanh")
OPEN_ENDED = ("Sum", "Product", "Integral", "Limit", "Derivative")


class Math(NamedTuple):
    """A formula, for a terminal and for LaTeX's math mode. `latex` is trusted: never put a user's text in it."""

    text: str
    latex: str


def math(value: Any) -> Math:
    """Both forms of a term, a relation, a SymPy expression, a number, or the text of a term."""
    if isinstance(value, Math):
        return value
    if is_sympy(value) or getattr(value, "is_Matrix", False):
        from symcons.notation.symbolic import from_sympy

        value = from_sympy(value)
    term = value if isinstance(value, Relation) else as_term(value)
    whole = App(term.op, (term.left, term.right)) if isinstance(term, Relation) else term
    return Math(show(rewritten(whole, written)), latex(whole))


def latex(term: Term | Relation, least: int = RELATION, *, script: bool = False, followed: bool = False) -> str:
    """Bracketed when it binds more loosely than `least`.

    In a `script`, a quotient takes a slash. A term that is `followed` by a factor keeps the brackets of a logarithm.
    """
    if isinstance(term, Relation):
        term = App(term.op, (term.left, term.right))
    term = spelled_out(term)
    is_fenced = _binding(term, script) < least
    text = _latex(term, script, followed and not is_fenced)
    return _fenced(text) if is_fenced else text


def _binding(term: Term, script: bool) -> int:
    match term:
        case App("/") if not script:
            return PRODUCT if without_sign(term)[0] else POWER
        case App("exp" | "factorial" | "log" | "loggamma"):
            return POWER
        case App(head) if head in OPEN_ENDED:
            return PRODUCT
        case Num(literal=text) if "e" in text.lower():
            return PRODUCT if script and not text.lower().startswith("1e") else POWER
    return binding(term)


def _fenced(text: str, opening: str = "(", closing: str = ")") -> str:
    if TALL.search(text):
        opening, closing = r"\left" + opening, r"\right" + closing
    return f"{opening}{' ' * opening[-1].isalpha()}{text}{closing}"


def _latex(term: Term, script: bool, followed: bool) -> str:
    negative, rest = without_sign(term)
    if negative:
        return "-" + latex(rest, POWER if without_sign(rest)[0] else PRODUCT, script=script, followed=followed)
    match term:
        case Num(literal=text):
            return _numeral(text)
        case Var(name):
            return symbol_latex(name)
        case App() if is_opaque(term):
            return _opaque(term)
        case App(name, ()):
            return CONSTANTS.get(name) or symbol_latex(name)
        case App("+", (first, *others)):
            tail = (f" {'+-'[minus]} {latex(t, SUM + minus, script=script)}" for minus, t in map(without_sign, others))
            return latex(first, SUM, script=script) + "".join(tail)
        case App("*"):
            return _product(factors(term), script, followed)
        case App("/", (top, bottom)) if script:
            dividend = latex(top, POWER if _ends_open(top) else PRODUCT, script=True, followed=True)
            return f"{dividend}/{latex(bottom, POWER, script=True)}"
        case App("/", (top, bottom)):
            return rf"\frac{{{latex(top)}}}{{{latex(bottom)}}}"
        case App("log", (argument,)):
            return r"\log" + _operand(argument, script, followed)
        case App("**", (App(head, (argument,)), Num(power))) if head in RAISED_NAMES and power in (2, 3, 4):
            return f"{FUNCTION_NAMES[head]}^{power}" + _operand(argument, script, followed or head != "log")
        case App("**", (base, exponent)):
            return _power(base, exponent)
    assert isinstance(term, App)
    return _structure(term) or _function(term, script)


def _opaque(term: App) -> str:
    """Indexed data, or the value of a function about which nothing is known."""
    name, subscript, label, call = OPAQUE.findall(term.head)[0]
    args = iter(term.args)

    def filled(pattern: str, script: bool) -> str:
        pieces = re.split(r"(#|[^\W_]+|\|\||[<>!]=)", pattern)
        return "".join(
            latex(next(args), script=script) if piece == "#" else OPAQUE_SIGNS.get(piece) or _label(piece)
            for piece in pieces
        )

    text = symbol_latex(name) + "".join(
        f"{sign}{{{filled(part, True)}}}" for sign, part in (("_", subscript), ("^", label)) if part
    )
    return text + (_fenced(filled(call, False)) if call else "")


def _label(piece: str) -> str:
    return symbol_latex(piece) if piece.isalnum() else re.sub(r"[^ ,;:|=<>().]", "", piece)


def _numeral(text: str) -> str:
    mantissa, _, exponent = text.lower().partition("e")
    if not exponent:
        return mantissa
    return ("" if mantissa == "1" else rf"{mantissa} \times ") + f"10^{{{int(exponent)}}}"


def _ends_open(term: Term) -> bool:
    last = factors(without_sign(term)[1])[-1]
    return isinstance(last, App) and last.head in OPEN_ENDED


def _product(terms: list[Term], script: bool, followed: bool) -> str:
    text = ""
    for previous, factor, following in zip([None, *terms], terms, [*terms[1:], None]):
        is_followed = followed if following is None else getattr(following, "head", "") != "log"
        least = PRODUCT if following is None and _ends_open(factor) and not without_sign(factor)[0] else POWER
        part = latex(factor, least, script=script, followed=is_followed)
        text += (_joint(text, previous, part) if previous else "") + part
    return text


def _joint(text: str, previous: Term, part: str) -> str:
    r"""Side by side, `2 3` would read as 23, `2 \frac{1}{3}` as a mixed number, and `f (x + 1)` as a call."""
    if re.match(r"[\d.]", part) or (re.search(r"\d$", text) and re.match(r"\\frac\{\d+\}\{\d+\}", part)):
        return r" \cdot "
    symbol = previous.args[0] if isinstance(previous, App) and previous.head == "**" else previous
    is_symbol = isinstance(symbol, Var) or (is_opaque(symbol) and not is_call(symbol))
    looks_called = stem(symbol) in FUNCTION_LETTERS or re.search(
        r"mathrm|'|^[A-Zo]|^\\[A-Z]", latex(symbol) if is_symbol else ""
    )
    return r" \, " if is_symbol and looks_called and re.match(r"(\\left)?\(", part) else " "


def _operand(argument: Term, script: bool, followed: bool) -> str:
    r"""`\log x` and `\log\frac{a}{b}` need no brackets, unless a factor follows."""
    text = latex(argument, script=script)
    is_simple = (
        isinstance(argument, Var) or re.fullmatch(r"[\d.]+|\\pi", text) or getattr(argument, "head", "") == "log"
    )
    is_fraction = text.startswith(r"\frac") and getattr(spelled_out(argument), "head", "") == "/"
    if followed or not (is_simple or is_fraction):
        return _fenced(text)
    return text if is_fraction else " " + text


def _power(base: Term, exponent: Term) -> str:
    text = latex(base, ATOM)
    if isinstance(base, App) and base.head in (*FUNCTION_NAMES, "sqrt") and base.head not in ("gamma", "exp", "log"):
        text = _fenced(text)  # \sin(x)^n can be read in two ways
    elif (isinstance(base, Var) or is_opaque(base)) and ("^" in text or "'" in text):
        text = f"({text})"
    raised = latex(exponent, script=True)
    return f"{text}^{raised}" if len(raised) == 1 else f"{text}^{{{raised}}}"


def _function(term: App, script: bool) -> str:
    args = [latex(arg, script=script) for arg in term.args]
    match term.head:
        case "exp" if _is_short(term.args[0]):
            return _power(App("E"), term.args[0])
        case "sqrt":
            return rf"\sqrt{{{args[0]}}}"
        case "factorial":
            return latex(term.args[0], ATOM) + "!"
        case "binomial":
            return rf"\binom{{{args[0]}}}{{{args[1]}}}"
        case "loggamma":
            return rf"\log\Gamma{_fenced(args[0])}"
        case "trigamma":
            return rf"\psi'{_fenced(args[0])}"
        case "polygamma":
            return rf"\psi^{{({args[0]})}}{_fenced(args[1])}"
        case "besseli" | "besselk":
            return rf"\mathrm{{{term.head[-1].upper()}}}_{{{args[0]}}}{_fenced(args[1])}"
        case head if head in FENCES:
            return _fenced(args[0], *FENCES[head])
    name = FUNCTION_NAMES.get(term.head) or symbol_latex(term.head).replace(r"\mathrm", r"\operatorname", 1)
    return name + _fenced(", ".join(args))


def _is_short(exponent: Term) -> bool:
    parts = list(subterms(exponent))
    return len(parts) <= 12 and not any(isinstance(part, App) and part.head == "exp" for part in parts)


def _structure(term: App) -> str:
    """Relations, and the forms that come from SymPy to be displayed. Empty for a function."""
    match term:
        case App(head, args) if head in RELATION_SIGNS:
            return f" {RELATION_SIGNS[head]} ".join(map(latex, args))
        case App("And" | "Or" as head, args):
            return rf" \text{{ {head.lower()} }} ".join(latex(a, SUM if is_connective(a) else RELATION) for a in args)
        case App("Tuple", args):
            return _fenced(", ".join(map(latex, args)))
        case App("Matrix", rows):
            cells = (" & ".join(map(latex, row.args)) for row in rows if isinstance(row, App))
            return r"\begin{pmatrix} " + r" \\ ".join(cells) + r" \end{pmatrix}"
        case App("Piecewise", branches):
            return (
                r"\begin{cases} "
                + r" \\ ".join(_branch(*b.args) for b in branches if isinstance(b, App))
                + r" \end{cases}"
            )
        case App("Integral", (body, *ranges)):
            return _integral(latex(body, PRODUCT), [r.args for r in ranges if isinstance(r, App)])
        case App("Sum" | "Product" as head, (body, *ranges)):
            sign = r"\sum" if head == "Sum" else r"\prod"
            limits = (map(latex, r.args) for r in reversed(ranges) if isinstance(r, App))
            signs = "".join(_range(sign, *limit) for limit in limits)
            return signs + latex(body, POWER if head == "Product" else PRODUCT)
        case App("Limit", (body, variable, point, Var(side))):
            mark = "" if side == "+-" or "oo" in show(point) else f"^{side}"
            return rf"\lim_{{{latex(variable)} \to {latex(point, ATOM if mark else SUM)}{mark}}} {latex(body, PRODUCT)}"
        case App("Subs", (body, App("Tuple", (variable,)), App("Tuple", (value,)))):
            return rf"\left[{latex(body)}\right]_{{{latex(variable)} = {latex(value)}}}"
        case App("Derivative", (body, *orders)):
            return "".join(_partial(*map(latex, o.args)) for o in orders if isinstance(o, App)) + latex(body, POWER)
    return ""


def _range(sign: str, index: str, *ends: str) -> str:
    if len(ends) == 2:
        return f"{sign}_{{{index}={ends[0]}}}^{{{ends[1]}}} "
    return rf"{sign}_{{{index} \in {ends[0]}}} " if ends else f"{sign}_{{{index}}} "


def _branch(value: Term, condition: Term) -> str:
    return f"{latex(value)} & " + (
        r"\text{otherwise}" if condition == App("True") else rf"\text{{if }} {latex(condition)}"
    )


def _integral(text: str, ranges: list[tuple[Term, ...]]) -> str:
    for variable, *ends in ranges:
        limits = (
            "_{{{}}}^{{{}}}".format(*map(latex, ends)) if len(ends) == 2 else "".join(f"_{{{latex(s)}}}" for s in ends)
        )
        text = rf"\int{limits} {text} \,\mathrm{{d}}{latex(variable)}"
    return text


def _partial(variable: str, order: str) -> str:
    raised = "" if order == "1" else f"^{{{order}}}"
    return rf"\frac{{\partial{raised}}}{{\partial {variable}{raised}}} "
