"""Times the derivations and the results beyond Schwartz; where a peer can do the job, as a ratio to it."""

import subprocess
import sys
import time

import mpmath
import sympy

import symcons as sc
from symcons.theory.catalogue import NAMES


def timed(job):
    start = time.perf_counter()
    return job(), time.perf_counter() - start


def distance_in_mpmath(n, ones):
    """Root finding and quadrature at 30 digits, told where to look, and with no bound on the error."""
    with mpmath.workdps(40):
        t = mpmath.mpf(ones) / n
        sd, scale = mpmath.sqrt(t * (1 - t) / n), mpmath.log(mpmath.beta(ones + 1, n - ones + 1))

        def gap(z):
            x = t + sd * z
            return sd * mpmath.exp(ones * mpmath.log(x) + (n - ones) * mpmath.log1p(-x) - scale) - mpmath.npdf(z)

        crossing = mpmath.findroot(gap, (-2, 2), solver="illinois", maxsteps=200)
        return mpmath.quad(lambda z: abs(gap(z)), [-14, -6, -2, crossing, 2, 6, 14]) / 2


def rate_in_sympy():
    eps, n, beta = sympy.symbols("eps n beta", positive=True)
    return sympy.solve(eps ** (-1 / beta) * sympy.log(1 / eps) - n * eps**2, eps)


def main():
    for label, names in (("six", NAMES[:6]), ("all", NAMES)):
        command = [sys.executable, "-m", "symcons", "verify", *names]
        print(
            f"verify, {label}: {timed(lambda c=command: subprocess.run(c, capture_output=True, check=True))[1]:.1f} s"
        )

    def distance(n):
        return sc.bernstein_von_mises(sc.posterior("Bernoulli(p=t)", "Beta(1, 1)", n=n, total=3 * n // 10))

    distance(100), sc.contraction_rate("1/eps", "eps")  # imports
    for n in (10**3, 10**6):
        ours, seconds = timed(lambda n=n: distance(n))
        theirs, peer = timed(lambda n=n: distance_in_mpmath(n, 3 * n // 10))
        error = float(abs(theirs - ours.mid) / ours.mid)
        print(f"distance, n = {n}: {seconds:.3f} s, {peer / seconds:.1f}x mpmath, which differs by {error:.0e}")
    rate, seconds = timed(lambda: sc.contraction_rate("eps^(-1/beta)*log(1/eps)", "eps"))
    peer, proof = timed(rate_in_sympy)[1], timed(lambda: rate.proved)[1]
    print(f"rate: {seconds:.3f} s, {peer / seconds:.1f}x sympy.solve; its proof takes {proof:.2f} s")


if __name__ == "__main__":
    main()
