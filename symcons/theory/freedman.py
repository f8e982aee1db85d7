"""A prior with the truth in its weak support, whose posterior converges elsewhere."""

from symcons.calculus.divergences import kl
from symcons.prover.derivation import Derivation


def derivation() -> Derivation:
    d = Derivation(
        "freedman",
        "Weak support is not enough",
        "The truth gives each positive integer `j` the chance `2^(-j)`. The prior puts the weight `2^(-4^k)` on the "
        "truth cut off at `k`, and the rest on a wrong geometric law `Q`. The posterior converges to `Q`.",
        integers=["n"],
    )
    d.let("w", "the prior weight of `Q`")
    d.let("K", "the divergence from the truth to `Q`", latex="K(p_0, Q)")
    d.let("y", "a power `2^k`")
    d.let("W", "the expected posterior mass of all but `Q`", latex=r"\mathrm{E}_0[\Pi_n(\{Q\}^c)]")
    d.assume("n >= 1", "j >= 1", "k >= 1", "w >= 1/2")
    d.claim(
        "2^(-k) < delta",
        why="This is the total variation distance to the law cut off at `k`, so the truth is in the weak support.",
        given=["delta > 0", "k >= 1/delta"],
    )
    divergence = d.derive("K", kl("Geometric(p=1/2)", "Geometric(p=1/4)"), why="Both laws are geometric.")
    d.claim(
        "K > 0.28",
        why="Each cut-off law has infinite divergence. So Kullback-Leibler support is the condition that fails.",
        uses=divergence,
    )
    ratio = d.claim(
        "2^(-j)/(1/4*(3/4)^(j - 1)) <= 2", why="One observation favours the truth over `Q` by this factor at most."
    )
    weights = d.claim(
        "2^(-4^(k + 1)) <= 2^(-4^k)/2",
        why="So the weights from `k` on add up to at most twice the first, and all of them to less than a half.",
    )
    near = ["4*sqrt(n) <= y", "y <= 8*sqrt(n)"]
    split = d.cite(
        "the law of total probability",
        "W <= (1 - 2/y)^n + 2^(n + 1)*2^(-y^2)/((1 - 1/y)^n*w)",
        why="Either every observation is below `k`, or only the laws cut off at `k` or later survive.",
        conditions="the observations are independent draws from the truth",
        uses=[ratio, weights],
        given=near,
    )
    first = d.claim("(1 - 2/y)^n <= exp(-sqrt(n)/4)", why="Some power of 2 lies in this range.", given=near)
    second = d.claim(
        "2^(n + 1)*2^(-y^2)/((1 - 1/y)^n*w) <= 2^(-12*n)", why="The weight outweighs the likelihood ratio.", given=near
    )
    total = d.claim("W <= exp(-sqrt(n)/4) + 2^(-12*n)", why="Add the two.", uses=[split, first, second], given=near)
    summable = d.claim("exp(-sqrt(n)/4) <= 1250/n^2", why="So the first term has a finite sum, like the second.")
    d.cite(
        "the Borel-Cantelli lemma",
        why="The expected masses have a finite sum, so almost surely the posterior mass of `Q` tends to 1.",
        conditions="the masses are nonnegative",
        uses=[total, summable],
    )
    return d
