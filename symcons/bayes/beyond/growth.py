"""How fast an expression grows when `n` is large and `eps` is a negative power of `n`.

This is search: it finds a rate and a bound, which the prover then has to confirm.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import product
from typing import Any, NamedTuple

import sympy

from proofs_check.terms import Relation, lift
from symcons.errors import InputError, Undecided
from symcons.notation.symbolic import from_sympy
from symcons.notation.text import show
from symcons.prover.assumptions import Assumptions
from symcons.results.limits import run_limited

EPS, N = sympy.symbols("eps n", positive=True)
SCALES = (1 / EPS, N, sympy.log(N), sympy.log(sympy.log(N)))
SERIES_SECONDS = 5


class Monomial(NamedTuple):
    """`slack * coefficient` times a power of each of `SCALES`. The slack is what a finite `n` costs."""

    coefficient: Any
    powers: tuple[Any, ...] = (sympy.S.Zero,) * len(SCALES)
    slack: Any = sympy.S.One

    @classmethod
    def scale(cls, place: int, coefficient: Any = sympy.S.One) -> "Monomial":
        return cls(coefficient, tuple(sympy.Integer(place == other) for other in range(len(SCALES))))

    def times(self, other: "Monomial") -> "Monomial":
        powers = tuple(sympy.factor(a + b) for a, b in zip(self.powers, other.powers))
        return Monomial(self.coefficient * other.coefficient, powers, self.slack * other.slack)

    def raised(self, exponent: Any) -> "Monomial":
        powers = tuple(sympy.factor(power * exponent) for power in self.powers)
        return Monomial(self.coefficient**exponent, powers, self.slack**exponent)

    @property
    def expr(self) -> Any:
        return self.coefficient * sympy.Mul(*(scale**power for scale, power in zip(SCALES, self.powers)))


class Growth:
    """Orders of growth under hypotheses on the parameters.

    `large` collects the relations that the bounds rely on, each true for all large `n`.
    """

    def __init__(self, given: Sequence[Relation]) -> None:
        self.given = list(given)
        self.large: list[tuple[Any, Any]] = []  # the left is at most the right
        self._assumptions = Assumptions(given)

    def proves(self, left: Any, op: str) -> bool:
        return self._assumptions.imply(Relation(from_sympy(left), op, lift(0)), effort=2)

    def sign(self, constant: Any) -> int | None:
        """None when the hypotheses leave it open."""
        value = sympy.factor(constant)
        if sympy.sign(value).is_Integer:
            return int(sympy.sign(value))
        return next((sign for sign, op in ((1, ">"), (-1, "<"), (0, "==")) if self.proves(value, op)), None)

    def direction(self, powers: Sequence[Any]) -> int | None:
        """The sign of the first power that is not zero. One that is at least 0 is passed over if the rest agree."""
        for place, power in enumerate(powers):
            if (sign := self.sign(power)) is None:
                rest = self.direction(powers[place + 1 :])
                return rest if rest and self.proves(rest * power, ">=") else None
            if sign:
                return sign
        return 0

    def compare(self, first: Monomial, second: Monomial) -> int | None:
        """1 if the first outgrows the second, -1 for the reverse, 0 for one order, and None if that is open."""
        of_eps, of_n, *logs = (a - b for a, b in zip(first.powers, second.powers))
        # `1/eps` is n^a with 0 < a <= 1/2, so the two ends decide.
        ends = {self.direction([of_n, of_eps, *logs]), self.direction([of_n + of_eps / 2, *logs])}
        return ends.pop() if len(ends) == 1 else None

    def leading(self, monomials: Sequence[Monomial]) -> list[Monomial]:
        return [m for m in monomials if not any(self.compare(other, m) == 1 for other in monomials if other is not m)]

    def magnitude(self, expr: Any) -> tuple[int, list[Monomial]]:
        """The sign of `expr` for large `n`, and positive terms of its own order whose sum bounds its size."""
        if not expr.has(EPS, N):
            sign = self.sign(expr)
            return (sign or 1), [Monomial(sign * expr if sign else sympy.Abs(expr))] * (sign != 0)
        if expr in (EPS, N):
            return 1, [Monomial.scale(0).raised(-1) if expr == EPS else Monomial.scale(1)]
        match type(expr).__name__, expr.args:
            case "Add" | "Max", _:
                return self._sum(expr)
            case "Mul", factors:
                signs, parts = zip(*map(self.magnitude, factors))
                return int(sympy.prod(signs)), _merged([reduce(Monomial.times, terms) for terms in product(*parts)])
            case "Pow", (base, exponent) if not exponent.has(EPS, N):
                return self._power(base, exponent)
            case "log", (argument,):
                return self._logarithm(argument)
            case "ceiling" | "floor" as head, (argument,):
                return self.magnitude(argument + 1 if head == "ceiling" else argument)
            case "Min", (first, second) if (least := self._lesser(first, second)) is not None:
                return self.magnitude(least)
            case "Abs", (argument,):
                return 1, self.magnitude(argument)[1]
        return self._by_series(expr)

    def _sum(self, expr: Any) -> tuple[int, list[Monomial]]:
        signed = [(sign, term) for sign, terms in map(self.magnitude, expr.args) for term in terms]
        leaders = self.leading([term for _, term in signed])
        ahead = [(sign, term) for sign, term in signed if term in leaders]
        sign: int | None = ahead[0][0]
        if any(other != sign for other, _ in ahead):
            alike = all(self.compare(term, leaders[0]) == 0 for term in leaders)
            sign = self.sign(sum(side * term.coefficient for side, term in ahead)) if alike else None
        if not sign:
            return self._by_series(expr)
        return sign, _merged([term for side, term in signed if side == sign])

    def _lesser(self, first: Any, second: Any) -> Any:
        """The one of smaller order, if both are positive."""
        (sign, terms), (other_sign, others) = map(Growth(self.given).magnitude, (first, second))
        rank = self.compare(self._leader(first, terms), self._leader(second, others))
        return None if rank is None or min(sign, other_sign) < 0 else second if rank > 0 else first

    def _power(self, base: Any, exponent: Any) -> tuple[int, list[Monomial]]:
        sign, terms = self.magnitude(base)
        if sign < 0 and not exponent.is_Integer:
            raise InputError(f"{_shown(base)} is negative for small eps, so it has no power {_shown(exponent)}")
        leader = self._leader(base, terms)
        if len(terms) > 1 and self.sign(exponent) != -1:
            self.large += [(term.slack * term.expr, leader.slack * leader.expr) for term in terms if term != leader]
            leader = leader._replace(slack=leader.slack * len(terms))
        return (-1 if sign < 0 and exponent % 2 else 1), [leader.raised(exponent)]

    def _logarithm(self, argument: Any) -> tuple[int, list[Monomial]]:
        if not all(factor.as_base_exp()[1].is_Rational for factor in sympy.Mul.make_args(argument)):
            return self.magnitude(-minus_log(argument))
        outer, self.large = self.large, []  # only the order of the argument matters, not a bound on it
        sign, terms = self.magnitude(argument)
        self.large, leader = outer, self._leader(argument, terms)
        direction = self.compare(leader, Monomial(sympy.S.One))
        if sign < 0:
            raise InputError(f"{_shown(argument)} is negative for small eps, so it has no logarithm")
        if direction is None:
            raise Undecided(f"the size of log({_shown(argument)}) for small eps is not decided by the hypotheses")
        if direction == 0:
            gap = argument - 1 if leader.coefficient == 1 else sympy.log(leader.coefficient)
            sign, terms = self.magnitude(gap)
            return sign, [term._replace(slack=2 * term.slack) for term in terms]
        growing = argument**direction
        of_eps, of_n, of_log, _ = leader.raised(direction).powers
        place, power = (2, of_n + of_eps * int(self.sign(of_eps) == 1)) if (of_eps, of_n) != (0, 0) else (3, of_log)
        if self.sign(power) != 1:
            raise Undecided(f"log({_shown(argument)}) was not reduced to a logarithm of n, or to its logarithm")
        is_within = self.sign(of_eps) == 1 or growing == SCALES[place - 1] ** power
        slack = sympy.Integer(1 if is_within else 2)
        self.large += [(sympy.S.One, growing), (growing, SCALES[place - 1] ** (slack * power))]
        return direction, [Monomial.scale(place, power)._replace(slack=slack)]

    def _leader(self, expr: Any, terms: list[Monomial]) -> Monomial:
        if len(leaders := self.leading(terms)) != 1:
            raise Undecided(f"the hypotheses do not decide which term of {_shown(expr)} is largest")
        return leaders[0]

    def _by_series(self, expr: Any) -> tuple[int, list[Monomial]]:
        first = run_limited(SERIES_SECONDS, _first_term, expr)
        if first == expr or first == 0 or first.has(sympy.nan, sympy.zoo, sympy.oo):
            raise Undecided(f"{_shown(expr)} was not reduced to powers of eps, of n and of their logarithms")
        sign, terms = self.magnitude(first)
        return sign, [term._replace(slack=2 * term.slack) for term in terms]


def minus_log(expr: Any) -> Any:
    """`-log(expr)` as a sum over its factors, which must be positive."""
    if expr.is_Mul:
        return sympy.Add(*map(minus_log, expr.args))
    if isinstance(expr, sympy.exp):
        return -expr.args[0]
    return expr.exp * minus_log(expr.base) if expr.is_Pow else sympy.log(1 / expr)


def _merged(monomials: list[Monomial]) -> list[Monomial]:
    merged: dict[tuple[Any, ...], Monomial] = {}
    for term in monomials:
        if other := merged.get(term.powers):
            term = Monomial(term.coefficient + other.coefficient, term.powers, sympy.Max(term.slack, other.slack))
        merged[term.powers] = term
    return list(merged.values())


def _first_term(expr: Any) -> Any:
    try:
        return expr.as_leading_term(EPS)
    except (ValueError, NotImplementedError, sympy.PoleError):
        return expr


def _shown(expr: Any) -> str:
    return show(from_sympy(expr))
