"""From terms to normal forms. Whatever a partial function asks of its arguments becomes a premise."""

import math
from collections.abc import Callable, Mapping
from functools import cache

from flint import fmpq

from proofs_check.budget import insist, spend
from proofs_check.factoring import cancelled, factor, integer_power, partial_fractions, prime_powers, raised
from proofs_check.functions import FUNCTIONS
from proofs_check.polynomials import (
    NOUGHT,
    ONE,
    PI,
    Atom,
    Exponent,
    Poly,
    applied,
    as_exponent,
    constant,
    from_powers,
    rational,
    single,
    total,
    variable,
)
from proofs_check.regions import Fact, Goal, Region, region
from proofs_check.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, SIGNS, ZERO, Signs, flipped
from proofs_check.syntax import read_relations, read_term
from proofs_check.terms import App, Num, Relation, Term, Var

MAX_SHIFT = 200
RECURRENCE = "the recurrence of the gamma function"
SINES = {fmpq(0): "0", fmpq(1, 6): "1/2", fmpq(1, 4): "sqrt(2)/2", fmpq(1, 3): "sqrt(3)/2", fmpq(1, 2): "1"}
Values = Mapping[str, Poly]

formula = cache(read_term)
condition = cache(lambda text: read_relations(text)[0])


class Scope:
    """A region that grows by side conditions. It records each that is not evident, and then relies on it.

    While `granted`, the terms being read are known to be defined, so what that implies needs no proof.
    """

    def __init__(self, start: Region, premises: list[Goal] | None = None, lemmas: set[str] | None = None) -> None:
        self.region = start
        self.premises = [] if premises is None else premises
        self.lemmas = set() if lemmas is None else lemmas
        self.granted = False

    def over(self, other: Region) -> "Scope":
        """A scope on another region that adds to the same premises."""
        return Scope(other, self.premises, self.lemmas)

    def claim(self, poly: Poly, signs: Signs) -> None:
        """A premise that is listed even when it is evident. An upper bound is turned into a lower one."""
        upper = signs in (NEGATIVE, NONPOSITIVE)
        self.premises.append(Goal(self.region, -poly, flipped(signs)) if upper else Goal(self.region, poly, signs))

    def know(self, poly: Poly, signs: Signs) -> None:
        self.region = self.region.assuming(poly, signs)

    def require(self, poly: Poly, signs: Signs) -> None:
        if not self.region.shows(poly, signs):
            self.claim(poly, signs)
            self.know(poly, signs)

    def need(self, poly: Poly, signs: Signs) -> None:
        """A condition without which the term being read is undefined."""
        if not self.granted:
            self.require(poly, signs)
        elif not self.region.shows(poly, signs):
            self.know(poly, signs)

    def fact(self, relation: Relation, values: Values | None = None) -> Fact:
        return Fact(self.read(relation.left, values) - self.read(relation.right, values), SIGNS[relation.op])

    def suppose(self, relation: Relation) -> None:
        """A point meets a hypothesis only if both its sides are defined there."""
        self.granted = True
        self.know(*self.fact(relation))
        self.granted = False

    def read(self, term: Term, values: Values | None = None) -> Poly:
        spend(2)
        if isinstance(term, Num):
            return constant(term.value)
        if isinstance(term, Var):
            return values[term.name] if values and term.name in values else variable(term.name)
        assert isinstance(term, App)
        match term.head, term.args:
            case "/", (top, bottom):
                return self.read(top, values) * self._reciprocal(bottom, values)
            case "+", _:
                return total([self.read(arg, values) for arg in term.args])
            case "*", _:
                return math.prod([self.read(arg, values) for arg in term.args], start=ONE)
            case "neg", (operand,):
                return -self.read(operand, values)
        return self.call("power" if term.head == "**" else term.head, *[self.read(arg, values) for arg in term.args])

    def _reciprocal(self, term: Term, values: Values | None) -> Poly:
        """Factor by factor, which spares expanding a denominator only to factor it again."""
        match term:
            case App("*", factors):
                return math.prod([self._reciprocal(part, values) for part in factors], start=ONE)
            case App("**", (base, Num(count))) if count.denominator == 1 and count > 0:
                return self.root(self.read(base, values), -as_exponent(count))
        return self.root(self.read(term, values), -1)

    def rebuilt(self, poly: Poly, values: Values) -> Poly:
        """The polynomial with values for variables, and with what this region settles written out."""
        atoms: dict[Atom, Poly] = {}

        def power(atom: Atom, exponent: Exponent) -> Poly:
            if not atom.unsettled and atom.names.isdisjoint(values):
                return single(((atom, exponent),))
            if atom.head == "exp":
                return self.exp(whole(atom.args[0]) * rational(exponent))
            if atom not in atoms:
                atoms[atom] = values[atom] if atom.head == "var" else self.call(atom.head, *map(whole, atom.args))
            return self.root(atoms[atom], exponent)

        def whole(part: Poly) -> Poly:
            return total([math.prod([power(*p) for p in m], start=constant(c)) for m, c in part.terms.items()])

        return whole(poly) if poly.unsettled or not poly.names.isdisjoint(values) else poly

    def settle(self, goal: Poly, values: Values) -> Poly:
        """Rebuild the facts, and the goal. Each variable in `values` equals its value throughout the region."""
        self.granted = True
        stale = [fact for fact in self.region.facts if fact.poly.unsettled or not fact.poly.names.isdisjoint(values)]
        if stale:
            fresh = [Fact(self.rebuilt(poly, values), signs) for poly, signs in stale]
            kept = [fact for fact in self.region.facts if fact not in stale]
            self.region = region(self.region.integers).with_facts(kept)
            for fact in fresh:
                self.know(*fact)
        goal = self.rebuilt(goal, values)
        self.granted = False
        return goal

    def call(self, head: str, *args: Poly) -> Poly:
        spend(5)
        values = dict(zip("xy", args))
        if function := FUNCTIONS.get(head):
            for text in function.domain:
                self.need(*self.fact(condition(text), values))
            for text in function.tame:
                self.require(*self.fact(condition(text), values))
        if self.region.bounds is None:
            return NOUGHT  # no point is left, so any value will do
        if head in _SPECIAL:
            return _SPECIAL[head](self, *args)
        return self.read(formula(text), values) if (text := FUNCTIONS[head].definition) else self._tabled(head, *args)

    def _tabled(self, head: str, *args: Poly) -> Poly:
        function, args = FUNCTIONS[head], tuple(map(cancelled, args))
        values = dict(zip("xy", args))
        if function.reflection and args[0].primitive[0] < 0:
            return self.read(formula(function.reflection), values)
        for point, value in function.values if args and not args[0].names else ():
            if args[0] == self.read(formula(point)):
                return self.read(formula(value))
        values["f"] = applied(head, *args)
        for text in function.facts:
            self.know(*self.fact(condition(text), values))
        return values["f"]

    def _sizes(self, poly: Poly) -> list[tuple[Poly, Exponent]]:
        """Nonnegative bases, and exponents, whose powers multiply to |poly|, for a poly that is not zero."""
        scale, factors = factor(poly)
        return [*prime_powers(abs(scale)), *((self._size(base), exponent) for base, exponent in factors)]

    def _size(self, base: Poly) -> Poly:
        if self.region.shows(base, NONNEGATIVE):
            return base
        return -base if self.region.shows(base, NONPOSITIVE) else applied("Abs", base)

    def absolute(self, poly: Poly) -> Poly:
        if not (whole := self._size(poly)).unsettled or whole in (poly, -poly):
            return whole
        return math.prod((raised(base, exponent) for base, exponent in self._sizes(poly)), start=ONE)

    def root(self, base: Poly, exponent: Exponent) -> Poly:
        """A rational power."""
        if exponent == 1:
            return base
        if exponent < 0 or exponent.denominator > 1:
            self.need(base, NONNEGATIVE if exponent > 0 else NONZERO if exponent.denominator == 1 else POSITIVE)
            if not factor(base)[0]:
                return NOUGHT  # for a negative exponent no point is left
        if exponent.denominator == 1:
            return integer_power(base, int(exponent))
        return math.prod((raised(size, as_exponent(e * exponent)) for size, e in self._sizes(base)), start=ONE)

    def power(self, base: Poly, exponent: Poly) -> Poly:
        """Defined for a positive base, for 0 to a power >= 0 (0^0 = 1), and for a negative base to an integer."""
        exponent, shows = cancelled(exponent), self.region.shows
        if exponent.is_rational:
            return self.root(base, as_exponent(exponent.offset))
        whole = self.region.is_integer(exponent)
        if not shows(exponent, NONNEGATIVE):
            self.require(base, NONZERO if whole else POSITIVE)
        elif not whole:
            self.require(base, NONNEGATIVE)
        if self.region.shows(base, POSITIVE):
            return self.exp(exponent * self.log(base))
        if whole and self.region.shows(base, NEGATIVE):
            return self.parity(exponent) * self.exp(exponent * self.log(-base))
        if shows(base, ZERO) and shows(exponent, POSITIVE):
            return NOUGHT
        return ONE if shows(exponent, ZERO) else applied("power", base, exponent)

    def parity(self, count: Poly) -> Poly:
        """(-1)^count, for an integer."""
        insist(self.region.is_integer(count), "a negative base needs an exponent that is evidently an integer")
        odd = (applied("parity", single(m)) if m else -ONE for m, c in count.terms.items() if c.p % 2)
        return math.prod(odd, start=ONE)

    def exp(self, poly: Poly) -> Poly:
        """exp(a + b) = exp(a) exp(b), and exp(c log u) = u^c."""
        result = ONE
        for monomial, coefficient in partial_fractions(poly).terms.items():
            part, exponent = single(monomial), as_exponent(coefficient)
            if (atom := part.atom) and atom.head == "log":
                result *= raised(atom.args[0], exponent)
            else:
                result *= from_powers([(Atom("exp", part), exponent)])
        return result

    def log(self, poly: Poly) -> Poly:
        """The logarithm of a positive product is the sum of those of its factors' sizes."""
        if not factor(poly)[0]:
            return NOUGHT  # no point is left
        return total(
            (atom.args[0] if (atom := size.atom) and atom.head == "exp" else applied("log", size)) * rational(exponent)
            for size, exponent in self._sizes(poly)
        )

    def sin(self, angle: Poly) -> Poly:
        """Reduced by quarter turns and by symmetry. sin(asin u) = u, and cos(asin u) = sqrt(1 - u^2)."""
        angle = cancelled(angle)
        turns = angle.terms.get(next(iter(PI.terms)), fmpq())
        rest = angle - PI * turns
        if rest.primitive[0] < 0:
            return -self.sin(-angle)
        half_turns = turns.floor()
        turns, sign = turns - half_turns, -1 if half_turns % 2 else 1
        if not rest and min(turns, 1 - turns) in SINES:
            return self.read(formula(SINES[min(turns, 1 - turns)])) * sign
        head, angle = ("sin", rest + PI * turns) if 2 * turns < 1 else ("cos", rest + PI * (turns - fmpq(1, 2)))
        if (atom := angle.atom) and atom.head in ("asin", "atan"):
            return self.read(formula(_OF_INVERSE[head, atom.head]), {"x": atom.args[0]}) * sign
        return applied(head, angle) * sign

    def floor(self, poly: Poly) -> Poly:
        whole = total(part for m, c in poly.terms.items() if self.region.is_integer(part := single(m) * c.floor()))
        rest = self.region.range(poly - whole)
        if rest.low is not None and self.region.shows(poly - whole - rest.low.floor() - 1, NEGATIVE):
            return whole + fmpq(rest.low.floor())
        return self._tabled("floor", poly)

    def _shifted(self, poly: Poly) -> tuple[Poly, list[tuple[int, Poly]]]:
        """Move a positive argument by whole steps until its constant term is in [1, 2), while it stays positive.

        With it come the terms (s, u) such that F(poly) = F(moved) + the sum of s (F(u + 1) - F(u)).
        """
        steps = []
        if abs(poly.offset) <= MAX_SHIFT:
            while poly.offset < 1:
                steps.append((-1, poly))
                poly += 1
            while poly.offset >= 2 and self.region.shows(poly - 1, POSITIVE):
                poly -= 1
                steps.append((1, poly))
        self.lemmas.update([RECURRENCE] * bool(steps and poly.names))
        return poly, steps

    def loggamma(self, poly: Poly) -> Poly:
        moved, steps = self._shifted(cancelled(poly))
        return total([self._tabled("loggamma", moved), *(self.log(u) * sign for sign, u in steps)])

    def polygamma(self, order: Poly, poly: Poly) -> Poly:
        k = int(order.offset.floor())
        insist(order == constant(k) and 0 <= k <= 20, "the order of polygamma must be one of 0, 1, ..., 20")
        moved, steps = self._shifted(cancelled(poly))
        jumps = (integer_power(u, -k - 1) * (sign * (-1) ** k * math.factorial(k)) for sign, u in steps)
        known = _POLYGAMMA.get((k, str(moved)))
        return total([self.read(formula(known)) if known else applied("polygamma", order, moved), *jumps])

    def rgamma(self, poly: Poly) -> Poly:
        """1/gamma, which is defined everywhere, and is u/gamma(u + 1)."""
        if self.region.is_integer(poly) and self.region.shows(poly, NONPOSITIVE):
            return NOUGHT
        for steps in range(8):
            if self.region.shows(poly + steps, POSITIVE):
                self.lemmas.update([RECURRENCE] * bool(steps and poly.names))
                return math.prod((poly + i for i in range(steps)), start=self.exp(-self.loggamma(poly + steps)))
        return applied("rgamma", poly)

    def gamma(self, poly: Poly) -> Poly:
        return self.root(self.rgamma(poly), -1)

    def binomial(self, n: Poly, k: Poly) -> Poly:
        if k.is_rational and k.offset.q == 1 and 0 <= k.offset <= 30:
            return math.prod(((n - i) * fmpq(1, i + 1) for i in range(int(k.offset.p))), start=ONE)
        self.require(n + 1, POSITIVE)
        return self.gamma(n + 1) * self.rgamma(k + 1) * self.rgamma(n - k + 1)


_OF_INVERSE = {
    ("sin", "asin"): "x", ("cos", "asin"): "sqrt(1 - x^2)",
    ("sin", "atan"): "x/sqrt(1 + x^2)", ("cos", "atan"): "1/sqrt(1 + x^2)",
}  # fmt: skip
_POLYGAMMA = {(0, "3/2"): "polygamma(0, 1) + 2 - 2*log(2)", (1, "1"): "pi^2/6", (1, "3/2"): "pi^2/2 - 4"}
_SPECIAL: dict[str, Callable[..., Poly]] = {
    "group": lambda scope, poly: poly,
    "Abs": Scope.absolute,
    "cos": lambda scope, angle: scope.sin(angle + PI * fmpq(1, 2)),
    "beta": lambda scope, a, b: scope.gamma(a) * scope.gamma(b) * scope.rgamma(a + b),
    "power": Scope.power, "parity": Scope.parity, "exp": Scope.exp, "log": Scope.log, "sin": Scope.sin,
    "floor": Scope.floor, "loggamma": Scope.loggamma, "polygamma": Scope.polygamma, "rgamma": Scope.rgamma,
    "gamma": Scope.gamma, "binomial": Scope.binomial,
}  # fmt: skip
