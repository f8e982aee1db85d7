"""Formulas read and steps decided, with the time taken, beside SymPy's LaTeX parser (if `lark` is installed)."""

import statistics
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

import sympy

import symcons as sc
from symcons.notation.reading import as_term
from symcons.notation.symbolic import to_sympy

FORMULAS = {
    r"\frac{p(1-p)}{n}": "p*(1 - p)/n",
    r"\frac{ab}{(a+b)^2 (a+b+1)}": "a*b/((a + b)^2*(a + b + 1))",
    r"\sqrt{\frac{\log(2/d)}{2n}}": "sqrt(log(2/d)/(2*n))",
    r"e^{-2nt^2}": "exp(-2*n*t^2)",
    r"\log^2 n + \log 2x": "log(n)^2 + log(2*x)",
    r"\exp\left[ -\frac{1}{2} (x-m)^2 \right]": "exp(-(x - m)^2/2)",
    r"\binom{n}{k} p^k (1-p)^{n-k}": "binomial(n, k)*p^k*(1 - p)^(n - k)",
    r"2|a-b| + \frac12 x^2": "2*Abs(a - b) + x^2/2",
    r"\frac{x^2 + 1}{x - 3} + y^3": "(x^2 + 1)/(x - 3) + y^3",
    r"\sin x + \cos^2 y": "sin(x) + cos(y)^2",
}
STEPS = [
    r"\frac{a+s}{a+b+n} = \frac{a}{a+b+n} + \frac{s}{a+b+n}",
    r"\log \frac{a}{b} = \log a - \log b",
    r"\frac{1}{a} + \frac{1}{b} = \frac{a+b}{a b}",
    r"(a+b)^2 = a^2 + a b + b^2",
    r"\log a \le a - 1",
    r"\frac{2 a b}{a + b} \le \frac{a + b}{2}",
    r"\frac{d}{dx} \frac{x}{a+x} = \frac{a}{(a+x)^2}",
    r"\sum_{k=1}^{n} k = \frac{n^2 + n}{2}",
]


def timed(function, *args):
    start = time.perf_counter()
    try:
        return function(*args), time.perf_counter() - start
    except Exception:
        return None, time.perf_counter() - start


def by_sympy(text):
    from sympy.parsing.latex import parse_latex

    return parse_latex(text, backend="lark")


def sympy_decides(text):
    relation = by_sympy(text)
    positive = {symbol: sympy.Symbol(symbol.name, positive=True) for symbol in relation.free_symbols}
    return sympy.simplify(relation.subs(positive).doit()) in (sympy.true, sympy.false)


def reading(name, read):
    read("x")
    results = [(timed(read, text), to_sympy(as_term(meaning))) for text, meaning in FORMULAS.items()]
    right = sum(isinstance(got, sympy.Expr) and sympy.expand(got - want) == 0 for (got, _), want in results)
    seconds = statistics.median(seconds for (_, seconds), _ in results)
    print(f"{name}: {right}/{len(FORMULAS)} formulas read rightly, median {1000 * seconds:.2f} ms")
    return seconds


def checking():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "steps.tex")
        path.write_text("% symcons: assume a, b, n, s, x > 0\n" + "".join(rf"\[ {step} \]" for step in STEPS))
        _, cold = timed(sc.check, path)
        report, warm = timed(sc.check, path)
    print(f"symcons: {len(STEPS) - report.undecided}/{len(STEPS)} steps decided in {warm:.2f} s ({cold:.2f} s cold)")
    return warm


if __name__ == "__main__":
    own_reading, own_checking = reading("symcons", sc.from_latex), checking()
    if find_spec("lark"):
        print(f"Reading: {reading('SymPy', by_sympy) / own_reading:.1f}x as fast as SymPy")
        sympy_decides("2 x = x + x")
        outcomes = [timed(sympy_decides, step) for step in STEPS]
        seconds = sum(seconds for _, seconds in outcomes)
        print(f"SymPy: {sum(bool(decided) for decided, _ in outcomes)}/{len(STEPS)} steps decided in {seconds:.2f} s")
        print(f"Deciding: {seconds / own_checking:.1f}x as fast as SymPy's parser and simplify")
    else:
        print("Install lark to time SymPy's parser too.")
