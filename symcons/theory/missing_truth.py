"""Where the posterior goes when the prior has a gap around the truth."""

from symcons.prover.derivation import Derivation


def _divergence(theta: str) -> str:
    return f"0.3*log(0.3/{theta}) + 0.7*log(0.7/(1 - {theta}))"


def derivation() -> Derivation:
    d = Derivation(
        "missing-truth",
        "A prior that misses the truth",
        "The data are Bernoulli with mean 0.3, and the prior is uniform on the points up to 0.2 and those from 0.5. "
        "The posterior settles at 0.2, the allowed point of least divergence.",
    )
    d.let("K", "the divergence from the truth to `t`", latex="K(t)")
    d.let("x", "the sample mean", latex=r"\bar X_n")
    d.let("rate", "the almost sure limit of `-log(W)/n`, for the posterior mass `W` from 0.5 on", latex="r")
    d.assume("0 < t < 1")
    d.define("K", _divergence("t"))
    d.define("K_near", _divergence("0.2"))
    d.define("K_far", _divergence("0.5"))
    d.claim("0.0281 < K_near < 0.0282", why="This is positive, so Lemma 1 does not apply.")
    d.claim("0.0822 < K_far < 0.0823", why="The other end of the gap fits worse.")
    near = d.claim("K > K_near", why="On each piece the divergence is least at the inner end.", given="t < 0.2")
    far = d.claim("K >= K_far", why="Likewise on the far piece.", given="t >= 0.5")
    strong_law = d.cite(
        "the strong law of large numbers",
        "0.2 < x < 0.5",
        why="Almost surely `x` tends to 0.3, so that for all large `n`:",
        conditions="the observations are independent, with mean 0.3",
    )
    rising = d.claim(
        "x/t - (1 - x)/(1 - t) > 0",
        why="The left side is the slope of the mean log-likelihood. It pushes the near piece's mass up to 0.2.",
        uses=strong_law,
        given="t <= 0.2",
    )
    falling = d.claim(
        "x/t - (1 - x)/(1 - t) < 0",
        why="On the far piece the likelihood is largest at 0.5.",
        uses=strong_law,
        given="t >= 0.5",
    )
    ratio = d.claim(
        "x*log(0.5/0.2) + (1 - x)*log(0.5/0.8) == K_near - K_far + (x - 0.3)*log(4)",
        why="The mean log-likelihood ratio of 0.5 against 0.2. The last term vanishes in the limit.",
    )
    mass = d.claim(
        "K <= K_near + 2*(0.2 - t)",
        why="Comparing maxima is not enough. This gives prior mass on which `K` is nearly as small as at 0.2.",
        given="0.1 <= t <= 0.2",
    )
    laplace = d.cite(
        "Laplace's principle",
        "rate == K_far - K_near",
        why="Each piece's integral decays at its least divergence, and the near piece's mass gathers at 0.2.",
        conditions=[
            "the mean log-likelihood converges uniformly near both ends",
            "the prior has mass beside each end",
        ],
        uses=[near, far, rising, falling, ratio, mass],
    )
    d.claim("0.0541 < rate < 0.0542", why="The far piece dies out at this exponential rate.", uses=laplace)
    return d
