"""Sample sizes and data files, against the same jobs written with SciPy and NumPy, which certify nothing."""

import random
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy import stats

import symcons as sc


def timed(call):
    start = time.process_time()
    return call(), time.process_time() - start


def enumerated_size(true, eps, start):
    """The last n that fails, scanning down from an n that is known to be enough, over the counts that matter."""
    for n in range(start, 0, -1):
        counts = np.arange(*stats.binom.ppf([1e-12, 1 - 1e-12], n, true))
        outside = stats.beta.cdf(true - eps, 1 + counts, 1 + n - counts) + stats.beta.sf(
            true + eps, 1 + counts, 1 + n - counts
        )
        if stats.binom.pmf(counts[outside > 0.05], n, true).sum() > 0.05:
            return n + 1
    return 1


def sample_size(eps):
    def analysis():
        return sc.analyze("Bernoulli(p=t)", "Beta(1, 1)", "Bernoulli(p=0.3)", eps)

    size, ours = timed(lambda: analysis().sample_size())
    cutoff = analysis().sample_size(method="sufficient").n
    n, theirs = timed(lambda: enumerated_size(0.3, eps, cutoff))
    assert n == size.n
    print(f"exact n = {n} for eps = {eps}: {ours:.2f} s, {theirs / ours:.1f}x SciPy enumeration from our cut-off")


def million_rows():
    generator = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "rows.csv")
        file.write_text("id,x\n" + "".join(f"{row},{generator.gauss(1, 1):.6f}\n" for row in range(10**6)))
        _, ours = timed(lambda: sc.posterior_path("Normal(t, sd=1)", "Normal(0, sd=1)", file, 0.01, "x").masses)
        _, theirs = timed(lambda: np.genfromtxt(file, delimiter=",", names=True)["x"].cumsum())
    print(f"a million rows: {ours:.2f} s, {theirs / ours:.1f}x numpy.genfromtxt and a running sum")


if __name__ == "__main__":
    sc.analyze("Bernoulli(p=t)", "Beta(1, 1)", "Bernoulli(p=0.4)", 0.2).sample_size()  # imports
    for radius in (0.1, 0.03, 0.01):
        sample_size(radius)
    million_rows()
