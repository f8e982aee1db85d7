"""Ratios and tests when the model is wrong."""

from symcons.bayes.beyond.misspecified import projection_test
from symcons.calculus.expectations import expectation
from symcons.prover.derivation import Derivation

TRUTH = "Gamma(shape=1/2, rate=1)"


def derivation() -> Derivation:
    d = Derivation(
        "kleijn-van-der-vaart",
        "Tests against the projection",
        "Exponential laws are fitted to Gamma data of shape `1/2` and mean `1/2`. Likelihood ratios are then taken "
        "against the best fit. They need not have mean 1, but a power of them has a mean below 1.",
        integers=["n"],
    )
    d.let("m", "the true mean of the `s`-th power of the density at the rate 4 over that at the rate 2", latex="m(s)")
    d.let("rho", "the least value of `m`")
    d.let("P", "the chance that the rate 4 is at least as likely as the rate 2 after `n` observations", latex="P_n")
    d.assume("0 <= s <= 1", "n >= 1")
    projection = d.claim(
        "t/2 - log(t) > 1 - log(2)",
        why="Up to a constant, the left side is the divergence to the rate `t`. So the projection is 2.",
        given=["t > 0", "t != 2"],
    )
    mean = d.derive("m", expectation("2^s*exp(-2*s*x)", TRUTH, given="0 <= s <= 1"), why="A gamma integral.")
    d.claim("m > 1.15", why="The ratio itself is no supermartingale.", uses=mean, given="s == 1")
    d.claim("m >= 0.9706", why="No power does much better than the one below.", uses=mean)
    reached = d.claim("m < exp(-0.0298)", why="This power has a mean below 1.", uses=mean, given="s == 0.22")
    test = projection_test("Exponential(rate=t)", "Exponential(rate=1)", TRUTH, against=4)
    least = d.derive("rho", test.exponent, why="The same minimum, by integration in ball arithmetic.")
    d.claim("Abs(rho - sqrt(E*log(2)/2)) < 10^(-9)", why="It agrees with the closed form's minimum.", uses=least)
    markov = d.cite(
        "Markov's inequality",
        "P <= exp(-0.0298*n)",
        why="Apply it to that power of the likelihood ratio.",
        conditions="the observations are independent",
        uses=reached,
    )
    d.cite(
        "the theorem of Kleijn and van der Vaart",
        why="With such tests in place of Schwartz's, the posterior gathers at the projection.",
        conditions=[
            "the projection is unique",
            "the prior has mass where the divergence is near its least",
            "finitely many convex sets, each with such a test, cover the distant laws",
        ],
        uses=[projection, markov],
    )
    return d
