"""Derivatives, and the conditions under which they exist."""

from collections.abc import Iterator

from proofs_check.budget import insist
from proofs_check.factoring import integer_power
from proofs_check.functions import FUNCTIONS
from proofs_check.polynomials import ONE, Atom, Poly, from_powers, rational, single, total
from proofs_check.regions import Fact
from proofs_check.scopes import Scope, condition, formula
from proofs_check.signs import NONZERO, POSITIVE, SIGNS


def smoothness(poly: Poly, names: frozenset[str], scope: Scope) -> Iterator[Fact]:
    """Strict conditions under which the polynomial is defined and smooth in `names`, if it is so in the others.

    Each condition is itself defined and smooth where the earlier ones hold.
    """
    for atom, exponent in poly.powers:
        if atom.names.isdisjoint(names):
            continue
        if atom.head == "Abs":
            yield Fact(atom.args[0], NONZERO)
        elif atom.head not in ("var", "group"):
            function = FUNCTIONS.get(atom.head)
            insist(function and function.derivative, f"{atom.head} cannot be differentiated")
            for text in FUNCTIONS[atom.head].domain + FUNCTIONS[atom.head].tame:
                if (fact := scope.fact(condition(text), dict(zip("xy", atom.args)))).poly.names:
                    yield Fact(fact.poly, SIGNS[condition(text).op[0]])
        if atom.head not in ("exp", "Abs") and (exponent < 0 or exponent.denominator > 1):
            base = atom.args[0] if atom.head == "group" else single(((atom, 1),))
            yield Fact(base, NONZERO if exponent.denominator == 1 else POSITIVE)


def require_smooth(poly: Poly, name: str, scope: Scope) -> None:
    for fact in smoothness(poly, frozenset([name]), scope):
        scope.require(*fact)


def derivative(poly: Poly, name: str, scope: Scope) -> Poly:
    """By the chain rule. Valid where the conditions of `smoothness` hold."""
    return total(_partial(poly, atom) * _slope(atom, name, scope) for atom in poly.atoms if name in atom.names)


def _partial(poly: Poly, atom: Atom) -> Poly:
    return total(
        from_powers((*monomial, (atom, -1))) * (coefficient * rational(exponent))
        for monomial, coefficient in poly.terms.items()
        for other, exponent in monomial
        if other == atom
    )


def _slope(atom: Atom, name: str, scope: Scope) -> Poly:
    if atom.head == "var":
        return ONE
    inner = derivative(atom.args[-1], name, scope)
    match atom.head:
        case "group":
            return inner
        case "exp":
            return inner * single(((atom, 1),))
        case "log":
            return inner * integer_power(atom.args[0], -1)
        case "Abs":
            return inner * atom.args[0] * single(((atom, -1),))
    function = FUNCTIONS.get(atom.head)
    insist(function and function.derivative, f"{atom.head} cannot be differentiated")
    return inner * scope.read(formula(FUNCTIONS[atom.head].derivative), dict(zip("xy", atom.args)))
