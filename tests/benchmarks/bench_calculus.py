"""Closed-form divergences, beside SymPy's `integrate` and `summation` on the same integrands."""

import json
import resource
import statistics
import time
from pathlib import Path

import sympy

import symcons as sc
from proofs_check.terms import Var
from symcons.distributions.laws import Scalar
from symcons.notation.symbolic import to_sympy
from symcons.results.limits import run_limited

CASES = Path(__file__).parent.parent / "calculus" / "divergences.jsonl"
HYPOTHESIS = {"positive": "{} > 0", "nonnegative": "{} >= 0", "integer": "{} >= 1"}
ASSUMED = {"integer": {"integer": True, "positive": True}}
PEER_SECONDS, PEER_CASES = 3.0, 13


def ours(case):
    kinds = case["symbols"]
    given = [HYPOTHESIS[kind].format(name) for name, kind in kinds.items() if kind in HYPOTHESIS]
    integers = [name for name, kind in kinds.items() if kind == "integer"]
    derive = getattr(sc, case["kind"])
    start = time.perf_counter()
    derive(*(case[key] for key in ("p", "q", "order") if key in case), given=given, integers=integers)
    return time.perf_counter() - start


def plain_sympy(case):
    """Seconds, counted up to the limit only, and whether a closed form came back."""
    p, q = sc.distribution(case["p"]), sc.distribution(case["q"])
    symbols = {name: sympy.Symbol(name, **ASSUMED.get(kind, {kind: True})) for name, kind in case["symbols"].items()}
    symbols["x"] = sympy.Symbol("x", **{"integer" if p.discrete else "real": True})
    first, second = (to_sympy(law.density_at(Var("x")), symbols) for law in (p, q))
    limits = symbols["x"], to_sympy(p.low, symbols), to_sympy(p.high, symbols)
    integrand = first * sympy.expand_log(sympy.log(first / second), force=True)
    run_limited(60, int)  # starts the worker
    start = time.perf_counter()
    try:
        value = run_limited(PEER_SECONDS, sympy.summation if p.discrete else sympy.integrate, integrand, limits)
    except Exception:  # the time limit, or any failure of SymPy's
        value = sympy.Integral(integrand, limits)
    return min(time.perf_counter() - start, PEER_SECONDS), not value.has(sympy.Integral, sympy.Sum)


def is_plain_kl(case):
    finite = all(point["value"] != "oo" for point in case["points"])
    return case["kind"] == "kl" and finite and all(isinstance(sc.distribution(case[key]), Scalar) for key in "pq")


def main():
    cases = [json.loads(line) for line in CASES.read_text().splitlines()]
    seconds = {case["id"]: ours(case) for case in cases}
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"symcons: {len(cases)} formulas, median {1000 * statistics.median(seconds.values()):.0f} ms, {memory:.0f} MB"
    )
    plain = [case for case in cases if is_plain_kl(case)]
    sample = plain[:: len(plain) // PEER_CASES][:PEER_CASES]
    times, closed = zip(*map(plain_sympy, sample))
    ratio = statistics.median(times) / statistics.median(seconds[case["id"]] for case in sample)
    print(f"SymPy, stopped at {PEER_SECONDS:g} s: {sum(closed)} closed forms of {len(sample)}, not checked for truth")
    print(f"symcons is {ratio:.0f}x faster on those {len(sample)} (ratio of medians)")


if __name__ == "__main__":
    main()
