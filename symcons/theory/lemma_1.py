"""Kullback-Leibler support bounds the evidence from below."""

from symcons.prover.derivation import Derivation


def derivation() -> Derivation:
    d = Derivation(
        "lemma-1",
        "Lemma 1: the evidence decays more slowly than any exponential",
        "If every Kullback-Leibler neighbourhood of `p0` has prior mass, then almost surely `exp(n*beta)*D` tends "
        "to infinity, for each `beta > 0`.",
        integers=["n"],
    )
    d.let("D", "the prior mean of the likelihood ratio", latex="D_n")
    d.let("L", "the likelihood ratio of a density `p` against `p0`", latex="L_n(p)")
    d.let("Z", "the sample mean of `log(p0/p)`", latex=r"\bar Z_n(p)")
    d.let("K", "the divergence from `p0` to `p`", latex="K(p_0, p)")
    d.let("w", "the prior mass of the set `B` on which `K < beta/2`", latex=r"\Pi(B)")
    d.assume("beta > 0", "n >= 1")
    support = d.assume("w > 0", why="The truth is in the prior's Kullback-Leibler support.")
    integrable = d.claim(
        "Max(log(u), 0) <= u",
        why="Put `u = p/p0`, whose mean is at most 1. So `log(p0/p)` is integrable for each `p` in `B`.",
        given="u > 0",
    )
    strong_law = d.cite(
        "the strong law of large numbers",
        why="For each `p` in `B`, almost surely `Z` tends to `K`.",
        conditions=["the observations are independent, with density `p0`", "`log(p0/p)` is integrable"],
        uses=integrable,
    )
    fubini = d.cite(
        "Fubini's theorem",
        why="The quantifiers can be swapped: almost surely, that limit holds for almost all `p` in `B` at once.",
        conditions=["the density `p` at `x` is jointly measurable in `p` and `x`", "both measures are finite"],
        uses=strong_law,
    )
    d.define("L", "exp(-n*Z)")
    growth = d.claim(
        "exp(n*beta)*L >= exp(n*beta/4)",
        why="For such a `p`, the second condition holds from some `n` on.",
        uses=fubini,
        given=["K < beta/2", "Abs(Z - K) <= beta/4"],
    )
    unbounded = d.claim("exp(n*beta/4) > M", why="The right side passes every level `M`.", given="n >= 4*M/beta")
    d.cite(
        "Fatou's lemma",
        why="`exp(n*beta)*D` is at least the integral of `exp(n*beta)*L` over `B`. The integrand tends to infinity "
        "on a set of positive mass, and so does the integral.",
        conditions=["the integrands are nonnegative and measurable", "`w > 0`"],
        uses=[support, growth, unbounded],
    )
    return d
