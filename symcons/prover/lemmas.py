"""Replace logarithms, powers and radicals by simpler bounds. Each bound is proved in its turn, in general."""

import itertools
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import NamedTuple

from flint import fmpq

from proofs_check.polynomials import Poly, single, total
from proofs_check.regions import Fact, Goal
from proofs_check.scopes import Scope, condition
from proofs_check.signs import NONNEGATIVE, POSITIVE
from symcons.prover.moves import Move, combine, declining, is_transcendental, likely_sign
from symcons.prover.samples import looks_false
from symcons.prover.sides import by_exponential
from symcons.prover.writing import exponent_of, log_groups, of_atom, written

# Each is a claim, then its hypotheses.
LOGARITHM = "u - 1 - log(u) >= 0", "u > 0"
EXPONENTIAL = ("exp(u) - 1 - u >= 0",)
CONCAVE_POWER = "1 + v*(u - 1) - u^v >= 0", "u > 0", "v >= 0", "v <= 1"
CONVEX_POWER = "u^v - 1 - v*(u - 1) >= 0", "u > 0", "v >= 1"
ARITHMETIC_MEAN = "(u + v)/2 - sqrt(u)*sqrt(v) >= 0", "u >= 0", "v >= 0"
HARMONIC_MEAN = "sqrt(u)*sqrt(v) - 2*u*v/(u + v) >= 0", "u >= 0", "v >= 0", "u + v > 0"
MINIMUM = "sqrt(u)*sqrt(v) - v >= 0", "u >= v", "v >= 0"


class Use(NamedTuple):
    """A nonnegative weight times the left side of a lemma, at values for u and v."""

    weight: Poly
    lemma: tuple[str, ...]
    values: tuple[Poly, ...]


def _of_logarithms(goal: Goal) -> Iterator[list[Use]]:
    """log(x) = -r log(x^(-1/r)) >= r (1 - x^(-1/r)), for all the logarithms or for one."""
    groups = [(weight, logs, likely_sign(weight, goal.region)) for weight, logs in log_groups(goal.poly)]
    signed = [(w, logs) if sign == POSITIVE else (-w, -logs) for w, logs, sign in groups if sign and logs.bits <= 3]
    for chosen in [signed, *_merged(signed), *([group] for group in signed if 1 < len(signed) <= 3)]:
        for r in (1, 2):
            yield [Use(w * r, LOGARITHM, (Scope(goal.region).exp(logs * fmpq(-1, r)),)) for w, logs in chosen]


def _merged(groups: list[tuple[Poly, Poly]]) -> Iterator[list[tuple[Poly, Poly]]]:
    """With each weight that is the sum of two others shared out between them, as in the log-sum inequality."""
    logs = dict(groups)
    for first, second in itertools.combinations(list(logs), 2):
        if first in logs and second in logs and (shared := logs.pop(first + second, None)):
            logs[first] += shared
            logs[second] += shared
    if len(logs) < len(groups):
        yield list(logs.items())


def _of_powers(goal: Goal) -> Iterator[list[Use]]:
    """Tangents to exponentials at 0, and to powers at 1."""
    scope, exponentials, powers = Scope(goal.region), [], []
    for group in by_exponential(goal.poly):
        exponent = _growth(group)
        weight = group * scope.exp(-exponent)
        sign = likely_sign(weight, goal.region) if exponent else 0
        exponentials += [Use(weight, EXPONENTIAL, (exponent,))] * (sign == POSITIVE)
        for count, logs in log_groups(exponent) if sign else ():
            count, logs = (count, logs) if goal.region.shows(count, NONNEGATIVE) else (-count, -logs)
            if count * logs == exponent:
                size, lemma = (weight, CONVEX_POWER) if sign == POSITIVE else (-weight, CONCAVE_POWER)
                powers.append(Use(size, lemma, (scope.exp(logs), count)))
    yield from (exponentials, powers)


def _of_ratios(goal: Goal) -> Iterator[list[Use]]:
    """Between two exponentials, the tangent to their ratio. Powers and gamma functions do better by logarithms."""
    scope, groups = Scope(goal.region), by_exponential(goal.poly)
    for high, low in itertools.permutations(groups) if len(groups) == 2 else ():
        gap = _growth(high) - _growth(low)
        if _growth(low) and not is_transcendental(gap) and likely_sign(high, goal.region) == POSITIVE:
            yield [Use(high * scope.exp(-gap), EXPONENTIAL, (gap,))]


def _growth(group: Poly) -> Poly:
    """The exponent that the terms share."""
    return exponent_of(tuple(power for power in next(iter(group.terms)) if power[0].names))


def _of_radicals(goal: Goal) -> Iterator[list[Use]]:
    """A geometric mean is above the minimum and the harmonic mean, and below the arithmetic one."""
    weights: dict[tuple[Poly, ...], Poly] = {}
    for monomial, coefficient in goal.poly.terms.items():
        roots = [atom for atom, e in monomial if e % 1 == Fraction(1, 2) and atom.head != "exp" and atom.names]
        if len(roots) == 2:
            rest = tuple((a, e - Fraction(1, 2) if a in roots else e) for a, e in monomial)
            weight = single(tuple((a, int(e) if a in roots else e) for a, e in rest if e)) * coefficient
            values = tuple(atom.args[0] if atom.head == "group" else of_atom(atom) for atom in roots)
            weights[values] = total([weights.get(values, Poly()), weight])
    signs = {values: likely_sign(weight, goal.region) for values, weight in weights.items()}
    yield [
        Use(weight, MINIMUM, (u, v) if goal.region.shows(u - v, NONNEGATIVE) else (v, u))
        for (u, v), weight in weights.items()
        if signs[u, v] == POSITIVE
    ]
    yield [
        Use(weight, HARMONIC_MEAN, values) if signs[values] == POSITIVE else Use(-weight, ARITHMETIC_MEAN, values)
        for values, weight in weights.items()
        if signs[values]
    ]


def tangents(goal: Goal) -> Iterator[Move]:
    return _bounded(goal, _of_logarithms, _of_powers, _of_ratios)


def means(goal: Goal) -> Iterator[Move]:
    return _bounded(goal, _of_radicals)


def _bounded(goal: Goal, *sources: Callable[[Goal], Iterator[list[Use]]]) -> Iterator[Move]:
    for source in sources if len(goal.poly.names) > 1 else ():
        with declining():
            for uses in filter(None, source(goal)):
                yield from _using(uses, goal)


def _using(uses: list[Use], goal: Goal) -> Iterator[Move]:
    scope, products = Scope(goal.region), []
    for weight, lemma, values in uses:
        gap, *given = (scope.fact(condition(text), dict(zip("uv", values))) for text in lemma)
        if any(looks_false(Goal(goal.region, *hypothesis)) for hypothesis in given):
            return
        products.append([Fact(weight, NONNEGATIVE), gap])
    rest = goal.poly - total(weight.poly * gap.poly for weight, gap in products)
    if not looks_false(Goal(goal.region, rest, goal.signs)):
        hints = {gap.poly: _instance(use) for use, (_, gap) in zip(uses, products)}
        yield combine(*products, [Fact(rest, goal.signs)], hints=hints)


def _instance(use: Use) -> Move:
    claim, *given = map(condition, use.lemma)
    names, values = list("uv")[: len(use.values)], list(map(written, use.values))
    return Move("instance", {"claim": claim, "given": given, "names": names, "values": values}, free=True)
