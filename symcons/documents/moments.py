"""Expectations, variances and covariances as integrals."""

import re
from itertools import islice, product

from proofs_check.terms import App, Num, Relation, Term, Var, subterms
from symcons.documents.claims import Setting
from symcons.notation.forms import (
    BINDERS,
    MOMENTS,
    is_call,
    is_opaque,
    joined,
    opened,
    parts,
    ranged,
    rewritten,
    sides,
    stem,
)

# The set of all outcomes, whose measure is 1. A random variable X becomes the indexed datum X[outcome].
OUTCOMES = Var("all outcomes")
MOST_MONOMIALS = 100
CAPITAL = re.compile("[A-Z](?![a-z])")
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


def _quantities(term: Term, inside_moments: bool = True) -> set[Term]:
    """The symbols, and the values of opaque functions at arguments that are not capital letters."""
    shown = term if inside_moments else rewritten(term, lambda part: OUTCOMES if _is_moment(part) else part)
    calls = {part for part in subterms(shown) if is_call(part)}
    plain = {call for call in calls if not any(CAPITAL.match(name_of(symbol)) for symbol in symbols(call))}
    return symbols(term, inside_moments) | plain


def _is_moment(term: Term) -> bool:
    return isinstance(term, App) and term.head in MOMENTS


def random_names(relation: Relation, setting: Setting) -> tuple[set[str], set[str]]:
    """Which symbols inside the step's moments are random, and which are taken for constants without being declared.

    Capital letters and estimates are random. A small letter is constant if it is assumed to be a number, if it also
    stands outside the moments, or if something else in them is surely random.
    """
    inside = {name_of(found) for part in parts(relation) if _is_moment(part) for found in _quantities(part)}
    if not inside:
        return set(), set()
    indices = {name_of(s) for part in parts(relation) if part.head in BINDERS for s in subterms(part.args[1])}
    indices |= {name_of(arg) for part in parts(relation) if is_opaque(part) and not is_call(part) for arg in part.args}
    outside = {name_of(found) for side in sides(relation) for found in _quantities(side, inside_moments=False)}
    declared = inside & setting.random
    usual = {name for name in inside if CAPITAL.match(name) or ESTIMATE.match(name)} - indices
    usual -= {name for name in setting.scalars if declared or not CAPITAL.match(name)}
    calls = {name_of(part) for part in parts(relation) if is_call(part)} & inside - outside
    random = (declared | usual or inside - outside - indices - setting.scalars) | calls
    return random, set() if declared else inside - random - indices - setting.scalars


def as_integrals(term: Term, random: set[str], setting: Setting, independent: bool) -> Term:
    """Independent variables get an integral each, against their laws where those are declared."""

    def drawn(body: Term) -> list[Term]:
        return sorted((found for found in _quantities(body) if name_of(found) in random), key=repr)

    def expectation(body: Term) -> Term:
        present = drawn(body)
        if independent and len(present) > 1 and len(monomials := _monomials(body)) <= MOST_MONOMIALS:
            return joined("+", [factored(monomial) for monomial in monomials])
        return averaged(body, present)

    def factored(monomial: list[Term]) -> Term:
        groups = [drawn(factor) for factor in monomial]
        if any(len(group) > 1 for group in groups):
            return averaged(joined("*", monomial), drawn(joined("*", monomial)))
        shares = {tuple(group): [f for f, own in zip(monomial, groups) if own == group] for group in groups}
        return joined("*", [averaged(joined("*", share), list(group)) for group, share in shares.items()])

    def averaged(body: Term, present: list[Term]) -> Term:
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


def _monomials(term: Term) -> list[list[Term]]:
    """The term multiplied out, as lists of factors, up to one more than the most that are of use."""
    match term:
        case App("+", args):
            return [monomial for arg in args for monomial in _monomials(arg)]
        case App("neg", (operand,)):
            return _monomials(-1 * operand)
        case App("/", (top, bottom)):
            return [[*monomial, 1 / bottom] for monomial in _monomials(top)]
        case App("**", (base, Num(power))) if power in (2, 3, 4):
            return _monomials(App("*", (base,) * int(power)))
        case App("*", args):
            choices = islice(product(*map(_monomials, args)), MOST_MONOMIALS + 1)
            return [[factor for monomial in choice for factor in monomial] for choice in choices]
    return [[term]]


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
