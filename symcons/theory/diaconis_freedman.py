"""A Dirichlet process on the errors of a location model, whose posterior misses the centre."""

from symcons.bayes.beyond.location import location_limits
from symcons.numerics.summaries import expected_value
from symcons.prover.derivation import Derivation

TRUTH = "Mixture([1/2, 1/2], [Uniform(-2.25, -1.75), Uniform(1.75, 2.25)])"


def derivation() -> Derivation:
    d = Derivation(
        "diaconis-freedman",
        "A flexible prior that misplaces a location",
        "Each observation is `theta` plus an error, whose law has a Dirichlet process prior with a Cauchy base. When "
        "the truth has two humps, the posterior of `theta` goes to the humps and not to the centre.",
    )
    d.let("R", "the true mean of `log(1 + (X - theta)^2)`", latex=r"R(\theta)")
    d.let("t", "the positive point where `R` is least, for data uniform where `1.75 <= Abs(X) <= 2.25`")
    d.let("gap", "the excess of `R` at the centre over `R` at 1.71391", latex=r"\Delta")
    urn = d.cite(
        "the urn scheme of Blackwell and MacQueen",
        why="Distinct errors are independent draws from the base. So the posterior is that of a Cauchy location "
        "model, which is misspecified, and it seeks the least `R`.",
        conditions=["the observations are distinct", "the base has a density"],
    )
    d.claim(
        "Abs((x - theta) + (y - theta)) == 2*Abs(theta - (x + y)/2)",
        why="If the errors also get random signs, two can be mirror images. That puts an atom at each midpoint of two "
        "observations, whose weight has this Jacobian and the chance of opposite signs in it.",
    )
    square = d.claim(
        "(1 + (a - theta)^2)*(1 + (a + theta)^2) == (theta^2 - (a^2 - 1))^2 + 4*a^2",
        why="For narrow humps at `a` and `-a`, `exp(2*R)` is near the left side. It is least at `theta^2 = a^2 - 1`.",
    )
    d.claim("(1 + a^2)^2 > 4*a^2", why="The centre is then a worse fit.", uses=square, given="a > 1")
    limit = d.derive("t", location_limits(TRUTH, "Cauchy(0, 1)")[-1], why="A global search in ball arithmetic.")
    excess = d.derive("gap", expected_value("log(1 + x^2) - log(1 + (x - 1.71391)^2)", TRUTH), why="An enclosure.")
    located = d.claim(
        "Abs(t - 1.71391) < 0.00001", why="The limit points are inside the humps' inner edges.", uses=limit
    )
    worse = d.claim("0.21303 < gap < 0.21305", why="The centre fits worse by this much.", uses=excess)
    d.cite(
        "Berk's theorem",
        why="Without random signs, the posterior gathers near `t` and `-t`, and leaves the centre at an exponential "
        "rate. With them, Diaconis and Freedman show that it also fails for some such truths.",
        conditions=["the density is bounded, and continuous in `theta`", "the prior has mass near `t` and `-t`"],
        uses=[urn, located, worse],
    )
    return d
