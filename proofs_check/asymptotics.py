"""Finite limits, from expansions in a variable t that grows without bound.

An expansion is a polynomial in t, log t, exponentials of terms that grow, parameters, and unknowns that stay
bounded. It equals its expression for all large t, at each fixed value of the parameters.
"""

import math
from fractions import Fraction
from functools import reduce

from flint import fmpq

from proofs_check.budget import InvalidCertificate, insist
from proofs_check.derivatives import derivative, smoothness
from proofs_check.factoring import vanishes
from proofs_check.functions import FUNCTIONS
from proofs_check.polynomials import (
    NOUGHT,
    ONE,
    Atom,
    Exponent,
    Monomial,
    Poly,
    applied,
    constant,
    from_powers,
    rational,
    single,
    total,
    variable,
)
from proofs_check.regions import region
from proofs_check.scopes import Scope, formula
from proofs_check.signs import NEGATIVE, POSITIVE, ZERO, Signs, sign_of

STIRLING = "Stirling's series"
TIME, ARGUMENT, BOUNDED = "#t", "#x", "#bounded"  # no variable that can be typed has such a name
T, X = variable(TIME), variable(ARGUMENT)
LOG_T = applied("log", T)


def limit(poly: Poly, name: str, end: Poly | None, side: int, order: int, scope: Scope) -> Poly:
    """The limit as the variable tends to `end` from the `side` (1 is above), or to -side * infinity for no end."""
    path = T * -side if end is None else end + from_powers([(T.atoms[0], -1)]) * side
    expander = _Expander(scope.over(scope.region.assuming(T, POSITIVE)), order)
    growing, steady, _ = expander.parts(expander.expand(poly, name, path))
    insist(not growing, "the limit is not shown to be finite")
    return steady


def _is_exact(poly: Poly) -> bool:
    return not any(name.startswith(BOUNDED) for name in poly.names)


