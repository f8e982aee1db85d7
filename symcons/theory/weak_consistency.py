"""Weak neighbourhoods always have tests; and the Dirichlet process, which needs none."""

from symcons.prover.derivation import Derivation


def derivation() -> Derivation:
    d = Derivation(
        "weak-consistency",
        "Weak consistency",
        "A weak neighbourhood `U` holds the laws under which each of `m` bounded continuous functions has a mean "
        "within `eps` of its true mean. Such a set always has tests, so Kullback-Leibler support is enough.",
        integers=["m", "n"],
    )
    d.assume("n >= 1", "eps > 0")
    _tests(d)
    _dirichlet_process(d)
    return d


def _tests(d: Derivation) -> None:
    d.let("r", "the largest range of the functions")
    d.let("fbar", "the sample mean of one of them, whose mean is `mu0` under the truth and `mu` under an alternative")
    d.let("error", "either error of the test that rejects when any sample mean is `eps/2` off", latex="e_n")
    d.assume("m >= 1", "r > 0")
    d.claim("-1/2 <= x/(1 + x^2) <= 1/2", why="Boundedness is proved for each function, as for this one.")
    separation = d.claim(
        "Abs(fbar - mu) > eps/2",
        why="If the test accepts under a law outside `U`, some sample mean has strayed from its own mean.",
        given=["Abs(mu - mu0) >= eps", "Abs(fbar - mu0) < eps/2"],
    )
    hoeffding = d.cite(
        "Hoeffding's inequality",
        "error <= m*2*exp(-2*n*(eps/2)^2/r^2)",
        why="Add it up over the functions.",
        conditions=["the observations are independent", "each function keeps to a range of length `r`"],
        uses=separation,
    )
    tests = d.claim("error <= 2*m*exp(-n*eps^2/(2*r^2))", why="So `C = 2*m` and `c = eps^2/(2*r^2)`.", uses=hoeffding)
    d.cite(
        "Theorem 2",
        why="Almost surely the posterior mass outside `U` tends to 0.",
        conditions=["the model is dominated", "Kullback-Leibler support"],
        uses=tests,
    )


def _dirichlet_process(d: Derivation) -> None:
    d.let("G", "the mass of a set `A` under the base of a Dirichlet process with concentration `M`", latex="G(A)")
    d.let("N", "the number of observations in `A`", latex="N_n(A)")
    d.let("mean", "the posterior mean of the mass of `A`", latex="m_n(A)")
    d.let("W", "the posterior chance that the mass of `A` is `eps` or more from its true value `P0`", latex="W_n")
    d.assume("M > 0", "0 <= G <= 1", "0 <= N <= n", why="A Dirichlet process is not dominated, so argue directly.")
    conjugacy = d.cite(
        "the conjugacy of the Dirichlet process",
        "mean == (M*G + N)/(M + n)",
        why="The mass of `A` has a Beta posterior, whose parameters add up to `M + n`.",
        conditions="`A` is measurable",
    )
    pull = d.claim("Abs(mean - N/n) <= M/(M + n)", why="The prior's pull fades.", uses=conjugacy)
    large = ["Abs(N/n - P0) <= eps/4", "M/(M + n) <= eps/4"]
    centred = d.claim(
        "Abs(mean - P0) <= eps/2", why="By the strong law this applies for all large `n`.", uses=pull, given=large
    )
    tail = d.cite(
        "the sub-Gaussian bound for Beta laws",
        "W <= 2*exp(-2*(M + n + 1)*(eps/2)^2)",
        conditions="the posterior mean is within `eps/2` of `P0`",
        uses=[conjugacy, centred],
        given=large,
    )
    d.claim("W <= 2*exp(-n*eps^2/2)", why="The mass of each set is consistent.", uses=tail, given=large)
