"""Doob's theorem in a conjugate model, and a truth that falls in its null set."""

from symcons.bayes.beyond.doob import doob
from symcons.prover.derivation import Derivation


def derivation() -> Derivation:
    d = Derivation(
        "doob",
        "Doob's theorem, and what it leaves out",
        "When the parameter is drawn from the prior, the posterior is a martingale and settles on that parameter. "
        "The truths for which it fails have prior mass 0, but one of them may be yours.",
        integers=["n"],
    )
    d.assume("n >= 1")
    _martingale(d)
    _null_set(d)
    return d


def _martingale(d: Derivation) -> None:
    d.let("w", "the posterior mass of a set `A`", latex=r"\Pi_n(A)")
    d.let("u", "the chance that the next observation is 1, given `A`")
    d.let("q", "that chance, not given `A`")
    d.let("V", "the mean of the posterior variance, for Bernoulli data and a Beta prior", latex="V_n")
    d.assume("a > 0", "b > 0")
    martingale = d.claim(
        "q*(w*u/q) + (1 - q)*(w*(1 - u)/(1 - q)) == w",
        why="Averaged over the next observation, the next posterior is the present one.",
        given="0 < q < 1",
    )
    d.claim(
        "a/(a + b)*(a + 1)/(a + b + 1) + b/(a + b)*a/(a + b + 1) == a/(a + b)",
        why="The same for the mean of a Beta law.",
    )
    variance = d.derive("V", doob("Bernoulli(p=theta)", "Beta(a, b)"), why="From the prior's moments.")
    decay = d.claim(
        "V == a*b/((a + b)*(a + b + 1)*(a + b + n)) <= 1/(4*n)",
        why="It vanishes, whatever the prior's parameters.",
        uses=variance,
    )
    d.cite(
        "Doob's theorem",
        why="The martingale converges. In this model the vanishing variance shows that its limit is a point mass at "
        "the parameter. In general the same holds at almost every parameter under the prior.",
        conditions=[
            "the sample space and the parameter space are Borel sets of Polish spaces",
            "the model is measurable and identifiable",
        ],
        uses=[martingale, decay],
    )


def _null_set(d: Derivation) -> None:
    d.let("W", "the posterior mass below `x` in the second example", latex=r"\Pi_n(\theta < x)")
    d.assume(
        "1 < x < 2",
        "1 < theta < 2",
        why="Now let the data be uniform up to `2/theta`, but up to 1 at the truth `theta = 1`. The prior is uniform.",
    )
    posterior = d.cite(
        "Bayes's formula",
        "W == (x^(n + 1) - 1)/(2^(n + 1) - 1)",
        why="No observation exceeds 1, so the likelihood is `(theta/2)^n` whatever the data are.",
        conditions="the truth itself has no prior mass",
    )
    d.claim("W <= (x/2)^(n + 1)", why="The posterior runs off to 2, as far from the truth as it can.", uses=posterior)
    d.claim(
        "log(2/theta) <= 2 - theta",
        why="The left side is the divergence, so Kullback-Leibler support holds, by the mass near 2.",
    )
    d.claim(
        "(theta/2)^n >= 1/2",
        why="Tests are what fails: under such a `theta` the sample is, half the time, just like one from the truth.",
        given="theta >= 2 - 1/n",
    )
