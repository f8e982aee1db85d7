"""Claims decided, and time taken, beside SymPy and (if `z3-solver` is installed) Z3."""

import json
import statistics
import time
from importlib.util import find_spec
from pathlib import Path

import symcons as sc
from proofs_check import check
from proofs_check.terms import App, Num, Var
from symcons.notation.reading import COMPARE
from symcons.notation.symbolic import to_sympy
from symcons.prover.statements import read_statement
from symcons.results.limits import run_limited

SECONDS = 1.0
CLAIMS = Path(__file__).parent.parent / "prover"


def by_sympy(statement):
    import sympy

    relation, facts = sympy.And(*map(to_sympy, statement.claim)), sympy.And(*map(to_sympy, statement.given))
    if len(statement.names) == 1:
        return (facts & ~relation).as_set().is_empty
    return sympy.ask(relation, facts)


def ask(peer, statement):
    """A peer's answer, or None, and its time. It runs in a process that can be stopped."""
    try:
        return run_limited(SECONDS, timed, peer, statement)
    except Exception:
        return None, SECONDS


def timed(peer, statement):
    start = time.perf_counter()
    return peer(statement), time.perf_counter() - start


def by_z3(statement):
    """Z3 takes the algebraic claims only."""
    import z3

    def convert(term):
        match term:
            case Num(value):
                return z3.RealVal(str(value))
            case Var(name):
                return z3.ToReal(z3.Int(name)) if name in statement.integers else z3.Real(name)
            case App(head, args):
                return operations[head](*map(convert, args))

    operations = {
        "+": z3.Sum, "*": z3.Product, "neg": lambda a: -a, "/": lambda a, b: a / b, "**": lambda a, b: a**b,
        "sqrt": z3.Sqrt, "Abs": z3.Abs, "Min": lambda a, b: z3.If(a < b, a, b), "Max": lambda a, b: z3.If(a < b, b, a),
    }  # fmt: skip
    claim, given = (
        [COMPARE[op](convert(left), convert(right)) for left, op, right in links]
        for links in (statement.claim, statement.given)
    )
    solver = z3.Solver()
    solver.set(timeout=int(SECONDS * 800))
    answer = solver.check(*given, z3.Not(z3.And(claim)))
    return None if answer == z3.unknown else answer == z3.unsat


def main():
    literature, kinds = ((CLAIMS / name).read_text().splitlines() for name in ("literature.txt", "kinds.txt"))
    lines = literature[::4] + kinds[::10]
    rows = [[cell.strip() for cell in f"{line}||".split("|")] for line in lines if not line.startswith("#")]
    peers = {"SymPy": by_sympy} | ({"Z3": by_z3} if find_spec("z3") else {})
    times, replays, ratios = [], [], {peer: [] for peer in peers}
    right = dict.fromkeys(["symcons", *peers], 0)
    sc.prove("x^2 >= 0")
    for decides in peers.values():
        ask(decides, read_statement("x^2 >= 0"))
    for name, claim, given, integers, *_ in rows:
        arguments = claim, [text for text in given.split(";") if text], integers.split()
        start = time.perf_counter()
        verdict = sc.prove(*arguments, timeout=SECONDS)
        times.append(time.perf_counter() - start)
        if verdict.certificate:
            right["symcons"] += 1
            start = time.perf_counter()
            check(json.loads(json.dumps(verdict.certificate)))
            replays.append(time.perf_counter() - start)
        for peer, decides in peers.items():
            answer, seconds = ask(decides, read_statement(*arguments))
            if answer is not None and bool(answer) == name.startswith("t"):
                right[peer] += 1
                ratios[peer].append(seconds / times[-1])
    print(f"right of {len(rows)} within {SECONDS:g} s:", ", ".join(f"{tool} {count}" for tool, count in right.items()))
    print(f"median search {1000 * statistics.median(times):.1f} ms, replay {1000 * statistics.median(replays):.1f} ms")
    for peer, values in ratios.items():
        if values:
            print(
                f"{peer} takes {statistics.geometric_mean(values):.2g}x as long, on the {len(values)} that it decides"
            )


if __name__ == "__main__":
    from bench_prover import main as importable_main  # the worker that runs SymPy imports its task by name

    importable_main()
