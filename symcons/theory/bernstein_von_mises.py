"""The normal limit of the posterior, and the constant in its error."""

from symcons.bayes.beyond.bernstein_von_mises import bernstein_von_mises, bernstein_von_mises_constant
from symcons.bayes.posterior import posterior
from symcons.prover.derivation import Derivation

MODEL, PRIOR = "Bernoulli(p=theta)", "Beta(1, 1)"


def derivation() -> Derivation:
    d = Derivation(
        "bernstein-von-mises",
        "How fast the posterior becomes normal",
        "For Bernoulli data with the sample mean 0.3 and a uniform prior, the total variation distance from the "
        "posterior to its normal approximation is about `0.23215/sqrt(n)`.",
    )
    d.let("K", "the fall of the mean log-likelihood at the distance `h` from its peak", latex="K(h)")
    d.let("c", "the limit of `sqrt(n)` times the distance")
    d.let("TV", "the distance at `n = 10000`")
    d.assume("-0.1 <= h <= 0.1", "n >= 1")
    d.define("K", "0.3*log(0.3/(0.3 + h)) + 0.7*log(0.7/(0.7 - h))")
    taylor = d.claim(
        "0 <= K - h^2/(2*0.21) + 0.4*h^3/(3*0.21^2) <= 15*h^4",
        why="Taylor's formula, where 0.21 is the inverse of the Fisher information.",
    )
    scaled = d.claim(
        "n*0.4*(z*sqrt(0.21/n))^3/(3*0.21^2) == 0.4/(3*sqrt(0.21))*z^3/sqrt(n)",
        why="In standard units `z`, the square term is the normal law's, and the cubic term is `B*z^3/sqrt(n)`.",
    )
    theorem = d.cite(
        "the Bernstein-von Mises theorem",
        why="The tails are negligible, so `sqrt(n)` times the distance tends to half the mean of `Abs(B*z^3)`, for "
        "a standard normal `z`.",
        conditions=[
            "the model is smooth, with positive Fisher information",
            "the prior has a smooth positive density around the estimate, which is inside the parameter space",
        ],
        uses=[taylor, scaled],
    )
    constant = d.derive("c", bernstein_von_mises_constant(MODEL, PRIOR, "0.3"), uses=theorem)
    d.claim("0.232150 < 0.4/(3*sqrt(0.21))*sqrt(2/pi) < 0.232151", why="By hand it is `B*sqrt(2/pi)`.")
    value = d.claim("0.232150 < c < 0.232151", why="The general formula agrees.", uses=constant)
    enclosure = bernstein_von_mises(posterior(MODEL, PRIOR, n=10_000, total=3000), digits=12)
    distance = d.derive("TV", enclosure, why="An enclosure, with no appeal to the limit.")
    d.claim("Abs(sqrt(10000)*TV - c) < 0.001", why="The limit is already close.", uses=[value, distance])
    return d
