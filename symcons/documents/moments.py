"""Expectations, variances and covariances as integrals."""

import re

from proofs_check.terms import App, Relation, Term, Var, subterms
from symcons.documents.claims import Setting
from symcons.notation.forms import BINDERS, MOMENTS, is_call, is_opaque, opened, ranged, rewritten, stem

# The set of all outcomes, whose measure is 1. A random variable X becomes the indexed datum X[outcome].
OUTCOMES = Var("all outcomes")
ESTIMATE = re.compile(r".+(hat|bar|tilde)")


def symbols(term: Term, inside_moments: bool = True) -> set[Term]:
    """The free variables and the indexed data in a term."""
    if isinstance(term, Var) or (is_opaque(term) and not is_call(term)):
        return {term}
    if not isinstance(term, App) or (term.head in MOMENTS and not inside_moments):
        return set()
    if term.head in BINDERS and term.head != "Derivative":
        body, variable, outside = opened(term)
        return (symbols(body, inside_moments) - {Var(variable)}).union(*(symbols(t, inside_moments) for t in outside))
    return set().union(*(symbols(arg, inside_moments) for arg in term.args))


def name_of(symbol: Term) -> str:
    """What a directive calls a symbol: `X` covers every `X_i`."""
    return symbol.name if isinstance(symbol, Var) else stem(symbol)


def random_names(relation: Relation, setting: Setting) -> tuple[set[str], set[str]]:
    """Which symbols inside the step's moments are random, and which are taken for constants.

    A symbol is constant when it is assumed to be a number, or is a plain small letter that also stands outside them.
    """
    sides = relation.left, relation.right
    inside = {
        name_of(symbol)
        for part in (part for side in sides for part in subterms(side))
        if isinstance(part, App) and part.head in MOMENTS
        for symbol in symbols(part)
    }
    if not inside:
        return set(), set()
    everywhere = [part for side in sides for part in subterms(side) if isinstance(part, App)]
    indices = {name_of(s) for part in everywhere if part.head in BINDERS for s in subterms(part.args[1])}
    outside = {name_of(symbol) for side in sides for symbol in symbols(side, inside_moments=False)}
    constants = {name for name in outside if not re.match("[A-Z](?![a-z])", name) and not ESTIMATE.match(name)}
    numbers = {name for name in setting.scalars if inside & setting.random or not name[0].isupper()}
    if inside & setting.random:
        constants = {name for name in inside if not name[0].isupper()}
    random = inside - ((constants | indices | numbers) - setting.random)
    return random, inside - random - indices - numbers if not inside & setting.random else set()


def as_integrals(term: Term, random: set[str], setting: Setting, independent: bool) -> Term:
    """Independent variables get an integral each, against their laws where those are declared."""

    def expectation(body: Term) -> Term:
        present = sorted((s for s in symbols(body) if name_of(s) in random and "@" not in name_of(s)), key=repr)
        for group in [[symbol] for symbol in present] if independent else [present] * bool(present):
            body = _averaged(body, group, setting if independent else Setting())
        return body

    def rule(part: Term) -> Term:
        match part:
            case App("Expectation", (x,)):
                return expectation(x)
            case App("Variance", (x,)):
                return expectation(x**2) - expectation(x) ** 2
            case App("Covariance", (x, y)):
                return expectation(x * y) - expectation(x) * expectation(y)
        return part

    return rewritten(term, rule)


def _averaged(body: Term, group: list[Term], setting: Setting) -> Term:
    outcome = Var(f"outcome{getattr(body, 'depth', 0)}")
    if law := setting.laws.get(name_of(group[0])):
        body = rewritten(body, lambda part: outcome if part in group else part) * law.density_at(outcome)
        return ranged("Sum" if law.discrete else "Integral", body, outcome.name, law.low, law.high)

    def drawn(part: Term) -> Term:
        if part not in group:
            return part
        head, indices = (part.head, part.args) if isinstance(part, App) else (name_of(part), ())
        return App(f"@{head}[#]", (*indices, outcome))

    return ranged("Integral", rewritten(body, drawn), outcome.name, OUTCOMES)
