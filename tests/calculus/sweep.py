"""Derive a divergence for every ordered pair of scalar families, and test each formula at random parameters.

    python tests/calculus/sweep.py [kl|hellinger2|renyi|kl_variance] [--pairs N] [--points N]

The reference is `symcons.integral` on the two densities. It shares no code with the kernel rules, or with the
quadrature that confirms them. The exit status is 1 if any value is wrong.
"""

import argparse
import collections
import itertools
import math
import random
import sys
from fractions import Fraction

import sympy
from flint import arb
from mpmath.libmp import NoConvergence

import symcons as sc
from proofs_check.terms import Var, call, lift
from symcons.distributions.families import FAMILIES
from symcons.notation.reading import as_term
from symcons.notation.symbolic import to_sympy
from symcons.numerics.tails import Divergent

ORDER = 2
# Whole numbers and halves land on the edges of branches far more often than chance would.
VALUES = [Fraction(k, 2) for k in range(-4, 9)] + [Fraction(k, 7) for k in range(-9, 30) if k % 7]


def model(family, suffix):
    return f"{family}({', '.join(f'{name}={name}{suffix}' for name in FAMILIES[family].parameters.split())})"


def random_law(family, chance):
    while True:
        values = {name: chance.choice(VALUES) for name in FAMILIES[family].parameters.split()}
        try:
            return values, sc.distribution(f"{family}({', '.join(f'{k}={v}' for k, v in values.items())})")
        except sc.InputError:
            continue


def integrals(p, q, *integrands):
    """Each integrand of the two densities, over the part of p's support that q covers; and whether that is all."""
    x = Var("x")
    total = sc.series if p.discrete else sc.integral
    densities = []
    for law in (p, q):
        constant = 1 if law.normalised else Fraction(str(total(law.density, "x", law.low, law.high, 25).mid))
        densities.append(law.density_at(x) / constant)
    (low, high), (start, stop) = ((to_sympy(law.low), to_sympy(law.high)) for law in (p, q))
    if p.discrete != q.discrete:
        return [arb(0)] * len(integrands), False
    if p.discrete:
        (low, high), (start, stop) = (with_mass(d, *ends) for d, ends in zip(densities, ((low, high), (start, stop))))
    first, last = max(low, start), min(high, stop)
    if first > last or (first == last and not p.discrete):
        return [arb(0)] * len(integrands), False
    if first == last:
        masses = [as_term(to_sympy(density).subs("x", first)) for density in densities]
        return [arb(float(to_sympy(f(*masses)))) for f in integrands], low == high
    whole = (first, last) == (low, high)
    return [total(f(*densities), "x", first, last, 12, "1e-14").ball for f in integrands], whole


def with_mass(density, low, high):
    """At the edge of its parameters a discrete law has all its mass at one end."""
    ends = [end for end in (low, high) if end.is_finite and to_sympy(density).subs("x", end) == 1]
    return (ends[0], ends[0]) if ends else (low, high)


def reference(kind, p, q):
    def information(p, q, power=1):
        return p * (call("log", p) - call("log", q)) ** power

    try:
        if kind == "hellinger2":
            return 1 - float(integrals(p, q, lambda p, q: call("sqrt", p) * call("sqrt", q))[0][0])
        if not integrals(p, q)[1]:
            return math.inf
        if kind == "renyi":
            return float(integrals(p, q, lambda p, q: p**ORDER / q ** lift(ORDER - 1))[0][0].log()) / (ORDER - 1)
        if kind == "kl":
            return float(integrals(p, q, information)[0][0])
        second, first = integrals(p, q, lambda p, q: information(p, q, 2), information)[0]
        return float(second - first * first)
    except Divergent:
        return math.inf


def check(kind, first, second, formula, chance):
    """Whether the formula is right at a random point; None if either value cannot be computed."""
    (these, p), (those, q) = random_law(first, chance), random_law(second, chance)
    point = {f"{name}{suffix}": v for suffix, values in ((1, these), (2, those)) for name, v in values.items()}
    substituted = formula.expr.subs({sympy.Symbol(k): sympy.Rational(v) for k, v in point.items()}, simultaneous=True)
    try:
        got = complex(substituted.evalf(20, maxn=300))
    except NoConvergence:  # of mpmath's hypergeometric series
        return None
    try:
        wanted = reference(kind, p, q)
    except sc.Undecided:
        return None if got == got else False
    if got == wanted or abs(got - wanted) <= 1e-8 * (1 + abs(wanted)) < math.inf:
        return True
    print(f"WRONG {kind} of {p} and {q}: {got}, not {wanted}", flush=True)
    return False


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", nargs="?", default="kl", choices=["kl", "hellinger2", "renyi", "kl_variance"])
    parser.add_argument("--pairs", type=int, help="take only so many pairs, at random")
    parser.add_argument("--points", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--verbose", action="store_true", help="name each pair that is declined")
    options = parser.parse_args()
    chance = random.Random(options.seed)
    pairs = list(itertools.product(FAMILIES, repeat=2))
    counts, points = collections.Counter(), collections.Counter()
    for first, second in chance.sample(pairs, options.pairs) if options.pairs else pairs:
        order = [ORDER] * (options.kind == "renyi")
        try:
            formula = getattr(sc, options.kind)(model(first, 1), model(second, 2), *order, timeout=60)
        except sc.Undecided as error:
            counts["declined"] += 1
            if options.verbose:
                print(f"declined {first} {second}: {error}", flush=True)
            continue
        counts["settled by the supports or the tails" if formula.expr.is_Atom else "closed form"] += 1
        for _ in range(options.points):
            outcome = check(options.kind, first, second, formula, chance)
            points[{True: "right", False: "wrong", None: "not computed"}[outcome]] += 1
    print(f"{options.kind}: pairs {dict(counts)}; points {dict(points)}")
    return bool(points["wrong"])


if __name__ == "__main__":
    sys.exit(main())
