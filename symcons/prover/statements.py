"""A claim with its hypotheses, from whatever the caller passes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from proofs_check.replay import FORMAT
from proofs_check.syntax import ReadError, read_hypotheses, read_relations, read_term
from proofs_check.terms import App, Num, Relation, Term, Var, subterms, variables
from symcons.errors import InputError
from symcons.notation.reading import as_list, as_relations, is_sympy
from symcons.notation.text import show

ASSUMPTIONS = [
    ("is_positive", ">"),
    ("is_negative", "<"),
    ("is_nonnegative", ">="),
    ("is_nonpositive", "<="),
    ("is_nonzero", "!="),
]
ALGEBRAIC = ("+", "*", "/", "neg", "sqrt", "Abs", "Min", "Max")
SPECIAL = ("is_even", "is_odd", "is_prime", "is_composite", "is_irrational", "is_noninteger")


def sides(links: list[Relation]) -> list[Term]:
    return [side for link in links for side in (link.left, link.right)]


@dataclass(frozen=True)
class Statement:
    """The texts are what the certificate states, and the relations are the checker's own reading of them."""

    claim_text: str
    given_texts: list[str]
    integer_texts: list[str]
    claim: list[Relation]
    given: list[Relation]
    integers: frozenset[str]

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(variables(*sides(self.claim + self.given)))

    def certificate(self, verdict: str, proof: dict[str, Any]) -> dict[str, Any]:
        stated = {"claim": self.claim_text, "given": self.given_texts, "integers": self.integer_texts}
        return {"format": FORMAT, **stated, "verdict": verdict, "proof": proof}


def read_statement(claim: Any, given: Any = (), integers: Any = ()) -> Statement:
    claim_text = claim if isinstance(claim, str) else _chain(as_relations(claim))
    hypotheses = [part for part in as_list(() if given is None else given) if not (is_sympy(part) and part == True)]  # noqa: E712
    given_texts = [
        text for part in hypotheses for text in ([part] if isinstance(part, str) else map(show, as_relations(part)))
    ]
    _check_names([link for part in (claim, *hypotheses) if not isinstance(part, str) for link in as_relations(part)])
    integer_texts = [
        name.strip() for item in as_list(() if integers is None else integers) for name in _name(item).split(",")
    ]
    for symbol in _symbols([claim, *hypotheses]):
        given_texts += [f"{symbol.name} {op} 0" for kind, op in ASSUMPTIONS if getattr(symbol, kind)][:1]
        integer_texts += [symbol.name] * bool(symbol.is_integer and symbol.name not in integer_texts)
    try:
        links = read_relations(claim_text)
        conditions = [link for text in given_texts for link in read_hypotheses(text)]
        whole = [read_term(name) for name in integer_texts]
    except ReadError as error:
        raise InputError(str(error)) from None
    for text, term in zip(integer_texts, whole):
        if not isinstance(term, Var):
            raise InputError(f"only a variable can be declared an integer, not {text[:40]!r}")
    _refuse_stray_e(links, conditions, variables(*whole))
    return Statement(claim_text, given_texts, integer_texts, links, conditions, frozenset(variables(*whole)))


def _symbols(parts: list[Any]) -> list[Any]:
    """SymPy has already simplified by their assumptions, so those must become hypotheses."""
    symbols = sorted({symbol for part in parts if is_sympy(part) for symbol in part.free_symbols}, key=lambda s: s.name)
    for symbol, following in zip(symbols, [*symbols[1:], None]):
        if following is not None and following.name == symbol.name:
            raise InputError(f"two different symbols are called {symbol.name[:40]!r}")
        is_special = symbol.is_rational and not symbol.is_integer or any(getattr(symbol, kind) for kind in SPECIAL)
        if symbol.is_real is False or is_special:
            raise InputError(
                f"of the assumptions on {symbol.name[:40]!r}, only a sign and being an integer can be used"
            )
    return symbols


def _name(item: Any) -> str:
    if isinstance(item, Var) or (is_sympy(item) and item.is_Symbol):
        return str(item.name)
    if not isinstance(item, str):
        raise InputError(f"expected the name of a variable, not {type(item).__name__}")
    return item


def _check_names(links: list[Relation]) -> None:
    """The certificate states the claim as text, in which each variable must stay a variable of its own."""
    read: dict[Term, str] = {}
    for name in sorted(variables(*sides(links))):
        try:
            term = read_term(name)
        except ReadError:
            term = None
        if not isinstance(term, Var) or read.setdefault(term, name) != name:
            raise InputError(f"{name[:40]!r} would not be read back as a variable of its own: rename it")


def _chain(links: list[Relation]) -> str:
    if any(first.right != second.left for first, second in zip(links, links[1:])):
        raise InputError("a claim is one relation or a chain of them; prove the parts of a conjunction one by one")
    return show(links[0]) + "".join(f" {link.op} {show(link.right)}" for link in links[1:])


def _is_algebraic(term: App) -> bool:
    return isinstance(term.args[1], Num) if term.head == "**" else term.head in ALGEBRAIC


def _refuse_stray_e(claim: list[Relation], given: list[Relation], integers: set[str]) -> None:
    """`e` is a variable, so `e^x >= 1 + x` or `(1 + 1/n)^n < e` would be refuted, which its author never meant."""
    calls = [term for side in sides(claim + given) for term in subterms(side) if isinstance(term, App)]
    is_base = any(term.head == "**" and term.args[0] == Var("e") for term in calls)
    is_positive = any(term.head in ("log", "sqrt", "/") and "e" in variables(term.args[-1]) for term in calls)
    is_analytic = "e" in variables(*sides(claim)) and not all(map(_is_algebraic, calls))
    is_declared = "e" in integers or Var("e") in sides(given)
    if not is_declared and (is_base or ((is_positive or is_analytic) and "e" not in variables(*sides(given)))):
        raise InputError("'e' is read as a variable: write exp(x) or E for Euler's number, or give a bound on e")
