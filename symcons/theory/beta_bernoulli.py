"""Consistency by hand, where the posterior has a closed form."""

from symcons.prover.derivation import Derivation


def derivation() -> Derivation:
    d = Derivation(
        "beta-bernoulli",
        "A Beta prior for Bernoulli data",
        "With a Beta prior, two moments are enough to show that the posterior closes in on the truth `theta0`.",
        integers=["n"],
    )
    d.let("S", "the number of ones among `n` observations", latex="S_n")
    d.let("m", "the posterior mean", latex="m_n")
    d.let("v", "the posterior variance", latex="v_n")
    d.let("W", "the posterior mass at distance `eps` or more from `theta0`", latex=r"\Pi_n(U^c)")
    d.assume("a > 0", "b > 0", "n >= 1", "0 <= S <= n", "0 <= theta0 <= 1", "eps > 0")
    kernel = d.claim(
        "t^S*(1 - t)^(n - S)*t^(a - 1)*(1 - t)^(b - 1) == t^(a + S - 1)*(1 - t)^(b + n - S - 1)",
        why="Likelihood times prior is again a Beta kernel, with parameters `a + S` and `b + n - S`.",
        given="0 < t < 1",
    )
    moments = d.cite(
        "the moments of a Beta law",
        "m == (a + S)/(a + b + n)",
        "v == (a + S)*(b + n - S)/((a + b + n)^2*(a + b + n + 1))",
        conditions="both parameters are positive",
        uses=kernel,
    )
    variance = d.claim(
        "v == m*(1 - m)/(a + b + n + 1) <= 1/(4*(a + b + n + 1))",
        why="The variance shrinks whatever the data are.",
        uses=moments,
    )
    shrinkage = d.claim("Abs(m - S/n) <= (a + b)/(a + b + n)", why="The prior's pull on the mean fades.", uses=moments)
    large = ["Abs(S/n - theta0) <= eps/4", "(a + b)/(a + b + n) <= eps/4"]
    strong_law = d.cite(
        "the strong law of large numbers",
        why=f"Almost surely `{large[0]}` for all large `n`.",
        conditions="the observations are independent, with mean `theta0`",
    )
    fading = d.claim(large[1], why="From this `n` on, the pull is small.", given="n >= 4*(a + b)/eps")
    centred = d.claim(
        "Abs(m - theta0) <= eps/2", why="The triangle inequality.", uses=[shrinkage, strong_law], given=large
    )
    chebyshev = d.cite(
        "Chebyshev's inequality",
        "W <= v/(eps/2)^2",
        why="A point `eps` from the truth is then at least `eps/2` from the posterior mean.",
        conditions="the posterior has a finite variance",
        uses=centred,
        given=large,
    )
    d.claim(
        "W <= 1/(eps^2*(a + b + n + 1))",
        why="This tends to 0, so the posterior is consistent.",
        uses=[variance, fading, chebyshev],
        given=[large[0], "n >= 4*(a + b)/eps"],
    )
    return d