class _Expander:
    def __init__(self, scope: Scope, order: int) -> None:
        self.scope, self.order, self.unknowns = scope, order, 0

    def bounded(self) -> Poly:
        self.unknowns += 1
        return variable(f"{BOUNDED}{self.unknowns}")

    def classes(self, poly: Poly) -> dict[Monomial, Poly]:
        """The coefficient of each monomial in t."""
        terms: dict[Monomial, list[tuple[Monomial, fmpq]]] = {}
        for monomial, coefficient in poly.terms.items():
            moving = tuple(power for power in monomial if TIME in power[0].names)
            terms.setdefault(moving, []).append((tuple(p for p in monomial if p not in moving), coefficient))
        return {moving: size for moving, parts in terms.items() if not vanishes(size := Poly(parts))}

    def trend(self, monomial: Monomial) -> Signs:
        """POSITIVE if a monomial in t grows without bound, NEGATIVE if it tends to 0, and ZERO if it is 1."""
        logarithm = self.logarithm(tuple(power for power in monomial if power[0] != LOG_T.atom))
        if not self.classes(logarithm):
            return sign_of(dict(monomial).get(LOG_T.atoms[0], 0))
        size, lead, _ = self.leading(logarithm)
        insist(self.trend(lead) == POSITIVE and lead, "an exponent is not shown to grow")
        return self.strict_sign(size)

    def logarithm(self, monomial: Monomial) -> Poly:
        insist(all(a == TIME or a.head == "exp" for a, _ in monomial), "the growth of a term is not understood")
        return total((LOG_T if atom == TIME else atom.args[0]) * rational(exponent) for atom, exponent in monomial)

    def strict_sign(self, size: Poly) -> Signs:
        signs = self.scope.region.signs(size)
        insist(signs in (POSITIVE, NEGATIVE), "the sign of a leading coefficient is not evident")
        return signs

    def leading(self, poly: Poly) -> tuple[Poly, Monomial, Poly]:
        """(c, m, d) with poly = c m (1 + d), where c is evidently not zero and d tends to 0."""
        classes = self.classes(poly)
        insist(classes, "an expansion vanishes")

        def ratio(top: Monomial, bottom: Monomial) -> Monomial:
            return next(iter(from_powers([*top, *((atom, -exponent) for atom, exponent in bottom)]).terms))

        lead = next(iter(classes))
        for other in list(classes)[1:]:
            trend = self.trend(ratio(other, lead))
            insist(trend != ZERO, "two terms grow alike")
            lead = other if trend == POSITIVE else lead
        size = classes.pop(lead)
        insist(_is_exact(size), "the expansion is too short")
        self.strict_sign(size)
        rest = total(coefficient * single(ratio(monomial, lead)) for monomial, coefficient in classes.items())
        return size, lead, rest * self.scope.root(size, -1)

    def parts(self, poly: Poly) -> tuple[Poly, Poly, Poly]:
        """The terms that grow, those that stay, and those that tend to 0. Only the last may hold unknowns."""
        parts = {POSITIVE: NOUGHT, ZERO: NOUGHT, NEGATIVE: NOUGHT}
        for monomial, coefficient in self.classes(poly).items():
            trend = self.trend(monomial)
            parts[trend] += coefficient if trend == ZERO else coefficient * single(monomial)
        insist(_is_exact(parts[POSITIVE]) and _is_exact(parts[ZERO]), "the expansion is too short")
        return parts[POSITIVE], parts[ZERO], parts[NEGATIVE]

    def series(self, coefficients: list[Poly], small: Poly) -> Poly:
        """Taylor's theorem, for a function that is smooth near the point from which `small` is measured."""
        result, small = self.bounded(), self.absorbed(small)
        for coefficient in reversed(coefficients):
            result = self.absorbed(result * small + coefficient)
        return result

    def absorbed(self, poly: Poly) -> Poly:
        """A term with an unknown takes in those that are no larger, by their powers of t and log t."""
        orders: dict[Monomial, tuple[Exponent, Exponent] | None] = {}
        for monomial in poly.terms:
            powers = {atom: exponent for atom, exponent in monomial if TIME in atom.names}
            pair = powers.pop(T.atoms[0], 0), powers.pop(LOG_T.atoms[0], 0)
            orders[monomial] = None if powers else pair
        rough = [order for monomial, order in orders.items() if order and not _is_exact(single(monomial))]
        if not rough:
            return poly
        worst = max(rough)
        kept = Poly((m, c) for m, c in poly.terms.items() if (order := orders[m]) is None or order > worst)
        return kept + self.bounded() * from_powers(zip((T.atoms[0], LOG_T.atoms[0]), worst))

    def expand(self, poly: Poly, name: str, value: Poly) -> Poly:
        """The polynomial with an expansion for the variable."""
        atoms: dict[Atom, Poly] = {}

        def power(atom: Atom, exponent: Exponent) -> Poly:
            if name not in atom.names:
                return single(((atom, exponent),))
            if atom not in atoms:
                atoms[atom] = value if atom.head == "var" else self.call(atom, whole(atom.args[-1]))
            return self.power(atoms[atom], exponent)

        def term(monomial: Monomial) -> Poly:
            moving = [(atom, exponent) for atom, exponent in monomial if atom.head == "exp" and name in atom.names]
            start = self.exp(whole(total(a.args[0] * rational(e) for a, e in moving))) if moving else ONE
            factors = [power(*p) for p in monomial if p not in moving]
            return reduce(lambda product, factor: self.absorbed(product * factor), factors, start)

        def whole(part: Poly) -> Poly:
            return self.absorbed(total([term(monomial) * c for monomial, c in part.terms.items()]))

        return whole(poly)

    def power(self, base: Poly, exponent: Exponent) -> Poly:
        if exponent.denominator == 1 and 0 < exponent <= 64:
            return base ** int(exponent)
        size, lead, small = self.leading(base)
        binomials = [math.prod((Fraction(exponent - i, i + 1) for i in range(k)), start=1) for k in range(self.order)]
        front = self.scope.root(size, exponent) * from_powers((atom, e * exponent) for atom, e in lead)
        return front * self.series([constant(b) for b in binomials], small)

    def exp(self, poly: Poly) -> Poly:
        growing, steady, small = self.parts(poly)
        coefficients = [constant(fmpq(1, math.factorial(k))) for k in range(self.order)]
        return self.scope.exp(growing + steady) * self.series(coefficients, small)

    def call(self, atom: Atom, arg: Poly) -> Poly:
        if atom.head == "group":
            return arg
        if atom.head == "Abs":
            return arg if self.strict_sign(self.leading(arg)[0]) == POSITIVE else -arg
        if atom.head == "log":
            size, lead, small = self.leading(arg)
            coefficients = [constant(fmpq(-((-1) ** k), k) if k else 0) for k in range(self.order)]
            return self.scope.call("log", size) + self.logarithm(lead) + self.series(coefficients, small)
        insist(atom.head in FUNCTIONS and FUNCTIONS[atom.head].derivative, f"{atom.head} has no expansion")
        growing, steady, small = self.parts(arg)
        if growing:
            return self.far(atom, arg, self.strict_sign(self.leading(growing)[0]))
        function, generic, coefficients = applied(atom.head, *atom.args[:-1], X), Scope(region()), []
        for fact in smoothness(function, X.names, generic):
            self.scope.require(self.scope.rebuilt(fact.poly, {ARGUMENT: steady}), fact.signs)
            generic.know(*fact)
        for k in range(self.order):
            coefficients.append(self.scope.rebuilt(function, {ARGUMENT: steady}) * fmpq(1, math.factorial(k)))
            function = derivative(function, ARGUMENT, generic)
        return self.series(coefficients, small)

    def far(self, atom: Atom, arg: Poly, direction: Signs) -> Poly:
        """A function whose argument tends to an infinity."""
        generic, function = Scope(region().assuming(X, POSITIVE)), FUNCTIONS[atom.head]
        if direction == NEGATIVE and atom.head not in ("sin", "cos"):
            insist(function.reflection, f"{atom.head} has no expansion")
            return self.expand(generic.read(formula(function.reflection), {"x": -X}), ARGUMENT, -arg)
        if atom.head == "polygamma":  # Stirling's series may be differentiated term by term
            form = generic.read(formula(FUNCTIONS["loggamma"].asymptote), {"x": X, "B": self.bounded()})
            for _ in range(int(atom.args[0].offset.p) + 1):
                form = derivative(form, ARGUMENT, generic)
        elif function.asymptote:
            form = generic.read(formula(function.asymptote), {"x": X, "B": self.bounded()})
        else:
            raise InvalidCertificate(f"{atom.head} has no expansion")
        self.scope.lemmas.update([STIRLING] * atom.head.endswith("gamma"))
        return self.expand(form, ARGUMENT, arg)
