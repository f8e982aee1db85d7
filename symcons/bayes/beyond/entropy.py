"""Upper bounds on the metric entropy of the usual sets."""

from dataclasses import dataclass
from typing import Any

from proofs_check.terms import Relation, Term, substitute, variables
from symcons.errors import InputError
from symcons.notation.reading import COMPARE, as_relations, as_term, rational
from symcons.notation.symbolic import to_sympy
from symcons.notation.text import show
from symcons.notation.typesetting import Math, math
from symcons.results.blocks import Block, Display, Row
from symcons.results.formula import Formula
from symcons.results.prose import paragraph


@dataclass(frozen=True)
class Cover:
    """`sizes` maps each argument to its default, which is empty when the argument is required."""

    sizes: dict[str, str]
    entropy: str
    why: str
    needs: tuple[str, ...] = ()


BY_VOLUME = "Points `eps` apart have disjoint balls of radius `eps/2`, and only so many fit, by volume."
COVERS = {
    "interval": Cover({"length": "1"}, "log(1 + length/(2*eps))", "Centres `2*eps` apart cover an interval."),
    "ball": Cover({"dimension": "", "radius": "1"}, "dimension*log(1 + 2*radius/eps)", f"In any norm. {BY_VOLUME}"),
    "simplex": Cover(
        {"cells": ""},
        "cells*log(1 + 2/eps)",
        f"In the Hellinger distance and in `L_1`: the roots, and the vectors, lie in a unit ball. {BY_VOLUME}",
    ),
    "histogram": Cover(
        {"bins": ""},
        "bins*log(1 + 2/eps)",
        "In the Hellinger distance and in `L_1`, histograms on fixed bins are as far apart as their bins' masses, "
        f"which lie in a simplex. {BY_VOLUME}",
    ),
    "holder": Cover(
        {"smoothness": "", "radius": "1", "dimension": "1"},
        "log(2 + 4*radius/eps) + log(3)*(2*radius/eps)^(1/smoothness)",
        "In the uniform norm, for functions on the unit interval whose size and Hölder constant are at most the "
        "radius. Round the values on a grid to multiples of `eps/2`: neighbours then differ by one step at most.",
        needs=("smoothness <= 1", "dimension == 1"),
    ),
}
SMOOTH_HOLDER = Cover(
    COVERS["holder"].sizes,
    "K*(radius/eps)^(dimension/smoothness)",
    "In the uniform norm, for a Hölder ball on the unit cube. This is cited from Kolmogorov and Tikhomirov, whose "
    "constant `K` depends on the smoothness and the dimension alone.",
)


def covering_bound(kind: str, **sizes: Any) -> Formula:
    """An upper bound on the log of the number of balls of radius `eps` that cover a set.

    The kinds are `interval(length=1)`, `ball(dimension, radius=1)`, `simplex(cells)`, `histogram(bins)` and
    `holder(smoothness, radius=1, dimension=1)`. Sizes may be formulas, even in `eps` or `n`. The result can be passed
    to `contraction_rate` and to `sieve_conditions`.
    """
    cover = COVERS.get(str(kind).lower().replace("ö", "o"))
    if cover is None:
        raise InputError(f"there is no covering bound for {str(kind)[:40]!r}; choose from {', '.join(COVERS)}")
    if set(sizes) - set(cover.sizes):
        raise InputError(f"a {kind} takes {', '.join(cover.sizes)}, not {', '.join(set(sizes) - set(cover.sizes))}")
    values = {name: _size(name, sizes.get(name, default), kind) for name, default in cover.sizes.items()}
    if not all(_plainly_holds(link, values) for text in cover.needs for link in as_relations(text)):
        if "K" in variables(*values.values()):
            raise InputError("K names the constant of this bound; call the size something else")
        cover = SMOOTH_HOLDER
    entropy = substitute(as_term(cover.entropy), values)
    positive = [link for name in sorted(variables(entropy)) for link in as_relations(f"{name} > 0")]
    name = Math("log N(eps)", r"\log N(\varepsilon)")
    return CoveringBound(to_sympy(entropy), name=name, conditions=positive, notes=[paragraph(cover.why)])


class CoveringBound(Formula):
    def blocks(self) -> list[Block]:
        return [Display([Row(self.name, "<=", math(self.expr))]), *self.notes]


def _size(name: str, value: Any, kind: str) -> Term:
    if isinstance(value, str) and not value:
        raise InputError(f"a {kind} needs {name}=")
    number = rational(term := as_term(value))
    if number is not None and (number <= 0 or name in ("dimension", "cells", "bins") and number.denominator > 1):
        whole = "" if number <= 0 else " whole"
        raise InputError(f"{name} must be a positive{whole} number, not {show(term)}")
    return term


def _plainly_holds(link: Relation, values: dict[str, Term]) -> bool:
    left, right = (rational(substitute(side, values)) for side in (link.left, link.right))
    return left is not None and right is not None and COMPARE[link.op](left, right)
