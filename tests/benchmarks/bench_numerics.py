"""Masses to 30 digits beside Arb's and mpmath's own functions, and the times that have no peer.

The peers compute the smaller tail directly, with their tables warm. One that is wrong, or takes more than 0.2 s,
does not count on that case.
"""

import json
import math
import os
import random
import resource
import signal
import statistics
import subprocess
import sys
import time
from fractions import Fraction
from pathlib import Path

import mpmath
from flint import arb, ctx

import symcons as sc

PEER_SECONDS = 0.2


def seconds(call, repeats=3):
    call()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def random_tail(draw, least, most):
    """A law with about 10^least to 10^most observations, its parameters, a cut, and whether the tail is below it."""
    n, z = round(10 ** draw.uniform(least, most)), draw.choice([-1, 1]) * 10 ** draw.uniform(-1, 1.5)
    a = Fraction(round(n * draw.uniform(0.1, 0.9)) * 2 + draw.choice([1, 2]), 2)
    if draw.random() < 0.5:
        mean = a / (n + 2)
        cut = min(max(mean + z * math.sqrt(mean * (1 - mean) / n), 0.001), 0.999)
        return f"Beta({a}, {n + 2 - a})", (a, n + 2 - a), Fraction(f"{float(cut):.12f}"), z < 0
    return f"Gamma({a}, rate=1)", (a,), Fraction(f"{float(max(a + z * math.sqrt(a), a / 50)):.3f}"), z < 0


def by_arb(shapes, cut, below):
    ctx.prec = 128
    while True:
        x, a, *b = (arb(q.numerator) / q.denominator for q in (cut, *shapes))
        if b:
            tail = x.beta_lower(a, b[0], 1) if below else (1 - x).beta_lower(b[0], a, 1)
        else:
            tail = x.gamma_lower(a, 1) if below else x.gamma_upper(a, 1)
        if tail.rel_accuracy_bits() >= 102:
            return mpmath.mpf(tuple(map(int, tail.mid().man_exp())))
        ctx.prec *= 2


def by_mpmath(shapes, cut, below):
    x, a, *b = (mpmath.mpf(q.numerator) / q.denominator for q in (cut, *shapes))
    if b:
        return mpmath.betainc(*((a, b[0], 0, x) if below else (b[0], a, 0, 1 - x)), regularized=True)
    return mpmath.gammainc(a, *((0, x) if below else (x, mpmath.inf)), regularized=True)


def peer_seconds(peer, problem, value):
    """In a child process, since neither peer can be interrupted."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            signal.setitimer(signal.ITIMER_PROF, 3 * PEER_SECONDS)
            mpmath.mp.dps = 45
            if abs(peer(*problem) / value - 1) < 1e-29:
                os.write(writing, str(seconds(lambda: peer(*problem), 1)).encode())
        finally:
            os._exit(0)
    os.close(writing)
    os.waitpid(child, 0)
    with os.fdopen(reading) as pipe:
        return float(pipe.read() or "inf")


def own(text, cut, below):
    law, ends = sc.distribution(text), (-math.inf, cut) if below else (cut, math.inf)
    return seconds(lambda: sc.mass(law, *ends)), sc.mass(law, *ends).mid


def race(name, cases, least, most):
    draw, ratios = random.Random(least), []
    for _ in range(cases):
        text, shapes, cut, below = random_tail(draw, least, most)
        ours, value = own(text, cut, below)
        ratios.append(min(peer_seconds(peer, (shapes, cut, below), value) for peer in (by_arb, by_mpmath)) / ours)
    answered = [ratio for ratio in ratios if ratio < math.inf]
    print(
        f"{name} tails, n from 1e{least} to 1e{most}: {statistics.geometric_mean(answered):.1f}x the faster peer "
        f"(geometric mean; median {statistics.median(answered):.1f}x); "
        f"no peer answered {cases - len(answered)} of {cases}"
    )


def worst_tail():
    draw = random.Random(0)
    times = [own(text, cut, below)[0] for text, _, cut, below in (random_tail(draw, 0, 12) for _ in range(1000))]
    print(f"1,000 random tails: median {1e3 * statistics.median(times):.2f} ms, worst {1e3 * max(times):.2f} ms")


def posteriors():
    times = []
    for case in map(json.loads, (Path(__file__).parents[1] / "bayes" / "posteriors.jsonl").open()):
        law = sc.posterior(case["model"], case["prior"], n=case["n"], total=case["total"])
        times.append(seconds(lambda law=law, case=case: law.mass(case["low"], case["high"])))
    print(f"non-conjugate masses: median {1e3 * statistics.median(times):.2f} ms, worst {1e3 * max(times):.0f} ms")


def raw_data(model, count, observe):
    draw = random.Random(0)
    data, start = [observe(draw) for _ in range(count)], time.perf_counter()
    sc.posterior(model, "Cauchy(0, 1)", data=data).mass(0, "oo")
    print(f"{model} on {count:,} observations: {time.perf_counter() - start:.1f} s")


def command():
    arguments, times = [sys.executable, "-m", "symcons", "mass", "Beta(301, 701)", "0", "0.2"], []
    for _ in range(5):
        start = time.perf_counter()
        subprocess.run(arguments, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    print(f"symcons mass, from start to answer: {statistics.median(times):.2f} s")


if __name__ == "__main__":
    race("small", 60, 1, 3)
    race("large", 30, 4, 9)
    worst_tail()
    posteriors()
    command()
    raw_data("Cauchy(theta, 1)", 10_000, lambda draw: math.tan(math.pi * (draw.random() - 0.5)))
    raw_data("Normal(theta, sd=1)", 1_000_000, lambda draw: draw.gauss(0, 1))
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")
