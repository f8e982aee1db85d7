"""Both conditions of Schwartz's theorem, for Bernoulli data and any prior."""

from symcons.prover.derivation import Derivation


def derivation() -> Derivation:
    d = Derivation(
        "bernoulli-tests",
        "Schwartz's conditions for Bernoulli data",
        "Any prior that has mass in each interval around `theta0` is consistent there, conjugate or not.",
        integers=["n"],
    )
    d.let("K", "the Kullback-Leibler divergence", latex=r"K(\theta_0, \theta)")
    d.let("Xbar", "the sample mean", latex=r"\bar X_n")
    d.let("error", "either error of the test that rejects when `Abs(Xbar - theta0) >= eps/2`", latex="e_n")
    d.let("W", "the posterior mass where `Abs(theta - theta0) >= eps`", latex=r"\Pi_n(U^c)")
    d.assume("0 < theta0 < 1", "0 < theta < 1", "eps > 0", "n >= 1")
    prior = d.assume(why="Each interval around `theta0` has prior mass.")
    divergence = d.define("K", "theta0*log(theta0/theta) + (1 - theta0)*log((1 - theta0)/(1 - theta))")
    quadratic = d.claim(
        "K <= (theta - theta0)^2/(theta*(1 - theta))", why="The divergence is small near the truth.", uses=divergence
    )
    support = d.claim(
        "(theta - theta0)^2/(theta*(1 - theta)) <= 4*(theta - theta0)^2/(theta0*(1 - theta0))",
        why="So each set on which `K < delta` holds an interval around the truth, and has prior mass.",
        uses=[prior, quadratic],
        given=["theta >= theta0/2", "1 - theta >= (1 - theta0)/2"],
    )
    separation = d.claim(
        "Abs(Xbar - theta) > eps/2",
        why="If the test accepts under a distant `theta`, the sample mean has strayed from `theta`.",
        given=["Abs(theta - theta0) >= eps", "Abs(Xbar - theta0) < eps/2"],
    )
    hoeffding = d.cite(
        "Hoeffding's inequality",
        "error <= 2*exp(-2*n*(eps/2)^2)",
        why="Either error needs the sample mean to be `eps/2` or more from its own mean.",
        conditions="the observations are independent, and lie from 0 to 1",
        uses=separation,
    )
    tests = d.claim("error <= 2*exp(-n*eps^2/2)", why="So `C = 2` and `c = eps^2/2`.", uses=hoeffding)
    schwartz = d.cite(
        "Theorem 2",
        "W <= exp(-eps^2/2*n/4)",
        why="Almost surely, for all large `n`:",
        conditions=["Kullback-Leibler support", "tests with exponentially small errors"],
        uses=[support, tests],
    )
    d.claim("W <= exp(-n*eps^2/8)", why="The posterior is consistent, at an exponential rate.", uses=schwartz)
    d.claim(
        "769 < 8*log((1 + sqrt(5))/2)/(eps^2/2) < 770",
        why="At this radius the theorem's last step holds from `n = 770` on.",
        given="eps == 0.1",
    )
    d.claim(
        "K >= 2*(theta - theta0)^2",
        why="The true exponent is the least `K` outside `U`. By this, Pinsker's inequality, it is at least 16 times "
        "that of Theorem 2.",
        uses=divergence,
    )
    return d
