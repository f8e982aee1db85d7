"""Schwartz's theorem, with the threshold of its last step made exact."""

from symcons.prover.derivation import Derivation

THRESHOLD = "c*n >= 8*log((1 + sqrt(5))/2)"


def derivation() -> Derivation:
    d = Derivation(
        "theorem-2",
        "Theorem 2 (Schwartz): prior mass and tests give consistency",
        "Kullback-Leibler support, and tests of `p0` against the outside of `U` whose errors are at most "
        "`C*exp(-c*n)`, give `W <= exp(-c*n/4)` for all large `n`, almost surely.",
        integers=["n"],
    )
    d.let("W", "the posterior mass outside `U`", latex=r"\Pi_n(U^c)")
    d.let("N", "the integral of the likelihood ratio outside `U`", latex="N_n(U^c)")
    d.let("D", "its integral over everything", latex="D_n")
    d.let("phi", "the test", latex=r"\phi_n")
    d.let("type1", "its error under the truth", latex=r"\mathrm{E}_0[\phi_n]")
    d.let("type2", "its largest error outside `U`", latex=r"\sup_{p \notin U} \mathrm{E}_p[1 - \phi_n]")
    d.let("mean", "the mean of `(1 - phi)*N`", latex=r"\mathrm{E}_0[(1 - \phi_n) N_n(U^c)]")
    d.let("P1", "the chance that `phi > exp(-c*n/2)`", latex=r"P_0(A_n)")
    d.let("P2", "the chance that `(1 - phi)*N > exp(-c*n/2)`", latex=r"P_0(B_n)")
    d.assume("C > 0", "c > 0", "n >= 1", "0 <= phi <= 1", "0 <= N <= D", "D > 0")
    d.assume("type1 <= C*exp(-c*n)", "type2 <= C*exp(-c*n)", why="The tests have exponentially small errors.")
    support = d.assume(why="The truth is in the prior's Kullback-Leibler support.")
    d.define("W", "N/D", why="Bayes's formula, with each likelihood divided by that of the truth.")
    split = d.claim("W <= phi + (1 - phi)*N/D", why="Where the test rejects, bound the mass by 1.")

    fubini = d.cite(
        "Fubini's theorem",
        "mean <= type2",
        why="Take the mean inside the integral, where the likelihood ratio turns a mean under `p0` into at most "
        "the mean under `p`.",
        conditions="the integrand is nonnegative and jointly measurable",
    )
    markov = d.cite(
        "Markov's inequality",
        "P1 <= type1/exp(-c*n/2)",
        "P2 <= mean/exp(-c*n/2)",
        conditions="`phi` and `(1 - phi)*N` are nonnegative",
    )
    first = d.claim("P1 <= C*exp(-c*n/2)", why="The test is rarely large.", uses=markov)
    numerator = d.claim("mean <= C*exp(-c*n)", why="The numerator is small on average.", uses=fubini)
    second = d.claim("P2 <= C*exp(-c*n/2)", why="So it is rarely large.", uses=[markov, numerator])
    summable = d.claim("0 < exp(-c/2) < 1", why="Both bounds are terms of a geometric series with this ratio.")
    eventually = d.cite(
        "the Borel-Cantelli lemma",
        "phi <= exp(-c*n/2)",
        "(1 - phi)*N <= exp(-c*n/2)",
        why="Almost surely, for all large `n`:",
        conditions="the chances of the opposite events have a finite sum",
        uses=[first, second, summable],
    )
    evidence = d.cite(
        "Lemma 1",
        "D >= exp(-c*n/8)",
        why="With `beta = c/8`, almost surely, for all large `n`:",
        conditions="Kullback-Leibler support",
        uses=support,
    )
    ratio = d.claim("(1 - phi)*N/D <= exp(-3*c*n/8)", why="Divide the two bounds.", uses=[eventually, evidence])
    total = d.claim("W <= exp(-c*n/2) + exp(-3*c*n/8)", why="Add the test's share.", uses=[split, eventually, ratio])

    absorbed = d.claim(
        "exp(-c*n/2) + exp(-3*c*n/8) <= exp(-c*n/4)",
        why="In `y = exp(-c*n/8)` this is `y^2 + y <= 1`, whose root is the reciprocal of the golden ratio.",
        given=THRESHOLD,
    )
    d.claim(
        "exp(-c*n/2) + exp(-3*c*n/8) > exp(-c*n/4)",
        why="No smaller threshold will do.",
        given=THRESHOLD.replace(">=", "<"),
    )
    d.claim("W <= exp(-c*n/4)", why="The conclusion.", uses=[total, absorbed], given=THRESHOLD)
    return d
