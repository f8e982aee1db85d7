"""Terms as the plain text that the reader accepts."""

from decimal import Decimal

from proofs_check.syntax import RELATIONS
from proofs_check.terms import App, Num, Relation, Term, Var

RELATION, SUM, PRODUCT, SIGNED, POWER, ATOM = range(6)
BINDING = {"+": SUM, "*": PRODUCT, "/": PRODUCT, "neg": SIGNED, "**": POWER} | dict.fromkeys(
    (*RELATIONS, "And", "Or"), RELATION
)


def digits(integer: int) -> str:
    return f"{Decimal(integer):f}"  # str() refuses more than 4,300 digits


def spelled_out(term: Term) -> Term:
    """A computed rational as sign and quotient, which is how both printers see it."""
    if not isinstance(term, Num) or term.literal:
        return term
    top, bottom = (Num(abs(term.value), digits(abs(part))) for part in term.value.as_integer_ratio())
    size = top if term.value.denominator == 1 else top / bottom
    return -size if term.value < 0 else size


def binding(term: Term) -> int:
    term = spelled_out(term)
    if isinstance(term, App) and term.head == "neg":
        return min(SIGNED, max(PRODUCT, binding(term.args[0])))
    return BINDING.get(term.head, ATOM) if isinstance(term, App) else ATOM


def without_sign(term: Term) -> tuple[bool, Term]:
    """Whether a summand prints with a leading minus, and what follows the sign."""
    match term := spelled_out(term):
        case App("neg", (operand,)):
            return True, operand
        case App("*" | "/" as head, (first, *rest)):
            negative, first = without_sign(first)
            return negative, App(head, (first, *rest))
    return False, term


def show(term: Term | Relation, least: int = RELATION) -> str:
    """Bracketed when it binds more loosely than `least`."""
    if isinstance(term, Relation):
        term = App(term.op, (term.left, term.right))
    text = _show(spelled_out(term))
    return text if binding(term) >= least else f"({text})"


def _show(term: Term) -> str:
    match term:
        case Num(literal=text) | Var(text) | App(text, ()):
            return text
        case App("+", (first, *rest)):
            tail = (f" {'+-'[negative]} {show(part, SUM + negative)}" for negative, part in map(without_sign, rest))
            return show(first, SUM) + "".join(tail)
        case App("*", (first, *rest)):
            return "*".join([show(first, PRODUCT), *(show(part, POWER) for part in rest)])
        case App("/", (top, bottom)):
            return f"{show(top, PRODUCT)}/{show(bottom, POWER)}"
        case App("neg", (operand,)):
            return "-" + show(operand, POWER if without_sign(operand)[0] else PRODUCT)
        case App("**", (base, exponent)):
            return f"{show(base, ATOM)}^{show(exponent, ATOM)}"
        case App("And" | "Or" as head, args):
            return f" {head.lower()} ".join(show(a, SUM if is_connective(a) else RELATION) for a in args)
        case App(head, args) if head in RELATIONS:
            return f" {'=' if head == '==' else head} ".join(map(show, args))
        case App("Tuple", args):
            return f"[{', '.join(map(show, args))}]"
        case App("Matrix", rows):
            return show(App("Tuple", rows))
    assert isinstance(term, App)
    return f"{term.head}({', '.join(map(show, term.args))})"


def is_connective(term: Term) -> bool:
    return isinstance(term, App) and term.head in ("And", "Or")
