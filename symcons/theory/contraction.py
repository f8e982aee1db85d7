"""The theorem of Ghosal, Ghosh and van der Vaart, and three models that it covers."""

from symcons.bayes.beyond.contraction import contraction_rate
from symcons.bayes.beyond.risks import histogram_risk, sequence_risk
from symcons.prover.derivation import Derivation


def derivation() -> Derivation:
    d = Derivation(
        "contraction",
        "Contraction rates",
        "Put `x = n*eps^2`. Suppose that the prior mass near the truth is at least `exp(-C*x)`, that a sieve packs at "
        "most `exp(D*x)` points `eps` apart, and that the prior mass outside it is at most `exp(-(C + 4)*x)`. If `x` "
        "grows, the posterior keeps within a multiple of `eps` of the truth.",
    )
    d.assume("n >= 3")
    _theorem(d)
    _models(d)
    return d


def _theorem(d: Derivation) -> None:
    d.let("P", "the chance that the evidence is below `exp(-(C + 2)*x)`")
    d.let("W", "the expected posterior mass at Hellinger distance `M*eps` or more", latex=r"\mathrm{E}_0[\Pi_n]")
    d.assume("C > 0", "D > 0", "x > 0", "eps > 0")
    d.assume("b >= D + 1", "b >= C + 3", why="Take `M` so large that `b = (M - 1)^2/2` has")
    cantelli = d.cite(
        "Cantelli's inequality",
        "P <= eps^2/(eps^2 + n*eps^4)",
        conditions="near the truth, the log-likelihood ratio has both its mean and its mean square below `eps^2`",
    )
    evidence = d.claim("P <= 1/x", why="The evidence is rarely that small.", uses=cantelli, given="x == n*eps^2")
    split = d.cite(
        "Fubini's theorem",
        "W <= P + exp(D*x)*exp(-b*x) + (exp(-b*x) + exp(-(C + 4)*x))/exp(-(C + 2)*x)",
        why="Split as in Theorem 2: the evidence, the tests' first error, their second, and the outside of the sieve.",
        conditions="each ball of the packing has a test with errors at most `exp(-b*x)`",
    )
    tests = d.claim("exp(D*x)*exp(-b*x) <= exp(-x)", why="The tests outpace the packing.")
    rest = d.claim(
        "(exp(-b*x) + exp(-(C + 4)*x))/exp(-(C + 2)*x) <= 2*exp(-x)", why="They and the sieve outpace the evidence."
    )
    total = d.claim("W <= 1/x + 3*exp(-x)", why="Add up.", uses=[evidence, split, tests, rest], given="x == n*eps^2")
    d.claim("1/x + 3*exp(-x) <= 3/x", why="So the expected mass tends to 0.", uses=total, given="x == n*eps^2")


def _models(d: Derivation) -> None:
    d.assume("d >= 1")
    parametric = d.derive("r1", contraction_rate("d*log(1/eps)", "eps^d"), why="A model with `d` parameters.")
    d.claim("d*log(1/r1) <= n*r1^2", why="The rate meets both conditions.", uses=parametric)

    why = "Histograms for a Lipschitz density need `1/eps` bins, each of which costs a logarithm."
    histogram = d.derive("r2", contraction_rate("log(1/eps)/eps", "eps^(1/eps)"), why=why)
    d.claim("log(1/r2)/r2 <= n*r2^2", why="The rate meets both conditions.", uses=histogram)
    why = "The exact squared risk for the density `1/2 + x`, with 5 bins and `n = 1000`."
    risk = d.derive("R2", histogram_risk("Density(1/2 + x, x, 0, 1)", n=1000, bins=5), why=why)
    d.claim("0.3*r2^2 < R2 < 0.31*r2^2", why="It is below the squared rate.", uses=[histogram, risk], given="n == 1000")

    why = "A Gaussian sequence model whose prior and truth both have smoothness 1."
    sequence = d.derive("r3", contraction_rate("1/eps", "exp(-1/eps)"), why=why)
    d.claim("1/r3 <= n*r3^2", why="The rate meets both conditions.", uses=sequence)
    why = "The exact squared risk for the coordinates `i^(-3/2)`, at `n = 10^6`."
    risk = d.derive("R3", sequence_risk("i^(-3/2)", smoothness=1, n=10**6), why=why)
    d.claim(
        "2.4*r3^2 < R3 < 2.41*r3^2",
        why="It is a moderate multiple of the squared rate.",
        uses=[sequence, risk],
        given="n == 10^6",
    )
