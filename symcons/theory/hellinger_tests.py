"""Tests for Hellinger neighbourhoods, from a cover of a sieve."""

from symcons.prover.derivation import Derivation


def derivation() -> Derivation:
    d = Derivation(
        "hellinger-tests",
        "Entropy, tests and sieves",
        "Root densities lie on a unit sphere, where the Hellinger distance `h` is a chord. Each ball away from the "
        "truth has a test, so a sieve that few balls cover has one too.",
    )
    d.let("N", "the number of balls of radius `eps/2` that are centred in, and cover, the sieve where `h >= eps`")
    d.let("gap", "the angle from the truth to the nearest point `q` of one ball", latex=r"\gamma")
    d.let("rho", "the integral of `sqrt(p0*q)`")
    d.let("error", "either error of the test that rejects when `q` is likelier than the truth", latex="e_n")
    d.let("total", "either error of the test that rejects when any ball's test does", latex=r"\bar e_n")
    d.assume("n >= 1", "0 < eps <= 1", "N >= 1")
    d.claim("ceiling(L/(2*eps)) < 1 + L/(2*eps)", why="So many balls cover an interval of length `L`.", given="L > 0")
    d.claim(
        "((R + eps/2)/(eps/2))^k == (1 + 2*R/eps)^k",
        why="By volume, no more points of a ball of radius `R` in `k` dimensions can be `eps` apart. With `R = 1` this "
        "serves for a simplex and for histograms.",
        given=["R > 0", "k >= 1"],
    )
    angle = d.claim(
        "2*asin(eps/2) - 2*asin(eps/4) >= eps/2",
        why="A chord `h` spans the angle `2*asin(h/2)`. So the gap is at least `eps/2`.",
    )
    ball = d.cite(
        "the test of Le Cam and Birgé",
        "eps/2 <= gap < pi/2",
        "rho == cos(gap)",
        "error <= rho^n",
        why="This is Markov's inequality for the root of the likelihood ratio.",
        conditions=["the ball is convex", "the observations are independent"],
        uses=angle,
    )
    cosine = d.claim("0 < cos(gap) <= exp(-gap^2/2)", why="Compare the cosine with a Gaussian.", uses=ball)
    per_step = d.claim("0 < rho <= exp(-eps^2/8)", why="Use the least gap.", uses=[ball, cosine])
    single = d.claim("rho^n <= exp(-n*eps^2/8)", why="Each ball's test has this exponent.", uses=per_step)
    union = d.cite(
        "the union bound",
        "total <= N*exp(-n*eps^2/8)",
        conditions="the balls cover the alternatives",
        uses=[ball, single],
    )
    tests = d.claim(
        "total <= N*exp(-n*eps^2/8) <= exp(-n*eps^2/16)",
        why="The entropy condition leaves half of the exponent.",
        uses=union,
        given="N <= exp(n*eps^2/16)",
    )
    by_sets = d.claim(
        "2*((eps - eps/2)/2/2)^2 == eps^2/32",
        why="For a ball in `L_1`, count the observations where its centre's density exceeds the truth's. Half the "
        "distance separates the chances, and Hoeffding's inequality at the midpoint has this exponent.",
    )
    remainder = d.claim(
        "exp(-r*n)/(exp(-r*n/2)*exp(-r*n/4)) == exp(-r*n/4)",
        why="Outside the sieve no test is needed. A prior mass of `exp(-r*n)` outlasts the level in Markov's "
        "inequality and the evidence bound of Lemma 1.",
    )
    distances = d.claim(
        "(sqrt(p) - sqrt(q))^2 <= Abs(p - q) <= (sqrt(p) - sqrt(q))^2/(2*t) + t*(p + q)",
        why="Integrated, with `t = h/2`, this puts the `L_1` distance between `h^2` and `2*h`: the topologies agree.",
        given=["p >= 0", "q >= 0", "t > 0"],
    )
    d.cite(
        "the sieve theorems of Barron, Schervish and Wasserman, and of Ghosal, Ghosh and Ramamoorthi",
        why="The posterior is almost surely consistent, in the Hellinger and the `L_1` distance.",
        conditions=["Kullback-Leibler support", "for each `eps` some sieves meet both conditions for all large `n`"],
        uses=[tests, by_sets, remainder, distances],
    )
    return d
