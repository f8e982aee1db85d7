"""Replace logarithms and exponentials by tangent lines. The tangent inequality is proved in its turn, in general."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

from flint import fmpq

from proofs_check.polynomials import NOUGHT, Poly, total
from proofs_check.regions import Fact, Goal
from proofs_check.scopes import Scope, condition
from proofs_check.signs import NONNEGATIVE, POSITIVE
from symcons.prover.algebra import by_exponential
from symcons.prover.moves import Move, combine, likely_sign
from symcons.prover.samples import looks_false
from symcons.prover.writing import of_atom, written

LOGARITHM = condition("u - 1 - log(u) >= 0"), [condition("u > 0")]
EXPONENTIAL = condition("exp(u) - 1 - u >= 0"), []
Use = tuple[Poly, tuple, Poly]  # a nonnegative weight, a lemma, and the value of its variable


def _log_groups(poly: Poly) -> list[tuple[Poly, Poly]]:
    """Weights, each with the sum of the logarithms that it multiplies: p log(p) - p log(q) is p log(p/q)."""
    groups: dict[Poly, Poly] = {}
    for atom in poly.atoms:
        if atom.head == "log" and (weight := poly.linear_in(atom)[0]) and atom.names:
            scale, weight = weight.primitive
            groups[weight] = groups.get(weight, NOUGHT) + of_atom(atom) * scale
    return [(weight * abs(logs.primitive[0]), logs * (1 / abs(logs.primitive[0]))) for weight, logs in groups.items()]


def _uses(goal: Goal) -> Iterator[list[Use]]:
    scope = Scope(goal.region)
    signed = [(weight, logs, likely_sign(weight, goal.region)) for weight, logs in _log_groups(goal.poly)]
    signed = [(w, logs) if sign == POSITIVE else (-w, -logs) for w, logs, sign in signed if sign and logs.bits <= 3]
    for chosen in ([signed] + [[group] for group in signed] * (1 < len(signed) <= 3)) if signed else ():
        for root in (1, 2):  # log(u) = -r log(u^(-1/r)) >= r (1 - u^(-1/r))
            yield [(weight * root, LOGARITHM, scope.exp(logs * fmpq(-1, root))) for weight, logs in chosen]
    rising = []
    for group in by_exponential(goal.poly):
        powers = [(a, Fraction(e)) for a, e in next(iter(group.terms)) if a.head == "exp" and a.names]
        exponent = total(atom.args[0] * fmpq(*e.as_integer_ratio()) for atom, e in powers)
        if exponent and likely_sign(weight := group * scope.exp(-exponent), goal.region) == POSITIVE:
            rising.append((weight, EXPONENTIAL, exponent))
    if rising:
        yield rising


def tangents(goal: Goal) -> Iterator[Move]:
    if len(goal.poly.names) < 2:
        return
    for uses in _uses(goal):
        scope = Scope(goal.region)
        gaps = [scope.fact(claim, {"u": value}).poly for _, (claim, _), value in uses]
        rest = goal.poly - total(weight * gap for (weight, _, _), gap in zip(uses, gaps))
        if not scope.premises and not looks_false(Goal(goal.region, rest, goal.signs)):
            products = [[Fact(weight, NONNEGATIVE), Fact(gap, NONNEGATIVE)] for (weight, _, _), gap in zip(uses, gaps)]
            yield from _instances(uses, combine(*products, [Fact(rest, goal.signs)]), goal)


def _instances(uses: list[Use], last: Move, goal: Goal) -> Iterator[Move]:
    if not uses:
        yield last
        return
    _, (claim, given), value = uses[0]
    arguments = {"claim": claim, "given": given, "names": ["u"], "values": [written(value)]}
    yield Move("instance", arguments, then=partial(_instances, uses[1:], last))
